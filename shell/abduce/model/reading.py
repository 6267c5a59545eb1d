"""What the answers of every type share: unknown, certainties, and the spelling of declared words."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date
from numbers import Real
from typing import Literal, SupportsFloat, TypeAlias

from abduce.errors import AnswerError
from abduce.maths.operations import FLOATS
from abduce.model.domains import Domain
from abduce.model.vocabulary import EverydayWords, everyday_words, loosely
from abduce.wording.figures import parse_number, write_number
from abduce.wording.language import Language
from abduce.wording.names import matches, nearest, sentences

# In a table that has no declarations, these alone are sure to be no value of their column.
UNKNOWN_WORDS = ("unknown", "don't-know", "don’t-know", "dont-know")
EMPTY_CELLS = ("", "null", "?", "na", "n/a", "nan", "#n/a")
DEGREE = r"[-+−]?(?:\d+(?:\.\d*|,\d+)?|[.,]\d+)(?:[eE][-+]?\d+)?(?: ?%|/\d+)?"
_LONGEST_PHRASE, _MOST_WORDS_IN_A_STEP = 40, 12
_DENYING_PREFIX = re.compile(r"(?:un|in|im|il|ir|non|dis|des|dé|de|ab|a|anti)-?")
# The space of no width, and the marks of direction that go round numbers in right-to-left text.
_INVISIBLE = "\u200b\u200e\u200f\u061c"

# Which comes first in `06/04/2024`.
Order: TypeAlias = Literal["day", "month"]


class Unreadable(AnswerError):
    """Why an answer will not do, in whole sentences. Unless that `is_complete`, its type adds what would."""

    def __init__(self, *reasons: str, is_complete: bool = False, name: str | None = None) -> None:
        self.reason = sentences(*reasons)
        super().__init__(self.reason, name)
        self.is_complete = is_complete


class Unclear(Unreadable):
    """An answer that has two readings."""

    @classmethod
    def between(cls, language: Language, typed: str, first: str, second: str) -> "Unclear":
        reason = language.say(
            "{typed} could be {first} or {second}. Write the one that you mean.",
            typed=shown(typed),
            first=first,
            second=second,
        )
        return cls(reason, is_complete=True)


class UnclearMark(Unclear):
    """A number such as `1,500`, which a `decimal_mark` would settle."""


class UnclearOrder(Unclear):
    """A date such as `06/04/2024`, which a `date_order` would settle."""


def plain(raw: object) -> object:
    """NumPy's scalars and arrays as Python's own, and other kinds of number as floats."""
    dtype = str(getattr(raw, "dtype", ""))
    # NumPy would give a time as a count of nanoseconds.
    if isinstance(raw, type) or dtype.startswith(("datetime", "timedelta")):
        return raw
    if dtype in ("float16", "float32") and isinstance(raw, Real):
        # By way of its digits, or 38.1 would become 38.099998.
        return float(str(raw))
    raw = raw.tolist() if hasattr(raw, "tolist") else raw
    if isinstance(raw, int | float | str) or not isinstance(raw, SupportsFloat):
        return raw
    try:
        return float(raw)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return raw


def shown(raw: object) -> str:
    if isinstance(raw, int) and raw.bit_length() > 1000:
        return "such a large number"
    try:
        text = raw if isinstance(raw, str) else repr(raw).removesuffix(".0")
    except (ValueError, RecursionError):
        return f"such a large {type(raw).__name__}"
    return f"`{text[:60]}…`" if len(text) > 60 else f"`{text}`"


def narrowed(text: str) -> str:
    """With plain spaces, minus signs and widths, and nothing invisible. NFKC would turn 10⁵ into 105."""
    if text.isascii():
        return text
    return "".join(
        unicodedata.normalize("NFKC", letter)
        if letter.isspace() or unicodedata.east_asian_width(letter) == "F"
        else letter
        for letter in text.replace("−", "-")
        if letter not in _INVISIBLE
    )


def split_list(text: str) -> list[str]:
    """At the commas and semicolons that are outside quotes."""
    return [part.strip() for part in re.findall(r'(?:"[^"]*"|[^,;])+', text)]


def write_item(value: str) -> str:
    """A value as one item of a list that is read back."""
    return f'"{value}"' if re.search(r"[,;]|\s", value) else value


@dataclass(slots=True)
class AnswerReader:
    domain: Domain
    # The declared values or terms.
    words: tuple[str, ...]
    # Whether `none` is an answer, which the start of a value could also be the start of.
    takes_none: bool
    # Whether the threshold is off.
    signed: bool
    # At the prompt the start of a word will do, unless it is one of the prompt's commands.
    at_prompt: bool
    commands: Collection[str]
    # The day of the case, if it has one.
    today: date | None
    # What is known from outside the answer. None leaves it to the language.
    decimal_mark: str | None
    date_order: Order | None

    @property
    def language(self) -> Language:
        return self.domain.language

    @property
    def everyday(self) -> EverydayWords:
        return everyday_words(self.domain.language)

    def named(self, typed: str) -> list[str]:
        """The values with this name, label or synonym. Accents count only where they tell two apart."""
        if found := matches(typed, self.words):
            return found
        vocabulary = self.domain.vocabulary
        if (name := vocabulary.name_for(typed)) in self.words:
            return [name]
        return vocabulary.loose_index(self.words).get(loosely(typed), [])

    def step(self, typed: object) -> float | None:
        """The certainty that the author's scale gives these words."""
        if not (self.domain.scale and isinstance(typed, str)) or self.named(typed):
            return None
        words = loosely(typed)
        return next((step.cf for step in self.domain.scale if loosely(step.words) == words), None)

    def means_unknown(self, typed: str) -> bool:
        if self.step(typed) == 0:
            return True
        if len(typed) > _LONGEST_PHRASE or self.named(typed):
            return False
        word, everyday = loosely(typed), self.everyday
        if word.rstrip("?") in everyday.unknown:
            # `not sure` denies a value called `sure`.
            lead, _, rest = word.partition("-")
            return not (lead in everyday.denial and self.named(rest))
        if not self.at_prompt:
            return word in EMPTY_CELLS
        # `no` starts `no sé`, and `tidak` starts `tidak tahu`.
        is_begun = bool(self.completions(word, everyday.usual_unknown)) and not self.completions(
            word, [*everyday.usual, *everyday.usual_none]
        )
        return is_begun and word not in everyday.numbers and not self._begun(word)

    def means_none(self, typed: str) -> bool:
        return loosely(typed) in self.everyday.none and not self.named(typed)

    def completions(self, prefix: str, words: Iterable[str]) -> list[str]:
        start = loosely(prefix) if self.at_prompt else ""
        return [word for word in words if start and loosely(word).startswith(start)]

    def _begun(self, typed: str) -> dict[str, str]:
        """Each value that has a spelling which starts so, with that spelling."""
        spellings = self.domain.vocabulary.spellings
        begun = ((word, self.completions(typed, spellings(word))) for word in self.words if self.at_prompt)
        return {word: found[0] for word, found in begun if found}

    def _values_begun(self, typed: str) -> list[str]:
        """The value that this is the start of, or else all that it could be the start of."""
        start, begun, everyday = loosely(typed), self._begun(typed), self.everyday
        if start in everyday.yes_no:
            degree = everyday.yes_no[start]
            return [word for word in self.words if everyday.yes_no.get(loosely(word)) == degree]
        is_an_answer = start in EMPTY_CELLS or start in everyday.answers
        if is_an_answer or start.partition("-")[0] in self.commands or not begun:
            return []
        rivals = [*everyday.usual_unknown[:1], *everyday.usual_none[: self.takes_none]]
        found = [*begun, *(word for word in self.completions(typed, rivals) if not self.named(word))]
        # Digits are never supplied: `1` is not `10`, nor is `type 1` a certain `type-2`.
        return [] if len(found) == 1 and re.search(r"\d", loosely(begun[found[0]])[len(start) :]) else found

    def cf(self, raw: object) -> float:
        if (step := self.step(raw)) is not None:
            return step
        if isinstance(raw, str) and re.fullmatch(DEGREE, raw):
            top, _, bottom = raw.replace("−", "-").replace(",", ".").replace(" ", "").partition("/")
            raw = FLOATS.divide(parse_number(top), float(bottom or 1))
        if isinstance(raw, bool) or not isinstance(raw, int | float):
            raise Unreadable(self.language.say("{typed} is not a certainty.", typed=shown(raw)))
        if not -1 <= raw <= 1:
            say = self.language.say
            reason = say("a certainty goes from -1 to 1, so it cannot be {typed}.", typed=shown(raw))
            if not 1 < raw <= 100:
                raise Unreadable(reason)
            percent, share = (self.language.figure(f"{each:g}") for each in (raw, raw / 100))
            raise Unreadable(reason, say("For {percent}%, write {share}.", percent=percent, share=share))
        return float(raw)

    def with_cf(
        self, raw: object, is_cf: Callable[[str, str], bool] | None = None
    ) -> tuple[object, float | None]:
        """Splits a certainty off the end. With no `cf` before the last word, `is_cf` judges the two parts."""
        if isinstance(raw, tuple) and len(raw) == 2:
            return plain(raw[0]), self.cf(plain(raw[1]))
        if isinstance(raw, str) and not self.named(raw):
            if self.domain.scale and (split := self._with_step(raw)):
                return split
            rest, _, last = " ".join(raw.split()).replace(" %", "%").rpartition(" ")
            is_denial = self._denies(rest, last)
            if rest and re.fullmatch(DEGREE, last) and not is_denial:
                if rest.lower().endswith(" cf"):
                    return rest[:-3], self.cf(last)
                if is_cf is None or is_cf(rest, last):
                    return rest, self.cf(last)
        return raw, None

    def _with_step(self, typed: str) -> tuple[str, float] | None:
        """`wilting fairly sure`. In `not very sure`, it is the certainty that is denied."""
        words = typed.split()
        for at in range(max(1, len(words) - _MOST_WORDS_IN_A_STEP), len(words)):
            rest, cf = " ".join(words[:at]), self.step(" ".join(words[at:]).strip("()"))
            if cf and cf > 0 and loosely(rest) not in self.everyday.denial and self.step(rest) is None:
                return rest, cf
        return None

    def _denies(self, first: str, second: str) -> bool:
        """The Spanish `no 0.7` is a doubtful no, where there is no such value to deny."""
        if not self.words or loosely(first) not in self.everyday.denial:
            return False
        return not self.named(first) or bool(self.declared(second))

    def amount_with_cf(self, raw: object, is_cf: Callable[[str, str], bool]) -> tuple[object, float | None]:
        """JSON has no tuples, so where a list is no answer in itself, it stands for one."""
        return self.with_cf(tuple(raw) if isinstance(raw, list) and len(raw) == 2 else raw, is_cf)

    def scaled(self, degree: float, cf: float | None) -> float:
        if cf is None:
            return degree
        if abs(degree) != 1 or (degree < 0 and cf < 0):
            raise Unreadable(self.language.say("this gives a certainty in two ways at once."))
        return degree * cf + 0.0

    def declared(self, raw: object) -> list[str]:
        if isinstance(raw, bool):
            return matches(str(raw), self.words) or matches("yes" if raw else "no", self.words)
        if isinstance(raw, int | float) and abs(raw) < 1e300:
            raw = str(raw) if isinstance(raw, int) else write_number(raw)
        if not isinstance(raw, str):
            return []
        # A column of whole numbers that has gaps is often saved as 2.0.
        spellings = (raw, raw.strip('"“”'), re.sub(r"^(-?\d+)\.0+$", r"\1", raw))
        if found := next(filter(None, map(self.named, spellings)), None):
            return found
        counted = self.everyday.numbers.get(loosely(raw))
        return [] if counted is None else matches(str(counted), self.words)

    def word(self, raw: object) -> str | None:
        """The one value that is meant, or None."""
        found = self.declared(raw) or (self._values_begun(raw) if isinstance(raw, str) else [])
        if len(found) > 1:
            choices = self.language.one_of(list(map(self.domain.label_of, found)))
            reason = self.language.say("{typed} could be {choices}.", typed=shown(raw), choices=choices)
            raise Unreadable(reason, is_complete=True)
        return found[0] if found else None

    def value(self, raw: object) -> str:
        if (found := self.word(raw)) is None:
            reason = self.language.say("{typed} is not one of the values.", typed=shown(raw))
            raise Unreadable(reason, self.suggestion(raw))
        return found

    def _are_opposites(self, first: str, second: str) -> bool:
        """As `unhealthy` and `healthy` are, however alike they look."""
        shorter, longer = sorted((loosely(first), loosely(second)), key=len)
        denials = [
            not self.everyday.negations.isdisjoint(each.split("-"))
            for each in (shorter, longer)
            if "-" in longer
        ]
        has_prefix = longer.endswith(shorter) and _DENYING_PREFIX.fullmatch(longer.removesuffix(shorter))
        return bool(has_prefix) or len(set(denials)) > 1

    def suggestion(self, raw: object, words: Iterable[str] = ()) -> str:
        """A sentence that offers the nearest of the words, or else of the values. It may be empty."""
        words = words or [each for word in self.words for each in self.domain.vocabulary.spellings(word)]
        near = nearest(raw, words) if isinstance(raw, str) else None
        if near and self._are_opposites(str(raw), near):
            return ""
        return self.language.say("Did you mean `{word}`?", word=near) if near else ""
