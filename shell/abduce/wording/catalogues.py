"""Reads the catalogues of translations."""

from functools import cache, lru_cache
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

LOCALES = Path(__file__).with_name("locales")


@cache
def _bundled(path: Path) -> Catalog:
    return read_catalogue(path)


def read_catalogue(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, locale=path.stem.replace("-", "_"), abort_invalid=True)


def shell_messages() -> list[Message]:
    """Every catalogue has them all, and is far quicker to read than the source."""
    return [each for each in _bundled(LOCALES / "fr.po") if each.id]


def compiled(catalogue: Catalog) -> bytes:
    write_mo(content := BytesIO(), catalogue)
    return content.getvalue()


@lru_cache(maxsize=256)
def catalogue_for(tag: str, own_messages: bytes = b"") -> GNUTranslations | None:
    """`fr-CA` uses `fr` unless it has a catalogue of its own. A knowledge base's own messages come first."""
    if own_messages:
        own = GNUTranslations(BytesIO(own_messages))
        if bundled := catalogue_for(tag):
            own.add_fallback(bundled)
        return own
    for name in (tag, tag.partition("-")[0]):
        if (path := LOCALES / f"{name}.po").is_file():
            return GNUTranslations(BytesIO(compiled(_bundled(path))))
    return None


def forms_of(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return [text or ""] if text is None or isinstance(text, str) else list(text)


def is_translated(message: Message | None) -> bool:
    return message is not None and not message.fuzzy and all(map(str.strip, forms_of(message.string)))


def _arguments(text: str) -> set[str]:
    parts = Formatter().parse(text)
    return {f"{name}{conversion or ''}{spec}" for _, name, spec, conversion in parts if name is not None}


def arguments_fit(message: Message) -> bool:
    """Whether each form of the translation has the arguments of the English."""
    # A plural form may spell its number out.
    optional = {"count"} if message.pluralizable else set()
    wanted = set().union(*map(_arguments, forms_of(message.id))) - optional
    try:
        return all(_arguments(form) - optional == wanted for form in forms_of(message.string))
    except ValueError:
        return False
