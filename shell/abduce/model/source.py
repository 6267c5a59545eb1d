"""The text of a file, and places in it."""

import os
import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import NamedTuple

from abduce.errors import AbduceError, Problem

# About four times a knowledge base of 100,000 rules.
MAX_CHARACTERS = 32_000_000


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    text: str
    # Absolute, so that it outlasts a change of folder. Empty if the text came from no file.
    path: str = ""
    # For the file that was loaded, all the others that were read with it.
    included: list["Source"] = field(default_factory=list, repr=False)
    # Also for that file: where each path in an `include` or a `decide` led, through any links.
    links: dict[str, str] = field(default_factory=dict, repr=False)
    # If the text only shows a sheet, a line for each row, this is its workbook.
    workbook: bytes = field(default=b"", repr=False)
    disk: "Disk" = field(default_factory=lambda: DISK, repr=False)

    @classmethod
    def of(cls, text: str, name: str, path: str = "") -> "Source":
        if len(text) > MAX_CHARACTERS:
            raise AbduceError(f"{name} is too large: the limit is {MAX_CHARACTERS:,} characters")
        return cls(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), path)

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Source":
        try:
            with open(path, encoding="utf-8") as file:
                return cls.of(file.read(MAX_CHARACTERS + 1), str(path), os.path.realpath(path))
        except UnicodeDecodeError:
            raise AbduceError(f"{path} is not UTF-8 text: save it with the encoding UTF-8") from None
        except (OSError, ValueError) as error:
            raise AbduceError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None

    @cached_property
    def revision(self) -> str:
        """A short hash of this text and those included. Where they are kept makes no difference."""
        from hashlib import sha256

        texts = (source.text.encode(errors="surrogatepass") for source in (self, *self.included))
        return sha256(b"".join(sha256(text).digest() for text in texts)).hexdigest()[:12]

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Disk:
    """Where the other files of a knowledge base are read from."""

    def real_path(self, path: str) -> str:
        return os.path.realpath(path)

    def source(self, path: str) -> Source:
        return Source.read(path)

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder or "."))
        except OSError:
            return []

    def workbook(self, path: str) -> bytes:
        try:
            with open(path, "rb") as file:
                content = file.read(MAX_CHARACTERS + 1)
        except OSError as error:
            raise AbduceError(f"cannot read {path}: {error.strerror}") from None
        if len(content) > MAX_CHARACTERS:
            raise AbduceError(f"{path} is too large: the limit is {MAX_CHARACTERS:,} bytes")
        return content


DISK: Disk = Disk()


class Archive(Disk):
    """The files as they were read once, for a knowledge base that has been pickled."""

    def __init__(self, links: Mapping[str, str], contents: Mapping[str, str | bytes]) -> None:
        self._links, self._contents = links, contents

    def real_path(self, path: str) -> str:
        return self._links.get(path, path)

    def source(self, path: str) -> Source:
        return Source(path, str(self._contents[self.real_path(path)]), self.real_path(path))

    def names_in(self, folder: str) -> list[str]:
        return sorted(os.path.basename(each) for each in self._contents if os.path.dirname(each) == folder)

    def workbook(self, path: str) -> bytes:
        content = self._contents[self.real_path(path)]
        assert isinstance(content, bytes)
        return content


class Place(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    def problem(self, message: str, hint: str = "") -> Problem:
        text = self.source.text
        line_end = text.find("\n", self.start)
        source_line = text[self.start - self.column + 1 : line_end if line_end >= 0 else None]
        length = self.end - self.start
        return Problem(self.source.name, self.line, self.column, length, source_line, message, hint)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"

    def __repr__(self) -> str:
        return f"<{self}>"
