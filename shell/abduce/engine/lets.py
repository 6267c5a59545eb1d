"""Variables declared with `let`: named conditions, formulas, counts and measures."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, Notice
from abduce.engine.horizon import Horizon
from abduce.engine.intervals import Influence, Intervals, Span, Subgoal
from abduce.engine.method import Finder, Method
from abduce.maths.decimals import inexact
from abduce.maths.operations import INF, NAN, Mask, Num
from abduce.model.beliefs import CONCLUDED, Degrees, Quantity, State, choose, exactly
from abduce.model.formulas import Compare, Condition, Expression, has_call, leaves, settled
from abduce.model.keys import keys_in
from abduce.model.model import Model
from abduce.model.variables import Variable

_MOST_SIBLINGS_WEIGHED = 30


class Let(Method):
    narrows_in_step = True

    def __init__(self, model: Model, variable: Variable, key: str = "") -> None:
        super().__init__(model, variable, key)
        self.is_crowded = model.siblings_read.get(variable.name, 0) > _MOST_SIBLINGS_WEIGHED

    @property
    def formula(self) -> Any:
        return self.variable.formula

    def notices(self, case: Evaluation) -> Iterable[Notice]:
        return case.faults(self.variable, [self.formula]) if self._calculates else ()

    @cached_property
    def _calculates(self) -> bool:
        return has_call(self.formula)

    def notice_mask(self, compiler: Compiler) -> None:
        return None


class NamedCondition(Let):
    def compile(self, compiler: Compiler) -> Finder:
        pro, con = compiler.degree(self.formula), compiler.degree(self.formula.negation)
        return lambda state: Degrees((pro(state),), (con(state),))

    def bounds(self, intervals: Intervals) -> tuple[Degrees, Degrees]:
        pro, con = intervals.span(self.formula), intervals.span(self.formula.negation)
        return Degrees(pro[:1], con[:1]), Degrees(pro[1:], con[1:])

    widest = bounds

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        sides = self.formula, self.formula.negation
        for side in [sides[subgoal.negated]] if subgoal.value else sides:
            yield from bounds.influences(side, subgoal.floor)

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        for side in self.formula, self.formula.negation:
            yield from intervals.influences(side, -1.0)

    def standing(self, horizon: Horizon) -> Num:
        return horizon.compiler.kept(self._settled)(horizon.state)

    def standing_span(self, bounds: ConditionBounds) -> Span:
        low, high = bounds.span(self._settled)
        return min(low, 0.0), max(high, 0.0)

    @cached_property
    def _settled(self) -> Condition:
        return settled(self.formula)

    def _parts_that_bear(self, case: Evaluation, decisive: bool) -> Iterable[Any]:
        if case.fails(self.formula):
            return case.deciders(self.formula.negation)
        return case.deciders(self.formula) if decisive else case.atoms(self.formula)

    def grounds(self, case: Evaluation, decisive: bool) -> Iterable[str]:
        return keys_in(self.model, *self._parts_that_bear(case, decisive))

    def conditions_of_grounds(self) -> Iterable[Condition]:
        return (self.formula,)

    def notices(self, case: Evaluation) -> Iterable[Notice]:
        return case.faults(self.variable, self._parts_that_bear(case, False)) if self._calculates else ()


class Calculation(Let):
    def compile(self, compiler: Compiler) -> Finder:
        amount = compiler.amount(self.formula)
        # `let a = b` must not pass on b's origin, nor the position of one of b's terms.
        return lambda state: replace(amount(state), origin=CONCLUDED, term=-1)

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        return bounds.reach(self.formula)

    def narrows(self, horizon: Horizon) -> Mask:
        return horizon.narrow(self.reads)

    def notices(self, case: Evaluation) -> Iterable[Notice]:
        return super().notices(case) if math.isnan(case.belief(self.key).value) else ()

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        return intervals.amount_influences(self.formula)


class Branching(Let):
    """`(if C then A else B)`. It is unknown while C is undecided, and needs only the branch that C picks."""

    passes_on_faults = True

    @cached_property
    def branches(self) -> list[tuple[Condition, Expression]]:
        formula = self.formula
        return [(formula.condition, formula.then), (formula.condition.negation, formula.otherwise)]

    def taken(self, case: Evaluation) -> tuple[Condition, Expression] | None:
        return next((branch for branch in self.branches if case.holds(branch[0])), None)

    def compile(self, compiler: Compiler) -> Finder:
        ops = compiler.ops
        branches = [(compiler.verdict(side), compiler.amount(amount)) for side, amount in self.branches]

        def find(state: State) -> Quantity:
            found = exactly(ops, NAN)
            for verdict, find_amount in branches:
                held, _, degree = verdict(state)
                if ops.any(held):
                    amount = find_amount(state)
                    chosen = replace(amount, cf=ops.minimum(degree, amount.cf), origin=CONCLUDED, term=-1)
                    found = choose(ops, held, chosen, found)
            return found

        return find

    def _possible(self, bounds: ConditionBounds) -> list[tuple[Condition, Expression]]:
        return [branch for branch in self.branches if bounds.prospect(branch[0]).can_hold]

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        is_decided = any(bounds.prospect(side).must_hold for side, _ in self.branches)
        widest, tightest = bounds.any_of_amounts([amount for _, amount in self._possible(bounds)], is_decided)
        return replace(widest, origin=CONCLUDED), tightest

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        useful = [each for each in self._possible(bounds) if not math.isnan(bounds.reach(each[1])[0].low)]
        for side, _ in useful:
            yield from bounds.verdict_influences(side, degree_matters=True, failing_matters=False)
        for _, amount in useful:
            yield from bounds.amount_influences(amount)

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        for side, amount in self.branches:
            yield from intervals.verdict_influences(side, degree_matters=True)
            yield from intervals.amount_influences(amount, intervals.prospect(side).can_hold)

    def _parts_that_bear(self, case: Evaluation) -> list[Any]:
        taken = self.taken(case)
        return [*case.deciders(taken[0]), taken[1]] if taken else [*case.atoms(self.formula.condition)]

    def grounds(self, case: Evaluation, decisive: bool) -> Iterable[str]:
        return keys_in(self.model, *self._parts_that_bear(case))

    def conditions_of_grounds(self) -> Iterable[Condition]:
        return (self.formula.condition,)

    def notices(self, case: Evaluation) -> Iterable[Notice]:
        return case.faults(self.variable, self._parts_that_bear(case))


class Counting(Let):
    def compile(self, compiler: Compiler) -> Finder:
        verdicts = [compiler.verdict(part) for part in self.formula.parts]
        ops, unseen = compiler.ops, INF if self.formula.uncounted else 0.0

        def find(state: State) -> Quantity:
            least, most = 0.0, len(verdicts) + unseen
            for verdict in verdicts:
                held, failed, _ = verdict(state)
                least, most = least + held, most - failed
            return Quantity(ops.where(least == most, least, NAN), least, most, 1.0)

        return find

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        for part in intervals.sifted(
            self.formula.parts, lambda part: any(intervals.verdict_influences(part))
        ):
            yield from intervals.verdict_influences(part)
        for count in self.formula.uncounted:
            yield from intervals.amount_influences(count)

    def narrows(self, horizon: Horizon) -> Mask:
        ops, state = horizon.ops, horizon.state
        if self._only_compares_numbers:
            # A comparison is undecided while a number in it is unknown, and fixed once all of them are.
            could_move = (
                horizon.could_change(key) & ops.negate(ops.isnan(state[key].low)) for key in self.reads
            )
            if not any(map(ops.any, could_move)):
                return True
        return sum(map(horizon.stays_decided, self.formula.parts)) == len(self.formula.parts)

    @cached_property
    def _only_compares_numbers(self) -> bool:
        are_numbers = all(
            self.model.variables[leaf.variable].type.is_quantity for leaf in leaves(self.formula)
        )
        return are_numbers and all(isinstance(part, Compare) for part in self.formula.parts)

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        def totals(counts: Iterable[Sequence[int]]) -> list[int]:
            return list(map(sum, zip(*counts, (0, 0, 0, 0), strict=True)))

        can_hold, must_hold, can_fail, must_fail = bounds.joined(
            self.formula.parts, lambda parts: totals(map(bounds.prospect, parts)), totals
        )
        are_open = [count.variable in bounds.open for count in self.formula.uncounted]
        size = len(self.formula.parts)
        most = INF if are_open else size - must_fail
        widest = Quantity(most if most == must_hold else NAN, must_hold, most, 1.0)
        return widest, Quantity(
            NAN, INF if any(are_open) else can_hold, size - can_fail if all(are_open) else INF, 1.0
        )


class Measuring(Let):
    """`certainty` is the degree for. `plausibility` is 1 less the degree against, and at most 1."""

    @property
    def negated(self) -> bool:
        return bool(self.formula.function == "plausibility")

    @property
    def _measured(self) -> Condition:
        part: Condition = self.formula.part
        return part.negated_if(self.negated)

    def compile(self, compiler: Compiler) -> Finder:
        ops, degree = compiler.ops, compiler.degree(self._measured)
        if self.negated:
            return lambda state: exactly(ops, inexact(ops, 1.0 - ops.maximum(0.0, degree(state))))
        return lambda state: exactly(ops, inexact(ops, degree(state)))

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        low, high = bounds.span(self._measured)
        if self.negated:
            low, high = 1 - max(0.0, high), 1 - max(0.0, low)
        return Quantity(NAN, low, high, 1.0), Quantity(NAN, high, low, 1.0)

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        return bounds.influences(self._measured, 0.0 if self.negated else -1.0)
