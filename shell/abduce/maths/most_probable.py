"""The likeliest values of several variables together, with all the others summed out."""

import math
from collections.abc import Sequence

import numpy as np

from abduce.maths.elimination import BYTES_PER_CELL, TooDense
from abduce.maths.logarithms import Array, log
from abduce.maths.networks import Factor, Findings, Network
from abduce.maths.tables import Evidence

# What a search may cost, in cells multiplied. It is a few seconds' work.
MOST_EFFORT = 2**27
# In logarithms. A smaller gain is a tie.
LEAST_GAIN = 1e-9


def most_probable(
    network: Network, targets: Sequence[str], evidence: Evidence
) -> tuple[dict[str, int], float] | None:
    """For one case: the values, and the logarithm of their posterior. None if the evidence is impossible."""
    findings = network.factors.read(evidence)
    free = [name for name in targets if name not in findings.certain and network.sizes[name] > 1]
    search = _Search(network, free, findings)
    if search.total == -math.inf:
        return None
    try:
        values, best = _by_elimination(network, free, findings)
    except TooDense:
        if (found := search.run()) is None:
            raise
        values, best = found
    known = findings.certain | dict(zip(free, values, strict=True))
    return {name: known.get(name, 0) for name in targets}, min(0.0, best - search.total)


def _by_elimination(network: Network, free: Sequence[str], findings: Findings) -> tuple[list[int], float]:
    bits = [network.factors.bit[name] for name in free]
    plan, probabilities, logs = network.factors.product([], findings, whole=free, last=sum(bits))
    chosen, best = plan.maximise([*map(log, probabilities), *logs], sum(bits))
    return [chosen[bit.bit_length() - 1] for bit in bits], best


class _Search:
    """Branch and bound, for where summing first would tie all the targets together, as a noisy-OR does.

    Taking the maxima in the order that suits the network gives too high a figure, which is the bound.
    """

    def __init__(self, network: Network, free: Sequence[str], findings: Findings) -> None:
        bit, self.sizes = network.factors.bit, [network.sizes[name] for name in free]
        self.chosen, self.memory_limit = sum(bit[name] for name in free), network.memory_limit
        # A factor for each target, by which a branch fixes its value.
        slots = [Factor((name,), bit[name], np.zeros((network.sizes[name], 1))) for name in free]
        findings = Findings(findings.certain, findings.likelihoods + slots)
        self.plan, probabilities, logs = network.factors.product([], findings, whole=free)
        self.logs = [*map(log, probabilities), *logs]
        self.total: float = self.plan.run(self.logs, np.add, np.logaddexp).item()

    def run(self) -> tuple[list[int], float] | None:
        """None if it would take too long."""
        greedy = self._best_above(None)
        if greedy is None or (better := self._best_above(greedy[1] + LEAST_GAIN)) is None:
            return None
        return max(greedy, better, key=lambda found: found[1])

    def _best_above(self, floor: float | None) -> tuple[list[int], float] | None:
        """Fixes one target at a time, in all branches at once. With no floor it follows only the best."""
        branches, bounds, effort = np.zeros((1, 0), dtype=np.intp), np.zeros(1), 0
        for size in self.sizes:
            values = np.tile(np.arange(size), len(branches))
            branches = np.column_stack([branches.repeat(size, 0), values])
            effort += self.plan.effort + len(branches) * self.plan.work
            memory = len(branches) * (self.plan.memory + BYTES_PER_CELL * sum(self.sizes))
            if effort > MOST_EFFORT or memory > self.memory_limit:
                return None
            bounds = self._bounds(branches)
            kept = bounds.argmax(0, keepdims=True) if floor is None else bounds > floor
            branches, bounds = branches[kept], bounds[kept]
            if not len(branches):
                return [], -math.inf
        return branches[bounds.argmax()].tolist(), float(bounds.max())

    def _bounds(self, branches: np.ndarray) -> Array:
        logs, first = list(self.logs), len(self.logs) - len(self.sizes)
        for turn, values in enumerate(branches.T):
            logs[first + turn] = log(np.arange(self.sizes[turn])[:, None] == values)
        return self.plan.run(logs, np.add, np.logaddexp, self.chosen).ravel()
