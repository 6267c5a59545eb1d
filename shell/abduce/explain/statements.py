"""What a variable has come to, and where that came from, as clauses."""

from abduce.engine.case import Case
from abduce.engine.method import Asked, Method
from abduce.engine.results import leading, show_value
from abduce.explain.chances import as_chance
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import ASSUMED, Degrees, Quantity
from abduce.model.formulas import YES
from abduce.model.provenance import Sourced
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import certainty_word, probability_word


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
    """A degree of this belief in a word, or nothing if it is certain."""
    belief = case.belief(key)
    in_words = probability_word if isinstance(belief, Degrees) and belief.probable else certainty_word
    return "" if degree >= 1 - DEGREE_TOLERANCE else in_words(degree, case.model.language)


def is_open_chance(case: Case, key: str, degree: float) -> bool:
    """Whether a degree of this belief is a probability that is short of certainty either way."""
    belief = case.belief(key)
    return (
        isinstance(belief, Degrees)
        and bool(belief.probable)
        and DEGREE_TOLERANCE < degree < 1 - DEGREE_TOLERANCE
    )


def hedged(case: Case, key: str, claim: str, degree: float) -> str:
    """A claim with its doubt put first, so that it cannot be taken for a flat statement."""
    language = case.model.language
    if is_open_chance(case, key, degree):
        chance = as_chance(language, degree)
        return language.say("there is a chance of {chance} that {claim}", chance=chance, claim=claim)
    match certainty_word(degree):
        case "certain":
            return claim
        case "almost certain":
            return language.say("it is almost certain that {claim}", claim=claim)
        case "probable":
            return language.say("it is probable that {claim}", claim=claim)
        case "possible":
            return language.say("it is possible that {claim}", claim=claim)
        case "slight":
            return language.say("there is slight evidence that {claim}", claim=claim)
    return language.say("{claim} ({note})", claim=claim, note=sureness(case, key, degree))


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
