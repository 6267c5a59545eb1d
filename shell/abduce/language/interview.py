"""Checks the statements that shape a consultation and change no result: `page`, `offer` and `scale`."""

from collections.abc import Iterable
from dataclasses import replace

from abduce.language import labels
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, form_of, name_in, text_of
from abduce.model.domains import ScaleStep
from abduce.model.formulas import Read
from abduce.model.model import OFFERS, Model, Page
from abduce.model.variables import Variable
from abduce.model.vocabulary import loosely
from abduce.wording.names import fold, listing, sentences


class Pages:
    def __init__(self, scope: Scope, goals: Iterable[str]) -> None:
        self._scope, self._unasked = scope, scope.tabled.intersection(goals)
        # The title of the page that each question is on.
        self._titles: dict[str, str] = {}

    def page(self, statement: Syntax) -> Page | None:
        scope, (_, title, introduction, references) = self._scope, statement.children
        if not text_of(title).strip():
            scope.report(title, "a page needs a title", 'It heads the screen: `page "Your home" …`.')
        found = [(each, scope.attempt(self._question, each, text_of(title))) for each in references.children]
        if not (questions := [(reference, variable) for reference, variable in found if variable]):
            return None
        first = questions[0][1]
        for reference, variable in questions:
            if variable.context != first.context:
                homes = [f"each {each.context}" if each.context else "the case" for each in (variable, first)]
                message = f"`{variable.name}` is asked of {homes[0]}, and `{first.name}` of {homes[1]}"
                raise scope.report(reference, message, "Give each a page of its own.")
        names = tuple(variable.name for _, variable in questions)
        texts = [labels.shown_parts(scope, first.context, each, "page") for each in (title, introduction)]
        shown = tuple(part for text in texts for part in text if isinstance(part, Read))
        if own := next((each.variable for each in shown if each.variable in names), None):
            raise scope.report(
                title, f"this page cannot show `{own}`, which it asks", "Ask it on an earlier page."
            )
        for _, variable in questions:
            scope.variables[fold(variable.name)] = replace(variable, shown_on_page=shown)
        return Page(names, texts[0], texts[1], first.context)

    def _question(self, reference: Syntax, title: str) -> Variable:
        scope = self._scope
        if form_of(reference) == "path":
            raise scope.report(reference, "a page is for each instance", f"Write `{name_in(reference)}`.")
        name = (variable := scope.variable(reference)).name
        if not variable.askable:
            hint = "A page lists what is declared with `ask` or `context`, or with `infer` and a question."
            raise scope.report(reference, f"`{name}` is never asked", hint)
        if name in self._unasked:
            message = f"`{name}` is a goal with a table, so it is found from the evidence and never asked"
            raise scope.report(reference, message, "Take it off the page.")
        if name in self._titles:
            message = f"`{name}` is on the page “{self._titles[name]}” already"
            raise scope.report(reference, message, "A question is asked once. Remove one of them.")
        self._titles[name] = title
        return variable


def offers(scope: Scope, statement: Syntax) -> tuple[str, ...]:
    words = statement.children[1:]
    if list(map(fold, words)) == ["none"]:
        return ()
    for word in words:
        if fold(word) not in OFFERS:
            hint = sentences(
                scope.suggest(word, OFFERS), f"Write any of {listing(OFFERS, 'and')}, or `none` alone."
            )
            if fold(word) in scope.variables:
                hint = f"A document is offered whenever its `if` holds. {hint}"
            scope.report(word, f"`{word}` cannot be offered here", hint)
    return tuple(each for each in OFFERS if each in map(fold, words))


def scale(scope: Scope, statement: Syntax) -> tuple[ScaleStep, ...]:
    steps: list[ScaleStep] = []
    for string, degree in zip(statement.children[1::2], statement.children[2::2], strict=True):
        step = ScaleStep(labels.word_in(scope, string), scope.number(degree) + 0.0)
        if abs(step.cf) > 1:
            hint = (
                f"Write `{step.cf / 100:g}` or `{step.cf:g}%`."
                if abs(step.cf) <= 100
                else "1 is a sure yes, and -1 a sure no."
            )
            raise scope.report(degree, f"a step goes from -1 to 1, and this one is {step.cf:g}", hint)
        if not any(map(str.isalpha, step.words)):
            raise scope.report(string, "a step needs a word", "A figure that is typed is a certainty itself.")
        for earlier in steps:
            if loosely(earlier.words) == loosely(step.words):
                raise scope.report(
                    string, f"“{step.words}” is on the scale twice", "Give each step its own words."
                )
            if earlier.cf == step.cf:
                message = f"“{earlier.words}” is {step.cf:g} too"
                raise scope.report(
                    degree, message, "An answer is kept as its figure, so no two can share one."
                )
        steps.append(step)
    if all(step.cf <= 0 for step in steps):
        raise scope.report(statement, "this scale has no way to say yes", "Add a step above 0.")
    return tuple(sorted(steps, key=lambda step: -step.cf))


def with_scale(model: Model) -> Model:
    questions = {
        name: replace(each, scale=model.scale, offers_scale=name in model.weighed)
        for name, each in model.variables.items()
        if each.askable and each.type.takes_certainty
    }
    return replace(model, variables={**model.variables, **questions})
