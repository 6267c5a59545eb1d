"""Explains ordered rules: those that failed, then the one that decided."""

from abduce.engine.case import Case
from abduce.engine.methods.base import Status
from abduce.engine.methods.first import First
from abduce.explain.how import Proof
from abduce.explain.methods import numbers
from abduce.explain.reasons import stopper
from abduce.explain.tree import Step
from abduce.language.english import English
from abduce.language.names import listing

_FAILURES_SHOWN = 8


def how(proof: Proof, method: First, value: str) -> list[Step]:
    trials = [trial for trial in proof.case.trials(method) if trial.status is not Status.SKIPPED]
    steps = [
        numbers.given(proof, trial) if trial.status is Status.FIRED else proof.stopped(method, trial)
        for trial in trials[-_FAILURES_SHOWN:]
    ]
    if earlier := [trial.rule.title for trial in trials[:-_FAILURES_SHOWN]]:
        steps.insert(0, Step("ignored", f"Failed: {listing(earlier, 'and', 6)}"))
    if trials and trials[-1].status in (Status.UNDECIDED, Status.WEAK):
        steps.append(Step("note", "The rules are taken in order, so nothing after an undecided one counts."))
    return steps + numbers.noticed(proof, method)


def reason(case: Case, method: First, value: str) -> str:
    for rule, _, _, status in case.trials(method):
        if status in (Status.UNDECIDED, Status.WEAK):
            needed = English(case.model, rule.instance).condition(stopper(case, rule.condition))
            return f"{rule.title} comes first, and it is undecided whether {needed}"
    return numbers.reason(case, method, value)
