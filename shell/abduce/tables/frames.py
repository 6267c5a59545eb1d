"""Tables of cases in memory: Polars, pandas and Dask frames, and dicts of columns."""

import sys
from collections.abc import Callable, Mapping
from datetime import date
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from abduce.engine.inquiry import ProgramCache
from abduce.errors import AbduceError, AnswerError
from abduce.maths.groups import Column
from abduce.model.types.date import EPOCH
from abduce.tables.batch import Batch
from abduce.tables.cells import Cells, is_polars
from abduce.tables.date_orders import refuse_other_order
from abduce.tables.nesting import Nesting
from abduce.tables.results import HELD_AS_FLOATS, blank

NamedColumns: TypeAlias = list[tuple[Any, Any]]

_REFUSALS_SHOWN = 10


def run_table(programs: ProgramCache, table: Any, goals: tuple[str, ...], beliefs: bool = False) -> Any:
    """The results as the same kind of table. A bad cell raises an error."""
    pandas, dask = sys.modules.get("pandas"), sys.modules.get("dask.dataframe")
    if dask and isinstance(table, dask.DataFrame):
        return _run_dask(programs, table, goals, beliefs)
    if pandas and isinstance(table, pandas.DataFrame):
        is_numbered = table.index.equals(pandas.RangeIndex(len(table)))
        place_of = _by_number if is_numbered else partial(_by_label, table.index)
        return _pandas_frame(*_run(programs, _pandas_columns(table), goals, beliefs, place_of), table.index)
    if is_polars(table) and hasattr(table, "to_dict"):
        return polars_frame(*_run(programs, list(table.to_dict().items()), goals, beliefs, _by_number))
    if isinstance(table, Mapping):
        results, types = _run(programs, list(table.items()), goals, beliefs, _by_number)
        return {name: _as_list(results[name], kind) for name, kind in types.items()}
    raise AbduceError(
        f"a table is a Polars, pandas or Dask DataFrame, or a dict of columns, not {type(table).__name__}"
    )


def _by_number(row: int) -> str:
    return f"row {row + 1}"


def _by_label(index: Any, row: int) -> str:
    return f"index {index[row : row + 1].tolist()[0]}"


def _pandas_columns(table: Any) -> NamedColumns:
    levels = [name for name in table.index.names if name is not None and name not in table]
    return [*table.items(), *((name, table.index.get_level_values(name)) for name in levels)]


def _pandas_frame(results: dict[str, Column], types: Mapping[str, type], index: Any) -> Any:
    import pandas

    dtypes = {bool: "boolean", str: "string"}
    typed = {
        name: pandas.array(results[name], dtypes[kind]) for name, kind in types.items() if kind in dtypes
    }
    typed |= {name: _days(results[name]).astype("datetime64[s]") for name in types if types[name] is date}
    return pandas.DataFrame(results | typed, index=index)


def _days(day_numbers: Column) -> Column:
    return (day_numbers - EPOCH).astype("datetime64[D]")


def _run_dask(programs: ProgramCache, table: Any, goals: tuple[str, ...], beliefs: bool) -> Any:
    no_rows = sys.modules["dask.dataframe"].dispatch.make_meta(table)
    nesting = _surveyed(programs, _pandas_columns(no_rows), goals)
    # Dask must be told the result columns now, and a goal in a context has some for each instance.
    if nesting.positions and nesting.needs_counts:
        for partition in table.partitions:
            _survey(nesting, _pandas_columns(partition.compute()))
    batch = Batch(programs, nesting, goals, beliefs)
    columns = batch.types
    meta = _pandas_frame(batch.blank_results(0), columns, no_rows.index)

    def run_partition(part: Any, partition_info: Mapping[str, Any] | None = None) -> Any:
        def place_of(row: int) -> str:
            # Each partition of a file has the same labels.
            partition = f" of partition {partition_info['number']}" if partition_info else ""
            return _by_label(part.index, row) + partition

        results, types = _run(programs, _pandas_columns(part), goals, beliefs, place_of)
        blanks = {name: blank(kind, len(part)) for name, kind in columns.items() if name not in types}
        return _pandas_frame(results | blanks, columns, part.index)[list(columns)]

    return table.map_partitions(run_partition, meta=meta)


def _surveyed(programs: ProgramCache, named: NamedColumns, goals: tuple[str, ...]) -> Nesting:
    nesting = Nesting(programs.model, [str(name) for name, _ in named], goals)
    _survey(nesting, named)
    return nesting


def _survey(nesting: Nesting, named: NamedColumns) -> None:
    nesting.survey({position: _cells(named[position][1]) for position in nesting.positions})


def _run(
    programs: ProgramCache,
    named: NamedColumns,
    goals: tuple[str, ...],
    beliefs: bool,
    place_of: Callable[[int], str],
) -> tuple[dict[str, Column], dict[str, type]]:
    size, nesting = _height(named), _surveyed(programs, named, goals)
    batch = Batch(programs, nesting, goals, beliefs)
    used = {*batch.layout.answers.values(), *batch.layout.certainties.values(), *nesting.positions}
    columns = {position: _cells(column) for position, (_, column) in enumerate(named) if position in used}
    refuse_other_order(batch.model, batch.layout, columns, place_of)
    results = batch.blank_results(size)
    for start in range(0, size, batch.chunk_rows):
        end = min(size, start + batch.chunk_rows)
        stretch = {position: cells[start:end] for position, cells in columns.items()}
        chunk = batch.read(nesting.spread(stretch, end - start), end - start)
        if not chunk.refusals:
            batch.run(chunk, {name: column[start:end] for name, column in results.items()})
        if refusals := [(row, each) for row in sorted(chunk.refusals) for each in chunk.refusals[row]]:
            shown = [refusal.at(place_of(start + row)) for row, refusal in refusals[:_REFUSALS_SHOWN]]
            raise AnswerError("\n".join(shown if len(shown) == len(refusals) else [*shown, "…"]))
    return results, batch.types


def _height(named: NamedColumns) -> int:
    for name, column in named:
        is_column = (
            hasattr(column, "__len__") and hasattr(column, "__getitem__") and getattr(column, "ndim", 1) != 0
        )
        if not is_column or isinstance(column, str | bytes | Mapping):
            raise AbduceError(f"the column `{name}` is not a list of cells. For a single case, use `kb.run`.")
        first, cells = named[0]
        if len(column) != len(cells):
            raise AbduceError(
                f"the column `{name}` has {len(column):,} cells, but `{first}` has {len(cells):,}"
            )
    return len(named[0][1]) if named else 0


def _cells(column: Any) -> Cells:
    if isinstance(column, np.ma.MaskedArray):
        return column.filled(np.nan) if column.dtype.kind == "f" else column.tolist()
    if isinstance(column, np.ndarray) and column.dtype.kind in "mM":
        # Python would be given these as bare counts of nanoseconds.
        return np.where(np.isnat(column), None, column.astype(str))  # type: ignore[call-overload]
    if isinstance(column, list | np.ndarray) or is_polars(column):
        return column
    if not hasattr(column, "isna"):
        return column.to_pylist() if hasattr(column, "to_pylist") else list(column)
    stored = getattr(column.dtype, "numpy_dtype", None)
    if stored is not None and stored.kind == "f":
        return column.to_numpy(stored, na_value=np.nan)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return _cells(column.to_numpy())
    # Each of pandas's own types has its own way to say that a cell is missing.
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
    return column.to_numpy() if is_plain else np.where(column.isna(), None, column.astype(object))


def _as_list(column: Column, kind: type) -> list[Any]:
    if kind is date:
        column = _days(column)
    elif kind is bool:
        column = np.array([None, False, True]).take((column == column) + (column == 1).astype(np.intp))
    elif kind is float and (is_unknown := np.isnan(column)).any():
        column = column.astype(object)
        column[is_unknown] = None
    cells: list[Any] = column.tolist()
    return [int(cell) if cell == cell else None for cell in cells] if kind is int else cells


def polars_frame(results: Mapping[str, Column], types: Mapping[str, type]) -> Any:
    import polars as pl

    def series(name: str, kind: Any) -> pl.Series:
        if kind not in HELD_AS_FLOATS:
            return pl.Series(name, results[name].tolist(), kind)
        numbers = pl.Series(name, results[name], nan_to_null=True)
        if kind is date:
            return (numbers - EPOCH).cast(pl.Int32).cast(pl.Date)
        return numbers.cast(pl.Boolean) if kind is bool else numbers

    return pl.DataFrame([series(name, kind) for name, kind in types.items()])
