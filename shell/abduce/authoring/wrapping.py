"""Puts the words of a clause on lines: where spaces go, and where a long line breaks."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from lark import Token

from abduce.language.tokens import BEFORE_CONTEXT, DECLARATIONS, OPTIONS, TEST_WORDS, TYPE_WORDS

WIDTH = 80
INDENT = 4


class Break(IntEnum):
    """The places where a line may break, best first."""

    TEXT = 0
    LIST = 1
    ARGUMENT = 2
    ELSE = 3
    THEN = 4
    OR = 5
    AND = 6
    VALUE = 7
    COMPARISON = 8
    SUM = 9
    PRODUCT = 10


# Any break inside brackets is worse than all outside them. Deeper than this, indents would fill the line.
_LEVEL, _DEEPEST = len(Break), 5
_NEVER = _LEVEL * (_DEEPEST + 1)
_BEFORE = {
    "ELSE": Break.ELSE,
    "THEN": Break.THEN,
    "OR": Break.OR,
    "AND": Break.AND,
    **dict.fromkeys(["COMPARISON", *map(str.upper, TEST_WORDS)], Break.COMPARISON),
    "PLUS": Break.SUM,
    "MINUS": Break.SUM,
    "STAR": Break.PRODUCT,
    "SLASH": Break.PRODUCT,
    **dict.fromkeys(["BY", "HIDDEN", "PRIOR", "LEAK", "ALSO", "FOR"], Break.TEXT),
}
_OPERAND_ENDS = frozenset({"NAME", "NUMBER", "LITERAL", "PERIOD", "STRING", "RPAR", "RSQB"})
_TIGHT_BEFORE = frozenset({"COMMA", "COLON", "RPAR", "RSQB", "DOT"})
_TIGHT_AFTER = frozenset({"LPAR", "LSQB", "DOT"})
_WITH_ARITHMETIC = frozenset({"LET", "RULE", "TEST", "GOAL", "REQUIRE"})
# In these, an `if` outside brackets comes last in its clause.
_WITH_TRAILING_IF = frozenset({"GOAL", *map(str.upper, DECLARATIONS)})
# What a question, a label or a piece of advice can follow.
_BEFORE_TEXT = frozenset({"NAME", "NUMBER", "LITERAL", "STRING", "NO", "TODAY", *map(str.upper, TYPE_WORDS)})
_BARE_QUOTE = re.compile(r'(?:[^"\\]|\\.)*+"')


class Word(NamedTuple):
    # With the space before it, if it takes one.
    text: str
    # How good a place it is to start a line: a `Break`, plus a `_LEVEL` for each open bracket.
    rank: int


def words_of(statement: list[Token]) -> list[Word]:
    """One word for each token."""
    kinds = [token.type for token in statement]
    has_arithmetic = kinds[0] in _WITH_ARITHMETIC
    words = [Word(statement[0].lower(), _NEVER)]
    # For each open bracket, and outside all: what a comma there separates.
    commas = [Break.VALUE]
    in_between = is_tight = False
    last = len(kinds) - 1
    for index in range(1, len(statement)):
        kind, previous, place = kinds[index], kinds[index - 1], _BEFORE.get(kinds[index])
        tight, is_tight = is_tight or kind in _TIGHT_BEFORE, kind in _TIGHT_AFTER
        is_trailing_if = kind == "IF" and len(commas) == 1 and kinds[0] in _WITH_TRAILING_IF
        if is_trailing_if or kind in OPTIONS:
            has_arithmetic = is_trailing_if or kinds[0] in _WITH_ARITHMETIC
        if kind in ("MINUS", "PLUS") and not (has_arithmetic and previous in _OPERAND_ENDS):
            place, is_tight = None, True
        elif kind == "SLASH" and (not has_arithmetic or _is_degree(kinds, index - 1)):
            place, tight, is_tight = None, True, True
        elif kind in ("LPAR", "LSQB") and previous == "NAME":
            tight = not _is_context(kinds, index - 1)
        elif kind == "BETWEEN" or (kind == "AND" and in_between):
            place, in_between = None, kind == "BETWEEN"
        if previous == "COMMA":
            place = commas[-1]
        elif previous == "OF" and kinds[index - 2] in ("ONE", "ANY", "SEQUENCE") and kind != "LPAR":
            place, commas[-1] = None if has_arithmetic else Break.LIST, Break.VALUE
        elif previous == "NAMED":
            place = None
        elif is_trailing_if:
            # `for each x if …` stays together while it fits.
            place = Break.LIST if kinds[index - 2] == "EACH" else Break.TEXT
        elif (
            (kind == "STRING" and previous in _BEFORE_TEXT and not has_arithmetic)
            or (kinds[0], previous) == ("PAGE", "STRING")
            or (kinds[0], index) == ("REQUIRE", last)
        ):
            place = Break.TEXT
        # Text that runs over lines ends only at a quote with a space after it.
        space = "" if tight and "\n" not in statement[index - 1] else " "
        rank = _NEVER if place is None else min(_NEVER, place + _LEVEL * (len(commas) - 1))
        words.append(Word(space + _spelling(statement[index]), rank))
        if kind in ("LPAR", "LSQB"):
            commas.append(Break.ARGUMENT if kind == "LPAR" else Break.VALUE)
        elif kind in ("RPAR", "RSQB"):
            commas.pop()
    return words


def _is_degree(kinds: list[str], index: int) -> bool:
    keyword = kinds[index - 1 - (kinds[index - 1] in ("MINUS", "PLUS"))]
    return kinds[index] == "NUMBER" and keyword in ("CF", "LS", "LN")


def _is_context(kinds: list[str], index: int) -> bool:
    return kinds[index - 1 - (kinds[index - 1] == "THE")] in BEFORE_CONTEXT


def _spelling(token: Token) -> str:
    if token.type == "STRING":
        # Quotes that do not match could pair with others, once those are on the same line.
        return str(token) if _BARE_QUOTE.match(token[1:-1]) else f'"{token[1:-1]}"'
    return str(token) if token.type in ("NAME", "NUMBER", "ROW") else token.lower()


def joined(words: list[Word]) -> str:
    return "".join([word.text for word in words]).lstrip()


def fits(line: str, indent: int = 0) -> bool:
    return indent + len(line) <= WIDTH and "\n" not in line


def wrap(words: list[Word], indent: int, hang: int, packed: bool = False) -> Iterator[str]:
    """The first line is at `indent` and the others at `hang`.

    Lists fill their lines. Conditions get a line each, unless they are `packed`.
    """
    line = joined(words)
    best = _NEVER if fits(line, indent) else min((word.rank for word in words[1:]), default=_NEVER)
    if best == _NEVER:
        # In a string, a line break and the spaces round it are read as one space.
        yield " " * indent + re.sub(r"\n\s*", "\n" + " " * hang, line)
        return
    place = best % _LEVEL
    cuts = [0, *(index for index in range(1, len(words)) if words[index].rank == best), len(words)]
    parts = [words[start:end] for start, end in pairwise(cuts)]
    if place > Break.AND or place == Break.ARGUMENT or (packed and place == Break.AND):
        parts = _filled(parts, indent, hang)
    deeper = hang if place <= Break.LIST else hang + INDENT
    for index, part in enumerate(parts):
        yield from wrap(part, hang if index else indent, deeper)


def _filled(parts: list[list[Word]], indent: int, hang: int) -> list[list[Word]]:
    lines, room = [parts[0]], WIDTH - indent - len(joined(parts[0]))
    for part in parts[1:]:
        text = joined(part)
        if len(text) < room and "\n" not in text and not any("\n" in word.text for word in lines[-1]):
            lines[-1] += part
            room -= len(text) + 1
        else:
            lines.append(part)
            room = WIDTH - hang - len(text)
    return lines
