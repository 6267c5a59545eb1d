"""Arithmetic and comparison against `decimal`, for one case and for columns."""

import math
import operator
import random
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal, localcontext

import numpy as np
import pytest

from abduce.maths.arithmetic import compare, equal, within
from abduce.maths.columns import COLUMNS
from abduce.maths.decimals import add
from abduce.maths.operations import FLOATS
from abduce.model.functions import calculate

RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}


@pytest.fixture(params=["singly", "in columns"])
def each(request):
    """Applies a formula to rows of decimals."""

    def apply(formula, rows):
        rows = [[float(number) for number in row] for row in rows]
        if request.param == "singly":
            return [formula(FLOATS, *row) for row in rows]
        return np.broadcast_to(formula(COLUMNS, *np.array(rows).T), len(rows)).tolist()

    with localcontext(prec=200), np.errstate(all="ignore"):
        yield apply


def written(rng, most=15, reach=12):
    length = rng.randint(1, most)
    digits = rng.choice([rng.randrange(10 ** (length - 1), 10**length)] * 6 + [10**length - 1, 1])
    return Decimal(rng.choice([digits, -digits])).scaleb(rng.randint(-reach, reach) - length)


def is_short(number):
    return len(number.normalize().as_tuple().digits) <= 15


def function(name):
    return lambda ops, *operands: calculate(ops, name, *operands)


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.parametrize("reach", [1, 6, 30])
def test_a_sum_that_can_be_written_is_exact(each, count, reach):
    rng, rows, totals = random.Random(count), [], []
    while len(rows) < 500:
        total, *terms = (written(rng, 15 if count < 4 else 6, reach) for _ in range(min(count, 3)))
        terms += [terms[0], -terms[0]] * ((count - 3) // 2 if count > 3 else 0)
        if is_short(last := total - sum(terms)):
            rows.append([*terms, last])
            totals.append(float(total))
    assert each(function("+"), rows) == totals


@pytest.mark.parametrize("reach", [3, 40])
def test_products_and_quotients_that_can_be_written_are_exact(each, reach):
    rng = random.Random(reach)
    pairs = [(written(rng, reach=reach), written(rng, reach=reach)) for _ in range(4000)]
    pairs = [(a, b) for a, b in [*pairs, (Decimal(2**40), Decimal(5**20))] if is_short(a * b)]
    assert each(function("*"), pairs) == [float(a * b) for a, b in pairs]
    assert each(function("/"), [(a * b, b) for a, b in pairs]) == [float(a) for a, _ in pairs]


def test_whole_powers_are_products(each):
    rng = random.Random(1)
    pairs = [(written(rng, 4, 2), rng.randint(-4, 9)) for _ in range(1500)] + [(Decimal(2), 49)]
    pairs = [(a, n) for a, n in pairs if is_short(a**n) and is_short(a ** abs(n))]
    assert each(function("^"), pairs) == [float(a**n) for a, n in pairs]


@pytest.mark.parametrize("name", ["+", "*", "/"])
def test_other_results_are_within_a_rounding_error_of_their_fifteen_digits(each, name):
    rng, work = random.Random(2), {"+": operator.add, "*": operator.mul, "/": operator.truediv}[name]
    pairs = [(written(rng), written(rng)) for _ in range(3000)]
    rows = [(a, b, work(a, b)) for a, b in pairs if not is_short(work(a, b))]
    found = each(function(name), [row[:2] for row in rows])
    assert found == pytest.approx([float(row[2]) for row in rows], rel=7e-16, abs=0)
    # Unless the result is so near to a short number that it is taken for that.
    rows = [(a, b, f"{c:.14g}") for (a, b, c), x in zip(rows, found, strict=True) if float(f"{x:.12g}") != x]
    assert all(each(lambda ops, a, b, c: equal(ops, calculate(ops, name, a, b), c), rows))


@pytest.mark.parametrize("relation", RELATIONS)
def test_written_numbers_compare_as_decimals_do(each, relation):
    rng = random.Random(3)
    firsts = [written(rng, reach=25) for _ in range(1500)]
    pairs = [(a, a + Decimal(rng.randint(-2, 2)).scaleb(a.adjusted() - 14)) for a in firsts]
    pairs = [(a, b) for a, b in pairs if is_short(b)]
    truths = [getattr(operator, RELATIONS[relation])(a, b) for a, b in pairs]
    assert each(lambda ops, a, b: compare(ops, relation, a, a, b, b)[0], pairs) == truths
    assert each(lambda ops, a, b: compare(ops, relation, a, a, b, b)[1], pairs) == [not t for t in truths]


def test_rounding_follows_the_written_digits(each):
    rng, rows = random.Random(4), []
    for _ in range(2000):
        places = rng.randint(-3, 6)
        edge = (Decimal(rng.randint(-(10**6), 10**6)) / 2).scaleb(-places)
        rows.append((edge + Decimal(rng.randint(-1, 1)).scaleb(edge.adjusted() - 14), places))
    wanted = [float(x.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)) for x, places in rows]
    assert each(function("round"), rows) == wanted
    for name, way in [("floor", ROUND_FLOOR), ("ceil", ROUND_CEILING)]:
        assert each(function(name), [[x] for x, _ in rows]) == [x.to_integral_value(way) for x, _ in rows]


def evaluate(ops, tree, x):
    if isinstance(tree, tuple):
        return calculate(ops, tree[0], *(evaluate(ops, part, x) for part in tree[1:]))
    return x if tree == "x" else float(tree)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (("*", ("/", "x", 3), 3), "x"),
        (("*", ("/", "x", 0.7), 0.7), "x"),
        (("^", ("sqrt", "x"), 2), "x"),
        (("exp", ("ln", "x")), "x"),
        (("^", 10, ("log10", "x")), "x"),
        (("^", ("^", "x", ("/", 1, 7)), 7), "x"),
        (("+", ("/", ("*", "x", 100), 3), ("*", "x", -33)), ("/", "x", 3)),
        (("*", ("+", ("*", ("/", "x", 3), 100), ("*", "x", -33)), 3), "x"),
        (("+", ("/", "x", 3), ("/", "x", 6), ("/", "x", -2)), 0),
        (("+", ("*", ("/", "x", 7), 7), ("negative", "x")), 0),
        (("floor", ("*", ("/", ("ceil", "x"), 49), 49)), ("ceil", "x")),
    ],
)
def test_inexact_steps_keep_their_tolerance(each, left, right):
    rng = random.Random(5)
    rows = [[x] for x in range(1, 500)] + [[abs(written(rng, 12, 6))] for _ in range(1500)]
    assert all(each(lambda ops, x: equal(ops, evaluate(ops, left, x), evaluate(ops, right, x)), rows))


def test_a_range_and_wholeness_allow_nothing_to_a_written_number(each):
    rows = [[100], ["100.000000000001"], ["99.9999999999999"]]
    assert each(lambda ops, x: within(ops, x, 0, 100, False), rows) == [True, False, True]
    assert each(lambda ops, x: within(ops, x, 0, 200, True), rows) == [True, False, False]


def test_an_open_end_stays_open_and_a_fault_is_unknown(each):
    assert each(add, [[math.inf, 0.1], [-math.inf, 5], [1e308, -1e308]]) == [math.inf, -math.inf, 0]
    for name, row in [
        ("*", [1e200, 1e200]),
        ("/", [0, 0]),
        ("/", [1, 0]),
        ("^", [0, -1]),
        ("+", [1e308] * 2),
    ]:
        assert all(map(math.isnan, each(function(name), [row, [math.nan, 0], [0, math.nan]])))
    assert all(map(math.isnan, each(function("round"), [[math.nan, 2], [1, math.nan], [1, 0.5]])))
    assert each(function("round"), [[1.5, 400], [1e300, 20], [0, 400]]) == [1.5, 1e300, 0]
