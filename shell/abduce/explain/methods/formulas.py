"""Explains variables declared with `let`."""

import math

from abduce.engine.case import Case
from abduce.engine.methods.formulas import Calculation, Counting, Let, NamedCondition
from abduce.explain.how import Proof
from abduce.explain.reasons import facts_behind, statement_of, stopper
from abduce.explain.tree import Step
from abduce.language.english import English, capitalised
from abduce.language.formulas import Condition, Not
from abduce.language.names import listing


def how(proof: Proof, method: Let, value: str) -> list[Step]:
    formula = method.formula
    notes = [Step("note", capitalised(notice.message)) for notice in method.notices(proof.case)]
    if isinstance(method, NamedCondition):
        return [proof.condition(formula), *notes]
    if isinstance(method, Calculation):
        return [Step("arithmetic", proof.worked(formula)), *proof.reads(formula), *notes]
    if isinstance(method, Counting):
        steps = [
            Step("condition", _verdict(proof.case, part), [proof.condition(part)]) for part in formula.parts
        ]
        return steps + proof.reads(*formula.uncounted) + notes
    return [proof.condition(formula.part, formula.function == "plausibility"), *notes]


def _verdict(case: Case, condition: Condition) -> str:
    return (
        "Counted" if case.holds(condition) else "Not counted" if case.holds(Not(condition)) else "Undecided"
    )


def reason(case: Case, method: Let, value: str) -> str:
    formula, instance = method.formula, method.variable.instance
    english = English(case.model, instance)
    if notice := next(iter(method.notices(case)), None):
        return notice.message
    if isinstance(method, NamedCondition):
        settled = next((side for side in (formula, Not(formula)) if case.holds(side)), None)
        return (
            facts_behind(case, settled, instance)
            if settled
            else f"it needs: {english.condition(stopper(case, formula))}"
        )
    if isinstance(method, Counting):
        held = [english.condition(part) for part in formula.parts if case.holds(part)]
        return listing(held, "and", 4) or "none of its conditions is known to hold"
    if not isinstance(method, Calculation):
        return f"it is {english.formula(formula)}"
    unknown = [key for key in method.reads if math.isnan(case.belief(key).value)]
    if unknown:
        return listing([statement_of(case, key) for key in unknown[:50]], "and", 3)
    worked = Proof(case)
    worked.english = english
    return f"it is {worked.worked(formula)}"
