"""The numbers and dates of a decision table: as a rule would write them or, failing that, as answers."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lark import Token, Tree

from abduce.errors import AnswerError
from abduce.language.parser import parse
from abduce.language.scope import Mistake, Scope
from abduce.language.syntax import Syntax, text_of
from abduce.language.tokens import tokenize
from abduce.model.answers import OTHER_MARK, implied_mark, read_answer
from abduce.model.domains import Answer
from abduce.model.source import Place, Source
from abduce.model.variables import Variable
from abduce.wording.language import ENGLISH

NUMERAL = re.compile(r"(?<![\w.])[0-9]+(?:[.,][0-9]+)+")
_LET = "let x = "
_is_quoted = re.compile(r'"(?:[^"\\]|\\.)*"|“[^“”]*”').fullmatch
_is_grouped = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*").fullmatch
_COULD_BE_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}([.,])[0-9]{3}(?![0-9]|[.,][0-9])")


class Piece(NamedTuple):
    """A cell or a part of one, with where it starts in its file."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "Piece":
        text = self.text[start:end]
        return Piece(text.strip(), self.start + start + len(text) - len(text.lstrip()))

    def token(self, kind: str) -> Token:
        return Token(kind, self.text, self.start)


def unquoted(text: str) -> str:
    return text_of(Token("STRING", text)) if _is_quoted(text) else text


def _is_argument(numeral: re.Match[str]) -> bool:
    before = numeral.string[: numeral.start()]
    return before.count("(") > before.count(")")


def _with_points(text: str) -> str:
    return NUMERAL.sub(lambda numeral: numeral[0].replace(",", "."), text)


class Figures:
    """Reads the numbers and dates of one table."""

    def __init__(self, scope: Scope, separator: str, stored: Collection[str]) -> None:
        """A workbook has no `separator`, and `stored` has the cells that it holds as numbers."""
        self.scope, self._stored = scope, stored
        self.has_semicolons, self._is_workbook = separator == ";", not separator
        # By variable, the marks that its cells show to be decimal ones, as `4,50` does and `1,500` does not.
        self._marks: dict[str, set[str]] = defaultdict(set)
        self._all_marks: set[str] = set()
        # The first date that is read in the language's order, and the first that has the other order.
        self._unclear_date = self._reversed_date = ""

    def survey(self, name: str, cells: Iterable[str]) -> None:
        for numeral in (
            each for cell in cells if cell not in self._stored for each in NUMERAL.finditer(cell)
        ):
            *others, last = re.findall("[.,]", numeral[0])
            is_list = "," in numeral[0] and _is_argument(numeral)
            if last not in others and not is_list and not _is_grouped(numeral[0]):
                self._marks[name].add(last)
        self._all_marks |= self._marks[name]

    def refuse(self, piece: Piece, message: str, hint: str = "") -> Mistake:
        return self.scope.report(Place(self.scope.source, piece.start, piece.end), message, hint)

    def with_points(self, piece: Piece, variable: Variable) -> Piece | None:
        """As a rule would write it. None if it has a number that only the reader of answers can judge."""
        text = piece.text
        if (
            not (self.has_semicolons or self._is_workbook or self._all_marks or "," in text)
            or text in self._stored
        ):
            return piece
        if not all(self._is_literal(numeral, variable) for numeral in NUMERAL.finditer(text)):
            return None
        return Piece(_with_points(text), piece.start) if self.has_semicolons else piece

    def _is_literal(self, numeral: re.Match[str], variable: Variable) -> bool:
        mark, *others = re.findall("[.,]", numeral[0])
        if "," in numeral[0] and (others or not self.has_semicolons or _is_argument(numeral)):
            return not self.has_semicolons and _is_argument(numeral)
        if not _is_grouped(numeral[0]):
            return True
        if self.has_semicolons:
            return not others and self._all_marks == {mark}
        is_fraction = not self._is_workbook or implied_mark(variable, mark) == mark
        return not others and "," not in self._all_marks and is_fraction

    def answer(self, piece: Piece, variable: Variable) -> Answer | None:
        """For what is no formula. Raises an `AnswerError` if it is no answer either."""
        text, stated = unquoted(piece.text), None
        unclear = [each for each in NUMERAL.finditer(text) if not self._is_literal(each, variable)]
        grouped = _COULD_BE_THOUSANDS.search(text) if variable.type.reads_numbers else None
        if grouped and (unclear or not self._is_fraction(grouped, variable)):
            mark = grouped[1]
            # A bare `1.500` is a fraction in most tables, so it is never quietly 1500 in one.
            is_bare = mark == "." and grouped[0] == text.lstrip("+-") and not self.has_semicolons
            if is_bare or ((unclear or mark == ",") and self._is_in_doubt(mark, variable)):
                raise self._two_ways(piece, grouped)
        elif grouped:
            stated = grouped[1]
        try:
            answer = read_answer(variable, text, decimal_mark=stated)
        except AnswerError:
            pointed = Piece(_with_points(text), piece.start)
            if unclear and unclear[0][0] != text.lstrip("+-") and self.parsed(pointed) is not None:
                raise self._two_ways(piece, unclear[0]) from None
            raise
        if variable.type.is_date:
            self._check_order(piece, text, variable)
        return answer

    def _is_fraction(self, grouped: re.Match[str], variable: Variable) -> bool:
        """Whether `1.125` is still the fraction that it is in a rule, though it has a unit or a currency."""
        language, text = variable.language, grouped.string
        # Plain English is also written by those to whom €1.125 is over a thousand.
        if language.decimal_mark != "." or (language == ENGLISH and not text.lstrip("+-−")[0].isdigit()):
            return False
        if grouped[1] == ".":
            return "," not in self._all_marks
        # Another column cannot turn thousands of pounds into pounds.
        marks = self._marks[variable.name] if variable.is_money else self._all_marks
        return self.has_semicolons and marks == {","} and bool(NUMERAL.search(text))

    def _two_ways(self, piece: Piece, numeral: re.Match[str]) -> Mistake:
        hint = "Write decimals with a point, thousands with no mark, and a space after a list's commas."
        if self.has_semicolons or "," in self._all_marks:
            hint = "Write thousands with no mark, and decimals with one mark all through the table."
        return self.refuse(piece.part(*numeral.span()), f"`{numeral[0]}` could be read in two ways", hint)

    def _is_in_doubt(self, mark: str, variable: Variable) -> bool:
        """Whether `1,500` has no meaning as an answer, or one that the table speaks against."""
        implied = implied_mark(variable, mark)
        shown = self._marks[variable.name] or self._all_marks or ({","} if self.has_semicolons else set())
        return implied is None or OTHER_MARK[implied] in shown

    def _check_order(self, piece: Piece, text: str, variable: Variable) -> None:
        """`12/25/2024` shows that the `04/06/2024` under it is not 4 June."""
        from abduce.model.written_dates import order_in, order_proved_by

        order, proved = order_in(variable.language), order_proved_by(text)
        other = "month" if order == "day" else "day"
        if order and proved == other:
            self._reversed_date = self._reversed_date or text
        elif order and not proved and _has_two_orders(text, variable):
            self._unclear_date = self._unclear_date or text
        else:
            return
        if self._unclear_date and self._reversed_date:
            message = (
                f"`{self._reversed_date}` has its {other} first, but in {variable.language.tag} the {order} "
                f"comes first, so `{self._unclear_date}` could be misread"
            )
            raise self.refuse(piece, message, "Write dates as 2024-04-25.")

    def parsed(self, piece: Piece) -> Syntax | None:
        """The tree of an expression, with its tokens at their places in the file."""
        parsed = parse(Source("", _LET + piece.text.replace("\n", " ")))
        if parsed.problems or parsed.comments or [len(each.children) for each in parsed.statements] != [3]:
            return None
        for token in parsed.tokens:
            token.start_pos = (token.start_pos or 0) + piece.start - len(_LET)
        return parsed.statements[0].children[2]

    def cf(self, cell: Piece, expected: str = "a cf is a number from -1 to 1") -> Syntax:
        """The degree that a cell gives."""
        # A French spreadsheet writes `80 %`.
        cell = Piece(re.sub(r"\s+%$", "%", _with_points(cell.text)), cell.start)
        tokens = [
            Token(each.type, str(each), cell.start + (each.start_pos or 0)) for each in tokenize(cell.text)
        ]
        match [token.type for token in tokens]:
            case ["NUMBER"]:
                return tokens[0]
            case ["MINUS" | "PLUS", "NUMBER"]:
                return Tree("signed", list(tokens))
            case ["NUMBER", "SLASH", "NUMBER"]:
                return Tree("fraction", list(tokens))
        raise self.refuse(cell, f"{expected}, not `{cell.text[:60]}`")


def _has_two_orders(text: str, variable: Variable) -> bool:
    try:
        return read_answer(variable, text, date_order="day") != read_answer(
            variable, text, date_order="month"
        )
    except AnswerError:
        return True
