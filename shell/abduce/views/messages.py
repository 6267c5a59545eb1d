"""Views that are only words."""

from typing import Literal, NamedTuple

from abduce.errors import AbduceError, LoadError, Problem
from abduce.wording.language import Language


class MessageView(NamedTuple):
    text: str
    tone: Literal["plain", "heading", "page", "aside", "echo", "alert"] = "plain"
    is_markdown: bool = False


class Caution(NamedTuple):
    """Something that a reader should know besides."""

    # With its colon.
    title: str
    text: str


def with_colon(title: str, language: Language) -> str:
    return language.word("title before a remark", "{title}:", title=title)


def caution(title: str, text: str, language: Language) -> Caution:
    return Caution(with_colon(title, language), text)


class ErrorView(NamedTuple):
    text: str
    # Why a knowledge base did not load.
    problems: tuple[Problem, ...] = ()


def error_view(error: AbduceError, language: Language) -> ErrorView:
    if not isinstance(error, LoadError):
        return ErrorView(language.text_of(error))
    text = language.plural(
        "{count} error: the knowledge base was not loaded.",
        "{count} errors: the knowledge base was not loaded.",
        len(error.problems),
    )
    return ErrorView(text, error.problems)


class HelpView(NamedTuple):
    # How each command is written, and what it does.
    commands: list[tuple[str, str]]
    note: str
