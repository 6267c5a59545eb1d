"""Rules that read a belief network and also give it evidence.

Such a rule cannot wait for a posterior, which would wait for the rule. So it reads the variable's own belief:
its answer, its rules or its default. If the variable can have none, the loop is real.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any

from abduce.calculi.networks.checks import is_chance
from abduce.language.scope import Scope
from abduce.model.distributions import ProbabilityTable
from abduce.model.formulas import Among, Formula, Is, Known, Stage, leaves
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.model.variables import Variable


def connected(tables: Iterable[ProbabilityTable]) -> list[list[ProbabilityTable]]:
    """The tables in groups that share no variable, each in file order."""
    tables = list(tables)
    touching: dict[str, list[int]] = defaultdict(list)
    for number, table in enumerate(tables):
        for name in table.parents + table.variables:
            touching[name].append(number)
    groups = []
    for table in tables:
        waiting, numbers = list(table.variables), set[int]()
        while waiting:
            for number in touching.pop(waiting.pop(), ()):
                if number not in numbers:
                    numbers.add(number)
                    waiting += tables[number].parents + tables[number].variables
        if numbers:
            groups.append([tables[number] for number in sorted(numbers)])
    return groups


def untangled(scope: Scope, model: Model) -> Model:
    """The model without its harmless loops through tables. The others are reported."""
    # A goal with a table is not asked.
    with_own = model.clauses.keys() | {
        name
        for name, variable in model.variables.items()
        if variable.default or (variable.askable and name not in model.goals)
    }
    own_reads: dict[int, set[str]] = defaultdict(set)
    for reader, name in _looping_reads(model):
        if name in with_own and not _is_probability(reader):
            own_reads[id(reader)].add(name)
    rules = tuple(_reading_own(rule, own_reads[id(rule)]) for rule in model.rules)
    variables = {name: _reading_own(each, own_reads[id(each)]) for name, each in model.variables.items()}
    model = replace(model, rules=rules, variables=variables)
    for reader, name in _looping_reads(model):
        subject = reader.title if isinstance(reader, Rule) else f"`{reader.name}`"
        scope.report(
            reader.place,
            f"{subject} reads the posterior of `{name}`, and is itself evidence for it, in a loop",
            "The same evidence would count twice. Conclude a variable that has no table,\n"
            "or put this link into a table.",
        )
        break
    return model


def _is_probability(reader: Rule | Variable) -> bool:
    return isinstance(reader, Variable) and is_chance(reader.formula)


def _formulas(reader: Rule | Variable) -> list[Formula | None]:
    if isinstance(reader, Variable):
        return [reader.formula]
    return [*reader.conditions, *(then.expression for then in reader.conclusions)]


def _sources_of(model: Model, name: str) -> Iterator[Rule | Variable]:
    yield from (rule for rule, _ in model.clauses.get(name, ()))
    if (variable := model.variables.get(name)) and variable.formula is not None:
        yield variable


def _looping_reads(model: Model) -> Iterator[tuple[Rule | Variable, str]]:
    """Each rule or formula that leads to evidence for a network, with a variable that it reads there."""
    networks = [[name for table in group for name in table.variables] for group in connected(model.tables)]
    network_of = {name: network for network in networks for name in network}
    for network in networks:
        waiting, seen, entered = list(network), set(network), {network[0]}
        for name in waiting:
            for reader in _sources_of(model, name):
                for leaf in leaves(*_formulas(reader)):
                    sources = [leaf.variable]
                    is_own = getattr(leaf, "stage", None) and not _is_probability(reader)
                    other = None if is_own else network_of.get(leaf.variable)
                    if other is network:
                        yield reader, leaf.variable
                    elif other and other[0] not in entered:
                        entered.add(other[0])
                        sources = other
                    waiting += [source for source in sources if source not in seen]
                    seen.update(sources)


def _reading_own(part: Any, names: set[str]) -> Any:
    """A rule, a variable or any part of one, with these variables read for their own beliefs."""
    if not names:
        return part
    if isinstance(part, Is | Among | Known):
        return replace(part, stage=part.stage or Stage.OWN) if part.variable in names else part
    if type(part) is tuple:
        return tuple(_reading_own(each, names) for each in part)
    if is_dataclass(part) and not isinstance(part, type):
        given = [field.name for field in fields(part) if field.init]
        inner = {name: _reading_own(getattr(part, name), names) for name in given}
        return replace(part, **inner)
    return part
