"""Checks the functions that read a Markov model or a belief network."""

from collections.abc import Callable
from dataclasses import replace

from abduce.language.formulas import (
    Among,
    Expression,
    Formula,
    Is,
    Junction,
    Not,
    Number,
    Read,
    Reading,
    parts_of,
)
from abduce.language.model import Kind, Markov, Variable
from abduce.language.names import fold
from abduce.language.scope import Mistake, Scope
from abduce.language.syntax import Syntax, form_of

READINGS = ("likelihood", "log-likelihood", "path", "state", "best")


def gives_values(syntax: Syntax) -> bool:
    return form_of(syntax) == "call" and fold(syntax.children[0]) in ("path", "state", "best")


def typed(scope: Scope, variable: Variable, syntax: Syntax) -> Variable:
    """A `let` whose formula is not a condition, with the type that the formula gives it."""
    if not gives_values(syntax):
        return replace(variable, kind=Kind.NUMBER, values=())
    function, models = fold(syntax.children[0]), _models(scope, syntax)
    values = tuple(model.name for model in models) if function == "best" else models[0].states
    return replace(variable, kind=Kind.SEQUENCE if function == "path" else Kind.ONE_OF, values=values)


def _models(scope: Scope, call: Syntax) -> list[Markov]:
    function, *arguments = call.children
    if fold(function) != "best" and len(arguments) > 1 + (fold(function) == "state"):
        steps = " and, if you like, a number of steps" * (fold(function) == "state")
        raise scope.report(function, f"`{function}` takes one Markov model{steps}")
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


def reading(
    scope: Scope, call: Syntax, visible: list[str], expression: Callable[[Syntax], Expression]
) -> Reading:
    function, *arguments = call.children
    models = _models(scope, call)
    for model in models:
        if (context := scope.variables[fold(model.sequence)].context) not in ("", *visible):
            raise scope.report(
                call, f"each {context} has its own `{model.sequence}`, which `{model.name}` reads"
            )
    steps = expression(arguments[1]) if len(arguments) > len(models) else Number(0.0)
    if isinstance(steps, Number) and (steps.value < 0 or steps.value % 1):
        raise scope.report(arguments[1], "the steps ahead must be a whole number, 0 or more")
    names, sequences = tuple(model.name for model in models), tuple(Read(model.sequence) for model in models)
    return Reading(fold(function), names, sequences, steps)


def check_event(scope: Scope, syntax: Syntax, event: Formula) -> None:
    """A probability is of `and`, `or` and `not` over variables with tables."""
    if isinstance(event, Not) or (isinstance(event, Junction) and event.word != "at least"):
        for part in parts_of(event):
            check_event(scope, syntax, part)
    elif not isinstance(event, Is | Among):
        hint = "It can join values of variables that have tables, with `and`, `or` and `not`."
        raise scope.report(syntax, "this condition has no probability", hint)
    elif event.variable.rpartition(".")[2] not in scope.tabled:
        hint = "Give it a table, or use `certainty(…)` for its cf."
        raise scope.report(syntax, f"`{event.variable}` has no table, so it has no probability", hint)
