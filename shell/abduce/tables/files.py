"""Tables of cases in files."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeAlias

from abduce.engine.fast.answer_columns import AnswerColumn
from abduce.engine.inquiry import ProgramCache
from abduce.errors import AbduceError, AnswerError, importing
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.variables import Variable
from abduce.tables.batch import PASSED_OVER, Batch, Chunk, Refusal
from abduce.tables.cells import Cells, listed, read_column
from abduce.tables.date_orders import ordered_columns, refuse_other_order
from abduce.tables.decimal_marks import DecimalMarks
from abduce.tables.frames import polars_frame
from abduce.tables.nesting import Nesting
from abduce.tables.readers import Block, FilePath, as_text, may_have_objects, read_blocks
from abduce.tables.results import ASSUMED, HELD_AS_FLOATS, NOTICES
from abduce.tables.totals import TOTALS, Totals
from abduce.wording.names import fold, listing, matches

with importing("polars", "tables"):
    import polars as pl


# For each labelled goal, its labels, and the reason for each row whose label cannot be read.
Labels: TypeAlias = dict[str, tuple[AnswerColumn, dict[int, str]]]


class WholeTable(NamedTuple):
    # As text, with null for an empty cell, or as floats. The names have been made distinct.
    cells: pl.DataFrame
    header: list[str]
    # By name, the cells of a column of text in which some were stored as numbers.
    stored: dict[str, list[object]]
    # How many rows of totals were left out.
    totals: int
    choices: tuple[str, ...]
    likely_mark: str


def read_table(path: FilePath, header_names: Collection[str], encoding: str = "utf-8") -> WholeTable:
    """A whole file. The header is the row that has these names."""
    blocks = list(read_blocks(path, header_names, encoding))
    first, named = blocks[0], set(map(fold, header_names))
    names = distinct_names(name.strip() for name in first.header)
    totals = Totals(range(len(names)), lambda position, _: fold(names[position]) in named)
    frames: list[pl.DataFrame] = []
    stored: dict[str, list[object]] = {names[position]: [] for position in first.stored}
    rows_before = 0
    for block in totals.marked(blocks, blocks):
        for row, fault in block.faults.items():
            if fault != TOTALS:
                raise AbduceError(f"{path}, {Refusal('', fault).in_row(rows_before + row + 1)}")
        left_out = {*block.faults, *block.totals}
        cases = block.cells.filter(~pl.int_range(pl.len()).is_in(list(left_out))) if left_out else block.cells
        columns = (each if each.dtype == pl.Float64 else as_text(each) for each in cases)
        frames.append(pl.DataFrame(dict(zip(names, columns, strict=True))))
        for position, cells in block.stored.items():
            stored[names[position]] += (cell for row, cell in enumerate(cells) if row not in left_out)
        rows_before += block.cells.height
    table = pl.concat(frames)
    return WholeTable(
        table, first.header, stored, rows_before - table.height, first.choices, _likely_mark(first)
    )


def _likely_mark(block: Block) -> str:
    return "," if block.has_semicolons else "." if _ends_in_results(block.header) else ""


def _ends_in_results(header: list[str]) -> bool:
    header = header[:-1] if header[-1:] == [ASSUMED] else header
    return any(f"{name}.cf" in header for name in header) and header[-1] == NOTICES


def holds_results(path: FilePath) -> bool:
    """Whether a file is empty, or is a table that ends in the columns of a batch's results."""
    if not os.path.getsize(path):
        return True
    try:
        first = next(read_blocks(path, [NOTICES]))
    except AbduceError:
        return False
    return _ends_in_results(first.header) and not first.choices


def distinct_names(header: Iterable[str]) -> list[str]:
    """A column with no name, or with that of an earlier one, is told apart by its position."""
    names: dict[str, None] = {}
    for position, name in enumerate(header, 1):
        while not name or name in names:
            name = f"{name or 'column'}-{position}"
        names[name] = None
    return list(names)


class FinishedChunk(NamedTuple):
    """A chunk of a file. Rows are numbered from 1, and neither the header nor an empty row counts."""

    rows_before: int
    chunk: Chunk
    labels: Labels
    # The input's columns, and then the results.
    output: pl.DataFrame
    progress: float


class TableFile:
    """A file of cases, which can be gone through once."""

    def __init__(
        self,
        programs: ProgramCache,
        path: FilePath,
        goals: tuple[str, ...],
        beliefs: bool = False,
        encoding: str = "utf-8",
        decimal: str | None = None,
    ) -> None:
        variables = programs.model.variables
        names = [
            *(name for name, variable in variables.items() if variable.takes_answer),
            *map(declared_name, goals),
        ]
        names += [word for name in names for word in _other_names(programs.model, name)]
        quantities = (each for each in variables.values() if each.type.is_quantity)
        amounts = [
            word for each in quantities for word in (each.name, *_other_names(programs.model, each.name))
        ]
        read = partial(read_blocks, path, dict.fromkeys(names), encoding, amounts)
        blocks = read()
        first = next(blocks)
        self.path = path
        self._nesting = nesting = Nesting(programs.model, first.header, goals)
        is_whole = first.progress == 1
        is_pipe = not (is_whole or os.path.isfile(path))
        if is_pipe:
            nesting.positions.clear()  # It cannot be read twice.
        if nesting.positions and (is_whole or nesting.needs_counts or may_have_objects(path, encoding)):
            for block in [first] if is_whole else read():
                nesting.survey({at: block.values(at) for at in nesting.positions})
        try:
            self.batch = Batch(programs, nesting, goals, beliefs)
        except AbduceError as error:
            raise AbduceError(f"{path}: {error}") from None
        layout = self.batch.layout
        self._variables = {
            position: variables[declared_name(name)]
            for name, position in (layout.answers | layout.labels).items()
        }
        self._amounts = [
            at for at, each in self._variables.items() if at < first.cells.width and _is_amount(each)
        ]
        self._marks = DecimalMarks(decimal, _likely_mark(first))
        totals = Totals(self._amounts, self._is_answer)
        self._blocks = totals.marked(chain([first], blocks), None if is_pipe else read())
        self.choices = (*first.choices, *self._unsure(first))
        self.output_header = self._output_header()

    def _is_answer(self, position: int, word: str) -> bool:
        """Any word is a text, so there it may still name a total."""
        variable = self._variables.get(position)
        if variable is None or variable.type.is_text:
            return False
        return not read_column(variable, [word], None, self.batch.model.signed)[1]

    def _unsure(self, block: Block) -> Iterator[str]:
        texts = {at for at, variable in self._variables.items() if variable.type.is_text}
        unsure = {at for at in block.unsure if at in texts or block.header[at] in self.batch.layout.unused}
        if names := [f"`{block.header[at]}`" for at in sorted(unsure | texts.intersection(block.dated))]:
            yield (
                f"Numbers and dates in {listing(names, 'and')} are taken as they are stored, which may "
                "not be as they are shown or were typed. To be sure, store them as text."
            )

    def _output_header(self) -> list[str]:
        """An input column gives way to a result of the same name."""
        layout = self.batch.layout
        labels = {position: f"{path}.expected" for path, position in layout.labels.items()}
        taken, header = {*self.batch.types, *labels.values()}, []
        for position, name in enumerate(self._nesting.header):
            while name in taken:
                name += ".input"
            header.append(labels.get(position, name))
        return [*header, *self.batch.types]

    def _columns(self, block: Block) -> dict[int, Cells]:
        """The cells that are read, each as text or as a number, whichever its variable takes."""
        layout, columns = self.batch.layout, {}
        for at in {*self._variables, *layout.certainties.values(), *self._nesting.positions}:
            if at < block.cells.width:
                columns[at] = _cells_for(self._variables.get(at), block, at)
        return columns

    def _survey(self, block: Block, rows_before: int) -> dict[int, list[Refusal]]:
        """What the block as a whole shows to be wrong with each row."""
        batch, layout, variables = self.batch, self.batch.layout, self._variables
        refuse_other_order(
            batch.model,
            layout,
            dict(enumerate(block.cells)),
            lambda row: f"{self.path}, row {rows_before + row + 1}",
        )
        numeric = [
            *(at for at, each in variables.items() if each.type.reads_numbers),
            *layout.certainties.values(),
        ]
        typed = {at: block.typed(at) for at in numeric if at < block.cells.width}
        doubtful = [at for at, column in typed.items() if self._marks.survey(at, column)]
        refusals: dict[int, list[Refusal]] = {}
        for at in filter(doubtful.__contains__, self._amounts):
            for row, reason in self._marks.doubts(at, variables[at], typed[at]).items():
                refusals.setdefault(row, []).append(Refusal(layout.header[at].strip(), reason))
        return refusals | {row: [Refusal("", fault)] for row, fault in block.faults.items()}

    def _read(
        self, block: Block, cells: dict[int, Cells], refusals: dict[int, list[Refusal]], rows: range
    ) -> tuple[Chunk, Labels]:
        stretch = {at: column[rows.start : rows.stop] for at, column in cells.items()}
        columns = self._nesting.spread(stretch, len(rows))
        marks = {
            at: self._marks.mark_for(at, each) for at, each in self._variables.items() if _is_amount(each)
        }
        chunk = self.batch.read(columns, len(rows), marks)
        for row in filter(rows.__contains__, refusals):
            named = {each.column for each in refusals[row]}
            others = [] if "" in named else chunk.refusals[row - rows.start]
            chunk.refusals[row - rows.start] = [
                each for each in others if each.column not in named
            ] + refusals[row]
        chunk.totals.extend(row - rows.start for row in block.totals if row in rows)
        labels = {
            path: read_column(self._variables[at], columns[at], None, False, marks.get(at))
            for path, at in self.batch.layout.labels.items()
        }
        for row in chunk.totals:
            chunk.refusals.pop(row, None)
            for _, strange in labels.values():
                strange.pop(row, None)
        return chunk, labels

    def run(self, as_written: bool = False, keeps_types: bool = True) -> Iterator[FinishedChunk]:
        """With `as_written`, the output has the input's numbers as text, so that `1.10` keeps its 0.

        Without `keeps_types`, a result that Polars would not write as its type does is text already.
        """
        batch, names = self.batch, distinct_names(self.output_header)
        rows_before, progress = 0, 0.0
        for block in self._blocks:
            height, given = block.cells.height, block.cells
            refusals, cells = self._survey(block, rows_before), self._columns(block)
            if as_written:
                given = given.with_columns(text.alias(str(at)) for at, text in block.written.items())
            for start in range(0, height or 1, batch.chunk_rows):
                chunk, labels = self._read(
                    block, cells, refusals, range(height)[start : start + batch.chunk_rows]
                )
                batch.run(chunk)
                output = self._results(chunk, keeps_types)
                output.columns = names[block.cells.width :]
                inputs = given.slice(start, chunk.size).rename(dict(zip(given.columns, names, strict=False)))
                share = progress + (block.progress - progress) * (start + chunk.size) / (height or 1)
                yield FinishedChunk(rows_before + start, chunk, labels, inputs.hstack(output), share)
            rows_before, progress = rows_before + height, block.progress

    def _results(self, chunk: Chunk, keeps_types: bool) -> pl.DataFrame:
        goals = () if keeps_types else self.batch.goal_columns
        texts = {
            goal.path: goal.as_text(chunk.results[goal.path])
            for goal in goals
            if goal.value_type not in (str, *HELD_AS_FLOATS)
        }
        frame: pl.DataFrame = polars_frame(
            chunk.results | texts, self.batch.types | dict.fromkeys(texts, str)
        )
        return frame

    def case_in_row(self, row: int) -> dict[str, object]:
        rows_before, case = 0, None
        for block in self._blocks:
            refusals = self._survey(block, rows_before)
            if 0 <= (at := row - rows_before - 1) < block.cells.height:
                chunk, _ = self._read(block, self._columns(block), refusals, range(at, at + 1))
                if chunk.totals:
                    raise AnswerError(f"{self.path}, {Refusal('', PASSED_OVER).in_row(row)}")
                if chunk.refusals:
                    raise AnswerError("\n".join(f"{self.path}, {each}" for each in chunk.complaints(row - 1)))
                case = dict[str, object](chunk.case(0))
                # A later row may show that its dates were misread.
                if not ordered_columns(self.batch.model, self.batch.layout):
                    break
            rows_before += block.cells.height
        if case is None:
            raise AbduceError(f"{self.path} has no row {row}: its cases come to {rows_before:,}")
        return case


def _other_names(model: Model, name: str) -> list[str]:
    labels = (each.variables[name].label.strip(' "') for each in (model, model.original or model))
    return list(filter(None, (*labels, *model.variables[name].old_names)))


def _is_amount(variable: Variable) -> bool:
    return variable.type.reads_numbers and variable.type.is_quantity


def _cells_for(variable: Variable | None, block: Block, position: int) -> Cells:
    if variable and variable.type.is_text:
        return block.texts(position)
    values = block.values(position)
    if variable and variable.values and (position in block.written or position in block.stored):
        # The value may be the code `007` that a cell shows, or the 7 that it holds.
        texts = block.texts(position)
        names = {text for text in texts.drop_nulls().unique() if matches(text, variable.values)}
        if names:
            return [text if text in names else cell for text, cell in zip(texts, listed(values), strict=True)]
    return values
