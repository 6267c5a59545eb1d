"""Takes columns of cases through a table's index. Only those that this leaves open meet every rule."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from abduce.engine.compiler import Compiler
from abduce.engine.fast.answer_columns import CodedDegrees, TextColumn, in_rows
from abduce.engine.fast.column_compiler import FAULTS, Step, WatchfulCompiler, step_for
from abduce.engine.fast.lookup import in_slots, pattern_of
from abduce.engine.fast.rule_index import BLOCK, UNCLEAR, Axis, NumberLine, RuleIndex, Texts, Truth
from abduce.engine.method import RuleMethod
from abduce.maths.groups import Column
from abduce.maths.operations import FLOATS, Mask, Num
from abduce.model.beliefs import Belief, Degrees, Quantity, State, weights_of
from abduce.model.rules import Conclusion

_NO_RULE, _OPEN = -1, -2


def _cells(axis: Axis, belief: Any) -> Column:
    """What `Axis.cell_of` gives for each case."""
    if isinstance(axis, NumberLine):
        cells = np.take(axis.cells, np.searchsorted(axis.edges, belief.value, side="right"))
        return np.where((belief.cf == 1) & (belief.value == belief.value), cells, UNCLEAR)
    if isinstance(axis, Truth):
        pro, con = belief.pro[axis.position], belief.con[axis.position]
        return np.where((abs(pro) == 1) & (con == -pro), pro > 0, UNCLEAR)
    if isinstance(axis, Texts):
        if not isinstance(belief, TextColumn):
            return np.array(axis.cell_of(belief))
        return np.where(
            belief.is_known, belief.spread(map(axis.cell_at, belief.texts.comparable), int), UNCLEAR
        )
    if isinstance(belief, CodedDegrees):
        return np.asarray(np.take(list(map(axis.cell_of, belief.beliefs)), belief.codes))
    cells, denied = np.array(UNCLEAR), 0
    for position, (pro, con) in enumerate(zip(belief.pro, belief.con, strict=True)):
        cells, denied = np.where((pro == 1) & (con == -1), position, cells), denied + (pro == -1)
    return np.where(denied == axis.size - 1, cells, UNCLEAR)


def _words(sets: Sequence[int], size: int) -> Column:
    """Each set of rules as a row of 64-bit words."""
    width = (size + 63) // 64
    return np.frombuffer(b"".join(each.to_bytes(8 * width, "little") for each in sets), "<u8").reshape(
        -1, width
    )


def _flags(rules: int, size: int) -> Column:
    """Whether each rule is in the set. Two more are not, for `_NO_RULE` and `_OPEN`."""
    return np.unpackbits(_words([rules], size + 2).view(np.uint8), bitorder="little")[: size + 2].astype(bool)


def _numbers_of(belief: Any, compiler: Compiler) -> list[Num]:
    if isinstance(belief, Quantity):
        return [belief.origin, belief.low, belief.high, belief.cf, belief.term, *belief.figure]
    return [belief.origin, *belief.pro, *belief.con, *weights_of(compiler.ops, belief)]


class ColumnLookup:
    def __init__(self, method: RuleMethod, index: RuleIndex, compiler: Compiler) -> None:
        self._method, self._index, self._compiler = method, index, compiler
        self._size = size = len(method.clauses)
        self._failing = [_words(each.failing, min(BLOCK, size - each.first)) for each in index.lookups]
        self._testers = [_flags(each.testers << each.first, size) for each in index.lookups]
        self._unindexed = _flags(index.unindexed, size)
        # Rules whose conclusions have one pattern are dealt with as a group. The last group is for no rule.
        patterns, numbers = zip(*(pattern_of(then) for _, then in method.clauses), strict=True)
        groups = {pattern: place for place, pattern in enumerate(dict.fromkeys(patterns))}
        self._conclusions: list[Conclusion | None] = [*groups, None]
        self._group_of = np.array([*map(groups.__getitem__, patterns), _OPEN, len(groups)])
        self._slots = np.array(list(zip_longest(*numbers, (), (), fillvalue=0.0)))
        self._steps: dict[int, Step] = {}
        # For each group whose conclusion is a constant, whether it is suspect and then its belief's numbers.
        self._constants = np.zeros((len(groups) + 1, 2 + (3 * len(method.values) or 7)))
        self._is_constant = np.zeros(len(groups) + 1, bool)
        self._one_case = WatchfulCompiler(method.model, FLOATS)

    @cached_property
    def _by_every_rule(self) -> Step:
        return step_for(self._method, self._compiler)

    def _deciding(self, cells: Sequence[Column]) -> Column:
        """What `RuleIndex.deciding` gives for each case, with `_OPEN` for None."""
        lookups, rows = self._index.lookups, np.arange(len(cells[0]))
        found = np.full(len(rows), _NO_RULE)
        for first in range(0, self._size, BLOCK):
            size = min(BLOCK, self._size - first)
            failed = np.repeat(~_words([(1 << size) - 1], size), len(rows), axis=0)
            for lookup, failing, own in zip(lookups, self._failing, cells, strict=True):
                if lookup.first == first:
                    failed |= failing.take(own, axis=0)
            has_some = failed != ~np.uint64(0)
            word = ~failed[rows, place := has_some.argmax(axis=1)]
            lowest = word & (~word + np.uint64(1))
            number = first + 64 * place + np.frexp(lowest.astype(float))[1] - 1
            if not self._method.is_ordered:
                has_rival = (word != lowest) | (has_some.sum(axis=1) > 1) | (found != _NO_RULE)
                found[(word != 0) & has_rival] = _OPEN
            found = np.where((word != 0) & (found == _NO_RULE), number, found)
        is_unsure = self._unindexed[found]
        for testers, own in zip(self._testers, cells, strict=True):
            is_unsure |= testers[found] & (own == UNCLEAR)
        return np.where(is_unsure, _OPEN, found)

    def _prepare(self, group: int) -> None:
        alone = self._method.with_only(self._conclusions[group])
        if alone.reads:
            self._steps[group] = step_for(alone, self._compiler)
            return
        belief, suspect = step_for(alone, self._one_case)(state := {FAULTS: False})
        self._constants[group] = [suspect or state[FAULTS], *_numbers_of(belief, self._one_case)]
        self._is_constant[group] = True

    def _calculated(self, groups: Column) -> Iterator[tuple[Step, Column]]:
        """The cases that no constant settles, by the step that they need."""
        rows = np.flatnonzero((groups == _OPEN) | ~self._is_constant[groups])
        rows = rows[np.argsort(groups[rows], kind="stable")]
        for alike in filter(len, np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1)):
            group = groups[alike[0]]
            yield self._by_every_rule if group == _OPEN else self._steps[group], alike

    def __call__(self, state: State) -> tuple[Belief, Mask]:
        cells = np.broadcast_arrays(
            *(_cells(each.axis, state[each.axis.key]) for each in self._index.lookups)
        )
        if not cells[0].ndim or np.mean((rules := self._deciding(cells)) == _OPEN) > 0.5:
            return self._by_every_rule(state)
        groups = self._group_of[rules]
        for group in np.unique(groups[(groups != _OPEN) & ~self._is_constant[groups]]).tolist():
            if group not in self._steps:
                self._prepare(group)
        numbers = self._constants.T.take(groups, axis=1)
        for step, rows in self._calculated(groups):
            part = {key: in_rows(state[key], rows) for key in self._method.reads} | {FAULTS: False}
            belief, suspect = step(part := part | in_slots(each[rules[rows]] for each in self._slots))
            found = [suspect | part[FAULTS], *_numbers_of(belief, self._compiler)]
            for column, own in zip(numbers, found, strict=True):
                column[rows] = own
        suspects, origin, *parts = numbers
        if not (size := len(self._method.values)):
            low, high, cf, term, value, rest, error = parts
            return Quantity(
                value, low, high, cf, origin.astype(int), term.astype(int), rest, error
            ), suspects > 0
        return Degrees(
            parts[:size], parts[size : 2 * size], origin.astype(int), parts[2 * size :]
        ), suspects > 0
