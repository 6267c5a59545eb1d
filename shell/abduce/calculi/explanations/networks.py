"""Explains a posterior: its working, the prior, and the weight of each finding."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from abduce.calculi.explanations.elimination import Blackboard
from abduce.calculi.networks.method import Chance, Posterior, Query
from abduce.engine.case import Case
from abduce.explain.basis import Basis, Ground
from abduce.explain.chances import show_chance, show_ratio
from abduce.explain.explainers import Explainer
from abduce.explain.premises import joined
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.maths.certainty import confirmation
from abduce.maths.logarithms import Array, distribution
from abduce.maths.operations import FLOATS
from abduce.maths.tables import Draws, Evidence, Finding
from abduce.model.beliefs import ranked
from abduce.model.distributions import ProbabilityTable
from abduce.model.keys import own_key
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import show_degree
from abduce.wording.language import Language
from abduce.wording.sums import show_term

# The weaker findings beyond these are weighed together.
FINDINGS_SHOWN = 12
# In log odds: less is rounding, and more settles the matter.
_NO_WEIGHT, _DECISIVE = 1e-9, 1e3


class Clue(NamedTuple):
    """The finding for a variable. In a sequence, each distinct item is a finding of its own."""

    variable: str
    item: str = ""
    times: int = 0


class Shift(NamedTuple):
    """What some findings do to one hypothesis. All four numbers are logarithms of probabilities."""

    clues: list[Clue]
    before: float
    after: float
    # Of the findings, if the hypothesis is so and if it is not. NaN if that was already ruled out.
    if_so: float
    if_not: float

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(clue.variable for clue in self.clues))

    @property
    def weight(self) -> float:
        """The logarithm of the likelihood ratio."""
        ratio = self.if_so - self.if_not
        return 0.0 if math.isnan(ratio) or abs(ratio) < 1e-9 else ratio


class Weighing:
    """The way from a prior to a posterior, one finding at a time. The evidence must be possible.

    Each finding is weighed given those before it, so the weights multiply to exactly the whole change.
    """

    def __init__(self, case: Case, query: Query) -> None:
        gatherer = query.gatherer
        evidence = gatherer.findings(case).evidence

        def log_joint(clues: list[Clue]) -> Array:
            logs: Array = gatherer.ask("log_joint", query.target, _part_of(case, evidence, clues))
            return logs

        prior = log_joint([])

        def strength(clue: Clue) -> float:
            """How far the finding alone moves the distribution."""
            return round(float(abs(distribution(log_joint([clue])) - distribution(prior)).sum()), 9)

        reached = dict.fromkeys(query.reached(case))
        self.idle = [name for name in evidence if name not in reached]
        bearing = [
            clue for name in reached if name in evidence for clue in _clues(case, name, evidence[name])
        ]
        bearing.sort(key=strength, reverse=True)
        alone = len(bearing) if len(bearing) <= FINDINGS_SHOWN + 1 else FINDINGS_SHOWN
        self._groups = [[name] for name in bearing[:alone]] + ([bearing[alone:]] if bearing[alone:] else [])
        ends = np.cumsum([len(group) for group in self._groups], dtype=int)
        self._joints = [prior, *(log_joint(bearing[:end]) for end in ends)]

    @classmethod
    def of(cls, case: Case, query: Query) -> "Weighing":
        memo = query.gatherer.findings(case).memo
        if query not in memo:
            memo[query] = cls(case, query)
        weighing: Weighing = memo[query]
        return weighing

    def _sides(self, stage: int, position: int) -> tuple[float, float]:
        logs = self._joints[stage]
        return float(logs[position]), float(np.logaddexp.reduce(np.delete(logs, position)))

    def chance(self, stage: int, position: int) -> float:
        """The log-probability of a value: stage 0 is the prior, and -1 the posterior."""
        so, otherwise = self._sides(stage, position)
        return so - float(np.logaddexp(so, otherwise))

    def prior_against(self, position: int) -> float:
        so, otherwise = self._sides(0, position)
        return otherwise - float(np.logaddexp(so, otherwise))

    def shifts(self, position: int) -> list[Shift]:
        shifts = []
        for stage, clues in enumerate(self._groups):
            (so, otherwise), (then_so, then_otherwise) = (
                self._sides(at, position) for at in (stage, stage + 1)
            )
            chances = self.chance(stage, position), self.chance(stage + 1, position)
            shifts.append(Shift(clues, *chances, then_so - so, then_otherwise - otherwise))
        return shifts


class Leverage:
    """What each finding does to a posterior: how far it would move without it, or else what it does alone."""

    def __init__(self, case: Case, query: Query) -> None:
        self._query, self._evidence = query, query.gatherer.findings(case).evidence
        self._names = [name for name in dict.fromkeys(query.reached(case)) if name in self._evidence]
        self._log_joint = cache(self._joint_with)

    @classmethod
    def of(cls, case: Case, query: Query) -> "Leverage":
        memo = query.gatherer.findings(case).memo
        if (cls, query) not in memo:
            memo[cls, query] = cls(case, query)
        leverage: Leverage = memo[cls, query]
        return leverage

    def _joint_with(self, names: tuple[str, ...]) -> Array:
        evidence = {name: self._evidence[name] for name in names}
        logs: Array = self._query.gatherer.ask("log_joint", self._query.target, evidence)
        return logs

    def _log_odds(self, names: Iterable[str], position: int) -> float:
        logs = self._log_joint(tuple(names))
        return float(logs[position]) - float(np.logaddexp.reduce(np.delete(logs, position)))

    def prior(self, position: int) -> float:
        return float(distribution(self._log_joint(()))[position])

    def weights(self, position: int) -> dict[str, float]:
        """In log odds. A finding that moves nothing either way is left out."""
        whole, weights = self._log_odds(self._evidence, position), {}
        for name in self._names:
            without = self._log_odds((each for each in self._evidence if each != name), position)
            if not abs(weight := whole - without) > _NO_WEIGHT:
                weight = self._log_odds([name], position) - self._log_odds([], position)
            if abs(weight) > _NO_WEIGHT:
                weights[name] = max(-_DECISIVE, min(_DECISIVE, weight))
        return weights


def _clues(case: Case, name: str, finding: Finding) -> list[Clue]:
    if isinstance(finding, Draws):
        return [Clue(name, *each) for each in Counter(case.belief(name).items).items()]
    return [Clue(name)]


def _part_of(case: Case, evidence: Evidence, clues: list[Clue]) -> Evidence:
    counts: dict[str, Array] = {}
    for name, item, times in clues:
        if item:
            positions = case.model.positions[name]
            if name not in counts:
                counts[name] = np.zeros(len(positions))
            counts[name][positions[item]] = times
    return {name: Draws(counts[name]) if item else evidence[name] for name, item, _ in clues}


_FACTORS_SHOWN = 4


def how(proof: Proof, method: Query, value: str) -> list[Step]:
    case, language, say = proof.case, proof.language, proof.language.say
    if not method.is_found(case):
        clash = [proof.belief(own_key(name)) for name in method.gatherer.clash(case)]
        return [
            Step("note", say("There is no posterior: {reason}", reason=_impossibility(case, method)), clash)
        ]
    weighing = Weighing.of(case, method)
    if not value and method.variable.type.values_are_rivals:
        (first, _), *others = ranked(method.variable, case.belief(method.key))
        steps = how(proof, method, first)
        steps += [_in_brief(weighing, method, each) for each, _ in others[:FINDINGS_SHOWN]]
        if rest := len(others[FINDINGS_SHOWN:]):
            steps.append(
                Step(
                    "ignored", language.plural("… and {count} more value", "… and {count} more values", rest)
                )
            )
        return steps
    position = _position(method, value)
    prior, shifts = weighing.chance(0, position), weighing.shifts(position)
    working = _working(case, method, position)
    steps = [
        Step(
            "arithmetic", say("Prior: {chance}", chance=show_chance(prior)), facts={"prior": math.exp(prior)}
        )
    ]
    if not shifts:
        return [*(working or steps), Step("note", say("No finding bears on it, so the prior stands."))]
    steps += [_finding(proof, method, shift) for shift in shifts]
    if math.isfinite(prior) and math.isfinite(weighing.prior_against(position)):
        steps += [] if working else _products(proof, method, weighing, position)
        if isinstance(method, Chance) and method.is_change:
            steps.append(_change(language, prior, weighing.chance(-1, position)))
    if weighing.idle:
        idle = language.all_of([proof.phrases.topic(name) for name in weighing.idle], 6)
        steps.append(Step("ignored", say("No bearing, given the rest: {findings}", findings=idle)))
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
    text = method.model.language.say(
        "{value}: {chance}, from a prior of {prior}",
        value=method.variable.label_of(value),
        chance=show_chance(posterior),
        prior=show_chance(prior),
    )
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
    say = case.model.language.say
    if not weight:
        return Step("ignored", say("No change: {finding}", finding=named), facts=_facts(shift), bar=0.0)
    if math.isfinite(weight):
        odds = say("odds {change}", change=f"{'×' if weight > 0 else '÷'} {show_ratio(abs(weight))}")
    else:
        odds = say("settles it") if weight > 0 else say("rules it out")
    effect = f"{named}; {odds}: {show_chance(shift.before)} → {show_chance(shift.after)}"
    side, text = (
        ("for", say("For: {rule}", rule=effect))
        if weight > 0
        else ("against", say("Against: {rule}", rule=effect))
    )
    return Step(side, text, facts=_facts(shift), bar=math.copysign(math.expm1(-abs(weight)), weight))


def _finding(proof: Proof, method: Query, shift: Shift) -> Step:
    case = proof.case
    step = _effect(case, method, shift, proof.phrases)
    # An answer needs no proof. What rules or a default gave does.
    derived = [name for name in shift.names if case.answers.get(name) is None]
    step.children = [proof.belief(own_key(name)) for name in derived[:FINDINGS_SHOWN]]
    return step


def _products(proof: Proof, method: Query, weighing: Weighing, position: int) -> list[Step]:
    """For each value of a `one of`, its prior times the likelihood of each finding."""
    if isinstance(method, Chance) or not method.variable.type.values_are_rivals:
        return [_bayes(proof, method, weighing, position)]
    rows, products = [], []
    for at, value in enumerate(method.values):
        logs = [
            weighing.chance(0, at),
            *(each.if_so for each in weighing.shifts(at) if not math.isnan(each.if_so)),
        ]
        products.append(sum(logs))
        factors = joined(list(map(show_ratio, logs)), " × ")
        rows.append(
            Step("arithmetic", f"{method.variable.label_of(value)}: {factors} = {show_ratio(products[-1])}")
        )
    best = sorted(range(len(rows)), key=lambda at: -products[at])[:FINDINGS_SHOWN]
    total = joined([show_ratio(products[at]) for at in best], " + ") + " + …" * (len(best) < len(rows))
    division = f"{show_ratio(products[position])} / ({total}) = {show_chance(weighing.chance(-1, position))}"
    return [
        Step("arithmetic", proof.language.say("Prior × likelihoods"), [rows[at] for at in best]),
        Step("arithmetic", proof.language.say("Normalise: {working}", working=division)),
    ]


def _bayes(proof: Proof, method: Query, weighing: Weighing, position: int) -> Step:
    shifts, phrases = weighing.shifts(position), proof.phrases
    if isinstance(method, Chance):
        hypothesis = phrases.condition(method.condition)
        if method.given:
            given = phrases.condition(method.given)
            hypothesis = proof.language.say("{measure}, given that {claim}", measure=hypothesis, claim=given)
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
        "P(H|E) = P(E|H) P(H) / (P(E|H) P(H) + P(E|¬H) P(¬H))",
        f"= {so} / ({so} + {otherwise}) = {show_chance(weighing.chance(-1, position))}",
    ]
    text = proof.language.say("Bayes' rule, with E for the evidence and H for: {claim}", claim=hypothesis)
    return Step("arithmetic", text, [Step("arithmetic", line) for line in lines])


def _change(language: Language, log_prior: float, log_posterior: float) -> Step:
    change = confirmation(math.exp(log_prior), math.exp(log_posterior), FLOATS)
    prior, posterior, size = show_chance(log_prior), show_chance(log_posterior), show_degree(abs(change))
    if change >= 0:
        text = language.say(
            "Share of the doubt removed: {working}",
            working=f"({posterior} − {prior}) / (1 − {prior}) = {size}",
        )
    else:
        text = language.say(
            "Share of the prior lost: {working}", working=f"({prior} − {posterior}) / {prior} = {size}"
        )
    return Step("arithmetic", text, facts={"mb": max(change, 0.0), "md": max(-change, 0.0)})


def basis(case: Case, method: Query, value: str) -> Basis:
    if not method.is_found(case):
        lack = _impossibility(case, method)
        is_clash = method.gatherer.clash(case)
        return Basis(
            lack=case.model.language.say("the evidence is impossible: {clash}", clash=lack)
            if is_clash
            else lack
        )
    position, leverage = _position(method, value), Leverage.of(case, method)
    grounds = [Ground(weight, keys=[own_key(name)]) for name, weight in leverage.weights(position).items()]
    if not value and not isinstance(method, Chance):
        return Basis([each._replace(weight=abs(each.weight)) for each in grounds], is_calculated=True)
    has_no_prior = isinstance(method, Chance) and (method.is_change or (method.given and not grounds))
    return Basis(grounds, prior=None if has_no_prior else leverage.prior(position))


def describe(case: Case, method: Query) -> list[str]:
    return list(description_of(method)) if isinstance(method, Posterior) else []


EXPLAINER = Explainer(how=how, basis=basis, describe=describe)


_ROWS_SHOWN, _VALUES_SHOWN = 32, 12


def description_of(method: Posterior) -> Iterator[str]:
    name, language, phrases = (
        method.key,
        method.model.language,
        Phrases(method.model, method.variable.instance),
    )
    table = next(table for table in method.gatherer.tables if name in table.variables)

    def topics(names: Sequence[str], most: int = 12) -> str:
        return language.all_of([phrases.topic(each) for each in names], most)

    place = os.path.basename(str(table.place))
    if table.strengths:
        yield language.say("Each of its causes can bring it about alone ({place}):", place=place)
    elif table.joint:
        yield language.say(
            "Has a joint table ({place}), over {names}:", place=place, names=topics(table.variables)
        )
    elif table.parents:
        yield language.say(
            "Has a table ({place}), given {parents}:", place=place, parents=topics(table.parents)
        )
    else:
        yield language.say("Has a table ({place}):", place=place)
    rows = _rows(method, table)
    yield from (f"  {row}" for row in islice(rows, _ROWS_SHOWN))
    if rest := sum(1 for _ in rows):
        yield language.plural("… and {count} more row", "… and {count} more rows", rest)
    children = method.gatherer.network.graph.children[name]
    if others := [each for each in children if each not in table.variables]:
        yield language.say("Bears directly on {names}", names=topics(others, 8))


def _rows(method: Posterior, table: ProbabilityTable) -> Iterator[str]:
    """As they are written in a file, with what was left out filled in."""

    def shares(row: Sequence[float]) -> str:
        if table.joint:
            return show_term(row[0])
        pairs = [
            f"{state} {show_term(each)}" for state, each in zip(method.variable.states, row, strict=True)
        ]
        return ", ".join(pairs if len(pairs) <= _VALUES_SHOWN else [*pairs[:_VALUES_SHOWN], "…"])

    for cause, strength in zip(table.parents, table.strengths, strict=False):
        yield f"{cause} {show_term(strength)}"
    if table.leak:
        yield f"leak {show_term(table.leak)}"
    for key, row in table.rows.items():
        yield f"when {', '.join(key)}: {shares(row)}" if key else shares(row)
    if table.otherwise:
        yield f"otherwise: {shares(table.otherwise)}"
