"""Ordered rules: `by first`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from abduce.calculi.numbers import VerdictRules, expression_of
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, RuleTrial, Status
from abduce.engine.intervals import Influence, Intervals, Prospect, Subgoal, through
from abduce.engine.method import Finder
from abduce.maths.certainty import guarded_verdict, weight
from abduce.maths.figures import either, plain
from abduce.maths.operations import FLOATS, NAN, Mask, Num, Operations
from abduce.model.beliefs import CONCLUDED, UNDECIDED, VACANT, Belief, Degrees, State, quantity_of
from abduce.model.rules import Clause, Rule

T = TypeVar("T")


def in_turn(ops: Operations, rules: Iterable[tuple[T, Mask, Mask]]) -> Iterator[tuple[T, Mask]]:
    """The first rule that does not fail decides, even if it is undecided.

    Each rule comes with whether it must fail and whether it can, which differ only while questions are open.
    This gives each that may decide, with the cases in which it may, and looks no further than it has to.
    """
    reached: Mask = True
    for rule, must_fail, can_fail in rules:
        if ops.any(decides := reached & ops.negate(must_fail)):
            yield rule, decides
        if not ops.any(reached := reached & can_fail):
            return


class First(VerdictRules):
    def compile_unchecked(self, compiler: Compiler) -> Finder:
        ops, where, variable = compiler.ops, compiler.ops.where, self.variable
        rules = self.compiled_rules(
            compiler,
            lambda rule, then: (
                compiler.verdict(rule.condition, rule.guard),
                then,
                then.expression and compiler.amount(then.expression),
            ),
        )

        def judged(state: State) -> Iterator[tuple[Any, Mask, Mask]]:
            for find_verdict, conclusion, find_amount in rules(state):
                held, failed, premise = find_verdict(state)
                yield (held, premise, conclusion, find_amount), failed, failed

        def find(state: State) -> Belief:
            origin, number, number_cf = VACANT, plain(NAN), 0.0
            cfs: dict[str, Num] = {}
            for (held, premise, conclusion, find_amount), decides in in_turn(ops, judged(state)):
                wins, strength = decides & held, premise * conclusion.cf
                origin = where(decides, where(held, CONCLUDED, UNDECIDED), origin)
                if find_amount:
                    amount = find_amount(state)
                    number = either(ops, wins, amount.figure, number)
                    number_cf = where(wins, ops.minimum(strength, amount.cf), number_cf)
                else:
                    cfs[conclusion.values[0]] = where(wins, strength, cfs.get(conclusion.values[0], 0.0))
            if variable.type.is_quantity:
                return quantity_of(ops, number, number_cf, origin)
            own = [cfs.get(value, 0.0) for value in variable.values]
            return variable.type.from_cfs(ops, own, [weight(ops, cf) for cf in own], origin)

        return find

    def _reached(self, intervals: Intervals) -> Iterator[tuple[tuple[Clause, Prospect], Mask]]:
        def judged(clause: Clause) -> tuple[tuple[Clause, Prospect], Mask, Mask]:
            prospect = intervals.prospect(clause[0].condition, clause[0].guard)
            return (clause, prospect), prospect.must_fail, prospect.can_fail

        return in_turn(intervals.ops, map(judged, self.clauses_left(intervals)))

    def bounds(self, bounds: ConditionBounds) -> tuple[Any, Any]:
        reachable = [each for each, _ in self._reached(bounds)]
        is_sure = bool(reachable) and reachable[0][1].must_hold
        if self.variable.type.is_quantity:
            possible = [expression_of(then) for (_, then), prospect in reachable if prospect.can_hold]
            return bounds.any_of_amounts(possible, is_sure)
        least, most = self.widest(bounds)
        least.origin = CONCLUDED if is_sure else VACANT
        return least, most

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        reachable = [each for each, _ in self._reached(bounds)]
        has_fallback = self.final and (self.variable.default or self.variable.question)
        # Whether a rule fails or stays undecided matters only to what could follow it.
        while (
            reachable and not reachable[-1][1].can_hold and not (has_fallback and reachable[-1][1].can_fail)
        ):
            reachable.pop()
        for index, (clause, _) in enumerate(reachable):
            failing_matters = bool(has_fallback) or index + 1 < len(reachable)
            yield from through(clause, self.rule_influences(bounds, clause, True, failing_matters))

    def open_rules(self, intervals: Intervals, value: str, negated: bool) -> Iterator[tuple[Clause, Mask]]:
        return ((clause, cases) for (clause, _), cases in self._reached(intervals))

    def rule_influences(
        self, intervals: Intervals, clause: Clause, cases: Mask, failing_matters: bool = True
    ) -> Iterator[Influence]:
        rule, then = clause
        yield from intervals.verdict_influences(rule.condition, rule.guard, True, failing_matters, cases)
        if then.expression:
            can_hold = intervals.prospect(rule.condition, rule.guard).can_hold
            yield from intervals.amount_influences(then.expression, cases & can_hold)

    def widest(self, intervals: Intervals) -> tuple[Degrees, Degrees]:
        chosen: dict[str, Mask] = dict.fromkeys(self.values, False)
        denies: Mask = False
        for ((_, then), prospect), cases in self._reached(intervals):
            if then.cf > 0:
                chosen[then.values[0]] = chosen[then.values[0]] | (cases & prospect.can_hold)
            else:
                denies = denies | (cases & prospect.can_hold)
        count = sum(chosen.values())
        pro = [1.0 * own for own in chosen.values()]
        con = [1.0 * (denies | (count > own)) for own in chosen.values()]
        return Degrees([-cf for cf in con], [-cf for cf in pro], VACANT), Degrees(pro, con)

    def clearances(self, compiler: Compiler) -> Callable[[State], list[tuple[Rule, Mask, Num]]]:
        """Only of the rule that decides."""
        ops = compiler.ops
        last = max((at for at, (rule, _) in enumerate(self.clauses) if rule.guard), default=-1)
        rules = [
            (rule, compiler.verdict(rule.condition), rule.guard and compiler.degree(rule.guard))
            for rule, _ in self.clauses[: last + 1]
        ]

        def judged(state: State) -> Iterator[tuple[tuple[Rule, Mask, Num], Mask, Mask]]:
            for rule, verdict, find_guard in rules:
                held, failed, _ = verdict(state)
                _, failed = guarded_verdict(held, failed, guard := find_guard(state) if find_guard else 1.0)
                yield (rule, held, guard), failed, failed

        return lambda state: [
            (rule, decides & held, guard)
            for (rule, held, guard), decides in in_turn(ops, judged(state))
            if rule.guard
        ]

    def trials(self, case: Evaluation) -> list[RuleTrial]:
        trials = super().trials(case)
        failures = (trial.status in (Status.FAILED, Status.BLOCKED) for trial in trials)
        deciding = in_turn(FLOATS, ((number, failed, failed) for number, failed in enumerate(failures, 1)))
        tried = next((number for number, _ in deciding), len(trials))
        return trials[:tried] + [trial._replace(status=Status.SKIPPED) for trial in trials[tried:]]
