"""The arithmetic of formulas and comparisons. An unknown operand, or a fault, gives NaN."""

from collections.abc import Callable, Sequence

from abduce.maths.decimals import comparable, divide, multiply, total
from abduce.maths.figures import Figure, either, is_sharp, is_written, plain, signed
from abduce.maths.operations import FLOATS, NAN, NUMBER_TOLERANCE, Mask, Num, Operations


def _allowance(ops: Operations, x: Num, sharp: Mask) -> Num:
    """How far short of a whole number rounding errors may have left it."""
    return ops.where(sharp, 0.0, ops.minimum(abs(x) * NUMBER_TOLERANCE, 1e-6))


def absolute(ops: Operations, x: Figure) -> Figure:
    return either(ops, x[0] < 0, signed(-1.0, x), x)


def floor(ops: Operations, x: Figure) -> Figure:
    return plain(ops.floor(x[0] + _allowance(ops, x[0], is_sharp(ops, x))))


def ceil(ops: Operations, x: Figure) -> Figure:
    return signed(-1.0, floor(ops, signed(-1.0, x)))


def round_half_up(ops: Operations, x: Figure, places: Figure = (0.0, 0.0, 0.0)) -> Figure:
    size, digits = abs(x[0]), places[0]
    scale = ops.power(10.0, abs(digits))

    def unscaled(units: Num) -> Num:
        return ops.where(digits < 0, units * scale, ops.divide(units, scale))

    scaled = multiply(ops, plain(size), plain(ops.decimal(ops.power(10.0, digits))[0]))[0]
    whole = ops.floor(scaled + 0.5 + _allowance(ops, scaled, is_written(ops, size)))
    if ops.any(is_fraction := x[2] > 0):
        # Scaling could carry it across the half.
        below = ops.floor(scaled)
        whole = ops.where(is_fraction, below + (size > unscaled(below + 0.5)), whole)
    rounded = ops.where(scaled < 2.0**52, unscaled(whole), size)
    return plain(ops.where(ops.floor(digits) == digits, ops.copysign(rounded, x[0]), NAN))


def mod(ops: Operations, a: Figure, b: Figure) -> Figure:
    """With the sign of b."""
    times = floor(ops, divide(ops, a, b))
    rest = total(ops, a, signed(-1.0, multiply(ops, b, times)))
    # A quotient that only rounding left short of a whole number leaves nothing over.
    rest = either(ops, ops.copysign(1.0, b[0]) * rest[0] < 0, plain(0.0), rest)
    # Here the quotient may have too few decimals to tell that.
    is_large = ops.isfinite(times[0]) & ((abs(a[0]) > 1e15) | (abs(times[0]) > 1e12))
    is_large = is_large & _are_written(ops, a[0], b[0])
    return either(ops, is_large, plain(ops.amend(rest[0], is_large, _exact_mod, (a[0], b[0]))), rest)


def _exact_mod(operands: Sequence[float]) -> float:
    from fractions import Fraction

    a, b = (Fraction(repr(each)) for each in operands)
    return float(a % b)


def extreme(sign: float, ops: Operations, best: Figure, *others: Figure) -> Figure:
    """The greatest, or with a negative sign the least."""
    for other in others:
        new, old = comparable(ops, other, best)
        best = either(ops, new > old if sign > 0 else new < old, other, best)
    return best


def strict(function: Callable[..., Figure]) -> Callable[..., Figure]:
    """For functions that would let an unknown operand pass, as min(1, NaN) and NaN ^ 0 do."""

    def checked(ops: Operations, *operands: Figure) -> Figure:
        if not operands:
            return plain(NAN)
        lacks_one = sum(ops.isnan(operand[0]) for operand in operands) > 0
        return either(ops, lacks_one, plain(NAN), function(ops, *operands))

    return checked


def rounded(number: float, places: int) -> float:
    return float(round_half_up(FLOATS, plain(number), plain(float(places)))[0] + 0.0)


def _are_written(ops: Operations, a: Num, b: Num) -> Mask:
    return is_written(ops, a) & is_written(ops, b)


def _is_above_by_rounding(ops: Operations, a: Num, b: Num) -> Mask:
    """A written number is allowed none. Nor is a fraction, once it has been made `comparable`."""
    if not ops.any(is_above := a > b):
        return False
    if not ops.any(is_above & (is_close := a <= b * (1 + ops.copysign(NUMBER_TOLERANCE, b)))):
        return False
    return is_above & (is_close & ops.negate(ops.aside(_are_written, a, b)))


def at_most(ops: Operations, a: Num, b: Num) -> Mask:
    return (a <= b) | _is_above_by_rounding(ops, a, b)


def less(ops: Operations, a: Num, b: Num) -> Mask:
    return (a < b) & ops.negate(_is_above_by_rounding(ops, b, a))


def equal(ops: Operations, a: Num, b: Num) -> Mask:
    return at_most(ops, a, b) & at_most(ops, b, a)


def within(ops: Operations, x: Num, low: float, high: float, whole: bool) -> Mask:
    inside = at_most(ops, low, x) & at_most(ops, x, high)
    return inside & equal(ops, x, ops.floor(x + 0.5)) if whole else inside


def compare(
    ops: Operations, relation: str, a_low: Num, a_high: Num, b_low: Num, b_high: Num
) -> tuple[Mask, Mask]:
    """Whether the relation is true all over the two ranges, and whether it is false all over them."""
    match relation:
        case "<":
            return less(ops, a_high, b_low), at_most(ops, b_high, a_low)
        case "<=":
            return at_most(ops, a_high, b_low), less(ops, b_high, a_low)
        case ">":
            return less(ops, b_high, a_low), at_most(ops, a_high, b_low)
        case ">=":
            return at_most(ops, b_high, a_low), less(ops, a_high, b_low)
    same = at_most(ops, a_high, b_low) & at_most(ops, b_high, a_low)
    apart = less(ops, a_high, b_low) | less(ops, b_high, a_low)
    return (same, apart) if relation == "=" else (apart, same)
