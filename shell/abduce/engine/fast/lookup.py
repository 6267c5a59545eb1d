"""Finds a belief through an index. If it leaves one rule that holds, or none, no premise is evaluated."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias

from abduce.engine.compiler import Compiler
from abduce.engine.method import Finder, Method, RuleMethod
from abduce.maths.operations import Num
from abduce.model.beliefs import Belief, Quantity, State
from abduce.model.formulas import Call, Expression, Number, Read, leaves
from abduce.model.rules import Conclusion

_Compile: TypeAlias = Callable[[Method, Compiler], Finder]


def pattern_of(then: Conclusion) -> tuple[Conclusion, list[float]]:
    """A formula with a slot in place of each of its numbers, which many rows of a table then share."""
    numbers: list[float] = []

    def with_slots(expression: Expression) -> Expression:
        if isinstance(expression, Number):
            numbers.append(expression.value)
            return Read(slot_key(len(numbers) - 1), expression.type)
        if not isinstance(expression, Call):
            return expression
        # These take far less work when their second operand is known.
        varying = 1 if expression.function in ("^", "round") else len(expression.operands)
        operands = *map(with_slots, expression.operands[:varying]), *expression.operands[varying:]
        return Call(expression.function, operands)

    if then.expression is None or not any(leaves(then.expression)):
        return then, []
    return replace(then, expression=with_slots(then.expression)), numbers


def slot_key(position: int) -> str:
    return f"°{position}"


def in_slots(numbers: Iterable[Num]) -> State:
    return {slot_key(at): Quantity(number, number, number, 1.0) for at, number in enumerate(numbers)}


class TableLookup:
    def __init__(self, method: RuleMethod, compiler: Compiler, finder_of: _Compile) -> None:
        self._method, self._compiler, self._finder_of = method, compiler, finder_of
        self._is_ordered = method.is_ordered
        self._by_every_rule = finder_of(method, compiler)
        # What each rule concludes by itself: the belief if that is a constant, and otherwise its finder.
        self.constants: dict[int | None, Belief] = {}
        self._finders: dict[int | None, Finder] = {None: self._by_every_rule}
        self._by_conclusion: dict[Conclusion | None, tuple[Finder, Belief | None]] = {}

    def find(self, state: State) -> Belief:
        if not (index := self._method.index_once_used()):
            return self._by_every_rule(state)
        number = index.deciding(index.cells_in(state), self._is_ordered)
        if number not in self._finders:
            self._prepare(number)
        return self.constants.get(number) or self._finders[number](state)

    def _prepare(self, number: int | None) -> None:
        assert number is not None
        then = self._method.clauses[number][1] if number >= 0 else None
        if (concluded := self._by_conclusion.get(then)) is None:
            find = self._finder_of(alone := self._method.with_only(then), self._compiler)
            concluded = self._by_conclusion[then] = find, None if alone.reads else find({})
        if concluded[1]:
            self.constants[number] = concluded[1]
        self._finders[number] = concluded[0]
