"""The author's texts, with a case's values and the names of its instances filled in."""

from collections.abc import Callable, Iterable

from abduce.engine.evaluation import Evaluation
from abduce.model.formulas import Read
from abduce.model.variables import Variable
from abduce.phrasing.naming import question_for
from abduce.wording.instances import around_instances
from abduce.wording.markdown import with_text

# Stands for what the person could not say.
_GAP = "…"


def filled_in(case: Evaluation, parts: Iterable[str | Read], instance: str) -> str:
    """Plain text, which has to be shown even if some of its values are unknown."""
    return _filled(case, parts, instance, lambda before, text, _: before + text)


def filled_markdown(case: Evaluation, parts: Iterable[str | Read], instance: str) -> str:
    return _filled(case, parts, instance, with_text)


def _filled(
    case: Evaluation, parts: Iterable[str | Read], instance: str, add: Callable[[str, str, str], str]
) -> str:
    model, pieces = case.model, list[tuple[str, str]]()
    for part in parts:
        pieces += (
            [("", _shown(case, part.variable))]
            if isinstance(part, Read)
            else around_instances(part, instance, model.names, model.namers)
        )
    text = ""
    for at, (words, filling) in enumerate(pieces, 1):
        text += words
        text = add(text, filling, "…".join(rest for rest, _ in pieces[at:])) if filling else text
    return text


def _shown(case: Evaluation, name: str) -> str:
    variable = case.model.variables[name]
    value, _ = variable.type.leading(variable, case.belief(name), case.model.threshold)
    return _GAP if value is None else variable.type.show(variable, value, with_unit=False)


def question_in(case: Evaluation, variable: Variable, under: str = "") -> str:
    """With a question such as "What is in the parcel, {sender}?" filled in, if the case has its instance."""
    is_filled = variable.question_parts and variable.name in case.model.variables
    filled = filled_in(case, variable.question_parts, variable.instance) if is_filled else ""
    return question_for(variable, case.model, filled, under)
