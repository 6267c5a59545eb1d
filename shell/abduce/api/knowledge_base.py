"""Loading a knowledge base, and starting a consultation."""

from collections.abc import Iterable, Mapping
from os import PathLike

from abduce.api.consultation import Consultation
from abduce.api.rule_base import RuleBase, programs_for
from abduce.api.saved_cases import open_case
from abduce.api.sources import SourceFunctions, Sources
from abduce.errors import AbduceError, refuse
from abduce.model.source import Source


def load(path: str | PathLike[str]) -> "KnowledgeBase":
    """Reads a .kb file, or a bundled knowledge base by its name."""
    return KnowledgeBase.read(path)


def loads(text: str, name: str = "<text>") -> "KnowledgeBase":
    """Reads the text of a .kb file. Errors call it `name`, and includes are relative to that."""
    if not isinstance(text, str):
        raise AbduceError(f"a knowledge base is text, not {type(text).__name__}")
    return KnowledgeBase(programs_for(Source.of(text, name)))


class KnowledgeBase(RuleBase):
    """Immutable, picklable, and safe to share between threads."""

    __slots__ = ()
    # A pickle names the class as the package does.
    __module__ = "abduce"

    def consult(
        self,
        answers: Mapping[str, object] | None = None,
        goals: Iterable[str] | None = None,
        quick: bool = False,
        sources: SourceFunctions | None = None,
    ) -> Consultation:
        """Starts a consultation, with any answers that are known already."""
        opened = open_case(self.programs, {} if answers is None else answers)
        refuse(opened.refusals)
        transcript = opened.transcript(self.programs, self.chosen_goals(goals), quick)
        evidence = None if sources is None else Sources(self.model, sources)
        return Consultation(self, transcript, evidence, opened.checked(transcript))
