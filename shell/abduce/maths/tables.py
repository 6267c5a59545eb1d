"""What a belief network is made of, and the evidence that it takes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from abduce.maths.logarithms import Array, log

# Published tables are rounded. Within this much of 1, a row is scaled to sum to 1 exactly.
ROW_TOLERANCE = 1e-3 + 1e-12


def normalised(probabilities: ArrayLike, axes: int = 1) -> Array:
    """A copy in which each distribution over the last `axes` axes sums to 1."""
    numbers = np.asarray(probabilities, dtype=np.float64)
    totals = numbers.sum(tuple(range(-axes, 0)), keepdims=True)
    if not (np.all(numbers >= 0) and np.all(abs(totals - 1) <= ROW_TOLERANCE)):
        raise ValueError("probabilities must be at least 0 and sum to 1")
    scaled: Array = numbers / totals
    return scaled


class Table:
    """The distribution of one variable, or of several jointly, for each combination of the parents.

    The axes of the probabilities are the parents and then the variables. Values are numbered from 0.
    """

    def __init__(
        self, variables: str | Sequence[str], parents: Sequence[str], probabilities: ArrayLike
    ) -> None:
        self.variables = (variables,) if isinstance(variables, str) else tuple(variables)
        self.parents = tuple(parents)
        self.axes = self.parents + self.variables
        if not self.variables or not np.ndim(probabilities) == len(self.axes) == len(set(self.axes)):
            raise ValueError(f"the table over {', '.join(self.axes)} needs one axis for each variable")
        self.probabilities = normalised(probabilities, len(self.variables))

    def has_zero(self, variable: str) -> list[bool]:
        """For each of the variable's values."""
        others = tuple(axis for axis, name in enumerate(self.axes) if name != variable)
        return list(map(bool, np.ravel((self.probabilities == 0).any(others))))


@dataclass(frozen=True, slots=True)
class LogLikelihood:
    """The logarithm of each value's likelihood, for evidence too strong to be written as a ratio."""

    logs: ArrayLike


@dataclass(frozen=True, slots=True)
class Draws:
    """How often each value came up in independent draws from the variable's table: a bag of words.

    It is evidence about the parents. The variable itself then stands for one further draw.
    """

    counts: ArrayLike

    def log_likelihood(self, table: Table) -> Array:
        """For each combination of the table's parents, after an axis for the rows if there are any."""
        counts = np.asarray(self.counts, dtype=np.float64)
        if len(table.variables) > 1 or np.any(counts < 0):
            raise ValueError("draws need counts of at least 0, and a table of one variable")
        # A document uses few of the words in a vocabulary.
        drawn = counts.reshape(-1, counts.shape[-1]).any(0)
        counts, probabilities = counts[..., drawn], table.probabilities[..., drawn]
        never = probabilities == 0
        logs = np.tensordot(counts, np.where(never, 0, log(probabilities)), (-1, -1))
        return np.where(np.tensordot(counts, never, (-1, -1)) > 0, -np.inf, logs)


# The number of the value that is certain, or a likelihood for each value, or one of the above.
# All but the first may have a leading axis with a row for each case.
Finding: TypeAlias = int | Sequence[float] | Array | LogLikelihood | Draws
Evidence: TypeAlias = Mapping[str, Finding]


def certain_value(name: str, finding: Finding, size: int) -> int | None:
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


def log_likelihood(table: Table, name: str, finding: Finding) -> tuple[tuple[str, ...], Array]:
    """The variables that a finding is about, and its logarithms over them, after any axis for rows."""
    size = table.probabilities.shape[table.axes.index(name)]
    if isinstance(finding, int | np.integer):
        return (name,), log(np.arange(size) == finding)
    if isinstance(finding, Draws):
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


YES, NO = 0, 1
# Once a cause has acted, the next makes no difference.
_ACTED = np.array([[1.0, 0.0], [1.0, 0.0]])


class NoisyOr:
    """`strengths` has the probability of the effect from each cause alone, and `leak` that from none."""

    def __init__(self, effect: str, strengths: Mapping[str, float], leak: float = 0.0) -> None:
        if not strengths or not all(0 <= each <= 1 for each in (*strengths.values(), leak)):
            raise ValueError(f"{effect} needs causes, and probabilities from 0 to 1")
        self.variables, self.parents = (effect,), tuple(strengths)
        self.axes = self.parents + self.variables
        self.strengths, self.leak = dict(strengths), leak

    def acting(self, values: Sequence[int]) -> list[float]:
        """The strengths of the leak and of the causes that are present."""
        present = [
            self.strengths[cause] for cause, value in zip(self.parents, values, strict=True) if value == YES
        ]
        return [self.leak, *present] if self.leak else present

    def row(self, values: Sequence[int]) -> tuple[float, float]:
        """The probabilities of yes and of no, given a value for each cause."""
        yes, strengths = 0.0, self.acting(values)
        for strength in strengths:
            # Subtracting the product from 1 would lose the digits of a weak cause.
            yes += (1 - yes) * strength
        return yes, math.prod([1 - strength for strength in strengths], start=1.0)

    def links(self, places: Mapping[str, int]) -> list[Table]:
        """A chain of small tables, each for whether the causes so far have acted. The last is the effect's.

        Effects take their causes in the order of the same `places`, so that their chains do not cross.
        """
        links: list[Table] = []
        for cause in sorted(self.parents, key=places.__getitem__):
            is_last = len(links) == len(self.parents) - 1
            name = self.variables[0] if is_last else f"\0{self.variables[0]} up to {cause}"
            alone = NoisyOr(name, {cause: self.strengths[cause]}, 0.0 if links else self.leak)
            rows = np.array([alone.row([YES]), alone.row([NO])])
            if links:
                links.append(Table(name, [*links[-1].variables, cause], np.stack([_ACTED, rows])))
            else:
                links.append(Table(name, [cause], rows))
        return links
