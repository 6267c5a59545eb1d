"""Every function and operator, with all that is known of it. The checker, the engine, `check`, the
explanations and the editor read these two tables, and name no function themselves.
"""

import operator
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from abduce.maths import arithmetic, dates
from abduce.maths.decimals import divide, inexact, multiply, power, total
from abduce.maths.figures import Figure, plain, signed
from abduce.maths.operations import INF, NAN, Num, Operations
from abduce.model.ranges import Stretch, hull, summed
from abduce.model.types.base import ValueType
from abduce.model.types.date import DATE
from abduce.model.types.number import NUMBER
from abduce.model.types.text import TEXT, comparable
from abduce.model.types.time import TIME
from abduce.wording.language import Language

# How tightly a phrase holds together. One that is put into words is bracketed inside any other.
WORDS, SUM, PRODUCT, POWER, WHOLE = 0, 1, 2, 4, 9
_NONE, _FIRST, _ALL = slice(0), slice(1), slice(None)


class Function(NamedTuple):
    # The type of each operand, and of the result. None is any quantity, if it is the same throughout.
    takes: tuple[ValueType | None, ...]
    gives: ValueType | None
    # From the `Operations` and the operands' figures, or their texts. NaN is unknown, or a fault.
    formula: Callable[..., Figure]
    # From what each operand can come to, what the result can.
    bounds: Callable[..., Stretch]
    # From the `Language` and the operands in words.
    phrase: Callable[..., str]
    # Whether the last operand may be left out, and whether it may be repeated.
    last_is_optional: bool = False
    last_repeats: bool = False
    # The operands that are in the same unit as the result.
    same_unit: slice = _NONE
    # The binding of its phrase, and the least that its first and its other operands need to go unbracketed.
    binding: int = WORDS
    operand_bindings: tuple[int, int] = (WHOLE, WHOLE)

    def accepts(self, count: int) -> bool:
        size = len(self.takes)
        return count == size or (self.last_repeats if count > size else size - count == self.last_is_optional)


def _on_floats(formula: Callable[..., Num]) -> Callable[..., Figure]:
    return lambda ops, *operands: plain(formula(ops, *[operand[0] for operand in operands]))


def _within(low: float, high: float) -> Callable[..., Stretch]:
    return lambda *_: Stretch(low, high, whole=True)


def _any_whole(*_: Stretch) -> Stretch:
    return Stretch(whole=True)


def _any_number(*parts: Stretch) -> Stretch:
    return Stretch(continuous=any(part.continuous for part in parts))


def _whole_if_all_are(*parts: Stretch) -> Stretch:
    return _any_number(*parts)._replace(whole=all(part.whole for part in parts))


def _notation(
    name: str,
    takes: tuple[ValueType | None, ...],
    formula: Callable[..., Figure],
    bounds: Callable[..., Stretch],
) -> Function:
    """A function whose phrase is its call, as mathematics writes it in every language."""

    def phrase(_: Language, *operands: str) -> str:
        return f"{name}({', '.join(operands)})"

    return Function(takes, takes[0], formula, bounds, phrase, binding=WHOLE, operand_bindings=(WORDS, WORDS))


def _rough(name: str, operation: str) -> Function:
    formula = _on_floats(lambda ops, x: inexact(ops, getattr(ops, operation)(x)))
    return _notation(name, (NUMBER,), formula, _any_number)


def _extreme(name: str, sign: float) -> Function:
    formula = arithmetic.strict(partial(arithmetic.extreme, sign))
    return _notation(name, (None,), formula, hull)._replace(last_repeats=True, same_unit=_ALL)


def _rounding(formula: Callable[..., Figure], name_in: Callable[[Language], str]) -> Function:
    def phrase(language: Language, *operands: str) -> str:
        return f"{name_in(language)}({', '.join(operands)})"

    return _notation("", (NUMBER,), formula, _any_whole)._replace(phrase=phrase, same_unit=_FIRST)


def _part_of_date(
    formula: Callable[..., Num], bounds: Callable[..., Stretch], phrase: Callable[..., str]
) -> Function:
    return Function((DATE,), NUMBER, _on_floats(formula), bounds, phrase)


def _between_dates(formula: Callable[..., Num], phrase: Callable[..., str]) -> Function:
    return Function((DATE, DATE), NUMBER, _on_floats(formula), _any_whole, phrase)


# By the name that a file calls each by.
FUNCTIONS = {
    "abs": _notation("abs", (NUMBER,), arithmetic.absolute, _whole_if_all_are)._replace(same_unit=_FIRST),
    "min": _extreme("min", -1.0),
    "max": _extreme("max", 1.0),
    "round": _rounding(
        arithmetic.round_half_up, lambda language: language.word("function", "round")
    )._replace(
        takes=(NUMBER, NUMBER), last_is_optional=True, bounds=lambda _, *places: Stretch(whole=not places)
    ),
    "floor": _rounding(arithmetic.floor, lambda language: language.word("function", "floor")),
    "ceil": _rounding(arithmetic.ceil, lambda language: language.word("function", "ceil")),
    "sqrt": _rough("sqrt", "sqrt"),
    "exp": _rough("exp", "exp"),
    "ln": _rough("ln", "log"),
    "log10": _rough("log10", "log10"),
    "mod": _notation("mod", (NUMBER, NUMBER), arithmetic.mod, _whole_if_all_are)._replace(same_unit=_ALL),
    "years": _between_dates(
        dates.years_between,
        lambda language, a, b: language.say("the years from {start} to {end}", start=a, end=b),
    ),
    "months": _between_dates(
        dates.months_between,
        lambda language, a, b: language.say("the months from {start} to {end}", start=a, end=b),
    ),
    "weeks": _between_dates(
        dates.weeks_between,
        lambda language, a, b: language.say("the weeks from {start} to {end}", start=a, end=b),
    ),
    "days": _between_dates(
        dates.days_between,
        lambda language, a, b: language.say("the days from {start} to {end}", start=a, end=b),
    ),
    "date": Function(
        (NUMBER, NUMBER, NUMBER),
        DATE,
        _on_floats(dates.from_parts),
        _within(DATE.first, DATE.last),
        lambda language, y, m, d: language.say(
            "day {day} of month {month} of {year}", year=y, month=m, day=d
        ),
    ),
    "year": _part_of_date(
        dates.year, _any_whole, lambda language, d: language.say("the year of {date}", date=d)
    ),
    "month": _part_of_date(
        dates.month, _within(1, 12), lambda language, d: language.say("the month of {date}", date=d)
    ),
    "day": _part_of_date(
        dates.day, _within(1, 31), lambda language, d: language.say("the day of the month of {date}", date=d)
    ),
    "weekday": _part_of_date(
        dates.weekday,
        _within(1, 7),
        lambda language, d: language.say("the day of the week of {date}", date=d),
    ),
    "length": Function(
        (TEXT,),
        NUMBER,
        lambda ops, text: plain(float(len(unicodedata.normalize("NFC", text).strip()))),
        _within(1, INF),
        lambda language, t: language.say("the number of characters in {text}", text=t),
    ),
    "minutes": Function(
        (TIME, TIME),
        NUMBER,
        _on_floats(lambda ops, start, end: end - start),
        _within(-TIME.last, TIME.last),
        lambda language, a, b: language.say("the minutes from {start} to {end}", start=a, end=b),
    ),
    "hour": Function(
        (TIME,),
        NUMBER,
        _on_floats(lambda ops, time: ops.floor(time / 60)),
        _within(0, 23),
        lambda language, t: language.say("the hour of {time}", time=t),
    ),
    "minute": Function(
        (TIME,),
        NUMBER,
        _on_floats(lambda ops, time: time % 60),
        _within(0, 59),
        lambda language, t: language.say("the minute of {time}", time=t),
    ),
}


def _sum_in_words(_: Language, first: str = "0", *terms: str) -> str:
    return " ".join([first, *(f"- {term[1:]}" if term.startswith("-") else f"+ {term}" for term in terms)])


def _infix(
    sign: str, formula: Callable[..., Figure], bounds: Callable[..., Stretch], binding: int
) -> Function:
    def phrase(_: Language, *operands: str) -> str:
        return f" {sign} ".join(operands)

    operands = (binding + (binding == POWER), binding + 1)
    return Function(
        (NUMBER, NUMBER), NUMBER, formula, bounds, phrase, binding=binding, operand_bindings=operands
    )


def _period(language: Language, unit: str, many: str) -> str:
    size = 1 if many == "1" else 2
    return {
        "days": language.plural("{many} day", "{many} days", size, many=many),
        "weeks": language.plural("{many} week", "{many} weeks", size, many=many),
        "months": language.plural("{many} month", "{many} months", size, many=many),
        "years": language.plural("{many} year", "{many} years", size, many=many),
    }[unit]


def _shifts(unit: str, later: Callable[..., Num], size: int) -> Iterator[tuple[str, Function]]:
    """`d + n days` and `d - n days`."""

    def shift(sign: str, step: int) -> Function:
        return Function(
            (DATE, NUMBER),
            DATE,
            _on_floats(partial(later, size=step)),
            _any_whole,
            lambda language, date, many: f"{date} {sign} {_period(language, unit, many)}",
            binding=SUM,
            operand_bindings=(SUM, POWER),
        )

    yield f"+ {unit}", shift("+", size)
    yield f"- {unit}", shift("-", -size)


# What the signs come to. `a - b` is the sum of a and the negative of b.
OPERATORS = {
    "+": _infix("+", total, summed, SUM)._replace(phrase=_sum_in_words, last_repeats=True, same_unit=_ALL),
    "negative": Function(
        (NUMBER,),
        NUMBER,
        lambda ops, x: signed(-1.0, x),
        lambda x: x._replace(low=-x.high, high=-x.low),
        lambda _, x: f"-{x}",
        same_unit=_FIRST,
        binding=PRODUCT,
        operand_bindings=(PRODUCT, PRODUCT),
    ),
    "*": _infix("×", multiply, _whole_if_all_are, PRODUCT)._replace(last_repeats=True),
    "/": _infix("/", divide, _any_number, PRODUCT),
    "^": _infix("^", arithmetic.strict(power), _any_number, POWER),
    **dict(_shifts("days", dates.days_later, 1)),
    **dict(_shifts("weeks", dates.days_later, 7)),
    **dict(_shifts("months", dates.months_later, 1)),
    **dict(_shifts("years", dates.months_later, 12)),
    # The part of an aggregate that falls to instances whose number is unknown.
    "uncounted": Function(
        (NUMBER,),
        NUMBER,
        lambda ops, count: plain(NAN),
        _any_number,
        lambda language, count: language.say("more, since {count} is unknown", count=count),
        binding=WHOLE,
    ),
}
DEFINITIONS = FUNCTIONS | OPERATORS


class TextTest(NamedTuple):
    # Of a text and a pattern, both without letter case and surrounding spaces.
    holds: Callable[[str, str], bool]
    # From the `Language`, and the two in words.
    phrase: Callable[[Language, str, str], str]
    denial: Callable[[Language, str, str], str]


# By the words that stand between the text and the pattern.
TEXT_TESTS = {
    "=": TextTest(
        operator.eq,
        lambda language, a, b: language.say("{subject} is {value}", subject=a, value=b),
        lambda language, a, b: language.say("{subject} is not {value}", subject=a, value=b),
    ),
    "contains": TextTest(
        operator.contains,
        lambda language, a, b: language.say("{subject} contains {text}", subject=a, text=b),
        lambda language, a, b: language.say("{subject} does not contain {text}", subject=a, text=b),
    ),
    "starts with": TextTest(
        str.startswith,
        lambda language, a, b: language.say("{subject} starts with {text}", subject=a, text=b),
        lambda language, a, b: language.say("{subject} does not start with {text}", subject=a, text=b),
    ),
    "ends with": TextTest(
        str.endswith,
        lambda language, a, b: language.say("{subject} ends with {text}", subject=a, text=b),
        lambda language, a, b: language.say("{subject} does not end with {text}", subject=a, text=b),
    ),
}
WORDED_TESTS = [spelling for spelling in TEXT_TESTS if spelling != "="]


def text_matches(relation: str, text: str, pattern: str) -> bool:
    return TEXT_TESTS[relation].holds(comparable(text), comparable(pattern))


def work_out(ops: Operations, function: str, *operands: Figure | str) -> Figure:
    value, rest, error = DEFINITIONS[function].formula(ops, *operands)
    # Adding 0.0 turns a negative zero into a plain one.
    return ops.where(ops.isfinite(value), value + 0.0, NAN), rest, error


def calculate(ops: Operations, function: str, *operands: Num) -> Num:
    """For a step whose result goes into no other."""
    return work_out(ops, function, *map(plain, operands))[0]
