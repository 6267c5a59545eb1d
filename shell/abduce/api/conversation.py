"""Turns each line that is typed in a consultation into views. It does no input or output."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, TypeAlias, assert_never

from abduce.api.commands import Action, any_phrase, command_suggestion, command_words, find_command, help_view
from abduce.api.consultation import Consultation
from abduce.api.guesses import answer_within
from abduce.api.naming import question_meant, questions_labelled
from abduce.cases.answers import find_document
from abduce.engine.asking.chainer import Link
from abduce.engine.case import Case
from abduce.errors import AbduceError, AnswerError
from abduce.explain.describe import find_rules
from abduce.explain.plain import PlainPhrases
from abduce.explain.tree import Explanation
from abduce.model.answers import read_answer
from abduce.model.domains import Answer
from abduce.model.instances import declared_name
from abduce.model.model import Page
from abduce.model.reading import Unreadable
from abduce.model.variables import Variable
from abduce.views.comparison import comparison_view
from abduce.views.joint import joint_view
from abduce.views.labels import question_topics
from abduce.views.messages import MessageView, error_view
from abduce.views.questions import (
    Question,
    QuestionView,
    answered,
    answers_view,
    judged_on,
    page_heading,
    question_help,
    question_view,
    shown_answer,
    what_to_answer,
)
from abduce.views.results import ResultsView, assumed, results_view
from abduce.views.search import answers_fitting
from abduce.views.view import RulesView, SourceView, View
from abduce.wording.language import Language
from abduce.wording.names import capitalised, fold, sentences

_MOST_QUOTED = 60
_MOST_OFFERED = 6


class Request(NamedTuple):
    """A command that needs files or the process, and so is left to the caller."""

    action: Literal["save", "report", "reload", "quit"]
    path: str = ""


Reply: TypeAlias = View | Request


class Conversation:
    def __init__(self, consultation: Consultation) -> None:
        self.consultation = consultation
        # After `change X`, the next line is its new answer.
        self._changing: Question | None = None
        # What an empty line would agree to.
        self._offer: Callable[[], Iterable[Reply]] | None = None
        self._shown_chain: list[Link] | None = None
        self._shown_alerts: list[str] = []
        self._shown_page: Page | None = None
        # The document that is to be shown, in place of the results, once its questions are answered.
        self._document = ""
        # How often `why` has been asked of each subject, since the answers last changed.
        self._whys = Counter[str]()
        self._replies: list[Reply] = []

    @property
    def language(self) -> Language:
        return self.consultation.kb.language

    @property
    def question(self) -> Question | None:
        """What the next line would answer."""
        return self._changing or self.consultation.question

    def welcome(self) -> list[MessageView]:
        kb = self.consultation.kb
        hint = self.language.say("At any question you can type why, unknown, back or help.")
        messages = [
            MessageView(kb.title, "heading"),
            MessageView(kb.introduction, is_markdown=True),
            MessageView(hint, "aside"),
            MessageView(self._other_day()),
        ]
        return [message for message in messages if message.text]

    def _other_day(self) -> str:
        language, day = self.language, self.consultation.today
        if not (remark := judged_on(day, language)):
            return ""
        return sentences(remark, language.say("To move it to today, type: change today = today"))

    def news(self) -> QuestionView | ResultsView | None:
        """The next question or the results, unless the answers are as they were at the last call."""
        # Each change of the answers makes a new chain.
        if self.consultation.chain is self._shown_chain:
            return None
        self._shown_chain, question = self.consultation.chain, self.consultation.question
        self._whys.clear()
        bulletins = self._bulletins()
        shown, self._shown_page = self._shown_page, self.consultation.interview.page if question else None
        if not question:
            document, self._document = self._document, ""
            return self._results(document)
        view = question_view(question, self.language)._replace(bulletins=bulletins)
        if page := self._shown_page:
            heading = (
                page_heading(page, self.consultation.interview.inquiry.idle_case) if page != shown else ()
            )
            view = view._replace(heading=heading, is_on_page=True)
        transcript = self.consultation.transcript
        if question.name not in transcript.replies:
            return view
        reply = shown_answer(question.variable, transcript.reply_to(question.name), self.language)
        if refusal := self.consultation.refusal:
            said = self.language.say("You answered: {answer}", answer=reply)
            return view._replace(notes=(MessageView(said, "aside"), MessageView(refusal, "alert")))
        said = self.language.say("You answered: {answer}. Press Enter to keep that.", answer=reply)
        return view._replace(notes=(MessageView(said, "aside"),))

    def _bulletins(self) -> tuple[MessageView, ...]:
        shown, self._shown_alerts = self._shown_alerts, self.consultation.alerts
        gone = [each for each in shown if each not in self._shown_alerts]
        return (
            *(
                MessageView(
                    self.language.say("This no longer follows from the answers: {alert}", alert=each),
                    is_markdown=True,
                )
                for each in gone
            ),
            *(
                MessageView(each, "alert", is_markdown=True)
                for each in self._shown_alerts
                if each not in shown
            ),
        )

    def take(self, line: str) -> list[Reply]:
        """Takes an answer or a command. One that is refused gives an `ErrorView`."""
        self._replies, changing = [], self._changing
        offer, self._offer = self._offer, None
        try:
            if offer and not line.strip():
                self._reply(*offer())
            elif changing:
                self._take_change(changing, line.strip())
            else:
                self._take(line, self.consultation.question)
        except AbduceError as error:
            self._reply(error_view(error, self.language))
            if changing:
                self._aside(self.language.say("An empty line leaves it as it was."))
        return self._replies

    def interrupt(self) -> None:
        """Gives up a change that has been begun."""
        self._changing = self._offer = None

    def _offered(self, words: str, act: Callable[[], Iterable[Reply]]) -> MessageView:
        self._offer = act
        return MessageView(self.language.say("{guess}? Enter to agree", guess=capitalised(words)))

    def _answer_with(self, value: str) -> Iterable[Reply]:
        self.consultation.answer(f'"{value}"')
        return ()

    def _supposing(self, argument: str) -> Iterator[Reply]:
        consultation, language = self.consultation, self.language
        if not argument:
            yield (answers := answers_view(consultation.outcome.inquiry, language))
            hint = language.say("Type what if, its number and another answer, as in: what if 1 = no")
            yield from [MessageView(hint, "aside")] if answers.rows else ()
            return
        try:
            yield from self._compared(self._assignments(argument))
        except AbduceError:
            questions = (each for each in consultation.outcome.case.model.variables.values() if each.askable)
            if "=" in argument or not (guess := answer_within(argument, questions, with_names=True)):
                raise
            variable, value = guess
            answer = self._read(variable, value if variable.type.is_condition else f'"{value}"')
            claim = PlainPhrases(consultation.outcome.case.model).claim(variable.name, [value])
            words = language.say("what if {claim}", claim=claim)
            yield self._offered(words, partial(self._compared, {variable.name: answer}))

    def _compared(self, changes: Mapping[str, object]) -> list[Reply]:
        then = self.consultation.what_if(changes)
        return [comparison_view(self.consultation.outcome, then, self.language)]

    def _to_file(self, action: Literal["save", "report"], path: str) -> Reply:
        suffix = ".json" if action == "save" else ".html"
        if path:
            is_bare = not os.path.splitext(path)[1] and not os.path.exists(os.path.expanduser(path))
            return Request(action, path + suffix * is_bare)
        request = Request(action, self.consultation.kb.model.name + suffix)
        return self._offered(self.language.say("write it to {path}", path=request.path), lambda: [request])

    def _most_probable(self, argument: str) -> Iterator[Reply]:
        from abduce.calculi.explanations.elimination import working_of

        outcome = self.consultation.outcome
        values, probability = outcome.most_probable(self._names(argument) or None)
        yield joint_view(outcome.case.model, values, probability)
        if steps := working_of(outcome.case, values):
            yield Explanation(*steps)

    def _reply(self, *replies: Reply) -> None:
        self._replies += replies

    def _aside(self, text: str) -> None:
        self._reply(MessageView(text, "aside"))

    def _results(self, document: str = "") -> ResultsView:
        outcome = self.consultation.outcome
        is_written = document and document in {*outcome.documents, *map(declared_name, outcome.documents)}
        return results_view(outcome.document(document) if is_written else outcome, self.language)

    def _open_document(self, typed: str) -> None:
        model, offered, say = (
            self.consultation.kb.model,
            self.consultation.outcome.documents,
            self.language.say,
        )
        if not (typed or offered):
            raise AbduceError(say("No document goes with these answers."))
        if not typed and len(names := dict.fromkeys(map(declared_name, offered))) > 1:
            raise AbduceError(say("Which do you mean: {choices}?", choices=self.language.one_of(list(names))))
        self._document = find_document(model, typed or declared_name(next(iter(offered))))
        self.consultation.open_document(self._document)
        if not self.consultation.chain and not self._results(self._document).is_documents_alone:
            self._aside(say("That document does not go with these answers."))

    def _take(self, line: str, question: Question | None) -> None:
        language = self.language
        if not line.strip():
            if question and question.name in self.consultation.transcript.replies:
                self.consultation.keep()
            elif question:
                self._aside(what_to_answer(question))
            return
        found = find_command(line, language)
        if found and not (question and self._is_answer(question.variable, line, found[1])):
            command, argument = found
            if not command.takes(argument):
                raise self._misuse(command.usage)
            self._reply(*self._run(command.action, argument))
        elif question and not line.lstrip().startswith(":"):
            try:
                answer = self._understand(question.variable, line)
            except AnswerError as error:
                is_unread = isinstance(error, Unreadable) and not error.is_complete
                if is_unread and (guess := answer_within(line, [question.variable])):
                    label = question.variable.label_of(guess[1])
                    self._reply(self._offered(label, partial(self._answer_with, guess[1])))
                    return
                raise AnswerError(capitalised(self._refusal(error, question, line))) from None
            try:
                self.consultation.answer(answer)
            except AnswerError as error:
                # It was understood, so a `require` refuses it. The fault may lie in another answer.
                self._reply(error_view(error, language))
                if answered(self.consultation.outcome.inquiry) and not isinstance(error, Unreadable):
                    self._aside(language.say("If an earlier answer was wrong, type change."))
                return
            if found and (question.variable.type.is_text or question.variable.named_by):
                self._aside(
                    language.say(
                        "That is taken as your answer. To give a command, start with a colon, as in :back."
                    )
                )
        else:
            refusal = language.say("`{line}` is not a command.", line=line.strip()[:_MOST_QUOTED])
            hint = command_suggestion(line, language) or language.say("Type help for the list.")
            raise AbduceError(sentences(refusal, hint))

    def _refusal(self, error: AnswerError, question: Question, line: str) -> str:
        language = self.language
        if not (question.is_long_list and isinstance(error, Unreadable)):
            return sentences(language.text_of(error), command_suggestion(line, language, at_question=True))
        # The start of a long list is of no use, but what fits the line may be.
        if fitting := language.one_of(answers_fitting(line, question.variable), _MOST_OFFERED):
            return sentences(error.reason, language.say("These are like it: {values}.", values=fitting))
        return sentences(error.reason, language.say("Type ? for the list."))

    def _misuse(self, usage: str) -> AbduceError:
        return AbduceError(self.language.say("Write it as: {usage}", usage=usage))

    def _run(self, action: Action, argument: str) -> Iterator[Reply]:
        consultation, language = self.consultation, self.language
        question = consultation.question
        match action:
            case "why" if question and not argument:
                yield consultation.why()
            case "why":
                # The results have been shown with their first reasons.
                outcome, level = consultation.outcome, self._whys[fold(argument)]
                is_opened = not argument and any(line.remark for line in outcome.why().lines())
                yield outcome.why(argument or None, level + is_opened)
                self._whys[fold(argument)] += 1
            case "how":
                yield consultation.how(argument or None)
            case "why not":
                yield consultation.why_not(argument)
            case "what if":
                yield from self._supposing(argument)
            case "what would make":
                yield consultation.what_would_make(argument)
            case "back":
                case = consultation.outcome.case
                if name := consultation.back():
                    topic = _topic_of(case, name)
                    self._aside(language.say("Took back the answer about {topic}.", topic=topic))
            case "change" if not argument:
                yield (answers := answers_view(consultation.outcome.inquiry, language))
                if answers.rows:
                    yield MessageView(language.say("Type change and its number, as in: change 1"), "aside")
            case "change":
                yield from self._change(argument)
            case "answers":
                yield answers_view(consultation.outcome.inquiry, language)
            case "assumptions":
                listed = assumed(self._results().assumptions, language)
                yield listed[0] if listed else MessageView(language.say("Nothing is assumed."))
            case "rule":
                rules = find_rules(consultation.kb.model, argument)
                yield RulesView(consultation.rule(argument), [rule.place for rule in rules])
            case "show":
                yield consultation.show(argument)
            case "find":
                yield results_view(consultation.outcome.about(argument), language)
            case "most probable":
                yield from self._most_probable(argument)
            case "independent":
                yield self._independence(argument)
            case "save test":
                title = argument.strip('"')
                yield SourceView(consultation.as_test(title) if title else consultation.as_test())
            case "document":
                self._open_document(argument)
            case "done" if question:
                consultation.done()
                for name, refusal in consultation.counted.refusals.items():
                    yield self._not_counted(name, language.text_of(refusal))
            case "done":
                yield self._results()
            case "restart":
                consultation.restart()
            case "?" if question:
                yield from question_help(question, language)
            case "?" | "help":
                yield help_view(consultation.kb.model)
            case "save" | "report":
                yield self._to_file(action, argument.strip("\"'"))
            case "reload" | "quit":
                yield Request(action)
            case _:
                assert_never(action)

    def _is_answer(self, variable: Variable, line: str, argument: str) -> bool:
        """A declared value wins over a command of the same spelling, as does text that starts like one."""
        if line.lstrip().startswith(":"):
            return False
        if variable.type.is_text or variable.named_by:
            return bool(argument)
        try:
            self._read(variable, line)
        except AnswerError:
            return False
        return True

    def _read(self, variable: Variable, typed: str) -> Answer | None:
        signed = self.consultation.kb.model.signed
        return read_answer(
            variable,
            typed,
            signed,
            at_prompt=True,
            commands=command_words(self.language),
            today=None if variable.is_today else self.consultation.today,
        )

    def _understand(self, variable: Variable, typed: str) -> Answer | None:
        """Reads what was typed, and says how it was understood unless that is plain."""
        answer = self._read(variable, typed)
        understood = shown_answer(variable, answer, self.language)
        if fold(typed) != fold(understood.replace('"', "")):
            self._reply(MessageView(understood, "echo"))
        return answer

    def _question_named(self, name: str) -> tuple[str, Variable]:
        return question_meant(self.consultation.outcome.inquiry, name)

    @property
    def _and(self) -> str:
        return _between_words(self.language.spellings("between names or changes", "and"))

    @property
    def _equals(self) -> str:
        return "=|" + _between_words(self.language.spellings("what if X is V", "is"))

    def _assignments(self, text: str) -> dict[str, Answer | None]:
        changes: dict[str, Answer | None] = {}
        # The last `and` or comma before an `=` starts the next change.
        joint = rf"(?:{self._and}|[,;])"
        for assignment in re.split(rf"{joint}(?=(?:(?!{joint})[^=])+=)", text):
            name, *answer = re.split("=" if "=" in assignment else self._equals, assignment, maxsplit=1)
            if not answer or not answer[0].strip():
                raise self._misuse(self.language.word("argument", "NAME = ANSWER"))
            path, variable = self._question_named(name.strip())
            understood = self._understand(variable, answer[0].strip())
            if changes.setdefault(path, understood) != understood:
                raise AbduceError(self.language.say("{name} is answered twice, in different ways", name=path))
        return changes

    def _change(self, argument: str) -> Iterator[QuestionView]:
        to = _between_words(self.language.spellings("change X to V", "to"))
        is_label = questions_labelled(self.consultation.outcome.inquiry, argument)
        if not is_label and re.search(f"{self._equals}|{to}", argument):
            changes = argument if "=" in argument else re.sub(to, "=", argument, count=1)
            self.consultation.change_all(answers := self._assignments(changes))
            self._mention_idle(answers)
            return
        path, variable = self._question_named(argument)
        present = self.consultation.outcome.case.model.variables.get(path)
        question = (
            self.consultation.question_about(present)
            if present
            else Question.about(variable, self.consultation.kb.model)
        )
        self._changing = replace(question, name=path)
        yield question_view(self._changing, self.language)

    def _take_change(self, question: Question, typed: str) -> None:
        if typed:
            self.consultation.change(question.name, self._understand(question.variable, typed))
            self._mention_idle([question.name])
        else:
            self._aside(self.language.say("Nothing was changed."))
        self._changing = None

    def _mention_idle(self, changed: Iterable[str]) -> None:
        idle = self.consultation.idle_replies
        reason = self.language.say("The other answers do not lead to that question.")
        self._reply(*(self._not_counted(name, reason) for name in changed if name in idle))

    def _not_counted(self, name: str, reason: str) -> MessageView:
        topic = _topic_of(self.consultation.outcome.case, name)
        text = self.language.say("The answer about {topic} does not count at present.", topic=topic)
        return MessageView(sentences(text, reason))

    def _names(self, text: str) -> list[str]:
        return re.findall(r"[^\s,]+", re.sub(self._and, ",", text))

    def _independence(self, argument: str) -> View:
        before_known = _between_words(self.language.spellings("independent X, Y given Z", "given"))
        pair, known = map(self._names, [*re.split(before_known, argument, maxsplit=1), ""][:2])
        if len(pair) != 2:
            raise self._misuse(self.language.word("argument", "independent A, B given C"))
        return self.consultation.outcome.independent(pair[0], pair[1], known)


def _topic_of(case: Case, name: str) -> str:
    return question_topics(case, [name])[0] if name in case.model.variables else name


def _between_words(spellings: tuple[str, ...]) -> str:
    return rf"\s{any_phrase(spellings)}\s"
