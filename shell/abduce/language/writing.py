"""Names, values and numbers as a .kb file spells them."""

import re

from abduce.language.parser import tokenize

RESERVED_NAMES = frozenset({"not", "the", "some", "every"})
RESERVED_VALUES = frozenset({"not", "known", "unknown", "very", "somewhat", "extremely"})


def is_name(text: str) -> bool:
    return [(token.type, token) for token in tokenize(text)] == [("NAME", text)]


def write_value(value: str) -> str:
    bare = re.fullmatch(r"-?[0-9]+", value) or (is_name(value) and value.lower() not in RESERVED_VALUES)
    return value if bare else quote(value)


def write_number(number: float) -> str:
    """The shortest spelling that reads back as the same float."""
    return repr(float(number)).removesuffix(".0")


def quote(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", "\\n") + '"'
