"""A knowledge base as it travels: the texts of its files, with nothing of the machine that they were on."""

import os
import re
from contextlib import chdir, suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from abduce.api.knowledge_base import KnowledgeBase
from abduce.api.rule_base import programs_for
from abduce.errors import AbduceError, LoadError
from abduce.language.grids import TABLE_SUFFIXES
from abduce.language.parser import parse
from abduce.language.syntax import place_of
from abduce.model.source import Archive, Source
from abduce.translation.finding import translations_of

# A line of flags may say that a translation is in doubt, so it goes only with an obsolete entry.
_TRANSLATORS_COMMENT = re.compile(r"^[ \t]*#(?:(?!,)|(?=.*\n\s*(?:#(?![~,]).*\n\s*)*#~)).*", re.MULTILINE)


class PublishedFiles(Archive):
    def source(self, path: str) -> Source:
        if self.real_path(path) not in self._contents:
            raise AbduceError(f"there is no file called {path} in this site")
        return super().source(path)

    def workbook(self, path: str) -> bytes:
        raise _no_workbook(path)


class Rules(NamedTuple):
    # That of the first file.
    name: str
    # By their paths from the first file's folder. Translations are among them.
    texts: dict[str, str]
    # Other paths by which the files name each other.
    aliases: dict[str, str]
    revision: str
    # The one that it opens in, if not its own.
    language: str | None = None

    @classmethod
    def read(cls, path: Path) -> "Rules":
        """They need not load."""
        # An error names the file as the author did.
        Source.read(path)
        with chdir(path.parent), suppress(LoadError):
            programs_for(root := Source.read(path.name))
        sources = [root, *root.included]
        if workbooks := [each.name for each in sources if each.workbook]:
            raise _no_workbook(workbooks[0])
        # The browser's paths are written with `/`.
        names = {each.path: Path(each.name).as_posix() for each in sources}
        texts = {names[each.path]: each.text for each in sources}
        texts |= {os.path.basename(name): Source.read(name).text for name in translations_of(root).values()}
        aliases = {Path(alias).as_posix(): names[real] for alias, real in root.links.items() if real in names}
        return cls(path.name, texts, aliases, root.revision)

    def without_comments_or_tests(self) -> "Rules":
        return self._replace(texts={name: _bare(Source(name, text)) for name, text in self.texts.items()})

    def load(self) -> KnowledgeBase:
        source = Source(self.name, self.texts[self.name], disk=PublishedFiles(self.aliases, self.texts))
        # Reports and saved cases name the revision that the author has, comments and all.
        vars(source)["revision"] = self.revision
        return KnowledgeBase(programs_for(source, language=self.language))


def _no_workbook(name: str) -> AbduceError:
    return AbduceError(f"{name} is a workbook, which a published site cannot read. Save its table as CSV.")


def _bare(source: Source) -> str:
    """Every line keeps its number, since that is how the working names a rule that has no name."""
    if source.name.lower().endswith(TABLE_SUFFIXES):
        return source.text
    if source.name.endswith(".po"):
        return _TRANSLATORS_COMMENT.sub("", source.text)
    parsed, text = parse(source), source.text
    starts = [*(place_of(each, source).start for each in parsed.statements), len(text)]
    tests = [
        span for each, span in zip(parsed.statements, pairwise(starts), strict=True) if each.data == "test"
    ]
    comments = [(place.start, place.end) for place in (place_of(each, source) for each in parsed.comments)]
    kept, done = [], 0
    for start, end in sorted(tests + comments):
        if start >= done:
            kept += [text[done:start], "\n" * text.count("\n", start, end)]
            done = end
    return "".join(kept) + text[done:]
