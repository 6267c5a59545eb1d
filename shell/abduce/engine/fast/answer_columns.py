"""One variable's answers in many cases, and the columns of beliefs that they give."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np

from abduce.maths.columns import COLUMNS
from abduce.maths.groups import Column, as_index
from abduce.maths.operations import Mask
from abduce.model.answers import read_answer
from abduce.model.beliefs import ANSWERED, VACANT, Belief, Degrees, Quantity, Symbols
from abduce.model.domains import Answer
from abduce.model.functions import TEXT_TESTS
from abduce.model.types.text import all_comparable, comparable
from abduce.model.variables import Variable

# The code of a row with no answer, and that of a row whose answer is in `numbers` or `cells`.
ABSENT, IN_BULK = -1, -2
QUANTITY_FIELDS = ("value", "low", "high", "cf", "origin", "term", "rest", "error")


class _Spread(Sequence[Column]):
    """A column for each value, made only when it is read. There may be thousands of values."""

    def __init__(self, rows: Sequence[Sequence[float]], codes: Column) -> None:
        self._rows, self._codes = rows, codes
        self._columns: dict[int, Column] = {}

    def __len__(self) -> int:
        return len(self._rows[0])

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        if at not in self._columns:
            self._columns[at] = np.array([row[at] for row in self._rows]).take(self._codes)
        return self._columns[at]


@dataclass(slots=True)
class CodedDegrees(Degrees):
    """A column of answers, in which each case has one of a few beliefs."""

    beliefs: Sequence[Degrees] = ()
    codes: Any = None

    @classmethod
    def of(cls, beliefs: Sequence[Any], codes: Column, origin: Column) -> "CodedDegrees":
        pro, con, weights = (
            _Spread([getattr(each, side) for each in beliefs], codes) for side in ("pro", "con", "weights")
        )
        return cls(pro, con, origin, weights, beliefs=beliefs, codes=codes)


# Some texts, and for each row the position of its own.
Written: TypeAlias = tuple[list[str], Column]


class Texts:
    """The texts of a column, fetched only if a rule reads them. An unknown one is empty."""

    def __init__(self, fetch: Callable[[], Written]) -> None:
        self._fetch = fetch
        self._passed: dict[tuple[str, str], Column] = {}

    @cached_property
    def distinct(self) -> Written:
        return self._fetch()

    @cached_property
    def comparable(self) -> list[str]:
        return all_comparable(self.distinct[0])

    def passing(self, relation: str, pattern: str) -> Column:
        """Whether the text of each row passes a test."""
        if (relation, pattern) not in self._passed:
            passes = map(TEXT_TESTS[relation].holds, self.comparable, repeat(comparable(pattern)))
            self._passed[relation, pattern] = np.frombuffer(bytes(passes), bool).take(self.distinct[1])
        return self._passed[relation, pattern]


@dataclass(slots=True)
class TextColumn(Symbols):
    texts: Any = None
    # For each case, its row in the texts.
    rows: Any = None

    @property
    def is_known(self) -> Mask:
        return self.origin != VACANT

    def spread(self, entries: Iterable[object], kind: type) -> Column:
        """From an entry for each distinct text, one for each case."""
        return np.asarray(np.fromiter(entries, kind).take(self.texts.distinct[1].take(self.rows)))


@dataclass(slots=True)
class AnswerColumn:
    """Each distinct answer is kept once, but for plain numbers and texts, which may all differ."""

    variable: Variable
    # None is an explicit unknown.
    answers: list[Answer | None]
    # For each row, a position in `answers`, ABSENT or IN_BULK. With no `answers`, it may be just a byte.
    codes: Column
    # In the rows that are IN_BULK, the numbers and their cfs. A yes/no variable has only the cfs.
    numbers: Any = 0.0
    cfs: Any = 1.0
    # For texts and lists of names, gives what is written in some of those rows.
    cells: Callable[[Column], Written] | None = None

    def take(self, rows: Column) -> "AnswerColumn":
        """The rows are in ascending order."""
        cells, parts = self.cells, in_rows([self.codes, self.numbers, self.cfs], as_index(rows))
        return AnswerColumn(self.variable, self.answers, *parts, cells and (lambda some: cells(rows[some])))  # type: ignore[call-arg]

    def among(self, rows: Column, size: int) -> "AnswerColumn":
        """The reverse of `take`: a longer column, in which only these rows may have answers."""

        def placed(part: Any, otherwise: float) -> Any:
            if not np.ndim(part):
                return part
            column = np.full(size, otherwise, part.dtype)
            column[rows] = part
            return column

        cells, parts = self.cells, (placed(self.codes, ABSENT), placed(self.numbers, 0), placed(self.cfs, 0))
        return AnswerColumn(
            self.variable, self.answers, *parts, cells and (lambda some: cells(rows.searchsorted(some)))
        )

    def or_else(self, answer: Answer) -> "AnswerColumn":
        """With this answer in the rows that have none."""
        codes = np.where(self.codes == ABSENT, len(self.answers), self.codes.astype(np.int32))
        return replace(self, answers=[*self.answers, answer], codes=codes)

    def answer_in(self, row: int) -> Answer | None:
        code = self.codes[row]
        if code != IN_BULK:
            return None if code == ABSENT else self.answers[int(code)]
        if self.cells:
            texts, (position,) = self.cells(np.array([row]))
            cell = texts[position]
            return Answer(items=(cell,)) if self.variable.type.is_text else read_answer(self.variable, cell)
        number, cf = (float(each[row] if np.ndim(each) else each) for each in (self.numbers, self.cfs))
        return self.variable.type.from_number(number, cf)

    def marks(self) -> list[Any]:
        """Columns in which two rows are the same only if their answers are."""
        if self.cells:
            return [self.codes, self._written(lambda _: "")[1]]
        in_bulk = self.codes == IN_BULK
        return [self.codes, *(COLUMNS.where(in_bulk, each, 0.0) for each in (self.numbers, self.cfs))]

    def _written(self, text_of: Callable[[Answer], str], otherwise: str = "") -> Written:
        texts = [*(text_of(each) if each else otherwise for each in self.answers), otherwise]
        positions = np.where(self.codes < 0, len(self.answers), self.codes.astype(np.intp))
        if self.cells and len(rows := np.flatnonzero(self.codes == IN_BULK)):
            more, own = self.cells(rows)
            positions[rows], texts = own + len(texts), texts + more
        return texts, positions

    def belief(self) -> Any:
        """It is VACANT in the rows that have no answer."""
        variable, codes, type_ = self.variable, self.codes, self.variable.type
        if type_.is_text:
            return self.texts()
        in_bulk: Mask = codes == IN_BULK
        has_bulk = type_.reads_numbers or type_.is_moment
        if has_bulk and len(codes) and in_bulk.all():
            return type_.from_numbers(self.numbers, self.cfs)
        nothing = type_.unknown(len(variable.values), VACANT)
        beliefs: list[Any] = [type_.belief(variable, each) if each else nothing for each in self.answers]
        beliefs += [nothing, nothing]

        def spread(entries: Sequence[Any], bulk: Any) -> Any:
            coded = np.array(entries).take(codes) if self.answers else entries[-1]
            return np.broadcast_to(COLUMNS.where(in_bulk, bulk, coded), codes.shape)

        origin = spread([np.int8(each.origin) for each in beliefs], ANSWERED)
        if type_.is_condition:
            pro = spread([each.pro[0] for each in beliefs], self.cfs)
            return Degrees([pro], [0.0 - pro], origin)
        if not type_.is_quantity:
            return CodedDegrees.of(beliefs, codes, origin)

        def part(field: str, bulk: Any) -> Any:
            return spread([getattr(each, field) for each in beliefs], bulk)

        value = part("value", self.numbers)
        number = Quantity(value, value, value, part("cf", self.cfs), origin)
        if any(each.term >= 0 for each in beliefs):
            number.low, number.high, number.term = part("low", value), part("high", value), part("term", -1)
        return number

    def texts(self, otherwise: Symbols | None = None) -> TextColumn:
        """`otherwise` is the belief in the rows that have no answer."""
        otherwise = otherwise or Symbols(None, VACANT)
        origins = [ANSWERED if each else otherwise.origin for each in self.answers]
        origin = np.array([*origins, ANSWERED, otherwise.origin], np.int8).take(self.codes)
        texts = Texts(lambda: self._written(lambda answer: answer.items[0], "".join(otherwise.items or ())))
        return TextColumn(None, origin, texts, np.arange(len(origin)))


def unanswered(variable: Variable, size: int) -> AnswerColumn:
    return AnswerColumn(variable, [], np.full(size, ABSENT, np.int8))


def in_rows(value: Any, rows: Column | slice) -> Any:
    if isinstance(value, CodedDegrees):
        value = Degrees(list(value.pro), list(value.con), value.origin, list(value.weights or ()) or None)
    if isinstance(value, np.ndarray) and value.ndim:
        return value[rows] if isinstance(rows, slice) else value.take(rows, axis=0)
    if isinstance(value, list | tuple):
        return [in_rows(each, rows) for each in value]
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{each.name: in_rows(getattr(value, each.name), rows) for each in fields(value)}
        )
    return value


def belief_in(belief: Any, row: int) -> Belief:
    """One row of a column of beliefs."""

    def cell(column: Any) -> Any:
        return column[row].item() if np.ndim(column) else np.asarray(column).item()

    if isinstance(belief, Quantity):
        return Quantity(*(cell(getattr(belief, field)) for field in QUANTITY_FIELDS))
    weights = None if belief.weights is None else list(map(cell, belief.weights))
    pro, con = list(map(cell, belief.pro)), list(map(cell, belief.con))
    return Degrees(pro, con, cell(belief.origin), weights, cell(belief.probable))
