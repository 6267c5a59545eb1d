"""What is shown in a language is read in it, and what is saved is read in any.

Run this file with Python to try every language that Babel knows.
"""

import json
import random
import re
from dataclasses import replace
from datetime import date
from functools import cache

import pytest
from babel.localedata import locale_identifiers
from babel.numbers import get_territory_currencies

import abduce
from abduce.language.writing import write_answer
from abduce.model.answers import read_answer
from abduce.model.domains import Answer
from abduce.model.reading import UnclearMark, UnclearOrder
from abduce.wording.language import Language

TRANSLATED = ["en", "en-GB", "fr", "es", "id"]
# Each has a mark, a grouping, a place for the minus sign or a form of date that few others have.
UNUSUAL = [
    *("en-IN", "de-CH", "fy", "luy", "he", "ar-EG", "bgn", "ff-Adlm", "tok", "pl", "da", "pt-CV"),
    *("pt", "ja", "vi", "eu", "ca", "th"),
]
UNITS = ["£", "€", "$", "Rp", "₦", "USD", "EUR", "JPY", "KWD", "CHF", "PLN", "SEK", "NGN", "INR", "XOF"]
AMOUNTS = [0, 0.05, 1.125, 7.5, 999, 2500, 150_000, 12_345_678.25]


@cache
def variable(declaration, tag="en"):
    return abduce.loads(f"language {tag}\nask x: {declaration}\ngoal x").model.variables["x"]


def number(raw, unit="", tag="en", options="", **settled):
    declaration = f'number unit "{unit}" {options}' if unit else "number"
    return read_answer(variable(declaration, tag), raw, **settled).number


def check_reading_back(tag, units, amounts):
    language, chance = Language.named(tag), random.Random(tag)
    days = [date(chance.randint(1000, 9999), month, chance.randint(1, 28)) for month in range(1, 13)]
    day = replace(variable("date"), language=language)
    for each in [*days, date(2024, 4, 1), date(24, 4, 6), date(2023, 12, 31)]:
        shown = day.type.show(day, each)
        assert read_answer(day, shown).number == each.toordinal(), (tag, shown)
    for unit in ["", "kg", "%", *units, *get_territory_currencies(tag.rpartition("-")[2])]:
        for decimals in None, 0, 3:
            x = replace(variable("number"), unit=unit, decimals=decimals, language=language)
            for amount in [sign * each for each in amounts for sign in (1, -1)]:
                answer = Answer(number=amount)
                # An amount that was stated is shown with all its digits.
                shown = [x.type.show_amount(x, amount, each, stated=True) for each in (True, False)]
                if amount in (999, 2500, -150_000):
                    shown.append(x.type.show(x, amount))
                for text in *shown, write_answer(x, answer):
                    assert read_answer(x, text) == answer, (tag, unit, decimals, text)


@pytest.mark.parametrize(
    "tag", [*TRANSLATED, *UNUSUAL, *random.Random(1).sample(sorted(locale_identifiers()), 8)]
)
def test_what_is_shown_reads_back(tag):
    check_reading_back(tag.replace("_", "-"), random.Random(tag).sample(UNITS, 2), [1.125, 2500, 150_000])


@pytest.mark.parametrize(
    ("tag", "unit", "raw", "expected"),
    [
        *(("en", "£", "£2,500", 2500), ("en", "KWD", "KWD 2,500", 2500), ("en", "KWD", "2.500 KWD", 2.5)),
        *(("es", "€", "2.500 €", 2500), ("id", "IDR", "Rp150.000", 150_000), ("fr", "KWD", "2,500", 2.5)),
        *(("en", "€", "2.5000 €", 2.5), ("en", "€", "0.125 €", 0.125), ("en", "€", "1234.125", 1234.125)),
        *(("en", "€", 2.125, 2.125), ("en", "kg", "2.500 kg", 2.5), ("es", "kg", "1,500 kg", 1.5)),
        *(("en-IN", "₹", "₹1,50,000", 150_000), ("en-IN", "", "1,23,45,678.5", 12_345_678.5)),
        *(("en-IN", "", "1,500,000", 1_500_000), ("de-CH", "CHF", "CHF 1’500.50", 1500.5)),
        *(("pl", "PLN", "1 500,50 zł", 1500.5), ("pl", "PLN", "15zł", 15), ("pl", "PLN", "ZŁ 15", 15)),
        *(("sv", "SEK", "−20 kr", -20), ("da", "DKK", "20 kr", 20), ("da", "DKK", "kr. 20", 20)),
        *(("fr", "USD", "5 $US", 5), ("en-NG", "NGN", "₦2,500", 2500), ("fy", "€", "€ 5,20-", -5.2)),
        *(("en", "$", "$.50", 0.5), ("en", "$", "-$.5", -0.5), ("id", "Rp", "Rp.50", 50)),
        *(("en", "", "6.02e23", 6.02e23), ("en", "", 10**18, 1e18), ("en", "", 2.0**70, 2.0**70)),
        ("en", "", "999999999999999", 999_999_999_999_999),
    ],
)
def test_amounts(tag, unit, raw, expected):
    assert number(raw, unit, tag) == expected


@pytest.mark.parametrize(
    ("tag", "unit", "raw", "readings"),
    [
        *(("en", "€", raw, "2500 or 2.5000") for raw in ("2.500 €", "€2.500", "2.500", "about 2.500 euros")),
        *(("en-GB", "£", "(£2.500)", "2500 or 2.5000"), ("en", "£", "-2.500 cf 0.8", "-2500 or -2.5000")),
        *(("id", "IDR", "Rp150,000", "150000 or 150,0000"), ("es", "€", "1,500 €", "1500 or 1,5000")),
        *(("de-CH", "CHF", "CHF 1,500", "1500 or 1.5000"), ("de-CH", "CHF", "1.500", "1500 or 1.5000")),
        *(("fr", "KWD", "1.500", "1500 or 1,500"), ("en", "", "1,500", "1500 or 1.500")),
    ],
)
def test_a_mark_that_could_be_either_is_refused_with_two_ways_to_write_it(tag, unit, raw, readings):
    with pytest.raises(
        UnclearMark, match=re.escape(readings.split()[0]) + r" \w+ " + readings.split()[2] + r"\."
    ):
        number(raw, unit, tag)
    large, small = (number(each, unit, tag) for each in readings.split(" or "))
    assert large == small * 1000


def test_three_decimals_make_a_fraction_of_money():
    assert number("£1.459", "£", options="decimals 3") == 1.459
    assert number("1,459 €", "€", "es", "decimals 3") == 1.459
    assert number("1.459 €", "€", "es", "decimals 3") == 1459


@pytest.mark.parametrize("tag", TRANSLATED)
@pytest.mark.parametrize("unit", ["", "€"])
def test_a_decimal_mark_settles_only_what_is_unclear(tag, unit):
    raws = ["1,500", "1.500", "7,5", "7.5", "1.234,5"]
    assert [number(raw, unit, tag, decimal_mark=".") for raw in raws] == [1500, 1.5, 7.5, 7.5, 1234.5]
    assert [number(raw, unit, tag, decimal_mark=",") for raw in raws] == [1.5, 1500, 7.5, 7.5, 1234.5]


@pytest.mark.parametrize(
    ("tag", "unit", "raw"),
    [
        *(
            ("en", "kg", "1,500 lb"),
            ("en", "€", "$2.500"),
            ("en-GB", "", "1,50,000"),
            ("en-IN", "", "1,5,000"),
        ),
        *(("en-ZM", "ZMW", "5K"), ("en", "₹", "₹.500"), ("de", "€", "50-"), ("sv", "EUR", "20 kr")),
        *(("en", "", [1, 0]), ("en", "", [1, 2]), ("en", "", [1, 0.5, 0.5]), ("en", "", [[1, 0.5], 0.5])),
    ],
)
def test_what_no_decimal_mark_would_mend(tag, unit, raw):
    with pytest.raises(abduce.AnswerError) as refusal:
        number(raw, unit, tag)
    assert not isinstance(refusal.value, UnclearMark)


def test_a_currency_is_not_the_start_of_a_term():
    pay = variable('number unit "R$" also "R"\n    term rich = rise(10, 20)')
    assert read_answer(pay, "R 1", at_prompt=True) == Answer(number=1)


@pytest.mark.parametrize("declaration", ["number", "whole number"])
@pytest.mark.parametrize(
    "raw", ["4000123412341234", "4000123412343000", 4000123412341234, "4,000,123,412,341,234"]
)
def test_a_card_number_is_refused(declaration, raw):
    with pytest.raises(abduce.AnswerError, match=r"too long to be held exactly.*`text`"):
        read_answer(variable(declaration), raw)


def test_a_card_number_is_refused_in_a_table_and_in_run_after_run(cli, tmp_path):
    (tmp_path / "card.kb").write_text("ask a: number\nask b: number\nlet same = a = b\ngoal same")
    (tmp_path / "cards.csv").write_text("a,b\n4000123412341234,4000123412343000\n")
    assert "too long" in cli("batch", tmp_path / "card.kb", tmp_path / "cards.csv").err
    kb = abduce.load(tmp_path / "card.kb")
    assert all(kb.run({"a": each, "b": each})["same"].value for each in [*range(3000), 2.0**70])
    with pytest.raises(abduce.AnswerError, match="too long"):
        kb.run({"a": 4000123412341234, "b": 4000123412343000})


@pytest.mark.parametrize(
    ("tag", "raw"),
    [
        *(("pt", "6 de abril de 2024"), ("pt", "6 de abr. de 2024"), ("ja", "2024年04月06日")),
        *(
            ("ru", "6 апреля 2024 г."),
            ("ru", "6 апреля 2024"),
            ("vi", "6 tháng 4, 2024"),
            ("en", "\u200e6 April 2024"),
        ),
    ],
)
def test_dates(tag, raw):
    assert read_answer(variable("date", tag), raw).number == date(2024, 4, 6).toordinal()


@pytest.mark.parametrize("tag", ["en", "en-GB", "en-US"])
def test_an_order_settles_only_what_is_unclear(tag):
    def read(raw, order):
        return date.fromordinal(int(read_answer(variable("date", tag), raw, date_order=order).number))

    assert [read("06/04/2024", order) for order in ("day", "month")] == [date(2024, 4, 6), date(2024, 6, 4)]
    assert read("25/04/2024", "month") == date(2024, 4, 25)


def test_an_unclear_order_is_told_from_a_bad_date():
    for raw, is_unclear in [("06/04/2024", True), ("31/02/2024", False), ("06/04/24", False)]:
        with pytest.raises(abduce.AnswerError) as refusal:
            read_answer(variable("date"), raw)
        assert isinstance(refusal.value, UnclearOrder) == is_unclear


# Words that mean something of their own in an answer, in one language or another.
WORDS = (
    *("no", "non", "pas", "tidak", "bukan", "sé", "tahu", "sure", "nada", "aucun", "none", "probablemente"),
    *("peut-être", "environ", "no sé", "no red", "red", "dos", "2", "0.8", "1,125", "cf", "inconnu", "NA"),
)
CFS = [1.0, 0.8, 0.125, 1e-5]


def answers_to_save():
    for cf in CFS:
        for amount in 1.125, -1.125, 1500.0, 0.1 + 0.2, 4000123412341234.0, 1e300:
            yield from ((each, Answer(number=amount, cf=cf)) for each in ("number", 'number unit "€"'))
        yield "date", Answer(number=float(date(2024, 4, 6).toordinal()), cf=cf)
        yield from (("yes/no", Answer((("yes", sign * cf),))) for sign in (1, -1))
        for term in "no", "pas", "dos", "inconnu", "environ":
            yield f"number\n    term {term} = rise(1, 2)", Answer(term=term, cf=cf)
    yield from (("text", Answer(items=(text,))) for text in (*WORDS, "unknown", "#N/A", '"#N/A"'))
    chance = random.Random(1)
    for _ in range(100):
        values = chance.sample(WORDS, 3)
        listed = ", ".join(f'"{value}"' for value in values)
        yield f"sequence of {listed}", Answer(items=tuple(chance.choices(values, k=2)))
        for declaration in f"one of {listed}", f"any of {listed}":
            first, second = chance.sample(values, 2)
            said = [
                (first, chance.choice(CFS) * chance.choice([1, -1])),
                (second, chance.choice([0.2, -1.0])),
            ]
            x = variable(declaration)
            yield declaration, x.type.answer_of(x, said[: chance.randint(1, 2)])


def test_what_is_saved_reads_back_in_any_language():
    for declaration, answer in answers_to_save():
        each = [replace(variable(declaration), language=Language(tag)) for tag in TRANSLATED]
        (saved,) = {json.dumps(x.type.to_json(x, answer)) for x in each}
        for x in each:
            assert read_answer(x, json.loads(saved)) == answer, (x.language, declaration, saved)
            assert read_answer(x, write_answer(x, answer)) == answer, (x.language, declaration, saved)


def test_a_doubtful_number_is_saved_as_a_pair():
    english, spanish = (abduce.loads(f"language {tag}\nask x: number\ngoal x") for tag in ("en-GB", "es"))
    saved = json.loads(json.dumps(english.consult({"x": "1.125 cf 0.8"}).saved_case))
    assert saved["x"] == [1.125, 0.8]
    result = spanish.run(saved)["x"]
    assert (result.value, result.cf) == (1.125, 0.8)
    x = english.model.variables["x"]
    certain, pair = x.type.answer_schemas(x)
    assert [each["type"] for each in (certain, pair, *pair["prefixItems"])] == [
        "number",
        "array",
        "number",
        "number",
    ]


@pytest.mark.parametrize(
    ("tag", "saved"), [("en", "1.125 € cf 0.8"), ("fr", "1,125 € cf 0.8"), ("es", "1.125 € cf 0.8")]
)
def test_a_doubtful_amount_that_was_saved_as_text(tag, saved):
    kb = abduce.loads(f'language {tag}\nask x: number unit "€"\ngoal x')
    assert kb.run({"x": saved, "$case": {"offered": {}}})["x"].value == 1.125


if __name__ == "__main__":
    for identifier in locale_identifiers():
        check_reading_back(identifier.replace("_", "-"), UNITS, AMOUNTS)
