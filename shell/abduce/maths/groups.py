"""Sorts the rows of a table into groups that are the same in some columns."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np

from abduce.maths.operations import Mask

Column: TypeAlias = np.ndarray[Any, Any]
T = TypeVar("T", bound=Hashable)

# Whole numbers that lie within so many of each other are their own codes.
_NARROW = 2**20


def rows_of(mask: Mask, size: int) -> Column:
    return np.flatnonzero(mask) if np.ndim(mask) else np.arange(size if mask else 0)


def as_index(rows: Column) -> Column | slice:
    """Ascending rows with no gap between them need no copying."""
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] + 1 == len(rows) else rows


def numbered(items: Sequence[T]) -> tuple[list[T], Column]:
    """The distinct items, and for each row the position of its own."""
    position: dict[T, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(position.__getitem__, items), np.intp, len(items))
    return list(position), positions


def _coded(column: Column) -> tuple[Column, int]:
    """Whole numbers from 0 that differ just where the column does, and a number above them all."""
    if column.dtype == bool:
        return column, 2
    low, high = float(column.min()), float(column.max())
    if (
        high - low < _NARROW
        and max(high, -low) < 2**53
        and ((codes := column.astype(np.int64)) == column).all()
    ):
        return codes - int(low), int(high - low) + 1
    distinct, codes = np.unique(column, return_inverse=True)
    return codes, len(distinct)


def kinds_of(columns: Iterable[Any], size: int) -> Column:
    """A number for each row, which two share only if they are the same in every column."""
    kinds, above = np.zeros(size, np.int64), 1
    for column in columns:
        if size and np.ndim(column):
            codes, radix = _coded(column)
            if above * radix >= 2**62:
                kinds, above = _coded(np.unique(kinds, return_inverse=True)[1])
            kinds, above = kinds * radix + codes, above * radix
    return kinds


def groups(rows: Column, columns: Iterable[Any]) -> list[Column]:
    """The rows, grouped by what they have in the columns, which have an entry for each of them."""
    if not len(rows):
        return []
    kinds = kinds_of(columns, len(rows))
    # NumPy sorts short integers in linear time.
    order = np.argsort(kinds.astype(np.uint16) if kinds.max() < 2**16 else kinds, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(kinds[order])) + 1)
