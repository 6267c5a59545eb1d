"""Certainty rules"""

import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import abduce
from harness import Row, abduce_command, agree, peak_megabytes, side_by_side
from layered import Layered, layered, load_clips


def rows() -> Iterator[Row]:
    for size in (100, 1_000, 10_000, 100_000):
        yield from _beside_clips(layered(size, seed=size), f"{size:,} rules")
    for size in (1_000, 10_000):
        yield _next_question(layered(size, seed=size), f"{size:,} rules")
    yield from _first_question()


def _beside_clips(made: Layered, size: str) -> Iterator[Row]:
    text, clips_text, loaded = made.text, made.clips_text, {}
    is_huge = len(made.rules) > 10_000
    ours, theirs = side_by_side(
        lambda: loaded.update(kb=abduce.loads(text)) or loaded["kb"].run(),
        lambda: loaded.update(clips=load_clips(clips_text)),
        rounds=1 if is_huge else 3,
    )
    with tempfile.TemporaryDirectory() as folder:
        path, case_file = Path(folder, "layered.kb"), Path(folder, "case.json")
        path.write_text(text)
        peak = peak_megabytes("run", path, "--json")
        yield Row(
            f"load and compile, {size}", ours, "CLIPS, tuned", theirs, f"`abduce run` holds {peak:.0f} MB"
        )

        rng, goals = random.Random(0), made.goals
        cases = [made.case(rng) for _ in range(2 if is_huge else 10)]

        def run_ours() -> list[list[float]]:
            return [[result.beliefs["yes"] for result in loaded["kb"].run(case).values()] for case in cases]

        def run_theirs(run: Callable[..., tuple[float, ...]]) -> list[tuple[float, ...]]:
            return [run(*case.values()) for case in cases]

        usual = {} if is_huge else {"CLIPS, with facts": load_clips(made.clips_facts_text)}

        for peer, run in {"CLIPS, tuned": loaded["clips"], **usual}.items():
            theirs = partial(run_theirs, run)
            for found, expected in zip(run_ours(), theirs(), strict=True):
                agree(
                    all(abs(a - b) < 1e-9 for a, b in zip(found, expected, strict=True)), f"{peer} at {size}"
                )
            times = side_by_side(run_ours, theirs, rounds=2 if is_huge else 5)
            yield Row(f"`kb.run`, {size}", times[0] / len(cases), peer, times[1] / len(cases))

        if len(made.rules) in (1_000, 10_000):
            case_file.write_text(json.dumps(cases[0]))
            command = partial(abduce_command, "run", path, "--case", case_file, "--json")
            found = json.loads(command())["results"][goals[0]]["beliefs"]["yes"]
            agree(abs(found - run_theirs(loaded["clips"])[0][0]) < 1e-9, f"the command at {size}")
            yield Row(f"`abduce run --json`, {size}", *side_by_side(command, rounds=3))


def _next_question(made: Layered, size: str) -> Row:
    kb, case = abduce.loads(made.text), made.case(random.Random(1))
    consultation, waits = kb.consult(), []
    question = consultation.question
    while question:
        start = time.perf_counter()
        consultation.answer(case[question.name])
        question = consultation.question
        waits.append(time.perf_counter() - start)
    agree(dict(consultation.outcome) == dict(kb.run(case)), f"a consultation and a run at {size}")
    waits.sort()
    return Row(
        f"an answer to the next question, {size}",
        waits[len(waits) * 95 // 100],
        note=f"95th percentile of {len(waits)}",
    )


def _first_question() -> Iterator[Row]:
    import pexpect

    def until(pattern: object, *arguments: str) -> None:
        child = pexpect.spawn(sys.executable, list(arguments))
        child.delayafterclose = child.delayafterterminate = child.ptyproc.delayafterclose = 0
        child.expect(pattern)
        started.append(child)

    started: list[pexpect.spawn] = []
    ours, imports = side_by_side(
        partial(until, "Finding out|\x1b\\[6n", "-m", "abduce", "consult", "car"),
        partial(until, "ready", "-c", "import lark, rich.console, prompt_toolkit; print('ready')"),
        rounds=10,
    )
    for child in started:
        child.kill(9)
    yield Row(
        "`abduce consult car` to its first prompt, in a terminal", ours, "importing its libraries", imports
    )
