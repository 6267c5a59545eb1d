import itertools
import random

import pytest

import abduce
from abduce.authoring.lint.findings import findings_in
from abduce.model.source import Source

HEAD = """
ask tier: one of gold, plain
ask total: number 0 to 1000
infer rebate: number {by}
goal rebate
"""


def found(text, *codes):
    findings = findings_in(Source.of(text, "t.kb"))
    assert [each.problem for each in findings if each.code == "load"] == []
    return [each for each in findings if not codes or each.code in codes]


def table(*rows, by="", head=HEAD):
    return head.format(by=by) + "decide rebate\n| tier | total | rebate |\n" + "\n".join(rows)


def test_a_whole_table_has_no_findings():
    assert found(table("| gold | - | 15 |", "| plain | > 800 | 5 |", "| plain | <= 800 | 0 |")) == []


def test_a_gap_across_columns_has_an_example():
    text = table("| gold | - | 15 |", "| plain | > 800 | 5 |", "| plain | < 500 | 0 |")
    (gap,) = found(text)
    assert gap.problem.message == (
        "no row gives `rebate` a value when `tier is plain` and `total` is from 500 to 800"
    )
    assert abduce.loads(text).run(gap.example.answers)["rebate"].value is None


@pytest.mark.parametrize(
    "text",
    [
        table("| gold | | 15 |", "| | > 800 | 5 |", by="default 0"),
        HEAD.format(by="default 0")
        + "rule: if tier is gold then rebate = 15\nrule: if total > 800 then rebate = 5",
    ],
)
def test_an_overlap_across_columns_has_an_example(text):
    (overlap,) = found(text)
    assert overlap.problem.message.endswith("both hold when `tier is gold` and `total` is above 800")
    assert [each.kind for each in abduce.loads(text).run(overlap.example.answers).notices] == [
        "contradiction"
    ]


@pytest.mark.parametrize("by", ["by first default 0", "by max default 0", "by sum"])
def test_rows_may_overlap_where_the_variable_says_how_they_combine(by):
    assert found(table("| gold | | 15 |", "| | > 800 | 5 |", by=by)) == []


def test_formulas_that_agree_where_they_meet_do_not_overlap():
    assert found(table("| | <= 100 | total |", "| | >= 100 | 2 * total - 100 |"), "overlap") == []
    assert len(found(table("| | <= 100 | total |", "| | >= 100 | 2 * total |"), "overlap")) == 1


@pytest.mark.parametrize(
    "head",
    [
        HEAD + 'require tier is gold or total > 800 "Too small."\n',
        HEAD.replace("goal rebate", "goal rebate if tier is gold or total > 800"),
    ],
)
def test_a_case_that_cannot_arise_is_no_gap(head):
    assert found(table("| gold | | 15 |", "| plain | > 800 | 5 |", head=head)) == []


def test_a_gap_between_dates_is_in_dates():
    text = "ask day: date\ninfer rate: number\ngoal rate\ndecide rate\n| day | rate |\n"
    (gap,) = found(text + "| <= 2024-02-28 | 1 |\n| >= 2024-03-01 | 2 |")
    assert gap.problem.message.endswith("when `day` is 2024-02-29")
    assert gap.example.answers == {"day": "2024-02-29"}


def test_columns_that_depend_on_each_other_raise_no_false_alarm():
    text = "ask n: number\nlet half = n / 2\ninfer r: number\ngoal r\ndecide r\n| n | half | r |\n"
    assert found(text + "| < 10 | | 1 |\n| | >= 5 | 2 |") == []


def test_a_gap_in_a_column_that_is_worked_out_is_found_without_an_example():
    text = "ask born: date\nlet age = years(born, today)\ninfer r: number\ngoal r\ndecide r\n| age | r |\n"
    (gap,) = found(text + "| <= 17 | 1 |\n| 18 to 64 | 2 |\n| > 65 | 3 |")
    assert gap.problem.message.endswith("when `age` is 65")


@pytest.mark.parametrize("seed", range(60))
def test_it_finds_a_gap_or_an_overlap_exactly_when_some_case_has_one(seed):
    rng = random.Random(seed)
    cells = {
        "a": ["-", "-", "x", "y, z", "not y"],
        "b": ["-", "-", "yes", "no"],
        "n": ["-", "-", "< 2", "2 to 3", "not 1", ">= 3", "0, 4"],
    }
    rows = [[*map(rng.choice, cells.values()), rng.choice("112")] for _ in range(rng.randint(2, 7))]
    text = "ask a: one of x, y, z\nask b: yes/no\nask n: whole number 0 to 4\ninfer r: number\ngoal r\n"
    text += "decide r\n| a | b | n | r |\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)
    kb = abduce.loads(text)
    outcomes = [
        kb.run({"a": a, "b": b, "n": n}) for a, b, n in itertools.product("xyz", [True, False], range(5))
    ]
    unknown = [bool(outcome.notices) for outcome in outcomes if outcome["r"].value is None]
    assert bool(found(text, "gap")) == (False in unknown)
    assert bool(found(text, "overlap", "conflict")) == (True in unknown)


def messages(text, code):
    return [each.problem.message for each in found(text, code)]


def test_braces_that_name_no_variable():
    text = 'ask pay: number "Pay of {pay + 1}?" say "{pay} or {pay:,.2f}"\ngoal pay'
    assert [each.split("`")[1] for each in messages(text, "braces")] == ["{pay + 1}", "{pay:,.2f}"]


UNITS = """
ask mass: number unit "kg" also "kilos"
ask load: number unit "kilos"
ask length: number unit "m"
ask a: number unit "%"
ask b: number unit "%"
let total = mass + load
let mean = (a + b) / 2
goal result
let result = """


@pytest.mark.parametrize(
    ("formula", "code", "message"),
    [
        ("mass > length", "units", "`mass` is in kg and `length` is in m, but they are compared here"),
        ("total - length", "units", "`total` is in kg and `length` is in m, but they are added here"),
        ("(if a > 1 then mass else length) > 2", "units", "they are alternatives here"),
        ("mass / length > load * 2 and mass + 1 < load", "units", None),
        ("(a + b) / 2 < 92%", "lost-percent", "`92%` is 0.92 here"),
        ("mean < 92%", "lost-percent", "because `mean` has lost the unit %"),
        ("a / b < 92% or a / 100 < 92% or a - b < 92% or mean < 0.5", "lost-percent", None),
    ],
)
def test_units(formula, code, message):
    assert [message in each for each in messages(UNITS + formula, code)] == ([True] if message else [])


def test_a_conclusion_outside_the_range():
    text = """
        ask hot: yes/no
        infer power: number 0 to 10 by centroid term off = singleton(0) term full = singleton(10)
        infer fee: number 0 to 10
        goal power, fee
        rule: if hot then power is full and fee = 10
        rule: if not hot then power is off and fee = -1
    """
    assert messages(text, "out-of-range") == [
        "this rule concludes `fee` = -1, but its range is from 0 to 10",
    ]


def test_a_requirement_that_no_consultation_checks():
    text = 'ask a: number\nask b: number\ngoal a\nrequire a > 0 "No."\nrequire a < b "No."'
    assert [each.problem.message for each in found(text)] == [
        "a consultation never checks this: no goal needs `b`"
    ]


def test_the_condition_of_a_goal_and_the_braces_of_a_question_are_uses():
    assert found('ask name: text\nask a: yes/no\nask b: number "How many, {name}?"\ngoal b if a') == []


TEXTS = "ask t: text\nask y: yes/no\ninfer v: number\ngoal v\ndecide v\n| t | y | v |\n"


def test_a_column_of_text_has_its_gaps_and_overlaps():
    findings = found(
        TEXTS + "| ab | - | 1 |\n| AB, cd | yes | 2 |\n| not ab, cd | yes | 3 |\n| not ab, cd | no | 4 |"
    )
    assert {each.code: each.example.answers for each in findings} == {
        "overlap": {"t": "ab", "y": "yes"},
        "gap": {"t": "cd", "y": "no"},
    }


def test_a_column_of_text_needs_a_row_for_any_other():
    (gap,) = found(TEXTS + "| ab | yes | 1 |\n| - | no | 2 |")
    assert "`t` is something else" in gap.problem.message
    assert found(TEXTS + "| ab | yes | 1 |\n| not ab | yes | 3 |\n| - | no | 2 |") == []


def test_an_example_date_is_beside_the_limit():
    head = "ask d: date\ninfer v: number\ngoal v\n"
    findings = found(head + "rule: if d < 2024-03-01 then v = 1\nrule: if d < 2024-02-01 then v = 2")
    assert [each.example.answers for each in findings] == [{"d": "2024-01-31"}]


def test_a_number_that_rules_take_from_a_percentage_has_lost_the_unit():
    text = (
        'ask x: number unit "%"\ninfer v: number by max\nrule: if x > 0 then v = x\nlet g = v > 50%\ngoal g'
    )
    assert len(found(text, "lost-percent")) == 1
