"""Compares the versions on cases in tables and case files."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from abduce.api.knowledge_base import KnowledgeBase
from abduce.authoring.diff.comparison import Change, Comparison, Run
from abduce.cases.answers import read_case_file
from abduce.model.domains import Answer
from abduce.model.instances import declared_name

if TYPE_CHECKING:
    from abduce.tables.batch import Chunk
    from abduce.tables.files import TableFile

_REMEMBERED_ROWS = 10_000


class Compared(NamedTuple):
    file: str
    # From 1, or None for a case file.
    row: int | None
    changes: list[Change]
    # Why neither version can run it.
    fault: str = ""

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.row}" if self.row else self.file


def compare_case_file(comparison: Comparison, path: str) -> Compared:
    old, new = comparison.runs(read_case_file(path))
    fault = new if isinstance(old, str) and isinstance(new, str) else ""
    return Compared(path, None, comparison.changes(old, new), fault)


class _Row(NamedTuple):
    chunk: "Chunk"
    position: int
    results: tuple[object, ...]

    @property
    def is_total(self) -> bool:
        return self.position in self.chunk.totals

    @property
    def refusal(self) -> str:
        return " ".join(map(str, self.chunk.refusals.get(self.position, ())))

    @property
    def answers(self) -> "_Given":
        return self.refusal or tuple(self.chunk.case(self.position).items())


_Given = str | tuple[tuple[str, Answer | None], ...]


class ComparedTable:
    """All rows are run by columns. Only those whose results differ are run again, to find the blame."""

    def __init__(self, comparison: Comparison, path: str, encoding: str, decimal: str | None) -> None:
        from abduce.tables.files import TableFile

        self.comparison, self.path = comparison, path
        self.tables = [
            TableFile(
                kb.programs, path, comparison.watched_in(kb), beliefs=True, encoding=encoding, decimal=decimal
            )
            for kb in comparison.versions
        ]
        self._changes = lru_cache(_REMEMBERED_ROWS)(self._compare)

    @property
    def unanswered(self) -> list[str]:
        """The questions with no column. A change that needs one of them cannot show."""
        given = {declared_name(path) for table in self.tables for path in table.batch.layout.answers}
        needed = dict.fromkeys(name for table in self.tables for name in table.batch.questions())
        return [name for name in needed if name not in given]

    @property
    def choices(self) -> list[str]:
        """What the reader settled where the file left it open."""
        return list(dict.fromkeys(choice for table in self.tables for choice in table.choices))

    def __iter__(self) -> Iterator[Compared]:
        columns = list(dict.fromkeys(name for table in self.tables for name in _result_columns(table)))
        pairs = zip(*(_rows(table, columns) for table in self.tables), strict=True)
        for number, (old, new) in enumerate(pairs, 1):
            if old.is_total and new.is_total:
                continue
            if old.refusal and new.refusal:
                yield Compared(self.path, number, [], new.refusal)
            elif old.refusal or new.refusal or old.results != new.results:
                yield Compared(self.path, number, self._changes(old.answers, new.answers))
            else:
                yield Compared(self.path, number, [])

    def _compare(self, old: _Given, new: _Given) -> list[Change]:
        def run(kb: KnowledgeBase, given: _Given) -> Run:
            return given if isinstance(given, str) else self.comparison.run(kb, dict(given))

        return self.comparison.changes(*map(run, self.comparison.versions, (old, new)))


def _result_columns(table: "TableFile") -> list[str]:
    return [name for goal in table.batch.goal_columns for name in goal.types]


def _rows(table: "TableFile", columns: list[str]) -> Iterator[_Row]:
    for finished in table.run():
        chunk, output = finished.chunk, finished.output
        cells = [output[name].to_list() if name in chunk.results else [None] * chunk.size for name in columns]
        yield from (_Row(chunk, *each) for each in enumerate(zip(*cells, strict=True)))
