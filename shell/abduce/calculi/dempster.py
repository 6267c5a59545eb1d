"""Dempster's rule over simple support functions. A set is a bit mask of the values in the frame."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

# Each body of evidence can double the focal sets. Any frame of up to 12 values stays within this.
FOCAL_SET_LIMIT = 4096


class TooManyFocalSets(Exception):
    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self.limit = limit

    def __str__(self) -> str:
        return f"the evidence divides belief among more than {self.limit:,} sets"


class Support(NamedTuple):
    """A body of evidence: `mass` on one subset, and the rest on the whole frame."""

    subset: int
    mass: float


@dataclass(frozen=True, slots=True)
class Combination:
    # Their masses, heaviest first. Under total conflict there are none, and nothing is believed.
    focal_sets: Mapping[int, float]
    # The mass that fell on the empty set. It can round to 1 when the conflict is not total.
    conflict: float

    def belief(self, subset: int) -> float:
        """The mass that must lie in the subset. Plausibility is 1 less the belief in the complement."""
        inside = math.fsum([mass for focal, mass in self.focal_sets.items() if not focal & ~subset])
        # Dividing by the rounded total makes the whole frame exactly 1.
        return inside and inside / math.fsum(self.focal_sets.values())


def combine(frame: int, supports: Iterable[Support], limit: int = FOCAL_SET_LIMIT) -> Combination:
    """Any order of the supports gives the same result, to the last digit."""
    log_doubts: dict[int, list[float]] = defaultdict(list)
    # Certain evidence only narrows the frame. Doing that first leaves the fewest focal sets.
    core = frame
    for subset, mass in supports:
        if subset & ~frame or not 0 <= mass <= 1:
            raise ValueError("a support needs a subset of the frame and a mass from 0 to 1")
        if mass == 1:
            core &= subset
        elif mass:
            log_doubts[subset].append(math.log1p(-mass))

    # In logarithms, because a set that is negligible now may be all that later evidence leaves.
    logs = {core: 0.0}
    for subset in sorted(log_doubts):
        logs = _with_support(logs, subset, math.fsum(log_doubts[subset]))
        if len(logs) - (0 in logs) > limit:
            raise TooManyFocalSets(limit)

    conflict = min(1.0, math.exp(logs.pop(0, -math.inf)))
    if not logs:
        return Combination({}, 1.0)
    largest = max(logs.values())
    total = math.fsum([math.exp(weight - largest) for weight in logs.values()])
    heaviest_first = sorted(logs, key=lambda focal: (-logs[focal], focal))
    return Combination({focal: math.exp(logs[focal] - largest) / total for focal in heaviest_first}, conflict)


def _with_support(logs: Mapping[int, float], subset: int, log_doubt: float) -> dict[int, float]:
    log_mass = math.log(-math.expm1(log_doubt))
    combined = {focal: weight + log_doubt for focal, weight in logs.items()}
    for focal, weight in logs.items():
        common, share = focal & subset, weight + log_mass
        if (other := combined.get(common)) is not None:
            share = max(share, other) + math.log1p(math.exp(-abs(share - other)))
        combined[common] = share
    return combined
