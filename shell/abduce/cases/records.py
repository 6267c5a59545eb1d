"""What a case says about itself, under the key `$case`."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from abduce.errors import AnswerError

# No variable can be called this.
ABOUT = "$case"
FORMAT = 3
_EMPTY: Mapping[str, Any] = MappingProxyType({})


class CaseRecord(NamedTuple):
    format: int = 1
    # Of the knowledge base that saved it.
    name: str = ""
    revision: str = ""
    # An answer, which is read as any other is.
    today: object = None
    # The values that each `any of` had when it was answered, and the unit that each number had.
    offered: Mapping[str, Sequence[str]] = _EMPTY
    units: Mapping[str, str] = _EMPTY
    # Which of the case's answers were replies, and the replies that did not count.
    replies: Sequence[str] = ()
    set_aside: Mapping[str, object] = _EMPTY
    reopened: Sequence[str] = ()
    # The lists of names by which a client's paths are numbered.
    lists: Mapping[str, Sequence[str]] = _EMPTY
    # Whether the client has been given its answers under new paths, and must not use this record again.
    renumbered: bool = False
    # How many of the first replies were asked for in turn, a hash of all that this depends on, and what was
    # asked next.
    checked: str = ""
    # Those of the consultation, if they were not the file's.
    goals: Sequence[str] = ()
    quick: bool = False
    results: Mapping[str, object] = _EMPTY

    @property
    def has_replies(self) -> bool:
        return bool(self.replies or self.set_aside)

    def to_dict(self) -> dict[str, object]:
        return {key: each for key, each in self._asdict().items() if each}


def _are_names(names: object) -> bool:
    return isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)


def _by_name(fits: Callable[[object], bool]) -> Callable[[object], bool]:
    return lambda each: isinstance(each, Mapping) and _are_names(list(each)) and all(map(fits, each.values()))


def _of(kind: type) -> Callable[[object], bool]:
    return lambda each: isinstance(each, kind)


_TEXT, _NAMES = (_of(str), "a text"), (_are_names, "a list of names")
_FORMS = {
    "format": (_of(int), "a whole number"),
    "name": _TEXT,
    "revision": _TEXT,
    "today": (_of(object), "a date"),
    "offered": (_by_name(_are_names), 'an object, such as {"signs": ["fever", "rash"]}'),
    "units": (_by_name(_of(str)), 'an object, such as {"weight": "kg"}'),
    "replies": _NAMES,
    "set_aside": (_by_name(_of(object)), "an object of answers"),
    "reopened": _NAMES,
    "lists": (_by_name(_are_names), 'an object, such as {"child": ["Ann", "Bob"]}'),
    "renumbered": (_of(bool), "true or false"),
    "checked": _TEXT,
    "goals": _NAMES,
    "quick": (_of(bool), "true or false"),
    "results": (_by_name(_of(Mapping)), "an object of results"),
}
_NO_RECORD = CaseRecord()


def record_in(case: object) -> CaseRecord:
    """Keys that it does not know are no concern of the answers."""
    if not isinstance(case, Mapping):
        raise AnswerError(f"a case maps names to answers, which a {type(case).__name__} does not")
    if ABOUT not in case:
        return _NO_RECORD
    if not isinstance(about := case[ABOUT], Mapping):
        raise AnswerError(f'`{ABOUT}` must be an object, such as {{"today": "2024-04-06"}}')
    for key, (fits, form) in _FORMS.items():
        if key in about and not fits(about[key]):
            raise AnswerError(f"`{key}` in `{ABOUT}` must be {form}")
    record = CaseRecord(**{key: about[key] for key in _FORMS if key in about})
    if record.format > FORMAT:
        raise AnswerError(f"this case has format {record.format}, which needs a later version of abduce")
    return record
