"""Reads a column of cells as answers.

Each distinct cell goes through the one answers reader. Plain numbers, which may all differ, are taken in
bulk instead, but only those that the reader would accept as they stand.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any, TypeAlias

import numpy as np

from abduce.engine.fast.answer_columns import ABSENT, IN_BULK, AnswerColumn
from abduce.errors import AnswerError
from abduce.maths.columns import COLUMNS
from abduce.maths.groups import Column, numbered
from abduce.maths.operations import NAN
from abduce.model.answers import implied_mark, read_answer
from abduce.model.domains import Answer
from abduce.model.variables import Variable
from abduce.sheets.cells import SPREADSHEET_ERROR, SURE_ERRORS, Percentage, spreadsheet_fault

# A list, a NumPy array or a Polars series.
Cells: TypeAlias = Any

# The day from which Polars and NumPy count.
EPOCH = date(1970, 1, 1).toordinal()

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

        if cells.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean):
            text = cells.cast(pl.String)
            found = text.drop_nulls().unique()
            codes = text.cast(pl.Enum(found)).to_physical().cast(pl.Int64).fill_null(len(found))
            raws = (found == "true" if cells.dtype == pl.Boolean else found).to_list()
            return [*raws, None], codes.to_numpy()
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
            iso = cells if is_iso.sum() == cells.count() else cells.set(~is_iso, None)
            return np.asarray(iso.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64).to_numpy() + EPOCH)
        if cells.dtype in (pl.Date, pl.Datetime):
            return np.asarray(cells.dt.date().cast(pl.Float64).to_numpy() + EPOCH)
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
    variable: Variable, cells: Cells, certainties: Cells | None, signed: bool, decimal_mark: str | None = None
) -> tuple[AnswerColumn, dict[int, str]]:
    """The answers, and the reason for each row that is refused."""
    cells, certainties = widened(cells), widened(certainties)
    numbers, cfs, in_bulk = _bulk(variable, cells, certainties, signed, decimal_mark)
    codes, rest = np.full(len(cells), IN_BULK, np.int32), np.flatnonzero(~in_bulk)
    answers: list[Answer | None] = []
    refusals: dict[int, str] = {}
    if len(rest):
        raws, positions = distinct(_taken(cells, rest))
        pairs = [(raw, None) for raw in raws]
        if certainties is not None:
            degrees, degree_positions = distinct(_taken(certainties, rest))
            found, positions = np.unique(positions * len(degrees) + degree_positions, return_inverse=True)
            pairs = [(raws[pair // len(degrees)], degrees[pair % len(degrees)]) for pair in found.tolist()]
        code_of, reasons = np.full(len(pairs), ABSENT), {}
        for index, (raw, cf) in enumerate(pairs):
            try:
                answer = _answer(variable, raw, cf, signed, decimal_mark)
            except AnswerError as error:
                is_error = isinstance(raw, str) and re.match(SPREADSHEET_ERROR, raw)
                reasons[index] = spreadsheet_fault(raw) if is_error else str(error)
                continue
            # An empty cell must not bring an instance of a context into being.
            if answer or not is_empty(raw):
                code_of[index] = len(answers)
                answers.append(answer)
        codes[rest] = code_of[positions]
        if reasons:
            refused = np.isin(positions, list(reasons))
            refusals = dict(
                zip(rest[refused].tolist(), map(reasons.__getitem__, positions[refused]), strict=True)
            )
    return AnswerColumn(variable, answers, codes, numbers, cfs), refusals


def _bulk(
    variable: Variable, cells: Cells, certainties: Cells | None, signed: bool, decimal_mark: str | None
) -> tuple[Any, Any, Column]:
    """The numbers, the cfs, and the rows in which these are the whole answer."""
    if not (variable.type.reads_numbers or variable.type.is_date):
        return 0.0, 0.0, np.zeros(len(cells), bool)
    if variable.type.is_condition and certainties is None:
        cfs = _with_either_mark(cells)[0]
        return cfs, cfs, variable.type.fits(COLUMNS, variable, cfs)
    cfs = np.ones(len(cells)) if certainties is None else _with_either_mark(certainties)[0]
    if certainties is not None and len(others := np.flatnonzero(np.isnan(cfs))):
        raws, positions = distinct(_taken(certainties, others))
        cfs = cfs.copy()
        cfs[others] = np.array([1.0 if is_empty(raw) else NAN for raw in raws])[positions]
    is_doubt = (cfs > 0) & (cfs <= 1)
    if variable.type.is_condition:
        signs = read_column(variable, cells, None, signed)[0].belief().pro[0]
        return cfs, signs * cfs, is_doubt & (abs(signs) == 1)
    numbers = plain_days(cells) if variable.type.is_date else _amounts(variable, cells, decimal_mark) + 0.0
    with np.errstate(all="ignore"):
        return numbers, cfs, is_doubt & variable.type.fits(COLUMNS, variable, numbers)


def _with_either_mark(cells: Cells) -> tuple[Column, str]:
    """The plain numbers, which in Polars may have decimal commas, and the marks that their text may have."""
    if not (is_polars(cells) and str(cells.dtype) == "String"):
        return plain_numbers(cells), "" if is_polars(cells) or _is_array_of(cells, "iuf") else "."
    numbers = cells.cast(float, strict=False)
    if numbers.null_count() == cells.null_count():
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
