"""The exact centroid of clipped straight-edged sets, as polynomials in the strengths.

Cut the range into cells in which no two edges cross. In a cell, a set clipped at its strength s adds
only what lies above S, the highest strength among the sets that are taller there. That is its own
area below s, less its area below min(s, S). Within a horizontal band, the area below a level is
quadratic in the level and the moment is cubic, with coefficients that no strength affects.

The number of bands grows with the square of the number of overlapping sets, at worst.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, groupby, pairwise
from operator import itemgetter
from typing import TypeAlias

from abduce.calculi.operations import Num, Operations
from abduce.calculi.outlines import Outline, Segment, aligned, crossing, height

# Floor, thickness, two coefficients of the area and three of the moment.
_Band: TypeAlias = tuple[float, ...]

# Cancels in moment / area. Without it, the far tail of a Gaussian premise would underflow to noise.
MAGNIFICATION = 2.0**200
# Dividing by the square of a thinner band's thickness could overflow.
_THINNEST = 1e-60


def clipped_centroid(
    outlines: Sequence[Outline], ops: Operations, *, summed: bool
) -> Callable[[Sequence[Num]], Num]:
    """From a strength for each outline to the centroid of their maximum, or of their sum."""
    origin = (outlines[0][0][0] + outlines[0][-1][1]) / 2
    hidden = [{} for _ in outlines] if summed else _hidden_parts(outlines)
    plan = [
        (
            _bands(outline, origin, MAGNIFICATION),
            [
                # The index is repeated so that the getter always gives a tuple.
                (itemgetter(taller[0], *taller), _bands(segments, origin, -MAGNIFICATION))
                for taller, segments in parts.items()
            ],
        )
        for outline, parts in zip(outlines, hidden, strict=True)
    ]
    minimum, maximum, greatest, any_case, divide = ops.minimum, ops.maximum, ops.greatest, ops.any, ops.divide

    def centroid(strengths: Sequence[Num]) -> Num:
        area = moment = 0.0
        for strength, (whole, overlaps) in zip(strengths, plan, strict=True):
            if not any_case(strength > 0.0):
                continue
            layers = [(strength, whole)]
            for taller, bands in overlaps:
                level = minimum(strength, greatest(taller(strengths)))
                if any_case(level > 0.0):
                    layers.append((level, bands))
            for level, bands in layers:
                for floor, thickness, a1, a2, m1, m2, m3 in bands:
                    t = maximum(0.0, minimum(thickness, level - floor))
                    area = area + t * (a1 + t * a2)
                    moment = moment + t * (m1 + t * (m2 + t * m3))
        return origin + divide(moment, area)

    return centroid


def _hidden_parts(outlines: Sequence[Outline]) -> list[dict[tuple[int, ...], list[Segment]]]:
    """For each outline, the parts of it that lie under others, keyed by the indices of those."""
    cuts = {x for outline in outlines for segment in outline for x in segment[:2]}
    for first, second in combinations(outlines, 2):
        for (x0, x1, a0, a1), (_, _, b0, b1) in aligned(first, second):
            if (x := crossing(x0, x1, a0 - b0, a1 - b1)) is not None:
                cuts.add(x)

    cells: list[list[tuple[tuple[int, ...], Segment, float, float]]] = [[] for _ in outlines]
    for left, right in pairwise(sorted(cuts)):
        edges = [outline[bisect_right(outline, left, key=itemgetter(0)) - 1] for outline in outlines]
        sizes = [height(edge, left) + height(edge, right) for edge in edges]
        ranking = sorted((i for i, size in enumerate(sizes) if size > 0), key=sizes.__getitem__, reverse=True)
        for rank, index in enumerate(ranking):
            cells[index].append((tuple(sorted(ranking[:rank])), edges[index], left, right))

    parts: list[dict[tuple[int, ...], list[Segment]]] = [defaultdict(list) for _ in outlines]
    for index, own_cells in enumerate(cells):
        for (taller, edge), neighbours in groupby(own_cells, key=itemgetter(0, 1)):
            run = list(neighbours)
            left, right = run[0][2], run[-1][3]
            segment = (left, right, height(edge, left), height(edge, right))
            if len(taller) == 1 and taller[0] < index:
                # min(s, S) is symmetric for a pair, so both flanks of their overlap can share bands.
                parts[taller[0]][(index,)].append(segment)
            elif taller:
                parts[index][taller].append(segment)
    return parts


def _bands(segments: Iterable[Segment], origin: float, weight: float) -> list[_Band]:
    merged: dict[tuple[float, float], list[tuple[float, ...]]] = defaultdict(list)
    for segment in segments:
        for floor, thickness, coefficients in _slices(segment, origin):
            merged[floor, thickness].append(coefficients)
    return [
        (*extent, *(weight * sum(terms) for terms in zip(*slices, strict=True)))
        for extent, slices in merged.items()
    ]


def _slices(segment: Segment, origin: float) -> Iterator[tuple[float, float, tuple[float, ...]]]:
    """The region under a segment: a rectangle, and a right triangle on top of it."""
    x0, x1, y0, y1 = segment
    width, middle = x1 - x0, (x0 + x1) / 2 - origin
    floor, climb = min(y0, y1), abs(y1 - y0)
    if floor > 0:
        yield 0.0, floor, (width, 0.0, width * middle, 0.0, 0.0)
    if climb > _THINNEST:
        # At t above the floor, the triangle's cross-section has narrowed and its middle has drifted.
        narrowing, drift = width / climb, width / (y1 - y0) / 2
        moment = (width * middle, (width * drift - narrowing * middle) / 2, -narrowing * drift / 3)
        yield floor, climb, (width, -narrowing / 2, *moment)
