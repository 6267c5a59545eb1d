"""How a trace reads the answers of a case, and takes apart the beliefs that plain code gives it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from datetime import date
from typing import Any, NoReturn, TypeAlias

from abduce.cases.answers import has_today, today_in
from abduce.cases.records import ABOUT
from abduce.engine.fast.tracer import NUMBER, THING, TRUTH, Extent, Symbol, Tracer, Untraceable
from abduce.engine.inquiry import with_today
from abduce.maths.operations import FLOATS, Mask, Num, Operations
from abduce.model.answers import read_answer
from abduce.model.beliefs import (
    ANSWERED,
    ASSUMED,
    VACANT,
    Belief,
    Degrees,
    Quantity,
    weights_of,
)
from abduce.model.model import Model
from abduce.model.variables import Variable

_ORIGIN = Extent(int, ANSWERED, ASSUMED, False)
_DEGREE = Extent(float, -2.0, 2.0, False)


class _BareDegrees(Degrees):
    """Degrees of which it is not known yet whether they have weights, sets or a detail."""

    __slots__ = ()

    def __init__(self, pro: Sequence[Num], con: Sequence[Num], origin: Num, probable: Mask) -> None:
        self.pro, self.con, self.origin, self.probable = pro, con, origin, probable

    def __getattr__(self, name: str) -> NoReturn:
        raise Untraceable(f"`{name}` is not known yet")


class Records:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._wholes: dict[int, tuple[Any, Symbol]] = {}

    def is_whole(self, belief: Any) -> bool:
        return type(belief) is Symbol or id(belief) in self._wholes

    def whole(self, belief: Any) -> Any:
        """The belief as one thing, for plain code to read."""
        return self._wholes[id(belief)][1] if id(belief) in self._wholes else self._tracer.built(belief)

    def taken_apart(self, whole: Any, like: Any, terms: int, is_answer: bool = False) -> Any:
        """`like` is any belief of the same variable. One that has no numbers in it stays whole."""
        if type(whole) is not Symbol or not isinstance(like, Degrees | Quantity):
            return whole
        belief = (
            self._degrees(whole, len(like.pro), is_answer)
            if isinstance(like, Degrees)
            else self._quantity(whole, terms)
        )
        self._wholes[id(belief)] = belief, whole
        return belief

    def _field(self, whole: Symbol, name: str, extent: Extent) -> Any:
        return self._tracer.step(f"{{0}}.{name}", (whole,), extent)

    def _items(self, sequence: Symbol, size: int, extent: Extent) -> Sequence[Num]:
        return [self._tracer.step("{0}[{1}]", (sequence, at), extent) for at in range(size)]

    def _quantity(self, whole: Symbol, terms: int) -> Quantity:
        extents = {"cf": _DEGREE, "origin": _ORIGIN, "term": Extent(int, -1, terms - 1, False)}
        names = [each.name for each in fields(Quantity)]
        return Quantity(*(self._field(whole, name, extents.get(name, NUMBER)) for name in names))

    def _degrees(self, whole: Symbol, size: int, is_answer: bool) -> Degrees:
        degree = Extent(float, -1.0, 1.0, False) if is_answer else _DEGREE
        pro, con = (self._items(self._field(whole, side, THING), size, degree) for side in ("pro", "con"))
        origin = self._field(whole, "origin", _ORIGIN)
        if is_answer:
            weights = self._tracer.call(weights_of, FLOATS, whole, extent=THING)
            return Degrees(pro, con, origin, self._items(weights, size, NUMBER))
        return _BareDegrees(pro, con, origin, self._field(whole, "probable", TRUTH))


# The names in a case, and the types of their answers.
Form: TypeAlias = tuple[tuple[str, ...], tuple[type, ...]]

_NUMBERS = frozenset({float, int})
_PLAIN = _NUMBERS | {tuple}
_IS = "({0} is {1})"
_IS_PAIR = "({1}({0}) is {2} and {3}({0}) == 2 and {1}({0}[1]) is {4} and 0.0 < {0}[1] <= 1.0)"
# Answers of these types that are equal mean the same. 1 and True need not.
_WORDS = frozenset({str, bool, type(None)})
_MOST_REMEMBERED, _MOST_REMEMBERED_DEGREES = 4096, 2**21
_LONGEST_REMEMBERED = 80
_LARGEST = 1e100


class Habits:
    """The names in the cases so far, and the types of their answers."""

    def __init__(self, find_question: Callable[[str], Variable]) -> None:
        self._find_question = find_question
        self.variables: dict[str, Variable] = {}
        self.types: dict[str, set[type]] = defaultdict(set)
        self.always_given: set[str] = set()

    def widen(self, forms: Sequence[Form]) -> bool:
        """Takes in the forms of some valid cases, and says whether any was new."""
        before = self._summary()
        if not self.types:
            self.always_given = set(forms[0][0]) if forms else set()
        for names, types in dict.fromkeys(forms):
            self.always_given.intersection_update(names)
            for name, type_ in zip(names, types, strict=True):
                self.types[name].add(type_)
        spellings: dict[str, str] = {}
        for name in self.types:
            if name != ABOUT:
                spellings.setdefault(self._find_question(name).name, name)
        self.variables = {name: self._find_question(name) for name in spellings.values()}
        self.always_given &= self.variables.keys()
        return self._summary() != before or not self.types

    def _summary(self) -> tuple[int, int]:
        return len(self.always_given), sum(map(len, self.types.values()))


class _Beliefs(dict[object, Belief]):
    """The belief that each answer to one variable gives. Words are read only once."""

    def __init__(self, variable: Variable, signed: bool) -> None:
        self.variable, self.signed = variable, signed
        self.unknown = variable.type.unknown(len(variable.values), VACANT)
        self._room = min(_MOST_REMEMBERED, _MOST_REMEMBERED_DEGREES // (len(variable.values) + 1))

    def __missing__(self, raw: object) -> Belief:
        if isinstance(raw, str) and len(raw) > _LONGEST_REMEMBERED:
            return self._read(raw)
        if len(self) >= self._room:
            self.clear()
        belief = self[raw] = self._read(list(raw) if type(raw) is tuple else raw)
        return belief

    def _read(self, raw: object) -> Belief:
        answer = read_answer(self.variable, raw, self.signed)
        return self.unknown if answer is None else self.variable.type.belief(self.variable, answer)

    def of_any(self, case: dict[str, object], name: str, raw: object, today: date | None) -> Belief:
        """The case is kept for explaining, so nothing stays in it whose meaning could change."""
        if raw is None:
            return self.unknown
        if type(raw) is list and len(raw) < 32 and all(type(each) is str for each in raw):
            case[name] = raw.copy()
            return self[tuple(raw)]
        case[name] = answer = read_answer(self.variable, raw, self.signed, today=today)
        return self.unknown if answer is None else self.variable.type.belief(self.variable, answer)


def _fix_today(model: Model, case: dict[str, object], name: str) -> date | None:
    """The day of the case, which is then kept among its answers."""
    given = {"today": read_answer(model.variables["today"], case[name])} if name in case else {}
    answers = with_today(model, given)
    if answers["today"] is None:
        raise ValueError("only a plain run judges the ranges of dates on an unknown day")
    case[name] = answers["today"]
    return today_in(model, answers)


class Inputs:
    def __init__(self, tracer: Tracer, records: Records, model: Model) -> None:
        self._tracer, self._ops, self._records = tracer, tracer.ops, records
        self._case, self._model = tracer.argument, model
        self._today: Any = None

    def read(self, habits: Habits) -> dict[str, Any]:
        """The belief that each name's answer gives. It is VACANT if there is none."""
        tracer, always, variables = self._tracer, habits.always_given, habits.variables
        # Any other name leaves one of these missing, which raises. But a missing `today` is filled in.
        if always == variables.keys() and not has_today(self._model):
            tracer.require(tracer.call(len, self._case, extent=THING) == len(variables))
        else:
            tracer.require(tracer.call(frozenset(variables).issuperset, self._case, extent=THING))
        beliefs = {}
        if has_today(self._model):
            name = next((name for name, each in variables.items() if each.is_today), "today")
            self._today = tracer.call(_fix_today, self._model, self._case, name, extent=THING)
            tracer.insist(self._today)
            variables = {**variables, name: self._model.variables["today"]}
        for name, variable in variables.items():
            raw = tracer.step("{0}[{1}]" if name in always else "{0}.get({1})", (self._case, name), THING)
            types = habits.types[name] | (set() if name in always else {type(None)})
            beliefs[variable.name] = self._belief(name, variable, raw, types)
        return beliefs

    def _belief(self, name: str, variable: Variable, raw: Symbol, types: set[type]) -> Any:
        """Numbers and pairs are read in the trace itself. Any other answer is read as it always is."""
        plain_types = types & _PLAIN if variable.type.reads_numbers else set()
        if not plain_types:
            return self._any_answer(name, variable, raw)
        is_required = types <= _NUMBERS
        is_plain, number, cf = self._plain_number(variable, raw, plain_types, is_required)
        plain = variable.type.from_numbers(number, number if variable.type.is_condition else cf)
        if is_plain is True:
            return plain
        other = self._any_answer(name, variable, raw, unless=is_plain)
        return _either(self._ops, is_plain, plain, other)

    def _plain_number(
        self, variable: Variable, raw: Symbol, types: set[type], is_required: bool
    ) -> tuple[Mask, Symbol, Num]:
        """Whether the answer is a number that needs no more reading, and if so which, with its cf."""
        tracer, cf = self._tracer, 1.0
        if tuple in types:
            raw, cf = self._unpaired(variable, raw)
            types = types | ({float} if variable.type.is_condition else _NUMBERS)
        kind = tracer.call(type, raw, extent=THING)
        is_number = tracer.test(_IS, kind, float) if float in types else False
        is_number = is_number | (tracer.test(_IS, kind, int) if int in types else False)
        low, high = (-1.0, 1.0) if variable.type.is_condition else (variable.low, variable.high)
        low, high = max(low, -_LARGEST), min(high, _LARGEST)
        is_inside = is_number & tracer.test("({1} <= {0} and {0} <= {2})", raw, low, high)
        is_inside = tracer.require(is_inside) if is_required else is_inside
        # Nothing may be done to the answer itself before it is known to be a number.
        checked = tracer.where(is_inside, tracer.step("({0} + 0.0)", (raw,)), float(high))
        number = tracer.step("{0}", (checked,), Extent(float, low, high, False))
        domain = variable if float in types else replace(variable, whole=False)
        is_plain = is_inside & variable.type.fits(self._ops, domain, number)
        return tracer.require(is_plain) if is_required else is_plain, number, cf

    def _unpaired(self, variable: Variable, raw: Symbol) -> tuple[Any, Num]:
        """The number and the cf of a pair, or else the answer as it is. A yes/no's number is its cf."""
        tracer = self._tracer
        value, cf = (tracer.step("{0}[{1}]", (raw, at), THING) for at in (0, 1))
        is_pair = tracer.test(_IS_PAIR, raw, type, tuple, len, float)
        if variable.type.is_condition:
            is_pair = is_pair & tracer.test("({1}({0}[0]) is {2})", raw, type, bool)
            return tracer.where(
                is_pair, tracer.step("({0}[1] if {0}[0] else -{0}[1])", (raw,), THING), raw
            ), 1.0
        certainty = tracer.step("{0}", (tracer.where(is_pair, cf, 1.0),), Extent(float, 0.0, 1.0, False))
        return tracer.where(is_pair, value, raw), certainty

    def _any_answer(self, name: str, variable: Variable, raw: Symbol, unless: Mask = False) -> Any:
        tracer, beliefs = self._tracer, _Beliefs(variable, self._model.signed)
        whole = tracer.where(
            # `yesterday` means another date each day.
            not variable.type.is_date
            and tracer.test("({0} in {1})", tracer.call(type, raw, extent=THING), _WORDS),
            tracer.step("{0}[{1}]", (beliefs, raw), THING),
            tracer.call(beliefs.of_any, self._case, name, raw, self._today, extent=THING),
        )
        # An answer that no goal needs must still be a valid one.
        tracer.insist(whole := tracer.where(unless, beliefs.unknown, whole))
        return self._records.taken_apart(whole, beliefs.unknown, len(variable.terms), is_answer=True)


def _either(ops: Operations, mask: Mask, first: Any, second: Any) -> Any:
    """Unlike `choose`, this takes the weights of a yes/no answer as they come: from its degree."""

    def pick(a: Any, b: Any) -> Any:
        if a is None:
            return None
        return list(map(pick, a, b)) if isinstance(a, Sequence) else ops.where(mask, a, b)

    names = [each.name for each in fields(first)]
    return replace(first, **{name: pick(getattr(first, name), getattr(second, name)) for name in names})
