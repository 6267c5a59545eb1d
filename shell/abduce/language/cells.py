"""Reads one cell of a decision table as the condition or the conclusion that a rule would spell out."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from lark import Token, Tree

from abduce.errors import AnswerError
from abduce.language import literals, rules
from abduce.language.conditions import ConditionReader
from abduce.language.figures import Figures, Piece, unquoted
from abduce.language.syntax import Syntax, form_of, is_reference
from abduce.maths.shapes import HEDGES
from abduce.model.answers import read_answer
from abduce.model.domains import Answer
from abduce.model.formulas import Compare, Condition, Number, all_of, any_of
from abduce.model.functions import WORDED_TESTS
from abduce.model.rules import Conclusion
from abduce.model.variables import Variable
from abduce.wording.figures import parse_number
from abduce.wording.names import fold, listing, matches

_is_plain_number = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,17})?%?").fullmatch
_WORDED_TEST = "|".join(WORDED_TESTS).replace(" ", r"\s+")
_ITEM = re.compile(
    rf'\s*(?:(?:[=!]?=|≠|{_WORDED_TEST})\s*)?("(?:[^"\\]|\\.)*"|“[^“”]*”)\s*(?=,|$)|[^,]*',
    re.IGNORECASE,
)
_EQUALITY = re.compile(r"(!=|≠|==?)\s*(?=\S)")
# As DMN writes it. A bracket that is round, or faces away, leaves its end out.
_INTERVAL = re.compile(r"([\[\](])([^\[\]()]+?)\.\.([^\[\]()]+)([\[\])])")
_NOT = re.compile(r"not\s+", re.IGNORECASE)
_RELATION = re.compile(r"[<>!=]=|[<>≤≥≠=]")
_PLAIN_RELATIONS = ("=", "<", "<=", ">", ">=")
_TEXT_TEST = re.compile(rf"({_WORDED_TEST})\s+", re.IGNORECASE)
_DASHED_RANGE = re.compile(r"([0-9.,]+%?)\s*[-–—]\s*([0-9.,]+%?)")
_is_only_figures = re.compile(r"[0-9]+(?:[-/.][0-9]+)+").fullmatch
_BRACKETED = re.compile(r"\(([0-9.,]+%?)\)")
_PARTS = re.compile(rf"{_INTERVAL.pattern}|(?:[\w-]|(?<=[0-9]),(?=[0-9]))+|[(),]")
_TWO_WHOLE_NUMBERS = re.compile(r"([1-9][0-9]*),([1-9][0-9]?)")


class CellReader:
    """Reads the cells of one variable's column. Each method is given a cell that is not empty."""

    def __init__(self, reader: ConditionReader, variable: Variable, figures: Figures) -> None:
        self.reader, self.scope, self.variable, self.figures = reader, reader.scope, variable, figures
        self._read = variable.read()
        self._comparisons: dict[tuple[str, str], Condition] = {}
        # Whether `92%` is 92 in this column. The first such cell shows it.
        self._has_points: bool | None = None
        # Once one plain number has passed the checks on conclusions, so will any other.
        self._takes_numbers = False
        self._expects_commas = figures.has_semicolons or variable.language.decimal_mark == ","

    def _subject(self, piece: Piece) -> Token:
        return Token("NAME", self.variable.name, piece.start)

    def condition(self, cell: Piece) -> Condition:
        variable = self.variable
        if variable.type.is_series:
            return self._compared("=", cell)
        if fold(cell.text) in ("known", "unknown") and not matches(cell.text, variable.values):
            return self._is(cell, Tree("knowledge", [cell.token(cell.text.upper())]))
        negated, cell = self._denial(cell)
        if variable.values:
            if not matches(cell.text, variable.values) and (test := _EQUALITY.match(cell.text)):
                negated, cell = negated != _denies(test), cell.part(test.end())
            condition = self._is(cell, self._claim(cell))
        elif variable.type.is_quantity:
            choices = _split(cell, ",")
            if choices[1:] and variable.type.is_moment and self._as_answer(cell):
                choices = [cell]  # `Apr 6, 2024`
            condition = _joined(any_of, list(map(self._range, choices)))
        else:
            condition = _joined(any_of, list(map(self._text_test, self._text_items(cell))))
        return condition.negated_if(negated)

    def conclusions(self, cell: Piece, cf: Syntax | None) -> list[Conclusion]:
        variable, subject = self.variable, self._subject
        if variable.values:
            negated, rest = self._denial(cell)
            claim, denial = self._claim(rest), cell.token("NOT") if negated else None
            claims = [claim]
            if variable.type.values_stand_alone and claim.data == "among":
                claims = [Tree("hedged", [value]) for value in claim.children[0].children]
            said: list[Syntax] = [Tree("assert", [subject(cell), denial, each, cf]) for each in claims]
        elif self._takes_numbers and cf is None and (number := self._plain(cell)):
            return [Conclusion(variable.name, 1.0, expression=number)]
        elif term := self._term(self._denial(cell)[1]):
            said = [
                Tree(
                    "assert", [subject(cell), cell.token("NOT") if _NOT.match(cell.text) else None, term, cf]
                )
            ]
        else:
            said = [self._with_points_marked(cell, Tree("assign", [subject(cell), self._operand(cell), cf]))]
        found = [each for syntax in said for each in rules.checked_conclusions(self.reader, syntax, variable)]
        self._takes_numbers |= found[0].expression is not None
        return found

    def _denial(self, cell: Piece) -> tuple[bool, Piece]:
        """Whether the cell starts with `not`, and the rest of it."""
        if not (denial := _NOT.match(cell.text)):
            return False, cell
        rest = cell.part(denial.end())
        if not (named := matches(cell.text, self.variable.values)):
            return True, rest
        if matches(rest.text, self.variable.values):
            message = f"`{cell.text}` could be the value `{named[0]}`, or the denial of `{rest.text}`"
            raise self.figures.refuse(cell, message, f'Write `"{named[0]}"` or `not "{rest.text}"`.')
        return False, cell

    def _is(self, cell: Piece, claim: Syntax) -> Condition:
        return self.reader.condition(Tree("is", [self._subject(cell), None, claim]))

    # Values

    def having(self, cell: Piece, value: str) -> Condition:
        """For a cell whose value has been found already."""
        return self._is(cell, Tree("hedged", [Token("NAME", value, cell.start)]))

    def _claim(self, cell: Piece) -> Syntax:
        items = [cell] if matches(cell.text, self.variable.values) else _items(cell)
        values: list[Syntax] = list(map(self._value, items))
        return Tree("among", [Tree("values", values)]) if values[1:] else Tree("hedged", values)

    def _value(self, item: Piece) -> Token:
        """A value may go by the words that it is answered with, but not by its number in a menu."""
        text, variable = unquoted(item.text), self.variable
        if not matches(text, variable.values) and any(map(str.isalpha, text)):
            answer = self._as_answer(Piece(text, item.start))
            cfs = answer.cfs if answer else ()
            chosen = [value for value, cf in cfs if cf > 0]
            if all(abs(cf) == 1 for _, cf in cfs) and (
                len(chosen) == 1 or (cfs and variable.type.is_condition)
            ):
                text = chosen[0] if chosen else "no"
        return Token("NAME", text, item.start)

    def _as_answer(self, piece: Piece) -> Answer | None:
        with suppress(AnswerError):
            return read_answer(self.variable, piece.text)
        return None

    # Text

    def _text(self, piece: Piece) -> Syntax:
        """Text as it stands, unless it is the name of another text."""
        named = self.scope.variables.get(fold(piece.text))
        if named and named.type.is_text and named.name == piece.text:
            return piece.token("NAME")
        escaped = unquoted(piece.text).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        return Token("STRING", f'"{escaped}"', piece.start)

    def _text_items(self, cell: Piece) -> list[Piece]:
        """What could be part of a text, or could mean something, is refused."""
        items, refuse, whole = _items(cell), self.figures.refuse, cell.text[:60]
        as_text = f'Write `"{whole}"`, with its quotes in the cell, for that very text'
        for first, second in pairwise(items):
            is_tight = cell.text[second.start - cell.start - 1] == "," or not second.text
            if is_tight and not (first.text.endswith(('"', "”")) and second.text):
                listed = ", ".join(each.text for each in items if each.text)[:80]
                hint = f"{as_text}, or `{listed}` for a list."
                raise refuse(cell, f"`{whole}` could be one text, or a list", hint)
        for item in items:
            test = _EQUALITY.match(item.text) or _TEXT_TEST.match(item.text)
            text = item.text[test.end() if test else 0 :]
            if "*" in text and unquoted(text) == text:
                hint = f"{as_text}, `-` for anything, or a test such as `starts with AB` or `contains AB`."
                raise refuse(item, "`*` could be part of the text, or stand for any text", hint)
            if item.text.startswith("<>"):
                tests = listing([f"`{each}`" for each in ("=", "!=", *WORDED_TESTS)], "and")
                raise refuse(item, "there is no test `<>`", f"{as_text}. The tests are {tests}.")
            if test and _denies(test) and items[1:]:
                raise refuse(
                    item, f"`{test[1]}` cannot be part of a list", "For none of them, write `not a, b`."
                )
        return items

    def _text_test(self, item: Piece) -> Condition:
        if test := _EQUALITY.match(item.text):
            equality = self._comparison("=", item, self._text(item.part(test.end())))
            return self.reader.condition(equality).negated_if(_denies(test))
        if test := _TEXT_TEST.match(item.text):
            words, pattern = (
                Tree("text_test", [Token("NAME", word) for word in test[1].split()]),
                self._text(item.part(test.end())),
            )
            return self.reader.condition(Tree("text_match", [self._subject(item), words, pattern]))
        return self.reader.condition(self._comparison("=", item, self._text(item)))

    # Numbers and dates

    def _range(self, piece: Piece) -> Condition:
        """`5`, a term, `< 5`, `5 to 10`, `[5..10)`, or several joined by `and`."""
        parts: list[Condition] = []
        for part in _split(piece, "and"):
            if relation := _RELATION.match(part.text):
                parts.append(self._compared(relation[0], part.part(relation.end())))
            elif interval := _INTERVAL.fullmatch(part.text):
                relations = ">=" if interval[1] == "[" else ">", "<=" if interval[4] == "]" else "<"
                parts += self._between(
                    part, part.part(*interval.span(2)), part.part(*interval.span(3)), *relations
                )
            elif len(ends := _split(part, "to")) == 2 and all(end.text for end in ends):
                parts += self._between(part, ends[0], ends[1])
            elif term := self._term(part):
                parts.append(self._is(part, term))
            elif dashed := _DASHED_RANGE.fullmatch(part.text):
                message = f"`{part.text}` could be a range or a subtraction"
                raise self.figures.refuse(part, message, f"Write `{dashed[1]} to {dashed[2]}`.")
            elif (pair := _TWO_WHOLE_NUMBERS.fullmatch(part.text)) and not self._expects_commas:
                message = f"`{part.text}` could be one number, or a list"
                raise self.figures.refuse(
                    part, message, f"Write `{pair[1]}.{pair[2]}` or `{pair[1]}, {pair[2]}`."
                )
            else:
                parts.append(self._compared("=", part))
        return _joined(all_of, parts)

    def _between(
        self, whole: Piece, low: Piece, high: Piece, above: str = ">=", below: str = "<="
    ) -> list[Condition]:
        ends = [self._compared(above, low), self._compared(below, high)]
        match ends:
            case [Compare(right=Number(least)), Compare(right=Number(most))] if least > most:
                raise self.figures.refuse(whole, "this range runs backwards", "Put the lower end first.")
        return ends

    def _term(self, piece: Piece) -> Syntax | None:
        if not self.variable.terms:
            return None
        words = piece.text.split()
        hedges: list[Syntax] = []
        while words[1:] and words[0].lower() in HEDGES:
            hedges.append(Tree("hedge", [Token("NAME", words.pop(0), piece.start)]))
        if not matches(term := unquoted(" ".join(words)), tuple(self.variable.terms)):
            return None
        return Tree("hedged", [*hedges, Token("NAME", term, piece.start)])

    def _compared(self, relation: str, operand: Piece) -> Condition:
        """Rows that make the same comparison share it."""
        key = relation, operand.text
        if key not in self._comparisons:
            if relation in _PLAIN_RELATIONS and (number := self._plain(operand)):
                self._comparisons[key] = Compare(relation, self._read, number)
            else:
                syntax = self._comparison(relation, operand, self._operand(operand))
                self._comparisons[key] = self.reader.condition(self._with_points_marked(operand, syntax))
        return self._comparisons[key]

    def _comparison(self, relation: str, piece: Piece, operand: Syntax) -> Syntax:
        written = Tree("relation", [Token("COMPARISON", relation, piece.start)])
        return Tree("comparison", [self._subject(piece), written, operand])

    def _plain(self, piece: Piece) -> Number | None:
        """Large tables are mostly plain numbers, which need no parser."""
        text = literal.text if (literal := self.figures.with_points(piece, self.variable)) else ""
        if not (self.variable.type.reads_numbers and _is_plain_number(text)):
            return None
        if text[-1] != "%":
            return Number(parse_number(text))
        if self._has_points is None:
            return None
        return Number(parse_number(text[:-1] if self._has_points else text))

    def _with_points_marked(self, piece: Piece, syntax: Syntax) -> Syntax:
        if "%" in piece.text:
            scope, before = self.scope, len(self.scope.points)
            literals.mark_points(scope, syntax)
            if _is_plain_number(piece.text):
                self._has_points = len(scope.points) > before
        return syntax

    def _operand(self, piece: Piece) -> Syntax:
        """An expression, or an amount as it would be answered: `£4.50`, `2 kg`, `25/04/2024`."""
        variable, text = self.variable, piece.text
        if bracketed := _BRACKETED.fullmatch(text):
            message = f"`{text}` could be {bracketed[1]}, or an accountant's -{bracketed[1]}"
            raise self.figures.refuse(
                piece, message, "Leave out the brackets, and write a minus if one is meant."
            )
        # `25/04/2024` is no division.
        is_an_answer = variable.type.is_moment and _is_only_figures(text)
        literal = self.figures.with_points(piece, variable)
        syntax = None if is_an_answer or literal is None else self.figures.parsed(literal)
        if syntax is not None and form_of(syntax) != "STRING":
            if is_reference(syntax) and variable.terms and fold(text) not in self.scope.variables:
                self.scope.term(piece.token("NAME"), variable)
            return syntax
        reason = ""
        # A word such as `yesterday` may not stand for the day on which the table was read.
        if re.search(r"\d", text):
            try:
                answer = self.figures.answer(piece, variable)
            except AnswerError as error:
                answer, reason = None, str(error)
            if answer and answer.number is not None and answer.cf == 1:
                written = Piece(variable.type.write_amount(answer.number), piece.start)
                if (syntax := self.figures.parsed(written)) is not None:
                    return syntax
        message = f"`{text[:60]}` cannot be read" if text else "something is missing here"
        forms = (
            "A condition is like `5`, `< 5`, `5 to 10` or `>= 5 and < 10`, and a conclusion is an expression."
        )
        raise self.figures.refuse(piece, message, reason or forms)


def _denies(test: re.Match[str]) -> bool:
    return test[1] in ("!=", "≠")


def _joined(join: Callable[..., Condition], parts: list[Condition]) -> Condition:
    return join(*parts) if parts[1:] else parts[0]


def _items(cell: Piece) -> list[Piece]:
    """The parts between commas. One in quotes may hold commas."""
    items, start = [], 0
    while start <= len(cell.text) and (match := _ITEM.match(cell.text, start)):
        items.append(cell.part(*match.span()))
        start = match.end() + 1
    return items


def _split(piece: Piece, separator: str) -> list[Piece]:
    """At a comma or a word, but not inside brackets or a number."""
    if separator not in piece.text.lower():
        return [piece]
    cuts, depth = [(0, 0)], 0
    for match in _PARTS.finditer(piece.text):
        depth += (match[0] == "(") - (match[0] == ")")
        if not depth and match[0].lower() == separator:
            cuts.append(match.span())
    cuts.append((len(piece.text), 0))
    return [piece.part(start, end) for (_, start), (end, _) in pairwise(cuts)]
