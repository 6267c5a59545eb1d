"""Contexts: turns a model into one with a variable and a rule for each instance, and no contexts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeAlias, assert_never

from abduce.errors import AnswerError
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
from abduce.model.instances import Population, declared_name
from abduce.model.model import Model, Page, lineage
from abduce.model.rules import Rule
from abduce.model.types.number import NUMBER
from abduce.model.variables import Advice, Variable

MAX_INSTANTIATED = 1_000_000
MAX_PAIRS = 250_000
# The path of the case, and of each instance from there down: ("", "culture[1].", "culture[1].organism[2].").
Paths: TypeAlias = tuple[str, ...]


class Instances:
    def __init__(self, template: Model, populations: frozenset[Population]) -> None:
        self.template = template
        self.populations = {population.name: population for population in populations}
        self.lineages = {context: lineage(template.contexts, context) for context in ("", *template.contexts)}
        if populations:
            self._refuse_if_too_large()
        # Those that read `this`, which are made as the formulas come to them.
        self._of_pairs: dict[str, Variable] = {}
        self._siblings_met, self._siblings_read = 0, dict[str, int]()
        # Each of a crowd is read by all the rest. The original is kept, so that no other takes its id.
        self._leaves: dict[tuple[int, str], tuple[Leaf, Leaf]] = {}
        self.all = {context: self._below(context, "", ("",))[0] for context in self.lineages}

    def _refuse_if_too_large(self) -> None:
        each = Counter(variable.context for variable in self.template.variables.values())
        each.update(rule.context for rule in self.template.rules)
        size = sum(size * (1 + each[declared_name(name)]) for name, size, _ in self.populations.values())
        if size > MAX_INSTANTIATED:
            raise AnswerError(
                f"these instances have {size:,} variables and rules, and the limit is {MAX_INSTANTIATED:,}"
            )
        pairs = sum(
            size ** (depth + 2)
            for name, size, _ in self.populations.values()
            for depth in self.template.sibling_depths.get(declared_name(name), ())
        )
        if pairs > MAX_PAIRS:
            raise AnswerError(
                f"`other` and `earlier` would compare {pairs:,} pairs of instances, "
                f"and the limit is {MAX_PAIRS:,}"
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

    def _siblings(self, aggregate: Aggregate, paths: Paths) -> tuple[list[Paths], list[Population]]:
        depth = len(self.lineages[aggregate.context])
        everyone, incomplete = self._below(aggregate.context, aggregate.context, paths)
        self._siblings_met += len(everyone)
        at = everyone.index(paths[: depth + 1])
        return (
            (everyone[:at], [])
            if aggregate.among == "earlier"
            else (everyone[:at] + everyone[at + 1 :], incomplete)
        )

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

    def paths_of(self, goals: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path for goal in goals for path, is_own in self.route_to(goal) if is_own))

    def model(self) -> Model:
        template = self.template
        if not template.contexts:
            return template
        variables = [
            self._variable(each, paths)
            for each in template.variables.values()
            if not (each.is_of_pairs or each.stands_for)
            for paths in self.all[each.context]
        ]
        rules = [self._rule(rule, paths) for rule in template.rules for paths in self.all[rule.context]]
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
            siblings_read=self._siblings_read,
            compares_instances=self._siblings_met > 0,
            variables={variable.name: variable for variable in variables} | self._of_pairs,
            rules=tuple(rules),
            pages=tuple(self._pages(template.pages, ("",))),
            tables=tuple(tables),
            markovs={markov.name: markov for markov in markovs},
        )

    def _path_of(self, name: str, paths: Paths) -> str:
        """A test's names have their paths already, and are not in the template."""
        variable = self.template.variables.get(name)
        return paths[len(self.lineages[variable.context])] if variable else ""

    def _names(self, names: tuple[str, ...], paths: Paths) -> tuple[str, ...]:
        return tuple(self._path_of(name, paths) + name for name in names)

    def _pages(self, pages: Iterable[Page], paths: Paths) -> Iterator[Page]:
        """Those of one context that stand together go instance by instance, after the count of instances."""

        def next_context(page: Page) -> str:
            return "".join(self.lineages[page.context][len(paths) - 1 : len(paths)])

        for context, group in groupby(pages, next_context):
            run = list(group)
            if context:
                name, size, _ = self._population(paths[-1] + context)
                yield Page((name,))
                for index in range(1, size + 1):
                    yield from self._pages(run, (*paths, f"{name}[{index}]."))
                continue
            for questions, title, introduction, own, _ in run:
                texts = self._text(title, paths), self._text(introduction, paths)
                yield Page(self._names(questions, paths), *texts, own, paths[-1])

    def _text(self, parts: tuple[Any, ...], paths: Paths) -> tuple[Any, ...]:
        return parts and tuple(
            part if isinstance(part, str) else self.formula(part, "", paths) for part in parts
        )

    def _variable(self, variable: Variable, paths: Paths) -> Variable:
        before, formula = self._siblings_met, self.formula(variable.formula, variable.context, paths)
        if self._siblings_met > before:
            self._siblings_read[paths[-1] + variable.name] = self._siblings_met - before
        return replace(
            variable,
            name=paths[-1] + variable.name,
            instance=paths[-1],
            formula=formula,
            advice=variable.advice and tuple(self._advice(variable, paths)),
            question_parts=self._text(variable.question_parts, paths),
            question_reads=self._text(variable.question_reads, paths),
            shown_on_page=self._text(variable.shown_on_page, paths),
        )

    def _advice(self, variable: Variable, paths: Paths) -> Iterator[Advice]:
        for advice in variable.advice:
            instances, incomplete = (
                self._below(advice.each, variable.context, paths) if advice.each else ([paths], [])
            )
            for each in instances:
                gate = advice.gate and advice.gate._replace(variable=each[-1] + advice.gate.variable)
                parts, reads = self._text(advice.parts, each), self._text(advice.reads, each)
                yield advice._replace(parts=parts, reads=reads, gate=gate, instance=each[-1])
            # For the instances that there may still be, it needs their count, which is unknown.
            yield from (
                advice._replace(parts=(Read(each.name, NUMBER),), reads=(), gate=None) for each in incomplete
            )

    def _of_a_pair(self, variable: Variable, paths: Paths, own: Paths) -> str:
        """Makes the variable that one instance reads of another, and gives its path."""
        instance = own[-1] + paths[-1]
        if (name := instance + variable.name) not in self._of_pairs:
            formula = self.formula(variable.formula, variable.context, paths, own)
            self._of_pairs[name] = replace(variable, name=name, instance=instance, formula=formula)
        return name

    def _rule(self, rule: Rule, paths: Paths) -> Rule:
        def placed(formula: Any) -> Any:
            return self.formula(formula, rule.context, paths)

        conclusions = tuple(
            replace(each, variable=paths[-1] + each.variable, expression=placed(each.expression))
            for each in rule.conclusions
        )
        conditions = {clause: placed(getattr(rule, clause)) for clause in ("condition", "unless", "assuming")}
        return replace(rule, **conditions, conclusions=conclusions, instance=paths[-1])

    def formula(self, formula: Formula | None, here: str = "", paths: Paths = ("",), own: Paths = ()) -> Any:
        """The same kind of formula, as one instance of the context `here` reads it. `this` reads `own`."""

        def placed(parts: Iterable[Any]) -> tuple[Any, ...]:
            return tuple([self.formula(part, here, paths, own) for part in parts])

        if isinstance(formula, Leaf):
            name = formula.variable
            variable = self.template.variables.get(name) if own else None
            if variable and variable.is_of_pairs:
                return replace(formula, variable=self._of_a_pair(variable, paths, own))
            if variable and variable.stands_for:
                name, paths = variable.stands_for, own
            path = self._path_of(name, paths)
            if path and (key := (id(formula), path)) not in self._leaves:
                self._leaves[key] = replace(formula, variable=path + name), formula
            return self._leaves[id(formula), path][0] if path else formula
        match formula:
            case AtLeast():
                return replace(formula, parts=placed(formula.parts))
            case Measure(function, part, given):
                return Measure(function, *placed((part, given)))
            case Holds() | Settled():
                return replace(formula, part=self.formula(formula.part, here, paths, own))
            case Compare(relation, left, right, negated):
                left, right = placed((left, right))
                return Compare(relation, left, right, negated)
            case TextMatch(relation, subject, pattern, negated):
                pattern = pattern if isinstance(pattern, str) else self.formula(pattern, here, paths, own)
                return TextMatch(relation, self.formula(subject, here, paths, own), pattern, negated)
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
                expanded = self._aggregate(formula, here, paths, own)
                return expanded.negation if formula.negated else expanded
            case Number() | None:
                return formula
        assert_never(formula)

    def _aggregate(self, aggregate: Aggregate, here: str, paths: Paths, own: Paths) -> Any:
        if aggregate.among:
            (instances, incomplete), own = self._siblings(aggregate, paths), paths
        else:
            instances, incomplete = self._below(aggregate.context, here, paths)
        parts = [self.formula(aggregate.part, aggregate.context, instance, own) for instance in instances]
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
