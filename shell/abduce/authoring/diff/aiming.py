"""Guesses at answers that bring an edit into play. Nothing is trusted until it has been run."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, pairwise
from random import Random

from abduce.authoring.diff.boundaries import Samples
from abduce.authoring.diff.edits import Edits
from abduce.engine.case import Case
from abduce.engine.program import Program
from abduce.explain.counterfactual.choices import bound_in
from abduce.model.domains import Answer
from abduce.model.formulas import (
    AtLeast,
    Call,
    Compare,
    Condition,
    Conditional,
    Count,
    Formula,
    Holds,
    Is,
    Leaf,
    Read,
    Settled,
    leaves,
    parts_of,
)
from abduce.model.keys import keys_in
from abduce.model.rules import Clause

Guess = dict[str, Answer]
# A variable, and the condition under which it is found from what comes before it.
Step = tuple[str, Formula | None]
# Conditions worked back through in one guess.
_MOST_STEPS = 60
_MOST_SAMPLES = 40
# Named conditions that are looked into, one inside another, for a boundary.
_MOST_LETS = 3


class Aim:
    """For one version."""

    def __init__(
        self, program: Program, edits: Edits, samples: Mapping[str, Samples], random: Random
    ) -> None:
        self.program, self.model, self.samples, self.random = program, program.model, samples, random
        self.makers: dict[str, list[Clause]] = defaultdict(list)
        # For each variable, those found from it, each with the condition under which it is.
        self.readers: dict[str, list[Step]] = defaultdict(list)
        self.targets: list[Step] = []
        for rule in self.model.rules:
            for then in rule.conclusions:
                variable = self.model.variables[then.variable]
                self.makers[variable.name].append((rule, then))
                for leaf in leaves(*rule.conditions, then.expression):
                    self.readers[leaf.variable].append((variable.name, rule.condition))
                if (rule.place, variable.declared_name) in edits.rules:
                    self.targets.append((variable.name, rule.condition))
        for name, variable in self.model.variables.items():
            formula = variable.formula
            condition = formula if variable.type.is_condition else None
            for leaf in leaves(formula):
                self.readers[leaf.variable].append((name, _branch(formula, leaf) or condition))
            if gate := self.model.gate_of(name):
                self.readers[name].append((gate, self.model.variables[gate].formula))
            if variable.declared_name in edits.declarations:
                self.targets.append((name, condition))
                self.targets += ((name, each) for each in self._branches(formula))

    def _branches(self, formula: Formula | None) -> Iterator[Condition]:
        """The conditions for each way through the choices in a formula."""
        if isinstance(formula, Conditional):
            yield from (formula.condition, formula.condition.negation)
        for leaf in leaves(formula):
            if (variable := self.model.variables[leaf.variable]).anonymous:
                yield from self._branches(variable.formula)

    def affected(self) -> list[str]:
        """The variables that an edit could change."""
        found = list(dict.fromkeys(name for name, _ in self.targets))
        seen = set(found)
        for name in found:
            readers = dict.fromkeys(reader for reader, _ in self.readers[name] if reader not in seen)
            seen.update(readers)
            found += readers
        return found

    def guesses(self, background: Guess) -> Iterator[Guess]:
        """Answers that fire one edited rule, and some rules that lead from it towards a goal."""
        return self._along(self.random.choice(self.targets), background, self.random.random() < 0.3)

    def onwards(self, near: Guess, differing: list[str]) -> Iterator[Guess]:
        """Answers that carry the differences in a case one step further, or more."""
        steps = [step for name in differing for step in self.readers[name] if step[0] not in differing]
        return self._along(self.random.choice(steps or self.targets), near, is_sparing=True)

    def _along(self, start: Step, background: Guess, is_sparing: bool) -> Iterator[Guess]:
        """If sparing, it keeps each answer of the background that will do."""
        route = [start]
        while (readers := self.readers[route[-1][0]]) and len(route) < _MOST_STEPS:
            if self.random.random() > (0.6 if is_sparing else 0.9):
                break
            route.append(self.random.choice(readers))
        guess: Guess = {}
        self._meet(
            [condition for _, condition in route if condition], guess, background if is_sparing else {}
        )
        yield (guess := background | guess)
        if self.random.random() < 0.5:
            route = [start]
        formulas = [each for name, condition in route for each in (condition, *self._formulas(name)) if each]
        if calculated := [each for formula in formulas for each in self._calculated(formula)]:
            yield from self._at_boundary(self.random.choice(calculated), guess)

    def _formulas(self, name: str) -> list[Formula | None]:
        return [self.model.variables[name].formula, *(then.expression for _, then in self.makers[name])]

    def _meet(self, conditions: list[Formula], guess: Guess, kept: Guess) -> None:
        pending = conditions[::-1]
        for _ in range(_MOST_STEPS):
            if not pending:
                return
            formula = pending.pop()
            if isinstance(formula, Holds | Settled):
                pending.append(formula.part.negated_if(formula.negated))
                continue
            if isinstance(formula, AtLeast):
                pending += self.random.sample(formula.parts, max(0, min(formula.rank, len(formula.parts))))
                continue
            for path in dict.fromkeys(leaf.variable for leaf in leaves(formula)):
                if path in self.samples and not self.makers[path]:
                    self._answer(path, formula, guess, kept.get(path))
                else:
                    pending += self._causes(path, formula)

    def _answer(self, path: str, formula: Formula, guess: Guess, kept: Answer | None) -> None:
        variable, answers = self.model.variables[path], self.samples[path].answers
        if isinstance(formula, Is) and variable.type.values_stand_alone:
            said = dict(guess.get(path, answers[0]).cfs) | {formula.value: -1.0 if formula.negated else 1.0}
            guess[path] = Answer(tuple(said.items()))
            return
        if bound := bound_in(formula):
            answers = sorted(answers, key=lambda each: abs((each.number or 0) - bound[1]))[:5]
        elif isinstance(formula, Is) and not formula.negated:
            answers = [Answer(((formula.value, 1.0),))]
        tried = self.random.sample(answers, min(len(answers), _MOST_SAMPLES))
        tried = [each for each in (guess.get(path), kept, *tried) if each and self._admits(path, each)]
        fitting = (
            each
            for each in tried
            if isinstance(formula, Condition) and Case(self.program, {path: each}).degree(formula) > 0
        )
        if answer := next(chain(fitting, tried), None):
            guess[path] = answer

    def _admits(self, path: str, answer: Answer) -> bool:
        """The samples include those of the other version."""
        variable = self.model.variables[path]
        return variable.type.admits(variable, answer)

    def _causes(self, path: str, formula: Formula) -> list[Formula]:
        """What would give a variable that is worked out the value that a formula reads."""
        definition, clauses = self.model.variables[path].formula, self.makers[path]
        if isinstance(definition, Count):
            return [part if self.random.random() < 0.6 else part.negation for part in definition.parts]
        if isinstance(definition, Condition) and isinstance(formula, Is) and formula.negated:
            return [definition.negation]
        if definition:
            return [definition]
        if isinstance(formula, Is):
            clauses = [
                (rule, then)
                for rule, then in clauses
                if (formula.value in then.values and then.cf > 0) != formula.negated
            ]
        if not clauses:
            return []
        rule, then = self.random.choice(clauses)
        return list(filter(None, (rule.unless and rule.unless.negation, then.expression, rule.condition)))

    def _calculated(self, formula: Formula, depth: int = 0) -> Iterator[Compare]:
        """The comparisons whose boundary is not simply a constant for an answer."""
        if isinstance(formula, Compare):
            bound = bound_in(formula)
            if not (bound and bound[0] in self.samples):
                yield formula
        elif isinstance(formula, Call) and formula.function in ("min", "max"):
            yield from (Compare(">", *pair) for pair in pairwise(formula.operands))
        elif isinstance(formula, Read) and (variable := self.model.variables[formula.variable]).anonymous:
            yield from self._calculated(variable.formula, depth) if variable.formula else ()
        elif isinstance(formula, Is) and (definition := self.model.variables[formula.variable].formula):
            yield from self._calculated(definition, depth + 1) if depth < _MOST_LETS else ()
        for part in parts_of(formula):
            yield from self._calculated(part, depth)

    def _at_boundary(self, compare: Compare, guess: Guess) -> Iterator[Guess]:
        """Moves one number until the two sides of a comparison meet, by bisection."""
        behind = self.program.order(keys_in(self.model, compare))
        variables = [self.program.methods[key].variable for key in behind]
        movable = [each for each in variables if each.name in self.samples and each.type.is_quantity]
        if not movable:
            return
        variable = self.random.choice(movable)
        grid = 1 if variable.whole else self.random.choice((1, 100, 10_000))
        known = {
            path: answer
            for path, answer in guess.items()
            if path in self.model.variables and self._admits(path, answer)
        }
        side = partial(self._side, compare, known, variable.name, grid)
        numbers = [each.number for each in self.samples[variable.name].answers if each.number is not None]
        ends = sorted(self.random.sample(numbers, min(len(numbers), 6)) + numbers[:1] + numbers[-1:])
        sides = [(step, sign) for each in ends if not math.isnan(sign := side(step := round(each * grid)))]
        high = next((step for step, sign in sides if sign != sides[0][1]), None)
        if high is None:
            return
        low, start = sides[0]
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if side(middle) == start else (low, middle)
        # Most edits show well inside a condition, and some only at its edge.
        inside = (round(low * self.random.uniform(*span)) for span in ((0.5, 1), (1, 1.5)))
        steps = (*range(low - 1, high + 2), *(() if variable.type.is_date else inside))
        yield from (guess | {variable.name: Answer(number=step / grid)} for step in steps)

    def _side(self, compare: Compare, known: Guess, path: str, grid: int, step: int) -> float:
        case = Case(self.program, known | {path: Answer(number=step / grid)})
        gap = case.amount(compare.left).value - case.amount(compare.right).value
        return math.nan if math.isnan(gap) else float((gap > 0) - (gap < 0))


def _branch(formula: Formula | None, leaf: Leaf) -> Condition | None:
    """The condition under which a choice reads this, if only one of its branches does."""
    if not isinstance(formula, Conditional):
        return None
    in_then, in_else = (leaf in leaves(each) for each in (formula.then, formula.otherwise))
    return formula.condition.negated_if(in_else) if in_then != in_else else None
