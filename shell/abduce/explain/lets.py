"""Explains variables declared with `let`."""

import math
from collections.abc import Iterator

from abduce.engine.case import Case
from abduce.engine.lets import Branching, Calculation, Counting, Let, NamedCondition
from abduce.explain.basis import Basis, Ground
from abduce.explain.proof import Proof
from abduce.explain.tree import Step
from abduce.model.formulas import Call, Condition, Expression, Read, all_of
from abduce.model.keys import keys_in

_WEIGHT_OF_NOTHING = 1e-12


def how(proof: Proof, method: Let, value: str) -> list[Step]:
    formula, notes = method.formula, proof.noticed(method)
    if isinstance(method, NamedCondition):
        return [proof.condition(formula), *notes]
    if isinstance(method, Branching):
        condition, amount = method.taken(proof.case) or (formula.condition, None)
        steps = [Step("arithmetic", proof.worked(amount)), *proof.reads(amount)] if amount else []
        return [proof.condition(condition), *steps, *notes]
    if isinstance(method, Calculation):
        return [Step("arithmetic", proof.worked(formula)), *proof.reads(formula), *notes]
    if isinstance(method, Counting):
        tested = [part for part in formula.parts if part != all_of()]
        steps = [Step("condition", _verdict(proof.case, part), [proof.condition(part)]) for part in tested]
        return steps + proof.reads(*formula.uncounted) + notes
    measured = formula.part.negated_if(formula.function == "plausibility")
    return [proof.condition(measured), *notes]


def _verdict(case: Case, condition: Condition) -> str:
    word = case.model.language.word
    if case.holds(condition):
        return word("count", "Counted")
    return word("count", "Not counted") if case.fails(condition) else word("count", "Undecided")


def basis(case: Case, method: Let, value: str) -> Basis:
    formula = method.formula
    lack = "" if case.is_known(method.key) else next((each.message for each in method.notices(case)), "")
    if isinstance(method, Branching) and (taken := method.taken(case)):
        return Basis([Ground(1.0, [taken[0]], keys_in(case.model, taken[1]))], lack=lack)
    if isinstance(method, Calculation | Branching):
        return Basis(_terms(case, method), lack=lack, is_calculated=True)
    if isinstance(method, NamedCondition):
        sides = ((1.0, formula), (-1.0, formula.negation))
        return Basis([Ground(sign, [side]) for sign, side in sides if case.degree(side) > 0], lack=lack)
    if not isinstance(method, Counting):
        return Basis([Ground(1.0, [formula.part, formula.part.negation])], lack=lack, is_calculated=True)
    if formula.context and all(part == all_of() for part in formula.parts):
        counts = (
            each.name for each in case.model.variables.values() if each.declared_name == formula.context
        )
        return Basis(
            [Ground(1.0, keys=[each for each in counts if each.startswith(method.variable.instance)])]
        )
    counted = list(filter(case.holds, formula.parts)) or [part.negation for part in formula.parts]
    return Basis([Ground(1.0, [part]) for part in counted], lack=lack)


def _terms(case: Case, method: Let) -> list[Ground]:
    """A sum lists its terms as a payslip does, the greatest first."""
    formula, model = method.formula, case.model
    if not (isinstance(formula, Call) and formula.function == "+"):
        return [Ground(1.0, keys=list(method.grounds(case, decisive=True)))]
    grounds = []
    for term, sign in _signed_terms(formula):
        size = abs(case.amount(term).value)
        weight = size if 0 < size < math.inf else _WEIGHT_OF_NOTHING
        grounds.append(Ground(weight, keys=keys_in(model, term), sign=sign * isinstance(term, Read)))
    return grounds


def _signed_terms(term: Expression, sign: int = 1) -> Iterator[tuple[Expression, int]]:
    if isinstance(term, Call) and term.function in ("+", "negative"):
        for operand in term.operands:
            yield from _signed_terms(operand, sign if term.function == "+" else -sign)
    else:
        yield term, sign
