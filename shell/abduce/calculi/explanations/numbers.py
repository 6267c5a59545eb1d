"""Explains numbers found by agreement, and scores."""

import math

from abduce.calculi.numbers import Sum, expression_of
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial
from abduce.engine.method import RuleMethod
from abduce.engine.results import show_value
from abduce.explain.basis import Basis, fired, ground_of
from abduce.explain.explainers import Explainer
from abduce.explain.plain import PlainPhrases
from abduce.explain.premises import TERMS_SHOWN, joined
from abduce.explain.proof import Proof, is_sure
from abduce.explain.tree import Step
from abduce.wording.figures import show_number

_EXAMPLES_SHOWN = 3


def amount_of(case: Case, trial: RuleTrial) -> float:
    return float(case.amount(expression_of(trial.conclusion)).value)


def how(proof: Proof, method: RuleMethod, value: str) -> list[Step]:
    trials = proof.case.trials(method)
    if isinstance(method, Sum):
        steps = _score(proof, method, trials)
    else:
        steps = [given(proof, trial) for trial in fired(trials)] + proof.unfired(method, trials)
    return steps + proof.noticed(method)


def _score(proof: Proof, method: Sum, trials: list[RuleTrial]) -> list[Step]:
    language, undecided = proof.language, [trial for trial in trials if trial.status.is_open]
    shown = undecided[:_EXAMPLES_SHOWN] if len(undecided) > TERMS_SHOWN else undecided
    steps = [_points(proof, trial) for trial in fired(trials) + shown]
    if rest := len(undecided) - len(shown):
        text = language.plural(
            "… and {count} more undecided rule", "… and {count} more undecided rules", rest
        )
        steps.append(Step("ignored", text))
    points = [amount_of(proof.case, trial) for trial in fired(trials)]
    if undecided:
        proof.pass_over(trial for trial in trials if not trial.status.is_open)
        text = language.say(
            "From none of the undecided points to all of them: {range}",
            range=show_value(proof.case, method.key),
        )
        return [*steps, Step("arithmetic", text)]
    if len(points) > 1 and not any(map(math.isnan, points)):
        terms = [f"{'−' if each < 0 else '+'} {show_number(abs(each))}" for each in points[1:]]
        total = f"{show_number(points[0])} {joined(terms, ' ')} = {show_number(math.fsum(points))}"
        steps.append(Step("arithmetic", language.say("Sum = {working}", working=total)))
    return steps + proof.unfired(method, trials)


def _points(proof: Proof, trial: RuleTrial) -> Step:
    expression, say = expression_of(trial.conclusion), proof.language.say
    title, points = proof.title(trial), proof.worked(expression)
    parts = proof.premise(trial.rule.condition)[1] + proof.reads(expression)
    if trial.status.is_open:
        return proof.rule(
            "ignored",
            trial,
            say("{rule} is undecided, and may add {points}", rule=title, points=points),
            parts,
        )
    return proof.rule("for", trial, say("{rule} adds {points}", rule=title, points=points), parts)


def given(proof: Proof, trial: RuleTrial) -> Step:
    """A fired rule that gives a number or a value outright."""
    then, (strength, parts), say = trial.conclusion, proof.strength(trial), proof.language.say
    if then.expression:
        text = say(
            "{rule} gives {value}",
            rule=proof.title(trial),
            value=proof.worked(then.expression, then.variable),
        )
    else:
        text = say("{rule} concludes: {claim}", rule=proof.title(trial), claim=proof.phrases.concluded(then))
    if not is_sure(trial):
        text = say("{conclusion}, with strength {strength}", conclusion=text, strength=strength)
    return proof.rule("for", trial, text, parts + proof.reads(then.expression))


def lack(case: Case, method: RuleMethod) -> str:
    """What went wrong with a number itself."""
    if case.is_known(method.key):
        return ""
    phrases, language = PlainPhrases(case.model), case.model.language
    for notice in method.notices(case):
        if notice.kind == "contradiction":
            amounts = (amount_of(case, trial) for trial in fired(case.trials(method)))
            shown = dict.fromkeys(
                phrases.number(each, method.variable.name) for each in amounts if not math.isnan(each)
            )
            return language.say(
                "its rules disagree, and give {values}", values=language.all_of(list(shown), 4)
            )
        if notice.kind == "arithmetic":
            return notice.message
    return ""


def basis(case: Case, method: RuleMethod, value: str) -> Basis:
    trials = fired(case.trials(method))
    if not isinstance(method, Sum):
        return Basis(
            [ground_of(case, trial, trial.contribution) for trial in trials], lack=lack(case, method)
        )
    points = [(amount_of(case, trial), trial) for trial in trials]
    scoring = [(amount, trial) for amount, trial in points if abs(amount) > 0]
    grounds = [
        ground_of(case, trial, amount, amount if scoring[1:] or amount < 0 else 0.0)
        for amount, trial in scoring
    ]
    return Basis(grounds or [ground_of(case, trial, 1.0) for trial in trials], lack=lack(case, method))


EXPLAINER = Explainer(how=how, basis=basis)
