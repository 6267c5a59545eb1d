"""`abduce translate`, and what `check` says of its files."""

import json
import re

import pytest

import abduce
from abduce.api.files import bundled
from abduce.model.source import Source
from abduce.translation.po_files import read_po_file
from abduce.translation.updating import updated
from mock_translations import write_translation


def entries(po):
    return {(each.context, each.id): each for each in read_po_file(Source.read(po)) if each.id}


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), "utf-8")


def findings(cli, rules):
    return [each for each in json.loads(cli("check", rules, "--json").out) if each["file"].endswith(".po")]


def test_the_file_has_every_text_but_none_that_a_rule_compares(cli, orchard):
    done = cli("translate", orchard, "FR")
    listed = {words for _, words in entries(orchard.with_suffix(".fr.po"))}
    assert f"Left to translate: {len(listed)} of {len(listed)} texts." in done.err
    quoted = set(re.findall(r'"([^"]+)"', orchard.read_text("utf-8")))
    assert quoted - listed == {"£", "gritty", "loose", "a large holding"}
    assert {"gritty, loose", "It is new.", "New holding", "tree", "moth", "sick"} <= listed
    assert ("name of a rule", "manor") in entries(orchard.with_suffix(".fr.po"))
    assert "is up to date" in cli("translate", orchard, "fr").err


def test_the_shells_messages_follow_where_it_has_no_catalogue(cli, orchard):
    cli("translate", orchard, "de")
    listed = [words for _, words in entries(orchard.with_suffix(".de.po"))]
    order = ["Orchard grant", "It is new.", "Continue", "{model} has the prior 0"]
    assert sorted(order, key=listed.index) == order


def test_an_update_loses_nothing_that_a_translator_wrote(cli, orchard, translated):
    words = {
        "Who owns it?": "À qui ?",
        "It is new.": "Il est neuf.",
        "sandy": "sableux",
        "the farm": "la ferme",
    }
    po = translated(words | {"Orchard grant": "Prime"})
    edit(po, 'msgctxt "title"', '# Ask Marie.\nmsgctxt "title"')
    written = orchard.read_text("utf-8")
    changed = written.replace("Who owns it?", "Who owns it now?").replace("soil", "ground")
    orchard.write_text(changed.replace('label "the farm"', ""), "utf-8")
    assert cli("translate", orchard, "fr").status == 0
    now, kb = entries(po), abduce.load(orchard, "fr")
    guesses = {key: each.string for key, each in now.items() if each.fuzzy}
    assert guesses == {("question", "Who owns it now?"): "À qui ?", ("value of ground", "sandy"): "sableux"}
    assert '#| msgid "Who owns it?"' in po.read_text("utf-8")
    assert now["title", "Orchard grant"].user_comments == ["Ask Marie."]
    assert (kb.title, kb.questions["owner"].text) == ("Prime", "Who owns it now?")
    assert "is up to date" in cli("translate", orchard, "fr").err
    orchard.write_text(written, "utf-8")
    cli("translate", orchard, "fr")
    assert {text: each.string for (_, text), each in entries(po).items() if text in words} == words


def test_the_same_word_is_kept_for_each_variable_that_had_it(cli, tmp_path):
    (rules := tmp_path / "a.kb").write_text(
        "ask sky: one of grey, blue ask sea: one of grey, blue goal sky, sea"
    )
    cli("translate", rules, "fr")
    for word in "gris", "grise":
        edit(po := tmp_path / "a.fr.po", 'msgid "grey"\nmsgstr ""', f'msgid "grey"\nmsgstr "{word}"')
    rules.write_text("ask rain: yes/no goal rain")
    for _ in range(2):
        cli("translate", rules, "fr")
    assert re.findall(r'#~ msgstr "(.*)"', po.read_text("utf-8")) == ["gris", "grise"]


def test_check_counts_what_is_left(cli, orchard, translated):
    total = len(entries(translated({"Orchard grant": "Prime"})))
    (note,) = findings(cli, orchard)
    assert (note["severity"], note["message"]) == ("note", f"left to translate: {total - 1} of {total} texts")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ({"How large is {farm}?": "Taille de {ferme} ?"}, "`{ferme}` is not in the original"),
        ({"How large is {farm}?": "Sa taille ?"}, "leaves out `{farm}`"),
        ({"We cannot tell.": "Voyez {grant}."}, "`{grant}` is not in the original"),
        ({"wide": "large"}, "`large` stands for `large` already, so it cannot be `wide` too"),
        ({"moth": "bête", "aphid": "Bête"}, "stands for `moth` already"),
        ({"wide": "Sandy"}, "stands for `light` already"),
        ({"gritty, loose": "meuble, wide"}, "stands for `wide` already"),
        ({"fairly sure": "quite sure"}, "on the scale twice"),
        ({"fairly sure": "no"}, "another certainty"),
        ({"acres": "€"}, "would change how amounts in acres are read"),
        ({"Source: {source}": "Quelle: {quelle}"}, "braces differ"),
        ({"Source: {source}": "Quelle: {source"}, "braces differ"),
        ({"Source: {source}": "Quelle: {source.title}"}, "braces differ"),
    ],
)
def test_a_translation_that_cannot_be_used_is_an_error_at_its_line(cli, orchard, translated, words, message):
    po = translated(words, "de")
    error = next(each for each in findings(cli, orchard) if message in each["message"])
    assert error["severity"] == "error"
    assert po.read_text("utf-8").splitlines()[error["line"] - 1] == f'msgid "{list(words)[-1]}"'
    with pytest.raises(abduce.LoadError, match=re.escape(message)):
        abduce.load(orchard, "de")
    assert abduce.load(orchard).title == "Orchard grant"


@pytest.mark.parametrize(
    "broken",
    [
        'msgstr "Prime',
        "msgstr « Prime »",
        'msgstr "La "prime""',
        "<<<<<<< HEAD",
        'msgstring "Prime"',
        'msgid "Prime"',
        'msgstr "Prime"\nmsgstr "Aide"',
        'msgstr "Prime"\n\nmsgctxt "title"\nmsgid "Orchard grant"',
    ],
)
def test_a_broken_file_is_refused_at_its_line_and_left_as_it_is(cli, orchard, translated, broken):
    po = translated({"Orchard grant": "Prime"})
    ending = '\nmsgstr "Aide"' * broken.endswith('grant"')
    edit(po, 'msgstr "Prime"', broken + ending)
    text = po.read_text("utf-8")
    line = text[: text.index(broken) + len(broken)].count("\n") + 1
    done = cli("translate", orchard, "fr")
    assert (done.status, po.read_text("utf-8")) == (2, text)
    assert f"orchard.fr.po:{line}:1" in done.err
    assert [(each["code"], each["line"]) for each in findings(cli, orchard)] == [("translation", line)]


def test_another_region_may_borrow_a_file_and_another_script_may_not(cli, tmp_path):
    (rules := tmp_path / "a.kb").write_text('language sr-Latn title "Kiša" ask a: yes/no goal a', "utf-8")
    (tmp_path / "a.sr.po").write_text('msgctxt "title"\nmsgid "Kiša"\nmsgstr "Киша"\n', "utf-8")
    assert [abduce.load(rules, tag).title for tag in (None, "sr", "sr-Latn-BA")] == ["Kiša", "Киша", "Kiša"]
    assert cli("translate", rules, "sr-Latn-BA").status == 0
    assert ("title", "Kiša") in entries(tmp_path / "a.sr-Latn-BA.po")


def test_a_file_from_windows_or_with_no_header_is_read(orchard):
    text = '\ufeffmsgctxt "title"\r\nmsgid ""\r\n"Orchard grant"\r\nmsgstr\t"Prime à 50% de plus"  \r\n'
    orchard.with_suffix(".fr_ca.po").write_bytes(text.encode())
    assert abduce.load(orchard).languages == ("en-GB", "fr-CA")
    assert abduce.load(orchard, "fr-CA").title == "Prime à 50% de plus"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "flight-fr"], "`flight --language fr`"),
        (["consult", "flight.fr.po"], "`flight.kb --language fr`"),
        (["run", "flight", "--language", "de"], "It is in en-GB and fr."),
        (["run", "flight", "--language", "français"], "no language with the tag"),
        (["translate", "flight", "de"], "is bundled with abduce"),
    ],
)
def test_a_wrong_call_says_what_to_write(cli, arguments, message):
    done = cli(*arguments)
    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize("command", ["book", "graph", "test"])
def test_an_authors_tool_takes_the_language(cli, command):
    done = cli(command, "flight", "--language", "fr")
    assert done.status == 0
    assert {"book": "la date du vol", "graph": "claim", "test": "0 failed"}[command] in done.out


def test_the_bundled_translation_is_whole_and_up_to_date(cli):
    kb = abduce.load("flight", "fr")
    fresh = read_po_file(Source("", updated(kb.model.original, kb.language, kb.model.translation)))
    assert not fresh.obsolete
    assert findings(cli, bundled()["flight"]) == []


def test_comments_after_the_last_entry_are_kept(cli, orchard):
    cli("translate", orchard, "fr")
    po, ending = orchard.with_suffix(".fr.po"), '\n# msgid "Later"\n# msgstr "Plus tard"\n'
    po.write_text(po.read_text("utf-8") + ending, "utf-8")
    edit(orchard, "What is the farm called?", "What is its name?")
    for _ in range(2):
        cli("translate", orchard, "fr")
        text = po.read_text("utf-8")
        assert text.endswith(ending)
        assert text.count("Plus tard") == 1


def test_a_header_may_be_a_label_in_either_language(cli, tmp_path):
    (rules := tmp_path / "dog.kb").write_text('ask barks: yes/no label "it barks" let loud = barks goal loud')
    write_translation(rules, "es", lambda _, text: {"it barks": "ladra"}.get(text))
    for header in ("it barks", "ladra"):
        (tmp_path / "dogs.csv").write_text(f"Dogs,\n{header},id\nyes,1\n")
        assert "yes,1,true,1," in cli("batch", rules, tmp_path / "dogs.csv", "--language", "es").out
