import random

import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, Number, String

from abduce.language.lexer import AbduceLexer
from mutations import SAMPLES, damaged


def words(text, kind):
    return [word for each, word in AbduceLexer().get_tokens(text) if each in kind]


def test_pygments_finds_it():
    assert type(get_lexer_by_name("kb")) is type(get_lexer_for_filename("rain.kb")) is AbduceLexer


def test_a_keyword_is_one_only_where_the_grammar_takes_it():
    text = 'ask test: one of no, goal "if?" # then\nrule: IF test is goal and abs(android) > 70% then start'
    assert words(text, Keyword) == ["ask", "one", "of", "rule", "IF", "is", "and", "then"]
    assert words(text, Name) == ["test", "no", "goal", "test", "goal", "abs", "android", "start"]
    assert [words(text, kind) for kind in (String, Comment, Number)] == [['"if?"'], ["# then"], ["70%"]]


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("    if unit is no and not start", ["if", "is", "and", "not"]),
        ("then x is one of a, b cf 0.5", ["then", "is", "one", "of", "cf"]),
        ("rule: if a & b then c", ["rule", "if", "then"]),
        ("goal ?\n" * 60 + "ask a: yes/no", ["goal"] * 60 + ["ask", "yes", "no"]),
    ],
)
def test_excerpts_and_mistakes(text, keywords):
    assert words(text, Keyword) == keywords


def test_only_what_is_stray_is_an_error():
    assert words("rule: if a & b then c", Error) == ["&"]


@pytest.mark.parametrize("path", SAMPLES[::4], ids=lambda path: path.stem)
def test_no_character_is_lost(path):
    text = damaged(path.read_text("utf-8"), random.Random(2))
    assert "".join(word for _, _, word in AbduceLexer().get_tokens_unprocessed(text)) == text


def test_the_words_of_an_interview_are_keywords_only_in_their_places():
    text = 'ask page: text required let x = count other pet (this kg) say "a" for each pet page "T" page'
    assert words(text, Name) == ["page", "x", "pet", "kg", "pet", "page"]
    assert words(text, Keyword.Declaration) == ["ask", "let", "page"]
