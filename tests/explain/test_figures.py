"""What an account says that a figure did, and what `why not` says that one must be."""

import random
import re

import pytest

import abduce


def items(outcome):
    return [line.strip("• ▸") for line in str(outcome.why()).splitlines() if "•" in line]


def random_sum(rng, names, lets):
    """Each name is read once, some of them through brackets or an unlabelled `let`."""
    if len(names) == 1:
        return names[0]
    cut = rng.randrange(1, len(names))
    formula = f"{random_sum(rng, names[:cut], lets)} {rng.choice('+-')} {random_sum(rng, names[cut:], lets)}"
    if rng.random() < 0.5:
        return f"({formula})"
    lets.append(f"let step{len(lets)} = {formula}")
    return f"step{len(lets) - 1}"


@pytest.mark.parametrize("seed", range(40))
def test_a_payslip_adds_up(seed):
    rng, lets, answers = random.Random(seed), [], {"a": 1000, "b": 100, "c": 10, "d": 1}
    formula = random_sum(rng, list(answers), lets)
    asks = [f'ask {name}: number label "{name}"' for name in answers]
    outcome = abduce.loads("\n".join([*asks, *lets, f'let net = {formula} label "net" goal net'])).run(
        answers
    )
    terms = [int(re.search(r"\d+", each)[0]) * (-1 if "taken off" in each else 1) for each in items(outcome)]
    assert sum(terms) == outcome["net"].value


def test_the_factors_of_what_is_taken_off_are_not_themselves_taken_off():
    kb = abduce.loads("""
        ask pay: number label "pay" ask rate: number label "rate" ask base: number label "base"
        let tax = base * rate let net = pay - tax label "net" goal net
    """)
    assert items(kb.run({"pay": 100, "base": 80, "rate": 0.25})) == ["Pay: 100", "Base: 80", "Rate: 0.25"]


def test_points_add_up_and_those_earned_together_are_not_credited_to_one():
    kb = abduce.loads("""
        ask smokes: yes/no label "you smoke" ask runs: yes/no label "you run" ask age: number label "age"
        infer score: number by sum label "score" goal score
        rule: if age > 40 and age < 90 then score = 1
        rule: if age > 60 then score = 2
        rule: if smokes and age > 50 then score = 5
        rule: if runs then score = 1
        rule: if runs then score = 1
    """)
    assert items(kb.run({"smokes": True, "runs": True, "age": 70})) == [
        "You smoke (helps to add 5)",
        "Age: 70 (above 60 and below 90, adds 3, helps to add 5)",
        "You run (adds 2)",
    ]


HOUSEHOLD = """
    context kid "How many children?" context pet "How many pets?"
    ask age of kid: number label "age"
    let young = some kid (age < 5) label "a child is young" "no child is young"
    let heavy = sum kid (age) > 20 label "they are old" "they are not old"
    goal young
"""


@pytest.mark.parametrize("claim", ["young", "heavy"])
@pytest.mark.parametrize("case", [{"kid": 0}, {"kid": [{"age": 7}]}])
def test_nothing_is_required_of_an_instance_where_another_would_do(claim, case):
    said = str(abduce.loads(HOUSEHOLD).run(case).why_not(claim))
    assert "One way" in said and "requires" not in said and "Never" not in said


def test_only_a_count_that_is_gathered_is_a_reason():
    outcome = abduce.loads(HOUSEHOLD).run({"kid": 0, "pet": 0})
    assert items(outcome) == ["How many children? 0"]
    assert outcome.grounds("young") == {"kid": 0}


def test_a_change_in_either_part_of_a_formula_may_do():
    kb = abduce.loads('ask a: number label "pay" ask b: number label "rent" let poor = a - b < 500 goal poor')
    assert "A change in pay or rent" in str(kb.run({"a": 2000, "b": 100}).why_not("poor"))


def test_a_value_that_sets_could_narrow_down_to_is_not_said_to_have_no_rule():
    kb = abduce.loads("""
        ask a: yes/no ask b: yes/no infer g: one of x, y, z by dempster-shafer goal g
        rule: if a then g is not x cf 0.9
        rule: if b then g is not z cf 0.9
    """)
    assert kb.run({"a": True, "b": True})["g"].value == "y"
    assert "No rule concludes" not in str(kb.run({"a": True, "b": False}).why_not("g is y"))


def test_every_earlier_rule_must_make_way():
    kb = abduce.loads("""
        ask spend: number label "spend" ask barred: yes/no ask member: yes/no
        infer tier: one of none, gold, silver, bronze, club by first goal tier
        rule: if barred then tier is none
        rule: if member then tier is club
        rule: if spend > 100 then tier is gold
        rule: if spend > 50 then tier is silver
        rule: if spend > 0 then tier is bronze
    """)
    said = str(kb.run({"spend": 200, "barred": False, "member": False}).why_not("tier is bronze"))
    assert "at most 50" in said and "at most 100" not in said
    said = str(kb.run({"spend": 200, "barred": True, "member": False}).why_not("tier is club"))
    assert "Member: yes (now no)" in said and "Barred: no (now yes)" in said


def test_a_limit_that_is_itself_ruled_out_is_told_as_a_strict_one():
    kb = abduce.loads('ask days: number label "days" let early = days > 7 or days = 7 goal early')
    assert items(kb.run({"days": 3})) == ["Days: 3 (below 7)"]


def test_a_list_is_without_a_value():
    kb = abduce.loads('ask signs: any of rash, cough label "signs" let calm = signs is not rash goal calm')
    assert items(kb.run({"signs": []})) == ["Signs: without rash"]


def test_a_condition_that_both_sides_share_is_not_told_as_against():
    kb = abduce.loads("""
        ask weak: yes/no label "it is weak" ask old: yes/no label "it is old" infer flat: yes/no goal flat
        rule: if weak then flat cf 0.9
        rule: if weak and old then not flat cf 0.3
    """)
    assert items(kb.run({"weak": True, "old": True})) == ["It is weak", "It is old"]


def test_why_not_stays_short_where_the_ways_multiply():
    names = [[f"v{layer}x{at}" for at in range(6)] for layer in range(5)]
    lines = [f"{'infer' if layer else 'ask'} {name}: yes/no" for layer in range(5) for name in names[layer]]
    lines += [
        f"rule: if {' and '.join(names[layer - 1][at : at + 3])} then {name}"
        for layer in range(1, 5)
        for name in names[layer]
        for at in range(4)
    ]
    said = str(abduce.loads("\n".join([*lines, "goal v4x0"])).run().why_not("v4x0"))
    assert "Another way" in said and len(said.splitlines()) < 70
