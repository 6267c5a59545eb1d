"""A knowledge base, its goals and its answers: everything else about a consultation is derived."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from abduce.engine.case import Case
from abduce.engine.chainer import Link, open_questions
from abduce.engine.memory import collection_paused
from abduce.engine.methods.base import Notice
from abduce.engine.preview import Preview
from abduce.engine.program import Program
from abduce.engine.results import advice_for, tie_in
from abduce.errors import LoadError, Problem
from abduce.language.checker import check
from abduce.language.formulas import Read
from abduce.language.instances import Instances, Population, census
from abduce.language.model import Advice, Answer, Answers, Model, lineage
from abduce.language.source import Source

_CACHED_PROGRAMS = 8


class Engine:
    """Has a program for each way of filling a model's contexts with instances."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.instantiate = lru_cache(_CACHED_PROGRAMS)(self._instantiate)

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.model,)

    @classmethod
    def load(cls, source: Source, needs_goal: bool = True) -> "Engine":
        model, problems = check(source, needs_goal)
        engine = cls(model)
        problems += engine._problems(is_whole=not problems)
        if problems:
            files = list(dict.fromkeys([source.name, *(problem.file for problem in problems)]))
            unique = dict.fromkeys(problems)
            raise LoadError(sorted(unique, key=lambda each: (files.index(each.file), each.line, each.column)))
        return engine

    def _problems(self, is_whole: bool) -> list[Problem]:
        model = self.model
        if not is_whole and (model.tables or model.markovs):
            return []
        # One instance of each context shows every loop.
        counts = ["[1].".join(lineage(model.contexts, context)) for context in model.contexts]
        return self.instantiate(frozenset(Population(name, 1, True) for name in counts))[1].problems()

    @collection_paused()
    def _instantiate(self, populations: frozenset[Population]) -> tuple[Instances, Program]:
        instances = Instances(self.model, populations)
        return instances, Program(instances.model())


class Inquiry:
    def __init__(
        self, engine: Engine, answers: Answers, goals: tuple[str, ...], mentioned: Iterable[str] = ()
    ) -> None:
        """`mentioned` has further paths whose instances must exist."""
        self.engine = engine
        self.declared_goals = goals
        self.stated = answers
        # The goals in the order to pursue them, each with whether it is a result or only counts instances.
        self.route: Iterable[tuple[str, bool]]
        if engine.model.contexts:
            populations = census(engine.model, answers, [*goals, *mentioned])
            self.instances, self.program = engine.instantiate(populations)
            implied = {name: Answer(number=float(size)) for name, size, complete in populations if complete}
            self.answers: Answers = {**implied, **answers}
            self.route = [step for goal in goals for step in self.instances.route_to(goal)]
            self.goals = tuple(dict.fromkeys(name for name, is_result in self.route if is_result))
        else:
            self.instances, self.program = engine.instantiate(frozenset())
            self.answers, self.goals, self.route = answers, goals, [(goal, True) for goal in goals]

    def __reduce__(self) -> tuple[Any, ...]:
        return Inquiry, (self.engine, self.stated, self.declared_goals)

    @cached_property
    def case(self) -> Case:
        return Case(self.program, self.answers, self.goals)

    def with_answers(self, answers: Answers) -> "Inquiry":
        return Inquiry(self.engine, answers, self.declared_goals)

    def preview(self, lazy: bool = False) -> Preview:
        variables = self.program.model.variables
        shown = [name for goal in self.goals for name in _shown_in(variables[goal].advice)]
        counts = [name for name, is_result in self.route if not is_result]
        return Preview(self.program, self.answers, self.goals, tuple(counts + shown), lazy)

    def wanted(self, preview: Preview) -> Iterator[str]:
        """What to find out, in order: the counts of instances, the goals, and what their advice shows."""
        for name, is_result in self.route:
            yield name
            yield from _shown_in(advice_for(preview.case, name)) if is_result else ()

    def open_questions(self, preview: Preview) -> Iterator[list[Link]]:
        return open_questions(preview, self.wanted(preview))

    @collection_paused()
    def missing(self) -> list[str]:
        return [chain[-1].method.variable.name for chain in self.open_questions(self.preview())]

    def notices(self) -> list[Notice]:
        return [*self.case.notices(), *filter(None, (tie_in(self.case, goal) for goal in self.goals))]


def _shown_in(advice: Iterable[Advice]) -> list[str]:
    return [part.variable for each in advice for part in each.parts if isinstance(part, Read)]
