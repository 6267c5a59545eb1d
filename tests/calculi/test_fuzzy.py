import math
import random
import runpy
from pathlib import Path

import pytest
from pytest import approx

import abduce

# Each input is its own membership in `on`, and `y` is the strength of the rule under test.
INPUTS = "".join(f"ask {name}: number 0 to 1 term on = rise(0, 1)\n" for name in "abc") + "ask p: yes/no\n"
OUTPUT = """
infer y: number -4 to 4
    term left = triangle(-3, -2, -1) term right = triangle(0, 1, 2) term ramp = rise(-4, 4)
    term away = triangle(5, 6, 7) term zero = singleton(0) term one = singleton(1)
"""


def mamdani(rules, options=""):
    return abduce.loads(f"{INPUTS}{OUTPUT} {options} goal y {rules}")


def sugeno(rules, options=""):
    return abduce.loads(f"{INPUTS} infer y: number by average {options} goal y {rules}")


def strength(premise, options="", more="", **answers):
    """Beside a rule of strength 1 for 0, a strength of s for 1 averages to s / (1 + s)."""
    kb = sugeno(f"rule: if {premise} then y = 1 rule: if 1 < 2 then y = 0 {more}", options)
    y = kb.run(answers)["y"].value
    return y / (1 - y)


def asked(kb, **answers):
    consultation, names = kb.consult(), []
    while (question := consultation.question) is not None:
        names.append(question.name)
        consultation.answer(answers.get(question.name))
    return names, consultation.outcome


@pytest.mark.parametrize(
    ("premise", "options", "expected"),
    [
        ("a is on and b is on or c is on", "", 0.9),
        ("a is on and (b is on or c is on)", "", 0.2),
        ("not a is on", "", 0.8),
        ("((b is on)) and not ((a is on))", "", 0.6),
        ("b is not very on", "", 0.64),
        ("a is on and b is on and c is on", "operator and = product", 0.108),
        ("not (a is on and b is on)", "operator and = product", 0.88),
        ("a is on or b is on", "operator or = probabilistic-sum", 0.68),
        ("not (a is on or b is on)", "operator or = probabilistic-sum", 0.32),
        ("b is on and c is on", "operator and = bounded-difference", 0.5),
        ("a is on or b is on", "operator or = bounded-sum", 0.8),
        ("a is on and b is on", "operator and = einstein-product", 0.12 / 1.32),
        ("a is on or b is on", "operator or = einstein-sum", 0.8 / 1.12),
        ("at least 2 of (a is on, b is on, c is on)", "operator and = product", 0.6),
        ("p and p", "operator and = product", 0),
        ("p or b is on", "operator or = probabilistic-sum", 0.6),
        ("b is on unless c is on", "", 0),
        ("b is on unless p", "", 0.6),
    ],
)
def test_premise(premise, options, expected):
    assert strength(premise, options, a=0.2, b=0.6, c=0.9, p=-0.5) == approx(expected)


def test_rules_with_one_conclusion_do_not_overwrite_each_other():
    rules = ["rule: if a is on then y is right", "rule: if b is on then y is right"]
    for order in (rules, rules[::-1]):
        kb = mamdani(" ".join([*order, "rule: if c is on then y is left"]))
        assert kb.run({"a": 1, "b": 0.1, "c": 1})["y"].value == approx(-0.5)


@pytest.mark.parametrize(
    "build",
    [lambda: mamdani("rule: if a is on then y is right"), lambda: sugeno("rule: if a is on then y = 1")],
)
def test_no_rule_fires_and_nan_is_unknown(build):
    kb = build()
    assert kb.run({"a": 1})["y"].value == approx(1)
    for answer in (0, None, math.nan):
        assert (kb.run({"a": answer})["y"].value, kb.run({"a": answer})["y"].cf) == (None, 0)


@pytest.mark.parametrize(
    ("shape", "conclusion", "centre"),
    [
        ("triangle(1, 7, 8)", "t", 3),
        ("singleton(4)", "t", 4),
        ("gaussian(2, 1e-6)", "t", 2),
        ("rise(5, 6)", "not t", 0),
    ],
)
def test_a_term_need_only_reach_into_the_range(shape, conclusion, centre):
    kb = mamdani(f"rule: if p then y is {conclusion}", f"term t = {shape}")
    assert kb.run({"p": True})["y"].value == approx(centre)


def test_default_only_when_no_rule_fires():
    kb = mamdani("rule: if a is on then y is right", "default 3")
    assert kb.run({"a": 0})["y"].value == 3
    assert kb.run({"a": 1e-30})["y"].value == approx(1)
    # The term's highest point in the range is 0.5, and 0.5 + 0.4 - 1 is below 0.
    options = "term far = rise(3, 5) operator implication = bounded-difference default 3"
    empty = mamdani("rule: if b is on then y is far", options).run({"b": 0.4})
    assert empty["y"].value is None
    assert "no area within its range" in empty.notices[0].message


@pytest.mark.parametrize(
    ("by", "expected"),
    [("smallest-of-maxima", -2), ("largest-of-maxima", 1), ("mean-of-maxima", -0.5), ("bisector", -0.5)],
)
def test_equal_peaks(by, expected):
    kb = mamdani("rule: if a is on then y is left and y is right", f"by {by}")
    assert kb.run({"a": 1})["y"].value == approx(expected)


@pytest.mark.parametrize(
    ("conclusion", "options", "expected"),
    [
        # On 0 to 1, the centroids of t, 1 - t and t squared are 2/3, 1/3 and 3/4.
        ("ramp cf 0.5", "operator implication = product", 2 / 3),
        ("not ramp", "", 1 / 3),
        ("very ramp", "", 3 / 4),
        ("ramp cf 0.5", "", 11 / 18),
    ],
)
def test_conclusion(conclusion, options, expected):
    kb = mamdani(f"rule: if a is on then y is {conclusion}", options)
    assert kb.run({"a": 1})["y"].value == approx(8 * expected - 4)


def test_a_hedge_on_a_singleton_takes_a_root_of_the_strength():
    kb = mamdani("rule: if a is on then y is very one rule: if b is on then y is zero")
    assert kb.run({"a": 0.25, "b": 1})["y"].value == approx(0.5 / 1.5)


def test_cf_counts_every_membership_as_1():
    kb = mamdani("rule: if a is on and p then y is right cf 0.5")
    assert kb.run({"a": 0.1, "p": True})["y"].cf == 0.5
    assert kb.run({"a": (0.1, 0.8), "p": 0.9})["y"].cf == approx(0.4)


def test_cf_looks_through_a_long_chain_of_named_conditions():
    links = " ".join(f"let n{index + 1} = n{index} and n{index}" for index in range(1500))
    kb = mamdani(f"let n0 = not a is on {links} rule: if n1500 then y is right")
    assert kb.run({"a": 0.9})["y"].cf == 1
    assert kb.run({"a": (0.9, 0.7)})["y"].cf == approx(0.7)


def test_average_needs_the_numbers_of_fired_rules_only():
    kb = sugeno("rule: if a is on then y = 10 * c rule: if b is on then y = 2", "default 7")
    assert kb.run({"a": 0, "b": 1})["y"].value == 2
    assert kb.run({"a": 0.5, "b": 1})["y"].value is None
    found = kb.run({"a": 0.5, "b": 0, "c": (0.3, 0.6)})["y"]
    assert (found.value, found.cf) == approx((3, 0.6))


def test_asking_stops_only_at_0_and_1():
    kb = mamdani("rule: if a is on and (b is on or c is on) then y is ramp", "operator and = product")
    assert asked(kb, a=0)[0] == ["a"]
    assert asked(kb, a=0.1, b=1)[0] == ["a", "b"]
    assert asked(kb, a=0.1, b=0.5)[0] == ["a", "b", "c"]
    assert asked(kb, a=1e-30, b=1)[0] == ["a", "b"]


def test_a_rule_that_cannot_outdo_a_fired_one_asks_nothing():
    rules = "rule: if a is on then y is ramp rule: if b is on and c is on then y is ramp"
    assert asked(mamdani(rules), a=1)[0] == ["a"]
    assert asked(mamdani(rules), a=0.5, b=0.4)[0] == ["a", "b"]
    assert asked(mamdani(rules), a=0.5, b=0.6)[0] == ["a", "b", "c"]
    assert asked(mamdani(rules + " cf 0.5"), a=0.5)[0] == ["a"]
    # It could still raise the certainty, or add to a sum.
    assert asked(mamdani(rules), a=(1, 0.5), b=0.4)[0] == ["a", "b", "c"]
    assert asked(mamdani(rules, "operator aggregation = sum"), a=1, b=0.4)[0] == ["a", "b", "c"]


def test_an_average_that_must_stay_unknown_asks_no_more():
    kb = sugeno("rule: if a is on then y = b rule: if c is on then y = 1")
    assert asked(kb, a=1)[0] == ["a", "b"]
    assert asked(kb, a=1, b=1)[0] == ["a", "b", "c"]


@pytest.mark.parametrize("seed", range(60))
def test_consulting_running_and_batches_agree(seed):
    rng = random.Random(seed)

    def condition(depth, atoms):
        if not depth or rng.random() < 0.3:
            return rng.choice(["", "not "]) + rng.choice(atoms)
        parts = [condition(depth - 1, atoms) for _ in range(2)]
        return f"{rng.choice(['', 'not '])}({rng.choice([' and ', ' or ']).join(parts)})"

    atoms = ["a is on", "b is very on", "c is on", "p", "c > 0.4"]
    build, conclusions = rng.choice(
        [(mamdani, ["is left", "is right", "is ramp"]), (sugeno, ["= 1", "= 3 * c"])]
    )
    rules = [
        f"rule: if {condition(2, [*atoms, 'named', 'named'])} {rng.choice(['', '', 'unless p'])} "
        f"then y {rng.choice(conclusions)} cf {rng.choice([1, 0.6])}"
        for _ in range(rng.randint(1, 3))
    ]
    options = f"operator and = {rng.choice(['minimum', 'product', 'bounded-difference'])} "
    options += f"operator or = {rng.choice(['maximum', 'bounded-sum'])} {rng.choice(['', 'default 2'])}"
    kb = build(f"let named = {condition(2, atoms)} {' '.join(rules)}", options)
    numbers = ["0", "1", "0.3", "0.5", "0.7 cf 0.8", "on", "unknown"]
    cases = [
        {name: rng.choice(numbers) for name in "abc"} | {"p": rng.choice(["yes", "no", "0.6", "unknown"])}
        for _ in range(12)
    ]
    table = kb.batch({name: [case[name] for case in cases] for name in "abcp"})
    for case, value, cf in zip(cases, table["y"], table["y.cf"], strict=True):
        expected = kb.run(case)["y"]
        assert asked(kb, **case)[1]["y"] == expected, case
        value = None if value is None or math.isnan(value) else value
        assert (value, cf) == approx((expected.value, expected.cf)), case


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{OUTPUT} rule: if p then y is one and y is left", "singleton has no area"),
        (f"{OUTPUT} rule: if p then y is left cf 0.1 rule: if p then y is very away", "`away` lies outside"),
        (f"{OUTPUT} term t = triangle(4, 4, 5) rule: if p then y is t", "outside the range of `y`, -4 to 4"),
        (f"{OUTPUT} term t = singleton(4.5) rule: if p then y is t", "`t` lies outside"),
        (f"{OUTPUT} term t = gaussian(9, 1) rule: if p then y is t", "`t` lies outside"),
        (f"{OUTPUT} term t = fall(4, 5) rule: if p then y is not t", "`not t` lies outside"),
        (f"{OUTPUT} rule: if p then y is not one", "is a singleton"),
        ("infer y: whole number 0 to 9 term t = rise(0, 9) rule: if p then y is t", "need not be a whole"),
        ("infer y: number term t = rise(0, 9) rule: if p then y is t", "needs a range"),
        ("infer y: number by average operator aggregation = sum rule: if p then y = 1", "has no aggregation"),
        ("infer y: number operator and = product rule: if p then y = 1", "no fuzzy rule concludes"),
    ],
)
def test_load_errors(text, message):
    with pytest.raises(abduce.LoadError, match=message) as error:
        abduce.loads(f"ask p: yes/no goal y {text}")
    assert len(error.value.problems) == 1


def test_the_example_balances_its_pole(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "balance_pole.py"), run_name="__main__")
    angles = [float(line.split()[2].rstrip("°")) for line in capsys.readouterr().out.splitlines()]
    assert angles[0] == 25
    assert max(map(abs, angles[-5:])) < 0.1
