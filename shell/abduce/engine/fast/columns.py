"""Runs many cases that have the same instances at once: the same methods as for one case, on NumPy columns.

The rows that may have a notice are *suspects*, and are run singly for its words. A row too many costs time.
A row too few would lose a notice, so test_batch_equals_runs.py has a table for each place that makes one.
"""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from abduce.engine.assumptions import assumption_finder
from abduce.engine.compiler import Compiler
from abduce.engine.fast.answer_columns import QUANTITY_FIELDS, AnswerColumn, in_rows
from abduce.engine.fast.column_advice import AdviceColumns, Gaps, is_open
from abduce.engine.fast.column_compiler import FAULTS, RECENT, ColumnCompiler, Step, step_for
from abduce.engine.fast.column_lookup import ColumnLookup
from abduce.engine.fast.column_state import ColumnState
from abduce.engine.inquiry import ProgramCache
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.engine.program import Program
from abduce.engine.results import result_reads
from abduce.maths.columns import COLUMNS
from abduce.maths.groups import Column, groups, rows_of
from abduce.maths.operations import Mask
from abduce.model.beliefs import ANSWERED, Degrees, State, choose
from abduce.model.instances import Population
from abduce.model.keys import REACH, reach_key

# Longer columns fall out of the processor's cache, and are no faster.
MAX_CHUNK_ROWS = 16_384
_CHUNK_BYTES = 128 * 2**20
# The programs for columns that are kept have about this many methods in all.
_MOST_METHODS = 100_000


class _Step(NamedTuple):
    method: Method
    find: Step
    # The beliefs that nothing reads after this step.
    spent: list[str]


class Found(NamedTuple):
    state: State
    # The rows of which only a single run can tell the notices and the assumptions, or the refusal.
    suspects: Column
    gaps: list[Gaps]
    # Some variables of which something is assumed, with the rows in which just those are.
    assumed: list[tuple[list[str], Column]]


class ColumnPlan:
    def __init__(self, program: Program, paths: tuple[tuple[str, ...], tuple[str, ...]]) -> None:
        """The paths are those of the goals, and of the requirements."""
        self.program, model = program, program.model
        self.goals, self._required = paths
        self._gates = {goal: model.gate_of(goal) for goal in self.goals}
        self._advice = [AdviceColumns(program, goal) for goal in self.goals if model.variables[goal].advice]
        results = _results_of(program, self.goals)
        self._assumptions = assumption_finder(program, results)
        for_advice = [key for each in self._advice for key in each.reads]
        kept = dict.fromkeys([*results, *self._assumptions.reads, *for_advice, *self._required])
        depth_first = [program.methods[key] for key in program.order(kept)]
        # A reach that only conditions of goals and of advice read is found just for the rows that need it.
        advice = (each for goal in self.goals for each in model.variables[goal].advice)
        gates = {*self._gates.values(), *(each.gate.variable for each in advice if each.gate)}
        readers = [each for each in depth_first if not (each.key in gates or each.key.endswith(REACH))]
        eager = set(program.order(key for each in readers for key in each.reads if key.endswith(REACH)))
        waiting = [each for each in depth_first if each.key.endswith(REACH) and each.key not in eager]
        self._reaches = {each.key: step_for(each, program.compiler) for each in waiting}
        kept |= dict.fromkeys(key for each in waiting for key in each.reads)
        keys = {method.key for method in depth_first}
        depth_first = [each for each in depth_first if each.key not in self._reaches]
        # A table runs at the speed of its memory, so it takes the order that keeps fewer columns alive.
        orders = [_with_spent(methods, kept) for methods in (depth_first, _in_layers(depth_first))]
        order = min(orders, key=_peak_width)
        self.width = _peak_width(order)
        # Only networks, exceptions and the ranking of a result's values look at weights.
        self._weightless = {
            method.key
            for method in depth_first
            if method.values
            and (method.key not in kept or method.variable.type.is_condition)
            and not (model.tables or reach_key(method.key) in keys)
        }
        compiler = ColumnCompiler(model, self._weightless)
        self.steps = {
            method.key: _Step(method, (_gate_step if method.key in gates else _step)(method, compiler), spent)
            for method, spent in order
        }
        # The variables whose answers it reads.
        self.questions = {method.variable.name for method in depth_first if method.answerable}

    def run(self, answers: Mapping[str, AnswerColumn], size: int) -> Found:
        with np.errstate(all="ignore"):
            state, suspects = self._beliefs(answers)
            for name in self._required:
                suspects = suspects | (state[name].con[0] > 0)
            # Each belief that may be a result, with the rows in which it is, in a single run's order.
            results: list[tuple[str, Mask]] = [(gate, True) for gate in self._gates.values() if gate]
            results += [(goal, is_open(state, gate)) for goal, gate in self._gates.items()]
            gaps, unordered = [], False
            for advice in self._advice:
                shown, gap = advice.find(state, size)
                results += shown
                gaps += [gap] if gap else []
                unordered |= advice.goes_by_strength
            suspects = np.broadcast_to(suspects, size).copy()
            assumed = list(self._assumed(state, results, size)) if self._assumptions.reads else []
        for gap in gaps:
            suspects[gap.rows[gap.is_unclear]] = True
        for names, rows in assumed if unordered else ():
            suspects[rows] |= len(names) > 1
        return Found(state, suspects, gaps, assumed)

    def _beliefs(self, answers: Mapping[str, AnswerColumn]) -> tuple[ColumnState, Mask]:
        state = ColumnState(self.program, self._reaches)
        suspects: Mask = False
        for key, (method, find, spent) in self.steps.items():
            column = answers.get(method.variable.name) if method.answerable else None
            if column and method.variable.type.is_text:
                state[key] = column.texts(find(state)[0])  # type: ignore[arg-type]
                continue
            given: Any = column and method.answered(column.belief())
            has_nothing_else = isinstance(method, Asked) and not method.variable.default
            if given and (has_nothing_else or np.all(given.origin == ANSWERED)):
                state[key] = given
            else:
                (found, suspect), answered = find(state), given is not None and given.origin == ANSWERED
                if suspect is not False:
                    suspects = suspects | (suspect & np.logical_not(answered))
                state[key] = choose(COLUMNS, answered, given, found) if given else found
                state.pop(RECENT, None)
            if key in self._weightless:
                state[key] = replace(state[key], weights=None)
            for each in spent:
                del state[each]
        return state, suspects | state[FAULTS]

    def _assumed(
        self, state: ColumnState, results: list[tuple[str, Mask]], size: int
    ) -> Iterator[tuple[list[str], Column]]:
        """They come in the order in which a single run would find the beliefs that make them."""
        among = rows_of(self._assumptions.may_assume(state), size)
        if not (size := len(among)):
            return
        state, results = state.within(among), [(key, in_rows(cases, among)) for key, cases in results]
        counting: dict[str, Mask] = {}
        for key, cases in results:
            counting[key] = counting.get(key, False) | cases
        found = self._assumptions.find(state, counting).assumptions
        made = [np.broadcast_to(each.cases, size) for each in found]
        counted = [np.broadcast_to(cases, size) for _, cases in results]
        several = sum(made) > 1
        orders: dict[tuple[str, ...], dict[str, int]] = {}
        rows = rows_of(sum(made) > 0, size)
        for alike in groups(rows, (each[rows] for each in (*made, *(several & each for each in counted)))):
            own = list(compress(found, (each[alike[0]] for each in made)))
            if len(own) > 1:
                keys = tuple(key for (key, _), cases in zip(results, counted, strict=True) if cases[alike[0]])
                if keys not in orders:
                    orders[keys] = {key: place for place, key in enumerate(self.program.order(keys))}
                own.sort(key=lambda each: orders[keys][each.key])
            yield list(dict.fromkeys(each.variable for each in own)), among[alike]


def _results_of(program: Program, goals: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key for goal in goals for key in result_reads(program.model, goal)))


def _step(method: Method, compiler: Compiler) -> Step:
    if isinstance(method, RuleMethod) and (index := method.index_once_used(MAX_CHUNK_ROWS)):
        return ColumnLookup(method, index, compiler)
    return step_for(method, compiler)


def _gate_step(method: Method, compiler: Compiler) -> Step:
    """Whether a condition is established or ruled out matters only where it neither holds nor fails."""
    formula: Any = method.variable.formula
    verdict, in_full = compiler.verdict(formula.parts[0].part.negation), step_for(method, compiler)

    def find(state: Any) -> tuple[Degrees, Mask]:
        held, failed, _ = verdict(state)
        degree = 1.0 * held - 1.0 * failed
        if np.ndim(degree) == 0:
            return (Degrees((degree,), (0.0 - degree,)), False) if degree else in_full(state)  # type: ignore[return-value]
        pro, con = degree, 0.0 - degree
        if len(rows := np.flatnonzero(degree == 0)):
            belief: Any = in_full(state.within(rows))[0]
            pro[rows], con[rows] = belief.pro[0], belief.con[0]
        return Degrees((pro,), (con,)), False

    return find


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
    return 3 * len(method.values) + 2 if method.values else len(QUANTITY_FIELDS)


def chunk_rows(width: int, plans: int = 1) -> int:
    """How many rows to take at a time, when each has this many numbers and they go to so many plans."""
    return max(16, min(plans * MAX_CHUNK_ROWS, _CHUNK_BYTES // (8 * max(1, width))))


_programs: WeakKeyDictionary[ProgramCache, dict[frozenset[Population], Any]] = WeakKeyDictionary()


def column_plan(
    programs: ProgramCache, goals: tuple[str, ...], populations: frozenset[Population] = frozenset()
) -> ColumnPlan | None:
    """None if the goals need a type or a calculus that runs one case at a time."""
    kept = _programs.setdefault(programs, {})
    if (entry := kept.get(populations)) is None:
        if sum(len(program.methods) for _, program in list(kept.values())) > _MOST_METHODS:
            kept.clear()
        instances, plain = programs.instantiate(populations)
        program = Program(plain.model, programs.calculi, COLUMNS)
        program.compiler = ColumnCompiler(plain.model)
        entry = kept[populations] = instances, program
    instances, program = entry
    paths = instances.paths_of(goals), instances.paths_of(programs.model.requirements)
    plan: ColumnPlan | None = program.derived(_plan_if_any, paths)
    return plan


def _plan_if_any(program: Program, paths: tuple[tuple[str, ...], tuple[str, ...]]) -> ColumnPlan | None:
    needed = (
        program.methods[key].variable for key in program.order([*_results_of(program, paths[0]), *paths[1]])
    )
    can_run = all(each.type.runs_on_columns and each.combination.runs_on_columns for each in needed)
    return ColumnPlan(program, paths) if can_run else None
