"""What a variable's type needs to know of its declaration, and what can be said of it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, field
from datetime import date, time
from typing import NamedTuple, TypeAlias

from abduce.maths.operations import INF
from abduce.maths.shapes import Shape
from abduce.model.currencies import currency_of
from abduce.model.records import record
from abduce.model.vocabulary import Vocabulary
from abduce.wording.language import ENGLISH, Language

_NO_LABELS = Vocabulary()


class ScaleStep(NamedTuple):
    words: str
    cf: float


@record
class Domain:
    """The values that a variable can take, and how they are written. Every `Variable` is one."""

    _: KW_ONLY
    # Of a yes/no that is found by odds.
    prior: float | None = None
    values: tuple[str, ...] = ()
    low: float = -INF
    high: float = INF
    # False where the range is a limit of the program's, which a question should not mention.
    states_range: bool = True
    whole: bool = False
    unit: str = ""
    unit_synonyms: tuple[str, ...] = ()
    # How many are shown. None leaves it to the currency, or to the size of the number.
    decimals: int | None = None
    # Whether a date's range starts or ends on the day of the case.
    from_today: bool = False
    to_today: bool = False
    # As a question is put: the values that it does not offer, since a `require` would refuse them.
    withheld: frozenset[str] = frozenset()
    # A consultation does not take unknown for an answer.
    is_required: bool = False
    # The author's words for certainty, from the highest.
    scale: tuple[ScaleStep, ...] = ()
    # Whether they are offered, since its certainty can matter.
    offers_scale: bool = False
    # Of the number of a context's instances: the text that names each of them.
    named_by: str = ""
    terms: Mapping[str, Shape] = field(default_factory=dict)
    vocabulary: Vocabulary = _NO_LABELS
    language: Language = ENGLISH

    @property
    def is_money(self) -> bool:
        return currency_of(self.unit) is not None

    def offered(self, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(each for each in values if each not in self.withheld) if self.withheld else values

    def step_at(self, cf: float) -> str:
        """The author's words for just this certainty, if there are any."""
        return next((step.words for step in self.scale if step.cf == cf), "")

    def label_of(self, value: str) -> str:
        """What people see for a value or a term."""
        return self.vocabulary.labels.get(value, value)


class Answer(NamedTuple):
    """What was said of a variable. Unknown is None instead."""

    # Signed, for each value that was spoken of. A yes/no variable has the one value `yes`.
    cfs: tuple[tuple[str, float], ...] = ()
    number: float | None = None
    term: str | None = None
    # Of the number or the term.
    cf: float = 1.0
    # A sequence, the one text, or beside a number of instances, their names.
    items: tuple[str, ...] = ()


class Outdated(Answer):
    """An answer to an `any of` that has gained values since. It says nothing of those."""

    __slots__ = ()


Answers: TypeAlias = Mapping[str, Answer | None]
# A result as programs get it. None is unknown.
Value: TypeAlias = bool | str | int | float | date | time | list[str] | None


def as_json(value: Value) -> object:
    if isinstance(value, time):
        return value.isoformat("minutes")
    return value.isoformat() if isinstance(value, date) else value
