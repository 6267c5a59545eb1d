"""Turns conditions and expressions into functions of the beliefs so far."""

from __future__ import annotations

import math
from collections.abc import Callable, Container
from functools import cache, partial
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar, assert_never

from abduce.engine.horizon import Horizon
from abduce.maths.arithmetic import compare, equal
from abduce.maths.certainty import guarded, guarded_verdict, holds
from abduce.maths.decimals import narrow_gap, total
from abduce.maths.figures import plain
from abduce.maths.operations import FLOATS, INF, NAN, Mask, Num, Operations
from abduce.maths.shapes import HEDGES, membership, support, vertical_edges
from abduce.model.beliefs import Degrees, Quantity, State, quantity_of
from abduce.model.formulas import (
    Aggregate,
    Among,
    AtLeast,
    Atom,
    Call,
    Compare,
    Condition,
    Expression,
    Formula,
    Fuzzy,
    Holds,
    Is,
    Known,
    Number,
    Read,
    SequenceIs,
    Settled,
    TextMatch,
)
from abduce.model.functions import text_matches, work_out
from abduce.model.keys import Readers, key_of, keys_in, readers_in, slot_of
from abduce.model.model import Model
from abduce.model.rules import Rule

Degree: TypeAlias = Callable[[State], Num]
# Whether a condition holds, whether it fails, and its degree for.
Verdict: TypeAlias = Callable[[State], tuple[Mask, Mask, Num]]
Amount: TypeAlias = Callable[[State], Quantity]
# A key, whether it is the degree against, and the position of a value.
_Slot: TypeAlias = tuple[str, bool, int]


def hedge_power(hedges: tuple[str, ...]) -> float:
    return math.prod(HEDGES[hedge] for hedge in hedges)


def apply(ops: Operations, function: str, operands: list[Quantity]) -> Quantity:
    """Sums and differences keep a range. Anything else needs the numbers themselves."""
    figures, cf = [], 1.0
    for operand in operands:
        figures.append((operand.value, operand.rest, operand.error))
        cf = ops.minimum(cf, operand.cf)
    result = quantity_of(ops, work_out(ops, function, *figures), cf)
    keeps_range = function in ("+", "negative") and ops.any(ops.isnan(result.value))
    if keeps_range and ops.any(ranged := sum(ops.isnan(operand.value) for operand in operands) > 0):
        low, high = (
            total(ops, *ends)[0] for ends in zip(*(operand.ends for operand in operands), strict=True)
        )
        low, high = (low, high) if function == "+" else (-high, -low)
        result.low, result.high = ops.where(ranged, low, result.low), ops.where(ranged, high, result.high)
        result.cf = ops.where(ranged, cf, result.cf)
    return result


class Compiler:
    # On columns, a logarithm costs as much as thirty products.
    has_slow_logarithms = False
    # The beliefs whose weights nothing reads.
    weightless: Container[str] = ()

    def __init__(self, model: Model, ops: Operations) -> None:
        self.model = model
        self.ops = ops
        self._lookups: dict[_Slot, Degree] = {}
        # For those who come back to the same formula again and again.
        room = 4096 + 64 * (len(model.rules) + len(model.variables))
        self.kept: Callable[[Condition], Degree] = _by_identity(self.degree, room)
        self.kept_amount: Callable[[Expression], Amount] = _by_identity(self.amount, room)
        self.keys_in: Callable[[Formula], list[str]] = _by_identity(partial(keys_in, model), room)
        self.readers_in: Callable[[Any], Readers] = _by_identity(partial(readers_in, model), room)
        self.kept_verdict: Callable[[Condition, Condition | None], Verdict] = cache(self.verdict)

    def premise(self, rule: Rule, floor: float = -1.0) -> Degree:
        """The condition's degree for, or 0 if the rule may not go ahead. It is exact above `floor`."""
        degree = self.degree(rule.condition, floor)
        if rule.guard is None:
            return degree
        ops, guard = self.ops, self.degree(rule.guard)

        def premise(state: State) -> Num:
            found = degree(state)
            # A guard is costly, so it waits for a premise that could fire the rule.
            may_fire = found > floor if floor >= 0 else found != 0
            return (
                ops.where(may_fire, guarded(ops, found, guard(state)), found) if ops.any(may_fire) else found
            )

        return premise

    def verdict(self, condition: Condition, guard: Condition | None = None) -> Verdict:
        """A condition that its guard stops counts as failed."""
        degree_for = self.degree(condition)
        degree_against = None if isinstance(condition, Compare) else self.degree(condition.negation)
        threshold, clearance = self.model.threshold, guard and self.degree(guard)
        any_case, negate = self.ops.any, self.ops.negate

        def verdict(state: State) -> tuple[Mask, Mask, Num]:
            pro = degree_for(state)
            con = degree_against(state) if degree_against else -pro
            held, failed = holds(pro, con, threshold), holds(con, pro, threshold)
            if clearance and any_case(negate(failed)):
                held, failed = guarded_verdict(held, failed, clearance(state))
            return held, failed, pro

        return verdict

    def degree(self, condition: Condition, floor: float = -1.0) -> Degree:
        """Evaluates a condition: its atoms are looked up, `and` takes the lowest, and `or` the highest."""
        if not isinstance(condition, AtLeast):
            return self.atom(condition)
        claims = [part for part in condition.parts if type(part) is Is]
        # A subclass may read a claim in its own way.
        is_plain = self.ops is FLOATS and type(self) is Compiler
        if is_plain and condition.rank == len(condition.parts) == len(claims) > 0:
            return _lowest_in([(*slot_of(self.model, each), each.negated) for each in claims], floor)
        return self.junction([self.degree(part, floor) for part in condition.parts], condition.rank, floor)

    def atom(self, atom: Atom) -> Degree:
        ops, sign = self.ops, -1.0 if atom.negated else 1.0
        match atom:
            case Is():
                return self._lookup(*slot_of(self.model, atom), atom.negated)
            case Compare():
                return self._comparison(atom, sign)
            case Fuzzy():
                return self.fuzzy(atom)
            case Among():
                return self._among(atom)
            case Known(name):
                key, type_ = key_of(self.model, atom), self.model.variables[name].type
                threshold = self.model.threshold
                return lambda state: ops.where(type_.is_known(ops, state[key], threshold), sign, -sign)
            case Holds(part):
                verdict = self.verdict(part)
                return lambda state: ops.where(verdict(state)[0], sign, -sign)
            case Settled(part):
                return lambda state: sign * Horizon(self, state).standing(part) + 0.0
            case SequenceIs(name, items, negated):
                return lambda state: _same_items(state[name].items, items, negated)
            case TextMatch():
                return lambda state: sign * _text_degree(atom, state) + 0.0
            case Aggregate():
                raise TypeError(f"{atom} has not been instantiated")
        assert_never(atom)

    def _lookup(self, key: str, position: int, negated: bool) -> Degree:
        if (slot := (key, negated, position)) not in self._lookups:
            self._lookups[slot] = (
                (lambda state: state[key].con[position])
                if negated
                else lambda state: state[key].pro[position]
            )
        return self._lookups[slot]

    def junction(self, parts: list[Degree], rank: int, floor: float = -1.0) -> Degree:
        """The rank-th highest of the parts. In one case, `and` stops at a part that is down to `floor`."""
        if not parts:
            return lambda _: -1.0 if rank else 1.0
        if self.ops is FLOATS and rank in (1, len(parts)):
            return _lowest(parts, floor) if rank == len(parts) else _highest(parts)
        highest = self.ops.highest
        return lambda state: highest([part(state) for part in parts], rank)

    def compared(self, side: Expression) -> Amount:
        return self.amount(side)

    def _comparison(self, condition: Compare, sign: float) -> Degree:
        ops, relation = self.ops, condition.relation
        left, right = self.compared(condition.left), self.compared(condition.right)

        def degree(state: State) -> Num:
            a, b = left(state), right(state)
            true, false = compare(ops, relation, a.low, a.high, b.low, b.high)
            if ops.any(a.error + b.error > 0):
                gap = narrow_gap(ops, a.figure, b.figure)
                if ops.any(is_narrow := gap == gap):
                    is_true, is_false = compare(ops, relation, gap, gap, 0.0, 0.0)
                    true, false = ops.where(is_narrow, is_true, true), ops.where(is_narrow, is_false, false)
            return (sign * true - sign * false) * ops.minimum(a.cf, b.cf) + 0.0

        return degree

    def membership(self, condition: Fuzzy) -> Degree:
        """μ with its hedges. It is NaN if the number is unknown."""
        ops, name, power = self.ops, condition.variable, hedge_power(condition.hedges)
        term = self.model.variables[name].terms[condition.term]
        shape, edges = membership(term, ops), vertical_edges(term)
        position, (low, high) = self.model.positions[name][condition.term], support(term)
        # Wider than the tolerance of an edge.
        low, high = low - abs(low) * 1e-9, high + abs(high) * 1e-9

        def degree(state: State) -> Num:
            number = state[name]
            x, found = number.value, [0.0]
            for _ in ops.when(ops.negate((x < low) | (x > high)), found):
                for edge in edges:
                    x = ops.where(equal(ops, x, edge), edge, x)
                found[0] = shape(x)
            mu = found[0]
            if ops.any(in_words := number.term >= 0):
                mu = ops.where(in_words, 1.0 * (number.term == position), mu)
            return mu if power == 1 else mu**power

        return degree

    def fuzzy(self, condition: Fuzzy) -> Degree:
        negated = condition.negated
        name, find, where = condition.variable, self.membership(condition), self.ops.where

        def degree(state: State) -> Num:
            mu = find(state)
            return where(mu == mu, (1.0 - mu if negated else mu) * state[name].cf, 0.0)

        return degree

    def _among(self, condition: Among) -> Degree:
        negated = condition.negated
        ops, key, positions = (
            self.ops,
            key_of(self.model, condition),
            self.model.positions[condition.variable],
        )
        inside = [positions[value] for value in condition.values]
        counted = sorted(set(positions.values()) - set(inside)) if negated else inside
        subset = sum(1 << position for position in counted)

        def degree(state: State) -> Num:
            belief: Degrees = state[key]
            if belief.sets:
                return belief.sets.belief(subset)
            plain = (
                ops.least(belief.con[i] for i in inside)
                if negated
                else ops.greatest(belief.pro[i] for i in inside)
            )
            return ops.where(
                belief.probable, ops.minimum(1.0, ops.total([belief.pro[i] for i in counted])), plain
            )

        return degree

    def amount(self, expression: Expression) -> Amount:
        ops = self.ops
        match expression:
            case Number(value):
                constant = Quantity(value, value, value, 1.0)
                return lambda _: constant
            case Read(name):
                return itemgetter(name)
            case Call(function, _) if not expression.is_of_amounts:
                return partial(_of_texts, ops, function, self.keys_in(expression))
            case Call(function, operands):
                parts = [self.amount(operand) for operand in operands]
                return lambda state: apply(ops, function, [part(state) for part in parts])
            case Aggregate():
                raise TypeError(f"{expression} has not been instantiated")
        assert_never(expression)


def _lowest(parts: list[Degree], floor: float) -> Degree:
    def degree(state: State) -> float:
        lowest = INF
        for part in parts:
            if (own := part(state)) <= lowest:
                if own <= floor:
                    return own  # type: ignore[no-any-return]
                lowest = own
        return lowest

    return degree


def _lowest_in(slots: list[tuple[str, int, bool]], floor: float) -> Degree:
    """The same for the commonest premise, whose parts are only looked up. It saves a call for each."""

    def degree(state: State) -> float:
        lowest = INF
        for key, at, negated in slots:
            if (own := state[key].con[at] if negated else state[key].pro[at]) <= lowest:
                if own <= floor:
                    return own  # type: ignore[no-any-return]
                lowest = own
        return lowest

    return degree


def _highest(parts: list[Degree]) -> Degree:
    def degree(state: State) -> float:
        highest = -INF
        for part in parts:
            if (own := part(state)) >= highest:
                highest = own
        return highest

    return degree


def _text_degree(match: TextMatch, state: State) -> float:
    pattern = (match.pattern,) if isinstance(match.pattern, str) else state[match.pattern.variable].items
    text = state[match.subject.variable].items
    if text is None or pattern is None:
        return 0.0
    return 1.0 if text_matches(match.relation, text[0], pattern[0]) else -1.0


def _of_texts(ops: Operations, function: str, keys: list[str], state: State) -> Quantity:
    texts = [state[key].items for key in keys]
    if None in texts:
        return quantity_of(ops, plain(NAN), 0.0)
    return quantity_of(ops, work_out(ops, function, *(text for (text,) in texts)), 1.0)


def _same_items(found: tuple[str, ...] | None, wanted: tuple[str, ...], negated: bool) -> float:
    return 0.0 if found is None else 1.0 if (found == wanted) != negated else -1.0


K = TypeVar("K")
T = TypeVar("T")


def _by_identity(function: Callable[[K], T], room: int) -> Callable[[K], T]:
    """A cache for a function of formulas, which would take longer to hash than to look at.

    It starts afresh once it is full, since some formulas are made anew for each case.
    """
    # Each argument is kept too, so that no other can take its id.
    known: dict[int, tuple[T, K]] = {}

    def cached(argument: K) -> T:
        if (entry := known.get(id(argument))) is None:
            if len(known) >= room:
                known.clear()
            entry = known[id(argument)] = function(argument), argument
        return entry[0]

    return cached
