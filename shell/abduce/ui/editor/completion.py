"""What can be typed next: a variable's values, names, and the keywords that the grammar allows there."""

import re
from collections.abc import Iterable, Iterator

from lark import Token, UnexpectedToken
from lsprotocol.types import CompletionItemKind as Kind

from abduce.calculi.registry import CALCULI
from abduce.language.drafts import statements_in
from abduce.language.grids import split_row, words_in
from abduce.language.headers import EXTRA_COLUMNS
from abduce.language.mistakes import expected_after
from abduce.language.parser import parse
from abduce.language.scope import Scope
from abduce.language.tokens import BEFORE_CONTEXT, STATEMENTS, STRAY, grammar, is_among_siblings, tokenize
from abduce.language.writing import write_value
from abduce.maths.shapes import SHAPES
from abduce.model.formulas import MEASURES
from abduce.model.functions import FUNCTIONS, WORDED_TESTS
from abduce.model.model import OFFERS
from abduce.model.source import Place, Source
from abduce.ui.editor.rows import slot_under
from abduce.ui.editor.slots import Slot, slots_in
from abduce.ui.editor.symbols import Symbol, Symbols
from abduce.wording.names import fold

# The text to insert, its kind, and a few words about it.
Offer = tuple[str, Kind, str]

_PHRASES = {"yes": "yes/no", "at": "at least", "whole": "whole number"} | {
    phrase.split()[0]: phrase
    for phrase in ("one of", "any of", "sequence of", "for each", "named by", *WORDED_TESTS)
}


def completions(symbols: Symbols, offset: int) -> tuple[Place, list[Offer]]:
    """The part of a word that is typed so far, and what could replace it, likeliest first."""
    source, statement = symbols.root, symbols.statement_at(offset - 1)
    start = statement.place.start if statement else 0
    # With a letter added, the last token is the word being typed, even if that is empty or ends in a hyphen.
    text = source.text[start:offset] + "x"
    *before, word = tokenize(text)
    typed = Place(source, start + (word.start_pos or 0), offset)
    if word.type == "ROW":
        return _in_row(symbols, before, word, offset)
    in_text = any(each.type == STRAY and re.match('["“„]', each) for each in before)
    if word.type != "NAME" or in_text:
        return typed, []
    *_, tokens = statements_in(parse(Source(source.name, text[: word.start_pos] + "x")))
    if not (tokens := tokens[:-1]):
        return typed, list(_keywords(word.upper() for word in STATEMENTS))
    try:
        expected = expected_after(tokens)
    except UnexpectedToken:
        # After an earlier mistake in the statement, anything may be meant.
        expected = {"NAME", *grammar().terminals.values()}
    slot = slots_in(tokens)[-1]
    if (owner := symbols.variables.get(slot.owner)) and not any(
        t.type == "TERM" for t in owner.statement.tokens
    ):
        expected -= {"VERY", "SOMEWHAT", "EXTREMELY"}
    if not is_among_siblings(tokens, len(tokens)):
        expected -= {"THIS"}
    names = _names(symbols, tokens, slot, "LPAR" in expected) if "NAME" in expected else ()
    return typed, [*names, *_keywords(expected)]


def _in_row(symbols: Symbols, before: list[Token], row: Token, offset: int) -> tuple[Place, list[Offer]]:
    """The row ends in the word being typed. Under a variable that has values, only those are offered."""
    cells, header = split_row(row), next((each for each in before if each.type == "ROW"), None)
    word, slot = words_in(cells[-1], 0)[-1:], slot_under([*before, row], header, len(cells) - 1)
    if not word or word[0].type != "NAME" or not cells[-1].endswith(word[0]):
        return Place(symbols.root, offset, offset), []
    offers = list(_values(symbols, slot))
    offers += _variables(symbols) if slot.takes_variable and not (offers and header) else ()
    offers += [(name, Kind.Keyword, "") for name in EXTRA_COLUMNS if header is None]
    return Place(symbols.root, offset - len(word[0]) + 1, offset), offers


def _keywords(terminals: Iterable[str]) -> Iterator[Offer]:
    wanted = set(terminals)
    for word, terminal in sorted(grammar().terminals.items()):
        if terminal in wanted and word.isalpha():
            yield _PHRASES.get(word, word), Kind.Keyword, ""


def _names(symbols: Symbols, tokens: list[Token], slot: Slot, is_operand: bool) -> Iterator[Offer]:
    if (only := _only_names(symbols, tokens)) is not None:
        yield from only
        return
    if tokens[-1].type in ("SAY", "ALERT"):
        yield from _values(symbols, slot)
        yield "unknown", Kind.Keyword, ""
        return
    if tokens[-1].type == "BY":
        methods = [each.word for calculus in CALCULI for each in calculus.combinations]
        yield from ((method, Kind.Method, "") for method in methods)
    elif [token.type for token in tokens[-3::2]] == ["TERM", "_EQUALS"]:
        yield from ((name, Kind.Function, ", ".join(kind.parameters)) for name, kind in SHAPES.items())
    yield from _values(symbols, slot)
    if slot.takes_variable:
        yield from _variables(symbols)
    if slot.takes_variable and is_operand:
        offered = [name for calculus in CALCULI for name in calculus.functions(Scope(Source("", "")))]
        yield from ((name, Kind.Function, "") for name in (*FUNCTIONS, *MEASURES, *offered))


def _only_names(symbols: Symbols, tokens: list[Token]) -> list[Offer] | None:
    """Where nothing else will do: a context, a text that names one, a question, or a part of the results."""
    kinds = [token.type for token in tokens]
    if kinds[0] == "OFFER":
        unused = [word for word in OFFERS if word not in map(fold, tokens)]
        return [(word, Kind.EnumMember, "") for word in unused + ["none"] * (len(tokens) == 1)]
    variables = list(symbols.variables.values())
    if kinds[-1] in BEFORE_CONTEXT - {"AGGREGATE"}:
        fitting = [each for each in variables if each.keyword == "CONTEXT"]
    elif kinds[-2:] == ["NAMED", "BY"]:
        fitting = [each for each in variables if (each.keyword, _type_of(each)) == ("ASK", "text")]
    elif kinds[0] == "PAGE":
        fitting = [each for each in variables if each.keyword in ("ASK", "INFER", "CONTEXT")]
    else:
        return None
    return [(each.name, Kind.Variable, _type_of(each)) for each in fitting]


def _values(symbols: Symbols, slot: Slot) -> Iterator[Offer]:
    if (owner := symbols.variables.get(slot.owner)) and not slot.declares:
        values = list(symbols.values_of(slot.owner))
        if not values and "yes/no" in _type_of(owner).lower():
            values = ["yes", "no"]
        yield from ((write_value(value), Kind.EnumMember, f"of {owner.name}") for value in values)


def _variables(symbols: Symbols) -> Iterator[Offer]:
    yield from ((symbol.name, Kind.Variable, _type_of(symbol)) for symbol in symbols.variables.values())
    if "today" not in symbols.variables and "date" in map(_type_of, symbols.variables.values()):
        yield "today", Kind.Variable, "date"


def _type_of(symbol: Symbol) -> str:
    """As it is written after the colon; or else the keyword that declares it."""
    tokens = symbol.statement.tokens
    colon = next((index for index, token in enumerate(tokens) if token == ":"), None)
    if colon is None or tokens[0].type == "MARKOV":
        return tokens[0].lower()
    first = "".join(tokens[colon + 1 : colon + 2]).lower()
    return _PHRASES.get(first, first)
