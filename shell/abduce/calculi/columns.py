"""The operations on NumPy columns. Run them under `numpy.errstate(all="ignore")`."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from abduce.calculi.operations import NAN, Num, Operations


def _each_case(routine: Callable[[Sequence[float]], float], columns: Sequence[Num]) -> Num:
    table = np.stack(np.broadcast_arrays(*columns), axis=-1)
    cases, case_of_row = np.unique(table.reshape(-1, len(columns)), axis=0, return_inverse=True)
    results = np.array([routine(case) for case in cases.tolist()], dtype=float)
    return results[case_of_row].reshape(table.shape[:-1])


COLUMNS = Operations(
    minimum=np.minimum,
    maximum=np.maximum,
    least=lambda columns: reduce(np.minimum, columns),
    greatest=lambda columns: reduce(np.maximum, columns),
    ascending=lambda columns: list(np.sort(np.broadcast_arrays(*columns), axis=0)),
    where=np.where,
    any=lambda mask: bool(np.count_nonzero(mask)),
    negate=np.logical_not,
    isnan=np.isnan,
    isfinite=np.isfinite,
    total=lambda columns: reduce(np.add, columns) if len(columns) > 1 else sum(columns, 0.0),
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
    each_case=_each_case,
)
