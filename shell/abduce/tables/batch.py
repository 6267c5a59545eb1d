"""Runs each row of a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from abduce.cases.answers import has_today
from abduce.engine.case import Case
from abduce.engine.evaluation import Notice
from abduce.engine.fast.answer_columns import ABSENT, AnswerColumn, belief_in
from abduce.engine.fast.column_advice import Gaps
from abduce.engine.fast.columns import ColumnPlan, chunk_rows, column_plan
from abduce.engine.inquiry import Inquiry, ProgramCache, with_today
from abduce.engine.results import advice_gaps, tie_in
from abduce.errors import AbduceError, AnswerError
from abduce.maths.groups import Column, as_index, groups
from abduce.model.beliefs import State
from abduce.model.domains import Answer
from abduce.model.instances import declared_name, implied_counts
from abduce.model.model import first_instance
from abduce.tables.cells import Cells, Memory, read_column
from abduce.tables.layout import layout_of
from abduce.tables.nesting import Nesting
from abduce.tables.relative_dates import read_on_their_days
from abduce.tables.results import ASSUMED, NOTICES, GoalColumns, blank
from abduce.tables.shapes import Populations, answers_for, by_instances, case_in, naming_marks

# Fewer rows with the same instances are quicker to run singly than to make a plan for.
FEWEST_FOR_A_PLAN = 6
# Rows with different instances have different plans, so a chunk has enough for so many.
_PLANS_IN_A_CHUNK = 8
PASSED_OVER = "it is the total of rows above it, and no case."


class Refusal(NamedTuple):
    # Empty if the row as a whole is at fault.
    column: str
    reason: str

    def __str__(self) -> str:
        return f"column `{self.column}`: {self.reason}" if self.column else self.reason

    def in_row(self, number: int) -> str:
        return self.at(f"row {number}")

    def at(self, place: str) -> str:
        return f"{place}{',' if self.column else ':'} {self}"


class Chunk(NamedTuple):
    """Some rows of a table, numbered from 0, with what became of them."""

    size: int
    answers: dict[str, AnswerColumn]
    results: dict[str, Column]
    refusals: dict[int, list[Refusal]]
    # The rows that are no cases, but add up others.
    totals: list[int]

    def case(self, row: int) -> dict[str, Answer | None]:
        return case_in(self.answers, row)

    def unanswered(self) -> list[int]:
        """The rows that were run with no answer at all, as a footnote under a table is."""
        is_blank = np.ones(self.size, bool)
        for column in self.answers.values():
            is_blank &= column.codes == ABSENT
        is_blank[self.totals] = False
        return [row for row in np.flatnonzero(is_blank).tolist() if row not in self.refusals]

    def complaints(self, rows_before: int) -> Iterator[str]:
        for row in sorted(self.refusals):
            yield from (refusal.in_row(rows_before + row + 1) for refusal in self.refusals[row])


class Batch:
    """A knowledge base, made ready for the rows under one header."""

    def __init__(
        self, programs: ProgramCache, nesting: Nesting, goals: tuple[str, ...], beliefs: bool
    ) -> None:
        self.programs, self.model, self.goals = programs, programs.model, goals
        self.layout = layout_of(self.model, nesting.full_header, goals, nesting.counts)
        self.goal_columns = [GoalColumns(self.model, path, beliefs) for path in self.layout.results]
        self.types = {name: kind for goal in self.goal_columns for name, kind in goal.types.items()}
        for name in (NOTICES, ASSUMED) if self.model.can_assume else (NOTICES,):
            if name in self.types:
                raise AbduceError(
                    f"a goal cannot be called `{name}` here: that column of the results is taken"
                )
            self.types[name] = str
        # Fixed now, so that a table does not change its day at midnight.
        self.today = with_today(self.model, {})
        width = 3 * len(self.layout.answers) + 2 * len(self.types)
        self.chunk_rows = chunk_rows(width, _PLANS_IN_A_CHUNK)
        self._memory: Memory = {}

    def read(self, columns: Mapping[int, Cells], size: int, marks: Mapping[int, str | None] = {}) -> Chunk:
        """The answers, with no results yet. The columns and their decimal marks are by position."""
        chunk = Chunk(size, {}, {}, defaultdict(list), [])
        layout, model = self.layout, self.model
        today = "today" if has_today(model) else None
        # Other dates may go by it.
        for path, position in sorted(layout.answers.items(), key=lambda each: each[0] != today):
            certainties = columns[layout.certainties[path]] if path in layout.certainties else None
            variable = model.variables[declared_name(path)]
            cells, mark, bad_days = columns[position], marks.get(position), dict[int, str]()
            read = partial(read_column, variable, signed=model.signed, decimal_mark=mark, memory=self._memory)
            column, reasons = read(cells, certainties)
            if variable.type.is_date and today in chunk.answers and (column.answers or reasons):
                days = np.broadcast_to(chunk.answers["today"].belief().value, size)
                if dated := read_on_their_days(variable, cells, days):
                    cells, bad_days = dated
                    column, reasons = read(cells, certainties)
            # A cell that can be read by itself is refused only for its certainty.
            bad_cells = bad_days | (read(cells, None)[1] if reasons else {})
            for row, reason in (reasons | bad_days).items():
                culprit = position if row in bad_cells else layout.certainties[path]
                chunk.refusals[row].append(Refusal(layout.header[culprit].strip(), reason))
            chunk.answers[path] = column
        return chunk

    def blank_results(self, size: int) -> dict[str, Column]:
        return {name: blank(kind, size) for name, kind in self.types.items()}

    def run(self, chunk: Chunk, into: Mapping[str, Column] | None = None) -> None:
        """Fills in the results, which may be a stretch of longer columns."""
        results, size = chunk.results, chunk.size
        results.update(into or self.blank_results(size))
        is_case = np.ones(size, bool)
        is_case[[*chunk.refusals, *chunk.totals]] = False
        shapes = by_instances(self.model, chunk.answers, self.goals, np.flatnonzero(is_case))
        for populations, rows in shapes.items():
            plan = None if populations is None else self._plan_for(populations, len(rows))
            if plan is None:
                self._run_singly(chunk, rows, self.goal_columns)
                continue
            implied = {**self.today, **implied_counts(populations or ())}
            for part in np.array_split(rows, -(-len(rows) // chunk_rows(plan.width))):
                answers = answers_for(self.model, chunk.answers, part, plan.questions, implied)
                self._run_columns(chunk, plan, answers, part)
        if refused := [*chunk.refusals, *chunk.totals]:
            for name, kind in self.types.items():
                results[name][refused] = blank(kind, 1)
            reasons = [" ".join(map(str, each)) for each in chunk.refusals.values()]
            results[NOTICES][refused] = reasons + [PASSED_OVER] * len(chunk.totals)

    def _plan_for(self, populations: Populations, size: int) -> ColumnPlan | None:
        if size >= (FEWEST_FOR_A_PLAN if populations else 1):
            # A single run gives the reason for each row that is refused.
            with suppress(AnswerError):
                plan = column_plan(self.programs, self.goals, populations)
                self._check_columns_for(plan.goals if plan else ())
                return plan
        return None

    def _run_columns(
        self, chunk: Chunk, plan: ColumnPlan, answers: Mapping[str, AnswerColumn], rows: Column
    ) -> None:
        state, suspects, gaps, assumed = plan.run(answers, len(rows))
        if self.model.requirements and "today" in answers and has_today(self.model):
            # The ranges of dates are then judged by the local date.
            suspects |= np.isnan(answers["today"].belief().value)
        place = as_index(rows)
        for goal in self.goal_columns:
            if goal.path in plan.program.model.variables:
                for name, column in goal.of_columns(state, len(rows)).items():
                    chunk.results[name][place] = column
                self._note_ties(chunk, goal, state, rows)
        for gap in gaps:
            self._note_gaps(chunk, gap, rows, suspects)
        for names, among in assumed:
            chunk.results[ASSUMED][rows[among]] = ", ".join(names)
        self._run_singly(chunk, rows[suspects], ())

    def _by_names(self, chunk: Chunk, rows: Column, kinds: Column, is_named: Column) -> Iterator[Column]:
        """The rows of each kind. Where a notice may call instances by name, those are the same too."""
        is_named = is_named & bool(self.model.namers)
        yield from groups(rows[~is_named], [kinds[~is_named]])
        if len(named := rows[is_named]):
            yield from groups(named, [kinds[is_named], *naming_marks(self.model, chunk.answers, named)])

    def _note_ties(self, chunk: Chunk, goal: GoalColumns, state: State, rows: Column) -> None:
        for tied in goal.ties(state, len(rows)):
            belief, is_named = belief_in(state[goal.path], tied[0]), np.full(len(tied), "[" in goal.path)
            for alike in self._by_names(chunk, rows[tied], 0 * tied, is_named):
                case = self._idle_case(chunk, alike[0])
                case.state[goal.path] = belief
                _add_notices(chunk, alike, filter(None, [tie_in(case, goal.path)]))

    def _note_gaps(self, chunk: Chunk, gaps: Gaps, rows: Column, suspects: Column) -> None:
        clear = ~suspects[gaps.rows]
        kinds, is_named = gaps.kinds[clear], gaps.may_name_instances[clear]
        for alike in self._by_names(chunk, rows[gaps.rows[clear]], kinds, is_named):
            _add_notices(chunk, alike, advice_gaps(self._idle_case(chunk, alike[0]), gaps.goal))

    def _idle_case(self, chunk: Chunk, row: int) -> Case:
        return Inquiry(self.programs, self._case(chunk, row), self.goals, is_checked=True).idle_case

    def _run_singly(self, chunk: Chunk, rows: Column, goals: Iterable[GoalColumns]) -> None:
        """Once for each distinct row. It gives the notices and the assumptions, and these goals' results."""
        for alike in groups(
            rows, (mark for each in chunk.answers.values() for mark in each.take(rows).marks())
        ):
            try:
                inquiry = self.inquiry(chunk, alike[0])
                self._check_columns_for(inquiry.goals)
            except AnswerError as error:
                chunk.refusals.update(
                    (row, list(map(self._refusal, error.refusals))) for row in alike.tolist()
                )
                continue
            chunk.results[NOTICES][alike] = _worded(inquiry.notices())
            if self.model.can_assume:
                chunk.results[ASSUMED][alike] = ", ".join(inquiry.assumptions()) or None
            for goal in goals:
                for name, cell in goal.of_case(inquiry.case).items():
                    chunk.results[name][alike] = cell

    def _refusal(self, error: AnswerError) -> Refusal:
        position = self.layout.answers.get(error.name or "")
        return Refusal("" if position is None else self.layout.header[position].strip(), str(error))

    def _check_columns_for(self, goals: Iterable[str]) -> None:
        """A pipe cannot be searched beforehand for its highest number of instances."""
        for goal in goals:
            if goal not in self.types:
                raise AnswerError(f"the results have no column for {goal}. Add an empty column of that name.")

    def questions(self) -> list[str]:
        """Those that the goals could need, whether or not the table has them."""
        model, goals = self.model, set(map(declared_name, self.goals))
        paths = [first_instance(model.contexts, name) for name in model.contexts]
        inquiry = Inquiry(self.programs, {}, self.goals, mentioned=paths)
        methods = [
            inquiry.program.methods[key] for key in inquiry.program.order([*inquiry.gates, *inquiry.goals])
        ]
        needed = {method.variable.declared_name for method in methods} - goals
        return [name for name, each in model.variables.items() if name in needed and each.role == "ask"]

    def _case(self, chunk: Chunk, row: int) -> dict[str, Answer | None]:
        return {**self.today, **chunk.case(row)}

    def inquiry(self, chunk: Chunk, row: int) -> Inquiry:
        return Inquiry(self.programs, self._case(chunk, row), self.goals)


def _add_notices(chunk: Chunk, rows: Column, notices: Iterable[Notice]) -> None:
    if words := _worded(notices):
        column = chunk.results[NOTICES]
        has_some = column[rows].astype(bool)
        column[rows[has_some]] += f"; {words}"
        column[rows[~has_some]] = words


def _worded(notices: Iterable[Notice]) -> str | None:
    return "; ".join(f"{notice.kind}: {notice.message}" for notice in notices) or None
