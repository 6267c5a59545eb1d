"""What each column of a table is: yes/no, values, numbers, or of no use for learning."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from abduce.errors import AbduceError, AnswerError
from abduce.language.writing import RESERVED_NAMES, is_name
from abduce.model.answers import read_answer
from abduce.model.domains import Answer
from abduce.model.formulas import YES
from abduce.model.model import DEFAULT_THRESHOLD
from abduce.model.reading import EMPTY_CELLS, UNKNOWN_WORDS
from abduce.model.source import Place, Source
from abduce.model.types.base import ValueType
from abduce.model.types.number import NUMBER
from abduce.model.types.one_of import ONE_OF
from abduce.model.types.yes_no import YES_NO
from abduce.model.variables import Variable
from abduce.sheets.cells import SPREADSHEET_ERROR, spreadsheet_fault
from abduce.tables.batch import Refusal
from abduce.tables.cells import Cells, plain_numbers
from abduce.tables.cells import read_column as read_answers
from abduce.wording.names import fold

Array: TypeAlias = NDArray[Any]

MAX_VALUES = 100
MAX_VALUE_LENGTH = 200
# A column with more different numbers than this, and only a few other cells, has mistakes in it.
_FEW_NUMBERS = 10
_SAMPLE = 100
_IDENTIFYING_WORDS = frozenset({"id", "key", "index", "row", "no", "nr", "number", "code", "serial"})
IDENTIFIES = "only identifies a row"
_NOWHERE = Place(Source.of("", ""), 0, 0)
_A_YES_OR_NO = Variable("", YES_NO, "ask", _NOWHERE, values=(YES,))


class Unusable(Exception):
    """Says why nothing can be learnt from a column, in words that follow its name."""


@dataclass(frozen=True, slots=True)
class Column:
    header: str
    # Of its variable.
    name: str
    type: ValueType
    # Each case's number, or the position of its value. Unknown is NaN.
    cells: Array
    values: tuple[str, ...] = ()
    unit: str = ""
    # The certainty of each number, if any cell gives one.
    cfs: Array | None = None

    def at(self, rows: Array) -> "Column":
        return replace(self, cells=self.cells[rows], cfs=None if self.cfs is None else self.cfs[rows])


class Numbers(NamedTuple):
    """How a column is read, if it is one of numbers."""

    variable: Variable
    cells: Cells
    decimal_mark: str | None


def names_for(headers: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """A variable's name for each header. Those that can be names already are served first."""
    names = {header: "-".join(header.split()) for header in headers}
    taken = {*RESERVED_NAMES, *map(fold, others)}
    for header in sorted(names, key=lambda header: not is_name(names[header])):
        stem = names[header]
        if not is_name(stem):
            letters = (letter if is_name(f"a{letter}") else " " for letter in stem)
            stem = "-".join("".join(letters).split())
        if not is_name(stem) or fold(stem) in RESERVED_NAMES:
            stem = f"column-{stem}".rstrip("-")
        name, copies = stem, 1
        while fold(name) in taken:
            copies += 1
            name = f"{stem}-{copies}"
        taken.add(fold(name))
        names[header] = name
    return names


def read_column(cells: pl.Series, name: str, as_numbers: Numbers | None = None) -> Column:
    """It can be a number only if `as_numbers` says how to read it as one.

    Only the column's own cells decide what it is, so this tells nothing of any case's label.
    """
    for row in cells.str.contains(SPREADSHEET_ERROR).arg_true():
        raise bad_cell(cells.name, row, spreadsheet_fault(cells[row]))
    known = known_cells(cells)
    if known.is_empty():
        raise Unusable("is empty")
    if (known.str.len_chars() > MAX_VALUE_LENGTH).any():
        raise Unusable("holds long text")
    if positions := _yes_or_no(known):
        column = Column(cells.name, name, YES_NO, _meant(cells, known, positions), ("yes", "no"))
    elif as_numbers and (numbers := _numbers(cells, known, as_numbers)):
        column = numbers
    else:
        values, positions = _values(known, int(cells.is_in(known.implode()).sum()))
        column = Column(cells.name, name, ONE_OF, _meant(cells, known, positions), values)
    if np.isnan(column.cells).all() or np.nanmin(column.cells) == np.nanmax(column.cells):
        raise Unusable("never varies")
    if column.type.is_quantity and _numbers_its_rows(column):
        raise Unusable(IDENTIFIES)
    return column


def known_cells(cells: pl.Series) -> pl.Series:
    """The different cells that do not mean unknown, commonest first."""
    counted = cells.drop_nulls().alias("cell").value_counts()
    distinct = counted.sort("count", "cell", descending=[True, False])["cell"]
    unknown = [cell for cell in _not_plain(distinct) if fold(cell) in UNKNOWN_WORDS + EMPTY_CELLS]
    return distinct.filter(~distinct.is_in(unknown))


def _not_plain(cells: pl.Series) -> pl.Series:
    return cells.filter(np.isnan(plain_numbers(cells)))


def _meant(cells: pl.Series, known: pl.Series, meanings: Iterable[float]) -> Array:
    return cells.replace_strict(known, pl.Series(meanings), default=None, return_dtype=pl.Float64).to_numpy()


def _yes_or_no(known: pl.Series) -> list[float]:
    """0 for each cell that says yes and 1 for no, or nothing if this is not such a column."""
    positions = []
    for cell in known:
        try:
            cf = (read_answer(_A_YES_OR_NO, cell) or Answer()).cfs[0][1]
        except AnswerError:
            return []
        # A bare 0.7 is a measurement, and `maybe` is a value of its own. Only `yes 0.7` is surely a doubt.
        if abs(cf) < 1 and not re.match(r"\s*[^\W\d].*\d", cell):
            return []
        positions.append(float(cf < 0) if abs(cf) > DEFAULT_THRESHOLD else np.nan)
    # The reader takes both 0 and -1 for no, but a column of -1, 0 and 1 has three values.
    return [] if {0, -1} <= set(plain_numbers(known)) else positions


def number_variable(cells: pl.Series, name: str) -> Variable:
    """Its unit is what most often stands by a number. In one cell alone, such as `12o`, that is a slip."""
    others = _not_plain(cells.drop_nulls().unique(maintain_order=True))
    after = others.str.extract(r"^\s*[-+−]?[\d.,' ]*\d\s*([^\d\s.,+-]\D*?)\s*$")
    before = others.str.extract(r"^\s*[-+−]?(\p{Sc})\s?[-+−]?[\d.,' ]*\d\s*$")
    units = Counter(after.fill_null(before).drop_nulls()).most_common(1)
    return Variable(name, NUMBER, "ask", _NOWHERE, unit=next((unit for unit, n in units if n > 1), ""))


def _numbers(cells: pl.Series, known: pl.Series, reading: Numbers) -> Column | None:
    if known.str.contains(r"^\s*0\d+\s*$").any():
        return None  # Codes, such as 007.
    variable, sample = reading.variable, known.gather_every(len(known) // _SAMPLE + 1)
    if len(read_answers(variable, sample, None, False, ".")[1]) > len(sample) / 2:
        return None  # There is no need to read a million names.
    answers, refusals = read_answers(variable, reading.cells, None, False, reading.decimal_mark)
    if refusals:
        strays = cells[list(refusals)].n_unique()
        if strays > len(known) / 4 or len(known) - strays <= _FEW_NUMBERS:
            return None
        raise bad_cell(cells.name, *min(refusals.items()))
    belief = answers.belief()
    cfs = np.where(np.isnan(belief.value), np.nan, belief.cf)
    return Column(
        cells.name, variable.name, NUMBER, belief.value, (), variable.unit, cfs if (cfs < 1).any() else None
    )


def without_doubtful(column: Column, cells: pl.Series, certainties: pl.Series) -> Column:
    """An answer that its certainty denies, or hardly supports, becomes unknown. A bad one is an error."""
    values = (YES,) if column.type.is_condition else column.values
    variable = Variable(column.name, column.type, "ask", _NOWHERE, values=values, unit=column.unit)
    if refusals := read_answers(variable, cells, certainties, signed=False)[1]:
        raise bad_cell(certainties.name, *min(refusals.items()))
    degrees = read_answers(_A_YES_OR_NO, [True] * len(cells), certainties, signed=False)[0].belief().pro[0]
    believed = np.where(degrees > DEFAULT_THRESHOLD, column.cells, np.nan)
    if np.isnan(believed).all():
        raise Unusable("has no answer that is certain enough")
    return replace(column, cells=believed)


def bad_cell(header: str, row: int, reason: str) -> AbduceError:
    return AbduceError(Refusal(header, reason).in_row(row + 1))


def _numbers_its_rows(column: Column) -> bool:
    """Whole numbers that all differ may be prices. It takes a telling header too, or a count from the top."""
    known = column.cells[~np.isnan(column.cells)]
    if (known % 1).any() or column.unit:
        return False
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.header).lower())
    is_named = not words or words[-1] in _IDENTIFYING_WORDS or words[0] in ("id", "unnamed")
    counts_up = known[0] in (0, 1) and bool((np.diff(known) == 1).all())
    return counts_up or (is_named and len(np.unique(known)) > len(known) / 2)


def _values(known: pl.Series, cases: int) -> tuple[tuple[str, ...], list[float]]:
    """The values, each in its commonest spelling, and the position of each cell's value."""
    keys: list[str] = []
    commonest: dict[str, str] = {}
    for cell in known:
        # A column of whole numbers that has gaps is often saved as 2.0.
        spelling = re.sub(r"^(-?\d+)\.0+$", r"\1", unicodedata.normalize("NFC", " ".join(cell.split())))
        # In a genotype, such as Aa or AaBb, letter case is the meaning.
        is_genotype = re.fullmatch(r"(?i)(?:([a-z])\1)+", spelling)
        keys.append(spelling if is_genotype else fold(spelling))
        commonest.setdefault(keys[-1], spelling)
        if len(commonest) > min(MAX_VALUES, max(2, 0.9 * cases)):
            too_many = f"has more than {MAX_VALUES} different values"
            raise Unusable(IDENTIFIES if len(known) > 0.9 * cases else too_many)
    order = sorted(commonest, key=lambda key: re.sub(r"\d+", lambda digits: digits[0].zfill(20), key))
    return tuple(commonest[key] for key in order), [float(order.index(key)) for key in keys]
