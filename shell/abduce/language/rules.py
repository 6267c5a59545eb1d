"""Checks rules and their conclusions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from abduce.language.conditions import ConditionReader, apparent_type
from abduce.language.scope import Mistake, Scope
from abduce.language.syntax import (
    Syntax,
    as_value,
    hedges_and_values,
    is_number,
    name_in,
    spelling_of,
    text_of,
)
from abduce.language.writing import write_value
from abduce.model.formulas import YES, Among, Is, Number, Stage, leaves
from abduce.model.rules import Conclusion, Rule
from abduce.model.types.number import NUMBER
from abduce.model.variables import Variable
from abduce.wording.names import fold, listing, matches

# One tuple serves thousands of rules, in memory and in the cache.
_YES_ALONE = (YES,)
_UNCONCLUDED_ROLES = {"let": "a formula", "context": "a context", "today": "the date of the case"}


def subject_of(conclusion: Syntax) -> Syntax:
    return conclusion.children[1 if conclusion.data == "state" else 0]


def variable_in(scope: Scope, conclusion: Syntax, role: str) -> Variable:
    """The variable that a conclusion, or a `given`, is about."""
    subject, said = subject_of(conclusion), conclusion.children[-2]
    if conclusion.data == "state" or getattr(said, "data", "") == "knowledge":
        return scope.variable(subject, role=role)
    if conclusion.data == "assert":
        hedges, values = hedges_and_values(said)
        return scope.variable(subject, *apparent_type(values[0], hedges), role)
    value = as_value(said)
    if value is None or fold(spelling_of(value)) in scope.variables:
        return scope.variable(subject, NUMBER, role=role)
    return scope.variable(subject, *apparent_type(value), role)


def conclusions_in(reader: ConditionReader, syntax: Syntax, variable: Variable) -> list[Conclusion]:
    scope, name = reader.scope, variable.name
    if _has_ratios(syntax):
        ways = listing([f"`by {each.word}`" for each in scope.combinations if each.has_prior])
        raise scope.report(syntax.children[-1], f"`ls` is only for a rule about a variable found {ways}")
    cf = scope.cf(syntax.children[-1])
    if syntax.data == "state":
        if not variable.type.is_condition:
            example = f"is {write_value(variable.values[0])}" if variable.values else "= 1"
            message = f"`{name}` is not a yes/no variable, so it needs a value here"
            raise scope.report(syntax.children[1], message, f"Write something like `{name} {example}`.")
        return [Conclusion(name, -cf if syntax.children[0] else cf, _YES_ALONE)]
    said, negated = syntax.children[-2], syntax.data == "assert" and syntax.children[1] is not None
    hedges: tuple[str, ...]
    if syntax.data == "assign":
        hedges, values = (), [as_value(said)]
        if variable.type.is_quantity and not _names_term(scope, values[0], variable):
            return [Conclusion(name, cf, expression=reader.expression(said, variable.type))]
        if values[0] is None:
            raise scope.report(said, f"`{name}` is not a number, so it takes one of its values here")
    elif said.data == "knowledge":
        hint = "A variable is unknown for as long as no rule concludes it."
        raise scope.report(said, f"this cannot conclude that `{name}` is {said.children[0].lower()}", hint)
    else:
        hedges, values = hedges_and_values(said)
    if len(values) > 1 and not variable.combination.concludes_sets and not (negated and variable.values):
        hint = "Conclude each value with its own cf, joined by `and`."
        ways = listing([f"`by {each.word}`" for each in scope.combinations if each.concludes_sets])
        raise scope.report(said, f"only a variable found {ways} can be given a set of values", hint)
    if (type_ := variable.type).is_moment:
        if negated or hedges:
            raise scope.report(said, f"`{name}` is a {type_.noun}", f"Write `{name} = {type_.example}`.")
        return [Conclusion(name, cf, expression=reader.expression(values[0], type_))]
    if variable.type.is_quantity:
        if is_number(values[0]) and not negated and not hedges:
            return [Conclusion(name, cf, expression=Number(scope.number(values[0])))]
        return [Conclusion(name, cf, (scope.term(values[0], variable),), hedges=hedges, negated=negated)]
    if hedges:
        raise scope.report(said, f"`{hedges[-1]}` goes only before a fuzzy term of a number")
    signed = dict(scope.signed_value(value, variable) for value in values)
    cf = -cf if negated else cf
    if variable.combination.concludes_sets:
        return [Conclusion(name, cf, tuple(signed))]
    return [Conclusion(name, sign * cf, (value,)) for value, sign in signed.items()]


def _has_ratios(conclusion: Syntax) -> bool:
    return getattr(conclusion.children[-1], "data", "") == "ratios"


def _weighed(scope: Scope, syntax: Syntax, variable: Variable) -> Conclusion:
    """A conclusion about a variable that has a prior. Its cf only tells which way, and how strongly."""
    name = variable.name
    if not _has_ratios(syntax) or syntax.children[0]:
        message = f"`{name}` is found `by {variable.by}`, so its rules must say `{name} ls NUMBER`"
        raise scope.report(syntax, message, "An `ls` above 1 speaks for it, and one below 1 against it.")
    written = syntax.children[-1].children
    ls, ln = (1.0 if each is None else scope.number(each) for each in written)
    if min(ls, ln) < 0:
        raise scope.report(written[ls >= 0], "a likelihood ratio cannot be negative")
    return Conclusion(name, (ls - 1) / (ls + 1), (YES,), ratios=(ls, ln))


def _names_term(scope: Scope, value: Syntax | None, variable: Variable) -> bool:
    if value is None or fold(spelling_of(value)) in scope.variables:
        return False
    return bool(matches(spelling_of(value), tuple(variable.terms)))


def check_can_be_concluded(scope: Scope, reference: Syntax, variable: Variable) -> None:
    if variable.role in _UNCONCLUDED_ROLES or not variable.type.can_be_concluded:
        name, what = variable.name, _UNCONCLUDED_ROLES.get(variable.role, f"a {variable.type.noun}")
        hint = "Declare it with `infer` instead." if variable.role == "let" else ""
        raise scope.report(reference, f"`{name}` is {what}, so no rule can conclude it", hint)


def _check_method(scope: Scope, syntax: Syntax, variable: Variable, conclusion: Conclusion) -> None:
    """Each way to find a variable takes its own form of conclusion."""
    name, by = variable.name, variable.by
    if not variable.type.is_quantity:
        if variable.combination.is_ordered and variable.type.values_are_rivals and conclusion.cf <= 0:
            raise scope.report(
                syntax, f"`{name}` is found `by {by}`, so a rule must choose a value, not deny one"
            )
    elif conclusion.cf <= 0:
        raise scope.report(syntax, "the cf of a number must be positive")
    elif variable.combination.adds and conclusion.cf != 1:
        raise scope.report(syntax.children[-1], "the points of a sum take no cf", "Scale the points instead.")
    elif by and variable.combination.concludes_terms != (conclusion.expression is None):
        form = "is TERM" if variable.combination.concludes_terms else "= NUMBER"
        raise scope.report(syntax, f"`{name}` is found `by {by}`, so its rules must say `{name} {form}`")


def checked_conclusions(reader: ConditionReader, syntax: Syntax, variable: Variable) -> list[Conclusion]:
    """What one conclusion of a rule, or one cell of a table, says of a variable."""
    scope, is_weighed = reader.scope, variable.combination.has_prior
    check_can_be_concluded(scope, subject_of(syntax), variable)
    found = [_weighed(scope, syntax, variable)] if is_weighed else conclusions_in(reader, syntax, variable)
    for conclusion in found:
        _check_method(scope, syntax, variable, conclusion)
    return found


def rule(scope: Scope, statement: Syntax) -> Rule:
    keyword, name, condition, exceptions, conclusions, because, source = statement.children
    variables = [scope.attempt(variable_in, scope, syntax, "infer") for syntax in conclusions.children]
    contexts = {variable.context for variable in variables if variable}
    if len(contexts) > 1:
        hint = "Write one rule for each context."
        raise scope.report(conclusions, "the conclusions of a rule must belong to the same context", hint)
    is_whole = all(variables)
    reader = ConditionReader(scope, contexts.pop() if contexts else "", guessing=not is_whole)
    concluded: list[Conclusion] = []
    for syntax, variable in zip(conclusions.children, variables, strict=True):
        found = variable and scope.attempt(_concluded, reader, syntax, variable)
        concluded += found or ()
        is_whole = is_whole and bool(found)
    premise = scope.attempt(reader.condition, condition)
    clauses = {}
    for clause in exceptions.children if exceptions else ():
        clauses[clause.data] = read = scope.attempt(reader.condition, clause.children[0])
        is_whole = is_whole and read is not None
    if premise is None or not is_whole:
        raise Mistake
    if reader.rereads:
        concluded = [replace(conclusion, rereads=_rereads(reader, conclusion)) for conclusion in concluded]
    place = scope.place(name or keyword)
    texts = text_of(because), text_of(source)
    unless, assuming = clauses.get("unless"), clauses.get("assuming")
    return Rule(str(name or ""), place, premise, unless, assuming, tuple(concluded), *texts, reader.context)


def _concluded(reader: ConditionReader, syntax: Syntax, variable: Variable) -> list[Conclusion]:
    """The reader learns of them too, so that it can tell when the rule reads what it concludes."""
    subject = subject_of(syntax)
    if getattr(subject, "data", "") == "path":
        raise reader.scope.report(subject, "a rule runs for every instance, so it cannot name one")
    found = checked_conclusions(reader, syntax, variable)
    for conclusion in found if variable.values else ():
        reader.concluded.setdefault(variable.name, set()).update(conclusion.values)
    return found


def _rereads(reader: ConditionReader, conclusion: Conclusion) -> Stage:
    read = {value for variable, value in reader.rereads if variable == conclusion.variable}
    if read & {"", *conclusion.values}:
        return Stage.UNREFINED
    return Stage.CONCLUDED if read else Stage.FINAL


def concluded_in(statement: Syntax) -> list[str]:
    return [fold(name_in(subject_of(conclusion))) for conclusion in statement.children[4].children]


def check_together(scope: Scope, rules: Iterable[Rule]) -> None:
    """The checks that take more than one rule."""
    named: dict[tuple[str, str], Rule] = {}
    refining: dict[str, list[tuple[Rule, Conclusion]]] = defaultdict(list)
    for each in rules:
        if (
            each.name
            and not each.row
            and (first := named.setdefault((each.place.source.name, fold(each.name)), each)) is not each
        ):
            hint = f"The first is at {first.place}. Rename one of them."
            scope.report(each.place, f"there are two rules called `{each.name}`", hint)
        for conclusion in each.conclusions:
            if conclusion.rereads:
                refining[conclusion.variable].append((each, conclusion))
    for name, concluding in refining.items():
        if scope.variables[fold(name)].type.values_are_rivals:
            _check_chains(scope, name, concluding)


def _check_chains(scope: Scope, name: str, concluding: list[tuple[Rule, Conclusion]]) -> None:
    """A rule that reads its own `one of` cannot see what another such rule concluded."""
    steps = []
    for each, conclusion in concluding:
        own = [leaf for leaf in leaves(*each.conditions) if leaf.variable == name]
        read = {leaf.value for leaf in own if isinstance(leaf, Is)}
        read.update(*(leaf.values for leaf in own if isinstance(leaf, Among)))
        if read:
            steps += [(each, read, value) for value in conclusion.values if value not in read]
    makers = {value: each for each, _, value in steps}
    for each, read, value in steps:
        for link in sorted(read & makers.keys()):
            hint = (
                f"`{name} is {value}` needs `{name} is {link}`, which {makers[link].title} concludes from "
                f"`{name}` again.\nFor a taxonomy, declare `{name}` as `any of`."
            )
            scope.report(each.place, f"these rules form a loop through `{name}`, which is a `one of`", hint)
            return
