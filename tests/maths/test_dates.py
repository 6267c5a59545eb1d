"""Calendar arithmetic against `datetime`, on floats and on columns."""

import calendar
import math
from datetime import date, timedelta
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abduce.maths.columns import COLUMNS
from abduce.maths.operations import FLOATS
from abduce.model.functions import calculate

ENDS_OF_MONTHS = st.builds(
    lambda year, month, back: date(year, month, 1) - timedelta(back),
    st.sampled_from([1900, 2000, 2023, 2024, 2100]),
    st.integers(1, 12),
    st.integers(0, 4),
)
DATES = st.dates() | ENDS_OF_MONTHS


def worked(function, *operands):
    numbers = [float(each.toordinal() if isinstance(each, date) else each) for each in operands]
    single = calculate(FLOATS, function, *numbers)
    with np.errstate(all="ignore"):
        column = calculate(COLUMNS, function, *(np.array([each, each]) for each in numbers))
    assert np.array_equal(np.broadcast_to(column, 2), [single, single], equal_nan=True)
    return None if math.isnan(single) else single


def months_on(day, count, clamped):
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    if not 1 <= year <= 9999:
        return None
    length = calendar.monthrange(year, month + 1)[1]
    last = date(year, month + 1, min(day.day, length))
    return last if clamped or day.day <= length else last + timedelta(1)


def test_the_parts_of_every_day_of_400_years_and_of_both_ends():
    numbers = [*range(1, 800), *range(693_000, 693_000 + 146_097), *range(3_651_300, 3_652_060)]
    days, column = list(map(date.fromordinal, numbers)), np.array(numbers, float)
    for function in "year", "month", "day":
        assert calculate(COLUMNS, function, column).tolist() == [getattr(each, function) for each in days]
    assert calculate(COLUMNS, "weekday", column).tolist() == [each.isoweekday() for each in days]


@given(DATES)
def test_parts(day):
    found = [worked(function, day) for function in ("year", "month", "day", "weekday")]
    assert found == [day.year, day.month, day.day, day.isoweekday()]


@given(DATES, DATES)
def test_whole_units_between(first, second):
    early, late = sorted([first, second])
    days = (late - early).days
    assert (worked("days", early, late), worked("weeks", early, late)) == (days, days // 7)
    months = int(worked("months", early, late))
    assert months_on(early, months, clamped=False) <= late
    assert (after := months_on(early, months + 1, clamped=False)) is None or late < after
    assert worked("years", early, late) == late.year - early.year - (
        late.timetuple()[1:3] < early.timetuple()[1:3]
    )
    for function in "days", "weeks", "months", "years":
        assert worked(function, late, early) == -worked(function, early, late)


@given(DATES, st.integers(-50, 50) | st.integers(-(10**6), 10**6))
def test_shifts(day, count):
    for function, size in ("+ days", 1), ("+ weeks", 7):
        number = day.toordinal() + count * size
        assert worked(function, day, count) == (number if 1 <= number <= date.max.toordinal() else None)
    for function, size in ("+ months", 1), ("+ years", 12):
        later = months_on(day, count * size, clamped=True)
        assert worked(function, day, count) == (later and later.toordinal())


@pytest.mark.parametrize("function", ["+ days", "+ weeks", "+ months", "+ years"])
@pytest.mark.parametrize("count", [0.5, math.nan, 1e308])
def test_a_shift_that_is_no_date(function, count):
    assert worked(function, date(2024, 4, 6), count) is None


DECIMALS = st.decimals(-(10**9), 10**9, places=3) | st.decimals(-9, 9, places=1)


@given(DECIMALS, DECIMALS)
def test_mod_is_exact_and_has_the_sign_of_the_divisor(a, b):
    assert worked("mod", a, b) == (float(Fraction(a) % Fraction(b)) if b else None)


def test_mod_of_large_and_inexact_numbers():
    assert worked("mod", 1e20, 3) == 1
    assert worked("mod", 2_999_999_999_999, 3e12) == 2_999_999_999_999
    assert worked("mod", calculate(FLOATS, "*", calculate(FLOATS, "/", 1.0, 3.0), 3.0), 1) == pytest.approx(0)
