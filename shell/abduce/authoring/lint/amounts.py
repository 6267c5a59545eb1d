"""Numbers that are not what they seem: in another unit, a hundredth of what was meant, or out of range."""

import re
from collections.abc import Iterator

from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, finding, this
from abduce.authoring.lint.survey import Survey
from abduce.maths.arithmetic import within
from abduce.maths.operations import FLOATS
from abduce.model.formulas import (
    Aggregate,
    Call,
    Compare,
    Conditional,
    Expression,
    Formula,
    Number,
    Read,
    parts_of,
)
from abduce.model.ranges import NumberRange
from abduce.model.source import Place
from abduce.wording.figures import parse_number, write_number

_PERCENTAGE = re.compile(r"[0-9.]*[0-9]%")
_STATEMENT_END = re.compile(r"\n(?:\S|\s*\|)|\Z")


def _alike(formula: Formula) -> tuple[Expression, ...]:
    """The parts that must be in one unit."""
    match formula:
        case Compare(_, left, right) | Conditional(_, left, right):
            return left, right
        case Call(_, operands):
            return operands[formula.definition.same_unit]
        case Aggregate():
            return (formula.amount,)
    return ()


class _Units:
    def __init__(self, survey: Survey) -> None:
        self.in_points: set[str] = set()
        for variable in (method.variable for method in survey.methods if method.variable.type.is_quantity):
            formula, unit = variable.formula, variable.unit.strip()
            given = [formula, *(clause.then.expression for clause in survey.clauses.get(variable.name, ()))]
            if unit == "%" or (not unit and any(map(self.is_in_points, filter(None, given)))):
                self.in_points.add(variable.name)
        self._spellings = {
            (each.unit.strip(), other)
            for each in survey.model.variables.values()
            for other in each.unit_synonyms
        }

    def differ(self, first: str, second: str) -> bool:
        return first != second and self._spellings.isdisjoint([(first, second), (second, first)])

    def is_in_points(self, formula: Formula) -> bool:
        """Whether it goes up to about 100, as a mean of percentages does and their ratio does not."""
        match formula:
            case Read(name):
                return name in self.in_points
            case Call("*" | "/", (first, *others)):
                scales = [each for each in (first, *others) if not self.is_in_points(each)]
                is_divisor = formula.function == "/" and first in scales
                is_plain = all(isinstance(each, Number) and each.value not in (100, 0.01) for each in scales)
                return len(scales) == len(others) and is_plain and not is_divisor
        return any(map(self.is_in_points, _alike(formula)))


def check_units(survey: Survey, _: Examples) -> Iterator[Finding]:
    if not any(variable.unit for variable in survey.model.variables.values()):
        return
    units, seen = _Units(survey), set[int]()
    statements: list[tuple[Place, list[Formula | None]]] = [
        (rule.place, [*rule.conditions, *(then.expression for then in rule.conclusions)])
        for rule, _ in survey.rules()
    ]
    statements += [(each.place, [each.formula]) for each in survey.formulas()]
    for place, pending in statements:
        while pending:
            if (formula := pending.pop()) and id(formula) not in seen:
                seen.add(id(formula))
                pending += parts_of(formula)
                if len(parts := _alike(formula)) > 1:
                    yield from _mixed(survey, units, place, formula, parts)
                    yield from _lost_percent(survey, units, place, parts)


def _name(survey: Survey, part: Formula) -> str:
    is_subtracted = isinstance(part, Call) and part.function == "negative"
    return survey.logic.name(parts_of(part)[0] if is_subtracted else part)  # type: ignore[arg-type]


def _mixed(
    survey: Survey, units: _Units, place: Place, whole: Formula, parts: tuple[Expression, ...]
) -> Iterator[Finding]:
    measured = [(part, part.unit) for part in parts if part.unit]
    for other, unit in measured[1:]:
        if units.differ(measured[0][1], unit):
            verb = "added" if isinstance(whole, Call) and whole.function == "+" else "compared"
            verb = "alternatives" if isinstance(whole, Conditional) else verb
            first = f"{_name(survey, measured[0][0])} is in {measured[0][1]}"
            reason = f"{first} and {_name(survey, other)} is in {unit}, but they are {verb} here"
            yield finding("units", place, reason, "No unit is converted. Multiply one of them by the rate.")
            return


def _lost_percent(
    survey: Survey, units: _Units, place: Place, parts: tuple[Expression, ...]
) -> Iterator[Finding]:
    lost = [part for part in parts if units.is_in_points(part) and not part.unit]
    numbers = [abs(part.value) for part in parts if isinstance(part, Number)]
    if not (lost and numbers) or any(part.unit for part in parts):
        return
    text = place.source.text
    end = _STATEMENT_END.search(text, place.start)
    for written in _PERCENTAGE.findall(text, place.start, end.start() if end else len(text)):
        if written.count(".") < 2 and (fraction := parse_number(written)) in numbers:
            reason = f"`{written}` is {write_number(fraction)} here, because "
            reason += f"{_name(survey, lost[0])} has lost the unit %"
            fix = f'Write `{written[:-1]}`, or name the expression in a `let` with `unit "%"`.'
            yield finding("lost-percent", place, reason, fix)
            return


def check_ranges(survey: Survey, _: Examples) -> Iterator[Finding]:
    for variable, clauses in survey.concluded():
        if not variable.type.is_quantity or variable.combination.adds:
            continue
        subject, logic = variable.read(), survey.logic
        for rule, then in (clause[:2] for clause in clauses):
            number = then.expression.value if isinstance(then.expression, Number) else None
            if number is not None and not within(FLOATS, number, variable.low, variable.high, False):
                limits = logic.write_span(subject, NumberRange.closed(variable.low, variable.high))
                reason = f"{this(rule)} concludes `{variable.name}` = {logic.write(subject, number)}"
                reason += f", but its range is {limits}"
                yield finding("out-of-range", rule.place, reason, "Correct the number, or widen the range.")
