"""Inputs for which no fuzzy rule fires."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, finding
from abduce.authoring.lint.premises import Band, Conjunction
from abduce.authoring.lint.survey import Survey, is_fuzzy
from abduce.maths.operations import FLOATS
from abduce.maths.shapes import corners, landmarks, membership
from abduce.model.domains import Answer
from abduce.model.formulas import Fuzzy, Read
from abduce.model.ranges import NumberRange
from abduce.model.variables import Variable
from abduce.wording.names import listing

_MAX_STEPS = 200_000


def check_fuzzy(survey: Survey, examples: Examples) -> Iterator[Finding]:
    for variable, clauses in survey.concluded():
        if not is_fuzzy(variable) or variable.default or variable.askable:
            continue
        numbers = _uncovered(survey, list({way for clause in clauses for way in clause.premise}))
        if numbers:
            types = {name: survey.model.variables[name].type for name in numbers}
            inputs = listing(
                [f"`{name}` = {types[name].write_amount(numbers[name])}" for name in numbers], "and"
            )
            given = {name: Answer(number=number) for name, number in numbers.items()}
            rules = [clause.rule for clause in clauses]
            example = examples.showing(variable, [frozenset()], untrue=rules, given=given)
            reason = f"no rule for `{variable.name}` fires when {inputs}, so it is unknown there"
            fix = "Widen a term, add a rule, or give it a `default`."
            yield finding("fuzzy-gap", variable.place, reason, fix, example)


def _uncovered(survey: Survey, ways: list[Conjunction]) -> dict[str, float]:
    """Numbers to answer that rule out every way. Any other condition is taken to be true.

    A set of ways is a bit mask here.
    """
    readers: dict[str, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for index, way in enumerate(ways):
        for literal in way:
            match survey.logic.atoms[abs(literal)]:
                case Fuzzy(name) | Band(Read(name)) if survey.model.variables[name].askable:
                    readers[name][literal] |= 1 << index
    names = sorted(readers, key=lambda name: survey.model.variables[name].place.start)
    choices = [_choices(survey, survey.model.variables[name], readers[name]) for name in names]
    # What the inputs from each one on could rule out between them.
    removable = [0] * (len(names) + 1)
    for depth in reversed(range(len(names))):
        removable[depth] = removable[depth + 1]
        for removed in choices[depth]:
            removable[depth] |= removed
    pending: list[tuple[int, tuple[float, ...]]] = [((1 << len(ways)) - 1, ())]
    seen: set[tuple[int, int]] = set()
    while pending and len(seen) < _MAX_STEPS:
        alive, numbers = pending.pop()
        if (depth := len(numbers)) == len(names):
            return {} if alive else dict(zip(names, numbers, strict=True))
        for removed, number in reversed(choices[depth].items()):
            left = alive & ~removed
            if not left & ~removable[depth + 1] and (depth, left) not in seen:
                seen.add((depth, left))
                pending.append((left, (*numbers, number)))
    return {}


def _choices(survey: Survey, variable: Variable, readers: dict[int, int]) -> dict[int, float]:
    """For each set of ways that one number rules out, such a number. Those between the corners come first."""
    atoms = {literal: survey.logic.atoms[abs(literal)] for literal in readers}
    ends = [end[0] for atom in atoms.values() if isinstance(atom, Band) for end in atom.span]
    # The tail of a curve comes to 0 only very far out, which matters only if the range goes that far.
    has_range = math.isfinite(variable.high)
    shapes = {term: shape for term, shape in variable.terms.items() if has_range or corners(shape)}
    ends += [x for shape in shapes.values() for x in landmarks(shape)]
    marks = sorted(filter(math.isfinite, {*ends, variable.low, variable.high})) or [0.0]
    inner = [NumberRange((low, 1), (high, -1)).sample() for low, high in pairwise(marks)]
    # Without a declared range, nothing says that the inputs go as far as the outermost corners.
    outer = marks if has_range or len(marks) == 1 else marks[1:-1]
    possible = NumberRange.closed(variable.low, variable.high)
    numbers = [x for x in (*inner, *outer) if possible.has(x) and not (variable.whole and x % 1)]
    removed = [0] * len(numbers)
    for literal, atom in atoms.items():
        if isinstance(atom, Band):
            are_false = [not atom.span.has(number) for number in numbers]
        elif isinstance(atom, Fuzzy) and (shape := shapes.get(atom.term)):
            are_false = [degree == (literal < 0) for degree in map(membership(shape, FLOATS), numbers)]
        else:
            continue
        removed = [
            ways | readers[literal] * is_false for ways, is_false in zip(removed, are_false, strict=True)
        ]
    choices: dict[int, float] = {}
    for ways, number in zip(removed, numbers, strict=True):
        choices.setdefault(ways, number)
    return choices
