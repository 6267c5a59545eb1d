"""How each method's belief came about. There is a module here for each one in `engine.methods`.

Each has two functions, where `value` is "" for the belief as a whole:

- `how(proof, method, value)` gives the steps under the belief.
- `reason(case, method, value)` gives the main reason, as a phrase that can follow "because".

It may also have `why_not(case, method, value, negated)` for further steps, and `describe(case, method)` for
further lines of `show`.
"""

from importlib import import_module
from typing import Any

from abduce.engine.methods.base import Method


def explainer_of(method: Method) -> Any:
    return import_module(f"{__name__}.{type(method).__module__.rpartition('.')[2]}")
