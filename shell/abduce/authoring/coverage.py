"""Which rules the tests fired, and which conditions made a difference to them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from abduce.authoring.testing import Verdict
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.method import RuleMethod
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.formulas import AtLeast, Atom, Condition, atoms_in, guard_of, settled
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.model.source import Place


class Idle(NamedTuple):
    """A rule that fired, with the conditions that no test would miss if they were deleted."""

    rule: Rule
    # Each with the word that opens its clause: `if`, `unless` or `assuming`.
    conditions: list[tuple[str, Atom]]


class Coverage(NamedTuple):
    rules: int
    unfired: list[Rule]
    # In the rules that fired.
    conditions: int
    idle: list[Idle]


def coverage_of(model: Model, verdicts: Iterable[Verdict]) -> Coverage:
    """Only what a test's expectations depend on counts."""
    rules = {rule.place: rule for rule in model.rules}
    fired: set[Place] = set()
    # The rule, the word that opens the clause, and which of the simple conditions there it is.
    decided: set[tuple[Place, str, int]] = set()
    for case in filter(None, (verdict.case for verdict in verdicts)):
        for method, trial in _trials(case):
            if (place := trial.rule.place) not in rules or trial.status is Status.SKIPPED:
                continue
            if trial.status is Status.FIRED:
                fired.add(place)
            decided.update((place, *each) for each in _deciding(case, method, trial, rules[place]))
    idle, total = [], 0
    for place, rule in rules.items():
        if place in fired:
            clauses = {"if": rule.condition, "unless": rule.unless, "assuming": rule.assuming}
            parts = [
                (word, index, part)
                for word, clause in clauses.items()
                if clause
                for index, part in enumerate(atoms_in(clause))
            ]
            total += len(parts)
            if unneeded := [
                (word, part) for word, index, part in parts if (place, word, index) not in decided
            ]:
                idle.append(Idle(rule, unneeded))
    return Coverage(len(rules), [rule for place, rule in rules.items() if place not in fired], total, idle)


def _trials(case: Case) -> Iterator[tuple[RuleMethod, RuleTrial]]:
    """A test's case holds only the beliefs that its expectations needed."""
    for key in list(case.state):
        method = case.program.methods.get(key)
        if isinstance(method, RuleMethod) and not case.is_answered(method):
            yield from ((method, trial) for trial in case.trials(method))


def _deciding(case: Case, method: RuleMethod, trial: RuleTrial, written: Rule) -> Iterator[tuple[str, int]]:
    """The simple conditions without which the rule would have done something else in this case."""
    rule = trial.rule
    pro, con = method.premises(case, rule)
    past_unless, past_assuming = (
        guard is None or case.holds(guard)
        for guard in (guard_of(rule.unless, None, rule.is_graded), guard_of(None, rule.assuming))
    )
    if past_unless and past_assuming:
        # Under the other fuzzy operators, such as the product, every part has a share in the result.
        all_count = bool(method.variable.operators) and trial.status is Status.FIRED
        actual = case.degree(rule.condition)
        for index, degrees in enumerate(_without_each(case, written.condition, rule.condition)):
            effects = [degree * method.fires(degree, 0.0) for degree in (actual, *degrees)]
            if all_count or max(effects) - min(effects) > DEGREE_TOLERANCE:
                yield "if", index
    if not method.fires(pro, con):
        return
    if rule.unless and written.unless and past_assuming:
        held = _swaying(case, written.unless, rule.unless, -1.0)
        ruled_out = _swaying(case, written.unless.negation, settled(rule.unless).negation, 1.0)
        yield from (("unless", index) for index in (*held, *ruled_out))
    if rule.assuming and written.assuming and past_unless:
        failed = _swaying(case, written.assuming.negation, rule.assuming.negation, -1.0)
        yield from (("assuming", index) for index in failed)


def _swaying(case: Case, written: Condition, placed: Condition, absent: float) -> Iterator[int]:
    """The simple conditions without which it would cross the threshold. With none, its degree is `absent`."""
    gate, actual = case.model.threshold + DEGREE_TOLERANCE, case.degree(placed)
    for index, degrees in enumerate(_without_each(case, written, placed, neutral=(absent,))):
        if any((degree > gate) != (actual > gate) for degree in degrees):
            yield index


def _without_each(
    case: Case,
    written: Condition,
    placed: Condition,
    neutral: tuple[float, ...] = (-1.0,),
) -> Iterator[list[float]]:
    """For each simple condition, what the degree would be without it.

    `placed` is `written` as one instance reads it. Leaving a part out is giving it a `neutral` degree.
    """
    if isinstance(written, AtLeast) and isinstance(placed, AtLeast):
        degrees, rank = [case.degree(part) for part in placed.parts], placed.rank
        neutral = (-1.0,) if rank <= 1 else (1.0, -1.0) if rank < len(degrees) else (1.0,)
        ranked = [1.0, *sorted(degrees, reverse=True), -1.0]
        for own, part, placed_part in zip(degrees, written.parts, placed.parts, strict=True):
            # The rank-th highest follows this part only between two of the others.
            high = ranked[rank] if rank > 1 and own >= ranked[rank - 1] else ranked[rank - 1]
            low = ranked[rank + 1] if own >= ranked[rank] else ranked[rank]
            for options in _without_each(case, part, placed_part, neutral):
                yield [min(max(degree, low), high) for degree in options]
    else:
        yield list(neutral)
