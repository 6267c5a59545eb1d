"""What the engine knows of a calculus, and of its methods: the ways to find a belief."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import starmap
from typing import Any, Self, TypeAlias, TypeVar

from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, Notice, RuleTrial, Status
from abduce.engine.fast.rule_index import FEWEST_RULES, RuleIndex, index_of, members
from abduce.engine.horizon import Horizon
from abduce.engine.intervals import Influence, Intervals, Span, Subgoal, through
from abduce.errors import Problem
from abduce.language.checks import Checks
from abduce.maths.certainty import fires, guarded_verdict, holds
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, Mask, Num, Operations
from abduce.model.beliefs import (
    CONCLUDED,
    UNDECIDED,
    VACANT,
    Belief,
    Degrees,
    Quantity,
    State,
)
from abduce.model.formulas import Condition, Formula, all_of, has_call
from abduce.model.keys import keys_in
from abduce.model.model import Model
from abduce.model.rules import Clause, Conclusion, Rule
from abduce.model.variables import Variable

Finder: TypeAlias = Callable[[State], Belief]
# From the beliefs that a method read, and the one that it found.
NoticeMask: TypeAlias = Callable[[State, Any], Mask]
T = TypeVar("T")

_USES_BEFORE_INDEXING = 2


class Method(ABC):
    """Finds one belief. A run needs only `reads` and `compile`. The rest is for asking and explaining."""

    # Whether the variable's answer takes the place of this belief.
    answerable = True
    # Whether `influences` and `widest` narrow as the spans that they read do, even once those cross.
    narrows_in_step = False
    # Whether it compares an instance with so many others that it is not worth finding out which can matter.
    is_crowded = False
    # Whether a fault in a number that it may give counts only where it is then left with no number.
    passes_on_faults = False
    # The one that it comes from. None for a question, and for most formulas.
    calculus: Calculus | None = None

    def __init__(
        self, model: Model, variable: Variable, key: str = "", value: str = "", final: bool = True
    ) -> None:
        self.model = model
        self.variable = variable
        self.key = key or variable.name
        # Set if the belief is in just one value of an `any of`.
        self.value = value
        # Whether the variable's question and default apply to it.
        self.final = final

    @property
    def values(self) -> tuple[str, ...]:
        return (self.value,) if self.value else self.variable.values

    def formulas(self) -> Iterable[Formula | None]:
        return (self.variable.formula,)

    @cached_property
    def reads(self) -> Sequence[str]:
        """The keys of the beliefs that this one is found from."""
        return tuple(dict.fromkeys(keys_in(self.model, *self.formulas())))

    @property
    def sources(self) -> Sequence[str]:
        """The keys that `influences` may name."""
        return self.reads

    @abstractmethod
    def compile(self, compiler: Compiler) -> Finder: ...

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        """The beliefs that could still change this one, or one value of it."""
        return intervals.among(self.reads)

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        """The influences that are worth finding out, in the order to do so."""
        return self.influences(bounds, subgoal.value, subgoal.negated)

    def bounds(self, bounds: ConditionBounds) -> tuple[Any, Any]:
        """The least and the most that the belief can come to. See belief_bounds.py for their form."""
        return self.anything()

    def rough_bounds(self, bounds: ConditionBounds) -> tuple[Any, Any]:
        """For one that `is_crowded`."""
        return self.anything()

    def anything(self) -> tuple[Any, Any]:
        return self.variable.type.widest(self.variable, len(self.values))

    def widest(self, intervals: Intervals) -> tuple[Degrees, Degrees] | None:
        """The least and the most that its degrees can come to, if it can tell."""
        return None

    def narrows(self, horizon: Horizon) -> Mask:
        """Whether more answers could only narrow the range of its number."""
        return False

    def standing(self, horizon: Horizon) -> Num:
        """For a belief that merely names a condition, whether that is established or ruled out."""
        return None

    def standing_span(self, bounds: ConditionBounds) -> Span | None:
        """The least and the most that the open questions could make that."""
        return None

    def is_faulty(self, ops: Operations, belief: Any) -> Mask:
        """Whether the belief is the remains of a contradiction, or of a calculation with no result."""
        if isinstance(belief, Quantity):
            return ops.isnan(belief.low) & (belief.origin == CONCLUDED)
        return False

    def own_bounds(self, bounds: ConditionBounds) -> tuple[Any, Any]:
        """From the method alone, without the variable's question and default."""
        if self.key not in bounds.own:
            bounds.own[self.key] = self.rough_bounds(bounds) if self.is_crowded else self.bounds(bounds)
        return bounds.own[self.key]

    def keeps_its_lead(self, bounds: ConditionBounds) -> bool:
        """Whether the leading value is sure to stay so, where the method can tell better than its bounds."""
        return False

    def is_answered(self, case: Evaluation) -> bool:
        return self.answerable and case.answers.get(self.variable.name) is not None

    def acting(self, case: Evaluation) -> str:
        """Its own key, or that of the belief that it merely passes on in this case."""
        return self.key

    def grounds(self, case: Evaluation, decisive: bool) -> Iterable[str]:
        """The keys that bear on the belief in this case; with `decisive`, only those that it rests on."""
        return self.reads

    def conditions_of_grounds(self) -> Iterable[Condition] | None:
        """Those whose atoms' degrees settle `grounds`, with which beliefs are answers. None if none do."""
        return () if type(self).grounds is Method.grounds else None

    @property
    def can_have_notices(self) -> bool:
        return type(self).notices is not Method.notices

    def notices(self, case: Evaluation) -> Iterable[Notice]:
        return ()

    def notice_mask(self, compiler: Compiler) -> NoticeMask | None:
        """Finds the rows of a table that may have one of `notices`, so that only those are run singly.

        Faults of arithmetic and rules that are held back are found elsewhere. None if that leaves nothing.
        """
        ops = compiler.ops
        return lambda _, belief: self.is_faulty(ops, belief)

    def problems(self) -> Iterable[Problem]:
        """What should stop the knowledge base from loading."""
        return ()

    def answered(self, belief: Any) -> Belief:
        """This method's share of the belief that an answer gives."""
        if not self.value:
            return belief  # type: ignore[no-any-return]
        at = self.model.positions[self.variable.name][self.value]
        return replace(belief, pro=belief.pro[at : at + 1], con=belief.con[at : at + 1], weights=None)  # type: ignore[no-any-return]


class Asked(Method):
    """A variable that no rule concludes: it has its answer, its default, or nothing."""

    reads = ()

    def compile(self, compiler: Compiler) -> Finder:
        nothing = self.variable.type.unknown(len(self.values), VACANT)
        return lambda _: nothing

    def notice_mask(self, compiler: Compiler) -> None:
        return None


class RuleMethod(Method):
    # Whether a rule that fails for certain might as well not be there. An index can then pass it over.
    ignores_failed_rules = False

    def __init__(
        self,
        model: Model,
        variable: Variable,
        clauses: list[Clause],
        key: str = "",
        value: str = "",
        final: bool = True,
    ) -> None:
        super().__init__(model, variable, key, value, final)
        self.clauses = clauses
        self.index: RuleIndex | None = None
        self._uses = 0

    @property
    def is_ordered(self) -> bool:
        return self.variable.combination.is_ordered

    @property
    def may_have_index(self) -> bool:
        return self.ignores_failed_rules and len(self.clauses) >= FEWEST_RULES

    def index_once_used(self, uses: int = 1) -> RuleIndex | None:
        """Making the index takes about as long as one run without it."""
        if self._uses < _USES_BEFORE_INDEXING and self.may_have_index:
            self._uses += uses
            if self._uses >= _USES_BEFORE_INDEXING:
                self.index = index_of(self.model, [rule for rule, _ in self.clauses])
        return self.index

    @cached_property
    def _sure_rule(self) -> Rule:
        return replace(self.clauses[0][0], condition=all_of(), unless=None, assuming=None)

    def with_only(self, then: Conclusion | None) -> Self:
        """The method as it would be if just one rule held, for certain, or if there were none."""
        clauses = [(self._sure_rule, then)] if then else []
        return type(self)(self.model, self.variable, clauses, self.key, self.value, self.final)

    def compiled_rules(
        self, compiler: Compiler, compile_rule: Callable[[Rule, Conclusion], T]
    ) -> Callable[[State], Iterable[T]]:
        """For each case, what `compile_rule` makes of the rules that may not fail, in order."""
        if not (self.may_have_index and compiler.ops is FLOATS):
            everything = list(starmap(compile_rule, self.clauses))
            return lambda _: everything
        compiled = cache(lambda number: compile_rule(*self.clauses[number]))
        compiled_sure = cache(lambda number: compile_rule(self._sure_rule, self.clauses[number][1]))

        def rules_left(state: State) -> Iterable[T]:
            if not self.index:
                return map(compiled, range(len(self.clauses)))
            left, unsure = self.index.sift(self.index.cells_in(state))
            return ((compiled if unsure >> each & 1 else compiled_sure)(each) for each in members(left))

        return rules_left

    def clauses_left(self, intervals: Intervals) -> Iterable[Clause]:
        """All but those that the index knows to have failed for good."""
        if intervals.ops is not FLOATS or not (index := self.index_once_used()):
            return self.clauses
        return map(self.clauses.__getitem__, members(index.left_in(intervals.state, intervals.could_change)))

    def formulas(self) -> Iterable[Formula | None]:
        return [part for rule, then in self.clauses for part in (rule.condition, rule.guard, then.expression)]

    @property
    def threshold(self) -> float:
        """What a premise must pass."""
        return self.model.threshold

    @property
    def floor(self) -> float:
        """Premises up to this degree are all the same."""
        return self.threshold

    def fires(self, pro: Num, con: Num) -> Mask:
        return fires(pro, self.threshold)

    def clearances(self, compiler: Compiler) -> Callable[[State], list[tuple[Rule, Mask, Num]]]:
        """Each rule that has a guard, with whether its premise would fire it, and the guard's degree."""
        guarded = [
            (rule, self.compile_premises(compiler, rule), compiler.degree(rule.guard))
            for rule, _ in self.clauses
            if rule.guard
        ]
        return lambda state: [
            (rule, would_fire, guard(state))
            for rule, premises, guard in guarded
            if compiler.ops.any(would_fire := self.fires(*premises(state)))
        ]

    def compile_premises(self, compiler: Compiler, rule: Rule) -> Callable[[State], tuple[Num, Num]]:
        pro, con = compiler.degree(rule.condition), compiler.degree(rule.condition.negation)
        return lambda state: (pro(state), con(state))

    def holding_back(self, compiler: Compiler) -> Callable[[State], Mask] | None:
        """Whether some rule waits only for its `unless` to be ruled out. None if no rule has one."""
        if not any(rule.unless for rule, _ in self.clauses):
            return None
        clearances = self.clearances(compiler)
        return lambda state: sum(fires & (guard == 0) for _, fires, guard in clearances(state)) > 0

    def keeping_default_out(self, compiler: Compiler, find: Finder) -> Finder:
        """A rule that is held back might yet fire, so the default must not speak in its place."""
        ops, is_held_back = compiler.ops, self.holding_back(compiler)
        if is_held_back is None:
            return find

        def guarded(state: State) -> Belief:
            belief = find(state)
            if not ops.any(is_vacant := belief.origin == VACANT):
                return belief
            return replace(
                belief, origin=ops.where(is_vacant & is_held_back(state), UNDECIDED, belief.origin)
            )

        return guarded

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        """Tries each rule in turn: the parts of its premise become subgoals, from left to right."""
        for clause in self.rules_to_try(bounds, subgoal):
            yield from through(clause, self.rule_influences(bounds, clause, True))

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        for clause, cases in self.open_rules(intervals, value, negated):
            yield from through(clause, self.rule_influences(intervals, clause, cases))

    def open_rules(self, intervals: Intervals, value: str, negated: bool) -> Iterator[tuple[Clause, Mask]]:
        """The rules that could still change the belief, each with the cases in which it could."""
        for clause in self.clauses:
            if intervals.ops.any(can_fire := intervals.premise(clause[0], self.threshold)[1] > 0):
                yield clause, can_fire

    def rules_to_try(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Clause]:
        """The open rules, less any that the method can tell are not worth a question."""
        return (clause for clause, _ in self.open_rules(bounds, subgoal.value, subgoal.negated))

    def rule_influences(self, intervals: Intervals, clause: Clause, cases: Mask) -> Iterator[Influence]:
        """What could change the part that one rule plays."""
        rule, then = clause
        yield from intervals.premise_influences(rule, self.floor, cases)
        if then.expression:
            yield from intervals.amount_influences(then.expression, cases)

    def premises(self, case: Evaluation, rule: Rule) -> tuple[float, float]:
        return case.degree(rule.condition), case.degree(rule.condition.negation)

    def trials(self, case: Evaluation) -> list[RuleTrial]:
        trials = []
        for rule, conclusion in self.clauses:
            pro, con = self.premises(case, rule)
            if self.fires(pro, con):
                status = Status.FIRED
            elif holds(con, pro, self.threshold):
                status = Status.FAILED
            else:
                status = Status.WEAK if pro > DEGREE_TOLERANCE else Status.UNDECIDED
            if status is not Status.FAILED and rule.guard:
                goes_ahead, is_stopped = guarded_verdict(True, False, case.degree(rule.guard))
                if is_stopped:
                    status = Status.BLOCKED
                elif status is Status.FIRED and not goes_ahead:
                    status = Status.HELD_BACK
            trials.append(RuleTrial(rule, conclusion, pro, status))
        return trials

    def parts_that_bear(self, case: Evaluation, decisive: bool) -> Iterator[Formula]:
        for rule, conclusion, _, status in case.trials(self):
            if status is Status.BLOCKED:
                yield from case.deciders(case.blocker(rule))
            elif status is Status.FAILED:
                yield from case.deciders(rule.condition.negation)
            elif status is Status.FIRED:
                yield from case.deciders(rule.condition) if decisive else case.atoms(rule.condition)
                yield from filter(None, (rule.unless, rule.assuming, conclusion.expression))
            elif status is Status.HELD_BACK and rule.unless:
                yield from case.atoms(rule.condition)
                yield rule.unless
            elif status is not Status.SKIPPED and not decisive:
                yield from case.atoms(rule.condition)

    def grounds(self, case: Evaluation, decisive: bool) -> Iterable[str]:
        return keys_in(self.model, *self.parts_that_bear(case, decisive))

    def conditions_of_grounds(self) -> Iterable[Condition] | None:
        if type(self).parts_that_bear is not RuleMethod.parts_that_bear:
            return None
        return [each for rule, _ in self.clauses for each in (*rule.conditions, rule.guard) if each]

    @cached_property
    def _calculations(self) -> Mapping[int, Sequence[Formula]]:
        """The formulas that do arithmetic, by the number of their rule."""
        parts = ((rule.condition, rule.guard, then.expression) for rule, then in self.clauses)
        found = ([part for part in own if part and has_call(part)] for own in parts)
        return {number: own for number, own in enumerate(found) if own}

    def _may_have_faults(self, case: Evaluation) -> bool:
        """It is far quicker to look for one than to find out which parts of the rules bear on the belief."""
        numbers: Iterable[int] = self._calculations
        if self.index and self._calculations:
            numbers = members(self.index.left_in(case.state))
        return any(
            case.faults(self.variable, (each for n in numbers for each in self._calculations.get(n, ())))
        )

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        if self._calculations and self._may_have_faults(case):
            yield from case.faults(self.variable, self.parts_that_bear(case, False))
        if self._has_exceptions:
            yield from (case.incomplete(self.variable, trial.rule) for trial in self.awaited(case))

    @cached_property
    def _has_exceptions(self) -> bool:
        return any(rule.unless for rule, _ in self.clauses)

    def awaited(self, case: Evaluation) -> list[RuleTrial]:
        """The rules that are held back, and could change the belief."""
        return [trial for trial in case.trials(self) if trial.status is Status.HELD_BACK]


class Calculus(Checks, ABC):
    """A way to combine evidence. Each is in calculi/registry.py."""

    @abstractmethod
    def explainer(self) -> object:
        """The `Explainer` of its methods. That class belongs to a higher layer."""

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        """What combines the rules of a variable, if this calculus does."""
        return None

    def methods(self, model: Model) -> Iterable[Method]:
        """Those that need no rules, such as for its functions."""
        return ()
