"""How far a condition or an expression can still move, and which open beliefs could move it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from abduce.engine.asking.ledgers import FEWEST_PARTS, Ledger
from abduce.engine.compiler import apply
from abduce.engine.evaluation import Evaluation
from abduce.engine.horizon import Horizon, Reach
from abduce.engine.intervals import Influence, Intervals, Part, Prospect, Span, T
from abduce.maths.arithmetic import compare
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, INF, NAN, Mask
from abduce.model.beliefs import CONCLUDED, VACANT, Degrees, Quantity
from abduce.model.domains import Answers
from abduce.model.formulas import (
    AtLeast,
    Atom,
    Call,
    Compare,
    Condition,
    Expression,
    Formula,
    Fuzzy,
    Is,
    Known,
    Read,
    Settled,
)
from abduce.model.keys import key_of, reach_key, slot_of
from abduce.model.rules import Rule

_ANY_KEY = ""


class ConditionBounds(Intervals):
    def __init__(self, case: Evaluation) -> None:
        super().__init__(case.compiler, case.state)
        self.case, self.model = case, case.model
        self.open: set[str] = set()
        # The bounds of each belief. Both bounds of one that is not open are the belief itself.
        self.low: dict[str, Any] = {}
        self.high: dict[str, Any] = {}
        # The bounds of each method by itself.
        self.own: dict[str, tuple[Any, Any]] = {}
        # Spans, by the identity of their condition, and for each open key the spans that read it.
        self._memo: dict[Any, Any] = {}
        self._watchers: dict[str, set[Any]] = defaultdict(set)
        self._watching: Any = None
        # By the identity of their parts. `_log` has the keys that have been revised since the first was made.
        self._ledgers: dict[int, Ledger] = {}
        self._log: list[str] = []

    def joined(
        self,
        parts: Iterable[Part],
        of_parts: Callable[[Iterable[Part]], T],
        merge: Callable[[list[T]], T],
        *given: object,
    ) -> T:
        ledger = self._ledger(parts)
        return ledger.joined((of_parts.__code__, given), of_parts, merge) if ledger else of_parts(parts)

    def sifted(
        self, parts: Iterable[Part], matters: Callable[[Part], object], *given: object
    ) -> Iterable[Part]:
        ledger = self._ledger(parts)
        return ledger.sifted((matters.__code__, given), matters) if ledger else parts

    def _ledger(self, parts: Iterable[Any]) -> Ledger | None:
        if not (isinstance(parts, (list, tuple)) and len(parts) >= FEWEST_PARTS):
            return None
        # What a ledger has kept is not read again, so the span that is being worked out cannot watch it.
        self._watchers[_ANY_KEY].add(self._watching)
        if not (ledger := self._ledgers.get(id(parts))):
            ledger = self._ledgers[id(parts)] = Ledger(parts, self.case.compiler.readers_in, self._log)
        ledger.catch_up()
        return ledger

    def span(self, condition: Condition) -> Span:
        """Bounds change with each answer, so only `_memo` remembers them. This is the innermost loop."""
        if type(condition) is Is:
            key, at = slot_of(self.model, condition)
            if key in self.open:
                self._watchers[key].add(self._watching)
            low, high = self.low[key], self.high[key]
            return (low.con[at], high.con[at]) if condition.negated else (low.pro[at], high.pro[at])
        if type(condition) is not AtLeast or condition.rank not in (1, len(condition.parts)):
            return self.span_afresh(condition)
        parts = condition.parts
        of_parts, merge = (
            (self._span_of_all, _lowest) if condition.rank == len(parts) else (self._span_of_any, _highest)
        )
        return of_parts(parts) if len(parts) < FEWEST_PARTS else self.joined(parts, of_parts, merge)

    def _span_of_any(self, parts: Iterable[Condition]) -> Span:
        return _highest(map(self.span, parts))

    def _span_of_all(self, parts: Iterable[Condition]) -> Span:
        least = most = 1.0
        for part in parts:
            low, high = self.span(part)
            if high <= -1:
                # No other part of an `and` can matter.
                return low, high
            least, most = low if low < least else least, high if high < most else most
        return least, most

    @property
    def answers(self) -> Answers:
        return self.case.answers

    def forget_spans_of(self, key: str) -> None:
        if self._ledgers:
            self._log.append(key)
        for memo in (*self._watchers.pop(key, ()), *self._watchers.pop(_ANY_KEY, ())):
            self._memo.pop(memo, None)

    def is_open(self, key: str) -> bool:
        """The span that is being worked out is forgotten when such a belief is revised."""
        if key in self.open:
            self._watchers[key].add(self._watching)
        return key in self.open

    def _reads_open(self, formula: Formula) -> bool:
        keys = self.compiler.keys_in(formula)
        if len(keys) >= FEWEST_PARTS:
            return any(self.sifted(keys, self.is_open))
        return any([self.is_open(key) for key in keys])  # noqa: C419 (each is watched)

    def is_loose(self, key: str) -> bool:
        return key in self.open

    def premise(self, rule: Rule, threshold: float, signed: bool = False) -> Span:
        if (span := self._memo.get(memo := (id(rule), threshold, signed))) is None:
            self._watching = memo
            span = self._memo[memo] = Intervals.premise(self, rule, threshold, signed)
        return span

    def prospect(self, condition: Condition, guard: Condition | None = None) -> Prospect:
        if (prospect := self._memo.get(memo := (id(condition), id(guard)))) is None:
            self._watching = memo
            prospect = self._memo[memo] = Intervals.prospect(self, condition, guard)
        return prospect

    def atom_span(self, condition: Atom, /) -> Span:
        negated = condition.negated
        if type(condition) is Is:
            return self.span(condition)
        if not self._reads_open(condition):
            degree = self.case.degree(condition)
            return degree, degree
        if isinstance(condition, Compare):
            low, high = self._comparison_span(condition)
        elif isinstance(condition, Known):
            low, high = self._known_span(condition)
        elif isinstance(condition, Settled):
            low, high = NarrowestHorizon(self).standing_span(condition.part)
        else:
            return (0.0, 1.0) if isinstance(condition, Fuzzy) else (-1.0, 1.0)
        return (-high, -low) if negated else (low, high)

    def _known_span(self, condition: Known) -> Span:
        key, gate = key_of(self.model, condition), self.model.threshold + DEGREE_TOLERANCE
        low, high, type_ = self.low[key], self.high[key], self.model.variables[condition.variable].type
        if not isinstance(low, Degrees):
            return -1.0, 1.0
        can_fail, must_fail = (not type_.values_are_rivals and min(each.con) > gate for each in (high, low))
        must_fail = must_fail and max(high.pro) <= 0
        return 1.0 if max(low.pro) > gate or must_fail else -1.0, 1.0 if max(
            high.pro
        ) > gate or can_fail else -1.0

    def _comparison_span(self, condition: Compare) -> Span:
        (must, least), (can, most) = (
            (compare(FLOATS, condition.relation, a.low, a.high, b.low, b.high), min(a.cf, b.cf))
            for a, b in zip(self.reach(condition.left), self.reach(condition.right), strict=True)
        )
        return least if must[0] else -most if can[1] else 0.0, -least if must[1] else most if can[0] else 0.0

    def reach(self, expression: Expression) -> tuple[Quantity, Quantity]:
        """The bounds of an expression. Their ranges are NaN if it is sure to be unknown."""
        if isinstance(expression, Read):
            self.is_open(expression.variable)
            return self.low[expression.variable], self.high[expression.variable]
        if not isinstance(expression, Call) or not self._reads_open(expression):
            amount = self.case.amount(expression)
            return amount, amount
        if not expression.is_of_amounts:
            return Quantity(NAN, -INF, INF, 0.0), Quantity(NAN, INF, -INF, 1.0)
        if expression.function in ("+", "negative"):
            merge = partial(_applied, expression.function)

            def of_parts(parts: Iterable[Expression]) -> tuple[Quantity, Quantity]:
                return merge(map(self.reach, parts))

            ends: tuple[Quantity, Quantity] = self.joined(expression.operands, of_parts, merge)
            return ends
        lows, highs = zip(*map(self.reach, expression.operands), strict=True)
        settled = filter(None, map(self.settled_amount, expression.operands))
        if any(math.isnan(amount.value) for amount in settled) or any(math.isnan(low.low) for low in lows):
            return (Quantity(NAN, NAN, NAN, 0.0),) * 2
        return Quantity(NAN, -INF, INF, 0.0), Quantity(NAN, INF, -INF, min(high.cf for high in highs))

    def any_of_amounts(self, expressions: Iterable[Expression], is_sure: bool) -> tuple[Quantity, Quantity]:
        """The bounds of a number that will be one of these, or else unknown unless that `is_sure`."""
        amounts = [self.reach(expression)[0] for expression in expressions]
        low = min((each.low for each in amounts if not math.isnan(each.low)), default=NAN)
        high = max((each.high for each in amounts if not math.isnan(each.high)), default=NAN)
        value = low if is_sure and all(each.value == low for each in amounts) else NAN
        return Quantity(value, low, high, 0.0, CONCLUDED if is_sure else VACANT), Quantity(
            NAN, high, low, 1.0
        )

    def settled_amount(self, expression: Expression) -> Quantity | None:
        return None if self._reads_open(expression) else self.case.amount(expression)

    def amount_influences(self, expression: Expression, cases: Mask = True) -> Iterator[Influence]:
        """Nothing is asked for a number that is sure to be unknown."""
        if not math.isnan(self.reach(expression)[0].low):
            yield from super().amount_influences(expression, cases)


def _lowest(spans: Iterable[Span]) -> Span:
    lows, highs = zip(*spans, strict=True)
    return min(lows), min(highs)


def _highest(spans: Iterable[Span]) -> Span:
    least = most = -1.0
    for low, high in spans:
        least, most = low if low > least else least, high if high > most else most
    return least, most


def _applied(function: str, operands: Iterable[tuple[Quantity, Quantity]]) -> tuple[Quantity, Quantity]:
    lows, highs = zip(*operands, strict=True)
    return apply(FLOATS, function, list(lows)), apply(FLOATS, function, list(highs))


class NarrowestHorizon(Horizon):
    """The horizon as it would be if each open question got the most decisive answer.

    An answer of `unknown` leaves some conditions unsettled for good, and no question is asked for their sake.
    Each end of a span here is the best for itself, so the two cross while a belief is free.
    """

    def __init__(self, bounds: ConditionBounds) -> None:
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
