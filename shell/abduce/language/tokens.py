"""The grammar, and a text as its tokens."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from io import BytesIO
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Lark, Token, Tree
from lark import __version__ as lark_version

from abduce.cache import digest, fetch, keep
from abduce.errors import Problem
from abduce.model.functions import WORDED_TESTS
from abduce.model.source import Source
from abduce.model.types.registry import TYPES

MAX_PROBLEMS = 50


STATEMENTS = frozenset(
    {"title", "threshold", "include", "context", "ask", "infer", "let", "goal", "rule"}
    | {"table", "joint", "markov", "test", "language", "require", "decide"}
    | {"page", "document", "offer", "scale"}
)
# Those that declare a variable, and can have options.
DECLARATIONS = ("context", "ask", "infer", "let", "document")
# The keywords that begin an option, as terminals.
OPTIONS = frozenset(
    {"LABEL", "HELP", "UNIT", "DECIMALS", "VALUE", "SAY", "ALERT", "DEFAULT", "TERM", "BY", "OPERATOR"}
    | {"BECAUSE", "SOURCE", "REQUIRED", "WAS"}
)
# A name after one of these is a context, so a bracket after it is no call.
BEFORE_CONTEXT = frozenset({"AGGREGATE", "OTHER", "EARLIER", "EACH"})


# The keywords that are a whole type, and those that begin a test of a text.
_LONGEST_EVENT = 400
TYPE_WORDS = frozenset(each.word for each in TYPES.values() if each.is_moment or each.is_text)
TEST_WORDS = frozenset(test.split()[0] for test in WORDED_TESTS)

# The kinds of token that the grammar has no place for.
STRAY, END = "STRAY", "$END"


SPLIT_NUMBER = re.compile(r"\b[1-9]\d{0,2}(?:,\d{3}){0,5},0\d\d\b")


class Grammar(NamedTuple):
    lark: Lark
    scan: Callable[[str], Any]
    # The terminal of each keyword and punctuation mark.
    terminals: dict[str, str]


@cache
def grammar() -> Grammar:
    lark = _parser()
    patterns = {terminal.name: terminal.pattern for terminal in lark.terminals}
    terminals = {pattern.value: name for name, pattern in patterns.items() if pattern.type == "str"}
    for kind in "AGGREGATE", "PERIOD":
        terminals |= dict.fromkeys(patterns[kind].value.split("|"), kind)
    kinds = ["NAME", "LITERAL", "NUMBER", "STRING", "COMMENT", "COMPARISON", "MINUS"]
    tokens = "|".join(f"(?P<{kind}>{patterns[kind].value})" for kind in kinds)
    spaces = f"{patterns['SPACE'].value}*+"
    row = rf"(?:\A|[^\S\n]*+\n){spaces}(?P<ROW>{patterns['ROW'].value})"
    scanner = re.compile(rf"{row}|{spaces}(?:{tokens}|(?P<{STRAY}>\w[\w.]*|.)|\Z)")
    return Grammar(lark, scanner.finditer, terminals)


def _parser() -> Lark:
    text = files("abduce.grammar").joinpath("kb.lark").read_text(encoding="utf-8")
    key = digest(text, lark_version, sys.version)
    if tables := fetch(key):
        return Lark.load(BytesIO(tables))
    lark, saved = Lark(text, parser="lalr", lexer="basic"), BytesIO()
    lark.save(saved)
    keep(key, saved.getvalue())
    return lark


class _Token(Token):
    """Has only a type and a start. Lark's own constructor would take a quarter of the time of a load."""

    __slots__ = ()
    __eq__ = str.__eq__
    __hash__ = str.__hash__

    @property
    def value(self) -> str:
        return self[:]


def tokenize(text: str) -> list[Token]:
    """All tokens, comments included. Every word is a NAME until `parse` finds it to be a keyword."""
    _, scan, terminals = grammar()
    tokens: list[Token] = []
    new = str.__new__
    for match in scan(text):
        # Groups are found faster by number than by name.
        if group := match.lastindex:
            tokens.append(token := new(_Token, match[group]))
            kind = match.lastgroup
            token.type = terminals.get(token, kind) if kind == STRAY else kind
            token.start_pos = match.start(group)
            if kind == "LITERAL" and ":" in token and _ends_a_heading(tokens, text):
                tokens[-1:] = _parts_of(token)
            elif kind == STRAY and token == "|" and _is_in_a_probability(tokens):
                token.type = "GIVEN"
    return tokens


def is_among_siblings(tokens: list[Token], index: int) -> bool:
    """Whether a token is inside the brackets of an `other` or an `earlier`."""
    depth = 0
    for at in range(index - 1, 2, -1):
        if tokens[at].type.lower() in STATEMENTS:
            break
        depth += (tokens[at] == ")") - (tokens[at] == "(")
        if depth < 0 and any(each.type in ("OTHER", "EARLIER") for each in tokens[at - 3 : at]):
            return True
        depth = max(0, depth)
    return False


def _is_in_a_probability(tokens: list[Token]) -> bool:
    """Whether the bracket that is open is that of `P(A | B)`."""
    depth = 0
    for at in range(len(tokens) - 1, max(0, len(tokens) - _LONGEST_EVENT), -1):
        depth += (tokens[at] == ")") - (tokens[at] == "(")
        if depth < 0:
            return tokens[at - 1].lower() in ("p", "probability", "confirmation")
    return False


def _ends_a_heading(tokens: list[Token], text: str) -> bool:
    """Whether the last token's colon is that of a row of probabilities, as in `when 1, 2:25 0.5`.

    No operand can follow the word that begins such a row, so the two are never mistaken.
    """
    before = (token for token in reversed(tokens) if token.type not in ("COMMENT", "MINUS", "PLUS"))
    last = next(before)
    while (token := next(before, last)) == ",":
        next(before, None)
    return token.lower() in ("when", "from", "in") and not text.startswith((":", ","), _end_of(last))


def _end_of(token: Token) -> int:
    return (token.start_pos or 0) + len(token)


def _parts_of(time: Token) -> list[Token]:
    (first, colon, second), start = time.partition(":"), time.start_pos or 0
    kinds = [("NUMBER", first, 0), ("COLON", colon, len(first)), ("NUMBER", second, len(first) + 1)]
    return [Token(kind, text, start + offset) for kind, text, offset in kinds]


@dataclass
class Parsed:
    source: Source
    statements: list[Tree[Token]]
    # Without comments. Keywords have their own types here.
    tokens: list[Token]
    comments: list[Token]
    problems: list[Problem]
    # The tokens of each statement that could not be parsed.
    broken: list[list[Token]]

    def starts_its_line(self, index: int) -> bool:
        return (
            not index
            or "\n" in self.source.text[_end_of(self.tokens[index - 1]) : self.tokens[index].start_pos]
        )

    @cached_property
    def contexts(self) -> set[str]:
        """The names of those that it declares, in lower case."""
        return {name.lower() for word, name in pairwise(self.tokens) if word.lower() == "context"}
