"""A plot in a terminal: curves in Braille dots, and areas in blocks. Colour only repeats what labels say."""

from collections.abc import Iterable, Iterator
from itertools import cycle, groupby, pairwise

from rich.cells import cell_len, set_cell_size

from abduce.explain.plots import ceiling, peak, share
from abduce.explain.tree import Curve, Plot
from abduce.ui.terminal.spans import Span
from abduce.wording.figures import show_number

_ROWS, _MOST_COLUMNS, _FEWEST_COLUMNS = 5, 61, 15
_COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
_BLOCKS = " ▁▂▃▄▅▆▇█"
# The bits of a Braille cell, by column and then from the bottom up.
_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))
_BRAILLE = 0x2800


def plot_rows(plot: Plot, width: int) -> Iterator[list[Span]]:
    top = f"{ceiling(plot):.3g}"
    margin = " " * (len(top) + 2)
    columns = max(_FEWEST_COLUMNS, min(_MOST_COLUMNS, width - len(margin)))
    coloured = list(zip(plot.curves, cycle(_COLOURS)))

    def column(x: float) -> int:
        return _slot(share(plot, x), columns)

    names = [(column(peak(curve)), curve.name, colour) for curve, colour in coloured if curve.name]
    yield from ([margin, *row] for row in reversed(_placed(names, columns)))

    cells = [[(" ", "")] * columns for _ in range(_ROWS)]
    for curve, colour in sorted(coloured, key=lambda pair: pair[0].filled):
        for row, at, letter in (_area if curve.filled else _line)(plot, curve, columns):
            earlier = cells[row][at][0]
            is_crossing = ord(earlier) >= _BRAILLE and not curve.filled
            cells[row][at] = chr(ord(earlier) | ord(letter)) if is_crossing else letter, colour
    axis = ["─"] * columns
    for x, _ in plot.corners:
        axis[column(x)] = "┴"
    if plot.mark:
        at = column(plot.mark[0])
        axis[at] = "┬"
        for line in cells:
            line[at] = ("┊", "bold") if line[at][0] == " " else line[at]
    for index, line in enumerate(reversed(cells)):
        runs = groupby(line, key=lambda cell: cell[1])
        scale = f"{margin[:-1]}│" if index else f"{top} ┤"
        yield [(scale, "dim"), *(("".join(letter for letter, _ in run), style) for style, run in runs)]
    yield [(f"{'0':>{len(top)}} └{''.join(axis)}", "dim")]

    ends = [(0, show_number(plot.low), "dim"), (columns, show_number(plot.high, plot.unit), "dim")]
    marks = [(column(plot.mark[0]), plot.mark[1], "bold")] if plot.mark else []
    rows = _placed(ends + marks, columns)
    if len(rows) > 1:
        rows = _placed(marks, columns) + _placed(ends, columns)
    yield from ([margin, *row] for row in rows)


def _slot(fraction: float, count: int) -> int:
    return max(0, min(count - 1, int(fraction * count)))


def _placed(labels: Iterable[tuple[int, str, str]], columns: int) -> list[list[Span]]:
    """Each label is centred on its column, in the first row that has room."""
    rows: list[list[Span]] = []
    ends: list[int] = []
    for middle, text, style in sorted(labels):
        text = text if cell_len(text) <= columns else set_cell_size(text, columns - 1) + "…"
        size = cell_len(text)
        start = max(0, min(columns - size, middle - size // 2))
        index = next((index for index, end in enumerate(ends) if end < start), len(rows))
        if index == len(rows):
            rows.append([])
            ends.append(0)
        rows[index] += [" " * (start - ends[index]), (text, style)]
        ends[index] = start + size
    return rows


def _heights(plot: Plot, curve: Curve, count: int) -> list[list[float]]:
    """The heights, from 0 to 1, that the curve has in each of `count` strips."""
    strips: list[list[float]] = [[] for _ in range(count)]
    top = ceiling(plot)
    points = [(share(plot, x), y / top) for x, y in curve.points]
    for x, y in points:
        strips[_slot(x, count)].append(y)
    for (x0, y0), (x1, y1) in pairwise(points):
        for edge in range(_slot(x0, count) + 1, _slot(x1, count) + 1):
            y = y0 + (y1 - y0) * (edge / count - x0) / (x1 - x0)
            strips[edge - 1].append(y)
            strips[edge].append(y)
    return strips


def _line(plot: Plot, curve: Curve, columns: int) -> Iterator[tuple[int, int, str]]:
    for strip, heights in enumerate(_heights(plot, curve, 2 * columns)):
        # Where a term is 0, the axis stands for it.
        if max(heights) > 0.005:
            lowest, highest = min(heights), max(heights)
            steep = range(round(lowest * 4 * _ROWS), round(highest * 4 * _ROWS))
            for dot in steep or [_slot((lowest + highest) / 2, 4 * _ROWS)]:
                yield dot // 4, strip // 2, chr(_BRAILLE | _DOTS[strip % 2][dot % 4])


def _area(plot: Plot, curve: Curve, columns: int) -> Iterator[tuple[int, int, str]]:
    for at, heights in enumerate(_heights(plot, curve, columns)):
        eighths = max(round(max(heights) * 8 * _ROWS), int(max(heights) > 0.005))
        for row in range(_ROWS):
            if eighths > 8 * row:
                yield row, at, _BLOCKS[min(8, eighths - 8 * row)]
