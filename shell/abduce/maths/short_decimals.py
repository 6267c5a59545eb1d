"""Arithmetic on columns whose numbers all have a few decimals, as money has. Run it as `COLUMNS` is run.

A sum or a product of such columns has a known number of decimals too. While that makes at most 14 digits,
rounding the float to them gives just what decimals.py finds by looking at each number.
"""

import math
import weakref
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from abduce.maths.columns import COLUMNS
from abduce.maths.decimals import wide_sum
from abduce.maths.figures import Figure, is_written, plain
from abduce.maths.operations import Num

_MOST_UNITS = 1e14
_MOST_PLACES = 12
_SAMPLE = 64


class _Short(NamedTuple):
    """Each of the numbers is NaN, or a written one with at most so many places, and of at most this size."""

    numbers: Num
    places: int
    size: float


# What is known of each column that is alive, by its identity. No column is ever changed in place.
_known: dict[int, tuple[Any, tuple[int, float] | None]] = {}


def _note(column: Num, measures: tuple[int, float] | None) -> None:
    if np.ndim(column):
        _known[id(column)] = weakref.ref(column, partial(_known.pop, id(column))), measures


def _rounded(numbers: Num, places: int) -> Num:
    if not places:
        return np.rint(numbers)
    return np.rint(numbers * 10.0**places) / 10.0**places


def _fits(places: int, size: float) -> bool:
    return places <= _MOST_PLACES and size * 10.0**places < _MOST_UNITS


def _measured(column: Num) -> tuple[int, float] | None:
    size = float(abs(column).max(initial=0.0))
    if size != size:
        column = column[column == column]
        size = float(abs(column).max(initial=0.0))
    places, trial = 0, column[:_SAMPLE]
    while _fits(places, size):
        if not (_rounded(trial, places) == trial).all():
            places += 1
        elif (is_longer := _rounded(column, places) != column).any():
            trial = column[is_longer][:_SAMPLE]
        else:
            return places, size
    return None


@lru_cache(maxsize=1024)
def _measured_constant(number: float) -> tuple[int, float] | None:
    return _measured(np.array([number]))


def _short(numbers: Num) -> _Short | None:
    if not np.ndim(numbers):
        measures = _measured_constant(float(numbers)) if numbers == numbers else (0, 0.0)
    else:
        if id(numbers) not in _known:
            _note(numbers, _measured(numbers))
        measures = _known[id(numbers)][1]
    return _Short(numbers, *measures) if measures else None


def _tidied(rough: Num, places: int, size: float) -> _Short | None:
    return _Short(_rounded(rough, places) if places else rough, places, size) if _fits(places, size) else None


def _sum(*terms: _Short) -> _Short | None:
    places, size = max(each.places for each in terms), sum(each.size for each in terms)
    # Each term may add a rounding error.
    if not _fits(places, size * max(1.0, len(terms) / 8)):
        return None
    return _tidied(reduce(np.add, (each.numbers for each in terms)), places, size)


def _product(first: _Short, *factors: _Short) -> _Short | None:
    product: _Short | None = first
    for each in factors:
        if product:
            product = _tidied(
                product.numbers * each.numbers, product.places + each.places, product.size * each.size
            )
    return product


def _quotient(dividend: _Short, divisor: _Short) -> _Short | None:
    """Only by a constant such as 2 or 100, whose reciprocal is short too."""
    if np.ndim(divisor.numbers) or not divisor.size:
        return None
    reciprocal = _short(1 / float(divisor.numbers))
    if not reciprocal:
        return None
    units = (round(each.size * 10**each.places) for each in (divisor, reciprocal))
    return (
        _product(dividend, reciprocal)
        if math.prod(units) == 10 ** (divisor.places + reciprocal.places)
        else None
    )


def _extreme(pick: Callable[[Num, Num], Num], *parts: _Short) -> _Short | None:
    places, size = max(each.places for each in parts), max(each.size for each in parts)
    return (
        _Short(reduce(pick, (each.numbers for each in parts)), places, size) if _fits(places, size) else None
    )


def _round(number: _Short, digits: _Short = _Short(0.0, 0, 0.0)) -> _Short | None:  # noqa: B008
    """A half goes away from 0."""
    if np.ndim(digits.numbers) or digits.places or not digits.numbers >= 0:
        return None
    if (places := int(digits.numbers)) >= number.places:
        return number
    units, step = np.rint(abs(number.numbers) * 10.0**number.places), 10.0 ** (number.places - places)
    rounded = np.floor((units + step / 2) / step) / 10.0**places
    return _Short(np.copysign(rounded, number.numbers), places, number.size + 10.0**-places)


_FORMULAS: dict[str, Callable[..., _Short | None]] = {
    "+": _sum,
    "*": _product,
    "/": _quotient,
    "negative": lambda x: x._replace(numbers=-x.numbers),
    "min": partial(_extreme, np.minimum),
    "max": partial(_extreme, np.maximum),
    "round": _round,
}


def shortcut(function: str, figures: Sequence[Figure]) -> Figure | None:
    """What `work_out` gives, or None if there is no shorter way to it."""
    if function not in _FORMULAS or not figures:
        return None
    shorts = [_short(value) for value, _, _ in figures]
    if not all(shorts):
        return _sum_with_fractions(figures, shorts) if function == "+" else None
    if (result := _FORMULAS[function](*shorts)) is None:
        return None
    _note(numbers := result.numbers + 0.0, (result.places, result.size))
    return plain(numbers)


def _sum_with_fractions(figures: Sequence[Figure], shorts: Sequence[_Short | None]) -> Figure | None:
    """The short terms are added first, so that few need 31 digits."""
    others = [figure for figure, short in zip(figures, shorts, strict=True) if not short]
    if len(figures) - len(others) < 2 or not (subtotal := _sum(*filter(None, shorts))):
        return None
    # The sum of rough numbers depends on the sizes of all its terms.
    for value, _, error in others:
        may_be_rough = np.asarray(value)[(error == 0) & (value == value)]
        if np.any(abs(value) >= _MOST_UNITS) or not np.all(is_written(COLUMNS, may_be_rough)):
            return None
    rough = sum((each[0] for each in others), subtotal.numbers)
    value, rest, error = wide_sum(COLUMNS, rough, *plain(subtotal.numbers), *chain.from_iterable(others))
    return value + 0.0, rest, error
