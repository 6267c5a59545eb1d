"""Cells that list the instances of a context, as a case file does. Each path in them becomes a column."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from abduce.cases.answers import flattened, variable_called
from abduce.errors import AnswerError
from abduce.model.answers import read_answer
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.tables.cells import Cells, listed


class Nesting:
    def __init__(self, model: Model, header: Sequence[str]) -> None:
        self.model, self.header = model, header
        variables = (variable_called(model, declared_name(name)) for name in header)
        # The columns that are named after a context.
        self.positions = [at for at, each in enumerate(variables) if each and each.role == "context"]
        # The position of each path's column. They come after those of the header.
        self.paths: dict[str, int] = {}
        # The highest number of instances in each column that counts them, by its position.
        self.counts: dict[int, int] = {}

    @property
    def full_header(self) -> list[str]:
        return [*self.header, *self.paths]

    def survey(self, columns: Mapping[int, Cells] | Sequence[Cells]) -> None:
        """All rows must be surveyed before any is spread, since any row may bring a new path."""
        for position in self.positions:
            for _, path, raw in self._entries(position, columns[position]):
                if path != self.header[position]:
                    self.paths.setdefault(path, len(self.header) + len(self.paths))
                self._count(self.paths.get(path, position), path, raw)

    def _count(self, position: int, path: str, raw: object) -> None:
        variable = variable_called(self.model, declared_name(path))
        if variable and variable.role == "context":
            # A bad cell is refused later, with its row.
            with suppress(AnswerError):
                if (answer := read_answer(variable, raw)) and answer.number:
                    self.counts[position] = max(round(answer.number), self.counts.get(position, 1))

    def spread(self, columns: Mapping[int, Cells], size: int) -> dict[int, Cells]:
        """The columns, with a count in the place of each list, and then the columns of the paths."""
        spread: dict[int, Cells] = {at: [None] * size for at in [*self.positions, *self.paths.values()]}
        for position in self.positions:
            for row, path, raw in self._entries(position, columns[position]):
                spread[self.paths.get(path, position)][row] = raw
        return {**columns, **spread}

    def _entries(self, position: int, cells: Cells) -> Iterator[tuple[int, str, object]]:
        for row, cell in enumerate(listed(cells)):
            with suppress(ValueError, RecursionError):
                cell = json.loads(cell) if isinstance(cell, str) and cell.startswith("[") else cell
            for path, raw in flattened(self.model, {self.header[position]: _plain(cell)}, ""):
                yield row, str(path), raw


def _plain(cell: object, depth: int = 100) -> object:
    """Arrow gives pandas its lists as arrays, at every depth."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if depth and isinstance(cell, list):
        return [_plain(each, depth - 1) for each in cell]
    if depth and isinstance(cell, dict):
        return {name: _plain(each, depth - 1) for name, each in cell.items()}
    return cell
