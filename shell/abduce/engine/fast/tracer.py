"""The operations on symbols. As in a table, `any` says yes to whatever some case might need."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from functools import partial, reduce
from itertools import compress, count
from operator import is_not
from typing import Any, Literal

from abduce.engine.fast.symbols import (
    MAXIMUM,
    MINIMUM,
    NUMBER,
    THING,
    TRUTH,
    WHERE,
    Extent,
    Symbol,
    Trace,
    Undecided,
    Untraceable,
    either,
    extent_of,
    places,
)
from abduce.engine.fast.trace_source import ARGUMENT, REQUIRE
from abduce.maths.operations import FLOATS, INF, NAN, Mask, Num, Operations, highest_by_pairs

_MOST_PATHS = 24


def _has_symbol(values: Iterable[Any]) -> bool:
    return Symbol in map(type, values)


class Tracer(Trace):
    def __init__(self) -> None:
        super().__init__()
        self.argument = Symbol(self, ARGUMENT, (), THING)
        # The steps to take whether or not the result needs them.
        self.checks: list[Symbol] = []
        self.ops = self._operations()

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
