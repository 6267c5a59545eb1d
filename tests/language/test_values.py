"""Dates, text, money and words for values: as answers, as they are shown, and in a knowledge base."""

import json
import pickle
import re
from datetime import date, datetime, timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import abduce
from abduce.language.writing import write_answer
from abduce.model.answers import read_answer

DECLARATIONS = """
ask day: date
ask past: date 1900-01-01 to 2030-12-31
ask name: text
ask pay: number unit "£"
ask fee: number unit "$"
ask cost: number unit "EUR"
ask yen: number unit "JPY"
ask volts: number 0 to 20 unit "V" also "volts", "volt" decimals 1
    term flat = fall(11, 12)
    value flat "Run down" also "dead"
ask plain: number
ask children: whole number 0 to 20
ask flag: yes/no
ask sound: one of one-click, silence, sure
    value one-click "a single click" also "clunk"
    value silence "Nothing, at all"
ask land: one of ci, pe
    value ci "Côte d’Ivoire"
    value pe "Perú"
ask signs: any of fever, rash
    value fever "a high temperature"
goal plain
"""
APRIL_6 = date(2024, 4, 6)


@cache
def loaded(tag):
    return abduce.loads(f"language {tag}\n{DECLARATIONS}")


def read(name, raw, tag="en", at_prompt=False):
    variable = loaded(tag).model.variables[name]
    answer = read_answer(variable, raw, at_prompt=at_prompt)
    assert read_answer(variable, write_answer(variable, answer)) == answer
    return answer and variable.type.as_result(variable, answer)


def refusal(name, raw, tag="en"):
    with pytest.raises(abduce.AnswerError) as error:
        read(name, raw, tag)
    return str(error.value)


@pytest.mark.parametrize(
    "raw",
    [
        *("2024-04-06", "2024/4/6", "20240406", "2024-04-06 00:00:00", "2024-04-06T23:30:00+02:00"),
        *("6 April 2024", "Apr 6, 2024", "6th of april 2024.", "06-Apr-2024", "Saturday, 6 April 2024"),
        *(
            "２０２４－０４－０６",
            "it was 6 April 2024",
            APRIL_6,
            datetime(2024, 4, 6, 18),
            np.datetime64("2024-04-06T09"),
        ),
    ],
)
def test_dates_that_can_be_read_one_way(raw):
    assert read("day", raw) == APRIL_6


@pytest.mark.parametrize(
    ("tag", "raw", "expected"),
    [
        ("en", "25/04/2024", date(2024, 4, 25)),
        ("en", "04/25/2024", date(2024, 4, 25)),
        ("en", "4/4/2024", date(2024, 4, 4)),
        ("en-GB", "06/04/2024", APRIL_6),
        ("en-US", "06/04/2024", date(2024, 6, 4)),
        ("fr", "6.4.2024", APRIL_6),
        ("fr", "15 aout 2024", date(2024, 8, 15)),
        ("fr", "6 April 2024", APRIL_6),
        ("id", "6 Mei 2024", date(2024, 5, 6)),
        ("en", np.datetime64("NaT"), None),
    ],
)
def test_dates_in_a_language(tag, raw, expected):
    assert read("day", raw, tag) == expected


@given(st.dates(date(1000, 1, 1)), st.sampled_from(["en", "en-GB", "en-US", "fr", "id"]))
def test_a_date_reads_back_as_it_is_shown(day, tag):
    variable = loaded(tag).model.variables["day"]
    assert read("day", variable.type.show(variable, day), tag) == day


@pytest.mark.parametrize(
    ("name", "raw", "reason"),
    [
        ("day", "06/04/2024", "could be 6 April 2024 or 4 June 2024"),
        ("day", "25/04/24", "all four digits"),
        ("day", "6 April 24", "all four digits"),
        ("day", "31 February 2024", "not a day of the calendar"),
        ("day", "2023-02-29", "not a day of the calendar"),
        ("day", "13/13/2024", "not a day of the calendar"),
        ("day", "Friday 6 April 2024", "wrong day of the week"),
        ("day", "April 2024", "is not a date"),
        ("day", 45388, "is not a date"),
        ("past", "1899-12-31", "out of range. Answer a date from 1 January 1900 to 31 December 2030"),
        ("name", "x" * 10_001, "longer than 10,000 characters"),
        ("name", True, "is not text"),
        ("name", "\ud800", "broken character"),
        ("pay", "€381", "`€381` is in another currency"),
        ("pay", "381 USD", "another currency"),
        ("cost", "€1.500", "could be 1500 or 1.5"),
        ("plain", "1,500", "could be 1500 or 1.500"),
        ("plain", "£5", "is money"),
        ("plain", "120/80", "`120/80` is not a single number"),
        ("plain", "3 or 4", "`3 or 4` is not a single number"),
        ("plain", "one hundred", "not a number"),
        ("plain", "less than 5", "`less than 5` is not a number"),
        ("volts", "about 500", "out of range"),
        ("volts", "12 amps", "measured in V"),
        ("flag", "yes?", "neither yes nor no"),
        ("flag", "yeah no", "neither yes nor no"),
        ("sound", "bang", "Answer a single click, Nothing, at all or sure"),
    ],
    ids=lambda each: ascii(each)[:30],
)
def test_refusals(name, raw, reason):
    assert reason in refusal(name, raw)


@pytest.mark.parametrize(
    ("name", "raw", "expected"),
    [
        *(("flag", word, None) for word in ("not sure", "No idea.", "dunno", "skip", "I don’t know!")),
        *(("flag", "Yeah", True), ("flag", "nope.", False), ("flag", "yes!", True)),
        *(("children", "one", 1), ("children", "about two.", 2), ("plain", "about 12", 12)),
        *(("volts", "it's about 12.4 volts", 12.4), ("volts", "~12V", 12), ("volts", "twelve volts", 12)),
        *(("volts", "run down", "flat"), ("volts", "Dead", "flat")),
        *(("sound", "A single click.", "one-click"), ("sound", "clunk", "one-click")),
        *(("sound", "nothing, at all", "silence"), ("land", "cote d'ivoire", "ci"), ("land", "PERU", "pe")),
        *(("signs", "a high temperature, rash", ["fever", "rash"]), ("signs", "None of these", [])),
        *(("pay", "£381", 381), ("pay", "381 GBP", 381), ("pay", "£1,500", 1500), ("pay", "-£5.20", -5.2)),
        *(
            ("pay", "1,500", 1500),
            ("pay", "gbp 12", 12),
            ("pay", "(£5.20)", -5.2),
            ("fee", "$1,200.50", 1200.5),
        ),
        *(("cost", "€ 4,50", 4.5), ("cost", "1.234,56 €", 1234.56)),
        *(("name", "007", "007"), ("name", "Nan", "Nan"), ("name", "Skip", "Skip"), ("name", 1042, "1042")),
        *(("name", "It's me.", "It's me."), ("name", "unknown", None), ("name", '"unknown"', "unknown")),
        *(("name", " ", None), ("name", "Ann 0.5", "Ann 0.5")),
    ],
)
def test_everyday_answers(name, raw, expected):
    assert read(name, raw) == expected


def test_a_declared_value_beats_an_everyday_word():
    assert read_answer(loaded("en").model.variables["sound"], "not sure").cfs == (("sure", -1.0),)


def test_at_the_prompt_the_start_of_a_label_will_do_and_quotes_protect_text():
    assert read("sound", "a sin", at_prompt=True) == "one-click"
    assert [read("sound", word, at_prompt=True) for word in ("one", "two")] == ["one-click", "silence"]
    assert read("name", "skip", at_prompt=True) is None
    assert read("name", '"skip"', at_prompt=True) == "skip"


@pytest.mark.parametrize(
    ("tag", "raw", "expected"),
    [
        ("en-GB", "1,500", 1500),
        ("fr", "1,500", 1.5),
        ("fr", "1\u202f500,25", 1500.25),
        ("es", "1.500", 1500),
        ("es", "1,125", 1.125),
        ("es", "1.5", 1.5),
    ],
)
def test_numbers_in_a_language(tag, raw, expected):
    assert read("plain", raw, tag) == expected


@pytest.mark.parametrize(
    ("tag", "name", "value", "expected"),
    [
        ("en", "pay", 6667.5, "£6,667.50"),
        ("en", "pay", -0.125, "-£0.13"),
        ("en", "yen", 1200.4, "¥1,200"),
        ("fr", "cost", 6667.5, "6\u202f667,50\xa0€"),
        ("en", "volts", 12.45, "12.5 V"),
        ("fr", "volts", 12, "12,0 V"),
        ("en", "volts", "flat", "Run down"),
        ("en-US", "day", APRIL_6, "April 6, 2024"),
        ("fr", "day", APRIL_6, "6 avril 2024"),
        ("en", "signs", ["fever", "rash"], "a high temperature and rash"),
        ("en", "name", " Ann\nLee ", "Ann Lee"),
    ],
)
def test_showing(tag, name, value, expected):
    variable = loaded(tag).model.variables[name]
    assert variable.type.show(variable, value) == expected


def test_an_answer_is_echoed_with_all_its_digits():
    variable = loaded("en").model.variables["volts"]
    assert (
        variable.type.show_answer(variable, read_answer(variable, "12.45 cf 0.8"))
        == "12.45 V (certainty 0.8)"
    )


def value_of(formula, **answers):
    return abduce.loads(f"{DECLARATIONS} let it = {formula}").run(answers, goals=["it"])["it"].value


@pytest.mark.parametrize(
    ("formula", "answers", "expected"),
    [
        ("day + 1 year - 1 day", {"day": APRIL_6}, date(2025, 4, 5)),
        ("day - (2 * plain) weeks", {"day": APRIL_6, "plain": 1}, date(2024, 3, 23)),
        ("max(day, 2025-01-01)", {"day": APRIL_6}, date(2025, 1, 1)),
        (
            "later let later = min(past, day) + 1 day",
            {"day": APRIL_6, "past": "2020-02-28"},
            date(2020, 2, 29),
        ),
        ("day is one of 2024-04-05, 2024-04-06", {"day": APRIL_6}, True),
        ("day + plain days", {"day": APRIL_6, "plain": 0.5}, None),
        ("days(day, today)", {"day": "yesterday", "today": "2001-03-01"}, 1),
        ('name = " STRASSE é"', {"name": "Straße e\u0301"}, True),
        ('name starts with "ab"', {"name": " ABC"}, True),
        ('name contains "x"', {"name": "abc"}, False),
        ('name != "x"', {}, None),
        ("name = other ask other: text", {"name": "a", "other": "A"}, True),
        ("(if flag then 1 else 2)", {"flag": False}, 2),
        ("(if flag then 1 else 1)", {}, None),
        ("1 + round(if plain < 0 then 1 else if plain < 5 then 2.4 else 3)", {"plain": 1}, 3),
        ("(if flag then day else past) + 1 day", {"flag": True, "day": APRIL_6}, date(2024, 4, 7)),
        ("land = home ask home: one of pe, fr", {"land": "pe", "home": "pe"}, True),
        ("land = home ask home: one of pe, fr", {"land": "ci", "home": "fr"}, False),
        ("land != home ask home: one of pe, fr", {"land": "pe"}, None),
        ("land = pe ask pe: one of ci, pe", {"land": "pe", "pe": "ci"}, True),
        ('some c (t contains "a") context c ask t of c: text', {"c": [{"t": "x"}, {"t": "A"}]}, True),
        ("sum c (if n > 1 then n else 0) context c ask n of c: number", {"c": [{"n": 1}, {"n": 5}]}, 5),
        ("max trip (start) context trip ask start of trip: date", {"trip": [{"start": APRIL_6}]}, APRIL_6),
    ],
)
def test_formulas(formula, answers, expected):
    assert value_of(formula, **answers) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("let x = day + 1", "`day` is a date, where a number is needed"),
        ("let x = day - past", "`days(a, b)` counts the days"),
        ("let x = day > 5", "`5` is a number, where a date is needed"),
        ("let x = years(plain, day)", "`plain` is a number"),
        ("let x = years(day)", "takes two dates, not 1"),
        ("let x = plain + 3 days", "`plain` is a number"),
        ("let x = day + 1.5 days", "a whole number of days"),
        ("let x = day + 2 * plain days", "in brackets"),
        ("let x = 2023-02-29", "not a day of the calendar"),
        ("let x = day > 2024-4-6", "year, month and day"),
        ("let x = (if flag then day else 1)", "`1` is a number"),
        ("let x = if flag then 1 else 2", "needs brackets"),
        ("let x = (if flag then 1)", "has no `else`"),
        ("let x = name > 3", "`name` is not a number"),
        ("let x = name = ann", "double quotes"),
        ('let x = signs contains "rash"', "is for text"),
        ('ask x: text rule: if flag then x = "a"', "asked or concluded, not both"),
        ("infer x: text rule: if flag then x = name", "expected text here"),
        ("let x = land = sound", "no value in common"),
        ("infer x: date rule: if flag then x = 5", "`5` is a number"),
        ("infer x: date rule: if flag then x is 5", "`5` is a number"),
        ("infer x: number rule: if flag then x = day", "`day` is a date"),
        ('ask x: date unit "days"', "only a number takes `unit`"),
        ("ask x: date 2025-01-01 to 2024-01-01", "runs backwards"),
        ("ask x: date 1900-01-01 to today ask today: yes/no", "needs today's date"),
        ("ask x: number decimals 16", "from 0 to 15"),
        ('ask x: one of a, b value c "C"', "`c` is not a value of `x`"),
        ('ask x: one of a, b value a "A" also "B"', "`B` stands for `b` already"),
        ('ask x: one of a, b value a "A" value a "Z"', "has its words already"),
        ('context c ask y of c: text ask x: text "And {y}?"', "this question cannot show `y`"),
        ('test "t" given past = 1800-01-01 expect flag', "so it cannot be 1800-01-01"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(abduce.LoadError, match=re.escape(message)):
        abduce.loads(DECLARATIONS + text)


def test_rules_and_tables_conclude_text():
    kb = abduce.loads("""
        ask n: number
        infer remark: text by first default "Nothing to say."
        let warns = remark contains "CARE"
        goal remark, warns
        rule: if n = 0 then remark = "Zero!"
        decide remark
            | n   | remark               |
            | > 9 | Take care, it's high |
            | < 0 | Not positive         |
    """)
    results = kb.batch({"n": [0, 10, -1, 5, None]})
    assert results["remark"] == ["Zero!", "Take care, it's high", "Not positive", "Nothing to say.", None]
    assert results["warns"] == [False, True, False, False, None]


def asked(text, answers, quick=False):
    consultation, questions = abduce.loads(text).consult(quick=quick), []
    while question := consultation.question:
        questions.append(question.text)
        consultation.answer(answers[question.name])
    return questions


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize(("member", "rest"), [(True, ["A"]), (False, ["B"]), (None, [])])
def test_a_conditional_asks_only_for_its_branch(member, rest, quick):
    text = 'ask a: number "A" ask b: number "B" ask m: yes/no "M" let x = 1 + (if m then a else b) goal x'
    assert asked(text, {"m": member, "a": 1, "b": 2}, quick) == ["M", *rest]


def test_a_fault_in_the_other_branch_is_no_notice():
    kb = abduce.loads("ask n: number let x = (if n != 0 then 1 / n else 0) goal x")
    outcome = kb.run({"n": 0})
    assert (outcome["x"].value, list(outcome.notices)) == (0, [])
    assert kb.batch({"n": [0, 4, None]}) == {"x": [0, 0.25, None], "x.cf": [1, 1, 0], "notices": [None] * 3}


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize(("name", "shown"), [("{age} <b>", "{age} <b>"), (None, "…")])
def test_a_question_waits_for_what_it_shows(name, shown, quick):
    text = """
        ask age: number "How old is {name}, in {units}?"
        ask name: text "Who, with {title}?"
        ask title: one of dr "Title?" value dr "Doctor"
        goal age
    """
    assert asked(text, {"age": 3, "name": name, "title": "dr"}, quick) == [
        "Title?",
        "Who, with Doctor?",
        f"How old is {shown}, in {{units}}?",
    ]


def test_questions_that_show_each_other_are_still_asked():
    text = 'ask a: text "A {b}" ask b: text "B {a}" goal a'
    assert len(asked(text, {"a": "1", "b": "2"})) <= 2


def test_text_stays_text_in_advice_and_reports(cli, tmp_path):
    path = tmp_path / "hello.kb"
    path.write_text('ask name: text say "Hello, {name}." goal name', encoding="utf-8")
    name = "<script>{name} [bold]\x1b[2J"
    outcome = abduce.load(path).run({"name": name})
    assert outcome["name"].advice == ("Hello, \\<script>{name} \\[bold\\]\x1b\\[2J.",)
    assert "<script>{" not in outcome.to_html()
    shown = cli("run", path, f"name={name}").out
    assert "[bold]" in shown
    assert "\x1b[2J" not in shown


AGES = """
ask born: date 1900-01-01 to today
let age = years(born, today)
let adult = born + 18 years
goal age, adult
"""


def test_an_explanation_is_asked_for_by_a_label():
    outcome = loaded("en").run({"land": "ci"}, goals=["land"])
    assert outcome.what_would_make("peru").changes == [{"land": "pe"}]
    assert outcome.what_would_make("land is not Perú").changes == [{}]


def test_a_saved_case_keeps_its_day(tmp_path):
    kb = abduce.loads(AGES)
    kb.consult({"today": "2020-01-01", "born": "2000-02-29"}).save(tmp_path / "case.json")
    case = json.loads((tmp_path / "case.json").read_text(encoding="utf-8"))
    assert (case["born"], case["$case"]["today"]) == ("2000-02-29", "2020-01-01")
    outcome = pickle.loads(pickle.dumps(kb.run(case)))
    assert (outcome["age"].value, outcome["adult"].to_dict()["value"]) == (19, "2018-02-28")
    assert kb.run(case | {"today": "2021-01-01"})["age"].value == 20


def test_a_range_that_ends_today_goes_by_the_day_of_the_case():
    kb, tomorrow = abduce.loads(AGES), date.today() + timedelta(2)
    with pytest.raises(abduce.AnswerError, match="cannot be after today"):
        kb.run({"born": tomorrow})
    assert kb.run({"born": tomorrow, "today": tomorrow})["age"].value == 0


def test_what_would_make_finds_the_day_and_the_amount():
    outcome = abduce.loads(AGES).run({"born": "2010-05-05", "today": "2027-01-02"})
    assert outcome.what_would_make("age >= 18").changes == [{"born": "2009-01-02"}]
    outcome = abduce.loads('ask pay: number unit "£" let tax = pay * 20% goal tax').run({"pay": "£100"})
    assert outcome.what_would_make("tax >= 50").changes == [{"pay": 250}]


@pytest.mark.parametrize(("tag", "denied"), [("en", "does not end with"), ("fr", "ne se termine pas par")])
def test_ends_with_is_explained_in_its_own_words(tag, denied):
    kb = abduce.loads(f'language {tag} ask mail: text let official = mail ends with ".gov" goal official')
    assert kb.run({"mail": "Help@Example.GOV "})["official"].value is True
    outcome = kb.run({"mail": "a.gov.uk"})
    assert outcome["official"].value is False and denied in str(outcome.how())


def test_ends_is_still_a_name_and_ends_with_is_a_test_in_a_cell():
    kb = abduce.loads(
        "context ends ask starts: text infer kind: one of ends, other by first goal kind\n"
        "let many = count ends > 1\ndecide kind\n| starts | kind |\n| ends with X | ends |\n| - | other |"
    )
    assert [kb.run({"starts": text})["kind"].value for text in ("box", "xylo")] == ["ends", "other"]


def test_a_date_is_made_from_its_parts_as_the_calendar_has_them():
    kb = abduce.loads("ask y: number ask m: number ask d: number let made = date(y, m, d) goal made")
    parts = [
        (y, m, d)
        for y in (0, 1, 1900, 2000, 2023, 9999, 10000, 2023.5)
        for m in (0, 1, 2, 12, 13)
        for d in (0, 1, 29, 31, 32)
    ]

    def calendars(*part):
        try:
            return date(*part)
        except (ValueError, TypeError):
            return None

    expected = [calendars(*each) for each in parts]
    outcomes = [kb.run(dict(zip("ymd", each, strict=True))) for each in parts * 2]
    assert [each["made"].value for each in outcomes] == expected * 2
    assert [bool(each.notices) for each in outcomes] == [each is None for each in expected * 2]
    assert (
        list(kb.batch(dict(zip("ymd", map(list, zip(*parts, strict=True)), strict=True)))["made"]) == expected
    )
