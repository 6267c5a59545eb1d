"""Readings of Markov models: `likelihood`, `log-likelihood`, `path`, `state` and `best`."""

import math
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, Notice
from abduce.engine.intervals import Influence, Subgoal
from abduce.engine.method import Finder, Method
from abduce.maths.decimals import inexact
from abduce.maths.logarithms import Array
from abduce.maths.markov import (
    HiddenMarkovModel,
    HigherOrderChain,
    MarkovChain,
    MarkovModel,
    Numbers,
    recognise,
)
from abduce.maths.operations import FLOATS, INF, NAN, NUMBER_TOLERANCE, Operations
from abduce.model.beliefs import (
    UNDECIDED,
    Belief,
    Degrees,
    Quantity,
    State,
    Symbols,
    exactly,
)
from abduce.model.distributions import Markov
from abduce.model.formulas import Reading
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases
from abduce.wording.figures import show_number
from abduce.wording.language import Language


class Process:
    """A Markov model, and the sequence that it is said to have given."""

    def __init__(self, markov: Markov, positions: dict[str, int]) -> None:
        self.markov = markov
        self.name = declared_name(markov.name)
        self._positions = positions

    @cached_property
    def calculus(self) -> MarkovModel:
        markov = self.markov
        if markov.longer:
            return HigherOrderChain(markov.start, markov.transitions, markov.longer)
        if markov.emissions is None:
            return MarkovChain(markov.start, markov.transitions)
        return HiddenMarkovModel(markov.start, markov.transitions, markov.emissions)

    def symbols(self, state: State) -> Numbers:
        items = state[self.markov.sequence].items
        return np.fromiter(_looked_up(self._positions, items), np.intp, len(items))

    def log_likelihood(self, state: State) -> float:
        return self.calculus.log_likelihood(self.symbols(state))

    def obstacle(self, state: State, language: Language) -> str:
        """For an impossible sequence, the item at which it becomes so."""
        symbols, items = self.symbols(state), state[self.markov.sequence].items
        at = bisect_left(
            range(len(symbols)),
            True,
            key=lambda end: self.calculus.log_likelihood(symbols[: end + 1]) == -INF,
        )
        words = {"model": self.name, "item": items[at]}
        if not at:
            return language.say("{model} cannot give {item} first", **words)
        words |= {"position": language.number(at + 1), "previous": items[at - 1]}
        return language.say("{model} cannot give {item} as item {position}, after {previous}", **words)


class MarkovReading(Method):
    def __init__(self, model: Model, variable: Variable) -> None:
        super().__init__(model, variable)
        assert isinstance(variable.formula, Reading)
        self.reading = variable.formula
        markovs = [model.markovs[name] for name in self.reading.models]
        self.processes = [Process(markov, model.positions[markov.sequence]) for markov in markovs]
        self.sequences = list(dict.fromkeys(markov.sequence for markov in markovs))

    def compile(self, compiler: Compiler) -> Finder:
        nothing = self.variable.type.unknown(len(self.values), UNDECIDED)
        find_steps = compiler.amount(self.reading.steps)

        def find(state: State) -> Belief:
            if self.lacking(state) or not self._reaches(state, steps := find_steps(state).value):
                return nothing
            return self._read(state, round(steps)) or nothing

        return find

    def is_faulty(self, ops: Operations, belief: Any) -> bool:
        return bool(belief.origin == UNDECIDED)

    def lacking(self, state: State) -> list[str]:
        return [name for name in self.sequences if state[name].items is None]

    def _reaches(self, state: State, steps: float) -> bool:
        """Whether there is a state so many steps from the last."""
        process = self.processes[0]
        earliest = min(0, 1 - len(state[process.markov.sequence].items))
        return _is_whole(steps) and earliest <= round(steps) <= process.calculus.farthest

    def _read(self, state: State, steps: int) -> Belief | None:
        """None if the sequence is impossible."""
        process = self.processes[0]
        match self.reading.function:
            case "best":
                logs = [each.log_likelihood(state) for each in self.processes]
                return _distribution(recognise(logs, [each.markov.prior for each in self.processes]))
            case "state":
                return _distribution(process.calculus.state(process.symbols(state), steps))
            case "path":
                path = process.calculus.path(process.symbols(state))
                return path and Symbols(_looked_up(process.markov.states, path.states))
        logarithm = process.log_likelihood(state)
        if self.reading.function == "log-likelihood":
            return exactly(FLOATS, inexact(FLOATS, logarithm)) if logarithm > -INF else None
        if logarithm > -INF and math.exp(logarithm) < sys.float_info.min:
            # It is not 0, which would mean impossible. The range still decides `likelihood(m) < 0.001`.
            return Quantity(NAN, 0.0, sys.float_info.min, 1.0)
        return exactly(FLOATS, inexact(FLOATS, math.exp(logarithm)))

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        if all(name in bounds.open for name in self.lacking(bounds.case.state)):
            yield from super().needs(bounds, subgoal)

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        name, belief, state = self.variable.name, case.belief(self.key), case.state
        if self.lacking(state) or self.variable.type.is_known(FLOATS, belief, 0.0):
            return
        language, steps = self.model.language, case.amount(self.reading.steps).value
        if math.isnan(steps):
            yield from case.faults(self.variable, [self.reading.steps])
        elif not self._reaches(state, steps):
            yield Notice("arithmetic", name, self._out_of_reach(state, steps))
        elif self.reading.function == "likelihood":
            message = language.say(
                "{label} is above 0, but too small to hold; use log-likelihood({model})",
                label=Phrases(case.model).label(name),
                model=self.processes[0].name,
            )
            yield Notice("arithmetic", name, message)
        else:
            yield Notice("impossible", self.sequences[0], self._impossibility(state))

    def _out_of_reach(self, state: State, steps: float) -> str:
        language, phrases, sequence = self.model.language, Phrases(self.model), self.sequences[0]
        words = {
            "label": phrases.label(self.variable.name),
            "steps": language.figure(show_number(abs(steps))),
        }
        if not _is_whole(steps):
            return language.say(
                "{label}: the number of steps must be a whole number, and not {steps}", **words
            )
        if steps > 0:
            most = language.number(self.processes[0].calculus.farthest)
            return language.say(
                "{label}: this chain looks at most {most} steps ahead, and not {steps}", most=most, **words
            )
        return language.plural(
            "{label}: {sequence} has {count} item, which is too few to go back {steps}",
            "{label}: {sequence} has {count} items, which is too few to go back {steps}",
            len(state[sequence].items),
            sequence=phrases.label(sequence),
            **words,
        )

    def _impossibility(self, state: State) -> str:
        language = self.model.language
        causes = [
            each.obstacle(state, language)
            if each.log_likelihood(state) == -INF
            else language.say("{model} has the prior 0", model=each.name)
            for each in self.processes[:3]
        ]
        return language.say(
            "{sequence} has probability 0: {causes}",
            sequence=Phrases(self.model).label(self.sequences[0]),
            causes="; ".join([*causes, "…"] if self.processes[3:] else causes),
        )


def _looked_up(table: Any, keys: Sequence[Any]) -> tuple[Any, ...]:
    # Twice as fast as a loop, but it gives a tuple only for two keys or more.
    return itemgetter(*keys)(table) if len(keys) > 1 else tuple(table[key] for key in keys)


def _is_whole(steps: float) -> bool:
    return math.isfinite(steps) and math.isclose(steps, round(steps), rel_tol=NUMBER_TOLERANCE)


def _distribution(shares: Array) -> Degrees | None:
    if np.isnan(shares).any():
        return None
    return Degrees(shares.tolist(), (1 - shares).tolist(), probable=True)
