"""The operations on NumPy columns. Run them under `numpy.errstate(all="ignore")`."""

from functools import reduce

import numpy as np

from abduce.calculi.operations import NAN, Operations

COLUMNS = Operations(
    minimum=np.minimum,
    maximum=np.maximum,
    least=lambda columns: reduce(np.minimum, columns),
    greatest=lambda columns: reduce(np.maximum, columns),
    ascending=lambda columns: list(np.sort(np.broadcast_arrays(*columns), axis=0)),
    where=np.where,
    any=lambda mask: bool(np.any(mask)),
    negate=np.logical_not,
    isnan=np.isnan,
    isfinite=np.isfinite,
    total=lambda columns: sum(columns, 0.0),
    divide=lambda a, b: np.where(b == 0, NAN, np.divide(a, b)),
    power=np.float_power,
    sqrt=np.sqrt,
    exp=np.exp,
    expm1=np.expm1,
    log=np.log,
    log10=np.log10,
    log1p=np.log1p,
    floor=np.floor,
    copysign=np.copysign,
)
