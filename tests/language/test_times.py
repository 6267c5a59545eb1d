from datetime import datetime, time

import pytest

import abduce

KB = "ask at: time let seen = max(at, 00:00) goal seen"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[(each, time(9, 30)) for each in ("9:30", "09.30", "9:30 AM", "9h30", "09:30:59", time(9, 30, 59))],
        *[
            (each, time(21, 30))
            for each in ("9:30 pm", "9.30p.m.", "21h30", "21 h 30", datetime(2024, 4, 6, 21, 30))
        ],
        *[
            ("9pm", time(21)),
            ("21h", time(21)),
            ("noon", time(12)),
            ("12 pm", time(12)),
            ("12:05 am", time(0, 5)),
        ],
        ("Midnight", time(0)),
    ],
)
def test_an_answer(typed, meant):
    outcome = abduce.loads(KB).run({"at": typed})
    assert outcome["seen"].value == meant
    assert outcome.to_dict()["results"]["seen"]["value"] == f"{meant:%H:%M}"


@pytest.mark.parametrize(
    "typed", ["9", "9.5", 9.3, 930, "24:00", "9:60", "13 pm", "0 am", "9 a", "2024-04-06"]
)
def test_what_is_no_time_or_could_be_two_is_refused(typed):
    with pytest.raises(abduce.AnswerError, match="is not a time of day"):
        abduce.loads(KB).run({"at": typed})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("let x = age > 10:00", "`age` is a number, where a time is needed"),
        ("let x = at > 10", "`10` is a number, where a time is needed"),
        ("let x = at + 5", "`at` is a time, where a number is needed"),
        ("let x = at < born", "`born` is a date, where a time is needed"),
        ("let x = days(at, born)", "`at` is a time, where a date is needed"),
        ("let x = hour(born)", "`born` is a date, where a time is needed"),
        ("let x = at + 2 days", "`at` is a time, where a date is needed"),
        ("let x = at > 25:00", "`25:00` is not a time of day"),
        ("ask x: time 17:00 to 09:00", "runs backwards"),
        ("ask x: date 09:00 to 17:00", "expected a date here"),
        ('ask x: time unit "h"', "only a number takes `unit`"),
        ("infer x: time by sum", "can be found by"),
        ("infer x: number rule: if at is known then x = at", "is a time, where a number is needed"),
    ],
)
def test_a_time_mixes_with_no_other_type(text, message):
    with pytest.raises(abduce.LoadError, match=message):
        abduce.loads(f"ask at: time ask age: number ask born: date goal x {text}")


def test_numbers_round_a_colon_are_still_a_row_of_probabilities():
    kb = abduce.loads(
        "ask a: one of 1, 2 infer b: one of 10, 20 ask from: time goal b, wait\n"
        "table a: 1 0.5, 2 0.5 table b given a when 1:10 0.25, 20 0.75 when 2:20 1\n"
        "let wait = minutes(from, 10:20)"
    )
    outcome = kb.run({"a": 1, "from": "10:00"})
    assert (outcome["b"].value, outcome["b"].cf, outcome["wait"].value) == ("20", pytest.approx(0.75), 20)


def test_rules_and_tables_conclude_times_and_test_them():
    kb = abduce.loads(
        "ask at: time infer next: time by first default 08:00 goal next\n"
        "decide next\n| at | next |\n| < 9:00 | 09:15 |\n| 09:00 to 1 pm | 1.30 pm |\n| 14.30 | 15:00 |"
    )
    typed, meant = ["8:59", "13:00", "14:30", "13:01"], [time(9, 15), time(13, 30), time(15), time(8)]
    assert [kb.run({"at": each})["next"].value for each in typed] == meant
    assert list(kb.batch({"at": typed})["next"]) == meant
    proof = str(kb.run({"at": "noon"}).how())
    assert "at is 09:00 or later" in proof and "at is 13:00 or earlier" in proof
