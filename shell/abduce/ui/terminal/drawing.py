"""Draws each kind of view on the screen."""

from textwrap import wrap
from typing import assert_never

from abduce.errors import text_width
from abduce.explain.tree import Explanation
from abduce.ui.terminal.prose import draw_prose
from abduce.ui.terminal.screen import Screen
from abduce.ui.terminal.spans import BAR_WIDTH, Span, bar
from abduce.views.comparison import ComparisonView
from abduce.views.messages import Caution, ErrorView, HelpView, MessageView, caution, with_colon
from abduce.views.questions import AnswersView, ChoicesView, QuestionView
from abduce.views.results import MOST_ASSUMPTIONS, GoalView, ResultLine, ResultsView, assumed
from abduce.views.view import RulesView, SourceView, View
from abduce.wording.language import Language

_VALUE_WIDTH = 24
_LEAST_SUMMARY_WIDTH = 28
_TONES = {
    "plain": "",
    "heading": "bold",
    "page": "bold underline",
    "aside": "dim",
    "echo": "dim",
    "alert": "bold red",
}
_LEADS = {"echo": "  = ", "alert": "! "}


def draw(screen: Screen, view: View, language: Language) -> None:
    match view:
        case QuestionView():
            for bulletin in view.bulletins:
                draw(screen, bulletin, language)
                screen.line()
            for message in view.heading:
                draw(screen, message, language)
            if view.heading:
                screen.line()
            _question(screen, view)
            for note in view.notes:
                draw(screen, note, language)
        case ResultsView():
            _results(screen, view, language)
        case ComparisonView():
            _comparison(screen, view, language)
        case AnswersView():
            _answers(screen, view, language)
        case ChoicesView():
            _columns(screen, view.labels)
        case Explanation():
            screen.explanation(view)
        case RulesView():
            _rules(screen, view)
        case SourceView():
            screen.source(view.text.rstrip())
        case MessageView(is_markdown=True):
            draw_prose(screen, view.text, _TONES[view.tone], _LEADS.get(view.tone, ""))
        case MessageView():
            screen.line((view.text, _TONES[view.tone]), lead=_LEADS.get(view.tone, ""))
        case Caution():
            screen.line((f"{view.title} ", "yellow"), view.text, hang="  ")
        case ErrorView():
            screen.refusal(view)
        case HelpView():
            _help(screen, view)
        case _:
            assert_never(view)


def _question(screen: Screen, view: QuestionView) -> None:
    text = view.question.brief if view.is_on_page else view.question.text
    screen.line((text, "bold"), (f" ({view.hint})" if view.hint else "", "dim"))
    entries = [(f"{number} ", value) for number, value in enumerate(view.menu, 1)]
    fits = sum(len(number + value) + 3 for number, value in entries) < screen.width
    for row in [entries] if entries and fits else [[entry] for entry in entries]:
        spans: list[Span] = [span for number, value in row for span in ((number, "cyan"), f"{value}   ")]
        screen.line(*spans, lead="  ")


def _columns(screen: Screen, labels: list[str]) -> None:
    """Across, since the top of a long list scrolls away. A long label takes several columns."""
    sizes = sorted(map(text_width, labels))
    column, row = sizes[len(sizes) * 9 // 10] + 2, ""
    for label in labels:
        if row and text_width(row + label) + 2 > screen.width:
            screen.line(row, lead="  ")
            row = ""
        row += label + " " * (2 + -(text_width(label) + 2) % column)
    screen.line(row, lead="  ")


def _results(screen: Screen, view: ResultsView, language: Language) -> None:
    for alert in view.alerts:
        draw(screen, MessageView(alert, "alert", is_markdown=True), language)
    for index, goal in enumerate(view.goals):
        if index or view.alerts:
            screen.line()
        _goal(screen, goal, language)
    for index, document in enumerate(view.documents):
        if index or view.goals:
            screen.line()
            screen.line((document.title, "bold"))
        draw_prose(screen, document.text)
    cautions = [*view.cautions, *_assumed(view.assumptions, language), *_offered(view, language)]
    if cautions:
        screen.line()
    for each in cautions:
        draw(screen, each, language)


def _offered(view: ResultsView, language: Language) -> list[Caution]:
    shown, kind = {each.name for each in view.documents}, language.word("notice", "Document")
    offered = {} if view.is_documents_alone else view.offered
    return [
        caution(kind, f"{title} ({name})", language) for name, title in offered.items() if name not in shown
    ]


def _assumed(assumptions: list[str], language: Language) -> list[Caution]:
    if len(assumptions) > MOST_ASSUMPTIONS + 1:
        more = language.plural(
            "and {count} more, listed by `assumptions` at the prompt and in a report",
            "and {count} more, listed by `assumptions` at the prompt and in a report",
            len(assumptions) - MOST_ASSUMPTIONS,
        )
        assumptions = [*assumptions[:MOST_ASSUMPTIONS], more]
    return assumed(assumptions, language)


def _goal(screen: Screen, goal: GoalView, language: Language) -> None:
    first, *others = goal.lines
    # A result that needs no measure and has no rivals is one line with its heading.
    is_alone = not others and not first.certainty
    if goal.heading and not is_alone:
        screen.line((goal.heading, "bold"))
    elif goal.heading:
        first = first._replace(value=f"{with_colon(goal.heading, language)} {first.value}")
    sizes = [len(line.value) for line in others]
    width = max([min(len(first.value), _VALUE_WIDTH), *(size for size in sizes if size <= _VALUE_WIDTH)])
    digits = max((len(line.certainty.number) for line in goal.lines if line.certainty), default=0)
    lead = "  " if goal.heading and not is_alone else ""
    for line in (first, *others) if goal.heading else (first,):
        _result_line(screen, line, lead, width, digits, is_bold=line.is_result or not lead)
        for other in () if goal.heading else others:
            degree = other.certainty.number if other.certainty else ""
            screen.line((f"({with_colon(other.value, language)} {degree})", "dim"), lead="  ")
        for advice in line.advice:
            draw_prose(screen, advice, "cyan", f"{lead}  → ")
        if line.account:
            screen.tree(line.account.lines_under(line.account.roots[0], (True,) * (1 + bool(lead))))
    if goal.more:
        screen.line((goal.more, "dim"), lead=lead)


def _result_line(screen: Screen, line: ResultLine, lead: str, width: int, digits: int, is_bold: bool) -> None:
    value = line.value.ljust(width) if line.certainty else line.value
    spans: list[Span] = [(value, "bold" if is_bold else "")]
    if line.certainty:
        degree, number, word = line.certainty
        if len(value) + BAR_WIDTH + digits + len(word) + 6 > screen.width:
            screen.line(*spans, lead=lead)
            spans = []
        spans += ["  ", bar(degree), f" {number.ljust(digits)} {word}".rstrip()]
    if line.proviso:
        spans.append((f"  ({line.proviso})", "yellow"))
    screen.line(*spans, lead=lead)


def _comparison(screen: Screen, view: ComparisonView, language: Language) -> None:
    for goal in view.goals:
        change: list[Span] = [goal.before, " → ", (goal.after, "bold")]
        if goal.before == goal.after:
            change = [language.say("{result}, as now", result=goal.before)]
        screen.line((f"{with_colon(goal.heading, language)} ", "bold"), *change, hang="  ")
        for value, before, after in goal.shifts:
            screen.line(f"{with_colon(value, language)} {before} → {after}", lead="  ")
        for advice in goal.new_advice:
            draw_prose(screen, advice, "cyan", "  → ")
    for each in view.cautions:
        draw(screen, each, language)


def _answers(screen: Screen, view: AnswersView, language: Language) -> None:
    if not view.rows:
        screen.line(language.say("There are no answers yet."))
    digits = len(str(len(view.rows)))
    for number, row in enumerate(view.rows, 1):
        screen.line(f"{row.question} ", (row.answer, "cyan"), lead=f"{number:>{digits}}  ")


def _rules(screen: Screen, view: RulesView) -> None:
    from abduce.authoring.formatter import format_statement

    screen.explanation(view.in_english)
    # The rules in one row of a matrix quote the same text.
    for text in dict.fromkeys(map(format_statement, view.places)):
        screen.line()
        screen.source(text.rstrip(), lead="  ")


def _help(screen: Screen, view: HelpView) -> None:
    width = max(len(usage) for usage, _ in view.commands) + 2
    fits = screen.width >= width + _LEAST_SUMMARY_WIDTH
    for usage, summary in view.commands:
        if fits:
            for index, row in enumerate(wrap(summary, screen.width - width)):
                screen.line((("" if index else usage).ljust(width), "cyan"), row, wrap=False)
        else:
            screen.line((usage, "cyan"))
            screen.line(summary, lead="    ")
    screen.line((view.note, "dim"))
