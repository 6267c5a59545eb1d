"""The ways in which a claim could come to hold, each with the conditions that it still lacks."""

import math
from collections.abc import Hashable, Iterator
from itertools import takewhile
from typing import NamedTuple

from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.lets import Branching, Calculation, NamedCondition
from abduce.engine.method import RuleMethod
from abduce.explain.misses import nearest_first
from abduce.explain.reasons import empty_counts, is_worked_out
from abduce.model.formulas import AtLeast, Compare, Condition, Expression, Is, Number, Read, leaves
from abduce.model.keys import key_of
from abduce.model.types.number import NUMBER
from abduce.model.variables import Variable
from abduce.phrasing.phrases import is_one_phrase, oriented

# Steps that have no label are looked through, but no further than this.
_MOST_LOOKED_THROUGH = 4


class Way(NamedTuple):
    lacks: list[Condition]
    trial: RuleTrial | None = None


class Ways(NamedTuple):
    ways: list[Way]
    # Whether the claim holds in no case that takes none of them.
    are_all: bool = False

    @property
    def is_required(self) -> bool:
        return self.are_all and len(self.ways) == 1


def slackness(relation: str, limit: float) -> tuple[float, bool]:
    """Of two limits on one side of a number, the tighter has the less."""
    return -limit if relation[0] == ">" else limit, relation[-1] == "="


def has_other_means(case: Case, wanted: Is) -> bool:
    """Whether it could hold with no rule that concludes it, and no answer that says so."""
    variable = case.model.variables[wanted.variable]
    return bool(
        variable.default
        or case.model.signed
        or variable.combination.has_prior
        or variable.combination.concludes_sets
        or (wanted.negated and variable.type.values_are_rivals)
    )


class WayFinder:
    """Works each claim's ways out once, however many rules need it."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._found: dict[tuple[Condition, int], Ways] = {}

    def to(self, wanted: Condition, depth: int = 0) -> Ways:
        """For a claim about one variable that is worked out. Any other has none."""
        if (wanted, depth) not in self._found:
            self._found[wanted, depth] = self._find(wanted, depth)
        return self._found[wanted, depth]

    def _find(self, wanted: Condition, depth: int) -> Ways:
        case, found = self._case, Ways([])
        if isinstance(wanted, Is) and is_worked_out(case, key := key_of(case.model, wanted)):
            method = case.method(key)
            if isinstance(method, NamedCondition):
                found = _alternatives(case, Way([method.formula.negated_if(wanted.negated)]))
            elif isinstance(method, RuleMethod):
                found = _by_rules(case, method, wanted)
            found = _with_other_instances(case, method.variable, found)
        elif isinstance(wanted, Compare):
            found = Ways(list(self._to_amount(wanted, depth)))
        if depth >= _MOST_LOOKED_THROUGH:
            return found
        opened = [self._looked_through(way, depth) for way in found.ways]
        ways = {tuple(way.lacks): way for each in opened for way in each.ways if way.lacks}
        is_whole = all(each.are_all and all(way.lacks for way in each.ways) for each in opened)
        return Ways(list(ways.values()), found.are_all and is_whole)

    def _looked_through(self, way: Way, depth: int) -> Ways:
        lacks, are_all = list[Condition](), True
        for part in way.lacks:
            is_unlabelled = isinstance(part, Is) and not self._case.model.variables[part.variable].label
            below = self.to(part, depth + 1) if is_unlabelled else Ways([])
            if len(way.lacks) == 1 and below.ways:
                return Ways([each._replace(trial=way.trial) for each in below.ways], below.are_all)
            if len(below.ways) == 1:
                lacks, are_all = lacks + below.ways[0].lacks, are_all and below.are_all
            else:
                lacks.append(part)
        return Ways([way._replace(lacks=list(dict.fromkeys(lacks)))], are_all)

    def _to_amount(self, wanted: Compare, depth: int) -> Iterator[Way]:
        """The rules and branches that give such an amount as things stand. Other numbers might do as well."""
        case, (relation, subject, limit) = self._case, oriented(wanted)
        if not isinstance(subject, Read) or not is_worked_out(case, subject.variable):
            return
        method = case.method(subject.variable)

        def would_do(amount: Expression) -> bool:
            number = case.amount(amount).value
            return not math.isnan(number) and case.holds(
                Compare(relation, Number(number, amount.type), limit)
            )

        def passed_on(amount: Expression | None) -> list[Way]:
            is_passed_on = isinstance(amount, Read) and depth < _MOST_LOOKED_THROUGH
            return (
                self.to(Compare(relation, amount, limit), depth + 1).ways if amount and is_passed_on else []
            )

        if isinstance(method, Calculation):
            yield from passed_on(method.formula)
        elif isinstance(method, Branching):
            choice = method.formula
            for side, amount in (
                (choice.condition, choice.then),
                (choice.condition.negation, choice.otherwise),
            ):
                if case.holds(side):
                    yield from passed_on(amount)
                elif would_do(amount):
                    yield from _alternatives(case, Way([side])).ways
        elif isinstance(method, RuleMethod) and not (
            method.variable.combination.adds or method.variable.terms
        ):
            trials = case.trials(method)
            for trial in nearest_first(case, trials):
                if trial.status is Status.FIRED:
                    yield from passed_on(trial.conclusion.expression)
                elif trial.conclusion.expression and would_do(trial.conclusion.expression):
                    yield from _of_rule(case, trial, trials).ways


def _with_other_instances(case: Case, variable: Variable, found: Ways) -> Ways:
    """What gathers instances is written out for those of this case, and another case may have others."""
    if not case.model.counts_gathered(variable):
        return found
    some = [Compare(">", Read(name, NUMBER), Number(0.0)) for name in empty_counts(case, variable)]

    def lacks(way: Way) -> list[Condition]:
        named = [each for each in way.lacks if any(leaves(each))]
        return [*named, *some] if len(named) < len(way.lacks) else named

    return Ways([way._replace(lacks=lacks(way)) for way in found.ways])


def unmet(case: Case, condition: Condition) -> Iterator[Condition]:
    """The parts that must all hold, and do not."""
    if case.holds(condition):
        return
    if isinstance(condition, AtLeast) and condition.rank == len(condition.parts) and is_choice(condition):
        for part in condition.parts:
            yield from unmet(case, part)
    else:
        yield condition


def is_choice(condition: Condition) -> bool:
    """Whether its parts are told one by one, as those of `x is one of a, b` are not."""
    if not isinstance(condition, AtLeast) or not condition.parts:
        return False
    return not (is_one_phrase(condition) and isinstance(condition.parts[0], Is))


def _alternatives(case: Case, way: Way) -> Ways:
    """A way that lacks only an `or` is a way for each of its parts."""
    lacks = list(dict.fromkeys(part for each in way.lacks for part in unmet(case, each)))
    lacks = _tightest(lacks)
    if len(lacks) == 1 and isinstance(choice := lacks[0], AtLeast) and is_choice(choice) and choice.rank == 1:
        parts = (_alternatives(case, way._replace(lacks=[part])) for part in choice.parts)
        return Ways([each for part in parts for each in part.ways], True)
    return Ways([way._replace(lacks=lacks)], True)


def _tightest(lacks: list[Condition]) -> list[Condition]:
    """Without the limits that go without saying, beside a tighter one on the same number."""
    kept: dict[Hashable, tuple[tuple[float, bool], Condition]] = {}
    for lack in lacks:
        side: Hashable = lack
        slack = 0.0, False
        if isinstance(lack, Compare):
            relation, subject, limit = oriented(lack)
            if isinstance(limit, Number) and relation[0] in "<>":
                side, slack = (subject, relation[0]), slackness(relation, limit.value)
        if side not in kept or slack < kept[side][0]:
            kept[side] = slack, lack
    return [lack for _, lack in kept.values()]


def is_for(trial: RuleTrial, wanted: Is) -> bool:
    then = trial.conclusion
    return wanted.value in then.values and (then.cf < 0 or then.negated) == wanted.negated


def _by_rules(case: Case, method: RuleMethod, wanted: Is) -> Ways:
    variable, trials = method.variable, case.trials(method)
    if variable.combination.has_prior:
        return Ways([])
    helping = [each for each in trials if is_for(each, wanted)]
    hopeful = [each for each in helping if each.status is not Status.FIRED]
    ways = [way for each in nearest_first(case, hopeful) for way in _of_rule(case, each, trials).ways]
    is_partial = (
        len(hopeful) < len(helping)
        or len(trials) < len(case.model.clauses[variable.name])
        or variable.askable
        or has_other_means(case, wanted)
        # An exception can be ruled out, and an assumption pass, with nothing that speaks for either.
        or any(each.rule.guard for each in (trials if method.is_ordered else hopeful))
    )
    return Ways(ways, not is_partial)


def _of_rule(case: Case, trial: RuleTrial, trials: list[RuleTrial]) -> Ways:
    rule, needs = trial.rule, [trial.rule.condition]
    if rule.guard and case.degree(rule.guard) < 0:
        needs.append(case.blocker(rule).negation)
    elif rule.unless and trial.status is Status.HELD_BACK:
        needs.append(case.not_ruled_out(rule.unless).negation)
    if trial.status is Status.SKIPPED:
        needs += [each.negation for each in _in_the_way(case, trial, trials)]
    return _alternatives(case, Way(needs, trial))


def _in_the_way(case: Case, trial: RuleTrial, trials: list[RuleTrial]) -> Iterator[Condition]:
    """The conditions of earlier rules that hold, unless meeting its own might see to them."""
    lacking = {leaf.variable for leaf in leaves(*unmet(case, trial.rule.condition))}
    is_failing = case.fails(trial.rule.condition)
    for rule, conclusion, *_ in takewhile(lambda each: each is not trial, trials):
        is_rival = conclusion != trial.conclusion and case.holds(rule.condition)
        is_blocked = rule.guard is not None and case.degree(rule.guard) < 0
        is_seen_to = is_failing and any(leaf.variable in lacking for leaf in leaves(rule.condition))
        if is_rival and not (is_blocked or is_seen_to):
            yield rule.condition
