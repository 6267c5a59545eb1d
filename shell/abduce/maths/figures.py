"""A number as a formula passes it on, which is one of three kinds.

- *Written*: the float nearest to a decimal of 15 significant digits, which it stands for.
- A *fraction*: any other result of arithmetic on written numbers and fractions, such as 100 / 3.
  It is carried to about 31 digits, so that it can become written again. Its float is never written, and
  lies on the true side of every written number.
- *Rough*: any other float, such as a logarithm or a probability. Comparisons allow it a rounding error.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import TypeAlias

from abduce.maths.double_double import STEP_ERROR, Wide, exact_product
from abduce.maths.operations import Mask, Num, Operations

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
    if not ops.any(lacks := (error == 0) & ((value % 1 != 0) | (abs(value) >= 1e15))):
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
