import subprocess
import sys

import pytest

import abduce


def modules_after(program):
    program = f"import atexit, sys\natexit.register(lambda: print(*sys.modules))\n{program}"
    done = subprocess.run(
        [sys.executable, "-c", program], input="", capture_output=True, text=True, check=False
    )
    return set(done.stdout.split())


def test_importing_the_package_loads_nothing_yet():
    assert {name for name in modules_after("import abduce") if name.startswith("abduce")} == {"abduce"}


@pytest.mark.parametrize("arguments", [["run", "rain"], ["consult", "car"]])
def test_a_command_in_english_needs_no_large_library(arguments):
    found = modules_after(f"from abduce.ui.cli import main; sys.argv[1:] = {arguments}; main()")
    assert "abduce.engine.program" in found
    assert not found & {"babel", "numpy", "polars", "pandas", "starlette", "jinja2"}


def test_every_public_name_is_there():
    assert [getattr(abduce, name).__name__ for name in abduce.__all__] == abduce.__all__
    assert set(abduce.__all__) <= set(dir(abduce))
    assert not hasattr(abduce, "lod")


@pytest.mark.skipif(sys.platform != "linux", reason="only here does XDG_CACHE_HOME move the cache")
def test_a_cached_knowledge_base_needs_no_parser(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first, again = (modules_after("import abduce; abduce.load('car').consult().question") for _ in range(2))
    assert "lark" in first
    assert "abduce.engine.asking.chainer" in again
    assert not again & {"lark", "abduce.language.checker"}
