"""`any of`: values that stand alone. An answer that affirms some of them denies the rest."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS
from abduce.model.beliefs import (
    ranked,
)
from abduce.model.domains import Answer, Domain, Outdated, Value
from abduce.model.reading import (
    AnswerReader,
    Unreadable,
    shown,
)
from abduce.model.types.base import Field, Speller, Statement, list_in_a_cell
from abduce.model.types.choices import ChoiceType
from abduce.model.vocabulary import loosely
from abduce.wording.names import matches


class AnyOf(ChoiceType):
    word = "any of"
    values_stand_alone = True
    takes_none = True

    def parts(self, raw: object, reader: AnswerReader) -> list[object]:
        if isinstance(raw, tuple) and len(raw) == 2 and reader.declared(raw[1]):
            return list(raw)
        if not isinstance(raw, str) or reader.named(raw):
            return super().parts(raw, reader)
        word, everyday = loosely(raw), reader.everyday
        if (
            reader.means_none(raw)
            or word in everyday.neither
            or (everyday.yes_no.get(word) == -1 and not reader.word(raw))
        ):
            return []
        if word in everyday.all or (word in everyday.both and len(reader.words) == 2):
            return [f'"{value}"' for value in reader.domain.offered(reader.words)]
        if everyday.yes_no.get(word) == 1 and not reader.word(raw):
            raise Unreadable(reader.language.say("which of them?"))
        return [each for part in super().parts(raw, reader) for each in _between_ands(str(part), reader)]

    def split_cf(self, raw: object, reader: AnswerReader) -> tuple[object, float | None]:
        def is_cf(rest: str, last: str) -> bool:
            if reader.declared(last):
                reason = reader.language.say(
                    "{typed} could be two values, or one with a certainty. "
                    "Write `{first}, {second}` or `{first} cf {second}`.",
                    typed=shown(raw),
                    first=rest,
                    second=last,
                )
                raise Unreadable(reason, is_complete=True)
            return True

        return reader.with_cf(raw, is_cf)

    def answer_of(self, domain: Domain, said: Iterable[tuple[str, float]]) -> Answer:
        answer = super().answer_of(domain, said)
        if answer.cfs and not _affirms(answer):
            return answer
        cfs = dict(answer.cfs)
        return Answer(tuple((value, cfs.get(value, -1.0)) for value in domain.values))

    def write(self, domain: Domain, answer: Answer) -> str:
        if len(answer.cfs) == len(domain.values):
            if all(cf == -1 for _, cf in answer.cfs) and not matches("none", domain.values):
                return "none"
            answer = _without_implied(answer)
        return super().write(domain, answer)

    def to_json(self, domain: Domain, answer: Answer) -> object:
        if len(answer.cfs) == len(domain.values) and all(abs(cf) == 1 for _, cf in answer.cfs):
            return self.as_result(domain, answer)
        return super().to_json(domain, answer)

    def givens(self, domain: Domain, name: str, answer: Answer, spell: Speller) -> list[Statement]:
        if isinstance(answer, Outdated) and _affirms(answer):
            # To leave the newer values out would deny them, so each is given with no evidence.
            said = dict(answer.cfs)
            answer = Answer(tuple((value, said.get(value, 0.0)) for value in domain.values))
        return super().givens(domain, name, _without_implied(answer), spell)

    def accepts(self, domain: Domain) -> str:
        values = domain.language.all_of(self.labels(domain))
        return domain.language.say("any of {values}, with commas between them, or none", values=values)

    def hint(self, domain: Domain) -> str:
        return domain.language.say("any of these, or none") if self.menu(domain) else self.accepts(domain)

    def field(self, domain: Domain) -> Field:
        return Field("checkbox", domain.values)

    def schema(self, domain: Domain) -> dict[str, Any]:
        return {"type": "array", "items": {"enum": list(domain.values)}, "uniqueItems": True}

    def leading(self, domain: Domain, belief: Any, threshold: float) -> tuple[Value, float]:
        if not self.is_known(FLOATS, belief, threshold):
            return None, 0.0
        held = [value for value, degree in ranked(domain, belief) if degree > threshold + DEGREE_TOLERANCE]
        return held, max(belief.pro) if held else min(belief.con)

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        language = domain.language
        return language.all_of(list(map(domain.label_of, value))) or language.word("answer", "none")

    def show_answer(self, domain: Domain, answer: Answer) -> str:
        if len(answer.cfs) == len(domain.values) and all(cf == -1 for _, cf in answer.cfs):
            return self.show(domain, [])
        return super().show_answer(domain, _without_implied(answer))

    def advised(self, value: Any) -> list[str | None]:
        return [*value, None] if value else []

    def cell(self, domain: Domain, value: Any) -> str:
        return list_in_a_cell(domain, value)

    def as_result(self, domain: Domain, answer: Answer) -> Value:
        return [value for value, cf in answer.cfs if cf > 0]


def _between_ands(text: str, reader: AnswerReader) -> Iterator[str]:
    """`and` is a comma, except inside a value's own words, with which a part may start or end."""
    joint = "|".join(map(re.escape, reader.everyday.ands))
    pieces = [text] if '"' in text else re.split(rf"(?i)(?:^|\s)({joint})\s", text)
    spellings = (
        [loosely(each) for word in reader.words for each in reader.domain.vocabulary.spellings(word)]
        if pieces[1:]
        else []
    )
    part = pieces[0]
    for conjunction, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        seam = loosely(f"{part.rpartition(' ')[2]} {conjunction} {piece.partition(' ')[0]}")
        if part and any(f"-{seam}-" in f"-{each}-" for each in spellings):
            part = f"{part} {conjunction} {piece}"
        else:
            yield from filter(None, [part])
            part = piece
    yield part


def _affirms(answer: Answer) -> bool:
    return any(cf > 0 for _, cf in answer.cfs)


def _without_implied(answer: Answer) -> Answer:
    return Answer(tuple(pair for pair in answer.cfs if pair[1] != -1)) if _affirms(answer) else answer


ANY_OF = AnyOf()
