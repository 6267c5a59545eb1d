"""An index over a table of rules: for each value or interval of a variable, the rules that it makes fail.

A set of rules is an integer with a bit for each. Only certain values are looked up, so the index never has to
weigh anything: a test of one either holds for certain or fails for certain.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, compress, pairwise
from operator import or_, xor
from typing import Any, NamedTuple

from abduce.maths.arithmetic import compare
from abduce.maths.operations import FLOATS, INF, NUMBER_TOLERANCE
from abduce.model.beliefs import CertainValue, State
from abduce.model.formulas import (
    AtLeast,
    Atom,
    Call,
    Compare,
    Condition,
    Expression,
    Is,
    Number,
    Read,
    TextMatch,
)
from abduce.model.keys import slot_of
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.model.types.text import comparable

FEWEST_RULES = 12
# Rules are indexed this many at a time, so that the index grows no faster than the table.
BLOCK = 4096
# The cell of a value that is unknown, doubtful, or within a rounding error of a limit.
UNCLEAR = -1


class _Subject(NamedTuple):
    """What a test is about: a number, a text, a `one of`, or the truth of one value."""

    key: str
    # For the truth of one value.
    position: int | None = None
    is_number: bool = False
    is_text: bool = False


class _Test(NamedTuple):
    """An atom, as its truth below, at and above a number, a text, or a position among a variable's values."""

    subject: _Subject
    point: Any
    truths: tuple[bool, bool, bool]

    @property
    def points(self) -> list[Any]:
        return [self.point]

    def is_true(self, axis: "Axis", cell: int) -> bool:
        own = axis.cell_at(self.point)
        return self.truths[(cell >= own) + (cell > own)]

    def turns(self, axis: "Axis") -> list[int]:
        """The cells at which it starts to fail, and stops, by turns."""
        own, (below, at, above) = axis.cell_at(self.point), self.truths
        return list(compress((0, own, own + 1), (not below, at != below, above != at)))


class _Tests(NamedTuple):
    """At least `rank` of some tests."""

    subject: _Subject
    rank: int
    parts: "list[_Test | _Tests]"

    @property
    def points(self) -> list[Any]:
        return [point for part in self.parts for point in part.points]

    def is_true(self, axis: "Axis", cell: int) -> bool:
        return sum(part.is_true(axis, cell) for part in self.parts) >= self.rank

    def turns(self, axis: "Axis") -> list[int]:
        turns: list[int] = []
        for cell in sorted({0, *(turn for part in self.parts for turn in part.turns(axis))}):
            if self.is_true(axis, cell) == (len(turns) % 2 == 1):
                turns.append(cell)
        return turns


class Axis(ABC):
    """Divides the values of a subject into cells, in each of which every test has one outcome."""

    size: int

    def __init__(self, key: str) -> None:
        self.key = key

    @abstractmethod
    def cell_of(self, belief: Any) -> int: ...

    def cell_at(self, point: Any) -> int:
        return int(point)


class Truth(Axis):
    size = 2

    def __init__(self, key: str, position: int) -> None:
        self.key, self.position = key, position

    def cell_of(self, belief: Any) -> int:
        pro = belief.pro[self.position]
        return int(pro > 0) if abs(pro) == 1 and belief.con[self.position] == -pro else UNCLEAR


class Rivals(Axis):
    def __init__(self, key: str, size: int) -> None:
        self.key, self.size = key, size

    def cell_of(self, belief: Any) -> int:
        if type(belief) is CertainValue:
            return belief.position
        pro = belief.pro
        if pro.count(-1.0) != self.size - 1 or 1.0 not in pro:
            return UNCLEAR
        position: int = pro.index(1.0)
        return position if belief.con[position] == -1 else UNCLEAR


class Texts(Axis):
    """Each text that is tested for has a cell, and the last is for all others."""

    def __init__(self, key: str, texts: Sequence[str]) -> None:
        self.key, self.size = key, len(texts) + 1
        self._cells = {text: cell for cell, text in enumerate(texts)}

    def cell_of(self, belief: Any) -> int:
        return UNCLEAR if belief.items is None else self.cell_at(comparable(belief.items[0]))

    def cell_at(self, point: str) -> int:
        return self._cells.get(point, self.size - 1)


class NumberLine(Axis):
    """Each limit has a cell, and so has each stretch between two."""

    def __init__(self, key: str, limits: Sequence[float]) -> None:
        self.key, self.size = key, 2 * len(limits) + 1
        self._cells_of_limits = {limit: 2 * at + 1 for at, limit in enumerate(limits)}
        self.edges: list[float] = []
        self.cells = [0]
        for limit, cell in self._cells_of_limits.items():
            margin, above = 2 * NUMBER_TOLERANCE * abs(limit), math.nextafter(limit, INF)
            self.edges += limit - margin, limit, above, above + margin
            self.cells += UNCLEAR, cell, UNCLEAR, cell + 1
        if any(a > b for a, b in pairwise(self.edges)):
            self.edges, self.cells = [], [UNCLEAR]

    def cell_of(self, belief: Any) -> int:
        return self.cell_of_number(belief.value, belief.cf)

    def cell_of_number(self, number: float, cf: float) -> int:
        return self.cells[bisect_right(self.edges, number)] if cf == 1.0 and number == number else UNCLEAR

    def cell_at(self, point: float) -> int:
        return self._cells_of_limits[point]


class Lookup(NamedTuple):
    axis: Axis
    # The sets below count from this rule.
    first: int
    # For each cell, the rules that fail there. The last is for UNCLEAR, where none does.
    failing: list[int]
    testers: int


class RuleIndex:
    def __init__(self, model: Model, rules: Sequence[Rule]) -> None:
        self.everything = (1 << len(rules)) - 1
        # The rules with a guard, or with some part that the index cannot look up.
        self.unindexed = 0
        parts: dict[tuple[_Subject, int], dict[int, list[_Test | _Tests]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for number, rule in enumerate(rules):
            is_indexed = rule.guard is None
            for part in _conjuncts(rule.condition):
                tests = _tests_in(model, part)
                if subject := tests and tests.subject:
                    parts[subject, number - number % BLOCK][number % BLOCK].append(tests)
                else:
                    is_indexed = False
            if not is_indexed:
                self.unindexed |= 1 << number
        is_table = 2 * len(parts) <= len(rules)
        self.lookups = [
            _lookup(model, subject, first, own) for (subject, first), own in parts.items() if is_table
        ]
        self._sets = [
            (at, first, failing, testers << first)
            for at, (_, first, failing, testers) in enumerate(self.lookups)
        ]

    def cells_in(self, state: State) -> list[int]:
        return [lookup.axis.cell_of(state[lookup.axis.key]) for lookup in self.lookups]

    def left_in(self, state: State, is_loose: Callable[[str], object] | None = None) -> int:
        """The rules that may not fail. A loose belief could yet change, so it rules out none."""
        cells = self.cells_in(state)
        if is_loose:
            cells = [
                UNCLEAR if is_loose(each.axis.key) else cell
                for each, cell in zip(self.lookups, cells, strict=True)
            ]
        return self.sift(cells)[0]

    def sift(self, cells: Sequence[int]) -> tuple[int, int]:
        """The rules that may not fail, and those that need not hold even so."""
        failed, unsure = 0, self.unindexed
        for at, first, failing, testers in self._sets:
            if (cell := cells[at]) == UNCLEAR:
                unsure |= testers
            else:
                failed |= failing[cell] << first if first else failing[cell]
        return self.everything ^ failed, unsure

    def deciding(self, cells: Sequence[int], is_ordered: bool) -> int | None:
        """The one rule that counts, if it holds for certain. -1 if all fail, and None in any other case."""
        left, unsure = self.sift(cells)
        if is_ordered:
            left &= -left
        elif left & (left - 1):
            return None
        return None if unsure and left & unsure else left.bit_length() - 1


def index_of(model: Model, rules: Sequence[Rule]) -> RuleIndex | None:
    """None unless the rules are a table: many of them, about a few things."""
    if len(rules) < FEWEST_RULES or model.threshold > 0.99:
        return None
    index = RuleIndex(model, rules)
    return index if index.lookups else None


def members(rules: int) -> Iterator[int]:
    """The numbers of the rules in a set, in order."""
    bits, number = f"{rules:b}"[::-1], -1
    while (number := bits.find("1", number + 1)) >= 0:
        yield number


def _conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, AtLeast) and condition.rank == len(condition.parts):
        return [each for part in condition.parts for each in _conjuncts(part)]
    return [condition]


def _tests_in(model: Model, condition: Condition) -> _Tests | _Test | None:
    """None unless every atom is a test of one and the same subject."""
    if not isinstance(condition, AtLeast):
        return _test_of(model, condition)
    parts = list(filter(None, (_tests_in(model, part) for part in condition.parts)))
    if len(parts) < len(condition.parts) or len({part.subject for part in parts}) != 1:
        return None
    return _Tests(parts[0].subject, condition.rank, parts)


def _test_of(model: Model, atom: Atom) -> _Test | None:
    truths = atom.negated, not atom.negated, atom.negated
    if isinstance(atom, Is):
        key, position = slot_of(model, atom)
        if model.variables[atom.variable].type.values_are_rivals:
            return _Test(_Subject(key), position, truths)
        return _Test(_Subject(key, position), 1, truths)
    if isinstance(atom, TextMatch) and atom.relation == "=" and isinstance(atom.pattern, str):
        return _Test(_Subject(atom.subject.variable, is_text=True), comparable(atom.pattern), truths)
    if isinstance(atom, Compare):
        for side, other, order in (atom.left, atom.right, 1), (atom.right, atom.left, -1):
            if isinstance(side, Read) and math.isfinite(limit := _constant(other)):
                truths = _truths(atom.relation, atom.negated, order)
                return _Test(_Subject(side.variable, is_number=True), limit, truths)
    return None


def _constant(expression: Expression) -> float:
    match expression:
        case Number(value):
            return value
        case Call("negative", (Number(value),)):
            return 0.0 - value
    return math.nan


@cache
def _truths(relation: str, negated: bool, order: int) -> tuple[bool, bool, bool]:
    below, at, above = (compare(FLOATS, relation, x, x, 0.0, 0.0)[negated] for x in (-order, 0, order))
    return below, at, above


def _lookup(model: Model, subject: _Subject, first: int, parts: dict[int, list[_Test | _Tests]]) -> Lookup:
    axis: Axis
    if subject.is_number or subject.is_text:
        distinct = sorted({point for own in parts.values() for tests in own for point in tests.points})
        axis = (NumberLine if subject.is_number else Texts)(subject.key, distinct)
    elif subject.position is None:
        axis = Rivals(subject.key, len(model.variables[subject.key.partition("°")[0]].values))
    else:
        axis = Truth(subject.key, subject.position)
    # One sweep along the axis for every rule's first part about it, one for every second part, and so on.
    sweeps: dict[int, list[int]] = defaultdict(lambda: [0] * (axis.size + 1))
    for number, own in parts.items():
        for place, tests in enumerate(own):
            for cell in tests.turns(axis):
                sweeps[place][cell] ^= 1 << number
    failing = [0] * axis.size
    for changes in sweeps.values():
        failing = list(map(or_, failing, accumulate(changes, xor)))
    return Lookup(axis, first, [*failing, 0], sum(1 << number for number in parts))
