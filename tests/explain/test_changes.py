from itertools import combinations, product

import pytest

import abduce
from abduce.cases.claims import read_claims
from abduce.engine.results import is_result
from random_kbs import VALUES, random_kb

CERTAIN = {
    "yes/no": [True, False],
    "one": VALUES,
    "any": [list(chosen) for size in range(4) for chosen in combinations(VALUES, size)],
    "number": [0, 1, 2.5, 4, 5, 7, 10],
}


def asks(*names):
    return "".join(f"ask {name}: yes/no\n" for name in names)


def suggest(text, case, subject, budget=None):
    return abduce.loads(text).run(case).what_would_make(subject, budget)


def test_suggestions_work_and_none_is_shorter_than_the_fewest():
    shown = 0
    for seed in range(45):
        made = random_kb(seed, questions=4, inferred=4)
        kb, goal = abduce.loads(made.text), made.goals[0]
        outcome = kb.run(made.case(0.8))
        subject = {"yes/no": goal, "number": f"{goal} > 2"}.get(made.kinds[goal], f"{goal} is blue")
        (claim,) = read_claims(kb.model, outcome.case.model, subject)
        found = outcome.what_would_make(subject, 150)
        assert found.runs <= 150
        assert [len(each) for each in found.changes] == sorted(map(len, found.changes))
        for changes in found.changes:
            assert is_result(outcome.what_if(changes).case, claim), seed
            assert not any(other.keys() < changes.keys() for other in found.changes), seed
        if found.fewest:
            size = min(3, len(found.changes[0])) if found.changes else 3
            shown += size > 1
            for names in (names for count in range(size) for names in combinations(made.questions, count)):
                for answers in product(*(CERTAIN[made.kinds[name]] for name in names)):
                    changes = dict(zip(names, answers, strict=True))
                    assert not is_result(outcome.what_if(changes).case, claim), (seed, changes)
    assert shown > 5


RIVALS = f"""{asks("a", "b", "c", "d")} infer x: one of p, q goal x
    rule: if a then x is p cf 0.9  rule: if b and c then x is q cf 0.6  rule: if d then x is q cf 0.8"""


def test_a_value_must_lead_and_not_merely_hold():
    # With both of its rules q has 0.92, which passes 0.9.
    found = suggest(RIVALS, {"a": True, "b": True, "c": False, "d": True}, "x is q")
    assert sorted(found.changes, key=list) == [{"a": False}, {"c": True}]
    assert (found.fewest, found.ran_out) == (True, False)
    assert "“a” is false (the answer was yes)" in str(found)


def test_what_is_so_already_and_what_can_never_be():
    assert suggest(RIVALS, {"a": True}, "x is p").changes == [{}]
    never = suggest(f"{asks('a')} infer x: yes/no goal x rule: if a and not a then x", {}, "x")
    assert (never.changes, never.fewest, str(never)) == (
        [],
        True,
        "No certain answers would lead to the result that “x” is true.",
    )


def test_it_says_when_the_budget_ran_out():
    found = suggest(RIVALS, {"a": True, "b": False, "c": False, "d": False}, "x is q", budget=1)
    assert (found.changes, found.runs, found.ran_out, found.fewest) == ([], 1, True, False)
    assert "The budget of 1 run ran out" in str(found)


@pytest.mark.parametrize("budget", [0, -1, 2.5, "9", True])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(abduce.AbduceError, match="whole number of runs"):
        suggest(RIVALS, {}, "x is q", budget)


@pytest.mark.parametrize(
    ("condition", "now", "expected"),
    [
        ("n >= 38", 36.5, 38),
        ("n > 38", 36.5, 38.1),
        ("n > 65", 40, 66),
        ("n < 0.25", 1, 0.24),
        ("n > 5 and n < 6", 1, 5.5),
        ("n > 5 and n > 70", 1, 71),
        ("n is high", 10, 80),
        ("n * n >= 50", 1, 7.08),
        ("n + n = 14", 1, 7),
    ],
)
def test_numbers_are_round_and_at_the_bounds(condition, now, expected):
    text = (
        f"ask n: number 0 to 100 term high = rise(60, 80) infer x: yes/no goal x rule: if {condition} then x"
    )
    assert suggest(text, {"n": now}, "x").changes == [{"n": expected}]


def test_numbers_are_found_through_a_formula():
    text = """ask weight: number 20 to 300 ask height: number 1 to 2.5 let bmi = weight / height ^ 2
        infer heavy: yes/no goal heavy rule: if bmi >= 30 then heavy"""
    # 30 × 1.75² = 91.875, and √(70 / 30) = 1.5275.
    assert suggest(text, {"weight": 70, "height": 1.75}, "heavy").changes == [
        {"weight": 92},
        {"height": 1.52},
    ]


def test_ordered_bands_are_crossed_in_one_step():
    rules = "".join(f"rule: if n < {10 * at} then x is v{at}\n" for at in range(300))
    text = f"ask n: number infer x: one of {', '.join(f'v{at}' for at in range(300))} by first goal x {rules}"
    assert suggest(text, {"n": 3}, "x is v250", budget=1).changes == [{"n": 2490}]


def test_a_list_changes_once_and_keeps_its_other_values():
    text = "ask s: any of a, b, c, d infer x: yes/no goal x rule: if s is a and s is b and s is not c then x"
    assert suggest(text, {"s": ["c", "d"]}, "x").changes == [{"s": ["a", "b", "d"]}]


def test_the_rules_lead_straight_to_a_distant_value():
    names = [f"q{at}" for at in range(60)]
    rules = "".join(f"rule: if {' and '.join(names[at : at + 5])} then x is v{at}\n" for at in range(50))
    text = f"{asks(*names)} infer x: one of {', '.join(f'v{at}' for at in range(50))} goal x {rules}"
    found = suggest(text, {name: name in names[:5] for name in names}, "x is v30", budget=20)
    # Five answers meet its rule, and one more undoes the certain rival.
    assert (len(found.changes[0]), found.fewest) == (6, True)


def test_it_climbs_where_the_rules_give_no_lead_and_does_not_claim_the_fewest():
    names = [f"q{at}" for at in range(20)]
    tables = "".join(f"table {name} given ill when yes: yes 0.7 when no: yes 0.3\n" for name in names)
    text = f"{asks(*names)} infer ill: yes/no table ill: yes 0.4 {tables} goal ill"
    # 11 of the 20 findings must be present.
    found = suggest(text, {name: name in names[:6] for name in names}, "ill", budget=100)
    assert (len(found.changes[0]), found.fewest, found.ran_out) == (5, False, True)
    assert "no fewer" not in str(found)


def test_instances():
    text = """context pet ask barks of pet: yes/no infer calm: yes/no goal calm let many = count pet > 2
        rule: if every pet (not barks) then calm"""
    case = {"pet": 2, "pet[1].barks": False, "pet[2].barks": True}
    assert suggest(text, case, "calm").changes == [{"pet[2].barks": False}]
    assert suggest(text, case, "many").changes == [{"pet": 3}]


def test_a_long_chain_needs_no_recursion():
    links = "".join(f"infer s{at + 1}: yes/no rule: if s{at} then s{at + 1}\n" for at in range(1500))
    assert suggest(f"ask s0: yes/no {links} goal s1500", {}, "s1500").changes == [{"s0": True}]


GRANT = """
    ask born: date ask pay: number unit "£"
    let adult = years(born, today) >= 18
    let enough = pay * 52 > 12345
    goal adult, enough
"""
CHILD = {"born": "2012-03-09", "pay": 100, "today": "2027-01-02"}


def test_the_day_and_the_penny_at_which_a_result_flips():
    outcome = abduce.loads(GRANT).run(CHILD)
    assert outcome.what_would_make("adult").changes == [{"born": "2009-01-02"}]
    # 12,345 / 52 is 237.404.
    assert outcome.what_would_make("enough").changes == [{"pay": 237.41}]


def test_no_suggestion_breaks_a_requirement():
    found = abduce.loads(GRANT + 'require pay < 200 "Too much."').run(CHILD).what_would_make("enough")
    assert found.changes == []


def test_a_goal_with_a_condition_must_also_apply():
    kb = abduce.loads("ask a: yes/no ask b: yes/no let x = b goal x if a")
    assert kb.run({"a": False, "b": False}).what_would_make("x").changes == [{"a": True, "b": True}]
