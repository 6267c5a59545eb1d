"""Runs many cases at once: the same methods as for one case, on NumPy columns."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from abduce.engine.assumptions import Assumption, assumption_finder
from abduce.engine.compiler import Compiler
from abduce.engine.fast.column_lookup import CodedDegrees, ColumnLookup, Step, step_for
from abduce.engine.fast.notice_masks import FAULTS, WatchfulCompiler
from abduce.engine.inquiry import ProgramCache
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.engine.program import Program
from abduce.engine.results import shown_in
from abduce.maths.columns import COLUMNS
from abduce.maths.operations import Mask
from abduce.model.beliefs import (
    ANSWERED,
    VACANT,
    Belief,
    Degrees,
    Quantity,
    State,
    choose,
)
from abduce.model.domains import Answer
from abduce.model.keys import reach_key
from abduce.model.variables import Variable

Column: TypeAlias = np.ndarray[Any, Any]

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
        # An unknown goal has no advice, so one that shows only itself has no gap.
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
