"""A knowledge base as it travels: the texts of its files, with nothing of the machine that they were on."""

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
    # By their paths from the first file's folder.
    texts: dict[str, str]
    # Other paths by which the files name each other.
    aliases: dict[str, str]
    revision: str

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
        aliases = {Path(alias).as_posix(): names[real] for alias, real in root.links.items() if real in names}
        return cls(path.name, texts, aliases, root.revision)

    def without_comments_or_tests(self) -> "Rules":
        texts = {
            name: text if name.lower().endswith(TABLE_SUFFIXES) else _bare(Source(name, text))
            for name, text in self.texts.items()
        }
        return self._replace(texts=texts)

    def load(self) -> KnowledgeBase:
        source = Source(self.name, self.texts[self.name], disk=PublishedFiles(self.aliases, self.texts))
        # Reports and saved cases name the revision that the author has, comments and all.
        vars(source)["revision"] = self.revision
        return KnowledgeBase(programs_for(source))


def _no_workbook(name: str) -> AbduceError:
    return AbduceError(f"{name} is a workbook, which a published site cannot read. Save its table as CSV.")


def _bare(source: Source) -> str:
    """Every line keeps its number, since that is how the working names a rule that has no name."""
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
