"""Runs the benchmarks, and prints the tables of docs/performance.md.

    python benchmarks/run.py            the headline rows, each beside a peer
    python benchmarks/run.py --update   the same, and writes them into docs/performance.md
    python benchmarks/run.py NAME…      every row of bench_NAME.py

Each `bench_NAME.py` has a title in its docstring, and a function `rows` that yields `Row`s.
If only some of those are headlines, it has a function `headlines` too.
"""

import os
import platform
import re
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

from harness import Row

HEADLINES = ("runs", "load", "tables", "fuzzy", "batch", "probability", "learn", "growth", "web", "publish")
PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
_FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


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
    verdict = "level" if factor == "1x" else verdict
    return [
        row.work,
        duration(row.seconds),
        f"{row.peer} {duration(row.peer_seconds)}",
        "; ".join(filter(None, [verdict, row.note])),
    ]


def setting() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    peers = Path(__file__).with_name("requirements.txt").read_text().splitlines()[1:]
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in ("numpy", "polars", *peers))
    machine = f"{named[1] if named else platform.machine()}, with {platform.system()}"
    return f"Measured on {machine}, CPython {platform.python_version()}, {versions}."


def lines_of(name: str, is_whole: bool) -> Iterator[str]:
    module = import_module(f"bench_{name}")
    for number, row in enumerate(module.rows() if is_whole else getattr(module, "headlines", module.rows)()):
        if not number:
            yield f"\n### {(module.__doc__ or name).splitlines()[0].rstrip('.')}\n"
            yield "| work | abduce | peer | result |\n|---|---|---|---|"
        yield f"| {' | '.join(cells(row))} |"


def main() -> None:
    # One thread each, for us and for the peers.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS"):
        os.environ[variable] = "1"
    names = [name for name in sys.argv[1:] if name != "--update"]
    print(*(lines := [setting()]))
    with tempfile.TemporaryDirectory() as folder:
        # Commands start from bytecode, as installed ones do, and no cache is left from an earlier run.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(PYTHONPYCACHEPREFIX=f"{folder}/bytecode", XDG_CACHE_HOME=folder)
        for name in names or HEADLINES:
            for line in lines_of(name, is_whole=bool(names)):
                print(line, flush=True)
                lines.append(line)
    if sys.argv[1:] == ["--update"]:
        PAGE.write_text(
            _FIGURES.sub(lambda _: "\n".join(["", *lines, "", ""]), PAGE.read_text("utf-8")), "utf-8"
        )


if __name__ == "__main__":
    main()
