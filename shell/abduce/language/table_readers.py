"""What the readers of an ordinary decision table and of a matrix of weights have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from lark import Token

from abduce.language.cells import CellReader
from abduce.language.conditions import ConditionReader
from abduce.language.figures import Figures, Piece, unquoted
from abduce.language.grids import Grid, Line
from abduce.language.headers import key_of
from abduce.language.scope import Mistake, Scope
from abduce.language.tokens import MAX_PROBLEMS
from abduce.model.formulas import AtLeast, Condition, all_of, with_atoms
from abduce.model.rules import Conclusion, Row, Rule
from abduce.model.source import Place
from abduce.model.variables import Variable
from abduce.sheets.cells import SURE_ERRORS, spreadsheet_fault
from abduce.wording.names import counted

MAX_ROWS = 100_000
MAX_COLUMNS = 200
MAX_CELL_LENGTH = 10_000
EMPTY = frozenset({"", "-", "–", "—"})


class WrittenTable(NamedTuple):
    name: str
    decided: dict[str, Variable]
    headings: dict[str, list[Variable]]
    grid: Grid
    header: Line
    lines: list[Line]


class TableReader(ABC):
    def __init__(self, scope: Scope, table: WrittenTable, atoms: dict[Condition, Condition]) -> None:
        """`atoms` makes equal atoms one object in all tables."""
        self.scope, self.table, self.header, self._atoms = scope, table, table.header, atoms
        self.reader = ConditionReader(scope, next(iter(table.decided.values())).context)
        self.figures = Figures(scope, table.grid.separator, table.grid.stored)
        self.extras: dict[str, int] = {}
        self.headed = [at for at, heading in enumerate(self.header.cells) if heading]
        if len(self.headed) > MAX_COLUMNS:
            raise scope.report(self.header.place, f"a table can have {MAX_COLUMNS} columns, and no more")
        # A spreadsheet pads its rows with empty columns.
        self.width = self.headed[-1] + 1
        self.unheaded = [at for at in range(self.width) if not self.header.cells[at]]

    @abstractmethod
    def rules_in(self, row: Row, line: Line) -> Iterator[Rule]: ...

    def rules(self) -> Iterator[Rule]:
        name, is_in_file = self.table.name, bool(self.table.grid.source)
        for number, line in enumerate(self.table.lines, 1):
            if len(self.scope.problems) >= MAX_PROBLEMS:
                return
            row, is_long = Row(name, number, is_in_file), line.place.end - line.place.start > MAX_CELL_LENGTH
            try:
                if len(line.cells) != self.width or self.unheaded or is_long:
                    self._check_shape(row, line)
                yield from self.rules_in(row, line)
            except Mistake:
                continue

    def variable_named(self, text: str, place: Place) -> Variable | None:
        """By its name or its label."""
        meant = self.table.headings.get(key_of(text), [])
        if len(meant) > 1:
            message = f"`{unquoted(text)}` is the label of both `{meant[0].name}` and `{meant[1].name}`"
            raise self.scope.report(place, message, "Use the name.")
        return meant[0] if meant else None

    def cells_of(self, variable: Variable, start: int) -> CellReader:
        variable, _ = self.reader.resolve(Token("NAME", variable.name, start))
        return CellReader(self.reader, variable, self.figures)

    def survey(self, numeric: Mapping[int, str]) -> None:
        """Finds the decimal marks of these columns, which are given with their variables."""
        lines = self.table.lines
        if self.figures.has_semicolons or any("," in cell for line in lines for cell in line.cells):
            for at, name in numeric.items():
                self.figures.survey(name, {cell for line in lines for cell in line.cells[at : at + 1]})

    def parts_of(self, condition: Condition) -> tuple[Condition, ...]:
        """What a cell adds to its row's `and`."""
        condition = with_atoms(condition, lambda atom: self._atoms.setdefault(atom, atom))
        is_and = isinstance(condition, AtLeast) and condition.word == "and" and not condition.negated
        return condition.parts if isinstance(condition, AtLeast) and is_and else (condition,)

    def rule(
        self, row: Row, line: Line, place: Place, parts: list[Condition], then: list[Conclusion]
    ) -> Rule:
        premise, context = parts[0] if len(parts) == 1 else all_of(*parts), self.reader.context
        because, source = (
            (self._words(line, extra) for extra in ("because", "source")) if self.extras else ("", "")
        )
        return Rule(row.name, place, premise, None, None, tuple(then), because, source, context, row=row)

    def _words(self, line: Line, extra: str) -> str:
        cell = line.cells[self.extras[extra]] if extra in self.extras else ""
        return "" if cell in EMPTY else " ".join(unquoted(cell).split())

    def _check_shape(self, row: Row, line: Line) -> None:
        cells = line.cells
        if len(cells) < self.width or any(cells[self.width :]):
            is_short = len(cells) < self.width
            hint = (
                "A cell that holds the separator needs quotes." if row.is_in_file else "Write a bar as `\\|`."
            )
            hint = "Leave a cell empty, or write `-`, where it says nothing." if is_short else hint
            message = f"row {row.number} has {counted(len(cells), 'cell')}, and the header has {self.width}"
            raise self.scope.report(line.place, message, hint)
        for at, cell in enumerate(cells):
            if len(cell) > MAX_CELL_LENGTH:
                message = f"a cell can have {MAX_CELL_LENGTH:,} characters, and no more"
                raise self.scope.report(line.place_of(at), f"row {row.number}, column {at + 1}: {message}")
            if cell and at in self.unheaded:
                raise self.scope.report(line.place_of(at), f"row {row.number}: column {at + 1} has no header")

    def in_cell(self, row: Row, line: Line, at: int, read: Callable[..., Any], *arguments: object) -> Any:
        """What a cell comes to, or None. Each of its problems says which row and column it is in."""
        scope, text, place = self.scope, line.cells[at], line.place_of(at)
        problems, undeclared = len(scope.problems), len(scope.undeclared)
        try:
            if text in SURE_ERRORS:
                raise scope.report(place, spreadsheet_fault(text))
            found = read(Piece(text, place.start), *arguments)
        except Mistake:
            found = None
        if len(scope.undeclared) > undeclared:
            _, use = scope.undeclared.popitem()
            hint = scope.suggest(use.name, [each.name for each in scope.variables.values()])
            noun = use.type.noun if use.type.is_quantity else "number"
            scope.report(use.place, f"`{use.name}` is not a {noun} or a declared variable", hint)
        if len(scope.problems) > problems:
            heading = self.header.cells[at]
            where = f"row {row.number}, column {f'`{heading}`' if heading else at + 1}"
            scope.problems[problems:] = [
                replace(each, message=f"{where}: {each.message}") for each in scope.problems[problems:]
            ]
        return found
