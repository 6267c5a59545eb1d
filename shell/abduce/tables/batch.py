"""Runs each row of a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from abduce.cases.answers import has_today
from abduce.engine.assumptions import Assumption
from abduce.engine.case import Case
from abduce.engine.evaluation import Notice
from abduce.engine.fast.columns import (
    ABSENT,
    AnswerColumn,
    Column,
    ColumnPlan,
    belief_in,
    chunk_rows,
    column_plan,
)
from abduce.engine.inquiry import Inquiry, ProgramCache, with_today
from abduce.engine.results import tie_in
from abduce.errors import AbduceError, AnswerError
from abduce.model.domains import Answer
from abduce.model.instances import declared_name
from abduce.model.model import first_instance
from abduce.tables.cells import Cells, read_column
from abduce.tables.layout import layout_of
from abduce.tables.nesting import Nesting
from abduce.tables.relative_dates import move_to_their_days
from abduce.tables.results import ASSUMED, NOTICES, GoalColumns, blank, groups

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
        return {
            path: column.answer_in(row)
            for path, column in self.answers.items()
            if column.codes[row] != ABSENT
        }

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
        self.plan = self._plan_for(goals)
        self.requirement_plan = (
            column_plan(programs, self.model.requirements) if self.model.requirements else None
        )
        # Fixed now, so that a table does not change its day at midnight.
        self.today = with_today(self.model, {})
        width = (self.plan.width if self.plan else 0) + 3 * len(self.layout.answers) + 2 * len(self.types)
        self.chunk_rows = chunk_rows(width)

    def _plan_for(self, goals: Iterable[str]) -> ColumnPlan | None:
        gates = [self.model.gates[goal].variable for goal in self.goals if goal in self.model.gates]
        return column_plan(self.programs, (*gates, *goals))

    def read(self, columns: Mapping[int, Cells], size: int, marks: Mapping[int, str | None] = {}) -> Chunk:
        """The answers, with no results yet. The columns and their decimal marks are by position."""
        chunk = Chunk(size, {}, {}, defaultdict(list), [])
        layout, model = self.layout, self.model
        for path, position in layout.answers.items():
            certainties = columns[layout.certainties[path]] if path in layout.certainties else None
            variable = model.variables[declared_name(path)]
            cells, mark = columns[position], marks.get(position)
            chunk.answers[path], reasons = read_column(variable, cells, certainties, model.signed, mark)
            # A cell that can be read by itself is refused only for its certainty.
            bad_cells = read_column(variable, cells, None, model.signed, mark)[1] if reasons else {}
            for row, reason in reasons.items():
                culprit = position if row in bad_cells else layout.certainties[path]
                chunk.refusals[row].append(Refusal(layout.header[culprit].strip(), reason))
        if has_today(model) and "today" in chunk.answers:
            self._follow_today(chunk, columns)
        return chunk

    def _follow_today(self, chunk: Chunk, columns: Mapping[int, Cells]) -> None:
        for path, position in self.layout.answers.items():
            column, name = chunk.answers[path], self.layout.header[position].strip()
            if column.variable.type.is_date and not column.variable.is_today:
                for row in move_to_their_days(column, columns[position], chunk.answers["today"]):
                    chunk.refusals[row].append(Refusal(name, "by this row's `today`, it is out of range."))

    def blank_results(self, size: int) -> dict[str, Column]:
        return {name: blank(kind, size) for name, kind in self.types.items()}

    def run(self, chunk: Chunk, into: Mapping[str, Column] | None = None) -> None:
        """Fills in the results, which may be a stretch of longer columns."""
        results, size = chunk.results, chunk.size
        results.update(into or self.blank_results(size))
        singly = np.ones(size, bool)
        if self.plan and size:
            singly &= self._run_columns(chunk)
        singly[[*chunk.refusals, *chunk.totals]] = False
        self._run_singly(chunk, np.flatnonzero(singly))
        if refused := [*chunk.refusals, *chunk.totals]:
            for name, kind in self.types.items():
                results[name][refused] = blank(kind, 1)
            reasons = [" ".join(map(str, each)) for each in chunk.refusals.values()]
            results[NOTICES][refused] = reasons + [PASSED_OVER] * len(chunk.totals)

    def _run_columns(self, chunk: Chunk) -> Any:
        """Gives the rows that may have notices which only a single run can put into words."""
        assert self.plan
        answers = self._dated(chunk)
        (state, assumptions, suspects), notices = self.plan.run(answers), chunk.results[NOTICES]
        case = Case(self.programs.instantiate(frozenset())[1], {})
        for goal in self.goal_columns:
            belief, pursued = state[goal.path], goal.pursued(state, chunk.size)
            for name, column in goal.of_columns(state, chunk.size).items():
                chunk.results[name][:] = column
            for rows in filter(len, (tied[pursued[tied]] for tied in goal.ties(belief, chunk.size))):
                case.state[goal.path] = belief_in(belief, rows[0])
                tie = _worded(filter(None, [tie_in(case, goal.path)]))
                notices[rows] = [f"{before}; {tie}" if before else tie for before in notices[rows]]
        everyone = np.arange(chunk.size)
        if assumptions and self.model.gates:
            # What only a goal that does not apply rests on is not assumed.
            pursued = np.array([goal.pursued(state, chunk.size) for goal in self.goal_columns])
            for rows in groups(everyone, pursued):
                plan = self._plan_for(goal.path for goal in compress(self.goal_columns, pursued[:, rows[0]]))
                assert plan
                _name_assumed(chunk, plan.run(answers)[1], rows)
        else:
            _name_assumed(chunk, assumptions, everyone)
        return suspects | self._may_break_requirements(answers)

    def _dated(self, chunk: Chunk) -> dict[str, AnswerColumn]:
        """The answers, with today's date in the rows that give none."""
        answers, zeros = dict(chunk.answers), np.zeros(chunk.size)
        for name, date in self.today.items():
            none = AnswerColumn(self.model.variables[name], [], np.full(chunk.size, ABSENT), zeros, zeros)
            given = answers.get(name, none)
            codes = np.where(given.codes == ABSENT, len(given.answers), given.codes)
            answers[name] = replace(given, answers=[*given.answers, date], codes=codes)
        return answers

    def _may_break_requirements(self, answers: Mapping[str, AnswerColumn]) -> Any:
        if self.requirement_plan is None:
            return bool(self.model.requirements)
        state, _, _ = self.requirement_plan.run(answers)
        return sum(state[name].con[0] > 0 for name in self.model.requirements) > 0

    def _run_singly(self, chunk: Chunk, rows: Column) -> None:
        """Once for each distinct row."""
        if not len(rows):
            return
        parts = [
            part[rows] for each in chunk.answers.values() for part in (each.codes, each.numbers, each.cfs)
        ]
        for alike in groups(rows, np.array([*parts, np.zeros(len(rows))])):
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
            for goal in () if self.plan else self.goal_columns:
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

    def inquiry(self, chunk: Chunk, row: int) -> Inquiry:
        return Inquiry(self.programs, {**self.today, **chunk.case(row)}, self.goals)


def _name_assumed(chunk: Chunk, assumptions: list[Assumption], among: Column) -> None:
    if not assumptions:
        return
    cases = np.array([np.broadcast_to(each.cases, chunk.size) for each in assumptions])
    for rows in groups(among, np.packbits(cases[:, among], axis=0)):
        names = dict.fromkeys(each.variable for each in compress(assumptions, cases[:, rows[0]]))
        chunk.results[ASSUMED][rows] = ", ".join(names) or None


def _worded(notices: Iterable[Notice]) -> str | None:
    return "; ".join(f"{notice.kind}: {notice.message}" for notice in notices) or None
