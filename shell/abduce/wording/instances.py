"""Instances in words: by the names that a case gives them, and otherwise by their numbers."""

import re
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from abduce.wording.language import Language

_STEP = re.compile(r"([^.\[]+)\[(\d+)\]\.")
_MARKER = re.compile(r"\{([^{}\s]+)\}")


class _Step(NamedTuple):
    context: str
    number: str
    name: str


def _steps(instance: str, names: Mapping[str, str]) -> Iterator[_Step]:
    """The path of a pair is that of one instance and then that of the other."""
    path, outermost = "", instance.partition("[")[0]
    for step in _STEP.finditer(instance):
        path = step[0] if step[1] == outermost else path + step[0]
        yield _Step(step[1], step[2], names.get(path, ""))


def show_instance(instance: str, names: Mapping[str, str], within: str = "", words: str = "") -> str:
    """`culture[1].organism[2].` reads "culture 1, organism 2".

    It leaves out the steps `within` which it is spoken of, and those that some `words` call by name.
    """
    steps = list(_steps(instance, names))[within.count("[") :]
    return ", ".join(
        name or f"{context} {index}" for context, index, name in steps if f"{{{context}}}" not in words
    )


def around_instances(
    words: str, instance: str, names: Mapping[str, str], named: Container[str]
) -> Iterator[tuple[str, str]]:
    """The author's words up to each `{person}`, with what to call that instance, and then the rest of them.

    In the contexts that are `named`, an instance that has no name yet is "person 2". In the others it is "2".
    """
    start = 0
    if instance and "{" in words:
        called = {
            context: name or (f"{context} {index}" if context in named else index)
            for context, index, name in _steps(instance, names)
        }
        for marker in _MARKER.finditer(words):
            if marker[1] in called:
                yield words[start : marker.start()], called[marker[1]]
                start = marker.end()
    yield words[start:], ""


def among_words(language: Language, among: str, thing: str) -> str:
    if among == "other":
        return language.word("instance", "other {thing}", thing=thing)
    return language.word("instance", "earlier {thing}", thing=thing) if among else thing
