"""Exact inference in belief networks, for one case or a table of them.

Evidence of probability 0 gives NaN, wherever in the network it is, and `Network.clash` says why.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from abduce.maths.elimination import BYTES_PER_CELL, Plan, Planner, members, min_fill, tour
from abduce.maths.events import Event, Given, Output, Wiring, wire
from abduce.maths.logarithms import SAFE_TOTAL, Array, distribution, log, peak
from abduce.maths.separation import Graph
from abduce.maths.tables import NO, Draws, Evidence, Finding, NoisyOr, Table, certain_value, log_likelihood

CACHED_PLANS = 128


class Factor(NamedTuple):
    """An array laid out for elimination, with the variables of all its axes but the last."""

    variables: tuple[str, ...]
    scope: int
    array: Array


@dataclass(slots=True)
class Findings:
    certain: dict[str, int] = field(default_factory=dict)
    # Logarithms, scaled so that the largest in each row is 0.
    likelihoods: list[Factor] = field(default_factory=list)
    rows: int | None = None


class Factors:
    """A set of tables is a bit mask of their numbers, as a scope is of variables."""

    def __init__(self, declared: Sequence[Table | NoisyOr], memory_limit: int) -> None:
        places = {name: place for place, table in enumerate(declared) for name in table.variables}
        tables: list[Table] = []
        # For the effect of a noisy-OR, the variables of its chain.
        self._links: dict[str, list[str]] = {}
        for table in declared:
            if isinstance(table, NoisyOr):
                tables += (links := table.links(places))
                self._links[table.variables[0]] = [link.variables[0] for link in links[:-1]]
            else:
                tables.append(table)
        self.table_of = {name: table for table in tables for name in table.variables}
        self.sizes = _sizes(tables)
        names = list(self.sizes)
        numbers = {name: number for number, name in enumerate(names)}
        scopes = ([numbers[name] for name in table.axes] for table in tables)
        self.order = [names[number] for number in min_fill(scopes, list(self.sizes.values()), memory_limit)]
        # A variable with one value needs no axis, and NumPy allows only so many.
        self.bit = {name: (self.sizes[name] > 1) << turn for turn, name in enumerate(self.order)}
        self._planner = Planner([self.sizes[name] for name in self.order], memory_limit)
        self._tables = [self._factor(table.axes, table.probabilities[..., None]) for table in tables]
        # For each variable: its own table, those that it descends from, and those that it stands in.
        self._own = {name: 1 << number for number, table in enumerate(tables) for name in table.variables}
        self._lineage = dict(self._own)
        parents = {name: table.parents for name, table in self.table_of.items()}
        for name in TopologicalSorter(parents).static_order():
            for parent in parents[name]:
                self._lineage[name] |= self._lineage[parent]
        self._mentions: dict[str, int] = defaultdict(int)
        for number, table in enumerate(tables):
            for name in table.axes:
                self._mentions[name] |= 1 << number
        # For each value, its variable's table if some parents rule it out. Only such a finding can make the
        # evidence impossible, and so matter where it has no link to the targets.
        self._risky = {
            name: [self._own[name] * ruled_out for ruled_out in table.has_zero(name)]
            for name, table in self.table_of.items()
        }
        self._plan = lru_cache(CACHED_PLANS)(self._new_plan)

    def places(self) -> dict[str, int]:
        """Of the variables, on a tour that keeps neighbours together."""
        visits = tour([factor.scope for factor in self._tables], len(self.order))
        return {self.order[variable]: place for place, variable in enumerate(visits)}

    def _factor(self, variables: Sequence[str], array: Array) -> Factor:
        bits = [self.bit[name] for name in variables]
        axes = sorted(range(len(bits)), key=bits.__getitem__)
        laid_out = np.ascontiguousarray(array.transpose(*axes, -1))
        return Factor(tuple([variables[axis] for axis in axes]), sum(bits), laid_out)

    def read(self, evidence: Evidence, targets: Container[str] = ()) -> Findings:
        """Set apart the certain findings, which cut their variables out of the tables. Targets must stay."""
        findings = Findings()
        for name, finding in evidence.items():
            value = certain_value(name, finding, self.sizes[name])
            if value is not None and name not in targets:
                findings.certain[name] = value
                if value == NO and name in self._links:
                    # No cause has acted, so an absent effect does not tie its causes together.
                    findings.certain.update(dict.fromkeys(self._links[name], NO))
                continue
            variables, logs = log_likelihood(self.table_of[name], name, finding)
            if logs.ndim > len(variables):
                if findings.rows not in (None, len(logs)):
                    raise ValueError(f"the evidence on {name} has {len(logs)} rows, not {findings.rows}")
                findings.rows = len(logs)
            if logs.any():
                findings.likelihoods.append(self._likelihood(variables, logs))
        return findings

    def folded(self, findings: Findings) -> Findings:
        """The same case, with what is certain of childless variables as likelihoods of their parents.

        Hundreds of symptoms of one illness then cost one factor in each of many queries.
        """
        certain = {}
        logs: dict[tuple[str, ...], Array] = {}
        for name, value in findings.certain.items():
            table = self.table_of[name]
            if self._mentions[name] != self._own[name] or len(table.variables) > 1:
                certain[name] = value
            else:
                logs[table.parents] = log(table.probabilities[..., value]) + logs.get(table.parents, 0)
        return Findings(certain, findings.likelihoods + [self._likelihood(*item) for item in logs.items()])

    def _likelihood(self, variables: tuple[str, ...], logs: Array) -> Factor:
        shape = [self.sizes[name] for name in variables]
        columns = np.ascontiguousarray(logs.reshape(-1, math.prod(shape)).T)
        return self._factor(variables, (columns - peak(columns, 0)).reshape(*shape, -1))

    def product(
        self, targets: Sequence[str], findings: Findings, whole: Iterable[str] | None = None, last: int = 0
    ) -> tuple[Plan, list[Array], list[Array]]:
        """A plan that keeps the targets, and the probabilities and log-likelihoods to run it on.

        The product is right up to a positive constant. With `whole` it is exact, and covers those too.
        The variables in the scope `last` are eliminated after all the others.
        """
        if len(set(targets)) < len(targets):
            raise ValueError("a target is named twice")
        certain, likelihoods, own, bit = findings.certain, findings.likelihoods, self._own, self.bit
        # A table that neither targets nor evidence descend from sums to 1.
        lineage = needed = fixed = 0
        for name, value in certain.items():
            lineage |= self._lineage[name]
            needed |= self._risky[name][value]
            fixed |= bit[name]
        for name in (*targets, *(whole or ()), *[name for each in likelihoods for name in each.variables]):
            lineage, needed = lineage | self._lineage[name], needed | own[name]
        tables, plan = self._plan(
            needed if whole is None else lineage,
            lineage,
            sum([bit[name] for name in targets]),
            fixed,
            tuple([factor.scope for factor in likelihoods]),
            last,
        )
        probabilities, logs = _select(tables, fixed, certain), _select(likelihoods, fixed, certain)
        return plan, probabilities if probabilities or logs else [np.ones(1)], logs

    def _new_plan(
        self, needed: int, lineage: int, kept: int, fixed: int, likelihoods: tuple[int, ...], last: int
    ) -> tuple[list[Factor], Plan]:
        """Takes the tables of the lineage that uncertain variables link to the needed ones."""
        tables, taken, free = [], 0, ~fixed
        while needed := needed & lineage & ~taken:
            taken |= needed
            for number in members(needed):
                tables.append(self._tables[number])
                for name in tables[-1].variables:
                    if self.bit[name] & free:
                        needed |= self._mentions[name]
        scopes = [factor.scope & free for factor in tables] + [scope & free for scope in likelihoods]
        return tables, self._planner.plan(scopes or [0], kept, last)


def _sizes(tables: Sequence[Table]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for table in tables:
        for name, size in zip(table.variables, table.probabilities.shape[len(table.parents) :], strict=True):
            if name in sizes:
                raise ValueError(f"{name} has two tables")
            sizes[name] = size
    for table in tables:
        for name, size in zip(table.parents, table.probabilities.shape, strict=False):
            if sizes.get(name) != size:
                raise ValueError(
                    f"{name}, a parent of {table.variables[0]}, needs a table with {size} values"
                )
    return sizes


def _select(factors: Sequence[Factor], fixed: int, certain: dict[str, int]) -> list[Array]:
    """The part of each factor that agrees with what is certain."""
    every = slice(None)
    return [
        array[tuple([certain.get(name, every) for name in variables])] if scope & fixed else array
        for variables, scope, array in factors
    ]


MEMORY_LIMIT = 2**30
CACHED_EVENTS = 32
# Larger chunks of rows fall out of the processor's cache, and are slower.
CHUNK_BYTES = 2**24


class Network:
    """A belief network. No query changes it, so threads may share one.

    A query that would need more than `memory_limit` bytes for one case raises `TooDense` instead.
    """

    def __init__(self, tables: Iterable[Table | NoisyOr], memory_limit: int = MEMORY_LIMIT) -> None:
        self.tables = tuple(tables)
        self.memory_limit = memory_limit
        self.factors = Factors(self.tables, memory_limit)
        self.graph = Graph.of(self.tables)
        self.table_of, self.sizes = self.factors.table_of, self.factors.sizes
        self._wired = lru_cache(CACHED_EVENTS)(self._wire)

    def __reduce__(self) -> tuple[type["Network"], tuple[tuple[Table | NoisyOr, ...], int]]:
        return Network, (self.tables, self.memory_limit)

    def posterior(self, target: str, evidence: Evidence) -> Array:
        """The probability of each value, after an axis for the rows if the evidence has one."""
        return self.joint([target], evidence)

    def joint(self, targets: Sequence[str], evidence: Evidence) -> Array:
        """The posterior of several variables together, with an axis for each after any for the rows."""
        return self.joint_given(targets, self.factors.read(evidence, targets))

    def posteriors(self, targets: Sequence[str], evidence: Evidence) -> dict[str, Array]:
        """Of each target in one case, for about the cost of three single queries."""
        factors = self.factors
        findings = factors.read(evidence, set(targets))
        plan, probabilities, logs = factors.product([], findings, whole=targets)
        marginals = plan.marginals([*map(log, probabilities), *logs])
        # A variable with one value has no axis, and is as sure as the evidence is possible.
        return {name: marginals[factors.bit[name].bit_length() - 1] for name in targets}

    def probability(self, event: Event | Given, evidence: Evidence) -> float | Array:
        network, output, evidence = self.wired(event, evidence)
        probability: float | Array = np.minimum(
            network.posterior(output.variable, evidence) @ output.holds, 1
        )
        return probability

    def clash(self, evidence: Evidence) -> tuple[str, ...]:
        """Variables whose findings are impossible together, but not if any is left out. Empty if none are."""
        suspects = list(evidence)
        clashing: list[str] = []

        def impossible_with(count: int) -> bool:
            return math.isnan(self.joint([], {name: evidence[name] for name in clashing + suspects[:count]}))

        if impossible_with(len(suspects)):
            # The last of the shortest run that clashes is needed, and nothing after it is.
            while count := bisect_left(range(len(suspects)), True, key=impossible_with):
                clashing.insert(0, suspects[count - 1])
                del suspects[count - 1 :]
        return tuple(clashing)

    def log_joint(self, target: str | Event | Given, evidence: Evidence) -> Array:
        """For one case, the log-probability of the evidence with each value, or with an event and its denial.

        Soft evidence counts as an observation whose highest likelihood is 1.
        """
        if not isinstance(target, str):
            network, output, evidence = self.wired(target, evidence)
            logs = network.log_joint(output.variable, evidence)
            return np.array([np.logaddexp.reduce(logs[side]) for side in (output.holds, ~output.holds)])
        findings = self.factors.read(evidence, [target])
        plan, probabilities, likelihoods = self.factors.product([target], findings, whole=())
        logs = plan.run([*map(log, probabilities), *likelihoods], np.add, np.logaddexp).ravel()
        for name, finding in evidence.items():
            if isinstance(finding, Draws):
                logs = logs + finding.log_likelihood(self.table_of[name]).max()
        return logs

    def certain_and_soft(self, evidence: Evidence) -> tuple[list[str], list[str]]:
        certain = {name: None for name in self.factors.read(evidence).certain if name in evidence}
        soft = [
            name for name, finding in evidence.items() if name not in certain and self._tells(name, finding)
        ]
        return list(certain), soft

    def wired(self, event: Event | Given, evidence: Evidence) -> tuple["Network", Output, Evidence]:
        """A network in which the event is read off one variable, and what it is given is more evidence."""
        network, wiring = self._wired(event)
        return network, wiring.output, {**evidence, **wiring.supposed} if wiring.supposed else evidence

    def _wire(self, event: Event | Given) -> tuple["Network", Wiring]:
        wiring = wire(event, self.sizes, self.factors.places())
        return Network([*self.tables, *wiring.gates], self.memory_limit) if wiring.gates else self, wiring

    def _tells(self, name: str, finding: Finding) -> bool:
        return bool(np.ptp(distribution(log_likelihood(self.table_of[name], name, finding)[1].ravel())))

    def joint_given(self, targets: Sequence[str], findings: Findings) -> Array:
        plan, probabilities, logs = self.factors.product(targets, findings)
        bits = [self.factors.bit[name] for name in targets]
        shape = [self.sizes[name] for name in targets]
        rows = 1 if findings.rows is None else findings.rows
        row_bytes = plan.memory + 2 * BYTES_PER_CELL * sum([math.prod(array.shape[:-1]) for array in logs])
        chunk = max(1, min(CHUNK_BYTES, self.memory_limit) // row_bytes)
        result = np.empty((rows, *shape))
        # Elimination gives the targets in its own order.
        laid_out = result.transpose(*sorted(range(1, len(bits) + 1), key=lambda axis: bits[axis - 1]), 0)
        for start in range(0, rows, chunk):
            some = slice(start, start + chunk)
            posteriors = _posteriors(plan, probabilities, _rows(logs, some))
            laid_out[..., some] = posteriors.reshape(*laid_out.shape[:-1], -1)
        return result.reshape(shape) if findings.rows is None else result


def _rows(arrays: Sequence[Array], rows: slice | NDArray[np.bool_]) -> list[Array]:
    return [array if array.shape[-1] == 1 else array[..., rows] for array in arrays]


def _posteriors(plan: Plan, probabilities: Sequence[Array], logs: Sequence[Array]) -> Array:
    """A distribution in each column. Only the rows that may have underflowed pay for logarithms."""
    weights = plan.run([*probabilities, *map(np.exp, logs)], np.multiply, np.add)
    weights = weights.reshape(-1, weights.shape[-1])
    totals = np.add.reduce(weights)
    posteriors: Array = weights / np.maximum(totals, SAFE_TOTAL)
    doubtful = totals < SAFE_TOTAL
    if np.count_nonzero(doubtful):
        exact = plan.run([*map(log, probabilities), *_rows(logs, doubtful)], np.add, np.logaddexp)
        posteriors[:, doubtful] = distribution(exact.reshape(len(weights), -1))
    return posteriors
