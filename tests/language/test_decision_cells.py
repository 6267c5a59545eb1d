"""The cells of decision tables as people write them, in text and in workbooks."""

import re
import subprocess
import sys
from datetime import date

import pytest
import xlsxwriter

import abduce

HEAD = """
ask kg: number  ask smoker: yes/no  ask model: text  ask sent: date  ask zone: one of home, eu
infer fee: number unit "{unit}" by first
goal fee
"""


@pytest.fixture
def load(tmp_path):
    def loaded(table, tag="en-GB", unit="£", name="t.csv"):
        if table is not None:
            (tmp_path / name).write_text(table, "utf-8")
        text = f'language {tag}{HEAD.format(unit=unit)}decide fee from "{name}"'
        (tmp_path / "k.kb").write_text(text, "utf-8")
        return abduce.load(tmp_path / "k.kb")

    return loaded


def fees(kb, name, *answers):
    return [kb.run({name: answer})["fee"].value for answer in answers]


@pytest.mark.parametrize(
    ("tag", "unit", "table", "fee"),
    [
        ("en-GB", "£", 'kg,fee\n1,"£1,250.50"\n2,£4.50', 1250.5),
        ("en-GB", "£", 'kg,fee\n1,"1,500"', 1500),
        ("en-GB", "£", 'kg,fee\n1,"(£1,500)"', -1500),
        ("en-GB", "£", "kg,fee\n1,£1.125", 1.125),
        ("en", "€", 'kg,fee\n1,"4,50"', 4.5),
        ("es", "€", "kg,fee\n1,1.125", 1.125),
        ("es", "€", "kg,fee\n1,1.125 €", 1125),
        ("es", "€", "kg;fee\n1;1.250,50 €\n2;1.500", 1250.5),
        ("es", "€", "kg;fee\n1;1.500\n2;4,50", 1500),
        ("es", "kg", "kg;fee\n1;1,125 kg\n2;4,5", 1.125),
        ("fr", "€", "kg;fee\n1;1 250,50 €", 1250.5),
    ],
)
def test_amounts(load, tag, unit, table, fee):
    assert fees(load(table, tag, unit), "kg", 1) == [fee]


@pytest.mark.parametrize(
    ("cell", "holds", "fails"),
    [
        ("> 1,500", [1501], [2, 1500]),
        ("1,000 to 2,000, 5", [5, 1000, 2000], [1, 2, 999]),
        ("< 2,5", [2.4], [2.5, 5]),
        ("[1..5]", [1, 5], [0.9, 5.1]),
        ("(1..5]", [1.1, 5], [1]),
        ("]1.5..5[", [1.6, 4.9], [1.5, 5]),
        ("[1..2), (3..4], 9", [1, 4, 9], [2, 3]),
        ("not [-2..-1]", [0], [-1, -2]),
    ],
)
def test_conditions_on_numbers(load, cell, holds, fails):
    kb = load(f'kg,fee\n"{cell}",1\n-,2')
    assert fees(kb, "kg", *holds, *fails) == [1] * len(holds) + [2] * len(fails)


@pytest.mark.parametrize(
    ("cell", "holds", "fails"),
    [
        ("!= Basic", ["Sport", "!= Basic"], ["basic"]),
        ("= Basic", ["Basic"], ["= Basic"]),
        ('"Tourer 1,9 D"', ["Tourer 1,9 D"], ["9 D"]),
        ('!= "a, b"', ["a"], ["a, b"]),
        ('contains "a, b", c', ["xa, by", "c"], ["a", 'b"']),
        ('"a","b"', ["a", "b"], ["a,b"]),
        ("a, b", ["a", "b"], ["a, b"]),
        ('"*"', ["*"], ["a"]),
    ],
)
def test_conditions_on_text(load, cell, holds, fails):
    kb = load('model,fee\n"{}",1\n-,2'.format(cell.replace('"', '""')))
    assert fees(kb, "model", *holds, *fails) == [1] * len(holds) + [2] * len(fails)


def test_a_value_may_be_tested_for_equality(load):
    assert fees(load("zone,fee\n!= home,1\n= home,2"), "zone", "eu", "home") == [1, 2]


@pytest.mark.parametrize(
    ("tag", "table", "complaint"),
    [
        ("en", 'model,fee\n"Tourer 1,9 D",1', "or `Tourer 1, 9 D` for a list"),
        ("en", "model,fee\n*,1", "`-` for anything"),
        ("en", "model,fee\nTour*,1", "`starts with AB`"),
        ("en", 'model,fee\n"!= a, b",1', "write `not a, b`"),
        ("en", "model,fee\n#REF!,1", "is a spreadsheet's error"),
        ("en", "kg,fee\n[5..1],1", "runs backwards"),
        ("en-GB", 'kg;fee\n"7,5";"£2,500"', "`2,500` could be read in two ways"),
        ("es", 'kg,fee\n1,"1.250,50"\n2,1.500', "`1.500` could be read in two ways"),
        ("en-GB", "sent,fee\n>= 12/25/2024,3\n>= 04/06/2024,2", "`12/25/2024` has its month first"),
        ("en-US", "sent,sent,fee\n>= 04/06/2024,< 25/12/2024,2", "so `04/06/2024` could be misread"),
    ],
)
def test_what_could_mean_two_things_is_refused(load, tag, table, complaint):
    with pytest.raises(abduce.LoadError, match=re.escape(complaint)):
        load(table, tag)


def test_dates_that_cannot_be_misread_may_have_either_order(load):
    assert fees(load("sent,fee\n>= 12/25/2024,3\n>= 06/06/2024,2"), "sent", "2024-12-25", "2024-06-06") == [
        3,
        2,
    ]


def test_columns_for_people_are_passed_over(load):
    kb = load("No,#,ID,kg,fee,Notes,Comment,Description,# kg\n1,a,b,> 2,5,c,d,e,f\n2,,,,,only a note,,,")
    assert fees(kb, "kg", 3, 1) == [5, None]
    kb = abduce.loads("ask id: number infer x: number goal x\ndecide x\n| # | id | x |\n| 1 | 7 | 2 |")
    assert [kb.run({"id": each})["x"].value for each in (7, 1)] == [2, None]


def save(folder, **sheets):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)


def test_a_workbook_with_merges_and_formats(load, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("About").write_column(0, 0, ["kg", "smoker"])
        sheet = book.add_worksheet()
        rows = [["Fees"], ["kg", "smoker", "model", "sent", "fee"], [None, False, None, None, 1.125]]
        rows += [[None, True, None, None, 4], ["<= 2,5", None, None, None, 7]]
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
        sheet.merge_range("A3:A4", "> 50")
        sheet.write("C5", 501, book.add_format({"num_format": "00000"}))
        sheet.write("D5", date(2024, 4, 6), book.add_format({"num_format": "mm/dd/yy"}))
    kb = load(None, "es", "€", "t.xlsx")
    cases = [(60, False, "a"), (60, True, "a"), (40, True, "a"), (2.5, True, "00501"), (2.5, True, "501")]
    answers = [
        {"kg": kg, "smoker": smoker, "model": model, "sent": "2024-04-06"} for kg, smoker, model in cases
    ]
    assert [kb.run(each)["fee"].value for each in answers] == [1.125, 4, None, 7, None]
    assert kb.files[1] == tmp_path.resolve() / "t.xlsx"


@pytest.mark.parametrize(
    ("sheets", "complaint"),
    [
        ({"A": [["kg", "fee"], [1, 2]], "B": [["kg", "fee"], [1, 3]]}, "on the sheet `A` or `B`"),
        (
            {"A": [["kg", "fee"], [], [1, "=1+1"]]},
            "t.xlsx:3:5: row 1, column `fee`: this formula has no saved",
        ),
        ({"A": [["kg", "fee"], [1, "1.500"]]}, "`1.500` could be read in two ways"),
        ({"A": []}, "t.xlsx has no rows"),
    ],
)
def test_a_bad_workbook(load, tmp_path, sheets, complaint):
    save(tmp_path, **sheets)
    with pytest.raises(abduce.LoadError, match=re.escape(complaint)):
        load(None, "es", name="t.xlsx")
    with pytest.raises(abduce.LoadError, match="as a workbook"):
        load("kg,fee\n1,2", name="t.xlsx")


def test_a_workbook_needs_the_extra_but_not_polars(load, tmp_path):
    save(tmp_path, A=[["kg", "fee"], [1, 2]])
    load(None, name="t.xlsx")
    program = "import sys; sys.modules[sys.argv[1]] = None; import abduce; abduce.load('k.kb')"
    without = [
        subprocess.run([sys.executable, "-c", program, name], cwd=tmp_path, capture_output=True, text=True)
        for name in ("polars", "python_calamine")
    ]
    assert without[0].returncode == 0
    assert re.search("LoadError: .*needs python_calamine, from the extra `tables`", without[1].stderr)
