"""Premises in one normal form, in which the order and the wording of conditions no longer show.

A premise is a set of ways to satisfy it. A way is a set of literals that must all be true, and a literal is
the number of a simple condition, negative for its `not`.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple, TypeAlias

from abduce.authoring.lint.spans import Domains
from abduce.language.writing import write_value
from abduce.maths.shapes import Shape, corners
from abduce.model.formulas import (
    Aggregate,
    AtLeast,
    Call,
    Compare,
    Condition,
    Expression,
    Fuzzy,
    Is,
    Number,
    Read,
)
from abduce.model.model import Model
from abduce.model.ranges import NumberRange
from abduce.phrasing.phrases import Phrases
from abduce.wording.names import listing

Conjunction: TypeAlias = frozenset[int]
Premise: TypeAlias = frozenset[Conjunction]

# A condition with more ways than this is taken as a whole, like a simple one.
_MAX_WAYS = 32


class Band(NamedTuple):
    subject: Expression
    span: NumberRange


class Unblocked(NamedTuple):
    """What an `unless` adds to each way of its rule."""

    exception: Premise


Atom: TypeAlias = Condition | Band | Unblocked


class Logic:
    def __init__(self, model: Model, domains: Domains, graded: set[str]) -> None:
        """A `graded` variable can be partly true and partly false at once."""
        self.model, self.domains, self.graded = model, domains, graded
        self.english = Phrases(model)
        self.atoms: dict[int, Atom] = {}
        self.bands: dict[int, Band] = {}
        # Literals can clash, or imply each other, only if they have the same topic.
        self.topics: dict[int, int] = {}
        self._numbers: dict[Atom, int] = {}
        self._topic_numbers: dict[Hashable, int] = {}
        # Those that may be impossible by themselves.
        self._suspects: set[int] = set()
        self._settled: dict[Conjunction, Conjunction | str] = {}

    def premise(self, condition: Condition, unless: Condition | None = None) -> Premise:
        """Empty if it can never be true."""
        ways = self._outcomes(condition, unless)
        return frozenset(way for way in ways if not isinstance(way, str))

    def clashes(self, condition: Condition, unless: Condition | None = None) -> list[str]:
        """Why each impossible way is so."""
        return list(dict.fromkeys(way for way in self._outcomes(condition, unless) if isinstance(way, str)))

    def implies(self, narrow: Conjunction, wide: Conjunction) -> bool:
        for literal in wide - narrow:
            band, topic = self.bands.get(literal), self.topics[literal]
            if not band or not any(
                self.topics[own] == topic and band.span.covers(self.bands[own].span) for own in narrow
            ):
                return False
        return True

    def both(self, first: Conjunction, second: Conjunction) -> Conjunction | None:
        way = self._settle(first | second)
        return None if isinstance(way, str) else way

    def literal(self, atom: Atom) -> int:
        number = self._numbers.get(atom)
        if number is None:
            number = self._numbers[atom] = len(self.atoms) + 1
            self.atoms[number] = atom
            topic: Hashable = atom.variable if isinstance(atom, Is) else atom
            if isinstance(atom, Band):
                self.bands[number], topic = atom, atom.subject
            if isinstance(atom, Band | Aggregate | Fuzzy):
                self._suspects.add(number)
            known = self._topic_numbers
            self.topics[number] = self.topics[-number] = known.setdefault(topic, len(known))
        return number

    def spell(self, atom: Condition) -> str:
        """By its names, which an author can search for, rather than its labels."""
        if not isinstance(atom, Is | Fuzzy):
            return f"`{self.english.condition(atom)}`"
        value = write_value(atom.value) if isinstance(atom, Is) else " ".join([*atom.hedges, atom.term])
        variable = self.model.variables[atom.variable]
        return f"`{variable.type.statement(variable.written_name, value, atom.negated)}`"

    def name(self, subject: Expression) -> str:
        if isinstance(subject, Read):
            return f"`{self.model.variables[subject.variable].written_name}`"
        return f"`{self.english.formula(subject)}`"

    def write(self, subject: Expression, number: float) -> str:
        """As it would stand in the file, so a date is not its day number."""
        return subject.type.write_amount(number)

    def write_span(self, subject: Expression, span: NumberRange) -> str:
        return span.written(partial(self.write, subject))

    def _outcomes(self, condition: Condition, unless: Condition | None) -> list[Conjunction | str]:
        ways = [self._settle(way) for way in self._ways(condition)]
        if unless is None:
            return ways
        exception = self.premise(unless)
        unblocked = self.literal(Unblocked(exception))
        # A graded condition can fire a rule without holding, and so without blocking it.
        sharp = [way for way in exception if all(map(self.is_sharp, way))]
        for index, way in enumerate(ways):
            if not isinstance(way, str):
                is_blocked = any(self.implies(way, blocking) for blocking in sharp)
                ways[index] = (
                    "whenever its `if` is true, so is its exception" if is_blocked else way | {unblocked}
                )
        return ways

    def _ways(self, condition: Condition) -> list[Conjunction]:
        if isinstance(condition, Compare):
            return [frozenset([self.literal(band)]) for band in bands_of(condition)]
        affirmed = condition.affirmed
        if isinstance(condition, AtLeast) and isinstance(affirmed, AtLeast):
            parts = list(map(self._ways, condition.parts))
            if condition.rank == len(parts) and math.prod(map(len, parts)) <= _MAX_WAYS:
                return [frozenset().union(*choice) for choice in product(*parts)]
            if condition.rank == 1 and sum(map(len, parts)) <= _MAX_WAYS:
                return [way for part in parts for way in part]
            affirmed = replace(affirmed, parts=tuple(sorted(affirmed.parts, key=repr)))
        number = self.literal(affirmed)
        return [frozenset([-number if condition.negated else number])]

    def is_sharp(self, literal: int) -> bool:
        atom = self.atoms[abs(literal)]
        return isinstance(atom, Band) or (isinstance(atom, Is) and atom.variable not in self.graded)

    def _settle(self, way: Conjunction) -> Conjunction | str:
        """With one band for each subject, or else the reason why it is impossible."""
        if self._suspects.isdisjoint(way) and len({self.topics[literal] for literal in way}) == len(way):
            return way
        if way not in self._settled:
            self._settled[way] = self._clash_in(way) or self._merged(way)
        return self._settled[way]

    def _clash_in(self, way: Conjunction) -> str:
        supports: dict[Expression, list[tuple[int, NumberRange]]] = defaultdict(list)
        for literal in sorted(literal for literal in way if literal > 0):
            match atom := self.atoms[literal]:
                case Is() if -literal in way and self.is_sharp(literal):
                    return f"it needs both {self.spell(atom)} and {self.spell(atom.negation)}"
                case Aggregate("some", _, part) if not self.premise(part):  # type: ignore[arg-type]
                    return self.clashes(part)[0]  # type: ignore[arg-type]
                case Fuzzy(name, term):
                    supports[self.model.variables[name].read()].append(
                        (literal, _support(self.model.variables[name].terms[term]))
                    )
                case Band(subject, span):
                    supports[subject].append((literal, span))
        for subject, spans in supports.items():
            last_to_start = max(spans, key=lambda each: each[1].low)
            first_to_end = min(spans, key=lambda each: each[1].high)
            if (last_to_start[1] & first_to_end[1]).is_empty:
                words = [self._predicate(literal) for literal, _ in (last_to_start, first_to_end)]
                return f"{self.name(subject)} cannot be both {listing(words, 'and')}"
        return ""

    def _predicate(self, literal: int) -> str:
        atom = self.atoms[literal]
        return atom.term if isinstance(atom, Fuzzy) else self.write_span(*self.bands[literal])

    def _merged(self, way: Conjunction) -> Conjunction | str:
        spans: dict[Expression, NumberRange] = {}
        literals = []
        for literal in way:
            if band := self.bands.get(literal):
                spans[band.subject] = band.span & spans.get(band.subject, NumberRange())
            else:
                literals.append(literal)
        for subject, span in spans.items():
            domain = self.domains.of(subject)
            if (possible := domain.restrict(span)).is_empty:
                limits = self.write_span(subject, NumberRange.closed(domain.low, domain.high))
                if domain.whole and not subject.type.is_moment:
                    limits = f"a whole number {limits}".strip()
                wanted = self.write_span(subject, span)
                return f"{self.name(subject)} is always {limits}, so it is never {wanted}"
            literals.append(self.literal(Band(subject, possible)))
        return frozenset(literals)

    def split(self, way: Conjunction) -> Iterable[tuple[Band, Conjunction]]:
        """Each band of a way, with the rest of the way."""
        return [(self.bands[literal], way - {literal}) for literal in sorted(way) if literal in self.bands]


def bands_of(compare: Compare) -> list[Band]:
    """The stretches of one subject in which a comparison is true."""
    subject, limit, relation = compare.left, compare.right, compare.relation
    sides = {"<", ">"} if relation == "!=" else set(relation)
    if compare.negated:
        sides = {"<", "=", ">"} - sides
    if not isinstance(limit, Number) and (isinstance(subject, Number) or repr(subject) > repr(limit)):
        subject, limit = limit, subject
        sides = {{"<": ">", ">": "<"}.get(side, side) for side in sides}
    if not isinstance(limit, Number):
        subject, limit = Call("+", (subject, Call("negative", (limit,)))), Number(0.0)
    step = int("=" not in sides)
    beyond = {"<": NumberRange(high=(limit.value, -step)), ">": NumberRange((limit.value, step))}
    spans = [span for side, span in beyond.items() if side in sides]
    return [Band(subject, span) for span in spans or [NumberRange.closed(limit.value, limit.value)]]


def _support(shape: Shape) -> NumberRange:
    """Where a term's membership can be above 0."""
    points = corners(shape) or []
    raised = [index for index, (_, height) in enumerate(points) if height]
    if not raised:
        return NumberRange()
    first, last = raised[0], raised[-1]
    low, high = NumberRange()
    if first > 0:
        low = points[first - 1][0], int(points[first - 1][0] < points[first][0])
    if last + 1 < len(points):
        high = points[last + 1][0], -int(points[last][0] < points[last + 1][0])
    return NumberRange(low, high)
