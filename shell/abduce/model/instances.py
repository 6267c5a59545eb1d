"""Contexts: turns a model into one with a variable and a rule for each instance, and no contexts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias, assert_never

from abduce.errors import AnswerError
from abduce.model.domains import Answer, Answers
from abduce.model.formulas import (
    Aggregate,
    AtLeast,
    Call,
    Compare,
    Conditional,
    Count,
    Formula,
    Holds,
    Leaf,
    Measure,
    Number,
    Read,
    Reading,
    Settled,
    TextMatch,
    all_of,
    any_of,
)
from abduce.model.model import Model, lineage
from abduce.model.rules import Rule
from abduce.model.types.number import NUMBER
from abduce.model.variables import Variable

MAX_INSTANTIATED = 1_000_000
_STEP = re.compile(r"\[(\d+)\]\.")


class Population(NamedTuple):
    """The instances of one context under one parent. `name` is the variable that counts them."""

    name: str
    size: int
    # If not, there may be more.
    complete: bool


# The path of the case, and of each instance from there down: ("", "culture[1].", "culture[1].organism[2].").
Paths: TypeAlias = tuple[str, ...]


def steps_in(path: str) -> Iterator[tuple[str, int]]:
    """`a[1].b[2].x` goes through instance 1 of `a`, and instance 2 of `a[1].b`."""
    return ((path[: step.start()], int(step[1])) for step in _STEP.finditer(path))


def counts_behind(paths: Iterable[str]) -> list[str]:
    """The counts of the instances that these paths go through, outermost first."""
    return list(dict.fromkeys(name for path in paths if "[" in path for name, _ in steps_in(path)))


def declared_name(path: str) -> str:
    return path.rpartition("].")[2]


def placed_at(declared: Variable, path: str) -> Variable:
    """Enough of an instance's variable to name it, where the case does not have that instance."""
    return replace(declared, name=path, instance=path.removesuffix(declared.name))


def amended(answers: Answers, changes: Iterable[tuple[str, Answer | None]]) -> dict[str, Answer | None]:
    """The answers after some changes. A lower number of instances drops the answers for those beyond it."""
    result, highest = dict(answers), _highest_indices(answers)
    for changed, answer in changes:
        result[changed] = answer
        for name, index in steps_in(changed):
            highest[name] = max(index, highest.get(name, 0))
        if answer and answer.number is not None and changed in highest and highest[changed] > answer.number:
            kept = [path for path in result if dict(steps_in(path)).get(changed, 0) <= answer.number]
            result = {path: result[path] for path in kept}
            highest = _highest_indices(result)
    return result


def _highest_indices(paths: Iterable[str]) -> dict[str, int]:
    highest: dict[str, int] = {}
    for path in paths:
        for name, index in steps_in(path) if "[" in path else ():
            highest[name] = max(index, highest.get(name, 0))
    return highest


def census(model: Model, answers: Answers, mentioned: Iterable[str] = ()) -> frozenset[Population]:
    """How many instances there are: as answered, or else as many as the highest index given."""
    highest = _highest_indices(answers)
    populations = {name: Population(name, size, name not in answers) for name, size in highest.items()}
    for path, answer in answers.items():
        if answer and answer.number is not None and declared_name(path) in model.contexts:
            if highest.get(path, 0) > answer.number:
                raise AnswerError(
                    f"{path} is {answer.number:g}, but there are answers for {path}[{highest[path]}]"
                )
            populations[path] = Population(path, round(answer.number), True)
    for path in mentioned:
        for name, index in steps_in(path):
            _, size, complete = populations.get(name, Population(name, 0, False))
            if index > size and complete:
                raise AnswerError(f"there is no {name}[{index}], since {name} is {size}")
            populations[name] = Population(name, max(size, index), complete)
    return frozenset(populations.values())


class Instances:
    def __init__(self, template: Model, populations: frozenset[Population]) -> None:
        self.template = template
        self.populations = {population.name: population for population in populations}
        self.lineages = {context: lineage(template.contexts, context) for context in ("", *template.contexts)}
        if populations:
            self._refuse_if_too_large()
        self.all = {context: self._below(context, "", ("",))[0] for context in self.lineages}

    def _refuse_if_too_large(self) -> None:
        each = Counter(variable.context for variable in self.template.variables.values())
        each.update(rule.context for rule in self.template.rules)
        size = sum(size * (1 + each[declared_name(name)]) for name, size, _ in self.populations.values())
        if size > MAX_INSTANTIATED:
            raise AnswerError(
                f"these instances have {size:,} variables and rules, and the limit is {MAX_INSTANTIATED:,}"
            )

    def _population(self, name: str) -> Population:
        return self.populations.get(name) or Population(name, 0, False)

    def _below(self, context: str, here: str, paths: Paths) -> tuple[list[Paths], list[Population]]:
        """The instances of `context` seen from one of `here`, and the populations that may have more."""
        chain = self.lineages[context]
        shared = sum(above in self.lineages[here] for above in chain[:-1])
        level, incomplete = [paths[: shared + 1]], []
        for below in chain[shared:]:
            populations = [(parent, self._population(parent[-1] + below)) for parent in level]
            incomplete += [population for _, population in populations if not population.complete]
            level = [
                (*parent, f"{name}[{index}].")
                for parent, (name, size, _) in populations
                for index in range(1, size + 1)
            ]
        return level, incomplete

    def route_to(self, goal: str) -> Iterator[tuple[str, bool]]:
        """A goal's path in each instance (True), after the counts that say which there are (False)."""
        variable = self.template.variables.get(goal)
        chain = self.lineages[variable.context] if variable else []

        def under(path: str, depth: int) -> Iterator[tuple[str, bool]]:
            if depth == len(chain):
                yield path + goal, True
                return
            name, size, _ = self._population(path + chain[depth])
            yield name, False
            for index in range(1, size + 1):
                yield from under(f"{name}[{index}].", depth + 1)

        return under("", 0)

    def model(self) -> Model:
        template = self.template
        if not template.contexts:
            return template
        variables = [
            self._variable(each, paths)
            for each in template.variables.values()
            for paths in self.all[each.context]
        ]
        tables = [
            replace(
                table,
                variables=self._names(table.variables, paths),
                parents=self._names(table.parents, paths),
            )
            for table in template.tables
            for paths in self.all[template.variables[table.variables[0]].context]
        ]
        markovs = [
            replace(markov, name=paths[-1] + markov.name, sequence=paths[-1] + markov.sequence)
            for markov in template.markovs.values()
            for paths in self.all[template.variables[markov.sequence].context]
        ]
        return replace(
            template,
            contexts={},
            gathered=template.aggregated,
            variables={variable.name: variable for variable in variables},
            rules=tuple(
                self._rule(rule, paths) for rule in template.rules for paths in self.all[rule.context]
            ),
            tables=tuple(tables),
            markovs={markov.name: markov for markov in markovs},
        )

    def _path_of(self, name: str, paths: Paths) -> str:
        """A test's names have their paths already, and are not in the template."""
        variable = self.template.variables.get(name)
        return paths[len(self.lineages[variable.context])] if variable else ""

    def _names(self, names: tuple[str, ...], paths: Paths) -> tuple[str, ...]:
        return tuple(self._path_of(name, paths) + name for name in names)

    def _variable(self, variable: Variable, paths: Paths) -> Variable:
        def placed(part: Any) -> Any:
            return part if isinstance(part, str) else self.formula(part, variable.context, paths)

        advice = tuple(each._replace(parts=tuple(map(placed, each.parts))) for each in variable.advice)
        question = tuple(map(placed, variable.question_parts))
        name, formula = paths[-1] + variable.name, placed(variable.formula)
        return replace(
            variable, name=name, instance=paths[-1], formula=formula, advice=advice, question_parts=question
        )

    def _rule(self, rule: Rule, paths: Paths) -> Rule:
        def placed(formula: Any) -> Any:
            return self.formula(formula, rule.context, paths)

        conclusions = tuple(
            replace(each, variable=paths[-1] + each.variable, expression=placed(each.expression))
            for each in rule.conclusions
        )
        conditions = {clause: placed(getattr(rule, clause)) for clause in ("condition", "unless", "assuming")}
        return replace(rule, **conditions, conclusions=conclusions, instance=paths[-1])

    def formula(self, formula: Formula | None, here: str = "", paths: Paths = ("",)) -> Any:
        """The same kind of formula, as one instance of the context `here` reads it."""

        def placed(parts: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(self.formula(part, here, paths) for part in parts)

        if isinstance(formula, Leaf):
            path = self._path_of(formula.variable, paths)
            return replace(formula, variable=path + formula.variable) if path else formula
        match formula:
            case AtLeast():
                return replace(formula, parts=placed(formula.parts))
            case Measure(function, part, given):
                return Measure(function, *placed((part, given)))
            case Holds() | Settled():
                return replace(formula, part=self.formula(formula.part, here, paths))
            case Compare(relation, left, right, negated):
                left, right = placed((left, right))
                return Compare(relation, left, right, negated)
            case TextMatch(relation, subject, pattern, negated):
                pattern = pattern if isinstance(pattern, str) else self.formula(pattern, here, paths)
                return TextMatch(relation, self.formula(subject, here, paths), pattern, negated)
            case Conditional(condition, then, otherwise):
                return Conditional(*placed((condition, then, otherwise)))
            case Call(function, operands):
                return Call(function, placed(operands))
            case Count(parts):
                return Count(placed(parts))
            case Reading(function, models, sequences, steps):
                pairs = zip(models, sequences, strict=True)
                models = tuple(self._path_of(read.variable, paths) + model for model, read in pairs)
                return Reading(function, models, placed(sequences), *placed([steps]))
            case Aggregate():
                expanded = self._aggregate(formula, here, paths)
                return expanded.negation if formula.negated else expanded
            case Number() | None:
                return formula
        assert_never(formula)

    def _aggregate(self, aggregate: Aggregate, here: str, paths: Paths) -> Any:
        instances, incomplete = self._below(aggregate.context, here, paths)
        parts = [self.formula(aggregate.part, aggregate.context, instance) for instance in instances]
        counts = [Read(population.name, NUMBER) for population in incomplete]
        # Each of these is unknown, since its count is.
        more = [
            Compare(">", count, Number(float(each.size)))
            for count, each in zip(counts, incomplete, strict=True)
        ]
        match aggregate.function:
            case "some":
                return any_of(*parts, *more)
            case "every":
                return all_of(*parts, *(each.negation for each in more))
            case "count":
                return Count(tuple(parts), tuple(counts), aggregate.context)
        function = "+" if aggregate.function == "sum" else aggregate.function
        return Call(function, (*parts, *(Call("uncounted", (count,)) for count in counts)))
