"""The rule book has everything that decides a result, so any change of meaning changes its words."""

import html
import random
import re

import pytest

import abduce
from abduce.api.files import bundled
from abduce.authoring.book.page import book_html
from abduce.language.tokens import tokenize
from random_calculi import random_calculus
from random_kbs import random_kb

SWAPS = [
    {"and", "or"},
    {"<", "<=", ">", ">="},
    {"+", "-", "*", "/"},
    {"some", "every"},
    {"min", "max", "sum", "first"},
    {"unless", "assuming"},
    {"known", "unknown"},
    {"very", "somewhat"},
    {"yes", "no"},
    {"ask", "infer"},
    {"centroid", "bisector"},
    {"rise", "fall"},
]


def words_of(kb):
    page = book_html(kb.model)
    body = re.sub(r"(?s)<svg.*?</svg>", "", page[page.index("<main>") : page.index("</main>")])
    return html.unescape(re.sub(r"<[^>]+>", " ", body))


def meaning_of(kb):
    """The model as data, without where things stand in the file."""
    model = kb.model
    rules = [(rule.conditions, bool(rule.unless), rule.conclusions) for rule in model.rules]
    variables = [
        (
            each.role,
            each.low,
            each.high,
            each.default,
            each.by,
            each.prior,
            each.terms,
            each.formula,
            each.decimals,
        )
        for each in model.variables.values()
    ]
    tables = [(each.rows, each.otherwise, each.strengths, each.leak) for each in model.tables]
    markovs = [(each.prior, each.start, each.transitions, each.emissions) for each in model.markovs.values()]
    return rules, variables, tables, markovs, model.threshold, model.goals


def mutated(text, rng):
    token = rng.choice([each for each in tokenize(text) if each.type not in ("COMMENT", "STRING")])
    if token.type == "ROW":
        new = re.sub(r"\d(?=\D*$)", lambda digit: str(9 - int(digit[0])), token)
    elif token.type == "NUMBER":
        new = f"{token}001" if "." in token else f"{token}.001"
    elif token == "not":
        new = ""
    else:
        new = rng.choice(sorted(next((each for each in SWAPS if token in each), {f"not {token}"})))
    return text[: token.start_pos] + new + text[token.start_pos + len(token) :]


@pytest.mark.parametrize("subject", [*bundled(), *range(20)])
def test_any_change_of_meaning_changes_the_book(subject):
    if isinstance(subject, int):
        text = random_kb(subject).text if subject % 2 else random_calculus(subject // 2)
    else:
        text = bundled()[subject].read_text(encoding="utf-8").partition("\ntest ")[0]
    kb, rng, changed = abduce.loads(text), random.Random(subject), 0
    words, meaning = words_of(kb), meaning_of(kb)
    for _ in range(200):
        try:
            other = abduce.loads(mutant := mutated(text, rng))
        except abduce.LoadError:
            continue
        if meaning_of(other) != meaning:
            lines = [
                pair
                for pair in zip(text.splitlines(), mutant.splitlines(), strict=True)
                if pair[0] != pair[1]
            ]
            assert words_of(other) != words, lines
            if (changed := changed + 1) == 8:
                break
    assert changed


def test_it_says_what_was_written_and_leaves_out_no_row():
    rows = "".join(f"| {size} | {2 * size} |\n" for size in range(700))
    kb = abduce.loads(f"""
        context child ask age of child: number ask size: number infer fee: number
        let young = some child (age < 5) goal young goal fee if young
        require size >= 0 "No negative <sizes>."
        decide fee
        | size | fee |\n{rows}""")
    words = " ".join(words_of(kb).split())
    for said in (
        "for some child, age is below 5",
        "a goal only if young",
        "size is at least 0",
        "700 699 1398",
    ):
        assert said in words
    assert "<sizes>" not in book_html(kb.model)


def test_rules_are_grouped_by_the_value_that_they_conclude():
    page = book_html(abduce.load("car").model)
    assert page.index("For: the fault is a flat battery") < page.index("Against: the fault is a flat battery")
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))


def test_the_command_replaces_only_a_page_of_its_own(cli, tmp_path):
    page = tmp_path / "book.html"
    assert [cli("book", "rain", "-o", page).status for _ in "12"] == [0, 0]
    assert "storm-front" in page.read_text(encoding="utf-8")
    page.write_text("mine")
    assert "--force" in cli("book", "rain", "-o", page).err
    assert page.read_text() == "mine"
