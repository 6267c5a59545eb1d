"""Results, cautions and answers as fragments of HTML."""

from collections.abc import Iterable

from abduce.views.html.markup import bar, goal_anchor, text
from abduce.views.html.proof import account_html
from abduce.views.html.prose import prose_html
from abduce.views.messages import Caution
from abduce.views.questions import AnswerRow, AnswersView
from abduce.views.results import MOST_ASSUMPTIONS, DocumentView, GoalView, ResultLine, ResultsView
from abduce.wording.language import ENGLISH, Language
from abduce.wording.names import capitalised


def results_html(results: ResultsView, language: Language, with_links: bool) -> str:
    """Each goal may link to its proof, which is then to be on the same page."""
    label = text(language.word("link", "working"))
    goals = (
        goal_html(goal, f' <a href="#{goal_anchor(index)}">{label}</a>' * with_links)
        for index, goal in enumerate(results.goals)
    )
    return alerts_html(results.alerts) + "".join(goals) + documents_html(results.documents)


def documents_html(documents: Iterable[DocumentView]) -> str:
    return "".join(
        f"<article>\n<h3>{text(each.title)}</h3>\n{prose_html(each.text, 4)}</article>\n"
        for each in documents
    )


def alerts_html(alerts: Iterable[str]) -> str:
    return "".join(f'<div class="alert" role="alert">{prose_html(alert, 3)}</div>\n' for alert in alerts)


def goal_html(goal: GoalView, link_html: str = "") -> str:
    more = f'<p class="reason">{text(goal.more)}</p>' if goal.more else ""
    lines = "".join(finding_html(line, bool(goal.heading or at)) for at, line in enumerate(goal.lines))
    heading = text(goal.heading or goal.lines[0].value)
    return f"<article>\n<h3>{heading}{link_html}</h3>\n{lines}{more}</article>\n"


def finding_html(line: ResultLine, with_value: bool) -> str:
    proviso = f' <span class="proviso">{text(line.proviso)}</span>' if line.proviso else ""
    value = f'<span class="value">{text(line.value)}</span>' if with_value else ""
    parts = [f"<span>{value}{proviso}</span>"]
    if line.certainty:
        degree, number, word = line.certainty
        parts.append(f'<span class="measure">{bar(degree)} {text(number)} {text(word)}</span>')
    parts += [prose_html("\n\n".join(line.advice), 4, "advice")] if line.advice else []
    classes = "finding leading" if line.is_result else "finding"
    return f'<div class="{classes}">{" ".join(parts)}{account_html(line.account)}</div>\n'


def cautions_html(cautions: Iterable[Caution]) -> str:
    return _caveats(f"<strong>{text(each.title)}</strong> {text(each.text)}" for each in cautions)


def assumptions_html(assumptions: Iterable[str], language: Language = ENGLISH) -> str:
    items = [text(capitalised(each)) for each in assumptions]
    if len(items) <= MOST_ASSUMPTIONS + 1:
        return _caveats(items)
    first, rest = items[:MOST_ASSUMPTIONS], items[MOST_ASSUMPTIONS:]
    more = text(language.plural("{count} more", "{count} more", len(rest)))
    return f"{_caveats(first)}<details><summary>{more}</summary>{_caveats(rest)}</details>"


def _caveats(items: Iterable[str]) -> str:
    rows = "".join(f"<li>{item}</li>\n" for item in items)
    return rows and f'<ul class="caveats">\n{rows}</ul>'


def answers_html(answers: AnswersView, with_names: bool = False) -> str:
    rows = "".join(_answer_html(row, with_names) for row in answers.rows)
    return rows and f"<table>\n{rows}</table>"


def _answer_html(row: AnswerRow, with_name: bool) -> str:
    name = f" <code>{text(row.name)}</code>" if with_name else ""
    answer = f"<td>{text(row.answer)}</td>" if row.answer else ""
    return f'<tr><th scope="row">{text(row.question)}{name}</th>{answer}</tr>\n'
