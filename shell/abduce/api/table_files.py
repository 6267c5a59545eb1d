"""Tables of cases in files."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from abduce.api.files import FilePath
from abduce.api.table_readers import as_text, read_blocks
from abduce.errors import AbduceError

if TYPE_CHECKING:
    import polars as pl


def read_table(path: FilePath, header_names: Collection[str], encoding: str = "utf-8") -> "pl.DataFrame":
    """A whole file as text cells, with null for an empty one. The header is the row that has these names."""
    import polars as pl

    frames: list[pl.DataFrame] = []
    for header, cells, faults, _ in read_blocks(path, header_names, encoding):
        for row, fault in faults.items():
            raise AbduceError(f"{path}, row {sum(map(len, frames)) + row + 1:,}: {fault}")
        names = distinct_names(name.strip() for name in header)
        frames.append(pl.DataFrame(dict(zip(names, map(as_text, cells), strict=True))))
    return pl.concat(frames)


def distinct_names(header: Iterable[str]) -> list[str]:
    """A column with no name, or with that of an earlier one, is told apart by its position."""
    names: dict[str, None] = {}
    for position, name in enumerate(header, 1):
        while not name or name in names:
            name = f"{name or 'column'}-{position}"
        names[name] = None
    return list(names)
