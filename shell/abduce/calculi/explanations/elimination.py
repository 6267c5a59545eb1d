"""A posterior as a textbook works it out: multiply the tables' numbers, sum out, and normalise."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from abduce.calculi.networks.evidence import NetworkEvidence
from abduce.calculi.networks.method import Posterior
from abduce.engine.case import Case
from abduce.explain.tree import Step
from abduce.maths import events
from abduce.maths.logarithms import peak
from abduce.maths.networks import Network
from abduce.maths.tables import YES, Draws, Evidence, NoisyOr, Table, certain_value, log_likelihood
from abduce.model.model import Model
from abduce.wording.sums import show_sum, show_term

# Nobody would follow more than this.
MOST_FACTORS, MOST_LINES, MOST_NUMBERS = 24, 32, 200


class Term(NamedTuple):
    """A factor: a table, the likelihoods of a doubtful finding, or the result of an earlier stage."""

    # The table, the variable of the finding, or the stage's number from 1.
    origin: Table | NoisyOr | str | int
    # Those that are not known for certain.
    variables: tuple[str, ...]
    numbers: Mapping[tuple[int, ...], float]

    def at(self, world: Mapping[str, int]) -> float:
        return self.numbers[tuple(world[name] for name in self.variables)]


class Line(NamedTuple):
    """A sum of products, for one combination of the variables that remain."""

    values: tuple[int, ...]
    products: list[list[float]]

    @property
    def total(self) -> float:
        return math.fsum(map(math.prod, self.products))


class Stage(NamedTuple):
    terms: list[Term]
    # None in the last stage, which only multiplies.
    summed: str | None
    remaining: tuple[str, ...]
    lines: list[Line]


class Working(NamedTuple):
    certain: dict[str, int]
    stages: list[Stage]


def worked(network: Network, targets: Sequence[str], evidence: Evidence) -> Working | None:
    """The last stage is in proportion to the targets' posterior. None if it is too long to show.

    With no targets, it is the probability of the evidence.
    """
    certain = {
        name: value
        for name, finding in evidence.items()
        if name not in targets and (value := certain_value(name, finding, network.sizes[name])) is not None
    }
    tables = _bearing(network, targets, evidence, certain)
    free = {name for table in tables for name in table.axes if name not in certain}
    if len(tables) > MOST_FACTORS or any(isinstance(finding, Draws) for finding in evidence.values()):
        return None
    if any(_cells(network, [name for name in table.axes if name in free]) > MOST_NUMBERS for table in tables):
        return None
    terms = [_of_table(network, table, certain) for table in tables]
    terms += [_of_finding(network, name, evidence) for name in evidence if name in free]
    hidden = [name for name in network.graph.parents if name in free and name not in targets]
    stages: list[Stage] = []
    lines = numbers = 0
    while True:
        summed = min(hidden, key=lambda name: _cells(network, _beside(name, terms)), default=None)
        taken = [term for term in terms if summed is None or summed in term.variables]
        remaining = tuple(targets) if summed is None else _beside(summed, terms)
        lines += (count := _cells(network, remaining))
        numbers += count * len(taken) * (1 if summed is None else network.sizes[summed])
        if lines > MOST_LINES or numbers > MOST_NUMBERS:
            return None
        stages.append(_stage(network, taken, summed, remaining))
        if summed is None:
            return Working(certain, stages)
        hidden.remove(summed)
        result = Term(len(stages), remaining, {line.values: line.total for line in stages[-1].lines})
        terms = [result, *(term for term in terms if summed not in term.variables)]


def _bearing(
    network: Network, targets: Sequence[str], evidence: Evidence, certain: Mapping[str, int]
) -> list[Table | NoisyOr]:
    """The tables that neither sum to 1 nor cancel in the division, with those of the targets first."""
    named = [*targets, *evidence]
    lineage = network.graph.ancestors(named)
    declared = {name: table for table in network.tables for name in table.variables}
    tables = list(dict.fromkeys(declared[name] for name in (*named, *declared) if name in lineage))
    if not targets:
        return tables
    soft = [name for name in evidence if name not in certain]
    linked = network.graph.connected(targets, certain, soft)
    return [table for table in tables if not linked.isdisjoint(table.axes)]


def _cells(network: Network, variables: Sequence[str]) -> int:
    return math.prod(network.sizes[name] for name in variables)


def _combinations(network: Network, variables: Sequence[str]) -> Iterator[tuple[int, ...]]:
    return product(*(range(network.sizes[name]) for name in variables))


def _beside(name: str, terms: Sequence[Term]) -> tuple[str, ...]:
    sharing = (term.variables for term in terms if name in term.variables)
    return tuple(dict.fromkeys(other for variables in sharing for other in variables if other != name))


def _of_table(network: Network, table: Table | NoisyOr, certain: Mapping[str, int]) -> Term:
    free = tuple(name for name in table.axes if name not in certain)
    numbers = {}
    for values in _combinations(network, free):
        world = {**certain, **dict(zip(free, values, strict=True))}
        cell = tuple(world[name] for name in table.axes)
        if isinstance(table, NoisyOr):
            numbers[values] = table.row(cell[:-1])[cell[-1]]
        else:
            numbers[values] = float(table.probabilities[cell])
    return Term(table, free, numbers)


def _of_finding(network: Network, name: str, evidence: Evidence) -> Term:
    logs = log_likelihood(network.table_of[name], name, evidence[name])[1]
    likelihoods = np.exp(logs - peak(logs, 0)).tolist()
    return Term(name, (name,), {(value,): each for value, each in enumerate(likelihoods)})


def _stage(network: Network, terms: list[Term], summed: str | None, remaining: tuple[str, ...]) -> Stage:
    inner = () if summed is None else (summed,)
    lines = []
    for values in _combinations(network, remaining):
        worlds = [
            dict(zip(remaining + inner, values + more, strict=True)) for more in _combinations(network, inner)
        ]
        lines.append(Line(values, [[term.at(world) for term in terms] for world in worlds]))
    return Stage(terms, summed, remaining, lines)


class Blackboard:
    """Each method gives no steps if the working is too long to follow."""

    def __init__(self, model: Model, network: Network, evidence: Evidence) -> None:
        self.variables, self.network, self.evidence = model.variables, network, evidence
        self.say, self.shown_name = model.language.say, model.shown_name

    def posterior(self, name: str, position: int) -> list[Step]:
        working = worked(self.network, [name], self.evidence)
        if working is None:
            return []
        lines = working.stages[-1].lines
        steps = self._stages(working)
        return steps and steps + self._division(lines[position].total, [line.total for line in lines])

    def probability(self, event: events.Event | events.Given) -> list[Step]:
        literals = None if isinstance(event, events.Given) else self._literals(event)
        return self._by_cases(event) if literals is None else self.chain_rule(literals)

    def _literals(self, event: events.Event) -> dict[str, int] | None:
        """If the event is a single value for each of some variables that have no finding."""
        if isinstance(event, events.And):
            parts = list(map(self._literals, event.operands))
            merged = {name: value for part in parts for name, value in (part or {}).items()}
            return merged if all(parts) and len(merged) == sum(len(part or ()) for part in parts) else None
        name, *others = events.variables_in(event)
        if others or name in self.evidence:
            return None
        values = [value for value in range(self.network.sizes[name]) if events.holds(event, {name: value})]
        return {name: values[0]} if len(values) == 1 else None

    def chain_rule(self, literals: dict[str, int]) -> list[Step]:
        both, alone = (
            worked(self.network, [], known) for known in ({**literals, **self.evidence}, self.evidence)
        )
        if both is None or alone is None:
            return []
        if not self.evidence:
            steps = self._stages(both)
            return steps and [Step("arithmetic", self.say("By the chain rule"), steps)]
        (above,), (below,) = both.stages[-1].lines, alone.stages[-1].lines
        return [
            Step(
                "arithmetic",
                self.say("The event together with the evidence, by the chain rule"),
                self._stages(both),
            ),
            Step("arithmetic", self.say("The evidence alone"), self._stages(alone)),
            *self._division(above.total, [below.total]),
        ]

    def _by_cases(self, event: events.Event | events.Given) -> list[Step]:
        sides = (event.event, event.condition) if isinstance(event, events.Given) else (event,)
        names = events.variables_in(events.And(sides))
        working = worked(self.network, names, self.evidence)
        if working is None:
            return []

        def totals(conditions: tuple[events.Event, ...]) -> list[float]:
            worlds = ((dict(zip(names, line.values, strict=True)), line) for line in working.stages[-1].lines)
            return [line.total for world, line in worlds if events.holds(events.And(conditions), world)]

        above, below = totals(sides), totals(sides[1:])
        adding = Step(
            "arithmetic",
            self.say("Add up where the event holds: {working}", working=show_sum([[each] for each in above])),
        )
        return [*self._stages(working), adding, *self._division(math.fsum(above), below)]

    def _stages(self, working: Working) -> list[Step]:
        terms = [term for stage in working.stages for term in stage.terms]
        steps = [step for term in terms for step in self._source(term, working.certain)]
        for number, stage in enumerate(working.stages, 1):
            product = " × ".join(self._term(term, working.certain) for term in stage.terms)
            if stage.summed is not None:
                result = self._term(Term(number, stage.remaining, {}), {})
                steps.append(
                    self._stage(
                        self.say(
                            "Sum out {name}: {working}",
                            name=self._name(stage.summed),
                            working=f"{result} = Σ {product}",
                        ),
                        stage,
                    )
                )
            elif len(stage.terms) > 1:
                steps.append(self._stage(self.say("Multiply {factors}", factors=product), stage))
            elif number == 1 and working.certain:
                steps.append(self._stage(self.say("Look up {factors}", factors=product), stage))
        return steps

    def _stage(self, heading: str, stage: Stage) -> Step:
        return Step("arithmetic", heading, [self._line(stage.remaining, line) for line in stage.lines])

    def _line(self, names: Sequence[str], line: Line) -> Step:
        where = self._world(names, dict(zip(names, line.values, strict=True)))
        return Step("arithmetic", f"{where}: {show_sum(line.products)}" if where else show_sum(line.products))

    def _source(self, term: Term, certain: Mapping[str, int]) -> Iterator[Step]:
        """The numbers that stand in no table."""
        if isinstance(term.origin, str):
            weights = ", ".join(
                f"{self._state(term.origin, at)} {show_term(each)}" for (at,), each in term.numbers.items()
            )
            yield Step(
                "arithmetic",
                self.say(
                    "The doubtful finding {name} weighs: {weights}",
                    name=self._term(term, certain),
                    weights=weights,
                ),
            )
        elif isinstance(noisy := term.origin, NoisyOr):
            (effect,), rows = noisy.variables, []
            for values, chance in term.numbers.items():
                world = {**certain, **dict(zip(term.variables, values, strict=True))}
                strengths = noisy.acting([world[cause] for cause in noisy.parents])
                failing = " × ".join(f"(1 − {show_term(each)})" for each in strengths) or "1"
                formula = f"1 − {failing}" if world[effect] == YES else failing
                if world[effect] == YES or effect in certain:
                    rows.append(
                        Step("arithmetic", f"{self._term(term, world)}: {formula} = {show_term(chance)}")
                    )
            yield Step(
                "arithmetic",
                self.say(
                    "Noisy-OR: {name} is absent only if each cause that is present fails",
                    name=self._name(effect),
                ),
                rows,
            )

    def _term(self, term: Term, world: Mapping[str, int]) -> str:
        if isinstance(term.origin, int):
            return (
                f"f{term.origin}({', '.join(map(self._name, term.variables))})"
                if term.variables
                else f"f{term.origin}"
            )
        if isinstance(term.origin, str):
            return f"L({self._name(term.origin)})"
        own, parents = self._world(term.origin.variables, world), self._world(term.origin.parents, world)
        return f"P({own} | {parents})" if parents else f"P({own})"

    def _name(self, path: str) -> str:
        variable = self.variables[path]
        return variable.instance + self.shown_name(variable.declared_name)

    def _state(self, name: str, position: int) -> str:
        variable = self.variables[name]
        state = variable.states[position]
        return (
            variable.type.show_state(variable, state)
            if variable.type.is_condition
            else self.shown_name(state)
        )

    def _world(self, names: Iterable[str], world: Mapping[str, int]) -> str:
        return ", ".join(
            self._name(name) + (f"={self._state(name, world[name])}" if name in world else "")
            for name in names
        )

    def _division(self, above: float, below: list[float]) -> list[Step]:
        total = math.fsum(below)
        if not total or math.isclose(total, 1):
            return []
        terms = " + ".join(map(show_term, below))
        divisor = f"({terms})" if below[1:] else terms
        text = self.say(
            "Normalise: {working}", working=f"{show_term(above)} / {divisor} = {show_term(above / total)}"
        )
        return [Step("arithmetic", text)]


def working_of(case: Case, values: Mapping[str, object]) -> list[Step]:
    """The product behind some values taken together, for each network that they are in."""
    groups: dict[NetworkEvidence, dict[str, int]] = defaultdict(dict)
    for name, value in values.items():
        method = case.program.methods[name]
        assert isinstance(method, Posterior)
        groups[method.gatherer][name] = list(method.variable.type.outcomes(method.variable)).index(value)  # type: ignore[arg-type]
    steps = []
    for gatherer, literals in groups.items():
        evidence = gatherer.findings(case).evidence
        if evidence.keys().isdisjoint(literals):
            steps += Blackboard(case.model, gatherer.network, evidence).chain_rule(literals)
    return steps
