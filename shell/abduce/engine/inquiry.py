"""A knowledge base, its goals and its answers: everything else about a consultation is derived."""

import datetime
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias

from abduce.cases.answers import has_today
from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link, next_questions, open_questions
from abduce.engine.assumptions import Reliance
from abduce.engine.case import Case
from abduce.engine.evaluation import Notice
from abduce.engine.gc_pause import collection_paused
from abduce.engine.method import Calculus
from abduce.engine.program import Program
from abduce.engine.results import (
    advice_gaps,
    advice_on_result,
    alerts_for,
    applies,
    figures_in,
    filled,
    shown_advice,
    shown_in,
    tie_in,
)
from abduce.engine.texts import filled_in
from abduce.errors import AnswerError, LoadError, Problem, refuse
from abduce.maths.certainty import holds
from abduce.model.beliefs import State
from abduce.model.domains import Answers, Outdated
from abduce.model.formulas import YES, Is
from abduce.model.instances import Population, census, counts_behind, declared_name, implied_counts
from abduce.model.instantiation import Instances
from abduce.model.lists import unpacked
from abduce.model.model import Model, is_implied, lineage
from abduce.model.source import Source
from abduce.model.types.date import answer_for
from abduce.model.variables import Advice, Variable
from abduce.phrasing.phrases import Phrases, WordedPhrases

_CACHED_PROGRAMS = 8


class ProgramCache:
    """Has a program for each way of filling a model's contexts with instances."""

    def __init__(self, model: Model, calculi: Sequence[Calculus]) -> None:
        self.model, self.calculi = model, calculi
        self.instantiate = lru_cache(_CACHED_PROGRAMS)(self._instantiate)
        self.evidence_for = cache(self._evidence_for)
        self.behind = cache(self._behind)

    def __reduce__(self) -> tuple[Any, ...]:
        return ProgramCache, (self.model, self.calculi)

    @classmethod
    def load(cls, source: Source, calculi: Sequence[Calculus], needs_goal: bool = True) -> "ProgramCache":
        # A model from the cache needs neither the checker nor Lark.
        from abduce.language.checker import check

        model, problems = check(source, calculi, needs_goal)
        programs = cls(model, calculi)
        problems += programs._problems(is_whole=not problems)
        if problems:
            files = list(dict.fromkeys([source.name, *(problem.file for problem in problems)]))
            unique = dict.fromkeys(problems)
            raise LoadError(sorted(unique, key=lambda each: (files.index(each.file), each.line, each.column)))
        return programs

    def _problems(self, is_whole: bool) -> list[Problem]:
        model = self.model
        if not is_whole and (model.tables or model.markovs):
            return []
        return self._specimen.problems()

    @cached_property
    def _specimen(self) -> Program:
        """With a few instances of each context, which is enough to show what depends on what."""
        return self._sample(complete=True)

    def sample_size(self, context: str) -> int:
        return 1 + (context in self.model.sibling_depths)

    def _sample(self, complete: bool) -> Program:
        contexts, populations = self.model.contexts, set[Population]()
        for context in contexts:
            paths = [""]
            for each in lineage(contexts, context):
                size = self.sample_size(each)
                populations.update(Population(path + each, size, complete) for path in paths)
                paths = [f"{path}{each}[{index}]." for path in paths for index in range(1, size + 1)]
        return self.instantiate(frozenset(populations))[1]

    def _behind(self, name: str) -> frozenset[str]:
        """A variable and all that it is found from, counts of instances too, by their declared names."""
        # Where there may be more instances, whatever gathers them reads their count.
        program = self._sample(complete=False)
        keys = program.order([self._last_path(name)])
        return frozenset(program.methods[key].variable.declared_name for key in keys)

    def is_restricted(self, name: str) -> bool:
        """Whether some `require` depends on a variable."""
        return any(name in self.behind(requirement) for requirement in self.model.requirements)

    def _last_path(self, name: str) -> str:
        """In a sample. The first instance has no earlier one to read."""
        contexts = lineage(self.model.contexts, self.model.variables[name].context)
        return "".join(f"{each}[{self.sample_size(each)}]." for each in contexts) + name

    def _evidence_for(self, goal: str) -> list[str]:
        """The variables with tables that a goal depends on, one for each context that has some.

        Every instance of those contexts is evidence, though no formula says how many there are.
        """
        tabled = self.model.tabled
        program, own = self._specimen, self.model.variables[goal]
        behind = [
            program.methods[key].variable
            for key in program.order([self._last_path(own.name)] if tabled else [])
        ]
        above = ("", *lineage(self.model.contexts, own.context))
        found = {each.context: each.declared_name for each in behind if each.declared_name in tabled}
        return [name for context, name in found.items() if context not in above]

    @collection_paused()
    def _instantiate(self, populations: frozenset[Population]) -> tuple[Instances, Program]:
        instances = Instances(self.model, populations)
        return instances, Program(instances.model(), self.calculi)


def with_today(model: Model, answers: Answers) -> Answers:
    """The answers with the local date, if the rules read `today` and it is not among them."""
    if not has_today(model) or "today" in answers:
        return answers
    return {"today": answer_for(datetime.date.today()), **answers}


AdviceChooser: TypeAlias = Callable[[BeliefBounds, str], Iterable[Advice]]


def _advice_now(bounds: BeliefBounds, goal: str) -> list[Advice]:
    return advice_on_result(bounds.case, goal)


class Inquiry:
    def __init__(
        self,
        programs: ProgramCache,
        answers: Answers,
        goals: tuple[str, ...],
        mentioned: Iterable[str] = (),
        provisional: bool = False,
        is_checked: bool = False,
    ) -> None:
        """`mentioned` has further paths whose instances must exist.

        Answers that make a `require` fail are refused, unless they are `provisional` and more could mend it.
        With `is_checked`, the caller knows that none fails.
        """
        self.programs = programs
        self.declared_goals = goals
        self._case: Case | None = None
        # It has only the beliefs that the answers give by themselves.
        self._blank: Case | None = None
        self.stated = answers = with_today(programs.model, answers)
        # The goals in the order to pursue them, each with whether it is a result or only counts instances.
        self.route: Sequence[tuple[str, bool]]
        if programs.model.contexts:
            self.stated = answers = unpacked(programs.model, answers)
            populations = census(programs.model, answers, [*goals, *mentioned])
            self.instances, self.program = programs.instantiate(populations)
            self.answers: Answers = {**implied_counts(populations), **answers}
            # One instance's document is wanted only among the instances that there really are.
            counts = counts_behind(goal for goal in goals if declared_name(goal) in programs.model.documents)
            self.route = [(count, False) for count in counts]
            self.route += [step for goal in goals for step in self._route_to(goal)]
            self.goals = tuple(dict.fromkeys(name for name, is_result in self.route if is_result))
        else:
            self.instances, self.program = programs.instantiate(frozenset())
            self.answers, self.goals, self.route = answers, goals, [(goal, True) for goal in goals]
        # The requirements that fail for now, and wait for a question.
        self.breaches: Sequence[Breach] = ()
        self._required: tuple[str, ...] = ()
        if programs.model.requirements:
            self._required = self.instances.paths_of(programs.model.requirements)
            if not is_checked:
                self._judge_requirements(provisional)

    def _judge_requirements(self, provisional: bool) -> None:
        judged = [(self.answers, self._required)]
        if self.answers.get("today", ()) is None and has_today(self.programs.model):
            # A date's range ends on some day, even if that of the case is unknown.
            dated = {**self.answers, **with_today(self.programs.model, {})}
            judged.append((dated, tuple(each for each in self._required if is_implied(declared_name(each)))))
        waiting, refusals = [], []
        for answers, required in judged:
            case = Case(self.program, answers, required)
            for breach in breaches_in(case, self.stated, self.programs.behind):
                if provisional and can_be_mended(case, self.goals, breach.requirement):
                    waiting.append(breach)
                elif breach.refusal:
                    refusals.append(breach.refusal)
        refuse(refusals)
        self.breaches = waiting

    @property
    def is_provisional(self) -> bool:
        return bool(self.breaches)

    @property
    def refusals(self) -> list[AnswerError]:
        """What would refuse these answers if no more were to come."""
        return [breach.refusal for breach in self.breaches if breach.refusal]

    def _route_to(self, goal: str) -> Iterator[tuple[str, bool]]:
        for evidence in self.programs.evidence_for(declared_name(goal)):
            yield from (
                (name, False) for name, is_result in self.instances.route_to(evidence) if not is_result
            )
        yield from self.instances.route_to(goal)

    def __reduce__(self) -> tuple[Any, ...]:
        return Inquiry, (self.programs, self.stated, self.declared_goals, (), self.is_provisional)

    @property
    def case(self) -> Case:
        if self._case is None:
            self._case = self._case_from(None)
        return self._case

    def _case_from(self, state: State | None) -> Case:
        keys = self.gates + self.goals
        case = Case(self.program, self.answers, keys, state)
        if keys != self.goals:
            # Its own goals are those that notices are about: the gates, and the goals that apply.
            case.goals = (*self.gates, *(goal for goal in self.goals if applies(case, goal)))
        return case

    def differing_in(self, name: str, answers: Answers) -> "Inquiry":
        """With answers that differ from these for one variable. Only what that changes is found again."""
        other = Inquiry(self.programs, answers, self.declared_goals)
        if other.program is self.program and name in self.program.methods:
            state = self.program.rerun(self.gates + self.goals, self.case.state, other.answers, name)
            other._case = other._case_from(state)
        return other

    @cached_property
    def idle_case(self) -> Case:
        """For filling in a few texts: it finds no belief until that is read."""
        if self._case:
            return self._case
        self._blank = self._blank or Case(self.program, self.answers)
        return self._blank.fork()

    @property
    def gates(self) -> tuple[str, ...]:
        """The variables that say whether the goals with conditions apply."""
        model = self.program.model
        return tuple(filter(None, map(model.gate_of, self.goals))) if model.gates else ()

    def with_answers(self, answers: Answers, provisional: bool = False) -> "Inquiry":
        """The same case on the same day, with these answers."""
        if has_today(self.programs.model):
            answers = {"today": self.stated["today"], **answers}
        return Inquiry(self.programs, answers, self.declared_goals, (), provisional or self.is_provisional)

    def with_more(self, answers: Answers) -> "Inquiry":
        """Provisionally. Where they leave the instances as they are, the earlier ones are not read again."""
        if not all(map(self._is_plain_addition, answers)):
            return self.with_answers({**self.stated, **answers}, provisional=True)
        more = object.__new__(Inquiry)
        more.programs, more.instances, more.program = self.programs, self.instances, self.program
        more.declared_goals, more.goals, more.route = self.declared_goals, self.goals, self.route
        more.stated = {**self.stated, **answers}
        more.answers = more.stated if self.answers is self.stated else {**self.answers, **answers}
        more._case, more._blank = None, self._blank and self._blank.fork()
        for name, answer in answers.items() if more._blank else ():
            more._blank.take(name, answer)  # type: ignore[union-attr]
        more.breaches, more._required = (), self._required
        if self.breaches or any(self.programs.is_restricted(declared_name(name)) for name in answers):
            more._judge_requirements(provisional=True)
        return more

    def _is_plain_addition(self, name: str) -> bool:
        variable = self.program.model.variables.get(name)
        is_new = variable and variable.role != "context" and name not in self.answers
        return bool(is_new) and all(self.answers.get(count) for count in counts_behind([name]))

    def bounds(self, lazy: bool = False, skipped: Iterable[str] = ()) -> BeliefBounds:
        answers = {**dict.fromkeys(skipped), **self.answers}
        known = self._case.state if self._case else None
        return BeliefBounds(self.program, answers, self.goals, self._wanted_besides_goals, lazy, known)

    @property
    def _wanted_besides_goals(self) -> tuple[str, ...]:
        variables = self.program.model.variables
        shown = [
            name for goal in self.goals if (advice := variables[goal].advice) for name in shown_in(advice)
        ]
        counts = [name for name, is_result in self.route if not is_result]
        return *counts, *shown, *self.gates, *self._required

    @property
    def possible_questions(self) -> frozenset[str]:
        """Whatever the answers."""
        names: frozenset[str] = self.program.derived(
            _questions_behind, self.goals + self._wanted_besides_goals
        )
        return names

    def wanted(self, bounds: BeliefBounds, advice_on: AdviceChooser = _advice_now) -> Iterator[str]:
        """What to find out, in order: the counts of instances, then each goal's condition, itself, and
        what its advice needs. Last comes what could mend a `require` that fails for now.
        """
        for step in range(bounds.finished.get(advice_on, 0), len(self.route)):
            is_finished = step == bounds.finished.get(advice_on, 0)
            for name in _wanted_for(bounds, advice_on, *self.route[step]):
                yield name
                is_finished = is_finished and name in bounds.low and name not in bounds.open
            if is_finished:
                bounds.finished[advice_on] = step + 1
        yield from (breach.requirement for breach in self.breaches)

    def open_questions(self, bounds: BeliefBounds) -> Iterator[list[Link]]:
        return next_questions(bounds, self.wanted(bounds))

    def missing(self) -> list[str]:
        if self.answers.keys() >= self.possible_questions:
            return []
        with collection_paused():
            bounds = self.bounds()
            chains = open_questions(bounds, self.wanted(bounds), any_order=True)
            return [chain[-1].method.variable.name for chain in chains]

    def notices(self) -> list[Notice]:
        case = self.case
        advised = (goal for goal in self.goals if case.model.variables[goal].advice)
        ties = filter(None, (tie_in(case, goal) for goal in self.goals if applies(case, goal)))
        return [*case.notices(), *ties, *(gap for goal in advised for gap in advice_gaps(case, goal))]

    def alerts(self) -> list[str]:
        """Those that go with the results as they stand."""
        if not self.programs.model.has_alerts:
            return []
        case = self.case
        return list(
            dict.fromkeys(filled(case, each) for goal in self.goals for each in alerts_for(case, goal))
        )

    @cached_property
    def documents(self) -> dict[str, str]:
        """The title of each that holds, by its path."""
        titles = {}
        for document, title in self.programs.model.documents.items():
            case = self.case
            for path, is_result in self.instances.route_to(document):
                if is_result and applies(case, path) and case.holds(Is(path, YES)):
                    titles[path] = Phrases(case.model).placed(title, case.model.variables[path])
        return titles

    @cached_property
    def reliance(self) -> Reliance:
        """What the goals, and the figures in their advice, rest on."""
        if not self.program.model.can_assume:
            return Reliance([], {})
        shown = [name for goal in self.goals for name in shown_in(shown_advice(self.case, goal))]
        return self.case.reliance(dict.fromkeys([*self.case.goals, *shown]))

    def assumptions(self) -> dict[str, str]:
        """Each variable of which something is assumed, with a sentence."""
        phrases, assumed = WordedPhrases(self.case.model), dict[str, str]()
        say = phrases.language.say
        for name, condition, *_ in self.reliance.assumptions:
            variable = self.program.model.variables[name]
            if condition:
                assumed.setdefault(
                    name, say("{claim}, as far as is known", claim=phrases.condition(condition))
                )
            elif variable.default:
                assumed[name] = say("{claim}, by default", claim=phrases.default(variable))
        return assumed


def _questions_behind(program: Program, keys: tuple[str, ...]) -> frozenset[str]:
    variables = (program.methods[key].variable for key in program.order(keys))
    return frozenset(each.name for each in variables if each.askable)


def _wanted_for(bounds: BeliefBounds, advice_on: AdviceChooser, name: str, is_result: bool) -> Iterator[str]:
    model = bounds.model
    if is_result and model.gates and (gate := model.gate_of(name)):
        yield gate
        if _is_shut(bounds, gate):
            return
    yield name
    for advice in advice_on(bounds, name) if is_result else ():
        if advice.gate:
            yield advice.gate.variable
        if not (advice.gate and _is_shut(bounds, advice.gate.variable)):
            yield from figures_in(advice)


def _is_shut(bounds: BeliefBounds, gate: str) -> bool:
    bounds.settle(gate)
    return bool(bounds.high[gate].pro[0] <= 0)


def without_outdated(inquiry: Inquiry) -> Inquiry:
    """The inquiry that says what to ask: a question is open again once it has gained values."""
    outdated = {path for path, answer in inquiry.stated.items() if isinstance(answer, Outdated)}
    if not outdated:
        return inquiry
    current = {path: answer for path, answer in inquiry.stated.items() if path not in outdated}
    return Inquiry(inquiry.programs, current, inquiry.declared_goals, outdated, provisional=True)


class Breach(NamedTuple):
    """A requirement that fails."""

    requirement: str
    # It names the latest answer that the failure rests on. None if it rests on defaults alone.
    refusal: AnswerError | None


def breaches_in(
    case: Case, stated: Collection[str], behind: Callable[[str], Container[str]]
) -> Iterator[Breach]:
    """The case's goals are the requirements. `behind` gives all that a declared variable is found from."""
    for name in case.goals:
        if not case.fails(Is(name, YES)):
            continue
        keys = (key for method in case.grounds(True, [name]) for key in method.grounds(case, True))
        grounds = {case.program.methods[key].variable.name for key in keys}
        variable = case.model.variables[name]
        # Once the instances are known, no formula reads their count.
        blamed = [path for path in stated if path in grounds] or [
            path for path in stated if _sets_a_count(case, path, variable, behind(variable.declared_name))
        ]
        message = filled_in(case, variable.advice[0].parts, variable.instance)
        yield Breach(name, AnswerError(message, name=blamed[-1]) if blamed else None)


def _sets_a_count(case: Case, path: str, requirement: Variable, behind: Container[str]) -> bool:
    """Whether an answer gives or implies the number of some instances that a requirement is about."""
    counts = (case.model.variables[each] for each in (path, *counts_behind([path])))
    return any(
        each.role == "context" and each.declared_name in behind and each.name.startswith(requirement.instance)
        for each in counts
    )


def can_be_mended(case: Case, goals: tuple[str, ...], requirement: str) -> bool:
    """Whether an open question could stop it failing, such as one whose default stands in meanwhile."""
    bounds = BeliefBounds(case.program, case.answers, goals, (requirement,))
    least, most = bounds.low[requirement], bounds.high[requirement]
    return requirement in bounds.open and not holds(least.con[0], most.pro[0], case.model.threshold)
