"""Dates, money and text in tables of cases."""

import csv
import io
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import abduce
from abduce.engine.fast.columns import column_plan

RULES = """
ask start: date
ask pay: number unit "€"
let review = start + 6 months
let double = 2 * pay
goal review, double
"""
REVIEWS = [date(2024, 2, 29), None]


def test_dates_run_on_columns():
    kb = abduce.loads(RULES)
    assert column_plan(kb.programs, tuple(kb.goals))


@pytest.mark.parametrize(
    "cells",
    [
        [date(2023, 8, 31), None],
        ["31 August 2023", ""],
        np.array(["2023-08-31", "NaT"], "datetime64[ns]"),
        pl.Series([date(2023, 8, 31), None]),
        pl.Series([datetime(2023, 8, 31, 23, 30), None]).dt.replace_time_zone("America/New_York"),
        pl.Series(["2023-08-31", None]),
        pd.Series(pd.to_datetime(["2023-08-31 10:00", None])),
        pd.Series(pd.to_datetime(["2023-08-31 23:30", None])).dt.tz_localize("America/New_York"),
    ],
)
def test_each_kind_of_column(cells):
    assert abduce.loads(RULES).batch({"start": cells})["review"] == REVIEWS


def test_frames_get_dates_back():
    kb, table = abduce.loads(RULES), {"start": ["2023-08-31", None]}
    assert kb.batch(pl.DataFrame(table))["review"].to_list() == REVIEWS
    first, second = kb.batch(pd.DataFrame(table))["review"]
    assert (first.date(), second) == (REVIEWS[0], pd.NaT)


def test_today_is_a_column_or_else_the_local_date():
    kb = abduce.loads("ask born: date 1900-01-01 to today let since = days(born, today) goal since")
    table = {"born": ["2020-01-01", date.today(), "yesterday"], "today": ["2020-01-31", None, "2001-01-01"]}
    assert kb.batch(table)["since"] == [30, 0, 1]
    assert kb.batch({"born": ["yesterday"]})["since"] == [1]
    with pytest.raises(abduce.AnswerError, match=r"row 1.*after today"):
        kb.batch({"born": ["2020-01-01"], "today": ["2019-01-01"]})


def test_yesterday_goes_by_its_rows_today_with_a_certainty_and_within_a_range():
    kb = abduce.loads("ask seen: date 2020-01-01 to 2025-01-01 let since = days(seen, today) goal since")
    seen = ["yesterday", "yesterday cf 0.8", ("tomorrow", 0.5), "2024-05-30", "about yesterday"]
    found = kb.batch(
        {"seen": seen, "seen.cf": [0.9, *[None] * 4], "today": ["2024-06-01"] * 4 + ["2021-01-01"]}
    )
    assert (found["since"], found["since.cf"]) == ([1, 1, -1, 2, 1], [0.9, 0.8, 0.5, 1, 1])
    with pytest.raises(abduce.AnswerError, match="row 1, column `seen`: `yesterday` is out of range"):
        kb.batch({"seen": ["yesterday"], "today": ["2020-01-01"]})


@pytest.fixture
def batch(cli, tmp_path):
    def run(table, tag="en", rules=RULES):
        (tmp_path / "a.kb").write_text(f"language {tag}\n{rules}", encoding="utf-8")
        (tmp_path / "a.csv").write_text(table, encoding="utf-8")
        done = cli("batch", tmp_path / "a.kb", tmp_path / "a.csv")
        return done, list(csv.DictReader(io.StringIO(done.out)))

    return run


def test_a_column_that_proves_the_other_order_is_refused(batch):
    done, rows = batch("start\n06/04/2024\n25/04/2024\n", "en-GB")
    assert [row["review"] for row in rows] == ["2024-10-06", "2024-10-25"]
    done, rows = batch("start\n06/04/2024\n04/25/2024\n", "en-GB")
    assert (done.status, rows) == (2, [])
    assert "a.csv, row 2, column `start`: `04/25/2024` has its month first" in " ".join(done.err.split())
    with pytest.raises(abduce.AnswerError, match="has its day first"):
        abduce.loads(f"language en-US {RULES}").batch({"start": ["06/04/2024", "25/04/2024"]})


def test_bad_cells_have_their_row_column_and_cause(batch):
    done, _ = batch("start,pay\n06/04/2024,1\n2023-02-29,1\n2024-01-01,$5\n")
    report = " ".join(done.err.split())
    assert "row 1, column `start`: `06/04/2024` could be" in report
    assert "row 2, column `start`: `2023-02-29` is not a day" in report
    assert "row 3, column `pay`: `$5` is in another currency" in report


@pytest.mark.parametrize(
    ("tag", "table", "doubles"),
    [
        ("en", 'pay\n"€1,500"\n"1,500"\n"1,200.50 EUR"\n1.125\n', ["3000", "3000", "2401", ""]),
        ("en", 'pay\n"€4,50"\n"€1,659"\n', ["9", ""]),
        ("en", "id;pay\n1;4,50\n2;1.500\n", ["9", ""]),
        ("es", "id;pay\n1;1.500\n2;1,12 €\n", ["3000", "2.24"]),
        ("es", "pay\n1.5\n1.125\n", ["3", ""]),
        ("fr", "id;pay\n1;1 500,25 €\n2;1,125\n", ["3000.5", ""]),
    ],
)
def test_money_is_read_as_an_answer_is_unless_its_column_speaks_against_that(batch, tag, table, doubles):
    assert [row["double"] for row in batch(table, tag)[1]] == doubles


def test_a_frame_reads_thousands_as_a_single_run_does():
    kb = abduce.loads(f"language es {RULES}")
    assert kb.batch({"pay": ["1.500", "1.5"]})["double"] == [kb.run({"pay": "1.500"})["double"].value, 3]


def test_a_row_of_totals_is_no_case_though_its_first_column_is_a_text(batch):
    _, rows = batch("name,pay\nAnn,1\nBob,2\nTotal,3\n", rules=f"ask name: text {RULES}")
    assert [row["double"] for row in rows] == ["2", "4", ""]


def test_text_is_kept_and_never_run_as_a_formula(batch):
    rules = """
        ask ref: text infer remark: text default "-" goal remark
        rule: if ref = "007" or ref = "na" then remark = "=A1"
    """
    _, rows = batch("id,ref\n1,007\n2,=1+1\n3,NA\n4,7\n", rules=rules)
    assert [row["ref"] for row in rows] == ["007", "'=1+1", "NA", "7"]
    assert [row["remark"] for row in rows] == ["'=A1", "-", "'=A1", "-"]
