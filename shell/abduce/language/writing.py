"""Names, values, numbers and answers, spelt so that they read back the same."""

import re

from abduce.language.tokens import tokenize
from abduce.model.domains import Answer
from abduce.model.variables import Variable
from abduce.wording.names import matches
from abduce.wording.quoting import quote

RESERVED_NAMES = frozenset({"not", "the", "some", "every"})
RESERVED_VALUES = frozenset({"not", "known", "unknown", "very", "somewhat", "extremely"})


def is_name(text: str) -> bool:
    return [(token.type, token) for token in tokenize(text)] == [("NAME", text)]


def write_value(value: str) -> str:
    bare = re.fullmatch(r"-?[0-9]+", value) or (is_name(value) and value.lower() not in RESERVED_VALUES)
    return value if bare else quote(value)


def write_answer(variable: Variable, answer: Answer | None) -> str:
    """Text that `read_answer` reads as the same answer."""
    if answer is None:
        return "null" if matches("unknown", variable.values) else "unknown"
    return variable.type.write(variable, answer)
