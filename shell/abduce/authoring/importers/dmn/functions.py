"""The built-in functions of FEEL that have an exact counterpart."""

from collections.abc import Callable
from functools import partial, reduce
from inspect import signature

from abduce.authoring.importers.dmn.dates import date_in, duration_in
from abduce.authoring.importers.dmn.document import Refused
from abduce.authoring.importers.dmn.nulls import is_true
from abduce.authoring.importers.dmn.terms import (
    NULL,
    Level,
    Term,
    alike,
    function,
    kind_of,
    negation,
    number,
    operation,
    typed,
)


def _numeric(name: str, *operands: Term) -> Term:
    return function(name, "number", *(typed(each, "number") for each in operands))


def _extreme(name: str, first: Term, *others: Term) -> Term:
    operands = alike([first, *others], "number")
    if (kind := kind_of(operands)) not in ("number", "date"):
        raise Refused(f"`{name}` of anything but numbers or dates cannot be imported")
    return function(name, kind, *operands) if others else operands[0]


def _sum(first: Term, *others: Term) -> Term:
    return reduce(
        lambda total, each: operation(total, "+", typed(each, "number")), others, typed(first, "number")
    )


def _decimal(amount: Term, scale: Term) -> Term:
    """Halves go to the even neighbour, which is twice the rounded half."""
    if (rounded := _numeric("round", amount, scale)) is NULL:
        return NULL
    shift = (
        number(10.0**scale.constant)
        if isinstance(scale.constant, float) and abs(scale.constant) < 20
        else operation(number(10), "^", scale)
    )
    fraction = function("mod", "number", operation(amount, "*", shift), number(1))
    even = function("round", "number", operation(amount, "/", number(2)), scale)
    return Term(
        "number", f"(if {fraction.text} = 0.5 then 2 * {even.text} else {rounded.text})", operands=(rounded,)
    )


def _has_remainder(remainder: int, amount: Term) -> Term:
    rest = _numeric("mod", amount, number(2))
    return (
        rest
        if rest is NULL
        else Term("boolean", f"{rest.text} = {remainder}", Level.COMPARISON, operands=(rest,))
    )


def _search(relation: str, text: Term, part: Term) -> Term:
    text, part = typed(text, "string"), typed(part, "string")
    if not (text.variable and text.variable.is_input and isinstance(part.constant, str)):
        raise Refused(f"`{relation}` can be imported only of an input and a string in quotes")
    if part.constant != part.constant.strip() or not part.constant:
        raise Refused(f"`{relation}` of a string that is empty or has a space at an end cannot be imported")
    text.variable.is_searched = True
    found = Term("boolean", f"{text.text} {relation} {part.text}", Level.COMPARISON, operands=(text,))
    # The empty string has no parts, where null gives null.
    return found if text.variable.may_be_null else is_true(found)


def _date(first: Term, *others: Term) -> Term:
    fields = [each.constant for each in (first, *others) if isinstance(each.constant, float)]
    if len(fields) == len(others) + 1 == 3:
        return date_in("{:04g}-{:02g}-{:02g}".format(*fields))
    if others or (first.kind == "string" and first.constant is None):
        raise Refused("a date that is made from calculated parts, or from text, cannot be imported")
    day = date_in(first.constant) if isinstance(first.constant, str) else typed(first, "date")
    return date_in(day.text) if day.time_of_day is not None else day


def _literal(read: Callable[[str], Term], name: str, text: Term) -> Term:
    if not isinstance(text.constant, str):
        raise Refused(f"`{name}` can be imported only of a string in quotes")
    return read(text.constant)


def _months_between(start: Term, end: Term) -> Term:
    return function("months", "months", typed(start, "date"), typed(end, "date"))


_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "abs": lambda amount: _numeric("abs", amount),
    "floor": lambda amount: _numeric("floor", amount),
    "ceiling": lambda amount: _numeric("ceil", amount),
    "sqrt": lambda amount: _numeric("sqrt", amount),
    "exp": lambda amount: _numeric("exp", amount),
    "log": lambda amount: _numeric("ln", amount),
    "modulo": lambda amount, divisor: _numeric("mod", amount, divisor),
    "round half up": lambda amount, scale: _numeric("round", amount, scale),
    "decimal": _decimal,
    "even": partial(_has_remainder, 0),
    "odd": partial(_has_remainder, 1),
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "sum": _sum,
    "mean": lambda first, *others: operation(_sum(first, *others), "/", number(1 + len(others))),
    "not": lambda condition: NULL if condition is NULL else negation(typed(condition, "boolean")),
    "contains": partial(_search, "contains"),
    "starts with": partial(_search, "starts with"),
    "date": _date,
    "date and time": partial(_literal, date_in, "date and time"),
    "duration": partial(_literal, duration_in, "duration"),
    "years and months duration": _months_between,
    "today": lambda: Term("date", "today"),
}
# These take a list in brackets as well as several arguments.
OF_LISTS = ("min", "max", "sum", "mean")


def built_in(name: str) -> Callable[[list[Term]], Term]:
    if name not in _FUNCTIONS:
        raise Refused(f"the function `{name}` cannot be imported")

    def call(arguments: list[Term]) -> Term:
        try:
            signature(_FUNCTIONS[name]).bind(*arguments)
        except TypeError:
            raise Refused(f"`{name}` cannot be imported with {len(arguments)} arguments") from None
        return _FUNCTIONS[name](*arguments)

    return call
