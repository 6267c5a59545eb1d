"""What is believed of one variable. Each number is a float for one case, or a column for a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from abduce.maths.certainty import weight
from abduce.maths.figures import Figure, either
from abduce.maths.operations import FLOATS, Mask, Num, Operations
from abduce.model.domains import Domain

# Where a belief comes from. With UNDECIDED an `infer` variable's question applies, and with VACANT its
# default does too. They are plain integers so that a column can hold them.
ANSWERED, CONCLUDED, UNDECIDED, VACANT, ASSUMED = range(5)


class SetBeliefs(Protocol):
    """Belief in sets of values, where that is more than belief in their members."""

    @property
    def conflict(self) -> float: ...

    def belief(self, subset: int) -> float:
        """`subset` has a bit for each value."""


@dataclass(slots=True)
class Degrees:
    """The degrees for and against each value. A yes/no variable has the one value `yes`."""

    pro: Sequence[Num]
    con: Sequence[Num]
    origin: Num = CONCLUDED
    # Each value's own evidence in logarithms, before the rivals in a `one of` are set against it.
    weights: Sequence[Num] | None = None
    # Whether `pro` is a probability distribution.
    probable: Mask = False
    sets: SetBeliefs | None = None
    # What a calculus keeps besides.
    detail: Any = None


@dataclass(slots=True)
class CertainValue(Degrees):
    """A certain answer to a `one of`. Its position spares a search through thousands of values."""

    position: int = 0


@dataclass(slots=True)
class Quantity:
    """A number. An unknown one is NaN, and may still have a range."""

    value: Num
    low: Num
    high: Num
    cf: Num
    origin: Num = CONCLUDED
    # The position of the term that was answered in place of a number, or -1.
    term: Num = -1
    # If the value is a fraction, the other parts of its figure.
    rest: Num = 0.0
    error: Num = 0.0

    @property
    def figure(self) -> Figure:
        return self.value, self.rest, self.error

    @property
    def ends(self) -> tuple[Figure, Figure]:
        return (self.low, self.rest, self.error), (self.high, self.rest, self.error)


@dataclass(slots=True)
class Symbols:
    """A sequence, or the one item that is a text. None if it is unknown."""

    items: tuple[str, ...] | None
    origin: Num = CONCLUDED

    @property
    def is_known(self) -> Mask:
        return self.items is not None


Belief: TypeAlias = Degrees | Quantity | Symbols
# The beliefs so far, by key. Whoever reads one knows its class from the variable's type.
State: TypeAlias = dict[str, Any]


def exactly(ops: Operations, value: Num, cf: Num = 1.0, origin: Num = CONCLUDED) -> Quantity:
    return Quantity(value, value, value, ops.where(ops.isnan(value), 0.0, cf), origin)


def quantity_of(ops: Operations, figure: Figure, cf: Num, origin: Num = CONCLUDED) -> Quantity:
    value, rest, error = figure
    return Quantity(value, value, value, ops.where(ops.isnan(value), 0.0, cf), origin, -1, rest, error)


def weights_of(ops: Operations, belief: Degrees) -> Sequence[Num]:
    return [weight(ops, cf) for cf in belief.pro] if belief.weights is None else belief.weights


def choose(ops: Operations, mask: Mask, chosen: Any, other: Any) -> Any:
    """One belief in the cases of the mask, and the other in the rest."""
    if not ops.any(mask):
        return other
    if not ops.any(ops.negate(mask)):
        return chosen

    def pick(field: str) -> Num:
        return ops.where(mask, getattr(chosen, field), getattr(other, field))

    def pick_each(first: Sequence[Num], second: Sequence[Num]) -> list[Num]:
        return [ops.where(mask, a, b) for a, b in zip(first, second, strict=True)]

    if isinstance(chosen, Quantity):
        value, rest, error = either(ops, mask, chosen.figure, other.figure)
        has_no_range = all(each.low is each.value is each.high for each in (chosen, other))
        low, high = (value, value) if has_no_range else (pick("low"), pick("high"))
        return Quantity(value, low, high, pick("cf"), pick("origin"), pick("term"), rest, error)
    weights = pick_each(weights_of(ops, chosen), weights_of(ops, other))
    pro, con = pick_each(chosen.pro, other.pro), pick_each(chosen.con, other.con)
    return Degrees(pro, con, pick("origin"), weights, pick("probable"))


def strengths(ops: Operations, belief: Degrees) -> Sequence[Num]:
    """What values are ranked by. Weights tell apart two cfs that have both rounded to 1."""
    if belief.weights is None:
        return belief.pro
    pairs = zip(belief.pro, belief.weights, strict=True)
    return [ops.where(belief.probable | (pro <= 0), pro, total) for pro, total in pairs]


def ranked(domain: Domain, belief: Degrees) -> list[tuple[str, float]]:
    """The values and their degrees, strongest first. Equal ones keep their declared order."""
    ranks = strengths(FLOATS, belief)
    order = sorted(range(len(ranks)), key=lambda index: -round(ranks[index], 9))
    return [(domain.values[index], belief.pro[index]) for index in order]
