"""Writes a `.po` file afresh from a model. No translation or translator's comment is left out."""

from collections.abc import Iterator
from io import BytesIO
from itertools import takewhile

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import write_po

from abduce.model.model import Model
from abduce.model.source import Source
from abduce.translation.po_files import read_po_file
from abduce.translation.rewording import texts_in
from abduce.wording.catalogues import forms_of, shell_messages
from abduce.wording.language import Language
from abduce.wording.names import nearest

# Where the shell's messages come from, the most often met first. The rest are of rarer calculi and tools.
_OFTEN_MET = (
    "web/words web/surroundings model/vocabulary model/types/yes_no wording/ views/results views/questions "
    "web/ phrasing/naming model/implied_words explain/plain explain/account explain/why model/types/ "
    "model/reading model/written model/lists views/ api/ ui/ engine/ phrasing/ explain/ "
    "calculi/explanations/certainty calculi/explanations/ordered"
)
_MOST_COMPARED = 200


def updated(model: Model, language: Language, source: Source | None) -> str:
    catalogue = read_po_file(source) if source else _started(model, language)
    old = {_key(each): each for each in (*catalogue.obsolete.values(), *catalogue) if each.id}
    for each in catalogue.obsolete.values():
        # It has since been written again in other words, and gettext allows a text only one entry.
        if _has_work(each) and old[_key(each)].string != each.string:
            old[_key(each)].user_comments += [
                *each.user_comments,
                f"Earlier: {' / '.join(forms_of(each.string))}",
            ]
    current = {_key(each): each for each in catalogue if each.id}
    for each in current.values():
        catalogue.delete(each.id, each.context)
    wanted = list(_wanted(model, language, old))
    gone = [old[key] for key in old.keys() - set(map(_key, wanted)) if _has_work(old[key])]
    gone.sort(key=lambda each: each.lineno or 0)
    for message in wanted:
        if (before := old.get(_key(message))) and before.pluralizable == message.pluralizable:
            message.string, message.user_comments = before.string, before.user_comments
            # An entry that is set aside loses its flags, so it may have been in doubt.
            message.flags |= before.flags if _key(before) in current else {"fuzzy"}
        elif before:
            gone.append(before)
        elif like := _most_like(message, gone):
            message.string = like.string
            message.flags.add("fuzzy")
        if message.fuzzy and (was := next((each for each in gone if each.string == message.string), None)):
            message.previous_id = forms_of(was.id)
        # Editors would take the `% o` of `50% of` for a placeholder.
        message.flags.discard("python-format")
        catalogue[message.id] = message
    catalogue.obsolete = {str(at): each for at, each in enumerate(gone)}
    catalogue.charset = "utf-8"
    write_po(content := BytesIO(), catalogue, width=110, include_previous=True, no_location=True)
    parts = content.getvalue().decode().rstrip("\n"), _last_comments(source) if source else ""
    return "\n\n".join(filter(None, parts)) + "\n"


def _last_comments(source: Source) -> str:
    """They belong to no entry, so Babel does not keep them."""
    lines = [each.strip() for each in source.text.split("\n")]
    last = list(takewhile(lambda line: not line or (line[0] == "#" and line[:2] != "#~"), reversed(lines)))
    return "\n".join(reversed(last)).strip() if len(last) < len(lines) else ""


def _started(model: Model, language: Language) -> Catalog:
    header = f"# To bring this file up to date: abduce translate {model.name}.kb {language.tag}"
    return Catalog(language.tag.replace("-", "_"), project=model.name, header_comment=header, fuzzy=False)


def _key(message: Message) -> tuple[str, str]:
    return message.context or "", forms_of(message.id)[0]


def _has_work(message: Message) -> bool:
    return any(forms_of(message.string)) or bool(message.user_comments)


def _wanted(model: Model, language: Language, old: dict[tuple[str, str], Message]) -> Iterator[Message]:
    for text in texts_in(model):
        if language.tag != model.language.tag or (text.kind, text.words) in old:
            yield Message(text.words, auto_comments=[text.note] if text.note else [], context=text.kind)
    for each in sorted(shell_messages(), key=_rarity):
        # A translator may have reworded one of abduce's own.
        if not language.has_catalogue or (_key(each) in old and _has_work(old[_key(each)])):
            blank = ("", "") if each.pluralizable else ""
            yield Message(
                each.id, blank, auto_comments=["Of abduce.", *each.auto_comments], context=each.context
            )


def _rarity(message: Message) -> int:
    files, starts = [file for file, _ in message.locations], _OFTEN_MET.split()
    places = (at for at, start in enumerate(starts) if any(file.startswith(start) for file in files))
    return next(places, len(starts))


def _most_like(message: Message, gone: list[Message]) -> Message | None:
    """The same words from a variable that was renamed, or else nearly the same words of the same kind."""
    if not isinstance(message.id, str):
        return None
    usable = [each for each in gone if isinstance(each.id, str) and each.string]
    if same := next((each for each in usable if each.id == message.id), None):
        return same
    alike = {str(each.id)[:100]: each for each in usable[-_MOST_COMPARED:] if each.context == message.context}
    return alike.get(nearest(message.id, alike) or "")
