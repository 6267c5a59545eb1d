"""A goal's belief as its result, with its advice, and the other texts that show a case's values."""

import math
from collections.abc import Iterable
from itertools import compress
from typing import Any, NamedTuple

from abduce.cases.claims import Claim
from abduce.engine.case import Case
from abduce.engine.evaluation import Notice
from abduce.engine.horizon import Reach
from abduce.engine.texts import filled_markdown
from abduce.maths.operations import FLOATS
from abduce.maths.shapes import JUST_ABOVE_ZERO
from abduce.model.beliefs import Degrees, Quantity, ranked
from abduce.model.domains import Value, as_json
from abduce.model.formulas import Fuzzy, Read
from abduce.model.model import Model
from abduce.model.variables import Advice
from abduce.phrasing.phrases import Phrases


class Result(NamedTuple):
    """What a consultation found for one goal."""

    # True or False, a value, a number, a list for an `any of` or a sequence, or None if it is not known.
    value: Value
    # The degree of `value`, so it is positive for False too.
    cf: float
    # Each value's degree for, strongest first.
    beliefs: dict[str, float]
    advice: tuple[str, ...] = ()
    # For an unknown score or count, what it lies between. An end is None if there is none.
    range: tuple[float | None, float | None] | None = None
    # Only where rules conclude sets of values.
    plausibility: dict[str, float] | None = None
    conflict: float | None = None
    # False if the goal's condition says that it does not apply, and None if that is undecided.
    applies: bool | None = True

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {"value": as_json(self.value), "cf": self.cf, "beliefs": self.beliefs}
        if not self.applies:
            found["applies"] = self.applies
        if self.advice:
            found["advice"] = list(self.advice)
        if self.range:
            found["range"] = list(self.range)
        if self.plausibility is not None:
            found |= {"plausibility": self.plausibility, "conflict": self.conflict}
        return found


class Uneventful(dict[str, Result]):
    """The results of a case that is known to have no notice and no assumption."""


def applies(case: Case, name: str) -> bool | None:
    """Whether a goal's condition lets it be pursued, or None if that is undecided."""
    return _is_open(case, case.model.gate_of(name) if case.model.gates else None)


def _is_open(case: Case, gate: str | None) -> bool | None:
    degree = case.belief(gate).pro[0] if gate else 1.0
    return bool(degree > 0) if degree else None


def result_of(case: Case, name: str) -> Result:
    if not (is_pursued := applies(case, name)):
        return Result(None, 0.0, {}, applies=is_pursued)
    variable, belief = case.model.variables[name], case.belief(name)
    value, cf = leading(case, name)
    advice = tuple(filled(case, each) for each in shown_advice(case, name)) if variable.advice else ()
    if variable.type.is_condition:
        return Result(value, cf, {"yes": belief.pro[0]}, advice)
    if isinstance(belief, Degrees):
        beliefs = {value: degree for value, degree in ranked(variable, belief) if degree or belief.probable}
        if not variable.combination.concludes_sets:
            return Result(value, cf, beliefs, advice)
        plausibility = {
            each: 1 - max(0.0, con) for each, con in zip(variable.values, belief.con, strict=True)
        }
        return Result(
            value, cf, beliefs, advice, None, plausibility, belief.sets.conflict if belief.sets else 0.0
        )
    if isinstance(belief, Quantity) and value is None and belief.low == belief.low:
        return Result(None, 0.0, {}, advice, (_end(belief.low), _end(belief.high)))
    return Result(value, cf, {}, advice)


def result_reads(model: Model, name: str) -> list[str]:
    """The beliefs that a goal's result is made from."""
    gate = model.gate_of(name) if model.gates else None
    return list(dict.fromkeys([name, *filter(None, [gate]), *shown_in(model.variables[name].advice)]))


def shown_in(advice: Iterable[Advice]) -> list[str]:
    """All that it needs: its conditions and its figures."""
    return [name for each in advice for name in (*_gate_of(each), *figures_in(each))]


def _gate_of(advice: Advice) -> list[str]:
    return [advice.gate.variable] if advice.gate else []


def figures_in(advice: Advice) -> list[str]:
    return [part.variable for part in advice.reads or advice.parts if isinstance(part, Read)]


def _end(number: float) -> float | None:
    return None if abs(number) == math.inf else 0.0 if abs(number) == JUST_ABOVE_ZERO else number


def leading(case: Case, name: str) -> tuple[Value, float]:
    variable = case.model.variables[name]
    return variable.type.leading(variable, case.belief(name), case.model.threshold)


def is_result(case: Case, claim: Claim) -> bool:
    """To be the result, a value of a `one of` must lead, and not merely hold."""
    variable, found = case.model.variables[claim.variable], leading(case, claim.variable)[0]
    if claim.value and variable.type.values_are_rivals:
        return found is not None and (found == claim.value) != claim.negated
    if claim.value and variable.type.is_condition:
        return found is not claim.negated and found is not None
    return case.holds(claim.condition)


def has_notice(case: Case, name: str) -> bool:
    """Whether a goal has a tie, or advice that is left out."""
    return bool(_tied(case, name)) or any(_gaps_in(case, each) for each in advice_for(case, name))


def _tied(case: Case, name: str) -> list[str]:
    variable = case.model.variables[name]
    if not variable.type.has_one_state or leading(case, name)[0] is None:
        return []
    leaders = list(compress(variable.states, variable.type.in_the_lead(FLOATS, case.belief(name))))
    return leaders if len(leaders) > 1 else []


def tie_in(case: Case, name: str) -> Notice | None:
    if not (tied := _tied(case, name)):
        return None
    phrases, language = Phrases(case.model), case.model.language
    values = [phrases.value(name, each) for each in tied]
    message = language.say(
        "{values} tie for {topic}; {first} leads because it comes first",
        values=language.all_of(values),
        topic=phrases.topic(name),
        first=values[0],
    )
    return Notice("tie", name, message)


def advice_for(case: Case, name: str) -> list[Advice]:
    """All that goes with a goal's result, alerts too, unless its own condition says otherwise."""
    return [
        each
        for each in advice_on_result(case, name)
        if _is_open(case, each.gate and each.gate.variable) is not False
    ]


def advice_on_result(case: Case, name: str) -> list[Advice]:
    variable = case.model.variables[name]
    if not (variable.advice and applies(case, name)):
        return []
    value = leading(case, name)[0]
    advice = [each for each in variable.advice if each.is_for_unknown == (value is None)]
    if value is None:
        return advice
    if variable.type.is_quantity:
        return [each for each in advice if each.value is None or case.holds(Fuzzy(name, each.value))]
    chosen = variable.type.advised(value)
    return sorted(
        (each for each in advice if each.value in chosen), key=lambda each: chosen.index(each.value)
    )


def _gaps_in(case: Case, advice: Advice) -> list[str]:
    if advice.gate and not _is_open(case, advice.gate.variable):
        return [advice.gate.variable]
    return [name for name in figures_in(advice) if leading(case, name)[0] is None]


def shown_advice(case: Case, name: str) -> list[Advice]:
    """The advice that has all its figures, with the alerts first."""
    whole = (each for each in advice_for(case, name) if not _gaps_in(case, each))
    return sorted(whole, key=lambda each: not each.is_alert)


def whole_advice(case: Case, name: str) -> list[Advice]:
    """Without the alerts, which stand above all the results."""
    return [each for each in shown_advice(case, name) if not each.is_alert]


def alerts_for(case: Case, name: str) -> list[Advice]:
    return [each for each in shown_advice(case, name) if each.is_alert]


def advice_gaps(case: Case, name: str) -> list[Notice]:
    gaps = list(dict.fromkeys(gap for each in advice_for(case, name) for gap in _gaps_in(case, each)))
    if not gaps:
        return []
    behind = case.grounds(
        False,
        gaps,
        lambda method: isinstance(case.belief(method.key), Reach) or not case.is_known(method.key),
    )
    unknown = (method.variable for method in behind if not case.is_known(method.variable.name))
    lacking = list(dict.fromkeys(variable.name for variable in unknown if variable.askable))
    phrases, language = Phrases(case.model), case.model.language
    topic, variables = _advice_left_out(case, phrases, name), case.model.variables
    figures = [gap for gap in gaps if not variables[gap].anonymous]
    needed = language.all_of(list(map(phrases.topic, figures if figures == gaps else lacking or figures)), 4)
    if not needed:
        message = language.say(
            "{advice} is left out, because the answers do not settle whether it applies", advice=topic
        )
    elif lacking and lacking != gaps == figures:
        message = language.say(
            "{advice} is left out, because it needs {needed}, which needs an answer for {questions}",
            advice=topic,
            needed=needed,
            questions=language.all_of(list(map(phrases.topic, lacking)), 4),
        )
    else:
        message = language.say("{advice} is left out, because it needs {needed}", advice=topic, needed=needed)
    return [Notice("incomplete", name, message)]


def _advice_left_out(case: Case, phrases: Phrases, name: str) -> str:
    variable, say = case.model.variables[name], case.model.language.say
    if title := case.model.documents.get(variable.declared_name):
        return say("part of “{title}”", title=phrases.placed(title, variable))
    if shown_advice(case, name) or any(each.gate or each.each for each in variable.advice):
        return say("some of the advice on {topic}", topic=phrases.topic(name))
    return say("the advice on {topic}", topic=phrases.topic(name))


def filled(case: Case, advice: Advice) -> str:
    return filled_markdown(case, advice.parts, advice.instance)


def show_value(case: Case, name: str, with_unit: bool = True) -> str:
    variable, belief, (value, _) = case.model.variables[name], case.belief(name), leading(case, name)
    if value is None:
        return variable.type.show_unknown(variable, belief, with_unit)
    return variable.type.show(variable, value, with_unit)
