"""`text`: a name, a reference or a remark. It is kept as it was typed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import AnswerReader, Unreadable, shown
from abduce.model.types.base import MAX_ANSWER_LENGTH, Field, Speller, Statement
from abduce.model.types.symbols import SymbolsType
from abduce.model.vocabulary import loosely
from abduce.wording.figures import write_number
from abduce.wording.names import fold
from abduce.wording.quoting import quote

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNKNOWN = ("unknown", "#n/a")
# For Polars. A text that starts so is its own answer, if it is not too long.
PLAIN_START = r"^(?:[\p{L}\p{N}&&[^Uu]]|[Uu][^Nn])"


def comparable(text: str) -> str:
    """With no letter case, normal form or surrounding spaces."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold()).strip()


def all_comparable(texts: Sequence[str]) -> list[str]:
    """Far quicker than one by one. No character combines with a NUL, or across one."""
    parts = comparable("\0".join(texts)).split("\0")
    return list(map(str.strip, parts) if len(parts) == len(texts) else map(comparable, texts))


def _needs_quotes(text: str) -> bool:
    return fold(text.strip().strip('"')) in _UNKNOWN


class TextType(SymbolsType):
    word = "text"
    example = '"a"'
    is_text = True

    def means_unknown(self, raw: str, reader: AnswerReader) -> bool:
        """Nan, Null and Skip are people's names, so away from the prompt only `unknown` itself is."""
        if reader.at_prompt:
            return loosely(raw.rstrip(".!")) in reader.everyday.unknown
        return fold(raw) in ("", *_UNKNOWN)

    def understand(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer | None:
        if isinstance(raw, str) and self.means_unknown(raw, reader):
            return None
        return self.parse(domain, raw, reader)

    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        # A spreadsheet holds the reference 1042 as a number.
        if isinstance(raw, int | float) and not isinstance(raw, bool) and abs(raw) < 1e100:
            raw = str(raw) if isinstance(raw, int) else write_number(raw)
        if not isinstance(raw, str):
            raise Unreadable(domain.language.say("{typed} is not text.", typed=shown(raw)))
        if _SURROGATE.search(raw):
            raise Unreadable(domain.language.say("this text has a broken character in it."))
        quoted = re.fullmatch(r'"(.*\S.*)"', raw.strip()) if raw.strip().endswith('"') else None
        if quoted and (_needs_quotes(raw) or (reader.at_prompt and '"' not in quoted[1])):
            raw = quoted[1]
        if not raw.strip():
            raise Unreadable(domain.language.say("this text is empty."))
        return Answer(items=(raw,))

    def admits(self, domain: Domain, answer: Answer) -> bool:
        return len(answer.items) == 1

    def write(self, domain: Domain, answer: Answer) -> str:
        (text,) = answer.items
        return f'"{text}"' if _needs_quotes(text) else text

    def givens(self, domain: Domain, name: str, answer: Answer, spell: Speller) -> list[Statement]:
        return [(f"{name} = {quote(answer.items[0])}", 1.0)]

    def declaration(self, values: Iterable[str]) -> str:
        return self.word

    def accepts(self, domain: Domain) -> str:
        return domain.language.say("any text")

    def field(self, domain: Domain) -> Field:
        return Field("text")

    def schema(self, domain: Domain) -> dict[str, Any]:
        return {"type": "string", "maxLength": MAX_ANSWER_LENGTH}

    def answers_to_try(
        self, domain: Domain, now: Answer | None, landmarks: Sequence[Any]
    ) -> Iterator[Answer]:
        """Each text that a rule looks for, and one that none does."""
        others = (domain.language.say("something else"), "…")
        for items in dict.fromkeys([*landmarks, *((each,) for each in others)]):
            yield Answer(items=items)

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        """On one line, so that it cannot pass for a line of ours."""
        return " ".join(value.split())

    def advised(self, value: Any) -> list[str | None]:
        return [None]

    def as_result(self, domain: Domain, answer: Answer) -> Value:
        return answer.items[0]


TEXT = TextType()
