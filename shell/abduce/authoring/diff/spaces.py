"""The cases that have a given number of instances, and guesses at those among them that differ."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from random import Random
from typing import NamedTuple

from abduce.authoring.diff.aiming import Aim, Guess
from abduce.authoring.diff.comparison import Comparison
from abduce.authoring.diff.results import is_same_belief
from abduce.engine.case import Case
from abduce.engine.results import leading, result_reads, shown_in
from abduce.explain.backward import (
    Landmarks,
    allowed,
    beside,
    decimals_in,
    formulas_in,
    marks_of,
    whole_numbers_around,
)
from abduce.maths.operations import INF
from abduce.model.domains import Answer
from abduce.model.formulas import Aggregate, Compare, Formula, Number, Read, parts_of
from abduce.model.instances import census, declared_name
from abduce.model.model import Model, lineage
from abduce.model.types.base import ValueType
from abduce.model.variables import Variable

_DOUBTS = (0.1, 0.25, 0.35, 0.5, 0.7, 0.9)
_DOUBLED_LEVELS, _MOST_INSTANCES, _MOST_SEEDS = 3, 30, 200
# An `any of` with more values has too many subsets to try.
_MOST_VALUES = 6
Cone = tuple[str, ...]


class Samples(NamedTuple):
    """Every declared value of a question, and both sides of each boundary in either version."""

    answers: list[Answer]
    # Whether every other firm answer is bound to act as one of these does.
    are_complete: bool


def _samples(declared: list[Variable], landmarks: Landmarks) -> Samples:
    """They are of the newer version's type."""
    name, type_ = declared[-1].declared_name, declared[-1].type
    variables = [each for each in declared if each.type is type_]
    values = list(dict.fromkeys(value for each in variables for value in each.values))
    items, are_complete = landmarks.items[name], name not in landmarks.measured
    if type_.is_quantity:
        are_complete &= not any(each.terms for each in variables)
        numbers = _numbers(variables, landmarks.bounds[name], spread=not are_complete)
        answers = [Answer(number=each) for each in numbers]
    elif type_.is_series:
        runs = [(a, *[b] * length) for a in values[:6] for b in values[:6] for length in (0, 1, 4)]
        answers, are_complete = [Answer(items=each) for each in (*items, *runs)], False
    elif type_.values_stand_alone:
        answers, are_complete = _subsets(values), len(values) <= _MOST_VALUES
    else:
        texts = [(each,) for (text,) in items * type_.is_text for each in (text, f"{text} x", f"x {text}")]
        answers = [one for each in variables for one in type_.answers_to_try(each, None, texts)]
        are_complete |= not type_.is_text
    return Samples(list(dict.fromkeys(answers)), are_complete and len(variables) == len(declared))


def _numbers(variables: list[Variable], bounds: list[float], spread: bool) -> list[float]:
    """Each mark, and a number in each stretch between the marks and beyond them."""
    type_ = variables[-1].type
    typical, is_whole = type_.typical(variables[-1]), all(each.whole for each in variables)
    ends = (end for each in variables for end in type_.stated_ends(each))
    corners = (mark for each in variables for term in each.terms for mark in marks_of(each, term))
    marks = sorted({*bounds, *ends, *corners}) or [typical[0]]
    if is_whole:
        numbers: list[float] = [each for mark in marks for each in whole_numbers_around(mark)]
    else:
        places = decimals_in(marks)
        numbers = [*marks, *(beside(*pair, places) for pair in [(marks[0], -INF), *pairwise([*marks, INF])])]
        if any(each.whole for each in variables):
            # Only one version takes a fraction.
            numbers += (math.floor(mark) + half for mark in marks for half in (-0.5, 0.5))
    if spread:
        middles = [a + (b - a) * share for a, b in pairwise(marks) for share in (0.25, 0.5, 0.75)]
        numbers += (round(each, 0 if is_whole else 2) for each in (*middles, *typical))
    return sorted({number for each in variables for number in allowed(each, numbers)})


def _subsets(values: list[str]) -> list[Answer]:
    sizes = range(len(values) + 1) if len(values) <= _MOST_VALUES else (0, 1, len(values))
    subsets = [set(subset) for size in sizes for subset in combinations(values, size)]
    return [Answer(tuple((each, 1.0 if each in subset else -1.0) for each in values)) for subset in subsets]


class Space:
    def __init__(self, comparison: Comparison, counts: Guess, random: Random) -> None:
        self.comparison, self.counts, self.random = comparison, counts, random
        self.programs, ends, shown, results = [], [], [], list[str]()
        requirements = []
        redeclared = comparison.edits.redeclared_questions
        for kb in comparison.versions:
            instances, program = kb.programs.instantiate(census(kb.model, counts))
            self.programs.append(program)
            routes = map(instances.route_to, comparison.goals_in(kb))
            goals = [path for route in routes for path, is_result in route if is_result]
            ends += [result_reads(program.model, goal) for goal in goals]
            results += (path for goal in goals for path in result_reads(program.model, goal))
            for path, variable in program.model.variables.items():
                is_requirement = variable.declared_name in kb.model.requirements
                requirements += [path] if is_requirement else []
                # These could make one version refuse a case, whether or not a goal needs them.
                ends += [[path]] if is_requirement or variable.declared_name in redeclared else []
                shown += [*variable.shown_in_question, *shown_in(variable.advice if is_requirement else ())]
        # For each result that depends on an edit, the questions that it depends on.
        cones = dict.fromkeys(self._questions(end) for end in ends if self._edited(end))
        required = [self._questions([path]) for path in requirements] if cones else []
        self.cones = [self._admitting(cone, required) for cone in cones]
        # The variables with edits that a result depends on.
        self.edited = self._edited([path for end in ends for path in end])
        # A question's wording is not compared case by case.
        self.has_unwatched_figures = bool(self._edited(shown) - redeclared)
        landmarks = Landmarks(formula for each in self.programs for formula in formulas_in(each.model))
        landmarks.measured.update(map(declared_name, results))
        self._constants: dict[ValueType, list[float]] = defaultdict(list)
        for constant in sorted(set(landmarks.constants), key=lambda each: each.value):
            self._constants[constant.type].append(constant.value)
        questions = dict.fromkeys(path for cone in self.cones for path in cone)
        self.samples = {path: _samples(self.declarations(path), landmarks) for path in questions}
        answers = {path: samples.answers for path, samples in self.samples.items()}
        aims = (Aim(each, comparison.edits, answers, random) for each in self.programs)
        self.aims = [aim for aim in aims if aim.targets]
        old, new = (each.model.variables for each in self.programs)
        affected = dict.fromkeys(path for aim in self.aims for path in aim.affected())
        self._watched = [path for path in affected if path in old and path in new]
        # A change of default shows only if the question has no answer.
        edited_parts = comparison.edits.declarations
        self._defaulted = {
            path for path in self.samples if "default" in edited_parts.get(declared_name(path), ())
        }
        # A case for each state of the affected variables, with those of them that differ in it.
        self._seeds: dict[object, tuple[Guess, list[str]]] = {}
        # The most that have differed in one case.
        self.spread = 0

    def declarations(self, path: str) -> list[Variable]:
        """The newer comes last."""
        return [each.model.variables[path] for each in self.programs if path in each.model.variables]

    def _behind(self, paths: Sequence[str]) -> Iterator[Variable]:
        return (each.methods[key].variable for each in self.programs for key in each.order(paths))

    def _edited(self, paths: Sequence[str]) -> set[str]:
        """The names behind these, in either version, that an edit bears on."""
        edits, names = self.comparison.edits, {each.declared_name for each in self._behind(paths)}
        # A posterior depends on the whole of its network.
        for kb in self.comparison.versions:
            names |= kb.model.tabled if names & kb.model.tabled else set()
        return names if edits.threshold else {name for name in names if name in edits.by_variable}

    def _questions(self, paths: Sequence[str]) -> Cone:
        behind = self._behind(paths)
        return tuple(sorted({each.name for each in behind if each.takes_answer and each.role != "context"}))

    def _admitting(self, cone: Cone, required: list[Cone]) -> Cone:
        """With what can make a `require` refuse its answers though nobody gave it: today, or a default."""
        bearing = {path for each in required if not set(each).isdisjoint(cone) for path in each}
        declared = (each.model.variables.get(path) for each in self.programs for path in bearing)
        return tuple(
            sorted({*cone, *(each.name for each in declared if each and (each.is_today or each.default))})
        )

    def learn(self, guess: Guess, old: Case, new: Case) -> None:
        """A case in which an edit has changed something is near to one in which it changes a result."""
        differing = [path for path in self._watched if not is_same_belief(old, new, path)]
        values = (leading(new, path)[0] for path in self._watched)
        state = *differing, *(each == 0 if isinstance(each, int | float) else str(each) for each in values)
        if state in self._seeds or len(self._seeds) < _MOST_SEEDS or len(differing) > self.spread:
            self._seeds[state] = guess, differing
        self.spread = max(self.spread, len(differing))

    def guesses(self) -> Iterator[Guess]:
        random = self.random
        while True:
            aim = random.choice(self.aims) if self.aims else None
            guesses: Iterable[Guess]
            if self._seeds and random.random() < 0.6:
                seed, differing = self._seed()
                guesses = [near := self._near(seed)]
                if aim and random.random() < 0.7:
                    guesses = aim.onwards(near, differing) if differing else aim.guesses(near)
            else:
                guesses = aim.guesses(self._background()) if aim else [self._background()]
            unasked = self._defaulted if random.random() < 0.5 else ()
            for each in guesses:
                guess = {path: answer for path, answer in each.items() if path not in unasked}
                yield self._doubted(guess) if random.random() < 0.15 else guess

    def _seed(self) -> tuple[Guess, list[str]]:
        """Most often one of those in which the edits have gone furthest, however few they are."""
        spreads = sorted({len(differing) for _, differing in self._seeds.values()}, reverse=True)
        (spread,) = self.random.choices(spreads, [0.5**rank for rank in range(len(spreads))])
        return self.random.choice([each for each in self._seeds.values() if len(each[1]) == spread])

    def _near(self, seed: Guess) -> Guess:
        amounts = {path: each.number for path, each in seed.items() if each.number and self._takes_zero(path)}
        way = self.random.random() if amounts else 1.0
        if way < 0.25:
            # While several amounts are large, no change to one of them brings a total within its limit.
            largest = sorted(amounts, key=lambda path: -abs(amounts[path]))[: self.random.randint(1, 6)]
            return seed | {path: Answer(number=0.0) for path in largest if self.random.random() < 0.7}
        if way < 0.5:
            # Rounding hides a small difference at most amounts.
            path = self.random.choice(list(amounts))
            return seed | {path: Answer(number=round(amounts[path] * self.random.uniform(0.7, 1.3), 0))}
        other = self._background()
        changed = self.random.sample(list(self.samples), min(len(self.samples), self.random.randrange(4)))
        kept = {path: answer for path, answer in (other | seed).items() if path not in changed}
        return kept | {path: other[path] for path in changed if path in other}

    def _takes_zero(self, path: str) -> bool:
        variable = self.declarations(path)[-1]
        return not variable.type.is_moment and variable.low <= 0 <= variable.high

    def _likely_amount(self, variable: Variable) -> Answer | None:
        """One of the size that the rules' own figures have, or a moment near to one that they name."""
        if not (constants := self._constants[variable.type]):
            return None
        constant = self.random.choice(constants)
        if variable.type.is_moment:
            amount = self.random.choice(list(variable.type.spread(variable, constant)))
        else:
            amount = constant * self.random.uniform(0, 2)
        return next((Answer(number=each) for each in allowed(variable, [round(amount, 0)])), None)

    def _background(self) -> Guess:
        """Answers to all, some or none of the questions. An answer that overrules rules is seldom given."""
        random, guess = self.random, {}
        # In a real case most amounts are nothing, and a total of many large ones is past every limit.
        share, zeros = random.choice((1.0, 1.0, 1.0, 1.0, 0.7, 0.0)), random.choice((0.0, 0.6, 0.9))
        for path, samples in self.samples.items():
            variable = self.declarations(path)[-1]
            chance = share if variable.asked_first else share / (3 if variable.is_today else 10)
            if not samples.answers or random.random() >= chance:
                continue
            guess[path] = random.choice(samples.answers)
            if variable.type.is_quantity and not samples.are_complete:
                if self._takes_zero(path) and random.random() < zeros:
                    guess[path] = Answer(number=0.0)
                elif random.random() < 0.5:
                    guess[path] = self._likely_amount(variable) or guess[path]
        return guess

    def _doubted(self, guess: Guess) -> Guess:
        old, new = (each.model.threshold for each in self.programs)
        doubts = _DOUBTS if old == new else (*_DOUBTS, *[max(old, new)] * 3)

        def weakened(path: str, answer: Answer) -> Answer:
            variable = self.declarations(path)[-1]
            if variable.type.values_are_rivals and self.random.random() < 0.25:
                # To rule a value out is not to give any of the others.
                return Answer(((self.random.choice(variable.values), -1.0),))
            doubt = self.random.choice((*doubts, *[1.0] * len(doubts)))
            is_single = len(answer.cfs) == 1
            return answer._replace(
                cfs=tuple((value, cf * doubt if is_single else cf) for value, cf in answer.cfs)
            )

        return {path: weakened(path, answer) for path, answer in guess.items()}


def populations(models: Sequence[Model]) -> Iterator[Guess]:
    """The numbers of instances to try: the usual ones, and then others for one context at a time."""
    yield _counts(models, {})
    for context in dict.fromkeys(name for model in models for name in model.contexts):
        marks = {round(mark) for model in models for mark in _compared_with_counts(model)}
        ranges = _ranges(models, context)
        marks |= {end for ends in ranges for end in ends} if len(set(ranges)) > 1 else set()
        for size in sorted({0, 1, 3, *(mark + step for mark in marks for step in (-1, 0, 1))} - {2}):
            if size <= _MOST_INSTANCES and any(low <= size <= high for low, high in ranges):
                yield _counts(models, {context: size})


def _ranges(models: Sequence[Model], context: str) -> list[tuple[int, int]]:
    counts = (model.variables[context] for model in models if context in model.contexts)
    return [(round(count.low), round(count.high)) for count in counts]


def _compared_with_counts(model: Model) -> Iterator[float]:
    def counts(formula: Formula) -> bool:
        if isinstance(formula, Aggregate):
            return formula.function == "count"
        return any(map(counts, parts_of(formula))) or (
            isinstance(formula, Read) and formula.variable in counters
        )

    counters = set(model.contexts)
    size = 0
    while size < len(counters):
        size = len(counters)
        counters |= {name for name, each in model.variables.items() if each.formula and counts(each.formula)}
    pending = list(formulas_in(model))
    while pending:
        formula = pending.pop()
        pending += parts_of(formula)
        if isinstance(formula, Compare) and counts(formula):
            yield from (each.value for each in parts_of(formula) if isinstance(each, Number))


def _counts(models: Sequence[Model], chosen: dict[str, int]) -> Guess:
    """Two instances of each context tell `some` from `every`. Deep ones get one, or they would multiply."""
    counts: Guess = {}
    for model in models:
        for context in model.contexts:
            parents = [""]
            for depth, name in enumerate(lineage(model.contexts, context)):
                lows, highs = zip(*_ranges(models, name), strict=True)
                size = chosen.get(name, min(max(2 if depth < _DOUBLED_LEVELS else 1, *lows), *highs))
                counts |= {path + name: Answer(number=float(size)) for path in parents}
                parents = [f"{path}{name}[{index + 1}]." for path in parents for index in range(size)]
    return counts
