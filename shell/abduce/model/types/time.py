"""`time`: a time of day, to the minute. It is believed as the minutes since midnight."""

import re
from collections.abc import Iterable
from datetime import datetime, time
from typing import Any

from abduce.model.domains import Domain, Value
from abduce.model.reading import AnswerReader, Unreadable, narrowed, shown
from abduce.model.types.base import Field
from abduce.model.types.quantities import MomentType
from abduce.model.vocabulary import loosely
from abduce.wording.language import Language

# A bare `9` could be the morning or the evening, and `9.5` half past.
_WRITTEN = re.compile(
    r"(?P<hour>\d{1,2}) ?(?:[:.h] ?(?P<minute>\d\d)(?::[0-5]\d(?:\.\d+)?)?|h|(?=[ap]))"
    r"(?: ?(?P<half>[ap])\.? ?m\.?)?"
)
_MINUTES_AWAY = (1, 15, 60, 360)


class TimeType(MomentType):
    word = "time"
    first, last = 0, 24 * 60 - 1
    example = "09:30"
    literal = re.compile(r"[0-9]{1,2}:[0-9]{2}")
    how_to_write = "A time is written 09:30. `hour(t)` and `minutes(a, b)` turn times into numbers."
    how_to_count = "`minutes(a, b)` counts the minutes between two times, and `hour(t)` is the hour."

    def read_literal(self, text: str) -> float:
        try:
            return self.number_of(time.fromisoformat(text.zfill(5)))
        except ValueError:
            raise ValueError("a time of day: they go from 00:00 to 23:59") from None

    def moment_in(self, domain: Domain, raw: object, reader: AnswerReader) -> float:
        language = domain.language
        found = _typed(raw, language) if isinstance(raw, str) else raw
        if not isinstance(found, time | datetime):
            raise Unreadable(language.say("{typed} is not a time of day.", typed=shown(raw)))
        return self.number_of(found)

    def value_of(self, domain: Domain, number: float) -> Value:
        return time(*divmod(round(number), 60))

    def number_of(self, value: time | datetime) -> float:
        return value.hour * 60.0 + value.minute

    def write_amount(self, number: float) -> str:
        return "{:02}:{:02}".format(*divmod(round(number), 60))

    def show_constant(self, language: Language, number: float) -> str:
        return self.write_amount(number)

    def bound(self, language: Language, relation: str, limit: str) -> str:
        match relation:
            case "<":
                return language.word("comparison", "before {time}", time=limit)
            case "<=":
                return language.word("comparison", "{time} or earlier", time=limit)
            case ">":
                return language.word("comparison", "after {time}", time=limit)
            case ">=":
                return language.word("comparison", "{time} or later", time=limit)
        return super().bound(language, relation, limit)

    def accepts(self, domain: Domain) -> str:
        if (domain.low, domain.high) == (self.first, self.last):
            return domain.language.say("a time such as {example}", example="14:30")
        low, high = map(self.write_amount, (domain.low, domain.high))
        return domain.language.say("a time from {low} to {high}", low=low, high=high)

    def field(self, domain: Domain) -> Field:
        return Field("text")

    def schema(self, domain: Domain) -> dict[str, Any]:
        return {"type": "string", "pattern": "^([01][0-9]|2[0-3]):[0-5][0-9]$"}

    def spread(self, domain: Domain, now: float | None) -> Iterable[float]:
        centre = 12 * 60 if now is None else now
        return [centre + sign * minutes for sign in (1, -1) for minutes in _MINUTES_AWAY]

    def cell_type(self, domain: Domain, default: object) -> type:
        return time


def _typed(text: str, language: Language) -> time | None:
    for hour, words in [
        (12, language.spellings("typed for a time", "noon, midday")),
        (0, language.spellings("typed for a time", "midnight")),
    ]:
        if loosely(text) in map(loosely, words):
            return time(hour)
    if not (match := _WRITTEN.fullmatch(" ".join(narrowed(text).lower().split()))):
        return None
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p") if 1 <= hour <= 12 else 24
    return time(hour, minute) if hour < 24 and minute < 60 else None


TIME = TimeType()
