"""Single runs"""

import random
from collections.abc import Callable, Iterator
from typing import Any

import abduce
import joined_tables
from harness import Row, agree, processor_time, side_by_side, warmed
from layered import MOSTLY, layered, load_clips

FIRST_RUNS = 240
_WORDS = {
    1.0: "yes",
    0.8: "almost certainly",
    0.6: "probably",
    0.4: "maybe",
    -0.6: "probably not",
    -1.0: "no",
}
# From a cf to an answer that gives it, or the nearest that can be said in that form, and that cf.
FORMS: dict[str, Callable[[float], tuple[object, float]]] = {
    "numbers": lambda cf: (cf, cf),
    "tuples": lambda cf: ((cf > 0, abs(cf)), cf),
    "words": lambda cf: (_WORDS[near := min(_WORDS, key=lambda each: abs(each - cf))], near),
    "words with a cf": lambda cf: (f"{'yes' if cf > 0 else 'no'} {abs(cf):.2f}", round(cf, 2)),
}


def rows() -> Iterator[Row]:
    for size in 100, 1_000:
        yield from (_in_form(size, form) for form in FORMS)
    yield _in_form(10_000, "tuples")
    sparse = _in_form(1_000, "tuples", share_of_yes=0.5)
    yield sparse._replace(work=f"{sparse.work}, half of them no")
    yield from (_first_runs(1_000, whole) for whole in (False, True))
    yield from _joined()


def _cases(
    size: int, form: str, count: int, share_of_yes: float = MOSTLY
) -> tuple[Any, list[dict[str, object]], list[list[float]]]:
    made, rng = layered(size, seed=size), random.Random(0)
    drawn = [made.case(rng, share_of_yes) for _ in range(count)]
    said = [{name: FORMS[form](cf) for name, cf in each.items()} for each in drawn]
    cases = [{name: answer for name, (answer, _) in each.items()} for each in said]
    return made, cases, [[cf for _, cf in each.values()] for each in said]


def _cfs(outcome: abduce.Outcome) -> list[float]:
    return [result.beliefs["yes"] for result in outcome.values()]


def _in_form(size: int, form: str, share_of_yes: float = MOSTLY) -> Row:
    made, cases, numbers = _cases(size, form, min(200, 200_000 // size), share_of_yes)
    kb, clips = abduce.loads(made.text), load_clips(made.clips_text)
    warmed(kb.run, cases)
    for case, cfs in zip(cases[:20], numbers, strict=False):
        agree(all(abs(a - b) < 1e-9 for a, b in zip(_cfs(kb.run(case)), clips(*cfs), strict=True)), form)
    ours, theirs = side_by_side(
        lambda: [_cfs(kb.run(case)) for case in cases], lambda: [clips(*each) for each in numbers], rounds=3
    )
    return Row(
        f"`kb.run`, {size:,} rules, answers as {form}", ours / len(cases), "CLIPS", theirs / len(cases)
    )


def _first_runs(size: int, is_whole: bool) -> Row:
    """Each turn has a knowledge base that has just been loaded."""
    made, cases, numbers = _cases(size, "tuples", FIRST_RUNS)
    read, clips, turns = abduce.Outcome.to_dict if is_whole else _cfs, load_clips(made.clips_text), []
    for _ in range(5):
        kb, start = abduce.loads(made.text), processor_time()
        for case in cases:
            read(kb.run(case))
        turns.append(
            [processor_time() - start, *side_by_side(lambda: [clips(*each) for each in numbers], rounds=1)]
        )
    ours, theirs = map(min, zip(*turns, strict=True))
    work = f"the first {FIRST_RUNS} runs, {size:,} rules, tuples{', with `to_dict()`' * is_whole}"
    return Row(work, ours, "CLIPS", theirs)


def _joined() -> Iterator[Row]:
    rng, kb, zen = random.Random(0), abduce.loads(joined_tables.text(), "quote.kb"), joined_tables.with_zen()
    cases = [joined_tables.case(rng) for _ in range(500)]

    def beside_zen(work: str, ours: Callable[[], list[Any]], theirs: Callable[[], list[Any]]) -> Row:
        agree(ours() == theirs(), work)
        seconds, peer_seconds = side_by_side(ours, theirs)
        return Row(
            f"four tables and a formula: {work}",
            seconds / len(cases),
            "zen-engine",
            peer_seconds / len(cases),
        )

    def by_zen() -> list[float]:
        return [zen(case)["result"]["premium"] for case in cases]

    warmed(kb.run, cases)
    yield beside_zen("the value", lambda: [kb.run(case)["premium"].value for case in cases], by_zen)
    yield beside_zen(
        "`to_dict()`",
        lambda: [kb.run(case).to_dict()["results"]["premium"]["value"] for case in cases],
        by_zen,
    )
