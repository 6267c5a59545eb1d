import unicodedata

import pytest

import abduce

PLAIN = 'ask sky: one of clear, dark "Sky?"\ninfer rain: yes/no\ngoal rain\n# why\nrule: if sky is dark then rain cf 0.8\n'


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN.replace(" ", "\n\t").replace("#\n\t", "#"),
        PLAIN.upper(),
        PLAIN.replace('"Sky?"', "“Sky?”"),
        PLAIN.replace("0.8", "80%"),
        PLAIN.replace("0.8", "4/5"),
        PLAIN.replace("sky is dark", "the sky of the day == dark"),
        "\n".join(reversed(PLAIN.splitlines())),
    ],
)
def test_a_file_as_people_save_it(text, tmp_path):
    (tmp_path / "rain.kb").write_bytes(text.encode())
    assert abduce.load(tmp_path / "rain.kb").run({"sky": "dark"})["rain"].cf == 0.8


@pytest.mark.parametrize(
    "word",
    [
        *("test", "goal", "table", "state", "count", "start", "default", "one", "on", "off", "no", "none"),
        *("android", "at", "sum", "source", "rule", "notes", "बुखार", "Größe"),
    ],
)
def test_a_word_is_a_keyword_only_where_one_fits(word):
    kb = abduce.loads(f"""
        ask {word}: one of {word}, other default {word}
        infer x: yes/no
        goal {word}, x
        rule {word}: if {word} is {word} and {word} = {word} and (the {word} is one of {word}, other) then x
    """)
    assert [result.value for result in kb.run({word: word}).values()] == [word, True]


def test_names_ignore_normal_form():
    kb = abduce.loads(f"ask {unicodedata.normalize('NFD', 'fièvre_forte')}: yes/no goal FIÈVRE-FORTE")
    assert kb.run({"Fièvre forte": "y"})["fièvre-forte"].value is True


def test_exact_spelling_picks_among_lookalikes():
    kb = abduce.loads("ask gene: one of Aa, aA let x = gene is aA goal x")
    assert [kb.run({"gene": typed})["x"].value for typed in ("aA", "Aa")] == [True, False]
    with pytest.raises(abduce.AnswerError, match="could be Aa or aA"):
        kb.run({"gene": "aa"})


def test_text_is_kept_as_typed():
    kb = abduce.loads('title "a \\"b\\" \\\\ [c] # d\\ne" "one\n    two" ask a: yes/no goal a')
    assert (kb.title, kb.introduction) == ('a "b" \\ [c] # d\ne', "one two")


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2 + 3 * 4 ^ 2", 50),
        ("-2 ^ 2", -4),
        ("2 ^ -1", 0.5),
        ("2 ^ 3 ^ 2", 512),
        ("10 - 3 - 2", 5),
        ("12 / 3 / 2 * 4", 8),
        ("0.1 + 0.2 - 0.3", 0),
        ("round(2.5) + round(-2.5) * 10", -27),
        ("round(2.675, 2)", 2.68),
        ("round(1250, -2)", 1300),
        ("floor(0.3 / 0.1) + ceil(-1.5)", 2),
        ("max(1, abs(-3), min(7, 2))", 3),
        ("ln(exp(2)) + log10(1000) + sqrt(16)", 9),
        ("1 / 0", None),
        ("sqrt(-1)", None),
        ("(-8) ^ 0.5", None),
        ("exp(1000)", None),
        ("ln(0)", None),
        ("min(1, n)", None),
        ("n ^ 0", None),
    ],
)
def test_arithmetic(formula, value):
    outcome = abduce.loads(f"ask n: number let x = {formula} goal x").run()
    assert outcome["x"].value == value
    assert [notice.kind for notice in outcome.notices] == ["arithmetic"] * (
        value is None and " n" not in f" {formula}"
    )


class TestInclude:
    def write(self, folder, **files):
        for name, text in files.items():
            (folder / f"{name}.kb").write_text(text)
        return folder / "main.kb"

    def test_is_read_once_and_keeps_its_title_goals_and_tests(self, tmp_path):
        part = 'title "part" ask a: yes/no infer x: yes/no rule: if a then x cf 0.5 goal a test "t" expect x'
        main = 'include "part.kb" include "other.kb" goal x'
        kb = abduce.load(self.write(tmp_path, main=main, part=part, other='include "./part.kb"'))
        assert (kb.title, kb.goals, kb.model.tests, kb.run({"a": True})["x"].cf) == ("", ("x",), (), 0.5)

    @pytest.mark.parametrize(
        ("part", "words"),
        [
            ('include "main.kb"', r"include each other in a loop"),
            ("threshold off", "the threshold is off"),
            ('include "absent.kb"', "cannot read"),
            ('include "notes.txt"', "only .kb files"),
            ("ask b: bool", r"part\.kb:1:8"),
        ],
    )
    def test_errors(self, part, words, tmp_path):
        with pytest.raises(abduce.LoadError, match=words):
            abduce.load(self.write(tmp_path, main='include "part.kb" ask a: yes/no goal a', part=part))
