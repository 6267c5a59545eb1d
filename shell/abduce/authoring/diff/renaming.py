"""The old version under the new one's names, so that what is only called something else is no edit."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from abduce.model.model import Model
from abduce.model.variables import THIS, Advice, Variable
from abduce.wording.names import fold

# The fields, in any part of a model, that hold names of variables; and those that lead to none.
_NAMES = {"variable", "variables", "parents", "sequence", "context", "each", "questions", "named_by"}
_NAMELESS = {"place", "language", "type", "vocabulary", "combination"}
_BRACES = re.compile(r"\{([^{}]*)\}")


def renamed_questions(old: Model, new: Model) -> dict[str, str]:
    """The new name of each that `was` called something else."""
    return {
        name: now.name
        for name, variable in old.variables.items()
        if variable.askable and (now := new.by_old_name.get(fold(name))) and now.name not in old.variables
    }


def under_new_names(old: Model, new: Model) -> Model:
    """The old model itself, if no name differs."""
    names = (questions := renamed_questions(old, new)).copy()
    for was, now in questions.items():
        names[THIS + was] = THIS + now
        if was in old.gates:
            names[old.gates[was].variable] = now + old.gates[was].variable.removeprefix(was)
    by_formula = {(each.formula, each.context): each.name for each in _parts_of_formulas(new)}
    # Each is declared after those that it reads.
    for each in _parts_of_formulas(old) if questions else ():
        meaning = _renamed(each.formula, names), names.get(each.context, each.context)
        names[each.name] = by_formula.get(meaning, each.name)
    for variable in old.variables.values():
        names |= _gate_names(variable, new.variables.get(names.get(variable.name, variable.name)), names)
    if all(was == now for was, now in names.items()):
        return old

    def name(was: str) -> str:
        return names.get(was, was)

    variables = [
        replace(_renamed(each, names), name=name(was), old_names=each.old_names + (was,) * (was in questions))
        for was, each in old.variables.items()
    ]
    return replace(
        old,
        variables={each.name: each for each in variables},
        contexts={name(each): name(parent) for each, parent in old.contexts.items()},
        namers={name(context): name(namer) for context, namer in old.namers.items()},
        goals=tuple(map(name, old.goals)),
        gates={name(goal): _renamed(gate, names) for goal, gate in old.gates.items()},
        markovs={key: _renamed(each, names) for key, each in old.markovs.items()},
        documents={key: _renamed(title, names) for key, title in old.documents.items()},
        **{part: _renamed(getattr(old, part), names) for part in ("rules", "tables", "pages")},
        tests=(),
    )


def _parts_of_formulas(model: Model) -> Iterator[Variable]:
    """Those that are called by their text, as `count(a, b)` is."""
    others = {*model.requirements, *model.advice_gates, *(gate.variable for gate in model.gates.values())}
    return (
        each
        for each in model.variables.values()
        if each.anonymous and each.formula and each.name not in others
    )


def _gate_names(old: Variable, new: Variable | None, names: Mapping[str, str]) -> dict[str, str]:
    """The `if` of advice is named by its position, which new advice can change, so its text finds it."""
    waiting: dict[Advice, list[str]] = {}
    for each in new.advice if new and old.advice else ():
        if each.gate:
            waiting.setdefault(each._replace(gate=None), []).append(each.gate.variable)
    found = {}
    for each in old.advice:
        if each.gate:
            alike = waiting.get(_renamed(each._replace(gate=None), names))
            found[each.gate.variable] = alike.pop(0) if alike else f"{each.gate.variable}.old"
    return found


def _renamed(part: Any, names: Mapping[str, str], is_name: bool = False) -> Any:
    def changes(attributes: list[str]) -> dict[str, Any]:
        return {
            each: _renamed(getattr(part, each), names, each in _NAMES)
            for each in attributes
            if each not in _NAMELESS
        }

    if isinstance(part, str) and is_name:
        return names.get(part, part)
    if isinstance(part, str):
        return _BRACES.sub(lambda braces: f"{{{names.get(braces[1], braces[1])}}}", part)
    if hasattr(part, "_fields"):
        return part._replace(**changes(part._fields))
    if isinstance(part, tuple):
        return tuple(_renamed(each, names, is_name) for each in part)
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **changes([each.name for each in fields(part) if each.init]))
    return part
