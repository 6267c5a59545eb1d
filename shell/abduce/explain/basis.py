"""What a belief rests on, one step down. Each calculus gives this, and the plain accounts are made of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.model.formulas import Condition
from abduce.model.keys import keys_in
from abduce.model.rules import Rule


class Ground(NamedTuple):
    """One thing that moved a belief. Its conditions and keys are followed down to the answers."""

    # Above 0 if it speaks for the value, and below if against. Only its size beside the others matters.
    weight: float
    # They hold in this case.
    conditions: Sequence[Condition] = ()
    # Of beliefs that went into it, whatever they came to.
    keys: Sequence[str] = ()
    # For its `because` and `source`.
    rule: Rule | None = None
    # A clause for what is neither of those, and is not followed further.
    words: str = ""
    # What it did, to stand in brackets: "adds 3".
    effect: str = ""
    # It is no evidence, but only how things stood before any.
    is_prior: bool = False


class Basis(NamedTuple):
    grounds: Sequence[Ground] = ()
    # Whole sentences that the calculus adds to an account.
    remarks: Sequence[str] = ()
    # Why there is no result, to follow "because". Empty if it merely lacks answers, or rules that fit.
    lack: str = ""
    # The grounds went into a calculation, and speak neither for nor against.
    is_calculated: bool = False
    # The value's probability before any evidence. Where there is one, the remarks only tell of its change.
    prior: float | None = None


def fired(trials: Iterable[RuleTrial]) -> list[RuleTrial]:
    return [trial for trial in trials if trial.status is Status.FIRED]


def ground_of(case: Case, trial: RuleTrial, weight: float, effect: str = "") -> Ground:
    """Of a rule that fired."""
    rule = trial.rule
    premise = rule.condition.negated_if(trial.premise < 0)
    cleared = filter(None, (rule.unless and rule.unless.negation, rule.assuming))
    keys = keys_in(case.model, trial.conclusion.expression)
    return Ground(weight, [premise, *filter(case.holds, cleared)], keys, rule, effect=effect)


def failures(case: Case, trials: Iterable[RuleTrial], weight: float = 1.0) -> list[Ground]:
    """What stopped each of these rules that failed or was blocked."""
    return [
        Ground(weight, [case.blocker(rule) if status is Status.BLOCKED else rule.condition.negation])
        for rule, _, _, status in trials
        if status in (Status.FAILED, Status.BLOCKED)
    ]
