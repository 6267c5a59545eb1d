"""Translates FEEL's expressions and tests."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

from abduce.authoring.importers.dmn.dates import date_arithmetic, date_in, duration_in, part_of, whole_day
from abduce.authoring.importers.dmn.document import Refused
from abduce.authoring.importers.dmn.draft import Draft, cases_of, has_value, is_free_text, written
from abduce.authoring.importers.dmn.feel import Syntax, name_in, parts, string_in, tokens
from abduce.authoring.importers.dmn.functions import OF_LISTS, built_in
from abduce.authoring.importers.dmn.nulls import given, guarded, is_true
from abduce.authoring.importers.dmn.terms import (
    FALSE,
    NULL,
    TRUE,
    Level,
    Term,
    alike,
    conjunction,
    disjunction,
    kind_of,
    negation,
    negative,
    operation,
    string,
    timeless,
    truth,
    typed,
    written_number,
)


class Knowledge(NamedTuple):
    """A business knowledge model. Calling it writes out its logic, under a name, for the arguments."""

    parameters: list[str]
    call: Callable[[str, dict[str, "Meaning"]], "Meaning"]


# A structure has a meaning for each part. A refusal stands for what cannot be imported, should it be used.
Meaning: TypeAlias = Term | dict[str, "Meaning"] | Knowledge | Refused
# The comparisons with the tested value that must all hold.
Bounds: TypeAlias = list[tuple[str, Term]]

WORDS = {"true": TRUE, "false": FALSE, "null": NULL}
_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MOST_STRINGS = 1000


@dataclass(frozen=True)
class Scope:
    draft: Draft
    # What is being worked out. Any variable that it needs on the way is named after it.
    subject: str
    # The meaning of a name that is not local, and of a part of an untyped input.
    outer: Callable[[str], Meaning]
    input_part: Callable[[Term, str], Meaning]
    local: Mapping[str, Meaning]

    def with_names(self, names: Mapping[str, Meaning]) -> "Scope":
        return replace(self, local={**self.local, **names})

    def named(self, name: str) -> Meaning:
        return WORDS.get(name) or (self.local[name] if name in self.local else self.outer(name))

    def term(self, syntax: Syntax) -> Term:
        return as_term(self.meaning(syntax))

    def condition(self, syntax: Syntax) -> Term:
        return self.draft.without_null(typed(self.term(syntax), "boolean"), "boolean")

    def meaning(self, syntax: Syntax) -> Meaning:
        operands = parts(syntax)
        match syntax.data:
            case "number":
                return written_number(tokens(syntax)[0])
            case "string":
                return string(string_in(syntax))
            case "temporal":
                text = string_in(syntax)
                return duration_in(text) if text.lstrip("-").startswith("P") else date_in(text)
            case "name":
                return self.named(name_in(syntax))
            case "member":
                return self.member(self.meaning(operands[0]), name_in(operands[1]))
            case "call":
                return self._call(name_in(operands[0]), operands[1:])
            case "negative":
                amount = self.term(operands[0])
                return negative(amount if amount.kind in ("days", "months") else typed(amount, "number"))
            case "sum" | "product" | "power":
                result = self.term(operands[0])
                for sign, operand in zip(tokens(syntax), operands[1:], strict=True):
                    result = self._arithmetic(result, sign, self.term(operand))
                return result
            case "conjunction":
                return conjunction(map(self.condition, operands))
            case "disjunction":
                return disjunction(map(self.condition, operands))
            case "comparison":
                return self.compare(self.term(operands[0]), _relation(operands[1]), self.term(operands[2]))
            case "between":
                amount, low, high = map(self.term, operands)
                return self.meets(amount, [(">=", low), ("<=", high)])
            case "membership":
                tested = self.term(operands[0])
                return disjunction(self.meets(tested, each) for each in self.alternatives(operands[1]))
            case "conditional":
                return self.choice(is_true(self.condition(operands[0])), *map(self.term, operands[1:]))
        raise Refused("a list or a range is a value here, and such values cannot be imported")

    def member(self, whole: Meaning, name: str) -> Meaning:
        if isinstance(whole, dict):
            if name not in whole:
                raise Refused(f"there is no part called `{name}`")
            return whole[name]
        term = as_term(whole)
        return self.input_part(term, name) if term.kind == "untyped" else part_of(term, name)

    def _call(self, name: str, arguments: list[Syntax]) -> Meaning:
        named = {name_in(parts(each)[0]): parts(each)[1] for each in arguments if each.data == "argument"}
        if isinstance(knowledge := self.local.get(name), Refused):
            raise knowledge
        if isinstance(knowledge, Knowledge):
            if not named and len(arguments) != len(knowledge.parameters):
                raise Refused(f"`{name}` has {len(knowledge.parameters)} parameters, not {len(arguments)}")
            passed = named or dict(zip(knowledge.parameters, arguments, strict=True))
            meanings = {parameter: self.meaning(each) for parameter, each in passed.items()}
            return knowledge.call(f"{self.subject} {name}", meanings)
        call = built_in(name)
        if named:
            raise Refused(f"`{name}` cannot be imported with named arguments")
        if name == "today" and self.draft.is_taken(name):
            raise Refused("`today()` cannot be imported beside something else that is called today")
        if name in OF_LISTS and [each.data for each in arguments] == ["list"]:
            arguments = parts(arguments[0])
        return call(list(map(self.term, arguments)))

    def _arithmetic(self, left: Term, sign: str, right: Term) -> Term:
        kinds = {left.kind, right.kind}
        if "null" in kinds:
            return NULL
        if kinds & {"date", "days", "months"}:
            return date_arithmetic(left, sign, right)
        if "string" in kinds and sign == "+":
            return _concatenation(typed(left, "string"), typed(right, "string"))
        return operation(typed(left, "number"), sign.replace("**", "^"), typed(right, "number"))

    def choice(self, condition: Term, first: Term, second: Term) -> Term:
        first, second = alike([first, second])
        if condition.constant is not None or (kind := kind_of([first, second])) == "null":
            return first if condition.constant else second
        cases = (condition, first), (negation(condition), second)
        if kind == "string":
            return Term(kind, cases=cases)
        first, second = (self.draft.without_null(each, kind) for each in (first, second))
        if kind == "boolean":
            return disjunction([conjunction([condition, first]), conjunction([negation(condition), second])])
        return Term(kind, f"(if {condition.text} then {written(first)} else {written(second)})", cases=cases)

    def alternatives(self, test: Syntax) -> list[Bounds]:
        """The ways to pass a test."""
        operands = parts(test)
        if test.data in ("alternatives", "list"):
            return [bounds for each in operands for bounds in self.alternatives(each)]
        if test.data == "bound":
            return [[(_relation(operands[0]), self.term(operands[1]))]]
        if test.data == "interval":
            opening, _, closing = tokens(test)
            relations = ">=" if opening == "[" else ">", "<=" if closing == "]" else "<"
            return [list(zip(relations, map(self.term, operands), strict=True))]
        return [[("=", self.term(test))]]

    def meets(self, tested: Term, bounds: Bounds) -> Term:
        return conjunction(self.draft.without_null(self.compare(tested, *each), "boolean") for each in bounds)

    def compare(self, left: Term, relation: str, right: Term) -> Term:
        if relation == "!=":
            return negation(self.compare(left, "=", right))
        if left is NULL or (left.constant is not None and right.constant is None and right is not NULL):
            left, relation, right = right, _MIRRORED[relation], left
        if right is NULL:
            return negation(given(left, is_tested=True)) if relation == "=" else NULL
        left, right = alike([left, right], None if relation == "=" else "number")
        if relation != "=" and left.kind in ("string", "boolean"):
            raise Refused(f"`{relation}` between {left.kind}s cannot be imported")
        left, right = timeless(left), whole_day(relation, right)
        if left.constant is not None:
            return truth(_RELATIONS[relation](left.constant, right.constant))
        if relation == "=":
            return self._equal(left, right)
        return Term(
            "boolean", f"{left.text} {relation} {right.text}", Level.COMPARISON, operands=(left, right)
        )

    def _equal(self, left: Term, right: Term) -> Term:
        """It is never null: null equals null, and nothing else."""
        if left.cases and is_free_text(left):
            # No variable could hold it.
            return disjunction(
                conjunction([when, self.compare(each, "=", right)]) for when, each in left.cases
            )
        if left.kind == "boolean":
            same = self.choice(right, left, negation(left))
        elif left.kind == "string":
            same = self._same_string(left, right)
        else:
            same = Term("boolean", f"{left.text} = {right.text}", Level.COMPARISON)
        if right.constant == "" and (variable := left.variable) and variable.is_input:
            # An answer that is left empty is unknown.
            variable.may_be_empty = True
            if not variable.may_be_null:
                return disjunction([negation(given(left)), same])
        sides = given(left), given(right)
        return disjunction([guarded(conjunction(sides), same), conjunction(map(negation, sides))])

    def _same_string(self, left: Term, right: Term) -> Term:
        left, right = (
            self.draft.define(f"{self.subject} choice", each) if each.cases else each
            for each in (left, right)
        )
        assert left.variable
        if isinstance(right.constant, str):
            left.variable.named.add(right.constant)
            return has_value(left, right.constant)
        assert right.variable
        if values := left.variable.choices or right.variable.choices:
            return disjunction(
                conjunction([has_value(left, each), has_value(right, each)]) for each in values
            )
        return Term("boolean", f"{left.text} = {right.text}", Level.COMPARISON)


def as_term(meaning: Meaning) -> Term:
    if isinstance(meaning, Refused):
        raise meaning
    if not isinstance(meaning, Term):
        raise Refused("a whole structure or function stands where a single value is needed")
    if meaning.kind == "list":
        raise Refused(
            f"`{meaning.text}` is a list, which can be imported only as a result that nothing reads"
        )
    return meaning


def _relation(syntax: Syntax) -> str:
    return tokens(syntax)[0].replace("==", "=")


def _concatenation(left: Term, right: Term) -> Term:
    """The language cannot join text, but it can list the results if there are few."""
    starts, ends = cases_of(left), cases_of(right)
    if len(starts) * len(ends) > _MOST_STRINGS or any(each.constant is None for _, each in starts + ends):
        raise Refused("joining strings with `+` can be imported only where each has a short list of values")
    cases = tuple(
        (conjunction([first, second]), string(f"{start.constant}{end.constant}"))
        for first, start in starts
        for second, end in ends
    )
    if len(cases) == 1 and cases[0][0] == TRUE:
        return cases[0][1]
    return Term("string", cases=cases, operands=(left, right))
