"""Finds the rows of a table file that are no cases, but add up the rows above them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice

import numpy as np

from abduce.errors import importing
from abduce.maths.groups import Column
from abduce.tables.readers import Block

with importing("polars", "tables"):
    import polars as pl

TOTALS = "it looks like a row of totals. Delete it or, if it is a case, reword the cell that says so."
_TOTAL = r"(?:grand|sub|sous)?[ -]?tota(?:l|ls|les?|li|ux|al|is)"
_SUM = r"(?:sums?|suma|somme|(?:zwischen|gesamt)?summe|gesamt|jumlah)"
# `Dim Sum` is no total, but `North Total` may be.
_CALLED = rf"(?i)(?:^|[^a-z]){_TOTAL}(?:$|[^a-z])|^\s*{_SUM}(?:$|[\s:])"
_LONGEST_NAME = 60
# A column is added up if one of its first cells is a figure, with or without a currency or a unit.
_SAMPLE, _FIGURE = 100, r"^\s*[-+−(]?(?:\p{Sc}|[A-Z]{3}|Rp)?[-+−]?[0-9\s.,'’]*[0-9]\D*$"
_says_only_that = re.compile(rf"(?i)\W*(?:{_TOTAL}|{_SUM})\W*").fullmatch
_is_never_a_value = re.compile(r"(?i)\W*(?:grand|sub|sous)[ -]?totals?\W*").fullmatch
_may_close = re.compile(r"(?i)\s*((grand|sub)[ -]?)?(total|sum|average|mean|median)s?\W*").fullmatch
# Notes under a table are few.
_LAST_ROWS = 20
# A total that spans groups starts with the table, or with one of the latest so many.
_GROUPS = 200


class Totals:
    """A row is one if it is called a total and has a sum. What only looks like one is a fault."""

    def __init__(self, amounts: Collection[int], is_answer: Callable[[int, str], bool]) -> None:
        """`amounts` are the columns of numbers that are used. `is_answer` knows a value called `total`."""
        self._amounts, self._is_answer = amounts, is_answer
        # Sums and counts have a row for each decimal mark, since a sum may be made before that is known.
        self._so_far: Column | None = None
        # What they stood at where each group of rows began.
        self._starts: list[Column] = []
        self._last: Column | float = np.nan

    def marked(self, blocks: Iterable[Block], again: Iterable[Block] | None) -> Iterator[Block]:
        """Nothing is added up until a row is called a total, if the blocks before it can be had `again`."""
        for index, block in enumerate(blocks):
            called = self._called(block)
            if called and again is not None:
                for earlier in islice(again, index):
                    self._add(earlier, {})
                again = None
            totals, doubtful = self._add(block, called) if again is None else ([], [])
            if block.progress == 1 and block.is_typed_by_hand:
                doubtful += self._closing(block, totals)
            faults = dict.fromkeys(doubtful, TOTALS) | block.faults
            yield block._replace(totals=[row for row in totals if row not in faults], faults=faults)

    def _called(self, block: Block) -> dict[int, str]:
        called: dict[int, str] = {}
        texts = {position: column for position, column in enumerate(block.cells) if column.dtype == pl.String}
        joined = (
            [pl.Series([block.source])] if block.source else [each.str.join(" ") for each in texts.values()]
        )
        if not texts or not _has_stem(pl.concat(joined)).any():
            return called
        for position, column in texts.items():
            rows = _has_stem(column).arg_true()
            rows = rows.filter(column[rows].str.contains(_CALLED))
            names = {name for name in column[rows].unique() if len(name) <= _LONGEST_NAME}
            names = {name for name in names if not self._is_answer(position, name)}
            called |= {at: name for at, name in zip(rows, column[rows], strict=True) if name in names}
        return called

    def _add(self, block: Block, called: dict[int, str]) -> tuple[list[int], list[int]]:
        """The rows that are totals, and those that may be."""
        numbers = np.stack([_numbers(block, at) for at in range(block.cells.width)], -1)
        before = self._so_far, list(self._starts), self._last
        totals, doubtful = self._walk(numbers, called)
        # Where most rows of a name have no sum, it is a kind of case, such as a total loss.
        found = Counter(called[row] for row in totals)
        kinds = {name for name, n in Counter(called.values()).items() if n > 1 and 2 * found[name] <= n}
        if kinds := {name for name in kinds if not _is_never_a_value(name)}:
            self._so_far, self._starts, self._last = before
            return self._walk(numbers, {row: name for row, name in called.items() if name not in kinds})
        return totals, doubtful

    def _walk(self, numbers: Column, called: dict[int, str]) -> tuple[list[int], list[int]]:
        verdicts: dict[bool | None, list[int]] = defaultdict(list)
        start = 0
        for row in sorted(called):
            self._count(numbers[start:row])
            verdict = self._is_total(numbers[row], called[row])
            verdicts[verdict].append(row)
            start = row + (verdict is not False)
            if verdict is not False and self._so_far is not None:
                self._starts.append(self._so_far)
        self._count(numbers[start:])
        return verdicts[True], verdicts[None]

    def _count(self, numbers: Column) -> None:
        added = np.array([np.nansum(numbers, 0), np.isfinite(numbers).sum(0)])
        if self._so_far is None:
            self._starts.append(added * 0)
        self._so_far = added if self._so_far is None else self._so_far + added
        self._last = numbers[-1] if len(numbers) else self._last

    def _is_total(self, row: Column, name: str) -> bool | None:
        """None if it may be."""
        assert self._so_far is not None
        is_used = np.asarray(np.isfinite(row).any(0))
        if (among := is_used & np.isin(np.arange(len(is_used)), list(self._amounts))).any():
            is_used = among
        sums, counts = (self._so_far - np.array([self._starts[0], *self._starts[-_GROUPS:]])).swapaxes(0, 1)
        is_sum = (
            _near(sums, row) & (counts > 0) & is_used & ((row != 0) | (not np.nansum(abs(row * is_used))))
        )
        # Beside its sums, a total may have means, or the year that its rows share.
        fits = (is_sum | _near(sums / np.maximum(counts, 1), row) | (row == self._last)).any(1) | ~is_used
        if (is_sum.any((1, 2)) & (fits.all(1) | bool(_says_only_that(name)))).any():
            return True
        return None if (is_sum & (counts > 1)).any() or _is_never_a_value(name) else False

    def _closing(self, block: Block, totals: list[int]) -> Iterator[int]:
        """The last rows, notes aside, while each starts with a word such as Mean that no other row has."""
        cells = block.cells
        for row in reversed(range(cells.height)[-_LAST_ROWS:]):
            filled = [(at, cell) for at, cell in enumerate(cells.row(row)) if cell not in (None, "")]
            if row in totals or not filled:
                continue
            position, word = filled[0]
            if isinstance(word, str) and _may_close(word) and not self._is_answer(position, word):
                if (cells.to_series(position) == word).sum() > 1:
                    return
                yield row
            elif filled[1:] or cells.width == 1:
                return


def _has_stem(texts: pl.Series) -> pl.Series:
    """Far quicker than the pattern."""
    return texts.str.contains("(?i-u)tota|sum|somme|gesamt|jumlah")


def _near(found: Column, written: Column) -> Column:
    """Amounts that were rounded to cents may miss their total by one or two."""
    near: Column = abs(found - written) <= np.minimum(0.021, abs(written) / 1000) + abs(written) / 1e12
    return near


def _numbers(block: Block, position: int) -> Column:
    """For each row, what its digits come to with a decimal point and with a decimal comma."""
    column = block.cells.to_series(position)
    is_text = column.dtype == pl.String
    if not (
        column.drop_nulls().head(_SAMPLE).str.contains(_FIGURE).any()
        if is_text
        else column.dtype.is_numeric()
    ):
        return np.full((len(column), 2), np.nan)
    plain = column.cast(pl.Float64, strict=False)
    readings = [plain, plain]
    if plain.null_count() > column.null_count() or (
        is_text and column.str.contains(r"^-?[0-9]{1,3}\.[0-9]{3}$").any()
    ):
        text = column.str.replace(r"^\s*(?:\(|−)", "-").str.replace_all(
            r"[\s'’]|\p{Sc}|^(?:[A-Z]{3}|Rp)|\D+$", ""
        )
        readings = [
            text.str.replace_all(group, "", literal=True)
            .zip_with(text.str.contains(rf"[{group}][0-9]{{3}}\b"), text)
            .str.replace(",", ".", literal=True)
            .cast(pl.Float64, strict=False)
            for group in ",."
        ]
    numbers = np.stack([each.to_numpy() for each in readings], -1)
    for row, cell in enumerate(block.stored.get(position, ())):
        if isinstance(cell, int | float):
            numbers[row] = cell
    return np.where(np.isfinite(numbers), numbers, np.nan)
