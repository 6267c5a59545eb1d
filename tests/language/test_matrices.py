import csv
import io
import re
from pathlib import Path

import pytest
import xlsxwriter

import abduce
from abduce.authoring.formatter import format_text
from abduce.language import matrices

RICE = Path(__file__).parent / "matrices" / "padi.kb"
HEAD = """
ask signs: any of spots, yellow-leaves, stunted label "Symptom"
    value yellow-leaves "Leaves yellow, then dry"
ask humid: yes/no label "the air is humid"
ask heat: number
infer disease: any of blast, leaf-blight
    value leaf-blight "Bactériose"
goal disease
"""
ROWS = "| signs | blast | leaf-blight |\n| spots | 0.8 | |\n| yellow-leaves | 0.25 | -0.5 |\n"
WEIGHTS = [("spots", "blast", 0.8), ("yellow-leaves", "blast", 0.25), ("yellow-leaves", "leaf-blight", -0.5)]


def inline(rows, head=HEAD, decides="disease"):
    return abduce.loads(f"{head}decide {decides}\n{rows}")


def saved(folder, text=None, name="w.csv"):
    if text is not None:
        (folder / name).write_bytes(text.encode())
    (folder / "main.kb").write_text(f'{HEAD}decide disease from "{name}"', encoding="utf-8")
    return abduce.load(folder / "main.kb")


def weights(kb):
    return sorted(
        (rule.condition.value, *then.values, then.cf) for rule in kb.model.rules for then in rule.conclusions
    )


def degrees(kb, goal="disease", **answers):
    return {value: pytest.approx(cf) for value, cf in kb.run(answers)[goal].beliefs.items() if cf}


def write_book(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)


@pytest.fixture
def written(tmp_path):
    path = tmp_path / "rice.kb"
    path.write_text(format_text(f"{HEAD}decide disease\n{ROWS}"), encoding="utf-8")
    return path


def test_rows_of_yes_no_variables():
    head = "ask spots: yes/no ask yellowing: yes/no ask stunted: yes/no\ninfer disease: any of blast, tungro goal disease\n"
    kb = inline(
        "| symptom | blast | tungro |\n| spots | 0.8 | |\n| yellowing | 0.2 | 0.8 |\n| stunted | -0.5 | 0.9 |",
        head,
    )
    # 0.64 + 0.12 × 0.36, and 0.6 × 0.8.
    assert degrees(kb, spots=0.8, yellowing=0.6, stunted=False) == {"blast": 0.6832, "tungro": 0.48}


def test_other_conditions():
    kb = inline("| signs | blast |\n| not spots | -0.2 |\n| The air is humid | 0.6 |")
    assert degrees(kb, signs=["stunted"], humid=True) == {"blast": 0.5}  # (0.6 − 0.2) / 0.8
    kb = inline("| heat | blast |\n| > 30 | 0.5 |\n| 20 to 35 | 0.4 |")
    assert degrees(kb, heat=32) == {"blast": 0.7}


def test_an_unknown_condition_gives_nothing():
    assert inline("| | blast |\n| not humid | 0.9 |").run({})["disease"].value is None


def test_a_value_called_no_is_not_passed_over():
    kb = inline(
        "| No | signs | yes | no |\n| 1 | spots | 0.8 | |\n| 2 | stunted | | 0.5 |",
        HEAD + "infer ill: yes/no\n",
        "ill",
    )
    assert weights(kb) == [("spots", "yes", 0.8), ("stunted", "yes", -0.5)]


def test_each_instance_has_the_rules():
    head = "context field\nask spots of field: yes/no\ninfer disease of field: any of blast, tungro\ngoal disease\n"
    outcome = inline("| sign | blast |\n| spots | 0.8 |", head).run(
        {"field": [{"spots": 0.5}, {"spots": True}]}
    )
    assert [result.cf for result in outcome.values()] == pytest.approx([0.4, 0.8])


@pytest.mark.parametrize(
    "text",
    [
        "signs,blast,leaf-blight\nspots,0.8,0\nyellow-leaves,1/4,-0.5\nstunted,0%,0.0\n",
        "\ufeffSIGNS;Blast;Leaf Blight\r\nSpots;0,8;-\r\n;;\r\nYellow leaves;0,250;-0,5\r\n",
        'Symptom,Blast,bacteriose\nspots,80%,\n"Leaves yellow, then dry","25,0%",−50%\n',
        "signs\tblast\tleaf_blight\nspots\t.8\t\nyellow_leaves\t25 %\t-.5\n",
        "Weights for rice\n\nsigns;blast;leaf blight\nspots;0.8;\nyellow leaves;0.25;-0.5\n",
        "Disease;;\nsigns;blast;leaf blight\nspots;0.8;\nyellow leaves;0.25;-0.5\n",
        "Symptom;Disease;\nsigns;blast;leaf blight\nspots;0.8;\nyellow leaves;0.25;-0.5\n",
        ",,,,\n,signs,blast,leaf blight,\n,On the leaves,,,\n,spots,0.8,,\n,yellow leaves,0.25,-0.5,\n",
        "No,Code,signs,blast,# by,leaf blight,Notes\n1,G1,spots,0.8,me,,x\n2,G2,yellow leaves,0.25,,-0.5,\n",
        "leaf blight,blast,signs\n,0.8,spots\n-0.5,0.25,yellow leaves\n",
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    assert weights(saved(tmp_path, text)) == WEIGHTS


def test_a_workbook_gives_its_weights_unrounded(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "w.xlsx") as book:
        book.add_worksheet("Diseases").write_row(0, 0, ["Code", "Disease", "Treatment"])
        sheet = book.add_worksheet("Weights")
        sheet.merge_range("A1:A2", "Symptom")
        sheet.merge_range("B1:C1", "Disease")
        sheet.write_row("B2", ["Blast", "Leaf blight"])
        sheet.write_column("A3", ["Spots", "Yellow leaves"])
        sheet.write("B3", 0.8, book.add_format({"num_format": "0%"}))
        sheet.write_row("B4", [0.25, -0.5], book.add_format({"num_format": "0.0"}))
    assert weights(saved(tmp_path, name="w.xlsx")) == WEIGHTS


def test_two_sheets_with_a_matrix(tmp_path):
    rows = [["signs", "blast"], ["spots", 0.8]]
    write_book(tmp_path / "w.xlsx", Old=rows, New=rows)
    with pytest.raises(abduce.LoadError, match="`Old` or `New`"):
        saved(tmp_path, name="w.xlsx")


def test_a_table_with_a_column_for_what_it_decides_is_no_matrix(tmp_path):
    assert weights(saved(tmp_path, "signs;disease\nspots;blast, leaf-blight\n")) == [
        ("spots", "blast", 1),
        ("spots", "leaf-blight", 1),
    ]
    assert weights(saved(tmp_path, "Key:,blast,leaf-blight\nsigns,disease\nspots,blast\n")) == [
        ("spots", "blast", 1)
    ]
    write_book(
        tmp_path / "w.xlsx",
        Matrix=[["signs", "blast"], ["spots", 0.8]],
        Rows=[["signs", "disease"], ["stunted", "blast"]],
    )
    assert weights(saved(tmp_path, name="w.xlsx")) == [("stunted", "blast", 1)]


@pytest.mark.parametrize(
    ("text", "place", "message", "hint"),
    [
        (
            "signs,blast,leaf-blite\nspots,1,1",
            (1, 13),
            "`leaf-blite`, is not a value of `disease`",
            "Did you mean `leaf-blight`?",
        ),
        ("signs,blast,leaf\nspots,1,1", (1, 13), "`leaf`, is not a value", "start its header with `#`"),
        (
            "signs,humid,blast\nspots,yes,1",
            (1, 7),
            "`humid`, is not a value",
            "only one column of conditions",
        ),
        ("signs,P01\nspots,0.8", (1, 7), "`P01`, names no variable", "headed by a value of `disease`"),
        (
            "disease,spots\nblast,0.8",
            (1, 9),
            "`spots`, names no variable",
            "the conditions go down the first column",
        ),
        ("signs,disaese\nspots,blast", (1, 7), "names no variable", "Did you mean `disease`?"),
        ("signs,blast,Blast\nspots,1,1", (1, 13), "columns 2 and 3 are both for `blast`", "Keep one"),
        ("signs,blast\nspost,1", (2, 1), "`spost` is not a value of `signs`", "Did you mean `spots`?"),
        (
            "signs,blast\nyellow,1",
            (2, 1),
            "`yellow` is not a value of `signs`",
            "add it to the values of `signs`",
        ),
        ("sign,blast\nspots,1", (2, 1), "`spots` is not a yes/no variable", "header must be `signs`"),
        (",blast\nhumide,1", (2, 1), "row 1, column 1: `humide` is not a yes/no", "Did you mean `humid`?"),
        ("signs,blast\n,1", (2, 1), "weights, but no condition", ""),
        ("signs,blast\nspots,1\nSpots,0.5", (3, 1), "two rows for `Spots`", "w.csv:2"),
        (
            "signs,blast\nspots,80",
            (2, 7),
            "row 1, column `blast`: a weight goes from -1 to 1",
            "Write `0.8` or `80%`.",
        ),
        ("signs,blast\nspots,120%", (2, 7), "this one is 120%", ""),
        ("signs,blast\nspots,x", (2, 7), "a weight is a number from -1 to 1, or a percentage, not `x`", ""),
        ("signs,blast\nspots,#REF!", (2, 7), "a spreadsheet's error", ""),
        ("signs,blast\nspots,0,8", (2, 1), "row 1 has 3 cells", "needs quotes"),
        ("signs,blast,,leaf-blight\nspots,1,1,1", (2, 9), "column 3 has no header", ""),
        ("signs,blast\nspots,0", (1, 1), "has no weights", ""),
    ],
)
def test_mistakes(text, place, message, hint, tmp_path):
    with pytest.raises(abduce.LoadError) as raised:
        saved(tmp_path, text)
    [problem] = raised.value.problems
    assert (problem.line, problem.column) == place
    assert message in problem.message and hint in problem.hint


def test_the_limit_on_weights(monkeypatch):
    monkeypatch.setattr(matrices, "MAX_ROWS", 2)
    with pytest.raises(abduce.LoadError, match="a matrix can have 2 weights"):
        inline(ROWS)


def test_a_rule_is_cited_by_its_cell(tmp_path):
    kb = saved(tmp_path, "signs,Blast,Leaf blight,because\nstunted,0.1,0.1,\nspots,0.8,0.3,Lesions.\n")
    how = str(kb.run({"signs": ["spots"]}).how())
    assert "column Leaf blight in row 2 of w.csv gives 0.3" in how
    assert "Lesions." in how and "Did not apply: 1 row" in how


def test_the_prompt_shows_a_row_or_a_cell(cli, written):
    out = cli("consult", written, stdin="rule disease row 2\n").out
    assert "Column blast in row 2 of the table for disease" in out and "Column leaf-blight in row 2" in out
    assert out.count("| yellow-leaves | 0.25 ") == 1
    assert "Column blast" not in cli("consult", written, stdin="rule disease row 2, column leaf-blight\n").out


def test_fmt_aligns_it():
    assert "    | spots         | 0.8   |             |\n" in format_text(f"{HEAD}decide disease\n{ROWS}")


def test_check_cites_a_cell(cli, written):
    written.write_text(
        written.read_text("utf-8") + "rule: if signs is spots then disease is blast cf 0.8", "utf-8"
    )
    assert "repeats column blast in row 1 of the table for disease" in " ".join(
        cli("check", written).out.split()
    )


def test_coverage_names_each_row_once(cli, written):
    written.write_text(
        written.read_text("utf-8") + 'test "t" given signs is spots expect disease is blast cf 0.8', "utf-8"
    )
    out = " ".join(cli("test", written, "--coverage").out.split())
    assert "no test fires row 2 of disease" in out and "1 of 3 rules fired" in out


def test_diff_blames_the_cell(cli, written):
    new = written.with_name("new.kb")
    new.write_text(written.read_text("utf-8").replace("0.25", "0.5"), "utf-8")
    out = " ".join(cli("diff", written, new).out.split())
    assert (
        "changed: column blast in row 2 of the table for disease" in out and "column leaf-blight" not in out
    )


def test_the_book_and_the_graph_show_it_whole(cli, written):
    rows = [
        re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row)
        for row in re.findall("<tr>.*", cli("book", written).out)
    ]
    assert "blast" in rows[0][2] and "Bactériose" in rows[0][3]
    assert [row[2:] for row in rows[1:]] == [["0.8", "–"], ["0.25", "-0.5"]]
    assert "3 weights" in cli("graph", written).out


def test_thirty_symptoms_in_indonesian(cli, tmp_path):
    kb = abduce.load(RICE)
    assert len(RICE.read_text("utf-8").splitlines()) <= 13
    assert len(kb.model.variables["gejala"].values) == 30 and list(kb.questions) == ["gejala"]
    # Tungro: 0.7 + 0.3 × 0.3. Blas: 0.8 + 0.4 × 0.2 = 0.88 for and 0.5 against, so 0.38 / 0.5.
    out = cli("consult", RICE, stdin="1, 25, tanaman kerdil\nbagaimana\naturan bobot.csv row 1\n").out
    assert re.search(r"tungro .*0,79", out) and re.search(r"blas .*0,76", out)
    assert out.count("1;G01;Bercak belah ketupat;0,8;;;-0,4;") == 1
    assert "kolom Tungro di baris 7 pada bobot.csv" in out
    assert cli("check", RICE).out == "No problems in 1 file.\n"
    (tmp_path / "kasus.csv").write_text('gejala\n"malai patah, cuaca lembap"\n', "utf-8")
    [row] = csv.DictReader(io.StringIO(cli("batch", RICE, tmp_path / "kasus.csv").out))
    assert row["penyakit"].startswith("blas") and "0.72" in row.values()  # 0.6 + 0.3 × 0.4


def test_the_same_from_a_workbook(tmp_path):
    with RICE.with_name("bobot.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter=";"))
    stored = [
        [float(cell.replace(",", ".")) if cell[-1:].isdigit() and cell[0] != "G" else cell for cell in row]
        for row in rows
    ]
    write_book(tmp_path / "bobot.xlsx", Bobot=stored)
    (tmp_path / "padi.kb").write_text(RICE.read_text("utf-8").replace(".csv", ".xlsx"), "utf-8")
    assert weights(abduce.load(tmp_path / "padi.kb")) == weights(abduce.load(RICE))


def test_symptoms_are_answered_in_the_authors_words_for_certainty():
    outcome = abduce.load(RICE).run({"gejala": "bercak belah ketupat cukup yakin"})
    assert outcome["penyakit"].beliefs["blas"] == pytest.approx(0.6 * 0.8)
