"""Markov chains and hidden Markov models, in logarithms. States and symbols are numbered from 0.

A step through NumPy costs microseconds however small the model. So a long sequence is first shortened: each
symbol is a matrix from one state to the next, and neighbours are multiplied in pairs, all at once, for as
long as that is cheaper than stepping.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abduce.maths.logarithms import SAFE_TOTAL, Array, distribution, log
from abduce.maths.tables import normalised

Numbers: TypeAlias = NDArray[np.intp]
Symbols: TypeAlias = Sequence[int] | Numbers

# Below this length, stepping is quicker than looking for pairs.
SHORTEST_PAIRED = 48
# The overhead of one step, as the number of cells that NumPy could work through in that time.
CELLS_PER_STEP, CELLS_PER_PLAIN_STEP = 3000, 120
# Bounds the memory for one round of pairing.
MOST_PAIRED_CELLS = 2**22
# Products are taken in blocks that stay in the processor's cache.
CELLS_PER_BLOCK = 2**15


class Path(NamedTuple):
    states: tuple[int, ...]
    # Of these states and the symbols together.
    log_probability: float


class MarkovModel(ABC):
    """`transitions[a][b]` is the probability that state b follows state a."""

    # The most steps that a forecast can look ahead.
    farthest = math.inf

    def __init__(self, start: ArrayLike, transitions: ArrayLike) -> None:
        self.start = normalised(start)
        self.transitions = normalised(transitions)
        if self.start.ndim != 1 or self.transitions.shape != self.start.shape * 2:
            raise ValueError("the transitions need a row and a column for each state")
        self._log_start = log(self.start)
        self._log_transitions = log(self.transitions)
        self._alphabet = len(self.start)

    def log_likelihood(self, symbols: Symbols) -> float:
        """Minus infinity for an impossible sequence, and 0 for an empty one."""
        return float(np.logaddexp.reduce(self._forward(self._checked(symbols)))) if len(symbols) else 0.0

    def path(self, symbols: Symbols) -> Path | None:
        """The most probable states (Viterbi), or None for an impossible sequence."""
        path = self._path(self._checked(symbols)) if len(symbols) else Path((), 0.0)
        return None if path.log_probability == -math.inf else path

    def state(self, symbols: Symbols, ahead: int = 0) -> Array:
        """The distribution of the last state, or of one that many steps later or earlier, given them all.

        It is NaN for an impossible sequence. An empty one has no last state, so both that and the next are
        the first.
        """
        if ahead > self.farthest or (ahead < 0 and -ahead >= len(symbols)):
            raise ValueError("that state is out of reach")
        if not len(symbols):
            return self._forecast(symbols, self.start.copy(), max(0, ahead - 1))
        if ahead < 0:
            return self._smoothed(self._checked(symbols), ahead)
        return self._forecast(symbols, distribution(self._forward(self._checked(symbols))), ahead)

    def _forecast(self, symbols: Symbols, shares: Array, ahead: int) -> Array:
        return advanced(shares, self.transitions, ahead)

    def _checked(self, symbols: Symbols) -> Numbers:
        numbers = np.asarray(symbols, dtype=np.intp)
        if numbers.min() < 0 or numbers.max() >= self._alphabet:
            raise ValueError(f"symbols are numbered from 0 to {self._alphabet - 1}")
        return numbers

    @abstractmethod
    def _forward(self, symbols: Numbers) -> Array:
        """For each state, the log-probability of giving the symbols and ending there."""

    @abstractmethod
    def _smoothed(self, symbols: Numbers, ahead: int) -> Array: ...

    @abstractmethod
    def _path(self, symbols: Numbers) -> Path: ...


class MarkovChain(MarkovModel):
    """A model whose symbols are its states."""

    def histories(self, symbols: Symbols) -> list[tuple[int, ...]]:
        """After each symbol, the states whose row decides the next."""
        return [(symbol,) for symbol in self._checked(symbols).tolist()]

    def _smoothed(self, symbols: Numbers, ahead: int) -> Array:
        return distribution(
            log(np.arange(len(self.start)) == symbols[ahead - 1]) + self._forward(symbols).max()
        )

    def _forward(self, symbols: Numbers) -> Array:
        logs = np.full(len(self.start), -np.inf)
        logs[symbols[-1]] = (
            self._log_start[symbols[0]] + self._log_transitions[symbols[:-1], symbols[1:]].sum()
        )
        return logs

    def _path(self, symbols: Numbers) -> Path:
        return Path(tuple(symbols.tolist()), self.log_likelihood(symbols))


class _Pairing(NamedTuple):
    """One round of shortening."""

    matrices: Array
    # The numbers of the two matrices in each pair.
    left: Numbers
    right: Numbers
    # The sequence, as the numbers of those pairs.
    symbols: Numbers

    def products(self, multiply: Callable[[Array, Array], Array]) -> Array:
        block = max(1, CELLS_PER_BLOCK // self.matrices[0].size)
        blocks = [slice(start, start + block) for start in range(0, len(self.left), block)]
        take = self.matrices.take
        return np.concatenate([multiply(take(self.left[b], 0), take(self.right[b], 0)) for b in blocks])


class HiddenMarkovModel(MarkovModel):
    """`emissions[state][symbol]` is the probability that the state gives the symbol."""

    def __init__(self, start: ArrayLike, transitions: ArrayLike, emissions: ArrayLike) -> None:
        super().__init__(start, transitions)
        self.emissions = normalised(emissions)
        if self.emissions.shape[:-1] != self.start.shape:
            raise ValueError("the emissions need a row for each state")
        self._log_emissions = log(self.emissions.T.copy())
        self._alphabet = len(self._log_emissions)

    def forward_sums(self, symbols: Symbols, plus: np.ufunc = np.logaddexp) -> Iterator[Array]:
        """After each symbol, the log-probability of the symbols so far and each state.

        With `np.maximum`, it is by the best path alone.
        """
        logs = self._log_start
        for at, symbol in enumerate(symbols):
            arriving = plus.reduce(logs[:, None] + self._log_transitions) if at else logs
            yield (logs := arriving + self._log_emissions[symbol])

    def backward(self, following: Symbols) -> Array:
        """For each state, the log-probability that these symbols come after it."""
        logs = np.zeros(len(self.start))
        symbols = np.asarray(following, dtype=np.intp)
        for matrix in self._shortened(symbols, np.logaddexp, order=-1)[0]:
            logs = np.logaddexp.reduce(matrix + logs, 1)
        return logs

    def _smoothed(self, symbols: Numbers, ahead: int) -> Array:
        return distribution(self._forward(symbols[:ahead]) + self.backward(symbols[ahead:]))

    def _is_long(self, symbols: Numbers) -> bool:
        """Whether a table with each symbol's matrix would pay, and fit."""
        return len(symbols) >= SHORTEST_PAIRED and self._alphabet * self.transitions.size <= MOST_PAIRED_CELLS

    def _forward(self, symbols: Numbers) -> Array:
        if self._is_long(symbols) and (found := self._scaled_forward(symbols)) is not None:
            return found
        logs: Array = self._log_start + self._log_emissions[symbols[0]]
        for matrix in self._shortened(symbols[1:], np.logaddexp)[0]:
            logs = np.logaddexp.reduce(logs[:, None] + matrix)
        return logs

    def _scaled_forward(self, symbols: Numbers) -> Array | None:
        """Plain products are far quicker than logarithms. None if one of them might underflow."""
        size, emissions = len(self.start), self.emissions.T
        shares, symbols = self.start * emissions[symbols[0]], symbols[1:]
        matrices, scale = self.transitions * emissions[:, None, :], 0.0
        least = _least(self.start) * _least(self.transitions) * _least(emissions)
        pairs_per_step = CELLS_PER_PLAIN_STEP / size**2
        while least > SAFE_TOTAL and (pairing := _paired(matrices, symbols, np.eye(size), pairs_per_step)):
            matrices, symbols = pairing.products(np.matmul), pairing.symbols
            totals = np.einsum("nij->n", matrices)
            totals[totals == 0] = 1
            matrices /= totals[:, None, None]
            scale, least = scale + np.log(totals)[symbols].sum(), _least(matrices)
        if least <= SAFE_TOTAL:
            return None
        run, steps = int(math.log(SAFE_TOTAL, least)), list(map(matrices.__getitem__, symbols.tolist()))
        for start in range(0, len(steps), run):
            shares = reduce(np.ndarray.dot, steps[start : start + run], shares)
            if not (total := shares.sum()) or _least(shares := shares / total) < SAFE_TOTAL:
                return None
            scale += math.log(total)
        return log(shares) + scale

    def _path(self, symbols: Numbers) -> Path:
        matrices, pairings = self._shortened(symbols[1:], np.maximum)
        logs = self._log_start + self._log_emissions[symbols[0]]
        rows = np.arange(len(logs)) * len(logs)
        pointers = []
        for matrix in matrices:
            scores = np.add(matrix.T, logs, order="C")
            pointers.append(scores.argmax(1))
            logs = scores.take(rows + pointers[-1])
        backwards = [logs.argmax()]
        for best_before in reversed(pointers):
            backwards.append(best_before[backwards[-1]])
        states = np.array(backwards[::-1])
        # Given the states at both ends of a pair, the best one between them depends on nothing else.
        for halves, left, right, pairs in reversed(pairings):
            size, ends = len(logs), states[: len(pairs) + 1]
            leaving = halves.reshape(-1, size).take(left[pairs] * size + ends[:-1], 0)
            arriving = halves.swapaxes(1, 2).reshape(-1, size).take(right[pairs] * size + ends[1:], 0)
            states = np.empty(2 * len(pairs) + 1, dtype=np.intp)
            states[::2], states[1::2] = ends, (leaving + arriving).argmax(1)
        return Path(tuple(states[: len(symbols)].tolist()), float(logs.max()))

    def _shortened(
        self, symbols: Numbers, plus: np.ufunc, order: int = 1
    ) -> tuple[Iterator[Array], list[_Pairing]]:
        """Fewer matrices of logarithms with the same product as the symbols', and how they were paired.

        With an order of -1, the last comes first.
        """
        if not self._is_long(symbols):
            return (
                self._log_transitions + self._log_emissions[symbol] for symbol in symbols[::order].tolist()
            ), []
        size, matrices = len(self.start), self._log_transitions + self._log_emissions[:, None, :]
        identity, pairings = log(np.eye(size)), []
        while pairing := _paired(matrices, symbols, identity, (CELLS_PER_STEP + size**2) / size**3):
            pairings.append(pairing)
            matrices, symbols = pairing.products(partial(_log_product, plus)), pairing.symbols
        return map(matrices.__getitem__, symbols[::order].tolist()), pairings


def advanced(shares: Array, transitions: Array, steps: int) -> Array:
    leap = transitions
    while steps:
        if steps & 1:
            shares = shares @ leap
        steps >>= 1
        leap = leap @ leap
        # Squaring would double the rounding error in a row's sum each time.
        leap /= leap.sum(1, keepdims=True)
    return shares


def recognise(log_likelihoods: Sequence[float], priors: Sequence[float]) -> Array:
    """The posterior of each model. It is NaN if none of them can give the sequence."""
    return distribution(log(priors) + log_likelihoods)


def _paired(matrices: Array, symbols: Numbers, identity: Array, pairs_per_step: float) -> _Pairing | None:
    """None if stepping is cheaper. One step takes as long as the products of `pairs_per_step` pairs."""
    if len(symbols) < SHORTEST_PAIRED:
        return None
    if len(symbols) % 2:
        symbols, matrices = np.append(symbols, len(matrices)), np.concatenate([matrices, identity[None]])
    left, right, count = symbols[::2], symbols[1::2], len(matrices)
    if count**2 < len(left):
        # Among so few matrices, it is quicker to multiply every pair than to see which occur.
        pairing = _Pairing(matrices, *np.divmod(np.arange(count**2), count), left * count + right)
    else:
        pairing = _Pairing(matrices, left, right, np.arange(len(left)))
    most = min(MOST_PAIRED_CELLS / identity.size, pairs_per_step * len(left))
    return pairing if len(pairing.left) <= most else None


def _log_product(plus: np.ufunc, left: Array, right: Array) -> Array:
    """Matrix products of logarithms, pair by pair."""
    # With the pairs on the last axis, NumPy's inner loop is long.
    left, right = left.transpose(1, 2, 0).copy(), right.transpose(1, 2, 0).copy()
    result: Array = left[:, 0, None] + right[0]
    for between in range(1, len(right)):
        plus(result, left[:, between, None] + right[between], out=result)
    return result.transpose(2, 0, 1).copy()


def _least(probabilities: Array) -> float:
    """Of those above 0, and at most a half."""
    return float(probabilities.min(initial=0.5) or probabilities[probabilities > 0].min(initial=0.5))


# Up to this many memories, a far forecast squares their matrix. With more, it has to step.
MOST_SQUARED = 600
MOST_STEPPED_CELLS = 2**28


class HigherOrderChain(MarkovChain):
    """`longer` has the rows for histories of two states or more, oldest first.

    It is run as a first-order chain of memories. A memory is the longest end of the sequence with which
    some history begins, so there are only as many as the rows need.
    """

    def __init__(
        self, start: ArrayLike, transitions: ArrayLike, longer: Mapping[tuple[int, ...], Sequence[float]]
    ) -> None:
        super().__init__(start, transitions)
        states = range(len(self.start))
        rows: dict[tuple[int, ...], Array] = {(state,): self.transitions[state] for state in states}
        rows |= {history: normalised(row) for history, row in longer.items()}
        beginnings = {history[:end] for history in rows for end in range(1, len(history) + 1)}
        memories = sorted(beginnings, key=lambda memory: (len(memory), memory))
        numbers = {memory: number for number, memory in enumerate(memories)}
        # For each memory: the history whose row it uses, and the memory that each next state leads to.
        self._histories: list[tuple[int, ...]] = []
        self._next: list[list[int]] = []
        for memory in memories:
            ends = (memory[cut:] for cut in range(1, len(memory)))
            shorter = next((numbers[end] for end in ends if end in numbers), None)
            self._histories.append(memory if shorter is None or memory in rows else self._histories[shorter])
            otherwise = states if shorter is None else self._next[shorter]
            self._next.append([numbers.get((*memory, state), otherwise[state]) for state in states])
        self._rows = np.array([rows[history] for history in self._histories])
        self._log_rows = log(self._rows)
        self._last = np.array([memory[-1] for memory in memories])
        if len(memories) > MOST_SQUARED:
            self.farthest = MOST_STEPPED_CELLS // self._rows.size

    def _memories(self, symbols: Numbers) -> list[int]:
        """After each symbol."""
        following, (memory, *rest) = self._next, symbols.tolist()
        return [memory, *[memory := following[memory][symbol] for symbol in rest]]

    def histories(self, symbols: Symbols) -> list[tuple[int, ...]]:
        return [self._histories[memory] for memory in self._memories(self._checked(symbols))]

    def _forward(self, symbols: Numbers) -> Array:
        logs = np.full(len(self.start), -math.inf)
        steps = self._log_rows[np.array(self._memories(symbols))[:-1], symbols[1:]]
        logs[symbols[-1]] = self._log_start[symbols[0]] + steps.sum()
        return logs

    def _forecast(self, symbols: Symbols, shares: Array, ahead: int) -> Array:
        count, following = len(self._rows), np.array(self._next)
        memories: Array = np.zeros(count)
        if len(symbols):
            memories[self._memories(self._checked(symbols))[-1]] = shares.sum()
        else:
            memories[: len(shares)] = shares
        if count <= MOST_SQUARED < ahead:
            matrix = np.zeros((count, count))
            np.put_along_axis(matrix, following, self._rows, 1)
            memories = advanced(memories, matrix, ahead)
        else:
            for _ in range(ahead):
                memories = _totals(following, memories[:, None] * self._rows, count)
        return _totals(self._last, memories, len(shares))


def _totals(groups: Numbers, shares: Array, count: int) -> Array:
    return np.asarray(np.bincount(groups.ravel(), shares.ravel(), count), dtype=np.float64)
