"""Runs each row of a table."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from abduce.api.cells import Cells, is_polars, read_column
from abduce.api.table_layout import layout_of
from abduce.api.table_results import NOTICES, GoalColumns, blank, groups
from abduce.engine.case import Case
from abduce.engine.columns import ABSENT, AnswerColumn, Column, belief_in, chunk_rows, column_plan
from abduce.engine.inquiry import Inquiry
from abduce.engine.methods.base import Notice
from abduce.engine.results import tie_in
from abduce.errors import AbduceError, AnswerError
from abduce.language.instances import declared_name
from abduce.language.model import Answer, lineage

if TYPE_CHECKING:
    from abduce.api.knowledge_base import KnowledgeBase

_REFUSALS_SHOWN = 10


class Refusal(NamedTuple):
    # Empty if the row as a whole is at fault.
    column: str
    reason: str

    def __str__(self) -> str:
        return f"column `{self.column}`: {self.reason}" if self.column else self.reason

    def in_row(self, number: int) -> str:
        return f"row {number}{',' if self.column else ':'} {self}"


class Chunk(NamedTuple):
    """Some rows of a table, numbered from 0, with what became of them."""

    size: int
    answers: dict[str, AnswerColumn]
    results: dict[str, Column]
    refusals: dict[int, list[Refusal]]

    def case(self, row: int) -> dict[str, Answer | None]:
        return {
            path: column.answer_in(row)
            for path, column in self.answers.items()
            if column.codes[row] != ABSENT
        }

    def complaints(self, rows_before: int) -> Iterator[str]:
        for row in sorted(self.refusals):
            yield from (refusal.in_row(rows_before + row + 1) for refusal in self.refusals[row])


class Batch:
    """A knowledge base, made ready for the rows under one header."""

    def __init__(
        self, kb: "KnowledgeBase", header: Sequence[str], goals: tuple[str, ...], beliefs: bool
    ) -> None:
        self.kb, self.goals = kb, goals
        self.layout = layout_of(kb.model, header, goals)
        self.goal_columns = [GoalColumns(kb.model, path, beliefs) for path in self.layout.results]
        self.types = {name: kind for goal in self.goal_columns for name, kind in goal.types.items()}
        if NOTICES in self.types:
            raise AbduceError(
                f"a goal cannot be called `{NOTICES}` here: that column of the results is taken"
            )
        self.types[NOTICES] = str
        self.plan = column_plan(kb.engine, goals)
        width = (self.plan.width if self.plan else 0) + 3 * len(self.layout.answers) + 2 * len(self.types)
        self.chunk_rows = chunk_rows(width)

    def read(self, columns: Mapping[int, Cells] | Sequence[Cells], size: int) -> Chunk:
        """The answers in the columns, which are by their position in the header. It has no results yet."""
        chunk = Chunk(size, {}, {}, defaultdict(list))
        layout, model = self.layout, self.kb.model
        for path, position in layout.answers.items():
            certainties = columns[layout.certainties[path]] if path in layout.certainties else None
            variable = model.variables[declared_name(path)]
            chunk.answers[path], reasons = read_column(variable, columns[position], certainties, model.signed)
            for row, reason in reasons.items():
                chunk.refusals[row].append(Refusal(layout.header[position].strip(), reason))
        return chunk

    def blank_results(self, size: int) -> dict[str, Column]:
        return {name: blank(kind, size) for name, kind in self.types.items()}

    def run(self, chunk: Chunk, into: Mapping[str, Column] | None = None) -> None:
        """Fills in the results, which may be a stretch of longer columns."""
        results, size = chunk.results, chunk.size
        results.update(into or self.blank_results(size))
        singly = np.ones(size, bool)
        if self.plan and size:
            singly &= self._run_columns(chunk)
        singly[list(chunk.refusals)] = False
        self._run_singly(chunk, np.flatnonzero(singly))
        if refused := list(chunk.refusals):
            for name, kind in self.types.items():
                results[name][refused] = blank(kind, 1)
            results[NOTICES][refused] = [" ".join(map(str, chunk.refusals[row])) for row in refused]

    def _run_columns(self, chunk: Chunk) -> Any:
        """Gives the rows that may have notices which only a single run can put into words."""
        assert self.plan
        (state, suspects), notices = self.plan.run(chunk.answers), chunk.results[NOTICES]
        case = Case(self.kb.engine.instantiate(frozenset())[1], {})
        for goal in self.goal_columns:
            belief = state.pop(goal.path)
            for name, column in goal.of_columns(belief, chunk.size).items():
                chunk.results[name][:] = column
            for rows in goal.ties(belief, chunk.size):
                case.state[goal.path] = belief_in(belief, rows[0])
                tie = _worded(filter(None, [tie_in(case, goal.path)]))
                notices[rows] = [f"{before}; {tie}" if before else tie for before in notices[rows]]
        return suspects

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
            except AnswerError as error:
                chunk.refusals.update((row, [Refusal("", str(error))]) for row in alike.tolist())
                continue
            chunk.results[NOTICES][alike] = _worded(inquiry.notices())
            for goal in () if self.plan else self.goal_columns:
                for name, cell in goal.of_case(inquiry.case).items():
                    chunk.results[name][alike] = cell

    def questions(self) -> list[str]:
        """Those that the goals could need, whether or not the table has them."""
        model, goals = self.kb.model, set(map(declared_name, self.goals))
        paths = ["".join(f"{each}[1]." for each in lineage(model.contexts, name)) for name in model.contexts]
        inquiry = Inquiry(self.kb.engine, {}, self.goals, mentioned=paths)
        methods = [inquiry.program.methods[key] for key in inquiry.program.order(inquiry.goals)]
        needed = {method.variable.declared_name for method in methods} - goals
        return [name for name, each in model.variables.items() if name in needed and each.role == "ask"]

    def inquiry(self, chunk: Chunk, row: int) -> Inquiry:
        return Inquiry(self.kb.engine, chunk.case(row), self.goals)


def _worded(notices: Iterable[Notice]) -> str | None:
    return "; ".join(f"{notice.kind}: {notice.message}" for notice in notices) or None


def run_table(kb: "KnowledgeBase", table: Any, goals: tuple[str, ...], beliefs: bool = False) -> Any:
    """The results as the same kind of table. A bad cell raises an error."""
    pandas = sys.modules.get("pandas")
    is_pandas = pandas is not None and isinstance(table, pandas.DataFrame)
    is_frame = is_polars(table) and hasattr(table, "to_dict")
    if not (is_pandas or is_frame or isinstance(table, Mapping)):
        raise AbduceError(
            f"a table is a Polars or pandas DataFrame, or a dict of columns, not {type(table).__name__}"
        )
    named = list((table.to_dict() if is_frame else table).items())
    batch = Batch(kb, [str(name) for name, _ in named], goals, beliefs)
    size = _height(named)
    used = [*batch.layout.answers.values(), *batch.layout.certainties.values()]
    columns = {position: _cells(named[position][1]) for position in used}
    results = batch.blank_results(size)
    for start in range(0, size, batch.chunk_rows):
        end = min(size, start + batch.chunk_rows)
        chunk = batch.read({position: cells[start:end] for position, cells in columns.items()}, end - start)
        if not chunk.refusals:
            batch.run(chunk, {name: column[start:end] for name, column in results.items()})
        if complaints := list(chunk.complaints(start)):
            raise AnswerError(
                "\n".join(complaints[:_REFUSALS_SHOWN] + ["…"] * (len(complaints) > _REFUSALS_SHOWN))
            )
    if is_frame:
        return polars_frame(results, batch.types)
    if pandas and is_pandas:
        dtypes = {bool: "boolean", str: "string"}
        arrays = {
            name: pandas.array(results[name], dtypes[kind]) if kind in dtypes else results[name]
            for name, kind in batch.types.items()
        }
        return pandas.DataFrame(arrays, index=table.index)
    return {name: _as_list(results[name], kind) for name, kind in batch.types.items()}


def _height(named: list[tuple[Any, Any]]) -> int:
    for name, column in named:
        is_column = (
            hasattr(column, "__len__") and hasattr(column, "__getitem__") and getattr(column, "ndim", 1) != 0
        )
        if not is_column or isinstance(column, str | bytes | Mapping):
            raise AbduceError(f"the column `{name}` is not a list of cells. For a single case, use `kb.run`.")
        if len(column) != len(named[0][1]):
            first, cells = named[0]
            raise AbduceError(
                f"the column `{name}` has {len(column):,} cells, but `{first}` has {len(cells):,}"
            )
    return len(named[0][1])


def _cells(column: Any) -> Cells:
    if isinstance(column, np.ma.MaskedArray):
        return column.tolist()
    if isinstance(column, list | np.ndarray) or is_polars(column):
        return column
    if not hasattr(column, "isna"):
        return column.to_pylist() if hasattr(column, "to_pylist") else list(column)
    # Each of pandas's own types has its own way to say that a cell is missing.
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
    return column.to_numpy() if is_plain else np.where(column.isna(), None, column.astype(object))


def _as_list(column: Column, kind: type) -> list[Any]:
    if kind is bool:
        column = np.array([False, True, None]).take(np.nan_to_num(column, nan=2).astype(int))
    elif kind is float and (is_unknown := np.isnan(column)).any():
        column = column.astype(object)
        column[is_unknown] = None
    cells: list[Any] = column.tolist()
    return [int(cell) if cell == cell else None for cell in cells] if kind is int else cells


def polars_frame(results: Mapping[str, Column], types: Mapping[str, type]) -> Any:
    import polars as pl

    return pl.DataFrame(
        [
            pl.Series(name, results[name].tolist(), pl.String)
            if kind is str
            else pl.Series(name, results[name], nan_to_null=True).cast(
                pl.Boolean if kind is bool else pl.Float64
            )
            for name, kind in types.items()
        ]
    )
