"""Decimal marks in a table file. Other cells may put `1,234` in doubt, but never give it another meaning."""

from collections import defaultdict
from collections.abc import Mapping

from abduce.errors import importing
from abduce.model.answers import OTHER_MARK, implied_mark
from abduce.model.variables import Variable

with importing("polars", "tables"):
    import polars as pl

MARKS: Mapping[str | None, str] = {"comma": ",", "point": "."}
# A currency may come first, as its sign or its code.
_START = r"^[^0-9.,]{0,10}"
_SAMPLE = 100
_END = r"(?:$|[^0-9.,eE])"


def _grouped(mark: str, groups: str = "") -> str:
    return rf"{_START}[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}}){groups}{_END}"


def _proves(column: pl.Series, mark: str) -> bool:
    """Whether some cell has this mark where it can only be a decimal one."""
    for cells in column.head(_SAMPLE), column:
        if len(cells := cells.filter(cells.str.contains(mark, literal=True))):
            has_mark = cells.str.contains(
                rf"{_START}[0-9\s'’{OTHER_MARK[mark]}]*[{mark}][0-9]+(?:[eE]|{_END})"
            )
            if has_mark.any() and not cells.filter(has_mark).str.contains(_grouped(mark, "+")).all():
                return True
    return False


class DecimalMarks:
    def __init__(self, stated: str | None, likely: str = "") -> None:
        """`stated` is comma or point. The mark that is `likely` counts until some number shows one."""
        self.stated, self._likely = MARKS.get(stated), set(likely)
        self._proved: dict[int, set[str]] = defaultdict(set)

    def survey(self, position: int, typed: pl.Series) -> bool:
        """Takes note of some more of a column of numbers. Gives whether any of them could be in doubt."""
        if typed.dtype != pl.String or self.stated:
            return False
        # One long text is searched far quicker than many short ones.
        joined, proved = typed.str.join(" "), self._proved[position]
        marks = [mark for mark in OTHER_MARK.keys() - proved if joined.str.contains(mark, literal=True)[0]]
        proved.update([mark for mark in marks if _proves(typed, mark)])
        return bool(joined.str.contains(rf"[.,][0-9]{{3}}{_END}")[0])

    def mark_for(self, position: int, variable: Variable) -> str | None:
        """A column's own decimal commas settle a `1,234` that has no meaning as a single answer."""
        has_commas = self._proved[position] == {","} and not variable.is_money
        return self.stated or ("," if has_commas and not implied_mark(variable, ",") else None)

    def doubts(self, position: int, variable: Variable, typed: pl.Series) -> dict[int, str]:
        """The reason for each row whose number could be a thousand times too large or too small."""
        if self.stated or typed.dtype != pl.String:
            return {}
        shown = self._proved[position] or set[str]().union(*self._proved.values()) or self._likely
        settled = {",": self.mark_for(position, variable)}
        implied = {mark: implied_mark(variable, mark, settled.get(mark)) for mark in OTHER_MARK}
        doubtful = "".join(mark for mark, decimal in implied.items() if decimal is None or shown - {decimal})
        rows = typed.str.contains(_grouped(doubtful)).arg_true() if doubtful else ()
        return {row: _doubt(typed[row]) for row in rows}


def _doubt(cell: str) -> str:
    mark = min(OTHER_MARK, key=lambda each: (cell + each).index(each))
    return (
        f"`{cell}` is {cell.replace(mark, '', 1)} if `{mark}` marks thousands, and far less if it marks "
        "decimals. Name the decimal mark: --decimal comma or --decimal point."
    )
