"""Where a demand on the rules meets the answers: which may change, and to what."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from operator import call
from typing import Any, NamedTuple

from abduce.engine.case import Case
from abduce.engine.compiler import Degree
from abduce.engine.inquiry import Inquiry
from abduce.engine.method import Method, RuleMethod
from abduce.engine.program import Program
from abduce.explain.backward import (
    Balance,
    Landmarks,
    allowed,
    answers_stating,
    bisected,
    bound_in,
    decimals_in,
    first_crossing,
    formulas_in,
    marks_of,
    places_of,
)
from abduce.explain.counterfactual.plans import HOPELESS, Change, Join, Plan, Plans, singly
from abduce.explain.counterfactual.rounding import shows_it
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import CONCLUDED, State
from abduce.model.domains import Answer
from abduce.model.formulas import Compare, Condition, Fuzzy, Is, Known, Number
from abduce.model.keys import own_key
from abduce.model.rules import Clause
from abduce.model.variables import Variable
from abduce.phrasing.phrases import oriented

_MOST_PLACES = 10


class Demand(NamedTuple):
    """A degree is to come above a level, or else to no more than it."""

    condition: Condition
    up: bool
    level: float

    def is_met_by(self, degree: float) -> bool:
        return (degree > self.level + DEGREE_TOLERANCE) == self.up


class SearchState:
    """What one search keeps from run to run."""

    def __init__(self, inquiry: Inquiry, claim: Condition) -> None:
        self.inquiry, self.claim = inquiry, claim
        self.budget = 0
        # In runs. To try a number on a part of the rules counts as that part of a run.
        self.spent = 0.0
        self.spent_on_numbers = 0.0
        # The questions of whose answers only a sample is tried, so that a failure proves nothing.
        self.sampled: set[str] = set()
        # Each keeps its condition alive, since it is found by that condition's identity.
        self.compiled: dict[int, tuple[Degree, Condition]] = {}
        self.clauses: dict[Method, dict[str, list[Clause]]] = {}
        self.any_answer: dict[tuple[str, Answer | None], Plans] = {}
        # A few changed answers leave most rules with the same plans to join as in the run before.
        room = 2 * len(inquiry.program.model.rules)
        self.joined: Callable[[Join, tuple[Plans, ...]], Plans] = lru_cache(room)(call)

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks([*formulas_in(self.inquiry.programs.model), self.claim])

    def may_answer(self, method: Method) -> bool:
        """An answer that would overrule the rules or the tables is no suggestion, unless it was given."""
        variable, inquiry = method.variable, self.inquiry
        if not (variable.askable and method.answerable):
            return False
        if variable.name in inquiry.stated or variable.name not in inquiry.program.methods:
            return True
        has_table = not inquiry.program.methods[variable.name].answerable
        if has_table and variable.name in inquiry.goals:
            return False
        key = own_key(variable.name) if has_table else variable.name
        return variable.asked_first or inquiry.case.belief(key).origin != CONCLUDED


def size_of(program: Program, keys: Iterable[str]) -> int:
    """Roughly what it costs to find these beliefs, in conditions."""
    methods = [program.methods[key] for key in keys]
    return sum(1 + len(each.reads) + 3 * len(getattr(each, "clauses", ())) for each in methods)


class AnswerChanges:
    """For one case, in which the changes of `made` have been made already."""

    def __init__(self, search: SearchState, case: Case, made: Plan) -> None:
        self.search, self.case = search, case
        self._fixed = {change[:2] for change in made}
        self.degrees: dict[int, float] = {}
        self._solved: dict[Demand, Plans] = {}
        # How far from met the demands are that the rules give no way to.
        self.gaps: dict[Demand, float] = {}

    def _compiled(self, condition: Condition) -> Degree:
        compiled, identity = self.search.compiled, id(condition)
        if identity not in compiled:
            compiled[identity] = self.case.compiler.degree(condition), condition
        return compiled[identity][0]

    def degree(self, condition: Condition) -> float:
        identity = id(condition)
        if identity not in self.degrees:
            self.degrees[identity] = self._compiled(condition)(self.case.state)
        return self.degrees[identity]

    def clauses(self, method: RuleMethod, value: str) -> list[Clause]:
        if method not in self.search.clauses:
            by_value = self.search.clauses[method] = defaultdict(list)
            for clause in method.clauses:
                by_value[clause[1].values[0]].append(clause)
        return self.search.clauses[method][value]

    def _open(self, variable: Variable, answers: Iterable[Answer | None]) -> Iterator[Change]:
        """The changes to these answers, but for those that would change nothing, or undo an earlier one."""
        name, now = variable.name, self.case.answers.get(variable.name)
        for answer in answers:
            value = answer.cfs[0][0] if answer and variable.type.values_stand_alone else ""
            is_same = answer == now or (value and answer and now and answer.cfs[0] in now.cfs)
            if not is_same and (name, value) not in self._fixed:
                yield Change(name, value, answer)

    def _withdrawal(self, variable: Variable) -> list[None]:
        """To unsay an answer is only suggested where a rule looks for just that."""
        return [None] * (variable.declared_name in self.search.landmarks.tested_for_knowledge)

    def any_answer(self, method: Method) -> Plans:
        variable, now = method.variable, self.case.answers.get(method.variable.name)
        if not self.search.may_answer(method):
            return HOPELESS
        if not variable.type.has_few_answers:
            self.search.sampled.add(variable.name)
        if (variable.name, "") in self._fixed:
            return HOPELESS
        kept = self.search.any_answer if not variable.type.values_stand_alone else {}
        if (variable.name, now) not in kept:
            answers = [*self.search.landmarks.answers(variable, now), *self._withdrawal(variable)]
            kept[variable.name, now] = singly(self._open(variable, answers))
        return kept[variable.name, now]

    def answers_for(self, method: Method, demand: Demand) -> Plans | None:
        """The answers that meet a demand on this belief alone, or None if it is not that simple."""
        variable, condition = method.variable, demand.condition
        if not self.search.may_answer(method):
            return None
        # Without its answer a variable has what its rules or its default say, which only a run can tell.
        is_unsure = bool(method.reads or variable.default)
        if isinstance(condition, Is):
            sign = 1.0 if demand.up != condition.negated else -1.0
            answers = answers_stating(variable, {condition.value: sign})
            withdrawal = self._withdrawal(variable) if is_unsure or demand.is_met_by(0.0) else []
            return singly(self._open(variable, [*answers, *withdrawal]))
        if variable.type.is_quantity:
            return self._numbers_for(variable, demand, is_unsure)
        if isinstance(condition, Known) and demand.up == condition.negated:
            return singly(self._open(variable, self._withdrawal(variable)))
        return self.any_answer(method)

    def _numbers_for(self, variable: Variable, demand: Demand, is_unsure: bool) -> Plans | None:
        """The nearest on each side. A number stays free to move again, as a later rule may ask for more."""
        condition, name, now = demand.condition, variable.name, self._number(variable)
        if bound := bound_in(condition):
            tried = self.search.landmarks.around(variable, bound[1], now)
        elif isinstance(condition, Fuzzy):
            tried = marks_of(variable, condition.term)
            self.search.sampled.add(name)
        elif isinstance(condition, Known):
            tried = self.search.landmarks.numbers(variable, now)
            tried = [tried[len(tried) // 2]]
        else:
            return None
        find, program = self._compiled(condition), self.case.program
        fitting = [
            number
            for number in [*tried, *([] if now is None else [now])]
            if demand.is_met_by(find(program.answered({name: Answer(number=number)})))
        ]
        if now is None:
            nearest = fitting if bound else _nearest(fitting, tried[len(tried) // 2] if tried else 0.0)
            # One bound can be met at itself and beyond, and then it is the rounder.
            nearest = [bound[1]] if bound and bound[1] in nearest else nearest
        else:
            nearest = _nearest(fitting, now)
        changes = [
            Change(name, "", Answer(number=each), 0.0 if now is None else each - now) for each in nearest
        ]
        if is_unsure or demand.is_met_by(0.0) or (isinstance(condition, Known) and not fitting):
            changes += self._open(variable, self._withdrawal(variable))
        return singly(changes)

    def _number(self, variable: Variable) -> float | None:
        answer = self.case.answers.get(variable.name)
        return answer.number if answer else None

    def without_default(self, method: Method) -> Any:
        if method.variable.default:
            return method.compile(self.case.compiler)(self.case.state)
        return self.case.belief(method.key)

    def note_gap(self, demand: Demand) -> None:
        condition, _, level = demand
        gap = abs(self.degree(condition) - level)
        if isinstance(condition, Compare):
            left, right = self.case.amount(condition.left), self.case.amount(condition.right)
            gap = (abs(left.low - right.low) + abs(left.high - right.high)) / 2
        self.gaps[demand] = gap / (1 + gap) if math.isfinite(gap) else 1.0

    def table_numbers_for(self, demand: Demand) -> Iterator[tuple[RuleMethod, set[float]]]:
        """Each table behind a comparison, with those of its numbers that alone would meet it."""
        condition, program = demand.condition, self.case.program
        assert isinstance(condition, Compare)
        find, balance = self._compiled(condition), Balance(program, condition, self.case.answers)

        def is_met(name: str, number: float) -> bool:
            state, _ = balance.at(name, number)
            return demand.is_met_by(find(state)) or self._looks_met(demand, state)

        for variable in balance.quantities:
            table = program.methods[variable.name]
            picks_a_row = not (variable.combination.adds or variable.combination.is_fuzzy)
            is_found = picks_a_row and not self.case.is_answered(table)
            if is_found and isinstance(table, RuleMethod) and table.may_have_index:
                amounts = (then.expression for _, then in table.clauses)
                numbers = {each.value for each in amounts if isinstance(each, Number)}
                yield table, set(filter(partial(is_met, variable.name), numbers))

    def _looks_met(self, demand: Demand, state: State) -> bool:
        is_claim = demand.up and demand.condition == self.search.claim
        return is_claim and shows_it(self.case.model, state, demand.condition)

    def solutions(self, demand: Demand) -> Plans:
        """For a comparison of calculated numbers: each number that meets it when it alone is changed."""
        # Most of the budget is kept for the other answers.
        if self.search.spent_on_numbers > self.search.budget / 3:
            return HOPELESS
        if demand not in self._solved:
            assert isinstance(demand.condition, Compare)
            program = self.case.program
            balance = Balance(program, demand.condition, self.case.answers)
            cost = size_of(program, balance.behind) / size_of(program, program.order(self.case.goals))
            changes = [
                Change(variable.name, "", Answer(number=number))
                for variable in balance.quantities
                if variable.role != "context" and self.search.may_answer(program.methods[variable.name])
                for number in self._solve(variable, demand, balance, cost)
            ]
            self._solved[demand] = singly(changes)
        return self._solved[demand]

    def _solve(self, variable: Variable, demand: Demand, balance: Balance, cost: float) -> Iterator[float]:
        find, search, places = self._compiled(demand.condition), self.search, places_of(variable)
        is_equation = (
            demand.up and isinstance(demand.condition, Compare) and oriented(demand.condition)[0] == "="
        )

        def verdict(number: float) -> tuple[bool, float]:
            """Whether the demand is met, and by how much the left side is the greater."""
            if search.spent + cost > search.budget:
                return False, before
            search.spent += cost
            search.spent_on_numbers += cost
            state, excess = balance.at(variable.name, number)
            return self._looks_met(demand, state) or demand.is_met_by(find(state)), excess

        def has_crossed(before: float, number: float) -> bool:
            is_met, excess = verdict(number)
            return is_met or excess * before < 0 or (math.isnan(excess) and abs(before) > 0)

        now = self._number(variable)
        tried = search.landmarks.numbers(variable, now)
        start = tried[len(tried) // 2] if now is None else now
        before = math.nan
        is_met, before = verdict(start)
        if is_met:
            # An unknown number is best given as the last that would do.
            misses = [number for number in tried if not verdict(number)[0]]
            for miss in _nearest(misses, start):
                yield bisected(variable, miss, start, partial(has_crossed, 0), places)
            return
        above, below = [each for each in tried if each > start], [each for each in tried if each < start]
        for side in (above, below[::-1]):
            digits = _MOST_PLACES if is_equation and places is None else places
            found = first_crossing(variable, [start, *side], partial(has_crossed, before), digits)
            if found is not None and is_equation:
                # The shortest number that will do.
                shorter = allowed(variable, (round(found, each) for each in range(digits or 0)))
                shorter.sort(key=lambda each: decimals_in([each]))
                found = next((each for each in shorter if verdict(each)[0]), found)
            if found is not None:
                yield found


def _nearest(numbers: list[float], centre: float) -> list[float]:
    """The nearest on each side, and of those the nearer first."""
    if centre in numbers:
        return [centre]
    below, above = [each for each in numbers if each < centre], [each for each in numbers if each > centre]
    return sorted([*sorted(below)[-1:], *sorted(above)[:1]], key=lambda each: abs(each - centre))
