"""Ordered rules: `by first`."""

from collections.abc import Callable, Iterator
from typing import Any

from abduce.calculi.numbers.method import NumberRules, possible_numbers
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.asking.needs import Need, Want
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation
from abduce.engine.intervals import Intervals, Mover, Prospect
from abduce.engine.method import Finder
from abduce.engine.trials import RuleTrial, Status
from abduce.maths.certainty import holds, weight
from abduce.maths.figures import either, plain
from abduce.maths.operations import NAN, Mask, Num
from abduce.model.beliefs import CONCLUDED, UNDECIDED, VACANT, Belief, Degrees, State, quantity_of
from abduce.model.keys import keys_in
from abduce.model.rules import Clause, Rule


class First(NumberRules):
    ignores_failed_rules = True

    def fires(self, pro: Num, con: Num) -> Mask:
        return holds(pro, con, self.threshold)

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

        def find(state: State) -> Belief:
            all_failed: Mask = True
            origin, number, number_cf = VACANT, plain(NAN), 0.0
            cfs: dict[str, Num] = {}
            for find_verdict, conclusion, find_amount in rules(state):
                held, failed, premise = find_verdict(state)
                if ops.any(decides := all_failed & ops.negate(failed)):
                    wins, strength = decides & held, premise * conclusion.cf
                    origin = where(decides, where(held, CONCLUDED, UNDECIDED), origin)
                    if find_amount:
                        amount = find_amount(state)
                        number = either(ops, wins, amount.figure, number)
                        number_cf = where(wins, ops.minimum(strength, amount.cf), number_cf)
                    else:
                        cfs[conclusion.values[0]] = where(wins, strength, cfs.get(conclusion.values[0], 0.0))
                    if not ops.any(all_failed := all_failed & failed):
                        break
            if variable.type.is_quantity:
                return quantity_of(ops, number, number_cf, origin)
            own = [cfs.get(value, 0.0) for value in variable.values]
            return variable.type.from_cfs(ops, own, [weight(ops, cf) for cf in own], origin)

        return find

    def bounds(self, bounds: ConditionBounds) -> tuple[Any, Any]:
        reachable = list(self._reached(bounds))
        is_sure = bool(reachable) and reachable[0][1].must_hold
        if self.variable.type.is_quantity:
            possible = [clause[1] for clause, prospect, _ in reachable if prospect.can_hold]
            return possible_numbers(bounds, possible, is_sure)
        least, most = self.widest(bounds)
        least.origin = CONCLUDED if is_sure else VACANT
        return least, most

    def needs(self, bounds: ConditionBounds, want: Want) -> Iterator[Need]:
        reachable = [(clause, prospect) for clause, prospect, _ in self._reached(bounds)]
        has_fallback = self.final and (self.variable.default or self.variable.question)
        # Whether a rule fails or stays undecided matters only to what could follow it.
        while (
            reachable and not reachable[-1][1].can_hold and not (has_fallback and reachable[-1][1].can_fail)
        ):
            reachable.pop()
        for index, (clause, prospect) in enumerate(reachable):
            rule, failing_matters = clause[0], bool(has_fallback) or index + 1 < len(reachable)
            wants = bounds.verdict_wants(rule.condition, rule.guard, True, failing_matters)
            yield from (Need(each, clause) for each in wants)
            if prospect.can_hold:
                yield from self.expression_needs(bounds, clause)

    def _reached(self, intervals: Intervals) -> Iterator[tuple[Clause, Prospect, Mask]]:
        """Each rule that may decide, with the cases in which it may."""
        ops = intervals.ops
        reached: Mask = True
        for clause in self.clauses_left(intervals):
            prospect = intervals.prospect(clause[0].condition, clause[0].guard)
            if ops.any(may_decide := reached & ops.negate(prospect.must_fail)):
                yield clause, prospect, may_decide
            if not ops.any(reached := reached & prospect.can_fail):
                return

    def movers_of(
        self, intervals: Intervals, value: str = "", negated: bool = False
    ) -> Iterator[tuple[Clause | None, Mover]]:
        for clause, prospect, cases in self._reached(intervals):
            rule, then = clause
            movers = intervals.verdict_movers(rule.condition, rule.guard, degree_matters=True, cases=cases)
            yield from ((clause, mover) for mover in movers)
            numbers = intervals.among(keys_in(self.model, then.expression), cases & prospect.can_hold)
            yield from ((clause, mover) for mover in numbers)

    def widest(self, intervals: Intervals) -> tuple[Degrees, Degrees]:
        chosen: dict[str, Mask] = dict.fromkeys(self.values, False)
        denies: Mask = False
        for (_, then), prospect, cases in self._reached(intervals):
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

        def find(state: State) -> list[tuple[Rule, Mask, Num]]:
            found = []
            all_failed: Mask = True
            for rule, verdict, guard in rules:
                held, failed, _ = verdict(state)
                if guard:
                    found.append((rule, all_failed & held, clearance := guard(state)))
                    failed = failed | (clearance < 0)
                if not ops.any(all_failed := all_failed & failed):
                    break
            return found

        return find

    def trials(self, case: Evaluation) -> list[RuleTrial]:
        trials, is_decided = [], False
        for trial in super().trials(case):
            trials.append(trial._replace(status=Status.SKIPPED) if is_decided else trial)
            is_decided = is_decided or trial.status not in (Status.FAILED, Status.BLOCKED)
        return trials
