"""Markov chains and hidden Markov models, in logarithms. States and symbols are numbered from 0.

A step through NumPy costs microseconds however small the model. So a long sequence is first shortened: each
symbol is a matrix from one state to the next, and neighbours are multiplied in pairs, all at once and each
distinct pair once, for as long as that is cheaper than stepping.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abduce.calculi.logarithms import SAFE_TOTAL, Array, distribution, log, peak
from abduce.calculi.tables import normalised

Numbers: TypeAlias = NDArray[np.intp]
Symbols: TypeAlias = Sequence[int] | Numbers

# Below this length, stepping is quicker than looking for pairs.
SHORTEST_PAIRED = 48
# The overhead of one step, as the number of cells that NumPy could work through in that time.
CELLS_PER_STEP = 3000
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
        """The distribution of the last state, or of a later one. It is NaN for an impossible sequence.

        An empty sequence has no last state, so both that and the next are the first.
        """
        if ahead < 0:
            raise ValueError("a forecast cannot look back")
        if len(symbols):
            shares = distribution(self._forward(self._checked(symbols)))
        else:
            shares, ahead = self.start.copy(), max(0, ahead - 1)
        leap = self.transitions
        while ahead:
            if ahead & 1:
                shares = shares @ leap
            ahead >>= 1
            leap = leap @ leap
            # Squaring would double the rounding error in a row's sum each time.
            leap /= leap.sum(1, keepdims=True)
        return shares

    def _checked(self, symbols: Symbols) -> Numbers:
        numbers = np.asarray(symbols, dtype=np.intp)
        if numbers.min() < 0 or numbers.max() >= self._alphabet:
            raise ValueError(f"symbols are numbered from 0 to {self._alphabet - 1}")
        return numbers

    @abstractmethod
    def _forward(self, symbols: Numbers) -> Array:
        """For each state, the log-probability of giving the symbols and ending there."""

    @abstractmethod
    def _path(self, symbols: Numbers) -> Path: ...


class MarkovChain(MarkovModel):
    """A model whose symbols are its states."""

    def _forward(self, symbols: Numbers) -> Array:
        logs = np.full(len(self.start), -np.inf)
        logs[symbols[-1]] = (
            self._log_start[symbols[0]] + self._log_transitions[symbols[:-1], symbols[1:]].sum()
        )
        return logs

    def _path(self, symbols: Numbers) -> Path:
        return Path(tuple(symbols.tolist()), self.log_likelihood(symbols))


class _Pairing(NamedTuple):
    """One round of shortening: the matrices, and the numbers of the two in each pair."""

    matrices: Array
    left: Numbers
    right: Numbers


class HiddenMarkovModel(MarkovModel):
    """`emissions[state][symbol]` is the probability that the state gives the symbol."""

    def __init__(self, start: ArrayLike, transitions: ArrayLike, emissions: ArrayLike) -> None:
        super().__init__(start, transitions)
        self.emissions = normalised(emissions)
        if self.emissions.shape[:-1] != self.start.shape:
            raise ValueError("the emissions need a row for each state")
        self._log_emissions = log(self.emissions.T.copy())
        self._alphabet = len(self._log_emissions)

    def _forward(self, symbols: Numbers) -> Array:
        logs: Array = self._log_start + self._log_emissions[symbols[0]]
        for matrix in self._shortened(symbols[1:], _total_product)[0]:
            logs = np.logaddexp.reduce(logs[:, None] + matrix)
        return logs

    def _path(self, symbols: Numbers) -> Path:
        matrices, pairings = self._shortened(symbols[1:], _best_product)
        logs = self._log_start + self._log_emissions[symbols[0]]
        every = np.arange(len(logs))
        pointers = []
        for matrix in matrices:
            scores = logs[:, None] + matrix
            pointers.append(scores.argmax(0))
            logs = scores[pointers[-1], every]
        backwards = [logs.argmax()]
        for best_before in reversed(pointers):
            backwards.append(best_before[backwards[-1]])
        states = np.array(backwards[::-1])
        # Given the states at both ends of a pair, the best one between them depends on nothing else.
        for halves, left, right in reversed(pairings):
            ends = states[: len(left) + 1]
            states = np.empty(2 * len(left) + 1, dtype=np.intp)
            states[::2] = ends
            states[1::2] = (halves[left, ends[:-1]] + halves[right, :, ends[1:]]).argmax(1)
        return Path(tuple(states[: len(symbols)].tolist()), float(logs.max()))

    def _shortened(
        self, symbols: Numbers, product: Callable[[Array, Array], Array]
    ) -> tuple[Iterator[Array], list[_Pairing]]:
        """Fewer matrices with the same product as those of the symbols, and how they were paired."""
        size = len(self.start)
        if len(symbols) < SHORTEST_PAIRED or self._alphabet * size**2 > MOST_PAIRED_CELLS:
            return (self._log_transitions + self._log_emissions[symbol] for symbol in symbols.tolist()), []
        matrices = self._log_transitions + self._log_emissions[:, None, :]
        pairings = []
        while len(symbols) >= SHORTEST_PAIRED:
            if len(symbols) % 2:
                symbols = np.append(symbols, len(matrices))
                matrices = np.concatenate([matrices, log(np.eye(size))[None]])
            left, right = symbols[::2], symbols[1::2]
            pairs, shorter = _distinct(left * len(matrices) + right, len(matrices) ** 2)
            cells = len(pairs) * size**2
            if cells > MOST_PAIRED_CELLS or cells * size > len(left) * (CELLS_PER_STEP + size**2):
                break
            pairings.append(_Pairing(matrices, left, right))
            blocks = np.array_split(pairs, min(len(pairs), 1 + cells // CELLS_PER_BLOCK))
            count = len(matrices)
            matrices = np.concatenate([product(matrices[b // count], matrices[b % count]) for b in blocks])
            symbols = shorter
        return (matrices[symbol] for symbol in symbols.tolist()), pairings


def recognise(log_likelihoods: Sequence[float], priors: Sequence[float]) -> Array:
    """The posterior of each model. It is NaN if none of them can give the sequence."""
    return distribution(log(priors) + log_likelihoods)


def _distinct(numbers: Numbers, bound: int) -> tuple[Numbers, Numbers]:
    """The different numbers, and the place of each number among them."""
    if bound > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    present = np.bincount(numbers) > 0
    return np.flatnonzero(present), (present.cumsum() - 1)[numbers]


def _product(left: Array, right: Array, plus: np.ufunc) -> Array:
    """Matrix products of logarithms, pair by pair."""
    # With the pairs on the last axis, NumPy's inner loop is long.
    left, right = left.transpose(1, 2, 0).copy(), right.transpose(1, 2, 0).copy()
    result: Array = left[:, 0, None] + right[0]
    for between in range(1, len(right)):
        plus(result, left[:, between, None] + right[between], out=result)
    return result.transpose(2, 0, 1).copy()


def _best_product(left: Array, right: Array) -> Array:
    return _product(left, right, np.maximum)


def _total_product(left: Array, right: Array) -> Array:
    """Ordinary products of scaled matrices are far quicker, so logarithms redo only the doubtful ones."""
    row_scale, column_scale = peak(left, 2), peak(right, 1)
    scaled = np.exp(left - row_scale) @ np.exp(right - column_scale)
    result = log(scaled) + row_scale + column_scale
    small = scaled < SAFE_TOTAL
    if small.any():
        reachable = np.isfinite(left).astype(float) @ np.isfinite(right).astype(float) > 0
        doubtful = (small & reachable).any((1, 2))
        result[doubtful] = _product(left[doubtful], right[doubtful], np.logaddexp)
    return result
