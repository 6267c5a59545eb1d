"""Consultations in a browser, and the same as JSON for programs."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["app"]

if TYPE_CHECKING:
    from abduce.web.application import app
else:
    # A published site draws the pages without Starlette.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'abduce.web' has no attribute {name!r}")
        return getattr(import_module("abduce.web.application"), name)
