"""Sums, products and quotients that treat numbers as they are written in decimal.

A step on written numbers whose result can be written is done in floats. Any other step is done again
to 31 digits, unless an operand is rough. figures.py says what those kinds are.
"""

from collections.abc import Sequence
from decimal import Context, Decimal
from functools import reduce

from abduce.maths.double_double import over, plus, raised, times
from abduce.maths.figures import (
    NO_FRACTION,
    Figure,
    either,
    is_sharp,
    is_written,
    narrowed,
    plain,
    signed,
    widened,
)
from abduce.maths.operations import FLOATS, NUMBER_TOLERANCE, Mask, Num, Operations

_ROUNDING_NOISE = 5e-16
_FLOAT_BEFORE_ONE = 1 - 2.0**-53
# A century of daily interest is below this.
_HIGHEST_SHARP_POWER = 100_000
_UNROUNDED = Context(prec=700)


def inexact(ops: Operations, x: Num) -> Num:
    """A rough number. If it is written by mere luck, the next float takes its place."""
    return _unless_lucky(ops, x, *ops.decimal(x))


def _unless_lucky(ops: Operations, x: Num, nearest: Num, digits: Num) -> Num:
    # Up to 12 digits are no luck, as with 1 / 3 * 3, and two such numbers are outside the tolerance anyway.
    return ops.where((nearest == x) & (digits % 1000 != 0), x * _FLOAT_BEFORE_ONE, x)


def add(ops: Operations, *terms: Num) -> Num:
    return total(ops, *map(plain, terms))[0]


def total(ops: Operations, *figures: Figure) -> Figure:
    """Nearly always the terms are whole numbers of one decimal unit, and those add up without error."""
    terms = [figure[0] for figure in figures]
    size = sum(map(abs, terms), 0.0)
    scale = ops.decimal_scale(size)
    count, fits = 0.0, size < 1e15
    for term in terms:
        units = term * scale + NO_FRACTION - NO_FRACTION
        count, fits = count + units, fits & (units / scale == term)
    if not ops.any(unfit := (size == size) ^ fits):
        return count / scale, 0.0, 0.0
    rough = ops.total(terms)
    # No relative tolerance would let ln(6) - ln(2) - ln(3) equal 0, so noise is dropped here.
    noise = sum(abs(term) * _ROUNDING_NOISE for term in terms)
    rough = ops.where(fits, count / scale, inexact(ops, ops.where(abs(rough) < noise, 0.0, rough)))
    are_written = are_sharp = unfit
    for term, _, error in figures:
        written = is_written(ops, term)
        are_written, are_sharp = are_written & written, are_sharp & (written | (error > 0))
    if ops.any(are_written):
        rough = ops.amend(rough, are_written, _long_sum, terms)
        are_sharp = are_sharp & ops.negate(are_written & is_written(ops, rough))
    numbers = [number for figure in figures for number in figure]
    return ops.rework(plain(rough), are_sharp, _wide_sum, (rough, *numbers))


def _wide_sum(ops: Operations, rough: Num, *numbers: Num) -> Figure:
    terms = (widened(ops, *numbers[at : at + 3]) for at in range(0, len(numbers), 3))
    return narrowed(ops, reduce(plus, terms), rough)


def comparable(ops: Operations, a: Figure, b: Figure) -> tuple[Num, Num]:
    """Two floats that compare as the figures do, with no allowance for rounding unless one is rough."""
    if not ops.any(has_fraction := a[2] + b[2] > 0):
        return a[0], b[0]
    are_close = abs(a[0] - b[0]) <= 2 * NUMBER_TOLERANCE * abs(a[0])
    differ = (a[0] != b[0]) | (a[1] != b[1])
    return ops.rework((a[0], b[0]), has_fraction & are_close & differ, _apart, (*a, *b))


def _apart(ops: Operations, *numbers: Num) -> tuple[Num, Num]:
    a, b = (numbers[0], numbers[1], numbers[2]), (numbers[3], numbers[4], numbers[5])
    are_sharp = is_sharp(ops, a) & is_sharp(ops, b)
    return ops.where(are_sharp, total(ops, a, signed(-1.0, b))[0], a[0]), ops.where(are_sharp, 0.0, b[0])


def rough_sum(ops: Operations, terms: Sequence[Num], size: Num) -> Num:
    """Of rough terms, whose sizes add up to `size`. A sum that is all but a short decimal becomes it."""
    rough = ops.total(terms)
    rough = ops.where(abs(rough) < size * _ROUNDING_NOISE, 0.0, rough)
    nearest, digits = ops.decimal(rough)
    return ops.where(digits % 1000 == 0, nearest + 0.0, _unless_lucky(ops, rough, nearest, digits))


def _long_sum(terms: Sequence[float]) -> float:
    exact = reduce(_UNROUNDED.add, (Decimal(f"{term:.15g}") for term in terms))
    rough = float(exact)
    return rough if Decimal(f"{rough:.15g}") == exact else float(inexact(FLOATS, rough))


def _multiply_to(a: Num, b: Num, product: Num) -> Mask:
    """Whether these 15 digits times those are exactly the third, given that they nearly are.

    The low bits then settle it, so it does not matter that a column of integers overflows.
    """
    full, low_bits = a * b, 2**62 - 1
    return ((full - product * 10**14) & low_bits == 0) | ((full - product * 10**15) & low_bits == 0)


def multiply(ops: Operations, a: Figure, *factors: Figure) -> Figure:
    for b in factors:
        near_a, digits_a = ops.decimal(a[0])
        near_b, digits_b = ops.decimal(b[0])
        nearest, digits = ops.decimal(rough := a[0] * b[0])
        exact = (near_a == a[0]) & (near_b == b[0]) & _multiply_to(digits_a, digits_b, digits)
        if not ops.any(is_long := ops.negate(exact)):
            a = nearest, 0.0, 0.0
            continue
        rough = ops.where(exact, nearest, _unless_lucky(ops, rough, nearest, digits))
        are_sharp = ((near_a == a[0]) | (a[2] > 0)) & ((near_b == b[0]) | (b[2] > 0))
        a = ops.rework(plain(rough), is_long & are_sharp, _wide_product, (rough, *a, *b))
    return a


def _wide_product(ops: Operations, rough: Num, *numbers: Num) -> Figure:
    return narrowed(ops, times(widened(ops, *numbers[:3]), widened(ops, *numbers[3:])), rough)


def divide(ops: Operations, a: Figure, b: Figure) -> Figure:
    near_a, digits_a = ops.decimal(a[0])
    near_b, digits_b = ops.decimal(b[0])
    nearest, digits = ops.decimal(rough := ops.divide(a[0], b[0]))
    exact = (near_a == a[0]) & (near_b == b[0]) & _multiply_to(digits, digits_b, digits_a)
    if not ops.any(is_long := ops.negate(exact)):
        return nearest, 0.0, 0.0
    rough = ops.where(exact, nearest, _unless_lucky(ops, rough, nearest, digits))
    are_sharp = ((near_a == a[0]) | (a[2] > 0)) & ((near_b == b[0]) | (b[2] > 0)) & (b[0] != 0)
    return ops.rework(plain(rough), is_long & are_sharp, _wide_quotient, (rough, *a, *b))


def _wide_quotient(ops: Operations, rough: Num, *numbers: Num) -> Figure:
    return narrowed(ops, over(widened(ops, *numbers[:3]), widened(ops, *numbers[3:])), rough)


def power(ops: Operations, base: Figure, exponent: Figure) -> Figure:
    """A whole power is a product."""
    if not ops.any(exponent[0] != 2):
        return multiply(ops, base, base)
    rough, count = inexact(ops, ops.power(base[0], exponent[0])), abs(exponent[0])
    is_product = (ops.floor(count) == count) & (count >= 1) & (count <= _HIGHEST_SHARP_POWER)
    is_product = is_product & (abs(rough) > 1e-250) & (abs(rough) < 1e250) & is_sharp(ops, base)
    return ops.rework(plain(rough), is_product, _wide_power, (rough, exponent[0], *base))


def _wide_power(ops: Operations, rough: Num, exponent: Num, *numbers: Num) -> Figure:
    product = raised(ops, widened(ops, *numbers), abs(exponent))
    if ops.any(exponent < 0):
        product = either(ops, exponent < 0, over((1.0, 0.0, 0.0), product), product)
    return narrowed(ops, product, rough)
