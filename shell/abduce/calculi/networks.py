"""Exact inference in belief networks, for one case or a table of them.

Evidence of probability 0 gives NaN, wherever in the network it is, and `Network.clash` says why.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from abduce.calculi.elimination import BYTES_PER_CELL, Plan, Planner, members, min_fill, tour
from abduce.calculi.events import Event, Output, wire
from abduce.calculi.logarithms import SAFE_TOTAL, Array, distribution, log, peak
from abduce.calculi.separation import Graph
from abduce.calculi.tables import Draws, Evidence, Finding, LogLikelihood, Table

MEMORY_LIMIT = 2**30
CACHED_PLANS = 128
CACHED_EVENTS = 32
# Larger chunks of rows fall out of the processor's cache, and are slower.
CHUNK_BYTES = 2**24


@dataclass(frozen=True, slots=True)
class Question:
    """What an answer about `variable` would tell of a target."""

    variable: str
    # The mutual information, in bits.
    information: float
    # The probability of each answer.
    chances: Array
    # The target's posterior after each answer, which is NaN for an answer that cannot be given.
    posteriors: Array


class _Factor(NamedTuple):
    """An array laid out for elimination, with the variables of all its axes but the last."""

    variables: tuple[str, ...]
    scope: int
    array: Array


@dataclass(slots=True)
class _Findings:
    certain: dict[str, int] = field(default_factory=dict)
    # Logarithms, scaled so that the largest in each row is 0.
    likelihoods: list[_Factor] = field(default_factory=list)
    rows: int | None = None


class Network:
    """A belief network. No query changes it, so threads may share one.

    A query that would need more than `memory_limit` bytes for one case raises `TooDense` instead.
    """

    def __init__(self, tables: Iterable[Table], memory_limit: int = MEMORY_LIMIT) -> None:
        self.tables = tuple(tables)
        self.memory_limit = memory_limit
        self.table_of = {variable: table for table in self.tables for variable in table.variables}
        self.sizes = _sizes(self.tables)
        # By the chain rule, each variable of a joint table depends on those before it.
        parents = {name: table.axes[: table.axes.index(name)] for name, table in self.table_of.items()}
        self.graph = Graph(parents)

        names = list(self.sizes)
        numbers = {name: number for number, name in enumerate(names)}
        scopes = ([numbers[name] for name in table.axes] for table in self.tables)
        order = [names[number] for number in min_fill(scopes, list(self.sizes.values()), memory_limit)]
        self._order = order
        # A variable with one value needs no axis, and NumPy allows only so many.
        self._bit = {name: (self.sizes[name] > 1) << turn for turn, name in enumerate(order)}
        self._planner = Planner([self.sizes[name] for name in order], memory_limit)
        self._factors = [self._factor(table.axes, table.probabilities[..., None]) for table in self.tables]
        # For each variable, the numbers of the tables that it descends from, as a bit mask.
        self._lineage = {name: 1 << n for n, table in enumerate(self.tables) for name in table.variables}
        for name in TopologicalSorter(parents).static_order():
            for parent in parents[name]:
                self._lineage[name] |= self._lineage[parent]

        self._plan = lru_cache(CACHED_PLANS)(self._new_plan)
        self._wired = lru_cache(CACHED_EVENTS)(self._wire)

    def __reduce__(self) -> tuple[type["Network"], tuple[tuple[Table, ...], int]]:
        return Network, (self.tables, self.memory_limit)

    def check_density(self) -> None:
        """Raise `TooDense` if evidence on every variable would be too much.

        A query also carries its targets along, so one near the limit may still be refused later.
        """
        self._planner.plan([0, *(factor.scope for factor in self._factors)], 0)

    def posterior(self, target: str, evidence: Evidence) -> Array:
        """The probability of each value, after an axis for the rows if the evidence has one."""
        return self.joint([target], evidence)

    def joint(self, targets: Sequence[str], evidence: Evidence) -> Array:
        """The posterior of several variables together, with an axis for each after any for the rows."""
        return self._joint(targets, self._read(evidence, targets))

    def probability(self, event: Event, evidence: Evidence) -> float | Array:
        network, output = self._wired(event)
        probability: float | Array = np.minimum(
            network.posterior(output.variable, evidence) @ output.holds, 1
        )
        return probability

    def possible(self, evidence: Evidence) -> bool:
        """Whether the evidence of one case has a probability above 0, however small."""
        return not math.isnan(self.joint([], evidence))

    def clash(self, evidence: Evidence) -> tuple[str, ...]:
        """Variables whose findings are impossible together, but not if any is left out. Empty if none are."""
        suspects = list(evidence)
        clashing: list[str] = []

        def impossible_with(count: int) -> bool:
            return not self.possible({name: evidence[name] for name in clashing + suspects[:count]})

        if impossible_with(len(suspects)):
            # The last of the shortest run that clashes is needed, and nothing after it is.
            while count := bisect_left(range(len(suspects)), True, key=impossible_with):
                clashing.insert(0, suspects[count - 1])
                del suspects[count - 1 :]
        return tuple(clashing)

    def log_joint(self, target: str | Event, evidence: Evidence) -> Array:
        """For one case, the log-probability of the evidence with each value, or with an event and its denial.

        Soft evidence counts as an observation whose highest likelihood is 1.
        """
        if not isinstance(target, str):
            network, output = self._wired(target)
            logs = network.log_joint(output.variable, evidence)
            return np.array([np.logaddexp.reduce(logs[side]) for side in (output.holds, ~output.holds)])
        plan, probabilities, likelihoods = self._prepared([target], self._read(evidence, [target]))
        logs = plan.run([*map(log, probabilities), *likelihoods], np.add, np.logaddexp).ravel()
        for name, finding in evidence.items():
            if isinstance(finding, Draws):
                logs = logs + finding.log_likelihood(self.table_of[name]).max()
        return logs

    def connected(self, targets: Iterable[str], evidence: Evidence) -> set[str]:
        """The variables that could still tell something of the targets in one case, these included."""
        return self.graph.connected(targets, *self.certain_and_soft(evidence))

    def certain_and_soft(self, evidence: Evidence) -> tuple[list[str], list[str]]:
        certain = self._read(evidence).certain
        soft = [
            name for name, finding in evidence.items() if name not in certain and self._tells(name, finding)
        ]
        return list(certain), soft

    def questions(self, target: str | Event, candidates: Iterable[str], evidence: Evidence) -> list[Question]:
        """The candidates for one case, most informative first. There are none if the case is impossible.

        The posteriors of an event are for it and for its denial.
        """
        if isinstance(target, str):
            joints = self._pairs(target, candidates, evidence)
        else:
            network, output = self._wired(target)
            sides = np.stack([output.holds, ~output.holds], -1)
            joints = (
                (name, joint @ sides) for name, joint in network._pairs(output.variable, candidates, evidence)
            )
        questions = []
        for candidate, joint in joints:
            if np.isnan(joint).any():
                return []
            questions.append(_question(candidate, joint))
        # Rounding errors must not reorder equally good questions.
        return sorted(questions, key=lambda question: -round(question.information, 12))

    def _pairs(self, target: str, others: Iterable[str], evidence: Evidence) -> Iterator[tuple[str, Array]]:
        """The posterior of each of the others together with the target."""
        findings = self._read(evidence, [target])
        folded = self._folded(findings)
        for other in others:
            if other == target:
                yield other, np.diag(self._joint([target], folded))
            elif other in findings.certain:
                yield other, self.joint([other, target], evidence)
            else:
                yield other, self._joint([other, target], folded)

    def _wire(self, event: Event) -> tuple["Network", Output]:
        visits = tour([factor.scope for factor in self._factors], len(self._order))
        places = {self._order[variable]: place for place, variable in enumerate(visits)}
        gates, output = wire(event, self.sizes, places)
        return Network([*self.tables, *gates], self.memory_limit) if gates else self, output

    def _factor(self, variables: Sequence[str], array: Array) -> _Factor:
        bits = [self._bit[name] for name in variables]
        axes = sorted(range(len(bits)), key=bits.__getitem__)
        laid_out = np.ascontiguousarray(array.transpose(*axes, -1))
        return _Factor(tuple([variables[axis] for axis in axes]), sum(bits), laid_out)

    def _read(self, evidence: Evidence, targets: Sequence[str] = ()) -> _Findings:
        """Set apart the certain findings, which cut their variables out of the tables. Targets must stay."""
        findings = _Findings()
        for name, finding in evidence.items():
            value = _certain_value(name, finding, self.sizes[name])
            if value is not None and name not in targets:
                findings.certain[name] = value
                continue
            variables, logs = self._log_likelihood(name, finding)
            if logs.ndim > len(variables):
                if findings.rows not in (None, len(logs)):
                    raise ValueError(f"the evidence on {name} has {len(logs)} rows, not {findings.rows}")
                findings.rows = len(logs)
            if logs.any():
                findings.likelihoods.append(self._likelihood(variables, logs))
        return findings

    def _folded(self, findings: _Findings) -> _Findings:
        """The same case, with what is certain of childless variables as likelihoods of their parents.

        Hundreds of symptoms of one illness then cost one factor in each of many queries.
        """
        certain = {}
        logs: dict[tuple[str, ...], Array] = {}
        for name, value in findings.certain.items():
            table = self.table_of[name]
            if self.graph.children[name] or len(table.variables) > 1:
                certain[name] = value
            else:
                logs[table.parents] = log(table.probabilities[..., value]) + logs.get(table.parents, 0)
        return _Findings(certain, findings.likelihoods + [self._likelihood(*item) for item in logs.items()])

    def _likelihood(self, variables: tuple[str, ...], logs: Array) -> _Factor:
        shape = [self.sizes[name] for name in variables]
        columns = np.ascontiguousarray(logs.reshape(-1, math.prod(shape)).T)
        return self._factor(variables, (columns - peak(columns, 0)).reshape(*shape, -1))

    def _log_likelihood(self, name: str, finding: Finding) -> tuple[tuple[str, ...], Array]:
        """The variables that a finding is about, and its logarithms over them, after any axis for rows."""
        size = self.sizes[name]
        if isinstance(finding, int | np.integer):
            return (name,), log(np.arange(size) == finding)
        if isinstance(finding, Draws):
            table = self.table_of[name]
            variables, logs = table.parents, finding.log_likelihood(table)
        else:
            with np.errstate(invalid="ignore"):
                logs = np.asarray(finding.logs, float) if isinstance(finding, LogLikelihood) else log(finding)
            variables = (name,)
            if logs.ndim not in (1, 2) or logs.shape[-1] != size:
                raise ValueError(f"the evidence on {name} needs {size} likelihoods")
        if not (logs < np.inf).all():
            raise ValueError(f"the likelihoods of {name} must be finite and at least 0")
        return variables, logs

    def _tells(self, name: str, finding: Finding) -> bool:
        return bool(np.ptp(distribution(self._log_likelihood(name, finding)[1].ravel())))

    def _new_plan(
        self, lineage: int, kept: int, certain: int, likelihoods: tuple[int, ...]
    ) -> tuple[list[_Factor], Plan]:
        # A table that neither targets nor evidence descend from sums to 1.
        tables = [self._factors[number] for number in members(lineage)]
        free = ~certain
        scopes = [factor.scope & free for factor in tables] + [scope & free for scope in likelihoods]
        return tables, self._planner.plan(scopes or [0], kept)

    def _prepared(self, targets: Sequence[str], findings: _Findings) -> tuple[Plan, list[Array], list[Array]]:
        """A plan, and the probabilities and log-likelihoods to run it on."""
        if len(set(targets)) < len(targets):
            raise ValueError("a target is named twice")
        certain, likelihoods = findings.certain, findings.likelihoods
        lineage = 0
        for name in (*targets, *certain, *[name for factor in likelihoods for name in factor.variables]):
            lineage |= self._lineage[name]
        kept = sum([self._bit[name] for name in targets])
        fixed = sum([self._bit[name] for name in certain])
        tables, plan = self._plan(lineage, kept, fixed, tuple([factor.scope for factor in likelihoods]))
        probabilities, logs = _select(tables, fixed, certain), _select(likelihoods, fixed, certain)
        return plan, probabilities if probabilities or logs else [np.ones(1)], logs

    def _joint(self, targets: Sequence[str], findings: _Findings) -> Array:
        plan, probabilities, logs = self._prepared(targets, findings)
        bits = [self._bit[name] for name in targets]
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


def _certain_value(name: str, finding: Finding, size: int) -> int | None:
    """The only value that a finding about one case allows, if there is just one."""
    if isinstance(finding, (int, np.integer)):
        if not 0 <= finding < size:
            raise ValueError(f"{name} has no value numbered {finding}")
        return int(finding)
    if isinstance(finding, (LogLikelihood, Draws)) or (isinstance(finding, np.ndarray) and finding.ndim != 1):
        return None
    weights = finding.tolist() if isinstance(finding, np.ndarray) else list(finding)
    if len(weights) == size > 1 and weights.count(0) == size - 1 and 0 < max(weights) < math.inf:
        return weights.index(max(weights))
    return None


def _select(factors: Sequence[_Factor], fixed: int, certain: dict[str, int]) -> list[Array]:
    """The part of each factor that agrees with what is certain."""
    every = slice(None)
    return [
        array[tuple([certain.get(name, every) for name in variables])] if scope & fixed else array
        for variables, scope, array in factors
    ]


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


def _question(candidate: str, joint: Array) -> Question:
    chances = joint.sum(1)
    with np.errstate(divide="ignore", invalid="ignore"):
        posteriors = joint / chances[:, None]
        terms = joint * (np.log2(posteriors) - np.log2(joint.sum(0)))
    return Question(candidate, max(0.0, float(terms[joint > 0].sum())), chances, posteriors)
