"""`date`: a day of the calendar. It is believed as its day number, so it compares as a number does."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from abduce.maths.dates import FIRST_DAY, LAST_DAY
from abduce.maths.operations import Mask, Num, Operations
from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import AnswerReader, Unreadable, shown
from abduce.model.types.base import Field, Speller, Statement
from abduce.model.types.quantities import QuantityType
from abduce.model.vocabulary import loosely
from abduce.wording.figures import write_number

_EXAMPLE = date(2024, 4, 25)
# A week each way meets every weekday, and the rest go from a month to a lifetime.
_DAYS_AWAY = (*range(8), 31, 100, 366, 2000, 10_000, 36_525)


def day_of(number: float) -> date:
    return date.fromordinal(round(number))


def answer_for(day: date) -> Answer:
    return Answer(number=float(day.toordinal()))


class DateType(QuantityType):
    word = "date"
    is_moment = True
    is_date = True

    def read_plain(self, domain: Domain, raw: object) -> Answer | None:
        if type(raw) is str and len(raw) == 10 and raw[4] == raw[7] == "-":
            with suppress(ValueError):
                raw = date.fromisoformat(raw)
        return answer_for(raw) if type(raw) is date and domain.low <= raw.toordinal() <= domain.high else None

    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        say = domain.language.say
        # With no `cf` before it, a last number is the year.
        raw, cf = reader.amount_with_cf(raw, lambda *_: False)
        if cf is not None and cf <= 0:
            raise Unreadable(say("the certainty of a date must be positive."))
        day = _day(domain, raw, reader)
        if not domain.low <= day.toordinal() <= domain.high:
            typed = shown(raw if isinstance(raw, str) else day.isoformat())
            raise Unreadable(say("{typed} is out of range.", typed=typed))
        return answer_for(day)._replace(cf=cf or 1.0)

    def with_certainty(self, answer: Answer, cf: object) -> object:
        return day_of(answer.number or 0), cf

    def write_amount(self, number: float) -> str:
        return day_of(min(max(number, FIRST_DAY), LAST_DAY)).isoformat()

    def write(self, domain: Domain, answer: Answer) -> str:
        day = self.write_amount(answer.number or 0)
        return day if answer.cf == 1 else f"{day} cf {write_number(answer.cf)}"

    def expectations(self, domain: Domain, name: str, belief: Any, spell: Speller) -> list[Statement]:
        return [(f"{name} = {self.write_amount(belief.value)}", belief.cf)]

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

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        return domain.language.date(value)

    def show_amount(self, domain: Domain, number: float, with_unit: bool = True, stated: bool = False) -> str:
        return self.show(domain, day_of(min(max(number, FIRST_DAY), LAST_DAY)))

    def cell_type(self, domain: Domain, default: Answer | None) -> type:
        return date

    def fits(self, ops: Operations, domain: Domain, numbers: Num) -> Mask:
        return (numbers >= domain.low) & (numbers <= domain.high)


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
