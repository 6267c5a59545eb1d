"""Explains a posterior: its working, the prior, the weight of each finding, and MYCIN's MB and MD."""

import math

from abduce.calculi.networks.description import description_of
from abduce.calculi.networks.method import Chance, Posterior, Query
from abduce.calculi.networks.weighing import FINDINGS_SHOWN, Shift, Weighing
from abduce.calculi.networks.working import Blackboard
from abduce.engine.case import Case
from abduce.engine.results import leading
from abduce.explain.basis import Basis, Ground
from abduce.explain.chances import show_chance, show_ratio
from abduce.explain.explainers import Explainer
from abduce.explain.plain import PlainPhrases
from abduce.explain.priors import change_of_chance, reason_from_prior, usual_case
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.maths.certainty import confirmation
from abduce.maths.operations import FLOATS
from abduce.model.beliefs import ranked
from abduce.model.keys import own_key
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import show_degree
from abduce.wording.names import capitalised, listing

_FACTORS_SHOWN = 4


def how(proof: Proof, method: Query, value: str) -> list[Step]:
    case = proof.case
    if not method.is_found(case):
        clash = [proof.belief(own_key(name)) for name in method.gatherer.clash(case)]
        return [Step("note", f"There is no posterior: {_impossibility(case, method)}", clash)]
    weighing = Weighing.of(case, method)
    if not value and method.variable.type.values_are_rivals:
        (first, _), *others = ranked(method.variable, case.belief(method.key))
        steps = how(proof, method, first)
        steps += [_in_brief(weighing, method, each) for each, _ in others[:FINDINGS_SHOWN]]
        if rest := len(others[FINDINGS_SHOWN:]):
            steps.append(Step("ignored", f"… and {rest:,} more values"))
        return steps
    position = _position(method, value)
    prior, shifts = weighing.chance(0, position), weighing.shifts(position)
    working = _working(case, method, position)
    steps = [Step("arithmetic", f"Prior: {show_chance(prior)}", facts={"prior": math.exp(prior)})]
    if not shifts:
        return [*(working or steps), Step("note", "No finding bears on it, so the prior stands.")]
    steps += [_finding(proof, method, shift) for shift in shifts]
    if math.isfinite(prior) and math.isfinite(weighing.prior_against(position)):
        steps += [] if working else [_bayes(proof, method, weighing, position)]
        steps.append(_change(prior, weighing.chance(-1, position)))
    if weighing.idle:
        idle = listing([proof.phrases.topic(name) for name in weighing.idle], "and", 6)
        steps.append(Step("ignored", f"No bearing, given the rest: {idle}"))
    return working + steps


def _working(case: Case, method: Query, position: int) -> list[Step]:
    board = Blackboard(case.model, method.gatherer.network, method.gatherer.findings(case).evidence)
    target = method.target
    return board.posterior(target, position) if isinstance(target, str) else board.probability(target)


def _position(method: Query, value: str) -> int:
    """Yes, and an event, come before their denials."""
    return method.values.index(value) if value and not isinstance(method, Chance) else 0


def _impossibility(case: Case, method: Query) -> str:
    return next(iter(method.notices(case))).message


def _in_brief(weighing: Weighing, method: Query, value: str) -> Step:
    prior, posterior = (weighing.chance(stage, _position(method, value)) for stage in (0, -1))
    text = f"{value}: {show_chance(posterior)}, from a prior of {show_chance(prior)}"
    return Step(
        "condition", text, facts={"value": value, "cf": math.exp(posterior), "prior": math.exp(prior)}
    )


def _named(case: Case, method: Query, shift: Shift, phrases: Phrases) -> str:
    (name, item, count), *others = shift.clues
    language = case.model.language
    if others:
        return language.plural("{count} weaker finding", "{count} weaker findings", len(shift.clues))
    if not item:
        return method.gatherer.said(case, name, phrases)
    words = {"item": phrases.value(name, item), "sequence": phrases.label(name)}
    return language.plural(
        "{item} occurs in {sequence}", "{item} occurs {count} times in {sequence}", count, **words
    )


def _facts(shift: Shift) -> dict[str, object]:
    return {
        "findings": shift.names,
        "before": math.exp(shift.before),
        "after": math.exp(shift.after),
        "weight": shift.weight if math.isfinite(shift.weight) else None,
    }


def _effect(case: Case, method: Query, shift: Shift, phrases: Phrases) -> Step:
    """Its bar is the cf that would move the odds as far."""
    weight, named = shift.weight, _named(case, method, shift, phrases)
    if not weight:
        return Step("ignored", f"No change: {named}", facts=_facts(shift), bar=0.0)
    side = "for" if weight > 0 else "against"
    if math.isfinite(weight):
        odds = f"odds {'×' if weight > 0 else '÷'} {show_ratio(abs(weight))}"
    else:
        odds = "settles it" if weight > 0 else "rules it out"
    change = f"{show_chance(shift.before)} → {show_chance(shift.after)}"
    text = f"For: {named}; {odds}: {change}" if weight > 0 else f"Against: {named}; {odds}: {change}"
    return Step(side, text, facts=_facts(shift), bar=math.copysign(math.expm1(-abs(weight)), weight))


def _finding(proof: Proof, method: Query, shift: Shift) -> Step:
    case = proof.case
    step = _effect(case, method, shift, proof.phrases)
    # An answer needs no proof. What rules or a default gave does.
    derived = [name for name in shift.names if case.answers.get(name) is None]
    step.children = [proof.belief(own_key(name)) for name in derived[:FINDINGS_SHOWN]]
    return step


def _bayes(proof: Proof, method: Query, weighing: Weighing, position: int) -> Step:
    shifts, phrases = weighing.shifts(position), proof.phrases
    if isinstance(method, Chance):
        hypothesis = phrases.condition(method.condition)
        hypothesis += f", given that {phrases.condition(method.given)}" if method.given else ""
    else:
        hypothesis = phrases.claim(method.variable.name, (method.values[position],))
    sides = []
    for logs in ([shift.if_so for shift in shifts], [shift.if_not for shift in shifts]):
        # Nothing follows a finding that cannot happen.
        logs = [each for each in logs if not math.isnan(each)]
        sides.append([math.fsum(logs)] if len(shifts) > _FACTORS_SHOWN else logs)
    so = " × ".join(map(show_chance, [*sides[0], weighing.chance(0, position)]))
    otherwise = " × ".join(map(show_chance, [*sides[1], weighing.prior_against(position)]))
    lines = [
        "P(H|E) = P(E|H) P(H) / (P(E|H) P(H) + P(E|not H) P(not H))",
        f"= {so} / ({so} + {otherwise}) = {show_chance(weighing.chance(-1, position))}",
    ]
    text = f"Bayes' rule, with E for the evidence and H for: {hypothesis}"
    return Step("arithmetic", text, [Step("arithmetic", line) for line in lines])


def _change(log_prior: float, log_posterior: float) -> Step:
    change = confirmation(math.exp(log_prior), math.exp(log_posterior), FLOATS)
    prior, posterior, size = show_chance(log_prior), show_chance(log_posterior), show_degree(abs(change))
    if change >= 0:
        text = f"Share of the doubt removed (MYCIN's MB): ({posterior} − {prior}) / (1 − {prior}) = {size}"
    else:
        text = f"Share of the prior lost (MYCIN's MD): ({prior} − {posterior}) / {prior} = {size}"
    return Step("arithmetic", text, facts={"mb": max(change, 0.0), "md": max(-change, 0.0)})


def basis(case: Case, method: Query, value: str) -> Basis:
    language, phrases = case.model.language, PlainPhrases(case.model, method.variable.instance)
    if not method.is_found(case):
        return Basis(lack=reason(case, method, value))
    weighing, position = Weighing.of(case, method), _position(method, value)
    grounds = [
        Ground(shift.weight, words=_named(case, method, shift, phrases))
        if shift.clues[0].item
        else Ground(shift.weight, keys=[own_key(shift.names[0])])
        # The weakest findings, which are weighed together, may be on either side.
        for shift in weighing.shifts(position)
        if shift.weight and len(shift.clues) == 1
    ]
    prior, posterior = weighing.chance(0, position), weighing.chance(-1, position)
    if isinstance(method, Chance) or not value:
        return Basis([each._replace(weight=abs(each.weight)) for each in grounds], is_calculated=True)
    name, usual = method.variable.name, weighing.leader(0)
    if isinstance(method, Posterior) and usual is not None and usual == weighing.leader(-1):
        is_denial = usual != position
        if not is_denial or method.variable.type.is_condition:
            claim = phrases.claim(name, (value,), is_denial)
            grounds += usual_case(language, claim, -1.0 if is_denial else 1.0, grounds)
    change = change_of_chance(language, phrases.claim(name, (value,)), prior, posterior)
    return Basis(grounds, [change], prior=math.exp(prior))


def reason(case: Case, method: Query, value: str) -> str:
    language, phrases = case.model.language, PlainPhrases(case.model, method.variable.instance)
    if not method.is_found(case):
        impossibility = _impossibility(case, method)
        if not method.gatherer.clash(case):
            return impossibility
        return language.say("the evidence is impossible: {clash}", clash=impossibility)
    weighing, found = Weighing.of(case, method), leading(case, method.variable.name)[0]
    position = 1 if not value and found is False else _position(method, value)
    prior, posterior = weighing.chance(0, position), weighing.chance(-1, position)
    weights = [
        (_named(case, method, shift, phrases), shift.weight)
        for shift in weighing.shifts(position)
        if shift.weight
    ]
    if isinstance(method, Chance) and method.given and not weights:
        return language.say("it follows from what is supposed, and no finding moves it")
    is_leading = isinstance(method, Posterior) and value in ("", found)
    return reason_from_prior(language, prior, posterior, weights, is_leading)


def why_not(case: Case, method: Query, value: str, negated: bool) -> list[Step]:
    """Which way each finding counts, and where they leave the probability."""
    language, phrases = case.model.language, PlainPhrases(case.model, method.variable.instance)
    if not method.is_found(case):
        return [Step("note", capitalised(_impossibility(case, method)))]
    if not value:
        return []
    weighing, position, steps = Weighing.of(case, method), _position(method, value), []
    for shift in weighing.shifts(position):
        if shift.weight and len(shift.clues) == 1:
            finding = _named(case, method, shift, phrases)
            if (shift.weight > 0) != negated:
                side, text = "for", language.say("It counts for this that {facts}.", facts=finding)
            else:
                side, text = "against", language.say("It counts against this that {facts}.", facts=finding)
            steps.append(Step(side, text, facts=_facts(shift)))
    if steps and all(step.kind == "for" for step in steps):
        steps.append(Step("note", language.say("Nothing speaks against it, but that is not enough.")))
    return steps + [Step("note", remark) for remark in basis(case, method, value).remarks]


def describe(case: Case, method: Query) -> list[str]:
    return list(description_of(method)) if isinstance(method, Posterior) else []


EXPLAINER = Explainer(how=how, basis=basis, reason=reason, why_not=why_not, describe=describe)
