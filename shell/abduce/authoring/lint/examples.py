"""Answers that show a finding. They are guessed by working back from a premise, and kept if a run agrees."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from abduce.authoring.lint.finding import Example
from abduce.authoring.lint.premises import Band, Conjunction
from abduce.authoring.lint.survey import Survey, is_fuzzy
from abduce.cases.answers import read_case
from abduce.engine.inquiry import Inquiry
from abduce.errors import AbduceError
from abduce.explain.backward import Cause, Guesser, answers_stating
from abduce.language.writing import write_answer
from abduce.maths.arithmetic import equal
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS
from abduce.maths.shapes import landmarks, membership
from abduce.model.domains import Answer
from abduce.model.formulas import AtLeast, Condition, Count, Formula, Fuzzy, Is, Read, TextMatch
from abduce.model.model import lineage
from abduce.model.ranges import NumberRange
from abduce.model.rules import Rule
from abduce.model.variables import Variable

# Each guess costs a run.
_MAX_GUESSES, _GUESSES_EACH = 100, 4


class Examples:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.model = survey, survey.model
        self._guesses_left = _MAX_GUESSES

    def showing(
        self,
        variable: Variable,
        ways: Iterable[Conjunction],
        true: Sequence[Rule] = (),
        untrue: Sequence[Rule] = (),
        given: Mapping[str, Answer] | None = None,
        disagree: bool = False,
    ) -> Example | None:
        """Answers along one of the ways, under which some rules' premises are true and others' are not.

        With `disagree`, the true rules must also give the variable different numbers.
        """
        for way in sorted(ways, key=sorted)[: min(_GUESSES_EACH, self._guesses_left)]:
            self._guesses_left -= 1
            answers = {**_Guess(self.survey).answers_along(way), **(given or {})}
            # An answer for the variable itself would keep its rules from being tried.
            if not answers or variable.name in answers:
                continue
            variables = self.model.variables
            typed = {
                self._paths(variables[name])[-1] + name: write_answer(variables[name], answers[name])
                for name in sorted(answers, key=lambda name: variables[name].place.start)
            }
            if self._agrees(variable, typed, true, untrue, disagree):
                goal = [] if self.model.goals == (variable.name,) else ["--goal", variable.name]
                assignments = [f"{path}={answer}" for path, answer in typed.items()]
                words = ["abduce", "run", self.model.place.source.name, *assignments, *goal, "--how"]
                return Example(variable.name, typed, shlex.join(words))
        return None

    def _paths(self, variable: Variable) -> tuple[str, ...]:
        """Of the case, and of the first instance of each context down to the variable's."""
        paths = [""]
        for context in lineage(self.model.contexts, variable.context):
            paths.append(f"{paths[-1]}{context}[1].")
        return tuple(paths)

    def _agrees(
        self,
        variable: Variable,
        typed: Mapping[str, str],
        true: Sequence[Rule],
        untrue: Sequence[Rule],
        disagree: bool,
    ) -> bool:
        paths = self._paths(variable)
        try:
            inquiry = Inquiry(self.survey.programs, read_case(self.model, typed), ())
        except AbduceError:
            return False
        if paths[-1] + variable.name not in inquiry.program.model.variables:
            return False
        floor = 0.0 if is_fuzzy(variable) else self.model.threshold

        def is_true(rule: Rule) -> bool:
            condition, guard = (
                inquiry.instances.formula(part, rule.context, paths) for part in (rule.condition, rule.guard)
            )
            is_blocked = guard and inquiry.case.degree(guard) <= 0
            return inquiry.case.degree(condition) > floor + DEGREE_TOLERANCE and not is_blocked

        if disagree:
            said = (
                then.expression
                for rule in true
                for then in rule.conclusions
                if then.variable == variable.name
            )
            placed = (inquiry.instances.formula(each, variable.context, paths) for each in said)
            numbers = [inquiry.case.amount(each).value for each in placed]
            if any(map(math.isnan, numbers)) or equal(FLOATS, min(numbers), max(numbers)):
                return False
        return all(map(is_true, true)) and not any(map(is_true, untrue))


class _Guess(Guesser):
    """It takes the strongest rule, and the shortest way through its premise."""

    # Nobody reads a long example.
    most_steps = 30

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey.model)
        self.logic = survey.logic
        self._spans: dict[str, NumberRange] = defaultdict(NumberRange)
        self._seen: set[int] = set()

    def is_question(self, name: str) -> bool:
        return self.model.variables[name].askable

    def choose_cause(self, causes: Sequence[Cause]) -> Iterable[Formula]:
        condition, exception, _, _ = max(causes, key=lambda cause: cause.strength)
        ways = self.logic.premise(condition, exception) if condition else ()
        return self._take(min(ways, key=lambda way: (len(way), sorted(way)), default=frozenset()))

    def choose_parts(self, whole: AtLeast | Count) -> Iterable[Formula]:
        """A way has no parts left to choose, but where there were too many."""
        return ()

    def _take(self, way: Conjunction) -> list[Condition]:
        """Narrows each number to its band, and gives the other conditions that are new."""
        conditions = []
        for literal in sorted(way - self._seen):
            match atom := self.logic.atoms[abs(literal)]:
                case Band(Read(name), span) if self.model.variables[name].takes_answer:
                    self._spans[name] &= span
                case _ if isinstance(atom, Condition):
                    conditions.append(atom.negated_if(literal < 0))
        self._seen |= way
        return conditions

    def answers_along(self, way: Conjunction) -> dict[str, Answer]:
        signs: dict[str, dict[str, float]] = defaultdict(dict)
        terms: dict[str, list[tuple[str, bool]]] = defaultdict(list)
        answers: dict[str, Answer] = {}
        for name, wanted in self.questions_behind(self._take(way)):
            match wanted:
                case Is(_, value):
                    signs[name][value] = -1.0 if wanted.negated else 1.0
                case TextMatch(_, _, str(text), negated=False):
                    answers[name] = Answer(items=(text,))
                case Fuzzy(_, term):
                    terms[name].append((term, wanted.negated))
        for name, said in signs.items():
            answers[name] = next(iter(answers_stating(self.model.variables[name], said)), Answer())
        for name in {**self._spans, **terms}:
            answers[name] = Answer(number=self._number(name, self._spans[name], terms[name]))
        return answers

    def _number(self, name: str, span: NumberRange, terms: list[tuple[str, bool]]) -> float:
        """The number in the span that suits the terms best."""
        domain, shapes = (
            self.logic.domains.of(self.model.variables[name].read()),
            self.model.variables[name].terms,
        )
        span = domain.restrict(span)
        marks = sorted({mark for term, _ in terms for mark in landmarks(shapes[term])})
        marks += [NumberRange((low, 1), (high, -1)).sample() for low, high in pairwise(marks)]

        def degree(number: float) -> float:
            degrees = (abs(negated - membership(shapes[term], FLOATS)(number)) for term, negated in terms)
            return min(degrees, default=1.0)

        return max([domain.sample(span), *filter(span.has, marks)], key=degree)
