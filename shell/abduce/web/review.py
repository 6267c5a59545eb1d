"""For `--author`: follows the files, and keeps the last rules that loaded."""

import os
import threading
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from abduce.api.knowledge_base import KnowledgeBase
from abduce.api.rule_base import programs_for
from abduce.authoring.lint.findings import findings_in
from abduce.authoring.testing import run_tests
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
    def __init__(self, path: Path) -> None:
        self.name, self._path = path.stem, path.absolute()
        # None until the file has loaded once.
        self.service: Service | None = None
        self._files = {self._path}
        self._review: Review | None = None
        self._lock = threading.Lock()
        self.current()

    def current(self) -> tuple[Service | None, Review]:
        with self._lock:
            # Taken before the files are read, so that a save during the reading is seen next time.
            while (stamp := _stamp(self._files)) != (self._review and self._review.stamp):
                self._review = self._read(stamp)
            assert self._review
            return self.service, self._review

    def _read(self, stamp: str) -> Review:
        try:
            kb = self._load()
            remarks = [
                self._remark(each.severity, each.problem) for each in findings_in(Source.read(self._path))
            ]
        except LoadError as error:
            return Review(stamp, self.name, False, [self._remark("error", each) for each in error.problems])
        except AbduceError as error:
            return Review(stamp, self.name, False, [Remark("error", "", self._without_folders(str(error)))])
        self.service = Service(kb, {})
        verdicts = list(run_tests(kb.programs))
        failures = [
            self._remark(
                "failure", failure.place.problem(f"Test “{verdict.test.name}” failed: {failure.found}")
            )
            for verdict in verdicts
            for failure in verdict.failures
        ]
        passed = sum(not verdict.failures for verdict in verdicts)
        return Review(stamp, self.name, True, failures + remarks, len(verdicts), passed)

    def _load(self) -> KnowledgeBase:
        source = Source.read(self._path)
        try:
            return KnowledgeBase(programs_for(source), self._path)
        finally:
            # A mend may be made in any file that was read or looked for, and not only where the error shows.
            self._files = {self._path, *map(Path, source.links)}

    def _remark(self, severity: str, problem: Problem) -> Remark:
        place = f"{Path(problem.file).name}, line {problem.line}"
        message, hint = map(self._without_folders, (problem.message, problem.hint))
        return Remark(severity, place, message, "\n".join(problem.excerpt), hint)

    def _without_folders(self, text: str) -> str:
        for folder in sorted({file.parent for file in self._files}, reverse=True):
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
