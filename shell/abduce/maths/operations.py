"""The operations that every formula is written in, so that it serves one case and a table alike.

Within the bounds noted below, none of them raises. An unknown number and a fault are both NaN.
"""

import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol, TypeAlias, TypeVar

# A float for one case, or a NumPy column with a row for each case. Floats and columns mix freely.
Num: TypeAlias = Any
# A bool or a column of them. Join masks with & and |, and negate them with `Operations.negate`.
Mask: TypeAlias = Any

NAN = math.nan
INF = math.inf
DEGREE_TOLERANCE = 1e-9
NUMBER_TOLERANCE = 1e-12
# A number below DECADES[i], and no earlier one, has 15 whole digits when multiplied by SCALES[i].
# No float is exactly a power of ten above 1e22.
DECADES = [float(f"1e{power}") for power in range(-7, 15)]
SCALES = [float(f"1e{power}") for power in range(22, -1, -1)]

Nums = TypeVar("Nums", bound=tuple[Num, ...])


class Rework(Protocol):
    def __call__(
        self, found: Nums, mask: Mask, formula: Callable[..., Nums], numbers: Sequence[Num], /
    ) -> Nums: ...


@dataclass(frozen=True, slots=True)
class Operations:
    # These five are for degrees, which are never NaN. The first two keep a NaN that is passed last.
    minimum: Callable[[Num, Num], Num]
    maximum: Callable[[Num, Num], Num]
    least: Callable[[Iterable[Num]], Num]
    greatest: Callable[[Iterable[Num]], Num]
    # The rank-th highest, from 1.
    highest: Callable[[Sequence[Num], int], Num]

    where: Callable[[Mask, Num, Num], Num]
    # Lets a formula skip work that no case needs.
    any: Callable[[Mask], bool]
    # `for _ in when(mask, tally):` is `if any(mask):`, for a body that only changes or extends that list.
    # Outside the mask it must leave it as it is, and append only 0. A trace then keeps the branch.
    when: Callable[[Mask, list[Num]], Iterable[None]]
    negate: Callable[[Mask], Mask]
    isnan: Callable[[Num], Mask]
    isfinite: Callable[[Num], Mask]

    total: Callable[[Sequence[Num]], Num]
    divide: Callable[[Num, Num], Num]
    power: Callable[[Num, Num], Num]
    sqrt: Callable[[Num], Num]
    exp: Callable[[Num], Num]
    # Only for numbers up to 0.
    expm1: Callable[[Num], Num]
    log: Callable[[Num], Num]
    log10: Callable[[Num], Num]
    # Only for numbers above -1.
    log1p: Callable[[Num], Num]
    erfc: Callable[[Num], Num]
    floor: Callable[[Num], Num]
    copysign: Callable[[Num, Num], Num]

    # The nearest decimal of 15 significant digits, and those digits as an integer. NaN and 0 if not finite.
    decimal: Callable[[Num], tuple[Num, Num]]
    # The one of SCALES for a number that is not negative.
    decimal_scale: Callable[[Num], Num]

    # For a routine that branches too much to be a formula: calls it on the floats of each distinct case.
    each_case: Callable[[Callable[[Sequence[float]], float], Sequence[Num]], Num]
    # The number, but in the few cases of the mask what such a routine makes of the other numbers.
    amend: Callable[[Num, Mask, Callable[[Sequence[float]], float], Sequence[Num]], Num]
    # Applies a formula to these operations and some numbers. A trace calls it, and does not look inside.
    aside: Callable[..., Num]
    # The numbers, but in the cases of the mask those that a formula, set aside, makes of the other numbers.
    rework: Rework


def highest_by_pairs(ops: Operations, numbers: Sequence[Num], rank: int) -> Num:
    """With no sorting: each number sinks through the best so far, counted from whichever end is nearer."""
    better, worse = ops.maximum, ops.minimum
    if 2 * rank > len(numbers) + 1:
        better, worse, rank = worse, better, len(numbers) + 1 - rank
    if rank == 1:
        return reduce(better, numbers)
    best: list[Num] = []
    for number in numbers:
        for place, holder in enumerate(best):
            best[place], number = better(holder, number), worse(holder, number) if place + 1 < rank else None
        if len(best) < rank:
            best.append(number)
    return best[-1]


def _decimal(x: float) -> tuple[float, int]:
    if 1e-8 <= (size := abs(x)) < 1e15:
        scale = SCALES[bisect_right(DECADES, size)]
        if abs(digits := round(x * scale)) < 10**15:
            return digits / scale, digits
    if not x or not math.isfinite(x):
        return x - x, 0
    text = f"{x:.14e}"
    return float(text), int(text.partition("e")[0].replace(".", ""))


def _total(terms: Sequence[float]) -> float:
    """The exact sum, so that the order of the rules cannot change even the last digit."""
    try:
        return math.fsum(terms)
    except (ValueError, OverflowError):
        return NAN


def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except ValueError:
        return INF if base == 0 else NAN
    except OverflowError:
        return INF


def _exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return INF


def _logarithm(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: function(x) if x > 0 else -INF if x == 0 else NAN


FLOATS: Operations = Operations(
    minimum=lambda a, b: a if a < b else b,
    maximum=lambda a, b: a if a > b else b,
    least=min,
    greatest=max,
    highest=lambda numbers, rank: sorted(numbers)[-rank],
    where=lambda mask, a, b: a if mask else b,
    any=operator.truth,
    # A mask is always one of these keys, so the tally is never taken as the default.
    when={True: (None,), False: ()}.get,
    negate=operator.not_,
    isnan=math.isnan,
    isfinite=math.isfinite,
    total=_total,
    divide=lambda a, b: a / b if b else NAN,
    power=_power,
    sqrt=lambda x: math.sqrt(x) if x >= 0 else NAN,
    exp=_exp,
    expm1=math.expm1,
    log=_logarithm(math.log),
    log10=_logarithm(math.log10),
    log1p=math.log1p,
    erfc=math.erfc,
    floor=lambda x: float(math.floor(x)) if math.isfinite(x) else x,
    copysign=math.copysign,
    decimal=_decimal,
    decimal_scale=lambda x: SCALES[bisect_right(DECADES, x)],
    each_case=lambda routine, numbers: routine(numbers),
    amend=lambda number, mask, routine, numbers: routine(numbers) if mask else number,
    aside=lambda formula, *numbers: formula(FLOATS, *numbers),
    rework=lambda found, mask, formula, numbers: formula(FLOATS, *numbers) if mask else found,
)
