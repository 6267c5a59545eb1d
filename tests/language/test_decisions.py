import random
import re

import pytest

import abduce
from abduce.authoring.formatter import format_text
from abduce.authoring.lint.findings import findings_in
from abduce.language import decisions
from abduce.language.lexer import AbduceLexer
from abduce.model.source import Source

HEAD = """
ask zone: one of home, eu, world
ask weight: number 0 to 30 label "Weight (kg)" unit "kg"
ask fragile: yes/no
ask limit: number
infer postage: number unit "€" by first
goal postage
"""


def inline(*rows, head=HEAD, decides="postage"):
    return abduce.loads(head + f"decide {decides}\n" + "\n".join(rows))


def from_file(folder, text, name="rates.csv", head=HEAD):
    (folder / name).write_bytes(text.encode())
    (folder / "main.kb").write_text(head + f'decide postage from "{name}"', encoding="utf-8")
    return abduce.load(folder / "main.kb")


def postage(kb, **answers):
    return kb.run(answers)["postage"].value


@pytest.mark.parametrize(
    ("cell", "holds", "fails"),
    [
        ("5", [5], [4.9]),
        ("< 5", [4.9], [5]),
        ("≥ 5", [5], [4.9]),
        ("5 to 10", [5, 10], [4.9, 10.1]),
        (">= 5 and < 10", [5, 9.9], [4.9, 10]),
        ("1, 3, 20 to 22", [1, 3, 21], [2, 23]),
        ("not 1, 3", [2], [1, 3]),
        ("> limit", [7.1], [7]),
        ("< min(limit, 3) * 2", [5.9], [6]),
        ("<= 2 kg", [2], [2.1]),
        ("-", [0, None], []),
        ("unknown", [None], [1]),
    ],
)
def test_conditions_on_a_number(cell, holds, fails):
    kb = inline("| weight | postage |", f"| {cell} | 1 |", "| | 2 |")
    assert [postage(kb, weight=each, limit=7) for each in holds + fails] == [1] * len(holds) + [2] * len(
        fails
    )


def test_conditions_on_values():
    kb = inline(
        "| zone | fragile | postage |",
        "|:-----|--------:|---------|",
        "| not eu, world | yes | 1 |",
        "| eu, World     | no  | 2 * 4",
    )
    assert postage(kb, zone="home", fragile=True) == 1
    assert postage(kb, zone="world", fragile=False) == 8
    assert postage(kb, zone="eu", fragile=True) is None
    assert [rule.title for rule in kb.model.rules] == [f"row {n} of the table for postage" for n in (1, 2)]


def test_cells_are_asked_from_the_left():
    consultation = inline("| fragile | zone | postage |", "| yes | eu | 1 |").consult()
    assert consultation.question.name == "fragile"
    consultation.answer("no")
    assert consultation.question is None


def test_rows_and_rules_keep_the_order_of_the_file():
    kb = abduce.loads(
        HEAD + "rule: if fragile then postage = 1\ndecide postage\n| zone | postage |\n| eu | 2 |\n"
        "rule: if weight > 0 then postage = 3"
    )
    assert postage(kb, fragile=True, zone="eu", weight=1) == 1
    assert postage(kb, fragile=False, zone="eu", weight=1) == 2


def test_a_row_has_its_own_words():
    (rule,) = inline("| postage | because | source |", r"| 1 | a \| b # c | Annex 2 |").model.rules
    assert (rule.because, rule.source) == ("a | b # c", "Annex 2")


def test_percentages_follow_the_unit_of_their_column():
    head = 'ask oxygen: number unit "%"\ninfer share: number by first\ngoal share\n'
    kb = inline("| oxygen | share |", "| < 90% | 5% |", "| < 95% | 10% |", head=head, decides="share")
    assert [kb.run({"oxygen": each})["share"].value for each in (89, 94, 96)] == [0.05, 0.1, None]


def test_a_table_runs_for_each_instance():
    head = "context box\nask size of box: number\ninfer big of box: yes/no\ngoal big\n"
    kb = inline("| size | big |", "| > 5 | yes |", "| <= 5 | no |", head=head, decides="big")
    outcome = kb.run({"box": [{"size": 9}, {"size": 1}]})
    assert [result.value for result in outcome.values()] == [True, False]


def test_cells_of_dates_money_and_text():
    head = HEAD + "ask sent: date\nask note: text\nlanguage en-GB\n"
    kb = inline(
        "| sent                     | note                   | postage |",
        "| 2027-12-01 to 24/12/2027 |                        | €3.50   |",
        '| Apr 6, 2024              | contains #1, "a, b"  | 2       |',
        "| < today - 1 year         |                        | 1       |",
        head=head,
    )
    assert [postage(kb, sent=f"2027-12-{day}", today="2028-01-01") for day in (24, 25)] == [3.5, None]
    notes = ["Item #12", "A, B", "b"]
    assert [postage(kb, sent="2024-04-06", note=each, today="2025-04-07") for each in notes] == [2, 2, 1]
    with pytest.raises(abduce.LoadError, match=r"(?s)row 1, column `sent`: .*6 April"):
        inline("| sent | postage |", "| 06/04/2024 | 1 |", head=HEAD + "ask sent: date\n")


def test_equal_atoms_are_shared():
    first, second = inline(
        "| zone | weight | postage |", "| eu | > 1 and < 2 | 1 |", "| eu | > 1 | 2 |"
    ).model.rules
    assert list(map(id, first.condition.parts[:2])) == list(map(id, second.condition.parts))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rates.csv", 'zone,weight,postage\n"eu, world",< 2.5,4.50\n'),
        ("rates.csv", "\ufeffZone;Weight (kg);Postage;;\r\n;;;;\r\neu, world;< 2,5;4,50;;\r\n\r\n"),
        ("rates.tsv", "Rates for 2027\n\nzone\tweight\tpostage\neu, world\t< 2.5\t4.5"),
        ("rates.csv", "| zone | weight | postage |\n|---|---|---|\n| eu, world | < 2.5 | 4.5 |\n```"),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    kb = from_file(tmp_path, text, name)
    assert [postage(kb, zone="eu", weight=each) for each in (2.4, 2.5)] == [4.5, None]
    assert kb.model.rules[0].title == f"row 1 of {name}"


def test_a_file_counts_in_the_revision(tmp_path):
    before = from_file(tmp_path, "postage\n1")
    assert before.files == (tmp_path.resolve() / "main.kb", tmp_path.resolve() / "rates.csv")
    assert before.revision != from_file(tmp_path, "postage\n2").revision


def test_other_numbers_show_what_a_comma_is(tmp_path):
    assert postage(from_file(tmp_path, "zone;postage\neu;1,500\nhome;4,5"), zone="eu") == 1.5


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("zone,weight,postage\neu,1,2\nhome,2", "rates.csv:3:1: row 2 has 2 cells, and the header has 3"),
        ("zone,postage\neu,4,50", "rates.csv:2:1: row 1 has 3 cells"),
        ("zone,wieght,postage\neu,1,2", "rates.csv:1:6: the header of column 2, `wieght`, names no variable"),
        ("zone,weight\neu,1", "the table decides `postage`, but has no column for it"),
        ("postage,postage\n1,1", "there are two columns for `postage`"),
        ("zone,,postage\neu,1,1", "row 1: column 2 has no header"),
        ("zone,postage\n\nmars,1", "rates.csv:3:1: row 1, column `zone`: `mars` is not a value of `zone`"),
        (
            'weight,postage\n"> 1,500",1',
            "rates.csv:2:4: row 1, column `weight`: `1,500` could be read in two",
        ),
        ('weight,postage\n"4,50",1', "`4,50` could be one number, or a list"),
        ("zone;postage\neu;1,500", "`1,500` could be read in two ways"),
        ("zone;postage\neu;1.500\nhome;4,5", "`1.500` could be read in two ways"),
        ("zone;postage\neu;round(weight*2,1)", "`2,1` could be read in two ways"),
        ("weight,postage\n5-10,1", "row 1, column `weight`: `5-10` could be a range or a subtraction"),
        ("weight,postage\n1,(2)", "`(2)` could be 2, or an accountant's -2"),
        ("weight,postage\n10 to 5,1", "this range runs backwards"),
        ("weight,postage\n<,1", "row 1, column `weight`: something is missing here"),
        ("weight,postage\n1,2 +", "row 1, column `postage`: `2 +` cannot be read"),
        ("weight,postage\n1,2 # cheap", "`2 # cheap` cannot be read"),
        ("weight,postage\n1,free", "rates.csv:2:3: row 1, column `postage`: `free` is not a number"),
        ("postage,cf\n1,60", "row 1, column `cf`: a cf goes from -1 to 1"),
        ("zone,postage\n", "rates.csv has no rows under its header"),
        ("", "rates.csv has no rows"),
        ("postage\n" + "1" * 10_001, "a cell can have 10,000 characters"),
        ("postage,because\n1," + "a" * 10_001, "a cell can have 10,000 characters"),
        ('postage,because\n1,"oh\n2,so\n', "rates.csv:2:1: this row cannot be read"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, complaint):
    with pytest.raises(abduce.LoadError, match=re.escape(complaint)):
        from_file(tmp_path, text)


def test_only_table_files_are_opened(tmp_path):
    with pytest.raises(abduce.LoadError, match=r"is read from a \.csv or \.tsv file"):
        from_file(tmp_path, "postage\n1", "rates.txt")
    with pytest.raises(abduce.LoadError, match=r"cannot read .*missing\.csv"):
        abduce.loads(HEAD + 'decide postage from "missing.csv"')


def test_rows_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(decisions, "MAX_ROWS", 3)
    assert len(from_file(tmp_path, "postage\n1\n2\n3").model.rules) == 3
    with pytest.raises(abduce.LoadError, match="a table can have 3 rows"):
        from_file(tmp_path, "postage\n1\n2\n3\n4")


def test_a_value_that_reads_as_a_denial_needs_quotes():
    head = "ask mood: one of sure, not-sure\ninfer postage: number\ngoal postage\n"
    with pytest.raises(abduce.LoadError, match="could be the value `not-sure`, or the denial of `sure`"):
        inline("| mood | postage |", "| not sure | 1 |", head=head)
    assert postage(inline("| mood | postage |", '| "not sure" | 1 |', head=head), mood="not-sure") == 1


# Each cell, and the condition that it stands for.
CELLS = {
    "colour": [
        ("red", "colour is red"),
        ("red, blue", "(colour is one of red, blue)"),
        ("not green", "colour is not green"),
        ("not red, green", "not (colour is one of red, green)"),
    ],
    "signs": [("rash", "signs is rash"), ("not cough", "signs is not cough")],
    "wet": [("yes", "wet"), ("no", "not wet")],
    "size": [
        ("3", "size = 3"),
        ("< 4", "size < 4"),
        ("2 to 6", "size between 2 and 6"),
        ("> 1 and <= limit", "size > 1 and size <= limit"),
        ("1, >= 7", "(size = 1 or size >= 7)"),
        ("small", "size is small"),
    ],
}
NUMBERS = [(each, f"out = {each}") for each in ("1", "2", "-3.5", "size + 1", "2 * limit")]
VALUES = [("a", "out is a"), ("b", "out is b")]
OUTPUTS = {
    **{f"number {by}": NUMBERS for by in ("", "by first", "by sum", "by min", "by max default 0")},
    "one of a, b": VALUES,
    "one of a, b by first": VALUES,
    "any of a, b": [*VALUES, ("not a", "out is not a")],
    "yes/no": [("yes", "out"), ("no", "not out")],
}
ANSWERS = {
    "colour": ["red", "green", "blue", "red 0.6", None],
    "signs": ["rash", "cough, rash 0.7", "none", None],
    "wet": ["yes", "no", "yes 0.5", None],
    "size": [1, 2, 3, 4, 6, 7, None],
    "limit": [2, 5, None],
}


@pytest.mark.parametrize("seed", range(90))
def test_a_table_equals_its_rows_written_as_rules(seed):
    rng = random.Random(seed)
    declared, outputs = list(OUTPUTS.items())[seed % len(OUTPUTS)]
    head = f"""
        ask colour: one of red, green, blue
        ask signs: any of rash, cough
        ask wet: yes/no
        ask size: number term small = fall(2, 5)
        ask limit: number
        infer out: {declared}
        goal out
    """
    columns = rng.sample(list(CELLS), rng.randint(1, 4))
    rows, rules = [f"| {' | '.join(columns)} | out | cf |"], []
    for _ in range(rng.randint(1, 6)):
        cells = [
            rng.choice(CELLS[name]) if at == 0 or rng.random() < 0.6 else ("-", "")
            for at, name in enumerate(columns)
        ]
        (cell, conclusion), cf = rng.choice(outputs), "1" if "sum" in declared else rng.choice(["1", "0.7"])
        rows.append(f"| {' | '.join(cell for cell, _ in cells)} | {cell} | {cf} |")
        rules.append(f"rule: if {' and '.join(said for _, said in cells if said)} then {conclusion} cf {cf}")
    table, written = inline(*rows, head=head, decides="out"), abduce.loads(head + "\n".join(rules))
    for _ in range(12):
        case = {name: rng.choice(options) for name, options in ANSWERS.items()}
        assert table.run(case)["out"] == written.run(case)["out"]
        asked = []
        for kb in table, written:
            consultation = kb.consult()
            while question := consultation.question:
                consultation.answer(case[question.name])
            asked.append(consultation.outcome.asked)
        assert asked[0] == asked[1]


def test_cells_are_highlighted_and_nothing_is_lost():
    text = "decide a\n  | a | b |\n| < 2024-04-06 || x \\| #2  \n"
    tokens = [(str(kind), word) for _, kind, word in AbduceLexer().get_tokens_unprocessed(text)]
    assert "".join(word for _, word in tokens) == text
    assert {("Token.Literal.Date", "2024-04-06"), ("Token.Name", "x"), ("Token.Literal.Number", "2")} <= set(
        tokens
    )


ODD_WORDS = [
    *[
        "not",
        "and",
        "to",
        ",",
        "(",
        ")",
        "<",
        ">=",
        "=",
        "-",
        "+",
        "*",
        "^",
        "%",
        "#",
        "\\|",
        "\\",
        ";",
        "[",
        "]",
        ".",
        '"',
        "1",
        "2.5",
        "5%",
        "1e999",
        "0,5",
        "2024-02-30",
        "2024-04-06",
        "1/2/3",
        "today",
    ],
    *[
        "if",
        "then",
        "else",
        "days",
        "very",
        "low",
        "a",
        "b",
        "yes",
        "unknown",
        "contains",
        "n",
        "d",
        "t",
        "c",
        "s",
        "f",
        "min(",
        "count(",
        "years(",
        "some",
        "box",
        "€",
        "kg",
    ],
]


@pytest.mark.parametrize("seed", range(4))
def test_any_cell_loads_or_is_refused_and_none_breaks_the_tools(seed):
    rng = random.Random(seed)
    head = """
        ask n: number unit "%" term low = fall(1, 2)  ask d: date  ask t: text  ask c: one of a, b
        ask s: sequence of a, b  ask f: yes/no  ask m: any of a, b
        infer rn: number by min  infer rd: date  infer rc: any of a, b  infer rf: yes/no  infer rt: text
        goal rn, rd, rc, rf, rt
    """
    loaded = 0
    for _ in range(150):
        decided, cell = (
            rng.choice(["rn", "rd", "rc", "rf", "rt"]),
            " ".join(rng.choices(ODD_WORDS, k=rng.randint(1, 3))),
        )
        column = rng.choice([*"ndtcsfm", "cf", "", ""])
        result = {"rn": "1", "rd": "today", "rc": "a"}.get(decided, "yes")
        rows = f"|{column}|{decided}|\n|{cell}|{result}|" if column else f"|{decided}|\n|{cell}|"
        text = f"{head}decide {decided}\n{rows}"
        if all(each.code != "load" for each in findings_in(Source.of(text, "t.kb"))):
            loaded += 1
            case = {"n": 1, "d": "2024-04-06", "t": "a", "c": "a", "f": True}
            outcome = abduce.loads(text).run(case)
            assert (
                outcome.to_dict(how=True)["results"]
                == abduce.loads(format_text(text)).run(case).to_dict()["results"]
            )
    assert loaded
