"""MYCIN's rules with certainty factors, for yes/no, `one of` and `any of` variables.

`compile` is all that a run needs. The rest is for choosing questions, and for reporting contradictions.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler, Degree
from abduce.engine.evaluation import Evaluation, Notice, RuleTrial
from abduce.engine.intervals import Intervals, Span, Subgoal
from abduce.engine.method import Finder, NoticeMask, RuleMethod
from abduce.maths.certainty import (
    CERTAIN,
    SOME_FIRED,
    Tally,
    add_evidence,
    against_rival,
    certain_values,
    combine,
    combine_by_products,
    combine_tally,
    fires,
    from_weight,
    new_tally,
    recombine,
    weighers,
)
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, INF, Mask, Num, Operations
from abduce.model.beliefs import CONCLUDED, VACANT, Belief, Degrees, State, weights_of
from abduce.model.rules import Clause, Conclusion, Rule
from abduce.phrasing.phrases import Phrases

# Its premise, its cf, the position of the value that it concludes, and how to weigh what it gives.
_CompiledRule: TypeAlias = tuple[Degree, float, int, Callable[[Num], Num]]
# The least and the most that some rules come to, each with its weight, and whether one is sure to fire.
_Ends: TypeAlias = tuple[tuple[Num, Num], tuple[Num, Num], Mask]


class CertaintyRules(RuleMethod):
    narrows_in_step = True

    def compile(self, compiler: Compiler) -> Finder:
        ops, type_, threshold, signed = compiler.ops, self.variable.type, self.threshold, self.model.signed
        rules, in_any_case = self._compiled(compiler), ops.any
        if compiler.has_slow_logarithms and self._leaves_doubt:
            return self._by_products(compiler, rules)

        def use_rules(state: State, tallies: Sequence[Tally]) -> None:
            """A rule fires if its premise passes the threshold, and then gives premise × cf to its value."""
            for premise_in, cf, value, weigh in rules(state):
                premise = premise_in(state)
                fired = fires(premise, threshold, signed)
                if in_any_case(fired):
                    add_evidence(ops, tallies[value], fired, premise * cf, weigh)

        nothing = Degrees((0.0,), (0.0,), VACANT, (0.0,))

        def find_one(state: State) -> Belief:
            use_rules(state, [tally := new_tally()])
            if tally[SOME_FIRED] is False:
                return nothing
            cf, total = combine_tally(ops, tally)
            return Degrees((cf,), (0.0 - cf,), ops.where(tally[SOME_FIRED], CONCLUDED, VACANT), (total,))

        def find_each(state: State) -> Belief:
            use_rules(state, tallies := [new_tally() for _ in self.values])
            cfs, weights = map(list, zip(*[combine_tally(ops, tally) for tally in tallies], strict=True))
            return self._of_values(ops, cfs, weights)

        return find_one if type_.is_condition or self.value else find_each

    def _of_values(self, ops: Operations, cfs: Sequence[Num], weights: Sequence[Num]) -> Belief:
        supported = (ops.greatest(cfs) > DEGREE_TOLERANCE) | (sum(map(ops.isnan, weights)) > 0)
        return self.variable.type.from_cfs(ops, cfs, weights, ops.where(supported, CONCLUDED, VACANT))

    @property
    def _leaves_doubt(self) -> bool:
        """Whether each rule keeps its sign, and all together could not come near enough to certainty."""
        cfs = [abs(then.cf) for _, then in self.clauses]
        return (
            not self.model.signed
            and max(cfs, default=1) < CERTAIN
            and math.prod(1 - cf for cf in cfs) > 1e-200
        )

    def _by_products(self, compiler: Compiler, rules: Callable[[State], Iterable[_CompiledRule]]) -> Finder:
        ops, threshold, is_one = compiler.ops, self.threshold, self.variable.type.is_condition or self.value
        with_weight = not (is_one and self.key in compiler.weightless)
        by_value: list[list[tuple[Degree, float]]] = [[] for _ in self.values]
        for premise_in, cf, value, _ in rules({}):
            by_value[value].append((premise_in, cf))

        def contributions(state: State, own: list[tuple[Degree, float]]) -> Iterator[tuple[Mask, Num, bool]]:
            for premise_in, cf in own:
                premise = premise_in(state)
                if ops.any(fired := fires(premise, threshold)):
                    yield fired, premise * cf * fired, cf > 0

        def find(state: State) -> Belief:
            found = (combine_by_products(ops, contributions(state, own), with_weight) for own in by_value)
            fired, cfs, weights = zip(*found, strict=True)
            if not is_one:
                return self._of_values(ops, cfs, weights)
            origin = ops.where(fired[0], CONCLUDED, VACANT)
            return Degrees(cfs, (0.0 - cfs[0],), origin, weights if with_weight else None)

        return find

    def _compiled(self, compiler: Compiler) -> Callable[[State], Iterable[_CompiledRule]]:
        weigher = weighers(compiler.ops, self.model.signed)
        positions = {value: position for position, value in enumerate(self.values)}

        def compile_rule(rule: Rule, then: Conclusion) -> _CompiledRule:
            return compiler.premise(rule, self.floor), then.cf, positions[then.values[0]], weigher(then.cf)

        return self.compiled_rules(compiler, compile_rule)

    @property
    def ignores_failed_rules(self) -> bool:  # type: ignore[override]
        return not self.model.signed

    @property
    def floor(self) -> float:
        return -1.0 if self.model.signed else self.threshold

    def fires(self, pro: Num, con: Num) -> Mask:
        return fires(pro, self.threshold, self.model.signed)

    @cached_property
    def _by_value(self) -> list[list[Clause]]:
        groups: dict[str, list[Clause]] = {value: [] for value in self.values}
        for clause in self.clauses:
            groups[clause[1].values[0]].append(clause)
        return list(groups.values())

    def bounds(self, intervals: Intervals) -> tuple[Degrees, Degrees]:
        ops, lows, highs = intervals.ops, [], []
        surely_fired: Mask = False

        def ends_of(clauses: Iterable[Clause]) -> _Ends:
            spans, is_sure = [self._contribution_span(intervals, clause) for clause in clauses], False
            for low, high in spans:
                is_sure = is_sure | (low > 0) | (high < 0)
            least, most = (
                combine(ops, [each[end] for each in spans if ops.any(each[end])]) for end in (0, 1)
            )
            return least, most, is_sure

        for clauses in self._by_value:
            lowest, highest, is_sure = intervals.joined(clauses, ends_of, _merged)
            lows.append(lowest)
            highs.append(highest)
            surely_fired = surely_fired | is_sure
        (low, low_weights), (high, high_weights) = zip(*lows, strict=True), zip(*highs, strict=True)
        type_ = self.variable.type
        is_concluded = surely_fired if type_.is_condition else ops.greatest(low) > DEGREE_TOLERANCE
        least: Sequence[Num] = low
        most: Sequence[Num] = high
        if type_.values_are_rivals:
            may_split = certain_values(high_weights) > 1
            least, most = (
                _beside_rivals(ops, low, high, high_weights),
                _beside_rivals(ops, high, low, low_weights),
            )
            if ops.any(may_split):
                least = [ops.where(may_split, ops.minimum(cf, 0.0), cf) for cf in least]
                most = [ops.where(may_split, ops.maximum(cf, 0.0), cf) for cf in most]
        return (
            Degrees(least, [-cf for cf in most], ops.where(is_concluded, CONCLUDED, VACANT), low_weights),
            Degrees(most, [-cf for cf in least], CONCLUDED, high_weights),
        )

    def widest(self, intervals: Intervals) -> tuple[Degrees, Degrees]:
        """A contradiction settles nothing, so where one could arise each side counts as if it stood alone."""
        ops, (low, high) = intervals.ops, self.bounds(intervals)
        low_weights, high_weights = weights_of(ops, low), weights_of(ops, high)
        may_split = self.variable.type.values_are_rivals and certain_values(high_weights) > 1
        least = [
            ops.where(ops.isnan(total), -1.0, cf) for cf, total in zip(low.pro, low_weights, strict=True)
        ]
        most = [
            ops.where(
                ops.isnan(total), 1.0, ops.where(may_split, ops.maximum(cf, from_weight(ops, total)), cf)
            )
            for cf, total in zip(high.pro, high_weights, strict=True)
        ]
        return Degrees(least, [-cf for cf in most], low.origin), Degrees(most, [-cf for cf in least])

    def _contribution_span(self, intervals: Intervals, clause: Clause) -> Span:
        (low, high), cf = intervals.premise(clause[0], self.threshold, self.model.signed), clause[1].cf
        return (low * cf, high * cf) if cf >= 0 else (high * cf, low * cf)

    def rules_to_try(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Clause]:
        low, high = self.own_bounds(bounds)
        positions = {} if self.value else self.model.positions.get(self.variable.name, {})
        has_rivals = self.variable.type.values_are_rivals
        has_winner = has_rivals and INF in low.weights
        rivals_count = has_rivals and not has_winner and _rivals_can_lower(subgoal, low, positions)

        def is_worth_trying(clause: Clause) -> bool:
            then = clause[1]
            least, most = self._contribution_span(bounds, clause)
            is_settled = most - least <= DEGREE_TOLERANCE and (then.cf or low.origin == CONCLUDED)
            if is_settled:
                return False
            at = positions.get(then.values[0], 0)
            is_wanted = subgoal.value in ("", then.values[0]) and not has_winner
            # Any other value counts only by becoming certain, or by ceasing to be.
            sways_a_rival = has_rivals and high.weights[at] == INF and max(most, -least) >= CERTAIN
            counts = is_wanted or rivals_count or sways_a_rival
            return counts and _can_move((least, most), low.weights[at], high.weights[at])

        certainties = repr([each * (not math.isfinite(each)) + 0.0 for each in (*low.weights, *high.weights)])
        given = subgoal.value, rivals_count, low.origin, certainties
        return filter(is_worth_trying, bounds.sifted(self.clauses, is_worth_trying, *given))

    def open_rules(self, intervals: Intervals, value: str, negated: bool) -> Iterator[tuple[Clause, Mask]]:
        ops = intervals.ops
        for own, clauses in zip(self.values, self._by_value, strict=True):
            spans = [self._contribution_span(intervals, clause) for clause in clauses]
            if value not in ("", own) and not self._rival_counts(intervals, value, negated, spans):
                continue
            is_for = sum(least >= CERTAIN for least, _ in spans) > 0
            is_against = sum(most <= -CERTAIN for _, most in spans) > 0
            for clause, (least, most) in zip(clauses, spans, strict=True):
                # Only the opposite certainty can move a value that has a certain rule.
                is_outweighed = (is_for & (least > -CERTAIN)) | (is_against & (most < CERTAIN))
                matters = ((most > least) & ops.negate(is_outweighed)) if clause[1].cf else True
                if ops.any(matters):
                    yield clause, matters

    def _rival_counts(self, intervals: Intervals, value: str, negated: bool, spans: list[Span]) -> bool:
        """A rival adds to the case against a value. It takes from the case for it only by being certain."""
        if not self.variable.type.values_are_rivals:
            return False
        own = self._by_value[self.values.index(value)]
        is_alive = any(self._contribution_span(intervals, clause)[1] > 0 for clause in own)
        return negated or self.model.signed or (is_alive and any(most >= CERTAIN for _, most in spans))

    def is_faulty(self, ops: Operations, belief: Any) -> Mask:
        weights = belief.weights or ()
        is_split = self.variable.type.values_are_rivals and certain_values(weights) > 1
        return is_split | (sum(map(ops.isnan, weights)) > 0)

    def notice_mask(self, compiler: Compiler) -> NoticeMask | None:
        return super().notice_mask(compiler) if self._can_be_certain else None

    @property
    def _can_be_certain(self) -> bool:
        return any(abs(then.cf) >= CERTAIN for _, then in self.clauses)

    @property
    def can_have_notices(self) -> bool:
        return bool(self._can_be_certain or self._calculations or self._has_exceptions)

    def awaited(self, case: Evaluation) -> list[RuleTrial]:
        weights = dict(zip(self.values, weights_of(FLOATS, case.belief(self.key)), strict=True))

        def could_move(trial: RuleTrial) -> bool:
            weight, contribution = weights[trial.conclusion.values[0]], trial.premise * trial.conclusion.cf
            return not math.isinf(weight) or math.copysign(1, weight) * contribution <= -CERTAIN

        return list(filter(could_move, super().awaited(case)))

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        yield from super().notices(case)
        name, weights = self.variable.name, weights_of(FLOATS, case.belief(self.key))
        is_split = self.variable.type.values_are_rivals and certain_values(weights) > 1
        if not is_split and not any(map(math.isnan, weights)):
            return
        phrases, trials, language = Phrases(case.model), case.trials(self), self.model.language
        for value, total in zip(self.values, weights, strict=True):
            if math.isnan(total):
                message = language.say(
                    "{claim} is certain by {rules_for}, and ruled out by {rules_against}",
                    claim=phrases.claim(name, (value,)),
                    rules_for=_certain_rules(phrases, trials, value, 1),
                    rules_against=_certain_rules(phrases, trials, value, -1),
                )
                yield Notice("contradiction", name, message)
        if is_split:
            claims = [
                language.say(
                    "{value} by {rules}",
                    value=phrases.value(name, value),
                    rules=_certain_rules(phrases, trials, value, 1),
                )
                for value, total in zip(self.values, weights, strict=True)
                if total == INF
            ]
            message = language.say(
                "{subject} can have one value, but is certain to be {values}",
                subject=phrases.label(name),
                values=language.all_of(claims),
            )
            yield Notice("contradiction", name, message)


def _merged(ends: list[_Ends]) -> _Ends:
    lows, highs, are_sure = zip(*ends, strict=True)
    return recombine(lows), recombine(highs), any(are_sure)


def _certain_rules(phrases: Phrases, trials: list[RuleTrial], value: str, sign: int) -> str:
    titles = [
        phrases.title(trial.rule)
        for trial in trials
        if trial.conclusion.values == (value,) and sign * trial.contribution >= CERTAIN
    ]
    return phrases.language.all_of(titles, 4)


def _rivals_can_lower(subgoal: Subgoal, least: Degrees, positions: Mapping[str, int]) -> bool:
    """A rival only lowers a value that is not positive, which matters only if evidence against it does."""
    is_positive = subgoal.value and least.pro[positions[subgoal.value]] > DEGREE_TOLERANCE
    return (subgoal.negated or subgoal.floor < 0) and not is_positive


def _can_move(contribution: Span, least_weight: float, most_weight: float) -> bool:
    """Only the opposite certainty can move a value that has a certain rule."""
    is_sure_for = least_weight == INF or math.isnan(least_weight)
    is_sure_against = most_weight == -INF or math.isnan(most_weight)
    if not (is_sure_for or is_sure_against):
        return True
    least, most = contribution
    return bool((least <= -CERTAIN and not is_sure_against) or (most >= CERTAIN and not is_sure_for))


def _beside_rivals(
    ops: Operations, cfs: Sequence[Num], rivals: Sequence[Num], rival_weights: Sequence[Num]
) -> list[Num]:
    """Each value at one end of its span, when its rivals are at the other end of theirs."""
    best, second = (ops.highest([0.0, *rivals], rank) for rank in (1, 2))
    certain = certain_values(rival_weights)
    return [
        against_rival(ops, cf, ops.where(own == best, second, best), certain > (own_weight == INF))
        for cf, own, own_weight in zip(cfs, rivals, rival_weights, strict=True)
    ]
