"""Answers that show a finding. They are guessed by working back from a premise, and kept if a run agrees."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise

from abduce.authoring.lint.finding import Example
from abduce.authoring.lint.premises import Atom, Band, Conjunction, Premise
from abduce.authoring.lint.spans import NumberRange
from abduce.authoring.lint.survey import Survey, is_fuzzy
from abduce.cases.answers import read_case
from abduce.engine.inquiry import Inquiry
from abduce.errors import AbduceError
from abduce.language.writing import write_answer
from abduce.maths.arithmetic import equal
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS
from abduce.maths.shapes import landmarks, membership
from abduce.model.domains import Answer
from abduce.model.formulas import Aggregate, Condition, Formula, Fuzzy, Is, Read, TextMatch
from abduce.model.model import lineage
from abduce.model.rules import Rule
from abduce.model.variables import Variable

# Each guess costs a run, and nobody reads a long example.
_MAX_GUESSES, _GUESSES_EACH, _MAX_STEPS = 100, 4, 30


class Examples:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.model, self.logic = survey, survey.model, survey.logic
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
            answers = {**self._guess(way), **(given or {})}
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

    def _guess(self, way: Conjunction) -> dict[str, Answer]:
        cfs: dict[str, dict[str, float]] = defaultdict(dict)
        spans: dict[str, NumberRange] = defaultdict(NumberRange)
        terms: dict[str, list[tuple[str, bool]]] = defaultdict(list)
        answers: dict[str, Answer] = {}
        pending = sorted(way)
        for literal in islice(pending, _MAX_STEPS):
            atom, variables = self.logic.atoms[abs(literal)], self.model.variables
            match atom:
                case Is(name, value) if variables[name].askable:
                    cfs[name][value] = 1.0 if literal > 0 else -1.0
                case Band(Read(name), span) if variables[name].takes_answer:
                    spans[name] &= span
                case TextMatch(_, Read(name), str(text)) if literal > 0 and variables[name].askable:
                    answers[name] = Answer(items=(text,))
                case Fuzzy(name, term) if variables[name].askable:
                    terms[name].append((term, literal < 0))
                case _:
                    causes = min(
                        self._causes(atom, literal < 0), key=lambda way: (len(way), sorted(way)), default=()
                    )
                    pending += [cause for cause in sorted(causes) if cause not in pending]
        answers |= {name: self._choice(name, said) for name, said in cfs.items()}
        for name in {**spans, **terms}:
            answers[name] = Answer(number=self._number(name, spans[name], terms[name]))
        return answers

    def _premise(self, formula: Formula, negated: bool) -> Premise:
        assert isinstance(formula, Condition)
        return self.logic.premise(formula.negated_if(negated))

    def _causes(self, atom: Atom, negated: bool) -> Premise:
        """The premise that would do most to bring about what cannot be answered."""
        if isinstance(atom, Aggregate):
            return self._premise(atom.part, negated)
        if not isinstance(atom, Is):
            return frozenset()
        variable = self.model.variables[atom.variable]
        if variable.formula and variable.type.is_condition:
            return self._premise(variable.formula, negated)
        sign = -1 if negated else 1
        makers = [
            clause
            for clause in self.survey.clauses.get(atom.variable, ())
            if clause.then.values == (atom.value,) and sign * clause.then.cf > 0
        ]
        return max(makers, key=lambda clause: abs(clause.then.cf)).premise if makers else frozenset()

    def _choice(self, name: str, said: dict[str, float]) -> Answer:
        variable = self.model.variables[name]
        if not variable.type.values_are_rivals:
            return Answer(tuple(said.items()))
        chosen = [value for value, cf in said.items() if cf > 0]
        chosen = chosen or [value for value in variable.values if value not in said][:1]
        return Answer(tuple((value, 1.0 if len(chosen) == 1 else 0.5) for value in chosen))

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
