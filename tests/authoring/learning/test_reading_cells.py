import polars as pl
import pytest

import abduce
from abduce.authoring.learning.cases import labelled_cases
from abduce.tables.files import read_table

GOAL = ["yes", "no"] * 3


def column_of(**cells):
    return labelled_cases(pl.DataFrame({"ill": GOAL, **cells}), "ill")[0].columns[0]


def test_letter_case_tells_genotypes_apart_and_nothing_else():
    assert column_of(x=["AA", "Aa", "aa"] * 2).values == ("AA", "Aa", "aa")
    assert column_of(x=["red", "RED", "red", "blue", "blue", "Blue"]).values == ("blue", "red")


def test_an_answer_that_is_denied_or_hardly_believed_is_no_evidence():
    beside = column_of(x=["yes"] * 5 + ["no"], **{"x.cf": ["-1", "10%", "0.2", "0.7", None, "1"]})
    within = column_of(x=["yes 0.1", "no 0.2", None, "yes 0.7", "yes", "no"])
    for column in (beside, within):
        assert column.cells.tolist() == pytest.approx([float("nan")] * 3 + [0, 0, 1], nan_ok=True)


def test_a_spreadsheet_error_is_no_value():
    with pytest.raises(abduce.AbduceError, match="row 3, column `x`: `#REF!`"):
        column_of(x=["a", "b", "#REF!"] * 2)


def test_a_stored_number_has_no_thousands_mark(tmp_path):
    pl.DataFrame({"ill": GOAL, "x": [1.125, 2.5] * 3}).write_parquet(tmp_path / "c.parquet")
    cases, _ = labelled_cases(read_table(tmp_path / "c.parquet", ["ill"]).cells, "ill", decimal="comma")
    assert cases.columns[0].cells.tolist() == [1.125, 2.5] * 3


def test_a_stored_number_among_typed_ones_has_no_thousands_mark(tmp_path):
    lines = '{"ill": true, "x": 1.125}\n{"ill": false, "x": "2,5"}\n' * 3
    (tmp_path / "c.jsonl").write_text(lines)
    table = read_table(tmp_path / "c.jsonl", ["ill"])
    cases, _ = labelled_cases(table.cells, "ill", stored=table.stored)
    assert cases.columns[0].cells.tolist() == [1.125, 2.5] * 3


def test_another_column_does_not_settle_a_comma():
    with pytest.raises(abduce.AbduceError, match="row 1, column `x`: `2,500` is 2500 if"):
        column_of(x=["2,500", "12,000"] * 3, y=["7,5", "8"] * 3)


def test_money_is_a_number():
    column = column_of(x=["£2,500", "£4.50"] * 3)
    assert (column.cells.tolist(), column.unit) == ([2500, 4.5] * 3, "£")


def test_a_number_that_is_hardly_believed_is_no_evidence():
    cells = column_of(x=["5 cf 0.1", "6 cf 0.9", "7", None, "7", "8"]).cells.tolist()
    assert cells == pytest.approx([float("nan"), 6, 7, float("nan"), 7, 8], nan_ok=True)


def test_subtotals_are_left_out(tmp_path):
    rows = "a,1,yes\nb,2,no\nNorth Total,3,\nc,4,yes\nd,5,no\nSouth Total,9,\n"
    (tmp_path / "c.csv").write_text(f"who,x,ill\n{rows}")
    table = read_table(tmp_path / "c.csv", ["ill"])
    assert (table.cells["who"].to_list(), table.totals) == (list("abcd"), 2)
