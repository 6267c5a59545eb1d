"""A program and its answers. What is not answered is unknown, and every belief follows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace

from abduce.engine.assumptions import Reliance, assumption_finder
from abduce.engine.evaluation import Evaluation, Notice
from abduce.engine.horizon import Horizon
from abduce.engine.method import Method
from abduce.engine.program import Program
from abduce.engine.reach import unsettling
from abduce.maths.operations import FLOATS
from abduce.model.beliefs import State
from abduce.model.domains import Answer, Answers
from abduce.model.formulas import AtLeast, Condition, settled
from abduce.model.lists import names_of_instances
from abduce.model.rules import Rule
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases


class Case(Evaluation):
    def __init__(
        self, program: Program, answers: Answers, goals: tuple[str, ...] = (), state: State | None = None
    ) -> None:
        """`state` has the beliefs, if they have been found already."""
        super().__init__(program.compiler, answers, program.run(goals, answers) if state is None else state)
        self.program, self.goals = program, goals
        if program.model.namers:
            self._names = names_of_instances(program.model, answers)
            self.model = program.model.as_named(self._names)

    def take(self, name: str, answer: Answer | None) -> None:
        """Adds an answer. Whoever calls this must bring the beliefs that read it up to date."""
        self.answers = {**self.answers, name: answer}
        self._trials.clear()
        if name in self.model.namers_of_instances:
            self._names.update(names_of_instances(self.model, self.answers))
        self.state.update(self.program.answered({name: answer}))

    def complete(self, keys: Iterable[str]) -> None:
        """Finds these beliefs now, and does not wait for them to be read."""
        self.program.complete(keys, self.state)

    def fork(self) -> "Case":
        """The same case, to which answers and beliefs can be added without changing this one."""
        fork = copy(self)
        fork.state, fork._trials = self.program.on_demand(self.state), {}
        if self.model.namers:
            fork._names = dict(self._names)
            fork.model = self.program.model.as_named(fork._names)
        return fork

    def method(self, key: str) -> Method:
        """The method that gives a belief in this case."""
        return self.program.methods[self.program.methods[key].acting(self)]

    def is_answered(self, method: Method) -> bool:
        return method.is_answered(self)

    def is_known(self, key: str) -> bool:
        type_ = self.program.methods[key].variable.type
        return bool(type_.is_known(FLOATS, self.belief(key), self.model.threshold))

    def grounds(
        self, decisive: bool, keys: Sequence[str] | None = None, admits: Callable[[Method], bool] = bool
    ) -> Iterator[Method]:
        """The methods behind the goals, or behind these keys, as far as they bear on them in this case."""
        pending, seen = list(reversed(self.goals if keys is None else keys)), set[str]()
        while pending:
            if (key := pending.pop()) not in seen:
                seen.add(key)
                method = self.program.methods[key]
                if not self.is_answered(method) and admits(method):
                    yield method
                    pending += reversed(list(method.grounds(self, decisive)))

    def notices(self) -> list[Notice]:
        """Only those that bear on the goals. Finding which do is slow, and there are seldom any."""
        methods = self.program.derived(_noticing, self.goals)
        found = {
            each.key: notices
            for each in methods
            if not self.is_answered(each) and (notices := list(each.notices(self)))
        }
        bearing: list[Notice] = []
        for method in self.grounds(False, admits=self._leading_to(found)) if found else ():
            bearing += found.pop(method.key, ())
            if not found:
                break
        return list(dict.fromkeys(bearing))

    def _leading_to(self, keys: Iterable[str]) -> Callable[[Method], bool]:
        """Whether a method is one of these, or reads one however indirectly."""
        readers = set(keys)
        for key, _ in self.program.plan(self.goals):
            if not readers.isdisjoint(self.program.methods[key].reads):
                readers.add(key)
        return lambda method: method.key in readers

    def unsettling(self, rule: Rule) -> list[Method]:
        """The questions, or the faults, that keep a rule's `unless` from being ruled out."""
        horizon, standing = Horizon(self.program.compiler, self.state), rule.exception_standing
        influences = [
            each for each in horizon.influences(standing, -1.0) if each.key and horizon.is_loose(each.key)
        ]
        return list(unsettling(self, self.program.methods, influences))

    def not_ruled_out(self, exception: Condition) -> Condition:
        """An exception without those of its alternatives that are ruled out."""
        if not isinstance(exception, AtLeast):
            return exception
        parts = [self.not_ruled_out(part) for part in exception.parts if self.degree(settled(part)) >= 0]
        if len(parts) < exception.rank:
            return exception
        return parts[0] if len(parts) == 1 else replace(exception, parts=tuple(parts))

    def incomplete(self, variable: Variable, rule: Rule) -> Notice:
        assert rule.unless is not None
        phrases, language = Phrases(self.model, rule.instance), self.model.language
        message = language.say(
            "{rule} is undecided, because it is not ruled out that {exception}",
            rule=phrases.title(rule),
            exception=phrases.condition(self.not_ruled_out(rule.unless)),
        )
        causes = [method.variable for method in self.unsettling(rule)]
        if questions := list(dict.fromkeys(phrases.topic(each.name) for each in causes if each.askable)):
            message = language.say(
                "{problem}; a firm answer for {questions} would settle it",
                problem=message,
                questions=language.all_of(questions, 4),
            )
        elif causes:
            topic = phrases.topic(causes[0].name)
            message = language.say("{problem}; {topic} could not be worked out", problem=message, topic=topic)
        return Notice("incomplete", variable.name, message)

    def reliance(self, results: Iterable[str]) -> Reliance:
        keys = tuple(results)
        return assumption_finder(self.program, keys).find(self.state, dict.fromkeys(keys, True))


def _noticing(program: Program, keys: tuple[str, ...]) -> list[Method]:
    methods = (program.methods[key] for key, _ in program.plan(keys))
    return [each for each in methods if each.can_have_notices]
