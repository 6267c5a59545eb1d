"""Whether an expression is a date or a number, and how to show what it comes to."""

from collections.abc import Callable

from abduce.maths.arithmetic import SHIFTS
from abduce.model.formulas import Aggregate, Call, Conditional, Day, Formula, Read
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.types.base import ValueType
from abduce.model.types.date import DATE, day_of
from abduce.model.types.number import NUMBER
from abduce.wording.figures import show_number


def yields_date(formula: Formula, is_a_date: Callable[[str], bool]) -> bool:
    """`is_a_date` judges a variable by its name."""
    match formula:
        case Read(name):
            return is_a_date(name)
        case Call("min" | "max", (first, *_)) | Aggregate("min" | "max", _, first) | Conditional(_, first):
            return yields_date(first, is_a_date)
        case Call(function):
            return function in SHIFTS
    return isinstance(formula, Day)


def is_date(model: Model, formula: Formula) -> bool:
    def is_a_date(name: str) -> bool:
        variable = model.variables.get(name) or model.variables.get(declared_name(name))
        return variable is not None and variable.type.is_date

    return yields_date(formula, is_a_date)


def type_of(model: Model, formula: Formula) -> ValueType:
    return DATE if is_date(model, formula) else NUMBER


def show_amount_of(model: Model, formula: Formula, number: float) -> str:
    """What an expression came to, with no unit."""
    language = model.language
    return language.date(day_of(number)) if is_date(model, formula) else language.figure(show_number(number))
