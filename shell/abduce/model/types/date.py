"""`date`: a day of the calendar. It is believed as its day number, so it compares as a number does."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from abduce.maths.dates import FIRST_DAY, LAST_DAY
from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import AnswerReader
from abduce.model.types.base import Field
from abduce.model.types.quantities import MomentType
from abduce.model.vocabulary import loosely
from abduce.wording.language import Language

_EXAMPLE = date(2024, 4, 25)
# A week each way meets every weekday, and the rest go from a month to a lifetime.
_DAYS_AWAY = (*range(8), 31, 100, 366, 2000, 10_000, 36_525)


# The day from which Polars and NumPy count.
EPOCH = date(1970, 1, 1).toordinal()


def day_of(number: float) -> date:
    return date.fromordinal(round(number))


def answer_for(day: date) -> Answer:
    return Answer(number=float(day.toordinal()))


class DateType(MomentType):
    word = "date"
    is_date = True
    first, last = FIRST_DAY, LAST_DAY
    example = "2024-04-06"
    literal = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
    how_to_write = "A date is written 2024-04-06. `year(d)` and `years(a, b)` turn dates into numbers."
    how_to_count = "`days(a, b)` counts the days between two dates, and `d + 3 days` is a later date."

    def read_plain(self, domain: Domain, raw: object) -> Answer | None:
        if type(raw) is str and len(raw) == 10 and raw[4] == raw[7] == "-":
            with suppress(ValueError):
                raw = date.fromisoformat(raw)
        return answer_for(raw) if type(raw) is date and domain.low <= raw.toordinal() <= domain.high else None

    def read_literal(self, text: str) -> float:
        try:
            return self.number_of(date.fromisoformat(text))
        except ValueError:
            raise ValueError("a day of the calendar") from None

    def moment_in(self, domain: Domain, raw: object, reader: AnswerReader) -> float:
        return self.number_of(_day(domain, raw, reader))

    def write_amount(self, number: float) -> str:
        return day_of(min(max(number, FIRST_DAY), LAST_DAY)).isoformat()

    def _ends(self, domain: Domain) -> tuple[date | None, date | None]:
        low = date.today() if domain.from_today else day_of(domain.low) if domain.low > FIRST_DAY else None
        high = date.today() if domain.to_today else day_of(domain.high) if domain.high < LAST_DAY else None
        return low, high

    def range_of(self, domain: Domain) -> str:
        language, (low, high) = domain.language, self._ends(domain)
        if not (low and high):
            return language.say("a date")
        today = language.word("date", "today")
        return language.say(
            "a date from {low} to {high}",
            low=today if domain.from_today else language.date(low),
            high=today if domain.to_today else language.date(high),
        )

    def accepts(self, domain: Domain) -> str:
        language, (low, high) = domain.language, self._ends(domain)
        if low and high:
            return self.range_of(domain)
        return language.say("a date such as {example}", example=language.date(_EXAMPLE))

    def completions(self, domain: Domain) -> list[str]:
        return [domain.language.word("date", "today"), *super().completions(domain)]

    def field(self, domain: Domain) -> Field:
        return Field("date", (), *self._ends(domain))

    def schema(self, domain: Domain) -> dict[str, Any]:
        return {"type": "string", "format": "date"}

    def stated_ends(self, domain: Domain) -> list[float]:
        return [float(end.toordinal()) for end in self._ends(domain) if end]

    def spread(self, domain: Domain, now: float | None) -> Iterable[float]:
        centre = date.today().toordinal() if now is None else now
        return [centre + sign * days for sign in (1, -1) for days in _DAYS_AWAY]

    def value_of(self, domain: Domain, number: float) -> Value:
        return day_of(number)

    def number_of(self, value: date) -> float:
        return float(value.toordinal())

    def show_constant(self, language: Language, number: float) -> str:
        return language.date(day_of(number))

    def bound(self, language: Language, relation: str, limit: str) -> str:
        match relation:
            case "<":
                return language.word("comparison", "before {date}", date=limit)
            case "<=":
                return language.word("comparison", "on or before {date}", date=limit)
            case ">":
                return language.word("comparison", "after {date}", date=limit)
            case ">=":
                return language.word("comparison", "on or after {date}", date=limit)
        return super().bound(language, relation, limit)

    def cell_type(self, domain: Domain, default: Answer | None) -> type:
        return date


def _day(domain: Domain, raw: object, reader: AnswerReader) -> date:
    if isinstance(raw, date):
        return date(raw.year, raw.month, raw.day)
    # Its patterns are slow to compile.
    from abduce.model.written_dates import not_a_date, read_date

    if str(getattr(raw, "dtype", "")).startswith("datetime") or (type(raw) is int and 1e7 < raw < 1e8):
        raw = str(raw)
    if not isinstance(raw, str):
        raise not_a_date(raw, domain.language)
    days = reader.everyday.days_from_today.get(loosely(raw))
    if days is None:
        return read_date(raw, domain.language, reader.date_order)
    try:
        return (reader.today or date.today()) + timedelta(days)
    except OverflowError:
        raise not_a_date(raw, domain.language) from None


DATE = DateType()
