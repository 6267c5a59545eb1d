"""Parses FEEL. Its names may hold spaces and operators, so they can only be found by knowing them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput

from abduce.authoring.importers.dmn.document import Refused

Syntax = Tree[Token]
_NAMES_WITH_KEYWORDS = ("date and time", "years and months duration")
# In a name that the model does not declare, these show that it is syntax which was not understood.
_KEYWORDS = re.compile(
    r"^(for|some|every|function|new|empty) |\?|\binstance of\b|\b(return|satisfies|not|and|or|in|between|if"
    r"|then|else|true|false|null|is|mod|div|eq|ne|lt|le|gt|ge|contains|matches)\b",
    re.IGNORECASE,
)
# Flowable quotes listed values that have their quotes already.
_QUOTED_TWICE = re.compile(r'""[^",][^"]*""(\s*,\s*""[^"]+"")*')
_OPAQUE = r'"(?:[^"\\]|\\.)*"|\'[^\'"\\]*\'|`[^`]+`|//[^\n]*|/\*.*?\*/'
_UNSUPPORTED = {
    r"\bfor\b.*\breturn\b": "`for` gives a list, and lists cannot be imported",
    r"\b(some|every)\b.*\bsatisfies\b": "`some` and `every` go through a list, and lists cannot be imported",
    r"\binstance\s+of\b": "`instance of` cannot be imported",
    r"[$#]\{": "this is JUEL, and only FEEL can be imported",
    r"\{": "a context in braces cannot be imported",
    r"[\w)\]]\[|\[\s*\]": "lists and their filters cannot be imported",
}


@cache
def _parser() -> Lark:
    return Lark.open("feel.lark", rel_to=__file__, parser="lalr", lexer="basic", start="tests")


class Feel:
    def __init__(self, names: Iterable[str]) -> None:
        unusual = {name for name in names if re.match(r"[^\W\d]\w*\W", name) and "`" not in name}
        spellings = sorted({*unusual, *_NAMES_WITH_KEYWORDS}, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, name.split())) for name in spellings)
        self._names = re.compile(rf"{_OPAQUE}|(?<!\w)({choices})(?!\w)", re.DOTALL)
        self.tests = cache(self._tests)
        # The names that were declared, or have been met in backticks.
        self.quoted = set(unusual)

    def _tests(self, text: str) -> list[Syntax]:
        """Those that a cell lists. An expression is a single test."""
        single = text.replace('""', '"') if _QUOTED_TWICE.fullmatch(text) else text
        marked = self._names.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], single)
        self.quoted.update(" ".join(each.split()) for each in re.findall("`([^`]+)`", text))
        with suppress(UnexpectedInput):
            if not _has_stray_keyword(syntax := _parser().parse(marked)):
                return parts(syntax)
        code = re.sub(_OPAQUE, "x", marked[:2000], flags=re.DOTALL)
        reasons = (why for sign, why in _UNSUPPORTED.items() if re.search(sign, code, re.DOTALL))
        raise Refused(next(reasons, f"`{excerpt(text)}` is not FEEL that can be imported"))

    def expression(self, text: str) -> Syntax:
        first, *others = self.tests(text)
        if others:
            raise Refused(f"`{excerpt(text)}` is a list, and lists cannot be imported")
        return first


def _has_stray_keyword(syntax: Syntax) -> bool:
    functions = {id(parts(call)[0]) for call in syntax.find_data("call")}
    for name in syntax.find_data("name"):
        words = ["x" if each.startswith("`") else each for each in tokens(name)]
        if words[1:] and id(name) not in functions and _KEYWORDS.search(" ".join(words)):
            return True
    return False


def excerpt(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= 60 else f"{words[:59]}…"


def parts(syntax: Syntax) -> list[Syntax]:
    return [child for child in syntax.children if isinstance(child, Tree)]


def tokens(syntax: Syntax) -> list[str]:
    return [str(child) for child in syntax.children if isinstance(child, Token)]


def name_in(syntax: Syntax) -> str:
    return " ".join(" ".join(tokens(syntax)).replace("`", "").split())


def string_in(syntax: Syntax) -> str:
    (quoted,) = tokens(syntax)
    escaped = r"""\\(["'\\nrt]|u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})"""
    # Any other backslash stands for itself.
    text = re.sub(escaped, lambda found: _unescaped(found[1]), quoted[1:-1])
    # Two escapes may be the halves of one character.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", text):
        raise Refused("a string with a control character cannot be imported")
    return text


def _unescaped(code: str) -> str:
    return chr(int(code[1:], 16)) if code[1:] else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
