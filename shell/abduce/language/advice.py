"""Checks a variable's question and its advice. They may show any variable, so all have their types by now."""

from dataclasses import replace

from abduce.language import guidance, labels
from abduce.language.conditions import ConditionReader
from abduce.language.scope import Scope
from abduce.language.syntax import ADVICE, Syntax, form_of, options_in, spelling_of
from abduce.model.variables import Advice, Variable
from abduce.wording.names import fold, matches, nearest


def with_texts(scope: Scope, variable: Variable, statement: Syntax) -> Variable:
    if "{" in variable.question:
        string = statement.children[3]
        parts = scope.attempt(labels.question_parts, scope, variable, string)
        question = labels.marked(scope, variable.context, string)
        variable = replace(variable, question=question, question_parts=parts or ())
    options = [each for each in options_in(statement) if each.data in ADVICE]
    if statement.data == "document" and not options:
        scope.report(
            variable.place, "this document has no text", 'Add its paragraphs: `say "Dear Sir or Madam,"`.'
        )
    said = [scope.attempt(_advice, scope, variable, each, number) for number, each in enumerate(options, 1)]
    return replace(variable, advice=tuple(filter(None, said))) if said else variable


def _advice(scope: Scope, variable: Variable, option: Syntax, number: int) -> Advice:
    value, string, each, syntax = option.children
    each = scope.context(each) if each else ""
    context = each or variable.context
    parts = labels.shown_parts(scope, context, string, "advice")
    advice = Advice(None, parts, is_alert=option.data == "alert", each=each)
    if syntax is not None:
        condition, place = ConditionReader(scope, context).condition(syntax), scope.place(syntax)
        label = scope.language.say("some of the advice applies")
        gate = guidance.gate(scope, f"{variable.name}.say.{number}", label, condition, place, context)
        advice = advice._replace(gate=gate)
    if value is None:
        return advice
    is_unknown = form_of(value) == "NAME" and fold(value) == "unknown"
    if is_unknown and not matches(value, (*variable.values, *variable.terms)):
        if variable.read() in parts:
            raise scope.report(
                string,
                f"this is said when `{variable.name}` has no value to show",
                f"Take `{{{variable.name}}}` out of the text.",
            )
        return advice._replace(is_for_unknown=True)
    if not matches(spelling_of(value), (*variable.values, *variable.terms)):
        _refuse_slips(scope, value, variable)
    if variable.type.is_moment or variable.type.is_text:
        hint = 'Add a condition after the text, as in `say "…" if CONDITION`.'
        raise scope.report(value, f"advice on a {variable.type.noun} is for any result", hint)
    if variable.type.is_quantity:
        return advice._replace(value=scope.term(value, variable))
    name, sign = scope.signed_value(value, variable)
    return advice._replace(value=name if sign > 0 else "no")


def _refuse_slips(scope: Scope, value: Syntax, variable: Variable) -> None:
    """What stands before the text, and was never meant as a value."""
    if form_of(value) == "NAME" and nearest(value, ["unknown"]):
        raise scope.report(value, f"there is no value `{value}` to say this for", "Did you mean `unknown`?")
    is_sentence = spelling_of(value).strip().endswith((".", ",", ":", "!", "?"))
    if form_of(value) == "STRING" and (
        is_sentence or not (variable.states or variable.values or variable.terms)
    ):
        raise scope.report(value, "a `say` has one text", "Start each paragraph with a `say` of its own.")
