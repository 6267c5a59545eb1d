"""Questions that show other variables, as in "What is in the parcel, {sender}?"."""

from collections.abc import Iterable
from dataclasses import replace

from abduce.engine.evaluation import Evaluation
from abduce.engine.program import Program
from abduce.model.formulas import Read
from abduce.model.variables import Variable

# Stands for what the person could not say.
_GAP = "…"


def shown_in_questions(program: Program, keys: tuple[str, ...]) -> tuple[str, ...]:
    """What the questions behind these beliefs show, and what the questions behind that show in turn."""
    shown: dict[str, None] = {}
    seen: set[str] = set()
    while keys:
        order = program.order(keys, seen)
        seen.update(order)
        keys = tuple(name for key in order for name in program.methods[key].variable.shown_in_question)
        shown.update(dict.fromkeys(keys))
    return tuple(shown)


def as_asked(case: Evaluation, variable: Variable) -> Variable:
    """The variable, with its question filled in from this case."""
    if not variable.question_parts:
        return variable
    return replace(variable, question=filled_in(case, variable.question_parts), question_parts=())


def filled_in(case: Evaluation, parts: Iterable[str | Read]) -> str:
    """A text that has to be shown even if some of its values are unknown."""
    return "".join(part if isinstance(part, str) else _shown(case, part.variable) for part in parts)


def _shown(case: Evaluation, name: str) -> str:
    variable = case.model.variables[name]
    value, _ = variable.type.leading(variable, case.belief(name), case.model.threshold)
    return _GAP if value is None else variable.type.show(variable, value, with_unit=False)
