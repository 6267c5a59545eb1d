"""`sequence of`: a series of observations."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from abduce.maths.operations import INF
from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import (
    AnswerReader,
    Unreadable,
    split_list,
    write_item,
)
from abduce.model.types.base import Field, Speller, Statement, list_in_a_cell
from abduce.model.types.symbols import SymbolsType
from abduce.wording.figures import show_items


class SequenceOf(SymbolsType):
    word = "sequence of"
    is_series = True
    runs_on_columns = False
    takes_none = True
    max_answer_length = INF
    separators = "[, ]"

    @property
    def noun(self) -> str:
        return "sequence"

    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        if isinstance(raw, str) and not reader.named(raw):
            text = "" if reader.means_none(raw) else raw.removeprefix("[").removesuffix("]")
            if re.search(r"(?:^|[,;])\s*[,;]", re.sub(r'"[^"]*"', "item", text)):
                raise Unreadable(reader.language.say("an item of this sequence is missing."))
            raw = split_list(text)
            spaced = {item: [item] if reader.declared(item) else item.split() for item in set(raw)}
            raw = [word for item in raw for word in spaced[item]]
        items: Any = raw if isinstance(raw, list | tuple) else [raw]
        exact = set(reader.words)
        if set(map(type, items)) == {str} and exact.issuperset(items):
            return Answer(items=tuple(items))
        return Answer(
            items=tuple(item if type(item) is str and item in exact else reader.value(item) for item in items)
        )

    def admits(self, domain: Domain, answer: Answer) -> bool:
        return bool(answer.items) and set(answer.items) <= set(domain.values)

    def write(self, domain: Domain, answer: Answer) -> str:
        return ", ".join(map(write_item, answer.items)) or "[]"

    def to_json(self, domain: Domain, answer: Answer) -> object:
        return list(answer.items)

    def givens(self, domain: Domain, name: str, answer: Answer, spell: Speller) -> list[Statement]:
        return [(f"{name} = [{', '.join(map(spell, answer.items))}]", 1.0)]

    def accepts(self, domain: Domain) -> str:
        return domain.language.say(
            "a sequence of {values}", values=domain.language.all_of(self.labels(domain))
        )

    def field(self, domain: Domain) -> Field:
        return Field("text", domain.values)

    def schema(self, domain: Domain) -> dict[str, Any]:
        return {"type": "array", "items": {"enum": list(domain.values)}}

    def answers_to_try(
        self, domain: Domain, now: Answer | None, landmarks: Sequence[Any]
    ) -> Iterator[Answer]:
        yield from (Answer(items=each) for each in landmarks)
        items = now.items if now else ()
        # The last item, then the last two, and so on up to all of them.
        for length in sorted({1, *(min(len(items), each) for each in (2, 3, 5, len(items)))} - {0}):
            yield from (Answer(items=(*items[:-length], *[value] * length)) for value in domain.values)

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        return show_items(list(map(domain.label_of, value)))

    def advised(self, value: Any) -> list[str | None]:
        return [*value, None] if value else []

    def cell(self, domain: Domain, value: Any) -> str:
        return list_in_a_cell(domain, value)

    def as_result(self, domain: Domain, answer: Answer) -> Value:
        return list(answer.items)


SEQUENCE = SequenceOf()
