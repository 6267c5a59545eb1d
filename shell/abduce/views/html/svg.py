"""A plot as inline SVG. Its text and axes take the page's colour, so it suits light and dark pages."""

from itertools import cycle

from abduce.explain.plots import ceiling, peak, share
from abduce.explain.tree import Plot
from abduce.views.html.markup import text
from abduce.wording.figures import show_number
from abduce.wording.language import ENGLISH, Language

_WIDTH, _LEFT, _RIGHT, _HEIGHT = 560, 36, 548, 120
_LINE, _LETTER = 16, 7.2
# Middle tones, which stand out from white and from black.
_COLOURS = ("#2f7fd6", "#d1691a", "#26996a", "#c7519c", "#8b6fe0", "#a08400", "#1898a8", "#dc4c4c")


def _label(x: float, y: float, words: str, colour: str = "currentColor") -> str:
    """Centred on x, as far as the edges allow."""
    half = min(len(words) * _LETTER, _WIDTH) / 2
    x = max(half, min(_WIDTH - half, x))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="middle" fill="{colour}">{text(words)}</text>'


def svg(plot: Plot, language: Language = ENGLISH) -> str:
    top = ceiling(plot)

    def across(x: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * share(plot, x)

    parts, row_ends = [], [0.0]
    coloured = zip(plot.curves, cycle(_COLOURS))
    for curve, colour in sorted(coloured, key=lambda pair: (not pair[0].filled, peak(pair[0]))):
        points = " ".join(f"{across(x):.1f},{_HEIGHT * (1 - y / top):.1f}" for x, y in curve.points)
        if curve.filled:
            base = f"{_RIGHT},{_HEIGHT} {_LEFT},{_HEIGHT}"
            parts.append(f'<polygon points="{points} {base}" fill="{colour}" fill-opacity="0.35"/>')
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.8"/>')
        if curve.name:
            # A name goes above its peak, on the lowest line that has room.
            half = len(curve.name) * _LETTER / 2
            middle = max(half, min(_WIDTH - half, across(peak(curve))))
            row = next((row for row, end in enumerate(row_ends) if end <= middle - half), len(row_ends))
            row_ends[row : row + 1] = [middle + half + _LETTER]
            parts.append(_label(middle, -6 - _LINE * row, curve.name, colour))
    parts += [
        f'<path d="M{_LEFT},0V{_HEIGHT}H{_RIGHT}" fill="none" stroke="currentColor" opacity="0.6"/>',
        _label(_LEFT / 2, 5, f"{top:.3g}"),
        _label(_LEFT / 2, _HEIGHT + 2, "0"),
        _label(_LEFT, _HEIGHT + _LINE, show_number(plot.low)),
        _label(_RIGHT, _HEIGHT + _LINE, show_number(plot.high, plot.unit)),
    ]
    parts += [
        f'<circle cx="{across(x):.1f}" cy="{_HEIGHT * (1 - y / top):.1f}" r="2.5" fill="currentColor"/>'
        for x, y in plot.corners
    ]
    terms = ", ".join(curve.name for curve in plot.curves if curve.name)
    title = language.say("Memberships in {terms}", terms=terms)
    if plot.mark:
        x = across(plot.mark[0])
        title = language.say("Memberships in {terms}; marked: {mark}", terms=terms, mark=plot.mark[1])
        parts.append(f'<path d="M{x:.1f},0V{_HEIGHT + 6}" stroke="currentColor" stroke-dasharray="4 3"/>')
        parts.append(_label(x, _HEIGHT + 2 * _LINE, plot.mark[1]))
    above = _LINE * len(row_ends) + 4
    box = f"0 {-above} {_WIDTH} {above + _HEIGHT + 2 * _LINE + 6}"
    return (
        f'<svg viewBox="{box}" width="{_WIDTH}" font-size="12" role="img" '
        f'aria-label="{text(title)}">{"".join(parts)}</svg>'
    )
