"""Sorts the rows of a table by the instances that they have, so that each group can run on columns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from abduce.engine.fast.answer_columns import ABSENT, IN_BULK, AnswerColumn, Written, unanswered
from abduce.errors import AnswerError
from abduce.maths.groups import Column, as_index, groups, kinds_of
from abduce.model.domains import Answer
from abduce.model.instances import Population, census, declared_name, steps_in
from abduce.model.lists import is_list, list_of
from abduce.model.model import Model

Populations = frozenset[Population]


def case_in(answers: Mapping[str, AnswerColumn], row: int) -> dict[str, Answer | None]:
    return {path: column.answer_in(row) for path, column in answers.items() if column.codes[row] != ABSENT}


def by_instances(
    model: Model, answers: Mapping[str, AnswerColumn], goals: tuple[str, ...], rows: Column
) -> dict[Populations | None, Column]:
    """None is for the rows whose answers contradict their counts, or may contradict a list of names."""
    if not model.contexts:
        return {frozenset(): rows}
    found: dict[Populations | None, list[Column]] = defaultdict(list)
    for path, names in answers.items():
        if (count := list_of(model, path)) in answers:
            is_named_twice = (_has_list(answers[count]) & (names.codes != ABSENT))[rows]
            found[None].append(rows[is_named_twice])
            rows = rows[~is_named_twice]
    for alike in groups(rows, (each[as_index(rows)] for each in _what_census_reads(model, answers))):
        try:
            found[census(model, case_in(answers, alike[0]), goals)].append(alike)
        except AnswerError:
            found[None].append(alike)
    return {
        populations: np.sort(np.concatenate(parts), kind="stable") for populations, parts in found.items()
    }


def _what_census_reads(model: Model, answers: Mapping[str, AnswerColumn]) -> Iterator[Column]:
    filled: dict[str, dict[int, Column]] = defaultdict(dict)
    for path, column in answers.items():
        for count, index in steps_in(path):
            filled[count][index] = (column.codes != ABSENT) | filled[count].get(index, False)
        if declared_name(path) in model.contexts:
            counts = np.where(column.codes == ABSENT, -2.0, column.belief().value)
            yield np.where(counts == counts, counts, -1.0)
    for by_index in filled.values():
        highest: Any = np.int16(0)
        for index, is_filled in by_index.items():
            highest = np.maximum(highest, is_filled * np.int16(index))
        yield np.asarray(highest)


def answers_for(
    model: Model,
    answers: Mapping[str, AnswerColumn],
    rows: Column,
    questions: Collection[str],
    implied: Mapping[str, Answer | None],
) -> dict[str, AnswerColumn]:
    """The answers of some rows to these questions, as an `Inquiry` has them."""

    def taken(path: str) -> AnswerColumn:
        if path not in answers:
            return unanswered(model.variables[declared_name(path)], len(rows))
        return answers[path].take(rows)

    found = {path: taken(path) for path in answers if path in questions}
    for path in questions if model.namers or implied else ():
        if answer := implied.get(path):
            found[path] = (found.get(path) or taken(path)).or_else(answer)
        elif declared_name(path) in model.namers.values() and (count := list_of(model, path)) in answers:
            *_, (_, index) = steps_in(path)
            found[path] = _with_listed_names(found.get(path) or taken(path), taken(count), index)
    return found


def _has_list(counts: AnswerColumn) -> Column:
    return np.asarray(np.array([*map(is_list, counts.answers), bool(counts.cells), False]).take(counts.codes))


def _with_listed_names(names: AnswerColumn, lists: AnswerColumn, index: int) -> AnswerColumn:
    """As `unpacked` has them."""
    is_listed = _has_list(lists)

    def cells(rows: Column) -> Written:
        positions, listed = np.empty(len(rows), int), is_listed[rows]
        texts: list[str] = []
        if names.cells and not listed.all():
            texts, positions[~listed] = names.cells(rows[~listed])
        own = lists.take(rows[listed])
        firsts, kinds = np.unique(
            kinds_of(own.marks(), len(own.codes)), return_index=True, return_inverse=True
        )[1:]
        positions[listed] = kinds + len(texts)
        return texts + [each.items[index - 1] for each in map(own.answer_in, firsts) if each], positions

    return replace(names, codes=np.where(is_listed, IN_BULK, names.codes), cells=cells)


def naming_marks(model: Model, answers: Mapping[str, AnswerColumn], rows: Column) -> Iterator[Column]:
    """Columns in which two of these rows are the same only if their instances have the same names."""
    for path, column in answers.items():
        if declared_name(path) in model.namers or list_of(model, path):
            yield from column.take(rows).marks()
