"""A question, the help that goes with it, and the answers so far."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, replace
from datetime import date
from typing import NamedTuple

from abduce.engine.case import Case
from abduce.engine.inquiry import Inquiry
from abduce.engine.texts import filled_in, filled_markdown, question_in
from abduce.model.domains import Answer, Answers
from abduce.model.lists import folded
from abduce.model.model import Model, Page
from abduce.model.provenance import Sourced
from abduce.model.variables import Variable
from abduce.phrasing.naming import question_for
from abduce.views.messages import MessageView
from abduce.wording.instances import show_instance
from abduce.wording.language import Language
from abduce.wording.names import capitalised

_LONG_LIST = 12


@dataclass(frozen=True, slots=True)
class Question:
    # The variable's name, with its path in a context.
    name: str
    text: str
    # yes/no, one of, any of, number, date, text, sequence of or names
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
    # If so, a consultation does not take unknown.
    required: bool
    # Its text under its page's title, which may have said whom it is about.
    brief: str = field(repr=False, compare=False)
    variable: Variable = field(repr=False, compare=False)

    @classmethod
    def about(cls, variable: Variable, model: Model) -> "Question":
        """As it is declared."""
        text = question_for(variable, model)
        return cls._worded(variable, None, text, text, variable.help)

    @classmethod
    def in_case(cls, variable: Variable, case: Case, today: date | None) -> "Question":
        text, help = question_in(case, variable), filled_markdown(case, [variable.help], variable.instance)
        return cls._worded(variable, today, text, under_heading(case, variable)[1], help)

    @classmethod
    def _worded(cls, variable: Variable, today: date | None, text: str, brief: str, help: str) -> "Question":
        """A range that ends `today` ends on the day of the case, if it has one."""
        if today and variable.from_today:
            variable = replace(variable, low=today.toordinal(), from_today=False)
        if today and variable.to_today:
            variable = replace(variable, high=today.toordinal(), to_today=False)
        choices, form = tuple(variable.type.choices(variable)), variable.type.field(variable)
        return cls(
            name=variable.name,
            text=text,
            kind="names" if variable.named_by else variable.type.word,
            values=tuple(value for value, _ in choices),
            unit=variable.unit,
            help=help,
            accepts=variable.type.accepts(variable),
            low=form.low,
            high=form.high,
            whole=form.whole,
            choices=choices,
            required=variable.is_required,
            brief=brief,
            variable=variable,
        )

    @property
    def is_long_list(self) -> bool:
        """Whether it has too many values to show them all unasked."""
        return len(self.values) > _LONG_LIST and not self.variable.type.menu(self.variable)


def under_heading(case: Case, variable: Variable) -> tuple[str, str]:
    """The title of its page, or else its instance, and its text where that has said whom it is about."""
    model = case.model
    if page := model.page_of.get(variable.name):
        title = "".join(each for each in page.title if isinstance(each, str))
        unsaid = show_instance(page.instance, model.names, words=title)
        heading = filled_in(case, page.title, page.instance)
        if unsaid:
            heading = model.language.say(
                "{instance}: {question}", instance=capitalised(unsaid), question=heading
            )
    else:
        heading = capitalised(show_instance(variable.instance, model.names))
    return heading, question_in(case, variable, "".join(f"{{{each}}}" for each in model.contexts))


@dataclass(frozen=True, slots=True)
class QuestionPage:
    title: str
    # Markdown.
    introduction: str
    # Those that are open.
    questions: tuple[Question, ...]

    @classmethod
    def in_case(cls, page: Page, case: Case, questions: Iterable[Question]) -> "QuestionPage":
        introduction = filled_markdown(case, page.introduction, page.instance)
        title, _ = under_heading(case, case.model.variables[page.questions[0]])
        return cls(title, introduction, tuple(questions))


def page_heading(page: Page, case: Case) -> tuple[MessageView, ...]:
    title, introduction, _ = astuple(QuestionPage.in_case(page, case, ()))
    return MessageView(title, "page"), *[MessageView(introduction, is_markdown=True)] * bool(introduction)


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
    # The title and the introduction of a page that it begins.
    heading: tuple[MessageView, ...] = ()
    is_on_page: bool = False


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
    messages: list[MessageView | ChoicesView] = (
        [MessageView(question.help, is_markdown=True)] if question.help else []
    )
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


def listed_answers(inquiry: Inquiry) -> Answers:
    """As they are listed, with a list of names as one."""
    return folded(inquiry.programs.model, {name: inquiry.stated[name] for name in answered(inquiry)})


def answers_view(inquiry: Inquiry, language: Language) -> AnswersView:
    variables = inquiry.program.model.variables
    return AnswersView(
        [
            _row(inquiry, name, shown_answer(variables[name], answer, language))
            for name, answer in listed_answers(inquiry).items()
        ]
    )


def open_questions_view(inquiry: Inquiry, names: Iterable[str]) -> AnswersView:
    return AnswersView([_row(inquiry, name, "") for name in names])


def _row(inquiry: Inquiry, name: str, answer: str) -> AnswerRow:
    return AnswerRow(name, question_in(inquiry.case, inquiry.case.model.variables[name]), answer)
