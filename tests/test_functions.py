"""Every function, operator and test of a text has a phrase, bounds that hold, and an example."""

import math
import random
from pathlib import Path

import polars
import pytest

import abduce
from abduce.api import runner
from abduce.maths.figures import plain
from abduce.maths.operations import FLOATS
from abduce.model.formulas import Call, TextMatch, parts_of
from abduce.model.functions import DEFINITIONS, TEXT_TESTS, work_out
from abduce.model.ranges import Stretch
from abduce.model.types.number import NUMBER
from abduce.wording.language import Language

EXAMPLES = Path(__file__).parent / "conformance" / "functions.kb"
LANGUAGES = [Language(tag) for tag in ("en", "fr", "es", "id")]


def uses_in(formula):
    own = (
        [formula.function]
        if isinstance(formula, Call)
        else [formula.relation]
        if isinstance(formula, TextMatch)
        else []
    )
    return {*own, *(each for part in parts_of(formula) for each in uses_in(part))}


def test_each_has_an_example_that_is_tested(cli):
    kb = abduce.load(EXAMPLES)
    lets = [
        each
        for each in kb.run({"item": None, "item[1].price": 4}).case.model.variables.values()
        if each.formula
    ]
    assert set().union(*(uses_in(each.formula) for each in lets)) == {*DEFINITIONS, *TEXT_TESTS}
    tests = kb.model.place.source.text.partition("\ntest ")[2].split()
    assert [each.name for each in lets if each.name not in tests] == []
    assert cli("test", EXAMPLES).status == 0


def test_each_gives_the_same_in_a_traced_run_and_in_columns(monkeypatch):
    case = {"x": 2.5, "n": 3, "d": "2024-04-06", "e": "2025-05-05", "t": " help desk ", "at": "21:40"}
    kb = abduce.load(EXAMPLES)
    goals = [name for name, each in kb.model.variables.items() if each.formula and not each.anonymous]
    goals.remove("total")
    plain_run = dict(kb.run(case, goals=goals))
    monkeypatch.setattr(runner, "RUNS_BEFORE_TRACING", 2)
    monkeypatch.setattr(runner, "SECONDS_TO_TRACE", (0, 0, 0, 0))
    kb = abduce.load(EXAMPLES)
    assert all(dict(kb.run(case, goals=goals)) == plain_run for _ in range(8))
    (row,) = kb.batch(polars.DataFrame([case]), goals=goals).to_dicts()
    assert {goal: row[goal] for goal in goals} == {goal: plain_run[goal].value for goal in goals}


@pytest.mark.parametrize("language", LANGUAGES, ids=str)
def test_each_phrase_is_its_own_and_shows_every_operand(language):
    phrases = []
    for function in DEFINITIONS.values():
        operands = "ABC"[: len(function.takes)]
        phrases.append(function.phrase(language, *(f"<{each}>" for each in operands)))
        assert all(f"<{each}>" in phrases[-1] for each in operands)
    for test in TEXT_TESTS.values():
        phrases += [say(language, "<A>", "<B>") for say in (test.phrase, test.denial)]
        assert all("<A>" in each and "<B>" in each for each in phrases[-2:])
    assert len(set(phrases)) == len(phrases)


@pytest.mark.parametrize("name", [name for name in DEFINITIONS if name != "uncounted"])
def test_the_bounds_hold_every_result(name):
    function, rng, tried = DEFINITIONS[name], random.Random(name), 0
    for _ in range(300):
        operands, stretches = [], []
        for type_ in function.takes:
            if type_ and type_.is_text:
                operands.append("x" * rng.randrange(1, 9))
                stretches.append(Stretch())
                continue
            ends = (-2, 14) if type_ in (None, NUMBER) else (type_.first, type_.last)
            low, high = sorted(rng.randint(*ends) for _ in "ab")
            is_whole = type_ not in (None, NUMBER) or rng.random() < 0.7
            operands.append(float(rng.randint(low, high)) if is_whole else round(rng.uniform(low, high), 2))
            stretches.append(Stretch(low, high, is_whole))
        figures = [each if isinstance(each, str) else plain(each) for each in operands]
        result, bounds = work_out(FLOATS, name, *figures)[0], function.bounds(*stretches)
        if not math.isnan(result):
            tried += 1
            assert bounds.low <= result <= bounds.high and (result.is_integer() or not bounds.whole), operands
    assert tried >= 10


@pytest.mark.parametrize("name", DEFINITIONS)
def test_an_unknown_operand_gives_an_unknown_result(name):
    takes = DEFINITIONS[name].takes
    for unknown in (at for at, type_ in enumerate(takes) if not (type_ and type_.is_text)):
        figures = [plain(math.nan if at == unknown else 1.0) for at in range(len(takes))]
        assert math.isnan(work_out(FLOATS, name, *figures)[0])
