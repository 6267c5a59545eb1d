"""Checks `require`, and the `if` of a goal or of advice. Each becomes a `let` of its own."""

from collections.abc import Iterator
from dataclasses import replace

from abduce.language import labels
from abduce.language.conditions import ConditionReader
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, form_of, is_reference, name_in, text_of
from abduce.model.formulas import YES, Compare, Condition, Holds, all_of, any_of, settled
from abduce.model.model import IMPLIED, lineage
from abduce.model.source import Place
from abduce.model.types.yes_no import YES_NO
from abduce.model.variables import Advice, Gate, Variable
from abduce.wording.names import fold


def _named(scope: Scope, name: str, condition: Condition, place: Place, context: str) -> Variable:
    variable = Variable(name, YES_NO, "let", place, values=(YES,), anonymous=True, context=context)
    scope.variables[fold(name)] = variable = replace(variable, formula=condition)
    return variable


def gate(scope: Scope, name: str, label: str, condition: Condition, place: Place, context: str) -> Gate:
    """A variable that is yes if the condition holds or is established, and no if it fails or is ruled out."""
    applies = all_of(Holds(condition.negation, negated=True), any_of(Holds(condition), settled(condition)))
    scope.variables[fold(name)] = replace(_named(scope, name, applies, place, context), label=label)
    return Gate(name, condition)


def goal_gate(scope: Scope, goal: Variable, condition: Condition, place: Place) -> Gate:
    label = scope.language.say("{goal} applies", goal=goal.label or goal.name)
    if goal.label and goal.type.is_condition:
        label = scope.language.say("it matters whether {claim}", claim=goal.label)
    return gate(scope, f"{goal.name}.applies", label, condition, place, goal.context)


def requirement(scope: Scope, statement: Syntax) -> str:
    """A variable that must not be no. Its advice is the message that refuses the answers."""
    keyword, syntax, message = statement.children
    if not text_of(message).strip():
        scope.report(message, "a `require` needs a message that says what to answer")
    context = _innermost_context(scope, syntax)
    condition = ConditionReader(scope, context).condition(syntax)
    variable = _named(scope, f"require.{len(scope.variables)}", condition, scope.place(keyword), context)
    advice = Advice(None, labels.shown_parts(scope, context, message, "message"))
    scope.variables[fold(variable.name)] = replace(variable, advice=(advice,))
    return variable.name


def limits_by_today(scope: Scope, variable: Variable) -> Iterator[str]:
    """The day of the case is an answer like any other, so a range that ends on it is a requirement."""
    today, say = scope.today(variable.place), scope.language.say
    if today is None or not today.type.is_date:
        message = (
            f"the range of `{variable.name}` needs today's date, and `today` is declared as another thing"
        )
        scope.report(variable.place, message, "Give that variable another name.")
        return
    for applies, relation, message in [
        (variable.from_today, ">=", say("The date cannot be before today.")),
        (variable.to_today, "<=", say("The date cannot be after today.")),
    ]:
        if applies:
            limit, context = (
                Compare(relation, variable.read(), today.read()),
                max(variable.context, today.context),
            )
            implied = _named(scope, f"{IMPLIED}{len(scope.variables)}", limit, variable.place, context)
            scope.variables[fold(implied.name)] = replace(implied, advice=(Advice(None, (message,)),))
            yield implied.name


def _innermost_context(scope: Scope, syntax: Syntax) -> str:
    """A `require` holds for each instance whose variables it reads outside `some`, `every` and the like."""
    contexts, pending = [""], [syntax]
    while pending:
        if (part := pending.pop()) is None or form_of(part) in ("hedged", "among", "path"):
            continue
        if form_of(part) == "aggregate":
            _, among, context, _ = part.children
            contexts += [scope.context(context)] if among else []
        elif not is_reference(part):
            pending += getattr(part, "children", [])[form_of(part) == "call" :]
        elif variable := scope.variables.get(fold(name_in(part))):
            contexts.append(variable.context)
    return max(contexts, key=lambda context: len(lineage(scope.contexts, context)))
