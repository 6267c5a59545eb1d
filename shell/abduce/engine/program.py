"""A model without contexts, made ready to run: a method for each belief, and the order to run them in."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from typing import Any

from abduce.engine.compiler import Compiler
from abduce.engine.fast.lookup import TableLookup
from abduce.engine.gc_pause import collection_paused
from abduce.engine.lets import Branching, Calculation, Counting, Measuring, NamedCondition
from abduce.engine.method import Asked, Calculus, Finder, Method, RuleMethod
from abduce.engine.reach import Reaching
from abduce.errors import Problem
from abduce.maths.operations import FLOATS, Operations
from abduce.model.beliefs import Belief, State
from abduce.model.domains import Answers
from abduce.model.formulas import MEASURES, Conditional, Count, Measure, Reading, Stage
from abduce.model.keys import REACH, key_for, keys_in, own_key, reach_key
from abduce.model.model import Model
from abduce.model.rules import Clause
from abduce.model.variables import Variable

_CACHED_PLANS = 32
_CACHED_BELIEFS = 256
_LINKS_SHOWN = 12


class Program:
    def __init__(self, model: Model, calculi: Sequence[Calculus], ops: Operations = FLOATS) -> None:
        self.model = model
        self.compiler = Compiler(model, ops)
        self.methods = {method.key: method for method in methods_for(model, calculi)}
        self._add_reaches()
        # The methods whose place an answer takes, where that is more than the one named for the variable.
        self.parts: dict[str, list[Method]] = defaultdict(list)
        for method in self.methods.values():
            if method.key != method.variable.name and method.answerable:
                self.parts[method.variable.name].append(method)
        for name, parts in self.parts.items():
            if self.methods[name].answerable:
                parts.append(self.methods[name])
        self.parts = dict(self.parts)
        self._finders: dict[str, Finder] = {}
        self._is_new = True
        self.lookups: dict[str, TableLookup] = {}
        self.plan = lru_cache(_CACHED_PLANS)(self._plan)
        self._run_plan = lru_cache(_CACHED_PLANS)(self._plan_without_reaches)
        variables = model.variables
        self._belief = lru_cache(_CACHED_BELIEFS)(
            lambda name, answer: variables[name].type.belief(variables[name], answer)
        )
        # Keeps what others make of this program for some goals.
        self.derived = lru_cache(_CACHED_PLANS)(lambda make, keys: make(self, keys))

    def _add_reaches(self) -> None:
        """For all that an `unless`, an `assuming` or a goal's condition depends on."""
        exceptions = [part for rule in self.model.rules if rule.guard for part in rule.conditions[1:]]
        pending = keys_in(self.model, *exceptions)
        lets = (method for method in self.methods.values() if method.variable.formula is not None)
        pending += [key for method in lets for key in method.reads if key.endswith(REACH)]
        while pending:
            subject = self.methods.get(pending.pop().removesuffix(REACH))
            if subject and reach_key(subject.key) not in self.methods:
                self.methods[reach_key(subject.key)] = Reaching(subject)
                pending += subject.reads

    def finder(self, key: str) -> Finder:
        """Compiled when it is first needed."""
        if key not in self._finders:
            method = self.methods[key]
            if isinstance(method, RuleMethod) and method.may_have_index and self.compiler.ops is FLOATS:
                lookup = self.lookups[key] = TableLookup(method, self.compiler, finder_of)
                self._finders[key] = lookup.find
            else:
                self._finders[key] = finder_of(method, self.compiler)
        return self._finders[key]

    def order(
        self, keys: Iterable[str], known: Container[str] = (), loops: list[list[str]] | None = None
    ) -> list[str]:
        """These keys and all that they are found from, each after what it reads."""
        methods = self.methods
        done: dict[str, None] = {}
        path: dict[str, Iterator[str]] = {"": iter(keys)}
        pending = path[""]
        while True:
            for key in pending:
                if key in done or key in known or key not in methods:
                    continue
                if key not in path:
                    pending = path[key] = iter(methods[key].reads)
                    break
                if loops is not None and len(loops) < 50:
                    chain = list(path)
                    loops.append(chain[chain.index(key) :])
            else:
                key, _ = path.popitem()
                if not path:
                    return list(done)
                done[key] = None
                pending = next(reversed(path.values()))

    @collection_paused()
    def _plan(self, keys: tuple[str, ...]) -> list[tuple[str, Finder]]:
        return [(key, self.finder(key)) for key in self.order(keys)]

    def _plan_without_reaches(self, keys: tuple[str, ...]) -> tuple[list[tuple[str, Finder]], bool]:
        """And whether it had any. Most rules never come to their `unless`, so its reach can wait."""
        plan = [step for step in self.plan(keys) if not step[0].endswith(REACH)]
        return plan, len(plan) < len(self.plan(keys))

    def answered(self, answers: Answers) -> State:
        """The beliefs that these answers give by themselves."""
        variables, state = self.model.variables, {}
        for name, answer in answers.items():
            if answer is not None:
                variable = variables[name]
                is_costly = len(answer.cfs) > 1 or (
                    answer.cfs and len(variable.values) > 1 and answer.cfs[0][1] != 1
                )
                state[name] = (
                    self._belief(name, answer) if is_costly else variable.type.belief(variable, answer)
                )
        for name in self.parts.keys() & state.keys():
            belief = state.pop(name)
            state.update((method.key, method.answered(belief)) for method in self.parts[name])
        return state

    def run(self, keys: tuple[str, ...], answers: Answers) -> State:
        """The beliefs that these keys need. Any other is found when it is first read."""
        if self._is_new:
            # Large tables compile their rules as they first come to them.
            self._is_new = False
            with collection_paused():
                return self.run(keys, answers)
        plan, has_reaches = self._run_plan(keys)
        # A plain dictionary is quicker to read, and will do while the plan leaves nothing out.
        state = self.on_demand(self.answered(answers)) if has_reaches else self.answered(answers)
        for key, find in plan:
            if key not in state:
                state[key] = find(state)
        return state if has_reaches else self.on_demand(state)

    def rerun(self, keys: tuple[str, ...], before: State, answers: Answers, name: str) -> State:
        """As `run`, from the beliefs that these keys had with another answer, or none, for one variable."""
        order, turns, readers, unplanned = self.derived(schedule, keys)
        state, given = self.on_demand(before), self.answered({name: answers.get(name)})
        own = self.keys_answered_by(name)
        for key in state.keys() & unplanned.keys():
            if key in own or not self._is_answered(key, answers):
                del state[key]
        state.update(given)
        queue, last = sorted(turns[key] for key in own if key in turns), -1
        while queue:
            if (turn := heappop(queue)) == last or (key := order[last := turn]) not in before:
                continue
            if not self._is_answered(key, answers):
                state[key] = self.finder(key)(state)
            for reader in readers[key] if state[key] != before[key] else ():
                heappush(queue, reader)
        return state

    def keys_answered_by(self, name: str) -> list[str]:
        return [method.key for method in self.parts.get(name, ())] or [name]

    def _is_answered(self, key: str, answers: Answers) -> bool:
        method = self.methods[key]
        return method.answerable and answers.get(method.variable.name) is not None

    def on_demand(self, known: State) -> State:
        """A copy, which finds any other belief when it is first read."""
        state = _OnDemand(known)
        state._program = self
        return state

    def complete(self, keys: Iterable[str], state: State) -> None:
        for key in self.order(keys, known=state):
            state[key] = self.finder(key)(state)

    def problems(self) -> list[Problem]:
        """Loops, and whatever else only the methods can see."""
        loops: list[list[str]] = []
        self.order(self.methods, loops=loops)
        problems, reported = [], set[str]()
        for loop in loops:
            # A loop of reaches only mirrors one of beliefs.
            if reported.isdisjoint(loop) and not any(key.endswith(REACH) for key in loop):
                reported.update(loop)
                problems.append(self._loop_problem([self.methods[key] for key in loop]))
        return problems + [problem for method in self.methods.values() for problem in method.problems()]

    def _loop_problem(self, loop: list[Method]) -> Problem:
        links, places = [], []
        for method, needed in zip(loop, [*loop[1:], loop[0]], strict=True):
            place, how = method.variable.place, "its formula" if method.variable.formula else "the tables"
            for rule, then in method.clauses if isinstance(method, RuleMethod) else ():
                if needed.key in keys_in(self.model, *rule.conditions, then.expression):
                    place, how = rule.place, f"rule {rule.name}" if rule.name else "a rule"
                    break
            places.append(place)
            links.append(f"  {_subject(method)} needs {_subject(needed)}, by {how} at {place}")
        if len(links) > _LINKS_SHOWN:
            links[_LINKS_SHOWN - 2 : -1] = [f"  … and {len(links) - _LINKS_SHOWN + 1:,} more …"]
        hint = "\n".join([*links, "Remove one of these links, or give one step a variable of its own."])
        return places[0].problem(f"{_subject(loop[0])} depends on itself, in a loop", hint)


class _OnDemand(dict[str, Any]):
    """A state that finds a belief when it is first read."""

    __slots__ = ("_program",)
    _program: Program

    def __missing__(self, key: str) -> Belief:
        reads = self._program.methods[key].reads
        if not all(map(self.__contains__, reads)):
            self._program.complete(reads, self)
        belief = self[key] = self._program.finder(key)(self)
        return belief


def schedule(
    program: Program, keys: tuple[str, ...]
) -> tuple[list[str], dict[str, int], dict[str, list[int]], dict[str, None]]:
    """The keys in the order of the plan, the turn of each, the turns of its readers, and all other keys."""
    order = program.order(keys)
    readers: dict[str, list[int]] = {key: [] for key in order}
    for turn, key in enumerate(order):
        for read in program.methods[key].reads:
            readers.get(read, []).append(turn)
    unplanned = dict.fromkeys(program.methods.keys() - readers.keys())
    return order, {key: turn for turn, key in enumerate(order)}, readers, unplanned


def finder_of(method: Method, compiler: Compiler) -> Finder:
    """The method's own, and then the variable's default."""
    find, variable, ops = method.compile(compiler), method.variable, compiler.ops
    if isinstance(method, RuleMethod):
        find = method.keeping_default_out(compiler, find)
    default = variable.default if method.final and method.answerable else None
    return (
        (lambda state: variable.type.with_default(ops, variable, default, find(state))) if default else find
    )


def _subject(method: Method) -> str:
    return f"`{method.variable.declared_name}{f' is {method.value}' if method.value else ''}`"


def methods_for(model: Model, calculi: Sequence[Calculus]) -> Iterator[Method]:
    """Which method finds each belief."""
    for name, variable in model.variables.items():
        key = own_key(name) if name in model.tabled else name
        if variable.formula is not None:
            yield from _for_formula(model, variable)
        elif name in model.clauses or variable.combination.has_prior:
            calculus, kind = next((each, kind) for each in calculi if (kind := each.rule_method(variable)))
            yield from _of(calculus, _for_rules(kind, model, variable, model.clauses.get(name, []), key))
        else:
            yield Asked(model, variable, key)
    for calculus in calculi:
        yield from _of(calculus, calculus.methods(model))


def _of(calculus: Calculus, methods: Iterable[Method]) -> Iterator[Method]:
    for method in methods:
        method.calculus = calculus
        yield method


def _for_formula(model: Model, variable: Variable) -> Iterator[Method]:
    """The functions of a calculus come with that calculus."""
    match variable.formula:
        case Measure(function) if function in MEASURES:
            yield Measuring(model, variable)
        case Measure() | Reading():
            pass
        case Conditional():
            yield Branching(model, variable)
        case Count():
            yield Counting(model, variable)
        case _:
            yield (NamedCondition if variable.values else Calculation)(model, variable)


def _for_rules(
    method: type[RuleMethod], model: Model, variable: Variable, clauses: list[Clause], key: str
) -> Iterator[Method]:
    name = variable.name
    yield method(model, variable, clauses, key)
    if any(conclusion.rereads for _, conclusion in clauses):
        plain = [clause for clause in clauses if not clause[1].rereads]
        yield method(model, variable, plain, key_for(name, Stage.UNREFINED), final=False)
    if not variable.type.values_stand_alone:
        return
    # Each value is a variable of its own, so that one can be concluded from another.
    by_value: dict[str, list[Clause]] = {value: [] for value in variable.values}
    for clause in clauses:
        by_value[clause[1].values[0]].append(clause)
    for value, own in by_value.items():
        yield method(model, variable, own, key_for(name, Stage.CONCLUDED, value), value, final=False)
        if len(plain := [clause for clause in own if clause[1].rereads is not Stage.UNREFINED]) < len(own):
            yield method(model, variable, plain, key_for(name, Stage.UNREFINED, value), value, final=False)
