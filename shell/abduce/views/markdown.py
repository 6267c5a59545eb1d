"""Reads an author's Markdown: CommonMark without raw HTML, images, block quotes or indented code."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from abduce.wording.markdown import SCHEMES

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_MARKS = re.compile(r"[*_`\[\\<&#]|^\s*(?:[-+=~]|\d+[.)])|^[ \t]|\r", re.MULTILINE)
_ADDRESS = re.compile(
    r"\b(?:https?://[\w.:@-]*\w|mailto:[\w.+-]+@[\w.-]*\w|tel:\+?\d[\d.-]*\d)(?:[/?#][^\s<>\"“”«»]*)?"
)


def is_plain(text: str) -> bool:
    """Whether it has no marks, and so needs no parser unless its addresses are to be links."""
    return not _MARKS.search(text)


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True, "xhtmlOut": False})
    # Without `text_join`, an escaped colon stays apart from the text round it, and so makes no address.
    markdown.disable(["html_block", "html_inline", "image", "blockquote", "code", "text_join"])
    markdown.inline.ruler.before("emphasis", "inner_stars", _inner_stars)
    markdown.core.ruler.push("addresses", _link_addresses)
    markdown.validateLink = lambda url: bool(re.match(SCHEMES, url, re.IGNORECASE))  # type: ignore[method-assign]
    return markdown


def _inner_stars(state: "StateInline", silent: bool) -> bool:
    """As in `2*3*4`. Chinese and Japanese have no spaces to put round emphasis."""
    if state.src[state.pos] != "*" or not state.pos:
        return False
    end = state.pos + 1
    while state.src[end : end + 1] == "*":
        end += 1
    sides = state.src[state.pos - 1], state.src[end : end + 1]
    if not all(each.isalnum() and unicodedata.east_asian_width(each) != "W" for each in sides):
        return False
    state.pending += "" if silent else state.src[state.pos : end]
    state.pos = end
    return True


def _link_addresses(state: "StateCore") -> None:
    for block in state.tokens:
        is_in_link, children = False, list["Token"]()
        for token in block.children or ():
            is_in_link = token.type == "link_open" or (is_in_link and token.type != "link_close")
            if token.type == "text" and not is_in_link:
                children += _with_links(token)
            else:
                children.append(token.copy(type="text") if token.type == "text_special" else token)
        block.children = children or block.children


def _with_links(text: "Token") -> Iterator["Token"]:
    done = 0
    for start, address in addresses_in(text.content):
        yield text.copy(content=text.content[done:start])
        yield text.copy(
            type="link_open", tag="a", nesting=1, content="", attrs={"href": address}, markup="linkify"
        )
        yield text.copy(content=address.removeprefix("mailto:").removeprefix("tel:"))
        yield text.copy(type="link_close", tag="a", nesting=-1, content="", markup="linkify")
        done = start + len(address)
    yield text.copy(content=text.content[done:])


def addresses_in(text: str) -> Iterator[tuple[int, str]]:
    """Each with where it starts, and without the punctuation of its sentence."""
    for found in _ADDRESS.finditer(text):
        address = found[0].rstrip(".,:;!?")
        yield found.start(), address.rstrip(").,:;!?") if "(" not in address else address
