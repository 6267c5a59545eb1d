"""Explains ordered rules: the one that decided, or that keeps those after it waiting."""

from abduce.calculi.explanations import numbers
from abduce.calculi.ordered import First
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.explain.basis import Basis, failures, ground_of
from abduce.explain.explainers import Explainer
from abduce.explain.misses import are_rows
from abduce.explain.plain import PlainPhrases
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.model.formulas import leaves

# Beside the rule that decided, how much it matters that those just before it failed, and how many do.
_WEIGHT_OF_FAILURES, _FAILURES_NAMED = 0.4, 3


def _reached(case: Case, method: First) -> list[RuleTrial]:
    return [trial for trial in case.trials(method) if trial.status is not Status.SKIPPED]


def how(proof: Proof, method: First, value: str) -> list[Step]:
    trials, notes = _reached(proof.case, method), proof.noticed(method)
    if not trials or not trials[-1].status.is_open:
        steps = proof.unfired(method, trials)
        return (
            steps
            + [numbers.given(proof, each) for each in trials[-1:] if each.status is Status.FIRED]
            + notes
        )
    proof.pass_over(trials[:-1])
    order = proof.language.say("The rules are taken in order, so nothing after an undecided one counts.")
    return [proof.stopped(method, trials[-1]), Step("note", order), *notes]


def basis(case: Case, method: First, value: str) -> Basis:
    trials = _reached(case, method)
    if trials and trials[-1].status.is_open:
        return Basis(remarks=_still_possible(case, method, case.trials(method)[len(trials) - 1 :]))
    if not trials or trials[-1].status is not Status.FIRED:
        return Basis()
    *earlier, decider = trials
    then = decider.conclusion
    side = 1.0 if then.expression or not value else then.cf if value in then.values else -1.0
    earlier = [each for each in reversed(earlier) if each.conclusion != then]
    if not any(leaves(decider.rule.condition)):
        others = failures(case, earlier, side)
    else:
        others = (
            [] if are_rows(trials) else failures(case, earlier[:_FAILURES_NAMED], side * _WEIGHT_OF_FAILURES)
        )
    return Basis([ground_of(case, decider, side), *others], lack=numbers.lack(case, method))


def _still_possible(case: Case, method: First, trials: list[RuleTrial]) -> list[str]:
    """The values from the undecided rule down to the first that holds."""
    variable, language = method.variable, case.model.language
    if not variable.type.values_are_rivals:
        return []
    values: list[str] = []
    for rule, conclusion, _, _ in trials:
        if not case.fails(rule.condition) and not (rule.guard and case.degree(rule.guard) < 0):
            values += conclusion.values
            if case.holds(rule.condition) and not (rule.guard and case.degree(rule.guard) == 0):
                break
    else:
        values += [value for value, _ in variable.default.cfs] if variable.default else []
    shown = [PlainPhrases(case.model).value(variable.name, value) for value in dict.fromkeys(values)]
    return [language.say("It could still be {values}.", values=language.one_of(shown, 6))]


EXPLAINER = Explainer(how=how, basis=basis)
