"""Tells cheaply that a belief comes with no notice and no assumption, so that a trace needs no plain run."""

from collections.abc import Iterable, Iterator
from typing import Any

from abduce.engine.compiler import Compiler
from abduce.engine.lets import Let
from abduce.engine.method import Asked, Method, NoticeMask, RuleMethod
from abduce.maths.operations import Mask
from abduce.model.beliefs import ASSUMED, State
from abduce.model.formulas import Call, Formula, parts_of


def watcher(method: Method, compiler: Compiler) -> NoticeMask:
    """Finds the cases in which it may come with one."""
    ops, variable, formulas = compiler.ops, method.variable, method.formulas()
    rules = [rule for rule, _ in method.clauses] if isinstance(method, RuleMethod) else []
    has_mask = isinstance(method, Asked | Let | RuleMethod) and variable.combination.runs_on_columns
    if not has_mask or any(rule.assuming for rule in rules):
        return lambda *_: True
    masks: list[NoticeMask | None] = []
    if variable.default:
        masks.append(lambda _, belief: belief.origin == ASSUMED)
    if isinstance(method, RuleMethod) and (is_held_back := method.holding_back(compiler)):
        masks.append(lambda state, _: is_held_back(state))
    if rules and variable.type.is_quantity and not variable.combination.is_fuzzy:
        # Whatever goes wrong with the numbers of its rules leaves it unknown, and a table has very many.
        masks.append(lambda _, belief: ops.isnan(belief.value))
        formulas = (part for rule in rules for part in (rule.condition, rule.guard))
    else:
        masks.append(method.notice_mask(compiler))
    own, amounts = list(filter(None, masks)), list(map(compiler.amount, _outermost_calls(formulas)))

    def watch(state: State, belief: Any) -> Mask:
        found: Mask = False
        for mask in own:
            found = found | mask(state, belief)
        for amount in amounts:
            found = found | ops.isnan(amount(state).value)
        return found

    return watch


def _outermost_calls(formulas: Iterable[Formula | None]) -> Iterator[Call]:
    """A fault inside one leaves it unknown."""
    for formula in filter(None, formulas):
        yield from [formula] if isinstance(formula, Call) else _outermost_calls(parts_of(formula))
