"""Applies a `.po` file to a model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from babel.messages.catalog import Catalog, Message

from abduce.errors import LoadError, Problem
from abduce.model.model import Model
from abduce.model.source import Source
from abduce.translation.po_files import problem_at, read_po_file
from abduce.translation.rewording import Rewording, Text
from abduce.wording.catalogues import arguments_fit, compiled, forms_of, is_translated, shell_messages
from abduce.wording.language import Language, is_english, same_tongue
from abduce.wording.names import counted, listing


class Translation(NamedTuple):
    model: Model
    # The author's texts, and those of them that stay in the original.
    texts: int
    untranslated: list[Text]
    # The shell's own messages that stay English.
    english: list[Message]
    # The line of the first entry that is still to do.
    first_gap: int

    @property
    def progress(self) -> str:
        left = [f"{len(self.untranslated):,} of {counted(self.texts, 'text')}"] * bool(self.untranslated)
        left += [f"{len(self.english):,} of abduce's own messages"] * bool(self.english)
        return f"Left to translate: {listing(left, 'and')}." if left else "Everything is translated."


def translate(model: Model, language: Language, source: Source | None) -> Translation:
    """With no file, only the forms of numbers and dates change. Raises one error for all that is wrong."""
    catalogue = read_po_file(source) if source else Catalog()
    faults: dict[tuple[int, str], None] = {}
    said: dict[tuple[str, str], tuple[Text, str]] = {}

    def translated(text: Text) -> str:
        message = catalogue.get(text.words, text.kind)
        words = forms_of(message.string)[0] if is_translated(message) and message else ""
        return said.setdefault((text.kind, text.words), (text, words))[1]

    def refuse(text: Text, reason: str) -> None:
        message = catalogue.get(text.words, text.kind)
        faults[(message and message.lineno) or 1, reason] = None

    own = _own_messages(catalogue, language)
    problems = list(_faults_in(own, source)) if source else []
    language = replace(language, own_messages=compiled(own) if len(own) and not problems else b"")
    reworded = Rewording(model, language, translated, refuse).model()
    problems += [problem_at(source, *fault) for fault in faults] if source else []
    if problems:
        raise LoadError(sorted(problems, key=lambda each: each.line))

    is_other = not same_tongue(model.language.tag, language.tag)
    untranslated = [text for text, words in said.values() if is_other and not words]
    english = (
        []
        if language.has_catalogue
        else [each for each in shell_messages() if not own.get(_id(each), each.context)]
    )
    if untranslated or english:
        tongues = {form: "en" for each in english for form in forms_of(each.id)}
        tongues |= {text.words: model.language.tag for text in untranslated}
        tongues |= {words: "" for _, words in said.values() if words}
        tongues |= {form: "" for each in own for form in forms_of(each.string) if each.id}
        reworded = replace(reworded, language=replace(language, tongues=frozenset(tongues.items())))
    gap = next((each.lineno for each in catalogue if each.id and not is_translated(each)), None)
    return Translation(replace(reworded, translation=source), len(said), untranslated, english, gap or 1)


def _id(message: Message) -> str:
    return forms_of(message.id)[0]


def _own_messages(catalogue: Catalog, language: Language) -> Catalog:
    """Those of the shell that the file translates."""
    own = Catalog(language.tag.replace("-", "_"), fuzzy=False)
    if catalogue.locale or catalogue.plural_forms != Catalog().plural_forms:
        own.mime_headers = [("Plural-Forms", catalogue.plural_forms)]
    if not is_english(language.tag):
        for english in shell_messages():
            message = catalogue.get(_id(english), english.context)
            if message and is_translated(message) and message.pluralizable == english.pluralizable:
                own[english.id] = Message(
                    english.id, message.string, lineno=message.lineno, context=english.context
                )
    return own


def _faults_in(own: Catalog, source: Source) -> Iterator[Problem]:
    for message in own:
        if message.id and not arguments_fit(message):
            hint = "Keep each `{name}` as it is spelt, and add none."
            yield problem_at(
                source, message.lineno or 1, "the braces differ from those of the original", hint
            )
