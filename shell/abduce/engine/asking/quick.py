"""A quick consultation: it asks the most useful question, and stops once the leading values are settled."""

import math
from collections.abc import Sequence
from itertools import pairwise

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link, open_questions
from abduce.engine.asking.usefulness import usefulness
from abduce.engine.inquiry import Inquiry
from abduce.maths.operations import DEGREE_TOLERANCE, INF
from abduce.model.beliefs import Degrees


def best_question(inquiry: Inquiry, bounds: BeliefBounds) -> list[Link]:
    """The chain from the first unsettled goal to its most useful question. It is empty if there is none."""
    for goal in inquiry.wanted(bounds):
        if goal in bounds.open:
            values = values_in_doubt(bounds, goal)
            if values != set() and (chain := _chain_to_best(bounds, goal, values)):
                return chain
    return []


def _chain_to_best(bounds: BeliefBounds, goal: str, values: set[str] | None) -> list[Link]:
    """Usefulness is only an estimate, so the chainer has the last word on what may be asked."""
    scores = usefulness(bounds, goal, values)
    top, best_score = max(scores.values(), default=0.0), -1.0
    best: list[Link] = []
    for chain in open_questions(bounds, [goal]):
        score = scores.get(chain[-1].method.variable.name, 0.0)
        if score > best_score and (not best or _is_due(bounds, chain[-1])):
            best, best_score = list(chain), score
            if score == top:
                break
    return best


def _is_due(bounds: BeliefBounds, link: Link) -> bool:
    """The question of an `infer` variable waits for its rules, and any question for what it shows."""
    method = link.method
    if any(name in bounds.open for name in method.variable.shown_in_question):
        return False
    return method.variable.asked_first or next(open_questions(bounds, [method.key]))[-1].method is method


def values_in_doubt(bounds: BeliefBounds, goal: str) -> set[str] | None:
    """The values whose rules could still change an open goal's leading value, or None if any could."""
    variable, now = bounds.model.variables[goal], bounds.case.belief(goal)
    if not isinstance(now, Degrees):
        return None
    if bounds.program.methods[goal].keeps_its_lead(bounds):
        return set()
    low, high = bounds.low[goal], bounds.high[goal]
    gate = bounds.model.threshold + DEGREE_TOLERANCE
    if variable.type.is_condition:
        is_yes = low.pro[0] > max(gate, high.con[0])
        is_no = low.con[0] > max(gate, high.pro[0] + DEGREE_TOLERANCE)
        is_unknown = max(high.pro[0], high.con[0]) <= gate and not now.probable
        return set() if is_yes or is_no or is_unknown else None
    if variable.type.values_stand_alone:
        doubted = _doubted_members(low, high, gate)
    else:
        doubted = _contenders(low, high, -INF if now.probable else gate)
    if doubted and low.weights is None:
        return None
    return {variable.values[index] for index in doubted}


def _ranks(low: Degrees, high: Degrees) -> tuple[Sequence[float], Sequence[float]]:
    """The span of what each value is ranked by. A contradiction weighs NaN, and could turn into anything."""
    if low.weights is None or high.weights is None:
        return low.pro, high.pro
    return (
        [-INF if math.isnan(weight) else weight for weight in low.weights],
        [INF if math.isnan(weight) else weight for weight in high.weights],
    )


def _stays_ahead(first: int, second: int, least: Sequence[float], most: Sequence[float]) -> bool:
    """A tie goes to the value declared first."""
    return least[first] >= most[second] if first < second else least[first] > most[second] + DEGREE_TOLERANCE


def _contenders(low: Degrees, high: Degrees, gate: float) -> list[int]:
    """The values of a `one of` that could lead, unless one of them is sure to."""
    least, most = _ranks(low, high)
    front = max(range(len(least)), key=least.__getitem__)
    # A rival that could become certain too would leave the variable unknown.
    possible = [index for index, degree in enumerate(high.pro) if degree > gate or most[index] == INF]
    if low.pro[front] <= gate:
        return possible
    rivals = [index for index in possible if index != front and not _stays_ahead(front, index, least, most)]
    return [front, *rivals] if rivals else []


def _doubted_members(low: Degrees, high: Degrees, gate: float) -> list[int]:
    """The values of an `any of` that could still enter its list, leave it, or move in it."""
    least, most = _ranks(low, high)
    everything = range(len(least))
    members = sorted((index for index in everything if low.pro[index] > gate), key=lambda at: -least[at])
    if doubted := [index for index in everything if low.pro[index] <= gate < high.pro[index]]:
        return doubted
    if not members:
        # The list is empty, rather than unknown, if all the values fail.
        return [] if min(high.con) <= gate else [index for index in everything if low.con[index] <= gate]
    return [index for pair in pairwise(members) if not _stays_ahead(*pair, least, most) for index in pair]
