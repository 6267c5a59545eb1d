"""The words that stand for variables and values on a screen."""

from abduce.engine.case import Case
from abduce.engine.texts import question_in
from abduce.explain.plain import PlainPhrases
from abduce.model.model import Model
from abduce.wording.names import capitalised


def topics(model: Model, names: list[str]) -> list[str]:
    """Each variable as a thing to find out: "the wind speed", "whether it will rain"."""
    phrases = PlainPhrases(model)
    return [phrases.topic(name) if model.variables[name].label else phrases.label(name) for name in names]


def question_topics(case: Case, names: list[str]) -> list[str]:
    """Without a label, a question's own words say more than its name."""
    model, found = case.model, []
    for name, topic in zip(names, topics(model, names), strict=True):
        variable = model.variables[name]
        if variable.question and not variable.label:
            question = question_in(case, variable)
            topic = model.language.word("quotation", "“{question}”", question=question)
        found.append(topic)
    return found


def heading_for(model: Model, name: str) -> str:
    return capitalised(topics(model, [name])[0])
