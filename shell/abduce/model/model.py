"""A checked knowledge base. Its parts refer to each other by name, so nothing here is deep."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import ClassVar, NamedTuple

from abduce.model.distributions import Markov, ProbabilityTable
from abduce.model.domains import ScaleStep
from abduce.model.formulas import Aggregate, Formula, Leaf, Read, leaves, parts_of
from abduce.model.rules import Clause, Rule
from abduce.model.source import Place
from abduce.model.tests import Test
from abduce.model.variables import Advice, Gate, Variable
from abduce.wording.instances import around_instances
from abduce.wording.language import ENGLISH, Language
from abduce.wording.names import fold

DEFAULT_THRESHOLD = 0.2
MAX_INSTANCES = 10_000
# No name that is written has a dot.
IMPLIED = "range."
OFFERS = ("reasons", "working", "why-not", "changes")


class Page(NamedTuple):
    """Questions that are put together. One with no title only counts the instances of those that follow."""

    questions: tuple[str, ...]
    title: tuple[str | Read, ...] = ()
    introduction: tuple[str | Read, ...] = ()
    context: str = ""
    instance: str = ""


@dataclass(frozen=True, eq=False)
class Model:
    place: Place
    title: str
    introduction: str
    # 0 under `threshold off`, when `signed` is true.
    threshold: float
    signed: bool
    # Each context's parent, or "" for the case.
    contexts: Mapping[str, str]
    variables: Mapping[str, Variable]
    rules: tuple[Rule, ...]
    tables: tuple[ProbabilityTable, ...]
    markovs: Mapping[str, Markov]
    goals: tuple[str, ...]
    tests: tuple[Test, ...]
    # Of all that the consulted person reads and types.
    language: Language = ENGLISH
    # By the declared names of the goals that have one.
    gates: Mapping[str, Gate] = field(default_factory=dict)
    # For each `require`, an anonymous `let` that must not fail. Its advice is the message.
    requirements: tuple[str, ...] = ()
    # Once its contexts have been turned into instances: the `aggregated` of the model that had them.
    gathered: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # And for each variable whose formula has `other` or `earlier`, how many instances those range over.
    siblings_read: Mapping[str, int] = field(default_factory=dict)
    # Whether any does, or any rule.
    compares_instances: bool = False
    pages: tuple[Page, ...] = ()
    # The title of each, by its declared name.
    documents: Mapping[str, str] = field(default_factory=dict)
    # What the results page and the report have besides the advice.
    offers: tuple[str, ...] = OFFERS
    scale: tuple[ScaleStep, ...] = ()
    # For each context that is `named by` a text, the declared name of that text.
    namers: Mapping[str, str] = field(default_factory=dict)

    # What one case calls each instance, by its path. See `as_named`.
    names: ClassVar[Mapping[str, str]] = MappingProxyType({})

    def as_named(self, names: Mapping[str, str]) -> "Model":
        """The same model, as one case sees it. Many cases share a model, so it cannot hold their names."""
        view = object.__new__(_NamedModel)
        object.__setattr__(view, "__dict__", self.__dict__)
        object.__setattr__(view, "names", names)
        return view

    def worded(self, words: str, instance: str) -> str:
        """The author's words about an instance, with each `{person}` filled in."""
        if not instance:
            return words
        return "".join(
            before + name for before, name in around_instances(words, instance, self.names, self.namers)
        )

    @cached_property
    def namers_of_instances(self) -> dict[str, str]:
        """Once instantiated: the path of each text that names an instance, with that of the instance."""
        return {
            name: each.instance
            for name, each in (self.variables.items() if self.namers else ())
            if self.namers.get(each.context) == each.declared_name
        }

    @cached_property
    def page_of(self) -> dict[str, Page]:
        return {name: page for page in self.pages if page.title for name in page.questions}

    @cached_property
    def by_old_name(self) -> dict[str, Variable]:
        return {fold(name): each for each in self.variables.values() for name in each.old_names}

    @cached_property
    def name(self) -> str:
        """That of its file, without the folder or `.kb`."""
        return os.path.splitext(os.path.basename(self.place.source.name))[0].strip("<>")

    def gate_of(self, name: str) -> str | None:
        """The variable that says whether a goal applies, if the goal has a condition."""
        variable = self.variables[name]
        gate = self.gates.get(variable.declared_name)
        return variable.instance + gate.variable if gate else None

    @property
    def goals_and_documents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.goals, *self.documents]))

    @cached_property
    def advice_gates(self) -> dict[str, tuple[Variable, Advice]]:
        """For each variable that is the `if` of some advice: what the advice is on, and the advice."""
        return {
            each.gate.variable: (variable, each)
            for variable in self.variables.values()
            for each in variable.advice
            if each.gate
        }

    def _formulas_of(self, name: str) -> Iterator[Formula | None]:
        """A variable's own, and those of the rules that conclude it."""
        yield self.variables[name].formula
        for rule, then in self.clauses.get(name, ()):
            yield from (*rule.conditions, then.expression)

    @cached_property
    def aggregated(self) -> dict[str, frozenset[str]]:
        """The contexts that each variable's formula or rules range over, with those above them."""
        found = {}
        for name in self.variables:
            pending, contexts = list(self._formulas_of(name)), set[str]()
            while pending:
                if isinstance(formula := pending.pop(), Aggregate):
                    contexts.update(lineage(self.contexts, formula.context))
                elif isinstance(formula, Leaf) and (read := self.variables.get(formula.variable)):
                    pending += [read.formula] if read.anonymous else []
                pending += parts_of(formula) if formula else ()
            if contexts:
                found[name] = frozenset(contexts)
        return found

    @cached_property
    def sibling_depths(self) -> dict[str, list[int]]:
        """For each context, its `other`s and `earlier`s, each by how many of those it stands within."""
        depths: dict[str, list[int]] = {}
        whole = (name for name, each in self.variables.items() if not each.is_of_pairs)
        pending = [(each, 0) for name in whole for each in self._formulas_of(name) if each]
        while pending and self.contexts:
            formula, depth = pending.pop()
            if isinstance(formula, Aggregate) and formula.among:
                depths.setdefault(formula.context, []).append(depth)
                depth += 1
            elif isinstance(formula, Leaf) and (read := self.variables.get(formula.variable)):
                pending += [(read.formula, depth)] if read.is_of_pairs and read.formula else []
            pending += [(part, depth) for part in parts_of(formula)]
        return depths

    @cached_property
    def counts(self) -> list[Variable]:
        return [each for each in self.variables.values() if each.role == "context"]

    def counts_gathered(self, variable: Variable) -> list[str]:
        """The counts of the instances that its formula or its rules range over."""
        contexts, here = self.gathered.get(variable.declared_name, ()), variable.instance
        return [
            count.name
            for count in (self.counts if contexts else ())
            if count.declared_name in contexts
            and (count.instance.startswith(here) or here.startswith(count.instance))
        ]

    @cached_property
    def has_alerts(self) -> bool:
        return any(each.alerts for each in self.variables.values())

    @cached_property
    def by_folded_name(self) -> dict[str, Variable]:
        return {fold(name): variable for name, variable in self.variables.items() if not variable.anonymous}

    @cached_property
    def tabled(self) -> frozenset[str]:
        return frozenset(name for table in self.tables for name in table.variables)

    @cached_property
    def weighed(self) -> set[str]:
        """The variables that are evidence for something uncertain, so that a doubt about them counts."""
        doubtful = (then.variable for rule in self.rules for then in rule.conclusions if abs(then.cf) != 1)
        graded = (name for name, each in self.variables.items() if each.combination.is_graded)
        return reachable(self.reads, [*doubtful, *graded, *self.tabled])

    @cached_property
    def can_assume(self) -> bool:
        return any(rule.assuming for rule in self.rules) or any(
            each.default for each in self.variables.values()
        )

    @cached_property
    def positions(self) -> dict[str, dict[str, int]]:
        """Where each value or term stands among its variable's. A yes/no variable is left out."""
        return {
            name: {value: index for index, value in enumerate(variable.values or variable.terms)}
            for name, variable in self.variables.items()
            if not variable.type.is_condition
        }

    @cached_property
    def clauses(self) -> dict[str, list[Clause]]:
        """For each variable that rules conclude, each such rule with its conclusion."""
        clauses: dict[str, list[Clause]] = {}
        for rule in self.rules:
            for then in rule.conclusions:
                clauses.setdefault(then.variable, []).append((rule, then))
        return clauses

    @cached_property
    def reads(self) -> dict[str, list[str]]:
        """For each variable, those that its formula, its rules and its table name, in that order."""
        parents = {name: table.parents for table in self.tables for name in table.variables}
        reads = {}
        for name, variable in self.variables.items():
            named = (leaf.variable for leaf in leaves(*self._formulas_of(name)))
            own = [variable.stands_for] if variable.stands_for else parents.get(name, ())
            reads[name] = list(dict.fromkeys([*named, *own]))
        return reads

    @cached_property
    def readers(self) -> dict[str, list[str]]:
        """For each variable, those that read it, in the order of their declarations."""
        readers: dict[str, list[str]] = {name: [] for name in self.variables}
        for reader, names in self.reads.items():
            for name in names:
                readers[name].append(reader)
        return readers


class _NamedModel(Model):
    __slots__ = ("names",)


def reachable(links: Mapping[str, Iterable[str]], names: Iterable[str]) -> set[str]:
    """These variables and all that a model's `reads`, or its `readers`, lead to from them."""
    found = set(pending := list(names))
    while pending:
        pending += (new := set(links[pending.pop()]) - found)
        found |= new
    return found


def is_implied(requirement: str) -> bool:
    """Whether a declaration implies it, and the author did not write it as a `require`."""
    return requirement.startswith(IMPLIED)


def lineage(contexts: Mapping[str, str], context: str) -> list[str]:
    """A context and those above it, outermost first."""
    chain = []
    while context:
        chain.append(context)
        context = contexts[context]
    return chain[::-1]


def first_instance(contexts: Mapping[str, str], context: str) -> str:
    """The path of a context's first instance: `culture[1].organism[1].`, or "" for the case."""
    return "".join(f"{each}[1]." for each in lineage(contexts, context))
