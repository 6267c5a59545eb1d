"""Reads a translator's `.po` file, and says at which line it is broken."""

import re
from gettext import c2py

from babel.messages.catalog import Catalog
from babel.messages.pofile import PoFileError, read_po

from abduce.errors import LoadError, Problem
from abduce.model.source import Place, Source

# Babel takes a text that has lost a quote, and drops its last letter.
_LINE = re.compile(r'(?:(?:msgctxt|msgid|msgid_plural|msgstr(?:\[\d\])?) +)?"(?:[^"\\]|\\.)*"')
_FORM = (
    'A line is a keyword and one text in straight quotes, as in msgstr "…". Write a quote within it as \\".'
)


def problem_at(source: Source, line: int, message: str, hint: str = "") -> Problem:
    start = source.line_starts[min(max(line, 1), len(source.line_starts)) - 1]
    return Place(source, start, start + len(source.text[start:].partition("\n")[0])).problem(message, hint)


def read_po_file(source: Source) -> Catalog:
    """Refuses whatever Babel would pass over, since to write the file again would then lose it."""
    # What a text was before is worked out again, and Babel would take it for a translator's comment.
    lines = [re.sub(r"^#~?\|.*", "", each.strip()) for each in source.text.split("\n")]
    lines = [re.sub(r"^(msg\S+)\s+", r"\1 ", each) for each in lines]
    broken = [
        at for at, line in enumerate(lines, 1) if line[:1] not in ("", "#") and not _LINE.fullmatch(line)
    ]
    if broken:
        raise LoadError(problem_at(source, at, "this line is not gettext", _FORM) for at in broken[:5])
    _check_order(source, lines)
    try:
        catalogue = read_po(lines, abort_invalid=True)
        c2py(catalogue.plural_expr)
    except PoFileError as error:
        reason = str(error).rpartition(" on ")[0]
        raise LoadError([problem_at(source, error.lineno + 1, f"this is not gettext: {reason}")]) from None
    except (ValueError, LookupError) as error:
        raise LoadError([problem_at(source, 1, f"the header cannot be read: {error}")]) from None
    _check_repeats(source, lines, catalogue)
    return catalogue


def _check_order(source: Source, lines: list[str]) -> None:
    may_follow = {
        "": ("msgctxt", "msgid"),
        "msgctxt": ("msgid",),
        "msgid": ("msgstr", "msgid_plural"),
        "msgid_plural": ("msgstr[0]",),
        "msgstr": ("msgctxt", "msgid"),
    }
    last = ""
    for at, line in enumerate(lines, 1):
        if line.startswith("msg"):
            keyword = line.partition(" ")[0]
            expected = may_follow.get(last) or (f"msgstr[{int(last[-2]) + 1}]", "msgctxt", "msgid")
            if keyword not in expected:
                wanted = " or ".join(f"`{each}`" for each in expected)
                raise LoadError([problem_at(source, at, f"expected {wanted} here, not `{keyword}`")])
            last = keyword


def _check_repeats(source: Source, lines: list[str], catalogue: Catalog) -> None:
    read = {message.lineno for message in catalogue}
    starts = [at for at, line in enumerate(lines, 1) if line.startswith("msgid ")]
    has_header = starts and lines[starts[0] - 1] == 'msgid ""' and starts[0] not in read
    if repeats := [at for at in starts[bool(has_header) :] if at not in read]:
        raise LoadError(
            problem_at(source, at, "this text is in the file twice", "Remove one.") for at in repeats
        )
