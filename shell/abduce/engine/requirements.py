"""Refuses the answers that make a `require` fail."""

from collections.abc import Callable, Collection, Container, Iterator
from typing import NamedTuple

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.questions import filled_in
from abduce.engine.case import Case
from abduce.errors import AnswerError
from abduce.maths.certainty import holds
from abduce.model.formulas import YES, Is
from abduce.model.instances import counts_behind
from abduce.model.variables import Variable


class Breach(NamedTuple):
    """A requirement that fails."""

    requirement: str
    # It names the latest answer that the failure rests on. None if it rests on defaults alone.
    refusal: AnswerError | None


def breaches_in(
    case: Case, stated: Collection[str], behind: Callable[[str], Container[str]]
) -> Iterator[Breach]:
    """The case's goals are the requirements. `behind` gives all that a declared variable is found from."""
    for name in case.goals:
        if not case.fails(Is(name, YES)):
            continue
        keys = (key for method in case.grounds(True, [name]) for key in method.grounds(case, True))
        grounds = {case.program.methods[key].variable.name for key in keys}
        variable = case.model.variables[name]
        # Once the instances are known, no formula reads their count.
        blamed = [path for path in stated if path in grounds] or [
            path for path in stated if _sets_a_count(case, path, variable, behind(variable.declared_name))
        ]
        message = filled_in(case, variable.advice[0].parts)
        yield Breach(name, AnswerError(message, name=blamed[-1]) if blamed else None)


def _sets_a_count(case: Case, path: str, requirement: Variable, behind: Container[str]) -> bool:
    """Whether an answer gives or implies the number of some instances that a requirement is about."""
    counts = (case.model.variables[each] for each in (path, *counts_behind([path])))
    return any(
        each.role == "context" and each.declared_name in behind and each.name.startswith(requirement.instance)
        for each in counts
    )


def can_be_mended(case: Case, goals: tuple[str, ...], requirement: str) -> bool:
    """Whether an open question could stop it failing, such as one whose default stands in meanwhile."""
    bounds = BeliefBounds(case.program, case.answers, goals, (requirement,))
    least, most = bounds.low[requirement], bounds.high[requirement]
    return requirement in bounds.open and not holds(least.con[0], most.pro[0], case.model.threshold)
