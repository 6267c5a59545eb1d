"""Writes a table a block at a time."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from abduce.errors import AbduceError
from abduce.tables.readers import JSON_LINES, as_text

# The formats in which a number is not text.
TYPED = (*JSON_LINES, ".parquet")
_DELIMITERS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t"}
# A spreadsheet runs a cell that starts so, unless it is a number or has nothing more to it.
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"^\s*(?:[-+]?[\d.,]*\d[\d.,]*(?:[eE][-+]?\d+)?\s?%?|[-+]+)\s*$"


def delimited_text(
    header: Sequence[str], frames: Iterable[pl.DataFrame], delimiter: str = ","
) -> Iterator[bytes]:
    names = pl.DataFrame(
        [[name or None for name in header]], {str(at): pl.String for at in range(len(header))}, orient="row"
    )
    yield _lines(names, delimiter)
    yield from (_lines(frame, delimiter) for frame in frames)


def _lines(frame: pl.DataFrame, delimiter: str) -> bytes:
    lines = io.BytesIO()
    pl.DataFrame(list(map(_for_spreadsheets, frame))).write_csv(
        lines, include_header=False, separator=delimiter
    )
    return lines.getvalue()


def _for_spreadsheets(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        # Whole numbers, which most certainties are, are far quicker to write. A negative zero is not one.
        whole = column.cast(pl.UInt32, strict=False)
        is_whole = whole.cast(column.dtype).equals(column) and not (1 / column < 0).any()
        return whole if is_whole else as_text(column)
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return column
    text = as_text(column)
    # To compare is far quicker than to match, and most cells start with a digit or a plain letter.
    least, most = text.min(), text.max()
    if not isinstance(least, str) or not isinstance(most, str):
        return text
    if "0" <= least <= most < "=" or "A" <= least <= most < "\x80":
        return text
    rows = ((text < "0") | ((text >= "=") & (text < "A")) | (text >= "\x80")).arg_true()
    if len(rows):
        rows = rows.filter(text[rows].str.contains(_FORMULA))
    if len(rows) and len(rows := rows.filter(~text[rows].str.contains(_HARMLESS))):
        return text.clone().scatter(rows, "'" + text[rows])
    return text


def write_table(draft: Path, suffix: str, header: Sequence[str], frames: Iterable[pl.DataFrame]) -> None:
    """The suffix gives the format. `header` is for CSV and TSV, in which names may be empty or repeated."""
    if suffix == ".parquet":
        _write_parquet(draft, frames)
        return
    texts = (
        (frame.write_ndjson().encode() for frame in frames)
        if suffix in JSON_LINES
        else delimited_text(header, frames, _DELIMITERS[suffix])
    )
    with draft.open("wb") as file:
        file.writelines(texts)


def output_suffix(path: str) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (*_DELIMITERS, *TYPED):
        raise AbduceError(f"cannot write {path}: name it .csv, .tsv, .jsonl or .parquet")
    return suffix


def _write_parquet(draft: Path, frames: Iterable[pl.DataFrame]) -> None:
    """Polars cannot add to a file, so the blocks wait beside the draft, in the folder that goes with it."""
    parts: list[Path] = []
    try:
        for frame in frames:
            parts.append(draft.with_suffix(f".{len(parts)}"))
            frame.write_parquet(parts[-1], compression="lz4")
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(draft)
    except pl.exceptions.PolarsError as error:
        raise OSError(str(error)) from None
