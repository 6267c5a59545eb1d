"""Reads in bulk the cells of a Polars column of text that share a form, such as prices, dates and names.

The reader of answers says what a form means, from a few examples. Any other cell is left to that reader.
"""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from abduce.errors import AnswerError
from abduce.maths.groups import Column
from abduce.maths.operations import INF, NAN
from abduce.model.answers import read_answer
from abduce.model.types.base import MAX_ANSWER_LENGTH
from abduce.model.types.date import EPOCH, day_of
from abduce.model.types.text import PLAIN_START
from abduce.model.variables import Variable
from abduce.model.vocabulary import everyday_words

# A form is looked for in so many cells, and is worth a pass over the column if it has so many distinct ones.
_SAMPLE, _FEWEST = 60, 6
_FRAMED = re.compile(r"([^\d.,+\-−]{0,8})[0-9][0-9.,]*([^\d.,]{0,20})")
_YEAR_LAST = re.compile(r"[0-9]{1,2}([/.-])[0-9]{1,2}\1[0-9]{4}")
_NAME = r"\p{Lu}[\p{L}'-]*(?: \p{Lu}[\p{L}'-]*)*"


def _mask(found: pl.Series) -> Column:
    return np.asarray(found.fill_null(False).to_numpy())


def _escaped(text: str) -> str:
    return "".join(rf"\x{{{ord(each):x}}}" for each in text)


def _common(cells: pl.Series, form: re.Pattern[str]) -> list[tuple[Any, ...]]:
    sample = set(cells.gather_every(max(1, len(cells) // _SAMPLE)).drop_nulls())
    found = [match.groups() for cell in sample if (match := form.fullmatch(cell))]
    return sorted(each for each in set(found) if found.count(each) >= _FEWEST)


def _reading(variable: Variable, cell: str, decimal_mark: str | None = None) -> float:
    """The number of a certain answer, whatever the range."""
    unbounded = replace(variable, low=-INF, high=INF, whole=False)
    with suppress(AnswerError):
        answer = read_answer(unbounded, cell, decimal_mark=decimal_mark)
        if answer and answer.number is not None and answer.cf == 1:
            return answer.number
    return NAN


def framed_numbers(variable: Variable, cells: pl.Series, decimal_mark: str | None) -> Column:
    """Those such as `£1,234.50` and `72 kg`, and NaN for any other cell."""
    numbers = np.full(len(cells), NAN)
    # The label of a term may look like one.
    for before, after in () if variable.terms or variable.named_by else _common(cells, _FRAMED):
        for group, point in (",", "."), (".", ","):
            whole, grouped = "[0-9]{1,12}", f"[1-9][0-9]{{0,2}}[{group}][0-9]{{3}}"
            more, fraction = f"(?:[{group}][0-9]{{3}}){{1,2}}", f"[{point}][0-9]{{1,2}}"
            examples = {
                whole: ("7", 7),
                whole + fraction: (f"12{point}5", 12.5),
                grouped: (f"1{group}234", 1234),
                grouped + fraction: (f"1{group}234{point}56", 1234.56),
                f"{grouped}{more}(?:{fraction})?": (f"1{group}234{group}567", 1234567),
            }
            forms = [
                form
                for form, (figures, number) in examples.items()
                if _reading(variable, before + figures + after, decimal_mark) == number
            ]
            rows = np.flatnonzero(np.isnan(numbers))
            if not (forms and len(rows)):
                continue
            left = cells if len(rows) == len(cells) else cells.gather(rows)
            fits = left.str.contains(f"^{_escaped(before)}(?:{'|'.join(forms)}){_escaped(after)}$")
            figures = left.filter(fits).str.strip_prefix(before).str.strip_suffix(after)
            figures = figures.str.replace_all(group, "", literal=True)
            figures = figures.str.replace(",", ".", literal=True) if point == "," else figures
            numbers[rows[_mask(fits)]] = figures.cast(pl.Float64).to_numpy()
    return numbers


def days_with_year_last(variable: Variable, cells: pl.Series) -> Column:
    """The day numbers of those such as `06/04/2024`, and NaN for any other cell."""
    days = np.full(len(cells), NAN)
    for (mark,) in _common(cells, _YEAR_LAST):
        example = _reading(variable, mark.join(["03", "04", "2021"]))
        if example == example:
            parts = ("%d", "%m", "%Y") if day_of(example).day == 3 else ("%m", "%d", "%Y")
            fits = cells.str.contains(f"^[0-9]{{2}}[{mark}][0-9]{{2}}[{mark}][12][0-9]{{3}}$")
            dates = cells.filter(fits).str.to_date(mark.join(parts), strict=False, cache=False)
            days[_mask(fits)] = dates.to_physical().to_numpy() + EPOCH
    return days


def plain_texts(cells: pl.Series) -> Column:
    """The rows whose text is its own answer."""
    return _mask(cells.str.contains(PLAIN_START) & (cells.str.len_bytes() <= MAX_ANSWER_LENGTH))


def counts_of_names(variable: Variable, cells: pl.Series) -> Column:
    """Of the lists such as `Ann, Bob and Cy`, and NaN for any other cell."""
    ands = everyday_words(variable.language).ands
    joint = f", | (?:{'|'.join(map(_escaped, ands))}|&) "
    is_list = _mask(cells.str.contains(f"^{_NAME}(?:(?:{joint}){_NAME})+$")) & plain_texts(cells)
    # A word with a capital may yet be an `and`, or mean unknown.
    capitals = "|".join(f"{_escaped(each[0].upper())}(?i:{_escaped(each[1:])})" for each in ands)
    is_list &= ~_mask(cells.str.contains(f"(?i:unknown)| (?:{capitals}) "))
    return np.where(is_list, cells.str.count_matches(joint).to_numpy() + 1.0, NAN)
