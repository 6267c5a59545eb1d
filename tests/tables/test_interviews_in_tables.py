"""Named lists, old names, scales, conditional advice and documents mean in a table what they do in a run."""

import random

import pandas as pd
import polars as pl
import pytest

import abduce
from table_checks import assert_file_equals_runs, assert_rows_equal_runs, columns_of

SCHOOL = abduce.loads("""
context child 1 to 4 named by name was kid
ask name of child: text
ask age of child: whole number 0 to 18 was years
ask income: number 0 to 100000 unit "£" was pay
ask school: text
let place of child = 1 + count other child (age > this age) + count earlier child (age = this age)
    say "{child} is number {place} at {school}." if age > 4
let share of child = (if place = 1 then 30 else 20) unit "£"
let qualifies = income < 20000
    say unknown "Please ring us about {school}."
let help = sum child (share) unit "£"
    say "- {name}: £{share}" for each child if age > 2
    say "Ask about the large family grant." if count child >= 3
let long-name of child = length(name) > 3 or name contains "y"
document letter "A letter" if qualifies
    say "To {school}: we get £{help}."
goal qualifies, place, long-name
goal help if qualifies
""")
LISTS = ["Ann, Bob and Cy", "Ann & Bob", '"Tom and Jerry", Cy', "Di, Di", 2, "3", "unknown", None]
LISTS_IN_JSON = [["Ann", "Bob"], ["Tom and Jerry", "Cy"], ["12", "none"]]


def families(seed, lists, size=40):
    rng = random.Random(seed)
    child, age, income = rng.choice([("child", "age", "income"), ("kid", "years", "pay")])
    said = {child: lists, income: [15000, "£30,000", None], "school": ["Oak", None]}
    said |= {f"{child}[{n}].{age}": [2, 6, 6, 9, None] for n in (1, 2)}
    said[f"{child}[1].name"] = ["Zoey", None, None]
    cases = [{name: rng.choice(raws) for name, raws in said.items()} for _ in range(size)]
    return [{name: raw for name, raw in case.items() if raw is not None} for case in cases]


@pytest.mark.parametrize("goals", [None, ["letter"]])
@pytest.mark.parametrize("seed", [0, 1])
def test_lists_of_names_and_old_names(tmp_path, seed, goals):
    cases = families(seed, LISTS)
    assert any(assert_rows_equal_runs(SCHOOL, cases, goals)["notices"])
    assert not assert_file_equals_runs(SCHOOL, tmp_path / "a.csv", cases, goals)
    assert_rows_equal_runs(SCHOOL, cases, goals, pl.read_csv(tmp_path / "a.csv", infer_schema=False))
    for lists in (LISTS_IN_JSON, LISTS + LISTS_IN_JSON):
        cases = families(seed, lists)
        assert_rows_equal_runs(SCHOOL, cases, goals)
        assert not assert_file_equals_runs(SCHOOL, tmp_path / "a.jsonl", cases, goals)


def test_names_beside_objects_and_counts(tmp_path):
    cases = [{"kid": each} for each in ([{"name": "Al"}, {"years": 3}], ["Ann", "Bob", "Cy"], 2, "Di & Ed")]
    assert_rows_equal_runs(SCHOOL, cases)
    assert not assert_file_equals_runs(SCHOOL, tmp_path / "a.jsonl", cases)


def test_lists_of_names_in_frames_and_parquet(tmp_path, cli):
    cases = [{"child": ["Ann", "Tom and Jerry"], "pay": 1}, {"child": ["12"], "pay": 2}]
    frame = pl.DataFrame(cases)
    found = assert_rows_equal_runs(SCHOOL, cases, table=frame)
    for each in (pd.DataFrame(columns_of(cases)), frame.to_pandas()):
        assert list(SCHOOL.batch(each)["notices"].fillna("")) == [cell or "" for cell in found["notices"]]
    frame.write_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.kb").write_text(SCHOOL.model.place.source.text, "utf-8")
    assert "Tom and Jerry" in cli("batch", tmp_path / "a.kb", tmp_path / "a.parquet").out


def test_bad_lists_are_refused_as_in_a_run(tmp_path):
    cases = [
        {"child": "A, B, C, D, E"},
        {"child": "Ann", "child[2].age": 3},
        {"child": "none"},
        {"child": "Al"},
    ]
    assert assert_file_equals_runs(SCHOOL, tmp_path / "a.csv", cases) == [0, 1, 2]


def test_a_file_with_only_old_names_has_a_header(tmp_path):
    assert not assert_file_equals_runs(SCHOOL, tmp_path / "a.csv", [{"pay": 1}], ["qualifies"])


def test_a_number_with_its_certainty_in_json(tmp_path):
    cases = [{"income": [100.5, 0.7]}, {"income": 30000}, {"income": "£5"}]
    assert not assert_file_equals_runs(SCHOOL, tmp_path / "a.jsonl", cases, ["qualifies"])


WILT = """
scale "very sure" 1, "sure" 0.8, "maybe" 0.4, "no idea" 0, "not at all" -1
ask wilting: yes/no  ask leaf: one of brown, green  ask days: number  ask dose: number default 5
infer blight: yes/no
    say "Spray {dose} ml." if days > 3
    say no "Wait {days} days." if wilting
    say unknown "Come back in {days} days."
rule: if wilting and leaf is brown then blight cf 0.9
rule: if leaf is green then not blight cf 0.7
document note "A note" if blight say "It has been {days} days."
goal blight
"""


@pytest.mark.parametrize("goals", [None, ["note"]])
def test_scale_words_and_conditional_advice(tmp_path, goals):
    kb, rng = abduce.loads(WILT), random.Random(1)
    said = {
        "wilting": ["very sure", "Sure", "maybe", "no idea", "not at all", "yes", 0.5, 1, None],
        "leaf": ["brown", "brown sure", "green maybe", None],
        "days": [2, 5, "5 maybe", None],
        "dose": [1, None],
    }
    cases = [{name: rng.choice(raws) for name, raws in said.items()} for _ in range(150)]
    assert any(assert_rows_equal_runs(kb, cases, goals)["notices"])
    for name in ("a.csv", "a.jsonl"):
        assert not assert_file_equals_runs(kb, tmp_path / name, cases, goals)


def test_scale_words_in_a_column_of_certainties():
    table = {"wilting": ["yes"], "wilting.cf": ["sure"], "leaf": ["brown"], "leaf.cf": ["maybe"]}
    assert_rows_equal_runs(abduce.loads(WILT), [{"wilting": "sure", "leaf": "brown maybe"}], table=table)


@pytest.mark.parametrize("steps", ['"inf" 0.6', '"yes" 0.8, "no" -0.5'])
def test_a_scale_whose_words_are_answers_already(tmp_path, steps):
    kb = abduce.loads(
        f"scale {steps} ask a: yes/no ask n: number infer b: yes/no goal b rule: if a and n > 0 then b"
    )
    cases = [{"a": a, "n": n} for a in ("1", "inf", "yes", "no", "0.5") for n in ("1", "3")]
    assert len(assert_file_equals_runs(kb, tmp_path / "a.csv", cases)) < len(cases)
