"""The result columns of a table, filled from a column of beliefs or from one case."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from abduce.engine.case import Case
from abduce.engine.fast.answer_columns import TextColumn
from abduce.engine.fast.column_advice import is_open
from abduce.engine.results import applies, leading
from abduce.maths.columns import COLUMNS
from abduce.maths.groups import Column, groups, kinds_of, rows_of
from abduce.maths.operations import DEGREE_TOLERANCE, NAN
from abduce.model.beliefs import Degrees, Quantity, State, Symbols, strengths
from abduce.model.domains import Value
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.types.quantities import QuantityType

NOTICES, ASSUMED = "notices", "assumed"
# Frames keep these as numbers. Any other column holds the results themselves, with None for unknown.
HELD_AS_FLOATS = (float, int, bool, date)


class GoalColumns:
    """One goal's result, its certainty, and perhaps its beliefs. An unknown float is NaN."""

    def __init__(self, model: Model, path: str, with_beliefs: bool) -> None:
        self.path, self.threshold = path, model.threshold
        self.variable = variable = model.variables[declared_name(path)]
        shown = variable.values if with_beliefs and variable.type.has_few_answers else ()
        self.belief_names = [
            f'{path}."{each}"' if each in ("cf", "expected", "applies") else f"{path}.{each}"
            for each in shown
        ]
        self.value_type = variable.type.cell_type(variable, variable.default)
        gate = model.gate_of(variable.name)
        self.gate = gate and path.removesuffix(variable.name) + gate

    @property
    def types(self) -> dict[str, type]:
        return self._result_types | ({f"{self.path}.applies": bool} if self.gate else {})

    @property
    def _result_types(self) -> dict[str, type]:
        return {self.path: self.value_type, f"{self.path}.cf": float} | dict.fromkeys(
            self.belief_names, float
        )

    def of_case(self, case: Case) -> dict[str, object]:
        """Nothing, if the case has no such instance."""
        if self.path not in case.model.variables:
            return {}
        if not self.gate:
            return self._found_in(case)
        is_pursued = applies(case, self.path)
        found = self._found_in(case) if is_pursued else {f"{self.path}.cf": 0.0}
        return found | {f"{self.path}.applies": is_pursued}

    def _found_in(self, case: Case) -> dict[str, object]:
        value, cf = leading(case, self.path)
        degrees = case.belief(self.path).pro if self.belief_names else ()
        return dict(zip(self._result_types, (self._cell(value), cf, *degrees), strict=True))

    def _cell(self, value: Value) -> object:
        if isinstance(value, date):
            return float(value.toordinal())
        is_text = value is not None and self.value_type is str
        return self.variable.type.cell(self.variable, value) if is_text else value

    def as_text(self, results: Column) -> Column:
        """In the form that its type gives a cell."""
        cell = partial(self.variable.type.cell, self.variable)
        return np.array([None if each is None else cell(each) for each in results], object)

    def of_columns(self, state: State, size: int) -> dict[str, Any]:
        found = self._found(state[self.path], size)
        if not self.gate:
            return found
        pursued, standing = is_open(state, self.gate), state[self.gate].pro[0]
        nothing = {name: blank(kind, size) for name, kind in self._result_types.items()} | {
            f"{self.path}.cf": 0.0
        }
        found = {name: np.where(pursued, column, nothing[name]) for name, column in found.items()}
        return found | {f"{self.path}.applies": np.where(standing == 0, NAN, pursued)}

    def _found(self, belief: Any, size: int) -> dict[str, Any]:
        type_ = self.variable.type
        if isinstance(belief, Quantity):
            return self._numbers(belief, size)
        if isinstance(belief, Symbols):
            return dict(zip(self._result_types, (_texts(belief), 1.0 * belief.is_known), strict=True))
        if type_.values_stand_alone:
            value, cf = self._lists(belief, size)
        else:
            position, cf = type_.leader(COLUMNS, belief, self.threshold)
            outcomes = [*type_.outcomes(self.variable), None]
            cells = np.array(outcomes, object if self.value_type is str else float)
            value = cells.take(position)
        return dict(zip(self._result_types, (value, cf, *belief.pro[: len(self.belief_names)]), strict=True))

    def _numbers(self, belief: Quantity, size: int) -> dict[str, Any]:
        value = np.rint(belief.value) if self.variable.whole else belief.value
        type_, variable = self.variable.type, self.variable
        if self.value_type not in HELD_AS_FLOATS:
            assert isinstance(type_, QuantityType)
            terms, rows = list(variable.terms), _matrix([value, belief.term], size).T.tolist()
            value = [
                terms[int(term)] if term >= 0 else self._cell(type_.value_of(variable, x)) if x == x else None
                for x, term in rows
            ]
        known = type_.is_known(COLUMNS, belief, self.threshold)
        return dict(zip(self._result_types, (value, np.where(known, belief.cf, 0.0)), strict=True))

    def _lists(self, belief: Degrees, size: int) -> tuple[Column, Column]:
        pro, ranks = _matrix(belief.pro, size), _matrix(strengths(COLUMNS, belief), size)
        holds, order = pro > self.threshold + DEGREE_TOLERANCE, np.argsort(-ranks.round(9), 0, kind="stable")
        listed = np.where(np.take_along_axis(holds, order, 0), order, -1)
        firsts, list_of_row = np.unique(kinds_of(listed, size), return_index=True, return_inverse=True)[1:]
        values = self.variable.values
        texts = [self._cell([values[i] for i in each if i >= 0]) for each in listed.T[firsts].tolist()]
        known = self.variable.type.is_known(COLUMNS, belief, self.threshold)
        cf = np.where(holds.any(0), pro.max(0), COLUMNS.least(belief.con))
        return np.array([*texts, None], object)[np.where(known, list_of_row, -1)], np.where(known, cf, 0.0)

    def ties(self, state: State, size: int) -> Iterator[Column]:
        """The rows in which several values lead, in groups that have the same ones."""
        type_, belief = self.variable.type, state[self.path]
        leads = type_.in_the_lead(COLUMNS, belief)
        is_tied = leads[0] & leads[1] if len(leads) == 2 else sum(leads, np.int16(0)) > 1
        if COLUMNS.any(is_tied):
            is_result = type_.is_known(COLUMNS, belief, self.threshold) & is_open(state, self.gate)
            rows = rows_of(is_tied & is_result, size)
            yield from groups(rows, (np.broadcast_to(each, size)[rows] for each in leads))


def _texts(belief: Symbols) -> Any:
    if isinstance(belief, TextColumn):
        return np.where(belief.is_known, belief.spread(belief.texts.distinct[0], object), None)  # type: ignore[call-overload]
    return belief.items and belief.items[0]


def _matrix(columns: Iterable[Any], size: int) -> Column:
    return np.array([np.broadcast_to(column, size) for column in columns])


def blank(kind: type, size: int) -> Column:
    return np.full(size, NAN) if kind in HELD_AS_FLOATS else np.empty(size, object)
