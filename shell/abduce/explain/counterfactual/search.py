"""The search for changed answers that make a claim the result."""

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import combinations, count
from typing import NamedTuple

from abduce.cases.claims import Claim
from abduce.engine.case import Case
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import applies, is_result
from abduce.errors import AnswerError
from abduce.explain.counterfactual.answer_changes import AnswerChanges, SearchState, size_of
from abduce.explain.counterfactual.demands import Demands
from abduce.explain.counterfactual.plans import Change, Plan, is_number, names_in
from abduce.explain.counterfactual.rounding import shows_it
from abduce.maths.operations import FLOATS, INF
from abduce.model.beliefs import Degrees, strengths
from abduce.model.domains import Answer
from abduce.model.instances import amended, declared_name

MOST_SUGGESTIONS = 5
# The default budget is about this many conditions' worth of work, whatever the size of the knowledge base.
_DEFAULT_WORK = 2_000_000
_FEWEST_RUNS, _MOST_RUNS = 3, 3000
# Measured beside one condition: what it costs to read one backwards, and to find a belief with a table.
_BACKWARDS, _TABLE = 30, 8
# Once there is a suggestion, how many runs are spent on others that take one change more.
_RUNS_FOR_MORE = 60
_CHILDREN_PER_CLIMB = 150


def is_reached(case: Case, claim: Claim) -> bool:
    return bool(applies(case, claim.variable)) and (
        is_result(case, claim) or shows_it(case.model, case.state, claim.condition)
    )


class Found(NamedTuple):
    plan: Plan
    answers: dict[str, Answer | None]
    case: Case


class _Node(NamedTuple):
    """A plan that was run, and is not enough."""

    # The lower, the nearer to the claim it seems.
    distance: tuple[float, float, int]
    # Its next steps, the shortest first.
    children: list[Plan]
    plan: Plan


class Search:
    """First the shortest plans, in order, which proves the fewest. If that is too slow, it climbs instead."""

    def __init__(self, inquiry: Inquiry, claim: Claim, budget: int | None) -> None:
        self.inquiry, self.claim = inquiry, claim
        self.state = SearchState(inquiry, claim.condition)
        self.state.budget = budget or _MOST_RUNS
        self._sets_own_budget = budget is None
        self.found: list[Found] = []
        self.ran_out = False
        # The fewest changes in a plan that was passed over.
        self._omitted = INF
        # For each question, the fewest changes in a plan that changed it and failed.
        self._failures: dict[str, float] = {}
        self._nodes: dict[Plan, _Node | None] = {}
        self._queued: set[Plan] = set()
        self._turns = count()
        self._queue: list[tuple[int, int, Plan, Iterator[Plan]]] = []

    @property
    def runs(self) -> int:
        return math.ceil(self.state.spent - 1e-9)

    @property
    def least_possible(self) -> float:
        """It is shown that fewer changes than this cannot work."""
        doubts = [size for name, size in self._failures.items() if name in self.state.sampled]
        return min(self._omitted, self._queue[0][0] if self._queue else INF, *doubts)

    def run(self) -> None:
        start = Inquiry(
            self.inquiry.programs, self.inquiry.stated, *self._goals(), self.inquiry.is_provisional
        )
        self._enqueue(self._children(self._expand(frozenset(), start.case)))
        budget = self.state.budget
        self._shortest_first(budget * 0.6)
        if self._queue and not self.found:
            self._pile_up()
            self._climb()
        self._shortest_first(budget)
        if not self._queue and not self.found:
            self._enqueue(self._other_counts())
            self._shortest_first(budget)
        self.ran_out = bool(self._queue) and self._queue[0][0] < self._fewest() + (
            len(self.found) < MOST_SUGGESTIONS
        )
        self._shortest_first(min(budget, self.state.spent + _RUNS_FOR_MORE), spare=1)
        self.found.sort(key=lambda each: len(each.answers))
        del self.found[MOST_SUGGESTIONS:]

    def _goals(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return (self.claim.variable,), self.inquiry.declared_goals

    def _fewest(self) -> float:
        return min((len(each.answers) for each in self.found), default=INF)

    def _can_run(self, limit: float = INF) -> bool:
        return self.state.spent + 1 <= min(limit, self.state.budget)

    def _shortest_first(self, limit: float, spare: int = 0) -> None:
        while self._queue and self._can_run(limit):
            if self._queue[0][0] > self._fewest() + (spare if len(self.found) < MOST_SUGGESTIONS else -1):
                return
            _, _, plan, siblings = heappop(self._queue)
            self._enqueue(siblings)
            if node := self._visit(plan):
                self._enqueue(self._children(node))

    def _enqueue(self, plans: Iterator[Plan]) -> None:
        """Only the first that is new. The others wait behind it."""
        if plan := next((each for each in plans if each not in self._queued), None):
            self._queued.add(plan)
            heappush(self._queue, (len(names_in(plan)), next(self._turns), plan, plans))

    def _pile_up(self) -> None:
        """Evidence mostly adds up, so this joins the plans that came nearest, and keeps each that helps."""
        pile, *others = sorted(filter(None, self._nodes.values()), key=lambda node: node.distance)
        halfway = (self.state.spent + self.state.budget) / 2
        for other in others:
            if self.found or not self._can_run(halfway):
                return
            if names_in(other.plan).isdisjoint(names_in(pile.plan)):
                joined = self._visit(pile.plan | other.plan)
                pile = joined if joined and joined.distance[:2] < pile.distance[:2] else pile

    def _climb(self) -> None:
        """Goes on from whatever has come nearest, with a share of the runs that are left."""
        frontier = [(node.distance, at, node) for at, node in enumerate(self._nodes.values()) if node]
        frontier.sort()
        while frontier and not self.found and self._can_run():
            node = heappop(frontier)[2]
            share = max(1, min(_CHILDREN_PER_CLIMB, int(self.state.budget - self.state.spent) // 8))
            fresh = (plan for plan in self._children(node) if plan not in self._nodes)
            for _, plan in zip(range(share), fresh, strict=False):
                if self.found or not self._can_run():
                    return
                if child := self._visit(plan):
                    heappush(frontier, (child.distance, len(self._nodes), child))
            if next(fresh, None):
                heappush(frontier, (node.distance, -len(self._nodes), node))

    def _children(self, node: _Node) -> Iterator[Plan]:
        for step in node.children:
            slots = {change[:2] for change in step}
            kept = (change for change in node.plan if change[:2] not in slots)
            # Without their strides, equal plans are equal however they were reached.
            yield frozenset(Change(*change[:3]) for change in step).union(kept)

    def _other_counts(self) -> Iterator[Plan]:
        """No rule reads a number of instances that is known, so these are a last resort."""
        for name, answer in self.inquiry.answers.items():
            if (
                answer
                and answer.number is not None
                and declared_name(name) in self.inquiry.programs.model.contexts
            ):
                for number in {answer.number + 1, max(0.0, answer.number - 1), 0.0} - {answer.number}:
                    yield frozenset([Change(name, "", Answer(number=number))])

    def _visit(self, plan: Plan) -> _Node | None:
        if plan not in self._nodes:
            self._nodes[plan] = None
            names = names_in(plan)
            if any(each.answers.keys() < names for each in self.found) or not (tried := self._try(plan)):
                return None
            if is_reached(tried.case, self.claim):
                self._keep(self._pruned(tried))
            else:
                self._expand(plan, tried.case)
        return self._nodes[plan]

    def _try(self, plan: Plan) -> Found | None:
        self.state.spent += 1
        model, stated = self.inquiry.programs.model, self.inquiry.stated
        changed: dict[str, Answer | None] = {}
        for name, value, answer, _ in sorted(plan, key=lambda change: change[:2]):
            if value and answer:
                before = changed.get(name) or stated.get(name) or Answer()
                cfs = dict.fromkeys(model.variables[declared_name(name)].values, -1.0)
                answer = Answer(tuple((cfs | dict(before.cfs) | dict(answer.cfs)).items()))
            changed[name] = answer
        answers = amended(stated, changed.items())
        try:
            return Found(plan, changed, Inquiry(self.inquiry.programs, answers, *self._goals()).case)
        except AnswerError:
            # They break a `require`, which other changes might mend, or the claim's instance is gone.
            if model.requirements:
                self._omitted = min(self._omitted, len(changed))
            return None

    def _expand(self, plan: Plan, case: Case) -> _Node:
        answer_changes, names = AnswerChanges(self.state, case, plan), names_in(plan)
        steps = Demands(answer_changes).of(self.claim)
        if self._sets_own_budget and not plan:
            self.state.budget = self._affordable(case, len(answer_changes.degrees))
        self._omitted = min(self._omitted, max(steps.omitted, len(names)))
        self._failures |= {name: min(len(names), self._failures.get(name, INF)) for name in names}
        children = sorted(steps.options, key=lambda step: len({change.name for change in step} - names))
        distance = -self._margin(case), sum(answer_changes.gaps.values()), -len(names)
        node = self._nodes[plan] = _Node(distance, children, plan)
        return node

    def _affordable(self, case: Case, read_backwards: int) -> int:
        work = size_of(case.program, case.program.order(case.goals)) + len(case.answers)
        work += _BACKWARDS * read_backwards + _TABLE * len(case.model.tables)
        return self.runs + max(_FEWEST_RUNS, min(_MOST_RUNS - self.runs, _DEFAULT_WORK // work))

    def _margin(self, case: Case) -> float:
        """By how much the claim leads. It is negative while it trails."""
        claim, belief = self.claim, case.belief(self.claim.variable)
        variable = case.model.variables[claim.variable]
        if not (isinstance(belief, Degrees) and variable.type.values_are_rivals and claim.value):
            return case.degree(claim.condition)
        ranks = [math.atan(rank) if rank == rank else 0.0 for rank in strengths(FLOATS, belief)]
        own = ranks.pop(variable.values.index(claim.value))
        return (own - max(ranks, default=0.0)) * (-1 if claim.negated else 1)

    def _pruned(self, found: Found) -> Found:
        """Drops the changes that it works without. What is shown to be the fewest has none."""
        while len(names := sorted(found.answers)) > max(1, min(self.least_possible, self._fewest())):
            lesser = (
                frozenset(change for change in found.plan if change.name in kept)
                for kept in map(set, combinations(names, len(names) - 1))
            )
            tried = (self._try(plan) for plan in lesser if not self._nodes.get(plan) and self._can_run())
            if not (
                better := next((each for each in tried if each and is_reached(each.case, self.claim)), None)
            ):
                break
            found = better
        return found

    def _keep(self, found: Found) -> None:
        if all(self._gist(each) != self._gist(found) for each in self.found):
            self.found = [each for each in self.found if not found.answers.keys() < each.answers.keys()]
            if not any(each.answers.keys() < found.answers.keys() for each in self.found):
                self.found.append(found)

    def _gist(self, found: Found) -> set[object]:
        """Two suggestions are one if they differ only in how far a number moves, or within a list."""

        def gist(change: Change) -> object:
            name, value, answer, _ = change
            now = self.inquiry.stated.get(name)
            if answer and is_number(change):
                return name, now and now.number is not None and (answer.number or 0) > now.number
            return name if value or (answer and answer.items) else change

        return set(map(gist, found.plan))
