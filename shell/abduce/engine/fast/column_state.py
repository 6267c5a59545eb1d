"""The beliefs of many cases. Reaches are costly and few rows need them, so they are found when read."""

import weakref
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from abduce.engine.fast.answer_columns import in_rows
from abduce.engine.fast.column_compiler import FAULTS, Step
from abduce.engine.program import Program
from abduce.maths.groups import Column, as_index


class ColumnState(dict[str, Any]):
    def __init__(
        self, program: Program, reaches: Mapping[str, Step], fetch: Callable[[str], Any] | None = None
    ) -> None:
        super().__init__({FAULTS: False})
        self._program, self._reaches, self._fetch = program, reaches, fetch
        self._last: tuple[Column, ColumnState] | None = None

    def within(self, rows: Column) -> "ColumnState":
        """Some of its rows, in ascending order. Each belief is taken when it is read."""
        # The conditions of several goals are often undecided in the same rows.
        if self._last is None or not np.array_equal(self._last[0], rows):
            at, whole = as_index(rows), weakref.proxy(self)
            self._last = rows, ColumnState(self._program, self._reaches, lambda key: in_rows(whole[key], at))
        return self._last[1]

    def __missing__(self, key: str) -> Any:
        if key in self._reaches:
            for each in self._program.order([key], known=_AtHand(self, self._reaches)):
                self[each] = self._reaches[each](self)[0]
        elif self._fetch:
            self[key] = self._fetch(key)
        else:
            raise KeyError(key)
        return self[key]


class _AtHand:
    """All but the reaches that have yet to be found."""

    def __init__(self, state: ColumnState, reaches: Mapping[str, Step]) -> None:
        self._state, self._reaches = state, reaches

    def __contains__(self, key: object) -> bool:
        return key in self._state or key not in self._reaches
