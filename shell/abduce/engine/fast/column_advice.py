"""Which of a goal's advice each row of a table shows, and which rows leave some out for the same reason.

The words of that notice are then those of a single run of one such row.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from abduce.engine.fast.answer_columns import in_rows
from abduce.engine.fast.column_state import ColumnState
from abduce.engine.method import Method
from abduce.engine.program import Program
from abduce.engine.results import figures_in, shown_in
from abduce.maths.columns import COLUMNS
from abduce.maths.groups import Column, kinds_of, rows_of
from abduce.maths.operations import DEGREE_TOLERANCE, Mask
from abduce.model.beliefs import ANSWERED, State
from abduce.model.formulas import Fuzzy, atoms_in
from abduce.model.keys import REACH
from abduce.model.variables import Advice


class Gaps(NamedTuple):
    """The rows in which some of a goal's advice is left out."""

    goal: str
    rows: Column
    # Rows of one kind have the same notice, but for the names of instances.
    kinds: Column
    may_name_instances: Column
    # The rows whose kind does not tell.
    is_unclear: Column


def is_open(state: State, gate: str | None) -> Mask:
    return state[gate].pro[0] > 0 if gate else True


class AdviceColumns:
    def __init__(self, program: Program, goal: str) -> None:
        self._program, self._goal, self._threshold = program, goal, program.model.threshold
        self._variable = variable = program.model.variables[goal]
        self._gate = program.model.gate_of(goal)
        # In the order of `shown_advice`.
        self._advice = sorted(
            variable.advice,
            key=lambda each: (not each.is_alert, not (each.value or variable.type.is_quantity)),
        )
        # Whether that order differs from row to row, and the order of the assumptions with it.
        self.goes_by_strength = (
            variable.type.values_stand_alone
            and len({each.value for each in variable.advice if each.value and shown_in([each])}) > 1
        )
        # Only a known goal's advice may show the goal, so that is never a gap.
        self.reads = program.order(name for name in shown_in(variable.advice) if name != goal)

    def _is_known(self, state: State, key: str) -> Mask:
        return self._program.methods[key].variable.type.is_known(COLUMNS, state[key], self._threshold)

    def _goes_with_result(self, state: State) -> Iterator[Mask]:
        """What `advice_on_result` says of each piece."""
        type_, belief, known = self._variable.type, state[self._goal], self._is_known(state, self._goal)
        position = None
        if type_.has_one_state:
            position = type_.leader(COLUMNS, belief, self._threshold)[0]
            known = position >= 0
        for advice in self._advice:
            if advice.is_for_unknown:
                yield np.logical_not(known)
            elif position is not None:
                chosen = [advice.value in type_.advised(each) for each in type_.outcomes(self._variable)]
                yield np.array([*chosen, False]).take(position)
            elif type_.values_stand_alone:
                pairs = zip(self._variable.values, belief.pro, strict=True)
                degree = COLUMNS.greatest(pro for value, pro in pairs if advice.value in (value, None))
                yield known & (degree > self._threshold + DEGREE_TOLERANCE)
            elif advice.value:
                yield (
                    known
                    & self._program.compiler.kept_verdict(Fuzzy(self._goal, advice.value), None)(state)[0]
                )
            else:
                yield known

    def find(self, state: ColumnState, size: int) -> tuple[list[tuple[str, Mask]], Gaps | None]:
        """What the advice shows, each with the rows in which it does, and the rows that have gaps."""
        shown: list[tuple[str, Mask]] = []
        gaps: list[tuple[str, Mask]] = []
        marks: list[Mask] = []
        applies = is_open(state, self._gate)
        for advice, goes in zip(self._advice, self._goes_with_result(state), strict=True):
            is_whole = goes = goes & applies
            for name, is_lacking in self._needs(state, advice):
                if COLUMNS.any(is_gap := goes & is_lacking):
                    gaps.append((name, is_gap))
                    is_whole = is_whole & np.logical_not(is_gap)
            is_whole = is_whole & is_open(state, advice.gate and advice.gate.variable)
            shown += [(name, is_whole) for name in shown_in([advice])]
            # With a condition or a `for each`, the notice is the same whatever else is shown.
            marks += [] if any(each.gate or each.each for each in self._advice) else [is_whole]
        if not gaps:
            return shown, None
        rows = rows_of(sum(cases for _, cases in gaps) > 0, size)
        marks = in_rows(marks + [cases for _, cases in gaps], rows)
        reached: dict[str, Mask] = {}
        for name, cases in gaps:
            reached[name] = reached.get(name, False) | in_rows(cases, rows)
        behind, is_named, is_unclear = self._behind(state.within(rows), reached)
        if self.goes_by_strength:
            is_unclear = is_unclear | (sum(marks[-len(gaps) :]) > 1)
        masks = (np.broadcast_to(each, len(rows)) for each in (is_named, is_unclear))
        return shown, Gaps(self._goal, rows, kinds_of([*marks, *behind], len(rows)), *masks)

    def _needs(self, state: State, advice: Advice) -> Iterator[tuple[str, Mask]]:
        """Its condition and its figures, each with the rows in which it would be a gap."""
        gate = advice.gate and advice.gate.variable
        if gate:
            yield gate, state[gate].pro[0] == 0
        for name in figures_in(advice):
            if name != self._goal:
                yield name, is_open(state, gate) & np.logical_not(self._is_known(state, name))

    def _behind(self, state: State, reached: dict[str, Mask]) -> tuple[list[Any], Mask, Mask]:
        """All that `advice_gaps` may look at on its way from the gaps to the questions that are lacking."""
        marks: list[Any] = []
        is_named: Mask = bool(self._variable.instance)
        is_unclear: Mask = False
        for key in reversed(self.reads):
            if not COLUMNS.any(cases := reached.get(key, False)):
                continue
            method, subject = self._program.methods[key], key.removesuffix(REACH)
            if subject != method.variable.name:
                is_unclear = is_unclear | cases
                continue
            is_known, is_answered = self._is_known(state, subject), state[subject].origin == ANSWERED
            marks += [cases & is_known, cases & is_answered]
            if key != subject:
                reached[subject] = reached.get(subject, False) | cases
                continue
            if method.variable.instance:
                is_named = is_named | (cases & np.logical_not(is_known))
            if not COLUMNS.any(cases := cases & np.logical_not(is_known | is_answered)):
                continue
            if (degrees := self._degrees_in(method, state)) is None:
                is_unclear = is_unclear | cases
                continue
            marks += [COLUMNS.where(cases, degree, 0.0) for degree in degrees]
            for read in method.reads:
                reached[read] = reached.get(read, False) | cases
        return marks, is_named, is_unclear

    def _degrees_in(self, method: Method, state: State) -> Iterator[Any] | None:
        if (conditions := method.conditions_of_grounds()) is None:
            return None
        atoms = dict.fromkeys(atom for each in conditions for atom in atoms_in(each))
        return (self._program.compiler.kept(side)(state) for atom in atoms for side in (atom, atom.negation))
