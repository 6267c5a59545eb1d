"""The operations on NumPy columns. Run them under `numpy.errstate(all="ignore")`."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from abduce.maths.operations import DECADES, FLOATS, NAN, SCALES, Mask, Num, Operations, highest_by_pairs

_SCALES, _NEXT_DECADE = np.array(SCALES), np.array([*DECADES, NAN])
_DECADE_BY_EXPONENT = np.searchsorted(DECADES, (np.arange(2048, dtype=np.int64) << 52).view(float), "right")

# Once glibc has freed so large a block, it stops handing each column back to the system. It is never touched.
np.empty(31 * 2**20, np.uint8)


def _each_case(routine: Callable[[Sequence[float]], float], columns: Sequence[Num]) -> Num:
    table = np.stack(np.broadcast_arrays(*columns), axis=-1)
    cases, case_of_row = np.unique(table.reshape(-1, len(columns)), axis=0, return_inverse=True)
    results = np.array([routine(case) for case in cases.tolist()], dtype=float)
    return results[case_of_row].reshape(table.shape[:-1])


def _amend(
    column: Num, mask: Mask, routine: Callable[[Sequence[float]], float], columns: Sequence[Num]
) -> Num:
    if not np.any(mask):
        return column
    column, mask, *columns = np.broadcast_arrays(column, mask, *columns)
    amended = column.copy()
    amended[mask] = _each_case(routine, [each[mask] for each in columns])
    return amended


def _rework(
    found: Sequence[Num], mask: Mask, formula: Callable[..., Sequence[Num]], columns: Sequence[Num]
) -> Num:
    if not np.any(mask):
        return found
    if np.all(mask):
        return formula(COLUMNS, *columns)
    rows = np.flatnonzero(mask)
    reworked = tuple(np.full(mask.shape, column) for column in found)
    parts = formula(COLUMNS, *(column.take(rows) if np.ndim(column) else column for column in columns))
    for column, part in zip(reworked, parts, strict=True):
        column[rows] = part
    return reworked


def _where(mask: Mask, then: Num, otherwise: Num) -> Num:
    """Where all the cases go one way, it is that side itself, be it a column or one number."""
    chosen = np.count_nonzero(mask)
    is_column = type(mask) is np.ndarray and mask.ndim
    are_numbers = type(then) is not np.ndarray and type(otherwise) is not np.ndarray
    if not chosen or then is otherwise or (are_numbers and then == otherwise != 0):
        return _as_numpy(otherwise)
    if not is_column or chosen == mask.size:
        return _as_numpy(then)
    if _is_code(then) and _is_code(otherwise):
        # A choice between two small codes, such as origins, takes one byte for each case.
        return mask.astype(bool, copy=False).view(np.int8) * np.int8(then - otherwise) + np.int8(otherwise)
    if mask.size > 1000 and _is_float(then) and _is_float(otherwise) and mask.ndim == 1:
        # With no branches, which a processor cannot foresee here.
        base = np.asarray(otherwise).view(np.int64)
        bits = (np.asarray(then).view(np.int64) ^ base) * mask.astype(bool, copy=False)
        bits ^= base
        return bits.view(float)
    return np.where(mask, then, otherwise)


def _as_numpy(side: Num) -> Num:
    """Python's own numbers would raise an error where a column gives NaN."""
    return side if type(side) is np.ndarray else np.asarray(side)[()]


def _is_code(side: Num) -> bool:
    return isinstance(side, int | np.integer) and not isinstance(side, bool) and 0 <= int(side) < 8


def _is_float(side: Num) -> bool:
    return isinstance(side, float) or (type(side) is np.ndarray and side.dtype == float)


def _total(columns: Sequence[Num]) -> Num:
    return reduce(np.add, columns) if len(columns) > 1 else sum(columns, 0.0)


def _decimal_scale(column: Num) -> Num:
    """At most one power of ten lies among the floats of one binary exponent."""
    decade = _DECADE_BY_EXPONENT.take((np.asarray(column, float).view(np.int64) >> 52) & 2047)
    return _SCALES.take(decade + (column >= _NEXT_DECADE.take(decade)))


def _decimal(column: Num) -> tuple[Num, Num]:
    numbers = np.ravel(column)
    size = abs(numbers)
    scale = _decimal_scale(size)
    digits = np.rint(numbers * scale)
    nearest = digits / scale
    # Beyond the reach of the scales, or rounded up to a sixteenth digit.
    rare = np.flatnonzero((abs(digits) >= 1e15) | ((size < 1e-8) & (size > 0)))
    if len(rare):
        distinct, places = np.unique(numbers[rare], return_inverse=True)
        nearest[rare], digits[rare] = np.array(list(map(FLOATS.decimal, distinct.tolist())))[places].T
    digits[np.isnan(digits)] = 0
    return nearest.reshape(np.shape(column)), digits.astype(np.int64).reshape(np.shape(column))


COLUMNS: Operations = Operations(
    minimum=np.minimum,
    maximum=np.maximum,
    least=lambda columns: reduce(np.minimum, columns),
    greatest=lambda columns: reduce(np.maximum, columns),
    highest=lambda columns, rank: highest_by_pairs(COLUMNS, columns, rank),
    where=_where,
    any=lambda mask: bool(np.count_nonzero(mask)),
    when=lambda mask, tally: FLOATS.when(COLUMNS.any(mask), tally),
    negate=np.logical_not,
    isnan=np.isnan,
    isfinite=np.isfinite,
    total=_total,
    divide=lambda a, b: np.where(b == 0, NAN, np.divide(a, b)),
    power=np.float_power,
    sqrt=np.sqrt,
    exp=np.exp,
    expm1=np.expm1,
    log=np.log,
    log10=np.log10,
    log1p=np.log1p,
    erfc=np.vectorize(math.erfc, otypes=[float]),
    floor=np.floor,
    copysign=np.copysign,
    decimal=_decimal,
    decimal_scale=_decimal_scale,
    each_case=_each_case,
    amend=_amend,
    aside=lambda formula, *numbers: formula(COLUMNS, *numbers),
    rework=_rework,
)
