"""Decimal commas in a table file. One cell alone cannot tell what `1,234` is, but its neighbours can."""

from collections.abc import Collection

import polars as pl

_SPACED = r"^\s*[-+]?"
_END = r"(?:$|[^\d.,eE])"


def _grouped(mark: str, groups: str) -> str:
    return rf"({_SPACED}[1-9]\d{{0,2}})(?:[{mark}](\d{{3}})){groups}({_END})"


def _marks_in(column: pl.Series) -> set[str]:
    """The marks that can only be decimal ones."""
    return {
        mark
        for mark, other in (",.", ".,")
        if (
            column.str.contains(rf"{_SPACED}[\d{other}]*[{mark}]\d+(?:[eE]|{_END})")
            & ~column.str.contains(_grouped(mark, "+"))
        ).any()
    }


class DecimalMarks:
    def __init__(self, sample: pl.DataFrame, numeric: Collection[int], stated: str | None) -> None:
        """`stated` is comma, point, or None to go by the sample: a column's own cells, or else the rest."""
        self.stated = stated
        columns = {at: column for at in numeric if (column := sample.to_series(at)).dtype == pl.String}
        has_commas = any(column.str.contains(",", literal=True).any() for column in columns.values())
        found = {at: _marks_in(column) if has_commas else set() for at, column in columns.items()}
        in_any = set[str]().union(*found.values())
        self.marks = {at: marks or in_any for at, marks in found.items()}

    def with_points(self, position: int, column: pl.Series) -> tuple[pl.Series, dict[int, str]]:
        """The column with decimal points, and the reason for each row that stays ambiguous."""
        marks, doubts = self.marks.get(position), {}
        if marks is None:
            return column, {}
        if self.stated:
            column = column.str.replace(_grouped("." if self.stated == "comma" else ",", ""), "${1}${2}${3}")
        elif "," in marks:
            rows = column.str.contains(_grouped(".", "")).arg_true()
            doubts = {
                row: f"`{cell}` could be {cell.replace('.', '', 1)} or {cell.replace('.', ',', 1)}, "
                "since the file has decimal commas. Say which with --decimal comma or --decimal point."
                for row, cell in zip(rows, column.gather(rows), strict=True)
            }
        if self.stated == "comma" or (not self.stated and marks == {","}):
            column = column.str.replace(rf"({_SPACED}\d+),(\d+(?:[eE]|{_END}))", "${1}.${2}")
        return column, doubts
