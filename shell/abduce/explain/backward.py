"""From a condition back to the answers that would meet it, for `what would make`, `diff` and `check`.

`Landmarks` says which answers are worth trying, a `Guesser` reads conditions back to questions, and a
`Balance` moves a number until the sides of a comparison meet. They only guess: a run must confirm it.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

from abduce.engine.program import Program
from abduce.maths.operations import INF
from abduce.maths.shapes import corners, landmarks
from abduce.model.beliefs import State
from abduce.model.currencies import currency_of
from abduce.model.domains import Answer, Answers
from abduce.model.formulas import (
    Aggregate,
    AtLeast,
    Compare,
    Condition,
    Count,
    Formula,
    Fuzzy,
    Holds,
    Is,
    Known,
    Number,
    Read,
    SequenceIs,
    Settled,
    TextMatch,
    leaves,
    parts_of,
)
from abduce.model.instances import declared_name
from abduce.model.keys import keys_in
from abduce.model.model import Model
from abduce.model.rules import Conclusion
from abduce.model.variables import Variable

_DIGITS = 3
_MOST_TRIED = 24
# A whole number is preferred to a nearer one with decimals, if it is no further off than this share.
_NEAR_ENOUGH = 0.011


def formulas_in(model: Model) -> Iterator[Formula]:
    for rule in model.rules:
        yield from rule.conditions
        yield from (then.expression for then in rule.conclusions if then.expression)
    yield from filter(None, (variable.formula for variable in model.variables.values()))


def bound_in(formula: Formula) -> tuple[str, float] | None:
    """The variable and the constant of a comparison such as `x < 5`."""
    match formula:
        case Compare(_, Read(name), Number(bound)) | Compare(_, Number(bound), Read(name)):
            return name, bound
    return None


# Which answers are worth trying


class Landmarks:
    """What some formulas look for in each variable. It goes by declared names, so instances share it."""

    def __init__(self, formulas: Iterable[Formula]) -> None:
        self.constants: list[Number] = []
        # The sequences, or the texts, that it is compared with.
        self.items: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self.tested_for_knowledge: set[str] = set()
        # More of these matters than which of their landmarks an answer is at, or between.
        self.measured: set[str] = set()
        bounds: dict[str, set[float]] = defaultdict(set)
        pending = list(formulas)
        while pending:
            match formula := pending.pop():
                case Is():
                    pass
                case Compare() if (bound := bound_in(formula)) and math.isfinite(bound[1]):
                    bounds[declared_name(bound[0])].add(bound[1])
                    self.constants += (each for each in parts_of(formula) if isinstance(each, Number))
                case Number():
                    self.constants.append(formula)
                case Read(name) | Fuzzy(name):
                    self.measured.add(declared_name(name))
                case Known(name):
                    self.tested_for_knowledge.add(declared_name(name))
                case SequenceIs(name, items):
                    self.items[declared_name(name)].append(items)
                case TextMatch(relation, Read(name), str(text)):
                    self.items[declared_name(name)].append((text,))
                    # A text can hold several of the parts that are searched for.
                    self.measured.update([] if relation == "=" else [declared_name(name)])
                case _:
                    pending += parts_of(formula)
        # The constants that it is compared with, ascending.
        self.bounds = defaultdict(list, {name: sorted(own) for name, own in bounds.items()})
        self._places: dict[str, int] = {}

    def around(self, variable: Variable, bound: float, now: float | None) -> list[float]:
        """A bound, and a round number on each side of it that comes before the next bound."""
        if variable.whole:
            return allowed(variable, whole_numbers_around(bound))
        name = variable.declared_name
        bounds = self.bounds[name]
        if name not in self._places:
            self._places[name] = decimals_in(bounds)
        places = max(self._places[name], decimals_in([now or 0.0]))
        nearby = bounds[max(0, bisect_left(bounds, bound) - 1) : bisect_right(bounds, bound) + 1]
        nearby += variable.low, variable.high
        below = max((each for each in nearby if each < bound), default=-INF)
        above = min((each for each in nearby if each > bound), default=INF)
        return allowed(variable, [beside(bound, below, places), bound, beside(bound, above, places)])

    def numbers(self, variable: Variable, now: float | None) -> list[float]:
        """A spread of numbers, for when the rules do not say which would help."""
        if variable.role == "context":
            return allowed(variable, [0, 1, 2, 3])
        named = [mark for term in variable.terms for mark in marks_of(variable, term)]
        for bound in _thinned(self.bounds[variable.declared_name]):
            named += self.around(variable, bound, now)
        spread = [
            round(each) if variable.whole else _rounded(each, 2)
            for each in variable.type.spread(variable, now)
        ]
        return allowed(variable, [*_thinned(sorted(set(named))), *spread, 0, variable.low, variable.high])

    def answers(self, variable: Variable, now: Answer | None) -> Iterator[Answer]:
        """Certain answers. For an `any of`, each speaks of one value and leaves the others as they are."""
        marks: list[Any]
        if variable.type.is_quantity:
            marks = self.numbers(variable, now.number if now else None)
        else:
            marks = [items for items in self.items[variable.declared_name] if all(map(str.strip, items))]
        return variable.type.answers_to_try(variable, now, marks)


def answers_stating(variable: Variable, signs: Mapping[str, float]) -> list[Answer]:
    """Those that affirm the values marked 1 and deny those marked -1. A rival is denied by giving another."""
    if not variable.type.values_are_rivals:
        return [Answer(tuple(signs.items()))]
    if affirmed := [value for value, sign in signs.items() if sign > 0]:
        return [Answer(tuple((value, 0.5 if affirmed[1:] else 1.0) for value in affirmed))]
    return [Answer(((value, 1.0),)) for value in variable.values if value not in signs]


def marks_of(variable: Variable, term: str) -> list[float]:
    """Where a term's shape changes, and the ends of the range."""
    shape = variable.terms[term]
    named = landmarks(shape) if corners(shape) else map(_rounded, landmarks(shape))
    if variable.whole:
        named = [whole(mark) for mark in named for whole in (math.floor, math.ceil)]
    return allowed(variable, [*named, variable.low, variable.high])


def beside(mark: float, neighbour: float, places: int) -> float:
    """A round number next to a mark, towards its neighbour and short of it. If there is none, the mark."""
    step = math.copysign(10.0**-places, neighbour - mark)
    tried = round(mark + step, places), round(mark + step / 2, places + 1), mark / 2 + neighbour / 2
    return next((each for each in tried if min(mark, neighbour) < each < max(mark, neighbour)), mark)


def whole_numbers_around(mark: float) -> range:
    return range(math.ceil(mark) - 1, math.floor(mark) + 2)


def decimals_in(numbers: Iterable[float]) -> int:
    """The most that one of them has."""
    return max([0, *(-int(Decimal(repr(each)).normalize().as_tuple().exponent) for each in numbers)])


def allowed(variable: Variable, numbers: Iterable[float]) -> list[float]:
    """Those that are good answers, ascending."""
    inside = {each + 0.0 for each in numbers if variable.low <= each <= variable.high and math.isfinite(each)}
    return sorted(each for each in inside if each.is_integer() or not variable.whole)


def _rounded(number: float, digits: int = _DIGITS) -> float:
    return float(f"{number:.{digits}g}")


def _thinned(numbers: list[float]) -> list[float]:
    return numbers[:: math.ceil(len(numbers) / _MOST_TRIED) or 1]


# Reading conditions back to questions


class Cause(NamedTuple):
    """A rule or a `let` that could bring about what is wanted."""

    condition: Condition | None
    exception: Condition | None = None
    # What it calculates.
    amount: Formula | None = None
    strength: float = 1.0


class Guesser(ABC):
    """Follows one way back from some conditions, through rules and lets. A subclass chooses which.

    `what would make` must keep every way, and weigh each against the present case, so it has `Demands`.
    """

    most_steps: ClassVar[int]

    def __init__(self, model: Model) -> None:
        self.model = model

    @abstractmethod
    def is_question(self, name: str) -> bool:
        """Whether to answer it, rather than look behind it."""

    @abstractmethod
    def choose_cause(self, causes: Sequence[Cause]) -> Iterable[Formula]:
        """What one of them needs."""

    @abstractmethod
    def choose_parts(self, whole: AtLeast | Count) -> Iterable[Formula]: ...

    def questions_behind(self, conditions: Sequence[Formula]) -> Iterator[tuple[str, Formula]]:
        """Each question that is reached, with the formula that its answer should suit."""
        pending = list(reversed(conditions))
        for _ in range(self.most_steps):
            if not pending:
                return
            match formula := pending.pop():
                case AtLeast() | Count():
                    pending += self.choose_parts(formula)
                case Holds() | Settled() | Aggregate() if isinstance(formula.part, Condition):
                    pending += self.choose_cause([Cause(formula.part.negated_if(formula.negated))])
                case _:
                    for name in dict.fromkeys(leaf.variable for leaf in leaves(formula)):
                        if self.is_question(name):
                            yield name, formula
                        elif causes := self._causes(self.model.variables[name], formula):
                            pending += self.choose_cause(causes)

    def _causes(self, variable: Variable, wanted: Formula) -> list[Cause]:
        if variable.type.is_condition and isinstance(variable.formula, Condition):
            return [Cause(variable.formula.negated_if(isinstance(wanted, Is) and wanted.negated))]
        if variable.formula:
            return [Cause(None, amount=variable.formula)]
        return [
            Cause(rule.condition, rule.exception, then.expression, abs(then.cf))
            for rule, then in self.model.clauses.get(variable.name, ())
            if _helps(variable, then, wanted)
        ]


def _helps(variable: Variable, then: Conclusion, wanted: Formula) -> bool:
    if not isinstance(wanted, Is):
        return not (isinstance(wanted, Known) and wanted.negated)
    if wanted.value in then.values:
        return (then.cf > 0) != wanted.negated
    return wanted.negated and then.cf > 0 and variable.type.values_are_rivals


# Moving a number until the sides of a comparison meet


class Balance:
    """A comparison, with the answers that its sides are worked out from."""

    def __init__(self, program: Program, compare: Compare, answers: Answers) -> None:
        self._program, self._keys = program, tuple(keys_in(program.model, compare))
        self._sides = [program.compiler.amount(side) for side in (compare.left, compare.right)]
        # The keys of the beliefs that it needs.
        self.behind = program.order(self._keys)
        variables = {key: program.methods[key].variable for key in self.behind}
        self._answers = {each.name: answers[each.name] for each in variables.values() if each.name in answers}
        self.quantities = [
            each for key, each in variables.items() if key == each.name and each.type.is_quantity
        ]

    def at(self, name: str, number: float) -> tuple[State, float]:
        """With this for one answer: the beliefs, and by how much the left side is the greater, or NaN."""
        state = self._program.run(self._keys, self._answers | {name: Answer(number=number)})
        left, right = (side(state).value for side in self._sides)
        return state, left - right


def places_of(variable: Variable) -> int | None:
    """The decimals to which its answers are given, if that is known."""
    if variable.whole:
        return 0
    currency = currency_of(variable.unit)
    return currency.places if currency and variable.decimals is None else variable.decimals


def first_crossing(
    variable: Variable, numbers: Iterable[float], has_crossed: Callable[[float], bool], places: int | None
) -> float | None:
    """Goes along the numbers from the first, which has not crossed, to the nearest round one that has."""
    pairs = (pair for pair in pairwise(numbers) if has_crossed(pair[1]))
    return next((bisected(variable, *pair, has_crossed, places) for pair in pairs), None)


def bisected(
    variable: Variable,
    outside: float,
    inside: float,
    has_crossed: Callable[[float], bool],
    places: int | None,
) -> float:
    """The round number nearest to `outside` that is on the side of `inside`."""
    finest = abs(inside - outside) * 1e-12
    while abs(inside - outside) > finest:
        middle = outside / 2 + inside / 2
        middle = _rounded(middle) if places is None else round(middle, places)
        if not min(outside, inside) < middle < max(outside, inside):
            break
        outside, inside = (outside, middle) if has_crossed(middle) else (middle, inside)
    if places is not None:
        return float(inside)
    whole = (math.ceil if inside > outside else math.floor)(inside)
    is_near = 0 < abs(whole - inside) <= _NEAR_ENOUGH * abs(inside) and allowed(variable, [whole])
    return float(whole if is_near and has_crossed(whole) else inside)
