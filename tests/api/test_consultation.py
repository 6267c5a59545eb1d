import json
import pickle
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import abduce

TEXT = """
    ask sky: one of clear, dark "What does the sky look like?" help "Look west."
    ask wind: number 0 to 200 unit "km/h" term strong = rise(20, 60)
    ask forecast-rain: yes/no
    infer rain: yes/no
    goal rain
    rule storm: if sky is dark and wind is strong then rain cf 0.8
    rule forecast: if forecast-rain then rain cf 0.7
"""
CASE = {"sky": "dark", "wind": 48, "forecast-rain": True}


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "rain.kb").write_text(TEXT)
    return abduce.load(tmp_path / "rain.kb")


def test_a_refused_answer_leaves_the_question_open(kb):
    consultation = kb.consult()
    question = consultation.question
    assert (question.name, question.text, question.values, question.help) == (
        "sky",
        "What does the sky look like?",
        ("clear", "dark"),
        "Look west.",
    )
    with pytest.raises(abduce.AnswerError):
        consultation.answer("green")
    assert consultation.question == question


def test_change_asks_only_what_has_become_relevant(kb):
    consultation = kb.consult({"sky": "clear", "forecast-rain": True})
    assert consultation.question is None
    consultation.change("sky", "dark")
    consultation.answer(48)
    assert (consultation.question, consultation.outcome.asked) == (None, ["wind"])
    assert consultation.outcome["rain"].cf == pytest.approx(0.868)


def test_done_and_back(kb):
    consultation = kb.consult()
    consultation.answer("dark")
    assert consultation.done().missing == ["wind", "forecast-rain"]
    assert consultation.question is None
    assert (consultation.back(), consultation.question.name) == (None, "wind")
    assert (consultation.back(), consultation.question.name) == ("sky", "sky")
    with pytest.raises(abduce.AbduceError, match="nothing to undo"):
        consultation.back()


def test_what_if_changes_nothing(kb):
    consultation = kb.consult(CASE)
    assert consultation.what_if({"sky": "clear"})["rain"].cf == 0.7
    assert consultation.answers == CASE


def test_reload_keeps_what_fits_and_survives_a_broken_file(kb):
    consultation = kb.consult(CASE)
    kb.path.write_text("rule: if")
    with pytest.raises(abduce.LoadError):
        consultation.reload()
    assert consultation.answers == CASE
    kb.path.write_text(TEXT.replace("dark", "black").replace("0.7", "0.6"))
    (refusal,) = consultation.reload()
    assert refusal.startswith("sky: ")
    assert (consultation.question.name, consultation.outcome["rain"].cf) == ("sky", 0.6)


def test_save_is_private_and_does_not_overwrite(kb, tmp_path):
    path = tmp_path / "case.json"
    kb.consult(CASE).save(path)
    with pytest.raises(abduce.AbduceError, match="exists"):
        kb.consult().save(path)
    saved = json.loads(path.read_text())
    assert (saved.pop("$case")["revision"], saved) == (kb.revision, CASE)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert sorted(each.name for each in tmp_path.iterdir()) == ["case.json", "rain.kb"]


def test_pickling(kb):
    consultation = kb.consult()
    consultation.answer("dark")
    assert pickle.loads(pickle.dumps(consultation)).question.name == "wind"
    assert pickle.loads(pickle.dumps(kb.run(CASE))).to_dict() == kb.run(CASE).to_dict()


def test_threads_share_a_knowledge_base(kb):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda wind: kb.run({"sky": "dark", "wind": wind})["rain"].cf, range(31, 61)))
    assert found == pytest.approx([(wind - 20) / 40 * 0.8 for wind in range(31, 61)])


@pytest.mark.parametrize(
    "call",
    [
        lambda kb: abduce.load("no-such.kb"),
        lambda kb: abduce.load(None),
        lambda kb: abduce.loads(b"goal x"),
        lambda kb: kb.run(["sky"]),
        lambda kb: kb.run({1: 2}),
        lambda kb: kb.run(goals=["sun"]),
        lambda kb: kb.run()["sun"],
        lambda kb: kb.run().how("rain is wet"),
        lambda kb: kb.consult(CASE).answer("yes"),
        lambda kb: kb.consult(CASE).why(),
        lambda kb: kb.consult().save("no/such/folder.json"),
        lambda kb: abduce.loads(TEXT).consult().reload(),
    ],
)
def test_every_error_is_an_abduce_error(kb, call):
    with pytest.raises(abduce.AbduceError):
        call(kb)


def test_certainty_rules_import_nothing_heavy():
    script = "import abduce, sys; abduce.load('car').run().to_dict(how=True); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "rich", "prompt_toolkit", "click", "polars"} & set(modules)


def test_questions_describe_what_they_accept():
    kb = abduce.loads("ask n: whole number 1 to 9\nask c: one of red, blue\nask x: number\nlet y = x\ngoal y")
    ranges = {name: (each.low, each.high, each.whole) for name, each in kb.questions.items()}
    assert ranges == {"n": (1, 9, True), "c": (None, None, False), "x": (None, None, False)}
    assert kb.questions["c"].choices == (("red", "red"), ("blue", "blue"))


def test_a_refused_answer_names_its_variable():
    with pytest.raises(abduce.AnswerError) as refusal:
        abduce.load("rain").consult().answer("purple")
    assert refusal.value.name == "sky"


def test_a_range_to_today_ends_on_the_day_of_the_case():
    kb = abduce.loads("ask born: date 1900-01-01 to today let age = years(born, today) goal age")
    assert str(kb.consult({"today": "2020-05-06"}).question.high) == "2020-05-06"
