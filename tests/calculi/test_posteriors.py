import json
import math

import pytest

import abduce
from abduce.explain.chances import show_chance


@pytest.fixture(scope="module")
def car():
    return abduce.load("car-network")


def test_how_writes_out_bayes_rule(cases):
    kb = abduce.load(cases / "probability/bayes-rule.kb")
    proof = str(kb.run({"sneezing": True}).how("cold"))
    assert "For: sneezing; odds × 3.75: 0.2 → 0.4839" in proof
    assert "Normalise: 0.15 / (0.15 + 0.16) = 0.483871" in proof
    assert "MB" not in proof
    against = kb.run({"sneezing": False})
    assert "prior lost: (0.2 − 0.07246) / 0.2 = 0.6377" in str(against.about("confirmation(cold)").how())
    assert "Against: not sneezing; odds ÷ 3.2" in str(against.how("cold"))
    assert "Sneezing: no" in str(against.why_not("cold"))
    assert "The chance of “cold” is 7.2%." in str(against.why_not("cold"))
    assert [line.step.bar for line in against.how("cold").lines() if line.step.bar] == pytest.approx(
        [-0.6875]
    )


def test_why_says_what_each_answer_would_do(cases):
    why = str(abduce.load(cases / "probability/bayes-rule.kb").consult().why())
    assert "If yes (chance 0.31), it becomes 0.484" in why
    assert "If no (chance 0.69), it becomes 0.072" in why


def test_each_word_has_its_own_weight(cases):
    outcome = abduce.load(cases / "probability/classifiers.kb").run(
        {"keywords": "information algorithm information"}
    )
    proof = str(outcome.how("category is c2"))
    assert "For: information occurs 2 times in keywords; odds × 25" in proof
    assert "Against: algorithm occurs in keywords; odds ÷ 3" in proof


def test_a_result_that_stands_in_spite_of_the_evidence_says_so():
    reason = abduce.load("medical-test").run({"screening": "positive"}).reason("condition")
    assert reason == "before any evidence its chance was 99.9%"


def test_an_answer_is_explained_as_one(car):
    outcome = car.run({"meter": "half", "start": True})
    assert str(outcome.how("meter")) == "the fuel gauge is at half (answered)"
    assert outcome.reason("start") == "that was the answer given"
    assert "settles it" in str(outcome.how("gas"))
    json.dumps(outcome.to_dict(how=True), allow_nan=False)


def test_screened_off_findings_have_no_weight(car):
    proof = str(car.run({"meter": "half", "gas": True, "start": False}).how("plug"))
    assert "No bearing, given the rest: the fuel gauge" in proof


@pytest.mark.parametrize(
    ("first", "second", "given", "path", "words"),
    [
        ("gas", "plug", [], None, "The arrows meet at start, and neither"),
        ("gas", "plug", ["start"], ("gas", "start", "plug"), "this path is open: gas → start ← plug"),
        ("meter", "start", [], ("meter", "gas", "start"), "this path is open: meter ← gas → start"),
        ("meter", "lights", ["start", "battery"], None, "through battery, which is given"),
    ],
)
def test_independence(car, first, second, given, path, words):
    verdict = car.independent(first, second, given)
    assert (bool(verdict), verdict.path) == (path is None, path)
    assert words in str(verdict)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("risk", "repeat"), "has no table"),
        (("repeat", "repeat"), "different"),
        (("repeat", "screening", ["repeat"]), "both"),
    ],
)
def test_independence_refuses(names, message):
    with pytest.raises(abduce.AbduceError, match=message):
        abduce.load("medical-test").independent(*names)


@pytest.mark.parametrize(
    ("logarithm", "text"),
    [(-math.inf, "0"), (math.log(0.99999), "0.99999"), (math.log(9.99996e-7), "1e-6"), (-1000, "5.076e-435")],
)
def test_small_chances_keep_their_digits(logarithm, text):
    assert show_chance(logarithm) == text


def test_show_names_the_neighbours_of_a_table():
    shown = str(abduce.load("showcase").run().show("frost"))
    assert "given the season and whether the sky is clear" in shown
    assert "Bears directly on whether the forecast warns of frost" in shown
