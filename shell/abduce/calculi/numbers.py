"""Numbers that rules conclude: by agreement, and scores `by sum`."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from abduce.cases.answers import has_today
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, Notice, Status
from abduce.engine.horizon import Horizon
from abduce.engine.intervals import Influence, Intervals, Subgoal
from abduce.engine.method import Finder, NoticeMask, RuleMethod
from abduce.maths.arithmetic import equal, within
from abduce.maths.certainty import fires, holds
from abduce.maths.decimals import add, comparable, total
from abduce.maths.figures import Figure, either, figures_in, plain
from abduce.maths.operations import FLOATS, INF, NAN, Mask, Num, Operations
from abduce.model.beliefs import CONCLUDED, UNDECIDED, VACANT, Quantity, State, quantity_of
from abduce.model.formulas import Expression, Formula
from abduce.model.functions import work_out
from abduce.model.keys import keys_in
from abduce.model.rules import Clause, Conclusion
from abduce.phrasing.phrases import Phrases


def expression_of(conclusion: Conclusion) -> Expression:
    assert conclusion.expression is not None
    return conclusion.expression


def in_range(ops: Operations, number: Quantity, first: Num, last: Num, whole: bool) -> Quantity:
    """A number outside the declared range is unknown, and a range stops at the declared one."""
    low = ops.where(number.low < first, first, number.low)
    high = ops.where(number.high > last, last, number.high)
    is_ranged = ops.isnan(number.value) & (low <= high)
    fits = within(ops, number.value, first, last, whole)
    if ops.any(is_fraction := number.error > 0):
        is_inside = (number.value > first) & (number.value < last) & (not whole)
        fits = fits & (is_inside | ops.negate(is_fraction))
    value, rest, error = either(ops, fits, number.figure, plain(NAN))
    low, high = ops.where(is_ranged, low, value), ops.where(is_ranged, high, value)
    return Quantity(
        value, low, high, ops.where(ops.isnan(low), 0.0, number.cf), number.origin, -1, rest, error
    )


class NumberRules(RuleMethod):
    """A method that may give a number, which must then lie in the declared range."""

    narrows_in_step = True

    @property
    def _has_range(self) -> bool:
        return not self.variable.values and (self.variable.high < INF or self.variable.whole)

    def compile(self, compiler: Compiler) -> Finder:
        find, ops, variable = self.compile_unchecked(compiler), compiler.ops, self.variable
        if not self._has_range:
            return find
        moves = self._range_moves

        def checked(state: State) -> Quantity:
            first = state["today"].low if moves and variable.from_today else variable.low
            last = state["today"].high if moves and variable.to_today else variable.high
            return in_range(ops, find(state), first, last, variable.whole)  # type: ignore[arg-type]

        return checked

    @property
    def _range_moves(self) -> bool:
        """Whether an end of the range is the day of the case."""
        return (self.variable.from_today or self.variable.to_today) and has_today(self.model)

    def formulas(self) -> list[Formula | None]:
        return [*super().formulas(), self.model.variables["today"].read() if self._range_moves else None]

    @abstractmethod
    def compile_unchecked(self, compiler: Compiler) -> Finder: ...

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        yield from super().notices(case)
        variable, belief = self.variable, case.belief(self.key)
        if self._has_range and math.isnan(belief.low):
            found = self.compile_unchecked(case.compiler)(case.state)
            if isinstance(found, Quantity) and not math.isnan(found.low):
                phrases, say = Phrases(case.model), self.model.language.say
                amount = phrases.number(found.low, variable.name)
                is_open = found.high > found.low > variable.high
                message = say(
                    "{subject} came to {amount}, which is not {allowed}",
                    subject=phrases.label(variable.name),
                    amount=say("at least {amount}", amount=amount) if is_open else amount,
                    allowed=variable.type.range_of(variable),
                )
                yield Notice("arithmetic", variable.name, message)

    def notice_mask(self, compiler: Compiler) -> NoticeMask | None:
        """A number that is out of its range."""
        if not self._has_range:
            return None
        ops, unchecked = compiler.ops, self.compile_unchecked(compiler)

        def mask(state: State, belief: Quantity) -> Mask:
            if not ops.any(is_lost := ops.isnan(belief.low)):
                return False
            found: Any = unchecked(state)
            return is_lost & ops.negate(ops.isnan(found.low))

        return mask


class VerdictRules(NumberRules):
    """Each rule holds, fails or is undecided, and one that is undecided can leave the result unknown."""

    ignores_failed_rules = passes_on_faults = True

    def fires(self, pro: Num, con: Num) -> Mask:
        return holds(pro, con, self.threshold)

    def open_rules(self, intervals: Intervals, value: str, negated: bool) -> Iterator[tuple[Clause, Mask]]:
        ops = intervals.ops
        for clause in self.clauses:
            if ops.any(
                cases := ops.negate(intervals.prospect(clause[0].condition, clause[0].guard).must_fail)
            ):
                yield clause, cases

    def rule_influences(self, intervals: Intervals, clause: Clause, cases: Mask) -> Iterator[Influence]:
        rule, then = clause
        yield from intervals.verdict_influences(rule.condition, rule.guard, degree_matters=True, cases=cases)
        yield from intervals.amount_influences(expression_of(then), cases)


def _are_same(ops: Operations, a: Figure, b: Figure) -> Mask:
    return equal(ops, *comparable(ops, a, b))


class AgreedNumber(NumberRules):
    """The number on which all fired rules agree."""

    ignores_failed_rules = passes_on_faults = True

    def compile_unchecked(self, compiler: Compiler) -> Finder:
        ops, threshold = compiler.ops, self.threshold
        rules = self.compiled_rules(
            compiler,
            lambda rule, then: (
                compiler.premise(rule, threshold),
                compiler.amount(expression_of(then)),
                then.cf,
            ),
        )

        def find(state: State) -> Quantity:
            lowest, highest, best, spoilt, some_fired = plain(INF), plain(-INF), 0.0, False, False
            for find_premise, find_amount, cf in rules(state):
                premise = find_premise(state)
                if ops.any(fired := fires(premise, threshold)):
                    amount = find_amount(state)
                    lowest = either(ops, fired & (amount.value < lowest[0]), amount.figure, lowest)
                    highest = either(ops, fired & (amount.value > highest[0]), amount.figure, highest)
                    best = ops.maximum(best, ops.minimum(premise * cf, amount.cf) * fired)
                    spoilt, some_fired = spoilt | (fired & ops.isnan(amount.value)), some_fired | fired
            agreed = _are_same(ops, lowest, highest) & ops.negate(spoilt)
            origin = ops.where(some_fired, CONCLUDED, VACANT)
            return quantity_of(ops, either(ops, agreed, lowest, plain(NAN)), best, origin)

        return find

    def notice_mask(self, compiler: Compiler) -> NoticeMask:
        """Also a number on which rules disagree."""
        ops, is_out_of_range = compiler.ops, super().notice_mask(compiler)
        rules = [
            (compiler.premise(rule), compiler.amount(expression_of(then))) for rule, then in self.clauses
        ]

        def mask(state: State, belief: Quantity) -> Mask:
            if not ops.any(is_lost := ops.isnan(belief.low)):
                return False
            claims = sum(
                fires(premise(state), self.threshold) & ops.isfinite(amount(state).value)
                for premise, amount in rules
            )
            return (is_lost & (claims > 1)) | (is_out_of_range(state, belief) if is_out_of_range else False)

        return mask

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        spans = [(bounds.premise(rule, self.threshold), then) for rule, then in self.clauses_left(bounds)]
        surely_fired = any(low > 0 for (low, _), _ in spans)
        return bounds.any_of_amounts(
            [expression_of(then) for (_, high), then in spans if high > 0], surely_fired
        )

    def rules_to_try(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Clause]:
        spans = [(clause, *bounds.premise(clause[0], self.threshold)) for clause in self.clauses_left(bounds)]
        settled = [
            (amount.value, min(low * clause[1].cf, amount.cf))
            for clause, low, _ in spans
            if low > 0 and (amount := bounds.settled_amount(expression_of(clause[1])))
        ]
        if not all(equal(FLOATS, value, settled[0][0]) for value, _ in settled):
            return
        best = max((strength for _, strength in settled), default=0.0)
        for clause, _, high in spans:
            amount = bounds.settled_amount(expression_of(clause[1]))
            adds_nothing = (
                settled
                and amount
                and amount.value == settled[0][0]
                and min(high * clause[1].cf, amount.cf) <= best
            )
            if high > 0 and not adds_nothing:
                yield clause

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        yield from super().notices(case)
        if not math.isnan(case.belief(self.key).value):
            return
        fired = [trial for trial in case.trials(self) if trial.status is Status.FIRED]
        amounts = [(case.amount(expression_of(trial.conclusion)).figure, trial.rule) for trial in fired]
        amounts = [(amount, rule) for amount, rule in amounts if not math.isnan(amount[0])]
        if not all(_are_same(FLOATS, amount, amounts[0][0]) for amount, _ in amounts):
            name, phrases, language = self.variable.name, Phrases(case.model), self.model.language
            claims = [
                language.say(
                    "{value} by {rules}", value=phrases.number(amount[0], name), rules=phrases.title(rule)
                )
                for amount, rule in amounts
            ]
            message = language.say(
                "{subject} is {values}; to let the first rule win, declare it `by first`",
                subject=phrases.label(name),
                values=language.all_of(claims, 4),
            )
            yield Notice("contradiction", self.variable.name, message)


def _end(ops: Operations, parts: list[Num]) -> Num:
    """The total of some figures, given part by part."""
    if not ops.any(sum(parts[2::3]) > 0):
        return ops.aside(add, *parts[::3])
    return ops.aside(_total_of_parts, *parts)


def _total_of_parts(ops: Operations, *parts: Num) -> Num:
    return total(ops, *figures_in(parts))[0]


class _Stakes(NamedTuple):
    """What some rules of a sum can come to."""

    # The two ends of each range.
    widest: list[Figure]
    tightest: list[Figure]
    surely_held: bool
    is_sure: bool

    @staticmethod
    def of_all(stakes: list["_Stakes"]) -> "_Stakes":
        *ranges, are_held, are_sure = zip(*stakes, strict=True)
        widest, tightest = ([total(FLOATS, *ends) for ends in zip(*each, strict=True)] for each in ranges)
        return _Stakes(widest, tightest, any(are_held), all(are_sure))


class Sum(VerdictRules):
    """A score. An undecided rule is never 0 points: it leaves a range."""

    def compile_unchecked(self, compiler: Compiler) -> Finder:
        ops, where = compiler.ops, compiler.ops.where
        rules = self.compiled_rules(
            compiler,
            lambda rule, then: (
                compiler.verdict(rule.condition, rule.guard),
                compiler.amount(expression_of(then)),
            ),
        )

        def find(state: State) -> Quantity:
            terms: list[Figure] = []
            stakes: list[tuple[Mask, Mask, Quantity]] = []
            cf, some_held = 1.0, False
            for find_verdict, find_amount in rules(state):
                held, failed, premise = find_verdict(state)
                if ops.any(ops.negate(failed)):
                    points = find_amount(state)
                    terms.append(either(ops, held, points.figure, plain(where(failed, 0.0, NAN))))
                    stakes.append((held, failed, points))
                    cf = ops.minimum(
                        cf, where(failed, 1.0, ops.minimum(where(held, premise, 1.0), points.cf))
                    )
                    some_held = some_held | held
            value, rest, error = work_out(ops, "+", *terms)
            if not ops.any(is_unknown := ops.isnan(value)):
                return Quantity(value, value, value, cf, rest=rest, error=error)
            lows: list[Num] = []
            highs: list[Num] = []
            for held, failed, points in stakes:
                (least, most), may_fail = points.ends, ops.negate(held)
                lows += either(ops, failed | (may_fail & (points.low > 0)), plain(0.0), least)
                highs += either(ops, failed | (may_fail & (points.high < 0)), plain(0.0), most)
            low, high = (where(is_unknown, _end(ops, ends), value) for ends in (lows, highs))
            origin = where(is_unknown & ops.negate(some_held), UNDECIDED, CONCLUDED)
            return Quantity(value, low, high, where(ops.isnan(low), 0.0, cf), origin, -1, rest, error)

        return find

    def narrows(self, horizon: Horizon) -> Mask:
        narrows: Mask = True
        for rule, then in self.clauses:
            points_narrow = horizon.narrow(keys_in(self.model, then.expression))
            has_failed = horizon.prospect(rule.condition, rule.guard).must_fail
            narrows = narrows & (
                has_failed | (horizon.stays_decided(rule.condition, rule.guard) & points_narrow)
            )
        return narrows

    def _stakes(self, bounds: ConditionBounds, clauses: Iterable[Clause]) -> _Stakes:
        nothing = plain(0.0)
        widest, tightest, surely_held = [nothing, nothing], [nothing, nothing], False
        is_sure = True
        for rule, conclusion in clauses:
            prospect = bounds.prospect(rule.condition, rule.guard)
            surely_held |= prospect.must_hold
            if prospect.must_fail:
                continue
            reach = bounds.reach(expression_of(conclusion))
            is_sure = is_sure and prospect.must_hold and not math.isnan(reach[0].value)
            for ends, pick, points in zip((widest, tightest), ((min, max), (max, min)), reach, strict=True):
                options, has_points = (
                    [(nothing, nothing)] if prospect.can_fail else [],
                    not math.isnan(points.low),
                )
                if has_points and prospect.can_hold:
                    options.append(points.ends)
                if has_points and not prospect.must_hold:
                    options.append((min(points.ends[0], nothing), max(points.ends[1], nothing)))
                for side in (0, 1):
                    end = pick[side]((option[side] for option in options), default=plain(NAN))
                    ends[side] = total(FLOATS, ends[side], end)
        return _Stakes(widest, tightest, surely_held, is_sure)

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        widest, tightest, surely_held, is_sure = bounds.joined(
            self.clauses_left(bounds), lambda clauses: self._stakes(bounds, clauses), _Stakes.of_all
        )
        variable = self.variable
        (low, high), (most_low, least_high) = (
            (max(low[0], variable.low), min(high[0], variable.high)) for low, high in (widest, tightest)
        )
        value, origin = low if is_sure and low == high else NAN, CONCLUDED if surely_held else UNDECIDED
        return Quantity(value, low, high, 0.0, origin), Quantity(NAN, most_low, least_high, 1.0)

    def rules_to_try(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Clause]:
        widest, tightest = self.own_bounds(bounds)
        # Cut to the declared range, an unknown sum can stay the same whichever rules fail.
        is_stuck = tightest.low == widest.low < widest.high == tightest.high
        if is_stuck and not any(
            bounds.prospect(rule.condition, rule.guard).can_hold
            or not bounds.settled_amount(expression_of(then))
            for rule, then in self.clauses_left(bounds)
        ):
            return

        def stands(clause: Clause) -> bool:
            return not bounds.prospect(clause[0].condition, clause[0].guard).must_fail

        def is_open(clause: Clause) -> bool:
            return stands(clause) and any(self.rule_influences(bounds, clause, True))

        yield from filter(stands, bounds.sifted(self.clauses_left(bounds), is_open))
