"""A knowledge base at a glance."""

from typing import NamedTuple

from abduce.model.model import Model
from abduce.views.labels import topics
from abduce.views.questions import AnswerRow, AnswersView, Question

_MOST_QUESTIONS = 200


class Overview(NamedTuple):
    title: str
    # Markdown.
    introduction: str
    purpose: str
    questions_title: str
    # What each accepts stands in place of an answer.
    questions: AnswersView


def overview_of(model: Model) -> Overview:
    language, askable = model.language, [each for each in model.variables.values() if each.askable]
    goals = language.all_of(topics(model, [goal for goal in model.goals if goal in model.variables]))
    questions = [Question.about(each, model) for each in askable[:_MOST_QUESTIONS]]
    title = language.plural("{count} question", "{count} questions", len(askable))
    if len(askable) > _MOST_QUESTIONS:
        title = language.say("The first {most} of {questions}", most=_MOST_QUESTIONS, questions=title)
    return Overview(
        model.title or model.place.source.name,
        model.introduction,
        goals and language.say("It finds out {goals}.", goals=goals),
        title,
        AnswersView([AnswerRow(each.name, each.text, each.accepts) for each in questions]),
    )
