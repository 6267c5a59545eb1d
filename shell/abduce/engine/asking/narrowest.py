"""The horizon at its narrowest: as it would be if each open question got the most decisive answer.

An answer of `unknown` leaves some conditions unsettled for good, and no question is asked for their sake.
Each end of a span here is the best for itself, so the two cross while a belief is free.
"""

from typing import Any, Protocol

from abduce.engine.horizon import Horizon, Reach
from abduce.engine.intervals import Compiled, Span
from abduce.maths.operations import Mask
from abduce.model.beliefs import State
from abduce.model.formulas import Atom, Compare, Condition, Formula, Is, Known, Settled
from abduce.model.keys import reach_key, slot_of


class Bounds(Protocol):
    """As much of `ConditionBounds` as is needed here. That in turn needs this horizon."""

    compiler: Compiled
    state: State
    low: dict[str, Any]
    high: dict[str, Any]

    def is_open(self, key: str) -> bool: ...

    def span(self, condition: Condition) -> Span: ...


class NarrowestHorizon(Horizon):
    def __init__(self, bounds: Bounds) -> None:
        super().__init__(bounds.compiler, bounds.state)
        self._bounds = bounds

    def reach(self, key: str) -> Reach:
        reach: Reach = self._bounds.high[reach_key(key)]
        return reach

    def could_change(self, key: str) -> Mask:
        return self._bounds.is_open(key) | self._bounds.is_open(reach_key(key)) | self.is_loose(key)

    def _reads_open(self, formula: Formula) -> bool:
        keys = self.compiler.keys_in(formula)
        return sum(map(self._bounds.is_open, [*keys, *map(reach_key, keys)])) > 0

    def atom_span(self, atom: Atom) -> Span:
        if isinstance(atom, Is) or not self._reads_open(atom):
            return super().atom_span(atom)
        keys = self.compiler.keys_in(atom)
        # The horizon always takes in the degree itself.
        low, high = self._bounds.span(atom)
        has_degrees = isinstance(atom, Known) and self.reach(keys[0]).least
        if has_degrees or isinstance(atom, Settled) or not any(map(self.is_loose, keys)):
            return high, low
        if isinstance(atom, Compare) and self.narrow(keys):
            # A range settles a comparison only by deciding it.
            return high if high > 0 else -1.0, low if low < 0 else 1.0
        return -1.0, 1.0

    def stays_decided(self, condition: Condition, guard: Condition | None = None) -> Mask:
        is_open = any(map(self._reads_open, filter(None, (condition, guard))))
        return is_open or super().stays_decided(condition, guard)

    def is_hopeless(self, atom: Atom) -> bool:
        return self.span(atom) == (-1, 1)

    def standing_span(self, literal: Condition) -> Span:
        """From -1 if it could be ruled out, to 1 if it could be established."""
        if isinstance(literal, Is) and not literal.negated:
            key = reach_key(slot_of(self.model, literal)[0])
            if self._bounds.low[key].standing is not None:
                return self._bounds.low[key].standing, self._bounds.high[key].standing
        can_hold, must_hold, _, _ = self.prospect(literal)
        return 0.0 if can_hold else -1.0, 1.0 if must_hold else 0.0
