"""Variables with tables, and `probability` and `confirmation` over them.

A variable with a table keeps its own belief under another key. For each connected network, one method gathers
those beliefs as evidence, and every posterior reads that.
"""

import math
from abc import abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import filterfalse, product
from typing import Any, NamedTuple

import numpy as np

from abduce.calculi.networks.checks import is_chance, spelt_out
from abduce.calculi.networks.evidence import (
    HARD,
    SOFT,
    NetworkEvidence,
    event_of,
    has_own,
    kind_of_finding,
)
from abduce.calculi.networks.loops import connected
from abduce.calculi.odds import odds_in
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, Notice
from abduce.engine.intervals import Influence, Intervals, Subgoal
from abduce.engine.method import Finder, Method
from abduce.maths.certainty import confirmation
from abduce.maths.decimals import inexact
from abduce.maths.elimination import members
from abduce.maths.events import Event, Given
from abduce.maths.logarithms import Array
from abduce.maths.operations import FLOATS, NAN, NUMBER_TOLERANCE, Mask, Num, Operations
from abduce.maths.questions import Question, best_first, information, joints_with, questions
from abduce.maths.tables import Evidence
from abduce.model.beliefs import CONCLUDED, UNDECIDED, Belief, Degrees, Quantity, State, choose, exactly
from abduce.model.formulas import Among, Is, Measure, Stage, leaves
from abduce.model.keys import key_for, own_key
from abduce.model.model import Model
from abduce.model.named import named_conditions
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import show_degree
from abduce.wording.figures import show_items


def network_methods(model: Model) -> Iterator[Method]:
    gatherers: dict[str, NetworkEvidence] = {}
    for tables in connected(model.tables):
        yield (gatherer := NetworkEvidence(model, tables))
        for name in gatherer.names:
            gatherers[name] = gatherer
            yield Posterior(model, model.variables[name], gatherer)
    for name in _read_from_priors(model):
        if name in gatherers:
            yield Confirmed(model, model.variables[name], gatherers[name])
    for variable in (
        each
        for each in model.variables.values()
        if is_chance(each.formula) and not odds_in(model, each.formula)
    ):
        gatherer, *others = dict.fromkeys(gatherers[name] for name in _subjects_of(model, variable))
        if others:
            # An event that spans separate networks joins them for itself alone.
            tables = [table for each in (gatherer, *others) for table in each.tables]
            yield (gatherer := NetworkEvidence(model, tables, variable.name))
        yield Chance(model, variable, gatherer)


def _read_from_priors(model: Model) -> Iterable[str]:
    read = leaves(*(rule.condition for rule in model.rules))
    confirmed = [leaf for leaf in read if isinstance(leaf, Is | Among) and leaf.stage is Stage.CONFIRMED]
    named = named_conditions(model, confirmed).values()
    return dict.fromkeys(leaf.variable for leaf in (*confirmed, *leaves(*named)))


def _subjects_of(model: Model, variable: Variable) -> list[str]:
    """The variables with tables that a probability is about."""
    measure = variable.formula
    assert isinstance(measure, Measure)
    sides = [spelt_out(model.variables, side) for side in (measure.part, measure.given) if side]
    return list(dict.fromkeys(leaf.variable for leaf in leaves(*sides)))


class Query(Method):
    """What a posterior and the probability of an event have in common."""

    def __init__(self, model: Model, variable: Variable, gatherer: NetworkEvidence, key: str = "") -> None:
        super().__init__(model, variable, key)
        self.gatherer = gatherer

    @property
    @abstractmethod
    def target(self) -> str | Event | Given: ...

    @property
    @abstractmethod
    def subjects(self) -> Sequence[str]:
        """The variables of the target."""

    @abstractmethod
    def is_found(self, case: Evaluation) -> bool:
        """False if the evidence is impossible."""

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        for name in questions_for(self, bounds, subgoal.any_order):
            yield Influence(own_key(name), reason=partial(effect_of_answers, self, bounds.case, name))

    @property
    def sources(self) -> Sequence[str]:
        return [*self.reads, *self.gatherer.reads]

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        """The findings that could change, and are d-connected to the target."""
        ops, gatherer = intervals.ops, self.gatherer
        loose = {influence.key: influence.cases for influence in intervals.among(gatherer.reads)}
        if not loose:
            return
        kinds = [
            ops.where(loose.get(key, False), SOFT, kind_of_finding(ops, intervals.state[key]))
            for key in gatherer.reads
        ]

        @cache
        def linked(kinds: tuple[float, ...]) -> Container[str]:
            certain, soft = (
                [name for name, kind in zip(gatherer.names, kinds, strict=True) if kind == wanted]
                for wanted in (HARD, SOFT)
            )
            return gatherer.network.graph.connected(self.subjects, certain, soft)

        def is_linked(name: str, kinds: Sequence[float]) -> float:
            return name in linked(tuple(kinds))

        # Any finding at all can be what makes the evidence impossible.
        is_impossible = self.is_faulty(ops, intervals.state[self.key])
        for name, key in zip(gatherer.names, gatherer.reads, strict=True):
            if key in loose:
                cases = loose[key] & (is_impossible | (ops.each_case(partial(is_linked, name), kinds) > 0))
                if ops.any(cases):
                    yield Influence(key, cases)

    def reached(self, case: Evaluation) -> list[str]:
        """The variables whose evidence bears on the target, or would if they had any."""
        gatherer = self.gatherer
        if not self.is_found(case) and (clash := gatherer.clash(case)):
            return list(clash)
        network = gatherer.network
        reached = network.graph.reached(
            self.subjects, *network.certain_and_soft(gatherer.findings(case).evidence)
        )
        return [name for name in gatherer.names if name in reached]

    def grounds(self, case: Evaluation, decisive: bool) -> Iterable[str]:
        return map(own_key, self.reached(case))

    def notices(self, case: Evaluation) -> Iterable[Notice]:
        return () if self.is_found(case) else self.gatherer.notices(case)


class Posterior(Query):
    """A variable's own belief if it has one, and otherwise its posterior."""

    answerable = False

    def __init__(self, model: Model, variable: Variable, gatherer: NetworkEvidence) -> None:
        super().__init__(model, variable, gatherer)
        self.own = own_key(variable.name)
        # A sequence is evidence, but has no posterior.
        self.is_sequence = variable.type.is_series
        self.reads = (self.own,) if self.is_sequence else (self.own, gatherer.key)

    @property
    def target(self) -> str:
        return self.variable.name

    @property
    def subjects(self) -> Sequence[str]:
        return (self.variable.name,)

    def compile(self, compiler: Compiler) -> Finder:
        ops, name, gatherer, own = compiler.ops, self.variable.name, self.gatherer, self.own
        if self.is_sequence:
            return lambda state: state[own]
        is_yes_no = self.variable.type.is_condition

        def find(state: State) -> Belief:
            lacks_own = ops.negate(has_own(ops, self.variable, state[own]))
            if not ops.any(lacks_own):
                return state[own]  # type: ignore[no-any-return]
            shares = _shares(gatherer.posterior(ops, name, state[gatherer.key].detail))
            found = ops.negate(ops.isnan(shares[0]))
            pro, con = (shares[:1], shares[1:]) if is_yes_no else (shares, [1.0 - share for share in shares])
            if ops.any(ops.negate(found)):
                pro, con = ([ops.where(found, share, 0.0) for share in side] for side in (pro, con))
            belief = Degrees(pro, con, ops.where(found, CONCLUDED, UNDECIDED), probable=found)
            return choose(ops, lacks_own, belief, state[own])  # type: ignore[no-any-return]

        return find

    def _passes_on(self, case: Evaluation) -> bool:
        return self.is_sequence or bool(has_own(FLOATS, self.variable, case.belief(self.own)))

    def influences(self, intervals: Intervals, value: str = "", negated: bool = False) -> Iterator[Influence]:
        ops = intervals.ops
        lacks_own = ops.negate(has_own(ops, self.variable, intervals.state[self.own]))
        yield from intervals.among([self.own])
        if not self.is_sequence and ops.any(lacks_own):
            for influence in super().influences(intervals):
                yield influence._replace(cases=influence.cases & lacks_own)

    def is_faulty(self, ops: Operations, belief: Any) -> Mask:
        return belief.origin == UNDECIDED

    def keeps_its_lead(self, bounds: ConditionBounds) -> bool:
        return self.own not in bounds.open and keeps_its_lead(self.gatherer, self.variable.name, bounds)

    def acting(self, case: Evaluation) -> str:
        return self.own if self._passes_on(case) else self.key

    def is_found(self, case: Evaluation) -> bool:
        return self._passes_on(case) or bool(case.belief(self.key).probable)

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        if self.own in bounds.open:
            yield Influence(self.own)
        if not self._passes_on(bounds.case):
            yield from super().needs(bounds, subgoal)

    def grounds(self, case: Evaluation, decisive: bool) -> Iterable[str]:
        return (self.own,) if self._passes_on(case) else (self.own, *super().grounds(case, decisive))


class _Changes(NamedTuple):
    """The confirmation of any set of a variable's values."""

    ops: Operations
    prior: list[float]
    posterior: list[Num]
    conflict: float = 0.0

    def belief(self, subset: int) -> Num:
        ops, inside = self.ops, members(subset)
        if len(inside) in (0, len(self.prior)):
            return 0.0
        prior, posterior = (sum(shares[at] for at in inside) for shares in (self.prior, self.posterior))
        change = confirmation(prior, posterior, ops)
        # Where nothing has moved, rounding must not seem to have, and impossible evidence tells nothing.
        return ops.where(abs(posterior - prior) > NUMBER_TOLERANCE * prior, change, 0.0)


class Confirmed(Query):
    """How far the evidence has moved each of a variable's values from its prior, as a cf."""

    answerable = False

    def __init__(self, model: Model, variable: Variable, gatherer: NetworkEvidence) -> None:
        super().__init__(model, variable, gatherer, key_for(variable.name, Stage.CONFIRMED))
        self.reads = (gatherer.key,)

    @property
    def target(self) -> str:
        return self.variable.name

    @property
    def subjects(self) -> Sequence[str]:
        return (self.variable.name,)

    def compile(self, compiler: Compiler) -> Finder:
        ops, gatherer = compiler.ops, self.gatherer
        prior = gatherer.ask("posterior", self.target, {}).tolist()

        def find(state: State) -> Degrees:
            shares = _shares(gatherer.posterior(ops, self.target, state[gatherer.key].detail))
            changes = _Changes(ops, prior, shares)
            pro = [changes.belief(1 << at) for at in range(len(self.values))]
            origin = ops.where(ops.isnan(shares[0]), UNDECIDED, CONCLUDED)
            return Degrees(pro, [0.0 - each for each in pro], origin, sets=changes)

        return find

    def is_faulty(self, ops: Operations, belief: Any) -> Mask:
        return belief.origin == UNDECIDED

    def is_found(self, case: Evaluation) -> bool:
        return not self.is_faulty(FLOATS, case.belief(self.key))

    def needs(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Influence]:
        if (own := own_key(self.target)) in bounds.open:
            yield Influence(own)
        yield from super().needs(bounds, subgoal)


def _shares(posterior: Array) -> list[Num]:
    return posterior.tolist() if posterior.ndim == 1 else list(posterior.T)


class Chance(Query):
    """`probability(C)` and `confirmation(C)`."""

    def __init__(self, model: Model, variable: Variable, gatherer: NetworkEvidence) -> None:
        super().__init__(model, variable, gatherer)
        assert isinstance(variable.formula, Measure)
        self.condition, self.given = variable.formula.part, variable.formula.given
        self.is_change = variable.formula.function == "confirmation"
        named = (leaf.variable for leaf in leaves(variable.formula) if leaf.variable not in model.tabled)
        self.reads = (gatherer.key, *dict.fromkeys(named))

    @cached_property
    def target(self) -> Event | Given:
        event = event_of(self.model, self.condition)
        return Given(event, event_of(self.model, self.given)) if self.given else event

    @cached_property
    def subjects(self) -> Sequence[str]:
        return _subjects_of(self.model, self.variable)

    def _probability(self, evidence: Evidence) -> Num:
        probability = self.gatherer.ask("probability", self.target, evidence)
        return probability if np.ndim(probability) else float(probability)

    @cached_property
    def prior(self) -> float:
        return float(self._probability({}))

    def compile(self, compiler: Compiler) -> Finder:
        ops, key = compiler.ops, self.gatherer.key

        def find(state: State) -> Quantity:
            probability = self._probability(state[key].detail.evidence)
            found = confirmation(self.prior, probability, ops) if self.is_change else probability
            return exactly(ops, inexact(ops, found))

        return find

    def is_found(self, case: Evaluation) -> bool:
        return not np.isnan(case.belief(self.key).value)

    def notices(self, case: Evaluation) -> Iterable[Notice]:
        if self.given is None or self.is_found(case) or self.gatherer.clash(case):
            return super().notices(case)
        message = self.model.language.say(
            "it is impossible that {condition}, so nothing has a probability given that",
            condition=Phrases(case.model).condition(self.given),
        )
        return [Notice("impossible", self.variable.name, message)]

    def bounds(self, bounds: ConditionBounds) -> tuple[Quantity, Quantity]:
        least = -1.0 * self.is_change
        return Quantity(NAN, least, 1.0, 0.0), Quantity(NAN, 1.0, least, 1.0)


_ANSWERS_SHOWN = 8
_VALUES_SHOWN = 3
_NO_INFORMATION = 1e-12


def questions_for(query: Query, bounds: ConditionBounds, any_order: bool) -> Iterator[str]:
    """The variables with open beliefs that are d-connected to the target, the most informative first."""
    gatherer = query.gatherer
    condensed, (unsettled, asked_for, provisional, settled) = gatherer.survey(bounds, query.subjects)
    if not unsettled:
        return
    with gatherer.refusing_if_dense():
        logs = condensed.network.log_joint(query.target, settled)
    if provisional and not query.is_found(bounds.case):
        yield from provisional if np.isfinite(logs).any() else ()
        return
    # Only logarithms tell what is certain from what has merely rounded to 1.
    if np.isfinite(logs).sum() < 2:
        return
    # Evidence from a default, or from some of the rules, may yet change. So it blocks no path.
    certain, soft = condensed.certain_and_soft(settled)
    soft += map(condensed.name_for, provisional)
    linked = condensed.network.graph.connected(query.subjects, certain, soft) - {query.target}
    to_weigh = [name for name in asked_for if name in linked]
    candidates = (name for name in unsettled if condensed.name_for(name) in linked) if to_weigh else ()
    if any_order or (len(to_weigh) < 2 and condensed.network is condensed.whole):
        yield from candidates
        return
    informations = np.full(len(condensed.names), NAN)
    for places, joints in condensed.spread(joints_with(condensed.network, query.target, to_weigh, settled)):
        informations[places] = information(joints)
    weighed = [*filter(unsettled.__contains__, map(condensed.names.__getitem__, best_first(informations)))]
    yield from weighed
    rest = filterfalse(set(weighed).__contains__, candidates)
    yield from gatherer.network.graph.nearest_first(query.subjects, rest)


def effect_of_answers(query: Query, case: Evaluation, name: str) -> str:
    """A line for the probability now, and one for each answer."""
    gatherer, language = query.gatherer, case.model.language
    others = {other: found for other, found in gatherer.findings(case).evidence.items() if other != name}
    weighed = questions(gatherer.network, query.target, [name], others)
    if weighed:
        return "\n".join(_outlook(query, case.model, weighed[0]))
    if query.is_found(case):
        return language.say("It is linked to this, but too distantly to say what each answer would do.")
    return language.say("The evidence is impossible as it stands, and this may mend it.")


def _outlook(query: Query, model: Model, question: Question) -> Iterator[str]:
    language, variable, chances = model.language, model.variables[question.variable], question.chances
    is_choice = isinstance(query.target, str) and query.variable.type.values_are_rivals

    phrases = Phrases(model)
    values = [phrases.value(query.variable.name, each) for each in query.variable.values] if is_choice else []

    def figure(probability: float) -> str:
        return language.figure(show_degree(probability, 3))

    def shown(posterior: Array) -> str:
        if not is_choice:
            return figure(posterior[0])
        best = np.argsort(-posterior, kind="stable")[:_VALUES_SHOWN]
        return ", ".join(f"{values[at]} {figure(posterior[at])}" for at in best if posterior[at])

    now = shown(chances @ np.nan_to_num(question.posteriors))
    if is_choice:
        yield language.say("Without it, the probabilities are {probabilities}.", probabilities=now)
    else:
        yield language.say("Without it, the probability is {probability}.", probability=now)
    if question.information < _NO_INFORMATION:
        yield language.say("Alone it would change next to nothing, but together with other answers it may.")
        return
    for at in sorted(np.argsort(-chances, kind="stable")[:_ANSWERS_SHOWN]):
        answer, posterior = variable.type.show_state(variable, variable.states[at]), question.posteriors[at]
        if variable.type.is_series:
            answer = show_items([answer])
        if np.isnan(posterior).any():
            yield language.say("If {answer}, the evidence would be impossible", answer=answer)
            continue
        words = {"answer": answer, "chance": figure(chances[at]), "then": shown(posterior)}
        if is_choice:
            yield language.say("If {answer} (chance {chance}), they become {then}", **words)
        else:
            yield language.say("If {answer} (chance {chance}), it becomes {then}", **words)
    if (rest := len(chances) - _ANSWERS_SHOWN) > 0:
        yield language.plural("… and {count} rarer answer", "… and {count} rarer answers", rest)


_MOST_COMBINATIONS = 128
# In logarithms. A narrower lead could count as a tie.
_LEAST_LEAD = 1e-6


def keeps_its_lead(gatherer: NetworkEvidence, name: str, bounds: ConditionBounds) -> bool:
    """Whether the most probable value will stay so. False also where it would take too long to tell.

    An uncertain or unknown answer is a mixture of certain ones, so only those need trying. Findings that are
    independent once the value is known can each do their worst apart, which makes a naive Bayes model cheap.
    """
    variables = bounds.model.variables
    if not getattr(bounds.case.belief(name), "probable", False):
        return False
    unsettled = {each for each, key in zip(gatherer.names, gatherer.reads, strict=True) if key in bounds.open}
    evidence = gatherer.findings(bounds.case).evidence
    settled = {each: finding for each, finding in evidence.items() if each not in unsettled}
    now = gatherer.ask("log_joint", name, settled)
    leader = int(now.argmax())
    rivals = np.isfinite(now) & (np.arange(len(now)) != leader)
    leads = now[leader] - now[rivals]
    worst = leads.copy()
    certain, soft = gatherer.network.certain_and_soft(settled)
    # Each open finding counts as seen, since one answer can make another relevant.
    graph, seen = gatherer.network.graph, [*soft, *unsettled]
    pending = sorted(graph.connected([name], certain, seen) & unsettled)
    while pending and np.all(worst > _LEAST_LEAD):
        linked = graph.connected(pending[:1], [*certain, name], seen)
        group = [each for each in pending if each in linked]
        pending = [each for each in pending if each not in linked]
        sizes = [len(variables[each].states) for each in group]
        if math.prod(sizes) > _MOST_COMBINATIONS or any(variables[each].type.is_series for each in group):
            return False
        least = leads
        for states in product(*map(range, sizes)):
            then = gatherer.ask("log_joint", name, settled | dict(zip(group, states, strict=True)))
            if not np.isfinite(then[leader]):
                return False
            least = np.minimum(least, then[leader] - then[rivals])
        worst += least - leads
    return bool(np.all(worst > _LEAST_LEAD))
