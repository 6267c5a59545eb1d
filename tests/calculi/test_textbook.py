"""Conditional events, noisy-OR, smoothing and longer histories, as they are written in a file."""

import pytest
from pytest import approx

import abduce
from abduce.authoring.formatter import format_text

DICE = """
ask die: one of 1, 2, 3, 4, 5, 6
table die: 1 1/6, 2 1/6, 3 1/6, 4 1/6, 5 1/6, 6 1/6
let p = probability(die is 3 given not fair-game)
let fair-game = not odd or die is 1
let odd = die is one of 1, 3, 5
goal p
"""
SPELL = """
ask diary: sequence of sun, wet
ask back: number
markov spell over diary  start: sun 0.5  from sun: sun 0.8  from wet: sun 0.4  from wet, wet: sun 0.1
let then = state(spell, -back)
let whole = likelihood(spell)
goal then
"""
PAIR = "ask a: yes/no ask b: yes/no ask n: number ask o: one of x, y table a: yes 0.5 table o: x 0.5 goal a\n"


def test_named_conditions_stand_in_an_event():
    kb = abduce.loads(DICE)
    assert kb.run()["p"].value == approx(0.5)
    assert kb.batch({"die": ["5", "3", None, "2"]})["p"] == [0, 1, approx(0.5), None]


def test_nothing_has_a_probability_given_the_impossible():
    outcome = abduce.loads(DICE).run({"die": 2})
    assert outcome["p"].value is None
    assert [notice.kind for notice in outcome.notices] == ["impossible"]
    assert "it is impossible that not fair-game" in str(outcome.how())


def test_a_chain_explains_the_row_that_it_used():
    outcome = abduce.loads(SPELL).run({"diary": "sun, wet, wet, wet", "back": 3})
    assert outcome["then"].value == "sun"
    assert "wet, wet → wet (0.9): 0.054" in str(outcome.how("whole"))


@pytest.mark.parametrize(
    ("back", "words"), [(2, "has 2 items, which is too few to go back 2"), (0.5, "whole")]
)
def test_a_state_that_is_not_there(back, words):
    outcome = abduce.loads(SPELL).run({"diary": "sun, wet", "back": back})
    assert outcome["then"].value is None
    assert words in outcome.notices[0].message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("table b caused by o 0.5", "`o` is not one"),
        ("table b caused by a 1.5", "from 0 to 1"),
        ("table b caused by a 0.5, a 0.2", "listed twice"),
        ("table b caused by a 0.5, leak 0.1", "no comma"),
        ("let p = certainty(a given a)", "only `probability` and `confirmation`"),
        ("let p = probability(a given b)", "`b` has no table"),
        ("let big = n > 1 let p = probability(big)", "`big` has no probability"),
        ("let u = v let v = u let p = probability(u)", "`u` is not a yes/no"),
        ("ask s: sequence of u, v markov m over s hidden x, y from x, x: x 1", "only a chain"),
    ],
)
def test_mistakes(text, words):
    with pytest.raises(abduce.LoadError, match=words):
        abduce.loads(PAIR + text)


def test_the_new_words_are_not_reserved():
    kb = abduce.loads("""
        ask leak: yes/no  ask caused: yes/no  ask ls: number  infer prior: yes/no by odds prior 0.5
        table leak: yes 0.5  table caused caused by leak 0.5 leak 0.2
        rule: if ln(ls) > 0 then prior ls 3 ln 1/3  goal prior, caused""")
    outcome = kb.run({"ls": 2})
    assert (outcome["prior"].cf, outcome["caused"].beliefs["yes"]) == approx((0.75, 0.4))


def test_layout():
    text = 'rule: if a then b ls 1/3 ln 2\n\ntest "t"\n    given a\n    expect probability(a given b) = 1\n'
    assert format_text(text) == text
