"""Finds the translations that stand beside a knowledge base, as `flight.fr.po` does beside `flight.kb`."""

import os
import re

from abduce.errors import AbduceError
from abduce.model.model import Model
from abduce.model.source import DISK, Source
from abduce.wording.language import Language, same_tongue, without_region
from abduce.wording.names import listing, sentences


def language_named(tag: object) -> Language:
    if language := isinstance(tag, str) and re.fullmatch(r"[\w-]{2,20}", tag) and Language.named(tag):
        return language
    raise AbduceError(
        f"there is no language with the tag `{str(tag)[:40]}`. Write one such as `fr` or `pt-BR`."
    )


def translations_of(root: Source) -> dict[str, str]:
    """The name of each file, by its tag. A file whose name has no language in it is no translation."""
    stem, found = os.path.splitext(os.path.basename(root.name))[0], dict[str, str]()
    # The folder may have been left since the rules were read.
    is_reached = not root.path or root.disk.real_path(root.name) == root.path
    folder = os.path.dirname(root.name if is_reached else root.path)
    for name in root.disk.names_in(folder) if root.path or root.disk is not DISK else ():
        tag = re.fullmatch(rf"{re.escape(stem)}\.([A-Za-z]{{2,3}}(?:[-_]\w+)*)\.po", name)
        if tag and (language := Language.named(tag[1])):
            found.setdefault(language.tag, os.path.join(folder, name))
    return found


def name_for(root: Source, language: Language) -> str:
    return translations_of(root).get(language.tag) or f"{os.path.splitext(root.name)[0]}.{language.tag}.po"


def in_language(model: Model, tag: str) -> Model:
    """`fr-CA` uses the file for `fr` unless it has one of its own."""
    root, language, files = model.place.source, language_named(tag), translations_of(model.place.source)
    if language.tag == without_region(model.language.tag) and language.tag not in files:
        language = model.language
    name = files.get(language.tag) or files.get(without_region(language.tag))
    if name or same_tongue(language.tag, model.language.tag):
        return with_translation(model, language, root.disk.source(name) if name else None)
    others = f"It is in {listing(list(dict.fromkeys([model.language.tag, *files])), 'and')}."
    start = (
        f"To start one: abduce translate {os.path.basename(root.name)} {language.tag}" if root.path else ""
    )
    raise AbduceError(sentences(f"{model.name} has no translation into `{language.tag}`.", others, start))


def with_translation(model: Model, language: Language, source: Source | None) -> Model:
    if source is None and language == model.language:
        return model
    # Babel is slow to import.
    from abduce.translation.translating import translate

    return translate(model, language, source).model
