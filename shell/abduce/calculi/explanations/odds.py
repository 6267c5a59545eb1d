"""Explains odds: the prior, what each rule multiplies it by, and the probability that comes of it."""

import math

from abduce.calculi.odds import Confirmation, Odds, OddsChance, prior_of
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.explain.basis import Basis, Ground, ground_of
from abduce.explain.chances import show_probability, show_ratio
from abduce.explain.explainers import Explainer
from abduce.explain.premises import joined
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.maths.operations import FLOATS
from abduce.model.formulas import YES
from abduce.wording.degrees import show_degree
from abduce.wording.sums import show_term


def _factors(case: Case, method: Odds) -> list[tuple[RuleTrial, float]]:
    fired = (trial for trial in case.trials(method) if trial.status is Status.FIRED)
    return [(trial, method.factor(FLOATS, trial.conclusion, trial.premise)) for trial in fired]


def _logarithm(factor: float) -> float:
    return float(FLOATS.log(factor))


def how(proof: Proof, method: Odds | Confirmation | OddsChance, value: str) -> list[Step]:
    if isinstance(method, OddsChance):
        return [proof.belief(method.claim.variable)]
    case, prior = proof.case, prior_of(method.variable)
    if isinstance(method, Confirmation):
        return [*_change(case, method), proof.belief(method.variable.name)]
    odds, factors = prior / (1 - prior), _factors(case, method)
    say = proof.language.say
    text = say(
        "Prior odds: {working}", working=f"{show_term(prior)} / {show_term(1 - prior)} = {show_term(odds)}"
    )
    steps = [Step("arithmetic", text, facts={"prior": prior})]
    steps += [_rule(proof, trial, factor, prior) for trial, factor in factors]
    if factors:
        terms = [odds, *(factor for _, factor in factors)]
        logarithm = math.fsum(map(_logarithm, terms))
        product = show_term(math.exp(logarithm)) if abs(logarithm) < 700 else show_ratio(logarithm)
        probability = show_degree(case.belief(method.key).pro[0])
        steps += [
            Step(
                "arithmetic",
                say("Odds: {working}", working=f"{joined(list(map(show_term, terms)), ' × ')} = {product}"),
            ),
            Step(
                "arithmetic",
                say("Probability: {working}", working=f"{product} / (1 + {product}) = {probability}"),
            ),
        ]
    return steps + proof.unfired(method, case.trials(method))


def _rule(proof: Proof, trial: RuleTrial, factor: float, prior: float) -> Step:
    assert trial.conclusion.ratios is not None
    condition, share = trial.rule.condition, abs(trial.premise)
    word, ratio = (
        ("ls", trial.conclusion.ratios[0]) if trial.premise > 0 else ("ln", trial.conclusion.ratios[1])
    )
    parts, say = proof.premise(condition)[1], proof.language.say
    if share < 1:
        certain = prior * ratio / (prior * ratio + 1 - prior)
        alone = prior + share * (certain - prior)
        start, end, part, found = map(show_term, (prior, certain, share, alone))
        lines = [
            say(
                "At full certainty, {ratio} would give a probability of {end}",
                ratio=f"{word} {show_term(ratio)}",
                end=end,
            ),
            say(
                "At a certainty of {degree}: {working}",
                degree=show_term(trial.premise),
                working=f"{start} + {part} × ({end} − {start}) = {found}",
            ),
            say(
                "As a factor: {working}",
                working=f"{found} / (1 − {found}) × (1 − {start}) / {start} = {show_term(factor)}",
            ),
        ]
        parts += [Step("arithmetic", line) for line in lines]
    words = {"rule": proof.title(trial), "factor": show_term(factor), "ratio": word}
    text = (
        say("{rule}; odds × {factor}, its {ratio}", **words)
        if share == 1
        else say("{rule}; odds × {factor}, part of its {ratio}", **words)
    )
    if factor >= 1:
        step = proof.rule("for", trial, say("For: {rule}", rule=text), parts)
    else:
        step = proof.rule("against", trial, say("Against: {rule}", rule=text), parts)
    step.facts["factor"] = factor
    step.bar = trial.contribution
    return step


def _change(case: Case, method: Confirmation) -> list[Step]:
    belief, prior = case.belief(method.variable.name), show_term(prior_of(method.variable))
    if not belief.probable:
        return []
    change = case.belief(method.key).pro[0]
    room = f"(1 − {prior})" if change >= 0 else prior
    working = f"({show_term(belief.pro[0])} − {prior}) / {room} = {show_degree(change)}"
    return [Step("arithmetic", case.model.language.say("Its confirmation: {working}", working=working))]


def basis(case: Case, method: Odds | Confirmation | OddsChance, value: str) -> Basis:
    if isinstance(method, OddsChance):
        found = basis(case, case.program.methods[method.reads[1]], YES)  # type: ignore[arg-type]
        prior, sign = prior_of(case.model.variables[method.claim.variable]), -1 if method.claim.negated else 1
        grounds = [each._replace(weight=sign * each.weight) for each in found.grounds]
        return Basis(grounds, prior=None if method.is_change else prior if sign > 0 else 1 - prior)
    name, prior = method.variable.name, prior_of(method.variable)
    odds, belief = case.method(name), case.belief(name)
    if case.is_answered(odds):
        return Basis([Ground(belief.pro[0], keys=[name])])
    assert isinstance(odds, Odds)
    grounds = [ground_of(case, trial, _logarithm(factor)) for trial, factor in _factors(case, odds)]
    if isinstance(method, Confirmation):
        return Basis(grounds)
    return Basis(grounds, prior=prior)


def describe(case: Case, method: Odds | Confirmation | OddsChance) -> list[str]:
    if isinstance(method, OddsChance):
        return []
    language = case.model.language
    return [
        language.say(
            "Its prior is {prior}", prior=language.figure(show_probability(prior_of(method.variable)))
        )
    ]


EXPLAINER = Explainer(how=how, basis=basis, describe=describe)
