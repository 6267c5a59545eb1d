"""DMN's null, told apart from an answer that is missing.

Both are unknown in a knowledge base, but DMN goes on past a test of null, where a missing answer has to
leave the result open. An input is null if it is unknown and the model tests it for null. A decision is
null if its logic gives nothing.
"""

from dataclasses import replace

from abduce.authoring.importers.dmn.terms import (
    FALSE,
    NULL,
    TRUE,
    Declared,
    Level,
    Term,
    conjunction,
    disjunction,
    negation,
)


def given(term: Term, is_tested: bool = False) -> Term:
    """The condition that it is not null. If the model tests for that, the inputs in it may be null."""
    conditions, pending, seen = [], [term], set[Declared]()
    while pending:
        if (each := pending.pop()) is NULL:
            return FALSE
        if (variable := each.variable) and variable.formula:
            pending += [] if variable in seen else [variable.formula]
            seen.add(variable)
        elif variable:
            conditions.append(
                _answered(variable, is_tested) if variable.is_input else variable.given(is_tested)
            )
        elif each.cases and not each.operands:
            branches = [(when, given(outcome, is_tested)) for when, outcome in each.cases]
            if any(condition != TRUE for _, condition in branches):
                conditions.append(disjunction(map(conjunction, branches)))
        elif each.level in (Level.AND, Level.OR):
            if conjunction(given(part, is_tested) for part in each.operands) != TRUE:
                conditions.append(disjunction([is_true(each), is_true(negation(each))]))
        else:
            pending += reversed(each.operands)
    return conjunction(conditions)


def _answered(variable: Declared, is_tested: bool) -> Term:
    variable.may_be_null |= is_tested
    if variable.parts and variable.may_be_null:
        return disjunction([_answered(each, is_tested=True) for each in variable.parts.values()])
    if variable.may_be_null or variable.may_be_empty:
        return Term("boolean", f"{variable.name} is known", Level.COMPARISON)
    return TRUE


def is_true(condition: Term) -> Term:
    """As a row or an `if` takes a condition: it fails where it would be null."""
    is_denied = condition.level is Level.NOT
    inner = negation(condition) if is_denied else condition
    if inner.level not in (Level.AND, Level.OR) or not inner.operands:
        return guarded(given(condition), condition)
    parts = [negation(each) if is_denied else each for each in inner.operands]
    if (strict := list(map(is_true, parts))) == parts:
        return condition
    return (conjunction if (inner.level is Level.AND) != is_denied else disjunction)(strict)


def guarded(guard: Term, condition: Term) -> Term:
    """Both. It is never null, since the guard fails wherever the condition could be."""
    both = conjunction([guard, condition])
    return both if both in (guard, condition) else replace(both, operands=())
