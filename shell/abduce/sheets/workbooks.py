"""The sheets of an xlsx workbook, as the text that saving them as CSV would give, with no rounding.

Calamine reads the values, errors, merges and visibility. It cannot see a number's format, or that a formula
has no saved value, so those two are looked up in the workbook's XML.
"""

import io
import posixpath
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from abduce.errors import AbduceError, importing
from abduce.sheets.cells import UNCALCULATED, Day, Percentage
from abduce.sheets.number_formats import BUILT_IN, changes_numbers, digits, formatter, is_percentage

with importing("python_calamine", "tables"):
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

_ERRORS = (CalamineError, BadZipFile, zlib.error, ElementTree.ParseError, KeyError, ValueError)
# A spreadsheet keeps 15 digits of a number.
_FIRST_INEXACT = 1e15
_has_formula = re.compile(rb"f(?<=[<:]f)[\s>/]").search


class Merge(NamedTuple):
    rows: range
    columns: range


class Sheet(NamedTuple):
    name: str
    # From A1. A cell is text, a float, or None.
    rows: list[list[Any]]
    merges: list[Merge]
    # By column and row, what a format makes of a cell.
    shown: dict[int, dict[int, str]]
    # The columns in which a cell may look otherwise than `text` says.
    unsure: set[int]

    def text(self, row: int, column: int) -> str:
        cell = self.rows[row][column]
        if column in self.shown and row in self.shown[column]:
            return self.shown[column][row]
        return digits(cell) if type(cell) is float else cell or ""

    def top(self, height: int) -> list[list[str]]:
        return [
            [self.text(row, at) for at in range(len(cells))] for row, cells in enumerate(self.rows[:height])
        ]

    def fill(self, first_row: int | None = None) -> None:
        """Copies each merged cell down, and from `first_row` on across too."""
        for rows, columns in self.merges:
            cell, shown = (
                self.rows[rows.start][columns.start],
                self.shown.get(columns.start, {}).get(rows.start),
            )
            for column in columns if first_row is not None and rows.start >= first_row else columns[:1]:
                for row in rows:
                    self.rows[row][column] = cell
                    if shown:
                        self.shown.setdefault(column, {})[row] = shown

    def row_after(self, header: int) -> int:
        """A header's cells may be merged with those under them."""
        return max((rows.stop for rows, _ in self.merges if header in rows), default=header + 1)


@contextmanager
def opened(name: str, content: bytes) -> Iterator["Workbook"]:
    try:
        yield Workbook(content)
    except _ERRORS as error:
        raise AbduceError(f"cannot read {name} as a workbook: {error}") from None


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._archive = ZipFile(io.BytesIO(content))
        self._values = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self._index = self._xml("xl/workbook.xml")
        self.sheet_count = len(self._values.sheet_names)
        self.unpacked_size = sum(part.file_size for part in self._archive.infolist())

    def visible_sheets(self) -> Iterator[Sheet]:
        """Without their formats and uncalculated formulas, which `complete` adds."""
        for about in self._values.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = self._values.get_sheet_by_name(about.name, load_merged_cells=True)
            try:
                values = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
            except OverflowError:
                raise ValueError(self._overflow_in(about.name)) from None
            rows = [[cell if type(cell) in (float, str) else _text(cell) for cell in row] for row in values]
            merges = [
                Merge(range(top, min(bottom + 1, len(rows))), range(left, min(right + 1, len(rows[0]))))
                for (top, left), (bottom, right) in (rows and sheet.merged_cell_ranges) or ()
            ]
            found = Sheet(about.name, rows, [merge for merge in merges if all(merge)], {}, set())
            found.fill()
            yield found

    def _overflow_in(self, name: str) -> str:
        times = {style for style, code in self._formats.items() if re.search(r"(?i)\[[hms]+\]", code)}
        cells = _cells_in(self._archive.read(self._part_of(name)))
        rows = (row for row, _, cell in cells if cell.get("s") in times and abs(_number_in(cell)) > 1e8)
        place = next((f"row {row + 1} of " for row in rows), "")
        return f"{place}the sheet `{name}` has a number that is too large for its format, which is for times"

    def complete(self, sheet: Sheet, header: int, texts: Collection[int]) -> int:
        """`texts` are the columns that are wanted as they are shown. Gives the first row under the header."""
        xml, rows = self._archive.read(self._part_of(sheet.name)), sheet.rows
        percent = {style for style, code in self._formats.items() if is_percentage(code)}
        formatters = {}
        for style, columns in self._styled(xml, texts, len(rows[0])):
            if found := formatter(self._formats[style]):
                formatters[style] = found
            else:
                sheet.unsure.update(at for at in columns if any(_is_stored(row[at]) for row in rows))
        for row, column, cell in _cells_in(xml) if percent or formatters or _has_formula(xml) else ():
            if not len(cell):
                continue
            style, is_read = cell.get("s", "0"), row < len(rows) and column < len(rows[row])
            if cell[0].tag.endswith("}f") and self._is_uncalculated(cell):
                rows.extend([None] * len(rows[0]) for _ in range(len(rows), row + 1))
                if column < len(rows[row]):
                    rows[row][column] = UNCALCULATED
            elif is_read and style in percent and type(number := rows[row][column]) is float:
                rows[row][column] = Percentage(f"{Decimal(f'{number:.15g}').scaleb(2):f}%")
            elif is_read and style in formatters and column in texts and _is_stored(rows[row][column]):
                sheet.shown.setdefault(column, {})[row] = formatters[style](_number_in(cell))
        for at in texts:
            if any(type(row[at]) is float and abs(row[at]) >= _FIRST_INEXACT for row in rows):
                sheet.unsure.add(at)
        sheet.fill(first := sheet.row_after(header))
        return first

    def _styled(
        self, xml: bytes, among: Collection[int], width: int
    ) -> Iterator[tuple[str, Collection[int]]]:
        """Each style that changes a number in these columns, with the columns. It spares parsing the XML."""
        styles = "|".join(style for style, code in self._formats.items() if changes_numbers(code))
        others = "|".join(_letters(at + 1) for at in range(width) if at not in among)
        tag = rf'c (?<=[<:]c )(?!r="(?:{others})\d)'
        tag += rf"""(?=[^>]*?\bs=["']({styles})["'])(?:[^>]*?\br=["']([A-Z]+))?"""
        for style, letters in set(re.findall(tag.encode(), xml)) if styles and among else ():
            columns = {_column_number(letters.decode()) - 1}.intersection(among) if letters else among
            if columns:
                yield style.decode(), columns

    def _is_uncalculated(self, formula_cell: ElementTree.Element) -> bool:
        saved = formula_cell.findtext("{*}v")
        # A program that cannot calculate may save 0, and ask for a calculation when the file is next opened.
        if saved == "0" and self._awaits_calculation:
            return True
        return not saved and formula_cell.get("t") not in ("str", "inlineStr")

    @cached_property
    def _awaits_calculation(self) -> bool:
        return any(each.get("fullCalcOnLoad") in ("1", "true") for each in self._index.iterfind("{*}calcPr"))

    @cached_property
    def _formats(self) -> dict[str, str]:
        """The number format of each style."""
        if "xl/styles.xml" not in self._archive.namelist():
            return {}
        styles = self._xml("xl/styles.xml")
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {each.attrib["numFmtId"]: each.attrib["formatCode"] for each in own}
        formats = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(position): codes.get(each, "#,##0") for position, each in enumerate(formats)}

    def _part_of(self, name: str) -> str:
        links = {
            sheet.get("name"): link
            for sheet in self._index.iterfind("{*}sheets/{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id")
        }
        targets = {each.get("Id"): each.attrib["Target"] for each in self._xml("xl/_rels/workbook.xml.rels")}
        return posixpath.normpath(posixpath.join("/xl", targets[links[name]])).lstrip("/")

    def _xml(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(part))


class _Time(str):
    """A time of day, or a length of time."""


def _is_stored(cell: object) -> bool:
    return type(cell) in (float, _Time)


def _number_in(cell: ElementTree.Element) -> float:
    return float(cell.findtext("{*}v") or 0) if cell.get("t", "n") == "n" else 0.0


def _text(cell: object) -> str | float | None:
    if cell is None:
        return None
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, time | timedelta):
        return _Time(cell)
    return float(cell) if isinstance(cell, int) else Day(cell) if isinstance(cell, date) else str(cell)


def _cells_in(xml: bytes) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """With its row and column, from 0. One that gives no place follows the one before."""
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column_number(letters) - 1 if letters else column + 1
                yield row, column, cell
            element.clear()


@cache
def _column_number(letters: str) -> int:
    return sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(reversed(letters)))


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""
