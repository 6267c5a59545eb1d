"""What a constant means where it stands: a moment, a percentage, or a slip that looks like arithmetic."""

import re
from collections.abc import Iterable, Iterator

from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, form_of, is_reference, name_in, options_in, unit_in
from abduce.model.formulas import AMOUNT_AGGREGATES, Number
from abduce.model.functions import FUNCTIONS
from abduce.model.source import Place
from abduce.model.types.quantities import MomentType
from abduce.model.types.registry import MOMENTS
from abduce.wording.names import fold

_DAY, _YEAR = "(?:0[1-9]|[12][0-9]|3[01])", "(?:19|20)[0-9]{2}"
_DATE = re.compile(
    rf"(?:{_YEAR}([-/])[0-9]{{1,2}}\1[0-9]{{1,2}}|{_DAY}([-/]){_DAY}\2{_YEAR})"
    r"(?![\w.%])"
)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])")
_ADDING = ("PLUS", "MINUS")
# The parameters of shapes that are not on the variable's own scale.
_UNITLESS = {
    "bell": slice(2, 3),
    **dict.fromkeys(["points", "sigmoid", "sigmoid-difference", "sigmoid-product"], slice(1, None, 2)),
}


def type_of_literal(literal: Syntax) -> MomentType:
    return next(each for each in MOMENTS if each.literal.fullmatch(literal))


def moment(scope: Scope, syntax: Syntax, type_: MomentType) -> Number:
    if form_of(syntax) != "LITERAL" or type_of_literal(syntax) is not type_:
        raise scope.report(syntax, f"expected a {type_.noun} here", type_.how_to_write)
    try:
        return Number(type_.read_literal(syntax), type_)
    except ValueError as error:
        raise scope.report(syntax, f"`{syntax}` is not {error}") from None


def _found(scope: Scope, pattern: re.Pattern[str], number: Syntax) -> tuple[Place, str] | None:
    match = pattern.match(scope.source.text, number.start_pos or 0)
    return (Place(scope.source, *match.span()), match[0]) if match else None


def refuse_date(scope: Scope, number: Syntax) -> None:
    if found := _found(scope, _DATE, number):
        place, text = found
        hint = "Write it as year, month and day: 2024-04-06. For arithmetic, put spaces round the signs."
        raise scope.report(
            place, f"`{text}` is a date, but not in the form that a knowledge base takes", hint
        )


def refuse_thousands(scope: Scope, operands: list[Syntax]) -> None:
    """`min(pay, 1,500)` is the least of three. Only `min(pay,1,500)` looks as if that was meant."""
    text = scope.source.text
    for operand in operands:
        if form_of(operand) == "NUMBER" and (found := _found(scope, _THOUSANDS, operand)):
            place, digits = found
            is_set_apart = text[place.start - 1].isspace() or text.startswith(", ", place.end)
            # The parser has refused `1,000` already.
            if is_set_apart and ",0" not in digits:
                hint = f"Write `{digits.replace(',', '')}`, or put a space after each comma."
                raise scope.report(place, f"`{digits}` could be one number or several", hint)


def note_percent_units(scope: Scope, declarations: Iterable[Syntax]) -> None:
    scope.in_percent.update(_key(each.children[1]) for each in declarations if unit_in(each).strip() == "%")


def mark_points(scope: Scope, statement: Syntax) -> None:
    """Finds the percentages that stand beside a number in %, where `92%` is 92 and not 0.92.

    It looks ahead through the syntax, since the number in % may come after the percentage.
    """
    for is_assigned, numbers in _alike(statement) if scope.in_percent else ():
        literals = [each for each in numbers if form_of(each) == "NUMBER" and each.endswith("%")]
        references = list(filter(is_reference, numbers))
        if any(_key(each) in scope.in_percent for each in references):
            scope.points.update(map(scope.position, literals))
            scope.beside_percent += [(name_in(each), scope.place(each)) for each in references]
        elif is_assigned and literals:
            scope.fractions.add(_key(numbers[0]))


def refuse_fractions_beside_percent(scope: Scope) -> None:
    for name, place in scope.beside_percent:
        if fold(name) in scope.fractions and fold(name) not in scope.in_percent:
            message = (
                f"`{name}` holds a percentage as a fraction (92% as 0.92), but here it meets a number in %"
            )
            scope.report(place, message, f'Declare `{name}` with `unit "%"`, or write `{name} * 100`.')


def _key(reference: Syntax) -> str:
    return fold(name_in(reference))


def _alike(statement: Syntax) -> Iterator[tuple[bool, list[Syntax]]]:
    """Each group of numbers that must share a unit, and whether the first is assigned the others."""
    seen: set[int] = set()
    for tree in statement.iter_subtrees_topdown():
        match tree.data, tree.children:
            case "ask" | "infer" | "let", [_, name, type_or_formula, *_]:
                yield True, _carriers([name, type_or_formula, *_measured_options(tree)], seen)
            case ("assign", [subject, said, _]) | ("assert", [subject, _, said, _]):
                yield True, _carriers([subject, said], seen)
            case "is", [subject, _, claim]:
                yield False, _carriers([subject, claim], seen)
            case "comparison" | "between", operands:
                yield False, _carriers(operands, seen)
            case "arithmetic" | "call", _ if id(tree) not in seen:
                yield False, _carriers([tree], seen)


def _measured_options(declaration: Syntax) -> Iterator[Syntax]:
    for option in options_in(declaration):
        if option.data == "default":
            yield option.children[0]
        elif option.data == "term":
            _, shape, *parameters = option.children
            del parameters[_UNITLESS.get(fold(shape), slice(0))]
            yield from parameters


def _carriers(syntaxes: list[Syntax], seen: set[int]) -> list[Syntax]:
    """The names and numbers whose unit the whole has too, from left to right."""
    found, pending = [], syntaxes[::-1]
    while pending:
        if (syntax := pending.pop()) is None:
            continue
        if is_reference(syntax) or form_of(syntax) == "NUMBER":
            found.append(syntax)
        else:
            seen.add(id(syntax))
            pending += reversed(_parts_in_same_unit(syntax))
    return found


def _parts_in_same_unit(syntax: Syntax) -> list[Syntax]:
    match form_of(syntax), getattr(syntax, "children", []):
        case "group" | "negative" | "signed" | "number", parts:
            return list(parts)
        case "hedged" | "among" | "values", parts:
            # A name here is a value or a term, even if a variable has it too.
            return [part for part in parts if not is_reference(part)]
        case "arithmetic", row:
            adds = [True, *(operator.type in _ADDING for operator in row[1::2]), True]
            return [operand for index, operand in enumerate(row[::2]) if adds[index] and adds[index + 1]]
        case "call", [function, *operands] if fold(function) in FUNCTIONS:
            return operands[FUNCTIONS[fold(function)].same_unit]
        case "conditional", [_, *branches]:
            return branches
        case "aggregate", [function, _, _, part] if fold(function) in AMOUNT_AGGREGATES:
            return [part]
    return []
