"""An author's Markdown as HTML."""

from abduce.errors import printable
from abduce.views.markdown import parser


def prose_html(markdown: str, top_level: int, classes: str = "") -> str:
    """Its headings start at `top_level`, so that they fall under those of the page, and skip no level."""
    tokens, above = parser().parse(printable(markdown)), list[str]()
    for token in tokens:
        if token.type == "heading_open":
            above = [*(tag for tag in above if tag < token.tag), token.tag]
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, top_level + len(above) - 1)}"
        for link in (each for each in token.children or () if each.type == "link_open"):
            link.attrSet("rel", "noreferrer")
    html = parser().renderer.render(tokens, parser().options, {})
    return html and f'<div class="{f"prose {classes}".strip()}">{html}</div>'
