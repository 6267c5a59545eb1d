"""What a goal depends on, as boxes from left to right."""

import textwrap
from collections import defaultdict
from collections.abc import Callable

from abduce.model.model import Model
from abduce.views.html.markup import text

_MOST_BOXES, _LETTERS_IN_LINE = 60, 28
_BOX_WIDTH, _BOX_HEIGHT, _COLUMN, _ROW, _LINE_HEIGHT = 200, 36, 240, 42, 14


def linked(model: Model, links: dict[str, list[str]], name: str) -> list[str]:
    """The variables that one is linked to. A part of a formula has no entry, so its links stand for it."""
    found: list[str] = []
    for each in links[name]:
        found += linked(model, links, each) if model.variables[each].anonymous else [each]
    return [each for each in dict.fromkeys(found) if each != name]


def drawing(model: Model, goal: str, label: Callable[[str], str]) -> str:
    """Each variable stands as near the goal as it is read. Those that are too many to draw are counted."""
    columns, reads = {goal: 0}, dict[str, list[str]]()
    gate = model.gates.get(goal)
    for name in (order := [goal]):
        reads[name] = linked(model, model.reads, name)
        reads[name] += linked(model, model.reads, gate.variable) if gate and name == goal else []
        new = [each for each in dict.fromkeys(reads[name]) if each not in columns]
        columns |= dict.fromkeys(new, columns[name] + 1)
        order += new if len(order) < _MOST_BOXES else []
    heights, places = defaultdict[int, int](int), dict[str, tuple[int, int]]()
    for name in order[:_MOST_BOXES]:
        places[name] = columns[name] * _COLUMN + 1, heights[columns[name]] * _ROW + 1
        heights[columns[name]] += 1
    parts = [
        _link(places[name], places[each])
        for name in places
        for each in reads[name]
        if each in places and each != name
    ]
    for name, (x, y) in places.items():
        kind, words = "asked" if model.variables[name].askable else "found", label(name)
        parts.append(
            f'<a href="#{anchor(name)}"><title>{text(words)}</title>'
            f'<rect class="{kind}" x="{x}" y="{y}" width="{_BOX_WIDTH}" height="{_BOX_HEIGHT}" rx="4"/>'
            f"{_caption(words, x, y)}</a>"
        )
    width, height = len(heights) * _COLUMN, max(heights.values()) * _ROW
    title = text(model.language.say("What this depends on"))
    more = model.language.say("The more distant ones are left out.") * (len(columns) > len(places))
    return (
        f'<figure class="dependencies"><figcaption>{title}. {text(more)}</figcaption>'
        f'<svg viewBox="0 0 {width} {height}" width="{width}" role="group" aria-label="{title}">'
        f"{''.join(parts)}</svg></figure>\n"
    )


def anchor(name: str, value: str = "") -> str:
    return text("-".join(f"v {name} {value}".split()))


def _caption(words: str, x: int, y: int) -> str:
    lines = textwrap.wrap(words, _LETTERS_IN_LINE, max_lines=2, placeholder="…")
    top = y + (_BOX_HEIGHT - _LINE_HEIGHT * (len(lines) - 1)) // 2
    return "".join(
        f'<text x="{x + 6}" y="{top + at * _LINE_HEIGHT}">{text(line)}</text>'
        for at, line in enumerate(lines)
    )


def _link(reader: tuple[int, int], read: tuple[int, int]) -> str:
    (x0, y0), (x1, y1) = ((x, y + _BOX_HEIGHT // 2) for x, y in (reader, read))
    start, bend = x0 + _BOX_WIDTH, (_COLUMN - _BOX_WIDTH) // 2
    if x1 > x0:
        return f'<path d="M{start},{y0}C{start + bend},{y0} {x1 - bend},{y1} {x1},{y1}"/>'
    end = x1 + _BOX_WIDTH
    return f'<path d="M{start},{y0}C{start + bend},{y0} {end + bend},{y1} {end},{y1}"/>'
