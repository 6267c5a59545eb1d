"""Finds the rows of a table that may have a notice, so that only those need be run singly for its words.

A row too many costs time. A row too few would lose a notice, so test_batch_equals_runs.py fails
until it has a table for each place in the engine that makes one.
"""

from abduce.engine.compiler import Amount, Compiler, apply
from abduce.engine.method import Method, NoticeMask, RuleMethod
from abduce.model.beliefs import Quantity, State
from abduce.model.formulas import Call, Expression

# Where the state keeps the rows in which a calculation had all its numbers, and still gave none.
FAULTS = "°faults"


class WatchfulCompiler(Compiler):
    def amount(self, expression: Expression) -> Amount:
        if not isinstance(expression, Call):
            return super().amount(expression)
        ops, function, parts = self.ops, expression.function, list(map(self.amount, expression.operands))

        def amount(state: State) -> Quantity:
            operands = [part(state) for part in parts]
            result = apply(ops, function, operands)
            if ops.any(faulty := ops.isnan(result.value)):
                for operand in operands:
                    faulty = faulty & ops.isfinite(operand.value)
                state[FAULTS] = state.get(FAULTS, False) | faulty
            return result

        return amount


def suspector(method: Method, compiler: Compiler) -> NoticeMask | None:
    own = method.notice_mask(compiler)
    is_held_back = method.holding_back(compiler) if isinstance(method, RuleMethod) else None
    if is_held_back is None:
        return own
    return lambda state, belief: is_held_back(state) | (own(state, belief) if own else False)
