"""A number as a formula passes it on, which is one of three kinds.

- *Written*: the float nearest to a decimal of 15 significant digits, which it stands for.
- A *fraction*: any other result of arithmetic on written numbers and fractions, such as 100 / 3.
  It is carried to about 31 digits, so that it can become written again. Its float is never written, and
  lies on the true side of every written number.
- *Rough*: any other float, such as a logarithm or a probability. Comparisons allow it a rounding error.

A fraction is a `Wide`: the sum of two floats, with a bound on its error. The error-free sum and product are
Knuth's and Dekker's. Overflow gives NaN.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import TypeAlias

from abduce.maths.operations import Mask, Num, Operations

# The nearest float, what that leaves over, and how far the two together may be from the truth.
Wide: TypeAlias = tuple[Num, Num, Num]

# The most that one step can lose, as a share of its operands.
STEP_ERROR = 2.0**-102
_SPLITTER = 2.0**27 + 1


def exact_product(a: Num, b: Num) -> tuple[Num, Num]:
    """The rounded product, and what the rounding lost."""
    product, big_a, big_b = a * b, a * _SPLITTER, b * _SPLITTER
    head_a, head_b = big_a - (big_a - a), big_b - (big_b - b)
    tail_a, tail_b = a - head_a, b - head_b
    return product, head_a * head_b - product + head_a * tail_b + tail_a * head_b + tail_a * tail_b


def _exact_sum(a: Num, b: Num) -> tuple[Num, Num]:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def plus(a: Wide, b: Wide) -> Wide:
    total, lost = _exact_sum(a[0], b[0])
    total, rest = _exact_sum(total, lost + a[1] + b[1])
    return total, rest, a[2] + b[2] + (abs(a[0]) + abs(b[0])) * STEP_ERROR


def times(a: Wide, b: Wide) -> Wide:
    rough, lost = exact_product(a[0], b[0])
    lost = lost + (a[0] * b[1] + a[1] * b[0])
    product = rough + lost
    return product, lost - (product - rough), abs(a[0]) * b[2] + abs(b[0]) * a[2] + abs(rough) * STEP_ERROR


def over(a: Wide, b: Wide) -> Wide:
    """b must not be 0."""
    rough = a[0] / b[0]
    back, lost = exact_product(rough, b[0])
    short = (a[0] - back - lost + a[1] - rough * b[1]) / b[0]
    quotient, size = rough + short, abs(rough)
    return quotient, short - (quotient - rough), (a[2] + size * b[2]) / abs(b[0]) + size * STEP_ERROR


def raised(ops: Operations, base: Wide, exponent: Num) -> Wide:
    """To a whole power that is not negative, by repeated squaring."""
    product: Wide = 1.0, 0.0, 0.0
    while ops.any(exponent > 0):
        if ops.any(is_odd := exponent % 2 == 1):
            value, rest, error = (
                ops.where(is_odd, new, old) for new, old in zip(times(product, base), product, strict=True)
            )
            product = value, rest, error
        base, exponent = times(base, base), ops.floor(exponent / 2)
    return product


# As a `Wide` if it is a fraction. Otherwise the rest and the error are 0.
Figure: TypeAlias = Wide

# Adding this and taking it away again rounds to a whole number.
NO_FRACTION = 1.5 * 2.0**52
# A share of a float that takes it to the next.
_ONE_FLOAT = 0.6 * 2.0**-52
# The 15th digit of a number that is this many times its error is a million times that error.
_CLEAR_OF_ERROR = 1e21


def plain(x: Num) -> Figure:
    return x, 0.0, 0.0


def figures_in(numbers: Sequence[Num]) -> list[Figure]:
    """A formula that is set aside gets each figure as its three parts."""
    return list(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True))


def signed(sign: Num, figure: Figure) -> Figure:
    return sign * figure[0], sign * figure[1] + 0.0, figure[2]


def either(ops: Operations, mask: Mask, then: Figure, otherwise: Figure) -> Figure:
    value = ops.where(mask, then[0], otherwise[0])
    if not ops.any(then[2] + otherwise[2] > 0):
        return value, 0.0, 0.0
    return value, ops.where(mask, then[1], otherwise[1]), ops.where(mask, then[2], otherwise[2])


def is_written(ops: Operations, x: Num) -> Mask:
    return ops.decimal(x)[0] == x


def is_sharp(ops: Operations, figure: Figure) -> Mask:
    """Whether it is written or a fraction."""
    return (figure[2] > 0) | is_written(ops, figure[0])


def _shortfall(ops: Operations, written: Num) -> Num:
    """What a float lacks of the decimal that it stands for."""
    scale = ops.decimal_scale(size := abs(written))
    digits, lost = exact_product(written, scale)
    lacking = (digits + NO_FRACTION - NO_FRACTION - digits - lost) / scale
    return ops.amend(lacking, (size >= 1e15) | ((size < 1e-8) & (size > 0)), _far_shortfall, (written,))


def _far_shortfall(written: Sequence[float]) -> float:
    return float(Decimal(f"{written[0]:.15g}") - Decimal(written[0]))


def widened(ops: Operations, value: Num, rest: Num, error: Num) -> Wide:
    """Of a figure that is not rough."""
    # A small whole number is its float.
    if not ops.any(lacks := (error == 0) & ((ops.floor(value) != value) | (abs(value) >= 1e15))):
        return value, rest, error
    return value, rest + lacks * _shortfall(ops, value), error + lacks * abs(value) * STEP_ERROR


def narrowed(ops: Operations, wide: Wide, rough: Num) -> Figure:
    """A written number, if it is one to within its error, or else a fraction. `rough` is for overflow."""
    value, rest, error = wide
    nearest = decimal = ops.decimal(value)[0]
    if ops.any(has_cancelled := error * _CLEAR_OF_ERROR > abs(value)):
        scale = ops.decimal_scale(error * _CLEAR_OF_ERROR)
        decimal = ops.where(has_cancelled, (value * scale + NO_FRACTION - NO_FRACTION) / scale, nearest)
    if ops.any(has_cancelled | (nearest == value)):
        beyond = value - decimal + rest - _shortfall(ops, decimal)
        moved = value + (nearest == value) * ops.copysign(value * _ONE_FLOAT, beyond)
        wide = either(ops, abs(beyond) <= error, plain(decimal), (moved, value - moved + rest, error))
    if ops.any(is_lost := ops.negate(ops.isfinite(value + rest + error))):
        return either(ops, is_lost, plain(rough), wide)
    return wide
