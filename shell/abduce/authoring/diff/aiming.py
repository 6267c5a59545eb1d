"""Guesses at answers that bring an edit into play. Nothing is trusted until it has been run."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise
from random import Random

from abduce.authoring.diff.edits import Edits
from abduce.engine.case import Case
from abduce.engine.program import Program
from abduce.explain.backward import (
    Balance,
    Cause,
    Guesser,
    allowed,
    answers_stating,
    bound_in,
    first_crossing,
)
from abduce.model.domains import Answer
from abduce.model.formulas import (
    AtLeast,
    Call,
    Compare,
    Condition,
    Conditional,
    Count,
    Formula,
    Is,
    Leaf,
    Read,
    leaves,
    parts_of,
)

Guess = dict[str, Answer]
# A variable, and the condition under which it is found from what comes before it.
Step = tuple[str, Formula | None]
_MOST_SAMPLES = 40
# Named conditions that are looked into, one inside another, for a boundary.
_MOST_LETS = 3


class Aim(Guesser):
    """For one version. It chooses at random, so that many guesses come to try every way."""

    most_steps = 60

    def __init__(
        self, program: Program, edits: Edits, samples: Mapping[str, list[Answer]], random: Random
    ) -> None:
        super().__init__(program.model)
        self.program, self.samples, self.random = program, samples, random
        # For each variable, those found from it, each with the condition under which it is.
        self.readers: dict[str, list[Step]] = defaultdict(list)
        self.targets: list[Step] = []
        for rule in self.model.rules:
            for then in rule.conclusions:
                variable = self.model.variables[then.variable]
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
        while (readers := self.readers[route[-1][0]]) and len(route) < self.most_steps:
            if self.random.random() > (0.6 if is_sparing else 0.9):
                break
            route.append(self.random.choice(readers))
        guess: Guess = {}
        for path, formula in self.questions_behind([condition for _, condition in route if condition]):
            self._answer(path, formula, guess, background.get(path) if is_sparing else None)
        yield (guess := background | guess)
        if self.random.random() < 0.5:
            route = [start]
        formulas = [each for name, condition in route for each in (condition, *self._formulas(name)) if each]
        if calculated := [each for formula in formulas for each in self._calculated(formula)]:
            yield from self._at_boundary(self.random.choice(calculated), guess)

    def _formulas(self, name: str) -> list[Formula | None]:
        return [
            self.model.variables[name].formula,
            *(then.expression for _, then in self.model.clauses.get(name, ())),
        ]

    def is_question(self, name: str) -> bool:
        return name in self.samples and name not in self.model.clauses

    def choose_cause(self, causes: Sequence[Cause]) -> Iterable[Formula]:
        condition, exception, amount, _ = self.random.choice(causes)
        return filter(None, (exception and exception.negation, amount, condition))

    def choose_parts(self, whole: AtLeast | Count) -> Iterable[Formula]:
        if isinstance(whole, Count):
            return [part.negated_if(self.random.random() >= 0.6) for part in whole.parts]
        return self.random.sample(whole.parts, max(0, min(whole.rank, len(whole.parts))))

    def _answer(self, path: str, formula: Formula, guess: Guess, kept: Answer | None) -> None:
        variable, answers = self.model.variables[path], self.samples[path]
        if isinstance(formula, Is):
            signs = {formula.value: -1.0 if formula.negated else 1.0}
            if variable.type.values_stand_alone:
                (guess[path],) = answers_stating(variable, dict(guess.get(path, answers[0]).cfs) | signs)
                return
            answers = answers_stating(variable, signs)
        elif bound := bound_in(formula):
            answers = sorted(answers, key=lambda each: abs((each.number or 0) - bound[1]))[:5]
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
        """Moves one number until the two sides of a comparison meet, and a little each way from there."""
        known = {
            path: answer
            for path, answer in guess.items()
            if path in self.model.variables and self._admits(path, answer)
        }
        balance, random = Balance(self.program, compare, known), self.random
        if not (movable := [each for each in balance.quantities if each.name in self.samples]):
            return
        variable = random.choice(movable)
        places = 0 if variable.whole else random.choice((0, 2, 4))

        @cache
        def side(number: float) -> int | None:
            excess = balance.at(variable.name, number)[1]
            return None if math.isnan(excess) else (excess > 0) - (excess < 0)

        numbers = [
            round(each.number, places) for each in self.samples[variable.name] if each.number is not None
        ]
        ends = sorted(random.sample(numbers, min(len(numbers), 6)) + numbers[:1] + numbers[-1:])
        ends = [each for each in ends if side(each) is not None]
        edge = first_crossing(variable, ends, lambda number: side(number) != side(ends[0]), places)
        if edge is None:
            return
        tried = [edge + step / 10**places for step in (-2, -1, 0, 1)]
        if not variable.type.is_moment:
            # Most edits show well inside a condition, and some only at its edge.
            tried += [edge * random.uniform(*span) for span in ((0.5, 1), (1, 1.5))]
        for number in allowed(variable, (round(each, places) for each in tried)):
            yield guess | {variable.name: Answer(number=number)}


def _branch(formula: Formula | None, leaf: Leaf) -> Condition | None:
    """The condition under which a choice reads this, if only one of its branches does."""
    if not isinstance(formula, Conditional):
        return None
    in_then, in_else = (leaf in leaves(each) for each in (formula.then, formula.otherwise))
    return formula.condition.negated_if(in_else) if in_then != in_else else None
