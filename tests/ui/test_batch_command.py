import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from abduce.engine.fast import columns
from abduce.tables import readers

KB = """
ask sky: one of clear, dark, café
ask wind-speed: number -9 to 2000
ask forecast: yes/no
infer front: yes/no
infer rain: yes/no
let gust = wind-speed * 2
goal rain
rule low: if wind-speed > 40 then front
rule storm: if front then rain cf 0.5
rule clouds: if sky is dark then rain cf 0.8
rule fair: if sky is clear then not rain cf 0.9
"""
CLEAN = "id,sky,wind-speed\n007,dark,1.5\n8,café,48.125\n9,clear,\n"
RESULTS = [("007", "true", "0.8", "3"), ("8", "true", "0.5", "96.25"), ("9", "false", "0.9", "")]
BOTH = ("--goal", "rain", "--goal", "gust")


@pytest.fixture
def batch(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.kb").write_text(KB, "utf-8")

    def run(content, *options, name="c[1].csv"):
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("batch", "k.kb", name, *options)

    return run


def picked(done, *names):
    rows = csv.DictReader(io.StringIO(done.out))
    return [tuple(row[name] for name in names or ("id", "rain", "rain.cf", "gust")) for row in rows]


@pytest.fixture(params=["whole", "in pieces"])
def pieces(request, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr(readers, "_BLOCK_CHARACTERS", 40)
        monkeypatch.setattr(readers, "_BLOCK_CELLS", 50)
        monkeypatch.setattr(columns, "MAX_CHUNK_ROWS", 16)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").strip(),
        'Sky, "by day\nsky\n\n' + CLEAN,
        CLEAN.replace("\n", "\n,,\n \n"),
        f"```csv\n{CLEAN}```\n",
        "|id|sky|wind-speed|\n|---|:---:| --- |\n|007| dark |1.5|\n|8|café|48.125|\n|9|clear||\n",
        CLEAN.replace("sky,wind-speed", " SKY ,Wind Speed").replace("dark", " Dark "),
        CLEAN.replace("1.5", '"1,5"').replace("48.125", '"48,125"').replace("clear,", "clear"),
    ],
)
def test_files_as_people_save_them(batch, content):
    done = batch(content, *BOTH)
    assert (done.status, picked(done)) == (0, RESULTS)
    assert "Columns not used: id." in done.err


def test_totals_are_no_case_and_a_footnote_is_pointed_out(batch):
    done = batch(CLEAN + "Grand total:,,49.625\nMean,,24.8\n", *BOTH)
    assert (done.status, picked(done)) == (2, [*RESULTS, ("Grand total:", "", "", ""), ("Mean", "", "", "")])
    assert "1 row of totals: row 4." in done.err and "row 5: it looks like a row of totals" in done.err
    assert batch("loss,sky\ntotal,dark\npartial,dark\ntotal,clear\n").status == 0
    assert "No question is answered in 1 row (row 4)." in batch(CLEAN + "Source: the roof\n").err


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_contexts_nest_as_in_a_case_file(batch, cli, pieces, suffix):
    Path("k.kb").write_text("""context pet  ask legs of pet: number  let heavy of pet = legs > 2
        let total = sum pet (legs)  goal total, heavy""")
    pets = [[{"legs": 4}]] * 40 + [[], None, [{"legs": 2}, {"legs": 6}]]
    name = f"c.{suffix}"
    if suffix == "csv":
        pets = [None if each is None else json.dumps(each) for each in pets]
    write = {"csv": "write_csv", "jsonl": "write_ndjson", "parquet": "write_parquet"}[suffix]
    getattr(pl.DataFrame({"id": 1, "pet": pets}), write)(name)
    found = picked(batch(None, name=name), "total", "pet[2].heavy")
    assert found[39:] == [("4", ""), ("0", ""), ("", ""), ("8", "true")]
    outcome = json.loads(cli("run", "k.kb", "--case", name, "--row", 43, "--json").out)
    assert outcome["results"]["total"]["value"] == 8


def test_a_workbook_with_a_cover_sheet_and_a_title(batch):
    with xlsxwriter.Workbook("c.xlsx") as book:
        book.add_worksheet().write(0, 0, "Cover")
        sheet = book.add_worksheet()
        for at, row in enumerate([["Days"], ["id", "wind-speed"], ["007", 1.25e-12], [], [8, 50]]):
            sheet.write_row(at, 0, row)
    assert picked(batch(None, *BOTH, name="c.xlsx"), "id", "gust") == [("007", "2.5e-12"), ("8", "100")]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_each_format_is_written_and_read_back(batch, suffix, pieces):
    assert batch(CLEAN + CLEAN.partition("\n")[2] * 40, "-o", f"out[1].{suffix}").status == 0
    done = batch(None, *BOTH, name=f"out[1].{suffix}")
    assert picked(done) == RESULTS * 41
    assert "in 123 of 123 rows (100%)" in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["c[1].csv", "k.kb", f"out[1].{suffix}"]


def test_json_lines_keep_their_types_and_late_keys(batch):
    lines = [{"id": 1, "sky": None}] * 150 + [{"id": 2, "wind-speed": 50, "tags": ["a"]}]
    batch("\n".join(map(json.dumps, lines)), "-o", "out.jsonl", name="c.jsonl")
    last = json.loads(Path("out.jsonl").read_text().splitlines()[-1])
    assert last == lines[-1] | {"sky": None, "rain": True, "rain.cf": 0.5, "notices": None}


def test_quoted_line_breaks_across_blocks(batch, pieces):
    note = 'a\n"b", c\n' * 9
    done = batch(pl.DataFrame({"note": [note] * 30, "sky": "dark"}).write_csv())
    assert picked(done, "note", "rain") == [(note, "true")] * 30


def test_encodings(batch):
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        assert "--encoding" in batch(CLEAN.encode(encoding)).err
        assert picked(batch(None, *BOTH, "--encoding", encoding)) == RESULTS


def test_ambiguous_numbers_are_not_guessed(batch):
    assert "is 1000 if `,` marks thousands" in batch('wind-speed\n"1,000"\n2\n').err
    assert picked(batch(None, *BOTH, "--decimal", "point"), "gust") == [("2000",), ("4",)]
    assert "is 1250 if `.` marks thousands" in batch("id;wind-speed\n1;1.250\n2;2,5\n").err
    assert picked(batch(None, *BOTH, "--decimal", "comma"), "gust") == [("2500",), ("5",)]


def test_a_single_column_may_hold_commas(batch):
    assert picked(batch("wind-speed\n1,5\n", *BOTH), "gust") == [("3",)]


def test_formulas_stay_text_and_negative_numbers_stay_numbers(batch):
    notes = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", " =A1", "-5", "-1e-3", "-"]
    done = batch("=x,wind-speed\n" + "".join(f"{note},-4\n" for note in notes), *BOTH)
    expected = [f"'{note}" for note in notes[:5]] + notes[5:]
    assert picked(done, "'=x", "gust") == [(note, "-8") for note in expected]


def test_bad_cells_spoil_only_their_rows(batch, cli, pieces):
    done = batch("sky,wind-speed\n" + "dark,1\n\n" * 120 + "drak,1\ndark,1,5\nclear,2\n")
    assert done.status == 2
    assert picked(done, "rain", "rain.cf")[119:] == [("true", "0.8"), ("", ""), ("", ""), ("false", "0.9")]
    assert "Did you mean `dark`?" in picked(done, "notices")[120][0]
    assert "row 121, column `sky`" in done.err and "row 122: it has more cells" in done.err
    run = ("run", "k.kb", "--case", "c[1].csv", "--json", "--row")
    assert "row 121, column `sky`" in cli(*run, 121).err
    assert json.loads(cli(*run, 123).out)["results"]["rain"]["value"] is False
    assert "no row 124" in cli(*run, 124).err


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("c.csv", "", [], "is empty"),
        ("c.csv", "a,b\n1,2\n", [], "no header"),
        ("c.csv", 'sky,id\ndark,1\ndark,"2\ndark,3\n', [], "line 3: a cell opens with a quote"),
        ("c.csv", CLEAN, ["-o", "./c.csv"], "is an input"),
        ("c.csv", CLEAN, ["-o", "out.xlsx"], "name it .csv"),
        ("c.csv", CLEAN, ["--encoding", "rot13"], "no encoding called"),
        ("c.jsonl", '{"sky": "dark"}\n[1]\n', [], "line 2"),
        ("c.parquet", CLEAN, [], "cannot read"),
        ("c.xlsx", CLEAN, [], "cannot read"),
        ("absent.csv", None, [], "cannot read"),
    ],
)
def test_refusals(batch, name, content, options, message):
    done = batch(content, *options, name=name)
    assert done.status == 2 and message in done.err


def test_a_failure_late_in_the_file_leaves_the_old_output(batch, pieces):
    Path("out.csv").write_text("old")
    assert batch(b"sky\n" + b"dark\n" * 300 + b'"\n', "-o", "out.csv", "--force").status == 2
    assert Path("out.csv").read_text() == "old"


@pytest.mark.parametrize("name", ["Makefile", "other.csv", "other.jsonl", "other.parquet"])
def test_only_a_table_of_results_is_replaced_unasked(batch, name):
    for precious in ("all:\n", "sky,notices\ndark,\n", "Example:\nrain,rain.cf,notices\n"):
        Path(name).write_text(precious)
        assert "--force" in batch(CLEAN, "-o", name).err
        assert Path(name).read_text() == precious
    assert batch(CLEAN, "-o", name, "--force").status == 0
    assert batch(CLEAN, "-o", name).status == 0


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_being_terminated_leaves_no_draft(batch):
    Path("c.csv").write_text(CLEAN, "utf-8")
    program = """
import os, signal
from abduce.tables.batch import Batch
from abduce.ui.cli import main
Batch.run = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
main()"""
    done = subprocess.run([sys.executable, "-c", program, "batch", "k.kb", "c.csv", "-o", "out.csv"])
    assert done.returncode == 128 + signal.SIGTERM
    assert sorted(os.listdir()) == ["c.csv", "k.kb"]


@pytest.mark.parametrize("library", ["polars", "python_calamine"])
def test_a_broken_library_is_not_called_missing(batch, library):
    Path(f"{library}.py").write_text("import libmissing")
    done = subprocess.run(
        [sys.executable, "-m", "abduce", "batch", "k.kb", "c.xlsx"], capture_output=True, text=True
    )
    assert f"{library} is installed, but cannot be imported" in done.stderr and "libmissing" in done.stderr


def test_assumptions_are_counted(batch):
    Path("k.kb").write_text("ask weight: number default 70  let dose = weight * 10  goal dose")
    done = batch("id,weight\n1,12\n2,\n")
    assert done.out.endswith("notices,assumed\n1,12,120,1,,\n2,,700,1,,weight\n")
    assert "assumed in 1 row" in done.err and "There are notices" not in done.err


def test_between_semicolons_a_point_may_mark_thousands(batch):
    assert "is 1250 if `.` marks thousands" in batch("id;wind-speed\n1;1.250\n2;900\n").err
    assert picked(batch("id;wind-speed\n1;1.250\n2;0.5\n", *BOTH), "gust") == [("2.5",), ("1",)]


def test_a_json_number_has_no_thousands_mark(batch):
    lines = '{"wind-speed": 1.125}\n{"wind-speed": "2,5"}\n'
    assert picked(batch(lines, *BOTH, "--decimal", "comma", name="c.jsonl"), "gust") == [("2.25",), ("5",)]


def test_a_header_alone_and_names_that_clash(batch):
    done = batch("x,x,,sky,notices,Rain\n")
    assert done.out == "x,x,,sky,notices.input,rain.expected,rain,rain.cf,notices\n"
    assert "Questions with no column: wind-speed." in done.err


def test_agreement_and_the_rules_behind_wrong_results(batch, pieces):
    rows = "dark,1,yes\n" * 20 + "café,50,no\n" * 3 + "clear,50,yes\n" + "café,1,no\n" * 2 + "dark,1,\n"
    report = " ".join(batch("sky,wind-speed,rain\n" + rows).err.split())
    assert "in 20 of 26 rows (76.9%). Wrong in 4. Nothing was concluded in 2." in report
    assert "yes no (unknown) yes 20 1 · no 3 · 2" in report
    assert (
        "rule low: 3 rows, first row 21 rule storm: 3 rows, first row 21 rule fair: 1 row, row 24" in report
    )


def test_labels_of_other_kinds(batch):
    report = batch("wind-speed,gust\n1,2.0004\n2,5\n,3\n4,\n", "--goal", "gust").err
    assert "in 1 of 3 rows" in report and "error is 0.5002" in report
    assert "error is 0.\n" in batch("wind-speed,gust\n0.15,0.30000000000000004\n", "--goal", "gust").err
    Path("k.kb").write_text("""ask a: yes/no infer s: any of x, y infer c: one of p, q goal s, c
        rule: if a then s is x cf 0.5 and s is y and c is p""")
    report = batch('a,s,c\nyes,"x, y",P\nyes,x,r\n').err
    assert "s agrees with its label in 1 of 2" in report and "c agrees with its label in 1 of 2" in report
    assert "1 label could not be read" in report


def test_a_date_is_compared_with_its_label(batch):
    Path("k.kb").write_text("ask sent: date\nlet due = sent + 3 days\ngoal due")
    report = batch("sent,due\n2024-01-01,2024-01-04\n2024-01-01,2024-01-05\n,2024-01-05\n").err
    assert "in 1 of 3 rows" in report and "Wrong in 1. Nothing was concluded in 1." in report
