"""Fragments for a notebook, each with a style that reaches nothing outside it."""

from uuid import uuid4

from abduce.explain.tree import Explanation
from abduce.views.html.markup import text
from abduce.views.html.proof import proof_html
from abduce.views.html.prose import prose_html
from abduce.views.html.report import STYLE
from abduce.views.html.results import (
    alerts_html,
    answers_html,
    assumptions_html,
    cautions_html,
    documents_html,
    goal_html,
)
from abduce.views.overview import Overview
from abduce.views.results import ResultsView
from abduce.wording.language import Language

_NESTED_STYLE = STYLE.replace(":root {", "& {").replace("body {", "& {") + "& { margin: 0; padding: 1rem; }"


def _cell(content: str, language: Language) -> str:
    style = f"<style>.abduce {{{_NESTED_STYLE}}}</style>"
    return f'<div class="abduce" lang="{text(language.tag)}">{style}<section>{content}</section></div>'


def explanation_cell(explanation: Explanation, language: Language) -> str:
    # The cells of a notebook share one page, and so its anchors.
    return _cell(proof_html(explanation, language, f"{uuid4().hex[:8]}-"), language)


def results_cell(results: ResultsView, language: Language) -> str:
    parts = [
        alerts_html(results.alerts),
        *map(goal_html, results.goals),
        documents_html(results.documents),
        cautions_html(results.cautions),
    ]
    if results.assumptions:
        heading = text(language.word("heading", "Assumptions"))
        parts.append(f"<h3>{heading}</h3>{assumptions_html(results.assumptions, language)}")
    return _cell("".join(parts), language)


def overview_cell(overview: Overview, language: Language) -> str:
    paragraphs = prose_html(overview.introduction, 2) + (
        overview.purpose and f"<p>{text(overview.purpose)}</p>"
    )
    questions = answers_html(overview.questions, with_names=True)
    fold = f"<details><summary>{text(overview.questions_title)}</summary>{questions}</details>"
    return _cell(f"<h1>{text(overview.title)}</h1>{paragraphs}{fold}", language)
