"""A cell means what the same single answer does, and what is no number stays as it was written."""

import csv
import io
import json
import random
from datetime import date
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import abduce
from abduce.tables import readers

TAX = """
ask pay: number 0 to 100  ask hours: number  ask code: text  ask loss: one of total, partial
let tax = pay * 2  let hit = code = "{}"
goal tax, hit
"""


@pytest.fixture
def batch(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options, name="c.csv", rules=None, code=""):
        Path("k.kb").write_text(rules or TAX.format(code), "utf-8")
        if table is not None:
            Path(name).write_text(table, "utf-8")
        done = cli("batch", "k.kb", name, *options)
        rows = list(csv.DictReader(io.StringIO(done.out)))
        columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
        return columns, " ".join(done.err.split()), done.status

    return run


def paid(tag, unit):
    return f'language {tag}\nask pay: number unit "{unit}"  ask hours: number  let g = pay * 1  goal g'


@pytest.mark.parametrize(
    ("tag", "unit", "table", "mark"),
    [
        ("en-GB", "£", 'pay,hours\n"£2,500",8\n"£12,000","7,5"\n', "point"),
        ("es", "€", "pay,hours\n2.500 €,8\n12.000 €,0.8\n", "comma"),
        ("en", "kg", 'pay,hours\n"2,500",8\n"12,000","7,5"\n', "point"),
    ],
)
def test_another_column_puts_a_number_in_doubt_but_does_not_change_it(batch, tag, unit, table, mark):
    columns, report, status = batch(table, rules=paid(tag, unit))
    assert (columns["g"], status) == (["", ""], 2) and "--decimal" in report
    assert batch(table, "--decimal", mark, rules=paid(tag, unit))[0]["g"] == ["2500", "12000"]


@pytest.mark.parametrize("tag", ["en", "en-GB", "es", "fr", "de-CH"])
@pytest.mark.parametrize("unit", ["kg", "€", "KWD"])
def test_each_cell_is_its_single_answer_or_is_refused(batch, tag, unit):
    kb, rng = abduce.loads(paid(tag, unit)), random.Random(tag + unit)
    forms = ["1.125", "-1,125", "12,500", " 2.500 ", "0,125", "7,5", "7.5", "1,250.5", "1.250,5", "1e3", "3"]
    single = {}
    for cell in [*forms, *(f"{form} {unit}" for form in forms)]:
        try:
            single[cell] = kb.run({"pay": cell})["g"].value
        except abduce.AnswerError:
            continue
    assert kb.batch(pl.DataFrame({"pay": list(single)}))["g"].to_list() == list(single.values())
    assert kb.batch({"pay": list(single)})["g"] == list(single.values())
    for _ in range(3):
        cells = rng.sample(list(single), 4)
        table = pl.DataFrame({"pay": cells, "hours": rng.sample(forms[4:], 4)}).write_csv(
            separator=rng.choice(",;")
        )
        columns, _, _ = batch(table, rules=paid(tag, unit))
        for cell, found, notice in zip(cells, columns["g"], columns["notices"], strict=True):
            assert float(found) == single[cell] if found else "--decimal" in notice


def test_a_mark_that_shows_late_in_the_file_still_raises_doubt(batch, monkeypatch):
    monkeypatch.setattr(readers, "_BLOCK_CHARACTERS", 10)
    columns, _, _ = batch("pay\n" + "1\n" * 300 + "7,5\n2,500\n", rules=paid("en-GB", "£"))
    assert columns["g"][-2:] == ["7.5", ""]


def test_labels_have_the_stated_mark_too(batch):
    assert "in 1 of 1" in batch("pay;g\n1,125;1,125\n", "--decimal", "comma", rules=paid("en", "€"))[1]


def test_results_that_are_read_back_do_not_grow_a_thousandfold(batch):
    batch('pay\n"1,125"\n', "-o", "out.csv", rules=paid("es", "kg"))
    assert "`1.125` is 1125 if" in batch(None, name="out.csv", rules=paid("es", "kg"))[1]


@pytest.mark.parametrize("name", ["Total", "TOTAL PAY", "North Total", "Total général", "Sous-total", "Sum"])
def test_a_total_is_passed_over(batch, cli, name):
    columns, report, status = batch(f"who,pay\nAl,60\nBo,70.5\n{name},130.5\nExported 2 Jan,\n")
    assert (columns["tax"], status) == (["120", "141", "", ""], 0)
    assert "Passed over 1 row of totals: row 3." in report and "notices" not in report
    assert "it is the total" in cli("run", "k.kb", "--case", "c.csv", "--row", 3).err


@pytest.mark.parametrize("size", [5, 1000])
def test_subtotals_are_passed_over_in_any_block(batch, monkeypatch, size):
    monkeypatch.setattr(readers, "_BLOCK_CHARACTERS", size)
    table = (
        "code,pay,hours\n"
        + "a,1,8\n" * 200
        + "North Total,200,8\nb,5,1\nc,6,3\nSouth Total,11,2\nAll total,211,\n"
    )
    columns, report, status = batch(table)
    assert (columns["tax"][199:], status) == (["2", "", "10", "12", "", ""], 0)
    assert "3 rows of totals: row 201, row 204 and row 205." in report


@pytest.mark.parametrize(
    "table",
    [
        'who;hours\nAl;"1.200,50"\nBo;900\nTotal;"2.100,50"\n',
        'who,hours\nAl,"1,200.50"\nBo,900\nTotal,"2,100.50"\n',
        "loss,pay\npartial,1\npartial,2\nNorth Total,3\n",
        "who,pay,cost\nAl,1,£4\nBo,2,£5\nNorth Total,,£9\n",
    ],
)
def test_a_total_however_its_numbers_are_written(batch, table):
    _, report, status = batch(table)
    assert "1 row of totals: row 3." in report and not status


@pytest.mark.parametrize(
    "table",
    [
        "id,who,pay\n1,Al,1\n2,Bo,2\n3,Total Fitness,4\n",
        "who,pay\nAl,1\nBo,2\nDim Sum,3\n",
        "loss,pay\npartial,1\npartial,2\ntotal,3\n",
        "kind,pay\npart,1\ntotal,1\ntotal,5\ntotal,9\n",
        "who,pay,hours\nAl,1,5\nTotal Fitness,1,6\n",
    ],
)
def test_a_case_may_be_called_total(batch, table):
    columns, report, status = batch(table)
    assert all(columns["tax"]) and "Passed over" not in report and not status


@pytest.mark.parametrize("rows", ["Subtotal,4\nCy,1\n", "Total,4\nExported 2 Jan,\n", "North Total,3,1\n"])
def test_what_only_looks_like_a_total_is_refused(batch, rows):
    _, report, status = batch("who,pay,hours\nAl,1,5\nBo,2,6\n" + rows)
    assert "row 3: it looks like a row of totals" in report and status == 2


@pytest.mark.parametrize("other", ['"A"', "7"])
@pytest.mark.parametrize("code", ["1.125", "1.10", "2.0", "12345678901234567890"])
def test_json_numbers_stay_as_they_were_written(batch, code, other):
    lines = f'{{"id":{code},"code":{code}}}\n{{"id":{other},"code":{other}}}\n'
    columns, _, _ = batch(lines, name="c.jsonl", code=code)
    assert (columns["id"][0], columns["code"][0], columns["hit"]) == (code, code, ["true", "false"])


def test_json_numbers_stay_numbers(batch):
    lines = '{"id":1.10,"pay":1.125}\n{"id":2,"pay":"1.125"}\n'
    batch(lines, "-o", "out.jsonl", name="c.jsonl", rules=paid("es", "kg"))
    rows = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [(row["id"], row["g"]) for row in rows] == [(1.1, 1.125), (2, 1125)]


def save(header, number, code):
    with xlsxwriter.Workbook("c.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, header)
        sheet.write_row(1, 0, [number] * len(header), book.add_format({"num_format": code}))


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (501, "00000", "00501"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (42, '"INV-"0000', "INV-0042"),
        (1.1, "0.00", "1.10"),
        (2.375, "0.0", "2.375"),
        (1.125, "General", "1.125"),
        (1.25, "[h]:mm", "30:00"),
        (0.5625, "h:mm AM/PM", "1:30 PM"),
    ],
)
def test_a_workbook_gives_text_as_it_is_shown(batch, number, code, shown):
    save(["id", "code"], number, code)
    columns, report, _ = batch(None, name="c.xlsx", code=shown)
    assert (columns["id"], columns["hit"]) == ([shown], ["true"]) and "stored" not in report


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (1.23456789012345e16, "0", "12345678901234500"),
        (1234, "#,##0", "1234"),
        (date(2024, 3, 1), "d-mmm", "2024-03-01"),
    ],
)
def test_the_summary_says_where_a_workbook_may_show_something_else(batch, number, code, text):
    save(["code"], number, code)
    columns, report, _ = batch(None, name="c.xlsx", code=text)
    assert columns["hit"] == ["true"] and "in `code` are taken as they are stored" in report


@pytest.mark.parametrize("value", ['"007"', "7"])
def test_a_value_may_be_what_a_cell_shows_or_holds(batch, value):
    save(["agent"], 7, "000")
    rules = f"ask agent: one of {value}, q  let is-it = agent is {value}  goal is-it"
    assert batch(None, name="c.xlsx", rules=rules)[0]["is-it"] == ["true"]


def test_a_number_too_large_for_its_format(batch):
    save(["code"], 1e12, "[h]:mm")
    _, report, status = batch(None, name="c.xlsx")
    assert "row 2 of the sheet `Sheet1` has a number that is too large" in report and status == 2
    for number in (1e12, -5, 1e300):
        save(["code"], number, "yyyy-mm-dd")
        assert batch(None, name="c.xlsx")[2] in (0, 2)


def test_a_spreadsheets_error_is_no_text(batch):
    assert "`#REF!` is a spreadsheet's error" in batch("code\n#REF!\n")[1]
