"""Whatever a user's file or answer holds, nothing but an AbduceError comes out.

ABDUCE_FUZZ=200 runs two hundred times as many rounds.
"""

import datetime
import json
import os
import random
from collections.abc import Hashable
from contextlib import contextmanager, suppress
from decimal import Decimal
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest

import abduce
from abduce import AbduceError
from abduce.authoring.formatter import format_text
from abduce.authoring.lint.findings import findings_in
from abduce.authoring.testing import run_tests
from abduce.cases.answers import read_case_file
from abduce.model.source import Source
from abduce.views.questions import Question
from mutations import ODD_CHARACTERS, ODD_NUMBERS, SAMPLES, damaged

SCALE = int(os.environ.get("ABDUCE_FUZZ", "1"))

EVERY_KIND = abduce.loads(
    """
    context pet
    ask tame of pet: yes/no
    ask flag: yes/no
    ask colour: one of red, "A+", 2, none
    ask signs: any of rash, cough, -1
    ask heat: number unit "°C" term high = rise(1, 9)
    ask age: whole number 0 to 120
    ask diary: sequence of walk, shop
    let total = heat * age + count pet (tame)
    goal tame, flag, colour, signs, heat, age, diary, total
    """
)
NAMES = ["flag", "colour", "signs", "heat", "age", "diary", "pet", "pet[1].tame"]
WORDS = [
    *ODD_NUMBERS,
    *ODD_CHARACTERS,
    *["yes", "no", "not", "cf", "none", "unknown", "probably", "nan", "inf"],
    *["red", "A+", "rash", "high", "°C", "walk"],
]
NESTED = []
NESTED.append(NESTED)
ODD_ANSWERS = [
    *[None, True, 0, -1, 2, 10**400, 10**5000, 0.5, 1e308, 5e-324, float("nan"), float("inf"), 1j],
    *map(Decimal, ["0.5", "NaN", "sNaN", "1e999999"]),
    *[Fraction(1, 3), Fraction(10**5000), np.datetime64("NaT"), np.timedelta64(1, "D")],
    *[np.bool_(True), np.int8(2), np.float32(0.5), np.str_("red")],
    *[np.array(1.0), np.array([]), np.array(["walk"]), np.zeros((2, 2)), np.ma.masked, np.complex64(1)],
    *["", "red", "walk", "high", "\ud800", "x" * 10_000, b"yes", bytearray(b"1"), datetime.date(2000, 1, 1)],
    *[[], (), {}, set(), frozenset({"rash"}), range(3), NESTED, object(), len, int, Ellipsis],
]

IMPORTS = {
    "bif": """network lawn { property "note = x"; }
variable rain { type discrete [ 2 ] { yes, no }; }
variable grass { type discrete [ 3 ] { dry, damp, wet }; }
variable mud { type discrete [ 2 ] { 0, 1 }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( grass | rain ) {
  (yes) 0.1, 0.2, 0.7;
  (no) 0.8, 0.1, 0.1;
}
probability ( mud | rain, grass ) {
  (yes, wet) 0.1, 0.9;
  default 0.9, 0.1;
}
""",
    "fis": """[System]
Name='fan'
Type='mamdani'
NumInputs=1
NumOutputs=1
NumRules=2
AndMethod='min'
OrMethod='max'
ImpMethod='min'
AggMethod='max'
DefuzzMethod='centroid'

[Input1]
Name='heat'
Range=[0 10]
NumMFs=2
MF1='low':'trapmf',[0 0 2 6]
MF2='high':'gaussmf',[2 10]

[Output1]
Name='speed'
Range=[0 5]
NumMFs=2
MF1='slow':'trimf',[0 1 3]
MF2='fast':'gbellmf',[1 2 5]

[Rules]
1, 1 (1) : 1
-1, 2 (0.5) : 2
""",
    "fcl": """FUNCTION_BLOCK fan
VAR_INPUT heat : REAL; END_VAR
VAR_OUTPUT speed : REAL; END_VAR
FUZZIFY heat
    TERM low := (0, 1) (6, 0);
    TERM high := trian 4 8 10;
END_FUZZIFY
DEFUZZIFY speed
    TERM slow := (0, 0) (1, 1) (3, 0);
    TERM fast := (2, 0) (5, 1);
    METHOD : COG;
    DEFAULT := 0;
    RANGE := (0 .. 5);
END_DEFUZZIFY
RULEBLOCK main
    AND : MIN;
    ACT : MIN;
    ACCU : MAX;
    RULE 1 : IF heat IS low AND NOT (heat IS high) THEN speed IS slow;
    RULE 2 : IF heat IS high OR heat IS NOT low THEN speed IS fast WITH 0.5;
END_RULEBLOCK
END_FUNCTION_BLOCK
""",
}


@contextmanager
def only_our_errors(given):
    try:
        yield
    except AbduceError as error:
        str(error)
    except Exception as error:
        error.add_note(f"The input was: {given!a}")
        raise


def read(outcome):
    json.dumps(outcome.to_dict(how=True), allow_nan=False)
    str(outcome.how())
    for goal in outcome:
        outcome.reason(goal)


def consult(kb, rng):
    consultation = kb.consult(quick=rng.random() < 0.3)
    for _ in range(30):
        if (question := consultation.question) is None:
            break
        str(consultation.why())
        values = question.values
        try:
            consultation.answer(
                rng.choice([*values, *values, *(f"{v} 0.6" for v in values), 0, 1, 2, 7, 1e308])
            )
        except AbduceError:
            consultation.answer(None)
    outcome = consultation.done()
    read(outcome)
    for goal in rng.sample(list(outcome), min(3, len(outcome))):
        values = Question.about(outcome.case.model.variables[goal], outcome.case.model).values
        subject = rng.choice([goal, *(f"{goal} is {value}" for value in values)])
        for explain in (outcome.how, outcome.why_not, outcome.show):
            with suppress(AbduceError):
                str(explain(subject))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_damaged_knowledge_bases(path):
    original = path.read_text("utf-8")
    for seed in range(3 * SCALE):
        rng = random.Random(seed)
        text = damaged(original, rng)
        with only_our_errors(text):
            findings_in(Source.of(text, str(path)))
            formatted = format_text(text)
            assert format_text(formatted) == formatted
            kb = abduce.loads(text, str(path))
            for verdict in run_tests(kb.programs):
                list(map(str, verdict.failures))
            read(kb.run())
            consult(kb, rng)


@pytest.mark.parametrize("name", NAMES)
def test_odd_answers(name):
    rng = random.Random(name)
    answers = [*ODD_ANSWERS, *([each] for each in ODD_ANSWERS)]
    for _ in range(60 * SCALE):
        first, second = rng.choice(ODD_ANSWERS), rng.choice(ODD_ANSWERS)
        answers += [
            (first, second),
            [(first, second)],
            {rng.choice(["red", "rash", "tame", 2, None]): second},
        ]
        answers.append(rng.choice(["", " ", ", "]).join(rng.choices(WORDS, k=rng.randint(1, 4))))
    for index, answer in enumerate(answers):
        with only_our_errors(f"answer {index}, a {type(answer)}"):
            read(EVERY_KIND.run({name: answer}))


def test_odd_names():
    for index, name in enumerate(ODD_ANSWERS):
        with only_our_errors(f"name {index}"):
            EVERY_KIND.run(name)
        with only_our_errors(f"goal {index}"):
            EVERY_KIND.run(goals=name)
        if isinstance(name, Hashable) and not isinstance(name, Decimal):
            with only_our_errors(f"key {index}"):
                EVERY_KIND.run({name: 1})


def test_damaged_case_files(tmp_path):
    case = {"flag": True, "colour": "red 0.5", "signs": ["rash"], "heat": 38.5, "age": 7, "diary": ["walk"]}
    original = json.dumps(case | {"pet": [{"tame": None}, {"tame": 0.5}], "pet[1].tame": None}, indent=1)
    path = tmp_path / "case.json"
    for seed in range(200 * SCALE):
        text = damaged(original, random.Random(seed))
        path.write_bytes(text.encode("utf-8", "surrogatepass"))
        with only_our_errors(text):
            read(EVERY_KIND.run(read_case_file(path)))


@pytest.mark.parametrize("kind", IMPORTS)
def test_damaged_imports(kind):
    to_kb = import_module(f"abduce.authoring.importers.{kind}").to_kb
    assert abduce.loads(to_kb(Source.of(IMPORTS[kind], f"sample.{kind}"))).goals
    for seed in range(100 * SCALE):
        rng = random.Random(seed)
        text = damaged(IMPORTS[kind], rng)
        with only_our_errors(text):
            consult(abduce.loads(to_kb(Source.of(text, f"sample.{kind}"))), rng)


@pytest.mark.parametrize("path", SAMPLES[::3], ids=lambda path: path.stem)
def test_an_editor_can_ask_anywhere_in_a_damaged_file(path):
    pytest.importorskip("pygls")
    from abduce.ui.editor.completion import completions
    from abduce.ui.editor.hover import hover_at
    from abduce.ui.editor.symbols import Symbols

    for seed in range(SCALE):
        rng = random.Random(seed)
        source = Source.of(damaged(path.read_text("utf-8"), rng), str(path))
        with only_our_errors(source.text):
            symbols = Symbols(source, {})
            assert all(symbol.place.start < symbol.place.end for _, symbol in symbols.mentions)
            for offset in [0, len(source.text), *(rng.randint(0, len(source.text)) for _ in range(15))]:
                hover_at(symbols, offset)
                typed, _ = completions(symbols, offset)
                assert typed.start <= offset == typed.end


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (int, "is not a number"),
        (np.ndarray, "is not a number"),
        (Decimal("sNaN"), "is not a number"),
        (Fraction(10**5000), "out of range"),
        ([10**5000], "such a large list"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_what_only_looks_like_a_number(answer, reason):
    with pytest.raises(AbduceError, match=reason):
        EVERY_KIND.run({"heat": answer})


def test_any_kind_of_number_is_a_certainty():
    outcome = EVERY_KIND.run({"flag": Decimal("0.75"), "heat": (Fraction(77, 2), Fraction(1, 2))})
    assert (outcome["flag"].cf, outcome["heat"].value, outcome["heat"].cf) == (0.75, 38.5, 0.5)


def test_a_comment_is_no_part_of_a_formulas_name():
    kb = abduce.loads("ask a: yes/no ask b: yes/no let c = count(a, # aside\n b) > 1 goal c")
    assert "count(a, b)" in kb.model.variables


@pytest.mark.parametrize("name", ["\0", "\ud800"], ids=ascii)
def test_an_include_that_no_file_system_can_name(name):
    with pytest.raises(abduce.LoadError, match="not the name of a file"):
        abduce.loads(f'include "{name}.kb"')
