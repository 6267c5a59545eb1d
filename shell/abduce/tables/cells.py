"""Reads a column of cells as answers.

Each distinct cell goes through the one answers reader. Plain numbers, which may all differ, are taken in
bulk instead, but only those that the reader would accept as they stand.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from abduce.engine.fast.answer_columns import ABSENT, IN_BULK, AnswerColumn, unanswered
from abduce.errors import AnswerError
from abduce.maths.columns import COLUMNS
from abduce.maths.groups import Column, as_index, numbered
from abduce.maths.operations import NAN
from abduce.model.answers import implied_mark, read_answer
from abduce.model.domains import Answer
from abduce.model.types.date import EPOCH
from abduce.model.variables import Variable
from abduce.sheets.cells import SPREADSHEET_ERROR, SURE_ERRORS, Percentage, spreadsheet_fault

# A list, a NumPy array or a Polars series.
Cells: TypeAlias = Any
# What some cells have meant, by the variable's name, the cell and the decimal mark.
Memory: TypeAlias = dict[Any, Answer | None]

_MOST_REMEMBERED, _LONGEST_REMEMBERED = 20_000, 80
_SAMPLE, _SLOTS = 100, 2**16

_PADDED_OR_WITH_COMMA = r"^ *[-+]?[0-9]*,[0-9eE+-]* *$|^ | $"
_starts_with_a_figure = re.compile("[^a-zA-Z]*[0-9]").match
_is_plain_number = re.compile(r"[-+]?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,3})?").fullmatch


def is_polars(thing: object) -> bool:
    return type(thing).__module__.partition(".")[0] == "polars"


def listed(cells: Cells) -> list[Any]:
    plain: list[Any] = (
        cells.to_list() if is_polars(cells) else cells.tolist() if isinstance(cells, np.ndarray) else cells
    )
    return plain


def distinct(cells: Cells) -> tuple[list[Any], Column]:
    """The distinct cells, and for each row the position of its own."""
    if is_polars(cells):
        import polars as pl

        if cells.dtype == pl.Boolean:
            return [False, True, None], cells.cast(pl.Int8).fill_null(2).to_numpy()
        if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
            text = cells.cast(pl.String)
            if len(text) > 10 * _SAMPLE and _repeats(text) and (few := _few_distinct(text)):
                return few
            found = text.drop_nulls().unique()
            codes = text.cast(pl.Enum(found)).to_physical().cast(pl.Int64).fill_null(len(found))
            return [*found.to_list(), None], codes.to_numpy()
    elif _is_array_of(cells, "biuf"):
        values, positions = np.unique(cells, return_inverse=True)
        return values.tolist(), positions
    cells = listed(cells)
    kinds = set(map(type, cells)) - {type(None)}
    # True equals 1, and a list has no hash.
    is_own_key = len(kinds) < 2 and kinds <= {str, bool, int, float, date}
    keys = cells if is_own_key else list(map(_key, cells))
    found, positions = numbered(keys)
    if is_own_key:
        return found, positions
    # pandas has an NA of its own, which outlives `to_list`.
    raws = dict(zip(keys, cells, strict=True)).values()
    return [None if type(raw).__name__ == "NAType" else raw for raw in raws], positions


def _repeats(texts: Cells) -> bool:
    return len(set(_sample(texts).to_list())) < _SAMPLE // 2


def _few_distinct(texts: Cells) -> tuple[list[Any], Column] | None:
    """Three times quicker than Polars's own way. None if two texts fall into one slot."""
    slots = texts.hash().to_numpy().view(np.int64) & (_SLOTS - 1)
    row_in_slot = np.full(_SLOTS, -1, np.int32)
    row_in_slot[slots] = np.arange(len(slots), dtype=np.int32)
    used = np.flatnonzero(row_in_slot >= 0)
    found = texts.gather(row_in_slot[used])
    row_in_slot[used] = np.arange(len(used))
    positions = row_in_slot.take(slots)
    return (found.to_list(), positions) if found.gather(positions.view(np.uint32)).equals(texts) else None


def _is_array_of(cells: Cells, kinds: str) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in kinds and cells.ndim == 1


def _key(cell: Any) -> object:
    if isinstance(cell, str | int | float):
        return type(cell), cell if cell == cell else None
    return repr(cell.tolist() if isinstance(cell, np.ndarray) else cell)


def plain_numbers(cells: Cells) -> Column:
    """NaN for each cell that is anything more or less than a number."""
    if is_polars(cells):
        import polars as pl

        if cells.dtype != pl.String and not cells.dtype.is_numeric():
            return np.full(len(cells), NAN)
        numbers = cells.cast(pl.Float64, strict=False)
        if cells.dtype == pl.String and numbers.null_count() > cells.null_count():
            numbers = cells.str.strip_chars(" ").cast(pl.Float64, strict=False)
        return np.asarray(numbers.to_numpy())
    if _is_array_of(cells, "iuf"):
        return np.asarray(cells, float)
    cells = listed(cells)
    if set(map(type, cells)) <= {float, int, type(None)}:
        with suppress(OverflowError):
            return np.array(cells, float)
    raws, positions = distinct(cells)
    return np.array(list(map(_plain_number, raws)), float).take(positions)


def plain_days(cells: Cells) -> Column:
    """The day numbers of a Polars column's ISO or stored dates. NaN for any other cell, or kind of column."""
    if is_polars(cells):
        import polars as pl

        if cells.dtype == pl.String:
            is_iso = cells.str.contains(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$").fill_null(False)
            # Older releases of Polars panic at text of another form.
            days = np.full(len(cells), NAN)
            iso = cells.filter(is_iso).str.to_date("%Y-%m-%d", strict=False, cache=False)
            days[is_iso.to_numpy()] = plain_days(iso)
            return days
        if cells.dtype in (pl.Date, pl.Datetime):
            dates = cells if cells.dtype == pl.Date else cells.dt.date()
            return np.asarray(dates.to_physical().cast(pl.Float64).to_numpy() + EPOCH)
    return np.full(len(cells), NAN)


def _plain_number(cell: object) -> float:
    if isinstance(cell, str):
        return float(cell) if _is_plain_number(cell) else NAN
    return cell if isinstance(cell, float) or (type(cell) is int and abs(cell) < 1e300) else NAN


def _taken(cells: Cells, rows: Column) -> Cells:
    if len(rows) == len(cells):
        return cells
    return [cells[row] for row in rows.tolist()] if isinstance(cells, Sequence) else cells[rows]


def widened(cells: Cells) -> Cells:
    """A 32-bit 37.3 is 37.29999924 as it stands, so it goes by the digits that it is shown with."""
    if is_polars(cells):
        import polars as pl

        is_narrow = cells.dtype.is_float() and cells.dtype != pl.Float64
        return cells.cast(pl.String).cast(pl.Float64) if is_narrow else cells
    if _is_array_of(cells, "f") and cells.itemsize < 8:
        values, positions = np.unique(cells, return_inverse=True)
        return values.astype(str).astype(float)[positions]
    return cells


def is_empty(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (isinstance(cell, float | np.floating) and bool(np.isnan(cell)))


def read_column(
    variable: Variable,
    cells: Cells,
    certainties: Cells | None,
    signed: bool,
    decimal_mark: str | None = None,
    memory: Memory | None = None,
) -> tuple[AnswerColumn, dict[int, str]]:
    """The answers, and the reason for each row that is refused. `memory` is kept from chunk to chunk."""
    cells, certainties, size = widened(cells), widened(certainties), len(cells)
    if _is_text(cells) and cells.null_count():
        filled = np.flatnonzero(cells.is_not_null().to_numpy())
        beside = None if certainties is None else _taken(certainties, filled)
        column, refusals = read_column(variable, cells.drop_nulls(), beside, signed, decimal_mark, memory)
        return column.among(filled, size), {int(filled[row]): why for row, why in refusals.items()}
    column = _bulk(variable, cells, certainties, signed, decimal_mark)
    is_left = column.codes == ABSENT
    if is_polars(cells) and cells.null_count():
        # A null is never in bulk.
        is_done = np.count_nonzero(is_left) == cells.null_count()
        is_left = is_left[:0] if is_done else is_left & cells.is_not_null().to_numpy()
    if not len(rest := np.flatnonzero(is_left)):
        return column, {}
    raws, positions = distinct(_taken(cells, rest))
    pairs = [(raw, None) for raw in raws]
    if certainties is not None:
        degrees, degree_positions = distinct(_taken(certainties, rest))
        both = positions.astype(np.intp) * len(degrees) + degree_positions
        found, positions = np.unique(both, return_inverse=True)
        pairs = [(raws[pair // len(degrees)], degrees[pair % len(degrees)]) for pair in found.tolist()]
    memory = {} if memory is None else memory
    code_of, reasons = [ABSENT] * len(pairs), {}
    for index, (raw, cf) in enumerate(pairs):
        key = (variable.name, raw, decimal_mark) if type(raw) is str and cf is None else None
        try:
            answer = memory[key] if key in memory else _answer(variable, raw, cf, signed, decimal_mark)
        except AnswerError as error:
            is_error = isinstance(raw, str) and re.match(SPREADSHEET_ERROR, raw)
            reasons[index] = spreadsheet_fault(raw) if is_error else str(error)
            continue
        if key and len(raw) <= _LONGEST_REMEMBERED and len(memory) < _MOST_REMEMBERED:
            memory[key] = answer
        # An empty cell must not bring an instance of a context into being.
        if answer or not is_empty(raw):
            code_of[index] = len(column.answers)
            column.answers.append(answer)
    column.codes = column.codes.astype(np.int32)
    column.codes[as_index(rest)] = np.array(code_of, np.int32).take(positions)
    refused = np.flatnonzero(np.isin(positions, list(reasons))) if reasons else rest[:0]
    return column, {int(rest[at]): reasons[positions[at]] for at in refused.tolist()}


def _is_text(cells: Cells) -> bool:
    return is_polars(cells) and str(cells.dtype) == "String"


def _bulk(
    variable: Variable, cells: Cells, certainties: Cells | None, signed: bool, decimal_mark: str | None
) -> AnswerColumn:
    """The rows that need no reader. The others are ABSENT."""
    type_, column = variable.type, unanswered(variable, len(cells))
    in_bulk: Any = False
    if _is_text(cells) and certainties is None and (type_.is_text or variable.named_by):
        from abduce.tables.forms import counts_of_names, plain_texts

        column.cells = partial(_texts_in, cells)
        if type_.is_text:
            in_bulk = plain_texts(cells)
        else:
            column.numbers = counts_of_names(variable, cells)
            in_bulk = type_.fits(COLUMNS, variable, column.numbers)
    elif type_.is_condition and certainties is None:
        if _is_text(cells) and not any(map(_starts_with_a_figure, filter(None, _sample(cells).to_list()))):
            return column
        column.cfs = _signs(cells) if _are_truths(cells) else _with_either_mark(cells)[0]
        in_bulk = type_.fits(COLUMNS, variable, column.cfs)
    elif type_.reads_numbers or type_.is_date:
        cfs = 1.0 if certainties is None else _certainties(certainties)
        in_bulk = (cfs > 0) & (cfs <= 1)
        if type_.is_condition:
            signs = (
                _signs(cells)
                if _are_truths(cells)
                else read_column(variable, cells, None, signed)[0].belief().pro[0]
            )
            column.cfs, in_bulk = signs * cfs, in_bulk & (abs(signs) == 1)
        else:
            column.numbers, column.cfs = _quantities(variable, cells, decimal_mark), cfs
            with np.errstate(all="ignore"):
                fits = type_.fits(COLUMNS, variable, column.numbers)
            in_bulk = fits if certainties is None else fits & in_bulk
    column.codes = column.codes + np.multiply(in_bulk, IN_BULK - ABSENT, dtype=np.int8)
    return column


def _sample(cells: Cells) -> Cells:
    """It may choose the way to read a column, but never what a cell means."""
    return cells.gather(np.arange(0, len(cells), max(1, len(cells) // _SAMPLE)))


def _are_truths(cells: Cells) -> bool:
    return str(cells.dtype) == "Boolean" if is_polars(cells) else _is_array_of(cells, "b")


def _texts_in(cells: Cells, rows: Column) -> tuple[list[str], Column]:
    if len(rows) == 1:
        return [cells[int(rows[0])]], np.zeros(1, int)
    some = cells.gather(rows)
    if len(rows) > _SAMPLE and (sample := _sample(some)).n_unique() == len(sample):
        return some.to_list(), np.arange(len(rows))
    texts, positions = distinct(some)
    return [each or "" for each in texts], positions


def _signs(truths: Cells) -> Column:
    return np.asarray(2.0 * (truths.cast(float).to_numpy() if is_polars(truths) else truths) - 1.0)


def _certainties(cells: Cells) -> Column:
    """An empty cell is 1, and one that is no plain number is NaN."""
    cfs = _with_either_mark(cells)[0]
    if len(others := np.flatnonzero(np.isnan(cfs))):
        raws, positions = distinct(_taken(cells, others))
        cfs = cfs.copy()
        cfs[others] = np.array([1.0 if is_empty(raw) else NAN for raw in raws])[positions]
    return cfs


def _quantities(variable: Variable, cells: Cells, decimal_mark: str | None) -> Column:
    is_date = variable.type.is_date
    numbers = plain_days(cells) if is_date else _amounts(variable, cells, decimal_mark) + 0.0
    if _is_text(cells) and len(rows := np.flatnonzero(np.isnan(numbers))) > _SAMPLE:
        from abduce.tables.forms import days_with_year_last, framed_numbers

        others = _taken(cells, rows)
        numbers[rows] = (
            days_with_year_last(variable, others)
            if is_date
            else framed_numbers(variable, others, decimal_mark)
        )
    return numbers


def _with_either_mark(cells: Cells) -> tuple[Column, str]:
    """The plain numbers, which in Polars may have decimal commas, and the marks that their text may have."""
    if not _is_text(cells):
        return plain_numbers(cells), "" if is_polars(cells) or _is_array_of(cells, "iuf") else "."
    numbers = cells.cast(float, strict=False)
    if numbers.null_count() == cells.null_count():
        return np.asarray(numbers.to_numpy()), "."
    if not _sample(cells.filter(numbers.is_null())).str.contains(_PADDED_OR_WITH_COMMA).any():
        return np.asarray(numbers.to_numpy()), "."
    return plain_numbers(cells.str.replace(",", ".", literal=True)), ".,"


def _amounts(variable: Variable, cells: Cells, decimal_mark: str | None) -> Column:
    """The plain numbers, with `1,500` and `1.500` as the reader of answers takes them."""
    numbers, marks = _with_either_mark(cells)
    for mark in marks:
        implied = implied_mark(variable, mark, decimal_mark)
        if implied != mark and np.any(rows := _grouped(cells, mark)):
            thousands = np.rint(np.where(rows, numbers, 0) * 1000)
            numbers = np.where(rows, thousands if implied else NAN, numbers)
    return numbers


def _grouped(cells: Cells, mark: str) -> Any:
    """The rows whose text has this mark where it could stand between thousands."""
    pattern = rf"^ *[-+]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}} *$"
    if is_polars(cells):
        return cells.str.contains(pattern).fill_null(False).to_numpy()
    if not any(issubclass(kind, str) for kind in set(map(type, cells))):
        return False
    raws, positions = distinct(cells)
    return np.array([isinstance(raw, str) and bool(re.match(pattern, raw)) for raw in raws], bool)[positions]


def _answer(
    variable: Variable, raw: object, cf: object, signed: bool, decimal_mark: str | None
) -> Answer | None:
    if variable.type.is_text and isinstance(raw, str) and raw in SURE_ERRORS:
        raise AnswerError(spreadsheet_fault(raw))
    answer = read_answer(variable, raw, signed, decimal_mark="." if type(raw) is Percentage else decimal_mark)
    if answer is None or is_empty(cf):
        return answer
    cf = cf.strip() if isinstance(cf, str) else cf
    if answer.cf != 1 or any(abs(degree) != 1 for _, degree in answer.cfs):
        raise AnswerError("this gives a certainty in two ways at once: in the cell, and in its .cf column.")
    return read_answer(variable, variable.type.with_certainty(answer, cf))
