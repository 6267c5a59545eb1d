"""What the answers so far already settle, and what the open questions could still change.

A belief is open if some question could change it. Beside its present value it then has two bounds:

- `Degrees`: the least and the most that each degree can come to.
- `Quantity`: first the widest range that it can have, with its least cf; then the highest lower end and
  the lowest upper end that it can have (which cross while the number is free), with its greatest cf.
  The first has a value only if the number is sure to be that one, and cannot become unknown.

The first bound has the origin CONCLUDED only if no question or default of the variable can apply.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import heappop, heappush
from typing import Any

from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.asking.ledgers import FEWEST_PARTS
from abduce.engine.case import Case
from abduce.engine.intervals import Influence, Subgoal
from abduce.engine.method import Method
from abduce.engine.program import Program, schedule
from abduce.model.beliefs import CONCLUDED, Degrees, Quantity, State
from abduce.model.domains import Answer, Answers

# Among what it takes to find a belief out, this stands for the variable's own question.
ASK = Influence("")


class BeliefBounds(ConditionBounds):
    case: Case

    def __init__(
        self,
        program: Program,
        answers: Answers,
        goals: tuple[str, ...],
        also: tuple[str, ...] = (),
        lazy: bool = False,
        known: State | None = None,
    ) -> None:
        """`also` names beliefs that are no goals, but may be wanted. `known` has beliefs from a run.

        A `lazy` preview is right only as far as `settle` has been called, which spares the later goals.
        """
        self.program = program
        self.goals = goals
        self._lazy = lazy
        # A goal that has a table is found from the evidence, not asked.
        self._unasked = {goal for goal in goals if not program.methods[goal].answerable}
        also += program.derived(shown_in_questions, goals + also)
        self._order, self._turn, self._readers, self._unplanned = program.derived(schedule, goals + also)
        self._start(answers, known)

    def _start(self, answers: Answers, known: State | None = None) -> None:
        # The present belief of an open key is found only if something reads it.
        super().__init__(Case(self.program, answers, (), known and self.program.on_demand(known)))
        # The keys whose bounds allow for any answer.
        self._free: set[str] = set()
        self._queue = list(range(len(self._order)))
        self._queued = set(self._queue)
        self._is_changed = False
        # Where the chainer last stopped, and the keys that have been settled afresh since.
        self.walk: Any = None
        self.revised: set[str] = set()
        # The questions on pages that have been found not to matter. More answers do not change that.
        self.needless: set[str] = set()
        # For each way of choosing advice, how many steps towards the goals have nothing left open.
        self.finished: dict[object, int] = {}
        if not self._lazy:
            self.settle()

    def find_out(self, subgoal: Subgoal) -> Iterator[Influence]:
        """What it takes to find something out, in order. This is one step of backward chaining.

        An `ask` variable is asked, and then its rules are tried. An `infer` variable is asked only if they
        conclude nothing. A method passes over whatever could no longer change the subgoal.
        """
        method = self.program.methods[subgoal.key]
        if method.is_answered(self.case):
            return
        can_ask = self._is_unasked(method)
        asks_first = can_ask and method.variable.asked_first
        asks_last = can_ask and method.final and not asks_first
        if asks_first:
            yield ASK
        if method.is_crowded:
            yield from self.among(method.reads)
        else:
            yield from method.needs(self, self._with_fallback(subgoal, method, asks_last))
        if asks_last and self.state[subgoal.key].origin != CONCLUDED:
            yield ASK

    def answer(self, name: str, answer: Answer | None) -> None:
        """Takes the first answer for a variable."""
        program, state = self.program, self.case.state
        keys = program.keys_answered_by(name)
        if answer is not None and any(key in self.low and key not in self._free for key in keys):
            # Nobody was going to ask this, so what has been settled may not stand.
            self._start({**self.answers, name: answer})
            return
        self._is_changed = True
        # Anything outside the plan was added on demand, from the earlier answers.
        for key in state.keys() & self._unplanned.keys():
            if not self.case.is_answered(program.methods[key]):
                del state[key]
        self.case.take(name, answer)
        self._enqueue(self._turn[key] for key in keys if key in self._turn)
        if not self._lazy:
            self.settle()

    def _enqueue(self, turns: Iterable[int]) -> None:
        for turn in turns:
            if turn not in self._queued:
                self._queued.add(turn)
                heappush(self._queue, turn)

    def settle(self, through: str | None = None) -> None:
        """Brings the beliefs up to date in the order of the plan: all, or as far as one key."""
        last = len(self._order) if through is None else self._turn[through]
        state, queue = self.case.state, self._queue
        while queue and queue[0] <= last:
            self._queued.remove(turn := heappop(queue))
            key = self._order[turn]
            if key in self.low and key not in self.open:
                continue
            before = self.low.get(key), self.high.get(key)
            is_outdated = self._is_changed and key in state and self._renew(key)
            self._settle(key)
            self.revised.add(key)
            if is_outdated or key not in self.open or before != (self.low[key], self.high[key]):
                self.forget_spans_of(key)
                self._enqueue(self._readers[key])

    def _renew(self, key: str) -> bool:
        """Whether a belief may have changed. One that is costly is not found again until it is read."""
        method, state = self.program.methods[key], self.case.state
        if self.case.is_answered(method):
            return False
        before = state.pop(key)
        is_costly = len(method.reads) >= FEWEST_PARTS or not all(map(state.__contains__, method.reads))
        return is_costly or state[key] != before

    def _settle(self, key: str) -> None:
        method = self.program.methods[key]
        self.own.pop(key, None)
        self._free.discard(key)
        is_moot = self.open.isdisjoint(method.reads) and not self._is_unasked(method)
        if is_moot or next(self.find_out(Subgoal(key, any_order=True)), None) is None:
            self.open.discard(key)
            self.low[key] = self.high[key] = self.case.state[key]
            return
        self.open.add(key)
        variable, (low, high) = method.variable, method.own_bounds(self)
        falls_back = method.final and method.answerable and low.origin != CONCLUDED
        if self._is_unasked(method) and (variable.asked_first or falls_back):
            low, high = method.anything()
            self._free.add(key)
        elif falls_back and variable.default:
            low, high = _widened(low, high, variable.type.belief(variable, variable.default))
        self.low[key], self.high[key] = low, high

    def _is_unasked(self, method: Method) -> bool:
        name = method.variable.name
        return (
            method.variable.askable
            and method.answerable
            and name not in self.answers
            and name not in self._unasked
        )

    def _with_fallback(self, subgoal: Subgoal, method: Method, asks_last: bool) -> Subgoal:
        """Whether the question or the default applies depends on every value, and not just the wanted one."""
        default = method.variable.default
        if not (subgoal.value and method.final and (asks_last or default)):
            return subgoal
        favours_value = default and dict(default.cfs).get(subgoal.value, 0) > 0
        evidence_against_counts = subgoal.negated or subgoal.floor < 0
        fallback_matters = asks_last or favours_value or evidence_against_counts
        if fallback_matters and method.own_bounds(self)[0].origin != CONCLUDED:
            return Subgoal(subgoal.key, any_order=subgoal.any_order)
        return subgoal


def shown_in_questions(program: Program, keys: tuple[str, ...]) -> tuple[str, ...]:
    """What the questions behind these beliefs show, and what the questions behind that show in turn."""
    shown: dict[str, None] = {}
    seen: set[str] = set()
    while keys:
        order = program.order(keys, seen)
        seen.update(order)
        keys = tuple(name for key in order for name in program.methods[key].variable.shown_in_question)
        shown.update(dict.fromkeys(keys))
    return tuple(shown)


def _widened(low: Any, high: Any, assumed: Any) -> tuple[Any, Any]:
    """Bounds that allow for a default as well."""
    if isinstance(low, Degrees):
        pro, con = assumed.pro, assumed.con
        return (
            Degrees(list(map(min, low.pro, pro)), list(map(min, low.con, con)), low.origin),
            Degrees(list(map(max, high.pro, pro)), list(map(max, high.con, con))),
        )
    if isinstance(low, Quantity) and not math.isnan(assumed.low):
        # The default comes first, since min and max keep their first argument against a NaN.
        widest = replace(low, low=min(assumed.low, low.low), high=max(assumed.high, low.high), cf=0.0)
        return widest, replace(
            high, low=max(assumed.low, high.low), high=min(assumed.high, high.high), cf=1.0
        )
    return low, high
