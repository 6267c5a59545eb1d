"""Words for what the author did not write, such as gates and `today`. A translation makes them anew."""

from abduce.model.variables import Variable
from abduce.wording.instances import among_words
from abduce.wording.language import Language


def goal_gate_label(language: Language, goal: Variable, name: str) -> str:
    if goal.label and goal.type.is_condition:
        return language.say("it matters whether {claim}", claim=goal.label)
    return language.say("{goal} applies", goal=goal.label or name)


def advice_gate_label(language: Language) -> str:
    return language.say("some of the advice applies")


def today_label(language: Language) -> str:
    return language.say("today's date")


def document_labels(language: Language, title: str) -> tuple[str, str]:
    say = language.say
    return say("“{title}” applies", title=title), say("“{title}” does not apply", title=title)


def count_label(language: Language, among: str, things: str) -> str:
    return language.say("the number of {things}", things=among_words(language, among, things))


def limit_message(language: Language, relation: str) -> str:
    """For a date whose range starts or ends today."""
    if relation == ">=":
        return language.say("The date cannot be before today.")
    return language.say("The date cannot be after today.")
