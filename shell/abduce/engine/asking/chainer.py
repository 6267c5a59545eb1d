"""The backward chainer. It never prompts: it says which questions are open, and how it came to each."""

import itertools
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.needs import Need, Want
from abduce.engine.method import Method
from abduce.wording.language import Message

# A shorter chain is as quickly walked again.
SHORTEST_RESUMED = 16


class Link(NamedTuple):
    """One step from a goal towards a question: a belief that is wanted, and what it needs."""

    method: Method
    need: Need


class _Frame(NamedTuple):
    method: Method
    want: Want
    needs: Iterator[Need]
    # How many wants had been followed when it was reached, its own included.
    turn: int


class Walk:
    """A depth-first search for questions. After an answer it goes on from the first change."""

    def __init__(self, bounds: BeliefBounds, any_order: bool = False) -> None:
        self._bounds, self._any_order = bounds, any_order
        self._followed: dict[Want, None] = {}
        self._first_turns: dict[str, int] = {}
        self._found: set[str] = set()
        self._pending: list[_Frame] = []
        self._chain: list[Link] = []

    def questions(self, goals: Iterable[str]) -> Iterator[list[Link]]:
        yield from self._descend()
        for goal in goals:
            self._bounds.settle(goal)
            if goal in self._bounds.open:
                self._enter(Want(goal))
                yield from self._descend()

    def _enter(self, want: Want) -> None:
        bounds, turn = self._bounds, len(self._followed)
        needs = bounds.needs(want._replace(any_order=True) if self._any_order else want)
        self._first_turns.setdefault(want.key, turn)
        self._pending.append(_Frame(bounds.program.methods[want.key], want, needs, turn))

    def _descend(self) -> Iterator[list[Link]]:
        """Follows each need in turn, and stops at each one that is to ask."""
        pending, chain, followed = self._pending, self._chain, self._followed
        while pending:
            method, _, needs, _ = frame = pending[-1]
            del chain[len(pending) - 1 :]
            need = next(needs, None)
            if need is None:
                pending.pop()
            elif need.want is not None:
                if need.want not in followed:
                    followed[need.want] = None
                    chain.append(Link(method, need))
                    self._enter(need.want)
            # Otherwise the need is ASK. But a question waits for any value that it shows.
            elif not self._any_order and (first := _shown_and_open(self._bounds, method, followed)):
                pending[-1] = frame._replace(needs=itertools.chain(first, [need], needs))
            elif method.variable.name not in self._found:
                self._found.add(method.variable.name)
                chain.append(Link(method, need))
                yield chain

    def rewind(self) -> bool:
        """Goes back to where it first met a belief that has been revised. False if it must start again."""
        bounds, pending, first_turns = self._bounds, self._pending, self._first_turns
        if len(self._found) != 1 or len(pending) < SHORTEST_RESUMED:
            return False
        bounds.settle(pending[0].want.key)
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
        self._enter(frame.want)
        return True


def open_questions(
    bounds: BeliefBounds, goals: Iterable[str], any_order: bool = False
) -> Iterator[list[Link]]:
    """The chain from a goal to each question that could change one, in the order to ask them.

    `any_order` spares the work of ranking them. The same list is yielded each time, so copy it
    to keep it.
    """
    return Walk(bounds, any_order).questions(goals)


def next_questions(bounds: BeliefBounds, goals: Iterable[str]) -> Iterator[list[Link]]:
    """The same, for a consultation: the goals must be those of the last call with these bounds."""
    walk: Walk = bounds.walk if bounds.walk and bounds.walk.rewind() else Walk(bounds)
    bounds.walk = walk
    for chain in walk.questions(goals):
        bounds.revised.clear()
        yield chain


def _shown_and_open(bounds: BeliefBounds, method: Method, followed: Container[Want]) -> list[Need]:
    variable, needs = method.variable, []
    for name in variable.shown_in_question:
        bounds.settle(name)
        if name in bounds.open and Want(name) not in followed:
            reason = partial(variable.language.text_of, Message("another question mentions it"))
            needs.append(Need(Want(name), reason=reason))
    return needs
