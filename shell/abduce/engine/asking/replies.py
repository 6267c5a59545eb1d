"""A consultation is its replies.

However it got there, it stands as a fresh one would that had the same volunteered answers, and the same
replies to whatever it asks. So every move only edits a `Transcript`, and an `Interview` plays that through.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Protocol

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry, ProgramCache, without_outdated
from abduce.errors import AnswerError
from abduce.model.domains import Answer, Answers
from abduce.model.instances import amended, counts_behind
from abduce.model.variables import Variable


class Transcript(NamedTuple):
    """All that a person has said, and what they are consulting about."""

    programs: ProgramCache
    goals: tuple[str, ...]
    quick: bool
    # Given unasked. These always count.
    volunteered: Answers
    # Each counts only if its question is asked. The others are set aside.
    replies: Answers
    # The replies that `back` has passed, which wait to be kept.
    reopened: frozenset[str] = frozenset()

    def with_reply(self, name: str, answer: Answer | None) -> "Transcript":
        """To answer a reopened question keeps all that followed it."""
        volunteered = self.volunteered
        if name in volunteered:
            volunteered = {path: each for path, each in volunteered.items() if path != name}
        reopened = frozenset() if name in self.reopened else self.reopened
        return self._replace(
            volunteered=volunteered, replies={**self.replies, name: answer}, reopened=reopened
        )

    def changed(self, changes: Answers, counting: Answers) -> "Transcript":
        """A change to a reply is a reply, and any other is volunteered. `counting` counts at present."""
        replied = {name: answer for name, answer in changes.items() if name in self.replies}
        unasked = {name: answer for name, answer in changes.items() if name not in replied}
        replies = {**self.replies, **replied}
        # An answer for an instance would otherwise imply a count, in place of the one that was given.
        counts = [
            each for each in counts_behind(unasked) if each in replies and each in {*counting, *replied}
        ]
        given = {**{name: replies.pop(name) for name in counts}, **self.volunteered}
        volunteered = amended(given, unasked.items())
        past_a_count = {name: each for name, each in (given | unasked).items() if name not in volunteered}
        reopened = self.reopened if self.reopened.isdisjoint(changes) else frozenset()
        return self._replace(volunteered=volunteered, replies=replies | past_a_count, reopened=reopened)

    def undone(self, changed: Collection[str], before: "Transcript") -> "Transcript":
        """As it was before a change. The replies that have been given since are kept."""
        since = {
            name: each
            for name, each in self.replies.items()
            if not (name in changed or name in before.replies or name in before.volunteered)
        }
        reopened = before.reopened | self.reopened.intersection(since)
        return before._replace(replies={**before.replies, **since}, reopened=reopened)

    def as_replies(self, names: Iterable[str], counting: Answers) -> "Transcript":
        """With these volunteered answers made replies. The counts that they implied still stand."""
        moved = {name: self.volunteered[name] for name in names}
        implied = {name: counting[name] for name in counts_behind(moved) if name in counting}
        kept = {name: each for name, each in {**implied, **self.volunteered}.items() if name not in moved}
        replies = {name: each for name, each in self.replies.items() if name not in kept}
        return self._replace(volunteered=kept, replies=replies | moved)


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
        self._take({name: transcript.replies[name]})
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
        if stated is not self.inquiry.stated:
            branch.inquiry = self.inquiry.with_answers(stated, provisional=True)
        return branch

    @collection_paused()
    def _next_chain(self) -> list[Link]:
        was_updated = self._bounds is not None
        if self.transcript.quick:
            from abduce.engine.asking.quick import best_question

            chain = best_question(without_outdated(self.inquiry), self.bounds)
        else:
            chain = list(next(self.inquiry.open_questions(self.bounds), ()))
        if not chain and was_updated and self.inquiry.programs.model.tables:
            # Evidence that has become impossible unsettles posteriors that the preview had closed.
            self._bounds = None
            return self._next_chain()
        return chain

    def _fetch(self, name: str) -> bool:
        if not (self._sources and (given := self._sources.fetch(name, self.inquiry))):
            return False
        new = {path: each for path, each in given.items() if path == name or path not in self.inquiry.stated}
        self._take(new)
        self.open_name = ""
        self.fetched += new
        return True

    def _recall(self, name: str) -> bool:
        transcript = self.transcript
        if name not in transcript.replies or name in transcript.reopened or name in self.refusals:
            return False
        try:
            self.reply(transcript, name)
        except AnswerError as refusal:
            self.refusals[name] = refusal
            return False
        return True

    def _pass(self, name: str) -> None:
        self.bounds.answer(name, None)
        self._passed.append(name)

    def _take(self, answers: Mapping[str, Answer | None]) -> None:
        before, bounds = self.inquiry, self._bounds
        self.inquiry = before.with_answers({**before.stated, **answers}, provisional=True)
        # Dropped first, so that an interruption cannot leave a preview that is half up to date.
        self._bounds = None
        if bounds and self.inquiry.program is before.program and before.answers.keys().isdisjoint(answers):
            for name, answer in answers.items():
                bounds.answer(name, answer)
            self._bounds = bounds
