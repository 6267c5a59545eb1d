"""Checks probability tables, joint tables and noisy-ORs, and the events of `probability`."""

import math
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import product

from abduce.calculi.odds import odds_in
from abduce.language.conditions import sole_argument
from abduce.language.functions import ArgumentReader
from abduce.language.scope import Scope
from abduce.language.shares import ROW_SLACK, probability_in, row_of_shares, state_in
from abduce.language.syntax import Syntax, form_of, name_in
from abduce.model.distributions import ProbabilityTable
from abduce.model.formulas import Among, AtLeast, Condition, Formula, Is, Measure, leaves
from abduce.model.instances import declared_name
from abduce.model.model import Model, lineage
from abduce.model.variables import Variable
from abduce.wording.names import fold, listing


def declare_tables(scope: Scope, statements: Iterable[Syntax]) -> None:
    tabled = [fold(name_in(name)) for statement in statements for name in tabled_in(statement)]
    scope.tabled = scope.declared_names([*tabled, *scope.tabled])


def check_tables(scope: Scope, statements: Iterable[Syntax]) -> None:
    checked = [scope.attempt(joint if each.data == "joint" else table, scope, each) for each in statements]
    scope.tables = list(filter(None, checked))
    check_network(scope, scope.tables)


def tabled_in(statement: Syntax) -> list[Syntax]:
    """The references to the variables that a `table` or a `joint` is for."""
    subject = statement.children[1]
    references: list[Syntax] = subject.children if statement.data == "joint" else [subject]
    return references


def table(scope: Scope, statement: Syntax) -> ProbabilityTable:
    _, reference, first, *rows = statement.children
    variable = _discrete(scope, reference, may_be_series=True)
    states, place = variable.states, scope.place(reference)
    if first.data == "shares":
        return ProbabilityTable(
            (variable.name,), (), {(): row_of_shares(scope, first, states, variable.name)}, None, place
        )
    if first.data == "causes":
        return _noisy_or(scope, reference, variable, first)
    parents = _parents(scope, variable, first.children)
    # None stands for `otherwise`.
    listed: dict[tuple[str, ...] | None, tuple[float, ...]] = {}
    for row in rows:
        key = _combination(scope, row.children[1], parents) if row.data == "when" else None
        if key in listed:
            scope.report(row, "this row is given twice")
        listed[key] = scope.attempt(row_of_shares, scope, row.children[-1], states, variable.name) or ()
    otherwise = listed.pop(None, None)
    if otherwise is None:
        for key in product(*(each.states for each in parents)):
            if key not in listed:
                message = f"the table of `{variable.name}` has no row `when {', '.join(key)}:`"
                raise scope.report(reference, message, "Add that row, or end with `otherwise:`.")
    names = tuple(parent.name for parent in parents)
    return ProbabilityTable(
        (variable.name,), names, {key: row for key, row in listed.items() if key}, otherwise, place
    )


def _parents(scope: Scope, variable: Variable, references: list[Syntax]) -> list[Variable]:
    parents = _distinct(scope, references)
    for parent, syntax in zip(parents, references, strict=True):
        if parent.name not in scope.tabled:
            hint = f"Give its prior:\n  table {parent.name}: {parent.states[0]} 0.5"
            raise scope.report(syntax, f"`{parent.name}` has no table of its own", hint)
        if parent.context not in ("", *lineage(scope.contexts, variable.context)):
            raise scope.report(syntax, f"each {parent.context} has its own `{parent.name}`")
    return parents


def _noisy_or(scope: Scope, reference: Syntax, effect: Variable, causes: Syntax) -> ProbabilityTable:
    *listed, leak = causes.children
    references = [cause.children[0] for cause in listed]
    if fold(name_in(references[-1])) == "leak" and "leak" not in scope.variables:
        hint = "It follows the causes, with no comma: `caused by cold 0.4 leak 0.01`."
        raise scope.report(references[-1], "the leak is not one of the causes", hint)
    parents = _parents(scope, effect, references)
    for variable, syntax in zip([effect, *parents], [reference, *references], strict=True):
        if not variable.type.is_condition:
            message = f"`caused by` joins yes/no variables, and `{variable.name}` is not one"
            raise scope.report(syntax, message, "Write a table with `given` instead.")
    return ProbabilityTable(
        (effect.name,),
        tuple(parent.name for parent in parents),
        {},
        None,
        scope.place(reference),
        strengths=tuple(probability_in(scope, cause.children[1]) for cause in listed),
        leak=0.0 if leak is None else probability_in(scope, leak),
    )


def joint(scope: Scope, statement: Syntax) -> ProbabilityTable:
    _, references, *cells = statement.children
    variables = _distinct(scope, references.children)
    if len({variable.context for variable in variables}) > 1:
        raise scope.report(references, "the variables of a joint table must belong to the same context")
    listed: dict[tuple[str, ...], float] = {}
    for cell in cells:
        if (key := _combination(scope, cell.children[1], variables)) in listed:
            raise scope.report(cell, "this row is given twice")
        listed[key] = probability_in(scope, cell.children[2])
    total = math.fsum(listed.values())
    if abs(total - 1) > ROW_SLACK:
        raise scope.report(references, f"the rows of this joint table add up to {total:g}, not 1")
    rows = {key: (probability / total,) for key, probability in listed.items()}
    return ProbabilityTable(
        tuple(variable.name for variable in variables), (), rows, None, scope.place(references), True
    )


def check_network(scope: Scope, tables: list[ProbabilityTable]) -> None:
    owners: dict[str, ProbabilityTable] = {}
    for each in tables:
        for name in each.variables:
            if owners.setdefault(name, each) is not each:
                scope.report(each.place, f"`{name}` has two tables", f"The first is at {owners[name].place}.")
    try:
        TopologicalSorter({name: each.parents for name, each in owners.items()}).prepare()
    except CycleError as error:
        loop = error.args[1][::-1]
        scope.report(owners[loop[0]].place, "these tables form a loop", " given ".join(loop[:30]))


def _discrete(scope: Scope, reference: Syntax, may_be_series: bool = False) -> Variable:
    variable = scope.variable(reference)
    if not (variable.type.has_one_state or (may_be_series and variable.type.is_series)):
        message = f"`{variable.name}` is of the type `{variable.type.word}`, which cannot stand here"
        raise scope.report(reference, message, "Tables join yes/no and `one of` variables.")
    if variable.role == "let" or variable.combination.is_graded:
        how = "a formula" if variable.role == "let" else f"`{variable.by}`"
        raise scope.report(reference, f"`{variable.name}` is found by {how}, so it cannot be in a table")
    return variable


def _distinct(scope: Scope, references: list[Syntax]) -> list[Variable]:
    variables: dict[str, Variable] = {}
    for reference in references:
        variable = _discrete(scope, reference)
        if variable.name in variables:
            raise scope.report(reference, f"`{variable.name}` is listed twice")
        variables[variable.name] = variable
    return list(variables.values())


def _combination(scope: Scope, values: Syntax, variables: list[Variable]) -> tuple[str, ...]:
    if len(values.children) != len(variables):
        names = listing([variable.name for variable in variables], "and")
        raise scope.report(values, f"a row needs one value for each of {names}, in that order")
    pairs = zip(values.children, variables, strict=True)
    return tuple(state_in(scope, value, variable.states, variable.name) for value, variable in pairs)


FUNCTIONS = ("probability", "confirmation")
# Named conditions that use each other can stand for an event of any size.
_MOST_PARTS, _DEEPEST = 100_000, 100
_JOINING = "It can join values of variables that have tables, with `and`, `or` and `not`."


class NoEvent(Exception):
    """Its arguments are a message and a hint."""


def is_chance(formula: Formula | None) -> bool:
    return isinstance(formula, Measure) and formula.function in FUNCTIONS


def chance(scope: Scope, reader: ArgumentReader, call: Syntax) -> Measure:
    argument = sole_argument(scope, call)
    sides = argument.children if form_of(argument) == "supposition" else [argument]
    name = fold(call.children[0])
    return Measure("probability" if name == "p" else name, *map(reader.condition, sides))


def check_events(scope: Scope, model: Model) -> None:
    """Once every `let` has its formula."""
    for variable in model.variables.values():
        if (
            isinstance(measure := variable.formula, Measure)
            and is_chance(measure)
            and not odds_in(model, measure)
        ):
            try:
                sides = [spelt_out(model.variables, side) for side in (measure.part, measure.given) if side]
            except NoEvent as error:
                scope.report(variable.place, *error.args)
                continue
            for name in dict.fromkeys(declared_name(leaf.variable) for leaf in leaves(*sides)):
                # A `let` with no formula has had its mistake reported.
                if name not in scope.tabled and model.variables[name].role != "let":
                    hint = "Give it a table, or use `certainty(…)` for its cf."
                    if model.variables[name].combination.has_prior:
                        hint = f"Found `by odds`, it has one only by itself: `probability({name})`."
                    scope.report(variable.place, f"`{name}` has no table, so it has no probability", hint)


def spelt_out(variables: Mapping[str, Variable], event: Condition) -> Condition:
    """With each named condition replaced by what it names."""
    parts = 0

    def spell(part: Formula, name: str, depth: int) -> Condition:
        nonlocal parts
        if (parts := parts + 1) > _MOST_PARTS or (name and depth > _DEEPEST):
            raise NoEvent("this event is too large, once its named conditions are spelt out", "")
        if isinstance(part, AtLeast) and part.word != "at least":
            inner = tuple(spell(each, name, depth + 1) for each in part.parts)
            return AtLeast(part.word, inner, part.rank, part.negated)
        if not isinstance(part, Is | Among):
            subject = f"`{name}`" if name else "this condition"
            raise NoEvent(f"{subject} has no probability", _JOINING)
        variable = variables.get(part.variable) or variables[declared_name(part.variable)]
        if variable.formula is None:
            return part
        named = spell(variable.formula, variable.declared_name, depth + 1)
        return named.negated_if(part.negated)

    return spell(event, "", 0)
