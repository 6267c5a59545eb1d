"""Looks for cases that the versions decide differently, or shows that there are none."""

import math
from collections.abc import Iterator
from itertools import islice, product
from random import Random
from typing import Literal, NamedTuple

from abduce.authoring.diff.aiming import Guess
from abduce.authoring.diff.comparison import Change, Comparison, Run
from abduce.authoring.diff.edits import Edit
from abduce.authoring.diff.results import is_same_value
from abduce.authoring.diff.spaces import Space, populations
from abduce.engine.inquiry import Inquiry, with_today
from abduce.language.writing import write_answer
from abduce.model.domains import Answer
from abduce.model.instances import declared_name
from abduce.model.variables import Variable

# A search makes as many runs as come to this many rules, within these limits.
_RULES_RUN, _FEWEST_RUNS, _MOST_RUNS = 1_000_000, 200, 20_000
# Guesses are aimed, so they need fewer runs than trying everything does.
_GUESSES = 0.2
_MOST_EXAMPLES, _MOST_SPACES = 20, 40
# Guesses in a row with the same numbers of instances.
_TURN = 20


class Example(NamedTuple):
    answers: dict[str, str]
    change: Change


class Findings(NamedTuple):
    tried: int
    # One for each goal, set of edits and kind of change.
    examples: list[Example]
    # Why no case differs: the goals rest on no edit, or every kind of firm or unknown answer was tried.
    proof: Literal["unedited", "exhausted"] | None
    # The edits that may change a result, though no case was found in which they do.
    unexplained: tuple[Edit, ...] = ()


class Search:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.random = comparison, Random(0)
        models = [kb.model for kb in comparison.versions]
        # An example that left the date open would not last.
        self.today = {name: day for model in models for name, day in with_today(model, {}).items() if day}
        self.populations = islice(populations(models), _MOST_SPACES)
        self.space = Space(comparison, next(self.populations), self.random)
        rules = sum(len(each.model.rules) + len(each.methods) for each in self.space.programs)
        self.budget = max(_FEWEST_RUNS, min(_MOST_RUNS, _RULES_RUN // rules))
        self.tried: set[frozenset[tuple[str, Answer]]] = set()
        self.examples: dict[object, Example] = {}
        edits = comparison.edits
        behind = (
            edit for name, own in edits.by_variable.items() if name in self.space.edited for edit in own
        )
        # Those that a result depends on, and that no example is blamed on so far.
        self.unexplained = dict.fromkeys([*behind, *filter(None, [edits.threshold])])

    def findings(self) -> Findings:
        space = self.space
        if not space.cones:
            return Findings(0, [], None if space.has_unwatched_figures else "unedited")
        is_exhausted = self._try_everything() and not space.counts
        is_exhausted &= all(each.are_complete for each in space.samples.values())
        if not (is_exhausted and self.examples):
            self._guess(is_persistent=not is_exhausted)
        examples = sorted(self.examples.values(), key=lambda each: len(each.change.edits))
        is_proved = is_exhausted and not examples and not space.has_unwatched_figures
        is_settled = is_proved or len(examples) >= _MOST_EXAMPLES or (is_exhausted and bool(examples))
        unexplained = () if is_settled else tuple(self.unexplained)
        return Findings(len(self.tried), examples, "exhausted" if is_proved else None, unexplained)

    def _try_everything(self) -> bool:
        """Unless there is too much."""
        samples, cones = self.space.samples, self.space.cones
        # Trying all the answers for one goal also tries all those for a goal that needs fewer.
        cones = [cone for cone in cones if not any(set(cone) < set(other) for other in cones)]
        if sum(math.prod(len(samples[path].answers) + 1 for path in cone) for cone in cones) > self.budget:
            return False
        for cone in cones:
            for answers in product(*([*samples[path].answers, None] for path in cone)):
                self._try({path: each for path, each in zip(cone, answers, strict=True) if each})
        return True

    def _guess(self, is_persistent: bool) -> None:
        """If persistent, it goes on to the end of the budget while an edit has no example."""
        usual = max(_FEWEST_RUNS, round(self.budget * _GUESSES))
        most = usual + (self.budget - len(self.tried) if is_persistent else 0)
        for made, guess in enumerate(islice(self._guesses(), most)):
            if len(self.examples) >= _MOST_EXAMPLES or (made >= usual and not self.unexplained):
                return
            match self._try(guess):
                case [Inquiry() as old, Inquiry() as new]:
                    self.space.learn(guess, old.case, new.case)

    def _guesses(self) -> Iterator[Guess]:
        """Each space has a turn, and then those in which the edits have done most have most."""
        spaces = {self.space: self.space.guesses()}
        while True:
            yield from islice(spaces[self.space], _TURN)
            if counts := next(self.populations, None):
                self.space = Space(self.comparison, counts, self.random)
                spaces[self.space] = self.space.guesses()
            else:
                # Small cases are quicker to run, and to read.
                weights = [(9 if each.spread else 1) / (2 + len(each.samples)) for each in spaces]
                (self.space,) = self.random.choices(list(spaces), weights)

    def _whole(self, guess: Guess) -> Guess:
        return self.space.counts | self.today | guess

    def _declared(self, answers: Guess) -> Iterator[tuple[str, Variable, Answer]]:
        """Each answer, with a declaration that it fits."""
        for path, answer in answers.items():
            variables = self.space.declarations(path)
            fitting = [each for each in variables if dict(answer.cfs).keys() <= set(each.values)]
            yield path, (fitting or variables)[-1], answer

    def _typed(self, guess: Guess) -> dict[str, str]:
        declared = self._declared(self._whole(guess))
        return {path: write_answer(variable, answer) for path, variable, answer in declared}

    def _saved(self, answers: Guess) -> dict[str, object]:
        """As a case file would have them, so that each version reads them itself, whatever its language."""
        return {path: each.type.to_json(each, answer) for path, each, answer in self._declared(answers)}

    def _try(self, guess: Guess) -> list[Run]:
        identity = frozenset((self.space.counts | guess).items())
        if identity in self.tried or len(self.examples) >= _MOST_EXAMPLES:
            return []
        self.tried.add(identity)
        runs = self.comparison.runs(self._saved(self._whole(guess)))
        for change in self.comparison.changes(*runs):
            if _kind(change) not in self.examples and len(self.examples) < _MOST_EXAMPLES:
                self.examples[_kind(change)] = self._shortened(guess, change, runs)
                for edit in change.edits:
                    self.unexplained.pop(edit, None)
        return runs

    def _position(self, path: str) -> int:
        return self.space.declarations(path)[-1].place.start

    def _shortened(self, guess: Guess, change: Change, runs: list[Run]) -> Example:
        """Leaves out each answer that the change does not need, or else its doubt."""
        runs = [_for_one_goal(run, change.advised or change.goal) for run in runs]
        for path, answer in list(guess.items()):
            fewer = dict(guess)
            del fewer[path]
            firm = answer._replace(cfs=tuple((value, math.copysign(1, cf)) for value, cf in answer.cfs))
            for simpler in [fewer] if firm == answer else [fewer, guess | {path: firm}]:
                old, new = self._reruns(runs, path, self._whole(simpler))
                if self.comparison.changed_goals(old, new).get(change.goal) == change.advised:
                    alike = self.comparison.change(old, new, change.goal, change.advised)
                    if _kind(alike) == _kind(change):
                        guess, change, runs = simpler, alike, [old, new]
                        break
        guess = {path: guess[path] for path in sorted(guess, key=self._position)}
        return Example(self._typed(guess), change)

    def _reruns(self, runs: list[Run], path: str, answers: Guess) -> list[Run]:
        """The answers differ from those of the runs for one question."""
        match runs:
            case [Inquiry() as old, Inquiry() as new]:
                changed = {path: answers[path]} if path in answers else {}
                return self.comparison.reruns((old, new), path, self._saved(changed))
        return self.comparison.runs(self._saved(answers))


def _for_one_goal(run: Run, path: str) -> Run:
    if isinstance(run, str):
        return run
    goals = (goal for goal in run.declared_goals if declared_name(goal) == declared_name(path))
    return Inquiry(run.programs, run.stated, tuple(goals))


def _kind(change: Change) -> object:
    old, new = change.old, change.new
    if old.refusal or new.refusal:
        return bool(old.refusal), (old.refusal or new.refusal).partition(":")[0]
    unknown = old.result.value is None, new.result.value is None
    return (
        declared_name(change.goal),
        change.edits,
        unknown,
        is_same_value(old.result.value, new.result.value),
    )
