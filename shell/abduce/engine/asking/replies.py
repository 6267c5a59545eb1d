"""A consultation is its replies.

However it got there, it stands as a fresh one would that had the same volunteered answers, and the same
replies to whatever it asks. So every move only edits a `Transcript`, and an `Interview` plays that through.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Protocol

from abduce.engine.asking.agenda import Agenda, Lead, next_name
from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link
from abduce.engine.asking.transcript import Transcript
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry, without_outdated
from abduce.errors import AnswerError
from abduce.model.domains import Answer, Answers
from abduce.model.instances import declared_name
from abduce.model.lists import lists_of_names, refuse_same_names, unpacked
from abduce.model.model import Model, Page
from abduce.model.reading import Unreadable
from abduce.model.variables import Variable


class Checkpoint(NamedTuple):
    """How an interview is known to begin, which spares it finding that out again."""

    taken: Sequence[str] = ()
    # The question that comes after those, if it is known.
    next: str = ""


START = Checkpoint()


class Evidence(Protocol):
    """Functions that answer some questions before anyone is asked."""

    def __contains__(self, name: object) -> bool: ...

    def fetch(self, name: str, inquiry: Inquiry) -> Answers: ...


def refuse_unknown(model: Model, answers: Answers) -> None:
    for path, answer in answers.items():
        if answer is None and model.variables[declared_name(path)].is_required:
            raise Unreadable(
                model.language.say("This question needs an answer."), is_complete=True, name=path
            )


class Interview:
    """Puts the questions in order, and takes the reply to each that has one."""

    def __init__(
        self, transcript: Transcript, sources: Evidence | None = None, checked: Checkpoint = START
    ) -> None:
        self.transcript, self._sources = transcript, sources
        # What the sources gave is not kept, and may be different this time.
        checked = START if sources else checked
        # The replies that count, in order, and the answers from sources.
        self.taken = list(checked.taken)
        self.fetched: list[str] = []
        # Why a `require` refuses each reply that it does.
        self.refusals: dict[str, AnswerError] = {}
        self._passed: list[str] = []
        self._bounds: BeliefBounds | None = None
        self._agenda: Agenda | None = None
        # The bounds that the last chain was found in. They may have instances that are only supposed.
        self._chain_bounds: BeliefBounds | None = None
        answers = {**transcript.volunteered, **{name: transcript.replies[name] for name in self.taken}}
        self.inquiry = Inquiry(transcript.programs, answers, transcript.goals, provisional=True)
        # The open question, if that is known without looking for it.
        self.open_name = "" if self._recall(checked.next) else checked.next

    @property
    def bounds(self) -> BeliefBounds:
        if self._bounds is None:
            self._bounds = without_outdated(self.inquiry).bounds(not self.transcript.quick, self._passed)
        return self._bounds

    @property
    def chain_bounds(self) -> BeliefBounds:
        return self._chain_bounds or self.bounds

    @property
    def agenda(self) -> Agenda:
        if self._agenda is None:
            self._agenda = Agenda(without_outdated(self.inquiry), self.bounds)
        return self._agenda

    @property
    def page(self) -> Page | None:
        """That of the open question."""
        return None if self.transcript.quick else self.inquiry.program.model.page_of.get(self.open_name)

    def open_on(self, page: Page) -> list[Lead]:
        """To each of its questions that can be put now, and has no reply to go on with."""
        return [lead for lead in self.agenda.ready(page) if not self._can_recall(lead.question)]

    def judged(self, form: Mapping[str, Answer | AnswerError | None]) -> dict[str, AnswerError]:
        """Reads a form from the top. A field that those above it have made needless is never an error."""
        ahead, errors = self._branch(self.inquiry.stated), dict[str, AnswerError]()
        can_be_refused = bool(self.inquiry.programs.model.requirements)

        def is_needed(name: str) -> bool:
            return name == self.open_name or bool(ahead.agenda.lead_to(name))

        for name, entry in form.items():
            try:
                if isinstance(entry, AnswerError):
                    raise entry
                if not can_be_refused or is_needed(name):
                    ahead._take_reply(name, entry)
            except AnswerError as error:
                errors |= {name: error} if is_needed(name) else {}
        return errors

    @property
    def has_replies_left(self) -> bool:
        transcript = self.transcript
        if len(self.taken) == len(transcript.replies):
            return False
        spent = (self.taken, self.fetched, self._passed, self.refusals)
        return not transcript.reopened.union(*spent).issuperset(transcript.replies)

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.taken, self.open_name)

    def advance(self) -> list[Link]:
        """Goes as far as the first question that is open, and gives the chain from a goal down to it."""
        while chain := self._next_chain():
            name = chain[-1].method.variable.name
            if not (self._fetch(name) or self._recall(name)):
                self.open_name = name
                break
        return chain

    def reply(self, transcript: Transcript, name: str) -> None:
        """Goes on with a transcript that has gained a reply to the open question, unless that is refused."""
        self._take_reply(name, transcript.replies[name])
        self.transcript, self.open_name = transcript, ""
        self.taken.append(name)
        self.refusals.pop(name, None)

    def passing_over(self, fetches: bool = False) -> "Interview":
        """As it would go on if every question without a reply were skipped. This one stays where it is.

        Unless it `fetches`, it calls no source, since one may need an answer that is still to come.
        """
        if not self.has_replies_left:
            return self
        ahead, awaits_source = self._branch(self.inquiry.stated), False
        while ahead.has_replies_left and (chain := ahead._next_chain()):
            variable = chain[-1].method.variable
            name = variable.name
            if self._sources and not fetches:
                awaits_source |= name in self._sources
                # What a source has yet to say could make this reply needless, and it would then overrule.
                if name in self._sources or (awaits_source and not variable.asked_first):
                    ahead._pass(name)
                    continue
            if not (ahead._fetch(name) or ahead._recall(name)):
                ahead._pass(name)
        return ahead

    def ending(self, fetches: bool = False) -> "Interview":
        """As it ends if nothing more is asked, when a `require` can wait for its question no longer."""
        ended = self.passing_over(fetches)
        while unmended := [each for each in ended.inquiry.refusals if each.name in ended.taken]:
            name = str(unmended[0].name)
            ended = ended._branch(ended.stated_before(name))
            ended.refusals[name] = unmended[0]
            ended = ended.passing_over(fetches)
        return ended

    def stated_before(self, name: str) -> Answers:
        """The answers that counted when a question was put, or all the others if it was not."""
        stated = self.inquiry.stated
        if name not in self.taken:
            return {path: answer for path, answer in stated.items() if path != name}
        return dict(list(stated.items())[: list(stated).index(name)])

    def as_offered(self, variable: Variable) -> Variable:
        """The question, without the values that a `require` would be sure to refuse."""
        programs = self.transcript.programs
        if not (variable.type.ranks_values and programs.is_restricted(variable.declared_name)):
            return variable
        before = self.stated_before(variable.name)

        def is_refused(value: str) -> bool:
            # This says nothing of the other values of an `any of`.
            answers = {**before, variable.name: Answer(((value, 1.0),))}
            try:
                self.inquiry.with_answers(answers, provisional=True)
            except AnswerError:
                return True
            return False

        refused = frozenset(filter(is_refused, variable.values))
        # With nothing left to choose, it is the refusal that explains.
        return replace(variable, withheld=refused) if len(refused) < len(variable.values) else variable

    def refuse(self, names: Iterable[str]) -> None:
        """Raises the refusal of any of these replies."""
        if refused := [self.refusals[name] for name in names if name in self.refusals]:
            raise refused[0]

    def as_it_stands(self) -> Transcript:
        """The transcript with what the sources gave, so that it can be played again without them."""
        if not self.fetched:
            return self.transcript
        given = {name: self.inquiry.stated[name] for name in self.fetched}
        replies = {name: each for name, each in self.transcript.replies.items() if name not in given}
        return self.transcript._replace(volunteered={**self.transcript.volunteered, **given}, replies=replies)

    def _branch(self, stated: Answers) -> "Interview":
        branch = copy(self)
        branch.taken = [name for name in self.taken if name in stated]
        branch.fetched = [name for name in self.fetched if name in stated]
        branch.refusals, branch._passed, branch._bounds = dict(self.refusals), [], None
        branch._agenda = branch._chain_bounds = None
        if stated is not self.inquiry.stated:
            branch.inquiry = self.inquiry.with_answers(stated, provisional=True)
        return branch

    @collection_paused()
    def _next_chain(self) -> list[Link]:
        was_updated, model, self._chain_bounds = self._bounds is not None, self.inquiry.programs.model, None
        lead = next_name(self.bounds) if model.namers else None
        if not lead and model.pages and not self.transcript.quick:
            lead = self.agenda.next_lead()
        if lead:
            chain, self._chain_bounds = lead
        elif self.transcript.quick:
            from abduce.engine.asking.quick import best_question

            chain = best_question(without_outdated(self.inquiry), self.bounds)
        else:
            chain = list(next(self.inquiry.open_questions(self.bounds), ()))
        if not chain and was_updated and model.tables:
            # Evidence that has become impossible unsettles posteriors that the preview had closed.
            self._bounds = self._agenda = None
            return self._next_chain()
        return chain

    def _fetch(self, name: str) -> bool:
        if not (self._sources and (given := self._sources.fetch(name, self.inquiry))):
            return False
        model = self.inquiry.programs.model
        # The transcript keeps the names, so that replies follow them if the source's list changes.
        for count, listed in lists_of_names(model, given).items():
            if self.transcript.said.get(count) is None or self.transcript.reply_to(count) != listed:
                self.transcript = self.transcript.with_reply(count, Answer(*listed))
        given = unpacked(model, given)
        new = {path: each for path, each in given.items() if path == name or path not in self.inquiry.stated}
        self._take(new)
        self.open_name = ""
        self.fetched += new
        return True

    def _can_recall(self, name: str) -> bool:
        transcript = self.transcript
        return name in transcript.replies and name not in transcript.reopened and name not in self.refusals

    def _recall(self, name: str) -> bool:
        if not self._can_recall(name):
            return False
        try:
            self.reply(self.transcript, name)
        except AnswerError as refusal:
            self.refusals[name] = refusal
            return False
        return True

    def _pass(self, name: str) -> None:
        self.bounds.answer(name, None)
        self._passed.append(name)
        self._agenda = None

    def _take_reply(self, name: str, answer: Answer | None) -> None:
        model = self.inquiry.programs.model
        refuse_unknown(model, {name: answer})
        refuse_same_names(model, {name: answer}, self.inquiry.stated)
        self._take(unpacked(model, {name: answer}))

    def _take(self, answers: Mapping[str, Answer | None]) -> None:
        before, bounds = self.inquiry, self._bounds
        self.inquiry = before.with_more(answers)
        # Dropped first, so that an interruption cannot leave a preview that is half up to date.
        self._bounds = self._agenda = self._chain_bounds = None
        if bounds and self.inquiry.program is before.program and before.answers.keys().isdisjoint(answers):
            for name, answer in answers.items():
                bounds.answer(name, answer)
            self._bounds = bounds
