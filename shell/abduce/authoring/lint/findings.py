"""Runs every check on a file."""

from abduce.api.knowledge_base import engine_for
from abduce.authoring.lint.finding import Finding
from abduce.errors import LoadError
from abduce.language.source import Source

__all__ = ["Finding", "findings_in"]


def findings_in(source: Source) -> list[Finding]:
    try:
        engine_for(source, needs_goal=False)
    except LoadError as error:
        return [Finding(problem, "load") for problem in error.problems]
    return []
