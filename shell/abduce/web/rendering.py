"""Fills the templates. They are read once, when this is imported."""

import re
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import DictLoader, Environment, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from abduce.explain.account import Account
from abduce.explain.tree import Explanation
from abduce.views.html.markup import bar, text
from abduce.views.html.proof import account_html, proof_html
from abduce.views.html.prose import prose_html
from abduce.views.html.report import STYLE
from abduce.web.exchange import Reply
from abduce.web.links import linked
from abduce.web.review import Review
from abduce.web.service import Service
from abduce.web.surroundings import POLICY, Surroundings, surrounding_words
from abduce.web.words import page_words, with_capital
from abduce.wording.language import ENGLISH

_FOLDER = files("abduce.web")


def _static(name: str) -> str:
    return _FOLDER.joinpath("static", name).read_text(encoding="utf-8")


# The report's style is nested, so that it reaches only the working.
_STYLE = f"{_static('abduce.css')}\n.proof {{{STYLE.replace(':root', '&')}}}\n"
ASSETS = {
    "abduce.css": Reply(_STYLE, media_type="text/css"),
    "abduce.js": Reply(_static("abduce.js"), media_type="text/javascript"),
    "framed.js": Reply(_static("framed.js"), media_type="text/javascript"),
    "abduce.svg": Reply(_static("abduce.svg"), media_type="image/svg+xml"),
}


class Frame(NamedTuple):
    """What surrounds a page."""

    service: Service | None = None
    # What `--author` found in the files.
    review: Review | None = None
    # From the page to the root of the application. Links are relative, so that any prefix will do.
    root: str = "../"
    site: Surroundings = Surroundings()


def _prose(markdown: str, top_level: int = 2, classes: str = "") -> Markup:
    return Markup(prose_html(markdown, top_level, classes))


@pass_context
def _linked(context: Context, words: str) -> Markup:
    return Markup(linked(text(words), context["service"].link_origins))


@pass_context
def _proof(context: Context, explanation: Explanation, id_prefix: str) -> Markup:
    service = context["service"]
    html = linked(proof_html(explanation, service.language, id_prefix), service.link_origins)
    return Markup(f'<div class="proof">{html}</div>')


@pass_context
def _account(context: Context, account: Account | None) -> Markup:
    return Markup(linked(account_html(account), context["service"].link_origins))


def _quoted(message: str) -> Markup:
    """A message marks what it quotes with backticks, as a terminal needs."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", text(with_capital(message))))


def _is_template(name: str) -> bool:
    """Not what a file manager leaves in a folder, such as `.DS_Store` or `._base.html`."""
    return name.endswith(".html") and not name.startswith(".")


_TEMPLATES = Environment(
    loader=DictLoader(
        {
            each.name: each.read_text("utf-8")
            for each in _FOLDER.joinpath("templates").iterdir()
            if _is_template(each.name)
        }
    ),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    prose=_prose,
    linked=_linked,
    proof=_proof,
    account=_account,
    label=with_capital,
    quoted=_quoted,
    bar=lambda degree: Markup(bar(degree)),
)
VERSION = sha256(repr(ASSETS).encode()).hexdigest()[:8]
_TEMPLATES.globals.update(version=VERSION, policy=POLICY, surrounding_words=surrounding_words)


def page(template: str, frame: Frame, status: int = 200, **values: object) -> Reply:
    language = frame.service.language if frame.service else ENGLISH
    html = _TEMPLATES.get_template(f"{template}.html").render(
        frame._asdict(), language=language, words=page_words(language), **values
    )
    return Reply(html, status)


def problem_page(frame: Frame, status: int, message: str) -> Reply:
    return page("problem", frame, status, message=message)
