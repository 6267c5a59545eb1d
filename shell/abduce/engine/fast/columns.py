"""Runs many cases at once: the same methods as for one case, on NumPy columns.

A table of rules goes through its index, and only the cases that this leaves open meet every rule.

The rows that may have a notice are *suspects*, and are run singly for its words. A row too many costs time.
A row too few would lose a notice, so test_batch_equals_runs.py has a table for each place that makes one.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from abduce.engine.assumptions import Assumption, assumption_finder
from abduce.engine.compiler import Amount, Compiler, apply
from abduce.engine.fast.lookup import in_slots, pattern_of
from abduce.engine.fast.rule_index import BLOCK, UNCLEAR, Axis, NumberLine, RuleIndex, Truth
from abduce.engine.inquiry import ProgramCache
from abduce.engine.method import Asked, Method, NoticeMask, RuleMethod
from abduce.engine.program import Program, finder_of
from abduce.engine.results import shown_in
from abduce.maths.columns import COLUMNS
from abduce.maths.operations import FLOATS, Mask, Num
from abduce.model.beliefs import (
    ANSWERED,
    VACANT,
    Belief,
    Degrees,
    Quantity,
    State,
    choose,
    weights_of,
)
from abduce.model.domains import Answer
from abduce.model.formulas import Call, Expression
from abduce.model.keys import reach_key
from abduce.model.rules import Conclusion
from abduce.model.variables import Variable

# Where the state keeps the rows in which a calculation had all its numbers, and still gave none.
FAULTS = "°faults"


class WatchfulCompiler(Compiler):
    def amount(self, expression: Expression) -> Amount:
        if not (isinstance(expression, Call) and expression.is_of_amounts):
            return super().amount(expression)
        ops, function, parts = self.ops, expression.function, list(map(self.amount, expression.operands))

        def amount(state: State) -> Quantity:
            operands = [part(state) for part in parts]
            result = apply(ops, function, operands)
            if ops.any(faulty := ops.isnan(result.value)):
                for operand in operands:
                    faulty = faulty & ops.isfinite(operand.value)
                state[FAULTS] = state.get(FAULTS, False) | faulty
            return result

        return amount


def suspector(method: Method, compiler: Compiler) -> NoticeMask | None:
    own = method.notice_mask(compiler)
    is_held_back = method.holding_back(compiler) if isinstance(method, RuleMethod) else None
    if is_held_back is None:
        return own
    return lambda state, belief: is_held_back(state) | (own(state, belief) if own else False)


Column: TypeAlias = np.ndarray[Any, Any]
# A belief, and the cases that may have a notice about it.
Step: TypeAlias = Callable[[State], tuple[Belief, Mask]]

_NO_RULE, _OPEN = -1, -2


def step_for(method: Method, compiler: Compiler) -> Step:
    find, suspect = finder_of(method, compiler), suspector(method, compiler)
    return lambda state: (belief := find(state), suspect(state, belief) if suspect else False)


class _Spread(Sequence[Column]):
    """A column for each value, made only when it is read. There may be thousands of values."""

    def __init__(self, rows: Sequence[Sequence[float]], codes: Column) -> None:
        self._rows, self._codes = rows, codes
        self._columns: dict[int, Column] = {}

    def __len__(self) -> int:
        return len(self._rows[0])

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        if at not in self._columns:
            self._columns[at] = np.array([row[at] for row in self._rows]).take(self._codes)
        return self._columns[at]


@dataclass(slots=True)
class CodedDegrees(Degrees):
    """A column of answers, in which each case has one of a few beliefs."""

    beliefs: Sequence[Degrees] = ()
    codes: Any = None

    @classmethod
    def of(cls, beliefs: Sequence[Any], codes: Column, origin: Column) -> "CodedDegrees":
        pro, con, weights = (
            _Spread([getattr(each, side) for each in beliefs], codes) for side in ("pro", "con", "weights")
        )
        return cls(pro, con, origin, weights, beliefs=beliefs, codes=codes)


def _cells(axis: Axis, belief: Any) -> Column:
    """What `Axis.cell_of` gives for each case."""
    if isinstance(axis, NumberLine):
        cells = np.take(axis.cells, np.searchsorted(axis.edges, belief.value, side="right"))
        return np.where((belief.cf == 1) & (belief.value == belief.value), cells, UNCLEAR)
    if isinstance(axis, Truth):
        pro, con = belief.pro[axis.position], belief.con[axis.position]
        return np.where((abs(pro) == 1) & (con == -pro), pro > 0, UNCLEAR)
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


def _in_rows(value: Any, rows: Column) -> Any:
    if isinstance(value, CodedDegrees):
        value = Degrees(list(value.pro), list(value.con), value.origin, list(value.weights or ()) or None)
    if isinstance(value, np.ndarray) and value.ndim:
        return value[rows]
    if isinstance(value, list | tuple):
        return [_in_rows(each, rows) for each in value]
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{each.name: _in_rows(getattr(value, each.name), rows) for each in fields(value)}
        )
    return value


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
            part = {key: _in_rows(state[key], rows) for key in self._method.reads} | {FAULTS: False}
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


# Longer columns fall out of the processor's cache, and are no faster.
MAX_CHUNK_ROWS = 16_384
_CHUNK_BYTES = 128 * 2**20
# The code of a row with no answer, and that of a row whose answer is in `numbers`.
ABSENT, IN_BULK = -1, -2
_QUANTITY_FIELDS = ("value", "low", "high", "cf", "origin", "term", "rest", "error")


@dataclass(slots=True)
class AnswerColumn:
    """One variable's answers. Each distinct one is kept once, but for plain numbers, which may all differ."""

    variable: Variable
    # None is an explicit unknown.
    answers: list[Answer | None]
    # For each row, a position in `answers`, ABSENT or IN_BULK.
    codes: Column
    # The numbers with their cfs, or for a yes/no variable only the cfs. They are 0 in other rows.
    numbers: Column
    cfs: Column

    def answer_in(self, row: int) -> Answer | None:
        code = self.codes[row]
        if code != IN_BULK:
            return None if code == ABSENT else self.answers[int(code)]
        return self.variable.type.from_number(float(self.numbers[row]), float(self.cfs[row]))

    def belief(self) -> Any:
        """It is VACANT in the rows that have no answer."""
        variable, codes, cfs = self.variable, self.codes, self.cfs
        in_bulk: Mask = codes == IN_BULK
        type_ = variable.type
        bulk = type_.from_numbers(self.numbers, cfs) if type_.reads_numbers or type_.is_moment else None
        if bulk and in_bulk.all():
            return bulk
        nothing = type_.unknown(len(variable.values), VACANT)
        beliefs: list[Any] = [type_.belief(variable, each) if each else nothing for each in self.answers]
        beliefs += [nothing, nothing]

        def spread(entries: Sequence[Any]) -> Column:
            return np.array(entries).T.take(codes, axis=-1)

        if variable.type.is_quantity:
            coded = Quantity(
                *(spread([getattr(each, field) for each in beliefs]) for field in _QUANTITY_FIELDS)
            )
            return choose(COLUMNS, in_bulk, bulk, coded)
        origin = np.where(in_bulk, ANSWERED, spread([each.origin for each in beliefs]))
        if variable.type.is_condition:
            pro = spread([each.pro[0] for each in beliefs]) + cfs
            return Degrees([pro], [0.0 - pro], origin)
        return CodedDegrees.of(beliefs, codes, origin)


def belief_in(belief: Any, row: int) -> Belief:
    """One row of a column of beliefs."""

    def cell(column: Any) -> Any:
        return column[row].item() if np.ndim(column) else np.asarray(column).item()

    if isinstance(belief, Quantity):
        return Quantity(*(cell(getattr(belief, field)) for field in _QUANTITY_FIELDS))
    weights = None if belief.weights is None else list(map(cell, belief.weights))
    pro, con = list(map(cell, belief.pro)), list(map(cell, belief.con))
    return Degrees(pro, con, cell(belief.origin), weights, cell(belief.probable))


class _Step(NamedTuple):
    method: Method
    find: Step
    # The beliefs that nothing reads after this step.
    spent: list[str]


class ColumnPlan:
    def __init__(self, program: Program, goals: tuple[str, ...]) -> None:
        self._goals, self._model = goals, program.model
        # Only a known goal's advice may show the goal, so that is never a gap.
        self._shown = [
            name for goal in goals for name in shown_in(program.model.variables[goal].advice) if name != goal
        ]
        results = (*goals, *self._shown)
        self._assumptions = assumption_finder(program, results)
        kept = dict.fromkeys([*results, *self._assumptions.reads])
        depth_first = [program.methods[key] for key in program.order(kept)]
        # A table runs at the speed of its memory, so it takes the order that keeps fewer columns alive.
        orders = [_with_spent(methods, kept) for methods in (depth_first, _in_layers(depth_first))]
        order = min(orders, key=_peak_width)
        self.width = _peak_width(order)
        self.steps = {
            method.key: _Step(method, _step(method, program.compiler), spent) for method, spent in order
        }
        # Only results, networks and exceptions look at weights.
        self._weightless = {
            key
            for key, step in self.steps.items()
            if step.method.values and not (key in kept or self._model.tables or reach_key(key) in self.steps)
        }

    def run(self, answers: Mapping[str, AnswerColumn]) -> tuple[State, list[Assumption], Mask]:
        """The goals' beliefs, what they assume, and the rows of which only a single run can tell the rest."""
        state: State = {FAULTS: False}
        suspects: Mask = False
        with np.errstate(all="ignore"):
            for key, (method, find, spent) in self.steps.items():
                column = answers.get(method.variable.name) if method.answerable else None
                given: Any = column and method.answered(column.belief())
                has_nothing_else = isinstance(method, Asked) and not method.variable.default
                if given and (has_nothing_else or np.all(given.origin == ANSWERED)):
                    state[key] = given
                else:
                    (found, suspect), answered = find(state), given is not None and given.origin == ANSWERED
                    if suspect is not False:
                        suspects = suspects | (suspect & np.logical_not(answered))
                    state[key] = choose(COLUMNS, answered, given, found) if given else found
                if key in self._weightless:
                    state[key] = replace(state[key], weights=None)
                for each in spent:
                    del state[each]
            suspects = suspects | state[FAULTS]
            assumptions, doubts = self._assumptions.find(state, dict.fromkeys(self._goals, True))
        for name in self._shown:
            # The advice may have a gap, or rest on an assumption of its own.
            has_value = self._model.variables[name].type.is_known(COLUMNS, state[name], self._model.threshold)
            suspects = suspects | np.logical_not(has_value) | doubts.get(name, False)
        return state, assumptions, suspects


def _step(method: Method, compiler: Compiler) -> Step:
    if isinstance(method, RuleMethod) and (index := method.index_once_used(MAX_CHUNK_ROWS)):
        return ColumnLookup(method, index, compiler)
    return step_for(method, compiler)


_Order: TypeAlias = list[tuple[Method, list[str]]]


def _in_layers(methods: list[Method]) -> list[Method]:
    """By how far each is from the answers."""
    layers: dict[str, int] = {}
    for method in methods:
        layers[method.key] = 1 + max((layers.get(key, 0) for key in method.reads), default=0)
    return sorted(methods, key=lambda method: layers[method.key])


def _with_spent(methods: list[Method], kept: Container[str]) -> _Order:
    """Each method with the beliefs that nothing reads after it."""
    spent: dict[str, list[str]] = {method.key: [] for method in methods}
    for key, reader in {key: method.key for method in methods for key in method.reads}.items():
        if key in spent and key not in kept:
            spent[reader].append(key)
    return [(method, spent[method.key]) for method in methods]


def _peak_width(order: _Order) -> int:
    """About how many columns are alive at once."""
    widths = {method.key: _width(method) for method, _ in order}
    alive = peak = 0
    for method, spent in order:
        alive += widths[method.key]
        rules = len(method.clauses) if isinstance(method, RuleMethod) else 1
        peak = max(peak, alive + 4 * rules)
        alive -= sum(widths[key] for key in spent)
    return peak


def _width(method: Method) -> int:
    return 3 * len(method.values) + 2 if method.values else len(_QUANTITY_FIELDS)


def chunk_rows(width: int) -> int:
    """How many rows to take at a time, when each has this many numbers."""
    return max(16, min(MAX_CHUNK_ROWS, _CHUNK_BYTES // (8 * max(1, width))))


_programs: WeakKeyDictionary[ProgramCache, Program] = WeakKeyDictionary()


def column_plan(programs: ProgramCache, goals: tuple[str, ...]) -> ColumnPlan | None:
    """None if the goals need contexts, or a type or a calculus that runs one case at a time."""
    if programs.model.contexts:
        return None
    if programs not in _programs:
        program = Program(programs.model, programs.calculi, COLUMNS)
        program.compiler = WatchfulCompiler(programs.model, COLUMNS)
        _programs[programs] = program
    program = _programs[programs]
    shown = [name for goal in goals for name in shown_in(programs.model.variables[goal].advice)]
    needed = (program.methods[key].variable for key in program.order([*goals, *shown]))
    if not all(each.type.runs_on_columns and each.combination.runs_on_columns for each in needed):
        return None
    plan: ColumnPlan = program.derived(ColumnPlan, goals)
    return plan
