"""Checks Markov models, and the functions that read them."""

from collections.abc import Iterable
from dataclasses import replace

from abduce.language.declarations import declared_values
from abduce.language.functions import ArgumentReader
from abduce.language.scope import Mistake, Scope
from abduce.language.shares import row_of_shares
from abduce.language.syntax import Syntax, form_of
from abduce.model.distributions import Markov
from abduce.model.formulas import (
    Number,
    Read,
    Reading,
)
from abduce.model.model import lineage
from abduce.model.types.one_of import ONE_OF
from abduce.model.types.sequence import SEQUENCE
from abduce.model.variables import Variable
from abduce.wording.names import fold

_ROWS = {"initial": "start", "transition": "from", "emission": "in"}


def declare_models(scope: Scope, statements: Iterable[Syntax]) -> None:
    for statement in statements:
        if model := scope.attempt(markov, scope, statement):
            scope.markovs[fold(model.name)] = model
        else:
            scope.excused.add(fold(statement.children[1]))


def typed(scope: Scope, variable: Variable, syntax: Syntax) -> Variable:
    """A `let` with the type of a `path`, a `state` or a `best`."""
    function, models = fold(syntax.children[0]), _models(scope, syntax)
    values = tuple(model.name for model in models) if function == "best" else models[0].states
    return replace(variable, type=SEQUENCE if function == "path" else ONE_OF, values=values)


def _models(scope: Scope, call: Syntax) -> list[Markov]:
    function, *arguments = call.children
    if fold(function) != "best" and len(arguments) > 1 + (fold(function) == "state"):
        if fold(function) == "state":
            raise scope.report(function, "`state` takes one Markov model and, if you like, a number of steps")
        raise scope.report(function, f"`{function}` takes one Markov model")
    models: dict[str, Markov] = {}
    for name in arguments if fold(function) == "best" else arguments[:1]:
        if form_of(name) != "NAME":
            raise scope.report(name, "expected the name of a Markov model")
        if fold(name) in scope.excused:
            raise Mistake
        if fold(name) not in scope.markovs:
            hint = scope.suggest(name, [model.name for model in scope.markovs.values()])
            raise scope.report(name, f"there is no Markov model called `{name}`", hint)
        if fold(name) in models:
            raise scope.report(name, f"`{name}` is listed twice")
        models[fold(name)] = scope.markovs[fold(name)]
    return list(models.values())


def reading(scope: Scope, reader: ArgumentReader, call: Syntax) -> Reading:
    visible = lineage(scope.contexts, reader.context)
    function, *arguments = call.children
    models = _models(scope, call)
    for model in models:
        if (context := scope.variables[fold(model.sequence)].context) not in ("", *visible):
            raise scope.report(
                call, f"each {context} has its own `{model.sequence}`, which `{model.name}` reads"
            )
    steps = reader.expression(arguments[1]) if len(arguments) > len(models) else Number(0.0)
    if isinstance(steps, Number) and steps.value % 1:
        raise scope.report(arguments[1], "the number of steps must be a whole number")
    names, sequences = (
        tuple(model.name for model in models),
        tuple(Read(model.sequence, SEQUENCE) for model in models),
    )
    return Reading(fold(function), names, sequences, steps)


def markov(scope: Scope, statement: Syntax) -> Markov:
    _, name, reference, hidden, prior, *rows = statement.children
    if fold(name) in scope.markovs:
        raise scope.report(name, f"the Markov model `{name}` is declared twice")
    sequence = scope.variable(reference, SEQUENCE)
    if not sequence.type.is_series:
        raise scope.report(reference, f"a Markov model is over a sequence, and `{sequence.name}` is not one")
    states = declared_values(scope, hidden) if hidden else sequence.values
    # By the form of the row, and the states that it names.
    listed: dict[tuple[str, tuple[str, ...]], tuple[float, ...]] = {}
    for row in rows:
        subject, shares = row.children
        if row.data == "emission" and not hidden:
            raise scope.report(row, "`in` rows are for hidden states", "List them after `hidden`.")
        word = _ROWS[row.data]
        named = {"start": [], "in": [subject]}[word] if word != "from" else subject.children
        if hidden and named[1:]:
            hint = "Give the model a state for each history that matters."
            raise scope.report(subject, "only a chain, with no `hidden`, has rows for longer histories", hint)
        key = word, tuple(scope.value(each, states, name, "state") for each in named)
        if key in listed:
            raise scope.report(row, "this row is given twice")
        outcomes = (sequence.values, sequence.name) if word == "in" else (states, name)
        listed[key] = row_of_shares(scope, shares, *outcomes)

    def row_for(word: str, *state: str) -> tuple[float, ...]:
        if (word, state) not in listed:
            raise scope.report(name, f"`{name}` has no row `{' '.join([word, *state])}:`")
        return listed[word, state]

    weight = scope.number(prior) if prior else 1.0
    if weight < 0:
        raise scope.report(prior, "a prior cannot be negative")
    start, transitions = row_for("start"), tuple(row_for("from", state) for state in states)
    emissions = tuple(row_for("in", state) for state in states) if hidden else None
    longer = {tuple(map(states.index, history)): row for (_, history), row in listed.items() if history[1:]}
    place = scope.place(name)
    return Markov(str(name), sequence.name, states, weight, start, transitions, emissions, place, longer)
