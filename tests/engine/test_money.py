"""Money against `fractions`: singly, traced and in columns, on and just beside exact halves and thresholds."""

import math
import random
from fractions import Fraction

import pytest

import abduce
from abduce.api import runner
from abduce.api.runner import TracedOutcome

PENNY = Fraction(1, 100)
# Each share is of the amounts a, b and c, and of n parts in d.
SHARES = {
    "a / d * n": lambda a, b, c, n, d: a / d * n,
    "a * (n / d)": lambda a, b, c, n, d: a * n / d,
    "a / d * n * 17.5%": lambda a, b, c, n, d: a / d * n * Fraction(175, 1000),
    "a * b / c": lambda a, b, c, n, d: a * b / c,
    "b / c * 100 * a / 100": lambda a, b, c, n, d: a * b / c,
    "a - a / 1.2": lambda a, b, c, n, d: a / 6,
    "(a / d - b / d) * n + b / d * n": lambda a, b, c, n, d: a / d * n,
    "max(0, min(a / d, c), -abs(-b / 3)) * n": lambda a, b, c, n, d: min(a / d, c) * n,
    "mod(a / d, 7) * n": lambda a, b, c, n, d: a / d % 7 * n,
    "a / (1 + n / d) ^ 3 * (1 + n / d) ^ 2": lambda a, b, c, n, d: a / (1 + n / d),
}
FILLER = " ".join(f"rule: if d = {-row} then share = {row} * a" for row in range(1, 14))
# The ways in which a number can come to another formula.
ROUTES = {
    "let": "let share = {}",
    "choice": "let share = (if d > 0 then {} else 0)",
    "rule": "infer share: number 0 to 1e12 rule: if d > 0 then share = {}",
    "first": "infer share: number by first default 0 rule: if d > 0 then share = {}",
    "max": "infer share: number by max rule: if d > 0 then share = {} rule: if d > 0 then share = -1",
    "sum": "infer share: number by sum rule: if d > 0 then share = {} + b / 7 rule: if d > 0 then share = -b / 7",
    "table": "infer share: number rule: if d > 0 then share = {} " + FILLER,
}
BILL = """
ask a: number ask b: number ask c: number ask n: number ask d: number ask paid: number ask limit: number
{share}
let owed = share - paid
let rounded = round(owed, 2)
let down = floor(owed * 100)
let up = ceil(owed * 100)
let whole-share = round(share, 2)
let reaches = owed >= limit
let passes = owed > limit
let covered = share <= paid + limit
let in-thirds = share / 3 = (paid + limit) / 3
goal rounded, down, up, whole-share, reaches, passes, covered, in-thirds
"""


def to_pence(amount):
    return math.floor(abs(amount) * 100 + Fraction(1, 2)) * PENNY * (1 if amount > 0 else -1)


def draw(rng, share_of):
    """Mostly the share is a whole number of half pennies, or misses one by as little as it can."""
    top, d = 10 ** rng.randint(3, 11), rng.choice([3, 6, 7, 12, 52, 360, 365, 366])
    b, c = sorted(rng.randrange(1, top) * PENNY for _ in range(2))
    others, pence = (b, c, Fraction(rng.randint(1, d)), Fraction(d)), rng.randrange(1, top)
    halves = share_of(PENNY, *others) * 200
    if halves and (miss := rng.choice([0, 0, 0, 1, -1, None])) is not None:
        step = halves.denominator
        aimed = pence - pence % step + miss * pow(halves.numerator, -1, step) % step
        pence = aimed if 0 < aimed < 10**11 else pence
    share = share_of(pence * PENNY, *others)
    paid = to_pence(share) - rng.choice([0, rng.randint(-200, 200), rng.randrange(top)]) * PENNY
    limit = round((share - paid) * 200) * PENNY / 2
    names = "a", "b", "c", "n", "d", "paid", "limit"
    case = dict(zip(names, map(float, (pence * PENNY, *others, paid, limit)), strict=True))
    owed = share - paid
    sums = to_pence(owed), math.floor(owed * 100), math.ceil(owed * 100), to_pence(share)
    return case, [*map(float, sums), owed >= limit, owed > limit, owed <= limit, owed == limit]


@pytest.mark.parametrize(
    ("formula", "route"),
    [(formula, "let") for formula in SHARES] + [("a / d * n", route) for route in list(ROUTES)[1:]],
)
def test_money_is_as_fractions_has_it(formula, route, monkeypatch):
    rng = random.Random(formula + route)
    cases, wanted = zip(*(draw(rng, SHARES[formula]) for _ in range(300)), strict=True)
    text = BILL.format(share=ROUTES[route].format(formula))
    monkeypatch.setattr(runner, "SECONDS_TO_TRACE", (0, 0, 0, 0))
    for runs_before_tracing in 10**9, 6:
        monkeypatch.setattr(runner, "RUNS_BEFORE_TRACING", runs_before_tracing)
        kb = abduce.loads(text)
        for case, expected in zip(cases, wanted, strict=True):
            outcome = kb.run(case)
            assert [result.value for result in outcome.values()] == expected, case
        assert isinstance(outcome, TracedOutcome) == (runs_before_tracing == 6)
    table = kb.batch({name: [case[name] for case in cases] for name in cases[0]})
    for case, expected, *found in zip(cases, wanted, *(table[goal] for goal in outcome), strict=True):
        assert found == expected, case


def test_a_quarter_of_a_year_less_what_was_paid():
    """49,608.68 / 4 is 12,402.17."""
    kb = abduce.loads("""
        ask annual: number ask paid: number
        let owed = annual / 12 * 3 - paid let pence = floor(owed * 100) let enough = owed >= 0.82
        goal owed, pence, enough
    """)
    outcome = kb.run({"annual": 49608.68, "paid": 12401.35})
    assert [result.value for result in outcome.values()] == [0.82, 82, True]


def test_the_end_of_a_range_is_as_exact():
    """49,608.68 / 12 - 12,399.71 / 3 is 0.82."""
    kb = abduce.loads("""
        ask a: number ask b: number ask late: yes/no infer owed: number by sum
        rule: if a > 0 then owed = a / 12 rule: if b > 0 then owed = -b / 3 rule: if late then owed = -5
        let enough = owed >= 0.82 let over = owed > 0.82 goal enough, over
        infer bill: yes/no rule: if enough then bill
    """)
    case = {"a": 49608.68, "b": 12399.71}
    assert [result.value for result in kb.run(case).values()] == [None, False]
    assert kb.consult(case, goals=["bill"]).question.name == "late"


@pytest.mark.parametrize(
    ("declared", "other", "kind"),
    [
        ("number 0 to 900000000", "", "arithmetic"),
        ("whole number", "", "arithmetic"),
        ("number", "rule: if a > 0 then x = a", "contradiction"),
    ],
)
def test_a_fraction_of_a_penny_on_a_large_amount_is_no_rounding_error(declared, other, kind):
    kb = abduce.loads(
        f"ask a: number infer x: {declared} goal x rule: if a > 0 then x = a + 0.01 / 365 {other}"
    )
    outcome = kb.run({"a": 900_000_000})
    assert (outcome["x"].value, [notice.kind for notice in outcome.notices]) == (None, [kind])
