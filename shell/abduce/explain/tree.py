"""The one kind of tree that every explanation is, with its plain text and its JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from abduce.errors import printable
from abduce.wording.language import ENGLISH, Language

# Deeper than this, a belief gets a section of its own, so that a chain does not run off the screen.
MAX_DEPTH = 8


class Curve(NamedTuple):
    name: str
    points: list[tuple[float, float]]
    filled: bool = False


class Plot(NamedTuple):
    """Memberships from 0 to 1 over a range of numbers."""

    low: float
    high: float
    unit: str
    curves: list[Curve]
    # A number to point at, and what to call it.
    mark: tuple[float, str] | None = None
    # Those of the filled curve, where the working speaks of them.
    corners: Sequence[tuple[float, float]] = ()

    def to_dict(self) -> dict[str, Any]:
        curves = [{**curve._asdict(), "points": list(map(list, curve.points))} for curve in self.curves]
        mark = self.mark and {"value": self.mark[0], "text": self.mark[1]}
        return {**self._asdict(), "curves": curves, "mark": mark, "corners": list(map(list, self.corners))}


@dataclass(slots=True, eq=False)
class Step:
    """One line of an explanation. A step may be the child of several others."""

    # belief, answer, default, unknown, for, against, ignored, condition, arithmetic or note.
    # In `why` also met, asking or open.
    kind: str
    text: str
    children: list["Step"] = field(default_factory=list, repr=False)
    # The names and unrounded numbers behind the text.
    facts: dict[str, Any] = field(default_factory=dict)
    # From -1 to 1, to be drawn beside the text.
    bar: float | None = None
    plot: Plot | None = None
    # To stand above it, if it is the first of a group.
    heading: str = ""


class Line(NamedTuple):
    step: Step
    # For each level above, whether the step or its ancestor there is the last of its siblings.
    lasts: tuple[bool, ...]
    # The section that the line heads, if it is at the top, or else the one that it points to.
    section: int = 0
    is_repeat: bool = False
    is_prose: bool = False
    # To follow the text: where the step is spelt out, or that it could be opened.
    remark: str = ""
    bullet: str = ""

    @property
    def text(self) -> str:
        if self.remark:
            return (
                f"{self.step.text} ({self.remark})" if self.is_repeat else f"{self.step.text} {self.remark}"
            )
        return f"[{self.section}] {self.step.text}" if self.section else self.step.text

    @property
    def guides(self) -> tuple[str, str]:
        """What goes before the line, and before the rest of it if it wraps."""
        if self.is_prose:
            indent = "  " * len(self.lasts)
            return indent + self.bullet, indent + " " * len(self.bullet)
        if not self.lasts:
            return "", "  "
        stem = "".join("   " if last else "│  " for last in self.lasts[:-1])
        return (f"{stem}└─ ", f"{stem}   ") if self.lasts[-1] else (f"{stem}├─ ", f"{stem}│  ")


class Explanation:
    """`str` gives plain text, and `to_list` gives data."""

    language: Language = ENGLISH

    def __init__(self, *roots: Step) -> None:
        self.roots = roots

    def lines(self, max_depth: int = MAX_DEPTH) -> Iterator[Line]:
        """In reading order. What is shared is spelt out once."""
        shown: set[Step] = set()
        sections: dict[Step, int] = {}
        tops = list(self.roots)
        for top in tops:
            pending: list[tuple[Step, tuple[bool, ...]]] = [(top, ())]
            while pending:
                step, lasts = pending.pop()
                is_new = step not in shown and step not in sections
                if is_new and step.children and step.kind == "belief" and len(lasts) > max_depth - 2:
                    sections[step] = len(sections) + 1
                    tops.append(step)
                if (step in sections and lasts) or (step in shown and step.children):
                    section, word = sections.get(step, 0), self.language.word
                    where = (
                        word("link", "see [{section}]", section=section)
                        if section
                        else word("link", "shown above")
                    )
                    yield Line(step, lasts, section, is_repeat=True, remark=where)
                    continue
                shown.add(step)
                yield Line(step, lasts, sections.get(step, 0))
                pending += [
                    (child, (*lasts, not index)) for index, child in enumerate(reversed(step.children))
                ]

    def __str__(self) -> str:
        rows = []
        for line in self.lines():
            first, rest = line.guides
            rows.append(first + printable(line.text).replace("\n", f"\n{rest}"))
        return "\n".join(rows)

    def __repr__(self) -> str:
        return str(self)

    def to_list(self) -> list[dict[str, Any]]:
        """A flat list of nodes, the roots first. Each names its children by their `id`."""
        steps = list(dict.fromkeys(self.roots))
        ids = {step: index for index, step in enumerate(steps)}
        for step in steps:
            for child in step.children:
                if child not in ids:
                    ids[child] = len(steps)
                    steps.append(child)
        return [
            {
                "id": ids[step],
                "kind": step.kind,
                "text": step.text,
                **step.facts,
                **({"plot": step.plot.to_dict()} if step.plot else {}),
                "children": [ids[c] for c in step.children],
            }
            for step in steps
        ]
