"""Checks a matrix of weights, and lowers each of its cells to a rule."""

from collections.abc import Iterator

from lark import Token, Tree

from abduce.language.figures import Piece, unquoted
from abduce.language.grids import Line
from abduce.language.headers import has_column, is_aside, key_of, value_named, weighed_variable
from abduce.language.rules import checked_conclusions
from abduce.language.scope import Mistake, Scope
from abduce.language.table_readers import EMPTY, MAX_ROWS, TableReader, WrittenTable
from abduce.language.writing import write_value
from abduce.model.formulas import YES, Condition
from abduce.model.rules import Conclusion, Row, Rule
from abduce.model.source import Place
from abduce.model.variables import Variable
from abduce.model.vocabulary import loosely
from abduce.wording.names import fold, listing, nearest, sentences

_WEIGHT = "a weight is a number from -1 to 1, or a percentage"


def _weighed(table: WrittenTable) -> Variable | None:
    """The one decided variable, if it has values and no column of its own."""
    decided = list(map(fold, table.decided))
    has_own = has_column(table.header.cells, table.headings, decided)
    return None if has_own else weighed_variable(table.headings, decided)


def is_matrix(table: WrittenTable) -> bool:
    """One value in the header shows that a matrix is meant, so that the other headers are judged as such."""
    weighed = _weighed(table)
    return bool(weighed and any(value_named(weighed, cell) for cell in table.header.cells[1:]))


def matrix_hint(table: WrittenTable, column: int) -> str:
    """For a header that names no variable, if it stands over weights."""
    weighed = weighed_variable(table.headings, list(map(fold, table.decided)))
    cells = {cell for line in table.lines for cell in line.cells[column : column + 1]} - EMPTY
    if not (weighed and cells and all(cell.lstrip("+-−").startswith(("0", "1")) for cell in cells)):
        return ""
    return (
        f"In a matrix of weights, the conditions go down the first column, "
        f"and each other column is headed by a value of `{weighed.name}`."
    )


def _spellings(variable: Variable) -> list[str]:
    return [each for value in variable.states for each in variable.vocabulary.spellings(value)]


class Matrix(TableReader):
    def __init__(self, scope: Scope, table: WrittenTable, atoms: dict[Condition, Condition]) -> None:
        super().__init__(scope, table, atoms)
        (self.weighed,) = table.decided.values()
        words = scope.language.spellings("header of a column that a matrix passes over", "code, number")
        self._asides = set(map(loosely, words))
        self.first = self._first_column()
        self.unheaded = [at for at in self.unheaded if at != self.first]
        # The column of each value, and the row of each condition.
        self.columns: dict[str, int] = {}
        self._rows: dict[Condition, Line] = {}
        self._conclusions: dict[tuple[str, str], list[Conclusion] | None] = {}
        others = [at for at in self.headed if at != self.first]
        if not all([scope.attempt(self._add_column, at) for at in others]):  # noqa: C419
            raise Mistake
        place = self.header.place_of(self.first)
        subject = self.variable_named(self.header.cells[self.first], place)
        self.subject = subject and self.cells_of(subject, place.start)
        if subject and subject.type.reads_numbers:
            self.survey({self.first: subject.name})

    def _is_aside(self, heading: str) -> bool:
        key = key_of(heading)
        return key not in self.table.headings and bool(is_aside(key) or loosely(key) in self._asides)

    def _first_column(self) -> int:
        """That of the conditions. Empty columns, and those of codes or notes, may come before it."""
        cells, lines = self.header.cells, self.table.lines
        used = [at for at in range(self.width) if cells[at] or any(_cell(line, at) for line in lines)]
        start = next((at for at in used[1:] if value_named(self.weighed, cells[at])), self.width)
        # Under a variable's name they can be told wherever they stand.
        named = [at for at in used if self.table.headings.get(key_of(cells[at]))]

        def fitness(at: int) -> tuple[int, ...]:
            is_spare = self._is_aside(cells[at]) or bool(value_named(self.weighed, cells[at]))
            return not is_spare, at < start, at in named, bool(cells[at]), at if is_spare else -at

        return max((at for at in used if at < start or at in named), key=fitness)

    def _add_column(self, at: int) -> bool:
        scope, weighed, heading = self.scope, self.weighed, self.header.cells[at]
        key, place = key_of(heading), self.header.place_of(at)
        # Before the conditions, `No` numbers the rows even if it is a value.
        if (value := value_named(weighed, heading)) and (at > self.first or not self._is_aside(heading)):
            first = self.columns.setdefault(value, at)
        elif key in ("because", "source") and not self.table.headings[key]:
            value, first = key, self.extras.setdefault(key, at)
        elif self._is_aside(heading):
            return True
        else:
            values = listing(list(map(write_value, weighed.states)), "and")
            hint = f"Its values are {values}. To have a column passed over, start its header with `#`."
            if self.table.headings.get(key):
                hint = f"A matrix of weights has only one column of conditions. {hint}"
            message = f"the header of column {at + 1}, `{heading[:60]}`, is not a value of `{weighed.name}`"
            raise scope.report(place, message, sentences(scope.suggest(heading, _spellings(weighed)), hint))
        if first != at:
            raise scope.report(place, f"columns {first + 1} and {at + 1} are both for `{value}`", "Keep one.")
        return True

    def rules(self) -> Iterator[Rule]:
        scope, problems, count = self.scope, len(self.scope.problems), 0
        for count, rule in enumerate(super().rules(), 1):
            if count > MAX_ROWS:
                raise scope.report(rule.place, f"a matrix can have {MAX_ROWS:,} weights, and no more")
            yield rule
        if not (count or len(scope.problems) > problems or scope.excused or scope.incomplete):
            raise scope.report(self.header.place, "this matrix has no weights", "Every cell is empty or 0.")

    def rules_in(self, row: Row, line: Line) -> Iterator[Rule]:
        cells = line.cells
        # A subheading or a footnote has nothing beside it.
        if not any(cells[at] for at in self.columns.values()):
            return
        condition = self.in_cell(row, line, self.first, self._condition, line)
        parts, places = list(self.parts_of(condition)) if condition else [], list(line.places())
        for value, at in self.columns.items():
            if cells[at] in EMPTY:
                continue
            if (key := (value, cells[at])) not in self._conclusions:
                self._conclusions[key] = self.in_cell(row, line, at, self._weigh, value)
            if condition and (then := self._conclusions[key]):
                column = " ".join(unquoted(self.header.cells[at]).split())
                yield self.rule(row._replace(column=column), line, places[at], parts, then)

    def _weigh(self, cell: Piece, value: str) -> list[Conclusion]:
        """Nothing for a weight of 0."""
        degree = self.figures.cf(cell, _WEIGHT)
        if abs(weight := self.scope.number(degree)) > 1:
            can_be_percent = abs(weight) <= 100 and "%" not in cell.text
            hint = f"Write `{weight / 100:g}` or `{weight:g}%`." if can_be_percent else ""
            raise self.figures.refuse(cell, f"a weight goes from -1 to 1, and this one is {cell.text}", hint)
        subject, claim = (Token("NAME", word, cell.start) for word in (self.weighed.name, value))
        said = Tree("assert", [subject, None, Tree("hedged", [claim]), degree])
        return checked_conclusions(self.reader, said, self.weighed) if weight else []

    def _condition(self, cell: Piece, line: Line) -> Condition:
        if cell.text in EMPTY:
            raise self.figures.refuse(cell, "this row has weights, but no condition")
        condition = self._named(cell) or self._denied(cell) or self._compared(cell)
        if (first := self._rows.setdefault(condition, line)) is not line:
            hint = f"The first is at {first.place}. Keep one, or its weights would count twice."
            raise self.figures.refuse(cell, f"there are two rows for `{cell.text[:60]}`", hint)
        return condition

    def _named(self, cell: Piece) -> Condition | None:
        """A value of the variable that heads the column, or else a yes/no."""
        if self.subject and (value := value_named(self.subject.variable, cell.text)):
            return self.subject.having(cell, value)
        variable = self.variable_named(cell.text, Place(self.scope.source, cell.start, cell.end))
        if variable and variable.type.is_condition:
            return self.cells_of(variable, cell.start).having(cell, YES)
        return None

    def _denied(self, cell: Piece) -> Condition | None:
        first = cell.text.split()[0]
        denied = self._named(cell.part(len(first))) if first.lower() == "not" else None
        return denied and denied.negation

    def _compared(self, cell: Piece) -> Condition:
        """Under a number, a date or a text, a cell is as in any table."""
        if self.subject and not self.subject.variable.values:
            return self.subject.condition(cell)
        scope, heading = self.scope, self.header.cells[self.first]
        if scope.incomplete or {key_of(cell.text), key_of(heading)} & scope.excused:
            raise Mistake
        what = f"a value of `{self.subject.variable.name}`" if self.subject else "a yes/no variable"
        raise self.figures.refuse(cell, f"`{cell.text[:60]}` is not {what}", self._hint_for(cell.text))

    def _hint_for(self, condition: str) -> str:
        variables = [each for each in self.scope.variables.values() if not each.anonymous]
        others = [each for each in variables if each is not self.weighed and not each.type.is_condition]
        if owner := next((each for each in others if value_named(each, condition)), None):
            return f"It is a value of `{owner.name}`. For that, the column's header must be `{owner.name}`."
        names = [each.name for each in variables if each.type.is_condition]
        if self.subject:
            subject = self.subject.variable
            names, fix = _spellings(subject) + names, f"add it to the values of `{subject.name}`"
        else:
            fix = "declare it, or head the column with the name of the variable that has such values"
        near = nearest(condition, names)
        return f"Did you mean `{near}`? If not, {fix}." if near else f"Correct it, or {fix}."


def _cell(line: Line, at: int) -> str:
    return "".join(line.cells[at : at + 1])
