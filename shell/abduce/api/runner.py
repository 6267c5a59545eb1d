"""Runs cases for some goals. After many runs it switches to a traced function, which gives equal results."""

import threading
from collections import deque
from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from functools import cached_property, partial
from operator import mul
from time import perf_counter
from typing import TYPE_CHECKING

from abduce.api.outcome import Outcome
from abduce.api.saved_cases import answers_that_count
from abduce.cases.answers import find_question
from abduce.engine.evaluation import Notice
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry, ProgramCache
from abduce.engine.method import RuleMethod
from abduce.engine.program import Program
from abduce.engine.reach import Reaching
from abduce.engine.results import Result, Uneventful
from abduce.model.beliefs import State
from abduce.model.formulas import Call, Compare, Formula, parts_of
from abduce.model.model import Model

if TYPE_CHECKING:
    from abduce.engine.fast.traced_inputs import Form, Habits

# Tracing mostly takes about as long as this many plain runs.
RUNS_BEFORE_TRACING = 250
# It can take far more, so it also waits until the plain runs have taken about as long as it will.
# These are the seconds for any trace, for each rule, for each step of arithmetic, and for each reach.
SECONDS_TO_TRACE = 5e-3, 1.5e-4, 4e-4, 3e-3
# Of those with no index. Most of a larger knowledge base would not fit in a trace.
_MOST_RULES = 25_000
_FORMS_KEPT, _SAMPLES = 250, 7


def _arithmetic_in(formula: Formula) -> int:
    return isinstance(formula, Compare | Call) + sum(map(_arithmetic_in, parts_of(formula)))


class Runner:
    def __init__(self, programs: ProgramCache, goals: tuple[str, ...]) -> None:
        self.programs, self.goals = programs, goals
        self.traced: Callable[[dict[str, object]], dict[str, Result] | None] | None = None
        # All that could be missing from a traced case.
        self.questions = frozenset[str]()
        self._can_trace = not programs.model.contexts
        # The plain runs since it last traced.
        self._runs, self._seconds, self._patience = 0, 0.0, RUNS_BEFORE_TRACING
        self._recent: deque[Form] = deque(maxlen=_FORMS_KEPT)
        self._samples: deque[State] = deque(maxlen=_SAMPLES)
        self._habits: Habits | None = None
        self._tracing = threading.Lock()
        # How to trace again so as to watch for notices, and how many more times they are wanted before that.
        self._trace_watching: Callable[[], None] | None = None
        self._notices_to_wait = 0

    def inquiry(self, case: Mapping[str, object]) -> Inquiry:
        return Inquiry(self.programs, answers_that_count(self.programs, case), self.goals)

    def run_plainly(self, case: Mapping[str, object]) -> Outcome:
        if not (self._can_trace and type(case) is dict):
            return Outcome(self.inquiry(case))
        start = perf_counter()
        outcome = Outcome(inquiry := self.inquiry(case))
        self._seconds += perf_counter() - start
        self._runs += 1
        self._recent.append((tuple(case), tuple(map(type, case.values()))))
        if inquiry.program.lookups:
            self._samples.append(inquiry.case.state)
        if self._runs >= self._patience and self._tracing.acquire(blocking=False):
            try:
                self.questions = inquiry.possible_questions
                self._trace_if_it_pays(inquiry.program)
            finally:
                self._tracing.release()
        return outcome

    @collection_paused()
    def _trace_if_it_pays(self, program: Program) -> None:
        """Cases of a new form make it trace again, but ever more seldom."""
        methods = [program.methods[key] for key, _ in program.plan(self.goals)]
        methods = [each for each in methods if not (isinstance(each, RuleMethod) and each.index)]
        rules = sum(len(each.clauses) for each in methods if isinstance(each, RuleMethod))
        if rules > _MOST_RULES:
            self._can_trace = False
            return
        arithmetic = sum(
            _arithmetic_in(formula) for each in methods for formula in each.formulas() if formula
        )
        sizes = 1, rules, arithmetic, sum(isinstance(each, Reaching) for each in methods)
        if self._seconds < sum(map(mul, sizes, SECONDS_TO_TRACE)):
            self._patience = self._runs + self._runs // 4
            return
        from abduce.engine.fast.traced_inputs import Habits

        runs = self._runs
        self._patience, self._runs, self._seconds = 2 * runs, 0, 0.0
        habits = self._habits = self._habits or Habits(
            lambda name: find_question(self.programs.model, name)[1]
        )
        if habits.widen(list(self._recent.copy())):
            trace = partial(self._trace, program, habits, list(self._samples.copy()))
            trace(watches=False)
            self._trace_watching, self._notices_to_wait = partial(trace, watches=True), runs
        self._recent.clear()
        self._samples.clear()

    @collection_paused()
    def _trace(self, program: Program, habits: "Habits", samples: list[State], watches: bool) -> None:
        from abduce.engine.fast.traced_run import traced_run

        try:
            self.traced = traced_run(program, self.goals, habits, samples, watches)
        except (RecursionError, MemoryError, SyntaxError):
            # It is beyond some limit of Python's, and the plain runs are just as right.
            self._can_trace = False

    def note_notices_wanted(self) -> None:
        """Each time costs a plain run, so a trace that watches for them pays as soon as the first did."""
        self._notices_to_wait -= 1
        if self._trace_watching and self._notices_to_wait <= 0 and self._tracing.acquire(blocking=False):
            try:
                trace: Callable[[], None] | None = self._trace_watching
                self._trace_watching = None
                if trace is not None and self._can_trace:
                    trace()
            finally:
                self._tracing.release()


class TracedOutcome(Outcome):
    """Has only the goals' results. For anything more, the case is run again in the plain way."""

    __slots__ = ("_case", "_results", "_runner")
    _case: dict[str, object]
    _results: dict[str, Result]
    _runner: Runner

    __init__ = object.__init__
    partial = False

    @cached_property
    def inquiry(self) -> Inquiry:  # type: ignore[override]
        return self._runner.inquiry(self._case)

    @cached_property
    def asked(self) -> list[str]:  # type: ignore[override]
        return []

    @property
    def _model(self) -> Model:
        return self._runner.programs.model

    @cached_property
    def missing(self) -> list[str]:
        return [] if self._case.keys() >= self._runner.questions else super().missing

    @cached_property
    def notices(self) -> list[Notice]:
        if type(self._results) is Uneventful:
            return []
        self._runner.note_notices_wanted()
        return super().notices

    @cached_property
    def assumptions(self) -> dict[str, str]:
        is_clear = type(self._results) is Uneventful or not self._model.can_assume
        return {} if is_clear else super().assumptions

    def __getitem__(self, name: str) -> Result:
        try:
            return self._results[name]
        except (KeyError, TypeError):
            pass
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def items(self) -> ItemsView[str, Result]:
        return self._results.items()

    def values(self) -> ValuesView[Result]:
        return self._results.values()
