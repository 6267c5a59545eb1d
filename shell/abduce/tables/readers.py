"""Reads table files a block at a time. No type is guessed: what was typed as text stays text."""

import csv
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, TypeAlias

import numpy as np

from abduce.errors import AbduceError, importing
from abduce.model.instances import declared_name
from abduce.sheets.cells import Day, Percentage
from abduce.wording.names import fold, listing, sentences, suggestion

with importing("polars", "tables"):
    import polars as pl

if TYPE_CHECKING:
    from abduce.sheets.workbooks import Sheet

FilePath: TypeAlias = str | os.PathLike[str]

HEADER_SEARCH = 100
JSON_LINES = (".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm")
# A header of one column fits them all and takes the first, so that its cells may hold commas.
_DELIMITERS = "\t,;|"
# A block has about this many characters for each column, as if it had 20 to 100 of them.
_BLOCK_CHARACTERS = 200_000
_BLOCK_CELLS = 1_000_000
# The fence that Markdown puts round a table, and its rule under the header.
_MARKDOWN = r"^\s*(?:(?:```|~~~)\w*|(?:\|\s*:?---+:?\s*)+\|)\s*$"
_JSON_NUMBER = r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?$"
# JSON has no bytes, so they can stand for a number with the very digits that it was written with.
_json_in = json.JSONDecoder(
    parse_float=str.encode, parse_constant=lambda word: None if word == "NaN" else word.encode()
).decode


class Block(NamedTuple):
    """Some rows of a table. Every table has at least one block, which may have no rows."""

    # As typed, so a name may be empty or repeated. The columns of `cells` are named by position.
    header: list[str]
    cells: pl.DataFrame
    # What is wrong with a whole row, by its position in the block.
    faults: dict[int, str]
    # The share of the file that has been read, which is 1 only in the last block.
    progress: float
    # What was passed over to find the table, in sentences.
    choices: tuple[str, ...] = ()
    # Semicolons are what a spreadsheet puts between cells where the comma is the decimal mark.
    has_semicolons: bool = False
    # A text file or a workbook may end in rows that are no cases.
    is_typed_by_hand: bool = False
    # By position, the cells of a column of text in which some were stored as numbers.
    stored: Mapping[int, list[Any]] = {}
    # By position, the text of a column of numbers, such as `1.10`.
    written: Mapping[int, pl.Series] = {}
    # The columns that the workbook may show otherwise, and those that have dates.
    unsure: Collection[int] = ()
    dated: Collection[int] = ()
    # The rows that add up those above them.
    totals: Sequence[int] = ()
    # A text that has all the cells in it, if there is one at hand.
    source: str | None = None

    def values(self, position: int) -> Any:
        """With a number for each cell that was stored as one."""
        return self.stored.get(position) or self.cells.to_series(position)

    def texts(self, position: int) -> pl.Series:
        """As they were written or shown."""
        column = self.written.get(position, self.cells.to_series(position))
        return column.cast(pl.String) if column.dtype == pl.Decimal else column

    def typed(self, position: int) -> pl.Series:
        """Without the cells that were stored as numbers."""
        return (
            typed_among(self.stored[position]) if position in self.stored else self.cells.to_series(position)
        )


def typed_among(cells: list[Any]) -> pl.Series:
    return pl.Series([cell if type(cell) is str else None for cell in cells], dtype=pl.String)


def read_blocks(
    path: FilePath, header_names: Collection[str], encoding: str = "utf-8", amounts: Collection[str] = ()
) -> Iterator[Block]:
    """The header is the row that has the most of `header_names`. Under `amounts`, no format counts."""
    suffix = Path(path).suffix.lower()
    try:
        if suffix == ".parquet":
            yield from _parquet(path)
        elif suffix in _WORKBOOKS:
            yield _workbook(path, header_names, amounts)
        elif suffix in (".xls", ".xlsb", ".ods"):
            raise AbduceError(f"{path}: a workbook is read only as .xlsx. Save it as that, or as CSV.")
        elif suffix in JSON_LINES:
            yield from _json_lines(path, encoding, amounts)
        elif suffix == ".json":
            raise AbduceError(f"{path}: a table in JSON has one object on each line, and is named .jsonl")
        else:
            yield from _delimited(path, header_names, encoding)
    except UnicodeError:
        raise _not_text(path, encoding) from None
    except (OSError, pl.exceptions.PolarsError) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise AbduceError(f"cannot read {path}: {reason}") from None


def may_have_objects(path: FilePath, encoding: str) -> bool:
    """Far quicker than reading the table. In a text file, a cell with an object has a brace."""
    if Path(path).suffix.lower() in (".parquet", *_WORKBOOKS) or b"{" not in "{".encode(encoding):
        return True
    with open(path, "rb") as file:
        return any(b"{" in part for part in iter(partial(file.read, 2**20), b""))


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(column.name, list(map(_text_of, column.to_list())), pl.String)
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def _text_of(cell: object, other: Callable[[Any], object] = str) -> str | None:
    if cell is None:
        return None
    if not isinstance(cell, list | dict | bool):
        return str(cell)
    if isinstance(cell, list) and all(isinstance(item, str | int) for item in cell):
        return (
            ", ".join(f'"{item}"' if re.search("[,;]", str(item)) else str(item) for item in cell) or "none"
        )
    return json.dumps(cell, ensure_ascii=False, default=other)


def _not_text(path: FilePath, encoding: str) -> AbduceError:
    return AbduceError(
        f"{path} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding, "
        "as in --encoding cp1252 or --encoding utf-16."
    )


@contextmanager
def _text_file(path: FilePath, encoding: str) -> Iterator[TextIO]:
    try:
        "".encode(encoding)
    except LookupError:
        raise AbduceError(f"there is no encoding called `{encoding}`. Two are cp1252 and utf-16.") from None
    with open(path, encoding="utf-8-sig" if fold(encoding) in ("utf-8", "utf8") else encoding) as file:
        yield file


def _count_named(row: Iterable[str], folded_names: set[str]) -> int:
    return len(folded_names.intersection(fold(declared_name(cell.strip(' "'))) for cell in row))


def _find_header(path: FilePath, rows: Sequence[Sequence[str]], names: Collection[str]) -> int:
    wanted = set(map(fold, names))
    scores = [(_count_named(row, wanted), len(row)) for row in rows]
    if not any(map(any, rows)):
        raise AbduceError(f"{path} is empty")
    if wanted and not max(scores)[0]:
        cells = [cell for row in rows[:20] for cell in row[:100]]
        hint = suggestion(next(iter(names)), cells) if len(names) == 1 else ""
        hint = hint or f"Its widest row starts {listing(max(rows, key=len)[:100], 'and', 8)[:200]}."
        raise AbduceError(
            sentences(f"{path} has no header: no row names {listing(list(names), most=6)}.", hint)
        )
    return scores.index(max(scores))


def _by_position(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.rename({name: str(index) for index, name in enumerate(cells.columns)})


def _delimited(path: FilePath, names: Collection[str], encoding: str) -> Iterator[Block]:
    with _text_file(path, encoding) as file:
        top = list(islice(file, HEADER_SEARCH))
        if any("\0" in line for line in top):
            raise _not_text(path, encoding)
        starts = [(start, delimiter) for start in range(len(top)) for delimiter in _DELIMITERS]
        rows = [_first_row(top[start : start + 20], delimiter) for start, delimiter in starts]
        found = _find_header(path, [cells for cells, _ in rows], names)
        (start, delimiter), (header, height) = starts[found], rows[found]
        lines_read, size = start + height, os.fstat(file.fileno()).st_size
        choices = _passed_over("line", [bool(line.strip()) for line in top[:start]])
        block_size = _BLOCK_CHARACTERS * min(100, max(20, len(header)))
        text, characters = "".join(top[lines_read:]) + file.read(block_size) + file.readline(), 0
        while True:
            if "\0" in text:
                raise _not_text(path, encoding)
            faults: dict[int, str] = {}
            if regular := _regular(text, delimiter, len(header)):
                cells, height = regular
            elif '"' in text:
                lines, height = _unquoted(path, io.StringIO(text).readlines(), file, delimiter, lines_read)
                cells, faults = _split(pl.Series(lines, dtype=pl.String), "\0", len(header))
            else:
                records = pl.Series([text]).str.split("\n")[0]
                (cells, faults), height = _split(records, delimiter, len(header)), len(records) - 1
            lines_read, characters = lines_read + height, characters + len(text)
            source, text = text if regular else None, file.read(block_size) + file.readline()
            progress = 1.0 if not text else min(0.999, characters / size) if size else 0.0
            yield Block(header, cells, faults, progress, choices, delimiter == ";", True, source=source)
            if not text:
                return


def _regular(text: str, delimiter: str, width: int) -> tuple[pl.DataFrame, int] | None:
    """The cells and the number of lines, by Polars's own reader. It is quicker, and agrees with ours if
    all the rows are whole, filled and well quoted.
    """
    if not text or width == 1:
        return None
    header = delimiter.join(map(str, range(width)))
    lines = "".join([header, "\n", text, "" if text.endswith("\n") else "\n"]).encode()
    codes, quote = np.frombuffer(lines, np.uint8), '"' if '"' in text else None
    marks = codes == ord(delimiter)
    between_cells = np.count_nonzero(marks)
    if quote:
        quotes, edges = np.flatnonzero(codes == ord(quote)), list(f'{delimiter}\n"'.encode())
        beside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
        if len(quotes) % 2 or not np.isin(beside, edges).all():
            return None
        before = np.flatnonzero(marks).searchsorted(quotes)
        between_cells -= int((before[1::2] - before[::2]).sum())
    try:
        cells = pl.read_csv(lines, separator=delimiter, quote_char=quote, infer_schema=False, null_values="")
    except pl.exceptions.PolarsError:
        return None  # Some row is too long.
    if between_cells != (cells.height + 1) * (width - 1):
        return None
    # Only a row that starts as an empty one does, or as a line of Markdown, needs a closer look.
    doubtful = cells.filter(cells.to_series().str.contains(r"^[\s`~|]").fill_null(True))
    if doubtful.height:
        records = doubtful.select(pl.concat_str(pl.all().fill_null(""), separator=delimiter)).to_series()
        if not _are_cases(records, delimiter).all():
            return None
    return cells, int(np.count_nonzero(codes == ord("\n"))) - 1


def _are_cases(records: pl.Series, delimiter: str) -> pl.Series:
    return records.str.contains(_filled(delimiter)) & ~records.str.contains(_MARKDOWN)


def _filled(delimiter: str) -> str:
    return rf"[^\s\x{ord(delimiter):02x}]"


def _passed_over(unit: str, filled_above: Sequence[bool]) -> tuple[str, ...]:
    if not any(filled_above):
        return ()
    return (f"The header is {unit} {len(filled_above) + 1}. What is above it was not read.",)


def _first_row(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """Its cells, and the number of lines that it takes up."""
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


def _unquoted(
    path: FilePath, lines: list[str], rest: Iterable[str], delimiter: str, lines_before: int
) -> tuple[list[str], int]:
    """Each row with NUL between its cells, and the lines read: a quoted cell may go on into the rest."""
    reader, records, height = csv.reader(chain(lines, rest), delimiter=delimiter, strict=True), [], 0
    try:
        while height < len(lines):
            records.append("\0".join(next(reader)))
            height = reader.line_num
    except csv.Error:
        raise AbduceError(
            f"{path}, line {lines_before + height + 1:,}: a cell opens with a quote, but does not end "
            f'with one within {csv.field_size_limit():,} characters. A quote inside it is written "".'
        ) from None
    return records, height


def _split(records: pl.Series, delimiter: str, width: int) -> tuple[pl.DataFrame, dict[int, str]]:
    cells = records.filter(_are_cases(records, delimiter)).str.splitn(delimiter, width + 1).struct.unnest()
    surplus = cells.drop_in_place(cells.columns[-1]).str.contains(_filled(delimiter)).arg_true()
    fault = f"it has more cells than the header's {width}. Put quotes round a cell that holds the separator."
    return _by_position(cells.select(pl.when(pl.all() != "").then(pl.all()))), dict.fromkeys(surplus, fault)


def _workbook(path: FilePath, names: Collection[str], amounts: Collection[str]) -> Block:
    """The visible sheet whose header has the most names. Of equals, the widest and then the first."""
    from abduce.sheets.workbooks import opened

    wanted, numeric, headed, refusals = set(map(fold, names)), set(map(fold, amounts)), [], []
    with opened(str(path), Path(path).read_bytes()) as book:
        for sheet in book.visible_sheets():
            top = sheet.top(HEADER_SEARCH)
            try:
                start = _find_header(path, top, names)
            except AbduceError as refusal:
                refusals.append(refusal)
                continue
            headed.append(((_count_named(top[start], wanted), sum(map(bool, top[start]))), sheet, start))
        if not headed:
            raise refusals[0] if refusals else AbduceError(f"{path} has no visible sheet")
        _, sheet, start = max(headed, key=itemgetter(0))
        header = sheet.top(start + 1)[start]
        texts = {at for at, name in enumerate(header) if not _count_named([name], numeric)}
        first_case = book.complete(sheet, start, texts)
    choices = [f"Read the sheet `{sheet.name}`."] if book.sheet_count > 1 else []
    if others := [f"`{each.name}`" for _, each, _ in headed if each is not sheet]:
        choices.append(f"Not read: {listing(others, 'and')}. To read another sheet, hide this one.")
    choices += _passed_over("row", [any(row) for row in sheet.rows[:start]])
    return _sheet_block(sheet, header, first_case, tuple(choices))


def _sheet_block(sheet: "Sheet", header: list[str], first_case: int, choices: tuple[str, ...]) -> Block:
    rows = [at for at, row in enumerate(sheet.rows) if at >= first_case and any(map(_is_filled, row))]
    cases = [sheet.rows[row] for row in rows]
    columns, stored, written, dated = {}, {}, {}, []
    for at in range(len(header)):
        cells = [case[at] for case in cases]
        kinds = set(map(type, cells)) - {type(None)}
        numbers = _sheet_numbers(cells) if kinds == {float} else None
        if numbers is not None and at not in sheet.shown and at not in sheet.unsure:
            columns[str(at)] = numbers
            continue
        if float in kinds or at in sheet.shown:
            text = pl.Series([sheet.text(row, at) or None for row in rows], dtype=pl.String)
        else:
            text = pl.Series([cell or None for cell in cells], dtype=pl.String)
        if numbers is not None and text.str.contains(_JSON_NUMBER).all():
            columns[str(at)], written[at] = numbers, text
            continue
        columns[str(at)] = text
        if kinds & {float, Percentage}:
            stored[at] = [int(cell) if type(cell) is float and not cell % 1 else cell for cell in cells]
        if Day in kinds:
            dated.append(at)
    block = Block(header, pl.DataFrame(columns), {}, 1.0, choices, is_typed_by_hand=True)
    return block._replace(stored=stored, written=written, unsure=sheet.unsure, dated=dated)


def _is_filled(cell: str | float | None) -> bool:
    return cell is not None and not (isinstance(cell, str) and not cell.strip())


def _sheet_numbers(cells: list[float | None]) -> pl.Series:
    numbers = pl.Series(cells, dtype=pl.Float64)
    is_whole = ((numbers == numbers.floor()) & (numbers.abs() < 2**53)).all()
    return numbers.cast(pl.Int64) if is_whole else numbers


def _parquet(path: FilePath) -> Iterator[Block]:
    # Polars would take other names for patterns or web addresses.
    table = pl.scan_parquet(Path(path).resolve(strict=True), glob=False, hive_partitioning=False)
    header, height = table.collect_schema().names(), table.select(pl.len()).collect().item()
    step = max(1, _BLOCK_CELLS // max(1, len(header)))
    for start in range(0, height or 1, step):
        cells = _by_position(table.slice(start, step).collect())
        yield Block(header, cells, {}, (start + cells.height) / (height or 1))


def _objects(path: FilePath, encoding: str) -> Iterator[dict[str, Any]]:
    with _text_file(path, encoding) as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                record = _json_in(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise AbduceError(
                    f'{path}, line {number:,}: this is not one JSON object, such as {{"age": 7}}'
                )
            yield record


def _json_type(cell: object) -> type:
    if type(cell) is int and abs(cell) > 2**53:
        return str
    return dict if type(cell) is list and not all(type(item) is str for item in cell) else type(cell)


def _json_lines(path: FilePath, encoding: str, amounts: Collection[str]) -> Iterator[Block]:
    """Read twice, since any line may bring a new key, or a new type for an old one."""
    types: dict[str, set[type]] = defaultdict(set)
    height = 0
    for record in _objects(path, encoding):
        height += 1
        for key, cell in record.items():
            types[key].update(() if cell is None else (_json_type(cell),))
    if not types:
        raise AbduceError(f"{path} is empty")
    typed: list[tuple[set[type], pl.DataType]] = [
        ({bool}, pl.Boolean()),
        ({int}, pl.Int64()),
        ({int, bytes}, pl.Float64()),
        ({list}, pl.List(str)),
    ]
    dtypes = [next((dtype for kinds, dtype in typed if found <= kinds), None) for found in types.values()]
    records, done, numeric = _objects(path, encoding), 0, set(map(fold, amounts))
    while block := list(islice(records, max(1, _BLOCK_CELLS // 10 // len(types)))):
        columns, stored, written = {}, {}, {}
        for at, (key, dtype) in enumerate(zip(types, dtypes, strict=True)):
            cells = [record.get(key) for record in block]
            if dtype is not None and bytes not in types[key]:
                columns[str(at)] = pl.Series(cells, dtype=dtype)
                continue
            # Beside lists of objects, an empty list is one too, and not an `any of` with no values.
            shown = ["[]" if cell == [] else cell for cell in cells] if dict in types[key] else cells
            texts = [
                cell if type(cell) is str else cell.decode() if type(cell) is bytes else _text_of(cell, float)
                for cell in shown
            ]
            columns[str(at)] = text = pl.Series(texts, dtype=pl.String)
            if dtype is not None:
                columns[str(at)], written[at] = text.cast(dtype), text
            elif dict in types[key] or (list in types[key] and _count_named([key], numeric)):
                # Text could not tell a count from a list of one name, nor hold values with their certainties.
                stored[at] = json.loads(json.dumps(cells, default=float))
            elif bytes in types[key]:
                pairs = zip(cells, texts, strict=True)
                stored[at] = [float(cell) if type(cell) is bytes else typed for cell, typed in pairs]
        done += len(block)
        yield Block(list(types), pl.DataFrame(columns), {}, done / height, stored=stored, written=written)
