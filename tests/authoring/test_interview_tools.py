"""What `fmt`, `check`, `diff`, the book and the graph make of pages, lists, advice and documents."""

import html
import json
import re
from pathlib import Path

import pytest

import abduce
from abduce.authoring.book.page import book_html
from abduce.authoring.formatter import format_text
from abduce.authoring.lint.findings import findings_in
from abduce.model.source import Source

CASES = Path(__file__).parents[1] / "cases" / "interviews"
HOUSEHOLD = (CASES / "household.kb").read_text("utf-8")
HIDDEN = re.compile(r"\.say\.|this\.\w|\.applies")
LAID_OUT = """\
scale "quite sure of it" 1, "sure" 0.8, "fairly sure" 3/5, "a little" 0.4,
    "not at all" -1

offer reasons, why-not

context child in house 1 to 6 named by name
    "What are the names of all the children who live there?"
    was kid

ask age of child: whole number "How old is {child}?"
    required
    because "It sets the rate."
    source "Section 2"
ask colour: one of red, green
    say red "Red." if sum child (age) - 1 > 3 / 4 and colour is one of red
    default red cf 1/2
let eldest of child = not some other child (age > this age)
    and not some earlier the child (age = this age)
    say "A long paragraph of advice about {child}, which goes on and on."
        for each child if age > 3

page "Your home and the people who live in it"
    "Give monthly amounts, in pounds and pence."
    age, name

document letter "A letter" if age - 1 > 3
    say "Dear Sir,"
"""


def test_the_layout():
    assert format_text(" ".join(LAID_OUT.split()).replace("child (", "child(")) == LAID_OUT


def found_in(text):
    return [(each.code, each.problem.message) for each in findings_in(Source.of(text, "it.kb"))]


@pytest.mark.parametrize("name", ["household", "values", "weights"])
def test_the_examples_check_clean(name):
    assert found_in((CASES / f"{name}.kb").read_text("utf-8")) == []


@pytest.mark.parametrize(
    "text",
    [
        'ask who: text ask a: yes/no page "About {who}" a goal a',
        'ask b: yes/no ask a: yes/no say "So." if b goal a',
        'ask b: text ask a: yes/no goal a document note "Note" say "{b}" page "Name" b',
        "context pet named by name ask name of pet: text let pets = count pet goal pets",
        'context pet page "Pets" pet ask a: yes/no say "Feed {pet}." for each pet goal a',
        "context pet ask kg of pet: number ask age of pet: number let big of pet = some other pet (kg < this age) goal big",
    ],
)
def test_what_counts_as_a_use(text):
    assert found_in(text) == []


def test_a_page_does_not_ask_what_only_a_test_needs():
    text = 'ask a: yes/no ask t: number let big = t > 9 page "Size" t goal a test "t" given t = 10 expect big'
    assert found_in(text) == [
        ("unused", "`t` is on the page “Size”, but nothing can need it, so it is never asked")
    ]


def test_a_warning_spells_this_as_the_author_did():
    text = 'context pet ask age of pet: number unit "years" ask kg of pet: number unit "kg" goal odd '
    text += "let odd of pet = some other pet (age > this kg)"
    assert found_in(text) == [
        ("units", "`age` is in years and `this kg` is in kg, but they are compared here")
    ]


@pytest.fixture
def diff(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(old, new, cases=""):
        file = "case.json" if cases.startswith("{") else "cases.csv"
        for name, text in {"old.kb": old, "new.kb": new, file: cases}.items():
            Path(name).write_text(text, "utf-8")
        arguments = ["diff", "old.kb", "new.kb", *[file] * bool(cases)]
        shown, done = cli(*arguments), cli(*arguments, "--json")
        assert not HIDDEN.search(shown.out + shown.err + done.out)
        return done.status, json.loads(done.out), shown.out

    return run


@pytest.mark.parametrize(
    ("was", "now", "status", "what", "old", "new"),
    [
        ('page "Your income" income', "", 0, 'the page "Your income"', "income", ""),
        ("age, at-school", "at-school, age", 0, 'the page "About {child}"', "age, at-school", "at-school, age"),
        (
            '"Your income" income\npage "Your children" child',
            '"Your children" child page "Your income" income',
            0,
            "the order of the pages",
            '"Your income", "Your children", "About {child}"',
            '"Your children", "Your income", "About {child}"',
        ),
        ("goal qualifies", "goal qualifies offer none", 1, "what the results offer", "reasons, working, why-not, changes", "none"),
        ("goal qualifies", 'goal qualifies scale "sure" 0.9', 1, "the scale", "", '"sure" 0.9'),
        (" required", "", 1, "`required` on age", "required", ""),
        ("1 to 6", "1 to 8", 1, "the number of instances of child", "1 to 6", "1 to 8"),
        (" named by name", "", 1, "what names each child", "name", ""),
        ('help"\n', 'help" source "Rule 4"\n', 0, "the source of help", "", '"Rule 4"'),
        ("A letter to", "A note to", 1, "the title of the document letter", '"A letter to the school"', '"A note to the school"'),
        ("To {school}", "Dear {school}", 1, "the text of the document letter", 'say "To {school}:"', 'say "Dear {school}:"'),
        ('say "- ', 'say "Hello." if qualifies say "- ', 1, "the advice on help", "", 'say "Hello." if qualifies'),
    ],
)  # fmt: skip
def test_diff_puts_each_change_in_words(was, now, status, what, old, new, diff):
    found, report, _ = diff(HOUSEHOLD, HOUSEHOLD.replace(was, now, 1))
    assert [(each["what"], each["old"], each["new"]) for each in report["other"]] == [(what, old, new)]
    assert (found, report.get("unexplained")) == (status, None)


PAY = """
ask wage: number
let taxed = wage > 100
let pay = (if wage > 10 then wage * 2 else 0) + count(wage > 5, taxed)
    say "It is taxed." if taxed
goal pay
"""


def test_diff_finds_advice_that_is_no_longer_said(diff):
    old = PAY.replace("5, taxed", "5")
    new = old.replace("> 100", "> 200").replace("    say", '    say "Hello." if wage > 0 say')
    status, report, shown = diff(old, new, "wage\n50\n150\n250\n")
    keys = "case", "goal", "advice", "old", "new", "rules"
    assert [[each[key] for key in keys] for each in report["changed"]] == [
        [2, "pay", "“It is taxed.”", True, False, ["taxed"]]
    ]
    assert status == 1
    assert "said → not said" in shown


def test_diff_blames_the_condition_of_a_document(diff):
    old = PAY + 'document note "Note" if wage > 1 say "Hello."'
    _, _, shown = diff(old, old.replace("wage > 1 say", "wage > 2 say"), "wage\n2\n3\n")
    assert "1 of 2 cases changed" in shown
    assert "changed: the condition of the document note" in shown


def test_a_rename_changes_no_result(diff):
    new = PAY.replace("wage", "salary").replace("number", "number was wage")
    status, report, _ = diff(PAY, new)
    assert (status, report["cases"], report["changed"]) == (0, 0, [])
    assert [(each["what"], each["new"]) for each in report["other"]] == [("the question wage", "salary")]


@pytest.mark.parametrize("cases", ["salary\n150\n", '{"wage": 150}', '{"salary": 150}'])
def test_cases_carry_over_a_rename(cases, diff):
    new = PAY.replace("wage", "salary").replace("number", "number was wage").replace("> 100", "> 200")
    _, report, _ = diff(PAY, new, cases)
    # 150 × 2, and one for each of the two conditions that holds.
    assert [[each[key] for key in ("old", "new", "rules")] for each in report["changed"]] == [
        [302, 301, ["taxed"]]
    ]


def test_a_context_and_what_this_reads_can_be_renamed(diff):
    new = re.sub(r"\bage\b", "years", re.sub(r"(?<!eldest )\bchild\b", "kid", HOUSEHOLD))
    status, report, _ = diff(
        HOUSEHOLD, new.replace("required", "required was age").replace('called?"', 'called?" was child')
    )
    assert (status, report["cases"]) == (0, 0)
    assert [(each["old"], each["new"]) for each in report["other"]] == [("child", "kid"), ("age", "years")]


def test_diff_tries_only_numbers_of_instances_that_are_allowed(diff):
    old = "context pet 4 to 5 ask kg of pet: number let load = sum pet (kg) goal load"
    _, report, _ = diff(old, old.replace("(kg)", "(kg) + 1"))
    assert {each["case"]["pet"] for each in report["changed"]} == {"4"}


def test_the_book_says_when_advice_is_given():
    text = HOUSEHOLD.replace("required", "required was years") + 'scale "sure" 0.9 offer reasons'
    page = book_html(abduce.loads(text).model)
    words = " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())
    expected = [
        "No result: Please ring us.",
        "Any result, for each child, only if share is above £0.00: - [name]: £[share]",
        "A letter to the school letter: document It is offered if you qualify.",
        "Its text To [school]:",
        "About {child} There is one for each child. age at-school",
        "Each is named by: name It is a whole number from 1 to 6.",
        "A consultation does not take “unknown” for an answer. Its earlier names: years",
        "“The eldest child gets £30 and each other £20, while at school.”",
        "The words for certainty are: “sure” 0.9",
        "the results offer only: reasons",
    ]
    assert [each for each in expected if each not in words] == []
    assert not HIDDEN.search(words)


def test_the_graph_has_documents_and_the_conditions_of_advice(cli):
    lines = cli("graph", CASES / "household.kb").out.splitlines()
    assert "├─ says for each child if: share is above £0.00" in lines
    assert "letter (a document) if you qualify" in lines
    assert lines[-3:-1] == ["└─ shows: school, help", "   ├─ school (asked)"]
    assert not HIDDEN.search("".join(lines))
