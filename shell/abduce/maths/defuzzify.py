"""From the strengths of the rules that conclude fuzzy sets to one number.

Straight-edged sets are exact to 1e-12 of the range. Curved or hedged sets, and norms that bend straight
edges, are integrated to 1e-6 of the range.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import TypeAlias, TypeVar

from abduce.maths import profiles
from abduce.maths.bands import (
    MAGNIFICATION,
    WIDEST,
    Layers,
    clipped_centroid,
    gaussian_layers,
    straight_layers,
)
from abduce.maths.norms import AGGREGATIONS, T_NORMS
from abduce.maths.operations import FLOATS, NAN, Num, Operations
from abduce.maths.outlines import STRAIGHT_NORMS, Outline, combine, outline_of
from abduce.maths.profiles import TIE, Interval, Profile
from abduce.maths.shapes import Membership, Shape, corners, flat_peaks, landmarks, membership

Defuzzifier: TypeAlias = Callable[[Sequence[Num]], Num]
_Key = TypeVar("_Key", bound=Hashable)

_TILT = 1e-3
_NEGLIGIBLE = 1e-3
_OF_MAXIMA: Mapping[str, Callable[[Sequence[Interval]], float]] = {
    "mean-of-maxima": profiles.mean_position,
    "smallest-of-maxima": lambda summits: summits[0][0],
    "largest-of-maxima": lambda summits: summits[-1][1],
}
METHODS = ("centroid", "bisector", *_OF_MAXIMA)


@dataclass(frozen=True, slots=True)
class FuzzySet:
    """A shape, raised to its hedges' power and then perhaps negated, as in `not very high`."""

    shape: Shape
    power: float = 1.0
    negated: bool = False

    def membership(self, ops: Operations) -> Membership:
        plain, power, exponent = membership(self.shape, ops), ops.power, self.power
        hedged: Membership = plain if exponent == 1 else lambda x: power(plain(x), exponent)
        return (lambda x: 1.0 - hedged(x)) if self.negated else hedged

    def sharpened(self, low: float, high: float) -> Membership:
        """Tilted a little towards its true peaks, around which a flat curve rounds to 1."""
        plain, peaks = self.membership(FLOATS), flat_peaks(self.shape, self.negated, low, high)
        return lambda x: plain(x) * (1 - _TILT * min((abs(x - at) for at in peaks), default=0) / (high - low))

    @property
    def position(self) -> float | None:
        """Where the set is, if it is a singleton or another shape squeezed to a point."""
        points = corners(self.shape)
        if points is None or self.negated or points[0] != points[-1] or points[0][1] > 0:
            return None
        return points[0][0] if max(y for _, y in points) == 1 else None

    def misses(self, low: float, high: float) -> bool:
        """Whether, hedges aside, it has no area in a range, or not a thousandth of its height there."""
        if self.position is not None:
            return not low <= self.position <= high
        mu, marks = replace(self, power=1.0).membership(FLOATS), landmarks(self.shape)
        inside = [low, *(x for x in marks if low < x < high), high]
        between = max(mu((a + b) / 2) for a, b in pairwise(inside))
        return bool(between == 0 or max(between, *map(mu, inside)) < _NEGLIGIBLE * max(map(mu, marks)))

    def height(self, ops: Operations, strength: Num) -> Num:
        """Of a singleton. It has no shape to bend, so `very` makes it pull harder, as in Octave."""
        strength = ops.maximum(0.0, strength)
        return strength if self.power == 1 else ops.power(strength, 1 / self.power)


@dataclass(frozen=True, slots=True)
class FuzzyOutput:
    """Raises ValueError, with a message for the rules' author, if it could not be defuzzified."""

    low: float
    high: float
    # One for each rule, so a set may be repeated.
    conclusions: tuple[FuzzySet, ...]
    method: str = "centroid"
    implication: str = "minimum"
    aggregation: str = "maximum"

    def __post_init__(self) -> None:
        for role, name, names in (
            ("defuzzifier", self.method, METHODS),
            ("implication", self.implication, T_NORMS),
            ("aggregation", self.aggregation, AGGREGATIONS),
        ):
            if name not in names:
                raise ValueError(f"there is no {role} called {name}; choose from {', '.join(names)}")
        with_width = {conclusion.position is None for conclusion in self.conclusions}
        if len(with_width) > 1:
            raise ValueError("a singleton has no area, so rules cannot conclude it alongside wider terms")
        if True in with_width and not 0 < self.high - self.low < math.inf:
            raise ValueError("rules can conclude fuzzy terms only of a number with a range, such as 0 to 10")

    def merged(self) -> tuple["FuzzyOutput", Sequence[int]]:
        """An equal output with no set repeated needlessly, and the place in it of each conclusion.

        Every implication grows with the strength, so under `maximum` only a set's strongest rule matters.
        """
        if self.aggregation != "maximum":
            return self, range(len(self.conclusions))
        places = {each: place for place, each in enumerate(dict.fromkeys(self.conclusions))}
        return replace(self, conclusions=tuple(places)), [places[each] for each in self.conclusions]


def aggregated(
    output: FuzzyOutput, strengths: Sequence[float], ops: Operations, sharpened: bool = False
) -> Membership:
    """One case's aggregated membership as a function of x, which may be a column if `ops` allows."""
    imply, join = T_NORMS[output.implication](ops), AGGREGATIONS[output.aggregation](ops)
    fired = []
    for strength, each in zip(strengths, output.conclusions, strict=True):
        if strength > 0:
            keeps_its_top = sharpened and (output.implication != "minimum" or strength >= 1 - TIE)
            term = each.sharpened(output.low, output.high) if keeps_its_top else each.membership(ops)
            fired.append((strength if each.position is None else each.height(ops, strength), term))

    def curve(x: Num) -> Num:
        degree = 0.0 * abs(x)
        for strength, term in fired:
            degree = join(degree, imply(strength, term(x)))
        return degree

    return curve


def defuzzifier(output: FuzzyOutput, ops: Operations) -> Defuzzifier:
    """Prepares a function from the strength of each conclusion to the output's value.

    A strength is at most 1 and never NaN, and it fires above 0. The value is NaN if nothing fires
    within the range.
    """
    if not output.conclusions:
        return lambda strengths: NAN
    if output.conclusions[0].position is not None:
        return _of_singletons(output, ops)

    where, noise = ops.where, 1e-14 * (output.high - output.low)
    measure = _of_areas(output, ops)

    def defuzzify(strengths: Sequence[Num]) -> Num:
        value = measure(strengths)
        # A balanced controller gives exactly 0, not a rounding error whose sign a rule would act on.
        return where(abs(value) < noise, 0.0, value)

    return defuzzify


def _merged(
    keys: Sequence[_Key], join: Callable[[Sequence[Num]], Num]
) -> tuple[tuple[_Key, ...], Callable[[Sequence[Num]], list[Num]]]:
    """The distinct keys, and a function that joins the strengths which share each."""
    indices = defaultdict(list)
    for index, key in enumerate(keys):
        indices[key].append(index)
    getters = [
        itemgetter(*group) if len(group) > 1 else itemgetter(slice(group[0], group[0] + 1))
        for group in indices.values()
    ]
    return tuple(indices), lambda strengths: [join(getter(strengths)) for getter in getters]


def _of_areas(output: FuzzyOutput, ops: Operations) -> Defuzzifier:
    if output.method == "centroid":
        if (output.implication, output.aggregation) == ("product", "sum"):
            return _scaled_sum_centroid(output, ops)
        if layers := _clipped_layers(output, ops):
            return clipped_centroid(layers, (output.low + output.high) / 2, ops)
    profile_of = _profiler(output)

    def one_case(strengths: Sequence[float]) -> float:
        profile = profile_of(strengths)
        if not profile.arcs:
            return NAN
        if output.method in _OF_MAXIMA:
            return _OF_MAXIMA[output.method](profile.summits())
        return profiles.centroid(profile) if output.method == "centroid" else profiles.bisector(profile)

    return lambda strengths: ops.each_case(one_case, strengths)


def _clipped_layers(output: FuzzyOutput, ops: Operations) -> list[Layers] | None:
    """None unless the sets are clipped, and all straight-edged or all Gaussian."""
    low, high, summed = output.low, output.high, output.aggregation == "sum"
    if output.implication != "minimum" or not (summed or output.aggregation == "maximum"):
        return None
    if outlines := _outlines(output):
        return straight_layers(outlines, (low + high) / 2, ops, summed)
    if any(each.shape.kind != "gaussian" or each.negated for each in output.conclusions):
        return None
    # A hedged Gaussian is a narrower or a wider one.
    sets = [
        (each.shape.parameters[0], each.shape.parameters[1] / each.power**0.5) for each in output.conclusions
    ]
    is_precise = all(sd < WIDEST * (high - low) for _, sd in sets)
    return gaussian_layers(sets, low, high, ops, summed) if is_precise else None


def _outlines(output: FuzzyOutput) -> list[Outline] | None:
    """The outline of each conclusion, or None if the aggregated membership can be curved."""
    if not {output.implication, output.aggregation} <= STRAIGHT_NORMS:
        return None
    outlines = []
    for conclusion in output.conclusions:
        points = corners(conclusion.shape)
        if points is None or conclusion.power != 1:
            return None
        if conclusion.negated:
            points = [(x, 1.0 - y) for x, y in points]
        outlines.append(outline_of(points, output.low, output.high))
    return outlines


def _profiler(output: FuzzyOutput) -> Callable[[Sequence[float]], Profile]:
    low, high, outlines = output.low, output.high, _outlines(output) or []
    marks = [[x for x in landmarks(conclusion.shape) if low < x < high] for conclusion in output.conclusions]

    def straight(strengths: Sequence[float]) -> Profile:
        total: Outline = []
        for strength, outline in zip(strengths, outlines, strict=True):
            if strength > 0:
                implied = combine(outline, [(low, high, strength, strength)], output.implication)
                total = combine(total, implied, output.aggregation) if total else implied
        return profiles.straight_profile(total or [(low, high, 0.0, 0.0)])

    def curved(strengths: Sequence[float]) -> Profile:
        inner = {x for strength, own in zip(strengths, marks, strict=True) if strength > 0 for x in own}
        curve, sharp = (aggregated(output, strengths, FLOATS, sharpened) for sharpened in (False, True))
        return profiles.curved_profile(curve, sharp, [low, *sorted(inner), high])

    return straight if outlines else curved


def _scaled_sum_centroid(output: FuzzyOutput, ops: Operations) -> Defuzzifier:
    """Scaling a set does not move its centroid, so each acts as a mass at a fixed place."""
    masses = {}
    for conclusion in set(output.conclusions):
        profile = _profiler(FuzzyOutput(output.low, output.high, (conclusion,)))([1.0])
        area = profile.scale * sum(map(profiles.area, profile.arcs))
        masses[conclusion] = (area, profiles.centroid(profile) if area else 0.0)
    return _centre_of_mass([masses[conclusion] for conclusion in output.conclusions], ops)


def _centre_of_mass(masses: Sequence[tuple[float, float]], ops: Operations) -> Defuzzifier:
    maximum, when, total, divide = ops.maximum, ops.when, ops.total, ops.divide

    def centre(strengths: Sequence[Num]) -> Num:
        # Each weight, and then its moment.
        terms: list[Num] = []
        for strength, (mass, position) in zip(strengths, masses, strict=True):
            for _ in when(strength > 0.0, terms):
                weight = maximum(0.0, strength) * MAGNIFICATION * mass
                terms += weight, weight * position
        return divide(total(terms[1::2]), total(terms[::2]))

    return centre


def _of_singletons(output: FuzzyOutput, ops: Operations) -> Defuzzifier:
    # Every implication turns a membership of 1 into the strength itself.
    join, sets = AGGREGATIONS[output.aggregation](ops), output.conclusions
    positions, stack = _merged([each.shape.parameters[0] for each in sets], partial(reduce, join))

    def merge(strengths: Sequence[Num]) -> list[Num]:
        return stack([each.height(ops, strength) for each, strength in zip(sets, strengths, strict=True)])

    masses = [(float(output.low <= x <= output.high), x) for x in positions]

    def one_case(heights: Sequence[float]) -> float:
        spikes = sorted((x, y) for (mass, x), y in zip(masses, heights, strict=True) if mass * y > 0)
        if not spikes:
            return NAN
        if output.method in _OF_MAXIMA:
            top = max(y for _, y in spikes)
            return _OF_MAXIMA[output.method]([(x, x) for x, y in spikes if y >= top * (1 - TIE)])
        totals = list(accumulate(y for _, y in spikes))
        shares = [(x, total / totals[-1]) for (x, _), total in zip(spikes, totals, strict=True)]
        reaches_half = next(x for x, share in shares if share >= 0.5 - TIE)
        passes_half = next(x for x, share in shares if share > 0.5 + TIE)
        return (reaches_half + passes_half) / 2

    if output.method == "centroid":
        centre = _centre_of_mass(masses, ops)
        return lambda strengths: centre(merge(strengths))
    return lambda strengths: ops.each_case(one_case, merge(strengths))
