"""Cells that list the instances of a context, as a case file does. Each path in them becomes a column."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from abduce.cases.answers import flattened, variable_called
from abduce.errors import AbduceError
from abduce.model.instances import declared_name
from abduce.model.model import MAX_INSTANCES, Model
from abduce.model.variables import Variable
from abduce.tables.cells import Cells, is_polars, listed, read_column


class Nesting:
    def __init__(self, model: Model, header: Sequence[str], goals: Sequence[str]) -> None:
        self.model, self.header = model, header
        # The columns that are named after a context.
        self.positions = [at for at, name in enumerate(header) if self._count_called(name)]
        # The position of each path's column. They come after those of the header.
        self.paths: dict[str, int] = {}
        # Whether the results have columns for each instance.
        self.needs_counts = any(model.variables[declared_name(goal)].context for goal in goals)
        # If so, the highest number of instances in each column that counts them, by its position.
        self.counts: dict[int, int] = {}

    @property
    def full_header(self) -> list[str]:
        return [*self.header, *self.paths]

    def _count_called(self, path: str) -> Variable | None:
        variable = variable_called(self.model, declared_name(path))
        return variable if variable and variable.role == "context" else None

    def survey(self, columns: Mapping[int, Cells]) -> None:
        """All rows must be surveyed before any is spread, since any row may bring a new path."""
        for position in self.positions:
            for path, cells in self._columns(self.header[position], columns[position], only_counts=True):
                if path != self.header[position]:
                    if path in self.header:
                        raise AbduceError(
                            f"`{path}` is a column, and is also in the lists of `{self.header[position]}`. "
                            "Give the instances of all rows in one of those ways."
                        )
                    self.paths.setdefault(path, len(self.header) + len(self.paths))
                if self.needs_counts and (count := self._count_called(path)):
                    # A bad cell is refused later, with its row.
                    sizes = read_column(count, cells, None, self.model.signed)[0].belief().value
                    at, highest = self.paths.get(path, position), np.nanmax(sizes, initial=1)
                    self.counts[at] = max(round(highest), self.counts.get(at, 1))

    def spread(self, columns: Mapping[int, Cells], size: int) -> dict[int, Cells]:
        """The columns, with a count in the place of each list, and then the columns of the paths."""
        spread: dict[int, Cells] = dict.fromkeys(self.paths.values(), np.full(size, np.nan))
        for position in self.positions:
            for path, cells in self._columns(self.header[position], columns[position]):
                spread[self.paths.get(path, position)] = cells
        return {**columns, **spread}

    def _columns(self, path: str, cells: Cells, only_counts: bool = False) -> Iterator[tuple[str, Cells]]:
        """A context's column, and one for each path in it. With `only_counts`, the others may be empty."""
        if not _may_nest(cells):
            yield path, cells
        elif _has_objects(cells):
            sizes = cells.list.len()
            yield path, sizes
            fields = cells.explode().drop_nulls().struct.unnest()
            fields = (
                fields.clear() if only_counts and not any(map(self._count_called, fields.columns)) else fields
            )
            starts = sizes.fill_null(0).cum_sum() - sizes
            for index in range(sizes.max() or 0):
                places = (starts + index).set(sizes.fill_null(0) <= index, None)
                for field in fields[places] if fields.height else fields:
                    below = f"{path}[{index + 1}].{field.name}"
                    yield from self._columns(below, field) if self._count_called(below) else [(below, field)]
        else:
            columns: dict[str, list[object]] = {path: [None] * len(cells)}
            for row, cell in enumerate(listed(cells)):
                with suppress(ValueError, RecursionError):
                    cell = json.loads(cell) if isinstance(cell, str) and cell.startswith("[") else cell
                for each, raw in flattened(self.model, {path: _plain(cell)}, ""):
                    if (each := str(each)) not in columns:
                        columns[each] = [None] * len(cells)
                    columns[each][row] = raw
            yield from columns.items()


def _may_nest(cells: Cells) -> bool:
    if not is_polars(cells):
        return not isinstance(cells, np.ndarray) or cells.dtype.kind not in "iuf" or cells.ndim != 1
    return bool(
        cells.str.starts_with("[").any() if str(cells.dtype) == "String" else not cells.dtype.is_numeric()
    )


def _has_objects(cells: Cells) -> bool:
    """Whether it is a Polars column of lists, with an object in every place."""
    if not (is_polars(cells) and str(cells.dtype).startswith("List(Struct")):
        return False
    sizes = cells.list.len()
    return bool(cells.explode().count() == sizes.sum() and (sizes.max() or 0) <= MAX_INSTANCES)


def _plain(cell: object, depth: int = 100) -> object:
    """Arrow gives pandas its lists as arrays, at every depth."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if depth and isinstance(cell, list):
        return [_plain(each, depth - 1) for each in cell]
    if depth and isinstance(cell, dict):
        return {name: _plain(each, depth - 1) for name, each in cell.items()}
    return cell
