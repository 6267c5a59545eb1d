"""Numbers that are not known yet. Calculating with one records a step, unless its result can be foreseen.

Every shortcut here gives the very same float as the step that it saves.
"""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

from abduce.maths.operations import INF, Mask, Num

# Each step is a template of Python, with a place for each operand.
WHERE, NOT = "({1} if {0} else {2})", "(not {0})"
LESS, AT_MOST, EQUAL = "({0} < {1})", "({0} <= {1})", "({0} == {1})"
MINIMUM, MAXIMUM = "({0} if {0} < {1} else {1})", "({0} if {0} > {1} else {1})"
ADD, SUBTRACT, MULTIPLY, DIVIDE = "({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} / {1})"
_FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    ADD: operator.add,
    SUBTRACT: operator.sub,
    MULTIPLY: operator.mul,
    DIVIDE: operator.truediv,
    LESS: operator.lt,
    AT_MOST: operator.le,
    EQUAL: operator.eq,
}
# A step on a choice between no more than this many constants is done to each of them at once.
_MOST_CHOICES = 9


class Untraceable(Exception):
    """The formula did something that needs the number itself."""


class Undecided(Untraceable):
    def __init__(self, mask: "Symbol") -> None:
        self.mask = mask


class Extent(NamedTuple):
    """What is known of a value beforehand."""

    kind: type = float
    low: float = -INF
    high: float = INF
    may_be_nan: bool = True


NUMBER, TRUTH, THING = Extent(), Extent(bool, 0, 1, False), Extent(object)


def extent_of(value: Any) -> Extent:
    if type(value) is Symbol:
        return value.extent
    if not isinstance(value, int | float):
        return THING
    return Extent(type(value), value, value, False) if value == value else Extent(float, INF, -INF)


def either(first: Extent, second: Extent) -> Extent:
    kind = first.kind if first.kind is second.kind else object
    return Extent(
        kind, min(first.low, second.low), max(first.high, second.high), first.may_be_nan or second.may_be_nan
    )


def _arithmetic(template: str, reflected: bool = False) -> Callable[["Symbol", Num], Num]:
    if reflected:
        return lambda self, other: self.trace.arithmetic(template, other, self)
    return lambda self, other: self.trace.arithmetic(template, self, other)


class Symbol:
    __slots__ = ("choices", "extent", "operands", "serial", "siblings", "template", "trace")

    def __init__(self, trace: "Trace", template: str, operands: tuple[Any, ...], extent: Extent) -> None:
        self.trace, self.template, self.operands, self.extent = trace, template, operands, extent
        self.serial = len(trace.steps)
        # How many constants it chooses between, if that is all it does.
        self.choices = 0
        # All that one `if` statement sets, if this is one of those.
        self.siblings: list[Symbol] | None = None
        trace.steps.append(self)
        if self.serial > trace.most_steps:
            raise Untraceable("too many steps")

    __add__, __radd__ = _arithmetic(ADD), _arithmetic(ADD, reflected=True)
    __sub__, __rsub__ = _arithmetic(SUBTRACT), _arithmetic(SUBTRACT, reflected=True)
    __mul__, __rmul__ = _arithmetic(MULTIPLY), _arithmetic(MULTIPLY, reflected=True)
    __truediv__, __rtruediv__ = _arithmetic(DIVIDE), _arithmetic(DIVIDE, reflected=True)

    def __neg__(self) -> Num:
        return self * -1.0 if self.extent.kind is float else self * -1

    def __abs__(self) -> Num:
        kind, low, high, may_be_nan = self.extent
        extent = Extent(kind, max(0, low, -high), max(-low, high), may_be_nan)
        return self if low > 0 else self.trace.call(abs, self, extent=extent)

    def __round__(self, digits: int | None = None) -> Num:
        return self.trace.call(round, self, digits, extent=THING)

    def __pow__(self, exponent: Num) -> Num:
        return self.trace.step("({0} ** {1})", (self, exponent))

    def __mod__(self, divisor: Num) -> Num:
        return self.trace.step("({0} % {1})", (self, divisor), self.extent._replace(low=-INF, high=INF))

    def __lt__(self, other: Num) -> Mask:
        return self.trace.compare(LESS, self, other)

    def __le__(self, other: Num) -> Mask:
        return self.trace.compare(AT_MOST, self, other)

    def __gt__(self, other: Num) -> Mask:
        return self.trace.compare(LESS, other, self)

    def __ge__(self, other: Num) -> Mask:
        return self.trace.compare(AT_MOST, other, self)

    def __eq__(self, other: object) -> Mask:
        return self.trace.compare(EQUAL, self, other)

    def __ne__(self, other: object) -> Mask:
        return self.trace.negate(self == other)

    def __and__(self, other: Mask) -> Mask:
        if self.extent.kind is bool and extent_of(other).kind is bool:
            return self.trace.where(self, other, False)
        return self.trace.step("({0} & {1})", (self, other), Extent(int, may_be_nan=False))

    def __or__(self, other: Mask) -> Mask:
        if self.extent.kind is bool and extent_of(other).kind is bool:
            return self.trace.where(self, True, other)
        return self.trace.step("({0} | {1})", (self, other), Extent(int, may_be_nan=False))

    def __xor__(self, other: Mask) -> Mask:
        if self.extent.kind is bool and extent_of(other).kind is bool:
            return self.trace.where(self, self.trace.negate(other), other)
        raise Untraceable("only masks have ^")

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __bool__(self) -> bool:
        if type(truth := self.trace.truth(self)) is Symbol:
            raise Undecided(truth)
        return bool(truth)

    def __index__(self) -> int:
        kind, low, high, _ = self.extent
        if kind not in (int, bool) or not high - low < _MOST_CHOICES:
            self._refuse()
        return next((each for each in range(int(low), int(high)) if self == each), int(high))

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise Untraceable("the value is not known yet")

    __float__ = __hash__ = __str__ = __repr__ = __format__ = __array__ = _refuse
    __array_ufunc__ = None


def _identity(value: Any) -> object:
    """Equal only for values that are interchangeable, which 0.0, -0.0 and False are not."""
    if type(value) is Symbol:
        return value.serial
    return repr(value) if isinstance(value, int | float) else (id(value),)


def _choices(value: Any) -> int:
    return value.choices if type(value) is Symbol else 1


class Trace:
    """The steps so far, each after its operands. No step is recorded twice."""

    def __init__(self) -> None:
        self.steps: list[Symbol] = []
        self.most_steps: float = INF
        self._recorded: dict[tuple[object, ...], Symbol] = {}
        # The masks that are known in the branch that is being traced.
        self._facts: dict[int, bool] = {}

    def step(self, template: str, operands: tuple[Any, ...], extent: Extent = NUMBER) -> Any:
        key = (template, *map(_identity, operands))
        if (symbol := self._recorded.get(key)) is None:
            symbol = self._recorded[key] = Symbol(self, template, operands, extent)
        return self._facts.get(symbol.serial, symbol)

    def call(self, function: Callable[..., Any], *arguments: Any, extent: Extent = NUMBER) -> Any:
        return self.step(f"{{0}}({places(len(arguments), 1)})", (function, *arguments), extent)

    def known(self, value: Any) -> Any:
        """The value, as far as the branch that is being traced settles it."""
        while type(value) is Symbol and self._facts:
            if value.serial in self._facts:
                return self._facts[value.serial]
            if value.template is NOT:
                return (
                    value
                    if (part := self.known(value.operands[0])) is value.operands[0]
                    else self.negate(part)
                )
            if value.template is not WHERE or value.siblings or value.operands[0].serial not in self._facts:
                break
            value = value.operands[1 if self._facts[value.operands[0].serial] else 2]
        return value

    def learn(self, mask: Mask, truth: bool) -> int:
        """Takes a mask as known, and gives how many were known before."""
        size, pending = len(self._facts), [(mask, truth)]
        while pending:
            part, is_true = pending.pop()
            if type(part) is Symbol and part.serial not in self._facts:
                self._facts[part.serial] = is_true
                if part.template is NOT:
                    pending.append((part.operands[0], not is_true))
                elif part.template is WHERE and len(self._facts) < size + 32:
                    test, then, otherwise = part.operands
                    if otherwise is (not is_true):
                        pending += (test, True), (then, is_true)
                    elif then is (not is_true):
                        pending += (test, False), (otherwise, is_true)
        return size

    def forget(self, kept: int) -> None:
        while len(self._facts) > kept:
            self._facts.popitem()

    @contextmanager
    def assuming(self, mask: Symbol, truth: bool) -> Iterator[None]:
        kept = self.learn(mask, truth)
        try:
            yield
        finally:
            self.forget(kept)

    def truth(self, value: Any) -> Mask:
        if type(value := self.known(value)) is not Symbol:
            return bool(value)
        if value.extent.kind is object:
            return self.step("(not not {0})", (value,), TRUTH)
        return value if value.extent.kind is bool else value != 0

    def negate(self, mask: Mask) -> Mask:
        if type(mask := self.truth(mask)) is not Symbol:
            return not mask
        return mask.operands[0] if mask.template is NOT else self.step(NOT, (mask,), TRUTH)

    def where(self, mask: Mask, then: Any, otherwise: Any) -> Any:
        if type(mask := self.truth(mask)) is not Symbol:
            return self.known(then if mask else otherwise)
        if mask.template is NOT:
            mask, then, otherwise = mask.operands[0], otherwise, then
        self._facts[mask.serial] = True
        then = self.known(then)
        self._facts[mask.serial] = False
        otherwise = self.known(otherwise)
        del self._facts[mask.serial]
        if _identity(then) == _identity(otherwise):
            return then
        if type(then) is bool and type(otherwise) is bool:
            return mask if then else self.negate(mask)
        if type(then) is Symbol and then.template is NOT and type(otherwise) is bool:
            # So that a mask and its opposite are seen to be such.
            return self.negate(self.where(mask, then.operands[0], not otherwise))
        chosen = self.step(WHERE, (mask, then, otherwise), either(extent_of(then), extent_of(otherwise)))
        if type(chosen) is Symbol and _choices(then) and _choices(otherwise):
            chosen.choices = _choices(then) + _choices(otherwise)
        return chosen

    def _as_number(self, value: Any) -> Any:
        value = self.known(value)
        if type(value) is Symbol:
            return self.where(value, 1, 0) if value.extent.kind is bool else value
        return int(value) if type(value) is bool else value

    def on_each_choice(self, function: Callable[[Num, Num], Num], a: Num, b: Num) -> Num:
        """The function's result if the operands only choose between a few constants, and otherwise None."""
        if not 0 < _choices(a) * _choices(b) <= _MOST_CHOICES:
            return None
        if type(a) is not Symbol and type(b) is not Symbol:
            try:
                return function(a, b)
            except (ArithmeticError, ValueError):
                raise Untraceable("no case would come to this choice") from None
        mask, results = (a if type(a) is Symbol else b).operands[0], []
        for truth in True, False:
            with self.assuming(mask, truth):
                results.append(self.on_each_choice(function, self.known(a), self.known(b)))
        return self.where(mask, *results)

    def arithmetic(self, template: str, a: Num, b: Num) -> Num:
        a, b, function = self._as_number(a), self._as_number(b), _FUNCTIONS[template]
        if (result := self.on_each_choice(function, a, b)) is not None:
            return result
        if template in (ADD, MULTIPLY) and type(a) is not Symbol:
            a, b = b, a
        first, second = extent_of(a), extent_of(b)
        kinds = first.kind, second.kind
        kind = float if template is DIVIDE or float in kinds else object if object in kinds else int
        if type(b) is not Symbol and kind is first.kind and _leaves_alone(template, a, b):
            return a
        if first.kind is float and type(b) is int:
            b = float(b)
        if template is DIVIDE and second.low <= 0 <= second.high:
            return self.step(template, (a, b))
        # Rounding never reverses an order, so the ends of the result are the results of the ends.
        ends = [function(x, y) for x in first[1:3] for y in second[1:3]]
        if not math.isfinite(sum(ends)):
            return self.step(template, (a, b), Extent(kind, may_be_nan=kind is not int))
        extent = Extent(kind, min(ends), max(ends), first.may_be_nan or second.may_be_nan)
        return self.step(template, (a, b), extent)

    def compare(self, template: str, a: Num, b: Num) -> Mask:
        a, b = self._as_number(a), self._as_number(b)
        if (result := self.on_each_choice(_FUNCTIONS[template], a, b)) is not None:
            return result
        first, second = extent_of(a), extent_of(b)
        if first.kind is object or second.kind is object:
            return self.step(template, (a, b), TRUTH)
        if first.kind is float and type(b) is int:
            b = float(b)
        elif second.kind is float and type(a) is int:
            a = float(a)
        is_ordered = not (first.may_be_nan or second.may_be_nan)
        if template is EQUAL:
            if first.high < second.low or second.high < first.low:
                return False
            return (a is b and is_ordered) or self.step(EQUAL, (a, b), TRUTH)
        if template is AT_MOST and is_ordered:
            return self.negate(self.compare(LESS, b, a))
        if first.low > second.high or (template is LESS and (first.low == second.high or a is b)):
            return False
        if is_ordered and first.high < second.low:
            return True
        if template is LESS and (result := self._less_by_parts(a, b)) is not None:
            return result
        return self.step(template, (a, b), TRUTH)

    def _less_by_parts(self, a: Num, b: Num) -> Mask:
        """The lowest of two is above a threshold if both are. The test can then stop at the first."""
        if type(a) is Symbol and type(b) is Symbol:
            return None
        is_above = type(b) is Symbol
        symbol = b if is_above else a
        if symbol.template not in (MINIMUM, MAXIMUM) or self._is_long_chain(symbol):
            return None
        if any(extent_of(part).may_be_nan for part in symbol.operands):
            return None
        x, y = ((a < part if is_above else part < b) for part in symbol.operands)
        return x & y if (symbol.template is MINIMUM) == is_above else x | y

    @staticmethod
    def _is_long_chain(symbol: Any) -> bool:
        for _ in range(16):
            if type(symbol) is not Symbol or symbol.template not in (MINIMUM, MAXIMUM):
                return False
            symbol = symbol.operands[type(symbol.operands[0]) is not Symbol]
        return True


def _leaves_alone(template: str, a: Symbol, constant: float) -> bool:
    if template in (MULTIPLY, DIVIDE):
        return constant == 1
    if constant != 0:
        return False
    # Adding 0 changes only a negative zero.
    has_no_negative_zero = a.extent.kind is int or a.extent.low > 0 or a.extent.high < 0
    return has_no_negative_zero or (template is SUBTRACT and math.copysign(1, constant) > 0)


def places(count: int, first: int = 0) -> str:
    """A template's places for a list of operands."""
    return "".join(f"{{{index}}}, " for index in range(first, first + count))
