"""Fits the certainties of all the rules together.

A fired rule adds −ln(1 − premise × cf) to its value's weight, and the heaviest value leads. So a set of
rules is a multinomial logistic model, and its cfs can be those that make the labels most likely.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from abduce.authoring.learning.columns import Array

# Log odds for each unit of weight. With 2, a lone cf comes close to its lead in probability over a rival.
SHARPNESS = 2.0
# A learnt rule is never certain, so that other evidence can still outweigh it.
MAX_CF = 0.99
# The price of a squared weight, which keeps a rule with few cases behind it modest.
SHRINKAGE = 0.05


def cf_of(weights: Array) -> Array:
    cfs: Array = -np.expm1(-weights)
    return cfs


class Evidence:
    """Which rules fire for which cases, and how strongly."""

    def __init__(self, premises: Sequence[Array], values: Sequence[int], labels: Array, size: int) -> None:
        fired = [np.flatnonzero(premise) for premise in premises]
        self.rules = np.repeat(np.arange(len(fired)), [len(cases) for cases in fired])
        self.cases = np.concatenate([np.zeros(0, int), *fired])
        self.premises = np.concatenate([np.zeros(0), *map(np.take, premises, fired)])
        self.values = np.array(values, int)[self.rules]
        self.slots = self.values * len(labels) + self.cases
        self.is_right = labels[self.cases] == self.values
        self.shape = size, len(labels)

    def _weigh(self, weights: Array) -> tuple[Array, Array, Array]:
        """The log odds that each firing adds, each value's probability in each case, and the loss."""
        added = -SHARPNESS * np.log1p(-self.premises * cf_of(weights)[self.rules])
        scores = np.bincount(self.slots, added, self.shape[0] * self.shape[1]).reshape(self.shape)
        top = scores.max(axis=0)
        odds = np.exp(scores - top)
        totals = odds.sum(axis=0)
        loss = (np.log(totals) + top).sum() - added[self.is_right].sum()
        return added, odds / totals, loss + SHRINKAGE * (weights @ weights)

    def probabilities(self, weights: Array) -> Array:
        return self._weigh(weights)[1]

    def loss(self, weights: Array) -> tuple[float, Array]:
        """With its gradient."""
        added, probabilities, loss = self._weigh(weights)
        slopes = SHARPNESS * self.premises * np.exp(added / SHARPNESS - weights[self.rules])
        errors = probabilities.take(self.slots) - self.is_right
        return float(loss), np.bincount(self.rules, errors * slopes, len(weights)) + 2 * SHRINKAGE * weights

    def fit(self, start: Array) -> Array:
        bounds = [(0.0, -np.log1p(-MAX_CF))] * len(start)
        found = minimize(self.loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-4})
        weights: Array = found.x
        return weights

    def worth(self, weights: Array) -> Array:
        """How much the loss would rise without each rule, if the others stayed as they are."""
        added, probabilities, _ = self._weigh(weights)
        kept = 1 + probabilities.take(self.slots) * np.expm1(-added)
        rises = np.log(kept) + added * self.is_right
        worth: Array = np.bincount(self.rules, rises, len(weights)) - SHRINKAGE * weights**2
        return worth
