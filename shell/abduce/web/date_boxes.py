"""A date as three labelled boxes. A browser's own control has its own order, and wipes what it dislikes."""

import calendar
import re
from datetime import date
from functools import cache

from abduce.errors import AnswerError
from abduce.model.reading import narrowed
from abduce.model.written_dates import month_named
from abduce.wording.language import ENGLISH, Language

PARTS = ("day", "month", "year")


class BadDate(AnswerError):
    def __init__(self, message: str, *parts: str) -> None:
        super().__init__(message)
        # The boxes that are at fault.
        self.parts = parts


@cache
def boxes_in(language: Language) -> dict[str, str]:
    """The label of each part, in the order in which the language writes them."""
    from babel.dates import get_date_format

    labels = {
        "day": language.word("part of a date", "Day"),
        "month": language.word("part of a date", "Month"),
        "year": language.word("part of a date", "Year"),
    }
    locale = "en_GB" if language == ENGLISH else language.tag.replace("-", "_")
    pattern = re.sub("'[^']*'", "", get_date_format("short", locale).pattern).lower()
    return {part: labels[part] for part in sorted(PARTS, key=lambda part: pattern.find(part[0]))}


def date_in(typed: tuple[str, ...], language: Language) -> date:
    """From the day, the month and the year."""
    say, (day, month, year) = language.say, (narrowed(each).strip() for each in typed)
    lacking = {
        "day": say("The date must include a day."),
        "month": say("The date must include a month."),
        "year": say("The date must include a year."),
    }
    if empty := [part for part, each in zip(PARTS, (day, month, year), strict=True) if not each]:
        raise BadDate(" ".join(lacking[part] for part in empty), *empty)
    if not (re.fullmatch(r"\d{4}", year) and int(year)):
        raise BadDate(say("The year must have four digits."), "year")
    number = int(month) if re.fullmatch(r"\d{1,2}", month) else month_named(month, language)
    if number is None or not 1 <= number <= 12:
        raise BadDate(say("The month must be from 1 to 12."), "month")
    last = calendar.monthrange(int(year), number)[1]
    if not (re.fullmatch(r"\d{1,2}", day) and 1 <= int(day) <= last):
        raise BadDate(say("The day must be from 1 to {last} in that month.", last=last), "day")
    return date(int(year), number, int(day))
