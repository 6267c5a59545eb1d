"""`by dempster-shafer`: each fired rule is a body of evidence, and Dempster's rule combines them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation, Notice, RuleTrial, Status
from abduce.engine.intervals import Subgoal
from abduce.engine.method import Finder, RuleMethod
from abduce.errors import AbduceError, Problem
from abduce.maths.certainty import CERTAIN
from abduce.maths.dempster import Combination, Support, TooManyFocalSets, combine
from abduce.maths.operations import DEGREE_TOLERANCE, Operations
from abduce.model.beliefs import CONCLUDED, UNDECIDED, VACANT, Degrees, State
from abduce.model.rules import Clause, Conclusion, Rule
from abduce.phrasing.phrases import Phrases

# From here on, the result is mostly an effect of scaling up what little is left.
HIGH_CONFLICT = 0.8


class Dempster(RuleMethod):
    @property
    def frame(self) -> int:
        return (1 << len(self.values)) - 1

    def subset(self, *values: str) -> int:
        positions = self.model.positions[self.variable.name]
        return sum(1 << positions[value] for value in values)

    def members(self, subset: int) -> tuple[str, ...]:
        return tuple(value for index, value in enumerate(self.values) if subset >> index & 1)

    def support(self, conclusion: Conclusion, premise: float) -> Support:
        subset, mass = self.subset(*conclusion.values), premise * abs(conclusion.cf)
        return Support(self.frame ^ subset if conclusion.cf < 0 else subset, mass if mass < CERTAIN else 1.0)

    def combined(self, fired: Iterable[tuple[Rule, Support]]) -> Combination:
        """What one rule concludes is one body of evidence."""
        by_rule = groupby(fired, key=lambda each: id(each[0]))
        try:
            return combine(self.frame, ([support for _, support in own] for _, own in by_rule))
        except TooManyFocalSets as error:
            raise AbduceError(f"{self.variable.place}: for `{self.variable.name}`, {error}") from None

    def compile(self, compiler: Compiler) -> Finder:
        rules = [(rule, conclusion, compiler.premise(rule)) for rule, conclusion in self.clauses]
        singles, default = [self.subset(value) for value in self.values], self.variable.default
        assumed = [self.values.index(value) for value, _ in default.cfs] if default else []

        def find(state: State) -> Degrees:
            masses = self.combined(
                (rule, self.support(conclusion, premise))
                for rule, conclusion, find_premise in rules
                if self.fires(premise := find_premise(state), 0.0)
            )
            pro = [masses.belief(single) for single in singles]
            con = [masses.belief(self.frame ^ single) for single in singles]
            if max(pro) > DEGREE_TOLERANCE or not masses.focal_sets:
                return Degrees(pro, con, CONCLUDED, sets=masses)
            # A default never applies to a value that is disbelieved.
            is_refuted = any(con[index] > DEGREE_TOLERANCE for index in assumed)
            return Degrees(pro, con, UNDECIDED if is_refuted else VACANT, sets=masses)

        return find

    def rules_to_try(self, bounds: ConditionBounds, subgoal: Subgoal) -> Iterator[Clause]:
        for clause in self.clauses:
            low, high = bounds.premise(clause[0], self.threshold)
            if (high - low) * abs(clause[1].cf) > DEGREE_TOLERANCE:
                yield clause

    def is_faulty(self, ops: Operations, belief: Any) -> bool:
        return belief.sets is not None and not belief.sets.focal_sets

    def problems(self) -> Iterator[Problem]:
        for _, own in groupby(self.clauses if self.final else (), key=lambda clause: id(clause[0])):
            rules, conclusions = zip(*own, strict=True)
            if (total := math.fsum(abs(then.cf) for then in conclusions)) > 1 + 1e-12:
                message = (
                    f"the masses that this rule gives `{self.variable.declared_name}` add up to {total:g}"
                )
                hint = "One rule is one body of evidence, with 1 to share. Write a rule for each source."
                yield rules[0].place.problem(message, hint)

    def bodies(self, case: Evaluation) -> list[tuple[RuleTrial, Support]]:
        """The fired rules, each with its evidence."""
        fired = (trial for trial in case.trials(self) if trial.status is Status.FIRED)
        return [(trial, self.support(trial.conclusion, trial.premise)) for trial in fired]

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        yield from super().notices(case)
        name, masses = self.variable.name, case.belief(self.key).sets
        if masses is None or masses.conflict < HIGH_CONFLICT:
            return
        phrases, language = Phrases(case.model), self.model.language
        if masses.focal_sets:
            message = language.say(
                "the evidence on {subject} is in high conflict ({conflict}), "
                "so the result rests on the little that agrees, and may mislead",
                subject=phrases.label(name),
                conflict=phrases.degree(masses.conflict),
            )
        else:
            totals: dict[str, float] = defaultdict(float)
            for trial, support in self.bodies(case):
                totals[phrases.title(trial.rule)] += support.mass
            message = language.say(
                "the evidence on {subject} is in total conflict: no value fits {rules}",
                subject=phrases.label(name),
                rules=language.all_of([title for title, total in totals.items() if total >= CERTAIN], 6),
            )
        yield Notice("contradiction", name, message)
