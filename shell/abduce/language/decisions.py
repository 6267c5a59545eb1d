"""Checks a decision table, and lowers each of its rows to a rule."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from lark import Token

from abduce.language.cells import CellReader
from abduce.language.conditions import ConditionReader
from abduce.language.figures import Figures, Piece, unquoted
from abduce.language.grids import Grid, Line, grid_of
from abduce.language.rules import check_can_be_concluded
from abduce.language.scope import Mistake, Scope
from abduce.language.syntax import Syntax, form_of, name_in
from abduce.language.tokens import MAX_PROBLEMS
from abduce.model.formulas import AtLeast, Condition, all_of, with_atoms
from abduce.model.rules import Conclusion, Row, Rule
from abduce.model.source import Source
from abduce.model.variables import Variable
from abduce.sheets.cells import SURE_ERRORS, spreadsheet_fault
from abduce.wording.names import counted, fold, sentences

MAX_ROWS = 100_000
MAX_COLUMNS = 200
MAX_CELL_LENGTH = 10_000
EXTRA_COLUMNS = ("cf", "because", "source")
# The headers of columns that are only for people.
_is_aside = re.compile(r"(?s)#.*|no\.?|id|notes?|comments?|description").fullmatch
EMPTY = frozenset({"", "-", "–", "—"})


def concluded_in(statement: Syntax) -> list[str]:
    return [fold(name_in(reference)) for reference in statement.children[1].children]


@dataclass(slots=True)
class _Column:
    position: int
    cells: CellReader
    # What each distinct cell came to, or None if it had a mistake.
    known: dict[Any, Any] = field(default_factory=dict)


class DecisionTables:
    """Reads the `decide` statements of a knowledge base."""

    def __init__(self, scope: Scope, root: Source) -> None:
        self.scope, self.root = scope, root
        self._names: Counter[str] = Counter()
        self._shared: dict[Condition, Condition] = {}

    def rules(self, statement: Syntax) -> list[Rule]:
        scope, (keyword, references, *body) = self.scope, statement.children
        body = [each for each in body if each is not None]
        decided = [scope.attempt(self._decided, reference) for reference in references.children]
        headings = headings_in(scope)
        grid = grid_of(scope, self.root, body, headings, concluded_in(statement))
        source = grid.source
        if None in decided:
            raise Mistake
        variables = {each.name: each for each in decided if each}
        if len({each.context for each in variables.values()}) > 1:
            hint = "Write one table for each context."
            raise scope.report(references, "what a table decides must belong to the same context", hint)
        name = os.path.basename(source.name) if source else ", ".join(variables)
        self._names[name] += 1
        name += f" ({self._names[name]})" if self._names[name] > 1 else ""
        lines = list(islice(grid.lines, MAX_ROWS + 2))
        if len(lines) < 2:
            message = f"{source.name} has no rows" if source else "this table has no rows"
            raise scope.report(
                body[0] if source else keyword, f"{message} under its header" if lines else message
            )
        if len(lines) > MAX_ROWS + 1:
            raise scope.report(lines[-1].place, f"a table can have {MAX_ROWS:,} rows, and no more")
        scope.source = source or scope.source
        return list(_Table(self, Row(name, 0, bool(source)), variables, headings, lines, grid).rules())

    def _decided(self, reference: Syntax) -> Variable:
        if form_of(reference) == "path":
            raise self.scope.report(reference, "a table runs for every instance, so it cannot name one")
        variable = self.scope.variable(reference, role="infer")
        check_can_be_concluded(self.scope, reference, variable)
        return variable

    def shared(self, condition: Condition) -> tuple[Condition, ...]:
        """The parts that a cell adds to its row's `and`. Equal atoms are one object in all tables."""
        condition = with_atoms(condition, lambda atom: self._shared.setdefault(atom, atom))
        is_and = isinstance(condition, AtLeast) and condition.word == "and" and not condition.negated
        return condition.parts if isinstance(condition, AtLeast) and is_and else (condition,)


def headings_in(scope: Scope) -> dict[str, list[Variable]]:
    """The variables that each heading could mean. A name comes before a label, and both before `cf`."""
    named = {key: [each] for key, each in scope.variables.items() if not each.anonymous}
    labelled: dict[str, list[Variable]] = {}
    for (variable,) in named.values():
        if variable.label:
            labelled.setdefault(fold(variable.label), []).append(variable)
    extras: dict[str, list[Variable]] = {extra: [] for extra in EXTRA_COLUMNS}
    return labelled | extras | named


class _Table:
    def __init__(
        self,
        tables: DecisionTables,
        row: Row,
        decided: dict[str, Variable],
        headings: dict[str, list[Variable]],
        lines: list[Line],
        grid: Grid,
    ) -> None:
        self.tables, self.scope, self.row = tables, tables.scope, row
        self.header, *self.lines = lines
        self.reader = ConditionReader(self.scope, next(iter(decided.values())).context)
        self.figures = Figures(self.scope, grid.separator, grid.stored)
        self.conditions: list[_Column] = []
        self.conclusions: dict[str, _Column] = {}
        self.extras: dict[str, int] = {}
        self._cfs: dict[str, Syntax] = {}
        self._read_header(decided, headings)
        columns = [*self.conditions, *self.conclusions.values()]
        numeric = {
            each.position: each.cells.variable.name
            for each in columns
            if each.cells.variable.type.reads_numbers
        }
        numeric |= {self.extras["cf"]: ""} if "cf" in self.extras else {}
        if grid.separator == ";" or any("," in cell for line in self.lines for cell in line.cells):
            for at, name in numeric.items():
                self.figures.survey(name, {cell for line in self.lines for cell in line.cells[at : at + 1]})

    def _read_header(self, decided: dict[str, Variable], headings: dict[str, list[Variable]]) -> None:
        scope, header = self.scope, self.header
        used = [at for at, heading in enumerate(header.cells) if heading]
        if len(used) > MAX_COLUMNS:
            raise scope.report(header.place, f"a table can have {MAX_COLUMNS} columns, and no more")
        # A spreadsheet pads its rows with empty columns.
        self.width = used[-1] + 1
        self.unheaded = [at for at in range(self.width) if not header.cells[at]]
        if not all([scope.attempt(self._add_column, at, decided, headings) for at in used]):  # noqa: C419
            raise Mistake
        for name in decided.keys() - self.conclusions.keys():
            raise scope.report(header.place, f"the table decides `{name}`, but has no column for it")

    def _add_column(self, at: int, decided: dict[str, Variable], headings: dict[str, list[Variable]]) -> bool:
        scope, heading, place = self.scope, unquoted(self.header.cells[at]), self.header.place_of(at)
        key = fold(heading)
        if key == "today" and key not in headings and (today := scope.today(place)):
            headings[key] = [today]
        if key not in headings:
            if _is_aside(key):
                return True
            if key in scope.excused or scope.incomplete:
                raise Mistake
            names = [each[0].name if each else name for name, each in headings.items()]
            hint = "A header is a variable's name or label, `cf`, `because`, `source`, or `#` and a remark."
            message = f"the header of column {at + 1}, `{heading[:60]}`, names no variable"
            raise scope.report(place, message, sentences(scope.suggest(heading, names), hint))
        if len(meant := headings[key]) > 1:
            message = f"`{heading}` is the label of both `{meant[0].name}` and `{meant[1].name}`"
            raise scope.report(place, message, "Use the name.")
        if (meant[0].name in self.conclusions) if meant else key in self.extras:
            raise scope.report(place, f"there are two columns for `{heading}`")
        if not meant:
            self.extras[key] = at
            return True
        variable, _ = self.reader.resolve(Token("NAME", meant[0].name, place.start))
        column = _Column(at, CellReader(self.reader, variable, self.figures))
        if variable.name in decided:
            self.conclusions[variable.name] = column
        else:
            self.conditions.append(column)
        return True

    def rules(self) -> Iterator[Rule]:
        table, _, is_in_file = self.row
        for number, line in enumerate(self.lines, 1):
            if len(self.scope.problems) >= MAX_PROBLEMS:
                return
            try:
                if rule := self._rule(Row(table, number, is_in_file), line):
                    yield rule
            except Mistake:
                continue

    def _rule(self, row: Row, line: Line) -> Rule | None:
        """None for a row that concludes nothing."""
        cells, extras = line.cells, self.extras
        if len(cells) != self.width or self.unheaded or line.place.end - line.place.start > MAX_CELL_LENGTH:
            self._check_shape(row, line)
        cf = cells[extras["cf"]] if "cf" in extras else ""
        if cf not in EMPTY and cf not in self._cfs:
            self._cfs[cf] = self._in_cell(row, line, extras["cf"], self._cf)
        parts: list[Condition] = []
        conclusions: list[Conclusion] = []
        is_whole = cf in EMPTY or self._cfs[cf] is not None
        for column in self.conditions:
            if (cell := cells[column.position]) not in EMPTY:
                if cell not in column.known:
                    column.known[cell] = self._in_cell(row, line, column.position, self._condition, column)
                is_whole &= column.known[cell] is not None
                parts += column.known[cell] or ()
        for column in self.conclusions.values():
            if (cell := cells[column.position]) not in EMPTY:
                if (key := (cell, cf)) not in column.known:
                    read = column.cells.conclusions
                    column.known[key] = self._in_cell(row, line, column.position, read, self._cfs.get(cf))
                is_whole &= column.known[key] is not None
                conclusions += column.known[key] or ()
        if not (is_whole and conclusions):
            return None
        premise = parts[0] if len(parts) == 1 else all_of(*parts)
        because, source = (
            (self._words(line, extra) for extra in ("because", "source")) if extras else ("", "")
        )
        name, context = f"{row.table} row {row.number}", self.reader.context
        return Rule(
            name, line.place, premise, None, None, tuple(conclusions), because, source, context, row=row
        )

    def _words(self, line: Line, extra: str) -> str:
        cell = line.cells[self.extras[extra]] if extra in self.extras else ""
        return "" if cell in EMPTY else " ".join(unquoted(cell).split())

    def _cf(self, cell: Piece) -> Syntax:
        self.scope.cf(degree := self.figures.cf(cell))
        return degree

    def _condition(self, cell: Piece, column: _Column) -> tuple[Condition, ...]:
        return self.tables.shared(column.cells.condition(cell))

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

    def _in_cell(self, row: Row, line: Line, at: int, read: Callable[..., Any], *arguments: object) -> Any:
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
            where = f"row {row.number}, column `{self.header.cells[at]}`"
            scope.problems[problems:] = [
                replace(each, message=f"{where}: {each.message}") for each in scope.problems[problems:]
            ]
        return found
