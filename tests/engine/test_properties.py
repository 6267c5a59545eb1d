import json
import random

import pytest

import abduce
from abduce.api.rule_base import programs_for
from abduce.authoring.testing import run_tests
from abduce.maths.certainty import combine
from abduce.maths.operations import FLOATS
from abduce.model.source import Source
from random_kbs import ANSWERS, random_kb

SEEDS = range(120)


def results(outcome):
    return outcome.to_dict()["results"]


def nearly(data):
    """A belief counts as settled once it can move by no more than 1e-9."""
    return json.loads(json.dumps(data), parse_float=lambda text: round(float(text), 7) + 0.0)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_consultation_equals_a_run_on_the_complete_case(seed):
    made = random_kb(seed)
    kb = abduce.loads(made.text)
    for _ in range(3):
        case, consultation, asked = made.case(), kb.consult(), []
        while question := consultation.question:
            assert question == kb.consult(consultation.answers).question
            asked.append(question.name)
            consultation.answer(case[question.name])
        assert len(set(asked)) == len(asked)
        assert nearly(results(consultation.outcome)) == nearly(results(kb.run(case)))


def test_the_range_of_a_score_waits_for_points_that_could_become_unknown():
    kb = abduce.loads("""
        ask a: yes/no
        ask b: yes/no default yes
        ask w: number
        infer score: number by sum
        goal score
        rule: if a then score = (if b then 3 else w)
    """)
    assert kb.run({"a": None, "w": None})["score"].range == (0, 3)
    assert kb.run({"a": None, "w": None, "b": False})["score"].range is None
    assert kb.consult({"a": None, "w": None}).question.name == "b"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_rules_and_answers_changes_no_digit(seed):
    made = random_kb(seed, asks_last=True)
    case = made.case(0.8)
    before = abduce.loads(made.text).run(case, goals=made.kinds)
    made.rng.shuffle(made.rules)
    made.rng.shuffle(made.declarations)
    after = abduce.loads(made.text).run(
        dict(made.rng.sample(list(case.items()), len(case))), goals=made.kinds
    )
    assert results(after) == results(before)
    assert sorted(after.missing) == sorted(before.missing)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_numbers_in_how_are_those_of_the_result(seed):
    made = random_kb(seed)
    kb = abduce.loads(made.text)
    outcome = kb.run(made.case(0.9), goals=made.kinds)
    nodes = outcome.how().to_list()
    for node in nodes:
        if node["kind"] != "belief" or "before the rules" in node["text"]:
            continue
        variable, result = kb.model.variables[node["variable"]], outcome[node["variable"]]
        children = [nodes[child] for child in node["children"]]
        if not isinstance(node["value"], str) or node["value"] not in variable.values:
            assert (node["value"], node["cf"]) == (result.value, result.cf)
            continue
        contributions = [child["contribution"] for child in children if child.get("status") == "fired"]
        assert all(
            child["contribution"] == child["premise"] * child["cf"]
            for child in children
            if child.get("status") == "fired"
        )
        if variable.default:
            continue
        assert node["cf"] == result.beliefs.get(node["value"], 0)
        if variable.type.word != "one of" and variable.role != "let":
            assert node["cf"] == pytest.approx(combine(FLOATS, contributions)[0], abs=1e-12)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_moves_a_consultation_is_a_run_on_the_answers_that_count(seed, tmp_path):
    """Which answers should count is held to a fresh consultation in api/test_replies.py."""
    made, rng = random_kb(seed, asks_last=True), random.Random(seed)
    kb = abduce.loads(made.text)
    consultation, moves = kb.consult(), 0
    for _ in range(12):
        move, question = rng.random(), consultation.question
        if move < 0.2 and moves:
            consultation.back()
            moves = 0
            continue
        if move < 0.5 or question is None:
            name = rng.choice(made.questions)
            consultation.change(name, rng.choice(ANSWERS[made.kinds[name]]))
        else:
            consultation.answer(rng.choice(ANSWERS[made.kinds[question.name]]))
        moves += 1
        fresh = kb.run(consultation.saved_case)
        assert results(consultation.outcome) == results(fresh)
        assert consultation.question or not fresh.missing

    consultation.save(tmp_path / "case.json")
    resumed = kb.consult()
    assert resumed.resume(json.loads((tmp_path / "case.json").read_text())) == []
    assert (resumed.question, results(resumed.outcome)) == (
        consultation.question,
        results(consultation.outcome),
    )

    (verdict,) = run_tests(programs_for(Source.of(f"{made.text}\n{consultation.as_test()}", "saved.kb")))
    assert not verdict.failures
    assert verdict.test.answers == consultation.outcome.inquiry.stated
