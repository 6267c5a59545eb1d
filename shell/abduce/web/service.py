"""A knowledge base as it is served, and the opening of a case that a client has sent."""

from collections.abc import Collection, Iterable, Mapping, Sequence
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
from abduce.wording.language import Language
from abduce.wording.names import capitalised


class Refusal(NamedTuple):
    # None if no one answer is at fault.
    name: str | None
    message: str


class Edition(NamedTuple):
    """One of the languages that an advisor is offered in."""

    tag: str
    name: str
    address: str


class Service:
    def __init__(
        self,
        kb: KnowledgeBase,
        sources: SourceFunctions,
        revealed: Collection[str] = (),
        first: "Service | None" = None,
    ) -> None:
        """`first` is the same advisor in the language that it opens in."""
        self.kb, self.language, self._revealed = kb, kb.language, revealed
        # Knowledge bases share the sources, and each takes those for its own variables.
        paths = {name: path for name in sources if (path := self.path_of(name))}
        self.sources = {path: sources[name] for name, path in paths.items()}
        self.secrecy = Secrecy(kb.programs, self.sources, [self.path_of(name) for name in revealed])
        self.name = kb.model.name
        self.title = kb.title or self.name
        self._first: Service = first or self
        self._translations: dict[str, Service] = {kb.language.tag: self}
        self.address = f"{self.name}.{kb.language.tag}" if first else self.name

    @cached_property
    def editions(self) -> list[Edition]:
        if self._first is not self:
            return self._first.editions
        own, tags = self.language.tag, dict.fromkeys([*self.kb.languages, self.language.tag])
        names = [capitalised(Language(tag).own_name) if len(tags) > 1 else tag for tag in tags]
        return [
            Edition(
                tag,
                f"{name} ({tag})" if names.count(name) > 1 else name,
                self.name if tag == own else f"{self.name}.{tag}",
            )
            for tag, name in zip(tags, names, strict=True)
        ]

    def in_language(self, tag: str) -> "Service | None":
        """A translation is read when it is first wanted, since a published site has no time to spare."""
        first = self._first
        if tag not in first._translations and tag in [each.tag for each in self.editions]:
            first._translations[tag] = Service(first.kb.in_language(tag), self.sources, self._revealed, first)
        return first._translations.get(tag)

    def in_every_language(self) -> list["Service"]:
        """Raises the error of any translation that is broken."""
        return [service for each in self.editions if (service := self.in_language(each.tag))]

    def at(self, address: str) -> "Service | None":
        """`flight.fr` is `flight` in French."""
        return (
            self._first if address == self.name else self.in_language(address.removeprefix(f"{self.name}."))
        )

    def path_of(self, name: str) -> str:
        """That of a question, or nothing."""
        with suppress(AbduceError):
            return find_question(self.kb.model, name, suggests=False)[0]
        return ""

    @cached_property
    def link_origins(self) -> frozenset[str]:
        root = self.kb.model.place.source
        sources = filter(None, (root, *root.included, self.kb.model.translation))
        return frozenset(origin for source in sources for origin in origins_in(source.text))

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
        for name in goals if self.kb.model.documents else ():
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


def check_editions(services: Sequence[Service]) -> None:
    """Raises the error of any that is broken, or whose address is another knowledge base's."""
    names = {each.name for each in services}
    for service in services:
        for each in service.in_every_language():
            if each is not service and each.address in names:
                raise AbduceError(
                    f"{each.address} is the address of a knowledge base, and of a translation of "
                    f"{service.name}. Rename one of the files."
                )
