"""Explains Dempster-Shafer beliefs: the bodies of evidence, their conflict, and the focal sets."""

import math
from collections import defaultdict
from itertools import groupby

from abduce.calculi.dempster import HIGH_CONFLICT, Dempster
from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial
from abduce.explain.basis import Basis, ground_of
from abduce.explain.explainers import Explainer
from abduce.explain.misses import too_weak
from abduce.explain.plain import PlainPhrases
from abduce.explain.premises import joined
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.maths.dempster import Combination, Support
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import show_degree
from abduce.wording.sums import show_sum

_SETS_SHOWN, _MOST_TABLES, _MOST_CELLS = 12, 5, 24


def _masses(case: Case, method: Dempster) -> Combination:
    """A default takes the place of the belief, and so of its detail."""
    return case.belief(method.key).sets or method.combined(
        (trial.rule, support) for trial, support in method.bodies(case)
    )


def _set(method: Dempster, subset: int) -> str:
    values = [Phrases(method.model).value(method.variable.name, each) for each in method.members(subset)]
    return method.model.language.say("any value") if subset == method.frame else f"{{{joined(values, ', ')}}}"


def how(proof: Proof, method: Dempster, value: str) -> list[Step]:
    case = proof.case
    bodies, masses = method.bodies(case), _masses(case, method)
    unfired = proof.unfired(method, case.trials(method))
    if not bodies:
        return unfired
    steps = [_body(proof, method, trial, support, value) for trial, support in bodies]
    steps += _intersections(proof, method, bodies)
    if masses.conflict:
        figures = {"conflict": show_degree(masses.conflict), "rest": show_degree(1 - masses.conflict)}
        text = proof.language.say("Conflict: {conflict} falls on no value", **figures)
        if masses.focal_sets:
            text = proof.language.say(
                "Conflict: {conflict} falls on no value, so the rest is divided by {rest}", **figures
            )
        steps.append(Step("arithmetic", text, facts={"conflict": masses.conflict}))
    if masses.focal_sets:
        steps += [_focal_sets(method, masses), *_intervals(method, masses, value)]
    return steps + proof.noticed(method) + unfired


def _body(proof: Proof, method: Dempster, trial: RuleTrial, support: Support, value: str) -> Step:
    product, parts = proof.product(trial, abs(trial.conclusion.cf))
    side = "against" if value and not support.subset & method.subset(value) else "for"
    text = proof.language.say(
        "{rule} puts {mass} on {values}: {working}",
        rule=proof.title(trial),
        mass=show_degree(support.mass),
        values=_set(method, support.subset),
        working=product,
    )
    return proof.rule(side, trial, text, parts)


def _intersections(proof: Proof, method: Dempster, bodies: list[tuple[RuleTrial, Support]]) -> list[Step]:
    """Each rule's masses against those of the rules before it. The conflict is divided out at the end."""
    steps, so_far = list[Step](), dict[int, float]()
    for _, own in groupby(bodies, key=lambda body: id(body[0].rule)):
        trials, supports = zip(*own, strict=True)
        doubt = 1 - math.fsum(mass for _, mass in supports)
        masses = [each for each in (*supports, (method.frame, doubt)) if each[1] > DEGREE_TOLERANCE]
        cells = [(a, b, x, y) for a, x in (so_far or {method.frame: 1.0}).items() if a for b, y in masses]
        if len(cells) > _MOST_CELLS or len(steps) == _MOST_TABLES:
            return []
        if so_far:
            heading = proof.language.say("Intersections with {rule}", rule=proof.title(trials[0]))
            steps.append(Step("arithmetic", heading, [_cell(method, *each) for each in cells]))
        so_far = defaultdict(float)
        for a, b, x, y in cells:
            so_far[a & b] += x * y
    return steps


def _cell(method: Dempster, a: int, b: int, x: float, y: float) -> Step:
    common = _set(method, a & b) if a & b else method.model.language.say("∅, a conflict")
    text = f"{_set(method, a)} ∩ {_set(method, b)} = {common}: {show_sum([[x, y]])}"
    return Step(
        "arithmetic" if a & b else "against",
        text,
        facts={"values": list(method.members(a & b)), "mass": x * y},
    )


def _focal_sets(method: Dempster, masses: Combination) -> Step:
    focal = list(masses.focal_sets.items())
    rows = [
        Step(
            "condition",
            f"{_set(method, subset)}: {show_degree(mass)}",
            facts={"values": list(method.members(subset)), "mass": mass},
            bar=mass,
        )
        for subset, mass in focal[:_SETS_SHOWN]
    ]
    language = method.model.language
    if rest := len(focal) - len(rows):
        rows.append(
            Step("ignored", language.plural("… and {count} lighter set", "… and {count} lighter sets", rest))
        )
    return Step("arithmetic", language.say("Focal sets, by Dempster's rule"), rows)


def _interval(method: Dempster, masses: Combination, value: str) -> tuple[float, float]:
    return masses.belief(method.subset(value)), 1 - masses.belief(method.frame ^ method.subset(value))


def _spans(method: Dempster, masses: Combination, values: tuple[str, ...]) -> list[Step]:
    intervals = sorted(
        ((_interval(method, masses, each), each) for each in values), key=lambda pair: pair[0], reverse=True
    )
    phrases, steps = Phrases(method.model), []
    for (low, high), value in intervals[:_SETS_SHOWN]:
        span = phrases.language.word(
            "interval", "{low} to {high}", low=phrases.degree(low), high=phrases.degree(high)
        )
        facts = {"value": value, "cf": low, "plausibility": high}
        steps.append(Step("condition", f"{phrases.value(method.variable.name, value)}: {span}", facts=facts))
    return steps


def _intervals(method: Dempster, masses: Combination, value: str) -> list[Step]:
    text = method.model.language.say(
        "From belief (the mass on that value alone) to plausibility (on all sets that have it)"
    )
    return [Step("arithmetic", text, _spans(method, masses, (value,) if value else method.values))]


def basis(case: Case, method: Dempster, value: str) -> Basis:
    grounds = []
    for trial, support in method.bodies(case) if value else ():
        # The narrowest evidence says the most, and what allows every value says nothing.
        weight = (
            support.mass / max(1, support.subset.bit_count())
            if support.subset & method.subset(value)
            else -support.mass
        )
        grounds += [] if support.subset == method.frame else [ground_of(case, trial, weight)]
    # One rule may give mass both to the value and to its rivals.
    backing = {id(ground.rule) for ground in grounds if ground.weight > 0}
    grounds = [ground for ground in grounds if ground.weight > 0 or id(ground.rule) not in backing]
    masses, remarks = _masses(case, method), []
    if masses.focal_sets and masses.conflict >= HIGH_CONFLICT:
        remarks.append(case.model.language.say("The evidence conflicts sharply, so this may mislead."))
    heaviest, mass = next(iter(masses.focal_sets.items()), (method.frame, 0.0))
    if heaviest != method.frame and heaviest.bit_count() > 1 and case.is_known(method.key):
        phrases = PlainPhrases(case.model)
        values = [phrases.value(method.variable.name, each) for each in method.members(heaviest)]
        remarks.append(
            phrases.language.say(
                "The most weight, {mass}, is on {values}, without singling one out.",
                mass=phrases.degree(mass),
                values=phrases.language.one_of(values),
            )
        )
    return Basis(grounds, remarks, _lack(case, method, masses))


def _lack(case: Case, method: Dempster, masses: Combination) -> str:
    phrases, language = PlainPhrases(case.model), case.model.language
    if not masses.focal_sets:
        return language.say("the evidence contradicts itself")
    heaviest = next((subset for subset in masses.focal_sets if subset != method.frame), None)
    if heaviest is None or case.is_known(method.key):
        return ""
    if heaviest.bit_count() == 1:
        return too_weak(case, masses.focal_sets[heaviest])
    values = language.one_of([phrases.value(method.variable.name, each) for each in method.members(heaviest)])
    return language.say("the evidence points to {values}, without singling one out", values=values)


def why_not(case: Case, method: Dempster, value: str, negated: bool) -> list[Step]:
    masses, phrases, say = _masses(case, method), PlainPhrases(case.model), case.model.language.say
    if not value or negated or not masses.focal_sets or not method.bodies(case):
        return []
    low, high = _interval(method, masses, value)
    if low > DEGREE_TOLERANCE:
        text = say(
            "Its belief is {belief}, and its plausibility {plausibility}.",
            belief=phrases.degree(low),
            plausibility=phrases.degree(high),
        )
    else:
        text = say(
            "No evidence singles it out. Its plausibility is {plausibility}.",
            plausibility=phrases.degree(high),
        )
    return [Step("note", text)]


def describe(case: Case, method: Dempster) -> list[str]:
    if (masses := case.belief(method.key).sets) is None:
        return []
    say, spans = (
        case.model.language.say,
        "; ".join(step.text for step in _spans(method, masses, method.values)),
    )
    return [
        say("From belief to plausibility: {intervals}", intervals=spans),
        say("Conflict: {degree}", degree=Phrases(case.model).degree(masses.conflict)),
    ]


EXPLAINER = Explainer(how=how, basis=basis, why_not=why_not, describe=describe)
