"""Sums, products and quotients that treat numbers as they are written in decimal.

A step on written numbers whose result can be written is done in floats. Any other step is done again
to 31 digits, unless an operand is rough. figures.py says what those kinds are.
"""

from collections.abc import Sequence
from decimal import Context, Decimal
from functools import reduce
from itertools import chain

from abduce.maths.figures import (
    NO_FRACTION,
    Figure,
    either,
    figures_in,
    is_sharp,
    narrowed,
    over,
    plain,
    plus,
    raised,
    signed,
    times,
    widened,
)
from abduce.maths.operations import FLOATS, NAN, NUMBER_TOLERANCE, Mask, Num, Operations

_ROUNDING_NOISE = 5e-16
_DEEP_CANCELLATION = 1e-9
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
    for figure in figures:
        unfit = unfit & is_sharp(ops, figure)
    return ops.rework(plain(rough), unfit, wide_sum, (rough, *chain.from_iterable(figures)))


def wide_sum(ops: Operations, rough: Num, *numbers: Num) -> Figure:
    figures = figures_in(numbers)
    wide = narrowed(ops, reduce(plus, (widened(ops, *figure) for figure in figures)), rough)
    # Written terms have an exact sum, even where they cancel beyond 31 digits.
    sizes = sum(abs(value) for value, _, _ in figures)
    has_cancelled = (sum(numbers[2::3]) == 0) & (abs(wide[0]) < sizes * _DEEP_CANCELLATION)
    if not ops.any(has_cancelled):
        return wide
    return either(ops, has_cancelled, plain(ops.amend(rough, has_cancelled, _long_sum, numbers[::3])), wide)


def narrow_gap(ops: Operations, a: Figure, b: Figure) -> Num:
    """a - b, where a fraction is so near that its float would be allowed a rounding error. Otherwise NaN."""
    if not ops.any(has_fraction := a[2] + b[2] > 0):
        return NAN
    are_close = abs(a[0] - b[0]) <= 2 * NUMBER_TOLERANCE * abs(a[0])
    differ = (a[0] != b[0]) | (a[1] != b[1])
    return ops.rework((NAN,), has_fraction & are_close & differ, _gap, (*a, *b))[0]


def _gap(ops: Operations, *numbers: Num) -> tuple[Num]:
    a, b = figures_in(numbers)
    return (ops.where(is_sharp(ops, a) & is_sharp(ops, b), total(ops, a, signed(-1.0, b))[0], NAN),)


def comparable(ops: Operations, a: Figure, b: Figure) -> tuple[Num, Num]:
    """Two floats that compare as the figures do."""
    gap = narrow_gap(ops, a, b)
    if not ops.any(is_narrow := gap == gap):
        return a[0], b[0]
    return ops.where(is_narrow, gap, a[0]), ops.where(is_narrow, 0.0, b[0])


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
