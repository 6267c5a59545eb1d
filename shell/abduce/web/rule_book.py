"""For `--author`: a page for each variable, so that its rules can be reviewed without their syntax."""

from typing import NamedTuple

from abduce.explain.describe import describe_rules
from abduce.explain.tree import Explanation
from abduce.model.model import Model, first_instance
from abduce.model.rules import Rule
from abduce.model.variables import Advice
from abduce.phrasing.phrases import Phrases
from abduce.web.exchange import Reply
from abduce.web.rendering import Frame, page, problem_page
from abduce.web.service import Service

# A decision table can have thousands of rows.
_MOST_RULES = 500


class Entry(NamedTuple):
    name: str
    topic: str
    rules: int


def contents(service: Service, frame: Frame) -> Reply:
    model = service.kb.model
    parts: dict[str, list[Entry]] = {"Goals": [], "Steps on the way": [], "Questions": []}
    for name in (name for name, each in model.variables.items() if not each.anonymous):
        is_asked = model.variables[name].asked_first
        part = "Goals" if name in model.goals else "Questions" if is_asked else "Steps on the way"
        parts[part].append(_entry(service, name))
    return page("contents", frame, parts=parts)


def variable_page(service: Service, frame: Frame, name: str) -> Reply:
    model = service.kb.model
    if name not in model.variables or model.variables[name].anonymous:
        return problem_page(frame, 404, "There is no variable of this name.")
    variable, rules = model.variables[name], _rules_for(model, name)
    readers = _named(model, model.readers, name)
    path = first_instance(model.contexts, variable.context) + name
    description = service.kb.run({}, [path]).show(path).roots[0].children
    plots = [step for step in description if step.plot]
    return page(
        "variable",
        frame,
        entry=_entry(service, name),
        variable=variable,
        notes=[step.text for step in description if step.kind == "note"],
        plots=Explanation(*plots) if plots else None,
        rules=describe_rules(model, rules[:_MOST_RULES]).roots,
        rules_left_out=len(rules[_MOST_RULES:]),
        advice=[(each.value, _with_gaps(each)) for each in variable.advice],
        reads=[_entry(service, each) for each in _named(model, model.reads, name)],
        readers=[_entry(service, each) for each in model.variables if each in readers],
    )


def _entry(service: Service, name: str) -> Entry:
    return Entry(name, Phrases(service.kb.model).topic(name), len(_rules_for(service.kb.model, name)))


def _rules_for(model: Model, name: str) -> list[Rule]:
    return list({id(rule): rule for rule, _ in model.clauses.get(name, ())}.values())


def _named(model: Model, links: dict[str, list[str]], name: str) -> dict[str, None]:
    """The variables that one is linked to. A part of a formula has no page, so its links stand for it."""
    found: dict[str, None] = {}
    for each in links[name]:
        found |= _named(model, links, each) if model.variables[each].anonymous else {each: None}
    return found


def _with_gaps(advice: Advice) -> str:
    return "".join(part if isinstance(part, str) else f"[{part.variable}]" for part in advice.parts)
