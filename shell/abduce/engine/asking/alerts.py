"""The alerts that can be shown in the middle of a consultation, since no answer could take them back."""

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.quick import values_in_doubt
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import alerts_for, filled, shown_in
from abduce.maths.certainty import fires
from abduce.model.beliefs import CONCLUDED, Degrees, Quantity


def settled_alerts(inquiry: Inquiry, bounds: BeliefBounds) -> list[str]:
    texts = []
    for goal in inquiry.goals if inquiry.programs.model.has_alerts else ():
        variable, gate = bounds.model.variables[goal], bounds.model.gate_of(goal)
        if not variable.alerts or (gate and not is_settled(bounds, gate)):
            continue
        for name in (goal, *shown_in(variable.alerts)):
            bounds.settle(name)
        for alert in alerts_for(bounds.case, goal):
            is_sure = is_settled(bounds, goal) or _keeps_member(bounds, goal, alert.value)
            if is_sure and all(is_settled(bounds, name) for name in shown_in([alert])):
                texts.append(filled(bounds.case, alert))
    return list(dict.fromkeys(texts))


def is_settled(bounds: BeliefBounds, name: str) -> bool:
    """Whether its value can no longer change, though its cf may."""
    bounds.settle(name)
    if name not in bounds.open:
        return True
    if isinstance(widest := bounds.low[name], Quantity):
        return bool(widest.origin == CONCLUDED and widest.value == bounds.state[name].value)
    return values_in_doubt(bounds, name) == set()


def _keeps_member(bounds: BeliefBounds, goal: str, value: str | None) -> bool:
    """The alert for one value of an `any of` need not wait for the other values."""
    variable, least = bounds.model.variables[goal], bounds.low[goal]
    if not (variable.type.values_stand_alone and isinstance(least, Degrees)):
        return False
    degree = max(least.pro) if value is None else least.pro[variable.values.index(value)]
    return bool(fires(degree, bounds.model.threshold))
