"""Lets explanations, which know nothing of HTML, show themselves in a notebook."""

from functools import partial
from typing import TYPE_CHECKING, TypeVar

from abduce.wording.language import Language

if TYPE_CHECKING:
    from abduce.explain.tree import Explanation

E = TypeVar("E", bound="Explanation")


def displayable(explanation: E, language: Language) -> E:
    explanation.language = language
    vars(explanation)["_repr_html_"] = partial(_html, explanation, language)
    return explanation


def _html(explanation: "Explanation", language: Language) -> str:
    from abduce.views.html.notebook import explanation_cell

    return explanation_cell(explanation, language)
