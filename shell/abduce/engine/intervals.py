"""The least and the most that a condition can come to, and which simple conditions could move it.

What the simple conditions can come to is left to a subclass. It serves one case or columns.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, TypeAlias

from abduce.maths.certainty import fires, holds
from abduce.maths.operations import DEGREE_TOLERANCE, Mask, Num, Operations
from abduce.model.beliefs import State
from abduce.model.formulas import AtLeast, Atom, Condition, Formula, Holds, Is, Settled
from abduce.model.model import Model
from abduce.model.rules import Rule

Span: TypeAlias = tuple[Num, Num]


class Prospect(NamedTuple):
    can_hold: Mask
    must_hold: Mask
    can_fail: Mask
    must_fail: Mask


class Mover(NamedTuple):
    """A belief that could change something, in some cases."""

    key: str
    cases: Mask
    # One value, or "" for all of the belief.
    value: str = ""
    negated: bool = False
    # Degrees up to this are all the same.
    floor: Num = -1.0


class Compiled(Protocol):
    """As much of the compiler as is needed here. The compiler in turn needs intervals, for `unless`."""

    model: Model
    ops: Operations
    kept: Callable[[Condition], Callable[[State], Num]]
    keys_in: Callable[[Formula], list[str]]
    kept_verdict: Callable[[Condition, Condition | None], Callable[[State], tuple[Mask, Mask, Num]]]


class Intervals(ABC):
    def __init__(self, compiler: Compiled, state: State) -> None:
        self.compiler, self.state = compiler, state
        self.model, self.ops = compiler.model, compiler.ops
        self.spans: dict[int, tuple[Span, Condition]] = {}

    @abstractmethod
    def atom_span(self, atom: Atom, /) -> Span: ...

    @abstractmethod
    def is_loose(self, key: str) -> Mask:
        """Whether a belief could change."""

    def could_change(self, key: str) -> Mask:
        """Whether the present belief is no guide, even if what it becomes will be fixed."""
        return self.is_loose(key)

    def span(self, condition: Condition) -> Span:
        if type(condition) is Is:
            return self.atom_span(condition)
        if (known := self.spans.get(id(condition))) is None:
            known = self.spans[id(condition)] = self.span_afresh(condition), condition
        return known[0]

    def span_afresh(self, condition: Condition) -> Span:
        if type(condition) is AtLeast:
            rank, parts, ops = condition.rank, condition.parts, self.ops
            if not parts:
                return (-1.0, -1.0) if rank else (1.0, 1.0)
            if 1 < rank < len(parts):
                lows, highs = zip(*map(self.span, parts), strict=True)
                return ops.highest(lows, rank), ops.highest(highs, rank)
            join, (low, high) = ops.maximum if rank == 1 else ops.minimum, self.span(parts[0])
            for part in parts[1:]:
                least, most = self.span(part)
                low, high = join(low, least), join(high, most)
            return low, high
        if type(condition) is Holds:
            can_hold, must_hold, _, _ = self._prospect(condition.part)
            low, high = 2.0 * must_hold - 1, 2.0 * can_hold - 1
            return (-high, -low) if condition.negated else (low, high)
        return self.atom_span(condition)  # type: ignore[arg-type]

    def _prospect(self, condition: Condition) -> Prospect:
        least_for, most_for = self.span(condition)
        least_against, most_against = self.span(condition.negation)
        threshold = self.model.threshold
        return Prospect(
            can_hold=holds(most_for, least_against, threshold),
            must_hold=holds(least_for, most_against, threshold),
            can_fail=holds(most_against, least_for, threshold),
            must_fail=holds(least_against, most_for, threshold),
        )

    def prospect(self, condition: Condition, guard: Condition | None = None) -> Prospect:
        own = self._prospect(condition)
        if guard is None:
            return own
        least, most = self.span(guard)
        return Prospect(
            can_hold=own.can_hold & (most > 0),
            must_hold=own.must_hold & (least > 0),
            can_fail=own.can_fail | (least < 0),
            must_fail=own.must_fail | (most < 0),
        )

    def unguarded_premise(self, rule: Rule, threshold: float, signed: bool) -> Span:
        low, high = self.span(rule.condition)
        return (low, high) if signed else (low * fires(low, threshold), high * fires(high, threshold))

    def premise(self, rule: Rule, threshold: float, signed: bool = False) -> Span:
        """The span of a rule's premise, which counts as 0 where the rule does not fire.

        A rule that its guard leaves undecided keeps its span, since its premise still bears on the default.
        """
        ops, (low, high) = self.ops, self.unguarded_premise(rule, threshold, signed)
        if rule.guard is None or not ops.any((low != 0) | (high != 0)):
            return low, high
        least, most = self.span(rule.guard)
        low = ops.where(least > 0, low, ops.minimum(low, 0.0))
        high = ops.where(least > 0, high, ops.maximum(high, 0.0))
        return low * (most >= 0), high * (most >= 0)

    def movers(
        self, condition: Condition, floor: Num, ceiling: Num = 1.0, cases: Mask = True
    ) -> Iterator[Mover]:
        """What could move a condition's degree between `floor` and `ceiling`, from left to right."""
        ops, (low, high) = self.ops, self.span(condition)
        floor, ceiling = ops.maximum(low, floor), ops.minimum(high, ceiling)
        if not ops.any(cases := cases & (ceiling - floor > DEGREE_TOLERANCE)):
            return
        if isinstance(condition, AtLeast):
            for part in condition.parts:
                yield from self.movers(part, floor, ceiling, cases)
        elif isinstance(condition, Holds):
            yield from self.verdict_movers(condition.part, failing_matters=False, cases=cases)
        else:
            yield from self.atom_movers(condition, floor, cases)

    def atom_movers(self, atom: Atom, floor: Num, cases: Mask) -> Iterator[Mover]:
        value, negated = side_of(atom)
        movers = self.among(self.compiler.keys_in(atom), cases)
        return (Mover(each.key, each.cases, value, negated, floor) for each in movers) if value else movers

    def among(self, keys: Iterable[str], cases: Mask = True) -> Iterator[Mover]:
        """Those of some beliefs that could change."""
        return (Mover(key, loose) for key in keys if self.ops.any(loose := cases & self.is_loose(key)))

    def premise_movers(self, rule: Rule, floor: float, cases: Mask = True) -> Iterator[Mover]:
        if rule.guard is None:
            yield from self.movers(rule.condition, floor, cases=cases)
            return
        # Of a rule that cannot go ahead, it only matters whether it would have fired.
        is_stuck = (self.span(rule.guard)[1] <= 0) & (floor >= 0)
        ceiling = self.ops.where(is_stuck, floor + 3 * DEGREE_TOLERANCE, 1.0)
        yield from self.movers(rule.condition, floor, ceiling, cases)
        yield from self.movers(rule.guard, -1.0, cases=cases)

    def verdict_movers(
        self,
        condition: Condition,
        guard: Condition | None = None,
        degree_matters: bool = False,
        failing_matters: bool = True,
        cases: Mask = True,
    ) -> Iterator[Mover]:
        """What could change whether a condition holds, and as asked, its degree then or whether it fails."""
        negate, threshold = self.ops.negate, self.model.threshold
        can_hold, must_hold, can_fail, must_fail = self.prospect(condition)
        may_hold, may_fail = can_hold & negate(must_hold), can_fail & negate(must_fail)
        if self.ops.any(for_matters := cases & (can_hold if degree_matters else may_hold)):
            yield from self.movers(condition, threshold, cases=for_matters)
        # The degree against can also stop a fuzzy or probable condition from holding.
        if self.ops.any(against_matters := cases & (may_hold | (may_fail & failing_matters))):
            is_fuzzy = self.span(condition.negation)[1] > threshold
            yield from self.movers(condition.negation, threshold, cases=against_matters & is_fuzzy)
        if guard:
            yield from self.movers(guard, -1.0, cases=cases)


def side_of(atom: Atom) -> tuple[str, bool]:
    """The one value that an atom is about, or "", and whether it is the degree against that counts."""
    read = atom.part if isinstance(atom, Settled) else atom
    return (read.value, read.negated) if isinstance(read, Is) else ("", False)
