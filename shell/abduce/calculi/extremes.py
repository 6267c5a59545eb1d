"""`by min` and `by max`.

A rule's *rank* is its number under `max`, and minus that under `min`, so the highest rank always wins.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from abduce.calculi.numbers import VerdictRules, expression_of
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, RuleTrial, Status
from abduce.engine.intervals import Intervals, Subgoal
from abduce.engine.method import Finder
from abduce.maths.arithmetic import equal
from abduce.maths.decimals import comparable
from abduce.maths.figures import either, plain, signed
from abduce.maths.operations import FLOATS, INF, NAN, Mask, Num, Operations
from abduce.model.beliefs import CONCLUDED, UNDECIDED, VACANT, Quantity, State, quantity_of
from abduce.model.formulas import Formula, Number
from abduce.model.rules import Clause


class Extreme(VerdictRules):
    @cached_property
    def sign(self) -> float:
        return 1.0 if self.variable.by == "max" else -1.0

    def _highest_rank(self, ops: Operations, amount: Quantity) -> Num:
        """A number of which nothing is known could have any."""
        end = amount.high if self.sign > 0 else -amount.low
        return ops.where(ops.isnan(end), INF, end)

    def compile_unchecked(self, compiler: Compiler) -> Finder:
        ops, where, sign = compiler.ops, compiler.ops.where, self.sign
        rules = self.compiled_rules(
            compiler,
            lambda rule, then: (
                compiler.verdict(rule.condition, rule.guard),
                compiler.amount(expression_of(then)),
                then.cf,
            ),
        )

        def find(state: State) -> Quantity:
            leader, cf, in_doubt = plain(-INF), 0.0, -INF
            some_held, all_failed = False, True
            for find_verdict, find_amount, own_cf in rules(state):
                held, failed, premise = find_verdict(state)
                if not ops.any(stands := ops.negate(failed)):
                    continue
                amount = find_amount(state)
                counts = held & ops.negate(ops.isnan(amount.value))
                own, strength = signed(sign, amount.figure), ops.minimum(premise * own_cf, amount.cf)
                rank, best = comparable(ops, own, leader)
                ties = counts & equal(ops, rank, best)
                leads = counts & (rank > best) & ops.negate(ties)
                cf = where(leads, strength, where(ties, ops.maximum(cf, strength), cf))
                leader = either(ops, leads, own, leader)
                doubted = where(stands & ops.negate(counts), self._highest_rank(ops, amount), -INF)
                in_doubt = ops.maximum(in_doubt, doubted)
                some_held, all_failed = some_held | held, all_failed & failed
            best = leader[0]
            is_known = (best > -INF) & ((in_doubt <= best) | equal(ops, in_doubt, best))
            origin = where(some_held, CONCLUDED, where(all_failed, VACANT, UNDECIDED))
            return quantity_of(ops, either(ops, is_known, signed(sign, leader), plain(NAN)), cf, origin)

        return find

    def counted(self, case: Evaluation) -> list[tuple[RuleTrial, float]]:
        """The rules that hold and have their numbers, the winner first."""
        fired = (trial for trial in case.trials(self) if trial.status is Status.FIRED)
        numbers = ((trial, case.amount(expression_of(trial.conclusion)).value) for trial in fired)
        known = (pair for pair in numbers if not math.isnan(pair[1]))
        return sorted(known, key=lambda pair: (-self.sign * pair[1], -pair[0].contribution))

    def challengers(self, case: Evaluation) -> list[RuleTrial]:
        """The rules that are undecided or lack their numbers, and could beat all that have counted."""
        best = next((self.sign * number for _, number in self.counted(case)), -INF)
        standing = (each for each in case.trials(self) if each.status.is_open or each.status is Status.FIRED)
        amounts = ((trial, case.amount(expression_of(trial.conclusion))) for trial in standing)
        ranks = ((trial, self._highest_rank(FLOATS, amount)) for trial, amount in amounts)
        return [trial for trial, rank in ranks if rank > best and not equal(FLOATS, rank, best)]

    def parts_that_bear(self, case: Evaluation, decisive: bool) -> Iterator[Formula]:
        """A rule that is undecided, but could not change the number, has no bearing on it."""
        yield from super().parts_that_bear(case, True)
        for trial in () if decisive else self.challengers(case):
            yield from case.atoms(trial.rule.condition)

    def awaited(self, case: Evaluation) -> list[RuleTrial]:
        return [trial for trial in self.challengers(case) if trial.status is Status.HELD_BACK]

    def _contenders(self, bounds: ConditionBounds) -> list[Clause]:
        """The rules that may yet give the number, make it more certain, or leave it unknown."""
        standing, sure, leader = [], (-INF, 0.0), None
        for clause in self.clauses_left(bounds):
            rule, then = clause
            prospect, expression = bounds.prospect(rule.condition, rule.guard), expression_of(then)
            if prospect.must_fail:
                continue
            (least, most), amount = bounds.span(rule.condition), bounds.settled_amount(expression)
            # A number that is still open may end as unknown, and could then be any, whatever its bounds.
            rank, cf = (self._highest_rank(FLOATS, amount), amount.cf) if amount else (INF, 1.0)
            standing.append((clause, (rank, min(most * then.cf, cf))))
            if prospect.must_hold and amount and not math.isnan(amount.value):
                at_worst = self.sign * amount.value, min(least * then.cf, amount.cf)
                if at_worst > sure:
                    sure, leader = at_worst, clause
        return [clause for clause, at_best in standing if at_best > sure or clause is leader]

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        prospects = [
            (then, bounds.prospect(rule.condition, rule.guard)) for rule, then in self._contenders(bounds)
        ]
        possible = [expression_of(then) for then, prospect in prospects if prospect.can_hold]
        widest, tightest = bounds.any_of_amounts(possible, any(each.must_hold for _, each in prospects))
        # A contender that cannot hold can still leave the number unknown.
        return (widest if len(possible) == len(prospects) else replace(widest, value=NAN)), tightest

    def rules_to_try(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Clause]:
        contenders, reachable, stuck = self._contenders(bounds), -INF, -INF
        for rule, then in contenders:
            prospect, widest = (
                bounds.prospect(rule.condition, rule.guard),
                bounds.reach(expression_of(then))[0],
            )
            rank = self._highest_rank(FLOATS, widest)
            if prospect.can_hold and not math.isnan(widest.low):
                reachable = max(reachable, rank)
            elif not prospect.can_fail and bounds.settled_amount(expression_of(then)):
                stuck = max(stuck, rank)
        # A rule that must stay undecided leaves the number unknown, unless another can beat it.
        if stuck <= reachable or (self.final and self.variable.question):
            yield from contenders

    def open_rules(self, intervals: Intervals, value: str, negated: bool) -> Iterator[tuple[Clause, Mask]]:
        ops, sure = intervals.ops, -INF
        prospects = [intervals.prospect(rule.condition, rule.guard) for rule, _ in self.clauses]
        for (_, then), prospect in zip(self.clauses, prospects, strict=True):
            if isinstance(then.expression, Number):
                sure = ops.maximum(
                    sure, ops.where(prospect.must_hold, self.sign * then.expression.value, -INF)
                )
        for clause, prospect in zip(self.clauses, prospects, strict=True):
            then = clause[1]
            rank = self.sign * then.expression.value if isinstance(then.expression, Number) else INF
            if ops.any(cases := ops.negate(prospect.must_fail) & (rank >= sure)):
                yield clause, cases
