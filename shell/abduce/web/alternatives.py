"""The results that were not reached, and the changed answers that would reach one."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from abduce.api.outcome import Outcome
from abduce.cases.answers import read_case
from abduce.cases.claims import Claim, comparison, having_state
from abduce.explain.plain import PlainPhrases
from abduce.model.instances import declared_name
from abduce.views.labels import heading_for
from abduce.web.entries import answer_in_words
from abduce.web.limits import search_budget
from abduce.web.visit import Visit

_MOST_QUESTIONS = 3


class Alternative(NamedTuple):
    # What a form calls it. It is only ever looked up.
    subject: str
    label: str
    claim: Claim


class Change(NamedTuple):
    question: str
    answer: str
    instead: str


class Way(NamedTuple):
    changes: list[Change]
    # The changes as a case.
    case: str
    # Empty if it is sure to give the result.
    proviso: str


class Ways(NamedTuple):
    summary: str
    ways: list[Way]


def alternatives(outcome: Outcome, goals: list[str]) -> list[tuple[str, list[Alternative]]]:
    """Under each goal's heading."""
    groups = [(heading_for(outcome.case.model, goal), list(_alternatives(outcome, goal))) for goal in goals]
    return [(heading, others) for heading, others in groups if others]


def _alternatives(outcome: Outcome, goal: str) -> Iterator[Alternative]:
    variable, found, language = outcome.case.model.variables[goal], outcome[goal].value, outcome.language
    if not outcome[goal].applies:
        return
    if variable.type.is_quantity:
        if found is None or isinstance(found, str):
            return
        shown = variable.type.show(variable, found)
        labels = [
            language.say("more than {amount}", amount=shown),
            language.say("less than {amount}", amount=shown),
        ]
        if variable.type.is_moment:
            labels = [variable.type.bound(language, relation, shown) for relation in "><"]
        for relation, label in zip("><", labels, strict=True):
            claim = comparison(goal, variable, relation, outcome.case.belief(goal).value)
            yield Alternative(f"{goal} {relation} {found}", label, claim)
    elif not variable.type.is_series:
        held = found if isinstance(found, list) else [found]
        for state, value in zip(variable.states, variable.type.outcomes(variable), strict=True):
            if value not in held:
                yield Alternative(
                    f"{goal} is {state}",
                    variable.type.show_state(variable, state),
                    having_state(goal, variable, state),
                )


def ways_to(visit: Visit, outcome: Outcome, claim: Claim) -> Ways:
    language = visit.service.language
    found = outcome.what_would_make(claim, search_budget(outcome.case.model, visit.answers))
    lefts = (step.facts["depends_on"] for step in found.roots[0].children)
    ways = [
        Way(list(_changes(visit, case)), json.dumps(case), _proviso(outcome, left))
        for case, left in zip(found.changes, lefts, strict=False)
    ]
    if any(way.proviso for way in ways):
        summary = ""
        sure = language.plural("This would give that result.", "Any one of these would give that result.", 1)
        ways = [way._replace(proviso=way.proviso or sure) for way in ways]
    elif ways:
        summary = language.plural(
            "This would give that result.", "Any one of these would give that result.", len(ways)
        )
    elif found.fewest:
        summary = language.say("No answers would give that result.")
    else:
        summary = language.say("No way to get that result was found, but not every answer could be tried.")
    return Ways(summary, ways)


def _proviso(outcome: Outcome, left: list[str]) -> str:
    if not left:
        return ""
    # A change of a count brings questions about instances that this case does not have.
    model = outcome.case.model
    model = model if all(name in model.variables for name in left) else outcome.inquiry.programs.model
    phrases, names = (
        PlainPhrases(model),
        [each if each in model.variables else declared_name(each) for each in left],
    )
    topics = phrases.some_of(list(dict.fromkeys(map(phrases.topic, names))), _MOST_QUESTIONS)
    return outcome.language.say("This could give that result, depending on {topics}.", topics=topics)


def _changes(visit: Visit, case: dict[str, object]) -> Iterator[Change]:
    model, language = visit.service.kb.model, visit.service.language
    for name, answer in read_case(model, case).items():
        variable = model.variables[declared_name(name)]
        if name in visit.answers:
            before = answer_in_words(variable, visit.answers[name], language)
            instead = language.say("You answered: {answer}", answer=before)
        else:
            instead = language.say("You have not answered this.")
        yield Change(visit.wording(name), answer_in_words(variable, answer, language), instead)
