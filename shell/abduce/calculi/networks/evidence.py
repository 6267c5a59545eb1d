"""A model's tables as a belief network, and its beliefs as evidence for one."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, reduce
from itertools import chain
from operator import ior
from typing import Any, NamedTuple

import numpy as np

from abduce.calculi.networks.checks import spelt_out
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, Notice
from abduce.engine.method import Finder, Method
from abduce.errors import AbduceError, Problem
from abduce.maths import events, tables
from abduce.maths.certainty import certain_values
from abduce.maths.elimination import BYTES_PER_CELL, TooDense
from abduce.maths.logarithms import Array
from abduce.maths.networks import MEMORY_LIMIT, Network
from abduce.maths.operations import FLOATS, INF, Mask, Num, Operations
from abduce.maths.siblings import Condensed
from abduce.maths.tables import Draws, Evidence, Finding, LogLikelihood, NoisyOr
from abduce.model.beliefs import UNDECIDED, VACANT, Degrees, State, Symbols, weights_of
from abduce.model.distributions import ProbabilityTable
from abduce.model.formulas import Among, AtLeast, Atom, Condition, Is, fold_condition
from abduce.model.keys import own_key
from abduce.model.model import Model
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases

# A table is copied a few times on its way into a network.
_COPIES = 4
_CACHED_NETWORKS = 32
SOFT, HARD = 1.0, 2.0


def network_of(model: Model, listed: Sequence[ProbabilityTable]) -> Network:
    """Raises `TooDense` before any table is filled in, since `otherwise` can stand for billions of rows."""
    axes = [[model.variables[name].states for name in each.parents + each.variables] for each in listed]
    needed = (
        _COPIES
        * BYTES_PER_CELL
        * sum(
            math.prod(map(len, states))
            for each, states in zip(listed, axes, strict=True)
            if not each.strengths
        )
    )
    if needed > MEMORY_LIMIT:
        raise TooDense(needed, MEMORY_LIMIT)
    return Network(map(_filled, listed, axes))


def _filled(table: ProbabilityTable, axes: list[tuple[str, ...]]) -> tables.Table | NoisyOr:
    if table.strengths:
        return NoisyOr(table.variables[0], dict(zip(table.parents, table.strengths, strict=True)), table.leak)
    positions = [{state: index for index, state in enumerate(states)} for states in axes]
    cells = np.full(list(map(len, axes)), table.otherwise or 0.0)
    for key, row in table.rows.items():
        cells[tuple(map(dict.__getitem__, positions, key))] = row[0] if table.joint else row
    return tables.Table(table.variables, table.parents, cells)


def event_of(model: Model, condition: Condition) -> events.Event:
    def of_atom(atom: Atom) -> events.Event:
        assert isinstance(atom, Is | Among)
        values = (atom.value,) if isinstance(atom, Is) else atom.values
        states = model.variables[atom.variable].states
        event = events.Among(atom.variable, frozenset(map(states.index, values)))
        return events.Not(event) if atom.negated else event

    def joined(join: AtLeast, parts: list[events.Event]) -> events.Event:
        return (events.And if join.connective == "and" else events.Or)(tuple(parts))

    return fold_condition(spelt_out(model.variables, condition), of_atom, joined)


def has_own(ops: Operations, variable: Variable, belief: Degrees | Symbols) -> Mask:
    """Whether an answer, a rule or a default has said what a variable is, and not only what it is not."""
    if isinstance(belief, Symbols):
        return belief.items is not None
    if variable.type.values_are_rivals:
        return sum((total > 0) | ops.isnan(total) for total in weights_of(ops, belief)) > 0
    own = (belief.origin != VACANT) & (belief.origin != UNDECIDED)
    for total in belief.weights or ():
        own = own | (total != 0)
    return own


def kind_of_finding(ops: Operations, belief: Degrees | Symbols) -> Num:
    """HARD if an own belief fixes its variable's value, SOFT if it says less, and 0 if it says nothing."""
    if isinstance(belief, Symbols):
        return SOFT if belief.items else 0.0
    weights = weights_of(ops, belief)
    is_hard = (certain_values(weights) == 1) | ((len(weights) == 1) & (weights[0] == -INF))
    return ops.where(is_hard, HARD, ops.where(sum(total != 0 for total in weights) > 0, SOFT, 0.0))


def finder_of_finding(ops: Operations, variable: Variable) -> Callable[[Any], Finding | None]:
    """Turns a variable's own belief into its finding, or None if it tells nothing.

    A value's weight ±ln(1 − |c|) is already its log-likelihood. A contradiction is no evidence.
    """
    if variable.type.is_series:
        return lambda belief: _draws(variable, belief)
    # The weight of yes says all about no.
    padding = [0.0] if variable.type.is_condition else []

    def in_one_case(belief: Degrees) -> Finding | None:
        if belief.weights is not None and not any(belief.weights):
            return None
        if padding and abs(belief.pro[0]) == 1 and belief.weights is None:
            return int(belief.pro[0] < 0)
        weights = [*weights_of(FLOATS, belief), *padding]
        if INF in weights:
            return weights.index(INF) if weights.count(INF) == 1 else None
        if weights.count(-INF) == len(weights) - 1:
            return next(index for index, total in enumerate(weights) if total != -INF)
        logs = [0.0 if math.isnan(total) else total for total in weights]
        return LogLikelihood(logs) if any(logs) else None

    def in_columns(belief: Degrees) -> Finding | None:
        weights = np.array(np.broadcast_arrays(*weights_of(ops, belief), *padding), dtype=float)
        certain = certain_values(list(weights))
        logs = np.where(certain == 1, np.where(weights == INF, 0.0, -INF), weights)
        logs = np.where((certain > 1) | np.isnan(logs), 0.0, logs)
        return LogLikelihood(logs.T) if logs.any() else None

    return in_one_case if ops is FLOATS else in_columns


def _draws(variable: Variable, belief: Symbols) -> Finding | None:
    if not belief.items:
        return None
    counts = Counter(belief.items)
    return Draws([counts[value] for value in variable.values])


class Findings:
    """The evidence in one network, and whatever has been worked out from it."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.memo: dict[object, Any] = {}


class Survey(NamedTuple):
    """Of some of a network's variables, in their order."""

    # Those whose own beliefs are open, and the same with stand-ins in place of siblings.
    unsettled: dict[str, None]
    asked_for: dict[str, None]
    # Those of them that have a finding meanwhile.
    provisional: list[str]
    settled: dict[str, Finding]


class NetworkEvidence(Method):
    """Its belief has no degrees, only `Findings` as its detail."""

    answerable = False

    def __init__(self, model: Model, tables: list[ProbabilityTable], owner: str = "") -> None:
        self.tables = tables
        self.names = [name for table in tables for name in table.variables]
        self.reads = [own_key(name) for name in self.names]
        super().__init__(model, model.variables[self.names[0]], f"{owner or self.names[0]}°evidence")
        self._condensed = lru_cache(_CACHED_NETWORKS)(self._condense)

    @cached_property
    def network(self) -> Network:
        return network_of(self.model, self.tables)

    def too_dense(self, error: TooDense) -> Problem:
        hint = "Give its variables fewer parents or fewer values, or remove some links."
        return self.tables[0].place.problem(str(error), hint)

    def problems(self) -> Iterator[Problem]:
        """Only tables too large to hold. A dense network may still answer the queries that are put to it."""
        try:
            _ = self.network
        except TooDense as error:
            yield self.too_dense(error)

    def ask(self, query: str, *arguments: Any) -> Any:
        with self.refusing_if_dense():
            return getattr(self.network, query)(*arguments)

    @contextmanager
    def refusing_if_dense(self) -> Iterator[None]:
        """Every query of the network goes through here, since its targets can make it too dense."""
        try:
            yield
        except TooDense as error:
            raise AbduceError(self.too_dense(error).headline) from None

    def _condense(self, targets: frozenset[str]) -> Condensed:
        series = (name for name in self.names if self.model.variables[name].type.is_series)
        return Condensed(self.network, targets.union(series))

    def survey(self, bounds: ConditionBounds, subjects: Sequence[str]) -> tuple[Condensed, Survey]:
        """How a consultation stands, in a network that still has these variables."""
        targets = frozenset(subjects).intersection(self._condensed(frozenset()).stand_ins)
        condensed = self._condensed(targets)

        def of_keys(keys: Iterable[str]) -> Survey:
            readers = [(*self._readers[key], key) for key in keys]
            unsettled = {name: None for name, _, key in readers if key in bounds.open}
            found = {
                name: each for name, read, key in readers if (each := read(bounds.state[key])) is not None
            }
            return Survey(
                unsettled,
                dict.fromkeys(map(condensed.name_for, unsettled)),
                [name for name in found if name in unsettled],
                condensed.evidence(each for each in found.items() if each[0] not in unsettled),
            )

        def merge(surveys: list[Survey]) -> Survey:
            unsettled, asked_for, provisional, settled = zip(*surveys, strict=True)
            evidence = condensed.evidence(chain.from_iterable(map(dict.items, settled)))
            return Survey(
                reduce(ior, unsettled, {}), reduce(ior, asked_for, {}), [*chain(*provisional)], evidence
            )

        return condensed, bounds.joined(self.reads, of_keys, merge, targets)

    @cached_property
    def _readers(self) -> dict[str, tuple[str, Callable[[Any], Finding | None]]]:
        return {
            own_key(name): (name, finder_of_finding(FLOATS, self.model.variables[name]))
            for name in self.names
        }

    def compile(self, compiler: Compiler) -> Finder:
        variables = self.model.variables
        parts = [
            (name, own_key(name), finder_of_finding(compiler.ops, variables[name])) for name in self.names
        ]

        def find(state: State) -> Degrees:
            evidence = {name: found for name, key, read in parts if (found := read(state[key])) is not None}
            return Degrees((), (), detail=Findings(evidence))

        return find

    def findings(self, case: Evaluation) -> Findings:
        findings: Findings = case.belief(self.key).detail
        return findings

    @cached_property
    def _in_instances(self) -> list[str]:
        return [name for name in self.names if self.model.variables[name].instance]

    def posterior(self, ops: Operations, name: str, findings: Findings) -> Array:
        """In one case, instances are found together. Each alone would go through the others' evidence."""
        if ops is not FLOATS or not self.model.variables[name].instance:
            return self.ask("posterior", name, findings.evidence)  # type: ignore[no-any-return]
        if "instances" not in findings.memo:
            findings.memo["instances"] = self.ask("posteriors", self._in_instances, findings.evidence)
        return findings.memo["instances"][name]  # type: ignore[no-any-return]

    def clash(self, case: Evaluation) -> tuple[str, ...]:
        findings = self.findings(case)
        if "clash" not in findings.memo:
            findings.memo["clash"] = self.ask("clash", findings.evidence)
        clash: tuple[str, ...] = findings.memo["clash"]
        return clash

    def said(self, case: Evaluation, name: str, phrases: Phrases) -> str:
        """A variable's own belief in words."""
        variable, belief = self.model.variables[name], case.belief(own_key(name))
        return phrases.answer(variable, variable.type.as_answer(variable, belief))

    def notice_mask(self, compiler: Compiler) -> None:
        return None

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        if clash := self.clash(case):
            language = self.model.language
            claims = language.all_of([self.said(case, name, Phrases(case.model)) for name in clash])
            if len(clash) == 1:
                message = language.say("by the tables, {claim} has probability 0", claim=claims)
            elif len(clash) == 2:
                message = language.say("by the tables, {claims} cannot both be so", claims=claims)
            else:
                message = language.say("by the tables, {claims} cannot all be so", claims=claims)
            yield Notice("impossible", clash[0], message)
