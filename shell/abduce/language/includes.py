"""Reads a file together with the files that it includes."""

from pathlib import Path

from abduce.errors import AbduceError
from abduce.language.parser import parse
from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, form_of, text_of
from abduce.language.tokens import Parsed
from abduce.model.model import DEFAULT_THRESHOLD
from abduce.model.source import MAX_CHARACTERS, Source

MAX_INCLUDE_DEPTH = 50
_KEPT_BY_THEIR_FILE = ("title", "language", "goal", "test", "scale", "offer")


class Files:
    def __init__(self, scope: Scope, root: Source) -> None:
        self.scope, self._disk = scope, root.disk
        self.parsed: list[Parsed] = []
        # In the order of reading, with each included file in the place of its `include`.
        self.statements: list[tuple[Source, Syntax]] = []
        self._seen: set[str] = set()
        # None is `threshold off`.
        self.threshold = self._read(root, [])
        root.included[:] = [parsed.source for parsed in self.parsed[1:]]

    def _read(self, source: Source, including: list[Source]) -> float | None:
        scope, parsed = self.scope, parse(source)
        self.parsed.append(parsed)
        self._seen.add(self._disk.real_path(source.name))
        scope.problems += parsed.problems
        scope.source = source
        stated = [statement for statement in parsed.statements if statement.data == "threshold"]
        for repeat in stated[1:]:
            scope.report(repeat, "the threshold is set twice")
        threshold = scope.attempt(self._threshold, stated[0].children[1]) if stated else DEFAULT_THRESHOLD
        for statement in parsed.statements:
            if statement.data == "include":
                scope.attempt(self._include, statement.children[1], [*including, source], threshold)
                scope.source = source
            elif not (including and statement.data in _KEPT_BY_THEIR_FILE):
                self.statements.append((source, statement))
        return threshold

    def _threshold(self, syntax: Syntax) -> float | None:
        if form_of(syntax) == "OFF":
            return None
        threshold = self.scope.number(syntax)
        if not 0 <= threshold < 1:
            hint = "The usual one is 0.2. `threshold off` lets negative premises count too."
            raise self.scope.report(syntax, "a threshold goes from 0 to below 1", hint)
        return threshold

    def _include(self, string: Syntax, including: list[Source], threshold: float | None) -> None:
        scope, place = self.scope, self.scope.place(string)
        path = str(Path(including[-1].name).parent / text_of(string).replace("\\", "/"))
        chain = [self._disk.real_path(source.name) for source in including]
        try:
            real = self._disk.real_path(path)
        except ValueError:
            raise scope.report(place, "this is not the name of a file") from None
        including[0].links[path] = real
        if real in chain:
            loop = [*(source.name for source in including[chain.index(real) :]), path]
            raise scope.report(place, "these files include each other in a loop", " includes ".join(loop))
        if real in self._seen:
            return
        if len(including) >= MAX_INCLUDE_DEPTH:
            raise scope.report(place, f"includes can nest {MAX_INCLUDE_DEPTH} deep, and no more")
        try:
            # Errors quote lines, so a stranger's knowledge base must not be able to open just any file.
            if not real.lower().endswith(".kb"):
                raise AbduceError(f"only .kb files can be included, and {path} is not one")
            source = self._disk.source(path)
        except AbduceError as error:
            scope.incomplete = True
            raise scope.report(place, str(error)) from None
        if len(source.text) + sum(len(parsed.source.text) for parsed in self.parsed) > MAX_CHARACTERS:
            raise scope.report(place, f"together these files pass the limit of {MAX_CHARACTERS:,} characters")
        if (theirs := self._read(source, including)) != threshold:
            words = ["off" if each is None else f"{each:g}" for each in (theirs, threshold)]
            message = f"the threshold is {words[0]} in {path}, but {words[1]} here"
            raise scope.report(place, message, "Both files must have the same threshold.")
