import json
import re

import pytest

import abduce
from random_calculi import random_calculus


def proof(text, subject=None, **answers):
    return str(abduce.loads(text).run(answers).how(subject))


def test_reasons_for_and_against_with_their_arithmetic(cases):
    outcome = abduce.load(cases / "certainty" / "trial.kb").run(
        {"fingerprints": 0.9, "motive": 0.5, "alibi": 0.95}
    )
    assert str(outcome.how("guilty")).splitlines() == [
        "guilty: 0.0521",
        "├─ For: rule 1 gives 0.675 = premise 0.9 × cf 0.75",
        "│  └─ fingerprints: 0.9 (answered)",
        "├─ For: rule 2 gives 0.3 = premise 0.5 × cf 0.6",
        "│  └─ motive: 0.5 (answered)",
        "├─ Against: rule 3 gives -0.76 = premise 0.95 × cf -0.8",
        "│  └─ alibi: 0.95 (answered)",
        "├─ Belief MB = 0.7725",
        "│  └─ 0.675 + 0.3 × (1 − 0.675) = 0.7725",
        "├─ Disbelief MD = 0.76",
        "└─ cf = (MB − MD) / (1 − min(MB, MD)) = (0.7725 − 0.76) / (1 − 0.76) = 0.0521",
    ]


def test_memberships_minima_labels_and_because():
    text = """
        ask speed: number label "the speed" unit "km/h" term high = rise(80, 120)
        ask dry: yes/no label "the road is dry" "the road is wet"
        infer brake: yes/no label "you should brake"
        goal brake
        rule fast: if speed is very high and not dry then brake cf 0.9 because "Stopping takes longer." source "A manual"
    """
    shown = proof(text, "you should brake", speed="110 cf 0.8", dry=False)
    for line in [
        "rule fast gives 0.405 = min(0.45, 1) × cf 0.9",
        "Stopping takes longer.",
        "Source: A manual",
        "the speed is 110 km/h, with cf 0.8 (answered)",
        "in high, rise(80, 120), is 0.75; very high: 0.75 ^ 2 = 0.5625; × cf 0.8 = 0.45",
        "the road is wet (answered)",
    ]:
        assert line in shown


def test_a_rule_below_the_threshold_is_shown_as_ignored():
    text = "ask a: yes/no ask b: yes/no infer x: yes/no goal x rule p: if a then x rule q: if b then x cf 0.5"
    assert "Ignored: rule p, since its premise 0.15 does not pass the threshold 0.2" in proof(
        text, a=0.15, b=1
    )


@pytest.mark.parametrize(
    ("name", "answers", "subject", "lines"),
    [
        ("numbers", {"weight": 90, "height": 1.8}, "bmi", ["weight / height ^ 2 = 90 / 1.8 ^ 2 = 27.7778"]),
        (
            "numbers",
            {"age": 40, "renal-failure": 0},
            "dose",
            ["Assumed by default: dose is 500", "No rule applies"],
        ),
        ("scores", {"pulse": 115, "breathing": 26, "confused": 0}, "score", ["Sum = 2 + 3 = 5"]),
        ("scores", {"pulse": 115, "breathing": 14}, "risk", ["undecided", "all of them: 2 to 5"]),
        ("self-reference", {"a": 1}, "x", ["before the rules that read it, x: 0.5"]),
        ("self-reference", {"a": 1, "b": 1}, "colour is red", ["the rival blue makes this -0.9"]),
        ("edges", {"a": 1, "b": 1}, "clash", ["contradiction"]),
        ("defaults", {"feathers": 1, "swims": 1, "black-and-white": 1}, "flies", ["Blocked: rule birds-fly"]),
    ],
)
def test_each_method(name, answers, subject, lines, cases):
    shown = str(abduce.load(cases / "certainty" / f"{name}.kb").run(answers).how(subject))
    assert [line for line in lines if line not in shown] == []


def test_the_proof_as_data_is_flat_and_its_leaves_are_answers(cases):
    outcome = abduce.load(cases / "certainty" / "premises.kb").run({"p1": 0.6, "p2": 0.4, "p3": 0.3})
    nodes = json.loads(json.dumps(outcome.to_dict(how=True), allow_nan=False))["how"]
    assert [node["id"] for node in nodes] == list(range(len(nodes)))
    assert {node["kind"] for node in nodes if not node["children"]} == {"answer"}


def test_the_main_reason_starts_with_the_strongest_answer(cases):
    outcome = abduce.load(cases / "certainty" / "trial.kb").run({"fingerprints": 0.5, "motive": 1})
    reason = outcome.reason("guilty")
    assert reason.index("motive") < reason.index("fingerprints")


def test_where_all_is_certain_there_is_no_arithmetic_and_each_line_is_true():
    text = """
        ask wet: yes/no label "it is wet" "it is dry" ask age: number ask ill: yes/no
        infer fit: yes/no infer walk: yes/no goal walk
        rule young: if age < 60 or not ill then fit
        rule old: if age > 90 then not fit
        rule out: if fit and not wet then walk
        rule in: if wet then not walk
    """
    assert proof(text, wet=False, age=30, ill=True).splitlines() == [
        "walk",
        "├─ For: rule out",
        "│  ├─ fit",
        "│  │  └─ For: rule young",
        "│  │     └─ age is below 60 (answered 30)",
        "│  └─ it is dry (answered)",
        "└─ Did not apply: rule in and rule old",
    ]


@pytest.mark.parametrize("by", ["", "by first", "by sum", "by max"])
def test_a_table_shows_the_row_that_decided(by):
    rows = "\n".join(f"| {number} | {2 * number} |" for number in range(500))
    kb = abduce.loads(f"ask a: whole number infer b: number {by} goal b\ndecide b\n| a | b |\n{rows}\n")
    lines = str(kb.run({"a": 300}).how()).splitlines()
    assert len(lines) < 6
    assert "Row 301 of the table for b" in lines[1]
    assert "No row covers these answers." in str(kb.run({"a": -1}).how())
    assert len(str(kb.run({}).how()).splitlines()) < 13


def test_unnamed_rules_of_included_files_are_called_by_their_files(tmp_path):
    for name in "one", "two":
        (tmp_path / f"{name}.kb").write_text("\nrule: if a then x cf 0.5")
    main = tmp_path / "main.kb"
    main.write_text('ask a: yes/no infer x: yes/no goal x\ninclude "one.kb"\ninclude "two.kb"')
    how = abduce.load(main).run({"a": True}).how()
    assert "the rule at line 2 of one.kb" in str(how)
    assert "the rule at line 2 of two.kb" in str(how)
    assert [node["file"] for node in how.to_list() if "line" in node] == ["one.kb", "two.kb"]


def test_a_plot_is_data():
    kb = abduce.loads("""
        ask x: number 0 to 10 term high = rise(0, 10)
        infer y: number 0 to 2 term some = triangle(0, 1, 2) goal y
        rule: if x is high then y is some
    """)
    nodes = json.loads(json.dumps(kb.run({"x": 4}).how().to_list(), allow_nan=False))
    plot = next(node["plot"] for node in nodes if node.get("variable") == "x" and "plot" in node)
    assert (plot["low"], plot["high"], plot["mark"]["value"]) == (0, 10, 4)
    assert all(y == pytest.approx(x / 10) for x, y in plot["curves"][0]["points"])


def test_dates_are_worked_as_dates():
    text = "ask start: date ask end: date let stay = days(start, end) goal stay"
    assert "the days from 6 April 2024 to 9 April 2024 = 3" in proof(
        text, start="2024-04-06", end="2024-04-09"
    )


def test_a_centroid_is_worked_out_from_its_pieces():
    kb = abduce.loads("""
        ask a: yes/no infer y: number 0 to 10 by centroid term t = triangle(0, 4, 10) goal y
        rule: if a then y is t
    """)
    proof = str(kb.run({"a": 0.5}).how())
    for line in [
        "Corners of t, 0.5: (0, 0), (2, 0.5), (7, 0.5), (10, 0)",
        "From 0 to 2: area 0.5, centre 1.33333, moment 0.666667",
        "From 2 to 7: area 2.5, centre 4.5, moment 11.25",
        "From 7 to 10: area 0.75, centre 8, moment 6",
        "Moments / areas = 17.9167 / 3.75 = 4.77778",
    ]:
        assert line in proof


def test_a_chain_of_higher_order_shows_its_sums():
    kb = abduce.loads("""
        ask o: sequence of r, d let later = state(w, 2) goal later
        markov w over o start: r 0.5 from r: r 0.5 from d: r 0.5
            from r, r: r 0.7 from d, r: r 0.5 from r, d: r 0.4 from d, d: r 0.2
    """)
    assert "r: 0.7 × 0.7 + 0.3 × 0.4 = 0.61" in str(kb.run({"o": "r r"}).how())


def test_naive_bayes_shows_each_product_and_a_bar_means_given():
    kb = abduce.loads("""
        infer class: one of a, b ask words: sequence of x, y goal class
        table class: a 0.75, b 0.25 table words given class when a: x 0.5 when b: x 0.2
    """)
    proof = str(kb.run({"words": "x x"}).how())
    assert "a: 0.75 × 0.25 = 0.1875" in proof and "b: 0.25 × 0.04 = 0.01" in proof
    fever = abduce.load("fever").run({"cold": False})
    assert fever.find("P(flu | fever)").value == pytest.approx(0.08018 / 0.08828)


@pytest.mark.parametrize("seed", range(10))
def test_the_working_has_no_english_under_another_language(seed):
    kb = abduce.loads(f"language id\n{random_calculus(seed)}")
    case = dict.fromkeys("abcd", 0.8) | {"u": 3, "v": 6, "o": "p q p"}
    outcome = kb.run({name: answer for name, answer in case.items() if name in kb.model.variables})
    assert not re.findall(
        r"(?i)\b(?:the|of|is|and|for|with|rule|from|each|above)\b", f"{outcome.how()} {outcome.why()}"
    )
