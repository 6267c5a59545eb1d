"""Variables, their values and claims about them in words, from their labels."""

import re
from collections.abc import Sequence

from abduce.model.domains import Answer
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.types.base import ValueType
from abduce.model.types.number import NUMBER
from abduce.model.variables import Variable
from abduce.wording.degrees import show_degree
from abduce.wording.figures import show_number
from abduce.wording.instances import show_instance
from abduce.wording.language import Language
from abduce.wording.names import capitalised

_NEGATIVE_NAME = re.compile(r"un|not?[-_]|non", re.IGNORECASE)
_MOST_ALTERNATIVES = 3


def in_singular(amount: str, variable: Variable) -> str:
    """Turns "1 hours" into "1 hour", where the author gave that spelling of the unit."""
    singular = variable.unit.removesuffix("s")
    return (
        f"1 {singular}" if amount == f"1 {variable.unit}" and singular in variable.unit_synonyms else amount
    )


class Naming:
    """Speaks from inside one instance, which it does not keep naming. What has no label goes by its name."""

    def __init__(self, model: Model, instance: str = "") -> None:
        self.model, self.variables, self.language = model, model.variables, model.language
        # Beside another of its kind, it cannot go without saying.
        self.instance = "" if model.compares_instances else instance

    def degree(self, degree: float) -> str:
        return self.language.figure(show_degree(degree))

    def number(self, number: float, name: str = "") -> str:
        """As an amount of the variable, if one is named."""
        if variable := self.variables.get(name):
            return in_singular(variable.type.show_amount(variable, number), variable)
        return self.language.figure(show_number(number))

    def value(self, name: str, value: str) -> str:
        """One of a variable's values or terms."""
        return self.variables[name].label_of(value) if name in self.variables else value

    def name(self, variable: Variable) -> str:
        """For a variable that has no label."""
        return variable.declared_name

    def label(self, name: str) -> str:
        variable = self.variables.get(name)
        if variable is None:
            return name
        if variable.stands_for:
            return self._of_this_one(variable, self.label(variable.stands_for))
        words = variable.label or self.name(variable)
        if variable.role == "context":
            words = self.language.say("the number of {things}", things=words)
        return self.placed(words, variable)

    def topic(self, name: str, value: str = "") -> str:
        """A variable, or one value of an `any of`, as a thing to find out."""
        variable = self.variables[name]
        if (value and variable.type.values_stand_alone) or (variable.type.is_condition and variable.label):
            return self.language.say("whether {claim}", claim=self.claim(name, (value,)))
        return self.label(name)

    def placed(self, words: str, variable: Variable) -> str:
        """Says which instance they are about, unless that goes without saying, or they say it themselves."""
        instance, worded = variable.instance, self.model.worded(words, variable.instance)
        if self.instance.startswith(instance):
            return worded
        within = self.instance if instance.startswith(self.instance) else ""
        which = show_instance(instance, self.model.names, within, words)
        return f"{worded} ({which})" if which else worded

    def _of_this_one(self, stand_in: Variable, words: str) -> str:
        """`this x`, in the rules as they are written."""
        context = stand_in.context
        this = self.language.word("instance", "this {thing}", thing=context)
        return (
            words.replace(f"{{{context}}}", f"{{{this}}}")
            if f"{{{context}}}" in words
            else f"{words} ({this})"
        )

    def claim(self, name: str, values: Sequence[str], negated: bool = False) -> str:
        """That a variable has one of these values or terms."""
        variable = self.variables.get(name)
        if variable and variable.type.is_condition:
            return self.fact(variable, negated)
        # "Not unsuccessful" is hard to read, and "not successful" hides that it may be untried.
        others = self.left_by_denial(variable, values) if negated and variable else []
        if others[1:] and any(map(_NEGATIVE_NAME.match, self.variables[name].values)):
            return self.has(name, self.language.say("either {values}", values=self.language.one_of(others)))
        return self.has(name, self.language.one_of([self.value(name, each) for each in values]), negated)

    def left_by_denial(self, variable: Variable, values: Sequence[str]) -> list[str]:
        """The labels of a `one of`'s other values, if they are few."""
        if not variable.type.values_are_rivals or len(variable.values) > len(values) + _MOST_ALTERNATIVES:
            return []
        return [variable.label_of(each) for each in variable.values if each not in values]

    def fact(self, variable: Variable, negated: bool) -> str:
        """That a yes/no variable is true, or false."""
        if variable.stands_for:
            return self._of_this_one(variable, self.fact(self.variables[variable.stands_for], negated))
        label = self.label(variable.name)
        if not negated:
            return label
        if variable.denial:
            return self.placed(variable.denial, variable)
        if variable.label:
            return self.language.say("it is not true that {claim}", claim=label)
        return self.language.word("negation", "not {words}", words=label)

    def has(self, name: str, shown: str, negated: bool = False) -> str:
        """That a variable has a value, which is in words already."""
        variable, subject, say = self.variables.get(name), self.label(name), self.language.say
        shown = in_singular(shown, variable) if variable else shown
        if not (variable and variable.type.values_stand_alone):
            return self.relation("!=" if negated else "=", subject, shown)
        if negated:
            return say("{subject} does not include {value}", subject=subject, value=shown)
        return say("{subject} includes {value}", subject=subject, value=shown)

    def relation(self, relation: str, subject: str, value: str, type_: ValueType = NUMBER) -> str:
        if relation == "!=":
            return self.language.say("{subject} is not {value}", subject=subject, value=value)
        bound = type_.bound(self.language, relation, value)
        return self.language.say("{subject} is {value}", subject=subject, value=bound)

    def term(self, name: str, term: str, hedges: Sequence[str] = ()) -> str:
        words = self.value(name, term)
        for hedge in reversed(hedges):
            words = _hedged(hedge, words, self.language)
        return words

    def doubted(self, claim: str, cf: float) -> str:
        return claim if cf == 1 else self.language.say("{claim} (cf {cf})", claim=claim, cf=self.degree(cf))

    def answer(self, variable: Variable, answer: Answer) -> str:
        name, claims = variable.name, []
        for value, cf in variable.type.said(variable, answer):
            claim = self.claim(name, (value,), cf < 0) if answer.cfs else self.has(name, value)
            claims.append(self.doubted(claim, abs(cf)))
        return self.language.all_of(claims)

    def default(self, variable: Variable) -> str:
        """An amount goes with no verb, as its label is often plural: "your housing costs"."""
        assert variable.default is not None
        if not (variable.type.is_quantity and variable.label):
            return self.answer(variable, variable.default)
        ((value, cf),) = variable.type.said(variable, variable.default)
        claim = self.language.say("{amount} for {label}", amount=value, label=self.label(variable.name))
        return self.doubted(claim, cf)


def _hedged(hedge: str, term: str, language: Language) -> str:
    return {
        "very": language.word("hedge", "very {term}", term=term),
        "somewhat": language.word("hedge", "somewhat {term}", term=term),
        "extremely": language.word("hedge", "extremely {term}", term=term),
    }[hedge]


def question_for(variable: Variable, model: Model, filled: str = "", under: str = "") -> str:
    """It starts with its instance, unless it calls that by name, or stands `under` a title that does.

    `filled` is its text with the values that it shows.
    """
    language, instance = model.language, variable.instance
    words = variable.question or _from_label(variable, language)
    text = filled or model.worded(words, instance)
    if not instance:
        return text
    shown = set(map(declared_name, variable.shown_in_question))
    by_name = "".join(f"{{{context}}}" for context, namer in model.namers.items() if namer in shown)
    which = capitalised(show_instance(instance, model.names, words=words + under + by_name))
    return language.say("{instance}: {question}", instance=which, question=text) if which else text


def _from_label(variable: Variable, language: Language) -> str:
    name, label = variable.declared_name, variable.label
    if variable.named_by:
        return language.say("What is the name of each {thing}?", thing=label or name)
    if variable.role == "context" and label:
        return language.say("How many {things} are there?", things=label)
    if variable.role == "context":
        return language.say("How many instances of {thing} are there?", thing=name)
    if not variable.type.is_condition:
        return language.say("What is {subject}?", subject=label or name)
    if label:
        return language.say("Is it true that {claim}?", claim=label)
    return capitalised(language.word("yes/no question", "{name}?", name=name))
