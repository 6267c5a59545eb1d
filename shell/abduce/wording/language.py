"""The language of the person consulted. All that they read or type passes through it.

A message is a whole English sentence with named arguments, written as a literal so that it can be
extracted. English needs no catalogue, so Babel is imported only for other languages.
"""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from abduce.wording.contractions import filled
from abduce.wording.figures import to_places

if TYPE_CHECKING:
    import datetime
    from gettext import NullTranslations

_MOST_LISTED = 12
# These write numbers as Python does.
_PLAIN_ENGLISH = ("en", "en-GB", "en-US")


class Message:
    """A sentence that is made where the language is not known. `str` gives it in English."""

    def __init__(self, text: str, /, **arguments: object) -> None:
        self.text = text
        self.arguments = arguments

    def __str__(self) -> str:
        return ENGLISH.text_of(self)

    def __repr__(self) -> str:
        return f"<Message {str(self)!r}>"


@dataclass(frozen=True, slots=True)
class Language:
    # As in `en`, `en-GB` or `fr`.
    tag: str = "en"
    # Those of the shell's messages that a knowledge base's `.po` file translates, compiled.
    own_messages: bytes = field(default=b"", repr=False)
    # If a translation is partial: each text, with the tag of the language that it stays in, or else nothing.
    tongues: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False, compare=False)

    @classmethod
    def named(cls, tag: str) -> "Language | None":
        """The language with this tag, in any case, or None if there is none."""
        if tag in _PLAIN_ENGLISH:
            return cls(tag)
        from babel import Locale, UnknownLocaleError

        try:
            return cls(str(Locale.parse(tag.replace("_", "-"), sep="-")).replace("_", "-"))
        except (ValueError, UnknownLocaleError):
            return None

    @property
    def _catalogue(self) -> "NullTranslations | None":
        if self.tag.partition("-")[0] == "en":
            return None
        from abduce.wording.catalogues import catalogue_for

        return catalogue_for(self.tag, self.own_messages)

    @property
    def has_catalogue(self) -> bool:
        """Whether abduce itself has the words."""
        return is_english(self.tag) or Language(self.tag)._catalogue is not None

    @property
    def own_name(self) -> str:
        """As its speakers write it, without the region."""
        from babel import Locale

        return Locale.parse(self._locale).language_name or self.tag

    @property
    def direction(self) -> str:
        """`ltr` or `rtl`."""
        if self.tag in _PLAIN_ENGLISH:
            return "ltr"
        from babel import Locale

        return Locale.parse(self._locale).text_direction

    @property
    def _locale(self) -> str:
        return self.tag.replace("-", "_")

    def say(self, text: str, /, **arguments: object) -> str:
        catalogue = self._catalogue
        return self._filled(catalogue.gettext(text) if catalogue else text, arguments)

    def plural(self, one: str, many: str, count: int, /, **arguments: object) -> str:
        """The form for so many. Either form may use `{count}`."""
        catalogue = self._catalogue
        text = catalogue.ngettext(one, many, count) if catalogue else one if count == 1 else many
        return self._filled(text, {"count": self.number(count), **arguments})

    def word(self, context: str, text: str, /, **arguments: object) -> str:
        """For what is too short to translate without knowing where it is used."""
        catalogue = self._catalogue
        return self._filled(catalogue.pgettext(context, text) if catalogue else text, arguments)

    def spellings(self, meaning: str, english: str, /) -> tuple[str, ...]:
        """What may be typed, from a list with commas: this language's words, and then always the English."""
        words = f"{self.word(meaning, english)},{english}".split(",")
        return tuple(dict.fromkeys(filter(None, map(str.strip, words))))

    def text_of(self, said: object) -> str:
        """A message, or an error that was raised with one, in this language. All else stays as it is."""
        if isinstance(said, Exception) and len(said.args) == 1 and isinstance(said.args[0], Message):
            said = said.args[0]
        return self.say(said.text, **said.arguments) if isinstance(said, Message) else str(said)

    def _filled(self, text: str, arguments: dict[str, object]) -> str:
        return filled(text, {name: self.text_of(value) for name, value in arguments.items()}, self.tag)

    def all_of(self, items: Sequence[str], most: int = _MOST_LISTED) -> str:
        """As in "a, b and c". Past `most`, the rest are counted."""
        first, last = self._parted(items, most)
        return self.word("list", "{first} and {last}", first=first, last=last) if first else last

    def one_of(self, items: Sequence[str], most: int = _MOST_LISTED) -> str:
        """As in "a, b or c"."""
        first, last = self._parted(items, most)
        return self.word("list", "{first} or {last}", first=first, last=last) if first else last

    def _parted(self, items: Sequence[str], most: int) -> tuple[str, str]:
        if len(items) > most:
            items = [*items[: most - 1], self.plural("{count} more", "{count} more", len(items) - most + 1)]
        return ", ".join(items[:-1]), "".join(items[-1:])

    @property
    def decimal_mark(self) -> str:
        if self.tag in _PLAIN_ENGLISH:
            return "."
        from babel.numbers import get_decimal_symbol

        return get_decimal_symbol(self._locale)

    @property
    def group_mark(self) -> str:
        if self.tag in _PLAIN_ENGLISH:
            return ","
        from babel.numbers import get_group_symbol

        return get_group_symbol(self._locale)

    @property
    def has_lakhs(self) -> bool:
        """Whether digits are grouped as in 1,50,000."""
        samples = self.number(150_000), self.money(150_000, "$")
        return any("1,50,000" in each.replace(self.group_mark, ",") for each in samples)

    def figure(self, digits: str) -> str:
        """A number that is rounded and written already, such as `0.868`, with this language's mark."""
        return digits.replace(".", self.decimal_mark)

    def number(self, number: float, places: int = 0) -> str:
        """With its thousands grouped, and exactly so many decimals."""
        rounded = to_places(number, places)
        if self.tag in _PLAIN_ENGLISH:
            return f"{rounded:,.{places}f}"
        return self._by_pattern(rounded, places)

    def money(self, amount: float, currency: str, places: int = 2) -> str:
        """The currency is a sign, or an ISO code."""
        rounded = to_places(amount, places)
        if self.tag in _PLAIN_ENGLISH and not currency.isalpha():
            return f"{'-' if rounded < 0 else ''}{currency}{self.number(abs(rounded), places)}"
        return self._by_pattern(rounded, places, currency)

    def _by_pattern(self, number: float, places: int, currency: str | None = None) -> str:
        from babel import Locale

        locale = Locale.parse(self._locale)
        pattern = copy(locale.currency_formats["standard"] if currency else locale.decimal_formats[None])
        pattern.frac_prec = (places, places)
        if pattern.grouping[0] < 3:
            # A last group of two digits could not be told from cents.
            pattern.grouping = (3, 3)
        return str(pattern.apply(number, locale, currency=currency, currency_digits=False))

    def date(self, day: "datetime.date") -> str:
        """With the month in words, so that it cannot be read two ways."""
        from babel.dates import format_date, get_date_format

        locale = "en_GB" if self.tag == "en" else self._locale
        pattern = get_date_format("long", locale).pattern
        # The year 24 must not look like 2024. What is in quotes is not a field.
        pattern = re.sub("('[^']*')|y+", lambda part: part[1] or "yyyy", pattern)
        words = format_date(day, pattern, locale)
        # Babel's patterns have no ordinals, and French needs one for the first of the month.
        return f"1er{words[1:]}" if day.day == 1 and self.tag.partition("-")[0] == "fr" else words


ENGLISH = Language()


def without_region(tag: str) -> str:
    """It keeps its script, since another script needs another translation."""
    return re.sub(r"-([A-Z]{2}|\d+)$", "", tag)


def same_tongue(first: str, second: str) -> bool:
    return without_region(first) == without_region(second)


def is_english(tag: str) -> bool:
    return tag.partition("-")[0] == "en"
