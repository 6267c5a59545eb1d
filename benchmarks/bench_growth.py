"""Growth"""

import random
from collections.abc import Callable, Iterator

import abduce
from abduce.authoring.diff.comparison import Comparison
from abduce.authoring.diff.search import Search
from harness import Row, agree, side_by_side
from layered import layered
from questionnaires import KINDS, Questionnaire


def rows() -> Iterator[Row]:
    for kind, make in KINDS.items():
        yield _growth(
            f"a consultation of 900 questions: {kind}", lambda size, make=make: _consulting(make, size), 900
        )
    yield _growth("`diff` with no cases, 10,000 rules", _diffing, 10_000)
    yield _growth("`what would make`, a table of 8,000 bands", _suggesting, 8_000)


def _growth(work: str, prepared: Callable[[int], Callable[[], object]], size: int) -> Row:
    small, large = side_by_side(prepared(size // 10), prepared(size), rounds=2)
    return Row(work, large, note=f"{large / small:.1f} times as long as at a tenth of the size")


def _consulting(make: Callable[[int, random.Random], Questionnaire], size: int) -> Callable[[], None]:
    made = make(size, random.Random(size))
    kb = abduce.loads(made.text)

    def consult() -> None:
        consultation = kb.consult()
        while question := consultation.question:
            consultation.answer(made.answers[question.name])
        agree(consultation.outcome.answers.keys() == made.answers.keys(), "every question is asked")

    return consult


def _diffing(size: int) -> Callable[[], None]:
    """One rule in the middle layer has another cf."""
    made = layered(size, seed=size)
    old = abduce.loads(made.text)
    made.rules[size // 2] = (*made.rules[size // 2][:4], 0.45)
    new = abduce.loads(made.text)
    return lambda: agree(Search(Comparison(old, new)).findings().examples, "an example of the edit")


def _suggesting(size: int) -> Callable[[], None]:
    """Each zone has bands of weight. Only a few rows, far down the table, give the class that is wanted."""
    rng, bands = random.Random(size), size // 20
    lines = [f"ask zone: one of {', '.join(f'z{zone}' for zone in range(20))}", "ask weight: number"]
    lines.append("infer class: one of cheap, usual, dear, free by first\ngoal class")
    for zone in range(20):
        for band in range(bands):
            value = "free" if band == bands * 3 // 4 + zone % 5 else rng.choice(["cheap", "usual", "dear"])
            lines.append(
                f"rule: if zone is z{zone} and weight >= {band} and weight < {band + 1} then class is {value}"
            )
    outcome = abduce.loads("\n".join(lines)).run({"zone": "z17", "weight": 3.5})
    return lambda: agree(len(outcome.what_would_make("class is free").changes[0]) == 1, "one change")
