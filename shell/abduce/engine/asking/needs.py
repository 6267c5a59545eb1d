"""What the chainer wants to find out, and what that needs in turn."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    pass
from abduce.model.rules import Clause


class Want(NamedTuple):
    """A belief to find out, and how much of it its reader cares about."""

    key: str
    # One value, or "" for all of the belief.
    value: str = ""
    negated: bool = False
    # Degrees up to this are all the same to the reader.
    floor: float = -1.0
    # Set when all that matters is whether anything is needed, so no method has to rank its needs.
    any_order: bool = False


class Need(NamedTuple):
    """What a method must do next, and for which rule: follow a `Want`, or ask its own question."""

    # None in ASK.
    want: Want | None
    clause: Clause | None = None
    # For a method without rules, a sentence that says why.
    reason: Callable[[], str] | None = None


ASK = Need(None)
