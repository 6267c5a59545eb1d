"""Every error that a user can cause."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

_EXCERPT_WIDTH = 100


class AbduceError(Exception):
    """The root of all errors that a file, an answer or a call can cause."""


class AnswerError(AbduceError):
    """An answer that cannot be understood, or could mean two things."""

    def __init__(self, message: object, name: str | None = None, parts: Iterable["AnswerError"] = ()) -> None:
        super().__init__(message)
        self._parts = tuple(parts)
        # The variable whose answer was refused. Of several, it is the first.
        self.name: str | None = self._parts[0].name if self._parts else name

    @property
    def refusals(self) -> tuple["AnswerError", ...]:
        """An error for each answer that was refused."""
        return self._parts or (self,)


def refuse(refusals: Sequence[AnswerError]) -> None:
    """Raises one error for them all, if there are any."""
    if refusals:
        raise AnswerError("\n".join(dict.fromkeys(map(str, refusals))), parts=refusals)


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong at one place in a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    length: int
    source_line: str
    message: str
    hint: str = ""

    @property
    def headline(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.message}"

    @property
    def excerpt(self) -> tuple[str, str]:
        """The line, cut down if it is long, and the carets to print under it."""
        start = max(0, self.column - _EXCERPT_WIDTH + 20)
        line = self.source_line[start : start + _EXCERPT_WIDTH].replace("\t", " ")
        offset = self.column - 1 - start
        carets = "^" * max(1, text_width(line[offset : offset + self.length]))
        return line, " " * text_width(line[:offset]) + carets

    def __str__(self) -> str:
        details = [*self.excerpt, *self.hint.splitlines()]
        return printable("\n    ".join([self.headline, *details]))


class LoadError(AbduceError):
    """A knowledge base that does not load, with all that was found wrong in it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.problems))


# Control characters drive a terminal, and bidirectional overrides reorder what it shows.
_UNPRINTABLE = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"
) | {ord("\n"): "\n", ord("\t"): " "}


def printable(text: str) -> str:
    """Users' text, made safe to send to a terminal."""
    return text.translate(_UNPRINTABLE)


def text_width(text: str) -> int:
    """In the columns of a terminal."""
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


@contextmanager
def importing(library: str, extra: str) -> Iterator[None]:
    """For a library that only an extra installs. Tells one that is not installed from one that is broken."""
    try:
        yield
    except ImportError as error:
        if isinstance(error, ModuleNotFoundError) and error.name == library:
            raise AbduceError(
                f'this needs {library}, from the extra `{extra}`: run `pip install ".[{extra}]"` in a clone'
            ) from None
        raise AbduceError(f"{library} is installed, but cannot be imported: {error}") from None
