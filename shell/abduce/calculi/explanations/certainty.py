"""Explains certainty factors: the rules for and against, and how they combine."""

import math
from itertools import pairwise

from abduce.calculi.certainty import CertaintyRules
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.explain.basis import Basis, fired, ground_of
from abduce.explain.explainers import Explainer
from abduce.explain.misses import too_weak
from abduce.explain.premises import is_certain, joined
from abduce.explain.proof import Proof, is_sure
from abduce.explain.tree import Step
from abduce.maths.certainty import certain_values, combine
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS
from abduce.model.beliefs import ASSUMED, Degrees, ranked, weights_of
from abduce.wording.degrees import show_degree
from abduce.wording.language import Language

_MOST_IN_TURN = 5


def how(proof: Proof, method: CertaintyRules, value: str) -> list[Step]:
    case = proof.case
    belief: Degrees = case.belief(method.key)
    if not value:
        trials = case.trials(method)
        # A value with nothing for it is no part of the result. `how x is v` and `why not` cover it.
        tried = {
            trial.conclusion.values[0]
            for trial in trials
            if trial.status in (Status.FIRED, Status.WEAK, Status.HELD_BACK)
        }
        degrees = ranked(method.variable, belief)
        shown = [each for each, degree in degrees if degree > 0] or [
            each for each, _ in degrees if each in tried
        ]
        steps = [proof.belief(method.key, each) for each in shown]
        if shown[1:] and (outweighed := [each for each, _ in degrees if each in tried - set(shown)]):
            values = proof.language.all_of(
                [proof.phrases.value(method.variable.name, each) for each in outweighed]
            )
            steps.append(
                Step("ignored", proof.language.say("Considered, and not believed: {values}", values=values))
            )
        return steps or proof.unfired(method, trials)
    trials = case.trials(method, value)
    acting = sorted(fired(trials), key=lambda trial: -trial.contribution)
    contributions = [trial.contribution for trial in acting]
    own, total = combine(FLOATS, contributions)
    steps = [_contribution(proof, trial) for trial in acting]
    if math.isnan(total):
        text = proof.language.say("Certain against certain is a contradiction, so nothing is concluded")
        steps.append(Step("arithmetic", text, facts={"cf": own}))
    elif not all(map(is_sure, acting)):
        steps += _combination(proof.language, contributions)
    if method.variable.type.values_are_rivals and belief.origin != ASSUMED:
        steps += _rivalry(proof, method, value, own)
    if steps := steps + proof.unfired(method, trials):
        return steps
    if method.key.endswith("°"):
        return [Step("note", proof.language.say("Only rules that read it conclude it."))]
    return [Step("note", proof.language.say("No rule concludes this."))]


def _contribution(proof: Proof, trial: RuleTrial) -> Step:
    say, (strength, parts), text = proof.language.say, proof.strength(trial), proof.title(trial)
    if not is_sure(trial):
        text = say("{rule} gives {value}", rule=text, value=strength)
    if trial.contribution >= 0:
        return proof.rule("for", trial, say("For: {rule}", rule=text), parts)
    return proof.rule("against", trial, say("Against: {rule}", rule=text), parts)


def _one_side(sizes: list[float], sign: str) -> list[str]:
    """A few are combined one at a time, as by hand."""
    if len(sizes) > _MOST_IN_TURN:
        product = joined([f"(1 − {show_degree(size)})" for size in sizes], " × ")
        return [f"{sign}1 {'+' if sign else '−'} {product} = {sign}{show_degree(combine(FLOATS, sizes)[0])}"]
    totals = [show_degree(combine(FLOATS, sizes[: at + 1])[0]) for at in range(len(sizes))]
    return [
        f"{sign}{before} {sign or '+'} {show_degree(size)} × (1 − {before}) = {sign}{after}"
        for size, (before, after) in zip(sizes[1:], pairwise(totals), strict=True)
    ]


def _combination(language: Language, contributions: list[float]) -> list[Step]:
    sides = {
        "mb": [each for each in contributions if each > 0],
        "md": [-each for each in contributions if each < 0],
    }
    measures = {name: combine(FLOATS, sizes)[0] for name, sizes in sides.items()}
    if not all(sides.values()):
        name = "mb" if sides["mb"] else "md"
        lines = _one_side(sides[name], "" if name == "mb" else "−") if sides[name] else []
        return [
            Step("arithmetic", line, facts={name: measures[name]} if line is lines[-1] else {})
            for line in lines
        ]
    belief, disbelief = map(show_degree, measures.values())
    titles = {
        "mb": language.say("Belief MB = {degree}", degree=belief),
        "md": language.say("Disbelief MD = {degree}", degree=disbelief),
    }
    steps = [
        Step(
            "arithmetic",
            titles[name],
            [Step("arithmetic", line) for line in _one_side(sizes, "")],
            {name: measures[name]},
        )
        for name, sizes in sides.items()
    ]
    (cf, total), least = combine(FLOATS, contributions), min(measures.values())
    if least >= 1 - 1e-9:
        text = language.say(
            "MB and MD are all but 1. The sum of ±ln(1 − |c|) is {total}, so cf = {cf}",
            total=f"{total:.4g}",
            cf=show_degree(cf),
        )
    else:
        worked = f"({belief} − {disbelief}) / (1 − {show_degree(least)})"
        text = f"cf = (MB − MD) / (1 − min(MB, MD)) = {worked} = {show_degree(cf)}"
    return [*steps, Step("arithmetic", text, facts={"cf": cf})]


def _rivalry(proof: Proof, method: CertaintyRules, value: str, own: float) -> list[Step]:
    belief: Degrees = proof.case.belief(method.key)
    degree = belief.pro[method.values.index(value)]
    if certain_values(weights_of(FLOATS, belief)) > 1:
        return [
            Step("arithmetic", proof.language.say("More than one value is certain, which is a contradiction"))
        ]
    if abs(degree - own) <= DEGREE_TOLERANCE:
        return []
    rival = ranked(method.variable, belief)[0][0]
    say, shown = proof.language.say, proof.phrases.value(method.variable.name, rival)
    if is_certain(degree):
        text = say("Against: only one value can be true, and that is {rival}", rival=shown)
    else:
        text = say(
            "Against: only one value can be true, and the rival {rival} makes this {degree}",
            rival=shown,
            degree=proof.phrases.degree(degree),
        )
    return [Step("against", text, [proof.belief(method.key, rival)], {"cf": degree})]


def basis(case: Case, method: CertaintyRules, value: str) -> Basis:
    acting = fired(case.trials(method, value)) if value else []
    return Basis([ground_of(case, trial, trial.contribution) for trial in acting], lack=_lack(case, method))


def _lack(case: Case, method: CertaintyRules) -> str:
    belief, say = case.belief(method.key), case.model.language.say
    if method.is_faulty(FLOATS, belief):
        return say("the evidence contradicts itself")
    if case.is_known(method.key) or not (acting := fired(case.trials(method))):
        return ""
    if all(trial.contribution < 0 for trial in acting) and not method.variable.type.is_condition:
        return ""
    degree = max(method.variable.type.degrees_of_states(belief))
    if any(trial.contribution < 0 for trial in acting) and degree <= DEGREE_TOLERANCE:
        return say("the evidence against cancels the evidence for")
    return too_weak(case, degree)


EXPLAINER = Explainer(how=how, basis=basis)
