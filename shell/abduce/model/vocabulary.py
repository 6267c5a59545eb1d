"""The words that people see and type: an author's labels and synonyms, and each language's everyday words."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from abduce.wording.language import ENGLISH, Language
from abduce.wording.names import fold

_ACCENTS_AND_APOSTROPHES = re.compile(r"[\u0300-\u036f'’]")


def loosely(text: str) -> str:
    """The form in which typed words are compared: folded, with no accents or apostrophes."""
    if text.isascii():
        return fold(text).replace("'", "")
    return _ACCENTS_AND_APOSTROPHES.sub("", unicodedata.normalize("NFD", fold(text)))


class Wording(NamedTuple):
    # A value or a term.
    name: str
    label: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What a declaration's `value` options say."""

    wordings: tuple[Wording, ...] = ()

    @cached_property
    def labels(self) -> dict[str, str]:
        return {each.name: each.label for each in self.wordings}

    @cached_property
    def synonyms(self) -> dict[str, tuple[str, ...]]:
        return {each.name: each.synonyms for each in self.wordings}

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {fold(word): name for name, label, synonyms in self.wordings for word in (label, *synonyms)}

    def name_for(self, typed: str) -> str | None:
        return self._by_spelling.get(fold(typed))

    def loose_index(self, names: tuple[str, ...]) -> dict[str, list[str]]:
        return _loose_index(self, names)

    def spellings(self, name: str) -> tuple[str, ...]:
        return (name, self.labels[name], *self.synonyms[name]) if name in self.labels else (name,)


@lru_cache(maxsize=1024)
def _loose_index(vocabulary: Vocabulary, names: tuple[str, ...]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for name in names:
        for spelling in set(map(loosely, vocabulary.spellings(name))):
            index.setdefault(spelling, []).append(name)
    return index


class EverydayWords:
    """Short lists, not guesses. They are kept as `loosely` spells them, and English is always among them."""

    def __init__(self, language: Language) -> None:
        unknown = language.spellings(
            "typed for unknown",
            "unknown, don't know, I don't know, do not know, I do not know, not sure, I'm not sure, "
            "unsure, no idea, I have no idea, dunno, idk, can't say, can't tell, skip",
        )
        none = language.spellings("typed for none", "none, nothing, none of these, none of them")
        self.unknown, self.none = _loose(unknown), _loose(none)
        self.denial = _loose(language.spellings("typed before a value to deny it", "not"))
        self.negations = self.denial | _loose(
            language.spellings(
                "words that deny, anywhere in a reply",
                "no, never, without, neither, nor, none, hardly, stopped, cannot, "
                "isn't, wasn't, aren't, doesn't, don't, didn't, hasn't, haven't, won't, can't",
            )
        )
        self.neither = _loose(language.spellings("typed for none, of several values", "neither"))
        self.all = _loose(language.spellings("typed for all the values", "all, all of them, all of these"))
        self.both = _loose(language.spellings("typed for two values of two", "both, both of them"))
        self.ands = language.spellings("between names or changes", "and")
        self.probability = _loose(language.spellings("typed before a probability", "probability"))
        self.fillers = _loose(
            language.spellings(
                "typed before an answer, and ignored",
                "it's, it is, it was, I'm, I am, about, around, roughly, approximately, approx",
            )
        )
        doubts = {
            0.6: language.spellings("typed for cf 0.6", "probably, likely, I think so"),
            0.4: language.spellings("typed for cf 0.4", "maybe, perhaps, possibly"),
            -0.6: language.spellings("typed for cf -0.6", "probably not, unlikely, I don't think so"),
            0.8: language.spellings("typed for cf 0.8", "almost certainly"),
            -0.8: language.spellings("typed for cf -0.8", "almost certainly not"),
        }
        certainties = {
            1.0: language.spellings(
                "typed for yes", "yes, y, true, yeah, yep, yup, definitely, certainly, sure"
            ),
            -1.0: language.spellings(
                "typed for no", "no, n, false, nope, nah, definitely not, certainly not"
            ),
        }
        self.degrees = {loosely(word): cf for cf, words in doubts.items() for word in words}
        self.yes_no = {loosely(word): cf for cf, words in certainties.items() for word in words}
        # The usual word for each degree. Only these are offered, or known by their first letters.
        self.usual = {words[0]: cf for cf, words in (certainties | doubts).items()}
        self.usual_unknown, self.usual_none = (unknown[0], "unknown"), (none[0],)
        # These are never taken for the start of a value.
        self.answers = {*self.unknown, *self.none, *self.denial, *self.degrees}
        self.numbers = _counting(ENGLISH) | _counting(language)
        self.days_from_today = {
            loosely(word): days
            for days, words in [
                (-1, language.spellings("typed for a date", "yesterday")),
                (0, language.spellings("typed for a date", "today")),
                (1, language.spellings("typed for a date", "tomorrow")),
            ]
            for word in words
        }

    def without_fillers(self, text: str) -> str:
        """`it's about 12.4 volts!` is `12.4 volts`. A question mark stays, since it speaks of doubt."""
        words = text.rstrip(" .,;:!…").lstrip("~≈¡ ").split()
        for _ in range(3):
            sizes = (size for size in (3, 2, 1) if loosely(" ".join(words[:size])) in self.fillers)
            words = words[next((size for size in sizes if size < len(words)), 0) :]
        return " ".join(words)


def _loose(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(loosely, words))


def _counting(language: Language) -> dict[str, int]:
    words = language.word(
        "typed for 0 to 12, one word each, in order",
        "zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
    )
    return {
        loosely(word): number for number, forms in enumerate(words.split(",")) for word in forms.split("/")
    }


everyday_words = cache(EverydayWords)
