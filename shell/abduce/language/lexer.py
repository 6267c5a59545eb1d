"""Highlighting for Pygments. The real parser says which words are keywords."""

from collections.abc import Iterator
from typing import Any

from lark import Token
from pygments import token as styles
from pygments.lexer import Lexer

from abduce.language.drafts import statements_in
from abduce.language.grids import cells_at, words_in
from abduce.language.parser import parse
from abduce.language.tokens import STATEMENTS, STRAY
from abduce.model.source import Source

_STYLES = {
    "NUMBER": styles.Number,
    "LITERAL": styles.Literal.Date,
    "STRING": styles.String,
    "COMMENT": styles.Comment.Single,
    STRAY: styles.Error,
    **dict.fromkeys(["COMMA", "COLON", "DOT", "LPAR", "RPAR", "LSQB", "RSQB"], styles.Punctuation),
}


class AbduceLexer(Lexer):
    name = "abduce"
    aliases = ["abduce", "kb"]  # noqa: RUF012 - Pygments declares these as lists.
    filenames = ["*.kb"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        parsed = parse(Source("<text>", text))
        tokens = [token for statement in statements_in(parsed) for token in statement] + parsed.comments
        position = 0
        for token in sorted(tokens, key=lambda token: token.start_pos or 0):
            start = token.start_pos or 0
            if start > position:
                yield position, styles.Whitespace, text[position:start]
            position = start + len(token)
            if token.type == "ROW":
                yield from _row(token)
                continue
            yield start, _style(token, text[position : position + 1]), str(token)
        if position < len(text):
            yield position, styles.Whitespace, text[position:]


def _row(row: Token) -> Iterator[tuple[int, Any, str]]:
    """The words of its cells. Bars and signs are punctuation."""
    start = done = row.start_pos or 0
    for word in (word for cell in cells_at(row) for word in words_in(*cell)):
        at = word.start_pos or 0
        yield done, styles.Punctuation, row[done - start : at - start]
        yield at, _style(word, ""), str(word)
        done = at + len(word)
    yield done, styles.Punctuation, row[done - start :]


def _style(token: Token, following: str) -> Any:
    if token.type in _STYLES:
        return _STYLES[token.type]
    if token.type == "NAME":
        return styles.Name.Function if following == "(" else styles.Name
    if not token.isalpha():
        return styles.Operator
    return styles.Keyword.Declaration if token.lower() in STATEMENTS else styles.Keyword
