"""Numbers that fuzzy rules conclude: from terms (Mamdani), or as a weighted average (Sugeno)."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import itemgetter
from typing import TypeAlias

from abduce.calculi.numbers import NumberRules, expression_of
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler, Degree, hedge_power
from abduce.engine.evaluation import Evaluation, Notice, Status
from abduce.engine.intervals import Influence, Intervals, Subgoal, through
from abduce.engine.method import Finder, NoticeMask, RuleMethod
from abduce.errors import Problem
from abduce.maths.certainty import guarded
from abduce.maths.decimals import inexact, rough_sum
from abduce.maths.defuzzify import FuzzyOutput, FuzzySet, defuzzifier
from abduce.maths.norms import DUALS, S_NORMS, T_NORMS
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, NAN, Mask, Num, Operations
from abduce.model.beliefs import ANSWERED, CONCLUDED, VACANT, Quantity, State, exactly
from abduce.model.formulas import AtLeast, Atom, Condition, Formula, Fuzzy, Is
from abduce.model.keys import keys_in
from abduce.model.model import Model
from abduce.model.named import named_conditions
from abduce.model.rules import Clause, Conclusion, Rule
from abduce.phrasing.phrases import Phrases
from abduce.wording.figures import write_number

# From a number for each simple condition to the number for a whole premise.
Join: TypeAlias = Callable[[Sequence[Num]], Num]

USUAL_OPERATORS = {"and": "minimum", "or": "maximum", "implication": "minimum", "aggregation": "maximum"}


def norm_of(operators: Mapping[str, str], junction: AtLeast) -> str | None:
    """Under a `not` it is the dual, which makes the result 1 less the plain one. `at least` has none."""
    name = operators.get(junction.word) or USUAL_OPERATORS.get(junction.word)
    return DUALS[name] if name and junction.negated else name


class _Certainty(Compiler):
    """Degrees as they would be if every μ above 0 were 1."""

    def __init__(self, model: Model, ops: Operations, named: Mapping[str, Condition]) -> None:
        super().__init__(model, ops)
        self.named = named
        self._steps = [
            (name, negated, self.degree(formula.negated_if(negated)))
            for name, formula in named.items()
            for negated in (False, True)
        ]

    def atom(self, atom: Atom) -> Degree:
        if isinstance(atom, Is) and atom.variable in self.named:
            return itemgetter(f"{atom.variable}°{atom.negated}")
        return super().atom(atom)

    def fuzzy(self, condition: Fuzzy) -> Degree:
        degree, name = super().fuzzy(condition), condition.variable
        return lambda state: (degree(state) > 0.0) * state[name].cf

    def with_named(self, state: State, reads: Iterable[str]) -> State:
        """A state in which the named conditions can be read."""
        own = {key: state[key] for key in reads}
        for name, negated, degree in self._steps:
            given = (state[name].con if negated else state[name].pro)[0]
            own[f"{name}°{negated}"] = self.ops.where(state[name].origin == ANSWERED, given, degree(own))
        return own


class Premises:
    """Premises joined by their output's operators, with a certainty beside each degree.

    A grid of rules repeats a few simple conditions, so each of those is worked out only once.
    """

    def __init__(self, compiler: Compiler, operators: Mapping[str, str], conditions: Sequence[Condition]):
        self._compiler = compiler
        self._operators = operators
        self._slots: dict[Condition, int] = {}
        self.joins = [self._join(condition) for condition in conditions]
        # The premises that are 0 whenever a simple condition is, by its slot. The rest are under None.
        self._gated: dict[int | None, list[tuple[int, Join]]] = defaultdict(list)
        for index, condition in enumerate(conditions):
            while (
                isinstance(condition, AtLeast)
                and condition.word == "and"
                and not condition.negated
                and condition.parts
            ):
                condition = condition.parts[0]
            self._gated[self._slots.get(condition)].append((index, self.joins[index]))

    def above_zero(self, degrees: list[Num], tally: list[Num]) -> Iterator[tuple[int, Num]]:
        """The premises that are above 0 in some case, each with its index. In a grid, few are.

        The loop over them may change only its `tally`: see `Operations.when`.
        """
        when = self._compiler.ops.when
        for slot, joins in self._gated.items():
            for _ in when(slot is None or degrees[slot] > 0.0, tally):
                for index, join in joins:
                    for _ in when((degree := join(degrees)) > 0.0, tally):
                        yield index, degree

    def _join(self, condition: Condition) -> Join:
        if not isinstance(condition, AtLeast) or not condition.parts:
            return itemgetter(self._slots.setdefault(condition, len(self._slots)))
        parts, name = list(map(self._join, condition.parts)), norm_of(self._operators, condition)
        if name in (None, "minimum", "maximum"):
            return self._compiler.junction(parts, condition.rank)  # type: ignore[arg-type,return-value]
        norm = {**T_NORMS, **S_NORMS}[name](self._compiler.ops)
        return lambda degrees: reduce(norm, [part(degrees) for part in parts])

    def degrees(self) -> Callable[[State], list[Num]]:
        """Of the simple conditions. The operators are for 0 to 1, so what is disbelieved counts as 0."""
        finders = [self._from_zero(self._compiler, slot) for slot in self._slots]
        return lambda state: [find(state) for find in finders]

    def certainties(
        self, named: Mapping[str, Condition], reads: Sequence[str]
    ) -> Callable[[State, list[Num]], list[Num]]:
        """From the degrees of the simple conditions to what they would be if every μ above 0 were 1."""
        certainty = _Certainty(self._compiler.model, self._compiler.ops, named)
        fuzzy, indirect = [], []
        for condition, slot in self._slots.items():
            if isinstance(condition, Fuzzy):
                fuzzy.append((slot, condition.variable))
            elif isinstance(condition, Is) and condition.variable in named:
                indirect.append((slot, self._from_zero(certainty, condition)))

        def find(state: State, degrees: list[Num]) -> list[Num]:
            found = degrees.copy()
            for slot, name in fuzzy:
                found[slot] = (degrees[slot] > 0.0) * state[name].cf
            if indirect:
                own = certainty.with_named(state, reads)
                for slot, degree in indirect:
                    found[slot] = degree(own)
            return found

        return find

    @staticmethod
    def _from_zero(compiler: Compiler, condition: Condition) -> Degree:
        degree, maximum = compiler.degree(condition), compiler.ops.maximum
        return degree if isinstance(condition, Fuzzy) else lambda state: maximum(0.0, degree(state))


# The index, the strength and the certainty of each rule whose premise is above 0 in some case.
# The list is all that the loop over them changes.
Firing = Callable[[State, list[Num]], Iterator[tuple[int, Num, Num]]]


class FuzzyRules(NumberRules):
    @property
    def threshold(self) -> float:
        return 0.0

    def fires(self, pro: Num, con: Num) -> Mask:
        # No tolerance: the far tail of a Gaussian is all that some controllers have to go on.
        return pro > 0

    @cached_property
    def named(self) -> dict[str, Condition]:
        return named_conditions(self.model, (rule.condition for rule, _ in self.clauses))

    def formulas(self) -> list[Formula | None]:
        # The certainty looks inside named conditions.
        return [*super().formulas(), *self.named.values()]

    def firing(self, compiler: Compiler) -> Firing:
        premises = Premises(compiler, self.variable.operators, [rule.condition for rule, _ in self.clauses])
        find_degrees, find_certainties = premises.degrees(), premises.certainties(self.named, self.reads)
        rules = [
            (join, then.cf, rule.guard and compiler.degree(rule.guard))
            for join, (rule, then) in zip(premises.joins, self.clauses, strict=True)
        ]
        ops = compiler.ops

        def fire(state: State, tally: list[Num]) -> Iterator[tuple[int, Num, Num]]:
            degrees = find_degrees(state)
            certainties = find_certainties(state, degrees)
            for index, premise in premises.above_zero(degrees, tally):
                join, cf, guard = rules[index]
                strength = guarded(ops, premise * cf, guard(state)) if guard else premise * cf
                yield index, strength, (strength > 0.0) * join(certainties) * cf

        return fire

    def degree(self, case: Evaluation, condition: Condition) -> float:
        """Of a premise or a part of one, with this variable's operators."""
        premises = Premises(case.compiler, self.variable.operators, [condition])
        return float(premises.joins[0](premises.degrees()(case.state)))

    def premises(self, case: Evaluation, rule: Rule) -> tuple[float, float]:
        return self.degree(case, rule.condition), self.degree(case, rule.condition.negation)

    def compile_premises(self, compiler: Compiler, rule: Rule) -> Callable[[State], tuple[Num, Num]]:
        premises = Premises(compiler, self.variable.operators, [rule.condition])
        find_degrees = premises.degrees()
        return lambda state: (premises.joins[0](find_degrees(state)), 0.0)

    def _can_fire(self, intervals: Intervals, rule: Rule) -> Mask:
        """A rule that is held back still bears on the default."""
        has_premise = intervals.span(rule.condition)[1] > 0
        return has_premise & (intervals.span(rule.guard)[1] >= 0) if rule.guard else has_premise

    def open_rules(self, intervals: Intervals, value: str, negated: bool) -> Iterator[tuple[Clause, Mask]]:
        for clause in self.clauses:
            if intervals.ops.any(cases := self._can_fire(intervals, clause[0])):
                yield clause, cases

    def rule_influences(self, intervals: Intervals, clause: Clause, cases: Mask) -> Iterator[Influence]:
        """Under other operators than the minimum, any part of a premise can move it."""
        rule, then = clause
        if rule.guard:
            yield from intervals.influences(rule.guard, -1.0, cases=cases)
        yield from intervals.among(keys_in(self.model, rule.condition, then.expression), cases)

    def parts_that_bear(self, case: Evaluation, decisive: bool) -> Iterator[Formula]:
        yield from super().parts_that_bear(case, decisive)
        # Not only the weakest part of a premise counts: the others can set the certainty.
        yield from (trial.rule.condition for trial in case.trials(self) if trial.status is Status.FIRED)

    @cached_property
    def _fire(self) -> Firing:
        return self.firing(Compiler(self.model, FLOATS))

    def _settled(self, bounds: ConditionBounds) -> Iterator[tuple[Conclusion, float, float]]:
        """What the rules conclude that have fired for good, each with its strength and certainty."""
        for index, strength, certainty in self._fire(bounds.case.state, []):
            if strength > 0 and not any(self._rule_needs(bounds, self.clauses[index][0], set(), None)):
                yield self.clauses[index][1], strength, certainty

    def rival(self, conclusion: Conclusion) -> Hashable:
        """Of the rules that share this, only the strongest counts. None if all count."""
        return None

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        strongest: dict[Hashable, float] = defaultdict(float)
        surest, seen = 0.0, set[tuple[str, bool]]()
        for then, strength, certainty in self._settled(bounds):
            if then.expression and math.isnan(bounds.reach(then.expression)[0].low):
                return  # One unknown number leaves the average unknown.
            if (rival := self.rival(then)) is not None:
                strongest[rival] = max(strongest[rival], strength)
            surest = max(surest, certainty if then.expression is None else 0.0)
        for clause in self.clauses:
            rule, then = clause
            floor = strongest[self.rival(then)] / then.cf if 0 < then.cf <= surest else None
            if self._can_fire(bounds, rule) and (floor or 0) < 1:
                yield from through(clause, self._rule_needs(bounds, rule, seen, floor))
                if then.expression:
                    yield from through(clause, bounds.amount_influences(then.expression))

    def _rule_needs(
        self, bounds: ConditionBounds, rule: Rule, seen: set[tuple[str, bool]], floor: float | None
    ) -> Iterator[Influence]:
        """With a `floor`, the rule cannot raise the certainty, and only a premise above that counts."""
        operators = USUAL_OPERATORS | dict(self.variable.operators)
        # Spans are worked out with the minimum and the maximum.
        if (
            floor
            and floor > DEGREE_TOLERANCE
            and (operators["and"], operators["or"]) == ("minimum", "maximum")
        ):
            if bounds.span(rule.condition)[1] <= floor:
                return
            yield from bounds.influences(rule.condition, floor)
        else:
            yield from self._premise_needs(bounds, rule, seen)
        if rule.guard:
            yield from bounds.influences(rule.guard, -1.0)

    def _premise_needs(
        self, bounds: ConditionBounds, rule: Rule, seen: set[tuple[str, bool]]
    ) -> Iterator[Influence]:
        """Only a degree of 0 or 1 settles both a strength and a certainty, whatever the operators are."""
        pending = [rule.condition]
        while pending:
            condition = pending.pop()
            low, high = bounds.span(condition)
            if high <= 0 or low >= 1:
                continue
            if isinstance(condition, AtLeast):
                pending += reversed(condition.parts)
                continue
            yield from bounds.influences(condition, 0.0)
            name, negated = condition.variable if isinstance(condition, Is) else "", condition.negated
            if name in self.named and (name, negated) not in seen and bounds.answers.get(name) is None:
                seen.add((name, negated))
                pending.append(self.named[name].negated_if(negated))

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        least, most = self.anything()
        # A bounded difference can be 0 although none of its parts is.
        operators = set(self.variable.operators.values())
        if operators.isdisjoint(("bounded-difference", "bounded-sum")) and any(
            bounds.premise(rule, 0.0)[0] > 0 for rule, _ in self.clauses
        ):
            least.origin = CONCLUDED
        return least, most


class Mamdani(FuzzyRules):
    def set_of(self, conclusion: Conclusion) -> FuzzySet:
        shape = self.variable.terms[conclusion.values[0]]
        return FuzzySet(shape, hedge_power(conclusion.hedges), conclusion.negated)

    def rival(self, conclusion: Conclusion) -> Hashable:
        is_highest = self.output.aggregation == "maximum"
        return (conclusion.values, conclusion.hedges, conclusion.negated) if is_highest else None

    @cached_property
    def output(self) -> FuzzyOutput:
        variable = self.variable
        operators = USUAL_OPERATORS | dict(variable.operators)
        sets = tuple(self.set_of(then) for _, then in self.clauses)
        return FuzzyOutput(
            variable.low, variable.high, sets, variable.by, operators["implication"], operators["aggregation"]
        )

    def compile_unchecked(self, compiler: Compiler) -> Finder:
        ops, fire, (output, slots) = compiler.ops, self.firing(compiler), self.output.merged()
        low, high, defuzzify, maximum = output.low, output.high, defuzzifier(output, ops), ops.maximum

        def find(state: State) -> Quantity:
            # The strength of each set, and last the certainty.
            tally: list[Num] = [0.0] * (len(output.conclusions) + 1)
            for index, strength, certainty in fire(state, tally):
                tally[slots[index]] = maximum(tally[slots[index]], strength)
                tally[-1] = maximum(tally[-1], certainty)
            *strengths, cf = tally
            is_fired = cf > 0.0
            if not ops.any(is_fired):
                return Quantity(NAN, NAN, NAN, 0.0, VACANT)
            # Rounding must not carry a value at the end of the range past it.
            value = ops.maximum(low, ops.minimum(high, defuzzify(strengths)))
            return exactly(ops, inexact(ops, value), cf, ops.where(is_fired, CONCLUDED, VACANT))

        return find

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        variable, belief = self.variable, case.belief(self.key)
        yield from RuleMethod.notices(self, case)
        if math.isnan(belief.value) and belief.origin == CONCLUDED:
            phrases = Phrases(case.model)
            message = self.model.language.say(
                "the rules that fired for {subject} leave no area within its range, {low} to {high}",
                subject=phrases.label(variable.name),
                low=phrases.number(variable.low),
                high=phrases.number(variable.high),
            )
            yield Notice("arithmetic", variable.name, message)

    def notice_mask(self, compiler: Compiler) -> NoticeMask | None:
        return RuleMethod.notice_mask(self, compiler)

    def problems(self) -> Iterator[Problem]:
        variable = self.variable
        if variable.high == math.inf or any(then.expression for _, then in self.clauses):
            return  # The checker has said so already.
        if variable.whole:
            name = variable.declared_name
            hint = f"Drop `whole`, and round it in a formula: `let rounded = round({name})`."
            yield variable.place.problem(f"the {variable.by} of `{name}` need not be a whole number", hint)
        for rule, then in self.clauses:
            if then.negated and FuzzySet(self.set_of(then).shape).position is not None:
                message = f"`{then.values[0]}` is a singleton, so to deny it would rule nothing out"
                yield rule.place.problem(message, "Conclude the term that the number should have.")
                return
        yield from self._lost_conclusions()
        try:
            _ = self.output
        except ValueError as error:
            yield variable.place.problem(str(error))

    def _lost_conclusions(self) -> Iterator[Problem]:
        """Weaker rules would decide in the place of one whose term is not in the range."""
        variable = self.variable
        low, high = write_number(variable.low), write_number(variable.high)
        ends = f"the range of `{variable.declared_name}`, {low} to {high}"
        firsts = {(then.values[0], then.negated): rule for rule, then in reversed(self.clauses)}
        for (term, negated), rule in firsts.items():
            if FuzzySet(variable.terms[term], negated=negated).misses(variable.low, variable.high):
                message = f"`{'not ' * negated}{term}` lies outside {ends}, so it would be ignored"
                yield rule.place.problem(message, "Widen the range, move the term, or remove the conclusion.")


class Sugeno(FuzzyRules):
    def compile_unchecked(self, compiler: Compiler) -> Finder:
        ops, fire = compiler.ops, self.firing(compiler)
        amounts = [compiler.amount(expression_of(then)) for _, then in self.clauses]

        def find(state: State) -> Quantity:
            # The strength of each rule, and last the certainty.
            tally: list[Num] = [0.0] * (len(amounts) + 1)
            fired = []
            for index, strength, certainty in fire(state, tally):
                fired.append((index, amount := amounts[index](state)))
                tally[index], tally[-1] = strength, ops.maximum(tally[-1], ops.minimum(certainty, amount.cf))
            if not fired:
                return Quantity(NAN, NAN, NAN, 0.0, VACANT)
            total, cf = ops.total([tally[index] for index, _ in fired]), tally[-1]
            # The sum of the sizes of the shares, and then each share.
            shares: list[Num] = [0.0]
            for index, amount in fired:
                for _ in ops.when(counts := tally[index] > 0.0, shares):
                    shares.append(ops.where(counts, ops.divide(tally[index], total) * amount.value, 0.0))
                    shares[0] = shares[0] + abs(shares[-1])
            value = ops.where(total > 0.0, rough_sum(ops, shares[1:], shares[0]), NAN)
            return exactly(ops, value, cf, ops.where(total > 0.0, CONCLUDED, VACANT))

        return find

    def problems(self) -> Iterator[Problem]:
        variable = self.variable
        for use in ("implication", "aggregation"):
            if use in variable.operators:
                message = f"`{variable.declared_name}` is found `by average`, which has no {use}"
                yield variable.place.problem(
                    message, f"Remove `operator {use}`: it is for rules that conclude terms."
                )
