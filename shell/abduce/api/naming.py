"""Which question is meant: by its name, its label, its number among the answers, or a few of its words."""

from abduce.cases.answers import find_question, find_variable
from abduce.engine.inquiry import Inquiry
from abduce.engine.texts import question_in
from abduce.errors import AbduceError
from abduce.model.instances import declared_name
from abduce.model.variables import Variable
from abduce.views.labels import topics
from abduce.views.questions import listed_answers
from abduce.wording.names import bare_words

_MOST_OFFERED = 4


def question_meant(inquiry: Inquiry, typed: str) -> tuple[str, Variable]:
    model, present = inquiry.programs.model, inquiry.program.model.variables
    if (
        typed.isdecimal()
        and len(typed) < 7
        and 1 <= int(typed) <= len(listed := list(listed_answers(inquiry)))
    ):
        return find_question(model, listed[int(typed) - 1])
    try:
        path = find_variable(model, typed, any_instance=True)[0]
    except AbduceError:
        described = questions_labelled(inquiry, typed) or _questions_mentioning(inquiry, typed)
        if len(described) > 1:
            choices = model.language.one_of(topics(inquiry.case.model, described), _MOST_OFFERED)
            raise AbduceError(model.language.say("Which do you mean: {choices}?", choices=choices)) from None
        if not described:
            raise
        return find_question(model, described[0])
    # Where there is only one instance, its path may be left out.
    instances = [each for each in present if declared_name(each) == path]
    return find_question(model, instances[0] if len(instances) == 1 else typed)


def _wordings(inquiry: Inquiry) -> dict[str, list[list[str]]]:
    model = inquiry.case.model
    askable = [each for each in model.variables.values() if each.askable]
    return {
        each.name: [bare_words(words) for words in (each.label, topic, question_in(inquiry.case, each))]
        for each, topic in zip(askable, topics(model, [each.name for each in askable]), strict=True)
    }


def questions_labelled(inquiry: Inquiry, typed: str) -> list[str]:
    words = bare_words(typed)
    return [name for name, wordings in _wordings(inquiry).items() if words and words in wordings]


def _questions_mentioning(inquiry: Inquiry, typed: str) -> list[str]:
    words = set(bare_words(typed))
    if not any(len(word) > 2 and not word.isdecimal() for word in words):
        return []
    return [
        name for name, wordings in _wordings(inquiry).items() if any(words <= set(each) for each in wordings)
    ]
