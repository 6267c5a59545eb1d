"""`by odds`: each rule multiplies the prior odds, by as much of its ratio as its premise is certain.

Such a rule reads how far each variable has moved from its prior, so no evidence moves nothing.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, RuleTrial, Status
from abduce.engine.intervals import Influence, Intervals, Span, Subgoal
from abduce.engine.lets import NamedCondition
from abduce.engine.method import Finder, Method, RuleMethod
from abduce.maths import odds
from abduce.maths.certainty import confirmation, guarded
from abduce.maths.decimals import inexact
from abduce.maths.figures import plain
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, NUMBER_TOLERANCE, Mask, Num, Operations
from abduce.model.beliefs import CONCLUDED, UNDECIDED, Degrees, Quantity, State, quantity_of
from abduce.model.formulas import Aggregate, Among, Atom, Condition, Formula, Is, Measure, Stage, with_atoms
from abduce.model.instances import declared_name
from abduce.model.keys import key_for
from abduce.model.model import Model
from abduce.model.named import named_conditions
from abduce.model.rules import Clause, Conclusion, Rule
from abduce.model.variables import Variable

if TYPE_CHECKING:
    from abduce.language.scope import Scope


def check_odds(scope: "Scope", rules: Sequence[Rule]) -> None:
    for variable in scope.variables.values():
        if variable.combination.has_prior and variable.default:
            scope.report(variable.place, f"`{variable.name}` starts from its prior, so it takes no default")
    for rule in rules:
        for then in rule.conclusions:
            if then.ratios and then.rereads:
                scope.report(rule.place, f"`{then.variable}` cannot be evidence for its own odds")


def prior_of(variable: Variable) -> float:
    assert variable.prior is not None
    return variable.prior


def _certainty(ops: Operations, pro: Num, con: Num) -> Num:
    return ops.maximum(pro, 0.0) - ops.maximum(con, 0.0)


class Odds(RuleMethod):
    @property
    def threshold(self) -> float:
        return 0.0

    def fires(self, pro: Num, con: Num) -> Mask:
        return abs(pro * (pro > 0) - con * (con > 0)) > DEGREE_TOLERANCE

    def factor(self, ops: Operations, then: Conclusion, certainty: Num) -> Num:
        assert then.ratios is not None
        return odds.factor(ops, prior_of(self.variable), *then.ratios, certainty)

    def _belief(self, ops: Operations, factors: Sequence[Num]) -> Degrees:
        """Until a rule moves it, the variable's question still applies."""
        pro, con = odds.posterior(ops, prior_of(self.variable), factors)
        is_moved = sum(abs(each - 1) > NUMBER_TOLERANCE for each in factors) > 0
        return Degrees((pro,), (con,), ops.where(is_moved, CONCLUDED, UNDECIDED), probable=True)

    def compile(self, compiler: Compiler) -> Finder:
        ops = compiler.ops
        rules = [
            (then, self.compile_premises(compiler, rule), rule.guard and compiler.degree(rule.guard))
            for rule, then in self.clauses
        ]

        def find(state: State) -> Degrees:
            factors = []
            for then, premises, guard in rules:
                certainty = _certainty(ops, *premises(state))
                factors.append(
                    self.factor(ops, then, guarded(ops, certainty, guard(state)) if guard else certainty)
                )
            return self._belief(ops, factors)

        return find

    def _factor_span(self, intervals: Intervals, clause: Clause) -> Span:
        """A factor is monotonic on each side of a certainty of 0."""
        ops, (rule, then) = intervals.ops, clause
        (least_for, most_for), (least_against, most_against) = map(
            intervals.span, (rule.condition, rule.condition.negation)
        )
        low, high = _certainty(ops, least_for, most_against), _certainty(ops, most_for, least_against)
        ends = [low, high, ops.minimum(high, ops.maximum(low, 0.0))]
        if rule.guard:
            least, most = intervals.span(rule.guard)
            ends = [*(guarded(ops, end, most) for end in ends), guarded(ops, low, least)]
        factors = [self.factor(ops, then, end) for end in ends]
        return ops.least(factors), ops.greatest(factors)

    def bounds(self, intervals: Intervals) -> tuple[Degrees, Degrees]:
        ops, spans = intervals.ops, [self._factor_span(intervals, clause) for clause in self.clauses]
        low, high = (self._belief(ops, [span[end] for span in spans]) for end in (0, 1))
        is_moved = sum(
            (least > 1 + NUMBER_TOLERANCE) | (most < 1 - NUMBER_TOLERANCE) for least, most in spans
        )
        return Degrees(low.pro, high.con, ops.where(is_moved > 0, CONCLUDED, UNDECIDED)), Degrees(
            high.pro, low.con
        )

    widest = bounds

    def open_rules(self, intervals: Intervals, value: str, negated: bool) -> Iterator[tuple[Clause, Mask]]:
        for clause in self.clauses:
            least, most = self._factor_span(intervals, clause)
            if intervals.ops.any(cases := most - least > NUMBER_TOLERANCE * most):
                yield clause, cases

    def rule_influences(self, intervals: Intervals, clause: Clause, cases: Mask) -> Iterator[Influence]:
        rule = clause[0]
        for side in rule.condition, rule.condition.negation:
            yield from intervals.influences(side, 0.0, cases=cases)
        if rule.guard:
            yield from intervals.influences(rule.guard, -1.0, cases=cases)

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        # Nothing can undo a factor of 0.
        if all(self._factor_span(bounds, clause)[1] for clause in self.clauses):
            yield from (need._replace(floor=-1.0) for need in super().needs(bounds, subgoal))

    def trials(self, case: Evaluation) -> list[RuleTrial]:
        """A premise that fails fires the rule too, if it has an `ln`.

        Each contribution is the cf that would move the odds as far.
        """
        trials = []
        for rule, then, _, status in super().trials(case):
            certainty = _certainty(FLOATS, *self.premises(case, rule))
            factor = self.factor(FLOATS, then, certainty)
            if certainty < -DEGREE_TOLERANCE and factor == 1:
                status = Status.FAILED
            elif status is Status.FIRED:
                then = replace(then, cf=(1 - 1 / factor if factor > 1 else factor - 1) / certainty)
            trials.append(RuleTrial(rule, then, certainty, status))
        return trials

    def parts_that_bear(self, case: Evaluation, decisive: bool) -> Iterator[Formula]:
        yield from super().parts_that_bear(case, decisive)
        for trial in case.trials(self):
            if trial.status is Status.FIRED and trial.premise < 0:
                yield from case.deciders(trial.rule.condition.negation)


class Confirmation(Method):
    """How far a variable's probability has moved from its prior. An answer is such a degree already."""

    answerable = False

    def __init__(self, model: Model, variable: Variable) -> None:
        super().__init__(model, variable, key_for(variable.name, Stage.CONFIRMED))
        self.reads = (variable.name,)

    def compile(self, compiler: Compiler) -> Finder:
        ops, name, prior = compiler.ops, self.variable.name, prior_of(self.variable)

        def find(state: State) -> Degrees:
            belief = state[name]
            change = ops.where(belief.origin == UNDECIDED, 0.0, confirmation(prior, belief.pro[0], ops))
            change = ops.where(belief.probable, change, belief.pro[0])
            return Degrees((change,), (0.0 - change,))

        return find

    def bounds(self, bounds: ConditionBounds) -> tuple[Degrees, Degrees]:
        ends = (max(0.0, end[self.variable.name].pro[0]) for end in (bounds.low, bounds.high))
        low, high = (confirmation(prior_of(self.variable), end, FLOATS) for end in ends)
        return Degrees((low,), (-high,)), Degrees((high,), (-low,))


def odds_in(model: Model, formula: Formula | None) -> Is | None:
    """The claim of `probability(h)` or `confirmation(h)`, if h is found by odds."""
    match formula:
        case Measure("probability" | "confirmation", Is(name) as claim, None):
            variable = model.variables.get(name) or model.variables[declared_name(name)]
            return claim if variable.combination.has_prior and variable.name not in model.tabled else None
    return None


class OddsChance(Method):
    """`probability(h)` and `confirmation(h)`. An answer to h is how far it has moved from its prior."""

    def __init__(self, model: Model, variable: Variable, claim: Is) -> None:
        super().__init__(model, variable)
        self.claim, self.is_change = claim, getattr(variable.formula, "function", "") == "confirmation"
        self.reads = (claim.variable, key_for(claim.variable, Stage.CONFIRMED))

    def compile(self, compiler: Compiler) -> Finder:
        ops, (name, confirmed), negated = compiler.ops, self.reads, self.claim.negated
        prior = prior_of(self.model.variables[name])

        def find(state: State) -> Quantity:
            belief, change = state[name], state[confirmed].pro[0]
            moved = prior + change * ops.where(change > 0, 1 - prior, prior)
            sides = (belief.con[0], 1 - moved) if negated else (belief.pro[0], moved)
            found = (
                (0.0 - change if negated else change)
                if self.is_change
                else ops.where(belief.probable, *sides)
            )
            return quantity_of(ops, plain(inexact(ops, found)), 1.0)

        return find


class NamedConfirmation(NamedCondition):
    """A `let` condition as it would be read if it were written out in such a rule."""

    def __init__(self, model: Model, name: str, confirmed: Condition) -> None:
        super().__init__(model, model.variables[name], key_for(name, Stage.CONFIRMED))
        self._confirmed = confirmed

    @property
    def formula(self) -> Condition:
        return self._confirmed

    def formulas(self) -> tuple[Condition]:
        return (self._confirmed,)


def _confirmed(condition: Condition, with_priors: Container[str]) -> Condition:
    def confirmed(atom: Atom) -> Condition:
        if isinstance(atom, Aggregate):
            return replace(atom, part=with_atoms(atom.part, confirmed))  # type: ignore[arg-type]
        if isinstance(atom, Is | Among) and not atom.stage and atom.variable in with_priors:
            return replace(atom, stage=Stage.CONFIRMED)
        return atom

    return with_atoms(condition, confirmed)


class Priors:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._with_priors = {
            name
            for name, variable in model.variables.items()
            if name in model.tabled or variable.prior is not None
        }
        self._named: dict[str, Condition] = {}
        premises = (rule.condition for rule in model.rules if any(then.ratios for then in rule.conclusions))
        for name, formula in named_conditions(model, premises).items():
            if (confirmed := _confirmed(formula, self._with_priors)) != formula:
                self._with_priors.add(name)
                self._named[name] = confirmed

    def methods(self) -> list[NamedConfirmation]:
        return [NamedConfirmation(self._model, *each) for each in self._named.items()]

    def rules(self) -> Iterator[Rule]:
        """A rule's other conclusions read the premise as usual, so they become a rule of their own."""
        for rule in self._model.rules:
            weighed = tuple(then for then in rule.conclusions if then.ratios)
            if not weighed or (condition := _confirmed(rule.condition, self._with_priors)) == rule.condition:
                yield rule
                continue
            yield replace(rule, condition=condition, conclusions=weighed)
            if others := tuple(then for then in rule.conclusions if not then.ratios):
                yield replace(rule, conclusions=others)
