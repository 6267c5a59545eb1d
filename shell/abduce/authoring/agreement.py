"""How often the results of a table agree with its labels, and which rules are behind those that do not."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.engine.fast.answer_columns import IN_BULK, AnswerColumn
from abduce.engine.method import RuleMethod
from abduce.engine.results import leading
from abduce.maths.arithmetic import equal
from abduce.maths.columns import COLUMNS
from abduce.maths.groups import Column
from abduce.model.domains import Answer
from abduce.model.instances import declared_name
from abduce.model.keys import keys_in
from abduce.model.rules import Rule
from abduce.model.types.quantities import QuantityType
from abduce.tables.batch import Batch, Chunk
from abduce.tables.cells import distinct, read_column

# Rules are traced one row at a time, so only in the first wrong rows: as many as have this many rules in all.
_RULES_TRACED = 100_000
_FEWEST_TRACED, _MOST_TRACED = 100, 1000
_ROWS_LISTED = 5
_KINDS_OF_CONFUSION = 10_000
# A number agrees with its label if it rounds to it at three decimals or, below 0.1, at three digits.
_ABSOLUTE, _RELATIVE = 0.0005, 0.005


class Blame(NamedTuple):
    rule: Rule
    wrong_rows: int
    first_row: int


class Agreement:
    """For one goal. Rows that have no label, or a bad cell, are left out."""

    def __init__(self, batch: Batch, path: str) -> None:
        self.batch, self.path = batch, path
        self.variable = batch.model.variables[declared_name(path)]
        self.right = self.wrong = self.undecided = self.traced = 0
        # By label and result. None is no result. Numbers and sequences have no such table.
        self.confusion: Counter[tuple[str, str | None]] = Counter()
        self.first_wrong: list[int] = []
        # Labels that the goal could never have. They count as disagreeing.
        self.strange_labels = 0
        self.first_strange = ""
        self._error, self._measured = 0.0, 0
        self._blames: dict[object, Blame] = {}
        rules = len(batch.model.rules)
        self._to_trace = rules and max(_FEWEST_TRACED, min(_MOST_TRACED, _RULES_TRACED // rules))

    @property
    def labelled(self) -> int:
        return self.right + self.wrong + self.undecided

    @property
    def mean_error(self) -> float | None:
        return self._error / self._measured if self._measured else None

    @property
    def blames(self) -> list[Blame]:
        return sorted(self._blames.values(), key=lambda blame: (-blame.wrong_rows, blame.rule.place.start))

    def add(self, chunk: Chunk, labels: AnswerColumn, strange: dict[int, str], rows_before: int) -> None:
        """`strange` has the reason for each label that could not be read."""
        found, usable = chunk.results[self.path], np.ones(chunk.size, bool)
        usable[[*chunk.refusals, *chunk.totals]] = False
        if strange and not self.strange_labels:
            self.first_strange = f"row {rows_before + min(strange) + 1}: {strange[min(strange)]}"
        self.strange_labels += len(strange)
        compare = (
            self._compare_numbers if self.batch.types[self.path] in (int, float) else self._compare_values
        )
        labelled, decided, agrees = compare(labels, strange, found, usable)
        wrong = np.flatnonzero(labelled & decided & ~agrees).tolist()
        self.right += int((labelled & agrees).sum())
        self.undecided += int((labelled & ~decided).sum())
        self.wrong += len(wrong)
        self.first_wrong += [rows_before + row + 1 for row in wrong[: _ROWS_LISTED - len(self.first_wrong)]]
        for row in wrong[: self._to_trace - self.traced]:
            self.traced += 1
            rules = _rules_behind(self.batch.inquiry(chunk, row).case, self.path, labels.answer_in(row))
            # A rule counts once in a row, however many instances it ran for.
            for place, rule in {(each.place.source.name, each.place.start): each for each in rules}.items():
                blame = self._blames.get(place, Blame(rule, 0, rows_before + row + 1))
                self._blames[place] = blame._replace(wrong_rows=blame.wrong_rows + 1)

    def _compare_numbers(
        self, labels: AnswerColumn, strange: dict[int, str], found: Column, usable: Column
    ) -> tuple[Column, Column, Column]:
        expected = labels.belief().value
        labelled = ~np.isnan(expected)
        error = np.where(equal(COLUMNS, found, expected), 0.0, abs(found - expected))
        labelled[list(strange)] = True
        measured = error[usable & ~np.isnan(error)]
        self._error, self._measured = self._error + float(measured.sum()), self._measured + len(measured)
        tolerance = np.where(expected == 0, _ABSOLUTE, np.minimum(_ABSOLUTE, _RELATIVE * abs(expected)))
        return labelled & usable, ~np.isnan(found), error <= tolerance

    def _compare_values(
        self, labels: AnswerColumn, strange: dict[int, str], found: Column, usable: Column
    ) -> tuple[Column, Column, Column]:
        codes = labels.codes.astype(int)
        texts = [self._label(answer) for answer in labels.answers]
        if self.variable.type.is_condition:
            cfs = labels.belief().pro[0]
            texts, codes = ["yes", "no"], np.where(cfs > 0, 0, np.where(cfs < 0, 1, -1))
        else:
            for row in np.flatnonzero(labels.codes == IN_BULK).tolist():
                codes[row] = len(texts)
                texts.append(self._label(labels.answer_in(row)))
        codes[list(strange)] = len(texts)
        expected = np.array([*texts, "(another)", None], object)[codes]
        values, positions = distinct(found)
        results = np.array(list(map(self._result, values)), object)[positions]
        labelled = usable & expected.astype(bool)
        if self.variable.type.has_few_answers and len(self.confusion) < _KINDS_OF_CONFUSION:
            self.confusion.update(zip(expected[labelled].tolist(), results[labelled].tolist(), strict=True))
        return labelled, results.astype(bool), results == expected

    def _label(self, answer: Answer | None) -> str | None:
        variable = self.variable
        result = variable.type.as_result(variable, answer) if answer else None
        # An empty cell is no label, so an empty list needs words.
        return None if result is None else variable.type.cell(variable, result) or "(none)"

    def _result(self, value: Any) -> str | None:
        variable, type_ = self.variable, self.variable.type
        if value is None or value != value:
            return None
        if type_.is_condition:
            return "yes" if value else "no"
        if isinstance(type_, QuantityType):
            return type_.cell(
                variable, type_.value_of(variable, value) if isinstance(value, float) else value
            )
        if not type_.values_stand_alone:
            return str(value)
        # Read back, it has its values in the same order as a label has.
        column, _ = read_column(self.variable, [value], None, signed=False)
        return self._label(column.answer_in(0) or Answer())


def _rules_behind(case: Case, goal: str, label: Answer | None) -> Iterator[Rule]:
    """The goal's rules that fired for the wrong side, and the fired rules that their premises rest on."""
    method = case.program.methods[goal]
    pending = list(method.grounds(case, decisive=True))
    if isinstance(method, RuleMethod):
        guilty = [trial.rule for trial in case.trials(method) if _misleads(case, trial, label)]
        pending = [key for rule in guilty for key in keys_in(case.model, *case.deciders(rule.condition))]
        yield from guilty
    seen = {goal}
    while pending:
        method = case.program.methods[pending.pop()]
        if method.key not in seen and not case.is_answered(method):
            seen.add(method.key)
            pending += method.grounds(case, decisive=True)
            if isinstance(method, RuleMethod):
                yield from (trial.rule for trial in case.trials(method) if trial.status is Status.FIRED)


def _misleads(case: Case, trial: RuleTrial, label: Answer | None) -> bool:
    """Whether it spoke for a result that the label does not have, or against a value that it has."""
    variable = case.model.variables[trial.conclusion.variable]
    if trial.status is not Status.FIRED or not variable.values:
        return trial.status is Status.FIRED
    expected = {value for value, cf in label.cfs if cf > 0} if label else set()
    found = leading(case, variable.name)[0]
    chosen = set(found) if isinstance(found, list) else {"yes" if found is True else found}
    sides = chosen - expected if trial.contribution > 0 else expected - chosen
    return not sides.isdisjoint(trial.conclusion.values)
