"""Variables, and what can be said of them."""

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from abduce.model.combinations import PLAIN, Combination
from abduce.model.domains import Answer, Domain
from abduce.model.formulas import Condition, Formula, Read
from abduce.model.records import record
from abduce.model.source import Place
from abduce.model.types.base import ValueType

# No name that is written has a dot.
THIS = "this."


class Gate(NamedTuple):
    """The `if` of a goal, or of a piece of advice."""

    # An anonymous `let`: yes if the goal or the advice applies, and no if it does not.
    variable: str
    condition: Condition


class Advice(NamedTuple):
    # A value, "no", a term, or None for whatever the result is.
    value: str | None
    parts: tuple[str | Read, ...]
    # An alert is shown as soon as its goal is settled.
    is_alert: bool = False
    # It is for a goal that has no value.
    is_for_unknown: bool = False
    gate: Gate | None = None
    # The context for each of whose instances it is repeated.
    each: str = ""
    # In an instantiated model, the path of the instance that it speaks of.
    instance: str = ""


@record
class Variable(Domain):
    name: str
    type: ValueType
    # `ask`, `infer` or `let`. `context` is the number of a context's instances, which is asked for.
    # `today` is the date on which the case began, and `own` is what `this x` reads.
    role: str
    place: Place
    question: str = ""
    # The question again, if it shows other variables.
    question_parts: tuple[str | Read, ...] = ()
    # What the title and the introduction of its page show.
    shown_on_page: tuple[Read, ...] = ()
    label: str = ""
    # The label of a yes/no variable when it is false.
    denial: str = ""
    help: str = ""
    because: str = ""
    source: str = ""
    # The names under which its answer may have been saved.
    old_names: tuple[str, ...] = ()
    advice: tuple[Advice, ...] = ()
    default: Answer | None = None
    combination: Combination = PLAIN
    # The fuzzy operators chosen for `and`, `or`, `implication` and `aggregation`.
    operators: Mapping[str, str] = field(default_factory=dict)
    formula: Formula | None = None
    # Made by the checker for a function such as `count(a, b)`, and named by its text.
    anonymous: bool = False
    # An anonymous one that reads `this` has a value for each pair of instances.
    is_of_pairs: bool = False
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
        parts = self.shown_on_page + self.question_parts
        return [part.variable for part in parts if isinstance(part, Read)]

    @property
    def stands_for(self) -> str:
        """The `x` of `this x`."""
        return self.name.removeprefix(THIS) if self.role == "own" else ""

    @property
    def written_name(self) -> str:
        return f"this {self.stands_for}" if self.stands_for else self.name

    @property
    def alerts(self) -> tuple[Advice, ...]:
        return tuple(each for each in self.advice if each.is_alert)

    @property
    def declared_name(self) -> str:
        return self.name.removeprefix(self.instance)

    @property
    def states(self) -> tuple[str, ...]:
        return self.type.states(self)
