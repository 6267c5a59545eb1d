"""When two results, or two beliefs, are the same."""

from abduce.engine.case import Case
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import Result, leading, result_of
from abduce.maths.arithmetic import equal
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS
from abduce.model.beliefs import Degrees, Quantity
from abduce.model.domains import Value

UNKNOWN = Result(None, 0.0, {})


def result_in(inquiry: Inquiry, path: str) -> Result:
    """A variable that this version lacks is unknown in it."""
    return result_of(inquiry.case, path) if path in inquiry.program.model.variables else UNKNOWN


def is_same_value(old: Value, new: Value) -> bool:
    if isinstance(old, bool) or isinstance(new, bool):
        return old is new
    if isinstance(old, int | float) and isinstance(new, int | float):
        return bool(equal(FLOATS, float(old), float(new)))
    return old == new


def is_same_result(old: Result, new: Result) -> bool:
    """The order in which an `any of` lists its values is no part of its result, but the cf of each is."""
    if old.beliefs and isinstance(old.value, list) and isinstance(new.value, list):
        is_same = set(old.value) == set(new.value)
    else:
        is_same = is_same_value(old.value, new.value)
    ends = zip(*(each.range or (None, None) for each in (old, new)), strict=True)
    is_same = is_same and old.applies == new.applies and all(is_same_value(*pair) for pair in ends)
    return is_same and abs(old.cf - new.cf) <= DEGREE_TOLERANCE and not changed_beliefs(old, new)


def changed_beliefs(old: Result, new: Result) -> list[str]:
    """The values that are believed more or less, those behind the leader too."""
    pairs = (old.beliefs, new.beliefs), (old.plausibility or {}, new.plausibility or {})
    changed = (
        value
        for was, now in pairs
        for value in was | now
        if abs(max(0.0, was.get(value, 0.0)) - max(0.0, now.get(value, 0.0))) > DEGREE_TOLERANCE
    )
    return list(dict.fromkeys(changed))


def is_same_belief(old: Case, new: Case, path: str) -> bool:
    """All that a rule could read of it, and not only what leads."""
    return _readable(old, path) == _readable(new, path)


def _readable(case: Case, path: str) -> object:
    belief = case.belief(path)
    if isinstance(belief, Degrees):
        degrees = zip(case.model.variables[path].values, belief.pro, belief.con, strict=True)
        return {value: (round(pro, 9), round(con, 9)) for value, pro, con in degrees}
    # As text, an unknown end equals another.
    return leading(case, path), f"{belief.low:.12g} {belief.high:.12g}" if isinstance(
        belief, Quantity
    ) else ""
