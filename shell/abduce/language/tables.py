"""Checks probability tables, joint tables and Markov models."""

import math
from graphlib import CycleError, TopologicalSorter
from itertools import product

from abduce.language.declarations import declared_values
from abduce.language.model import Kind, Markov, Table, Variable, lineage, states_of
from abduce.language.names import fold, listing
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax

ROW_SLACK = 0.001 + 1e-12


def tabled_in(statement: Syntax) -> list[Syntax]:
    """The references to the variables that a `table` or a `joint` is for."""
    subject = statement.children[1]
    references: list[Syntax] = subject.children if statement.data == "joint" else [subject]
    return references


def table(scope: Scope, statement: Syntax) -> Table:
    _, reference, first, *rows = statement.children
    variable = _discrete(scope, reference, Kind.SEQUENCE)
    states, place = states_of(variable), scope.place(reference)
    if first.data == "shares":
        return Table((variable.name,), (), {(): _row(scope, first, states, variable.name)}, None, place)
    parents = _distinct(scope, first.children)
    for parent, syntax in zip(parents, first.children, strict=True):
        if parent.name not in scope.tabled:
            hint = f"Give its prior:\n  table {parent.name}: {states_of(parent)[0]} 0.5"
            raise scope.report(syntax, f"`{parent.name}` has no table of its own", hint)
        if parent.context not in ("", *lineage(scope.contexts, variable.context)):
            raise scope.report(syntax, f"each {parent.context} has its own `{parent.name}`")
    # None stands for `otherwise`.
    listed: dict[tuple[str, ...] | None, tuple[float, ...]] = {}
    for row in rows:
        key = _combination(scope, row.children[1], parents) if row.data == "when" else None
        if key in listed:
            scope.report(row, "this row is given twice")
        listed[key] = scope.attempt(_row, scope, row.children[-1], states, variable.name) or ()
    otherwise = listed.pop(None, None)
    if otherwise is None:
        for key in product(*map(states_of, parents)):
            if key not in listed:
                message = f"the table of `{variable.name}` has no row `when {', '.join(key)}:`"
                raise scope.report(reference, message, "Add that row, or end with `otherwise:`.")
    names = tuple(parent.name for parent in parents)
    return Table((variable.name,), names, {key: row for key, row in listed.items() if key}, otherwise, place)


def joint(scope: Scope, statement: Syntax) -> Table:
    _, references, *cells = statement.children
    variables = _distinct(scope, references.children)
    if len({variable.context for variable in variables}) > 1:
        raise scope.report(references, "the variables of a joint table must belong to the same context")
    listed: dict[tuple[str, ...], float] = {}
    for cell in cells:
        if (key := _combination(scope, cell.children[1], variables)) in listed:
            raise scope.report(cell, "this row is given twice")
        listed[key] = _probability(scope, cell.children[2])
    total = math.fsum(listed.values())
    if abs(total - 1) > ROW_SLACK:
        raise scope.report(references, f"the rows of this joint table add up to {total:g}, not 1")
    rows = {key: (probability / total,) for key, probability in listed.items()}
    return Table(
        tuple(variable.name for variable in variables), (), rows, None, scope.place(references), True
    )


def check_network(scope: Scope, tables: list[Table]) -> None:
    owners: dict[str, Table] = {}
    for each in tables:
        for name in each.variables:
            if owners.setdefault(name, each) is not each:
                scope.report(each.place, f"`{name}` has two tables", f"The first is at {owners[name].place}.")
    try:
        TopologicalSorter({name: each.parents for name, each in owners.items()}).prepare()
    except CycleError as error:
        loop = error.args[1][::-1]
        scope.report(owners[loop[0]].place, "these tables form a loop", " given ".join(loop[:30]))


def markov(scope: Scope, statement: Syntax) -> Markov:
    _, name, reference, hidden, prior, *rows = statement.children
    if fold(name) in scope.markovs:
        raise scope.report(name, f"the Markov model `{name}` is declared twice")
    sequence = scope.variable(reference, Kind.SEQUENCE)
    if sequence.kind is not Kind.SEQUENCE:
        raise scope.report(reference, f"a Markov model is over a sequence, and `{sequence.name}` is not one")
    states = declared_values(scope, hidden) if hidden else sequence.values
    listed: dict[str, tuple[float, ...]] = {}
    for row in rows:
        subject, shares = row.children
        if row.data == "emission" and not hidden:
            raise scope.report(row, "`in` rows are for hidden states", "List them after `hidden`.")
        word = {"initial": "start", "transition": "from", "emission": "in"}[row.data]
        heading = word if word == "start" else f"{word} {scope.value(subject, states, name, 'state')}"
        if heading in listed:
            raise scope.report(row, "this row is given twice")
        outcomes = (sequence.values, sequence.name) if word == "in" else (states, name)
        listed[heading] = _row(scope, shares, *outcomes)

    def row_for(heading: str) -> tuple[float, ...]:
        if heading not in listed:
            raise scope.report(name, f"`{name}` has no row `{heading}:`")
        return listed[heading]

    weight = scope.number(prior) if prior else 1.0
    if weight < 0:
        raise scope.report(prior, "a prior cannot be negative")
    start, transitions = row_for("start"), tuple(row_for(f"from {state}") for state in states)
    emissions = tuple(row_for(f"in {state}") for state in states) if hidden else None
    return Markov(str(name), sequence.name, states, weight, start, transitions, emissions, scope.place(name))


def _discrete(scope: Scope, reference: Syntax, *other_kinds: Kind) -> Variable:
    variable = scope.variable(reference)
    if variable.kind not in (Kind.YES_NO, Kind.ONE_OF, *other_kinds):
        message = f"`{variable.name}` is of the type `{variable.kind.value}`, which cannot stand here"
        raise scope.report(reference, message, "Tables join yes/no and `one of` variables.")
    if variable.role == "let" or variable.by == "dempster-shafer":
        how = "a formula" if variable.role == "let" else "Dempster's rule"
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
    return tuple(scope.value(value, states_of(variable), variable.name) for value, variable in pairs)


def _probability(scope: Scope, syntax: Syntax) -> float:
    probability = scope.number(syntax)
    if not 0 <= probability <= 1:
        hint = f"Write `{probability:g}%`." if 1 < probability <= 100 else ""
        raise scope.report(syntax, f"a probability goes from 0 to 1, and this one is {probability:g}", hint)
    return probability


def _row(scope: Scope, shares: Syntax, states: tuple[str, ...], owner: str) -> tuple[float, ...]:
    given: dict[str, float] = {}
    for share in shares.children:
        value, probability = share.children
        if (state := scope.value(value, states, owner)) in given:
            raise scope.report(value, f"`{state}` is in this row twice")
        given[state] = _probability(scope, probability)
    total, left_out = math.fsum(given.values()), [state for state in states if state not in given]
    if len(left_out) == 1 and total < 1:
        # Rounding leaves a remainder in a row that is already full, and the impossible must stay so.
        rest = math.fsum([1, *(-probability for probability in given.values())])
        given[left_out[0]], total = rest if rest > 1e-15 else 0.0, 1.0
    if abs(total - 1) > ROW_SLACK:
        hint = (
            f"Say how the rest is shared among {listing(left_out, 'and')}." if left_out and total < 1 else ""
        )
        raise scope.report(shares, f"this row adds up to {total:g}, not 1", hint)
    return tuple(given.get(state, 0.0) / total for state in states)
