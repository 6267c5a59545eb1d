"""What a belief rests on, one step down. Each calculus gives this, and the plain accounts are made of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.results import leading
from abduce.model.formulas import YES, AtLeast, Atom, Condition, Holds, Settled
from abduce.model.keys import keys_in
from abduce.model.rules import Rule


class Aim(NamedTuple):
    """What is to be accounted for: a value or its denial, or with no value, whatever the belief came to."""

    key: str
    value: str = ""
    negated: bool = False


def aim_at(case: Case, key: str, value: str = "", negated: bool = False) -> Aim:
    """Without a value, it is the result."""
    method = case.method(key)
    variable = method.variable
    if not (variable.type.is_condition or variable.type.ranks_values):
        return Aim(key)
    if value or method.value:
        return Aim(key, value or method.value, negated)
    belief = case.belief(key)
    found = variable.type.leading(variable, belief, case.model.threshold)[0]
    if variable.type.is_condition:
        return Aim(key, YES, belief.con[0] > belief.pro[0] if found is None else not found)
    return Aim(key, str(found[0] if isinstance(found, list) else found)) if found else Aim(key)


def result_aims(case: Case, name: str) -> list[Aim]:
    """One for each value that it has, and none if it is unknown."""
    found = leading(case, name)[0]
    if case.model.variables[name].type.values_stand_alone and isinstance(found, list) and found:
        return [Aim(name, value) for value in found]
    return [] if found is None else [aim_at(case, name)]


def degree_of(case: Case, aim: Aim) -> float:
    """Of an aim that has a value."""
    belief = case.belief(aim.key)
    return float((belief.con if aim.negated else belief.pro)[case.method(aim.key).values.index(aim.value)])


class Ground(NamedTuple):
    """One thing that moved a belief."""

    # Above 0 if it speaks for the value, and below if against. Only its size beside the others matters.
    weight: float
    # They hold in this case.
    conditions: Sequence[Condition] = ()
    # Of beliefs that went into it, whatever they came to.
    keys: Sequence[str] = ()
    # For its `because` and `source`.
    rule: Rule | None = None
    # What it added to a score, where that is worth saying.
    points: float = 0.0
    # For a term of a sum that is one belief as it stands: 1 if it is added, and -1 if it is taken off.
    sign: int = 0


class Basis(NamedTuple):
    grounds: Sequence[Ground] = ()
    # Whole sentences that the calculus adds to an account.
    remarks: Sequence[str] = ()
    # Why there is no result, to follow "because". Empty if it merely lacks answers, or rules that fit.
    lack: str = ""
    # The grounds went into a calculation, and speak neither for nor against.
    is_calculated: bool = False
    # The value's probability before any evidence.
    prior: float | None = None


def fired(trials: Iterable[RuleTrial]) -> list[RuleTrial]:
    return [trial for trial in trials if trial.status is Status.FIRED]


def ground_of(case: Case, trial: RuleTrial, weight: float, points: float = 0.0) -> Ground:
    """Of a rule that fired."""
    rule = trial.rule
    premise = rule.condition.negated_if(trial.premise < 0)
    cleared = filter(None, (rule.unless and rule.unless.negation, rule.assuming))
    keys = keys_in(case.model, trial.conclusion.expression)
    return Ground(weight, [premise, *filter(case.holds, cleared)], keys, rule, points)


def failures(case: Case, trials: Iterable[RuleTrial], weight: float = 1.0) -> list[Ground]:
    """What stopped each of these rules that failed or was blocked."""
    grounds = []
    for rule, _, _, status in trials:
        if status is Status.FAILED:
            grounds.append(Ground(weight, [rule.condition.negation]))
        elif status is Status.BLOCKED:
            # An exception can be established only because nothing concludes its opposite.
            blocker = case.blocker(rule)
            grounds.append(Ground(weight, [blocker if case.degree(blocker) > 0 else rule.exception_standing]))
    return grounds


def atoms_of(case: Case, ground: Ground) -> Iterator[Atom]:
    """The simple conditions that made a ground hold."""
    pending = list(reversed(ground.conditions))
    while pending:
        for atom in case.deciders(pending.pop()):
            if isinstance(atom, Settled) and not isinstance(atom.part, AtLeast):
                # What no rule can conclude is ruled out, though nothing speaks against it.
                yield from ([atom.part.negated_if(atom.negated)] if case.degree(atom) > 0 else [])
            elif isinstance(atom, Holds | Settled):
                pending.append(atom.part.negated_if(atom.negated))
            elif case.degree(atom) > 0:
                yield atom
