"""What `one of` and `any of` share: answers that name values, each with its certainty."""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

from abduce.model.beliefs import (
    ranked,
)
from abduce.model.domains import Answer, Domain
from abduce.model.reading import (
    AnswerReader,
    Unreadable,
    plain,
    split_list,
    write_item,
)
from abduce.model.types.base import Speller, Statement
from abduce.model.types.degrees import DegreesType
from abduce.model.vocabulary import loosely
from abduce.wording.figures import write_number
from abduce.wording.names import fold, matches

_MENU_LENGTH = 40


class ChoiceType(DegreesType):
    ranks_values = True

    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        menu = self.menu(domain) if reader.at_prompt else ()
        return self.answer_of(domain, (self._choice(part, reader, menu) for part in self.parts(raw, reader)))

    def parts(self, raw: object, reader: AnswerReader) -> list[object]:
        """Each speaks of one value."""
        if isinstance(raw, Mapping):
            return list(raw.items())
        if isinstance(raw, tuple) and len(raw) == 2 and isinstance(raw[1], Real):
            return [raw]
        if isinstance(raw, list | tuple | set | frozenset):
            return list(raw)
        if not isinstance(raw, str) or reader.named(raw):
            return [raw]
        # The comma of a cf such as 0,8 separates nothing.
        text = re.sub(r"(?<=[^\s,;] )(-?0),(?=\d)", r"\1.", " ".join(raw.split()))
        return [part for part in split_list(text) if part] or [raw]

    def split_cf(self, raw: object, reader: AnswerReader) -> tuple[object, float | None]:
        return reader.with_cf(raw)

    def _choice(self, raw: object, reader: AnswerReader, menu: tuple[str, ...]) -> tuple[str, float]:
        raw, cf = self.split_cf(plain(raw), reader)
        degree = 1.0
        if isinstance(raw, str) and not reader.named(raw):
            words, everyday = raw.split(), reader.everyday
            for size in (3, 2, 1):
                lead = loosely(" ".join(words[:size]))
                if len(words) > size and (lead in everyday.denial or lead in everyday.degrees):
                    raw, degree = " ".join(words[size:]), everyday.degrees.get(lead, -1.0)
                    break
        if menu and isinstance(raw, str) and loosely(raw) in reader.everyday.numbers and not reader.word(raw):
            raw = str(reader.everyday.numbers[loosely(raw)])
        if menu and isinstance(raw, str) and re.fullmatch(r"[0-9]{1,6}", raw):
            say = reader.language.say
            if cf == 1:
                raise Unreadable(
                    say("`{typed} 1` could be two choices, or one with a certainty.", typed=raw),
                    say("Put a comma between choices."),
                )
            if not 1 <= int(raw) <= len(menu):
                raise Unreadable(say("the menu goes from 1 to {last}.", last=len(menu)))
            raw = menu[int(raw) - 1]
        return reader.value(raw), reader.scaled(degree, cf)

    def with_certainty(self, answer: Answer, cf: object) -> object:
        named = [f'"{value}"' for value, degree in answer.cfs if degree > 0]
        return [(said, cf) for said in named or [f'not "{value}"' for value, _ in answer.cfs]]

    def write(self, domain: Domain, answer: Answer) -> str:
        return ", ".join(_written(domain.values, value, cf) for value, cf in answer.cfs)

    def to_json(self, domain: Domain, answer: Answer) -> object:
        is_one_certain_value = len(answer.cfs) == 1 and answer.cfs[0][1] == 1
        return answer.cfs[0][0] if is_one_certain_value else self.write(domain, answer)

    def expectations(self, domain: Domain, name: str, belief: Any, spell: Speller) -> list[Statement]:
        return [(self.statement(name, spell(value)), cf) for value, cf in ranked(domain, belief) if cf > 0]

    def menu(self, domain: Domain) -> tuple[str, ...]:
        """Menu numbers would be mistaken for values that speak of numbers, such as `2-5` or `stage-0`."""
        values = domain.offered(domain.values)
        if len(values) > _MENU_LENGTH:
            return ()
        counts = (re.search(r"\d|^(?:zero|one|two|three)$", fold(each)) for each in values)
        # A label that starts with a number is as easily mistaken.
        return () if any(counts) or any(label[:1].isdigit() for label in self.labels(domain)) else values

    def doubtful_answers(self, domain: Domain) -> str:
        value = domain.label_of(domain.offered(domain.values)[0])
        if doubts := [f"{value} {step.words}" for step in domain.scale if 0 < step.cf < 1]:
            return domain.language.one_of(doubts)
        return domain.language.say("{value} 0.7, or not {value}", value=value)


def _written(values: tuple[str, ...], value: str, cf: float) -> str:
    words = f"not {write_item(value)}" if cf < 0 else write_item(value)
    if matches(words, values) not in ([], [value]):
        words = f'not "{value}"'
    if abs(cf) == 1:
        return words
    degree = write_number(abs(cf))
    looks_like_a_value = matches(f"{words} {degree}", values) or degree in values or fold(value) == "cf"
    return f"{words} cf {degree}" if looks_like_a_value else f"{words} {degree}"
