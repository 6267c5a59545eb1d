"""Marks what a translation has left in another language, so that a screen reader changes its voice.

Texts are woven into sentences long before they reach a page, so they are looked for in the finished HTML.
"""

import re
import unicodedata
from functools import lru_cache

from abduce.views.html.markup import text
from abduce.wording.language import Language

# What is filled in, and the marks of Markdown, which part a text into the pieces that a page has whole.
_BETWEEN_PIECES = re.compile(r"\{[^{}]*\}|\]\([^)]*\)|[*`\[\]]|(?:^|\n)\s*(?:#+ |[-+] |\d+[.)] )?")
_PIECE = re.compile(r"\w(?:.*\w)?[.?!]?")
# These elements can hold no `span`.
_PASSED_OVER = r"<(title|style|script|option|textarea|svg)\b.*?</\1>"
_RUN_OF_TEXT = re.compile(rf"{_PASSED_OVER}|((?:[^<]+|</?(?:strong|em|code)>)+)|<[^>]*>", re.DOTALL)
_WORD = re.compile(r"<[^>]*>|&#?\w+;|\w+")


def attributes(language: Language) -> str:
    direction = language.direction
    return f'lang="{text(language.tag)}"' + f' dir="{direction}"' * (direction == "rtl")


def with_tongues(html: str, language: Language) -> str:
    if not language.tongues:
        return html
    pieces = _pieces(language.tongues)
    return _RUN_OF_TEXT.sub(lambda part: _marked(part[0], pieces, language) if part[2] else part[0], html)


@lru_cache(maxsize=16)
def _pieces(tongues: frozenset[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    """By their first words, the longest first. Of two that are the same, the translated one comes first."""
    index: dict[str, list[tuple[str, str]]] = {}
    for words, tag in tongues:
        parts = _BETWEEN_PIECES.split(words)
        for piece in (text(found[0]) for found in map(_PIECE.search, parts) if found):
            # A short word from between two arguments could be in any language.
            if (len(piece) > 3 or len(parts) <= 2) and (first := _WORD.match(piece)):
                index.setdefault(first[0].lower(), []).append((piece, tag))
    return {word: sorted(found, key=lambda each: (-len(each[0]), each[1])) for word, found in index.items()}


def _marked(words: str, pieces: dict[str, list[tuple[str, str]]], language: Language) -> str:
    parts, done = [], 0
    for word in _WORD.finditer(words):
        start = word.start()
        for piece, tag in pieces.get(word[0].lower(), ()) if start >= done else ():
            end = start + len(piece)
            # Its first letter may have been made a capital.
            if words.startswith(piece[1:], start + 1) and not words[end : end + 1].isalnum():
                found = words[start:end]
                parts += [words[done:start], f'<span lang="{text(tag)}">{found}</span>' if tag else found]
                done = end
                break
    marked = "".join(parts) + words[done:]
    return marked if marked == words else _turned(marked, language)


def _turned(run: str, language: Language) -> str:
    """A line that is wholly in a script of the other direction would have its full stop at its start."""
    kinds = set(map(unicodedata.bidirectional, re.sub(r"<[^>]*>|&#?\w+;", "", run)))
    directions = {"ltr" if kind == "L" else "rtl" for kind in kinds & {"L", "R", "AL"}}
    if language.direction in directions or not directions or run.count("<") != 2 * run.count("</"):
        return run
    return f'<span dir="{directions.pop()}">{run}</span>'
