"""Checks `test` blocks."""

from abduce.errors import AnswerError
from abduce.language.conditions import ConditionReader, sequence_items
from abduce.language.declarations import number_answer, text_answer
from abduce.language.rules import conclusions_in, subject_of, variable_in
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, as_value, form_of, is_number, text_of, ungrouped
from abduce.maths.operations import FLOATS
from abduce.model.domains import Answer
from abduce.model.formulas import Call, Compare, Expression, Number
from abduce.model.functions import calculate
from abduce.model.tests import Expectation, Target, Test
from abduce.model.variables import Variable

_FEWEST_DECIMALS = 3


def test(scope: Scope, statement: Syntax) -> Test:
    keyword, name, *clauses = statement.children
    reader = ConditionReader(scope, paths=True)
    givens: dict[str, list[Syntax]] = {}
    variables: dict[str, Variable] = {}

    def gather(given: Syntax) -> None:
        variable_in(scope, given, "ask")
        variable, path = reader.resolve(subject_of(given))
        variables[path] = variable
        givens.setdefault(path, []).append(given)

    for clause in clauses:
        for given in clause.children[0].children if clause.data == "given" else ():
            scope.attempt(gather, given)
    answers = {path: scope.attempt(_answer, reader, variables[path], said) for path, said in givens.items()}
    expectations = [
        scope.attempt(_expectation, reader, clause) for clause in clauses if clause.data == "expect"
    ]
    if not expectations:
        scope.report(
            name, "this test expects nothing, so it cannot fail", "Add a line that starts with `expect`."
        )
    return Test(text_of(name), answers, tuple(filter(None, expectations)), scope.place(keyword))


def _answer(reader: ConditionReader, variable: Variable, givens: list[Syntax]) -> Answer | None:
    scope, first = reader.scope, givens[0]
    forms = [form_of(given.children[-2]) for given in givens]
    if len(givens) > 1 and (not variable.type.ranks_values or "knowledge" in forms):
        raise scope.report(givens[1], f"`{variable.name}` is given twice")
    if forms == ["knowledge"] and first.children[-2].children[0].type == "UNKNOWN" and not first.children[1]:
        return None
    if variable.type.is_series:
        if forms != ["sequence"]:
            raise scope.report(
                first, f"`{variable.name}` is a sequence", f"Write `{variable.name} = [a, b]`."
            )
        return Answer(items=sequence_items(scope, variable, first.children[-2]))
    if variable.type.is_text:
        return text_answer(scope, _stated(scope, variable, first), first.children[-1])
    if variable.type.is_moment:
        moment = _constant(scope, first, reader.expression(_stated(scope, variable, first), variable.type))
        return number_answer(scope, variable, first, moment, scope.cf(first.children[-1]))
    said = [conclusion for given in givens for conclusion in conclusions_in(reader, given, variable)]
    if variable.type.is_quantity:
        if said[0].expression:
            return number_answer(
                scope, variable, first, _constant(scope, first, said[0].expression), said[0].cf
            )
        if said[0].hedges or said[0].negated:
            raise scope.report(
                first, "a number is given as a number, or as one of its terms with nothing before it"
            )
        return number_answer(scope, variable, first, said[0].values[0], said[0].cf)
    try:
        return variable.type.answer_of(variable, [(value, each.cf) for each in said for value in each.values])
    except AnswerError as error:
        raise scope.report(givens[-1], str(error)) from None


def _stated(scope: Scope, variable: Variable, given: Syntax) -> Syntax:
    """What follows the `=` or the `is`."""
    said = given.children[-2]
    if given.data == "assign":
        return said
    if given.data == "assert" and not given.children[1] and said.data == "hedged" and len(said.children) == 1:
        return said.children[0]
    raise scope.report(
        given,
        f"`{variable.name}` is a {variable.type.noun}",
        f"Write `{variable.name} = {variable.type.example}`.",
    )


def _constant(scope: Scope, syntax: Syntax, expression: Expression) -> float:
    if isinstance(expression, Number):
        return expression.value
    if not isinstance(expression, Call):
        raise scope.report(
            syntax, "`given` takes a plain number or date, not one that is worked out from variables"
        )
    operands = [_constant(scope, syntax, operand) for operand in expression.operands]
    return float(calculate(FLOATS, expression.function, *operands))


def _expectation(reader: ConditionReader, clause: Syntax) -> Expectation:
    scope, (_, syntax, degree) = reader.scope, clause.children
    condition, number = reader.condition(syntax), None
    if isinstance(condition, Compare) and condition.relation == "=" and not condition.negated:
        right = ungrouped(syntax).children[-1]
        value = right.children[-1] if form_of(right) in ("hedged", "among") else as_value(right)
        if value is not None and form_of(value) != "values" and is_number(value):
            number = _target(scope, scope.number(value), value)
    cf = None if degree is None else _target(scope, scope.cf(degree), degree)
    return Expectation(condition, cf, number, scope.place(clause))


def _target(scope: Scope, value: float, number: Syntax) -> Target:
    if form_of(number) == "fraction":
        return Target(value, _FEWEST_DECIMALS)
    digits, percent, _ = scope.digits(number).lower().partition("%")
    mantissa, scientific, _ = digits.partition("e")
    if scientific:
        return Target(value, len(mantissa.replace(".", "").lstrip("-0")), significant=True)
    return Target(value, max(_FEWEST_DECIMALS, len(mantissa.partition(".")[2]) + 2 * len(percent)))
