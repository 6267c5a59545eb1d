"""What `publish` writes, and how it fails. None of this needs the runtime."""

import errno
import json
import os
import subprocess
import sys
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

import abduce
from abduce import AbduceError
from abduce.api.files import bundled
from abduce.cases.answers import write_case
from abduce.publishing import archives
from abduce.publishing.folder import RECORD, write_site
from abduce.publishing.rules import Rules
from abduce.publishing.runtime import PYODIDE, Download
from abduce.publishing.site import needs_numpy
from abduce.translation.rewording import texts_in

EXAMPLES = [*bundled().values(), *sorted((Path(__file__).parents[1] / "conformance").rglob("*.kb"))]


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and each.name != RECORD)
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


@pytest.fixture
def npm(tmp_path, monkeypatch):
    """Makes this shell script the only `npm`, with a cache that has nothing."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def install(script):
        (tmp_path / "npm").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "npm").chmod(0o755)

    return install


@pytest.mark.parametrize("has_earlier_site", [False, True])
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "npm is needed to fetch it"),
        ("echo the registry is down >&2; exit 1", "the registry is down"),
        ("exit 0", "what npm fetched cannot be read"),
        (f"echo half of it > {PYODIDE.file_name}", "what npm fetched is corrupt"),
    ],
)
def test_a_failed_download_says_why_and_writes_nothing(cli, npm, tmp_path, script, cause, has_earlier_site):
    site, earlier = tmp_path / "site", {"index.html": b"earlier"} if has_earlier_site else {}
    if script:
        npm(script)
    if earlier:
        write_site(site, earlier)
    done = cli("publish", "rain", "-o", site)
    said = " ".join(done.err.split())
    assert done.status == 2
    assert cause in said
    assert PYODIDE.command in said
    assert (site.exists(), contents(site)) == (has_earlier_site, earlier)


def test_a_runtime_folder_is_checked_too(cli, tmp_path):
    def error():
        return " ".join(cli("publish", "rain", "-o", tmp_path / "site", "--runtime", tmp_path).err.split())

    assert "cannot be read: No such file" in error()
    (tmp_path / PYODIDE.file_name).write_text("another file")
    assert "is corrupt, or another file" in error()
    assert not (tmp_path / "site").exists()


def test_only_a_whole_download_is_cached(npm):
    download = Download("it.tgz", sha256(b"whole\n").hexdigest(), "npm pack it")
    npm("echo who > it.tgz")
    with pytest.raises(AbduceError, match="corrupt"):
        download.content()
    npm("echo whole > it.tgz")
    assert download.content() == b"whole\n"
    npm("exit 1")
    assert download.content() == b"whole\n"


def test_bad_input_is_refused_before_anything_is_fetched(cli, npm, tmp_path):
    (mine := tmp_path / "mine.kb").write_text("ask x: yes/no\ngoal y\n")
    assert "mine.kb:2" in cli("publish", mine, "-o", tmp_path / "site").err
    assert "--playground" in cli("publish", "-o", tmp_path / "site").err
    assert "has other files" in " ".join(cli("publish", "rain", "-o", tmp_path).err.split())
    assert "is not a folder" in " ".join(cli("publish", "rain", "-o", mine).err.split())
    assert not (tmp_path / "site").exists()


def test_a_site_replaces_only_what_was_published(tmp_path):
    write_site(tmp_path, {"index.html": b"1", "old/index.html": b"1"})
    (tmp_path / "CNAME").write_bytes(b"mine")
    write_site(tmp_path, {"index.html": b"2"})
    with pytest.raises(AbduceError, match="CNAME is in the way"):
        write_site(tmp_path, {"index.html": b"3", "CNAME/index.html": b"3"})
    assert contents(tmp_path) == {"index.html": b"2", "CNAME": b"mine"}
    assert not (tmp_path / "old").exists()


def test_a_full_disk_leaves_the_earlier_site_whole(tmp_path, monkeypatch):
    write_site(tmp_path / "old", earlier := {"a.js": b"1", "index.html": b"1"})
    write = Path.write_bytes

    def until_full(path, content):
        if content == b"too much":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", until_full)
    for name in ("old", "new"):
        with pytest.raises(AbduceError, match="No space left"):
            write_site(tmp_path / name, {"a.js": b"2", "index.html": b"too much"})
    assert contents(tmp_path / "old") == earlier
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_rules_without_comments_or_tests_give_the_same_results(path):
    kb, published = abduce.load(path), Rules.read(path).without_comments_or_tests().load()
    answers = max((test.answers for test in kb.model.tests), key=len)
    assert not published.model.tests
    assert published.revision == kb.revision
    assert published.run(answers).to_dict() == kb.run(answers).to_dict()
    assert str(published.run(answers).how()) == str(kb.run(answers).how())


def test_the_files_that_rules_need_go_with_them(tmp_path):
    files = {
        "rules/fee.kb": '# private\ninclude "../common.kb"\ninfer fee: number\ndecide fee from "fee.csv"\ngoal fee\n'
        'test "private" given size is big\n    expect fee = 9 # private\ntitle "Fee #1"\n',
        "rules/fee.csv": "size,fee\nbig,9\nsmall,2\n",
        "rules/fee.fr-CA.po": '# private\n#, fuzzy\nmsgid "Fee #1"\nmsgstr "Tarif #1"\n#~ msgid "private"\n',
        "rules/fee.old.kb.de.po": "private",
        "common.kb": "ask size: one of big, small # private\n",
    }
    (tmp_path / "rules").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    rules = Rules.read(tmp_path / "rules/fee.kb").without_comments_or_tests()
    assert "private" not in json.dumps(rules)
    assert tmp_path.name not in json.dumps(rules)
    assert rules.texts["fee.fr-CA.po"] == '\n#, fuzzy\nmsgid "Fee #1"\nmsgstr "Tarif #1"\n\n'
    assert rules.load().languages == ("en", "fr-CA")
    assert rules.load().title == "Fee #1"
    assert rules.load().run({"size": "small"})["fee"].value == 2


def test_a_site_has_all_the_python_that_its_pages_import(tmp_path):
    """Modules are imported late, so a site that lacks one would be published cleanly, and then fail."""
    for archive in archives.shell_archive(), *map(archives.language_archive, ["fr", "de", "nb"]):
        ZipFile(BytesIO(archive)).extractall(tmp_path)
    loaded = {path: abduce.load(path) for path in EXAMPLES}
    cases = [
        (Rules.read(path), json.dumps(write_case(kb.model, test.answers)))
        for path, kb in loaded.items()
        if not needs_numpy(kb.model)
        for test in kb.model.tests[:2]
    ]
    script = """
import json, sys
from abduce.publishing.device import *
from abduce.wording.language import Language
for rules, case in json.load(sys.stdin):
    device = Device(frame_for(Rules(*rules), Surroundings()))
    for action in "", "results", "report", "save":
        assert device.respond(json.dumps([["case", case], ["do", action]])).status == 200
    Playground(Surroundings(), *rules[2:0:-1]).edit("", rules[0], rules[1][rules[0]], "{}")
print(*(Language.named(tag).decimal_mark for tag in ("fr-CA", "de", "de-CH", "nb")))
"""
    command = [sys.executable, "-S", "-E", "-c", script]
    done = subprocess.run(command, input=json.dumps(cases), cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == ", , . ,\n", done.stderr


@pytest.mark.parametrize("between", ["", '#| msgid "Older"\n'])
def test_the_doubt_of_an_obsolete_translation_stays_with_it(tmp_path, between):
    (rules := tmp_path / "a.kb").write_text('title "Rain" "Wet" ask wet: yes/no goal wet')
    texts = {words.words: words.kind for words in texts_in(abduce.load(rules).model)}

    def entry(words, translation):
        context = f'msgctxt "{texts[words]}"\n' if texts[words] else ""
        return f'{context}msgid "{words}"\nmsgstr "{translation}"\n\n'

    obsolete = f'#, fuzzy\n{between}#~ msgid "Old"\n#~ msgstr "Vieux"\n\n'
    (tmp_path / "a.fr.po").write_text(
        f"{obsolete}{entry('Rain', 'Pluie')}#, fuzzy\n{entry('Wet', 'Sec')}{obsolete}"
    )
    kb = Rules.read(rules).without_comments_or_tests()._replace(language="fr").load()
    assert (kb.title, kb.introduction) == ("Pluie", "Wet")


@pytest.mark.parametrize("comment", ["# " + "#" * 80, '#| msgid "Room #~7"'])
def test_a_doubtful_translation_stays_doubtful_whatever_its_comments_hold(tmp_path, comment):
    (rules := tmp_path / "a.kb").write_text('title "Rain" ask wet: yes/no goal wet')
    (tmp_path / "a.fr.po").write_text(f'#, fuzzy\n{comment}\nmsgctxt "title"\nmsgid "Rain"\nmsgstr "Pluie"\n')
    assert Rules.read(rules).without_comments_or_tests()._replace(language="fr").load().title == "Rain"


def test_a_translation_and_a_knowledge_base_cannot_share_an_address(cli, tmp_path):
    for name in ("one.kb", "one.es.kb"):
        (tmp_path / name).write_text("ask wet: yes/no goal wet")
    cli("translate", tmp_path / "one.kb", "es")
    done = cli("publish", tmp_path / "one.kb", tmp_path / "one.es.kb", "-o", tmp_path / "site")
    assert (done.status, "one.es is the address of a knowledge base" in done.err) == (2, True)
