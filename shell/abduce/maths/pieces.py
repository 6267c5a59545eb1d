"""A membership of straight lines, cut into the triangles and trapezoids that one would add up by hand."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

Curve = Callable[[float], float]
_CLOSE = 1e-9


class Piece(NamedTuple):
    start: float
    end: float
    # The heights at its start and its end.
    left: float
    right: float

    @property
    def area(self) -> float:
        return (self.left + self.right) / 2 * (self.end - self.start)

    @property
    def centre(self) -> float:
        return self.start + (self.end - self.start) * (self.left + 2 * self.right) / (
            3 * (self.left + self.right)
        )

    @property
    def slope(self) -> float:
        return (self.right - self.left) / (self.end - self.start)


def _piece(curve: Curve, start: float, end: float) -> Piece:
    """From two points inside, since at an upright edge the curve has two heights."""
    first, second = curve((2 * start + end) / 3), curve((start + 2 * end) / 3)
    return Piece(start, end, round(2 * first - second, 12) + 0.0, round(2 * second - first, 12) + 0.0)


def _spans(bends: Iterable[float]) -> list[tuple[float, float]]:
    return [(a, b) for a, b in pairwise(sorted(set(bends))) if b - a > _CLOSE * max(1.0, abs(a))]


def crossings(curves: Sequence[Curve], bends: Iterable[float]) -> list[float]:
    """Where any two meet, if each is straight between the bends."""
    found = []
    for start, end in _spans(bends):
        for one, other in combinations([_piece(curve, start, end) for curve in curves], 2):
            before, after = one.left - other.left, one.right - other.right
            found += [start + (end - start) * before / (before - after)] if before * after < 0 else []
    return found


def pieces_of(curve: Curve, bends: Iterable[float]) -> list[Piece]:
    """Those that have an area. A bend at which the curve goes straight on parts nothing."""
    pieces: list[Piece] = []
    for piece in (_piece(curve, start, end) for start, end in _spans(bends)):
        last = pieces[-1] if pieces else None
        is_joined = last and math.isclose(last.end, piece.start) and abs(last.right - piece.left) < _CLOSE
        if last and is_joined and math.isclose(last.slope, piece.slope, rel_tol=1e-6, abs_tol=1e-15):
            pieces[-1] = last._replace(end=piece.end, right=piece.right)
        elif piece.left + piece.right > _CLOSE:
            pieces.append(piece)
    return pieces


def corners_of(pieces: Sequence[Piece]) -> list[tuple[float, float]]:
    ends = (end for each in pieces for end in ((each.start, each.left), (each.end, each.right)))
    return list({(round(x, 9), round(y, 9)): (x, y) for x, y in ends}.values())
