"""The statements of text that may be half typed, or a mere excerpt, as tokens."""

from itertools import pairwise

from lark import Token

from abduce.language.tokens import MAX_PROBLEMS, STATEMENTS, TYPE_WORDS, Parsed, grammar
from abduce.language.writing import RESERVED_VALUES

_STARTS = frozenset(word.upper() for word in STATEMENTS)
# Keywords that are more often names, unless one of these follows.
_ONLY_BEFORE = {
    "yes": "/",
    "one": "of",
    "any": "of",
    "sequence": "of",
    "at": "least",
    "start": ":",
    "for": "each",
    "named": "by",
}
_MOSTLY_NAMES = ("today", "with", "this", "other", "earlier")
_BEFORE_NAMES = _STARTS | {
    "IS",
    "COMMA",
    "DOT",
    "SAY",
    "ALERT",
    "VALUE",
    "DEFAULT",
    "TERM",
    "BY",
    "WHEN",
    "FROM",
    "IN",
}


def statements_in(parsed: Parsed) -> list[list[Token]]:
    """Where the parser gave up, this guesses which words are keywords, and sets their types."""
    tokens = parsed.tokens
    unread = list(parsed.broken)
    if len(parsed.problems) >= MAX_PROBLEMS:
        last = unread[-1][-1].start_pos or 0
        unread.append([token for token in tokens if (token.start_pos or 0) > last])
    for statement in unread:
        for index, token in enumerate(statement):
            if token.type == "NAME" and _looks_like_keyword(statement, index, parsed.source.text):
                token.type = grammar().terminals[token.lower()]
    broken = {statement[0].start_pos for statement in parsed.broken}
    starts = [i for i, token in enumerate(tokens) if token.type in _STARTS or token.start_pos in broken]
    return [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]


def _looks_like_keyword(statement: list[Token], index: int, text: str) -> bool:
    word = statement[index].lower()
    before = statement[index - 1].type if index else ""
    after = "".join(statement[index + 1 : index + 2]).lower()
    if word in _ONLY_BEFORE:
        return after == _ONLY_BEFORE[word]
    if word in RESERVED_VALUES or word in ("and", "or", "then"):
        return True
    if word in TYPE_WORDS:
        return before == "COLON"
    if word in _MOSTLY_NAMES or grammar().terminals.get(word) == "PERIOD":
        return False
    if word == "no":
        return before == "SLASH"
    if word in STATEMENTS:
        return not index or text[(statement[index].start_pos or 0) - 1] == "\n"
    return word in grammar().terminals and before not in _BEFORE_NAMES and after not in ("is", "=")
