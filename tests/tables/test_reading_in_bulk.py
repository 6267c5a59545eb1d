"""Each quick way to read a column or a file gives what the plain way does."""

import random

import polars as pl
import pytest

import abduce
from abduce.engine.fast.answer_columns import IN_BULK
from abduce.model.answers import read_answer
from abduce.tables import readers
from abduce.tables.cells import distinct, read_column
from abduce.tables.writers import delimited_text
from table_checks import assert_rows_equal_runs

DECLARATIONS = """
context person 1 to 3 named by name  ask name of person: text  ask day: date 1950-01-01 to 2050-01-01
ask price: number 0 to 5000000 unit "€"  ask weight: whole number unit "kg"  ask share: number 0 to 1
let known = price is known  goal known
"""
LANGUAGES = ["en", "en-GB", "en-US", "fr", "de", "es", "en-IN"]


def assert_read_as_answers(language, name, cells, mark=None):
    """Gives how many were read in bulk."""
    variable = abduce.loads(f"language {language} {DECLARATIONS}").model.variables[name]
    column, refusals = read_column(variable, pl.Series(cells, dtype=pl.String), None, False, mark)
    for row, cell in enumerate(cells):
        try:
            expected = read_answer(variable, cell, decimal_mark=mark)
        except abduce.AbduceError as error:
            assert refusals[row] == str(error), cell
        else:
            assert row not in refusals and column.answer_in(row) == expected, cell
            if expected and expected.number is not None and column.codes[row] == IN_BULK:
                assert column.numbers[row] == expected.number, cell
    return (column.codes == IN_BULK).sum()


@pytest.mark.parametrize("language", LANGUAGES)
def test_prices_and_units(language):
    rng = random.Random(language)

    def figures():
        parts = [str(rng.randrange(rng.choice([10, 1000, 100_000])))]
        for _ in range(rng.choice([0, 1, 1, 2, 3])):
            parts += [rng.choice(".,"), "".join(rng.choices("0159", k=rng.choice([1, 2, 2, 3, 3, 4])))]
        return "".join(parts)

    frames = {
        "price": ["€{}", "{} €", "EUR {}", "({})", "-€{}", "${}", "€.{}", "{}", "{} maybe", "about {}"],
        "weight": ["{} kg", "{}kg", "{} g", "{}", "{}%"],
        "share": ["{}%", "{}"],
    }
    for name, own in frames.items():
        for _ in range(len(own) // 2):
            some = rng.sample(own, 2)
            cells = [rng.choice(some).format(figures()) for _ in range(250)] + [None, "?"]
            assert_read_as_answers(language, name, cells, rng.choice([None, None, ".", ","]))
    assert assert_read_as_answers(language, "price", [f"€{n}.25" for n in range(200)]) == 200


@pytest.mark.parametrize("language", LANGUAGES)
def test_dates(language):
    rng = random.Random(language)
    forms = ["{:02}/{:02}/{:04}", "{:02}.{:02}.{:04}", "{}-{}-{}", "{2:04}-{1:02}-{0:02}"]
    days = [(rng.randint(0, 32), rng.randint(0, 14), rng.choice([24, 1949, 2023, 2024])) for _ in range(500)]
    assert assert_read_as_answers(language, "day", [rng.choice(forms).format(*day) for day in days]) > 20


@pytest.mark.parametrize("language", ["en", "fr", "es"])
def test_texts_and_lists_of_names(language):
    rng = random.Random(language)
    names = [
        "Ann",
        "Zoë",
        "Mary Ann",
        "O'Neil",
        "Li",
        "Una",
        "Y",
        "And",
        "Et",
        "Unknown",
        "None",
        "12",
        "",
        "bo",
    ]
    joints = [", ", ", ", " and ", " et ", " y ", " & ", " And ", " Y ", ",", "; ", ", and "]
    lists = [
        rng.choice(names) + "".join(rng.choice(joints) + rng.choice(names) for _ in range(rng.randrange(4)))
        for _ in range(1500)
    ]
    assert assert_read_as_answers(language, "person", lists) > 20
    texts = [*names, " UNKNOWN ", '"unknown"', "#N/A", "U", " x", "Ωmega", "x" * 10_001, None]
    assert assert_read_as_answers(language, "name", texts) > 5


def test_distinct_cells():
    rng = random.Random(0)
    for rare in (0, 10, 2000):
        cells = rng.choices(["a", "b", "", None], k=20_000) + [str(n) for n in range(rare)]
        raws, positions = distinct(pl.Series(cells))
        assert [raws[at] for at in positions] == cells and len(raws) == len(set(raws))


def test_both_readers_of_csv_agree(tmp_path, monkeypatch):
    rng, regular, taken = random.Random(0), readers._regular, []
    usual = ["1", "é", "", "a b", " x"]
    odd = [
        " ",
        '"q"',
        '""',
        '"a,b;c\td"',
        '"x""y"',
        '"two\nlines"',
        '5"',
        '"a"b',
        "```",
        "\ufeff",
        "|---|",
        "#",
    ]

    def read(way):
        monkeypatch.setattr(readers, "_regular", way)
        try:
            return [(each.cells.rows(), each.faults) for each in readers.read_blocks(path, ["a", "b"])]
        except abduce.AbduceError as error:
            return str(error)

    for _ in range(400):
        path, mark, cells = tmp_path / "a.csv", rng.choice(",,;\t|"), usual + rng.sample(odd, 2)
        widths = rng.choice([[3], [3], [3, 3, 2, 4], [1, 3, 5]])
        rows = [mark.join(rng.choices(cells, k=rng.choice(widths))) for _ in range(rng.randint(1, 4))]
        path.write_text("\n".join([mark.join("abc"), *rows]) + rng.choice(["", "\n"]), "utf-8")
        quickly = read(lambda *arguments: taken.append(regular(*arguments)) or taken[-1])
        assert quickly == read(lambda *_: None), rows
    assert sum(map(bool, taken)) > 100


@pytest.mark.parametrize("cell", ["=1", "+a", "-a", "@a", " =1", "\t=1", "\xa0=1", "\u3000@a"])
@pytest.mark.parametrize("beside", ["1", "a", "£1"])
def test_no_formula_is_written_whatever_stands_beside_it(cell, beside):
    written = b"".join(delimited_text(["x"], [pl.DataFrame({"x": [beside, cell]})])).decode()
    assert written == f"x\n{beside}\n'{cell}\n"


def test_lists_of_objects_in_polars():
    kb = abduce.loads("""
        context room  context lamp in room  ask dark of room: yes/no  ask watts of lamp: number default 40
        let load of room = sum lamp (watts)  let gloomy = some room (dark and load < 60)  goal load, gloomy""")
    rng = random.Random(0)

    def some(make):
        return rng.choice([None, *([make() for _ in range(size)] for size in (0, 1, 2, 2))])

    def room():
        return {
            "dark": rng.choice([True, False, None]),
            "lamp": some(lambda: {"watts": rng.choice([25, None])}),
        }

    def said(cell):
        if isinstance(cell, dict):
            return {name: said(each) for name, each in cell.items() if each is not None}
        return list(map(said, cell)) if isinstance(cell, list) else cell

    rooms = [some(room) for _ in range(150)]
    lamps = pl.List(pl.Struct({"watts": pl.Int64}))
    table = pl.DataFrame(
        {"room": pl.Series(rooms, dtype=pl.List(pl.Struct({"dark": pl.Boolean, "lamp": lamps})))}
    )
    assert_rows_equal_runs(kb, [said({"room": each}) for each in rooms[7:]], table=table[7:])
