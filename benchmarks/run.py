"""Runs the benchmarks, and prints the tables of docs/performance.md.

    python benchmarks/run.py [NAME…]

Each `bench_NAME.py` has a title in its docstring, and a function `rows` that yields `Row`s.
"""

import os
import sys
from importlib import import_module
from pathlib import Path

from harness import Row


def duration(seconds: float) -> str:
    unit, scale = next(
        ((unit, scale) for unit, scale in (("s", 1), ("ms", 1e-3)) if seconds >= scale), ("µs", 1e-6)
    )
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}"


def cells(row: Row) -> list[str]:
    if not row.peer:
        return [row.work, duration(row.seconds), "", row.note]
    ratio = row.peer_seconds / row.seconds
    factor = f"{float(f'{max(ratio, 1 / ratio):.2g}'):,g}x"
    verdict = f"{factor} faster" if ratio >= 1 else f"**{factor} slower**"
    return [
        row.work,
        duration(row.seconds),
        f"{row.peer} {duration(row.peer_seconds)}",
        "; ".join(filter(None, [verdict, row.note])),
    ]


def main() -> None:
    # One thread each, for us and for the peers.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS"):
        os.environ[variable] = "1"
    names = sys.argv[1:] or sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
    for name in names:
        module = import_module(f"bench_{name}")
        print(f"\n### {(module.__doc__ or name).splitlines()[0].rstrip('.')}\n")
        print("| work | abduce | peer | result |\n|---|---|---|---|")
        for row in module.rows():
            print(f"| {' | '.join(cells(row))} |", flush=True)


if __name__ == "__main__":
    main()
