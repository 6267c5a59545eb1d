"""FEEL's values, as the conditions and expressions of a knowledge base that give them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from enum import IntEnum
from typing import Literal, TypeAlias
from unicodedata import normalize

from abduce.authoring.importers.dmn.document import Refused
from abduce.wording.figures import write_number
from abduce.wording.quoting import quote

# Durations are counted in days or in months. An input is untyped until its use shows what it is.
Kind: TypeAlias = Literal["boolean", "number", "string", "date", "days", "months", "list", "null", "untyped"]
Constant: TypeAlias = bool | float | str | date
_LONGEST = 100_000


class Level(IntEnum):
    """How tightly a term binds."""

    OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(9)


@dataclass(eq=False)
class Declared:
    """A variable of the knowledge base."""

    name: str
    kind: Kind
    label: str = ""
    help: str = ""
    is_input: bool = False
    # All the strings that it can be, or None for any text.
    values: list[str] | None = None
    # The strings that its text is compared with, by the form in which they are compared.
    mentioned: dict[str, str] = field(default_factory=dict)
    # Only text can be searched for a part.
    is_searched: bool = False
    whole: bool = False
    # The strings that the model's logic compares it with.
    named: set[str] = field(default_factory=set)
    # Whether the model tests an input for null, and for the empty string. No answer then stands for that.
    may_be_null: bool = False
    may_be_empty: bool = False
    # Of an undeclared input that proves to be a structure.
    parts: dict[str, "Declared"] = field(default_factory=dict)
    # For a result of arithmetic, which is null if any of its operands is.
    formula: "Term | None" = None
    # For another result: the condition that it is not null, which is written only if something asks for it.
    given: Callable[[bool], "Term"] = lambda is_tested: truth(True)

    @property
    def choices(self) -> list[str] | None:
        return None if self.is_searched else self.values

    def allow(self, values: Iterable[str]) -> None:
        self.values = list(dict.fromkeys([*(self.values or []), *values]))
        spellings: dict[str, str] = {}
        for value in self.values:
            if spellings.setdefault(string(normalize("NFC", value.strip())).text, value) != value:
                raise Refused(f"another string differs from {quote(value[:60])} only in spaces or encoding")

    @property
    def term(self) -> "Term":
        return Term(self.kind, self.name, variable=self)


@dataclass(frozen=True)
class Term:
    kind: Kind
    text: str = ""
    level: Level = Level.ATOM
    constant: Constant | None = None
    variable: Declared | None = None
    # For what depends on conditions: each, with what it gives. They exclude each other.
    cases: tuple[tuple["Term", "Term"], ...] = ()
    # If a date was written with one.
    time_of_day: time | None = None
    # What it is made from, and is null with.
    operands: tuple["Term", ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.text) > _LONGEST:
            raise Refused(f"written out, this formula is longer than {_LONGEST:,} characters")

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"

    @property
    def sort(self) -> str:
        return {"days": "a duration", "months": "a duration", "null": "null"}.get(self.kind, f"a {self.kind}")


NULL = Term("null")
# The language has no word for these, so they are folded away wherever they can be.
TRUE, FALSE = (
    Term("boolean", "1 = 1", Level.COMPARISON, True),
    Term("boolean", "1 = 0", Level.COMPARISON, False),
)


def truth(holds: bool) -> Term:
    return TRUE if holds else FALSE


def number(amount: float, kind: Kind = "number") -> Term:
    return Term(kind, write_number(amount), Level.SIGN if amount < 0 else Level.ATOM, float(amount))


def written_number(digits: str) -> Term:
    if (
        len(digits) > 100
        or len(digits.lower().partition("e")[2]) > 4
        or Decimal(repr(float(digits))) != Decimal(digits)
    ):
        raise Refused(f"the number {digits[:40]} cannot be held exactly: the limit is 15 significant digits")
    return number(float(digits))


def string(text: str) -> Term:
    """No value can be blank, so the empty string has a name."""
    return Term("string", quote(text if text.strip() else "(empty)"), constant=text)


def timeless(term: Term) -> Term:
    if term.time_of_day is not None:
        raise Refused(
            f'a time of day cannot be imported: if the whole day is meant, write date("{term.text}")'
        )
    return term


def typed(term: Term, kind: Kind) -> Term:
    """An untyped input becomes what it is used as."""
    if term.kind == "untyped" and term.variable:
        if term.variable.kind == "untyped":
            term.variable.kind = kind
        term = term.variable.term
    if term.kind not in (kind, "null"):
        subject = f"`{term.text[:60]}`" if term.text else "this"
        raise Refused(f"{subject} is {term.sort}, where {Term(kind).sort} is needed")
    return term


def alike(terms: Iterable[Term], otherwise: Kind | None = None) -> list[Term]:
    """The terms, which must be of one kind but for nulls."""
    terms = list(terms)
    kind = next((each.kind for each in terms if each.kind not in ("null", "untyped")), otherwise)
    if kind:
        return [typed(each, kind) for each in terms]
    for each in terms:
        if each.kind == "untyped":
            raise Refused(f"nothing says what type `{each.text}` is: give it one in the model")
    return terms


def kind_of(terms: Iterable[Term]) -> Kind:
    return next((each.kind for each in terms if each.kind != "null"), "null")


def negation(condition: Term) -> Term:
    if condition.constant is not None:
        return truth(not condition.constant)
    if condition.level is Level.NOT:
        return condition.operands[0]
    return Term("boolean", f"not {condition.at(Level.ATOM)}", Level.NOT, operands=(condition,))


def conjunction(conditions: Iterable[Term]) -> Term:
    return _joined(list(conditions), "and", Level.AND, TRUE)


def disjunction(conditions: Iterable[Term]) -> Term:
    return _joined(list(conditions), "or", Level.OR, FALSE)


def _joined(conditions: list[Term], word: str, level: Level, neutral: Term) -> Term:
    if negation(neutral) in conditions:
        return negation(neutral)
    open_parts = tuple({each.text: each for each in conditions if each != neutral}.values())
    if len(open_parts) < 2:
        return open_parts[0] if open_parts else neutral
    # An `and` inside an `or` is bracketed too, for the reader's sake.
    texts = (each.text if each.level is level else each.at(Level.NOT) for each in open_parts)
    return Term("boolean", f" {word} ".join(texts), level, operands=open_parts)


def function(name: str, kind: Kind, *operands: Term) -> Term:
    if NULL in operands:
        return NULL
    return Term(kind, f"{name}({', '.join(timeless(each).text for each in operands)})", operands=operands)


def operation(left: Term, sign: str, right: Term, kind: Kind = "number") -> Term:
    if NULL in (left, right):
        return NULL
    if sign == "^":
        return Term(
            kind, f"{left.at(Level.ATOM)} ^ {right.at(Level.ATOM)}", Level.POWER, operands=(left, right)
        )
    level = Level.SUM if sign in "+-" else Level.PRODUCT
    operand = f"({right.text})" if right.level is Level.SIGN else right.at(level + 1)
    return Term(kind, f"{left.at(level)} {sign} {operand}", level, operands=(left, right))


def negative(term: Term) -> Term:
    if isinstance(term.constant, float):
        return number(0.0 - term.constant, term.kind)
    return term if term is NULL else Term(term.kind, f"-{term.at(Level.ATOM)}", Level.SIGN, operands=(term,))
