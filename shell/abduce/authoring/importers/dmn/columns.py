"""The input columns of a decision table, as the condition columns of a `decide`."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from abduce.authoring.importers.dmn.document import Refused, name_of
from abduce.authoring.importers.dmn.draft import cell, is_free_text
from abduce.authoring.importers.dmn.expressions import Bounds, Scope
from abduce.authoring.importers.dmn.feel import Feel, Syntax, name_in, parts
from abduce.authoring.importers.dmn.nulls import given, is_true
from abduce.authoring.importers.dmn.terms import TRUE, Level, Term, disjunction, negation


class Conditions:
    """A test that no cell can hold becomes a `let`, with a column of its own."""

    def __init__(self, scope: Scope, feel: Feel) -> None:
        self._scope, self._feel = scope, feel
        # By header, and then by the position of the row.
        self.cells: dict[str, dict[int, str]] = defaultdict(dict)
        self.impossible: set[int] = set()
        self._lets: dict[str, str] = {}
        self._headers: dict[Element, str] = {}

    def add(self, column: Element, tested: Term | None, row: int, text: str) -> None:
        if text in ("", "-"):
            return
        alias = column.get("inputVariable") or "cellInput"
        condition, written = read_tests(self._scope, self._feel.tests(text), tested, alias)
        own = tested and tested.variable and (tested.variable.label or tested.text)
        presence = f"{own or self._title(column, 'input')} has a value"
        if tested and written and condition.constant is None and _can_head(tested):
            self.cells[self._header(column, tested)][row] = written
            self._add_flag(row, given(tested), presence)
        else:
            is_presence = text in ("null", "not(null)")
            self._add_flag(
                row, is_true(condition), presence if is_presence else f"{self._title(column, '')} test"
            )

    def _header(self, column: Element, tested: Term) -> str:
        if column not in self._headers:
            if not tested.variable or tested.text in self.cells:
                tested = self._scope.draft.define(self._title(column, "input"), tested)
            self._headers[column] = tested.text
        return self._headers[column]

    def _add_flag(self, row: int, condition: Term, title: str) -> None:
        if condition.constant is not None:
            self.impossible.update([] if condition.constant else [row])
            return
        is_denied = condition.level is Level.NOT
        affirmed = negation(condition) if is_denied else condition
        if affirmed.text not in self._lets:
            is_named = affirmed.variable and not affirmed.variable.is_input
            self._lets[affirmed.text] = (
                affirmed if is_named else self._scope.draft.define(title, affirmed)
            ).text
        word = "no" if is_denied else "yes"
        if self.cells[self._lets[affirmed.text]].setdefault(row, word) != word:
            self.impossible.add(row)

    def _title(self, column: Element, role: str) -> str:
        return name_of(column, "label") or f"{self._scope.subject} {role}".strip()


def read_tests(scope: Scope, tests: list[Syntax], tested: Term | None, alias: str = "?") -> tuple[Term, str]:
    """The condition that a value passes one of the tests, and the cell that says so, if one can."""
    aliases, is_denied = ("?", alias), False
    scope = scope.with_names(dict.fromkeys(aliases, tested or Refused("the column tests nothing")))
    if len(tests) == 1 and tests[0].data == "call" and name_in(parts(tests[0])[0]) == "not":
        tests, is_denied = parts(tests[0])[1:], True
    conditions, simple = [], list[Bounds]()
    for test in tests:
        for bounds in scope.alternatives(test):
            relation, operand = bounds[0]
            is_formula = (
                test.data not in ("name", "bound", "list", "alternatives") or operand.constant is None
            )
            is_condition = operand.kind == "boolean" and relation == "=" and is_formula
            if is_condition and (tested is None or tested.kind != "boolean" or _mentions(test, aliases)):
                conditions.append(operand)
            elif tested is None:
                raise Refused("its column has no input expression, so nothing says what is tested")
            else:
                conditions.append(scope.meets(tested, bounds))
                simple.append(bounds)
    is_simple = (
        simple and len(simple) == len(conditions) and all(each.constant is None for each in conditions)
    )
    condition = negation(disjunction(conditions)) if is_denied else disjunction(conditions)
    if tested and given(tested) != TRUE:
        # Null may pass these, and passes no cell.
        is_simple = is_simple and not is_denied and all(each[0][0] != "!=" for each in simple)
    return condition, _cell(simple, is_denied) if is_simple else ""


def _mentions(test: Syntax, names: tuple[str, ...]) -> bool:
    return any(name_in(each) in names for each in test.find_data("name"))


def _can_head(tested: Term) -> bool:
    if tested.cases and is_free_text(tested):
        return False
    return tested.constant is None and tested.kind not in ("days", "months", "null")


def _cell(alternatives: list[Bounds], is_denied: bool) -> str:
    """Empty if no cell can say this."""
    bounds = [bound for each in alternatives for bound in each]
    if any(operand.constant == "" or given(operand) != TRUE for _, operand in bounds):
        return ""
    (relation, first), *others = bounds
    if first.kind in ("string", "boolean"):
        if relation == "!=" and not others:
            bounds, is_denied = [("=", first)], not is_denied
        if any(relation != "=" or operand.constant is None for relation, operand in bounds):
            return ""
        if first.kind == "boolean":
            return "" if others else cell(negation(first) if is_denied else first)
        listed = ", ".join(cell(operand) for _, operand in bounds)
    else:
        listed = ", ".join(map(_range, alternatives))
    return f"not {listed}" if is_denied else listed


def _range(bounds: Bounds) -> str:
    match bounds:
        case [("=", Term(constant=constant) as only)] if constant is not None:
            return only.text
        case [(">=", low), ("<=", high)] if low.constant is not None and high.constant is not None:
            if low.constant <= high.constant:  # type: ignore[operator]
                return f"{low.text} to {high.text}"
    # In brackets, no word of a formula can be taken for the cell's own `and` or `to`.
    return " and ".join(f"{relation} {each.at(Level.SIGN)}" for relation, each in bounds)
