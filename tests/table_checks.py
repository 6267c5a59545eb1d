"""Holds the rows of a table to single runs, in memory and through files."""

import csv
import json
from datetime import date, time

import polars as pl
import pytest

import abduce
from abduce.tables.files import TableFile


def _as_cell(value):
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return pytest.approx(value, rel=1e-9, abs=1e-9) if isinstance(value, float) else value


def assert_row_equals(kb, found, row, outcome, case):
    """`found` has a list for each column of results."""
    for goal, result in outcome.items():
        assert found[goal][row] == _as_cell(result.value), (goal, case)
        if isinstance(result.value, date | time | bool):
            assert type(found[goal][row]) is type(result.value), (goal, case)
        assert found[f"{goal}.cf"][row] == pytest.approx(result.cf, abs=1e-9), (goal, case)
        for each, degree in result.beliefs.items():
            assert found[f"{goal}.{each}"][row] == pytest.approx(degree, abs=1e-9), (goal, case)
        if f"{goal}.applies" in found:
            assert found[f"{goal}.applies"][row] is result.applies, (goal, case)
    notices = "; ".join(f"{notice.kind}: {notice.message}" for notice in outcome.notices)
    assert found["notices"][row] == (notices or None), (case, found["notices"][row], notices)
    assert ("assumed" in found) == kb.model.can_assume
    if kb.model.can_assume:
        assert found["assumed"][row] == (", ".join(outcome.assumed) or None), case
    # An instance that the run does not have has no results.
    columns_of_goals = [name for name in found if f"{name}.cf" in found]
    assert {name for name in columns_of_goals if found[f"{name}.cf"][row] is not None} == set(outcome), case


def columns_of(cases):
    names = dict.fromkeys(name for case in cases for name in case)
    return {name: [case.get(name) for case in cases] for name in names}


def assert_rows_equal_runs(kb, cases, goals=None, table=None):
    goals = kb.chosen_goals(goals)
    cases = [{name: raw for name, raw in case.items() if name not in goals} for case in cases]
    found = kb.batch(columns_of(cases) if table is None else table, goals, beliefs=True)
    found = found.to_dict(as_series=False) if isinstance(found, pl.DataFrame) else found
    for row, case in enumerate(cases):
        assert_row_equals(kb, found, row, kb.run(case, goals), case)
    return found


def written(path, cases):
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(case) + "\n" for case in cases)
        else:
            # The number keeps a row with no answers from being passed over.
            writer = csv.DictWriter(file, ["row number", *columns_of(cases)])
            writer.writeheader()
            writer.writerows(case | {"row number": row} for row, case in enumerate(cases))
    return path


def assert_file_equals_runs(kb, path, cases, goals=None):
    """A case that a run refuses must be refused too. Gives the numbers of those."""
    goals, refused = kb.chosen_goals(goals), []
    table = TableFile(kb.programs, written(path, cases), goals, beliefs=True)
    chunks = list(table.run())
    found = pl.concat([each.output[list(table.batch.types)] for each in chunks]).to_dict(as_series=False)
    refusals = {each.rows_before + row: why for each in chunks for row, why in each.chunk.refusals.items()}
    for row, case in enumerate(cases):
        try:
            outcome = kb.run(case, goals)
        except abduce.AbduceError as error:
            assert all(each.reason in str(error) for each in refusals[row]), case
            assert all(cells[row] is None for name, cells in found.items() if name != "notices"), case
            refused.append(row)
        else:
            assert_row_equals(kb, found, row, outcome, case)
    return refused
