"""The values that a type, an input column or an output column allows."""

import re
from collections.abc import Sequence

from abduce.authoring.importers.dmn.columns import read_tests
from abduce.authoring.importers.dmn.document import Refused
from abduce.authoring.importers.dmn.draft import has_value, member
from abduce.authoring.importers.dmn.expressions import Scope
from abduce.authoring.importers.dmn.feel import Feel, Syntax, name_in, string_in
from abduce.authoring.importers.dmn.nulls import given
from abduce.authoring.importers.dmn.terms import (
    FALSE,
    NULL,
    TRUE,
    Kind,
    Term,
    disjunction,
    kind_of,
    negation,
    string,
    typed,
)


class Allowed:
    """A value must pass a test in each list."""

    def __init__(self, scope: Scope, feel: Feel, lists: Sequence[str]) -> None:
        self._scope, self._feel = scope, feel
        self._lists = [each for each in dict.fromkeys(lists) if each not in ("", "-")]

    def _tests(self, text: str, kind: Kind) -> list[Syntax]:
        if kind in ("number", "boolean"):
            # Flowable lists every value in quotes.
            text = re.sub(r'"+(-?[0-9.]+|true|false)"+', r"\1", text)
        # Null passes in any case.
        return [each for each in self._feel.tests(text) if each.data != "name" or name_in(each) != "null"]

    def _constants(self, tests: list[Syntax]) -> list[object]:
        """Nothing, unless they are all constants."""
        if any(name_in(name) in ("?", "not") for test in tests for name in test.find_data("name")):
            return []
        bounds = [bound for test in tests for each in self._scope.alternatives(test) for bound in each]
        constants: list[object] = [term.constant for relation, term in bounds if relation == "="]
        return constants if len(constants) == len(bounds) and None not in constants else []

    def ranking(self, kind: Kind) -> list[object]:
        """Those of the first list, if they are all constants."""
        return self._constants(self._tests(self._lists[0], kind)) if self._lists else []

    def offer(self, term: Term) -> None:
        """Listed strings become an input's choices."""
        if self._lists and term.variable and term.variable.is_input:
            tests = self._tests(self._lists[0], term.variable.kind)
            if tests and all(each.data == "string" for each in tests):
                typed(term, "string")
                term.variable.allow(map(string_in, tests))

    def _outside(self, tests: list[Syntax], outcomes: Sequence[Term]) -> list[Term]:
        """Those that are not sure to pass."""
        listed = set(self._constants(tests))
        doubtful = (
            each for each in dict.fromkeys(outcomes) if each is not NULL and each.constant not in listed
        )
        return [
            each
            for each in doubtful
            if listed or each.constant is None or read_tests(self._scope, tests, each)[0] != TRUE
        ]

    def covers(self, outcomes: Sequence[Term]) -> bool:
        return not any(self._outside(self._tests(each, kind_of(outcomes)), outcomes) for each in self._lists)

    def require(self, term: Term, subject: str, outcomes: Sequence[Term] = ()) -> None:
        """Refuses a case in which the term, which is one of the outcomes, has another value."""
        term = term.variable.term if term.variable else term
        outcomes = outcomes or _outcomes(term)
        for text in self._lists:
            tests = self._tests(text, kind_of([*outcomes, term]))
            if not tests or not (outside := self._outside(tests, outcomes)):
                continue
            condition = self._condition(term, tests, outside)
            if condition == FALSE:
                raise Refused(f"the model allows only {text[:200]} for `{subject}`, which it never is")
            if condition != TRUE:
                message = f"The model allows only {text} for {subject}."
                self._scope.draft.requirements.setdefault(condition.text, message)

    def _condition(self, term: Term, tests: list[Syntax], outside: list[Term]) -> Term:
        if term.variable and term.variable.choices and all(each.constant is not None for each in outside):
            return negation(disjunction(has_value(term, str(member(each).constant)) for each in outside))
        if term.kind in ("string", "untyped"):
            passes = read_tests(self._scope, tests, term)[0]
            return disjunction([negation(given(term)), passes])
        # Apart from what it is made from, null leaves the condition undecided, and that passes.
        return read_tests(self._scope, tests, Term(term.kind, term.text, term.level, term.constant))[0]


def _outcomes(term: Term) -> list[Term]:
    if term.variable and (choices := term.variable.choices):
        # Some tools take a list for a hint, and their rules name other strings too.
        return [string(each) for each in choices if each not in term.variable.named]
    return [TRUE, FALSE] if term.kind == "boolean" and term.constant is None else [term]
