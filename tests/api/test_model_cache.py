import datetime
import os
import shutil
import subprocess
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
import xlsxwriter

import abduce
from abduce import cache
from abduce.api import model_cache
from abduce.api.files import bundled
from abduce.language import checker
from abduce.language.tokens import _parser, grammar
from abduce.model.source import Source

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="only here does XDG_CACHE_HOME move the cache"
)

PADDING = "# " + "." * model_cache.FEWEST_CHARACTERS + "\n"
RULES = "ask a: yes/no\ninfer b: yes/no\nrule r: if a then b cf 0.5\n"
LARGE = RULES + "goal b\n" + PADDING


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    grammar()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "abduce"


@pytest.fixture
def checks(monkeypatch):
    """Grows with each load that the cache did not serve."""
    check, calls = checker.check, []
    monkeypatch.setattr(checker, "check", lambda *arguments: calls.append(1) or check(*arguments))
    return calls


def contents(thing):
    if isinstance(thing, Source):
        return thing.name, thing.path, hash(thing.text), thing.links, contents(thing.included)
    if is_dataclass(thing):
        return type(thing), [contents(getattr(thing, field.name)) for field in fields(thing)]
    if isinstance(thing, dict):
        return contents([*thing.items()])
    return (type(thing), [*map(contents, thing)]) if isinstance(thing, list | tuple) else thing


def belief(kb):
    return kb.run({"a": True})["b"].beliefs["yes"]


@pytest.mark.parametrize(
    "path",
    [*bundled().values(), *sorted(Path(__file__).parents[2].glob("examples/**/*.kb"))],
    ids=lambda path: path.name,
)
def test_a_cached_model_equals_a_fresh_one(path, checks):
    text = path.read_text("utf-8") + "\n" + PADDING
    fresh, again = abduce.loads(text, str(path)), abduce.loads(text, str(path))
    assert len(checks) == 1
    assert contents(again.model) == contents(fresh.model)
    assert again.revision == fresh.revision
    assert dict(again.run()) == dict(fresh.run())
    assert again.consult().question == fresh.consult().question


def test_small_files_and_mistakes_are_not_kept(folder):
    abduce.loads(RULES + "goal b")
    for _ in range(2):
        with pytest.raises(abduce.LoadError) as error:
            abduce.loads(LARGE + "rule: if b then a\n")
        assert "depends on itself" in str(error.value)
    assert not list(folder.iterdir())


def test_places_name_the_file_that_was_loaded():
    for name in ("one.kb", "two.kb", "one.kb"):
        assert str(abduce.loads(LARGE, name).model.rules[0].place) == f"{name}:3"


def test_a_changed_include_is_read_though_its_size_and_time_are_the_same(tmp_path, checks):
    main, part = tmp_path / "main.kb", tmp_path / "part.kb"
    main.write_text('include "part.kb"\ngoal b')
    for cf in (0.5, 0.5, 0.7):
        part.write_text(RULES.replace("0.5", str(cf)) + PADDING)
        os.utime(part, (0, 0))
        kb = abduce.load(main)
        assert (belief(kb), kb.files, str(kb.model.rules[0].place)) == (cf, (main, part), f"{part}:3")
    assert len(checks) == 2
    part.unlink()
    with pytest.raises(abduce.LoadError, match=r"cannot read .*part\.kb"):
        abduce.load(main)


def test_a_changed_table_file_is_read(tmp_path, checks):
    main = tmp_path / "main.kb"
    main.write_text('ask a: yes/no\ninfer n: number\ndecide n from "t.csv"\ngoal n\n' + PADDING)
    for number in (1, 1, 2):
        (tmp_path / "t.csv").write_text(f"a,n\nyes,{number}\n")
        assert abduce.load(main).run({"a": True})["n"].value == number
    assert len(checks) == 2


def test_a_link_that_now_leads_elsewhere_is_followed(tmp_path):
    main, link = tmp_path / "main.kb", tmp_path / "link.kb"
    main.write_text('include "part.kb"\ninclude "link.kb"\ngoal b\n' + PADDING)
    (tmp_path / "part.kb").write_text(RULES)
    (tmp_path / "more.kb").write_text("rule: if a then b cf 0.5")
    for target, cf in (("part.kb", 0.5), ("more.kb", 0.75)):
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        assert belief(abduce.load(main)) == pytest.approx(cf)


def test_a_model_with_dates_lasts_for_the_day(monkeypatch, checks):
    class Later(datetime.date):
        @classmethod
        def today(cls):
            return datetime.date.max

    for _ in range(2):
        abduce.loads(LARGE)
        abduce.loads(LARGE + "ask born: date")
        monkeypatch.setattr(model_cache, "date", Later)
    assert len(checks) == 3


def test_an_edit_to_the_code_outdates_the_entry(tmp_path):
    copy = tmp_path / "code" / "abduce"
    shutil.copytree(abduce.__path__[0], copy)
    shutil.copytree(abduce.grammar.__path__[0], copy / "grammar", dirs_exist_ok=True)
    (tmp_path / "large.kb").write_text(LARGE)

    def name_of_rule():
        program = "import abduce; print(abduce.load('../large.kb').model.rules[0].name)"
        return subprocess.check_output([sys.executable, "-c", program], cwd=copy.parent, text=True).strip()

    assert name_of_rule() == "r"
    code = copy / "language" / "rules.py"
    code.write_text(code.read_text().replace('str(name or "")', '"edited"'))
    assert name_of_rule() == "edited"


def test_code_that_changed_since_it_was_imported_has_no_version(monkeypatch):
    monkeypatch.setattr(model_cache, "_STARTED", -1)
    assert model_cache._code_version.__wrapped__() is None


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-20], lambda data: data.replace(b"?\xe0\0\0", b"?\xd0\0\0")],
    ids=["empty", "cut short", "another cf"],
)
def test_a_damaged_entry_is_replaced(folder, checks, damage):
    abduce.loads(LARGE)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [belief(abduce.loads(LARGE)) for _ in range(2)] == [0.5, 0.5]
    assert len(checks) == 2


def test_damaged_tables_of_the_parser_are_replaced_in_silence(folder, caplog):
    _parser()
    (entry,) = folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:1000])
    assert _parser().parse('title "x"').children[0].data == "title"
    assert entry.stat().st_size > 1000
    assert not caplog.records


def test_nothing_is_read_or_written_where_others_can_write(folder):
    cache.keep("key", b"content")
    (entry,) = folder.iterdir()
    assert (folder.stat().st_mode & 0o777, entry.stat().st_mode & 0o777) == (0o700, 0o600)
    entry.chmod(0o666)
    assert cache.fetch("key") is None
    entry.chmod(0o600)
    assert cache.fetch("key") == b"content"
    folder.chmod(0o777)
    assert cache.fetch("key") is None
    assert belief(abduce.loads(LARGE)) == 0.5
    assert list(folder.iterdir()) == [entry]


def test_loading_needs_no_cache(folder):
    folder.parent.write_text("a file, where the folder should be")
    assert belief(abduce.loads(LARGE)) == 0.5


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 250), ("MAX_ENTRIES", 2)])
def test_the_entry_used_longest_ago_makes_room(folder, monkeypatch, limit, value):
    monkeypatch.setattr(cache, limit, value)
    for age, key in enumerate("ab"):
        cache.keep(key, bytes(100))
        os.utime(folder / f"{key}.cache", (age, age))
    cache.fetch("a")
    cache.keep("c", bytes(100))
    assert sorted(path.stem for path in folder.iterdir()) == ["a", "c"]


def test_answers_never_reach_the_cache(folder):
    text = LARGE + "ask name: text\ngoal name"
    abduce.loads(text)
    kept = {path: path.read_bytes() for path in folder.iterdir()}
    kb = abduce.loads(text)
    assert kb.run({"name": "a secret"})["name"].value == "a secret"
    kb.consult().answer("yes")
    assert kept == {path: path.read_bytes() for path in folder.iterdir()}


def test_a_table_with_formulas_in_its_cells_is_kept(checks):
    text = (
        "ask a: yes/no\ninfer n: number\ngoal n\ndecide n\n| a | n |\n| yes | 2 * count(a, a) |\n" + PADDING
    )
    assert [abduce.loads(text).run({"a": True})["n"].value for _ in range(2)] == [4, 4]
    assert len(checks) == 1


def test_a_workbook_is_kept_until_it_changes(tmp_path, checks):
    def loaded(fee=None):
        if fee:
            with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
                book.add_worksheet().write_column(0, 0, ["fee", fee])
        return abduce.load(tmp_path / "k.kb")

    (tmp_path / "k.kb").write_text(f'infer fee: number\ngoal fee\ndecide fee from "t.xlsx"\n{PADDING}')
    fresh, again = loaded(1), loaded()
    assert len(checks) == 1 and contents(again.model) == contents(fresh.model)
    assert (again.revision, again.files) == (fresh.revision, fresh.files)
    changed = loaded(2)
    assert changed.run()["fee"].value == 2 and changed.revision != fresh.revision


@pytest.mark.parametrize("is_old", [False, True], ids=["platformdirs as installed", "an old platformdirs"])
def test_nothing_is_kept_without_a_home_folder(is_old, monkeypatch, tmp_path, checks):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    if is_old:
        monkeypatch.setattr("platformdirs.user_cache_path", lambda name: Path("~/.cache", name))
    monkeypatch.chdir(tmp_path)
    assert [abduce.loads(LARGE).run({"a": True})["b"].cf for _ in range(2)] == [0.5, 0.5]
    assert (len(checks), list(tmp_path.iterdir())) == (2, [])
