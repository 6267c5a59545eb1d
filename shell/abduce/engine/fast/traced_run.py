"""Traces a whole run, from the answers to the results. What cannot be traced is called as it is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from datetime import date
from functools import partial
from typing import Any, NoReturn, TypeAlias

from abduce.cases.answers import has_today, today_in
from abduce.cases.records import ABOUT
from abduce.engine.case import Case
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation
from abduce.engine.fast.lookup import in_slots, pattern_of
from abduce.engine.fast.rule_index import Axis, NumberLine, RuleIndex
from abduce.engine.fast.trace_source import function_of
from abduce.engine.fast.tracer import NUMBER, THING, TRUTH, Extent, Symbol, Tracer, Untraceable
from abduce.engine.inquiry import with_today
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.engine.program import Program, finder_of
from abduce.engine.reach import Reaching
from abduce.engine.results import Result, result_of, result_reads
from abduce.maths.operations import FLOATS, Mask, Num, Operations
from abduce.model.answers import read_answer
from abduce.model.beliefs import (
    ANSWERED,
    ASSUMED,
    VACANT,
    Belief,
    Degrees,
    Quantity,
    State,
    choose,
    weights_of,
)
from abduce.model.formulas import YES, Is, leaves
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
        return self._read(answer)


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
        if always == variables.keys():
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
        numbers = types & _NUMBERS if variable.type.reads_numbers else set()
        if not numbers:
            return self._any_answer(name, variable, raw)
        is_plain, number = self._plain_number(variable, raw, numbers, is_required=numbers == types)
        plain = variable.type.from_numbers(number, number if variable.type.is_condition else 1.0)
        if is_plain is True:
            return plain
        other = self._any_answer(name, variable, raw, unless=is_plain)
        return _either(self._ops, is_plain, plain, other)

    def _plain_number(
        self, variable: Variable, raw: Symbol, types: set[type], is_required: bool
    ) -> tuple[Mask, Symbol]:
        """Whether the answer is a number that needs no more reading, and if so which."""
        tracer, kind = self._tracer, self._tracer.call(type, raw, extent=THING)
        is_number = tracer.test("({0} is {1})", kind, float) if float in types else False
        is_number = is_number | (tracer.test("({0} is {1})", kind, int) if int in types else False)
        low, high = (-1.0, 1.0) if variable.type.is_condition else (variable.low, variable.high)
        low, high = max(low, -_LARGEST), min(high, _LARGEST)
        is_inside = is_number & tracer.test("({1} <= {0} and {0} <= {2})", raw, low, high)
        is_inside = tracer.require(is_inside) if is_required else is_inside
        # Nothing may be done to the answer itself before it is known to be a number.
        checked = tracer.where(is_inside, tracer.step("({0} + 0.0)", (raw,)), float(high))
        number = tracer.step("{0}", (checked,), Extent(float, low, high, False))
        is_plain = is_inside & variable.type.fits(self._ops, variable, number)
        return tracer.require(is_plain) if is_required else is_plain, number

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


# From a case of its own to each goal's result. It gives None, or raises, for a case that it is not fit for.
TracedRun: TypeAlias = Callable[[dict[str, object]], dict[str, Result] | None]

# For each rule, value and belief read. A method that takes more is quicker where it can skip work.
_MOST_STEPS = 1000
# Python takes about 2 kB to compile each. The methods that come after this many are called as they are.
_MOST_STEPS_IN_ALL = 200_000
_MOST_PATTERNS = 8


class _Excerpt(Case):
    """A case that has only the beliefs that some result is made from."""

    def __init__(self, program: Program, compiler: Compiler, state: State) -> None:
        Evaluation.__init__(self, compiler, {}, state)
        self.program, self.goals = program, ()


class _Tracing:
    def __init__(self, program: Program, samples: Sequence[State]) -> None:
        self.program, self._samples = program, samples
        self.tracer = Tracer()
        self.ops = self.tracer.ops
        self.compiler, self.records = Compiler(program.model, self.ops), Records(self.tracer)
        self.state: State = {}

    def add(self, method: Method, answer: Any) -> None:
        """`answer` is the belief that the variable's answer gives, or None if it never has one."""
        if answer is None or not method.answerable:
            self.state[method.key] = self._found(method)
            return
        given: Any = method.answered(answer)
        if isinstance(method, Asked) and not method.variable.default:
            self.state[method.key] = given
            return
        origin = self.tracer.step("{0}.origin", (given,), THING) if type(given) is Symbol else given.origin
        is_answered, found = origin == ANSWERED, None if (origin == ANSWERED) is True else self._found(method)
        if type(given) is Symbol or self.records.is_whole(found):
            whole = self.tracer.where(is_answered, self.records.whole(given), self.records.whole(found))
            self.state[method.key] = self.records.taken_apart(
                whole, _like(method), len(method.variable.terms)
            )
        else:
            self.state[method.key] = choose(self.ops, is_answered, given, found)

    def _found(self, method: Method) -> Any:
        index = self._useful_index(method)
        subject = method.subject if isinstance(method, Reaching) else method
        if not index and subject.variable.combination.runs_on_columns:
            room = _MOST_STEPS_IN_ALL - len(self.tracer.steps)
            size = len(method.reads) + len(method.values) + len(getattr(method, "clauses", ())) + 1
            with self.tracer.attempt(min(_MOST_STEPS * size, room)):
                return finder_of(method, self.compiler)(self.state)
        whole = self.tracer.call(self.program.finder(method.key), self._excerpt(method.reads), extent=THING)
        if index and isinstance(method, RuleMethod):
            whole = self._looked_up(method, index, whole)
        return self.records.taken_apart(whole, _like(method), len(method.variable.terms))

    def _looked_up(self, method: RuleMethod, index: RuleIndex, plainly: Symbol) -> Any:
        tracer = self.tracer
        cells = tracer.built(tuple(self._cell(lookup.axis) for lookup in index.lookups))
        rule = tracer.call(index.deciding, cells, method.is_ordered, extent=THING)
        constant = tracer.call(self.program.lookups[method.key].constants.get, rule, extent=THING)
        calculated = self._calculated(method, rule, plainly)
        return tracer.where(tracer.test("({0} is None)", constant), calculated, constant)

    def _calculated(self, method: RuleMethod, rule: Symbol, otherwise: Symbol) -> Any:
        """The commonest patterns of formula are traced, and the deciding rule fills in their numbers."""
        tracer, rows = self.tracer, [pattern_of(then) for _, then in method.clauses]
        counts = Counter(pattern for pattern, _ in rows if any(leaves(pattern.expression)))
        places = {pattern: place for place, (pattern, _) in enumerate(counts.most_common(_MOST_PATTERNS))}
        blank = (-1, *[0.0] * max(len(numbers) for _, numbers in rows))
        filling = {
            number: (places[pattern], *numbers, *blank[1 + len(numbers) :])
            for number, (pattern, numbers) in enumerate(rows)
            if pattern in places
        }
        row = tracer.call(filling.get, rule, blank, extent=THING)
        place, *slots = (
            tracer.step("{0}[{1}]", (row, at), Extent(type(each), may_be_nan=False))
            for at, each in enumerate(blank)
        )
        state = {key: self.state[key] for key in method.reads} | in_slots(slots)
        for pattern, own in places.items():
            with tracer.attempt(_MOST_STEPS * (len(blank) + len(method.reads))):
                belief = finder_of(method.with_only(pattern), self.compiler)(state)
                otherwise = tracer.where(place == own, tracer.built(belief), otherwise)
        return otherwise

    def _useful_index(self, method: Method) -> RuleIndex | None:
        """One that mostly leaves a tenth of the rules to try does about as well as a trace of them all."""
        if not (isinstance(method, RuleMethod) and (index := method.index)):
            return None

        def is_useful(state: State) -> bool:
            is_decided = index.deciding(index.cells_in(state), method.is_ordered) is not None
            return is_decided or 10 * index.left_in(state).bit_count() <= len(method.clauses)

        return index if 2 * sum(map(is_useful, self._samples)) >= len(self._samples) else None

    def _cell(self, axis: Axis) -> Any:
        belief = self.state[axis.key]
        if isinstance(axis, NumberLine):
            return self.tracer.call(axis.cell_of_number, belief.value, belief.cf, extent=THING)
        return self.tracer.call(axis.cell_of, self.records.whole(belief), extent=THING)

    def _excerpt(self, keys: Iterable[str]) -> Any:
        return self.tracer.built(
            {key: self.records.whole(self.state[key]) for key in keys if key in self.state}
        )

    def result(self, goal: str) -> Any:
        case = _Excerpt(self.program, self.compiler, self.state)
        with self.tracer.attempt():
            return self.tracer.on_every_path(lambda: result_of(case, goal))
        keys = result_reads(self.program.model, goal)
        if keys == [goal] and goal in self.program.lookups:
            return self.tracer.call(
                _Results(self.program, goal).of, self.records.whole(self.state[goal]), extent=THING
            )
        return self.tracer.call(partial(_result, self.program, goal), self._excerpt(keys), extent=THING)


def _result(program: Program, goal: str, state: State) -> Result:
    return result_of(_Excerpt(program, program.compiler, state), goal)


class _Results:
    """Makes the result of a belief. A table gives the very same belief whenever the same row decides."""

    _ROOM = 4096

    def __init__(self, program: Program, goal: str) -> None:
        self._program, self._goal = program, goal
        self._made: dict[int, tuple[Any, ...]] = {}

    def of(self, belief: Any) -> Result:
        if (made := self._made.get(id(belief))) is None:
            result = _result(self._program, self._goal, {self._goal: belief})
            if type(result.value) is list or result.plausibility:
                return result
            if len(self._made) >= self._ROOM:
                self._made.clear()
            made = self._made[id(belief)] = belief, result[:2], result.beliefs, result[3:]
        # Whoever gets a result may change its dictionary.
        return tuple.__new__(Result, (*made[1], made[2].copy(), *made[3]))


def _like(method: Method) -> Degrees | Quantity | None:
    like = method.variable.type.unknown(len(method.values), VACANT)
    return like if isinstance(like, Degrees | Quantity) and not isinstance(method, Reaching) else None


def traced_run(
    program: Program,
    goals: tuple[str, ...],
    habits: Habits,
    samples: Sequence[State],
) -> TracedRun:
    """`samples` are the beliefs in a few cases."""
    tracing, model = _Tracing(program, samples), program.model
    tracer = tracing.tracer
    answers = Inputs(tracer, tracing.records, model).read(habits)
    for key in program.order(
        [*model.requirements, *(key for goal in goals for key in result_reads(model, goal))]
    ):
        method = program.methods[key]
        tracing.add(method, answers.get(method.variable.name))
    for name in model.requirements:
        _, is_broken, _ = tracing.compiler.verdict(Is(name, YES))(tracing.state)
        tracer.require(tracer.negate(is_broken))
    results = tracer.built({goal: tracing.result(goal) for goal in goals})
    return function_of(tracer.steps, tracer.checks, results)
