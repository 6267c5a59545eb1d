"""The cells of a decision table, in the file itself or in a text file or a workbook, each with its place."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lark import Token

from abduce.errors import AbduceError
from abduce.language.headers import (
    Header,
    Headings,
    is_aside,
    key_of,
    matrix_header,
    named_header,
    value_named,
    weighed_variable,
)
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, form_of, text_of
from abduce.language.tokens import tokenize
from abduce.model.source import MAX_CHARACTERS, Place, Source
from abduce.model.variables import Variable
from abduce.sheets.cells import Percentage
from abduce.wording.names import listing

if TYPE_CHECKING:
    from abduce.sheets.workbooks import Sheet

_WORKBOOKS = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", *_WORKBOOKS)
# A header of one column fits them all and takes the first, so that its cells may hold commas.
_SEPARATORS = "\t,;|"
_HEADER_SEARCH = 100
_WORDS = ("NAME", "NUMBER", "LITERAL", "STRING")
_BAR = re.compile(r"(?<!\\)\|")
# Markdown's rule under a header, or the fence round a table.
_is_markup = re.compile(r":?-+:?|```\w*").fullmatch
# A sheet's XML takes several times the room of its cells.
_MAX_UNPACKED = 8 * MAX_CHARACTERS


class Line(NamedTuple):
    """A header or a row."""

    place: Place
    # Without the spaces round them.
    cells: list[str]

    def places(self) -> Iterator[Place]:
        """A cell with an escape in it is not found, and gets the place where the search stood."""
        source, start, end = self.place
        length = 0
        for cell in self.cells:
            found = source.text.find(cell, start + length, end)
            start, length = (found, len(cell)) if found >= 0 else (start + length, 0)
            yield Place(source, start, start + length)

    def place_of(self, column: int) -> Place:
        return next(islice(self.places(), column, None))


class Grid(NamedTuple):
    # The header first. Empty rows and rows of dashes are left out.
    lines: Iterator[Line]
    # Empty in a workbook.
    separator: str
    # None if the table is written in the knowledge base.
    source: Source | None = None
    # The cells that a workbook holds as numbers.
    stored: Collection[str] = ()


def split_row(row: str) -> list[str]:
    """The cells of a line that starts with a bar, as they are written. The last bar may be left out."""
    cells = [cell.strip() for cell in _BAR.split(row.strip())[1:]]
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def cells_at(row: Token) -> list[tuple[str, int]]:
    """Each cell of a row as it is written, with where it starts in its file."""
    cells, start = [], 0
    for cell in split_row(row):
        start = row.find(cell, row.index("|", start) + 1)
        cells.append((cell, (row.start_pos or 0) + start))
        start += len(cell)
    return cells


def words_in(cell: str, start: int) -> list[Token]:
    """The names, numbers and quoted texts of a cell, at their places. A `#` there starts no comment."""
    tokens = tokenize(cell.replace("#", " ").replace("|", " "))
    words = [(token.type, token.start_pos or 0, len(token)) for token in tokens if token.type in _WORDS]
    return [Token(kind, cell[at : at + length], start + at) for kind, at, length in words]


def is_ruler(cells: Sequence[str]) -> bool:
    """A row with nothing in it but dashes, or a fence."""
    return all(map(_is_markup, filter(None, cells)))


def grid_of(
    scope: Scope, root: Source, body: Sequence[Syntax], headings: Headings, decided: Collection[str]
) -> Grid:
    """`body` has the rows, or the name of a file. `decided` has the folded names of what is concluded."""
    if form_of(body[0]) == "STRING":
        return _file_grid(scope, root, body[0], headings, decided)
    lines = (Line(scope.place(row), [cell.replace("\\|", "|") for cell in split_row(row)]) for row in body)
    return Grid(_with_content(lines), "|")


def _with_content(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if not is_ruler(line.cells))


def _file_grid(
    scope: Scope, root: Source, string: Syntax, headings: Headings, decided: Collection[str]
) -> Grid:
    """Found as an include is, and counted with the includes among the knowledge base's files."""
    path = str(Path(scope.source.name).parent / text_of(string).replace("\\", "/"))
    try:
        real = root.links[path] = root.disk.real_path(path)
        # Errors quote lines, so a stranger's knowledge base must not be able to open just any file.
        if not real.lower().endswith(TABLE_SUFFIXES):
            raise AbduceError(
                f"a table is read from a .csv or .tsv file or an .xlsx workbook, and {path} is not one"
            )
        if real.lower().endswith(_WORKBOOKS):
            grid = _sheet_grid(root, path, headings, decided)
        else:
            grid = _text_grid(scope, _counted(root, root.disk.source(path)), headings, decided)
    except ValueError:
        raise scope.report(string, "this is not the name of a file") from None
    except AbduceError as error:
        raise scope.report(string, str(error)) from None
    if sum(len(each.text) for each in (root, *root.included)) > MAX_CHARACTERS:
        raise scope.report(string, f"together these files pass the limit of {MAX_CHARACTERS:,} characters")
    return grid


def _counted(root: Source, source: Source) -> Source:
    for known in root.included:
        if (known.path, known.text) == (source.path, source.text):
            return known
    root.included.append(source)
    return source


def _chosen_sheet(
    path: str, sheets: Iterable["Sheet"], headings: Headings, decided: Collection[str]
) -> tuple["Sheet", Header]:
    """The one that has a column for what is decided, or else a matrix of its values."""
    weighed = weighed_variable(headings, decided)
    found = []
    for sheet in sheets:
        header = named_header(top := sheet.top(_HEADER_SEARCH), headings, decided)
        header = matrix_header(top, weighed, header) or header
        keys = [key_of(cell) for cell in top[header.position] if cell.strip()] if top else []
        # Beside a matrix there is often a list of its values, with their codes or descriptions.
        is_table = header.decides and (header.names > 1 or sum(not is_aside(key) for key in keys) == 1)
        names = min(header.names, 2)
        found.append(((is_table and names, header.is_matrix, header.decides, names), sheet, header))
    if not found:
        raise AbduceError(f"{path} has no visible sheet")
    rank, sheet, header = max(found, key=lambda each: each[0])
    rivals = [f"`{each[1].name}`" for each in found if each[0] == rank]
    if len(rivals) > 1 and (header.decides or header.is_matrix):
        raise AbduceError(f"the table could be on the sheet {listing(rivals)} of {path}. Hide all but one.")
    return sheet, header


def _sheet_grid(root: Source, path: str, headings: Headings, decided: Collection[str]) -> Grid:
    from abduce.sheets.workbooks import opened

    content = root.disk.workbook(path)
    with opened(path, content) as book:
        if book.unpacked_size > _MAX_UNPACKED:
            raise AbduceError(
                f"{path} is too large: the limit is {_MAX_UNPACKED:,} bytes once it is unpacked"
            )
        sheet, header = _chosen_sheet(path, book.visible_sheets(), headings, decided)
        start, weighed = header.position, weighed_variable(headings, decided) if header.is_matrix else None
        header_cells = sheet.top(start + 1)[start] if sheet.rows else []
        texts = {at for at, cell in enumerate(header_cells) if not _heads_numbers(cell, headings, weighed)}
        first = book.complete(sheet, start, texts) if header_cells else 0
    rows = [list(map(str.strip, cells)) for cells in sheet.top(len(sheet.rows))]
    texts_of_rows = [" ".join(" | ".join(cells).splitlines()) for cells in rows]
    source = _counted(root, Source(path, "\n".join(texts_of_rows), root.links[path], workbook=content))
    lines = (
        Line(Place(source, begin, begin + len(text)), cells)
        for at, (begin, text, cells) in enumerate(zip(source.line_starts, texts_of_rows, rows, strict=False))
        if at == start or at >= first
    )
    stored = {
        text
        for texts_of_row, cells in zip(rows, sheet.rows, strict=True)
        for text, cell in zip(texts_of_row, cells, strict=True)
        if type(cell) in (float, Percentage)
    }
    return Grid(_with_content(lines), "", source, stored)


def _heads_numbers(cell: str, headings: Headings, weighed: Variable | None) -> bool:
    meant = headings.get(key_of(cell), ())
    return bool((meant and meant[0].type.is_quantity) or (weighed and value_named(weighed, cell)))


def _text_grid(scope: Scope, source: Source, headings: Headings, decided: Collection[str]) -> Grid:
    """Under the separator that gives the header most names, or a matrix most values."""
    tops: dict[str, list[list[str]]] = {separator: [] for separator in _SEPARATORS}
    for separator, top in tops.items():
        with suppress(csv.Error):
            top.extend(islice(_reader(source, separator), _HEADER_SEARCH))
    headers = {separator: named_header(top, headings, decided) for separator, top in tops.items()}
    separator = max(headers, key=lambda each: headers[each].names)
    # Under another separator, a list of values in a cell could pass for the header of a matrix.
    separators = separator if headers[separator].decides else _SEPARATORS
    weighed = weighed_variable(headings, decided)
    if matrices := {
        each: found for each in separators if (found := matrix_header(tops[each], weighed, headers[each]))
    }:
        headers, separator = matrices, max(matrices, key=lambda each: matrices[each].names)
    lines = islice(_lines(scope, source, separator), headers[separator].position, None)
    return Grid(_with_content(lines), separator, source)


def _reader(source: Source, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(source.text), delimiter=separator, skipinitialspace=True)


def _lines(scope: Scope, source: Source, separator: str) -> Iterator[Line]:
    reader, starts, line = _reader(source, separator), [*source.line_starts, len(source.text) + 1], 0
    try:
        for cells in reader:
            after: int = reader.line_num  # type: ignore[attr-defined]
            # An open quote takes in all the rows below it, and the reader says nothing.
            if after > line + 1 and source.text.count('"', starts[line], starts[after]) % 2:
                raise csv.Error("a quote is not closed")
            yield Line(Place(source, starts[line], starts[after] - 1), list(map(str.strip, cells)))
            line = after
    except csv.Error as error:
        place = Place(source, starts[line], starts[line + 1] - 1)
        raise scope.report(place, f"this row cannot be read: {error}") from None
