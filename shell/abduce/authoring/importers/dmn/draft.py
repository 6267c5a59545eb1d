"""The knowledge base as it is being written."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import time
from functools import cache, partial

from abduce.authoring.importers.dmn.document import Refused
from abduce.authoring.importers.dmn.nulls import given
from abduce.authoring.importers.dmn.terms import (
    NULL,
    TRUE,
    Declared,
    Kind,
    Level,
    Term,
    alike,
    conjunction,
    kind_of,
    negation,
    string,
    timeless,
)
from abduce.authoring.importers.naming import legal_names
from abduce.language.writing import RESERVED_NAMES
from abduce.model.types.text import comparable
from abduce.wording.names import fold
from abduce.wording.quoting import quote

Cases = Sequence[tuple[Term, Term]]
_TYPES: dict[Kind, str] = {"boolean": "yes/no", "number": "number", "date": "date", "null": "number"}


class Draft:
    def __init__(self) -> None:
        # A decision table is written last, since what comes after it may need another column of it.
        self.statements: list[str | Callable[[], str]] = []
        # Each condition, with its message.
        self.requirements: dict[str, str] = {}
        # What the author should know of the import.
        self.notes: list[str] = []
        self._taken = {*RESERVED_NAMES, "if"}
        self._nulls: dict[Kind, Term] = {}

    def is_taken(self, name: str) -> bool:
        return fold(name) in self._taken

    def name(self, wanted: str) -> str:
        (name,) = legal_names([wanted], self._taken, "item")
        self._taken.add(fold(name))
        return name

    def variable(self, wanted: str, outcomes: Sequence[Term], description: str = "") -> Declared:
        """For a result that is one of these terms, which are alike."""
        variable = Declared(self.name(wanted), kind_of(outcomes), wanted, description)
        if variable.kind in ("days", "months"):
            raise Refused("the result is a duration, and durations cannot be imported")
        if variable.kind == "string":
            if any(map(is_free_text, outcomes)):
                raise Refused("a result that is free text cannot be imported: list the values of its input")
            variable.allow(str(each.constant) for term in outcomes for _, each in cases_of(term))
        return variable

    def infer(self, variable: Declared, *options: str) -> None:
        head = " ".join(filter(None, [f"infer {variable.name}: {type_of(variable)}", *options]))
        self.statements.append(head + wording_of(variable))

    def define(self, wanted: str, term: Term, description: str = "") -> Term:
        """A variable that has this value."""
        (term,) = alike([term])
        variable = self.variable(wanted, [term], description)
        variable.given = cache(partial(self._given, wanted, term))
        variable.formula = None if term.cases or term.kind == "boolean" else term
        if term.kind in ("number", "date") or (term.kind == "boolean" and term.constant is None):
            self.statements.append(f"let {variable.name} = {written(term)}{wording_of(variable)}")
        else:
            self.infer(variable)
            self.conclude(variable, cases_of(term))
        return variable.term if term is not NULL else Term("number", variable.name, variable=variable)

    def _given(self, title: str, term: Term, is_tested: bool) -> Term:
        """It gets a name, or it would double in length with each decision in a chain."""
        condition = given(term, is_tested)
        if condition.level > Level.AND:
            return condition
        return self.define(f"{title} has a value", replace(condition, operands=()))

    def conclude(self, variable: Declared, cases: Cases) -> None:
        rules = []
        for condition, outcome in cases:
            if condition == TRUE:
                self.statements.append(table([variable.name], {variable.name: [cell(outcome)]}))
            elif outcome.kind == "boolean":
                rules.append(
                    f"rule: if {condition.text} then {'' if outcome.constant else 'not '}{variable.name}"
                )
            else:
                verb = "=" if variable.values is None else "is"
                rules.append(f"rule: if {condition.text} then {variable.name} {verb} {written(outcome)}")
        self.statements += ["\n".join(rules)] if rules else []

    def without_null(self, term: Term, kind: Kind) -> Term:
        """The language cannot write unknown, so a variable that nothing concludes stands for null."""
        if term is not NULL:
            return term
        if kind not in self._nulls:
            variable = Declared(self.name(f"null-{kind}"), kind if kind in _TYPES else "number", "null")
            self.infer(variable)
            self._nulls[kind] = Term(kind, variable.name, operands=(NULL,))
        return self._nulls[kind]


def table(concluded: Sequence[str], columns: dict[str, list[str]]) -> str:
    rows = list(zip(*columns.values(), strict=True))
    lines = ([each.replace("|", r"\|") for each in row] for row in (columns, ["---"] * len(columns), *rows))
    body = "".join(f"\n    | {' | '.join(line)} |" for line in lines)
    return f"decide {', '.join(concluded)}{body}" if rows else ""


def cases_of(term: Term, condition: Term = TRUE) -> list[tuple[Term, Term]]:
    """What rules would have to conclude, and when, to give this term under a condition."""
    if term is NULL:
        return []
    if term.cases and term.kind == "string":
        pairs = [pair for when, each in term.cases for pair in cases_of(each, conjunction([condition, when]))]
    elif term.kind == "boolean" and term.constant is None:
        pairs = [
            (conjunction([condition, term]), TRUE),
            (conjunction([condition, negation(term)]), negation(TRUE)),
        ]
    elif term.variable and (choices := term.variable.choices):
        pairs = [(conjunction([condition, has_value(term, each)]), string(each)) for each in choices]
    else:
        pairs = [(condition, term)]
    return [(when, outcome) for when, outcome in pairs if when.constant is not False]


def is_free_text(term: Term) -> bool:
    return term.kind == "string" and any(each.constant is None for _, each in cases_of(term))


def has_value(term: Term, value: str) -> Term:
    assert term.variable
    choices, mentioned = term.variable.choices, term.variable.mentioned
    if choices is None and mentioned.setdefault(comparable(value), value) != value:
        raise Refused(
            f"text that differs from {quote(value[:60])} only in letter case or spaces cannot be told from it"
        )
    if choices is not None and term.variable.is_input and value not in choices:
        # Some tools take the list for a hint, and their rules name other strings too.
        term.variable.allow([value])
        choices = term.variable.choices
    if choices is not None and value not in choices:
        return negation(TRUE)
    return Term(
        "boolean", f"{term.text} {'=' if choices is None else 'is'} {string(value).text}", Level.COMPARISON
    )


def written(term: Term) -> str:
    """Camunda 7 has no way to give a day as a result but by its midnight."""
    return (term if term.time_of_day == time() else timeless(term)).text


def cell(term: Term) -> str:
    if isinstance(term.constant, bool):
        return "yes" if term.constant else "no"
    return "-" if term is NULL else written(term)


def type_of(variable: Declared) -> str:
    if variable.kind not in ("string", "list"):
        return "whole number" if variable.whole else _TYPES[variable.kind]
    values = values_of(variable)
    return f"{'any' if variable.kind == 'list' else 'one'} of {values}" if values else "text"


def values_of(variable: Declared) -> str:
    return ", ".join(string(each).text for each in variable.choices or ())


def member(literal: Term) -> Term:
    """As a value of an `any of`."""
    if isinstance(literal.constant, bool):
        return string(str(literal.constant).lower())
    return literal if literal.kind in ("string", "null") else string(written(literal))


def plain(text: str) -> str:
    """One line, in which nothing is taken for a `{name}`."""
    return re.sub(r"[\s\x00-\x1f]+", " ", text).strip().replace("{", "(").replace("}", ")")


def words(text: str) -> str:
    return quote(plain(text))


def wording_of(variable: Declared) -> str:
    label = variable.label.rstrip("?: ")
    options = [f"label {words(label)}"] if label and label != variable.name else []
    options += [f"help {words(variable.help)}"] if variable.help else []
    return "".join(f"\n    {option}" for option in options)
