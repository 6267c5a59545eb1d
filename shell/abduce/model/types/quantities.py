"""What numbers and moments share: a belief that is a place on a scale, or a range of them."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from abduce.maths.operations import INF, NAN, Mask, Num, Operations
from abduce.maths.shapes import JUST_ABOVE_ZERO
from abduce.model.beliefs import ANSWERED, VACANT, Belief, Quantity
from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import AnswerReader, Unreadable, shown
from abduce.model.types.base import Speller, Statement, ValueType
from abduce.wording.figures import write_number
from abduce.wording.language import Language


class QuantityType(ValueType):
    is_quantity = True

    @abstractmethod
    def value_of(self, domain: Domain, number: float) -> Value:
        """The result that a place on the scale is."""

    def words(self, domain: Domain) -> tuple[str, ...]:
        return tuple(domain.terms)

    def admits(self, domain: Domain, answer: Answer) -> bool:
        return answer.number is not None

    def givens(self, domain: Domain, name: str, answer: Answer, spell: Speller) -> list[Statement]:
        amount = f"is {answer.term}" if answer.number is None else f"= {self.write_amount(answer.number)}"
        return [(f"{name} {amount}", answer.cf)]

    def declaration(self, values: Iterable[str]) -> str:
        return self.word

    def answers_to_try(
        self, domain: Domain, now: Answer | None, landmarks: Sequence[Any]
    ) -> Iterator[Answer]:
        centre = now.number if now and now.number is not None else landmarks[len(landmarks) // 2]
        return (Answer(number=each) for each in sorted(landmarks, key=lambda each: abs(each - centre)))

    def belief(self, domain: Domain, answer: Answer) -> Belief:
        return Quantity(answer.number, answer.number, answer.number, answer.cf, ANSWERED)

    def unknown(self, size: int, origin: int) -> Belief:
        return Quantity(NAN, NAN, NAN, 0.0, origin)

    def widest(self, domain: Domain, size: int) -> tuple[Any, Any]:
        least = Quantity(NAN, domain.low, domain.high, 0.0, VACANT)
        return least, Quantity(NAN, domain.high, domain.low, 1.0)

    def is_known(self, ops: Operations, belief: Quantity, threshold: float) -> Mask:
        return ops.negate(ops.isnan(belief.value)) | (belief.term >= 0)

    def leading(self, domain: Domain, belief: Any, threshold: float) -> tuple[Value, float]:
        if belief.term >= 0:
            return self.words(domain)[belief.term], belief.cf
        if belief.value != belief.value:
            return None, 0.0
        return self.value_of(domain, belief.value), belief.cf

    def show_unknown(self, domain: Domain, belief: Any, with_unit: bool = True) -> str:
        if math.isnan(belief.low):
            return super().show_unknown(domain, belief)
        return self.show_range(domain, belief.low, belief.high, with_unit)

    def show_range(self, domain: Domain, low: float, high: float, with_unit: bool = True) -> str:
        say = domain.language.say
        low, high = (0.0 if abs(end) == JUST_ABOVE_ZERO else end for end in (low, high))
        if high == INF:
            return say("{low} or more", low=self.show_amount(domain, low, with_unit))
        if low == -INF:
            return say("{high} or less", high=self.show_amount(domain, high, with_unit))
        start = self.show_amount(domain, low, with_unit and domain.is_money)
        return say("{low} to {high}", low=start, high=self.show_amount(domain, high, with_unit))

    def said(self, domain: Domain, answer: Answer) -> Sequence[tuple[str, float]]:
        if answer.number is None:
            return [(domain.label_of(answer.term or ""), answer.cf)]
        return [(self.show_amount(domain, answer.number, stated=True), answer.cf)]

    def as_result(self, domain: Domain, answer: Answer) -> Value:
        return answer.term or self.value_of(domain, answer.number or 0.0)

    def from_number(self, number: float, cf: float) -> Answer:
        return Answer(number=number, cf=cf)

    def from_numbers(self, numbers: Num, cfs: Num) -> Belief:
        return Quantity(numbers, numbers, numbers, cfs, ANSWERED)


class MomentType(QuantityType):
    """A point in time, believed as a whole number so that it compares as one does."""

    is_moment = True
    first: ClassVar[int]
    last: ClassVar[int]
    # How a knowledge base writes one.
    literal: ClassVar[re.Pattern[str]]
    # For the author who has mixed it with another type: how to write one, and how to count with it.
    how_to_write: ClassVar[str]
    how_to_count: ClassVar[str]

    @abstractmethod
    def read_literal(self, text: str) -> float:
        """Raises a `ValueError` that says what there is no such thing as."""

    @abstractmethod
    def moment_in(self, domain: Domain, raw: object, reader: AnswerReader) -> float:
        """An answer, without its certainty. Raises `Unreadable`."""

    @abstractmethod
    def show_constant(self, language: Language, number: float) -> str: ...

    @abstractmethod
    def number_of(self, value: Any) -> float:
        """The reverse of `value_of`."""

    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        say = domain.language.say
        # With no `cf` before it, a last number is part of the moment.
        raw, cf = reader.amount_with_cf(raw, lambda *_: False)
        if cf is not None and cf <= 0:
            raise Unreadable(say("a certainty must be positive here."))
        number = self.moment_in(domain, raw, reader)
        if not domain.low <= number <= domain.high:
            typed = shown(raw if isinstance(raw, str) else self.write_amount(number))
            raise Unreadable(say("{typed} is out of range.", typed=typed))
        return Answer(number=number, cf=cf or 1.0)

    def with_certainty(self, answer: Answer, cf: object) -> object:
        return self.write_amount(answer.number or 0), cf

    def write(self, domain: Domain, answer: Answer) -> str:
        moment = self.write_amount(answer.number or 0)
        return moment if answer.cf == 1 else f"{moment} cf {write_number(answer.cf)}"

    def expectations(self, domain: Domain, name: str, belief: Any, spell: Speller) -> list[Statement]:
        return [(f"{name} = {self.write_amount(belief.value)}", belief.cf)]

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        return self.show_constant(domain.language, self.number_of(value))

    def cell(self, domain: Domain, value: Any) -> str:
        return self.write_amount(self.number_of(value))

    def show_amount(self, domain: Domain, number: float, with_unit: bool = True, stated: bool = False) -> str:
        return self.show_constant(domain.language, min(max(number, self.first), self.last))

    def fits(self, ops: Operations, domain: Domain, numbers: Num) -> Mask:
        return (numbers >= domain.low) & (numbers <= domain.high)
