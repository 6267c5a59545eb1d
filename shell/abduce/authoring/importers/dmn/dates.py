"""FEEL's dates, and the durations that can be added to them or compared."""

import re
from dataclasses import replace
from datetime import datetime, time

from abduce.authoring.importers.dmn.document import Refused
from abduce.authoring.importers.dmn.feel import excerpt
from abduce.authoring.importers.dmn.terms import (
    Level,
    Term,
    function,
    negative,
    number,
    operation,
    timeless,
    typed,
)


def date_in(text: str) -> Term:
    """Camunda 7 writes a time after every date."""
    if not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9:.]+)?", text):
        raise Refused(
            f'"{excerpt(text)}" is not a date such as 2024-04-06: times and zones cannot be imported'
        )
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Refused(f"there is no such date as {excerpt(text)}") from None
    day = moment.date()
    return Term("date", day.isoformat(), constant=day, time_of_day=moment.time() if "T" in text else None)


def whole_day(relation: str, moment: Term) -> Term:
    """The day to compare with, if that gives the same result at whatever time of day the other side is."""
    clock = moment.time_of_day
    is_first = clock == time() and relation in ("<", ">=")
    is_last = clock is not None and clock >= time(23, 59, 59) and relation in ("<=", ">")
    return date_in(moment.text) if is_first or is_last else timeless(moment)


def duration_in(text: str) -> Term:
    found = re.fullmatch(r"(-?)P(?:([0-9]{1,6})D|(?=.)(?:([0-9]{1,4})Y)?(?:([0-9]{1,6})M)?)", text)
    if not found:
        raise Refused(f'the duration "{excerpt(text)}" is not in whole days, or in years and months')
    sign, days, years, months = found.groups()
    length = number(int(days), "days") if days else number(12 * int(years or 0) + int(months or 0), "months")
    return negative(length) if sign else length


def date_arithmetic(left: Term, sign: str, right: Term) -> Term:
    """One of the operands is a date or a duration."""
    left, right = timeless(left), timeless(right)
    if sign == "+" and left.kind in ("days", "months") and right.kind != left.kind:
        left, right = right, left
    if sign in "+-" and right.kind in ("days", "months"):
        if left.kind == right.kind:
            return operation(left, sign, right, left.kind)
        start = typed(left, "date").at(Level.SUM)
        return Term(
            "date",
            f"{start} {sign} {right.at(Level.ATOM + (right.constant is None))} {right.kind}",
            Level.SUM,
            operands=(left, right),
        )
    if sign == "-":
        return function("days", "days", typed(right, "date"), typed(left, "date"))
    raise Refused(f"`{sign}` between {left.sort} and {right.sort} cannot be imported")


def part_of(term: Term, name: str) -> Term:
    if term.kind == "date" and name in ("year", "month", "day", "weekday"):
        return function(name, "number", replace(term, time_of_day=None))
    if term.kind == "days" and name == "days":
        return Term("number", term.text, term.level, term.constant, operands=(term,))
    if term.kind == "months" and name in ("years", "months"):
        if re.fullmatch(r"months\(.*\)", term.text) and term.level is Level.ATOM:
            years = Term("number", "years" + term.text.removeprefix("months"))
        else:
            twelfths = operation(term, "/", number(12)).text
            years = Term("number", f"(if {term.text} < 0 then ceil({twelfths}) else floor({twelfths}))")
        years = replace(years, operands=(term,))
        return years if name == "years" else operation(term, "-", operation(number(12), "*", years))
    raise Refused(f"{term.sort} has no part called `{name}` that can be imported")
