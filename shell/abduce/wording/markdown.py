"""Puts text into an author's Markdown so that it stays text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

SCHEMES = r"(?:https?://|mailto:|tel:)"
LIST_ITEM = re.compile(r"\s*(?:[-+*]|\d{1,9}[.)])\s")
_IN_ADDRESS = re.compile(rf"(?:\]\(<?|\b{SCHEMES}(?=\S*$))[^\s)]*$", re.IGNORECASE)
_BEFORE_HOST = re.compile(r"(?<![(<])\b(https?|mailto):(?=(?://)?[^\s/?#]*$)", re.IGNORECASE)
_SPOT = "\ue000"
_ACTIVE = re.compile(
    r"[\\*\[\]<]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w*(?:;|$))|(?<!\S)#(?=#*$)|!$|(?:(?<=http)|(?<=https)|(?<=mailto)|(?<=tel)):",
    re.IGNORECASE,
)
# Where nothing but the marks of a list stand before it, it could begin a block of its own.
_AT_LINE_START = re.compile(r"(?:^|\n)(?:\s*(?:[-+*]|\d{1,9}[.)])(?=\s))*[ \t]*$")
_BLOCK_MARK = re.compile(r"^(\d*)([.)](?<=\d.)(?=\s|$)|(?<!\d)(?:[#>=~]|[-+](?![\d.])))")


def _is_in_code(before: str, after: str) -> bool:
    if "`" not in before and "~~~" not in before:
        return False
    from markdown_it import MarkdownIt

    blocks = (
        MarkdownIt("commonmark", {"html": False})
        .disable(["code", "blockquote"])
        .parse(f"{before}{_SPOT}{after}")
    )
    tokens = (each for block in blocks for each in block.children or [block])
    return any(each.type in ("code_inline", "fence") and _SPOT in each.content for each in tokens)


def with_text(markdown: str, text: str, after: str) -> str:
    """The Markdown so far, and then the text. `after` is the rest of what the author wrote."""
    if _is_in_code(markdown.replace(_SPOT, ""), after):
        # There a backslash is no escape.
        return markdown + text.replace("`", "'").replace("~~~", "≈≈≈")
    line = markdown[-2000:].rpartition("\n")[2]
    if _IN_ADDRESS.search(line):
        # What was typed must not choose where a bare address leads.
        return (
            markdown.removesuffix(line)
            + _BEFORE_HOST.sub(r"\1\\:", line)
            + quote(text, safe="").replace("_", "%5F")
        )
    # Even an escaped backtick would close one that the author left open.
    text = _ACTIVE.sub(r"\\\g<0>", text).replace("`", "&#96;")
    if line.endswith("]") and text.startswith(("(", ":")):
        text = f"\\{text}"
    return markdown + (_BLOCK_MARK.sub(r"\1\\\2", text) if _AT_LINE_START.search(line) else text)


def paragraphs(texts: Iterable[str]) -> list[str]:
    """Each text is a block, but items that follow one another make one list."""
    blocks: list[list[str]] = []
    for text in texts:
        if blocks and LIST_ITEM.match(text) and LIST_ITEM.match(blocks[-1][-1].rpartition("\n")[2]):
            blocks[-1].append(text)
        else:
            blocks.append([text])
    return ["\n".join(block) for block in blocks]
