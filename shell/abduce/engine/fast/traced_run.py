"""Traces a whole run, from the answers to the results. What cannot be traced is called as it is."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any, TypeAlias

from abduce.engine.case import Case
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation
from abduce.engine.fast.lookup import in_slots, pattern_of
from abduce.engine.fast.rule_index import Axis, NumberLine, RuleIndex
from abduce.engine.fast.trace_source import function_of
from abduce.engine.fast.traced_inputs import Habits, Inputs, Records
from abduce.engine.fast.tracer import THING, Extent, Symbol, Tracer
from abduce.engine.fast.watching import watcher
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.engine.program import Program, finder_of
from abduce.engine.reach import Reaching
from abduce.engine.results import Result, Uneventful, has_notice, result_of, result_reads
from abduce.maths.operations import Mask
from abduce.model.beliefs import (
    ANSWERED,
    VACANT,
    Degrees,
    Quantity,
    State,
    choose,
)
from abduce.model.formulas import YES, Is, leaves

# From a case of its own to each goal's result. It gives None, or raises, for a case that it is not fit for.
TracedRun: TypeAlias = Callable[[dict[str, object]], dict[str, Result] | None]

# For each rule, value and belief read. A method that takes more is quicker where it can skip work.
_MOST_STEPS = 1000
# Python takes about 2 kB to compile each. The methods that come after this many are called as they are.
_MOST_STEPS_IN_ALL = 200_000
_MOST_PATTERNS = 8


_AboutGoal: TypeAlias = Callable[[Case, str], object]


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
        with self.tracer.attempt():
            return self._on_every_path(result_of, goal)
        if result_reads(self.program.model, goal) == [goal] and goal in self.program.lookups:
            return self.tracer.call(
                _Results(self.program, goal).of, self.records.whole(self.state[goal]), extent=THING
            )
        return self._called(result_of, goal)

    def _on_every_path(self, about: _AboutGoal, goal: str) -> Any:
        case = _Excerpt(self.program, self.compiler, self.state)
        return self.tracer.on_every_path(lambda: about(case, goal))

    def _called(self, about: _AboutGoal, goal: str) -> Any:
        program, state = self.program, self._excerpt(result_reads(self.program.model, goal))
        return self.tracer.call(
            lambda state: about(_Excerpt(program, program.compiler, state), goal), state, extent=THING
        )

    def may_be_eventful(self, goals: Iterable[str]) -> Mask:
        """Whether the case may have a notice or an assumption. Too often costs time, and never a result."""
        masks = [self._may_be_eventful(self.program.methods[key]) for key in self.state]
        masks += map(self._has_notice, goals)
        return reduce(or_, map(self.tracer.truth, masks), False)

    def _has_notice(self, goal: str) -> Any:
        with self.tracer.attempt():
            return self._on_every_path(has_notice, goal)
        return self._called(has_notice, goal)

    def _may_be_eventful(self, method: Method) -> Any:
        if isinstance(method, Reaching):
            return False
        belief = self.state[method.key]
        if not self._useful_index(method):
            with self.tracer.attempt(_MOST_STEPS * (1 + len(method.reads))):
                return watcher(method, self.compiler)(self.state, belief)
        watch = watcher(method, self.program.compiler)
        return self.tracer.call(watch, self._excerpt(method.reads), self.records.whole(belief), extent=THING)


class _Results:
    """Makes the result of a belief. A table gives the very same belief whenever the same row decides."""

    _ROOM = 4096

    def __init__(self, program: Program, goal: str) -> None:
        self._program, self._goal = program, goal
        self._made: dict[int, tuple[Any, ...]] = {}

    def of(self, belief: Any) -> Result:
        if (made := self._made.get(id(belief))) is None:
            result = result_of(
                _Excerpt(self._program, self._program.compiler, {self._goal: belief}), self._goal
            )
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
    watches: bool,
) -> TracedRun:
    """`samples` are the beliefs in a few cases. If it `watches`, its results may be `Uneventful`."""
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
    if watches:
        results = tracer.where(
            tracing.may_be_eventful(goals), results, tracer.call(Uneventful, results, extent=THING)
        )
    return function_of(tracer.steps, tracer.checks, results)
