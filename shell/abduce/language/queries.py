"""Checks an expression or a condition that is typed once its knowledge base has loaded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from abduce.errors import AbduceError, Problem
from abduce.language import literals
from abduce.language.checks import Checks
from abduce.language.conditions import ConditionReader
from abduce.language.parser import parse
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, is_reference, options_in, ungrouped
from abduce.model.formulas import leaves
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.source import Source
from abduce.wording.names import fold, sentences, suggestion


class Query(NamedTuple):
    # With a variable for the expression, unless it was only the name of one.
    model: Model
    name: str
    # The paths of instances that it names.
    paths: list[str]


def read_query(model: Model, calculi: Sequence[Checks], text: str) -> Query:
    say = model.language.say
    if not isinstance(text, str) or not text.strip():
        raise AbduceError(say("say what to find, such as `probability(a and b)` or `x * 2`"))
    parsed = parse(Source.of(f"let query = {text}", "<find>"))
    _refuse(parsed.problems)
    statement, *others = parsed.statements
    if others or options_in(statement):
        raise AbduceError(say("only one expression or condition can be found at a time"))
    scope = _scope_of(model, calculi, parsed.source)
    literals.mark_points(scope, statement)
    name = scope.attempt(_named, scope, ungrouped(statement.children[2]), " ".join(text.split()))
    for use in scope.undeclared.values():
        hint = suggestion(use.name, [each.name for each in model.by_folded_name.values()])
        raise AbduceError(sentences(say("there is no variable called `{name}`.", name=use.name), hint))
    _refuse(scope.problems)
    assert name is not None
    added = {each.name: each for each in scope.variables.values() if each.name not in model.variables}
    if added:
        model = replace(model, variables={**model.variables, **added})
        for calculus in calculi:
            model = calculus.complete(scope, model)
        _refuse(scope.problems)
    return Query(model, name, _paths_behind(model, name))


def _refuse(problems: Sequence[Problem]) -> None:
    for problem in problems:
        raise AbduceError(f"{problem.message}. {problem.hint}" if problem.hint else problem.message)


def _scope_of(model: Model, calculi: Sequence[Checks], source: Source) -> Scope:
    scope = Scope(source)
    scope.language = model.language
    scope.variables = {fold(name): variable for name, variable in model.variables.items()}
    scope.anonymous = {
        (each.formula, each.context): each
        for each in model.variables.values()
        if each.anonymous and each.formula
    }
    scope.in_percent = {key for key, each in scope.variables.items() if each.read().unit == "%"}
    scope.markovs = {fold(name): markov for name, markov in model.markovs.items()}
    scope.contexts, scope.tabled = dict(model.contexts), set(model.tabled)
    scope.concluded = {then.variable for rule in model.rules for then in rule.conclusions}
    for calculus in calculi:
        scope.functions.update(calculus.functions(scope))
    return scope


def _named(scope: Scope, syntax: Syntax, text: str) -> str:
    reader = ConditionReader(scope, paths=True)
    if is_reference(syntax):
        return reader.resolve(syntax)[1]
    formula = reader.formula(syntax)
    # The name must not read as the path of an instance.
    name = text.replace("].", "] ")
    if (twin := scope.variables.get(fold(name))) and twin.formula == formula and not twin.context:
        return twin.name
    return reader.unnamed_let(name, syntax, formula).name


def _paths_behind(model: Model, name: str) -> list[str]:
    names = [name]
    for each in names:
        if each in model.variables and model.variables[each].anonymous:
            names += [leaf.variable for leaf in leaves(model.variables[each].formula)]
    return [each for each in names if each not in model.variables and declared_name(each) != each]
