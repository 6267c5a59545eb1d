"""Reviews a file for its author. `--author` follows the files, and keeps the last rules that loaded."""

import glob
import os
import threading
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from abduce.api.files import FilePath
from abduce.api.knowledge_base import KnowledgeBase
from abduce.api.rule_base import programs_for
from abduce.errors import AbduceError, LoadError, Problem
from abduce.model.source import Source
from abduce.web.service import Service


class Remark(NamedTuple):
    # error, warning, note or failure
    severity: str
    place: str
    message: str
    excerpt: str = ""
    hint: str = ""
    # In the first file. 0 if it is about another.
    line: int = 0


class Review(NamedTuple):
    # Changes whenever a file does.
    stamp: str
    # Where the knowledge base is served.
    name: str
    is_loaded: bool
    remarks: list[Remark]
    tests: int = 0
    passed: int = 0


class Draft:
    def __init__(self, path: Path, language: str | None = None) -> None:
        self.name, self._path, self._language = path.stem, path.absolute(), language
        # None until the file has loaded once.
        self.service: Service | None = None
        self._files = {self._path}
        self._review: Review | None = None
        self._lock = threading.Lock()
        self.current()

    def current(self) -> tuple[Service | None, Review]:
        with self._lock:
            # Taken before the files are read, so that a save during the reading is seen next time.
            while (stamp := _stamp({*self._files, *self._translations()})) != (
                self._review and self._review.stamp
            ):
                self._review = self._read(stamp)
            assert self._review
            return self.service, self._review

    def _translations(self) -> Iterable[Path]:
        return self._path.parent.glob(f"{glob.escape(self.name)}.*.po")

    def _read(self, stamp: str) -> Review:
        try:
            source = Source.read(self._path)
        except AbduceError as error:
            return _unread(error, self.name, stamp, [self._path])
        service, review = reviewed(source, stamp, self._language)
        self.service = service or self.service
        # A mend may be made in any file that was read or looked for, and not only where the error shows.
        self._files = {self._path, *map(Path, source.links)}
        return review


def reviewed(source: Source, stamp: str, language: str | None = None) -> tuple[Service | None, Review]:
    """There is no service unless it loads."""
    # A published advisor imports this file with the pages, and would wait for the checks to be compiled.
    from abduce.authoring.lint.findings import findings_in
    from abduce.authoring.testing import run_tests

    name = Path(source.name).stem

    def remark(severity: str, problem: Problem) -> Remark:
        place, files = f"{Path(problem.file).name}, line {problem.line}", [source.name, *source.links]
        message, hint = (_without_folders(text, files) for text in (problem.message, problem.hint))
        line = problem.line if problem.file == source.name else 0
        return Remark(severity, place, message, "\n".join(problem.excerpt), hint, line)

    try:
        kb = KnowledgeBase(programs_for(source, language=language))
        (service := Service(kb, {})).in_every_language()
        findings = findings_in(replace(source, included=[], links={}))
    except LoadError as error:
        return None, Review(stamp, name, False, [remark("error", each) for each in error.problems])
    except AbduceError as error:
        return None, _unread(error, name, stamp, [source.name, *source.links])
    verdicts = list(run_tests(kb.programs))
    failures = [
        remark("failure", failure.place.problem(f"Test “{verdict.test.name}” failed: {failure.found}"))
        for verdict in verdicts
        for failure in verdict.failures
    ]
    remarks = failures + [remark(each.severity, each.problem) for each in findings]
    passed = sum(not verdict.failures for verdict in verdicts)
    return service, Review(stamp, name, True, remarks, len(verdicts), passed)


def _unread(error: AbduceError, name: str, stamp: str, files: Iterable[FilePath]) -> Review:
    return Review(stamp, name, False, [Remark("error", "", _without_folders(str(error), files))])


def _without_folders(text: str, files: Iterable[FilePath]) -> str:
    for folder in sorted({Path(file).parent for file in files if Path(file).is_absolute()}, reverse=True):
        text = text.replace(f"{folder}{os.sep}", "")
    return text


def _stamp(files: Iterable[Path]) -> str:
    return sha256(repr([_state_of(file) for file in sorted(files)]).encode()).hexdigest()[:12]


def _state_of(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
