"""Checks a decision table, and lowers each of its rows to a rule."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from abduce.language.cells import CellReader
from abduce.language.figures import Piece, unquoted
from abduce.language.grids import Line, grid_of
from abduce.language.headers import headings_of, is_aside
from abduce.language.matrices import Matrix, is_matrix, matrix_hint
from abduce.language.rules import check_can_be_concluded
from abduce.language.scope import Mistake, Scope
from abduce.language.syntax import Syntax, form_of, name_in
from abduce.language.table_readers import EMPTY, MAX_ROWS, TableReader, WrittenTable
from abduce.model.formulas import Condition
from abduce.model.rules import Conclusion, Row, Rule
from abduce.model.source import Source
from abduce.model.variables import Variable
from abduce.wording.names import fold, sentences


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
        self._atoms: dict[Condition, Condition] = {}

    def rules(self, statement: Syntax) -> list[Rule]:
        scope, (keyword, references, *body) = self.scope, statement.children
        body = [each for each in body if each is not None]
        decided = [scope.attempt(self._decided, reference) for reference in references.children]
        headings = headings_of(scope.variables)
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
        table = WrittenTable(name, variables, headings, grid, lines[0], lines[1:])
        return list((Matrix if is_matrix(table) else _Table)(scope, table, self._atoms).rules())

    def _decided(self, reference: Syntax) -> Variable:
        if form_of(reference) == "path":
            raise self.scope.report(reference, "a table runs for every instance, so it cannot name one")
        variable = self.scope.variable(reference, role="infer")
        check_can_be_concluded(self.scope, reference, variable)
        return variable


class _Table(TableReader):
    def __init__(self, scope: Scope, table: WrittenTable, atoms: dict[Condition, Condition]) -> None:
        super().__init__(scope, table, atoms)
        self.conditions: list[_Column] = []
        self.conclusions: dict[str, _Column] = {}
        self._cfs: dict[str, Syntax] = {}
        if not all([scope.attempt(self._add_column, at) for at in self.headed]):  # noqa: C419
            raise Mistake
        for name in table.decided.keys() - self.conclusions.keys():
            raise scope.report(self.header.place, f"the table decides `{name}`, but has no column for it")
        numeric = {
            each.position: each.cells.variable.name
            for each in (*self.conditions, *self.conclusions.values())
            if each.cells.variable.type.reads_numbers
        }
        self.survey(numeric | ({self.extras["cf"]: ""} if "cf" in self.extras else {}))

    def _add_column(self, at: int) -> bool:
        scope, heading, place = self.scope, unquoted(self.header.cells[at]), self.header.place_of(at)
        key, headings = fold(heading), self.table.headings
        if key == "today" and key not in headings and (today := scope.today(place)):
            headings[key] = [today]
        if key not in headings:
            if is_aside(key):
                return True
            if key in scope.excused or scope.incomplete:
                raise Mistake
            names = [each[0].name if each else name for name, each in headings.items()]
            hint = "A header is a variable's name or label, `cf`, `because`, `source`, or `#` and a remark."
            hint = sentences(scope.suggest(heading, names), hint, matrix_hint(self.table, at))
            message = f"the header of column {at + 1}, `{heading[:60]}`, names no variable"
            raise scope.report(place, message, hint)
        variable = self.variable_named(self.header.cells[at], place)
        if (variable.name in self.conclusions) if variable else key in self.extras:
            raise scope.report(place, f"there are two columns for `{heading}`")
        if not variable:
            self.extras[key] = at
            return True
        column = _Column(at, self.cells_of(variable, place.start))
        if variable.name in self.table.decided:
            self.conclusions[variable.name] = column
        else:
            self.conditions.append(column)
        return True

    def rules_in(self, row: Row, line: Line) -> Iterator[Rule]:
        """One, unless the row concludes nothing."""
        cells, extras = line.cells, self.extras
        cf = cells[extras["cf"]] if "cf" in extras else ""
        if cf not in EMPTY and cf not in self._cfs:
            self._cfs[cf] = self.in_cell(row, line, extras["cf"], self._cf)
        parts: list[Condition] = []
        conclusions: list[Conclusion] = []
        is_whole = cf in EMPTY or self._cfs[cf] is not None
        for column in self.conditions:
            if (cell := cells[column.position]) not in EMPTY:
                if cell not in column.known:
                    column.known[cell] = self.in_cell(row, line, column.position, self._condition, column)
                is_whole &= column.known[cell] is not None
                parts += column.known[cell] or ()
        for column in self.conclusions.values():
            if (cell := cells[column.position]) not in EMPTY:
                if (key := (cell, cf)) not in column.known:
                    read = column.cells.conclusions
                    column.known[key] = self.in_cell(row, line, column.position, read, self._cfs.get(cf))
                is_whole &= column.known[key] is not None
                conclusions += column.known[key] or ()
        if is_whole and conclusions:
            yield self.rule(row, line, line.place, parts, conclusions)

    def _cf(self, cell: Piece) -> Syntax:
        self.scope.cf(degree := self.figures.cf(cell))
        return degree

    def _condition(self, cell: Piece, column: _Column) -> tuple[Condition, ...]:
        return self.parts_of(column.cells.condition(cell))
