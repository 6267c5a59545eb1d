"""How far a condition or an expression can still move, and which open beliefs could move it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias, TypeVar

from abduce.calculi.arithmetic import compare
from abduce.calculi.certainty import holds
from abduce.calculi.operations import DEGREE_TOLERANCE, FLOATS, INF, NAN
from abduce.engine.beliefs import Degrees, Quantity
from abduce.engine.case import Case
from abduce.engine.compiler import apply, key_of, keys_in, slot_of
from abduce.engine.methods.base import Want
from abduce.language.formulas import (
    Call,
    Compare,
    Condition,
    Expression,
    Formula,
    Fuzzy,
    Is,
    Junction,
    Known,
    Not,
    Read,
)
from abduce.language.model import Kind, Rule

Span: TypeAlias = tuple[float, float]
T = TypeVar("T")


class Prospect(NamedTuple):
    can_hold: bool
    must_hold: bool
    can_fail: bool
    must_fail: bool


class Spans:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.model = case.model
        self.open: set[str] = set()
        # The bounds of each belief. Both bounds of one that is not open are the belief itself.
        self.low: dict[str, Any] = {}
        self.high: dict[str, Any] = {}
        # Spans, by the identity of their condition, and for each open key the spans that read it.
        self._memo: dict[Any, Any] = {}
        self._watchers: dict[str, set[Any]] = defaultdict(set)
        self._watching: Any = None

    def forget_spans_of(self, key: str) -> None:
        for memo in self._watchers.pop(key, ()):
            self._memo.pop(memo, None)

    def _remembered(self, memo: Any, work_out: Callable[[], T]) -> T:
        if memo not in self._memo:
            self._watching = memo
            self._memo[memo] = work_out()
        return self._memo[memo]  # type: ignore[no-any-return]

    def _is_open(self, key: str) -> bool:
        if key in self.open:
            self._watchers[key].add(self._watching)
        return key in self.open

    def _reads_open(self, formula: Formula) -> bool:
        return any([self._is_open(key) for key in keys_in(self.model, formula)])  # noqa: C419 (each is watched)

    def premise(self, rule: Rule, threshold: float, signed: bool = False) -> Span:
        """The span of a rule's premise, which counts as 0 where the rule does not fire."""

        def work_out() -> Span:
            low, high = self.span(rule.condition)
            if not signed:
                gate = threshold + DEGREE_TOLERANCE
                low, high = low if low > gate else 0.0, high if high > gate else 0.0
            exception = rule.unless and self._prospect(rule.unless)
            if exception and exception.can_hold:
                return (0.0, 0.0) if exception.must_hold else (min(low, 0.0), max(high, 0.0))
            return low, high

        return self._memo.get((id(rule), threshold, signed)) or self._remembered(
            (id(rule), threshold, signed), work_out
        )

    def prospect(self, condition: Condition, unless: Condition | None = None) -> Prospect:
        def work_out() -> Prospect:
            own = self._prospect(condition)
            if unless is None:
                return own
            may_block, blocks, _, _ = self._prospect(unless)
            return Prospect(
                own.can_hold and not blocks,
                own.must_hold and not may_block,
                own.can_fail or may_block,
                own.must_fail or blocks,
            )

        return self._remembered((id(condition), id(unless)), work_out)

    def _prospect(self, condition: Condition) -> Prospect:
        (least_for, most_for), (least_against, most_against) = (
            self.span(condition),
            self.span(condition, True),
        )
        pairs = (
            (most_for, least_against),
            (least_for, most_against),
            (most_against, least_for),
            (least_against, most_for),
        )
        return Prospect(*(holds(pro, con, self.model.threshold) for pro, con in pairs))

    def span(self, condition: Condition, negated: bool = False) -> Span:
        """The least and the most that a condition's degree can come to."""
        if type(condition) is Is:
            key, at = slot_of(self.model, condition)
            self._is_open(key)
            low, high = self.low[key], self.high[key]
            return (low.con[at], high.con[at]) if negated else (low.pro[at], high.pro[at])
        if type(condition) is Junction and condition.parts:
            lows, highs = zip(*[self.span(part, negated) for part in condition.parts], strict=True)
            rank = condition.rank(negated)
            return sorted(lows)[-rank], sorted(highs)[-rank]
        if type(condition) is Not:
            return self.span(condition.part, not negated)
        if not self._reads_open(condition):
            degree = self.case.degree(condition, negated)
            return degree, degree
        if isinstance(condition, Compare):
            low, high = self._comparison_span(condition)
        elif isinstance(condition, Known):
            low, high = self._known_span(condition)
        else:
            return (0.0, 1.0) if isinstance(condition, Fuzzy) else (-1.0, 1.0)
        return (-high, -low) if negated else (low, high)

    def _known_span(self, condition: Known) -> Span:
        key, gate = key_of(self.model, condition), self.model.threshold + DEGREE_TOLERANCE
        low, high, kind = self.low[key], self.high[key], self.model.variables[condition.variable].kind
        if not isinstance(low, Degrees):
            return -1.0, 1.0
        can_fail, must_fail = (kind is not Kind.ONE_OF and min(each.con) > gate for each in (high, low))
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
            self._is_open(expression.variable)
            return self.low[expression.variable], self.high[expression.variable]
        if not isinstance(expression, Call) or not self._reads_open(expression):
            amount = self.case.amount(expression)
            return amount, amount
        lows, highs = zip(*map(self.reach, expression.operands), strict=True)
        if expression.function in ("+", "negative"):
            return apply(FLOATS, expression.function, list(lows)), apply(
                FLOATS, expression.function, list(highs)
            )
        settled = filter(None, map(self.settled_amount, expression.operands))
        if any(math.isnan(amount.value) for amount in settled) or any(math.isnan(low.low) for low in lows):
            return (Quantity(NAN, NAN, NAN, 0.0),) * 2
        return Quantity(NAN, -INF, INF, 0.0), Quantity(NAN, INF, -INF, min(high.cf for high in highs))

    def settled_amount(self, expression: Expression) -> Quantity | None:
        return None if self._reads_open(expression) else self.case.amount(expression)

    def wants(
        self, condition: Condition, negated: bool, floor: float, ceiling: float = 1.0
    ) -> Iterator[Want]:
        """What could move a condition's degree between `floor` and `ceiling`, from left to right."""
        low, high = self.span(condition, negated)
        narrowed = max(low, floor), min(high, ceiling)
        if narrowed[1] - narrowed[0] <= DEGREE_TOLERANCE:
            return
        match condition:
            case Is():
                # A few floors are enough, and keep equal wants equal.
                floor = max(
                    (each for each in (0.0, self.model.threshold) if each <= narrowed[0]), default=-1.0
                )
                yield Want(key_of(self.model, condition), condition.value, negated, floor)
            case Junction():
                for part in condition.parts:
                    yield from self.wants(part, negated, *narrowed)
            case Not():
                yield from self.wants(condition.part, not negated, *narrowed)
            case _:
                yield from (Want(key) for key in keys_in(self.model, condition) if key in self.open)

    def amount_wants(self, expression: Expression) -> Iterator[Want]:
        if not math.isnan(self.reach(expression)[0].low):
            yield from (Want(key) for key in keys_in(self.model, expression) if key in self.open)

    def premise_wants(self, rule: Rule, floor: float) -> Iterator[Want]:
        yield from self.wants(rule.condition, False, floor)
        if rule.unless:
            yield from self.verdict_wants(rule.unless, failing_matters=False)

    def verdict_wants(
        self,
        condition: Condition,
        unless: Condition | None = None,
        degree_matters: bool = False,
        failing_matters: bool = True,
    ) -> Iterator[Want]:
        """What could change whether a condition holds, and as asked, its degree then or whether it fails."""
        can_hold, must_hold, can_fail, must_fail = self.prospect(condition)
        may_hold, may_fail = can_hold and not must_hold, can_fail and not must_fail
        threshold = self.model.threshold
        if may_hold or (can_hold and degree_matters):
            yield from self.wants(condition, False, threshold)
        # The degree against can also stop a fuzzy or probable condition from holding.
        if (may_fail and failing_matters) or (may_hold and self.span(condition, True)[1] > threshold):
            yield from self.wants(condition, True, threshold)
        if unless:
            yield from self.verdict_wants(unless, failing_matters=False)
