"""Reads the rules backwards, to find what must change before a claim can be the result.

Each demand gives `Plans`. They may promise too much, since a run checks them. But they leave no way out, or
they say that they did, so a search that tries the shortest first finds the fewest changes.
"""

from collections.abc import Callable, Container, Generator, Iterable
from functools import partial
from typing import Any, TypeAlias

from abduce.cases.claims import Claim
from abduce.engine.lets import Counting, NamedCondition
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.engine.results import applies, leading
from abduce.explain.counterfactual.answer_changes import AnswerChanges, Demand
from abduce.explain.counterfactual.plans import HOPELESS, MET, Join, Plans, both, either
from abduce.maths.certainty import CERTAIN, fires, holds
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, INF
from abduce.model.beliefs import weights_of
from abduce.model.formulas import YES, AtLeast, Compare, Condition, Holds, Is, Number, Settled
from abduce.model.keys import key_of, keys_in
from abduce.model.rules import Clause, Rule

# To go on to another belief, it yields a function with its arguments, and is sent the plans that this gives.
Walk: TypeAlias = Generator[tuple[Any, ...], Plans, Plans]


def _weighs_evidence(method: Method) -> bool:
    """Whether each rule adds to the evidence for or against a value."""
    return isinstance(method, RuleMethod) and bool(method.values) and not method.variable.by


def _needs_a_row(demand: Demand, table: Method) -> bool:
    """Whether a demand on the number that a table gives can be met only while one of its rows holds."""
    return demand.up and demand.level >= 0 and not table.variable.default


class Demands:
    def __init__(self, answer_changes: AnswerChanges) -> None:
        self.answer_changes = answer_changes
        self.case = case = answer_changes.case
        self.model, self.methods, self.threshold = case.model, case.program.methods, case.model.threshold
        self.degree = answer_changes.degree
        self._found: dict[tuple[Any, ...], Plans] = {}

    def of(self, claim: Claim) -> Plans:
        """A loop with its own stack, since a chain of rules can be of any length."""
        pending: list[tuple[tuple[Any, ...], Walk]] = [((), self._claim(claim))]
        plans: Any = None
        while pending:
            try:
                request = pending[-1][1].send(plans)
            except StopIteration as stop:
                plans = self._found[pending.pop()[0]] = stop.value
            else:
                if (plans := self._found.get(request)) is None:
                    pending.append((request, request[0](*request[1:])))
        # Its keys refer back to this object, and would keep all the plans until a collection.
        self._found.clear()
        return plans  # type: ignore[no-any-return]

    def _each(self, join: Join, walks: Iterable[Walk]) -> Walk:
        found = []
        for walk in walks:
            found.append((yield from walk))
            if join is both and found[-1] == HOPELESS:
                return HOPELESS
        return self.answer_changes.search.joined(join, tuple(found))

    def _claim(self, claim: Claim) -> Walk:
        name, belief = claim.variable, self.case.belief(claim.variable)
        method, plans = self.methods[name], MET
        if not applies(self.case, name) and (gate := self.model.gate_of(name)):
            return (yield from self._hold(Is(gate, YES)))
        if getattr(belief, "probable", False):
            pass
        elif not method.variable.type.values_are_rivals or not claim.value:
            plans = yield from self._hold(claim.condition)
        elif not claim.negated:
            plans = yield from self._move(Demand(claim.condition, True, self.threshold))
            is_plain = _weighs_evidence(method) and not self.case.is_answered(method)
            if plans == MET and is_plain:
                assert isinstance(method, RuleMethod)
                rival = str(leading(self.case, name)[0])
                ways = [self._weight(method, claim.value, True), self._weight(method, rival, False)]
                plans = either(
                    [self.answer_changes.any_answer(method), (yield from self._each(either, ways))]
                )
        return (yield self._differ, name) if plans == MET else plans

    def _hold(self, condition: Condition) -> Walk:
        if self._holds(condition):
            return MET
        if not fires(self.degree(condition), self.threshold):
            return (yield from self._move(Demand(condition, True, self.threshold)))
        return (yield from self._each(either, [self._rise(condition), self._fall(condition.negation)]))

    def _stop_holding(self, condition: Condition) -> Walk:
        if not self._holds(condition):
            return MET
        ways = [self._fall(condition), self._rise(condition.negation, self.threshold)]
        return (yield from self._each(either, ways))

    def _rise(self, condition: Condition, floor: float = -1.0) -> Walk:
        return self._move(Demand(condition, True, max(floor, self.degree(condition))))

    def _fall(self, condition: Condition) -> Walk:
        return self._move(Demand(condition, False, self.degree(condition) - 3 * DEGREE_TOLERANCE))

    def _move(self, demand: Demand) -> Walk:
        return MET if demand.is_met_by(self.degree(demand.condition)) else (yield from self._meet(demand))

    def _meet(self, demand: Demand) -> Walk:
        """For a demand that is not met yet."""
        condition, up, level = demand
        if not demand.is_met_by(1.0 if up else -1.0):
            return HOPELESS
        if isinstance(condition, AtLeast):
            parts = [part for part in condition.parts if not demand.is_met_by(self.degree(part))]
            spare = len(condition.parts) - condition.rank if up else condition.rank - 1
            walks = (self._meet(Demand(part, up, level)) for part in parts)
            return (yield from self._each(both if parts and not spare else either, walks))
        if isinstance(condition, Is):
            return (yield self._value, demand)
        is_to_hold = up != condition.negated
        bring_about = self._hold if is_to_hold else self._stop_holding
        if isinstance(condition, Holds):
            return (yield from bring_about(condition.part))
        # Its own answer settles what is plainly asked, so there is no need to try answers at random.
        is_direct = isinstance(condition, Settled) and self._is_plainly_asked(condition.part)
        if isinstance(condition, Settled) and is_direct and is_to_hold != self._holds(condition.part):
            return (yield from bring_about(condition.part))
        return (yield from self._atom(demand))

    def _is_plainly_asked(self, literal: Condition) -> bool:
        methods = [self.methods[key] for key in keys_in(self.model, literal)]
        return len(methods) == 1 and isinstance(methods[0], Asked) and not methods[0].variable.default

    def _atom(self, demand: Demand) -> Walk:
        keys = list(dict.fromkeys(keys_in(self.model, demand.condition)))
        if (
            len(keys) == 1
            and (direct := self.answer_changes.answers_for(self.methods[keys[0]], demand)) is not None
        ):
            method = self.methods[keys[0]]
            if self.case.is_answered(method) or not method.reads:
                return direct
            return either([direct, (yield from self._differ_within(method))])
        self.answer_changes.note_gap(demand)
        found = []
        if isinstance(demand.condition, Compare):
            for table, numbers in self.answer_changes.table_numbers_for(demand):
                plans = yield from self._conclude(table, numbers)
                if keys == [table.key] and _needs_a_row(demand, table) and plans != MET:
                    return either([self.answer_changes.any_answer(table), plans])
                found.append(HOPELESS if plans == MET else plans)
            found.append(self.answer_changes.solutions(demand))
        for key in keys:
            found.append((yield self._differ, key))
        return either(found)

    def _conclude(self, table: RuleMethod, numbers: Container[float]) -> Walk:
        """A row must count that gives one of these numbers, or that calculates its own."""

        def needs(clause: Clause) -> list[Walk]:
            rule, then = clause
            is_wanted = not isinstance(then.expression, Number) or then.expression.value in numbers
            return [self._hold(each) for each in (rule.condition, rule.guard) if each and is_wanted]

        if table.is_ordered:
            return self._come_first(table, needs)
        return self._each(either, (self._each(both, own) for own in map(needs, table.clauses) if own))

    def _value(self, demand: Demand) -> Walk:
        """A demand on `x is v`, which its answer or its rules can meet."""
        leaf, up, level = demand
        negated = leaf.negated
        assert isinstance(leaf, Is)
        method = self.methods[key_of(self.model, leaf)]
        variable, direct = method.variable, self.answer_changes.answers_for(method, demand) or HOPELESS
        if self.case.is_answered(method):
            return direct
        is_exclusive, raises = variable.type.values_are_rivals, up != negated
        default = dict(variable.default.cfs) if variable.default and method.final else {}
        # Where no default and no rival can do the work, only the value's own rules can.
        is_support = up and level >= 0 and not (negated and is_exclusive)
        is_own = is_support and default.get(leaf.value, 0) * (1 if raises else -1) <= 0
        if isinstance(method, NamedCondition):
            walk = self._move(Demand(method.formula.negated_if(negated), up, level))
        elif isinstance(method, RuleMethod) and _weighs_evidence(method) and is_exclusive and is_own:
            walk = self._gain(method, leaf.value)
        elif (
            isinstance(method, RuleMethod)
            and _weighs_evidence(method)
            and not is_exclusive
            and (is_own or not default)
        ):
            walk = self._weight(method, leaf.value, raises, from_nothing=is_support)
        elif isinstance(method, RuleMethod) and variable.combination.is_ordered and is_own:
            walk = self._come_first(method, partial(self._give, leaf.value, -1.0 if negated else 1.0, level))
        else:
            if method.reads:
                self.answer_changes.note_gap(demand)
            walk = self._differ_within(method)
        return either([direct, (yield from walk)])

    def _gain(self, method: RuleMethod, value: str) -> Walk:
        """A value of a `one of` needs support of its own, and no rival that is certain."""
        own = self.answer_changes.without_default(method)
        weights = dict(zip(method.values, weights_of(FLOATS, own), strict=True))
        walks = [
            self._weight(method, rival, False, is_certain=True)
            for rival, weight in weights.items()
            if weight == INF and rival != value
        ]
        if not walks or not weights[value] > 0:
            walks.append(self._weight(method, value, True, from_nothing=True))
        return (yield from self._each(both, walks))

    def _weight(
        self,
        method: RuleMethod,
        value: str,
        up: bool,
        from_nothing: bool = False,
        is_certain: bool = False,
    ) -> Walk:
        """The evidence for one value must grow or shrink. With `from_nothing`, it must also pass 0."""
        clauses = [
            (rule, then.cf if up else -then.cf) for rule, then in self.answer_changes.clauses(method, value)
        ]
        helping, hindering = (
            [rule for rule, cf in clauses if cf > 0],
            [rule for rule, cf in clauses if cf < 0],
        )
        if self.model.signed:
            return (
                yield from self._each(
                    either, (self._vary(rule.condition, rule.guard, -1.0) for rule, _ in clauses)
                )
            )
        if is_certain:
            sure = [rule for rule, cf in clauses if self._premise(rule) * -cf >= CERTAIN]
            ways = [self._each(both, map(self._weaken, sure))]
            ways += [self._strengthen(rule) for rule, cf in clauses if cf >= CERTAIN]
            return (yield from self._each(either, ways))
        if from_nothing and not any(map(self._premise, helping)):
            hindering = []
        hindering = list(filter(self._premise, hindering))
        return (
            yield from self._each(either, [*map(self._strengthen, helping), *map(self._weaken, hindering)])
        )

    def _premise(self, rule: Rule) -> float:
        degree = self.degree(rule.condition)
        may_go_ahead = rule.guard is None or self.degree(rule.guard) > 0
        return degree if may_go_ahead and fires(degree, self.threshold) else 0.0

    def _holds(self, condition: Condition) -> bool:
        return bool(holds(self.degree(condition), self.degree(condition.negation), self.threshold))

    def _strengthen(self, rule: Rule) -> Walk:
        demand = Demand(rule.condition, True, max(self.threshold, self._premise(rule)))
        if rule.guard is None:
            return self._move(demand)
        return self._each(both, [self._move(demand), self._hold(rule.guard)])

    def _weaken(self, rule: Rule) -> Walk:
        """For a rule that fires."""
        ways = [self._fall(rule.condition), *([self._stop_holding(rule.guard)] if rule.guard else [])]
        return self._each(either, ways)

    def _give(self, value: str, sign: float, level: float, clause: Clause) -> list[Walk]:
        """What it takes for a rule to give a value more than some degree. Nothing, if it never could."""
        rule, then = clause
        if then.values != (value,) or then.cf * sign <= 0:
            return []
        needs = [self._hold(rule.condition), self._move(Demand(rule.condition, True, level / abs(then.cf)))]
        return [*needs, self._hold(rule.guard)] if rule.guard else needs

    def _come_first(self, method: RuleMethod, needs_of: Callable[[Clause], list[Walk]]) -> Walk:
        """One of the rules that have needs must meet them, and all those before it must fail."""
        rules = [(clause[0], needs_of(clause)) for clause in method.clauses]
        last = max((at for at, (_, needs) in enumerate(rules) if needs), default=-1)
        earlier_fail, ways = MET, []
        for rule, needs in rules[: last + 1]:
            if needs:
                ways.append(both([earlier_fail, (yield from self._each(both, needs))]))
            fails = [
                self._hold(rule.condition.negation),
                *([self._hold(rule.guard.negation)] if rule.guard else []),
            ]
            earlier_fail = both([earlier_fail, (yield from self._each(either, fails))])
        return either(ways)

    def _differ(self, key: str) -> Walk:
        """Any change that could alter a belief."""
        method = self.methods[key]
        if self.case.is_answered(method):
            return self.answer_changes.any_answer(method)
        return either([self.answer_changes.any_answer(method), (yield from self._differ_within(method))])

    def _differ_within(self, method: Method) -> Walk:
        variable, found = method.variable, []
        keys = method.reads
        if isinstance(method, RuleMethod) and not variable.combination.is_fuzzy:
            is_signed = self.model.signed and _weighs_evidence(method)
            floor = -1.0 if is_signed else method.threshold
            for rule, _ in method.clauses:
                walk = self._vary(
                    rule.condition, rule.guard, floor, variable.combination.is_ordered or not variable.values
                )
                found.append((yield from walk))
            keys = keys_in(self.model, *(then.expression for _, then in method.clauses))
        elif isinstance(method, Counting):
            for part in method.formula.parts:
                found.append((yield from self._vary(part, None, self.threshold, True)))
            keys = keys_in(self.model, *method.formula.uncounted)
        for key in keys:
            found.append((yield self._differ, key))
        return either(found)

    def _vary(
        self, condition: Condition, guard: Condition | None, floor: float, failing_matters: bool = False
    ) -> Walk:
        """Any change that could alter what a rule does, to which degrees up to `floor` are all the same."""
        ways = []
        for side in (condition, condition.negation) if failing_matters else (condition,):
            ways.append(self._rise(side, floor))
            if fires(self.degree(side), floor):
                ways.append(self._fall(side))
        if guard:
            ways += [self._rise(guard), self._rise(guard.negation)]
        return self._each(either, ways)
