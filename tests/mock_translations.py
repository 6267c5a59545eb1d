"""Translations into no real language: each Latin letter becomes one of another script."""

import re
import shutil
from pathlib import Path
from string import ascii_lowercase

from babel.messages.pofile import write_po

import abduce
from abduce.model.source import Source
from abduce.translation.po_files import read_po_file
from abduce.translation.updating import updated
from abduce.wording.language import Language

# abduce has a catalogue for neither. Russian has decimal commas, and Hebrew runs from right to left.
LETTERS = {"ru": "абцдефгхийклмнопщрстувшжыз", "he": "אבגדהוזחטיכלמנסעפצקרשתךםןף"}


def disguised(text, tag="ru", turned=False):
    """If `turned`, what it fills in comes in the opposite order."""
    pieces = re.split(r"(\{[^{}]*\}|(?<=\]\()[^)]*|https?://\S+)", text)
    letters = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), LETTERS[tag] + LETTERS[tag].upper())
    pieces[::2] = [each.translate(letters) for each in pieces[::2]]
    filled = [at for at, each in enumerate(pieces) if turned and each.startswith("{")]
    for at, piece in zip(filled, [pieces[at] for at in reversed(filled)], strict=True):
        pieces[at] = piece
    return "".join(pieces)


def write_translation(path, tag, translate):
    """`translate` is given each entry's context and text, and may leave it by giving nothing."""
    catalogue = read_po_file(Source("", updated(abduce.load(path).model, Language(tag), None)))
    for entry in filter(lambda each: each.id, catalogue):
        if entry.pluralizable:
            entry.string = [translate(entry.context, entry.id[1]) or ""] * catalogue.num_plurals
        else:
            entry.string = translate(entry.context, entry.id) or ""
    with (po := Path(path).with_suffix(f".{tag}.po")).open("wb") as file:
        write_po(file, catalogue, width=0)
    return po


def in_disguise(original, folder, tag="ru"):
    """A copy of the rules and their tables, wholly translated."""
    for file in abduce.load(original).files:
        shutil.copy(file, folder)
    path = Path(folder, Path(original).name)
    write_translation(path, tag, lambda kind, text: disguised(text, tag, kind in ("question", "advice")))
    return path
