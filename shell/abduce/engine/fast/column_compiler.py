"""Compiles methods for columns, and watches for the rows that may have a notice."""

from collections.abc import Callable, Container
from typing import Any, TypeAlias

import numpy as np

from abduce.engine.compiler import Amount, Compiler, Degree, apply
from abduce.engine.fast.answer_columns import TextColumn
from abduce.engine.method import Method, NoticeMask, RuleMethod
from abduce.engine.program import finder_of
from abduce.maths.columns import COLUMNS
from abduce.maths.operations import FLOATS, NAN, Mask, Num
from abduce.maths.short_decimals import shortcut
from abduce.model.beliefs import CONCLUDED, Belief, Quantity, State, exactly, quantity_of
from abduce.model.formulas import Atom, Call, Compare, Expression, TextMatch
from abduce.model.functions import DEFINITIONS, TEXT_TESTS
from abduce.model.model import Model
from abduce.model.types.text import comparable

# Where the state keeps the rows in which a calculation had all its numbers, and still gave none.
FAULTS = "°faults"
# The same for a number that the present step may give, as does a branch that few rows take.
_FAULTS_IN_RESULT = "°faults in result"
# Where it keeps the comparisons and the tests of texts that the present step has made.
RECENT = "°recent"

# A belief, and the cases that may have a notice about it.
Step: TypeAlias = Callable[[State], tuple[Belief, Mask]]


class WatchfulCompiler(Compiler):
    def apply(self, function: str, operands: list[Quantity]) -> Quantity:
        return apply(self.ops, function, operands)

    def compared(self, side: Expression) -> Amount:
        return self.amount(side, FAULTS)

    def amount(self, expression: Expression, faults: str = _FAULTS_IN_RESULT) -> Amount:
        if not (isinstance(expression, Call) and expression.is_of_amounts):
            return super().amount(expression)
        ops, function = self.ops, expression.function
        parts = [self.amount(operand, faults) for operand in expression.operands]

        def amount(state: State) -> Quantity:
            operands = [part(state) for part in parts]
            result = self.apply(function, operands)
            if ops.any(faulty := ops.isnan(result.value)):
                for operand in operands:
                    faulty = faulty & ops.isfinite(operand.value)
                state[faults] = state.get(faults, False) | faulty
            return result

        return amount


class ColumnCompiler(WatchfulCompiler):
    has_slow_logarithms = True

    def __init__(self, model: Model, weightless: Container[str] = ()) -> None:
        super().__init__(model, COLUMNS)
        self.weightless = weightless
        self._atoms: dict[Atom, Degree] = {}

    def apply(self, function: str, operands: list[Quantity]) -> Quantity:
        has_no_range = all(each.low is each.value is each.high for each in operands)
        figure = shortcut(function, [each.figure for each in operands]) if has_no_range else None
        if figure is None:
            return super().apply(function, operands)
        return quantity_of(COLUMNS, figure, COLUMNS.least(each.cf for each in operands))

    def amount(self, expression: Expression, faults: str = _FAULTS_IN_RESULT) -> Amount:
        plainly = super().amount(expression, faults)
        if not isinstance(expression, Call) or expression.is_of_amounts:
            return plainly
        (key,), formula = self.keys_in(expression), DEFINITIONS[expression.function].formula

        def amount(state: State) -> Quantity:
            if not isinstance(column := state[key], TextColumn):
                return plainly(state)
            numbers = column.spread((formula(FLOATS, text)[0] for text in column.texts.distinct[0]), float)
            return exactly(COLUMNS, COLUMNS.where(column.is_known, numbers, NAN))

        return amount

    def atom(self, atom: Atom) -> Degree:
        """A verdict needs both an atom and its negation, and many rules may have the same one."""
        if not isinstance(atom, Compare | TextMatch):
            return super().atom(atom)
        if atom not in self._atoms:
            self._atoms[atom] = _remembered(self._atom(atom))
        return self._atoms[atom]

    def _atom(self, atom: Any) -> Degree:
        if atom.negated:
            degree = self.atom(atom.negation)
            return lambda state: 0.0 - degree(state)
        if isinstance(atom, TextMatch):
            return lambda state: _text_degrees(atom, state)
        return super().atom(atom)


# So many columns are about as many as fit in the processor's cache.
_MOST_RECENT = 32


def _remembered(degree: Degree) -> Degree:
    def remembered(state: State) -> Num:
        recent = state.setdefault(RECENT, {})
        if (found := recent.get(degree)) is None:
            if len(recent) > _MOST_RECENT:
                recent.clear()
            found = recent[degree] = degree(state)
        return found

    return remembered


def _text_degrees(match: TextMatch, state: State) -> Num:
    holds, subject = TEXT_TESTS[match.relation].holds, state[match.subject.variable]
    if isinstance(match.pattern, str) and isinstance(subject, TextColumn):
        held = subject.texts.passing(match.relation, match.pattern).take(subject.rows)
        return (2.0 * held - 1.0) * subject.is_known + 0.0
    sides = subject, match.pattern if isinstance(match.pattern, str) else state[match.pattern.variable]
    (texts, text_known), (patterns, pattern_known) = map(_comparable, sides)
    held = np.frompyfunc(holds, 2, 1)(texts, patterns)
    return (2.0 * np.asarray(held, bool) - 1.0) * (text_known & pattern_known) + 0.0


def _comparable(side: Any) -> tuple[Any, Mask]:
    """The text in each case, and whether it is known."""
    if isinstance(side, TextColumn):
        return side.spread(side.texts.comparable, object), side.is_known
    text = side if isinstance(side, str) else "".join(side.items or ())
    return np.array(comparable(text), object), isinstance(side, str) or side.is_known


def suspector(method: Method, compiler: Compiler) -> NoticeMask | None:
    own = method.notice_mask(compiler)
    is_held_back = method.holding_back(compiler) if isinstance(method, RuleMethod) else None
    if is_held_back is None:
        return own
    return lambda state, belief: is_held_back(state) | (own(state, belief) if own else False)


def step_for(method: Method, compiler: Compiler) -> Step:
    find, suspect = finder_of(method, compiler), suspector(method, compiler)

    def step(state: State) -> tuple[Belief, Mask]:
        belief: Any = find(state)
        suspects = suspect(state, belief) if suspect else False
        if (faulty := state.pop(_FAULTS_IN_RESULT, None)) is None:
            return belief, suspects
        if method.passes_on_faults:
            faulty = faulty & compiler.ops.isnan(belief.value) & (belief.origin == CONCLUDED)
        return belief, suspects | faulty

    return step
