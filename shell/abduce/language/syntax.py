"""Reads the pieces of a syntax tree: its forms, places, numbers, strings and values."""

import re
from typing import Any, TypeAlias

from lark import Token

from abduce.model.source import Place, Source

# A tree or a token. The grammar fixes which, and what its children are.
Syntax: TypeAlias = Any

ADVICE = ("say", "alert")
_CONDITIONS = frozenset(
    {"condition", "conjunction", "negation", "comparison", "between", "is", "at_least", "text_match"}
)
_ESCAPES = {"n": "\n", '"': '"', "\\": "\\", "“": "“", "”": "”"}


def text_of(string: Token | None) -> str:
    if string is None:
        return ""
    text = re.sub(r"(?<!\s)\s*\n\s*", " ", string[1:-1])
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text)


def spelling_of(value: Syntax) -> str:
    """A name, a number with its sign, or quoted text without its quotes."""
    if isinstance(value, Token):
        return text_of(value) if value.type == "STRING" else str(value)
    sign, digits = value.children
    return f"{'' if sign == '+' else '-'}{digits}"


def is_number(value: Syntax) -> bool:
    return value.type == "NUMBER" if isinstance(value, Token) else value.data in ("signed", "fraction")


def ungrouped(syntax: Syntax) -> Syntax:
    while not isinstance(syntax, Token) and syntax.data == "group":
        syntax = syntax.children[0]
    return syntax


def form_of(syntax: Syntax) -> str:
    """The rule or terminal of the grammar that `syntax` is."""
    form: str = syntax.type if isinstance(syntax, Token) else syntax.data
    return form


def is_condition(syntax: Syntax) -> bool:
    form = form_of(syntax)
    return form in _CONDITIONS or (form == "aggregate" and syntax.children[0].lower() in ("some", "every"))


def as_value(syntax: Syntax) -> Syntax | None:
    """An operand that may be meant as a value, as in `colour = red`."""
    if isinstance(syntax, Token):
        return syntax
    if syntax.data == "negative" and form_of(syntax.children[1]) == "NUMBER":
        return type(syntax)("signed", syntax.children)
    return None


def hedges_and_values(claim: Syntax) -> tuple[tuple[str, ...], list[Syntax]]:
    if claim.data == "among":
        return (), claim.children[0].children
    return tuple(hedge.children[0].lower() for hedge in claim.children[:-1]), claim.children[-1:]


def name_in(reference: Syntax) -> Token:
    """The variable's own name in `x`, `the x of the y`, `this x` or `y[1].x`."""
    if isinstance(reference, Token):
        return reference
    name: Token = reference.children[0 if reference.data == "qualified" else -1]
    return name


def is_reference(syntax: Syntax) -> bool:
    return syntax.type == "NAME" if isinstance(syntax, Token) else syntax.data in ("qualified", "path", "own")


def options_in(declaration: Syntax) -> list[Syntax]:
    options: list[Syntax] = declaration.children[3 if declaration.data == "let" else 4 :]
    return options


def unit_in(declaration: Syntax) -> str:
    return text_of(next((each.children[0] for each in options_in(declaration) if each.data == "unit"), None))


def place_of(syntax: Syntax, source: Source) -> Place:
    """From the first token of `syntax` to its last."""
    if isinstance(syntax, Token):
        start = syntax.start_pos or 0
        return Place(source, start, start + len(syntax))
    tokens = [child for tree in syntax.iter_subtrees() for child in tree.children if isinstance(child, Token)]
    places = [place_of(token, source) for token in tokens] or [Place(source, 0, 0)]
    return Place(source, min(place.start for place in places), max(place.end for place in places))
