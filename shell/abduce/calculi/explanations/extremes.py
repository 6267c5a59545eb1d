"""Explains `by min` and `by max`: the rules that held, and those that could still beat them."""

from abduce.calculi.explanations import numbers
from abduce.calculi.extremes import Extreme
from abduce.engine.case import Case
from abduce.engine.evaluation import Status
from abduce.explain.basis import Basis, ground_of
from abduce.explain.explainers import Explainer
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.phrasing.phrases import Phrases

_RULES_SHOWN = 5


def how(proof: Proof, method: Extreme, value: str) -> list[Step]:
    case, phrases, language = proof.case, proof.phrases, proof.phrases.language
    counted, challengers = method.counted(case), method.challengers(case)
    if not counted and not challengers:
        return proof.unfired(method, case.trials(method)) + proof.noticed(method)
    steps = [numbers.given(proof, trial) for trial, _ in counted[:_RULES_SHOWN]]
    steps += [
        numbers.given(proof, trial) if trial.status is Status.FIRED else proof.stopped(method, trial)
        for trial in challengers[:_RULES_SHOWN]
    ]
    amounts = [phrases.number(number, method.variable.name) for _, number in counted]
    if challengers:
        steps.append(Step("note", language.say("The result is unknown while a rule could still change it.")))
    elif amounts[1:]:
        listed = language.all_of(amounts)
        if method.sign > 0:
            text = language.say("The greatest of {amounts} is {result}", amounts=listed, result=amounts[0])
        else:
            text = language.say("The least of {amounts} is {result}", amounts=listed, result=amounts[0])
        steps.append(Step("arithmetic", text))
    return steps + proof.noticed(method)


def basis(case: Case, method: Extreme, value: str) -> Basis:
    counted, language, remarks = method.counted(case), case.model.language, []
    if counted[1:] and case.is_known(method.key):
        phrases = Phrases(case.model)
        amounts = language.all_of(
            [phrases.number(each, method.variable.name) for _, each in counted], _RULES_SHOWN
        )
        if method.sign > 0:
            remarks.append(
                language.say("It is the greatest of those that apply: {amounts}.", amounts=amounts)
            )
        else:
            remarks.append(language.say("It is the least of those that apply: {amounts}.", amounts=amounts))
    return Basis(
        [ground_of(case, trial, 1.0) for trial, _ in counted[:1]], remarks, numbers.lack(case, method)
    )


EXPLAINER = Explainer(how=how, basis=basis)
