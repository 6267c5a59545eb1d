"""What conditions could come to if every unanswered and unknown question got an answer.

`unless` lets a rule go ahead only when its exception is ruled out even so.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from abduce.engine.intervals import Compiled, Influence, Intervals, Span, side_of
from abduce.maths.operations import DEGREE_TOLERANCE, Mask, Num, Operations
from abduce.model.beliefs import VACANT, Degrees, State
from abduce.model.formulas import Atom, Compare, Condition, Is, Known, Read, Settled
from abduce.model.keys import reach_key, slot_of


@dataclass(slots=True)
class Reach:
    """How far more answers could move one belief."""

    origin: Num
    is_fixed: Mask
    # For a number: whether its range can only narrow.
    narrows: Mask = False
    # For values: the least and the most that each degree can come to.
    least: Degrees | None = None
    most: Degrees | None = None
    # For a named condition, which is as settled as if it were written out.
    standing: Num = None


def standing_of(ops: Operations, can_hold: Mask, must_hold: Mask) -> Num:
    return 1.0 * must_hold - 1.0 * ops.negate(can_hold)


class Horizon(Intervals):
    def reach(self, key: str) -> Reach:
        reach: Reach = self.state[reach_key(key)]
        return reach

    def is_loose(self, key: str) -> Mask:
        return self.ops.negate(self.reach(key).is_fixed)

    def narrow(self, keys: Iterable[str]) -> Mask:
        """Whether the ranges of all these numbers can only narrow."""
        narrow: Mask = True
        for key in keys:
            narrow = narrow & self.reach(key).narrows
        return narrow

    def stays_decided(self, condition: Condition, guard: Condition | None = None) -> Mask:
        """Whether a condition is undecided now, or else will keep its verdict."""
        held, failed, _ = self.compiler.kept_verdict(condition, guard)(self.state)
        _, must_hold, _, must_fail = self.prospect(condition, guard)
        return must_hold | must_fail | self.ops.negate(held | failed)

    def standing(self, literal: Condition) -> Num:
        """1 if it is established, -1 if it is ruled out, and otherwise 0."""
        if isinstance(literal, Is) and not literal.negated:
            standing = self.reach(slot_of(self.model, literal)[0]).standing
            if standing is not None:
                return standing
        can_hold, must_hold, _, _ = self.prospect(literal)
        return standing_of(self.ops, can_hold, must_hold)

    def atom_span(self, atom: Atom) -> Span:
        ops, where = self.ops, self.ops.where
        if isinstance(atom, Is):
            key, at = slot_of(self.model, atom)
            least, most = self.reach(key).least, self.reach(key).most
            assert least and most
            return (least.con[at], most.con[at]) if atom.negated else (least.pro[at], most.pro[at])
        degree = self.compiler.kept(atom)(self.state)
        reaches = [self.reach(key) for key in self.compiler.keys_in(atom)]
        is_fixed: Mask = True
        for reach in reaches:
            is_fixed = is_fixed & reach.is_fixed
        low, high, gate = -1.0, 1.0, self.model.threshold + DEGREE_TOLERANCE
        if isinstance(atom, Settled):
            is_fixed = degree != 0
        elif isinstance(atom, Known) and reaches[0].least:
            is_fixed = is_fixed | (ops.greatest(reaches[0].least.pro) > gate)
        elif isinstance(atom, Compare):
            # A comparison that a fault or a range leaves undecided is never settled.
            is_fixed = is_fixed & ((degree != 0) | self._lacks_number(atom))
            narrows = self.narrow(self.compiler.keys_in(atom))
            firm = where(abs(degree) > gate, gate + DEGREE_TOLERANCE, 0.0)
            low, high = where(narrows & (degree > 0), firm, low), where(narrows & (degree < 0), -firm, high)
        return where(is_fixed, degree, low), where(is_fixed, degree, high)

    def _lacks_number(self, comparison: Compare) -> Mask:
        """Whether one side is a number that no rule gives."""
        lacks: Mask = False
        for side in comparison.left, comparison.right:
            if isinstance(side, Read):
                lacks = lacks | (self.state[side.variable].origin == VACANT)
        return lacks

    def atom_influences(self, atom: Atom, floor: Num, cases: Mask) -> Iterator[Influence]:
        """An atom can be unsettled by a fault, when all that it reads is fixed."""
        return (Influence(key, cases, *side_of(atom)) for key in self.compiler.keys_in(atom) or [""])


class WiderHorizon(Intervals):
    """The horizon, if some of the reaches that it is made of could yet become anything."""

    def __init__(
        self,
        compiler: Compiled,
        state: State,
        is_loose: Callable[[str], Mask],
        is_hopeless: Callable[[Atom], bool] | None = None,
    ) -> None:
        """A hopeless atom could have any degree, whatever becomes of those reaches."""
        super().__init__(compiler, state)
        self._horizon, self._is_loose, self._is_hopeless = Horizon(compiler, state), is_loose, is_hopeless

    def atom_influences(self, atom: Atom, floor: Num, cases: Mask) -> Iterator[Influence]:
        if not (self._is_hopeless and self._is_hopeless(atom)):
            yield from super().atom_influences(atom, floor, cases)

    def is_loose(self, key: str) -> Mask:
        return self._is_loose(reach_key(key))

    def atom_span(self, atom: Atom) -> Span:
        return loosened(self, atom, self._horizon.atom_span(atom))


def loosened(intervals: Intervals, atom: Condition, span: Span) -> Span:
    """A span, but any degree at all where the atom reads a belief that could change."""
    loose: Mask = False
    for key in intervals.compiler.keys_in(atom):
        loose = loose | intervals.is_loose(key)
    return intervals.ops.where(loose, -1.0, span[0]), intervals.ops.where(loose, 1.0, span[1])
