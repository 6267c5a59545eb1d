"""The one layout of a .kb file. It moves tokens and comments, and never adds or drops one."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from abduce.api.rule_base import programs_for
from abduce.authoring.aligning import aligned
from abduce.authoring.wrapping import INDENT, fits, joined, words_of, wrap
from abduce.errors import LoadError
from abduce.language.drafts import statements_in
from abduce.language.grids import TABLE_SUFFIXES
from abduce.language.parser import parse
from abduce.language.syntax import place_of
from abduce.language.tokens import DECLARATIONS, OPTIONS, Parsed
from abduce.model.source import Place, Source

# The keywords that start a line of their own, in each kind of statement.
_CLAUSES = {
    **dict.fromkeys(map(str.upper, DECLARATIONS), OPTIONS),
    "RULE": frozenset({"IF", "UNLESS", "ASSUMING", "THEN", "BECAUSE", "SOURCE"}),
    "DECIDE": frozenset({"ROW"}),
    "TEST": frozenset({"GIVEN", "EXPECT"}),
    "TABLE": frozenset({"WHEN", "OTHERWISE"}),
    "JOINT": frozenset({"WHEN"}),
    "MARKOV": frozenset({"START", "FROM", "IN"}),
}
# A blank line comes between sections.
_SECTIONS = dict.fromkeys(["ASK", "INFER", "LET"], "variables") | {
    "THRESHOLD": "TITLE",
    "LANGUAGE": "TITLE",
    "SCALE": "TITLE",
    "OFFER": "TITLE",
    "JOINT": "TABLE",
}


def format_text(text: str, name: str = "<text>") -> str:
    """Needs only the syntax to be right, and raises LoadError if it is not."""
    parsed = parse(Source.of(text, name))
    if parsed.problems:
        raise LoadError(parsed.problems)
    return "".join(f"{line}\n" for line in _Layout(parsed).lines())


def format_source(source: Source) -> str:
    """For a user's file, which must load: a mistake may have made it read otherwise than it is laid out."""
    programs_for(source, needs_goal=False)
    return format_text(source.text, source.name)


def with_line_ends_of(original: str, text: str) -> str:
    """Every line of `text` ends as the first line of `original` does."""
    ending = re.search(r"\r\n?|\n", original)
    return text.replace("\n", ending[0]) if ending else text


def format_statement(place: Place) -> str:
    """The statement that `place` is in, from a file that has loaded. Of a table, only that row."""
    if place.source.name.lower().endswith(TABLE_SUFFIXES):
        # In a matrix, the place is only a cell.
        rest_of_line = place.source.text[place.end :].partition("\n")[0]
        return f"{place.source.text[place.start - place.column + 1 : place.end]}{rest_of_line}\n"
    statements = statements_in(parse(place.source))
    tokens = statements[bisect_right(statements, place.start, key=lambda each: each[0].start_pos or 0) - 1]
    rows = [token for token in tokens if token.type == "ROW"]
    text = place.source.text[
        tokens[0].start_pos : place_of((rows or tokens)[0 if rows else -1], place.source).end
    ]
    return format_text(
        "\n".join([text, *(row for row in rows[1:] if place_of(row, place.source).line == place.line)])
    )


class _Comment(NamedTuple):
    text: str
    after_blank: bool
    indent: int


class _Layout:
    def __init__(self, parsed: Parsed) -> None:
        self.text, self.tokens = parsed.source.text, parsed.tokens
        self.ends = list(accumulate(map(len, statements_in(parsed))))
        # By the index of a token: the comment that ends its line, and those on the lines above it.
        self.beside: dict[int, str] = {}
        self.above: dict[int, list[_Comment]] = defaultdict(list)
        for comment in parsed.comments:
            start = comment.start_pos or 0
            following = bisect_left(self.tokens, start, key=lambda token: token.start_pos or 0)
            breaks, indent = self._space_before(start)
            if following and not breaks:
                self.beside[following - 1] = comment.rstrip()
            else:
                self.above[following].append(_Comment(comment.rstrip(), breaks > 1, indent))

    def _space_before(self, position: int) -> tuple[int, int]:
        """The number of line breaks in it, and the width of what follows the last."""
        start = position
        while start and (self.text[start - 1].isspace() or self.text[start - 1] in "\u200b\u2060\ufeff"):
            start -= 1
        space = self.text[start:position]
        return space.count("\n"), len(space) - space.rfind("\n") - 1

    def lines(self) -> list[str]:
        lines: list[str] = []
        last_section, last_was_block = "", False
        for start, end in pairwise([0, *self.ends]):
            first = self.tokens[start]
            statement = list(self._statement(start, end))
            section = _SECTIONS.get(first.type, first.type)
            is_block = len(statement) > 1 and section != "variables"
            breaks, indent = self._space_before(first.start_pos or 0)
            lines += self._gap(start, indent, section != last_section or is_block or last_was_block)
            if breaks > 1 and lines[-1:] != [""]:
                lines.append("")
            lines += statement
            last_section, last_was_block = section, is_block
        lines += self._gap(len(self.tokens), 0, False)
        return lines[1:] if lines[:1] == [""] else lines

    def _gap(self, index: int, indent: int, parted: bool) -> Iterator[str]:
        """The comments before a statement. Indented ones that follow the last statement stay part of that."""
        is_tail = index > 0
        for comment in self.above.get(index, ()):
            is_tail = is_tail and comment.indent > indent and not comment.after_blank
            if comment.after_blank or (parted and not is_tail):
                parted = False
                yield ""
            yield " " * INDENT + comment.text if is_tail else comment.text
        if parted and index not in self.above:
            yield ""

    def _statement(self, start: int, end: int) -> Iterator[str]:
        tokens = self.tokens[start:end]
        words, clauses = words_of(tokens), self._clauses(start, end)
        if tokens[-1].type == "ROW":
            rows = aligned(tokens[clauses[0] :])
            words[clauses[0] :] = [
                word._replace(text=row) for word, row in zip(words[clauses[0] :], rows, strict=True)
            ]
        commented = {i - start for i in range(start + 1, end) if i - 1 in self.beside or i in self.above}
        is_plain_rule = tokens[0].type == "RULE" and tokens[clauses[-1]].type == "THEN"
        if is_plain_rule and not commented and fits(joined(words)):
            clauses = []
        clause_starts, clause = {0, *clauses}, 0
        for cut, next_cut in pairwise([*sorted(clause_starts | commented), len(tokens)]):
            clause = cut if cut in clause_starts else clause
            hang = INDENT * (2 if clause else 1)
            indent = hang - INDENT if cut == clause else hang
            for comment in self.above.get(start + cut, ()) if cut else ():
                yield " " * indent + comment.text
            *lines, last = wrap(words[cut:next_cut], indent, hang, packed=tokens[clause].type == "GIVEN")
            yield from lines
            beside = self.beside.get(start + next_cut - 1)
            yield f"{last}  {beside}" if beside else last

    def _clauses(self, start: int, end: int) -> list[int]:
        """Where they begin, counted from the statement's first token."""
        tokens, keywords = self.tokens, _CLAUSES.get(self.tokens[start].type, ())
        # Within parentheses, `given` belongs to a probability, and `if` to a conditional.
        depths = accumulate((token == "(") - (token == ")") for token in tokens[start:end])
        clauses = [at for at, depth in enumerate(depths) if not depth and tokens[start + at].type in keywords]
        # `number by sum` reads as part of the type, and `named by` is no option.
        if clauses and tokens[start + clauses[0]].type == "BY":
            return clauses[1:]
        return clauses
