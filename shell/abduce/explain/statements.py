"""What a variable has come to, and where that came from, as clauses."""

from abduce.engine.case import Case
from abduce.engine.method import Asked, Method
from abduce.engine.results import leading, show_value
from abduce.explain.chances import as_chance
from abduce.explain.scales import scale_of, word_on
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import ASSUMED, Quantity
from abduce.model.formulas import YES
from abduce.model.provenance import Sourced
from abduce.phrasing.phrases import Phrases


def statement_of(case: Case, name: str, phrases: Phrases | None = None) -> str:
    """A variable's label and its result: "the dose is 250 mg"."""
    phrases, found, belief = phrases or Phrases(case.model), leading(case, name)[0], case.belief(name)
    say, shown = phrases.language.say, show_value(case, name)
    if isinstance(found, bool):
        return phrases.claim(name, (YES,), not found)
    if found is None and isinstance(belief, Quantity) and belief.low <= belief.high:
        return say("{topic} is not known exactly, but is {range}", topic=phrases.topic(name), range=shown)
    if found is None:
        return say("{topic} is unknown", topic=phrases.topic(name))
    return phrases.has(name, shown) if found != [] else phrases.relation("=", phrases.label(name), shown)


def sureness(case: Case, key: str, degree: float) -> str:
    """A degree of this belief in a word or as a chance, or nothing if it is certain."""
    if degree >= 1 - DEGREE_TOLERANCE:
        return ""
    variable = case.method(key).variable
    if case.answers.get(variable.name) and (own_words := variable.step_at(degree)):
        return own_words
    scale, language = scale_of(case, key), case.model.language
    return as_chance(language, degree) if scale == "probability" else word_on(scale, degree, language)


def is_sourced(case: Case, name: str) -> bool:
    return isinstance(case.answers.get(name), Sourced)


def source_of(case: Case, method: Method, in_brief: bool = False) -> tuple[str, str] | None:
    """For a belief that is not worked out: its kind of step, and where it comes from in a few words.

    `in_brief` leaves the answer itself out.
    """
    variable, say = method.variable, case.model.language.say
    if case.is_answered(method) and (answer := case.answers[variable.name]):
        if variable.is_today:
            return "answer", say("the date of this case")
        is_given = is_sourced(case, variable.name)
        if in_brief:
            return "answer", say("came from a source") if is_given else say("answered")
        shown = variable.type.show_answer(variable, answer)
        if is_given:
            return "answer", say("{answer} came from a source", answer=shown)
        return "answer", say("answered {answer}", answer=shown)
    if not isinstance(method, Asked):
        return None
    words = say("not answered") if variable.askable else say("no rule concludes it")
    words = say("answered unknown") if variable.name in case.answers else words
    if case.belief(method.key).origin == ASSUMED:
        return "default", say("{lack}, so the default is assumed", lack=words)
    return "unknown", words
