"""A question as the controls of a form, and what comes back from them as an answer."""

from datetime import date
from typing import NamedTuple

from abduce.errors import AnswerError
from abduce.model.answers import read_answer
from abduce.model.domains import Answer
from abduce.model.types.base import Field
from abduce.model.types.number import write_figure
from abduce.model.variables import Variable
from abduce.views.questions import Question
from abduce.web.date_boxes import PARTS, BadDate, boxes_in, date_in
from abduce.web.exchange import Form, field_of
from abduce.web.words import sureness, with_capital
from abduce.wording.language import Language

_LISTS = ("radio", "checkbox")
_SEARCHABLE_FROM = 13


class Entry(NamedTuple):
    """What the controls hold."""

    # The chosen values, the one text that was typed, or a date's day, month and year.
    values: tuple[str, ...] = ()
    is_none: bool = False
    certainty: float = 1.0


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


def control_for(
    question: Question, entry: Entry, error: AnswerError | None, is_weighed: bool, language: Language
) -> Control:
    variable = question.variable
    field = variable.type.field(variable)
    asks_certainty = variable.type.takes_certainty and variable.role != "context"
    certainties = sureness(language) if asks_certainty and (is_weighed or entry.certainty != 1) else {}
    message, parts = (
        language.text_of(error) if error else "",
        error.parts if isinstance(error, BadDate) else (),
    )
    return Control(question, field, _hint(variable, field, language), certainties, entry, message, parts)


def _hint(variable: Variable, field: Field, language: Language) -> str:
    if field.control == "checkbox":
        return language.say("Select all that apply.")
    if variable.type.is_series:
        return language.say("List them in order, with commas between them.")
    if field.control == "text" and variable.type.is_moment:
        return f"{with_capital(variable.type.accepts(variable))}."
    if field.control == "radio" or field.low is None or field.high is None or not variable.states_range:
        return ""
    ends = (field.low, field.high)
    low, high = (
        language.date(end) if isinstance(end, date) else variable.type.show_amount(variable, end, stated=True)
        for end in ends
    )
    return language.say("From {low} to {high}.", low=low, high=high)


def entry_in(form: Form, language: Language) -> Entry:
    levels = {str(level): level for level in sureness(language)}
    values = form.get("term") or form.get("answer", [])
    boxes = tuple(field_of(form, part) for part in PARTS)
    typed = boxes if "".join(boxes).strip() else tuple(filter(str.strip, values))
    return Entry(typed, "none" in form, levels.get(field_of(form, "sure"), 1.0))


def read_entry(variable: Variable, entry: Entry, signed: bool, today: date | None) -> Answer | None:
    control, language = variable.type.field(variable).control, variable.language
    if entry.values and entry.is_none:
        raise AnswerError(language.say("Select either what applies or “None of these”, not both."))
    if not entry.values and not entry.is_none:
        if control in _LISTS:
            raise AnswerError(language.say("Select an answer, or choose “I don’t know”."))
        raise AnswerError(language.say("Enter an answer, or choose “I don’t know”."))
    raw: object = list(entry.values) if control == "checkbox" or entry.is_none else entry.values[0]
    if control == "date" and len(entry.values) == len(PARTS):
        raw = date_in(entry.values, language)
    answer = read_answer(variable, raw, signed, today=today)
    if answer is None or entry.certainty == 1:
        return answer
    return read_answer(variable, variable.type.with_certainty(answer, entry.certainty), signed)


def entry_of(variable: Variable, answer: Answer | None, language: Language) -> Entry:
    """The controls as they were when this answer was given."""
    if answer is None:
        return Entry()
    answer, certainty = _apart(variable, answer, language)
    field, result = variable.type.field(variable), variable.type.as_result(variable, answer)
    values: list[str]
    if field.control == "radio":
        outcomes = zip(field.choices, variable.type.outcomes(variable), strict=True)
        values = [value for value, outcome in outcomes if outcome == result]
    elif field.control == "checkbox" and isinstance(result, list):
        return Entry(tuple(result), not result, certainty)
    elif isinstance(result, date):
        values = [str(result.day), str(result.month), f"{result.year:04}"]
    elif field.control == "number" and answer.number is not None:
        values = [write_figure(variable, answer.number)]
    else:
        held = variable.type.to_json(variable, answer)
        values = [held if isinstance(held, str) else variable.type.write(variable, answer)]
    return Entry(tuple(values), certainty=certainty)


def answer_in_words(variable: Variable, answer: Answer | None, language: Language) -> str:
    if answer is None:
        return language.word("answer", "Don’t know")
    answer, certainty = _apart(variable, answer, language)
    shown = variable.type.show_answer(variable, answer)
    shown = shown if variable.type.is_text else with_capital(shown)
    if certainty == 1:
        return shown
    return language.word("answer", "{answer} ({sure})", answer=shown, sure=sureness(language)[certainty])


def _apart(variable: Variable, answer: Answer, language: Language) -> tuple[Answer, float]:
    """The answer made certain, and its certainty, if that is one that the form offers."""
    certainty, *others = {abs(cf) for _, cf in variable.type.said(variable, answer)} or {1.0}
    if certainty == 1 or others or certainty not in sureness(language):
        return answer, 1.0
    cfs = tuple((value, cf / certainty if abs(cf) == certainty else cf) for value, cf in answer.cfs)
    return answer._replace(cfs=cfs, cf=1.0), certainty
