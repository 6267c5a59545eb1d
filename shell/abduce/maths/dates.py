"""Calendar arithmetic. A date is its day number, as `datetime.date.toordinal` gives it, and NaN is unknown.

Months are counted from March of the year 0, which puts the leap day at the end of each run of twelve.
"""

from abduce.maths.operations import NAN, Num, Operations

FIRST_DAY, LAST_DAY = 1, 3_652_059
# From 1 March of the year 0 to the day before FIRST_DAY.
_OFFSET = 305
_DAYS_IN_400_YEARS = 146_097


def _first_of(ops: Operations, months: Num) -> Num:
    """The day on which a month begins."""
    years = ops.floor(months / 12)
    leap_days = ops.floor(years / 4) - ops.floor(years / 100) + ops.floor(years / 400)
    # From March on, every five months have 153 days.
    return 365 * years + leap_days + ops.floor((153 * (months - 12 * years) + 2) / 5) - _OFFSET


def _month_and_day(ops: Operations, date: Num) -> tuple[Num, Num]:
    # Going by the mean length of a month is never out by half a month.
    nearest = ops.floor((date + _OFFSET) * 4800 / _DAYS_IN_400_YEARS + 0.5)
    months = nearest - (_first_of(ops, nearest) > date)
    return months, date - _first_of(ops, months) + 1


def year(ops: Operations, date: Num) -> Num:
    return ops.floor((_month_and_day(ops, date)[0] + 2) / 12)


def month(ops: Operations, date: Num) -> Num:
    return (_month_and_day(ops, date)[0] + 2) % 12 + 1


def day(ops: Operations, date: Num) -> Num:
    return _month_and_day(ops, date)[1]


def weekday(ops: Operations, date: Num) -> Num:
    """Monday is 1."""
    return (date - 1) % 7 + 1


def _whole(ops: Operations, count: Num, size: int) -> Num:
    return ops.copysign(ops.floor(abs(count) / size), count)


def days_between(ops: Operations, start: Num, end: Num) -> Num:
    return end - start


def weeks_between(ops: Operations, start: Num, end: Num) -> Num:
    return _whole(ops, end - start, 7)


def months_between(ops: Operations, start: Num, end: Num) -> Num:
    """A month is complete on reaching the earlier date's day number, or else on the 1st of the next."""
    (first_month, first_day), (last_month, last_day) = _month_and_day(ops, start), _month_and_day(ops, end)
    months = last_month - first_month
    return ops.where(start <= end, months - (last_day < first_day), months + (first_day < last_day))


def years_between(ops: Operations, start: Num, end: Num) -> Num:
    return _whole(ops, months_between(ops, start, end), 12)


def _if_valid(ops: Operations, date: Num, count: Num) -> Num:
    """Half a day, or a year past 9999, is a fault."""
    is_whole = abs(count - ops.floor(count + 0.5)) < 1e-9
    return ops.where(is_whole & (date >= FIRST_DAY) & (date <= LAST_DAY), date, NAN)


def days_later(ops: Operations, date: Num, count: Num, size: int = 1) -> Num:
    return _if_valid(ops, date + size * ops.floor(count + 0.5), count)


def months_later(ops: Operations, date: Num, count: Num, size: int = 1) -> Num:
    """A day that the month lacks becomes its last."""
    months, day_of_month = _month_and_day(ops, date)
    months = months + size * ops.floor(count + 0.5)
    same_day, last_day = _first_of(ops, months) + day_of_month - 1, _first_of(ops, months + 1) - 1
    return _if_valid(ops, ops.where(same_day > last_day, last_day, same_day), count)


def from_parts(ops: Operations, year: Num, month: Num, day: Num) -> Num:
    """NaN where the calendar has no such day."""
    parts = [ops.floor(each + 0.5) for each in (year, month, day)]
    months = 12 * parts[0] + parts[1] - 3
    date = _first_of(ops, months) + parts[2] - 1
    exists = (parts[1] >= 1) & (parts[1] <= 12) & (parts[2] >= 1) & (date < _first_of(ops, months + 1))
    for part in year, month, day:
        date = _if_valid(ops, date, part)
    return ops.where(exists, date, NAN)
