import pytest

import abduce


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_runs_as_it_is(cli):
    assert cli("new", "house-plants").status == 0
    assert abduce.load("house-plants.kb").title == "House plants"
    for command in (["test"], ["fmt", "--check"], ["check", "--strict"]):
        assert cli(*command, "house-plants.kb").status == 0


def test_any_name_makes_a_title(cli):
    assert "'my \"best\".kb'" in cli("new", 'my "best".kb').out
    assert abduce.load('my "best".kb').title == 'My "best"'


def test_it_never_overwrites(cli, tmp_path):
    (tmp_path / "mine.kb").write_text("precious")
    assert cli("new", "mine") == (2, "", "mine.kb exists already\n")
    assert (tmp_path / "mine.kb").read_text() == "precious"


@pytest.mark.parametrize("name", ["", ".", "folder/", "absent/name", "x" * 300])
def test_names_that_cannot_be_files(name, cli, tmp_path):
    assert cli("new", name).status == 2
    assert not list(tmp_path.iterdir())
