"""A report: one HTML page that needs nothing else, and runs no script."""

import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from abduce.views.html.markup import text
from abduce.views.html.proof import proof_html
from abduce.views.html.prose import prose_html
from abduce.views.html.results import answers_html, assumptions_html, cautions_html, results_html
from abduce.views.report import ReportView
from abduce.wording.language import Language

STYLE = files("abduce.views.html").joinpath("report.css").read_text(encoding="utf-8")
# What a content security policy calls it.
STYLE_SOURCE = f"'sha256-{b64encode(sha256(STYLE.encode()).digest()).decode()}'"
_POLICY = f"default-src 'none'; style-src {STYLE_SOURCE}; base-uri 'none'; form-action 'none'"


def is_report(ending: bytes) -> bool:
    """Whether a file that ends so is a report, in whatever language."""
    return bool(
        re.search(rb"</main>\n<footer(?: hidden)?>[^<]*abduce[^<]*</footer>\n</body>\n</html>\n\Z", ending)
    )


def _folded(working: str, language: Language) -> str:
    summary = text(language.say("Every step, with its rules and figures"))
    return working and f'<details class="working"><summary>{summary}</summary>\n{working}</details>'


def report_html(report: ReportView, language: Language) -> str:
    if report.results.is_documents_alone:
        return _documents_html(report, language)
    no_answers = f"<p>{text(language.say('No answers were given.'))}</p>"
    sections = [
        (
            language.word("heading", "Results"),
            results_html(report.results, language, bool(report.proof.roots)),
        ),
        (language.word("heading", "Notices"), cautions_html(report.results.cautions)),
        (language.word("heading", "Assumptions"), assumptions_html(report.results.assumptions, language)),
        (language.word("heading", "Answers"), answers_html(report.answers) or no_answers),
        (language.word("heading", "Open questions"), answers_html(report.open_questions)),
        (language.word("heading", "Working"), _folded(proof_html(report.proof, language), language)),
    ]
    return page_html(report.title, report.introduction, sections, report.provenance, language)


def _documents_html(report: ReportView, language: Language) -> str:
    """Their text alone, fit to send. Only a notice comes before it, since then something is wrong with it."""
    documents = report.results.documents
    texts = "\n".join(prose_html(each.text, 1, "document") for each in documents)
    footer = f"<footer hidden>{_made_by(report.provenance, language)}</footer>"
    body = f"<main>\n{cautions_html(report.results.cautions)}{texts}\n</main>\n{footer}"
    return _whole_page(documents[0].title, body, language)


def _made_by(provenance: str, language: Language) -> str:
    return f"{text(language.say('Made by abduce.'))} {text(provenance)}"


def page_html(
    title: str, lead: str, sections: list[tuple[str, str]], provenance: str, language: Language
) -> str:
    """Each section is a heading and its HTML. An empty one is left out."""
    body = "\n".join(
        f"<section>\n<h2>{text(heading)}</h2>\n{content}\n</section>"
        for heading, content in sections
        if content
    )
    header = f"<header><h1>{text(title)}</h1>{prose_html(lead, 2)}</header>"
    footer = f"<footer>{_made_by(provenance, language)}</footer>"
    return _whole_page(title, f"{header}\n<main>\n{body}\n</main>\n{footer}", language)


def _whole_page(title: str, body: str, language: Language) -> str:
    return f"""<!DOCTYPE html>
<html lang="{text(language.tag)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{text(title)}</title>
<style>{STYLE}</style>
</head>
<body>
{body}
</body>
</html>
"""
