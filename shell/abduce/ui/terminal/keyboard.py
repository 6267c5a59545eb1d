"""The prompt on a real terminal: completion, history and the toolbar."""

import re
from collections.abc import Iterable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.output import create_output
from prompt_toolkit.styles import Style

from abduce.api.commands import commands_in, find_command
from abduce.api.consultation import Consultation
from abduce.cases.answers import find_variable
from abduce.errors import AbduceError, printable
from abduce.model.variables import Variable
from abduce.ui.terminal.screen import Screen
from abduce.views.progress import progress_view
from abduce.views.questions import Question
from abduce.views.search import answers_fitting
from abduce.wording.names import fold

_MOST_COMPLETIONS = 300


class Terminal:
    def __init__(self, consultation: Consultation, screen: Screen) -> None:
        self.consultation = consultation
        self.screen = screen
        self.completer = _Completer(consultation)
        self.session: PromptSession[str] = PromptSession(
            # Answers can be personal, so none is kept beyond the consultation.
            history=InMemoryHistory(),
            completer=self.completer,
            complete_while_typing=False,
            reserve_space_for_menu=4,
            output=create_output(screen.file),
            style=Style.from_dict({"prompt": "bold"}),
        )

    def read(self, question: Question | None, prompt: str = "> ") -> str:
        self.completer.question = question
        self.session.complete_while_typing = bool(question and question.is_long_list)
        self.session.bottom_toolbar = toolbar(self.consultation, self.screen.width)
        return self.session.prompt(prompt)


def toolbar(consultation: Consultation, width: int) -> str:
    """The goal being pursued, and under it the leading hypotheses so far."""
    language = consultation.kb.language
    if consultation.chain:
        progress = progress_view(
            consultation.chain_bounds.case, consultation.chain[0].method.variable, language
        )
        leaders = ", ".join(progress.leaders)
        rows = [
            language.say("Finding out: {goal}", goal=progress.pursued),
            language.say("So far: {leaders}", leaders=leaders)
            if leaders
            else language.say("So far: nothing"),
        ]
    else:
        rows = [language.say("Finished. Type help for the commands, or quit.")]
    rows = [printable(f" {row}").replace("\n", " ") for row in rows]
    return "\n".join(row if len(row) < width else f"{row[: width - 2]}…" for row in rows)


class _Completer(Completer):
    def __init__(self, consultation: Consultation) -> None:
        self.consultation = consultation
        self.question: Question | None = None

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text, language = document.text_before_cursor.lstrip(), self.consultation.kb.language
        if self.question and not text.startswith(":"):
            variable = self.question.variable
            typed = re.split(variable.type.separators, text)[-1].lstrip()
            yield from _search(typed, variable)
            if not complete_event.completion_requested:
                return
        for command in commands_in(language):
            if command.name.startswith(typed := text.removeprefix(":").lower()) and (
                typed or not self.question
            ):
                yield Completion(command.name, -len(typed), display_meta=command.summary)
        found = find_command(text, language)
        if not found or not found[0].argument or not (found[1] or text.endswith(" ")):
            return
        kind, argument = found[0].argument.names, text[len(text.rstrip()) - len(found[1]) :].lstrip()
        if kind == "file":
            yield from PathCompleter(expanduser=True).get_completions(Document(argument), complete_event)
        elif kind == "rule":
            yield from _matching(
                argument,
                [rule.name for rule in self.consultation.kb.model.rules if rule.name and not rule.row],
            )
        elif kind in ("variable", "question"):
            yield from self._variables(argument, only_askable=kind == "question")

    def _variables(self, argument: str, only_askable: bool) -> Iterator[Completion]:
        if claim := re.search(r"([^\s,=]+)(?:\s*=\s*|\sis\s+(?:not\s+)?)([^\s=]*)$", argument):
            try:
                variable = find_variable(self.consultation.kb.model, claim[1], any_instance=True)[1]
            except AbduceError:
                return
            yield from _search(claim[2], variable)
            return
        variables = self.consultation.bounds.model.variables.values()
        typed = re.split(r"[\s,]", argument)[-1]
        offered = (each for each in variables if not each.anonymous and (each.askable or not only_askable))
        fitting = [each for each in offered if fold(each.name).startswith(fold(typed))]
        for each in fitting[:_MOST_COMPLETIONS]:
            yield Completion(printable(each.name), -len(typed), display_meta=printable(each.label))


def _search(typed: str, variable: Variable) -> list[Completion]:
    fitting = answers_fitting(typed, variable)[:_MOST_COMPLETIONS]
    return [Completion(printable(label), -len(typed)) for label in fitting]


def _matching(typed: str, words: Iterable[str]) -> list[Completion]:
    fitting = [word for word in dict.fromkeys(words) if fold(word).startswith(fold(typed))]
    return [Completion(printable(word), -len(typed)) for word in fitting[:_MOST_COMPLETIONS]]
