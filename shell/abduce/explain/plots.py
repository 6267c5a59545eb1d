"""Fuzzy terms as curves, for a terminal or a page to draw."""

import math
from collections.abc import Callable, Iterable
from itertools import groupby

from abduce.engine.case import Case
from abduce.explain.tree import Curve, Plot, Step
from abduce.maths.operations import FLOATS, INF
from abduce.maths.shapes import Shape, corners, landmarks, membership
from abduce.model.formulas import Fuzzy
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases

_SAMPLES = 160
# Beyond where a curve is this near to its final height, there is nothing to see.
_FLAT = 0.005


def traced(
    curve: Callable[[float], float], shapes: Iterable[Shape], low: float, high: float
) -> list[tuple[float, float]]:
    """Points from left to right. The shapes' own landmarks are among them, so no narrow term is missed."""
    positions = {low * (1 - step / _SAMPLES) + high * (step / _SAMPLES) for step in range(_SAMPLES)} | {high}
    for x in (x for shape in shapes for x in landmarks(shape)):
        positions |= {math.nextafter(x, -INF), x, math.nextafter(x, INF)}
    points = [(x, curve(x)) for x in sorted(positions) if low <= x <= high]
    # Only the ends of a level stretch are needed.
    return [
        (x, y)
        for index, (x, y) in enumerate(points)
        if index in (0, len(points) - 1) or not points[index - 1][1] == y == points[index + 1][1]
    ]


def _features(shape: Shape) -> list[float]:
    marks, curve = landmarks(shape), membership(shape, FLOATS)
    if corners(shape) is not None:
        return marks
    ends = curve(marks[0]), curve(marks[-1])
    lively = [index for index, x in enumerate(marks) if all(abs(curve(x) - end) > _FLAT for end in ends)]
    return marks[max(lively[0] - 1, 0) : lively[-1] + 2] if lively else marks


def _extent(variable: Variable, value: float) -> tuple[float, float]:
    """The declared range, or else enough to show the terms and the value."""
    if variable.low < variable.high < INF:
        return variable.low, variable.high
    positions = [x for shape in variable.terms.values() for x in _features(shape)]
    positions += [] if math.isnan(value) else [value]
    low, high = min(positions), max(positions)
    return (low, high) if low < high else (low - max(1.0, abs(low)), high + max(1.0, abs(high)))


def terms_plot(variable: Variable, number: float = math.nan) -> Plot:
    """It is wide enough to take in the number."""
    low, high = _extent(variable, number)
    curves = [
        Curve(variable.label_of(term), traced(membership(shape, FLOATS), [shape], low, high))
        for term, shape in variable.terms.items()
    ]
    return Plot(low, high, variable.unit, curves)


def terms_step(case: Case, name: str, held_only: bool = False) -> Step:
    """A variable's terms, with its value marked. With `held_only`, terms at 0 are drawn but not listed."""
    variable, number = case.model.variables[name], case.belief(name)
    phrases, steps, plot = Phrases(case.model), [], terms_plot(variable, number.value)
    for term, shape in variable.terms.items():
        words = phrases.value(name, term)
        condition = Fuzzy(name, term)
        degree = case.compiler.membership(condition)(case.state)
        if math.isnan(degree):
            steps.append(Step("condition", f"{words} = {shape}", facts={"term": term}))
        elif degree > 0 or not held_only:
            facts = {"term": term, "membership": degree}
            steps.append(
                Step("condition", f"{phrases.degree(degree)} {words}, {shape}", facts=facts, bar=degree)
            )
    label, say = phrases.label(name), phrases.language.say
    if math.isnan(number.value):
        return Step(
            "condition",
            say("The terms of {subject}", subject=label),
            steps,
            plot=plot,
        )
    shown = phrases.number(number.value, name)
    plot = plot._replace(mark=(number.value, shown))
    text = say("The memberships of {subject} at {value}", subject=label, value=shown)
    return Step("condition", text, steps, {"variable": name}, plot=plot)


def ceiling(plot: Plot) -> float:
    """The top of the plot. Only a sum of conclusions can pass 1."""
    return max([1.0, *(y for curve in plot.curves for _, y in curve.points)])


def share(plot: Plot, x: float) -> float:
    """How far across the plot x is, from 0 to 1. Halving keeps the widest range from overflowing."""
    return (x / 2 - plot.low / 2) / (plot.high / 2 - plot.low / 2)


def peak(curve: Curve) -> float:
    """The middle of the first stretch on which the curve is highest."""
    top = max(y for _, y in curve.points)
    stretches = groupby(curve.points, key=lambda point: point[1] >= top * (1 - 1e-9))
    positions = next([x for x, _ in stretch] for is_top, stretch in stretches if is_top)
    return positions[0] / 2 + positions[-1] / 2
