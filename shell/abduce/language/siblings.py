"""Checks `other`, `earlier` and `this`, by which an instance looks at those beside it."""

from abduce.language.scope import Scope
from abduce.language.syntax import Syntax
from abduce.model.formulas import Aggregate, Formula, Leaf, parts_of
from abduce.model.model import lineage
from abduce.model.variables import THIS, Variable
from abduce.wording.names import fold


def check_place(scope: Scope, aggregate: Syntax, context: str, here: str, guessing: bool) -> None:
    word, among = aggregate.children[:2]
    if not guessing and context not in lineage(scope.contexts, here):
        hint = f"Write `let NAME of {context} = …`, or for all of them, `{word} {context} (…)`."
        raise scope.report(
            among, f"`{among} {context}` needs one {context} to start from, and here is none", hint
        )


def own(scope: Scope, reference: Syntax, variable: Variable, own_context: str, guessing: bool) -> str:
    """The name of what `this x` reads. It is declared by its first use."""
    if not own_context:
        message = "`this` goes only inside the brackets of `other` or `earlier`"
        raise scope.report(reference, message, "Write, for example, `some other person (age > this age)`.")
    if variable.name in lineage(scope.contexts, own_context):
        message = f"`this` goes before a variable, and `{variable.name}` is a context"
        raise scope.report(reference, message, f"Say what of this {variable.name} is meant: `this NAME`.")
    if not variable.context:
        return variable.name
    if not guessing and variable.context not in lineage(scope.contexts, own_context):
        message = f"this {own_context} has no `{variable.name}`: each {variable.context} has one"
        raise scope.report(reference, message, f"Say which: `some {variable.context} (…)`, `count`, `sum`.")
    stand_in = stand_in_for(variable)
    scope.variables[fold(stand_in.name)] = stand_in
    return stand_in.name


def stand_in_for(variable: Variable) -> Variable:
    """It has the variable's values and words, and no way of being found."""
    kept = ("values", "low", "high", "whole", "unit", "decimals", "terms", "vocabulary", "language")
    return Variable(
        THIS + variable.name,
        variable.type,
        "own",
        variable.place,
        anonymous=True,
        context=variable.context,
        **{field: getattr(variable, field) for field in kept},
    )


def reads_this(scope: Scope, formula: Formula) -> bool:
    """An `other` or an `earlier` inside it has a `this` of its own."""
    if isinstance(formula, Leaf):
        variable = scope.variables.get(fold(formula.variable))
        return bool(variable and (variable.stands_for or variable.is_of_pairs))
    is_closed = isinstance(formula, Aggregate) and formula.among
    return not is_closed and any(reads_this(scope, part) for part in parts_of(formula))
