"""A question, the help that goes with it, and the answers so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from abduce.engine.inquiry import Inquiry
from abduce.engine.results import as_asked
from abduce.model.domains import Answer
from abduce.model.provenance import Sourced
from abduce.model.variables import Variable
from abduce.phrasing.naming import question_for
from abduce.views.messages import MessageView
from abduce.wording.language import Language

_LONG_LIST = 12


@dataclass(frozen=True, slots=True)
class Question:
    # The variable's name, with its path in a context.
    name: str
    text: str
    # yes/no, one of, any of, number, date, text or sequence of
    kind: str
    # The values to choose from, or a number's terms.
    values: tuple[str, ...]
    unit: str
    help: str
    # What a good answer is, as a phrase.
    accepts: str
    # The ends of a range, or None where there is none.
    low: float | date | None
    high: float | date | None
    whole: bool
    # Each of `values`, with its label.
    choices: tuple[tuple[str, str], ...]
    variable: Variable = field(repr=False, compare=False)

    @classmethod
    def about(cls, variable: Variable, language: Language, today: date | None = None) -> "Question":
        """A range that ends `today` ends on the day of the case, if it has one."""
        if today and variable.from_today:
            variable = replace(variable, low=today.toordinal(), from_today=False)
        if today and variable.to_today:
            variable = replace(variable, high=today.toordinal(), to_today=False)
        values = variable.offered(variable.states) or tuple(variable.terms)
        form = variable.type.field(variable)
        return cls(
            name=variable.name,
            text=question_for(variable, language),
            kind=variable.type.word,
            values=values,
            unit=variable.unit,
            help=variable.help,
            accepts=variable.type.accepts(variable),
            low=form.low,
            high=form.high,
            whole=form.whole,
            choices=tuple((value, variable.type.show_state(variable, value)) for value in values),
            variable=variable,
        )

    @property
    def is_long_list(self) -> bool:
        """Whether it has too many values to show them all unasked."""
        return len(self.values) > _LONG_LIST and not self.variable.type.menu(self.variable)


class QuestionView(NamedTuple):
    question: Question
    # What to type, in brief.
    hint: str
    # The labels of the values, if they can be picked by number.
    menu: tuple[str, ...]
    # What must be read first: the alerts that have come or gone since the last question.
    bulletins: tuple[MessageView, ...] = ()
    # What was said when it was put before.
    notes: tuple[MessageView, ...] = ()


class ChoicesView(NamedTuple):
    """Every value of a long list, by its label."""

    labels: list[str]


def question_view(question: Question, language: Language) -> QuestionView:
    variable = question.variable
    menu = tuple(variable.type.show_state(variable, value) for value in variable.type.menu(variable))
    hint = variable.type.hint(variable)
    if question.is_long_list:
        hint = language.plural(
            "{count} choice: type to search, or ? for the list",
            "{count} choices: type to search, or ? for the list",
            len(question.values),
        )
    return QuestionView(question, hint, menu)


def judged_on(day: date | None, language: Language) -> str:
    """A sentence, if the date of the case is not today's."""
    if day is None or day == date.today():
        return ""
    return language.say("This case is judged as of {day}, which is not today.", day=language.date(day))


def what_to_answer(question: Question) -> str:
    return question.variable.type.what_to_answer(question.variable)


def question_help(question: Question, language: Language) -> list[MessageView | ChoicesView]:
    messages: list[MessageView | ChoicesView] = [MessageView(question.help)] if question.help else []
    if question.is_long_list:
        messages.append(ChoicesView([label for _, label in question.choices]))
    else:
        messages.append(MessageView(what_to_answer(question)))
    if examples := question.variable.type.doubtful_answers(question.variable):
        messages.append(
            MessageView(language.say("If you are not sure: {examples}.", examples=examples), "aside")
        )
    return messages


class AnswerRow(NamedTuple):
    name: str
    question: str
    # Empty if the question is open.
    answer: str


class AnswersView(NamedTuple):
    rows: list[AnswerRow]


def shown_answer(variable: Variable, answer: Answer | None, language: Language) -> str:
    shown = variable.type.show_answer(variable, answer) if answer else language.word("answer", "unknown")
    return language.say("{answer} (from a source)", answer=shown) if isinstance(answer, Sourced) else shown


def answered(inquiry: Inquiry) -> list[str]:
    """The questions that have been answered, in order. The date of the case is none of them."""
    return [name for name in inquiry.stated if not inquiry.program.model.variables[name].is_today]


def answers_view(inquiry: Inquiry, language: Language) -> AnswersView:
    variables, answers = inquiry.program.model.variables, inquiry.stated
    return AnswersView(
        [
            _row(inquiry, name, shown_answer(variables[name], answers[name], language))
            for name in answered(inquiry)
        ]
    )


def open_questions_view(inquiry: Inquiry, names: Iterable[str]) -> AnswersView:
    return AnswersView([_row(inquiry, name, "") for name in names])


def _row(inquiry: Inquiry, name: str, answer: str) -> AnswerRow:
    model = inquiry.program.model
    return AnswerRow(
        name, question_for(as_asked(inquiry.case, model.variables[name]), model.language), answer
    )
