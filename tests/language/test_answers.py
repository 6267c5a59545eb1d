import json
import random

import numpy as np
import pytest

import abduce
from abduce.cases.answers import read_case, write_case
from abduce.language.writing import write_answer
from abduce.model.answers import read_answer
from abduce.model.domains import Answer

KB = abduce.loads("""
    ask flag: yes/no
    ask colour: one of red, light-blue, green, NA
    ask size: one of 1, 2, 10
    ask odd: any of none, "unknown", "a, b", "not a", a, "a 0.5", "A+"
    ask signs: any of fever, cough, rash
    ask heat: number 30 to 45 unit "°C" term high = rise(37, 39)
    ask amount: number
    ask share: number 0 to 1
    ask floors: any of 0, 1, 2
    ask age: whole number
    ask diary: sequence of walk, shop, "stay in"
    infer x: yes/no
    goal x
""")
VARIABLES = KB.model.variables


def cfs(**said):
    return Answer(tuple((value.replace("_", "-"), cf) for value, cf in said.items()))


@pytest.mark.parametrize(
    ("name", "spellings", "answer"),
    [
        ("flag", ["unknown", " Don't  know ", "", None, "null", "?", "NA", "n/a", "NaN", float("nan")], None),
        ("flag", ["yes", "Y", "true", "1", 1, True, np.True_, "1.0"], cfs(yes=1)),
        ("flag", ["no", "n", "FALSE", "0", 0, 0.0, False, "-1"], cfs(yes=-1)),
        ("flag", ["yes 0.7", "yes cf 0.7", "70%", "0.7", "0,7", 0.7, (True, 0.7), "y 70 %"], cfs(yes=0.7)),
        ("flag", ["no 60%", "-0.6", "probably not", "probably_not", (False, 0.6)], cfs(yes=-0.6)),
        ("flag", ["maybe"], cfs(yes=0.4)),
        ("colour", ["light-blue", "Light Blue", "light_blue ", ["light blue"]], cfs(light_blue=1)),
        (
            "colour",
            ["red 0.8, green 0.2", "green  0,2; red cf 0,8", {"red": 0.8, "green": 0.2}],
            cfs(red=0.8, green=0.2),
        ),
        ("colour", ["not red", "red -1", ("red", -1)], cfs(red=-1)),
        ("colour", ["na"], cfs(NA=1)),
        ("size", ["2", 2, 2.0, "2.0", np.int64(2)], cfs(**{"2": 1})),
        ("size", ["2 0.5", (2, 0.5)], cfs(**{"2": 0.5})),
        (
            "signs",
            ["fever, cough 0.6", ["fever", ("cough", 0.6)], "probably cough, fever"],
            cfs(fever=1, cough=0.6, rash=-1),
        ),
        ("signs", ["not rash"], cfs(rash=-1)),
        ("signs", ["none", []], cfs(fever=-1, cough=-1, rash=-1)),
        ("heat", ["38.5", "38,5", "38.5 °C", "38.5°c", "38.5 C", 38.5], Answer(number=38.5)),
        ("heat", ["38.5 cf 0.8", "38,5 °C cf 80%", (38.5, 0.8)], Answer(number=38.5, cf=0.8)),
        ("heat", ["HIGH"], Answer(term="high")),
        ("heat", ["high 0.5", "high cf 0.5"], Answer(term="high", cf=0.5)),
        ("amount", ["-1234567.5", "−1,234,567.5", "-1.234.567,5", "-1 234 567,5"], Answer(number=-1234567.5)),
        ("amount", ["0,125", ".125", "1.25e-1"], Answer(number=0.125)),
        ("amount", ["１２．５", "12.5\u00a0"], Answer(number=12.5)),
        ("amount", ["12\u202f500", "12\u00a0500"], Answer(number=12500)),
        ("heat", [np.float32(38.1)], Answer(number=38.1)),
        ("age", ["999999999999999", 10**15 - 1], Answer(number=10**15 - 1)),
        ("share", ["7.2%"], Answer(number=0.072)),
        (
            "diary",
            ["walk, shop, walk", "walk shop  WALK", ["walk", "shop", "walk"]],
            Answer(items=("walk", "shop", "walk")),
        ),
        ("diary", ["walk, stay in", "walk stay-in"], Answer(items=("walk", "stay in"))),
    ],
)
def test_spellings(name, spellings, answer):
    assert [read_answer(VARIABLES[name], raw) for raw in spellings] == [answer] * len(spellings)


@pytest.mark.parametrize(
    ("name", "raw", "words"),
    [
        ("flag", "yess", "Answer yes or no"),
        ("flag", "yes 70", "write 0.7"),
        ("flag", "probably 0.9", "two ways"),
        ("flag", [True], "not a certainty"),
        ("colour", "red, green", "only one value can be certain"),
        ("colour", "gren", "Did you mean `green`"),
        ("colour", "re", "not one of the values"),
        ("colour", "1", "not one of the values"),
        ("signs", "fever, not fever", "twice"),
        ("heat", "101 °F", "measured in °C"),
        ("heat", "50", "from 30 to 45"),
        ("heat", "38 cf 0", "positive"),
        ("heat", "38 0.8", "follows `cf`"),
        ("heat", True, "not a number"),
        ("amount", "1,000", "could be 1000 or 1.000"),
        ("amount", "5%", "could be 5 or 0.05"),
        ("amount", float("inf"), "out of range"),
        ("amount", "10⁵", "plain digits"),
        ("amount", "5²", "plain digits"),
        ("amount", "10⁻³", "plain digits"),
        ("amount", "10^5", "plain digits"),
        ("amount", "1½", "plain digits"),
        ("amount", "1₂", "plain digits"),
        ("amount", "½", "not a number"),
        ("amount", "⑤", "not a number"),
        ("amount", np.timedelta64(5, "ns"), "not a number"),
        ("age", "9007199254740993", "held exactly"),
        ("age", -(2**53) - 1, "held exactly"),
        ("diary", "walk, , shop", "missing"),
        ("diary", "walk,,shop", "missing"),
        ("floors", "2 1", "could be two values"),
        ("age", "7.5", "not a whole number"),
        ("diary", "walk, swim", "`swim`"),
        ("x", True, "takes no answer"),
        ("colur", "red", "Did you mean `colour`"),
    ],
)
def test_refusals(name, raw, words):
    with pytest.raises(abduce.AnswerError, match=words):
        KB.run({name: raw})


def test_zero_is_ambiguous_without_a_threshold():
    with pytest.raises(abduce.AnswerError, match="no evidence"):
        abduce.loads("threshold off ask a: yes/no goal a").run({"a": 0})


@pytest.mark.parametrize(
    ("name", "typed", "understood"),
    [
        ("colour", "r", "red"),
        ("colour", "2", "light-blue"),
        ("colour", "3 0.5", "green 0.5"),
        ("colour", "not 1", "not red"),
        ("size", "2", "2"),
        ("signs", "1,3", "fever, rash"),
        ("heat", "h", "high"),
        ("flag", "unk", "unknown"),
    ],
)
def test_prefixes_and_menu_numbers_at_the_prompt(name, typed, understood):
    assert write_answer(VARIABLES[name], read_answer(VARIABLES[name], typed, at_prompt=True)) == understood


def variable(declaration):
    return abduce.loads(f"ask a: {declaration} goal a").model.variables["a"]


@pytest.mark.parametrize(
    ("declared", "same", "others"),
    [
        ("mW", ["mw"], ["MW", "Mw"]),
        ("MPa", ["MPA"], ["mPa", "mpa"]),
        ("kg", ["KG", "Kg"], ["g"]),
        ("m", [], ["M"]),
        ("mg/mL", ["mg/ml", "mg / mL"], ["mg/ML", "Mg/mL"]),
        ("pA", [], ["Pa"]),
        ("MB", [], ["Mb"]),
        ("nm", [], ["nM", "Nm"]),
        ("cal", [], ["Cal"]),
        ("µg", ["μg", "µG"], ["mg"]),
        ("m²", ["m2"], ["m"]),
        ("minutes", ["Minutes"], []),
        ("mmHg", ["MMHG", "mm Hg"], []),
        ("10⁹/L", [], ["10⁶/L", "109/L"]),
        ("1/min", [], ["1/s"]),
    ],
)
def test_case_in_a_unit_is_forgiven_only_if_it_makes_no_other(declared, same, others):
    measured = variable(f'number unit "{declared}"')
    for unit in (declared, *same):
        assert read_answer(measured, f"5 {unit}") == Answer(number=5)
        assert read_answer(measured, f"5 {unit} cf 0.5") == Answer(number=5, cf=0.5)
    for unit in others:
        with pytest.raises(abduce.AnswerError):
            read_answer(measured, f"5 {unit}")


@pytest.mark.parametrize(
    ("declaration", "typed"),
    [
        ("one of normal-cranking, click", "no"),
        ("one of normal-cranking, click", "n"),
        ("one of not-sure, sure", "not"),
        ("one of nausea, pain", "na"),
        ("one of unresponsive, alert", "un"),
        ("any of non-smoker, diabetic", "non"),
        ("any of nosebleed, fever", "fever, no"),
        ("any of backache, fever", "fever, back"),
        ("sequence of yellow, red", "red y"),
        ("number term under = fall(0, 1)", "un"),
        ("one of 10, 200", "2"),
        ("one of type-2, other", "type 1"),
        ('one of "0-1", "2-5", "6+"', "3"),
        ("one of stage-0, stage-1", "1"),
        ("one of none, one, two", "1"),
        (f"one of {', '.join('v' * size for size in range(1, 42))}", "3"),
    ],
)
def test_the_prompt_does_not_guess(declaration, typed):
    with pytest.raises(abduce.AnswerError):
        read_answer(variable(declaration), typed, at_prompt=True, commands={"back"})


def test_y_and_n_still_begin_values_called_yes_and_no():
    choice = variable("one of yes, no, never")
    assert [read_answer(choice, typed, at_prompt=True) for typed in "yn"] == [cfs(yes=1), cfs(no=1)]


def test_a_saved_answer_reads_back_the_same():
    rng = random.Random(4)
    for _ in range(500):
        name = rng.choice(["odd", "signs", "colour", "size", "floors"])
        values = rng.sample(VARIABLES[name].values, rng.randint(1, 3))
        degrees = [rng.choice([1, -1, 0.5]), *(rng.choice([-1, 0, 0.5, -1e-7, 1 / 3]) for _ in values[1:])]
        answers = read_case(KB.model, {name: dict(zip(values, degrees, strict=True))})
        assert read_case(KB.model, json.loads(json.dumps(write_case(KB.model, answers)))) == answers
