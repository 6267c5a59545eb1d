"""The exact centroid of clipped sets, without tracing their outline in each case.

Cut the range into cells in which no two sets cross. In a cell, a set clipped at its strength s adds
only what lies above S, the highest strength among the sets that are taller there. That is its own
area below s, less its area below min(s, S).

For straight edges, within a horizontal band, the area below a level is quadratic in the level and the
moment is cubic, with coefficients that no strength affects. The number of bands grows with the square of
the number of overlapping sets, at worst.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, groupby, pairwise
from operator import itemgetter
from typing import TypeAlias

from abduce.maths.operations import Num, Operations
from abduce.maths.outlines import Outline, Segment, aligned, crossing, height

# From a level to the area and the moment of what lies below it, in some part of a set.
Below: TypeAlias = Callable[[Num], tuple[Num, Num]]
# The whole of a set, and its parts that lie under others, keyed by the indices of those.
Layers: TypeAlias = tuple[Below, Mapping[tuple[int, ...], Below]]

# Cancels in moment / area. Without it, the far tail of a Gaussian premise would underflow to noise.
MAGNIFICATION = 2.0**200
# Dividing by the square of a thinner band's thickness could overflow.
_THINNEST = 1e-60


def clipped_centroid(
    sets: Sequence[Layers], origin: float, ops: Operations
) -> Callable[[Sequence[Num]], Num]:
    """From a strength for each set to the centroid. Moments are taken about `origin`."""
    # The first index is repeated so that the getter always gives a tuple.
    plan = [
        (whole, [(itemgetter(taller[0], *taller), part) for taller, part in hidden.items()])
        for whole, hidden in sets
    ]
    minimum, greatest, when, divide = ops.minimum, ops.greatest, ops.when, ops.divide

    def centroid(strengths: Sequence[Num]) -> Num:
        area_and_moment = sums = [0.0, 0.0]
        for strength, (whole, hidden) in zip(strengths, plan, strict=True):
            for _ in when(strength > 0.0, sums):
                area, moment = whole(strength)
                sums[:] = sums[0] + area, sums[1] + moment
                for taller, part in hidden:
                    for _ in when((cover := greatest(taller(strengths))) > 0.0, sums):
                        area, moment = part(minimum(strength, cover))
                        sums[:] = sums[0] - area, sums[1] - moment
        area, moment = area_and_moment
        return origin + divide(moment, area)

    return centroid


def straight_layers(
    outlines: Sequence[Outline], origin: float, ops: Operations, summed: bool
) -> list[Layers]:
    """In a sum, no set hides another."""
    hidden = [{} for _ in outlines] if summed else _hidden_parts(outlines)
    return [
        (_below(outline, origin, ops), {taller: _below(part, origin, ops) for taller, part in parts.items()})
        for outline, parts in zip(outlines, hidden, strict=True)
    ]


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


def _below(segments: Iterable[Segment], origin: float, ops: Operations) -> Below:
    merged: dict[tuple[float, float], list[tuple[float, ...]]] = defaultdict(list)
    for segment in segments:
        for floor, thickness, coefficients in _slices(segment, origin):
            merged[floor, thickness].append(coefficients)
    bands = [
        (*extent, *(MAGNIFICATION * sum(terms) for terms in zip(*slices, strict=True)))
        for extent, slices in merged.items()
    ]
    minimum, maximum = ops.minimum, ops.maximum

    def below(level: Num) -> tuple[Num, Num]:
        area = moment = 0.0
        for floor, thickness, a1, a2, m1, m2, m3 in bands:
            t = maximum(0.0, minimum(thickness, level - floor))
            area = area + t * (a1 + t * a2)
            moment = moment + t * (m1 + t * (m2 + t * m3))
        return area, moment

    return below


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


# The closed form subtracts nearly equal numbers when a deviation is more than this many times the range.
WIDEST = 100


def gaussian_layers(
    sets: Sequence[tuple[float, float]], low: float, high: float, ops: Operations, summed: bool
) -> list[Layers]:
    """Each set is a mean and a deviation. Moments are about the middle of the range."""
    layers: list[Layers] = []
    for index, (mean, sd) in enumerate(sets):
        below = partial(_below_gaussian, ops, mean, sd, (low + high) / 2)
        hidden = {} if summed else _hidden_intervals(sets, index, low, high)
        layers.append((below([(low, high)]), {taller: below(parts) for taller, parts in hidden.items()}))
    return layers


def _hidden_intervals(
    sets: Sequence[tuple[float, float]], index: int, low: float, high: float
) -> dict[tuple[int, ...], list[tuple[float, float]]]:
    """Two Gaussians cross where x is equally many deviations from each mean."""
    mean, sd = sets[index]
    crossings = {mean + (m - mean) * sd / (sd + s) for m, size in sets for s in (size, -size) if sd + s}
    cuts = [low, *sorted(x for x in crossings if low < x < high), high]

    def taller(cell: tuple[float, float]) -> tuple[int, ...]:
        ranks = [(abs(sum(cell) / 2 - m) / s, other) for other, (m, s) in enumerate(sets)]
        return tuple(rank[1] for rank in ranks if rank < ranks[index])

    parts: dict[tuple[int, ...], list[tuple[float, float]]] = {}
    for others, neighbours in groupby(pairwise(cuts), taller):
        if others:
            cells = list(neighbours)
            parts.setdefault(others, []).append((cells[0][0], cells[-1][1]))
    return parts


def _below_gaussian(
    ops: Operations, mean: float, sd: float, origin: float, intervals: Sequence[tuple[float, float]]
) -> Below:
    """In units of √2 deviations from the mean, the curve is exp(−z²). It is cut off from p to q."""
    unit, erfc, exp, minimum, maximum = sd * math.sqrt(2), ops.erfc, ops.exp, ops.minimum, ops.maximum
    ends = [((left - mean) / unit, (right - mean) / unit) for left, right in intervals]
    parts = [(a, b, erfc(-a), erfc(b), exp(-a * a), exp(-b * b)) for a, b in ends]
    scale, half_root_pi = unit * MAGNIFICATION, math.sqrt(math.pi) / 2

    def below(level: Num) -> tuple[Num, Num]:
        level = maximum(0.0, level)
        reach, area, moment = ops.sqrt(-ops.log(level)), 0.0, 0.0
        for a, b, before_a, after_b, at_a, at_b in parts:
            p, q = maximum(a, minimum(b, -reach)), maximum(a, minimum(b, reach))
            cut = scale * level * (q - p)
            area = area + cut + scale * half_root_pi * ((erfc(-p) - before_a) + (erfc(q) - after_b))
            moment = moment + cut * (p + q) / 2 + scale / 2 * ((at_a - exp(-p * p)) + (exp(-q * q) - at_b))
        return area, area * (mean - origin) + moment * unit

    return below
