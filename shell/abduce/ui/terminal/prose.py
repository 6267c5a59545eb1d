"""An author's Markdown on the screen."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from abduce.ui.terminal.screen import Screen
from abduce.ui.terminal.spans import Span
from abduce.views.markdown import is_plain, parser

if TYPE_CHECKING:
    from markdown_it.token import Token

_STYLES = {"strong": "bold", "em": "italic", "link": "underline"}


def draw_prose(screen: Screen, markdown: str, style: str = "", lead: str = "") -> None:
    if is_plain(markdown):
        screen.line((markdown, style), lead=lead)
        return
    margin, bullet = " " * len(lead), ""
    # For each open list, the number of its next item, and for each open item, the width of its bullet.
    numbers: list[int] = []
    widths: list[int] = []
    tokens, is_first = parser().parse(markdown), True
    for before, token in zip([None, *tokens], tokens, strict=False):
        if not (token.level or token.nesting < 0 or is_first):
            screen.line()
        if token.type.endswith("list_open"):
            numbers.append(int(token.attrs.get("start", 1)))
        elif token.type.endswith("list_close"):
            numbers.pop()
        elif token.type == "list_item_open":
            mark = f"{numbers[-1]}. " if token.info else "• "
            numbers[-1] += 1
            bullet += mark
            widths.append(len(mark))
        elif token.type == "list_item_close":
            widths.pop()
            bullet = ""
        elif token.type in ("inline", "fence", "hr"):
            is_heading = before is not None and before.type == "heading_open"
            spans = _spans(token, f"{style} bold" if is_heading else style)
            screen.line(
                *spans, lead=(lead if is_first and not bullet else margin) + bullet.rjust(sum(widths))
            )
            is_first, bullet = False, ""


def _spans(block: "Token", style: str) -> Iterator[Span]:
    if block.type != "inline":
        yield block.content.rstrip("\n") if block.type == "fence" else "───", style
    styles, link = [style], None
    for token in block.children or ():
        kind, _, end = token.type.rpartition("_")
        if end == "open":
            styles.append(_STYLES[kind])
            link = token if kind == "link" else link
        elif end == "close":
            styles.pop()
            # A link's words must not hide where it leads.
            if kind == "link" and link and not link.markup:
                yield f" ({link.attrs['href']})", style
        else:
            yield "\n" if token.type.endswith("break") else token.content, " ".join(styles)
