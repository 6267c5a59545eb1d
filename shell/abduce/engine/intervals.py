"""The least and the most that a condition can come to, and which simple conditions could move it.

What the simple conditions can come to is left to a subclass. It serves one case or columns.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

from abduce.maths.certainty import fires, guarded_verdict, holds
from abduce.maths.operations import DEGREE_TOLERANCE, Mask, Num, Operations
from abduce.model.beliefs import State
from abduce.model.formulas import AtLeast, Atom, Condition, Expression, Formula, Holds, Is, Settled
from abduce.model.model import Model
from abduce.model.rules import Clause, Rule

Span: TypeAlias = tuple[Num, Num]
# One of many that a belief is found from: a key, a formula or a clause.
Part = TypeVar("Part")
T = TypeVar("T")


class Prospect(NamedTuple):
    can_hold: Mask
    must_hold: Mask
    can_fail: Mask
    must_fail: Mask


class Influence(NamedTuple):
    """A belief that could still change another."""

    key: str
    # In a table of cases, those in which it could.
    cases: Mask = True
    # One value, or "" for all of the belief.
    value: str = ""
    # Whether it is the degree against the value that counts.
    negated: bool = False
    # Degrees up to this are all the same.
    floor: Num = -1.0
    # The rule that reads it, or else a sentence that says how it counts.
    clause: Clause | None = None
    reason: Callable[[], str] | None = None


class Subgoal(NamedTuple):
    """A belief to find out. As in an `Influence`, only some of it may count."""

    key: str
    value: str = ""
    negated: bool = False
    floor: float = -1.0
    # Set when all that matters is whether anything is needed, so no method has to rank its needs.
    any_order: bool = False


def through(clause: Clause, influences: Iterable[Influence]) -> Iterator[Influence]:
    """The same influences, with the rule that reads them."""
    for key, cases, value, negated, floor, _, _ in influences:
        yield Influence(key, cases, value, negated, floor, clause)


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

    def joined(
        self,
        parts: Iterable[Part],
        of_parts: Callable[[Iterable[Part]], T],
        merge: Callable[[list[T]], T],
        *given: object,
    ) -> T:
        """`of_parts(parts)`. A consultation may instead `merge` what it has kept of some at a time.

        Here and in `sifted`, a function may depend only on what its parts read, and on what is `given`.
        """
        return of_parts(parts)

    def sifted(
        self, parts: Iterable[Part], matters: Callable[[Part], object], *given: object
    ) -> Iterable[Part]:
        """The parts, less any that a consultation has already found not to matter."""
        return parts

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
        can_hold, must_fail = guarded_verdict(own.can_hold, own.must_fail, most)
        must_hold, can_fail = guarded_verdict(own.must_hold, own.can_fail, least)
        return Prospect(can_hold, must_hold, can_fail, must_fail)

    def premise(self, rule: Rule, threshold: float, signed: bool = False) -> Span:
        """The span of a rule's premise, which counts as 0 where the rule does not fire.

        A rule that its guard leaves undecided keeps its span, since its premise still bears on the default.
        """
        ops, (low, high) = self.ops, self.span(rule.condition)
        if not signed:
            low, high = low * fires(low, threshold), high * fires(high, threshold)
        if rule.guard is None or not ops.any((low != 0) | (high != 0)):
            return low, high
        least, most = self.span(rule.guard)
        low = ops.where(least > 0, low, ops.minimum(low, 0.0))
        high = ops.where(least > 0, high, ops.maximum(high, 0.0))
        if ops.any(is_stopped := most < 0):
            # Both ends become 0, unless they have crossed, as they can in `NarrowestHorizon`.
            low = ops.where(is_stopped, ops.maximum(low, 0.0), low)
            high = ops.where(is_stopped, ops.minimum(high, 0.0), high)
        return low, high

    def influences(
        self, condition: Condition, floor: Num, ceiling: Num = 1.0, cases: Mask = True
    ) -> Iterator[Influence]:
        """What could move a condition's degree between `floor` and `ceiling`, from left to right."""
        ops, (low, high) = self.ops, self.span(condition)
        floor, ceiling = ops.maximum(low, floor), ops.minimum(high, ceiling)
        if not ops.any(cases := cases & (ceiling - floor > DEGREE_TOLERANCE)):
            return
        if isinstance(condition, AtLeast):
            parts = self.sifted(
                condition.parts, lambda part: any(self.influences(part, floor, ceiling)), floor, ceiling
            )
            for part in parts:
                yield from self.influences(part, floor, ceiling, cases)
        elif isinstance(condition, Holds):
            yield from self.verdict_influences(condition.part, failing_matters=False, cases=cases)
        else:
            yield from self.atom_influences(condition, floor, cases)

    def atom_influences(self, atom: Atom, floor: Num, cases: Mask) -> Iterator[Influence]:
        value, negated = side_of(atom)
        for key in self.compiler.keys_in(atom):
            if self.ops.any(loose := cases & self.is_loose(key)):
                yield Influence(key, loose, value, negated, floor if value else -1.0)

    def amount_influences(self, expression: Expression, cases: Mask = True) -> Iterator[Influence]:
        return self.among(self.compiler.keys_in(expression), cases)

    def among(self, keys: Iterable[str], cases: Mask = True) -> Iterator[Influence]:
        """Those of some beliefs that could change."""
        keys = self.sifted(keys, lambda key: self.is_loose(key))
        return (Influence(key, loose) for key in keys if self.ops.any(loose := cases & self.is_loose(key)))

    def premise_influences(self, rule: Rule, floor: float, cases: Mask = True) -> Iterator[Influence]:
        if rule.guard is None:
            yield from self.influences(rule.condition, floor, cases=cases)
            return
        # Of a rule that cannot go ahead, it only matters whether it would have fired.
        is_stuck = (self.span(rule.guard)[1] <= 0) & (floor >= 0)
        ceiling = self.ops.where(is_stuck, floor + 3 * DEGREE_TOLERANCE, 1.0)
        yield from self.influences(rule.condition, floor, ceiling, cases)
        yield from self.influences(rule.guard, -1.0, cases=cases)

    def verdict_influences(
        self,
        condition: Condition,
        guard: Condition | None = None,
        degree_matters: bool = False,
        failing_matters: bool = True,
        cases: Mask = True,
    ) -> Iterator[Influence]:
        """What could change whether a condition holds, and as asked, its degree then or whether it fails."""
        negate, threshold = self.ops.negate, self.model.threshold
        can_hold, must_hold, can_fail, must_fail = self.prospect(condition)
        may_hold, may_fail = can_hold & negate(must_hold), can_fail & negate(must_fail)
        if self.ops.any(for_matters := cases & (can_hold if degree_matters else may_hold)):
            yield from self.influences(condition, threshold, cases=for_matters)
        # The degree against can also stop a fuzzy or probable condition from holding.
        if self.ops.any(against_matters := cases & (may_hold | (may_fail & failing_matters))):
            is_fuzzy = self.span(condition.negation)[1] > threshold
            yield from self.influences(condition.negation, threshold, cases=against_matters & is_fuzzy)
        if guard:
            yield from self.influences(guard, -1.0, cases=cases)


def side_of(atom: Atom) -> tuple[str, bool]:
    """The one value that an atom is about, or "", and whether it is the degree against that counts."""
    read = atom.part if isinstance(atom, Settled) else atom
    return (read.value, read.negated) if isinstance(read, Is) else ("", False)
