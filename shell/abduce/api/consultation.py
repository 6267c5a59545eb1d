"""A consultation: a knowledge base and its answers. It does no input or output of its own."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from abduce.api.display import displayable
from abduce.api.files import write_text
from abduce.api.outcome import Outcome
from abduce.api.rule_base import RuleBase
from abduce.api.saved_cases import open_case, save_case
from abduce.api.sources import SourceError, Sources
from abduce.cases.answers import (
    find_document,
    find_question,
    read_case,
    today_in,
    write_case,
    written_answers,
)
from abduce.engine.asking.agenda import Lead
from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link
from abduce.engine.asking.replies import START, Checkpoint, Interview, refuse_unknown
from abduce.engine.asking.transcript import Transcript
from abduce.engine.inquiry import with_today, without_outdated
from abduce.errors import AbduceError, AnswerError, refuse
from abduce.model.answers import read_answer
from abduce.model.domains import Answer, Answers
from abduce.model.instances import declared_name
from abduce.model.lists import is_list, list_of, lists_of_names, refuse_same_names
from abduce.model.variables import Variable
from abduce.views.questions import Question, QuestionPage, answered
from abduce.wording.names import counted

if TYPE_CHECKING:
    from abduce.explain.counterfactual.suggestions import Suggestions
    from abduce.explain.tree import Explanation


class _Move(NamedTuple):
    """A change, or with no names, finishing early. A reply is no move: `back` only reopens it."""

    names: tuple[str, ...]
    before: Transcript


class Consultation:
    # A pickle names the class as the package does.
    __module__ = "abduce"

    def __init__(
        self,
        kb: RuleBase,
        transcript: Transcript,
        sources: Sources | None = None,
        checked: Checkpoint = START,
        vet: Callable[[Transcript], Transcript] | None = None,
    ) -> None:
        """`vet` may refuse or amend each transcript before it is played, as a server must."""
        self.kb, self._sources, self._vet = kb, sources, vet
        self._moves: list[_Move] = []
        self._adopt(self._played(transcript, checked))

    def _played(self, transcript: Transcript, checked: Checkpoint = START) -> Interview:
        vetted = self._vet(transcript) if self._vet else transcript
        return Interview(vetted, self._sources, checked if vetted is transcript else START)

    def _adopt(self, interview: Interview) -> None:
        self.interview = interview
        self._chain: list[Link] | None = None
        self._counted: Interview | None = None
        self._outcome: Outcome | None = None
        self._whys = 0
        self._has_failed = self._is_put = False

    def __repr__(self) -> str:
        return f"<Consultation of {self.kb!r}, with {counted(len(self.answers), 'answer')}>"

    def __getstate__(self) -> dict[str, Any]:
        """Only saved cases and public classes, so that a later version can read it."""

        def saved(transcript: Transcript) -> dict[str, object]:
            return save_case(unplayed := Interview(transcript), unplayed, with_results=False)

        return {
            "kb": self.kb,
            "case": saved(self.transcript),
            "goals": self.transcript.goals,
            "quick": self.quick,
            "sources": self._sources and dict(self._sources.functions),
            "moves": [(names, saved(before)) for names, before in self._moves],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        kb, sources = state["kb"], state["sources"]

        def opened(case: Mapping[str, object]) -> Transcript:
            return open_case(kb.programs, case).transcript(kb.programs, state["goals"], state["quick"])

        Consultation.__init__(self, kb, opened(state["case"]), sources and Sources(kb.model, sources))
        self._moves = [_Move(names, opened(before)) for names, before in state["moves"]]

    @property
    def transcript(self) -> Transcript:
        return self.interview.transcript

    @property
    def quick(self) -> bool:
        return self.transcript.quick

    @property
    def bounds(self) -> BeliefBounds:
        return self._front.bounds

    @property
    def chain_bounds(self) -> BeliefBounds:
        """Those in which the chain was found."""
        return self._front.chain_bounds

    @property
    def chain(self) -> list[Link]:
        """From a goal down to the question. It is empty when there is nothing more to ask."""
        if self._chain is None:
            self._chain = [] if self._is_done else self._advance()
        return self._chain

    def _advance(self) -> list[Link]:
        was_failing, self._has_failed = self._has_failed, True
        chain = self.interview.advance()
        self._has_failed = False
        if was_failing:
            self._counted = self._outcome = None
        return chain

    @property
    def _is_done(self) -> bool:
        return any(not move.names for move in self._moves)

    @property
    def _front(self) -> Interview:
        """As far as the open question. A source that has failed is not tried again for this."""
        if (
            self._chain is None
            and not self._has_failed
            and (self._sources or self.interview.has_replies_left)
        ):
            chain = self._advance()
            self._chain = [] if self._is_done else chain
        return self.interview

    @property
    def counted(self) -> Interview:
        """With all the replies that count, which may lie beyond the open question."""
        if self._counted is None:
            self._counted = self._front.ending() if self._is_done else self._front.passing_over()
        return self._counted

    @property
    def question(self) -> Question | None:
        """The next question, or None when no answer could change a result."""
        if not self.chain:
            return None
        self._is_put = True
        return self.question_about(self.chain[-1].method.variable)

    @property
    def page(self) -> QuestionPage | None:
        """The page that the question is on, with all its questions that can be put now."""
        if not (self.question and (page := self.interview.page)):
            return None
        questions = (self.question_about(lead.chain[-1].method.variable) for lead in self.page_leads)
        return QuestionPage.in_case(page, self.interview.inquiry.idle_case, questions)

    @property
    def page_leads(self) -> list[Lead]:
        """Why each open question of the page is asked, or else why the one question is."""
        first = [Lead(self.chain, self.chain_bounds)] if self.chain else []
        page = first and self.interview.page
        others = self.interview.open_on(page) if page else ()
        return [*first, *(lead for lead in others if lead.question != self.open_name)]

    def question_about(self, variable: Variable) -> Question:
        """As this case words it, and with only the values that it leaves possible."""
        is_open = self._chain and variable.name not in self.interview.inquiry.stated
        interview = self.interview if is_open else self.counted
        return Question.in_case(interview.as_offered(variable), interview.inquiry.idle_case, self.today)

    @property
    def refusal(self) -> str | None:
        """Why the question is put again, if a `require` now refuses the reply that it had."""
        refusal = self.interview.refusals.get(self.open_name)
        return self.kb.language.text_of(refusal) if refusal else None

    @property
    def open_name(self) -> str:
        """That of the question, or nothing at the end."""
        if self._is_done:
            return ""
        return self.interview.open_name or "".join(link.method.variable.name for link in self.chain[-1:])

    @property
    def today(self) -> date | None:
        """The date of the case, if the rules read it."""
        return today_in(self.kb.model, self.transcript.volunteered)

    @property
    def outcome(self) -> Outcome:
        """The results so far."""
        if self._outcome is None:
            interview = self.counted
            transcript = interview.as_it_stands() if self.transcript.replies else None
            self._outcome = Outcome(interview.inquiry, interview.taken, self.quick, transcript)
        return self._outcome

    @property
    def alerts(self) -> list[str]:
        """Those that no further answer could take back."""
        if not self.kb.model.has_alerts:
            return []
        if not self.chain:
            return self.outcome.alerts
        from abduce.engine.asking.alerts import settled_alerts

        inquiry = without_outdated(self.counted.inquiry)
        is_level = self.counted.inquiry is self.interview.inquiry
        return settled_alerts(inquiry, self.bounds if is_level else inquiry.bounds(lazy=True))

    @property
    def answers(self) -> dict[str, object]:
        """Those that count, as a case file holds them."""
        return write_case(self.kb.model, self.counted.inquiry.stated)

    @property
    def idle_replies(self) -> Answers:
        counting = {*self.counted.taken, *self._names_from_sources}
        idle = {name: each for name, each in self.transcript.replies.items() if name not in counting}
        return idle | dict(self.transcript.removed)

    @property
    def _names_from_sources(self) -> list[str]:
        """The transcript has them only to know which instance is which."""
        model = self.kb.model
        return [
            each
            for each in self.counted.fetched
            if declared_name(each) in model.namers or list_of(model, each)
        ]

    @property
    def set_aside(self) -> dict[str, object]:
        """The replies that do not count at present, as a case file holds them."""
        return written_answers(self.kb.model, self.idle_replies)

    @property
    def saved_case(self) -> dict[str, object]:
        """The answers with their `$case`, as `save` writes them."""
        return save_case(self._front, self.ended)

    @property
    def ended(self) -> Interview:
        """As it would stand after `done`."""
        return self._front.ending() if self.counted.inquiry.is_provisional else self.counted

    def answer(self, answer: object) -> None:
        """Answers the question. None is unknown. If the answer is refused, the question stays open."""
        if not (name := self.open_name):
            raise AbduceError(
                self.kb.language.say("there is no question to answer: the consultation is over")
            )
        reply = self._read(name, self.interview.inquiry.program.model.variables[name], answer)
        refuse_same_names(self.kb.model, {name: reply}, self.interview.inquiry.stated)
        transcript = self.transcript.with_reply(name, reply)
        if not self._begins_alike(transcript):
            self._adopt(self._judged(transcript, [name]))
            return
        self.interview.reply(self._vet(transcript) if self._vet else transcript, name)
        self._adopt(self.interview)

    def answer_page(self, answers: Mapping[str, object]) -> None:
        """Answers several questions of the page, in its order. One error has all the refusals as its parts.

        An answer that those before it have made needless is never refused, and is set aside.
        """
        variables = {lead.question: lead.chain[-1].method.variable for lead in self.page_leads}
        given = {find_question(self.kb.model, name)[0]: answer for name, answer in answers.items()}
        refuse(
            [
                AnswerError("it is not an open question of this page", each)
                for each in given.keys() - variables
            ]
        )
        form: dict[str, Answer | AnswerError | None] = {}
        for name in (each for each in variables if each in given):
            try:
                form[name] = self._read(name, variables[name], given[name])
            except AnswerError as error:
                form[name] = error
        self.submit(form)

    def submit(self, form: Mapping[str, Answer | AnswerError | None]) -> None:
        """Takes the replies to a page as they have been read, with an error for each that could not be."""
        errors = self._front.judged(form)
        for name, error in errors.items():
            error.name = name
        refuse(list(errors.values()))
        transcript = self.transcript
        for name, entry in form.items():
            if not isinstance(entry, AnswerError):
                transcript = transcript.with_reply(name, entry)
        interview, is_alike = self.interview, self._begins_alike(transcript)
        # Only what could yet be refused needs an interview of its own, which takes as long as all before it.
        is_safe = not (self.kb.model.requirements or self._sources or self._vet or interview.refusals)
        is_next = interview.open_name in form and form.keys().isdisjoint(interview.inquiry.stated)
        if is_alike and is_safe and is_next:
            interview.reply(transcript, interview.open_name)
        else:
            interview = self._judged(transcript, form, interview.checkpoint if is_alike else START)
        self._adopt(interview)

    def _begins_alike(self, transcript: Transcript) -> bool:
        """It does not if a list has moved answers that already count, or has closed a document."""
        return (transcript.volunteered, transcript.goals) == (
            self.transcript.volunteered,
            self.transcript.goals,
        )

    def _judged(
        self, transcript: Transcript, names: Collection[str], checked: Checkpoint = START
    ) -> Interview:
        """Played through, unless any of these replies is refused."""
        interview = self._played(transcript, checked)
        if not interview.transcript.replies.keys().isdisjoint(names):
            # A source that fails will do so again when the question is wanted.
            with suppress(SourceError):
                interview.advance()
            interview.passing_over().refuse(names)
        return interview

    def keep(self) -> None:
        """Answers the question as it was answered before."""
        if self.open_name not in self.transcript.replies:
            raise AbduceError("this question has not been answered before, so there is no reply to keep")
        self.answer(self.transcript.replies[self.open_name])

    def change(self, name: str, answer: object) -> None:
        """Changes one answer, or volunteers one, and keeps the others."""
        path, variable = find_question(self.kb.model, name)
        self.revise({path: self._read(path, variable, answer)})

    def change_all(self, changes: Mapping[str, object]) -> None:
        """Changes several answers at once, so that a `require` judges them together."""
        if answers := read_case(self.kb.model, changes, self.today):
            self.revise(answers)

    def revise(self, changes: Answers, put: str = "") -> None:
        """A change is a reply if its question has been put. `put` names one that a page has shown."""
        transcript = before = self.transcript
        put = self.open_name if self._is_put and not put else put
        if put in changes and put not in before.replies and put not in before.volunteered:
            transcript = before.with_reply(put, changes[put])
        counting: Answers = {}
        if self.kb.model.contexts:
            with suppress(SourceError):
                counting = self.counted.inquiry.answers
        refuse_unknown(self.kb.model, changes)
        refuse_same_names(self.kb.model, changes, counting)
        interview = self._judged(transcript.changed(changes, counting), changes)
        self._moves.append(_Move(tuple(changes), before))
        self._adopt(interview)

    def _read(self, path: str, variable: Variable, answer: object) -> Answer | None:
        try:
            today = None if variable.is_today else self.today
            return read_answer(variable, answer, self.kb.model.signed, today=today)
        except AnswerError as error:
            error.name = path
            raise

    @property
    def can_go_back(self) -> bool:
        return bool(self._moves or self._front.taken or self._volunteered_questions)

    @property
    def _volunteered_questions(self) -> list[str]:
        return [name for name in answered(self.interview.inquiry) if name in self.transcript.volunteered]

    def back(self) -> str | None:
        """Reopens the last question or undoes the last change, and names its variable. Or undoes `done`."""
        with suppress(SourceError):
            _ = self._front
        now, taken = self.transcript, self.interview.taken
        if self._moves:
            names, before = self._moves[-1]
            then = before.listed_as_in(now, names)
            since = [
                name
                for name in taken
                if name not in names
                and (name in then.reopened or then.replies.get(name, ()) != now.replies[name])
            ]
            if not (since and names):
                self._adopt(self._played(now.undone(names, before)))
                self._moves.pop()
                return names[-1] if names else None
            last = since[-1]
        elif taken:
            last = taken[-1]
        elif given := self._volunteered_questions:
            last = given[-1]
            now = now.as_replies([last], self.interview.inquiry.answers)
        else:
            raise AbduceError(self.kb.language.say("there is nothing to undo"))
        if (count := list_of(self.kb.model, last)) in taken and is_list(now.reply_to(count)):
            last = count
        self._adopt(self._reopening(now, last))
        return last

    def _reopening(self, transcript: Transcript, name: str) -> Interview:
        taken = self.interview.taken
        checked = Checkpoint(taken[: taken.index(name)]) if name in taken else START
        return self._played(transcript._replace(reopened=transcript.reopened | {name}), checked)

    def back_a_screen(self) -> str | None:
        """As `back`, but reopens all the questions that were put together with the last."""
        last = self.back()
        if not (last == self.open_name and (page := self.interview.page)):
            return last
        for name in reversed([each for each in self.interview.taken if not list_of(self.kb.model, each)]):
            earlier = self._reopening(self.transcript, name) if name in page.questions else None
            if not (earlier and last in (lead.question for lead in earlier.open_on(page))):
                break
            self._adopt(earlier)
        now, taken = self.transcript, self.interview.taken
        idle = now.replies.keys() & set(page.questions).difference(taken)
        self._adopt(self._played(now._replace(reopened=now.reopened | idle), Checkpoint(taken)))
        return self.open_name

    def open_document(self, name: str) -> None:
        """Makes a document one of the goals, so that what it still needs is asked."""
        goal = find_document(self.kb.model, name)
        self._pursue(tuple(dict.fromkeys([*self.transcript.goals, goal])))

    def close_documents(self) -> None:
        self._pursue(self._goals_without_documents)

    @property
    def _goals_without_documents(self) -> tuple[str, ...]:
        """Those that the consultation began with."""
        goals, opened = self.transcript.goals, self.kb.documents.keys() - self.kb.goals
        return tuple(goal for goal in goals if declared_name(goal) not in opened) or goals

    def _pursue(self, goals: tuple[str, ...]) -> None:
        self._moves = [_Move(names, before._replace(goals=goals)) for names, before in self._moves if names]
        self._adopt(self._played(self.transcript._replace(goals=goals)))

    def done(self) -> Outcome:
        """Asks no more. What is still open stays unknown."""
        has_failed = self._has_failed
        if not self._is_done and (has_failed or self.chain):
            self._moves.append(_Move((), self.transcript))
            self._adopt(self.interview)
            self._has_failed = has_failed
        return self.outcome

    def restart(self) -> None:
        """Forgets all the answers, and begins a case with today's date."""
        self._moves = []
        goals = self._goals_without_documents
        fresh = Transcript(self.transcript.programs, goals, self.quick, with_today(self.kb.model, {}), {})
        self._adopt(self._played(fresh))

    def resume(self, case: Mapping[str, object]) -> list[str]:
        """Takes the answers that fit from a saved case, and gives a message for each of the rest."""
        return list(map(self.kb.language.text_of, self.take_case(case)))

    def take_case(self, case: Mapping[str, object]) -> list[AnswerError]:
        opened, now = open_case(self.kb.programs, case, self.today), self.transcript
        lists = lists_of_names(self.kb.model, {**opened.replies, **opened.volunteered})
        now = now.relisted({count: lists[count] for count in lists.keys() & now.said.keys()})
        added, refusals = dict(opened.volunteered), [*opened.refusals, *opened.idle_refusals]
        while True:
            volunteered = {name: each for name, each in now.volunteered.items() if name not in opened.replies}
            volunteered |= added
            replies = {name: each for name, each in now.replies.items() if name not in added}
            transcript = now._replace(
                volunteered=volunteered,
                replies=replies | dict(opened.replies),
                reopened=opened.reopened,
                removed={**now.removed, **opened.removed},
            )
            try:
                interview = self._played(transcript, opened.checked(transcript))
            except AnswerError as error:
                if error.name not in added:
                    refuse([*refusals, error] if refusals and type(error) is AnswerError else [])
                    raise
                del added[error.name]
                refusals.append(error.refusals[0])
            else:
                self._moves = [move._replace(before=transcript) for move in self._moves if not move.names]
                self._adopt(interview)
                return refusals

    def reload(self, kb: RuleBase | None = None) -> list[str]:
        """Reads the file again, or changes to `kb`. Gives a message for each answer that no longer fits.

        If the file does not load, this raises the error and changes nothing.
        """
        kb, old = kb or self.kb.read_again(), self.transcript
        goals = kb.chosen_goals(None if old.goals == self.kb.goals else old.goals)
        empty = Transcript(kb.programs, goals, self.quick, with_today(kb.model, {}), {})
        fresh = Consultation(kb, empty, self._sources)
        with suppress(SourceError):
            _ = self._front
        refusals = fresh.resume(
            save_case(self.interview, self.counted, with_sourced=False, with_results=False)
        )
        self.kb, self._moves = kb, []
        self._adopt(fresh.interview)
        return refusals

    def why(self, level: int | None = None) -> "Explanation":
        """Why the question is asked. Each call goes one step nearer the goal, unless a level is given."""
        from abduce.explain.why import why

        if not self.chain:
            raise AbduceError("no question is open. `outcome.why()` explains the results")
        self._whys += level is None
        level = self._whys - 1 if level is None else level
        return displayable(why(self.chain_bounds, self.chain, level), self.kb.language)

    def how(self, subject: str | None = None) -> "Explanation":
        return self.outcome.how(subject)

    def why_not(self, subject: str) -> "Explanation":
        return self.outcome.why_not(subject)

    def what_if(self, changes: Mapping[str, object]) -> Outcome:
        return self.outcome.what_if(changes)

    def what_would_make(self, subject: str, budget: int | None = None) -> "Suggestions":
        return self.outcome.what_would_make(subject, budget)

    def rule(self, name: str) -> "Explanation":
        return self.kb.rule(name)

    def show(self, name: str) -> "Explanation":
        return self.outcome.show(name)

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Writes the answers as a case file that only its owner can read."""
        text = json.dumps(self.saved_case, indent=2, ensure_ascii=False) + "\n"
        write_text(path, text, overwrite, private=True, inputs=self.kb.files)

    def report(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Writes the outcome as an HTML page that only its owner can read."""
        write_text(path, self.outcome.to_html(), overwrite, private=True, inputs=self.kb.files)

    def as_test(self, name: str = "a consultation") -> str:
        """A `test` block that gives these answers and expects these results."""
        from abduce.explain.as_test import as_test

        return as_test(self.ended.inquiry, name)
