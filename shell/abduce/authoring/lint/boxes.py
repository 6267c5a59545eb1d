"""Rules as boxes in the space of cases, and a walk through the regions that the boxes cut it into.

An axis is a number, a `one of`, a text, or one thing that is true or false. A value is its position on its
axis, so on every axis a box takes some stretches of the number line.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

from abduce.authoring.lint.premises import Band, Conjunction, bands_of
from abduce.authoring.lint.survey import Survey
from abduce.language.writing import write_value
from abduce.model.formulas import (
    Among,
    AtLeast,
    Compare,
    Condition,
    Expression,
    Is,
    Read,
    Stage,
    TextMatch,
    leaves,
)
from abduce.model.ranges import End, NumberRange, Stretch
from abduce.model.types.text import comparable
from abduce.wording.names import listing
from abduce.wording.quoting import quote

# A condition that needs more boxes than this is taken as a whole.
_MAX_BOXES = 64
_OTHER_TEXT = "something else"


class Choice(NamedTuple):
    """The axis of a `one of`."""

    variable: str


class Text(NamedTuple):
    """The axis of a text. 0 is any text that no rule names, and those that are named follow."""

    subject: Read


# `Is` is the axis of a yes/no variable, or of one value of an `any of`: 0 is false, and 1 is true.
Axis: TypeAlias = Expression | Choice | Text | Is
# Axes go by their numbers in a `Space`.
Region: TypeAlias = tuple[tuple[int, NumberRange], ...]


class Box(NamedTuple):
    # An axis that is left out is taken whole.
    sides: Mapping[int, Sequence[NumberRange]]
    # False if the rule needs something more, which is on no axis.
    is_exact: bool = True


class Space:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.logic, self.variables = survey, survey.logic, survey.model.variables
        self.axes: list[Axis] = []
        self._numbers: dict[Axis, int] = {}
        # By identity, since the rows of a table share their atoms.
        self._atoms: dict[int, Box] = {}
        # The position of each text that is named, by the form in which texts are compared.
        self._texts: dict[Text, dict[str, int]] = defaultdict(dict)

    def boxes(self, condition: Condition) -> list[Box]:
        """Together they hold every firmly answered case in which the condition is true."""
        if not isinstance(condition, AtLeast):
            if id(condition) not in self._atoms:
                self._atoms[id(condition)] = self._box(condition)
            return [self._atoms[id(condition)]]
        parts = list(map(self.boxes, condition.parts))
        if condition.rank == len(parts) and prod(map(len, parts)) <= _MAX_BOXES:
            return list(map(_intersection, product(*parts)))
        if condition.rank == 1:
            boxes = [box for part in parts for box in part]
            if len({(*box.sides, box.is_exact) for box in boxes}) == 1 == len(boxes[0].sides):
                (axis,) = boxes[0].sides
                return [boxes[0]._replace(sides={axis: [span for box in boxes for span in box.sides[axis]]})]
            if len(boxes) <= _MAX_BOXES:
                return boxes
        return [Box({}, is_exact=False)]

    def _box(self, atom: Condition) -> Box:
        if isinstance(atom, Compare):
            bands = bands_of(atom)
            return Box({self._number(bands[0].subject): [band.span for band in bands]})
        if isinstance(atom, TextMatch) and atom.relation == "=" and isinstance(atom.pattern, str):
            texts = self._texts[axis := Text(atom.subject)]
            at = texts.setdefault(comparable(atom.pattern), len(texts) + 1)
            others = [NumberRange(high=(at, -1)), NumberRange((at, 1))]
            return Box({self._number(axis): others if atom.negated else [_point(at)]})
        if (
            not isinstance(atom, Is | Among)
            or atom.variable in self.logic.graded
            or atom.stage is Stage.UNREFINED
        ):
            return Box({}, is_exact=False)
        variable, named = (
            self.variables[atom.variable],
            atom.values if isinstance(atom, Among) else (atom.value,),
        )
        if not variable.type.values_are_rivals:
            return Box({self._number(Is(variable.name, named[0])): [_point(not atom.negated)]})
        taken = [at for at, value in enumerate(variable.values) if (value in named) != atom.negated]
        return Box({self._number(Choice(variable.name)): list(map(_point, taken))})

    def _number(self, axis: Axis) -> int:
        if axis not in self._numbers:
            self._numbers[axis] = len(self.axes)
            self.axes.append(axis)
        return self._numbers[axis]

    def domain(self, number: int) -> Stretch:
        match axis := self.axes[number]:
            case Choice(name):
                return Stretch(0, len(self.variables[name].values) - 1, whole=True)
            case Text():
                return Stretch(0, len(self._texts[axis]), whole=True)
            case Is():
                return Stretch(0, 1, whole=True)
        return self.logic.domains.of(axis)

    def names(self, number: int) -> list[str]:
        """The variables that an axis reads."""
        axis = self.axes[number]
        if isinstance(axis, Choice):
            return [axis.variable]
        return [leaf.variable for leaf in leaves(axis.subject if isinstance(axis, Text) else axis)]

    def is_asked(self, number: int) -> bool:
        is_plain = isinstance(self.axes[number], Choice | Text | Is | Read)
        return is_plain and self.variables[self.names(number)[0]].asked_first

    def way(self, region: Region) -> Conjunction:
        """One case in a region."""
        literals = []
        for number, span in region:
            match axis := self.axes[number]:
                case Choice(name):
                    literals.append(
                        self.logic.literal(Is(name, self.variables[name].values[int(span.low[0])]))
                    )
                case Text(subject):
                    literals.append(
                        self.logic.literal(TextMatch("=", subject, self._texts_in(axis, span)[0]))
                    )
                case Is():
                    literals.append(self.logic.literal(axis) * (1 if span.low[0] else -1))
                case _:
                    literals.append(self.logic.literal(Band(axis, _point(self.domain(number).sample(span)))))
        return frozenset(literals)

    def _texts_in(self, axis: Text, span: NumberRange) -> list[str]:
        return [_OTHER_TEXT, *self._texts[axis]][int(span.low[0]) : int(span.high[0]) + 1]

    def words(self, region: Region) -> list[str]:
        words = []
        for number, span in sorted(region):
            domain = self.domain(number)
            low, high = NumberRange.closed(domain.low, domain.high)
            if span == (low, high):
                continue
            match axis := self.axes[number]:
                case Choice(name):
                    values = self.variables[name].values[int(span.low[0]) : int(span.high[0]) + 1]
                    choice = ", ".join(map(write_value, values[:6]))
                    words.append(f"`{name} is one of {choice}`" if values[1:] else f"`{name} is {choice}`")
                case Text(subject):
                    texts = [
                        each if each is _OTHER_TEXT else quote(each) for each in self._texts_in(axis, span)
                    ]
                    words.append(f"{self.logic.name(subject)} is {listing(texts[:6], 'or')}")
                case Is():
                    words.append(self.logic.spell(axis if span.low[0] else axis.negation))
                case _:
                    if not span.is_point:
                        free = NumberRange()
                        span = NumberRange(
                            *(free[at] if span[at] == end else span[at] for at, end in enumerate((low, high)))
                        )
                    words.append(f"{self.logic.name(axis)} is {self.logic.write_span(axis, span)}")
        return words

    def walk(
        self, boxes: Sequence[Box], is_worth_it: Callable[[list[int], bool], bool], steps: int
    ) -> Iterator[tuple[Region, list[int]]]:
        """Each region that no box cuts further, with the boxes that hold it, for so many steps at most.

        `is_worth_it` is given the boxes that reach into a region, and whether one of them holds all of it.
        """
        limits: dict[int, set[NumberRange]] = defaultdict(set)
        for box in boxes:
            for axis, spans in box.sides.items():
                limits[axis].update(spans)
        # The axis with the most limits comes last, where the fewest boxes are left to be sorted by it.
        axes = sorted(limits, key=lambda axis: len(limits[axis]))
        last_cut = [max(map(axes.index, box.sides), default=-1) for box in boxes]
        pending: list[Iterator[tuple[Region, list[int]]]] = [iter([((), list(range(len(boxes))))])]
        seen: set[tuple[int, ...]] = set()
        while pending and steps > 0:
            if (found := next(pending[-1], None)) is None:
                pending.pop()
                continue
            region, inside = found
            steps -= 1 + len(inside)
            depth = len(region)
            if all(last_cut[at] < depth for at in inside):
                yield region, inside
            elif (
                is_worth_it(inside, any(last_cut[at] < depth for at in inside))
                and (depth, *inside) not in seen
            ):
                seen.add((depth, *inside))
                pending.append(self._slices(boxes, axes[depth], region, inside))

    def _slices(
        self, boxes: Sequence[Box], axis: int, region: Region, inside: list[int]
    ) -> Iterator[tuple[Region, list[int]]]:
        """Sweeps along an axis, and stops wherever a box starts or ends."""
        domain, whole_axis = self.domain(axis), NumberRange()
        changes: dict[End, list[tuple[int, int]]] = defaultdict(list)
        for at in inside:
            for span in boxes[at].sides.get(axis, (whole_axis,)):
                if not span.is_empty:
                    changes[span.low].append((at, 1))
                    changes[span.high[0], span.high[1] + 1].append((at, -1))
        starts = sorted({whole_axis.low, *changes})
        # How many of each box's stretches are open. Those of one box may overlap.
        depths: dict[int, int] = {}
        for start, after in zip(starts, [*starts[1:], (whole_axis.high[0], 0)], strict=True):
            for at, change in changes.get(start, ()):
                depths[at] = depths.get(at, 0) + change
                if not depths[at]:
                    del depths[at]
            span = NumberRange(start, (after[0], after[1] - 1))
            if not span.is_empty and not (span := domain.restrict(span)).is_empty:
                yield (*region, (axis, span)), sorted(depths)


def _point(number: float) -> NumberRange:
    return NumberRange.closed(float(number), float(number))


def _intersection(boxes: Sequence[Box]) -> Box:
    sides: dict[int, Sequence[NumberRange]] = {}
    for box in boxes:
        for axis, spans in box.sides.items():
            if axis in sides:
                spans = [
                    both
                    for first, second in product(sides[axis], spans)
                    if not (both := first & second).is_empty
                ]
            sides[axis] = spans
    return Box(sides, all(box.is_exact for box in boxes))
