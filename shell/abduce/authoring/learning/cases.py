"""A table as labelled cases: the goal, the columns to learn from, and what was left out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from abduce.authoring.learning.columns import (
    IDENTIFIES,
    Array,
    Column,
    Numbers,
    Unusable,
    bad_cell,
    known_cells,
    names_for,
    number_variable,
    read_column,
    without_doubtful,
)
from abduce.authoring.learning.slips import slips_in
from abduce.errors import AbduceError
from abduce.tables.decimal_marks import DecimalMarks
from abduce.tables.readers import as_text, typed_among
from abduce.tables.results import ASSUMED, NOTICES
from abduce.wording.names import fold, listing, matches, sentences, suggestion

MAX_COLUMNS = 1_000
# A few dozen rules gain nothing from more cases than this.
MAX_CASES = 50_000
MIN_CASES = 5
_NO_HEADER, _SHARED_HEADER = "has no header", "has the same name as another column"


@dataclass(frozen=True, slots=True)
class Cases:
    goal: Column
    columns: tuple[Column, ...]
    # The answers, under their variables' names, for the engine to read.
    table: pl.DataFrame

    @property
    def labels(self) -> Array:
        return self.goal.cells.astype(int)

    def at(self, rows: Array) -> "Cases":
        return Cases(self.goal.at(rows), tuple(column.at(rows) for column in self.columns), self.table[rows])


def labelled_cases(
    table: pl.DataFrame,
    goal: str,
    ignored: Iterable[str] = (),
    typed: Sequence[str] = (),
    decimal: str | None = None,
    likely_mark: str = "",
    stored: Mapping[str, list[object]] = {},
) -> tuple[Cases, list[str]]:
    """With a sentence for each thing that was left out. `typed` is the header before it was made distinct."""
    goal, ignored = _header(table, goal), {_header(table, each) for each in ignored}
    if table.width > MAX_COLUMNS:
        raise AbduceError(f"this table has {table.width:,} columns, and the most is {MAX_COLUMNS:,}")
    _check_enough(table.height)
    faults = _header_faults(dict(zip(table.columns, typed or table.columns, strict=True)))
    if faults.get(goal) in (_NO_HEADER, _SHARED_HEADER):
        raise AbduceError(f"`{goal}` cannot be the goal: it {faults[goal]}. Give it a name of its own.")
    # The results of a batch have columns of these names.
    names = names_for([goal, *table.columns], [NOTICES, ASSUMED])
    try:
        labels = read_column(as_text(table[goal]), names[goal])
    except Unusable as reason:
        fault = "is different in nearly every row" if str(reason) == IDENTIFIES else reason
        hint = "A goal is yes/no or one of a few values, with several cases of each."
        raise AbduceError(f"`{goal}` cannot be the goal: it {fault}. {hint}") from None
    columns, cells, notes = _read_columns(
        table.drop(ignored | {goal}), names, faults, DecimalMarks(decimal, likely_mark), stored
    )
    if not columns:
        raise AbduceError(sentences(f"there is no column to learn `{goal}` from.", *notes))
    notes += [note for column in [labels, *columns] for note in slips_in(column)]
    rows = np.flatnonzero(~np.isnan(labels.cells))
    _check_enough(len(rows))
    if unlabelled := table.height - len(rows):
        notes.append(f"Left out {unlabelled:,} of the rows, where `{goal}` is unknown.")
    if len(rows) > MAX_CASES:
        notes.append(f"Took a random {MAX_CASES:,} of the {len(rows):,} cases.")
        rows = np.sort(np.random.default_rng(0).choice(rows, MAX_CASES, replace=False))
    return Cases(labels, tuple(columns), pl.DataFrame(cells)).at(rows), notes


def _check_enough(count: int) -> None:
    if count < MIN_CASES:
        raise AbduceError(f"learning takes at least {MIN_CASES} labelled cases, and this table has {count}")


def _header(table: pl.DataFrame, spelling: str) -> str:
    found = matches(spelling, tuple(table.columns))
    if len(found) > 1:
        raise AbduceError(f"`{spelling}` could be the column {listing(found)}. Spell it exactly.")
    if not found:
        hint = suggestion(spelling, table.columns) or f"The columns are {listing(table.columns, 'and')}."
        raise AbduceError(f"there is no column called `{spelling}`. {hint}")
    return found[0]


def _header_faults(typed: dict[str, str]) -> dict[str, str]:
    """Why a batch could not take a column's cells as answers."""
    folded = {header: fold(spelling.strip(' "')) for header, spelling in typed.items()}
    copies, faults = Counter(folded.values()), {}
    for header, key in folded.items():
        owner, _, suffix = key.rpartition(".")
        if not key or copies[key] > 1:
            faults[header] = _SHARED_HEADER if key else _NO_HEADER
        elif owner and owner in copies and suffix in ("cf", "expected"):
            faults[header] = "belongs to another column"
    return faults


def _read_columns(
    table: pl.DataFrame,
    names: dict[str, str],
    faults: dict[str, str],
    marks: DecimalMarks,
    stored: Mapping[str, list[object]],
) -> tuple[list[Column], dict[str, pl.Series], list[str]]:
    """The columns that can be learnt from, their cells, and notes on the others."""
    typed = {
        cells.name: typed_among(stored[cells.name]) if cells.name in stored else cells for cells in table
    }
    numeric = {position for position, cells in enumerate(table) if _is_mostly_digits(as_text(cells))}
    for position in numeric:
        marks.survey(position, typed[table.columns[position]])
    positions = {fold(header): position for position, header in enumerate(table.columns)}
    columns: list[Column] = []
    kept: dict[str, pl.Series] = {}
    left_out: dict[str, list[str]] = {}
    for position, given in enumerate(table):
        header, cells = given.name, as_text(given)
        try:
            if header in faults:
                raise Unusable(faults[header])
            variable = number_variable(cells, names[header])
            if position in numeric and (doubts := marks.doubts(position, variable, typed[header])):
                raise bad_cell(header, *min(doubts.items()))
            numbers = Numbers(variable, stored.get(header, given), marks.mark_for(position, variable))
            column = read_column(cells, names[header], numbers)
            answers = {
                column.name: pl.Series(column.cells, nan_to_null=True) if column.type.is_quantity else cells
            }
            if (beside := positions.get(f"{fold(header)}.cf")) is not None:
                answers[f"{column.name}.cf"] = as_text(table.to_series(beside))
            elif column.cfs is not None:
                answers[f"{column.name}.cf"] = pl.Series(header, column.cfs, nan_to_null=True)
            if len(answers) > 1:
                column = without_doubtful(column, *answers.values())
        except Unusable as reason:
            left_out.setdefault(str(reason), []).append(header)
            continue
        columns.append(column)
        kept |= answers
    return columns, kept, [_note(reason, each) for reason, each in left_out.items()]


def _is_mostly_digits(cells: pl.Series) -> bool:
    known = known_cells(cells)
    return known.str.contains(r"^\s*[-+]?\p{Sc}?\s?[\d.,]*\d(?:[eE][-+]?\d+)?\D*$").sum() > len(known) / 2


def _note(reason: str, headers: Sequence[str]) -> str:
    listed = listing([f"`{header}`" for header in headers], "and")
    return f"Left out {listed}: {'it' if len(headers) == 1 else 'each'} {reason}."
