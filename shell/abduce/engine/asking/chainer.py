"""The backward chainer. It never prompts: it says which questions are open, and how it came to each.

To find out a goal it tries the rules that conclude it. The parts of their premises become subgoals, which it
finds out in the same way, depth first. The first variable that it comes to ask is the next question.
`BeliefBounds.find_out` takes one such step, and `Walk` keeps the stack, so that a chain can be of any length.
"""

import itertools
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from abduce.engine.asking.belief_bounds import ASK, BeliefBounds
from abduce.engine.intervals import Influence, Subgoal
from abduce.engine.method import Method
from abduce.wording.language import Message

# A shorter chain is as quickly walked again.
SHORTEST_RESUMED = 16


class Link(NamedTuple):
    """One step from a goal towards a question: a belief that is wanted, and what it needs."""

    method: Method
    need: Influence


class _Frame(NamedTuple):
    method: Method
    subgoal: Subgoal
    needs: Iterator[Influence]
    # How many subgoals had been followed when it was reached, its own included.
    turn: int


class Walk:
    """A depth-first search for questions. After an answer it goes on from the first change."""

    def __init__(self, bounds: BeliefBounds, any_order: bool = False, waits: bool = True) -> None:
        """If it `waits`, a question comes after those that give the values that it shows."""
        self._bounds, self._any_order, self._waits = bounds, any_order, waits
        self._followed: dict[Subgoal, None] = {}
        self._first_turns: dict[str, int] = {}
        self._found: set[str] = set()
        self._pending: list[_Frame] = []
        self._chain: list[Link] = []

    def questions(self, goals: Iterable[str]) -> Iterator[list[Link]]:
        yield from self._descend()
        for goal in goals:
            self._bounds.settle(goal)
            if goal in self._bounds.open:
                self._enter(Subgoal(goal))
                yield from self._descend()

    def _enter(self, subgoal: Subgoal) -> None:
        bounds, turn = self._bounds, len(self._followed)
        needs = bounds.find_out(subgoal._replace(any_order=True) if self._any_order else subgoal)
        self._first_turns.setdefault(subgoal.key, turn)
        self._pending.append(_Frame(bounds.program.methods[subgoal.key], subgoal, needs, turn))

    def _descend(self) -> Iterator[list[Link]]:
        """Follows each need in turn, and stops at each question."""
        bounds, pending, chain, followed = self._bounds, self._pending, self._chain, self._followed
        while pending:
            method, _, needs, _ = frame = pending[-1]
            del chain[len(pending) - 1 :]
            need = next(needs, None)
            if need is None:
                pending.pop()
            elif need is not ASK:
                if (subgoal := subgoal_for(need, bounds.model.threshold)) not in followed:
                    followed[subgoal] = None
                    chain.append(Link(method, need))
                    self._enter(subgoal)
            elif self._waits and (first := _shown_and_open(bounds, method, followed)):
                pending[-1] = frame._replace(needs=itertools.chain(first, [ASK], needs))
            elif method.variable.name not in self._found:
                self._found.add(method.variable.name)
                chain.append(Link(method, ASK))
                yield chain

    def rewind(self) -> bool:
        """Goes back to where it first met a belief that has been revised. False if it must start again."""
        bounds, pending, first_turns = self._bounds, self._pending, self._first_turns
        if len(self._found) != 1 or len(pending) < SHORTEST_RESUMED:
            return False
        bounds.settle(pending[0].subgoal.key)
        turn = min((first_turns[key] for key in bounds.revised if key in first_turns), default=0)
        if turn <= pending[0].turn:
            return False
        while pending[-1].turn > turn:
            pending.pop()
        frame = pending.pop()
        while len(self._followed) > frame.turn:
            self._followed.popitem()
        while first_turns[next(reversed(first_turns))] > frame.turn:
            first_turns.popitem()
        self._found.clear()
        self._enter(frame.subgoal)
        return True


def open_questions(
    bounds: BeliefBounds, goals: Iterable[str], any_order: bool = False
) -> Iterator[list[Link]]:
    """The chain from a goal to each question that could change one, in the order to ask them.

    `any_order` spares the work of ranking them. The same list is yielded each time, so copy it
    to keep it.
    """
    return Walk(bounds, any_order, waits=not any_order).questions(goals)


def next_questions(bounds: BeliefBounds, goals: Iterable[str]) -> Iterator[list[Link]]:
    """The same, for a consultation: the goals must be those of the last call with these bounds."""
    walk: Walk = bounds.walk if bounds.walk and bounds.walk.rewind() else Walk(bounds)
    bounds.walk = walk
    for chain in walk.questions(goals):
        bounds.revised.clear()
        yield chain


def subgoal_for(need: Influence, threshold: float) -> Subgoal:
    """A few floors are enough, and keep equal subgoals equal."""
    floor = threshold if need.floor >= threshold else 0.0 if need.floor >= 0 else -1.0
    return Subgoal(need.key, need.value, need.negated, floor)


def _shown_and_open(bounds: BeliefBounds, method: Method, followed: Container[Subgoal]) -> list[Influence]:
    variable, needs = method.variable, []
    for name in variable.shown_in_question:
        bounds.settle(name)
        if name in bounds.open and Subgoal(name) not in followed:
            reason = partial(variable.language.text_of, Message("another question mentions it"))
            needs.append(Influence(name, reason=reason))
    return needs
