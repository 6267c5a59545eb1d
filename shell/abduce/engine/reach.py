"""How far more answers could move a belief that an `unless` or an `assuming` depends on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from abduce.engine.asking.condition_bounds import ConditionBounds, NarrowestHorizon
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation
from abduce.engine.horizon import Horizon, Reach, WiderHorizon, standing_of
from abduce.engine.intervals import Influence, Intervals, Subgoal
from abduce.engine.method import Finder, Method
from abduce.maths.certainty import holds
from abduce.maths.operations import DEGREE_TOLERANCE, Mask, Num
from abduce.model.beliefs import ANSWERED, ASSUMED, CONCLUDED, Degrees, Quantity
from abduce.model.formulas import Count
from abduce.model.keys import REACH, reach_key


class Reaching(Method):
    """Its belief is the `Reach` of its subject's."""

    answerable = False

    def __init__(self, subject: Method) -> None:
        super().__init__(subject.model, subject.variable, reach_key(subject.key), subject.value)
        self.subject = subject
        self.reads = tuple(dict.fromkeys([subject.key, *subject.sources, *map(reach_key, subject.sources)]))
        variable = subject.variable
        self.is_crowded = subject.is_crowded
        self._is_asked_first = subject.answerable and variable.asked_first
        self._is_asked_last = subject.answerable and subject.final and variable.askable
        self._falls_back = self._is_asked_last or (subject.answerable and subject.final and variable.default)

    def compile(self, compiler: Compiler) -> Finder:
        return lambda state: self._reach(Horizon(compiler, state), state[self.subject.key])  # type: ignore[return-value]

    def _reach(self, horizon: Horizon, belief: Any) -> Reach:
        ops, where, subject = horizon.ops, horizon.ops.where, self.subject
        is_given = (belief.origin == ANSWERED) | (belief.origin == ASSUMED)
        is_worked_out = ops.negate(is_given) & (not self._is_asked_first)
        is_fixed: Mask = False
        if is_needed := ops.any(is_worked_out):
            is_worked_out = is_worked_out & ops.negate(subject.is_faulty(ops, belief))
            is_fixed = is_worked_out & ((belief.origin == CONCLUDED) | (not self._is_asked_last))
            for influence in () if self._is_at_rest(horizon, belief) else subject.influences(horizon):
                if not ops.any(is_fixed := is_fixed & ops.negate(influence.cases)):
                    break
        if isinstance(belief, Degrees):
            reach = self._reach_of_values(horizon, belief, is_given, is_worked_out, is_fixed)
            standing = subject.standing(horizon)
            if standing is not None:
                assert reach.least and reach.most
                threshold = self.model.threshold
                can_hold = holds(reach.most.pro[0], reach.least.con[0], threshold)
                must_hold = holds(reach.least.pro[0], reach.most.con[0], threshold)
                # Parts that are true by degrees can hold together, though none holds alone.
                can_fail = holds(reach.most.con[0], reach.least.pro[0], threshold)
                standing = where((can_hold & (standing < 0)) | (can_fail & (standing > 0)), 0.0, standing)
                reach.standing = where(is_given, standing_of(ops, can_hold, must_hold), standing)
            return reach
        if not isinstance(belief, Quantity):
            return Reach(belief.origin, is_fixed | is_given)
        is_fixed = is_fixed | (is_given & (belief.cf > self.model.threshold + DEGREE_TOLERANCE))
        narrows = is_needed and not self._is_asked_last and is_worked_out & subject.narrows(horizon)
        return Reach(belief.origin, is_fixed, is_fixed | narrows)

    def _is_at_rest(self, horizon: Horizon, belief: Any) -> bool:
        """An exact count of what cannot move. To see that from each of a crowd would take far longer."""
        ops, subject = horizon.ops, self.subject
        is_count = subject.is_crowded and isinstance(subject.variable.formula, Count)
        return is_count and not any(
            map(ops.any, [ops.isnan(belief.value), *map(horizon.is_loose, subject.reads)])
        )

    def _reach_of_values(
        self, horizon: Horizon, belief: Degrees, is_given: Mask, is_worked_out: Mask, is_fixed: Mask
    ) -> Reach:
        ops, where, threshold = horizon.ops, horizon.ops.where, self.model.threshold
        # A default that names some values of an `any of` leaves the others out, as an answer does.
        leaves_out = (belief.origin == ASSUMED) & (self.variable.type.values_stand_alone)
        stands = [
            is_fixed | (leaves_out & (pro == 0)) | (is_given & _is_firm(pro, con, threshold))
            for pro, con in zip(belief.pro, belief.con, strict=True)
        ]
        least, most = self.subject.anything() if belief.pro else (belief, belief)
        is_bounded = is_worked_out & ops.negate(is_fixed)
        bounds = self.subject.widest(horizon) if ops.any(is_bounded) else None
        if bounds and self._falls_back:
            is_bounded = is_bounded & (bounds[0].origin == CONCLUDED)

        def end(widest: Degrees, side: int) -> Degrees:
            def degrees(field: str) -> Sequence[Num]:
                ends = getattr(widest, field)
                if bounds:
                    pairs = zip(getattr(bounds[side], field), ends, strict=True)
                    ends = [where(is_bounded, bound, free) for bound, free in pairs]
                return list(map(where, stands, getattr(belief, field), ends))

            return Degrees(degrees("pro"), degrees("con"))

        all_stand = sum(stands) == len(stands) if stands else is_fixed
        return Reach(belief.origin, all_stand, False, end(least, 0), end(most, 1))

    def bounds(self, bounds: ConditionBounds) -> tuple[Reach, Reach]:
        """The narrowest that the reach can become, with the least and then the most of its standing."""
        subject, horizon = self.subject, NarrowestHorizon(bounds)
        is_answerable = subject.key in bounds.open and bool(self._falls_back or self._is_asked_first)
        can_be_fixed = is_answerable or not subject.narrows_in_step or not any(subject.influences(horizon))
        reach = Reach(CONCLUDED, can_be_fixed, can_be_fixed or subject.narrows(horizon))
        if isinstance(bounds.low[subject.key], Degrees):
            # A reach always takes in the belief itself.
            reach.least, reach.most = bounds.high[subject.key], bounds.low[subject.key]
            if not can_be_fixed:
                least, most = subject.widest(horizon) or subject.anything()
                reach.least, reach.most = _each(min, reach.least, least), _each(max, reach.most, most)
        low, high = subject.standing_span(bounds) or (None, None)
        return replace(reach, standing=low), replace(reach, standing=high)

    def rough_bounds(self, bounds: ConditionBounds) -> tuple[Reach, Reach]:
        reach = Reach(CONCLUDED, True, True)
        if not isinstance(bounds.low[self.subject.key], Degrees):
            return reach, reach
        reach.least, reach.most = bounds.high[self.subject.key], bounds.low[self.subject.key]
        return replace(reach, standing=-1.0), replace(reach, standing=1.0)

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        yield from intervals.among([self.subject.key])
        wider = WiderHorizon(intervals.compiler, intervals.state, intervals.is_loose)
        yield from (
            influence._replace(key=reach_key(influence.key)) for influence in self.subject.influences(wider)
        )

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        subject = self.subject
        if subject.is_answered(bounds.case):
            return
        if subject.key in bounds.open and (self._falls_back or self._is_asked_first):
            yield Influence(subject.key)
        elif self._is_asked_first or bounds.state[subject.key].origin == ASSUMED:
            # Its rules have no say in its reach.
            return
        # Whether the range of a number can only narrow depends even on conditions that are never settled.
        is_hopeless = NarrowestHorizon(bounds).is_hopeless if subject.values else None
        wider = WiderHorizon(bounds.compiler, bounds.state, bounds.open.__contains__, is_hopeless)
        value = "" if self._falls_back else subgoal.value
        for each in subject.influences(wider, value, subgoal.negated):
            yield Influence(reach_key(each.key), True, each.value, each.negated, clause=each.clause)

    def notice_mask(self, compiler: Compiler) -> None:
        return None

    def grounds(self, case: Evaluation, decisive: bool) -> Iterable[str]:
        return (self.subject.key,)


def _each(pick: Callable[[float, float], float], first: Any, second: Degrees) -> Degrees:
    return Degrees(list(map(pick, first.pro, second.pro)), list(map(pick, first.con, second.con)))


def _is_firm(pro: Num, con: Num, threshold: float) -> Mask:
    return holds(pro, con, threshold) | holds(con, pro, threshold)


def unsettling(
    case: Evaluation, methods: Mapping[str, Method], influences: Sequence[Influence]
) -> Iterator[Method]:
    """The methods at the bottom of why these beliefs are not fixed: questions, and faults."""
    horizon = Horizon(case.compiler, case.state)
    pending = [(influence.key, influence.value, influence.negated) for influence in reversed(influences)]
    seen = set[tuple[str, str, bool]]()
    while pending:
        if (wanted := pending.pop()) in seen:
            continue
        seen.add(wanted)
        key, value, negated = wanted
        method = methods[key.removesuffix(REACH)]
        is_question = method.answerable and (method.variable.asked_first or method.is_answered(case))
        below = [] if is_question else list(method.influences(horizon, value, negated))
        below = [influence for influence in below if influence.key and horizon.is_loose(influence.key)]
        if not below:
            yield method
        pending += [(influence.key, influence.value, influence.negated) for influence in reversed(below)]
