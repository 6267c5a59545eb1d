"""A knowledge base as it is served, and the opening of a case that a client has sent."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from abduce.api.consultation import Consultation
from abduce.api.knowledge_base import KnowledgeBase
from abduce.api.outcome import Outcome
from abduce.api.saved_cases import OpenedCase
from abduce.api.sources import SourceFunctions, Sources
from abduce.cases.answers import find_document, find_question
from abduce.cases.records import record_in
from abduce.engine.asking.transcript import Transcript
from abduce.engine.inquiry import Inquiry, with_today
from abduce.errors import AbduceError, AnswerError
from abduce.model.instances import declared_name
from abduce.model.variables import Variable
from abduce.web.limits import MAX_INSTANCES, check_answers, check_transcript
from abduce.web.links import origins_in
from abduce.web.secrecy import Disclosure, Secrecy


class Refusal(NamedTuple):
    # None if no one answer is at fault.
    name: str | None
    message: str


class Service:
    def __init__(self, kb: KnowledgeBase, sources: SourceFunctions, revealed: Collection[str] = ()) -> None:
        self.kb, self.language = kb, kb.language
        # Knowledge bases share the sources, and each takes those for its own variables.
        paths = {name: path for name in sources if (path := self.path_of(name))}
        self.sources = {path: sources[name] for name, path in paths.items()}
        self.secrecy = Secrecy(kb.programs, self.sources, [self.path_of(name) for name in revealed])
        self.name = kb.model.name
        self.title = kb.title or self.name

    def path_of(self, name: str) -> str:
        """That of a question, or nothing."""
        with suppress(AbduceError):
            return find_question(self.kb.model, name, suggests=False)[0]
        return ""

    @cached_property
    def link_origins(self) -> frozenset[str]:
        root = self.kb.model.place.source
        return frozenset(origin for source in (root, *root.included) for origin in origins_in(source.text))

    def refusal(self, error: AbduceError) -> Refusal:
        return Refusal(error.name if isinstance(error, AnswerError) else None, self.language.text_of(error))

    def within_limits(self, variable: Variable) -> Variable:
        """Its range is what this server would take."""
        return (
            replace(variable, high=min(variable.high, MAX_INSTANCES))
            if variable.role == "context"
            else variable
        )

    def _vet(self, transcript: Transcript) -> Transcript:
        transcript = self.secrecy.subordinated(transcript)
        check_transcript(transcript)
        return transcript

    def _sources(self) -> Sources | None:
        return Sources(self.kb.model, self.sources) if self.sources else None

    def _with_documents(self, goals: Iterable[str]) -> tuple[str, ...]:
        """The file's goals, and the documents among these."""
        documents = []
        for name in goals:
            with suppress(AbduceError):
                documents.append(find_document(self.kb.model, name))
        return tuple(dict.fromkeys([*self.kb.goals, *documents]))

    def consult(
        self, case: Mapping[str, object], documents: Iterable[str] = ()
    ) -> tuple[Consultation, list[AnswerError]]:
        """With the answers that fit, and why each of the others does not."""
        check_answers(case)
        kb, goals = self.kb, self._with_documents([*record_in(case).goals, *documents])
        empty = Transcript(kb.programs, goals, False, with_today(kb.model, {}), {})
        consultation = Consultation(kb, empty, self._sources(), vet=self._vet)
        return consultation, consultation.take_case(case)

    def run(self, case: OpenedCase, goals: list[str] | None) -> Disclosure:
        kb, chosen, sources = self.kb, self.kb.chosen_goals(goals), self._sources()
        pursued = self._with_documents([*case.record.goals, *chosen])
        if sources and (
            others := [goal for goal in chosen if {goal, declared_name(goal)}.isdisjoint(pursued)]
        ):
            raise AnswerError(f"`{others[0]}` is not one of the goals: {', '.join(kb.goals)}", "goals")
        transcript = self._vet(case.transcript(kb.programs, chosen, False))
        answers, fetched = transcript.volunteered, []
        if transcript.replies:
            # The replies were to the questions of the file's goals, but no source is called for the others.
            ended = case.ending(transcript if sources else transcript._replace(goals=pursued), sources)
            answers, fetched = ended.inquiry.stated, ended.fetched
        if not sources:
            # Not `kb.run`: a trace would take much memory, and save a request little of its time.
            return self.secrecy.disclose(Outcome(Inquiry(kb.programs, answers, chosen)))
        inquiry = sources.complete(Inquiry(kb.programs, answers, chosen, provisional=True))
        return self.secrecy.disclose(Outcome(inquiry), [*fetched, *(inquiry.stated.keys() - answers.keys())])
