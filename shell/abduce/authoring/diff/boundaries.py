"""The answers worth trying: every declared value, and both sides of each boundary in either version."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import combinations, pairwise
from random import Random
from typing import NamedTuple

from abduce.explain.counterfactual.choices import bound_in
from abduce.maths.dates import FIRST_DAY, LAST_DAY
from abduce.maths.operations import INF
from abduce.maths.shapes import landmarks
from abduce.model.domains import Answer
from abduce.model.formulas import Formula, Fuzzy, Number, Read, SequenceIs, TextMatch, parts_of
from abduce.model.model import Model
from abduce.model.variables import Variable

# An `any of` with more values has too many subsets to try.
_MOST_VALUES = 6
_ROUND_NUMBERS = (0, 1, 2, 5, 7.25, 10, 30, 100, 1000, 10_000, 100_000, 10_000_000, -1, -100)
_DAYS_AWAY = (*range(-7, 2), -31, -100, -400, -2000, -10_000, -36_525, 31, 400)


class Samples(NamedTuple):
    answers: list[Answer]
    # Whether every other firm answer is bound to act as one of these does.
    are_complete: bool


def formulas_in(model: Model) -> Iterator[Formula]:
    for rule in model.rules:
        yield from rule.conditions
        yield from filter(None, (conclusion.expression for conclusion in rule.conclusions))
    yield from filter(None, (variable.formula for variable in model.variables.values()))


class Boundaries:
    def __init__(self, models: Sequence[Model], goals: Sequence[str]) -> None:
        self._models = models
        self._bounds: dict[str, set[float]] = defaultdict(set)
        # The sequences and the texts that each variable is compared with.
        self._items: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        # The variables whose amount matters, and not only which side of some constants it is on.
        self._measured = set(goals)
        figures = set[Number]()
        pending = [formula for model in models for formula in formulas_in(model)]
        while pending:
            formula = pending.pop()
            if bound := bound_in(formula):
                self._bounds[bound[0]].add(bound[1])
                figures.update(each for each in parts_of(formula) if isinstance(each, Number))
            elif isinstance(formula, Number):
                figures.add(formula)
            elif isinstance(formula, Read | Fuzzy):
                self._measured.add(formula.variable)
            elif isinstance(formula, SequenceIs):
                self._items[formula.variable].append(formula.items)
            elif isinstance(formula, TextMatch) and isinstance(pattern := formula.pattern, str):
                path = formula.subject.variable
                self._items[path] += [(pattern,), (f"{pattern} x",), (f"x {pattern}",)]
                # Texts can be searched for several parts, in more combinations than these.
                self._measured.update([] if formula.relation == "=" else [path])
            else:
                pending += parts_of(formula)
        self._days = sorted(each.value for each in figures if each.type.is_date)
        self._figures = sorted(each.value for each in figures if not each.type.is_date)

    def likely_amount(self, variable: Variable, random: Random) -> Answer | None:
        """One of the size that the rules' own figures have."""
        if variable.type.is_date and self._days:
            amount = random.choice(self._days) + random.choice(_DAYS_AWAY)
        elif not variable.type.is_date and self._figures:
            amount = round(random.choice(self._figures) * random.uniform(0, 2), 0)
        else:
            return None
        is_allowed = math.isfinite(amount) and variable.low <= amount <= variable.high
        return Answer(number=amount) if is_allowed else None

    def declarations(self, path: str) -> list[Variable]:
        """The newer comes last."""
        return [model.variables[path] for model in self._models if path in model.variables]

    def samples(self, path: str) -> Samples:
        """They are of the newer version's type."""
        declared = self.declarations(path)
        type_ = declared[-1].type
        variables = [each for each in declared if each.type is type_]
        values = list(dict.fromkeys(value for each in variables for value in each.values))
        are_complete = path not in self._measured
        if type_.is_quantity:
            are_complete &= not any(each.terms for each in variables)
            answers = [Answer(number=each) for each in self._numbers(variables, spread=not are_complete)]
        elif type_.is_series:
            runs = [(a, *[b] * length) for a in values[:6] for b in values[:6] for length in (0, 1, 4)]
            answers, are_complete = [Answer(items=each) for each in (*self._items[path], *runs)], False
        elif type_.values_stand_alone:
            answers, are_complete = _subsets(values), len(values) <= _MOST_VALUES
        else:
            answers = [
                one for each in variables for one in type_.answers_to_try(each, None, self._items[path])
            ]
            are_complete |= not type_.is_text
        return Samples(list(dict.fromkeys(answers)), are_complete and len(variables) == len(declared))

    def _numbers(self, variables: list[Variable], spread: bool) -> list[float]:
        """Each mark, and a number close to it on each side that comes before the next mark."""
        is_date = variables[0].type.is_date
        low, high = min(each.low for each in variables), max(each.high for each in variables)
        origin, unlimited = (date.today().toordinal(), {FIRST_DAY, LAST_DAY}) if is_date else (0, {-INF, INF})
        marks = {end for each in variables for end in (each.low, each.high)} - unlimited
        marks.update(origin for each in variables if each.from_today or each.to_today)
        marks.update(self._bounds[variables[0].name])
        marks.update(mark for each in variables for term in each.terms.values() for mark in landmarks(term))
        named = sorted(filter(math.isfinite, marks)) or [float(origin)]
        is_whole = all(each.whole for each in variables)
        numbers = _beside_whole(named) if is_whole else _beside(named)
        if not is_whole and any(each.whole for each in variables):
            # Only one version takes a fraction.
            numbers.update(math.floor(mark) + half for mark in named for half in (-0.5, 0.5))
        if spread:
            middles = [a + (b - a) * share for a, b in pairwise(named) for share in (0.25, 0.5, 0.75)]
            further = [origin + each for each in (_DAYS_AWAY if is_date else _ROUND_NUMBERS)]
            numbers.update(float(round(each, 0 if is_whole else 2)) for each in (*middles, *further))
        return sorted(each for each in numbers if low <= each <= high and math.isfinite(each))


def _beside_whole(marks: list[float]) -> set[float]:
    return {float(each) for mark in marks for each in range(math.ceil(mark) - 1, math.floor(mark) + 2)}


def _beside(marks: list[float]) -> set[float]:
    places = max(map(_decimals, marks))
    numbers = {*marks, round(marks[0] - 10.0**-places, places)}
    for mark, following in pairwise([*marks, INF]):
        above = round(mark + 10.0**-places, places)
        numbers.add(above if mark < above < following else mark / 2 + following / 2)
    return numbers


def _subsets(values: list[str]) -> list[Answer]:
    sizes = range(len(values) + 1) if len(values) <= _MOST_VALUES else (0, 1, len(values))
    subsets = [set(subset) for size in sizes for subset in combinations(values, size)]
    return [Answer(tuple((each, 1.0 if each in subset else -1.0) for each in values)) for subset in subsets]


def _decimals(number: float) -> int:
    return max(0, -int(Decimal(repr(number)).normalize().as_tuple().exponent))
