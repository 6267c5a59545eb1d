"""A promise about a number is about that number as the screen shows it."""

import math

from abduce.cases.claims import Claim, comparison
from abduce.model.beliefs import State
from abduce.model.formulas import Compare, Condition, Number, Read
from abduce.model.model import Model
from abduce.model.variables import Variable


def _shown(variable: Variable, number: float, stated: bool = False) -> str:
    return variable.type.show_amount(variable, number, stated=stated)


def shows_it(model: Model, state: State, claim: Condition) -> bool:
    """Whether a claim that a number equals a limit looks true. It must be a limit that can be shown."""
    match claim:
        case Compare("=", Read(name), Number(limit), False) if not math.isnan(number := state[name].value):
            variable = model.variables[name]
            return _shown(variable, number) == _shown(variable, limit, stated=True)
    return False


def visibly(model: Model, claim: Claim) -> Claim:
    """`below 12.5` leaves out what would be shown as 12.5."""
    match claim.condition:
        case Compare("<" | "<=" | ">" | ">=" as relation, Read(name), Number(limit), False):
            variable = model.variables[name]
        case _:
            return claim
    shown, side = _shown(variable, limit), -1.0 if relation[0] == "<" else 1.0
    if variable.whole or (relation[1:] and shown == _shown(variable, limit, stated=True)):
        return claim
    near, far = 0.0, max(abs(limit), 1e-9) * 1e-15
    while _shown(variable, limit + side * far) == shown and far < 1e300:
        near, far = far, far * 4
    for _ in range(24):
        middle = (near + far) / 2
        near, far = (middle, far) if _shown(variable, limit + side * middle) == shown else (near, middle)
    return comparison(name, variable, f"{relation[0]}=", limit + side * far)
