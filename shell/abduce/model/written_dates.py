"""Dates as people and spreadsheets write them. What could be two dates is refused."""

import re
from datetime import date
from functools import cache

from abduce.model.reading import Order, UnclearOrder, Unreadable, narrowed, shown
from abduce.model.vocabulary import loosely
from abduce.wording.language import ENGLISH, Language

_TIME = re.compile(
    r"(?:T\d\d(?::\d\d)?|,? \d{1,2}:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/. ])(\d{1,2})\2(\d{1,2})")
_COMPACT = re.compile(r"((?:19|20)\d\d)()(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})")
_LONGEST = 80
# Of a sample date. Neither can be the number of a month.
_YEAR, _DAY = "1987", "23"


@cache
def order_in(language: Language) -> Order | None:
    """Which comes first in `06/04/2024`. Plain English has both."""
    if language == ENGLISH:
        return None
    from babel.dates import get_date_format

    first = re.search("[dMy]", get_date_format("short", language.tag.replace("-", "_")).pattern)
    orders: dict[str, Order] = {"d": "day", "M": "month"}
    return orders.get(first[0]) if first else None


def order_proved_by(text: str) -> Order | None:
    """`25/04/2024` can only have its day first."""
    match = _YEAR_LAST.fullmatch(_tidied(text)) if len(text) <= _LONGEST else None
    if match is None:
        return None
    first, second = int(match[1]), int(match[3])
    return "day" if second <= 12 < first <= 31 else "month" if first <= 12 < second <= 31 else None


def _tidied(text: str) -> str:
    return _TIME.sub("", " ".join(re.sub("[‐‑–]", "-", narrowed(text)).split()))


def read_date(text: str, language: Language, order: Order | None = None) -> date:
    if len(text) > _LONGEST:
        raise not_a_date(text, language)
    tidy = _tidied(text)
    if match := _YEAR_FIRST.fullmatch(tidy) or _COMPACT.fullmatch(tidy):
        return _existing(text, language, match[1], int(match[3]), int(match[4]))
    match = _YEAR_LAST.fullmatch(tidy)
    if match is None:
        return _as_shown(text, tidy, language) or _in_words(text, tidy, language)
    first, second, year = int(match[1]), int(match[3]), match[4]
    order = order_proved_by(tidy) or order or order_in(language)
    day, month = (second, first) if order == "month" else (first, second)
    found = _existing(text, language, year, month, day)
    if order is None and day != month:
        other = found.replace(month=day, day=month)
        raise UnclearOrder.between(language, text, language.date(found), language.date(other))
    return found


def not_a_date(raw: object, language: Language) -> Unreadable:
    return Unreadable(language.say("{typed} is not a date.", typed=shown(raw)))


def _existing(text: str, language: Language, year: str, month: int, day: int) -> date:
    if len(year) < 4:
        raise Unreadable(language.say("{typed} needs all four digits of its year.", typed=shown(text)))
    try:
        return date(int(year), month, day)
    except (ValueError, OverflowError):
        raise Unreadable(language.say("{typed} is not a day of the calendar.", typed=shown(text))) from None


def _pieces(tidy: str) -> list[str]:
    """Its numbers and its words."""
    return re.findall(r"\d+|[^-\d\s,./]+", tidy.casefold())


@cache
def _samples(language: Language) -> list[list[str]]:
    """The pieces of a date in each month, as the language shows it."""
    days = (date(int(_YEAR), month, int(_DAY)) for month in range(1, 13))
    return [_unpadded(_pieces(_tidied(language.date(day)))) for day in days]


def _unpadded(pieces: list[str]) -> list[str]:
    return [piece.lstrip("0") for piece in pieces]


def _as_shown(text: str, tidy: str, language: Language) -> date | None:
    """`2024年4月6日` or `2024(e)ko apirilaren 6(a)`: what differs from a sample only in its day and year."""
    pieces = _pieces(tidy)
    for month, sample in enumerate(_samples(language), 1):
        if len(sample) == len(pieces):
            at_year, at_day = sample.index(_YEAR), sample.index(_DAY)
            year, day, masked = pieces[at_year], pieces[at_day], _unpadded(pieces)
            masked[at_year], masked[at_day] = _YEAR, _DAY
            if masked == sample and (year + day).isdecimal() and len(day) <= 2:
                return _existing(text, language, year, month, int(day))
    return None


@cache
def _ignored_in(language: Language) -> set[str]:
    """With the words that it puts in every date, such as the Portuguese `de`."""
    listed = language.spellings("typed within a date, and ignored", "of, the, on, st, nd, rd, th")
    return set(listed) | set.intersection(*map(set, _samples(language)))


def _in_words(text: str, tidy: str, language: Language) -> date:
    """`6 April 2024`, `Sat, Apr 6th, 2024` or `06-Apr-2024`."""
    pieces, (months, weekdays), ignored = _pieces(tidy), _names_in(language), _ignored_in(language)
    numbers = [piece for piece in pieces if piece.isdecimal()]
    words = [loosely(piece) for piece in pieces if not piece.isdecimal() and piece not in ignored]
    month = _named(words[-1], months) if 1 <= len(words) <= 2 else None
    weekday = _named(words[0], weekdays) if len(words) == 2 else 0
    if month is None or weekday is None or len(numbers) != 2:
        raise not_a_date(text, language)
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    found = _existing(text, language, year, month, int(day))
    if weekday not in (0, found.isoweekday()):
        raise Unreadable(language.say("{typed} names the wrong day of the week.", typed=shown(text)))
    return found


def _named(word: str, names: dict[str, int]) -> int | None:
    """By its name, or by three or more letters that begin no other."""
    begun = {number for name, number in names.items() if len(word) >= 3 and name.startswith(word)}
    return names.get(word) or (begun.pop() if len(begun) == 1 else None)


@cache
def _names_in(language: Language) -> tuple[dict[str, int], dict[str, int]]:
    """The months and the days of the week, each numbered from 1."""
    from babel.dates import get_day_names, get_month_names

    months, weekdays = {}, {}
    for locale in "en", language.tag.replace("-", "_"):
        for width in "wide", "abbreviated":
            for number, name in get_month_names(width, locale=locale).items():
                months[loosely(name).rstrip(".")] = number
            for number, name in get_day_names(width, locale=locale).items():
                weekdays[loosely(name).rstrip(".")] = number + 1
    return months, weekdays
