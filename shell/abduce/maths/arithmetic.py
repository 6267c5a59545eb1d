"""The arithmetic of formulas and comparisons. An unknown operand, or a fault, gives NaN."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from abduce.maths import dates
from abduce.maths.decimals import comparable, divide, inexact, multiply, power, total
from abduce.maths.figures import Figure, either, is_sharp, is_written, plain, signed
from abduce.maths.operations import INF, NAN, NUMBER_TOLERANCE, Mask, Num, Operations


def _allowance(ops: Operations, x: Num, sharp: Mask) -> Num:
    """How far short of a whole number rounding errors may have left it."""
    return ops.where(sharp, 0.0, ops.minimum(abs(x) * NUMBER_TOLERANCE, 1e-6))


def _floor(ops: Operations, x: Figure) -> Figure:
    return plain(ops.floor(x[0] + _allowance(ops, x[0], is_sharp(ops, x))))


def _round(ops: Operations, x: Figure, places: Figure = (0.0, 0.0, 0.0)) -> Figure:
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


def _mod(ops: Operations, a: Figure, b: Figure) -> Figure:
    """With the sign of b."""
    times = _floor(ops, divide(ops, a, b))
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


def _extreme(sign: float, ops: Operations, best: Figure, *others: Figure) -> Figure:
    """The greatest, or with a negative sign the least."""
    for other in others:
        new, old = comparable(ops, other, best)
        best = either(ops, new > old if sign > 0 else new < old, other, best)
    return best


def _strict(function: Callable[..., Figure]) -> Callable[..., Figure]:
    """For functions that would let an unknown operand pass, as min(1, NaN) and NaN ^ 0 do."""

    def checked(ops: Operations, *operands: Figure) -> Figure:
        if not operands:
            return plain(NAN)
        lacks_one = sum(ops.isnan(operand[0]) for operand in operands) > 0
        return either(ops, lacks_one, plain(NAN), function(ops, *operands))

    return checked


def _on_floats(function: Callable[..., Num]) -> Callable[..., Figure]:
    return lambda ops, *operands: plain(function(ops, *[operand[0] for operand in operands]))


class Function(NamedTuple):
    apply: Callable[..., Figure]
    fewest: int = 1
    most: float = 1
    takes_dates: bool = False


FUNCTIONS = {
    "abs": Function(lambda ops, x: either(ops, x[0] < 0, signed(-1.0, x), x)),
    "min": Function(_strict(partial(_extreme, -1.0)), 1, INF),
    "max": Function(_strict(partial(_extreme, 1.0)), 1, INF),
    "round": Function(_round, 1, 2),
    "floor": Function(_floor),
    "ceil": Function(lambda ops, x: signed(-1.0, _floor(ops, signed(-1.0, x)))),
    "sqrt": Function(lambda ops, x: plain(inexact(ops, ops.sqrt(x[0])))),
    "exp": Function(lambda ops, x: plain(inexact(ops, ops.exp(x[0])))),
    "ln": Function(lambda ops, x: plain(inexact(ops, ops.log(x[0])))),
    "log10": Function(lambda ops, x: plain(inexact(ops, ops.log10(x[0])))),
    "mod": Function(_mod, 2, 2),
    "years": Function(_on_floats(dates.years_between), 2, 2, takes_dates=True),
    "months": Function(_on_floats(dates.months_between), 2, 2, takes_dates=True),
    "weeks": Function(_on_floats(dates.weeks_between), 2, 2, takes_dates=True),
    "days": Function(_on_floats(dates.days_between), 2, 2, takes_dates=True),
    "year": Function(_on_floats(dates.year), takes_dates=True),
    "month": Function(_on_floats(dates.month), takes_dates=True),
    "day": Function(_on_floats(dates.day), takes_dates=True),
    "weekday": Function(_on_floats(dates.weekday), takes_dates=True),
}
# Each takes a date and a whole number, and gives a date.
SHIFTS = {
    "+ days": Function(_on_floats(dates.days_later)),
    "+ weeks": Function(_on_floats(partial(dates.days_later, size=7))),
    "+ months": Function(_on_floats(dates.months_later)),
    "+ years": Function(_on_floats(partial(dates.months_later, size=12))),
}
_ALL_FUNCTIONS = (
    FUNCTIONS
    | SHIFTS
    | {
        "+": Function(total),
        "negative": Function(lambda ops, x: signed(-1.0, x)),
        "*": Function(multiply),
        "/": Function(divide),
        "^": Function(_strict(power)),
        # The part of an aggregate that falls to instances whose number is unknown.
        "uncounted": Function(lambda ops, count: plain(NAN)),
    }
)


def work_out(ops: Operations, function: str, *operands: Figure) -> Figure:
    value, rest, error = _ALL_FUNCTIONS[function].apply(ops, *operands)
    # Adding 0.0 turns a negative zero into a plain one.
    return ops.where(ops.isfinite(value), value + 0.0, NAN), rest, error


def calculate(ops: Operations, function: str, *operands: Num) -> Num:
    """For a step whose result goes into no other."""
    return work_out(ops, function, *map(plain, operands))[0]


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
