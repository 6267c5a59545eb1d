"""The results as they would be with other answers, beside the present ones."""

from collections.abc import Iterable
from typing import NamedTuple

from abduce.engine.inquiry import Inquiry
from abduce.engine.results import Result, result_of, show_value
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import Degrees
from abduce.model.instances import declared_name
from abduce.model.variables import Variable
from abduce.views.certainty import is_full, shown_degree
from abduce.views.findings import Findings, shown_goals
from abduce.views.labels import heading_for, question_topics
from abduce.views.messages import Caution, caution
from abduce.views.results import notice_caution
from abduce.wording.instances import show_instance
from abduce.wording.language import Language

_MOST_SHIFTS = 8
_MOST_OPENED = 6


class Shift(NamedTuple):
    """How the belief in one value would move."""

    value: str
    before: str
    after: str


class GoalChange(NamedTuple):
    goal: str
    heading: str
    before: str
    after: str
    shifts: list[Shift]
    new_advice: list[str]


class ComparisonView(NamedTuple):
    goals: list[GoalChange]
    cautions: list[Caution]


def comparison_view(now: Findings, then: Findings, language: Language) -> ComparisonView:
    old, new = _by_subject(now.inquiry, now.inquiry.goals), _by_subject(then.inquiry, then.inquiry.goals)
    shown = _by_subject(now.inquiry, shown_goals(now.inquiry)) | _by_subject(
        then.inquiry, shown_goals(then.inquiry)
    )
    cautions = [notice_caution(notice, language) for notice in then.notices if notice not in now.notices]
    already_open = _by_subject(now.inquiry, now.missing)
    if opened := [
        name for key, name in _by_subject(then.inquiry, then.missing).items() if key not in already_open
    ]:
        labels = language.all_of(question_topics(then.inquiry.case, opened), _MOST_OPENED)
        cautions.insert(0, caution(language.say("It would also ask"), labels, language))
    changes = [
        _change(now.inquiry, then.inquiry, old.get(key, ""), new.get(key, ""), language) for key in shown
    ]
    return ComparisonView(changes, cautions)


def _by_subject(inquiry: Inquiry, paths: Iterable[str]) -> dict[tuple[str, str], str]:
    """An instance goes by its name, since a changed list may give it another number."""
    names = inquiry.case.model.names
    return {(show_instance(path, names), declared_name(path)): path for path in paths}


def _change(now: Inquiry, then: Inquiry, goal: str, new_goal: str, language: Language) -> GoalChange:
    """The goal's path is empty in a case that does not have its instance."""
    heading = heading_for(now.case.model, goal) if goal else heading_for(then.case.model, new_goal)
    before, after = _in_brief(now, goal, language), _in_brief(then, new_goal, language)
    if not (goal and new_goal):
        return GoalChange(goal or new_goal, heading, before, after, [], [])
    old, new = result_of(now.case, goal), result_of(then.case, new_goal)
    advice = [each for each in new.advice if each not in old.advice]
    shifts = (
        _shifts(now.case.model.variables[goal], old, new, language) if old.applies and new.applies else []
    )
    return GoalChange(goal, heading, before, after, shifts, advice)


def _in_brief(inquiry: Inquiry, goal: str, language: Language) -> str:
    if goal not in inquiry.goals:
        return language.word("instance", "not there")
    result, shown = result_of(inquiry.case, goal), show_value(inquiry.case, goal)
    if not result.applies:
        return (
            language.word("answer", "unknown") if result.applies is None else language.say("does not apply")
        )
    if result.value is None:
        remarks = _weak_evidence(inquiry, goal, language)
    else:
        remarks = [] if is_full(result.cf) else [shown_degree(result.cf, language)]
        if goal in inquiry.reliance.doubts:
            remarks.append(language.say("if the assumptions hold"))
    between = language.word("between remarks, before a space", ";") + " "
    return f"{shown} ({between.join(remarks)})" if remarks else shown


def _weak_evidence(inquiry: Inquiry, goal: str, language: Language) -> list[str]:
    """The strongest degree of a result that does not pass the threshold."""
    variable, belief = inquiry.case.model.variables[goal], inquiry.case.belief(goal)
    if not isinstance(belief, Degrees):
        return []
    degrees = variable.type.degrees_of_states(belief)
    value, degree = max(zip(variable.states, degrees, strict=True), key=lambda pair: pair[1])
    if degree <= DEGREE_TOLERANCE:
        return []
    figure, label = shown_degree(degree, language), variable.type.show_state(variable, value)
    return [language.say("{degree} for {value}, too weak to count", degree=figure, value=label)]


def _shifts(variable: Variable, old: Result, new: Result, language: Language) -> list[Shift]:
    def shown(degree: float) -> str:
        return shown_degree(degree, language) if degree else language.word("certainty", "no support")

    values = {**new.beliefs, **old.beliefs}
    shifts = []
    for value in values if len(values) > 1 else ():
        # Below 0 a value mostly mirrors its best rival, which would only confuse.
        before, after = (max(0, result.beliefs.get(value, 0)) for result in (old, new))
        if abs(before - after) > DEGREE_TOLERANCE:
            shifts.append(Shift(variable.type.show_state(variable, value), shown(before), shown(after)))
    return shifts[:_MOST_SHIFTS]
