"""Certainty factors: when a rule fires, and how certainties combine.

MYCIN combines the contributions of two rules, a and b, like this:

    a + b − ab                      if both are for the value
    a + b + ab                      if both are against it
    (a + b) / (1 − min(|a|, |b|))   if they disagree

Each line adds two *weights*, where that of c is −ln(1 − |c|), negated if c is negative. So any number of
contributions combine as `from_weight(weight(a) + weight(b) + …)`, which needs no order, and stays exact over
hundreds of them. A certain one weighs infinity, so certain against certain weighs NaN: a contradiction.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, INF, Mask, Num, Operations

CERTAIN = 1 - DEGREE_TOLERANCE


def fires(premise: Num, threshold: float, signed: bool = False) -> Mask:
    """Whether a premise fires its rule. `signed` means `threshold off`, under which a false one does too."""
    return (abs(premise) if signed else premise) > threshold + DEGREE_TOLERANCE


def holds(pro: Num, con: Num, threshold: float) -> Mask:
    """Swap the two degrees to ask whether a condition fails."""
    return (pro > threshold + DEGREE_TOLERANCE) & (pro > con + DEGREE_TOLERANCE)


def guarded(ops: Operations, premise: Num, guard: Num) -> Num:
    """A premise counts as 0 unless the rule may go ahead.

    The degree of a guard is 1 if the rule may, -1 if it is stopped, and 0 if it is held back.
    """
    return ops.where(guard > 0, premise, 0.0)


def guarded_verdict(held: Mask, failed: Mask, guard: Num) -> tuple[Mask, Mask]:
    """A rule holds only if it may go ahead, and one that is stopped fails."""
    return held & (guard > 0), failed | (guard < 0)


def weight(ops: Operations, cf: Num) -> Num:
    """−ln(1 − |cf|), negated if the cf is negative."""
    size = abs(cf)
    is_doubtful = size < CERTAIN
    return ops.copysign(ops.where(is_doubtful, ops.log1p(-size * is_doubtful), INF), cf)


def from_weight(ops: Operations, total: Num) -> Num:
    """The cf that has this weight, or 0 for a contradiction."""
    cf = ops.copysign(ops.expm1(-abs(total)), total)
    return ops.where(is_contradicted, 0.0, cf) if ops.any(is_contradicted := ops.isnan(total)) else cf


# A tally of the rules about one value has these three entries, and then the weight of each contribution.
# It is a plain list so that `Operations.when` can see what a rule changes.
Tally: TypeAlias = list[Num]
SOME_FIRED, SEVERAL_FIRED, PLAIN_SUM, FIRST_WEIGHT = range(4)


def new_tally() -> Tally:
    return [False, False, 0.0]


def add_evidence(ops: Operations, tally: Tally, fired: Mask, cf: Num, weigh: Callable[[Num], Num]) -> None:
    """Adds a rule's contribution to a tally, in the cases in which the rule fired."""
    for _ in ops.when(fired, tally):
        contribution = cf * fired
        if len(tally) == FIRST_WEIGHT:
            tally[SOME_FIRED] = fired
        else:
            tally[SEVERAL_FIRED] = fired & tally[SOME_FIRED] | tally[SEVERAL_FIRED]
            tally[SOME_FIRED] = fired | tally[SOME_FIRED]
        tally[PLAIN_SUM] = tally[PLAIN_SUM] + contribution
        tally.append(weigh(contribution))


def combine_tally(ops: Operations, tally: Tally) -> tuple[Num, Num]:
    """The combined cf, and its weight: the weights add, and their total is turned back into a cf."""
    if len(tally) <= FIRST_WEIGHT + 1:
        return tally[PLAIN_SUM], tally[FIRST_WEIGHT] + 0.0 if len(tally) > FIRST_WEIGHT else 0.0
    total = ops.total(tally[FIRST_WEIGHT:])
    # A lone contribution is taken as it is, and so keeps its last digit.
    return ops.where(tally[SEVERAL_FIRED], from_weight(ops, total) + 0.0, tally[PLAIN_SUM]), total


def combine(ops: Operations, contributions: Sequence[Num]) -> tuple[Num, Num]:
    """The same, for contributions that are at hand."""
    tally, weigh = new_tally(), partial(weight, ops)
    for contribution in contributions:
        add_evidence(ops, tally, contribution != 0, contribution, weigh)
    return combine_tally(ops, tally)


def recombine(combined: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """In one case, of several results of `combine`."""
    if len(counting := [each for each in combined if each[1]]) == 1:
        return counting[0]
    total = FLOATS.total([own for _, own in counting])
    return from_weight(FLOATS, total) + 0.0, total


def weighers(ops: Operations, signed: bool) -> Callable[[float], Callable[[Num], Num]]:
    """How to weigh what a rule of some cf gives. Most can be neither certain nor of the other sign."""
    log1p, of_any = ops.log1p, partial(weight, ops)

    def of_positive(contribution: Num) -> Num:
        return -log1p(-contribution)

    return lambda cf: of_any if signed or abs(cf) >= CERTAIN else of_positive if cf > 0 else log1p


def combine_by_products(
    ops: Operations, contributions: Iterable[tuple[Mask, Num, bool]], with_weight: bool
) -> tuple[Mask, Num, Num]:
    """Whether some rule fired, the combined cf and its weight, with at most one logarithm for all the rules.

    Each contribution is 0 where its rule did not fire, and comes with whether it is for the value. The doubt
    that each side leaves is a product, so none may be certain, nor so many that the product underflows.
    """
    some: Mask = False
    several: Mask = False
    plain_sum, doubts = 0.0, dict[bool, Num]()
    for count, (fired, contribution, is_for) in enumerate(contributions):
        if count:
            several = several | (some & fired) if count > 1 else some & fired
        some, plain_sum = (some | fired, plain_sum + contribution) if count else (fired, contribution)
        doubt = 1.0 - contribution if is_for else 1.0 + contribution
        doubts[is_for] = doubts[is_for] * doubt if is_for in doubts else doubt
    doubt_for, doubt_against = doubts.get(True, 1.0), doubts.get(False, 1.0)
    cf = doubt_against - doubt_for
    if False in doubts:
        cf = cf / ops.maximum(doubt_for, doubt_against)
    total = ops.log(doubt_against / doubt_for) if with_weight else None
    return some, ops.where(several, cf, plain_sum) + 0.0, total


def against_rival(ops: Operations, cf: Num, rival: Num, rival_is_certain: Mask) -> Num:
    """What is left of a `one of` value's cf beside its best rival's."""
    outvoted = (cf <= DEGREE_TOLERANCE) & (rival > DEGREE_TOLERANCE)
    return ops.where(rival_is_certain, -1.0, ops.where(outvoted, ops.minimum(cf, -rival), cf))


def exclusive(ops: Operations, cfs: Sequence[Num], weights: Sequence[Num]) -> list[Num]:
    """The cfs of a `one of`, once its values have been set against each other."""
    certain = certain_values(weights)
    # The best of all will do for the best rival: it only counts against a value that is not positive.
    best = ops.greatest(cfs)
    return [
        ops.where(certain > 1, 0.0, against_rival(ops, cf, best, (certain > 0) & (own != INF)))
        for cf, own in zip(cfs, weights, strict=True)
    ]


def certain_values(weights: Sequence[Num]) -> Num:
    return sum(total == INF for total in weights)


def confirmation(prior: Num, posterior: Num, ops: Operations) -> Num:
    """MYCIN's MB − MD for a change of probability."""
    change = posterior - prior
    room = ops.where(change >= 0, 1 - prior, prior)
    return ops.where(change == 0, 0.0, ops.divide(change, room))
