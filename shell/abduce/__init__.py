"""An expert system shell that explains itself."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from abduce.api.consultation import Consultation
    from abduce.api.knowledge_base import KnowledgeBase, load, loads
    from abduce.api.outcome import Outcome
    from abduce.engine.evaluation import Notice
    from abduce.engine.results import Result
    from abduce.errors import AbduceError, AnswerError, LoadError
    from abduce.explain.tree import Explanation
    from abduce.views.questions import Question, QuestionPage

__all__ = [
    "AbduceError",
    "AnswerError",
    "Consultation",
    "Explanation",
    "KnowledgeBase",
    "LoadError",
    "Notice",
    "Outcome",
    "Question",
    "QuestionPage",
    "Result",
    "load",
    "loads",
]

# Each is imported when it is first used, so that a command pays only for what it needs.
_MODULES = {
    "AbduceError": "abduce.errors",
    "AnswerError": "abduce.errors",
    "Consultation": "abduce.api.consultation",
    "Explanation": "abduce.explain.tree",
    "KnowledgeBase": "abduce.api.knowledge_base",
    "LoadError": "abduce.errors",
    "Notice": "abduce.engine.evaluation",
    "Outcome": "abduce.api.outcome",
    "Question": "abduce.views.questions",
    "QuestionPage": "abduce.views.questions",
    "Result": "abduce.engine.results",
    "load": "abduce.api.knowledge_base",
    "loads": "abduce.api.knowledge_base",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'abduce' has no attribute {name!r}")
        with import_module("abduce.engine.gc_pause").collection_paused():
            globals()[name] = found = getattr(import_module(_MODULES[name]), name)
        return found
