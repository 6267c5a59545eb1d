"""Finds a few short rules: each round adds those that best mend the errors so far, and refits them all."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from abduce.authoring.learning.columns import Array
from abduce.authoring.learning.fitting import MAX_CF, SHARPNESS, SHRINKAGE, Evidence, cf_of
from abduce.authoring.learning.levels import Levels

MAX_CONDITIONS = 3
_MAX_ROUNDS = 12
_STARTS = 3
# The least part of the way from its value's usual share to certainty that a rule must go.
_LEAST_LIFT = 0.1
# The weights at which a new rule is tried.
_TRIAL_WEIGHTS = np.array([0.15, 0.4, 1.0, 2.0])
# What a condition must gain in log likelihood, for each unit of ln(cases): more cases, more chance patterns.
_PRICE = 0.2
# And for each unit of loss that is left: in a large noisy table a pattern can be real and not worth a rule.
_PRICE_PER_LOSS = 0.0005
# The part of that price which each further value in a condition must gain.
_VALUE_SHARE = 0.5


class Criterion(NamedTuple):
    """A condition: that a column, given by its position, is at one of these levels, or at none of them."""

    column: int
    levels: tuple[int, ...]
    negated: bool


class Candidate(NamedTuple):
    criteria: tuple[Criterion, ...]
    # The position of the goal's value that it speaks for.
    value: int


class LearntRule(NamedTuple):
    criteria: tuple[Criterion, ...]
    value: int
    cf: float
    # How many cases meet its conditions, and how many of those have its value.
    covered: int
    right: int


def find_rules(columns: Sequence[Levels], labels: Array, size: int, most: int) -> list[LearntRule]:
    """At most `most` rules, for labels from 0 to below `size`."""
    return _Search(columns, labels, size).run(most) if columns else []


def find_default(columns: Sequence[Levels], labels: Array, rules: Sequence[LearntRule]) -> LearntRule | None:
    """What to assume when no rule fires, if that is so of more than a few cases. Its cf is its lead there."""
    fired = np.any([_premise(columns, rule.criteria) > 0 for rule in rules], axis=0)
    counts = np.bincount(labels[~fired], minlength=2)
    if (left := int(counts.sum())) < max(3, len(labels) / 100):
        return None
    second, first = sorted(counts.tolist())[-2:]
    return LearntRule((), int(counts.argmax()), _rounded((first - second) / (left + 2)), left, first)


def _premise(columns: Sequence[Levels], criteria: Sequence[Criterion]) -> Array:
    premise: Array = np.min(
        [columns[each.column].degrees(each.levels, each.negated) for each in criteria], axis=0
    )
    return premise


def _rounded(cf: float) -> float:
    return min(MAX_CF, max(0.01, round(cf, 2)))


class _Search:
    def __init__(self, columns: Sequence[Levels], labels: Array, size: int) -> None:
        self.columns, self.labels, self.size = columns, labels, size
        self.sizes = np.array([len(column.names) for column in columns])
        self.is_number = np.array([bool(column.ramps) for column in columns])
        codes, width = np.column_stack([column.codes for column in columns]), self.sizes.max()
        cases, positions = np.nonzero(codes >= 0)
        self.is_at_level = csr_array(
            (np.ones(len(cases)), (cases, positions * width + codes[cases, positions])),
            shape=(len(labels), len(columns) * width),
        )
        levels, last = np.arange(width), self.sizes[:, None] - 1
        # `not medium` would join the two ends of a number, so only a band at an end is negated.
        deniable = (levels <= last) & (~self.is_number[:, None] | (levels == 0) | (levels == last))
        self.nameable = np.array([levels <= last, deniable])[..., None]
        self.price = 0.0
        self._premise = cache(partial(_premise, columns))

    def run(self, most: int) -> list[LearntRule]:
        rules: dict[Candidate, float] = {}
        tried: set[Candidate] = set()
        for _ in range(_MAX_ROUNDS):
            probabilities = self._evidence(rules).probabilities(np.array([*rules.values()]))
            loss = -np.log(probabilities[self.labels, np.arange(len(self.labels))]).sum()
            self.price = _PRICE * math.log(len(self.labels)) + _PRICE_PER_LOSS * loss
            offers = (self._offer(value, probabilities[value], tried) for value in range(self.size))
            new = {rule: weight for offer in offers for rule, weight in offer.items()}
            if not new:
                break
            tried |= new.keys()
            rules = self._pruned(rules | new, most)
        return [self._learnt(rule, weight) for rule, weight in rules.items()]

    def _evidence(self, rules: dict[Candidate, float]) -> Evidence:
        premises = [self._premise(rule.criteria) for rule in rules]
        return Evidence(premises, [rule.value for rule in rules], self.labels, self.size)

    def _cost(self, criteria: Sequence[Criterion]) -> float:
        return self.price * sum(1 + _VALUE_SHARE * (len(criterion.levels) - 1) for criterion in criteria)

    def _offer(self, value: int, probabilities: Array, tried: set[Candidate]) -> dict[Candidate, float]:
        """The best new rule for a value, with a first weight, if one gains more than it costs."""
        steps = SHARPNESS * _TRIAL_WEIGHTS
        # Exactly what each case would gain in log likelihood if a rule of each weight fired for it.
        gains = np.outer(self.labels == value, steps) - np.log1p(np.outer(probabilities, np.expm1(steps)))
        best: dict[Candidate, float] = {}
        record = 0.0
        if (gains.clip(0).sum(axis=0) - SHRINKAGE * _TRIAL_WEIGHTS**2).max() <= self.price:
            return best  # Not even a perfect rule would pay.
        for criteria, cases in self._premises_for(gains):
            net = gains[cases].sum(axis=0) - SHRINKAGE * _TRIAL_WEIGHTS**2 - self._cost(criteria)
            rule = Candidate(criteria, value)
            if net.max() > record and rule not in tried and self._stands_alone(value, cases):
                record, best = net.max(), {rule: _TRIAL_WEIGHTS[net.argmax()]}
        return best

    def _premises_for(self, gains: Array) -> Iterator[tuple[tuple[Criterion, ...], Array]]:
        """Starts from each of the best few columns and narrows down. Gives the cases that are left, too."""
        openers: list[int] = []
        for _ in range(min(_STARTS, len(self.columns))):
            criteria: list[Criterion] = []
            cases = np.arange(len(self.labels))
            while len(cases) and len(criteria) < min(MAX_CONDITIONS, len(self.columns)):
                criteria.append(
                    self._best_criterion(cases, gains, [each.column for each in criteria] or openers)
                )
                cases = cases[self._passes(criteria[-1], cases)]
                yield tuple(sorted(criteria)), cases
            openers.append(criteria[0].column)

    def _stands_alone(self, value: int, cases: Array) -> bool:
        """A rule that only offsets other rules would fit, but would mislead whoever reads it."""
        usual = (self.labels == value).mean()
        needed = min(2 * usual, max(0.5, usual + _LEAST_LIFT * (1 - usual)))
        return bool((self.labels[cases] == value).mean() >= needed)

    def _passes(self, criterion: Criterion, cases: Array) -> Array:
        column = self.columns[criterion.column]
        # The last place is for the code -1, unknown, which never passes.
        by_code = [(level in criterion.levels) != criterion.negated for level in range(len(column.names))]
        passes: Array = np.array([*by_code, False])[column.codes[cases]]
        return passes

    def _best_criterion(self, cases: Array, gains: Array, used: list[int]) -> Criterion:
        sums = (self.is_at_level[cases].T @ gains[cases]).reshape(len(self.columns), -1, gains.shape[1])
        # By negation, column, level and weight: what it gains to name that level.
        naming = np.where(self.nameable, [sums, -sums], -np.inf)
        places = np.argsort(np.argsort(-naming, axis=2), axis=2)
        # A criterion names the best level, and others that pay their way. Past half, its negation is shorter.
        longest = np.where(self.is_number, 1, self.sizes // 2)[:, None, None]
        named = (places == 0) | ((places < longest) & (naming > _VALUE_SHARE * self.price))
        totals = np.where(named, naming - _VALUE_SHARE * self.price, 0).sum(axis=2)
        totals[1] += sums.sum(axis=1)
        totals[:, used] = -np.inf
        negated, column, weight = np.unravel_index(
            (totals - SHRINKAGE * _TRIAL_WEIGHTS**2).argmax(), totals.shape
        )
        levels = np.flatnonzero(named[negated, column, :, weight])
        if negated and 2 * len(levels) == self.sizes[column]:
            # The other half says the same without a `not`.
            levels, negated = np.setdiff1d(np.arange(self.sizes[column]), levels), np.intp(0)
        return Criterion(int(column), tuple(levels.tolist()), bool(negated))

    def _pruned(self, rules: dict[Candidate, float], most: int) -> dict[Candidate, float]:
        """Refits the weights, and drops the rules that no longer pay their way."""
        while rules:
            evidence = self._evidence(rules)
            weights = evidence.fit(np.array([*rules.values()]))
            rules = dict(zip(rules, weights, strict=True))
            surplus = evidence.worth(weights) - [self._cost(rule.criteria) for rule in rules]
            ranked = sorted(zip(surplus, rules, strict=True))
            # Two rules may each be spare only while the other is there, so a value loses one at a time.
            spare = {
                rule.value: rule
                for place, (left, rule) in reversed([*enumerate(ranked)])
                if left <= 0 or place < len(rules) - most
            }
            if not spare:
                break
            for rule in spare.values():
                del rules[rule]
        return rules

    def _learnt(self, rule: Candidate, weight: float) -> LearntRule:
        cases = np.arange(len(self.labels))
        for criterion in rule.criteria:
            cases = cases[self._passes(criterion, cases)]
        cf = _rounded(float(cf_of(np.array(weight))))
        return LearntRule(*rule, cf, len(cases), int((self.labels[cases] == rule.value).sum()))
