"""`number`: a quantity, which may have a range, a unit and fuzzy terms."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from abduce.maths.arithmetic import rounded, within
from abduce.maths.operations import FLOATS, INF, NAN, Mask, Num, Operations
from abduce.maths.shapes import support
from abduce.model.beliefs import ANSWERED, Belief, Quantity
from abduce.model.currencies import currency_of
from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import AnswerReader, Unreadable, shown
from abduce.model.types.base import Field, Speller, Statement, to_three_places
from abduce.model.types.quantities import QuantityType
from abduce.model.written_numbers import is_its_unit, needs_a_fourth_place, read_number, sure_figure
from abduce.wording.figures import attach_unit, show_number, to_digits, to_places, write_number

# From here on, neighbouring whole numbers share a float.
MAX_WHOLE = 10**15 - 1
MAX_DECIMALS = 15
# Numbers that differ within so many digits never compare as equal.
_DISTINCT_DIGITS = 11


class NumberType(QuantityType):
    word = "number"
    example = "0"
    reads_numbers = True

    def read_plain(self, domain: Domain, raw: object) -> Answer | None:
        is_exact = (type(raw) is float and not domain.whole) or (type(raw) is int and abs(raw) <= MAX_WHOLE)
        if is_exact and domain.low < raw < domain.high:  # type: ignore[operator]
            return Answer((), raw + 0.0)  # type: ignore[operator]
        return None

    def read_pair(self, domain: Domain, value: object, cf: float) -> Answer | None:
        answer = None if domain.named_by else self.read_plain(domain, value)
        return answer and Answer((), answer.number, cf=cf)

    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        def is_cf(rest: str, _: str) -> bool:
            """After a term, a number is a certainty. After digits it could be more digits."""
            return rest[:1].isalpha() and not is_its_unit(domain, rest) and reader.word(rest) is not None

        return _number(domain, reader, *reader.amount_with_cf(raw, is_cf))

    def with_certainty(self, answer: Answer, cf: object) -> object:
        return answer.term or answer.number, cf

    def write(self, domain: Domain, answer: Answer) -> str:
        amount = answer.term or attach_unit(write_figure(domain, answer.number or 0), domain.unit)
        return amount if answer.cf == 1 else f"{amount} cf {write_number(answer.cf)}"

    def to_json(self, domain: Domain, answer: Answer) -> object:
        if answer.number is None:
            return self.write(domain, answer)
        is_whole = answer.number.is_integer() and abs(answer.number) <= MAX_WHOLE
        number = int(answer.number) if is_whole else answer.number
        return number if answer.cf == 1 else [number, answer.cf]

    def expectations(self, domain: Domain, name: str, belief: Any, spell: Speller) -> list[Statement]:
        amount = (
            f"is {self.words(domain)[belief.term]}" if belief.term >= 0 else f"= {_rounded(belief.value)}"
        )
        return [(f"{name} {amount}", belief.cf)]

    def range_of(self, domain: Domain) -> str:
        say = domain.language.say
        if domain.high < INF and domain.states_range:
            low = self.show_amount(domain, domain.low, domain.is_money, stated=True)
            high = self.show_amount(domain, domain.high, stated=True)
            if domain.whole:
                return say("a whole number from {low} to {high}", low=low, high=high)
            return say("a number from {low} to {high}", low=low, high=high)
        if not domain.unit:
            return say("a whole number") if domain.whole else say("a number")
        if domain.whole:
            return say("a whole number in {unit}", unit=domain.unit)
        return say("a number in {unit}", unit=domain.unit)

    def accepts(self, domain: Domain) -> str:
        language, numbers = domain.language, self.range_of(domain)
        if domain.named_by:
            return language.say("the names, with commas between them")
        if not domain.terms:
            return numbers
        return language.say(
            "{numbers}, or {terms}", numbers=numbers, terms=language.one_of(self.labels(domain))
        )

    def what_to_answer(self, domain: Domain) -> str:
        if not domain.named_by:
            return super().what_to_answer(domain)
        count = domain.language.say("Or say how many there are: {range}.", range=self.range_of(domain))
        return f"{super().what_to_answer(domain)} {count}"

    def doubtful_answers(self, domain: Domain) -> str:
        return "" if domain.named_by else domain.language.say("the number, then cf 0.7")

    def show_answer(self, domain: Domain, answer: Answer) -> str:
        names = answer.items
        return domain.language.all_of(names, len(names)) if names else super().show_answer(domain, answer)

    def field(self, domain: Domain) -> Field:
        low, high = (end if math.isfinite(end) else None for end in (domain.low, domain.high))
        return Field(
            "names" if domain.named_by else "number", self.words(domain), low, high, domain.whole, domain.unit
        )

    def schema(self, domain: Domain) -> dict[str, Any]:
        ends = {"minimum": domain.low, "maximum": domain.high}
        limits = {key: end for key, end in ends.items() if math.isfinite(end)}
        return {"type": "integer" if domain.whole else "number", **limits}

    def answer_schemas(self, domain: Domain) -> list[dict[str, Any]]:
        number, cf = self.schema(domain), {"type": "number", "exclusiveMinimum": 0, "maximum": 1}
        pair = {"type": "array", "prefixItems": [number, cf], "minItems": 2, "maxItems": 2}
        if domain.named_by:
            return [number, {"type": "array", "items": {"type": "string"}, "description": "Their names."}]
        return [number, pair | {"description": "A number and its certainty."}]

    def belief(self, domain: Domain, answer: Answer) -> Belief:
        if answer.term is None:
            return super().belief(domain, answer)
        low, high = _range_of_term(domain, answer.term)
        return Quantity(NAN, low, high, answer.cf, ANSWERED, self.words(domain).index(answer.term))

    def value_of(self, domain: Domain, number: float) -> Value:
        return round(number) if domain.whole else number

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        return (
            domain.label_of(value) if isinstance(value, str) else self.show_amount(domain, value, with_unit)
        )

    def show_amount(self, domain: Domain, number: float, with_unit: bool = True, stated: bool = False) -> str:
        language, currency, places = domain.language, currency_of(domain.unit), domain.decimals
        if places is None and currency:
            places = 0 if domain.whole else currency.places
        if places is None or not abs(number) <= MAX_WHOLE:
            digits = f"{number:.15g}" if stated else show_number(number)
        else:
            places = max(places, min(_decimals_in(number), MAX_DECIMALS)) if stated else places
            if places == 3 and needs_a_fourth_place(domain, f"{number:.3f}"):
                places = 4
            if currency:
                return (
                    language.money(number, domain.unit, places)
                    if with_unit
                    else language.number(number, places)
                )
            digits = f"{to_places(number, places):.{places}f}"
        return attach_unit(language.figure(digits), domain.unit if with_unit else "")

    def cell_type(self, domain: Domain, default: Answer | None) -> type:
        if default and default.term:
            return str
        return int if domain.whole else float

    def fits(self, ops: Operations, domain: Domain, numbers: Num) -> Mask:
        # Whether a longer one will do depends on how it was written.
        inside = (numbers >= max(domain.low, -MAX_WHOLE)) & (numbers <= min(domain.high, MAX_WHOLE))
        return inside & (ops.floor(numbers) == numbers) if domain.whole else inside

    def spread(self, domain: Domain, now: float | None) -> Iterable[float]:
        if domain.high < INF:
            return super().spread(domain, now)
        return [sign * (abs(now or 0) or 1) * 10.0**power for sign in (1, -1) for power in (-1, 0, 1, 3, 6)]

    def typical(self, domain: Domain) -> Sequence[float]:
        return 0, 1, 2, 5, 7.25, 10, 30, 100, 1000, 10_000, 100_000, 10_000_000, -1, -100


def write_figure(domain: Domain, number: float) -> str:
    """With no unit, so that it reads back as the same number in the variable's language."""
    digits = write_number(number)
    return sure_figure(domain, f"{Decimal(digits):e}" if _is_too_long(digits, number) else digits)


def _number(domain: Domain, reader: AnswerReader, raw: object, cf: float | None) -> Answer:
    say = domain.language.say
    if cf is not None and cf <= 0:
        raise Unreadable(say("the certainty of a number must be positive."))
    number: float | None = None
    if isinstance(raw, str):
        number = None if domain.terms and reader.named(raw) else read_number(domain, raw, reader.decimal_mark)
        if number is None and (term := reader.word(raw)):
            return Answer(term=term, cf=cf or 1.0)
    elif isinstance(raw, int | float) and not isinstance(raw, bool):
        number = math.inf if isinstance(raw, int) and raw.bit_length() > 1023 else float(raw)
    if number is None:
        raise Unreadable(say("{typed} is not a number.", typed=shown(raw)), reader.suggestion(raw))
    if not math.isfinite(number) or not within(FLOATS, number, domain.low, domain.high, domain.whole):
        if math.isfinite(number) and domain.low <= number <= domain.high:
            raise Unreadable(say("{typed} is not a whole number.", typed=shown(raw)))
        raise Unreadable(say("{typed} is out of range.", typed=shown(raw)))
    if (domain.whole and abs(number) > MAX_WHOLE) or _is_too_long(raw, number):
        reason = say(
            "{typed} is too long to be held exactly: the limit is {limit}.",
            typed=shown(raw),
            limit=domain.language.number(MAX_WHOLE),
        )
        hint = say("A code, such as the number of a card, needs a question of the type `text`.")
        raise Unreadable(reason, hint, is_complete=True)
    return Answer(number=number + 0.0, cf=cf or 1.0)


def _is_too_long(raw: object, number: float) -> bool:
    """Whether it spells out digits that would be lost. A float, an exponent or a round figure does not."""
    if abs(number) <= MAX_WHOLE or isinstance(raw, float) or re.search(r"[\d.,][eE][-+]?\d", str(raw)):
        return False
    return to_digits(number, _DISTINCT_DIGITS) != number


def _decimals_in(number: float) -> int:
    return -int(Decimal(f"{number:.15g}").as_tuple().exponent)


def _range_of_term(domain: Domain, term: str) -> tuple[float, float]:
    """Where its membership is above 0, within the declared range."""
    low, high = support(domain.terms[term])
    low, high = max(low, domain.low), min(high, domain.high)
    if domain.whole:
        low, high = -FLOATS.floor(-low), FLOATS.floor(high)
    return (low, high) if low <= high and (low, high) != (-INF, INF) else (NAN, NAN)


def _rounded(number: float) -> str:
    if abs(number) >= 0.1 or not number:
        return to_three_places(number)
    mantissa, _, exponent = f"{number:.15e}".partition("e")
    return f"{rounded(float(mantissa), 3):.3f}e{exponent}"


NUMBER = NumberType()
