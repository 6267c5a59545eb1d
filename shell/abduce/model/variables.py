"""Variables, and what can be said of them."""

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from abduce.model.combinations import PLAIN, Combination
from abduce.model.domains import Answer, Domain
from abduce.model.formulas import Formula, Read
from abduce.model.records import record
from abduce.model.source import Place
from abduce.model.types.base import ValueType


class Advice(NamedTuple):
    # A value, "no", a term, or None for whatever the result is.
    value: str | None
    parts: tuple[str | Read, ...]
    # An alert is shown as soon as its goal is settled.
    is_alert: bool = False


@record
class Variable(Domain):
    name: str
    type: ValueType
    # `ask`, `infer` or `let`. `context` is the number of a context's instances, which is asked for.
    # `today` is the date on which the case began.
    role: str
    place: Place
    question: str = ""
    # The question again, if it shows other variables.
    question_parts: tuple[str | Read, ...] = ()
    label: str = ""
    # The label of a yes/no variable when it is false.
    denial: str = ""
    help: str = ""
    advice: tuple[Advice, ...] = ()
    default: Answer | None = None
    combination: Combination = PLAIN
    # The fuzzy operators chosen for `and`, `or`, `implication` and `aggregation`.
    operators: Mapping[str, str] = field(default_factory=dict)
    formula: Formula | None = None
    # Made by the checker for a function such as `count(a, b)`, and named by its text.
    anonymous: bool = False
    context: str = ""
    # In an instantiated model, the path of the instance: the start of `name`, with its dot.
    instance: str = ""

    def read(self, path: str = "") -> Read:
        """As an expression, under its own name or that of an instance. A `let` has its formula's unit."""
        return Read(path or self.name, self.type, self.unit.strip() or getattr(self.formula, "unit", ""))

    @property
    def by(self) -> str:
        return self.combination.word

    @property
    def asked_first(self) -> bool:
        return self.role in ("ask", "context")

    @property
    def askable(self) -> bool:
        return self.asked_first or bool(self.question)

    @property
    def is_today(self) -> bool:
        return self.role == "today"

    @property
    def takes_answer(self) -> bool:
        return self.askable or self.is_today

    @property
    def shown_in_question(self) -> list[str]:
        return [part.variable for part in self.question_parts if isinstance(part, Read)]

    @property
    def alerts(self) -> tuple[Advice, ...]:
        return tuple(each for each in self.advice if each.is_alert)

    @property
    def declared_name(self) -> str:
        return self.name.removeprefix(self.instance)

    @property
    def states(self) -> tuple[str, ...]:
        return self.type.states(self)
