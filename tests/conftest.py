import gc
import io
import os
import sys
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from abduce.ui.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# The other seeds of a property test run with --exhaustive.
QUICK_SEEDS = 15


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="also run the slow sweeps, as CI does")


def is_exhaustive(item):
    seed = item.callspec.params.get("seed", 0) if hasattr(item, "callspec") else 0
    return seed >= QUICK_SEEDS or item.get_closest_marker("exhaustive")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("exhaustive"):
        config.hook.pytest_deselected(items=list(filter(is_exhaustive, items)))
        items[:] = filterfalse(is_exhaustive, items)
    # Every collection of garbage would otherwise go through all the tests and their modules.
    gc.freeze()


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True, scope="session")
def private_folders(tmp_path_factory):
    """Keeps the tests away from the user's own history and cache."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_STATE_HOME", "XDG_CACHE_HOME"):
            patch.setenv(variable, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the `abduce` command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["abduce", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Done(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture
def public_data():
    """Files that others wrote, which cannot be part of this project."""
    if not (folder := os.environ.get("ABDUCE_DATA")):
        pytest.skip("ABDUCE_DATA does not name the folder of public data files")
    return Path(folder).absolute()
