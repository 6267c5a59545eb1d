"""Writes lines: wrapped and in colour on a terminal, and plain anywhere else."""

import sys
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from abduce.errors import AbduceError, Problem, printable
from abduce.views.messages import ErrorView, error_view
from abduce.wording.language import ENGLISH

if TYPE_CHECKING:
    from rich.console import Console

    from abduce.explain.tree import Explanation, Line
from abduce.ui.terminal.spans import Span, bar

_STYLES = {
    "for": "green",
    "met": "green",
    "against": "red",
    "answer": "cyan",
    "asking": "bold yellow",
    "default": "yellow",
    "unknown": "yellow",
    "ignored": "dim",
    "open": "dim",
    "note": "italic",
    "arithmetic": "magenta",
}
# Rich breaks a line even at a no-break space, as in `1 500 €`, so noncharacters stand in while it wraps.
_HIDE_SPACES = str.maketrans("\xa0\u202f", "\ufdd0\ufdd1")
_SHOW_SPACES = {stand_in: space for space, stand_in in _HIDE_SPACES.items()}


def _text(span: Span) -> str:
    return span if isinstance(span, str) else span[0]


class Screen:
    def __init__(self, file: TextIO | None = None) -> None:
        self.file = file or sys.stdout
        self.is_terminal = self.file.isatty()

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        return Console(file=self.file, markup=False, emoji=False, highlight=False)

    @property
    def width(self) -> int:
        return self.console.width if self.is_terminal else 80

    def line(self, *spans: Span, lead: str = "", hang: str | None = None, wrap: bool = True) -> None:
        """`lead` goes before the line, and `hang` before the rest of it if it wraps."""
        hang = " " * len(lead) if hang is None else hang
        if not self.is_terminal:
            text = printable("".join(map(_text, spans))).replace("\n", f"\n{hang}")
            self.file.write(f"{lead}{text}".rstrip() + "\n")
            return
        from rich.text import Text

        whole = Text.assemble(
            *((printable(_text(span)), "" if isinstance(span, str) else span[1]) for span in spans)
        )
        whole.plain = whole.plain.translate(_HIDE_SPACES)
        rows = (
            whole.wrap(self.console, max(20, self.width - max(len(lead), len(hang))))
            if wrap
            else whole.split()
        )
        for index, row in enumerate(rows or [whole]):
            row.plain = row.plain.translate(_SHOW_SPACES)
            row.rstrip()
            self.console.print(Text.assemble((hang if index else lead, "dim"), row), soft_wrap=True)

    def source(self, text: str, lead: str = "") -> None:
        """Text in the knowledge base language."""
        spans: Iterable[Span] = [text]
        if self.is_terminal:
            from abduce.ui.terminal.highlighting import highlighted

            spans = highlighted(text)
        self.line(*spans, lead=lead, wrap=False)

    def explanation(self, explanation: "Explanation") -> None:
        from abduce.explain.tree import MAX_DEPTH

        self.tree(explanation.lines(min(MAX_DEPTH, max(4, self.width // 10))))

    def tree(self, lines: "Iterable[Line]") -> None:
        for index, line in enumerate(lines):
            step, (lead, hang) = line.step, line.guides
            if index and not line.lasts and step.children:
                self.line()
            heading_style = "bold" if step.kind != "note" else ""
            # Whole paragraphs in colour are hard to read.
            colour = "dim" * (not line.bullet) if line.is_prose else _STYLES.get(step.kind, "")
            style = colour if line.lasts else heading_style
            drawn = () if step.bar is None else (bar(step.bar), " ")
            self.line(*drawn, (line.text, style), lead=lead, hang=hang)
            if step.plot and not line.is_repeat:
                from abduce.ui.terminal.plots import plot_rows

                for row in plot_rows(step.plot, self.width - len(hang) - 1):
                    self.line(*row, lead=hang, wrap=False)

    def problem(self, problem: Problem, style: str = "red") -> None:
        text, carets = problem.excerpt
        self.line(
            (f"{problem.file}:{problem.line}:{problem.column}: ", "bold"),
            (problem.message, style),
            hang="    ",
        )
        if text.strip():
            if problem.file.lower().endswith(".kb"):
                self.source(text, lead="    ")
            else:
                self.line(text, lead="    ", wrap=False)
            self.line((carets, f"bold {style}"), lead="    ", wrap=False)
        for hint in problem.hint.splitlines():
            self.line(hint, lead="    ")

    def error(self, error: AbduceError) -> None:
        self.refusal(error_view(error, ENGLISH))

    def refusal(self, view: ErrorView) -> None:
        for problem in view.problems:
            self.problem(problem)
            self.line()
        for message in view.text.splitlines():
            self.line((message, "red"), hang="  ")
