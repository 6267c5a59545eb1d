"""Keeps the checked models of large knowledge bases, so that loading one again skips the checker."""

import copyreg
import io
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import fields
from datetime import date
from functools import cache as once
from importlib.resources import files
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from abduce import cache
from abduce.calculi.registry import CALCULI
from abduce.engine.inquiry import ProgramCache
from abduce.errors import AbduceError
from abduce.model.formulas import AtLeast, Call, Compare, Is, Number, Read
from abduce.model.model import Model
from abduce.model.rules import Conclusion, Rule
from abduce.model.source import DISK, Place, Source

# A smaller knowledge base is checked in about a hundredth of a second.
FEWEST_CHARACTERS = 20_000

_NUMEROUS = (Rule, Conclusion, AtLeast, Is, Compare, Call, Number, Read)
_PACKAGE = Path(__file__).parents[1]
_STARTED = time.time_ns()


class _Basis(NamedTuple):
    """All that a model depends on, besides the text of its first file."""

    code: str
    # Only if it has dates: "today" in a test, or a year of two digits, is read by the day.
    day: date | None
    # Where each path that it names led.
    links: dict[str, str]
    # The name and digest of each other file. A sheet has its text too, which is slow to get afresh.
    others: list[tuple[str, str, str | None]]


def load_cached(source: Source) -> ProgramCache:
    """Only what loads without a problem is kept, and it is kept before any case can touch it."""
    if source.disk is not DISK:
        return ProgramCache.load(source, CALCULI)
    calculi = (f"{type(each).__module__}.{type(each).__qualname__}" for each in CALCULI)
    key = cache.digest(source.text, source.name, source.path, str(_PACKAGE), sys.version, *calculi)
    if (entry := cache.fetch(key)) and (model := _restored(entry, source)):
        return ProgramCache(model, CALCULI)
    programs = ProgramCache.load(source, CALCULI)
    if _is_worth_keeping(source) and cache.is_usable() and (entry := _entry(programs.model)):
        cache.keep(key, entry)
    return programs


def _is_worth_keeping(root: Source) -> bool:
    """Bundled files never change, so even the small ones can do without importing the parser."""
    if sum(len(each.text) for each in (root, *root.included)) >= FEWEST_CHARACTERS:
        return True
    return os.path.dirname(root.path) == os.path.realpath(str(files("abduce.knowledgebases")))


@once
def _code_version() -> str | None:
    """Changes with any edit, as the version number does not. None if other code may be running."""
    lark = find_spec("lark")
    folders = [_PACKAGE, files("abduce.grammar"), *((lark and lark.submodule_search_locations) or ())]
    try:
        stamps = [stamp for folder in folders for stamp in _stamps(str(folder))]
    except OSError:
        return None
    if not stamps or max(changed for _, _, changed in stamps) > _STARTED:
        return None
    return cache.digest(repr(sorted(stamps)))


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    """The path, size and time of each file, which is how Python tells that a module has changed."""
    for each in list(os.scandir(folder)):
        if each.name.endswith((".py", ".lark", ".po")):
            yield each.path, each.stat().st_size, each.stat().st_mtime_ns
        elif each.is_dir() and each.name != "__pycache__":
            yield from _stamps(each.path)


def _entry(model: Model) -> bytes | None:
    if not (code := _code_version()):
        return None
    root = model.place.source
    day = date.today() if any(each.type.is_date for each in model.variables.values()) else None
    others = list(map(_identity, root.included))
    positions = {each: at for at, each in enumerate((root, *root.included))}
    entry = io.BytesIO()
    pickle.dump(tuple(_Basis(code, day, root.links, others)), entry)
    pickler = pickle.Pickler(entry, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        **copyreg.dispatch_table,
        **{kind: _by_constructor(kind) for kind in _NUMEROUS},
        Place: lambda place: (Place, tuple(place)),
        Source: lambda each: (
            (_source_at, (positions[each],)) if each in positions else (Source, (each.name, each.text))
        ),
    }
    try:
        pickler.dump(model)
    except RecursionError:
        return None
    return entry.getvalue()


def _identity(source: Source) -> tuple[str, str, str | None]:
    if source.workbook:
        return source.name, cache.digest(source.workbook.hex()), source.text
    return source.name, cache.digest(source.text), None


def _read_again(name: str, sheet: str | None) -> Source:
    if sheet is None:
        return Source.read(name)
    return Source(name, sheet, os.path.realpath(name), workbook=DISK.workbook(name))


def _by_constructor(kind: type[Any]) -> Callable[[Any], Any]:
    """For the classes that a model has thousands of. Pickle's own way takes twice as long."""
    names = [field.name for field in fields(kind) if field.init]
    arguments = attrgetter(*names)
    return (lambda each: (kind, arguments(each))) if names[1:] else (lambda each: (kind, (arguments(each),)))


def _source_at(position: int) -> Source:
    """Stands in an entry for the text of a file, which is read afresh."""
    raise pickle.UnpicklingError("an entry can only be read together with its files")


class _ModelReader(pickle.Unpickler):
    def __init__(self, entry: io.BytesIO, sources: list[Source]) -> None:
        super().__init__(entry)
        self._sources = sources

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._sources.__getitem__ if found is _source_at else found


def _restored(content: bytes, root: Source) -> Model | None:
    """None if anything that the model depends on has changed."""
    entry = io.BytesIO(content)
    code, *rest = pickle.load(entry)
    if code != _code_version():
        return None
    basis = _Basis(code, *rest)
    if basis.day not in (None, date.today()):
        return None
    if any(os.path.realpath(path) != real for path, real in basis.links.items()):
        return None
    try:
        included = [_read_again(name, sheet) for name, _, sheet in basis.others]
    except AbduceError:
        return None
    if list(map(_identity, included)) != basis.others:
        return None
    root.included[:] = included
    root.links.update(basis.links)
    model: Model = _ModelReader(entry, [root, *included]).load()
    return model
