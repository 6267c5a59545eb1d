"""Stretches of the number line."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from abduce.maths.decimals import add
from abduce.maths.operations import FLOATS, INF
from abduce.wording.figures import write_number

# A number, and whether the end lies just below it (-1), on it (0) or just above it (1). So ends sort.
End: TypeAlias = tuple[float, int]


class NumberRange(NamedTuple):
    low: End = (-INF, 1)
    high: End = (INF, -1)

    @classmethod
    def closed(cls, low: float, high: float) -> "NumberRange":
        return cls((low, int(low == -INF)), (high, -int(high == INF)))

    @property
    def is_empty(self) -> bool:
        return self.low > self.high

    @property
    def is_point(self) -> bool:
        return self.low == self.high

    def __and__(self, other: "NumberRange") -> "NumberRange":
        return NumberRange(max(self.low, other.low), min(self.high, other.high))

    def covers(self, other: "NumberRange") -> bool:
        return self.low <= other.low and other.high <= self.high

    def has(self, number: float) -> bool:
        return self.low <= (number, 0) <= self.high

    def whole(self) -> "NumberRange":
        """From its first whole number to its last."""
        (low, above), (high, below) = self
        if math.isfinite(low):
            low = math.floor(low) + 1 if above else math.ceil(low)
        if math.isfinite(high):
            high = math.ceil(high) - 1 if below else math.floor(high)
        return NumberRange.closed(low, high)

    def sample(self) -> float:
        """A number inside it, with few digits."""
        low, high = self.low[0], self.high[0]
        if math.isinf(low) or math.isinf(high):
            return low + 1 if math.isfinite(low) else high - 1 if math.isfinite(high) else 0.0
        middle = low / 2 + high / 2
        return next((near for digits in range(16) if self.has(near := round(middle, digits))), middle)

    def __str__(self) -> str:
        return self.written(write_number)

    def written(self, write: Callable[[float], str]) -> str:
        (low, above), (high, below) = self
        if self.is_point:
            return write(low)
        if not above and not below:
            return f"from {write(low)} to {write(high)}"
        ends = [f"{'above' if above else 'at least'} {write(low)}"] if math.isfinite(low) else []
        ends += [f"{'below' if below else 'at most'} {write(high)}"] if math.isfinite(high) else []
        return " and ".join(ends)


def holes(
    spans: Iterable[NumberRange], whole: bool
) -> Iterator[tuple[NumberRange, NumberRange, NumberRange]]:
    """Each stretch that lies between the spans, with the span before it and the one after."""
    before, *others = sorted(spans)
    for after in others:
        hole = NumberRange((before.high[0], before.high[1] + 1), (after.low[0], after.low[1] - 1))
        if not hole.is_empty and not (hole := hole.whole() if whole else hole).is_empty:
            yield before, hole, after
        before = max(before, after, key=lambda span: span.high)


class Stretch(NamedTuple):
    """Holds every number that is possible, and perhaps more."""

    low: float = -INF
    high: float = INF
    whole: bool = False
    # It takes any number in its range, as a measurement does and a score does not.
    continuous: bool = False

    def restrict(self, span: NumberRange) -> NumberRange:
        span &= NumberRange.closed(self.low, self.high)
        return span.whole() if self.whole else span

    def sample(self, span: NumberRange) -> float:
        """Beside a limit that a rule names, since the far end of a range may be the year 9999."""
        (low, _), (high, _) = span
        if not self.whole:
            near = low + 1 if high == self.high else high - 1 if low == self.low else span.sample()
            return near if span.has(near) else span.sample()
        return low if low > self.low else high if high < self.high else round(span.sample())


def hull(*parts: Stretch) -> Stretch:
    lows, highs, wholes, continuous = zip(*parts, strict=True)
    return Stretch(min(lows), max(highs), all(wholes), any(continuous))


def summed(*parts: Stretch) -> Stretch:
    low, high = (add(FLOATS, *(part[end] for part in parts)) for end in (0, 1))
    return hull(*parts)._replace(low=low, high=high)
