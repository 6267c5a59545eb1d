"""Where each variable, value and term is declared and used, in a file and those that it includes."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lark import Token

from abduce.language.drafts import statements_in
from abduce.language.includes import Files
from abduce.language.parser import parse
from abduce.language.scope import Scope
from abduce.language.syntax import place_of, spelling_of
from abduce.language.tokens import BEFORE_CONTEXT, OPTIONS
from abduce.model.source import Place, Source
from abduce.ui.editor.rows import words_in_rows
from abduce.ui.editor.slots import Slot, slots_in
from abduce.wording.names import fold, matches

_WORDS = ("NAME", "NUMBER", "STRING")
# The keywords after which a text can show any variable, and those after which it can name only an instance.
_FILLED = ("ASK", "INFER", "CONTEXT", "PAGE", "SAY", "ALERT")
_MARKED = ("DOCUMENT", "LABEL", "HELP", "BECAUSE")


class Statement(NamedTuple):
    source: Source
    tokens: list[Token]

    @property
    def place(self) -> Place:
        first, last = (place_of(self.tokens[index], self.source) for index in (0, -1))
        return Place(self.source, first.start, last.end)

    @property
    def text(self) -> str:
        return self.source.text[self.place.start : self.place.end]

    def words(self) -> Iterator[tuple[str, Place, Slot, Token]]:
        """All that could be a name or a value, with its spelling."""
        tokens = self.tokens
        for index, (token, slot) in enumerate(zip(tokens, slots_in(tokens), strict=False)):
            if token.type not in _WORDS:
                continue
            is_call = token.type == "NAME" and tokens[index + 1 : index + 2] == ["("]
            if is_call and tokens[index - 1].type not in (*BEFORE_CONTEXT, "THE"):
                continue
            # In a row of a table, a number after a value is its probability.
            if token.type == "NAME" or (slot.owner and tokens[index - 1].type not in (*_WORDS, "SLASH")):
                sign = "-" if token.type == "NUMBER" and tokens[index - 1].type == "MINUS" else ""
                yield sign + spelling_of(token), place_of(token, self.source), slot, token
        for token, slot in words_in_rows(tokens):
            yield spelling_of(token), place_of(token, self.source), slot, token


@dataclass(eq=False)
class Symbol:
    """A variable, a context or a Markov model, with its values or terms; or one of those."""

    name: str
    place: Place
    statement: Statement
    values: dict[str, "Symbol"] = field(default_factory=dict)

    @property
    def keyword(self) -> str:
        """The terminal that begins its declaration."""
        return self.statement.tokens[0].type


class Symbols:
    def __init__(self, root: Source, unsaved: Mapping[str, Source]) -> None:
        """`unsaved` has the editor's text for its open files, by their real paths."""
        self.root = root
        self.files: dict[str, list[Statement]] = {}
        for parsed in Files(Scope(root), root).parsed:
            path = os.path.realpath(parsed.source.name)
            if parsed.source is not root and path in unsaved:
                parsed = parse(unsaved[path])
            self.files[path] = [Statement(parsed.source, tokens) for tokens in statements_in(parsed)]
        self.own = self.files[os.path.realpath(root.name)]
        self.variables: dict[str, Symbol] = {}
        for statement in self.statements():
            if statement.tokens[0].type not in ("RULE", "DECIDE", "TEST", "TABLE", "JOINT"):
                self._declare(statement)

    def statements(self) -> Iterator[Statement]:
        for statements in self.files.values():
            yield from statements

    def _declare(self, statement: Statement) -> None:
        for spelling, place, slot, token in statement.words():
            if slot.declares and (owner := self.variables.get(slot.owner)):
                owner.values.setdefault(spelling, Symbol(spelling, place, statement))
            elif slot.declares and token.type == "NAME":
                self.variables.setdefault(fold(spelling), Symbol(spelling, place, statement))

    def values_of(self, name: str) -> dict[str, Symbol]:
        """A Markov reading has the states of its model, and a plain chain the values of its sequence."""
        for _ in ("reading", "model", "sequence"):
            if (symbol := self.variables.get(name)) is None:
                break
            words = [fold(token) for token in symbol.statement.tokens[2:6]]
            if symbol.values:
                return symbol.values
            if words[:1] == ["over"]:
                name = "".join(words[1:2])
            elif words[1:3] in (["state", "("], ["path", "("]):
                name = words[-1]
        return {}

    def statement_at(self, offset: int) -> Statement | None:
        """The last one in the root file that starts at or before `offset`."""
        index = bisect_right(self.own, offset, key=lambda statement: statement.place.start)
        return self.own[index - 1] if index else None

    def mentions_in(self, statement: Statement) -> Iterator[tuple[Place, Symbol]]:
        for spelling, place, slot, token in statement.words():
            values = self.values_of(slot.owner)
            if found := matches(spelling, tuple(values)):
                yield place, values[found[0]]
            elif (slot.takes_variable or slot.declares) and fold(token) in self.variables:
                yield place, self.variables[fold(token)]
        yield from self._in_braces(statement)

    def _in_braces(self, statement: Statement) -> Iterator[tuple[Place, Symbol]]:
        tokens = statement.tokens
        clause = tokens[0].type
        for token in tokens:
            clause = token.type if token.type in OPTIONS or token.type == "IF" else clause
            # A question may come after `named by`.
            clause = "CONTEXT" if (tokens[0].type, clause) == ("CONTEXT", "BY") else clause
            is_filled = clause in _FILLED or (tokens[0].type == "REQUIRE" and token is tokens[-1])
            is_marked = clause in _MARKED and tokens[0].type != "RULE"
            for shown in re.finditer(r"\{\s*([^{}\s]+)\s*\}", token) if is_filled or is_marked else ():
                symbol = self.variables.get(fold(shown[1]))
                if symbol and (is_filled or symbol.keyword == "CONTEXT"):
                    start = token.start_pos or 0
                    yield Place(statement.source, start + shown.start(1), start + shown.end(1)), symbol

    def mention_at(self, offset: int) -> tuple[Place, Symbol] | None:
        statement = self.statement_at(offset)
        mentions = self.mentions_in(statement) if statement else ()
        return next((each for each in mentions if each[0].start <= offset <= each[0].end), None)

    @cached_property
    def mentions(self) -> list[tuple[Place, Symbol]]:
        return [mention for statement in self.statements() for mention in self.mentions_in(statement)]
