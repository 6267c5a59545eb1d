from pathlib import Path

import pytest

from abduce.api.files import bundled

CASES = sorted((Path(__file__).parent / "cases").glob("*/*.kb"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_worked_case(path, cli):
    done = cli("test", path)
    assert done.status == 0, done.out + done.err


@pytest.mark.parametrize("name", bundled())
def test_bundled(name, cli):
    done = cli("test", name)
    assert done.status == 0, done.out + done.err
