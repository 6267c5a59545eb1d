"""A question as the controls of a form."""

from datetime import date
from typing import NamedTuple

from abduce.errors import AnswerError
from abduce.model.types.base import Field
from abduce.model.variables import Variable
from abduce.views.questions import Question
from abduce.web.date_boxes import PARTS, BadDate, boxes_in
from abduce.web.entries import Entry, certainties_of, has_scale_for_each, takes_unknown
from abduce.web.words import with_capital
from abduce.wording.language import Language

_LISTS = ("radio", "checkbox")
_SEARCHABLE_FROM = 13


class Control(NamedTuple):
    question: Question
    field: Field
    hint: str
    # Empty where certainty does not matter.
    certainties: dict[float, str]
    entry: Entry
    error: str
    # The boxes of a date that the error is about. With none, it is about them all.
    faulty_parts: tuple[str, ...]
    # The names and the ids of its fields end with this.
    suffix: str
    # The answer that it had, if the controls cannot hold that.
    earlier: str
    # Why it is asked.
    purpose: list[str]

    @property
    def takes_unknown(self) -> bool:
        return takes_unknown(self.question.variable)

    @property
    def has_scale_for_each(self) -> bool:
        return has_scale_for_each(self.question.variable)

    @property
    def name_boxes(self) -> list[tuple[str, str, str, str]]:
        """The label of each, what it holds, what it first held, and whom its button would remove."""
        language = self.question.variable.language
        rows = [*zip(self.entry.values, self.entry.origins, strict=True)]
        rows += [("", "")] * (max(1, int(self.question.variable.low)) - len(rows))
        labels = [language.say("Name {number}", number=language.number(at)) for at in range(1, len(rows) + 1)]
        return [
            (label, name, origin, name or label) for label, (name, origin) in zip(labels, rows, strict=True)
        ]

    @property
    def date_boxes(self) -> list[tuple[str, str, str, bool]]:
        """The name and label of each, what it holds, and whether that is at fault."""
        typed = dict(zip(PARTS, self.entry.values, strict=False))
        faulty = self.faulty_parts or (PARTS if self.error else ())
        boxes = boxes_in(self.question.variable.language)
        return [(part, label, typed.get(part, ""), part in faulty) for part, label in boxes.items()]

    @property
    def is_list(self) -> bool:
        return self.field.control in _LISTS

    @property
    def is_searchable(self) -> bool:
        return len(self.question.choices) >= _SEARCHABLE_FROM

    @property
    def has_unit_first(self) -> bool:
        variable = self.question.variable
        return variable.is_money and not variable.language.money(1, variable.unit)[0].isdigit()

    @property
    def keyboard(self) -> str:
        """A phone's number pad has no minus sign."""
        low = self.field.low
        if not isinstance(low, int | float) or low < 0:
            return "text"
        return "numeric" if self.field.whole else "decimal"


def suffix_at(position: int) -> str:
    return f"-{position + 1}" if position else ""


def control_for(
    question: Question,
    position: int,
    entry: Entry,
    error: AnswerError | None,
    is_weighed: bool,
    earlier: str,
    purpose: list[str],
) -> Control:
    variable = question.variable
    language, field = variable.language, variable.type.field(variable)
    is_scaled = variable.offers_scale and variable.type.is_condition
    asks_certainty = variable.type.takes_certainty and variable.role != "context" and not is_scaled
    return Control(
        question,
        field,
        _hint(variable, field, language),
        certainties_of(variable) if asks_certainty and (is_weighed or entry.certainty != 1) else {},
        entry,
        language.text_of(error) if error else "",
        error.parts if isinstance(error, BadDate) else (),
        suffix_at(position),
        earlier and language.say("You answered: {answer}", answer=earlier),
        purpose,
    )


def _hint(variable: Variable, field: Field, language: Language) -> str:
    if field.control == "checkbox":
        return language.say("Select all that apply.")
    if variable.type.is_series:
        return language.say("List them in order, with commas between them.")
    if field.control == "text" and variable.type.is_moment:
        return f"{with_capital(variable.type.accepts(variable))}."
    if not (isinstance(field.low, date) and isinstance(field.high, date) and variable.states_range):
        return ""
    return language.say("From {low} to {high}.", low=language.date(field.low), high=language.date(field.high))
