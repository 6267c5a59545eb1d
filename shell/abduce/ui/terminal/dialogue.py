"""The loop of a consultation in a terminal: read a line, and draw what comes of it."""

import os
import sys
from collections.abc import Callable
from typing import Protocol, assert_never

from abduce.api.consultation import Consultation
from abduce.api.conversation import Conversation, Request
from abduce.api.files import refuse_input
from abduce.engine.gc_pause import collection_paused
from abduce.errors import AbduceError
from abduce.ui.terminal.drawing import draw
from abduce.ui.terminal.screen import Screen
from abduce.views.messages import MessageView, caution, error_view
from abduce.views.questions import Question, answered
from abduce.views.results import ResultsView
from abduce.views.view import View
from abduce.wording.language import Language
from abduce.wording.names import fold, sentences


class Keyboard(Protocol):
    def read(self, question: Question | None, prompt: str = "> ") -> str:
        """Raises EOFError when there is no more."""


class Pipe:
    """Reads lines as they are, and echoes them so that the output reads as a dialogue."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen

    def read(self, question: Question | None, prompt: str = "> ") -> str:
        self.screen.file.flush()
        line = sys.stdin.readline()
        if not line:
            raise EOFError
        line = line.strip().removeprefix("\ufeff")
        if not sys.stdin.isatty():
            self.screen.line(line, lead=prompt)
        return line


class Dialogue:
    def __init__(self, consultation: Consultation, screen: Screen) -> None:
        self.consultation = consultation
        self.conversation = Conversation(consultation)
        self.screen = screen
        self.is_interactive = sys.stdin.isatty() and screen.is_terminal
        self.is_over = False
        self.keyboard: Keyboard = Pipe(screen)
        if self.is_interactive:
            with collection_paused():
                from abduce.ui.terminal.keyboard import Terminal

            self.keyboard = Terminal(consultation, screen)

    @property
    def language(self) -> Language:
        return self.conversation.language

    def run(self) -> None:
        self._draw(*self.conversation.welcome())
        while not self.is_over:
            self._draw_news()
            try:
                for reply in self.conversation.take(self.keyboard.read(self.conversation.question)):
                    if isinstance(reply, Request):
                        self._serve(reply)
                    else:
                        self._draw(reply)
            except AbduceError as error:
                self._draw(error_view(error, self.language))
            except KeyboardInterrupt:
                if not self.is_interactive:
                    raise
                self.conversation.interrupt()
            except EOFError:
                self.is_over = True
                self.consultation.done()
                self._draw_news()

    def _draw(self, *views: View) -> None:
        for view in views:
            draw(self.screen, view, self.language)

    def _draw_news(self) -> None:
        if (view := self.conversation.news()) is None:
            return
        self.screen.line()
        self._draw(view)
        if isinstance(view, ResultsView) and self.is_interactive and not self.is_over:
            self.screen.line()
            hint = self.language.say("Try why, how, change, what if, help or quit.")
            if view.offered and not view.is_documents_alone:
                hint = sentences(self.language.say("To write a document, type document."), hint)
            self._draw(MessageView(hint, "aside"))

    def _serve(self, request: Request) -> None:
        path, say = os.path.expanduser(request.path), self.language.say
        match request.action:
            case "save":
                self._write(self.consultation.save, path, say("Wrote the answers to {path}.", path=path))
            case "report":
                self._write(self.consultation.report, path, say("Wrote the report to {path}.", path=path))
            case "reload":
                self._reload()
            case "quit":
                self.is_over = True
            case _:
                assert_never(request.action)

    def _write(self, write: Callable[[str, bool], None], path: str, success: str) -> None:
        refuse_input(path, self.consultation.kb.files)
        if os.path.lexists(path) and not os.path.isdir(path) and not self._may_replace(path):
            self.screen.line(self.language.say("Nothing was written."))
            return
        write(path, True)
        self.screen.line(success)

    def _may_replace(self, path: str) -> bool:
        language = self.language
        text = language.say("{path} exists. Replace it?", path=path)
        if os.path.islink(path):
            target = os.path.realpath(path)
            text = language.say("{path} is a link to {target}. Replace that file?", path=path, target=target)
        self.screen.line((text, "yellow"), (f" ({language.word('hint', 'yes/no')})", "dim"))
        return fold(self.keyboard.read(None)) in map(fold, language.spellings("replace a file", "yes, y"))

    def _reload(self) -> None:
        try:
            refusals = self.consultation.reload()
        except AbduceError as error:
            self._draw(error_view(error, self.language))
            self.screen.line(self.language.say("The consultation goes on with the rules as they were."))
            return
        language, kept = self.language, len(answered(self.consultation.outcome.inquiry))
        self.screen.line(
            language.plural(
                "Read the file again, and kept {count} answer.",
                "Read the file again, and kept {count} answers.",
                kept,
            )
        )
        self._draw(*(caution(language.word("notice", "Dropped"), refusal, language) for refusal in refusals))
