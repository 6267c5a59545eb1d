"""A report: one HTML page that needs nothing else, and runs no script."""

import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from abduce.views.html.markup import text
from abduce.views.html.proof import proof_html
from abduce.views.html.results import answers_html, assumptions_html, cautions_html, results_html
from abduce.views.report import ReportView
from abduce.wording.language import Language

STYLE = files("abduce.views.html").joinpath("report.css").read_text(encoding="utf-8")
# What a content security policy calls it.
STYLE_SOURCE = f"'sha256-{b64encode(sha256(STYLE.encode()).digest()).decode()}'"
_POLICY = f"default-src 'none'; style-src {STYLE_SOURCE}; base-uri 'none'; form-action 'none'"


def is_report(ending: bytes) -> bool:
    """Whether a file that ends so is a report, in whatever language."""
    return bool(re.search(rb"</main>\n<footer>[^<]*abduce[^<]*</footer>\n</body>\n</html>\n\Z", ending))


def _folded(working: str, language: Language) -> str:
    summary = text(language.say("Every step, with its rules and figures"))
    return working and f'<details class="working"><summary>{summary}</summary>\n{working}</details>'


def report_html(report: ReportView, language: Language) -> str:
    no_answers = f"<p>{text(language.say('No answers were given.'))}</p>"
    sections = [
        (language.word("heading", "Results"), results_html(report.results, language)),
        (language.word("heading", "Notices"), cautions_html(report.results.cautions)),
        (language.word("heading", "Assumptions"), assumptions_html(report.results.assumptions, language)),
        (language.word("heading", "Answers"), answers_html(report.answers) or no_answers),
        (language.word("heading", "Open questions"), answers_html(report.open_questions)),
        (language.word("heading", "Working"), _folded(proof_html(report.proof, language), language)),
    ]
    return page_html(report.title, report.introduction, sections, report.provenance, language)


def page_html(
    title: str, lead: str, sections: list[tuple[str, str]], provenance: str, language: Language
) -> str:
    """Each section is a heading and its HTML. An empty one is left out."""
    body = "\n".join(
        f"<section>\n<h2>{text(heading)}</h2>\n{content}\n</section>"
        for heading, content in sections
        if content
    )
    introduction = f'<p class="words">{text(lead)}</p>' if lead else ""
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
<header><h1>{text(title)}</h1>{introduction}</header>
<main>
{body}
</main>
<footer>{text(language.say("Made by abduce."))} {text(provenance)}</footer>
</body>
</html>
"""
