"""What every benchmark shares: timing, and the rows of the table."""

import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

# Enough for any knowledge base here to switch to its traced function.
WARM_UP_RUNS, WARM_UP_SECONDS = 400, 0.3


class Row(NamedTuple):
    work: str
    seconds: float
    # Without a peer, the row only shows how our time grows with the size.
    peer: str = ""
    peer_seconds: float = 0.0
    note: str = ""


def public_data(kind: str) -> Path | None:
    """The folder of `tables` or `networks` that others wrote, which cannot be part of this project."""
    if folder := os.environ.get("ABDUCE_DATA"):
        return Path(folder, kind).absolute()
    print(f"Leaving out the public {kind}: ABDUCE_DATA is not set.", file=sys.stderr)
    return None


def has_program(name: str) -> bool:
    if not (found := shutil.which(name)):
        print(f"Leaving out the rows that need {name}: it is not on PATH.", file=sys.stderr)
    return bool(found)


def processor_time() -> float:
    """Of this process and the commands that it has run. Other programs on the machine hardly affect it."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def one_turn(work: Callable[[], object], least: float = 0.05) -> float:
    """The mean time of the work, in seconds, when it is repeated for at least that long."""
    calls, batch, start = 0, 1, processor_time()
    while not calls or processor_time() - start < least:
        for _ in range(batch):
            work()
        calls += batch
        batch = max(1, calls // 2)
    return (processor_time() - start) / calls


def side_by_side(*works: Callable[[], object], rounds: int = 5, least: float = 0.05) -> list[float]:
    """The best time of each, in seconds. They take turns, so that a busy moment falls on all of them."""
    turns = [[one_turn(work, least) for work in works] for _ in range(rounds)]
    return [min(times) for times in zip(*turns, strict=True)]


def abduce_command(*arguments: object, stdin: str = "", statuses: tuple[int, ...] = (0,)) -> str:
    """Runs the command as a user would, start-up included, and gives its output."""
    call = [sys.executable, "-m", "abduce", *map(str, arguments)]
    done = subprocess.run(call, input=stdin, capture_output=True, text=True, check=False)
    agree(done.returncode in statuses, f"abduce {arguments} ended with {done.returncode}: {done.stderr}")
    return done.stdout


def warmed(run: Callable[[Any], object], cases: Sequence[object]) -> None:
    start = processor_time()
    for runs, case in enumerate(cycle(cases)):
        if runs >= WARM_UP_RUNS and processor_time() - start > WARM_UP_SECONDS:
            return
        run(case)


def agree(condition: object, what: str) -> None:
    """A time counts only if the results are right."""
    if not condition:
        raise SystemExit(f"results differ: {what}")
