"""Explanations, reports and contexts"""

import json
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import abduce
from harness import Row, abduce_command, agree, side_by_side
from layered import layered

_HOUSEHOLD = Path(__file__).parents[1] / "tests" / "cases" / "contexts" / "household.kb"


def _growth(work: str, works: list[Callable[[], object]], sizes: str) -> Row:
    small, large = side_by_side(*works, rounds=3)
    return Row(f"{work}, {sizes}", large, note=f"{large / small:.1f} times as long as at a tenth of the size")


def rows() -> Iterator[Row]:
    made = [layered(size, seed=size + 1) for size in (1_000, 10_000)]
    kbs, cases = [abduce.loads(each.text) for each in made], [each.case(random.Random(2)) for each in made]
    halves = [dict(list(case.items())[::2]) for case in cases]
    unknown = [
        next(goal for goal, result in kb.run(half).items() if result.value is None)
        for kb, half in zip(kbs, halves, strict=True)
    ]
    works: dict[str, Callable[[int], object]] = {
        "the results and their reasons": lambda at: str(kbs[at].run(cases[at]).why()),
        "`how` for all goals, as text": lambda at: str(kbs[at].run(cases[at]).how()),
        "`why` for one goal": lambda at: str(kbs[at].run(halves[at]).why(unknown[at])),
        "`why not`": lambda at: str(kbs[at].run(halves[at]).why_not(unknown[at])),
        "`missing`, with half the answers": lambda at: kbs[at].run(halves[at]).missing,
        "`what would make`": lambda at: kbs[at].run(halves[at]).what_would_make(unknown[at]),
        "the HTML report": lambda at: kbs[at].run(cases[at]).to_html(),
    }
    for name, work in works.items():
        yield _growth(name, [partial(work, 0), partial(work, 1)], "10,000 rules")

    with tempfile.TemporaryDirectory() as folder:
        commands = []
        for at, each in enumerate(made):
            kb_file, case_file = Path(folder, f"{at}.kb"), Path(folder, f"{at}.json")
            kb_file.write_text(each.text)
            case_file.write_text(json.dumps(cases[at]))
            commands.append(partial(abduce_command, "run", kb_file, "--case", case_file, "--how"))
        yield _growth("`abduce run --how`", commands, "10,000 rules")

    def household(members: int) -> None:
        outcome = abduce.load(_HOUSEHOLD).run({"member": [{"wages": 500, "age": 20}] * members})
        agree(outcome.to_dict()["results"]["eligible"]["value"], "a household at its limit")

    yield _growth(
        "load, run and JSON", [partial(household, 100), partial(household, 1_000)], "1,000 instances"
    )
