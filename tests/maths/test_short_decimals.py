"""The shortcuts for columns give the very floats that a single run does."""

import random

import numpy as np
import pytest

from abduce.maths.columns import COLUMNS
from abduce.maths.figures import plain
from abduce.maths.groups import groups
from abduce.maths.operations import DECADES, FLOATS, NAN
from abduce.maths.short_decimals import shortcut
from abduce.model.functions import work_out

ROWS = 80


def operand(rng):
    if rng.random() < 0.3:
        return plain(rng.choice([0.0, 2.0, -4.0, 0.15, 12.0, 100.0, 0.125, 1e-7, 3e13, 1 / 3, NAN]))
    places, digits = rng.choice([0, 0, 1, 2, 2, 3, 7]), rng.choice([1, 2, 4, 6, 7, 13, 14, 15])
    numbers = [float(f"{rng.randint(-(10**digits), 10**digits)}e-{places}") for _ in range(ROWS)]
    # The last is beyond the sample that guesses at the places.
    numbers[-1] = rng.choice([numbers[-1]] * 4 + [NAN, 0.0, 0.00125, 2**0.5])
    return plain(np.array(numbers))


def in_row(figure, row):
    return tuple(float(np.broadcast_to(part, ROWS)[row]) for part in figure)


@pytest.mark.parametrize("function", ["+", "*", "/", "negative", "min", "max", "round"])
def test_each_shortcut_equals_the_long_way(function):
    rng, taken, results = random.Random(function), 0, []
    for _ in range(250):
        count = {"negative": 1, "round": 1, "/": 2}.get(function) or rng.choice([2, 2, 3, 12])
        # An earlier result is known to be short without being looked at.
        figures = [
            rng.choice(results) if results and rng.random() < 0.3 else operand(rng) for _ in range(count)
        ]
        if function == "round":
            figures += rng.choice([[], [plain(1.0)], [plain(2.0)], [plain(-1.0)], [plain(0.5)]])
        with np.errstate(all="ignore"):
            if function == "+" and rng.random() < 0.3:
                figures.append(work_out(COLUMNS, "/", operand(rng), plain(12.0)))
            found = shortcut(function, figures)
        if found is not None:
            taken += 1
            results.append(found)
            for row in range(ROWS):
                expected = work_out(FLOATS, function, *(in_row(each, row) for each in figures))
                assert repr(in_row(found, row)[0]) == repr(expected[0]), [
                    in_row(each, row) for each in figures
                ]
    assert taken > 10


def test_the_scale_of_a_column_is_that_of_each_number():
    numbers = np.array([0.0, 5e-324, *DECADES, *np.nextafter(DECADES, 0), *2.0 ** np.arange(-40, 70), np.inf])
    assert COLUMNS.decimal_scale(numbers).tolist() == list(map(FLOATS.decimal_scale, numbers.tolist()))


def test_groups_have_the_rows_that_are_the_same():
    rng = np.random.default_rng(0)
    kinds = [[False, True], [-1.0, 0.0, 1.0], [0.5, 0.25], [0, 10**6], [0, 2**60, 2**60 + 1]]
    for width in (1, 4, 90):
        columns = [rng.choice(kinds[at % 5], 8)[rng.integers(8, size=200)] for at in range(width)]
        rows = list(zip(*(each.tolist() for each in columns), strict=True)) * 2
        found = groups(np.arange(400), [np.tile(each, 2) for each in columns])
        assert sorted(each.tolist() for each in found) == sorted(
            [at for at, row in enumerate(rows) if row == kind] for kind in set(rows)
        )
