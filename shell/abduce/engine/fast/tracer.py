"""Runs a formula on symbols: numbers that are not known yet.

Calculating with one records a step, unless its result can be foreseen. Every such shortcut gives the very
same float as the step that it saves. As in a table, `any` says yes to whatever some case might need.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from functools import partial, reduce
from itertools import compress, count
from operator import is_not
from typing import Any, Literal, NamedTuple, NoReturn

from abduce.maths.operations import FLOATS, INF, NAN, Mask, Num, Operations, highest_by_pairs

# Each step is a template of Python, with a place for each operand.
WHERE, NOT = "({1} if {0} else {2})", "(not {0})"
LESS, AT_MOST, EQUAL = "({0} < {1})", "({0} <= {1})", "({0} == {1})"
MINIMUM, MAXIMUM = "({0} if {0} < {1} else {1})", "({0} if {0} > {1} else {1})"
ADD, SUBTRACT, MULTIPLY, DIVIDE = "({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} / {1})"
# Steps that are statements: the function's argument, and a test that it gives None unless it passes.
ARGUMENT, REQUIRE = "argument", "if not {0}: return"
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
_MOST_PATHS = 24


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

    def __init__(self, trace: "Tracer", template: str, operands: tuple[Any, ...], extent: Extent) -> None:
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


class Tracer:
    """The steps so far, each after its operands. No step is recorded twice."""

    def __init__(self) -> None:
        self.steps: list[Symbol] = []
        self.most_steps: float = INF
        self._recorded: dict[tuple[object, ...], Symbol] = {}
        # The masks that are known in the branch that is being traced.
        self._facts: dict[int, bool] = {}
        self.argument = Symbol(self, ARGUMENT, (), THING)
        # The steps to take whether or not the result needs them.
        self.checks: list[Symbol] = []
        self.ops = self._operations()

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

    def insist(self, step: Symbol) -> None:
        self.checks.append(step)

    def require(self, mask: Mask) -> Literal[True]:
        """The function gives None unless the mask is true, so every later step may count on it."""
        if (mask := self.truth(mask)) is not True:
            self.insist(Symbol(self, REQUIRE, (mask,), THING))
            self.learn(mask, True)
        return True

    @contextmanager
    def attempt(self, most_steps: float = INF) -> Iterator[None]:
        """Gives up on work that cannot be traced, and forgets what it was assuming. A bug is not caught."""
        self.most_steps, facts = len(self.steps) + most_steps, len(self._facts)
        try:
            yield
        except (Untraceable, RecursionError):
            pass
        except AttributeError as error:
            # A symbol may stand for a whole belief, whose fields are then not known yet.
            if type(error.obj) is not Symbol:
                raise
        except TypeError as error:
            # Python's way to say that one of its own functions needs the number itself.
            if Symbol.__name__ not in str(error):
                raise
        finally:
            self.most_steps = INF
            self.forget(facts)

    def _operations(self) -> Operations:
        """An operation with no treatment of its own here becomes a call to the one for floats."""
        calls = {each.name: partial(self._called, getattr(FLOATS, each.name)) for each in fields(FLOATS)}
        minimum, maximum = partial(self._extreme, MINIMUM), partial(self._extreme, MAXIMUM)
        return replace(
            Operations(**calls),
            minimum=minimum,
            maximum=maximum,
            least=partial(reduce, minimum),
            greatest=partial(reduce, maximum),
            highest=self._highest,
            where=self.where,
            any=lambda mask: self.truth(mask) is not False,
            when=self.when,
            negate=self.negate,
            isnan=lambda x: x != x,
            isfinite=lambda x: (x > -INF) & (x < INF),
            total=self._total,
            divide=self._divide,
            exp=partial(self._rising, FLOATS.exp, math.exp, -INF, 700.0),
            expm1=partial(self._rising, math.expm1, math.expm1, -INF, 0.0),
            log1p=partial(self._rising, math.log1p, math.log1p, math.nextafter(-1, 0), INF),
            copysign=self._copysign,
            decimal=self._decimal,
            amend=lambda number, mask, routine, numbers: self.where(
                mask, self.call(routine, self.built(numbers)), number
            ),
            aside=lambda formula, *numbers: self._called(formula, FLOATS, *numbers),
            rework=self._rework,
        )

    def _rework(
        self, found: Sequence[Num], mask: Mask, formula: Callable[..., Sequence[Num]], numbers: Sequence[Num]
    ) -> Any:
        if (mask := self.truth(mask)) is False:
            return found
        if type(parts := self._called(formula, FLOATS, *numbers)) is Symbol:
            # The parts are wanted in different branches, which would lift the call out of this one.
            whole = self.where(mask, parts, None)
            parts = [self.step("{0}[{1}]", (whole, at)) for at in range(len(found))]
        return tuple(map(partial(self.where, mask), parts, found))

    def _called(self, function: Callable[..., Any], *arguments: Any) -> Any:
        built = list(map(self.built, arguments))
        return self.call(function, *built) if _has_symbol(built) else function(*arguments)

    def built(self, value: Any) -> Any:
        """One symbol for a collection or a record with symbols in it. Anything else stays as it is."""
        if type(value) is Symbol:
            return self.known(value)
        if isinstance(value, dict):
            parts = [self.built(part) for pair in value.items() for part in pair]
            pairs = "".join(f"{{{at}}}: {{{at + 1}}}, " for at in range(0, len(parts), 2))
            # Made afresh for each case, since whoever gets it may change it.
            return Symbol(self, f"{{{{{pairs}}}}}", tuple(parts), THING)
        if isinstance(value, list | tuple):
            parts = list(map(self.built, value))
            if isinstance(value, tuple) and not _has_symbol(parts):
                return value
            brackets = "[]" if isinstance(value, list) else "()"
            items = self.step(places(len(parts)).join(brackets), tuple(parts), THING)
            is_named = type(value) not in (list, tuple)
            return self.call(tuple.__new__, type(value), items, extent=THING) if is_named else items
        if is_dataclass(value) and not isinstance(value, type) and not value.__dataclass_params__.frozen:  # type: ignore[attr-defined]
            parts = [self.built(getattr(value, each.name)) for each in fields(value)]
            return self.call(type(value), *parts, extent=THING) if _has_symbol(parts) else value
        return value

    def on_every_path(self, work: Callable[[], Any]) -> Any:
        """Traces code that branches on symbols, by running it once for each way through it."""
        paths = count()

        def follow() -> Any:
            try:
                return self.built(work())
            except Undecided as fork:
                mask, results = fork.mask, []
            if next(paths) > _MOST_PATHS:
                raise Untraceable("too many paths")
            for truth in True, False:
                with self.assuming(mask, truth):
                    results.append(follow())
            return self.where(mask, *results)

        return follow()

    def when(self, mask: Mask, tally: list[Num]) -> Iterator[None]:
        if type(mask := self.truth(mask)) is not Symbol:
            yield from FLOATS.when(mask, tally)
            return
        before = tally.copy()
        # Not undone by a `with`, which would come too late if the loop were abandoned.
        facts = self.learn(mask, True)
        yield None
        self.forget(facts)
        siblings: list[Symbol] = []
        before += [0.0] * (len(tally) - len(before))
        for at in list(compress(count(), map(is_not, tally, before))):
            tally[at] = self._set_if(mask, tally[at], before[at], siblings)

    def _set_if(self, mask: Symbol, new: Num, old: Num, siblings: list[Symbol]) -> Num:
        if not _has_symbol((new, old)) and repr(new) == repr(old):
            return old
        symbol = Symbol(self, WHERE, (mask, new, old), either(extent_of(new), extent_of(old)))
        symbol.siblings = siblings
        siblings.append(symbol)
        return symbol

    def _extreme(self, template: str, a: Num, b: Num) -> Num:
        a, b = self.known(a), self.known(b)
        is_minimum = template is MINIMUM
        if (
            result := self.on_each_choice(FLOATS.minimum if is_minimum else FLOATS.maximum, a, b)
        ) is not None:
            return result
        first, second = extent_of(a), extent_of(b)
        lower, upper = (first, second) if is_minimum else (second, first)
        if a is b or lower.low >= upper.high:
            return b
        # Where they meet it makes no difference which is taken, except between 0.0 and -0.0.
        is_apart = lower.high < upper.low or lower.high == upper.low != 0
        if is_apart and first.kind is second.kind and not (first.may_be_nan or second.may_be_nan):
            return a
        pick = min if is_minimum else max
        ends = either(first, second) if first.may_be_nan else first
        low, high = pick(ends.low, second.low), pick(ends.high, second.high)
        return self.step(template, (a, b), Extent(either(first, second).kind, low, high, second.may_be_nan))

    def _highest(self, numbers: Sequence[Num], rank: int) -> Num:
        if min(rank, len(numbers) + 1 - rank) <= 2 or not _has_symbol(numbers):
            return highest_by_pairs(self.ops, numbers, rank)
        return self.call(
            FLOATS.highest, self.built(numbers), rank, extent=reduce(either, map(extent_of, numbers))
        )

    def _total(self, terms: Sequence[Num]) -> Num:
        if not _has_symbol(terms):
            return FLOATS.total(terms)
        extents = list(map(extent_of, terms))
        low, high = sum(min(0, each.low) for each in extents), sum(max(0, each.high) for each in extents)
        if not high - low < 1e300:
            return self.call(FLOATS.total, self.built(tuple(terms)))
        if len(terms) <= 2:
            # One addition is rounded only once.
            return sum(terms, 0.0)
        extent = Extent(float, 2 * low, 2 * high, any(each.may_be_nan for each in extents))
        return self.call(math.fsum, self.built(tuple(terms)), extent=extent)

    def _divide(self, a: Num, b: Num) -> Num:
        if type(b := self.known(b)) is not Symbol:
            return a / b if b else NAN
        return self.where(b == 0.0, NAN, self.step("({0} / {1})", (a, b)))

    def _rising(
        self, safe: Callable[[float], float], bare: Callable[[float], float], low: float, high: float, x: Num
    ) -> Num:
        """A rising function, whose `bare` form raises no error from `low` to `high`."""
        if (result := self.on_each_choice(lambda x, _: safe(x), x := self.known(x), 0)) is not None:
            return result
        if not low <= x.extent.low <= x.extent.high <= high:
            return self.call(safe, x)
        # A library's function need not rise in its last digit.
        least, most = bare(x.extent.low), bare(x.extent.high)
        extent = Extent(float, least - abs(least) * 1e-9, most + abs(most) * 1e-9, x.extent.may_be_nan)
        return self.call(bare, x, extent=extent)

    def _copysign(self, size: Num, sign: Num) -> Num:
        size, sign = self.known(size), self.known(sign)
        if (result := self.on_each_choice(math.copysign, size, sign)) is not None:
            return result
        _, low, high, may_be_nan = extent_of(size)
        most = max(abs(low), abs(high))
        return self.call(math.copysign, size, sign, extent=Extent(float, -most, most, may_be_nan))

    def _decimal(self, x: Num) -> tuple[Num, Num]:
        if type(x := self.known(x)) is not Symbol:
            return FLOATS.decimal(x)
        both = self.call(FLOATS.decimal, x, extent=THING)
        return self.step("{0}[0]", (both,), NUMBER), self.step(
            "{0}[1]", (both,), Extent(int, may_be_nan=False)
        )

    def test(self, template: str, *operands: Any) -> Mask:
        return self.step(template, operands, TRUTH)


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


def _has_symbol(values: Iterable[Any]) -> bool:
    return Symbol in map(type, values)
