"""What texts and sequences have in common: they are answered for certain, or else unknown."""

from collections.abc import Sequence
from typing import Any

from abduce.maths.operations import Mask, Operations
from abduce.model.beliefs import ANSWERED, VACANT, Belief, Symbols
from abduce.model.domains import Answer, Domain, Value
from abduce.model.types.base import Speller, Statement, ValueType


class SymbolsType(ValueType):
    takes_certainty = False
    can_be_concluded = False

    def expectations(self, domain: Domain, name: str, belief: Any, spell: Speller) -> list[Statement]:
        return self.givens(domain, name, self.as_answer(domain, belief), spell)

    def belief(self, domain: Domain, answer: Answer) -> Belief:
        return Symbols(answer.items, ANSWERED)

    def as_answer(self, domain: Domain, belief: Any) -> Answer:
        return Answer(items=belief.items)

    def unknown(self, size: int, origin: int) -> Belief:
        return Symbols(None, origin)

    def widest(self, domain: Domain, size: int) -> tuple[Any, Any]:
        return Symbols(None, VACANT), Symbols(None)

    def is_known(self, ops: Operations, belief: Symbols, threshold: float) -> Mask:
        return belief.is_known

    def leading(self, domain: Domain, belief: Symbols, threshold: float) -> tuple[Value, float]:
        if belief.items is None:
            return None, 0.0
        return self.as_result(domain, self.as_answer(domain, belief)), 1.0

    def said(self, domain: Domain, answer: Answer) -> Sequence[tuple[str, float]]:
        return [(self.show(domain, self.as_result(domain, answer)), 1.0)]
