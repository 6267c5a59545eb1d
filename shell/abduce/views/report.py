"""All that a report holds."""

from collections.abc import Container
from typing import NamedTuple

from abduce.cases.answers import today_in
from abduce.engine.inquiry import Inquiry
from abduce.explain.how import how
from abduce.explain.tree import MAX_DEPTH, Explanation
from abduce.views.findings import Findings, goals_with_results
from abduce.views.questions import AnswersView, answers_view, open_questions_view
from abduce.views.results import ResultsView, results_view
from abduce.wording.language import Language


class ReportView(NamedTuple):
    title: str
    introduction: str
    # What it takes to repeat the consultation, besides the answers.
    provenance: str
    results: ResultsView
    answers: AnswersView
    open_questions: AnswersView
    # It has a root for each goal that is shown, unless the working is not offered.
    proof: Explanation


def report_view(findings: Findings, language: Language, offers: Container[str]) -> ReportView:
    inquiry = findings.inquiry
    model, results = inquiry.program.model, results_view(findings, language, MAX_DEPTH)
    worked = goals_with_results(inquiry) if "working" in offers else []
    return ReportView(
        model.title or language.say("Consultation report"),
        model.introduction,
        _provenance(inquiry, language),
        results if "reasons" in offers else results.without_reasons(),
        answers_view(inquiry, language),
        open_questions_view(inquiry, findings.missing),
        how(inquiry.case, [(goal, "") for goal in worked]),
    )


def _provenance(inquiry: Inquiry, language: Language) -> str:
    model = inquiry.programs.model
    revision = model.place.source.revision
    if today := today_in(model, inquiry.stated):
        return language.say(
            "As of {today}, under revision {revision} of the rules.",
            today=f"{language.date(today)} ({today})",
            revision=revision,
        )
    return language.say("Under revision {revision} of the rules.", revision=revision)
