"""Ordered rules: `by first`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from abduce.calculi.certainty import holds, weight
from abduce.calculi.operations import NAN, Mask, Num
from abduce.engine.beliefs import CONCLUDED, UNDECIDED, VACANT, Belief, Degrees, State, exactly, from_cfs
from abduce.engine.compiler import Compiler
from abduce.engine.methods.base import Clause, Finder, Need, Status, Trial, Want
from abduce.engine.methods.numbers import NumberRules, possible_numbers
from abduce.language.model import Kind

if TYPE_CHECKING:
    from abduce.engine.case import Case
    from abduce.engine.preview import Preview
    from abduce.engine.spans import Prospect


class First(NumberRules):
    def fires(self, pro: float, con: float) -> bool:
        return bool(holds(pro, con, self.threshold))

    def compile_unchecked(self, compiler: Compiler) -> Finder:
        ops, where, variable = compiler.ops, compiler.ops.where, self.variable
        rules = [
            (
                compiler.verdict(rule.condition, rule.unless),
                then,
                then.expression and compiler.amount(then.expression),
            )
            for rule, then in self.clauses
        ]

        def find(state: State) -> Belief:
            all_failed: Mask = True
            origin, number, number_cf = VACANT, NAN, 0.0
            cfs: dict[str, Num] = {}
            for find_verdict, conclusion, find_amount in rules:
                held, failed, premise = find_verdict(state)
                if ops.any(decides := all_failed & ops.negate(failed)):
                    wins, strength = decides & held, premise * conclusion.cf
                    origin = where(decides, where(held, CONCLUDED, UNDECIDED), origin)
                    if find_amount:
                        amount = find_amount(state)
                        number = where(wins, amount.value, number)
                        number_cf = where(wins, ops.minimum(strength, amount.cf), number_cf)
                    else:
                        cfs[conclusion.values[0]] = where(wins, strength, cfs.get(conclusion.values[0], 0.0))
                    if not ops.any(all_failed := all_failed & failed):
                        break
            if variable.kind is Kind.NUMBER:
                return exactly(ops, number, number_cf, origin)
            own = [cfs.get(value, 0.0) for value in variable.values]
            return from_cfs(ops, variable.kind, own, [weight(ops, cf) for cf in own], origin)

        return find

    def _reachable(self, preview: "Preview") -> Iterator[tuple[Clause, "Prospect"]]:
        for clause in self.clauses:
            prospect = preview.prospect(clause[0].condition, clause[0].unless)
            if not prospect.must_fail:
                yield clause, prospect
            if not prospect.can_fail:
                return

    def bounds(self, preview: "Preview") -> tuple[Any, Any]:
        reachable = list(self._reachable(preview))
        possible = [clause[1] for clause, prospect in reachable if prospect.can_hold]
        is_sure = bool(reachable) and reachable[0][1].must_hold
        if self.variable.kind is Kind.NUMBER:
            return possible_numbers(preview, possible, is_sure)
        chosen = {conclusion.values[0] for conclusion in possible if conclusion.cf > 0}
        denies = any(conclusion.cf < 0 for conclusion in possible)
        pro = [1.0 * (value in chosen) for value in self.values]
        con = [1.0 * (denies or len(chosen) > (value in chosen)) for value in self.values]
        lowest = Degrees([-cf for cf in con], [-cf for cf in pro], CONCLUDED if is_sure else VACANT)
        return lowest, Degrees(pro, con)

    def needs(self, preview: "Preview", want: Want) -> Iterator[Need]:
        reachable = list(self._reachable(preview))
        has_fallback = self.final and (self.variable.default or self.variable.question)
        # Whether a rule fails or stays undecided matters only to what could follow it.
        while (
            reachable and not reachable[-1][1].can_hold and not (has_fallback and reachable[-1][1].can_fail)
        ):
            reachable.pop()
        for index, (clause, prospect) in enumerate(reachable):
            rule, failing_matters = clause[0], bool(has_fallback) or index + 1 < len(reachable)
            wants = preview.verdict_wants(rule.condition, rule.unless, True, failing_matters)
            yield from (Need(each, clause) for each in wants)
            if prospect.can_hold:
                yield from self.expression_needs(preview, clause)

    def trials(self, case: "Case") -> list[Trial]:
        trials, is_decided = [], False
        for trial in super().trials(case):
            trials.append(trial._replace(status=Status.SKIPPED) if is_decided else trial)
            is_decided = is_decided or trial.status not in (Status.FAILED, Status.BLOCKED)
        return trials
