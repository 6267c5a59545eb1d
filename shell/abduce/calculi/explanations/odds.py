"""Explains odds: the prior, what each rule multiplies it by, and the probability that comes of it."""

import math

from abduce.calculi.odds import Confirmation, Odds, prior_of
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.results import leading
from abduce.explain.basis import Basis, Ground, ground_of
from abduce.explain.chances import show_probability, show_ratio
from abduce.explain.explainers import Explainer
from abduce.explain.plain import PlainPhrases
from abduce.explain.premises import joined
from abduce.explain.priors import change_of_chance, reason_from_prior, usual_case
from abduce.explain.proof import Proof
from abduce.explain.reasons import facts_behind, main_reason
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


def how(proof: Proof, method: Odds | Confirmation, value: str) -> list[Step]:
    case, prior = proof.case, prior_of(method.variable)
    if isinstance(method, Confirmation):
        return [*_change(case, method), proof.belief(method.variable.name)]
    odds, factors = prior / (1 - prior), _factors(case, method)
    text = f"Prior odds: {show_term(prior)} / {show_term(1 - prior)} = {show_term(odds)}"
    steps = [Step("arithmetic", text, facts={"prior": prior})]
    steps += [_rule(proof, trial, factor, prior) for trial, factor in factors]
    if factors:
        terms = [odds, *(factor for _, factor in factors)]
        logarithm = math.fsum(map(_logarithm, terms))
        product = show_term(math.exp(logarithm)) if abs(logarithm) < 700 else show_ratio(logarithm)
        probability = show_degree(case.belief(method.key).pro[0])
        steps += [
            Step("arithmetic", f"Odds: {joined(list(map(show_term, terms)), ' × ')} = {product}"),
            Step("arithmetic", f"Probability: {product} / (1 + {product}) = {probability}"),
        ]
    return steps + proof.unfired(method, case.trials(method))


def _rule(proof: Proof, trial: RuleTrial, factor: float, prior: float) -> Step:
    assert trial.conclusion.ratios is not None
    condition, share = trial.rule.condition, abs(trial.premise)
    word, ratio = (
        ("ls", trial.conclusion.ratios[0]) if trial.premise > 0 else ("ln", trial.conclusion.ratios[1])
    )
    parts = proof.premise(condition)[1]
    if share < 1:
        certain = prior * ratio / (prior * ratio + 1 - prior)
        alone = prior + share * (certain - prior)
        start, end, part, found = map(show_term, (prior, certain, share, alone))
        lines = [
            f"At full certainty, {word} {show_term(ratio)} would give a probability of {end}",
            f"At a certainty of {show_term(trial.premise)}: {start} + {part} × ({end} − {start}) = {found}",
            f"As a factor: {found} / (1 − {found}) × (1 − {start}) / {start} = {show_term(factor)}",
        ]
        parts += [Step("arithmetic", line) for line in lines]
    side = "for" if factor >= 1 else "against"
    source = f"its {word}" if share == 1 else f"part of its {word}"
    step = proof.rule(
        side, trial, f"{side.capitalize()}: {proof.title(trial)}; odds × {show_term(factor)}, {source}", parts
    )
    step.facts["factor"] = factor
    step.bar = trial.contribution
    return step


def _change(case: Case, method: Confirmation) -> list[Step]:
    belief, prior = case.belief(method.variable.name), show_term(prior_of(method.variable))
    if not belief.probable:
        return []
    change = case.belief(method.key).pro[0]
    room = f"(1 − {prior})" if change >= 0 else prior
    text = f"Its confirmation: ({show_term(belief.pro[0])} − {prior}) / {room} = {show_degree(change)}"
    return [Step("arithmetic", text)]


def basis(case: Case, method: Odds | Confirmation, value: str) -> Basis:
    name, prior = method.variable.name, prior_of(method.variable)
    odds, belief = case.method(name), case.belief(name)
    if case.is_answered(odds):
        return Basis([Ground(belief.pro[0], keys=[name])])
    assert isinstance(odds, Odds)
    grounds = [ground_of(case, trial, _logarithm(factor)) for trial, factor in _factors(case, odds)]
    if isinstance(method, Confirmation):
        return Basis(grounds)
    language, phrases = case.model.language, PlainPhrases(case.model, method.variable.instance)
    if (prior - 0.5) * (belief.pro[0] - 0.5) > 0:
        claim = phrases.claim(name, (value,), prior < 0.5)
        grounds += usual_case(language, claim, math.copysign(1, prior - 0.5), grounds)
    chances = _logarithm(prior), _logarithm(belief.pro[0])
    return Basis(grounds, [change_of_chance(language, phrases.claim(name, (value,)), *chances)], prior=prior)


def _facts(case: Case, trial: RuleTrial) -> str:
    return facts_behind(case, [ground_of(case, trial, 1.0)], trial.rule.instance)


def reason(case: Case, method: Odds | Confirmation, value: str) -> str:
    if isinstance(method, Confirmation):
        return main_reason(case, method.variable.name, value)
    prior, belief = prior_of(method.variable), case.belief(method.key)
    found = leading(case, method.variable.name)[0]
    is_for_no = not value and found is False
    weights = [
        (_facts(case, trial), _logarithm(factor)) for trial, factor in _factors(case, method) if factor != 1
    ]
    if is_for_no:
        weights = [(facts, -weight) for facts, weight in weights]
    chances = (1 - prior, belief.con[0]) if is_for_no else (prior, belief.pro[0])
    before, after = map(_logarithm, chances)
    return reason_from_prior(case.model.language, before, after, weights, is_for_no or bool(found))


def why_not(case: Case, method: Odds | Confirmation, value: str, negated: bool) -> list[Step]:
    return [Step("note", remark) for remark in basis(case, method, YES).remarks]


def describe(case: Case, method: Odds | Confirmation) -> list[str]:
    language = case.model.language
    return [
        language.say(
            "Its prior is {prior}", prior=language.figure(show_probability(prior_of(method.variable)))
        )
    ]


EXPLAINER = Explainer(how=how, basis=basis, reason=reason, why_not=why_not, describe=describe)
