"""A translation changes words, and nothing else."""

import json
import pickle
import random
import re
from pathlib import Path

import pytest

import abduce
from abduce.api.files import bundled
from abduce.authoring.testing import run_tests
from abduce.cases.answers import write_case
from mock_translations import disguised, in_disguise
from random_interviews import random_answer

TESTS = Path(__file__).parents[1]
ORCHARD = Path(__file__).with_name("orchard.kb")
FILES = [
    ORCHARD,
    *(bundled()[name] for name in ("flight", "heating", "infection", "news2", "showcase", "tipping")),
    *sorted(TESTS.glob("cases/interviews/*.kb")),
    *sorted(TESTS.glob("conformance/*/*.kb")),
]
CASE = {"farm": "The Manor", "area": 1500, "planted": "2024-05-01", "blight": True, "tree": 0, "worker": 0}


def some_answer(rng, question):
    if question.kind == "names":
        return rng.sample(["Ann", "Bob", "Cy"], rng.randint(1, 2))
    if question.kind == "text":
        return rng.choice(["The Manor", "Hill", "Large holding"])
    if question.kind == "time":
        return f"{rng.randint(9, 16)}:30"
    answer = random_answer(rng, question)
    if question.kind == "number" and answer and not question.whole:
        return answer - 0.125
    is_doubtful = answer and question.kind in ("yes/no", "one of") and rng.random() < 0.3
    return (answer, 0.6) if is_doubtful and answer != "no" else answer


def taken(consultation, answer):
    try:
        consultation.answer(answer)
    except abduce.AnswerError:
        return False
    return True


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_questions_results_and_saved_cases_are_the_same_in_every_language(path, tmp_path):
    original = abduce.load(in_disguise(path, tmp_path))
    editions = [original, original.in_language("ru")]
    editions += [abduce.load(path, tag) for tag in abduce.load(path).languages[1:]]
    assert not any(verdict.failures for kb in editions for verdict in run_tests(kb.programs))
    for seed in range(12 if path == ORCHARD else 4):
        rng, consultations = random.Random(seed), [kb.consult() for kb in editions]
        first = consultations[0]
        for _ in range(40):
            assert {each.open_name for each in consultations} == {first.open_name}
            if not first.question:
                break
            answer = some_answer(rng, first.question)
            assert len({taken(each, answer) for each in consultations}) == 1
        saved, outcome = json.dumps(first.saved_case), first.done().to_dict()
        for kb, consultation in zip(editions, consultations, strict=True):
            consultation.done()
            assert json.dumps(consultation.saved_case) == saved
            for found in consultation.outcome.to_dict(), kb.run(json.loads(saved)).to_dict():
                assert figures(found) == figures(outcome)


def figures(outcome):
    return {goal: (each["value"], each["cf"]) for goal, each in outcome["results"].items()}


@pytest.mark.parametrize(
    "path", [ORCHARD, bundled()["flight"], bundled()["heating"]], ids=lambda path: path.stem
)
def test_what_is_shown_for_an_answer_reads_back_as_that_answer(path, tmp_path):
    kb, rng = abduce.load(in_disguise(path, tmp_path), "ru"), random.Random(1)
    for _ in range(6):
        typed, given = kb.consult(), kb.consult()
        for _ in range(40):
            if not (question := given.question):
                break
            answer = some_answer(rng, question)
            if taken(given, answer[0] if isinstance(answer, tuple) else answer):
                held, variable = given.transcript.said.get(question.name), question.variable
                is_shown = held and question.kind != "names"
                typed.answer(variable.type.show_answer(variable, held) if is_shown else answer)
        assert typed.answers == given.answers


def test_a_concluded_text_is_translated_where_it_is_shown_and_nowhere_else(orchard, translated):
    translated({"Large holding": "Grand domaine", "Old holding": "Grand domaine", "manor": "manoir"})
    outcome = abduce.load(orchard, "fr").run(CASE | {"owner": "Ann", "agent": "Old holding"})
    assert outcome.to_dict()["results"]["band"]["value"] == outcome["band"].value == "Large holding"
    assert list(outcome["band"].advice) == ["Your band is Grand domaine. Tell Ann and Old holding."]
    assert (outcome["grant"].value, outcome["sick"].cf) == (3750, 0.9)


def test_answers_are_read_in_the_language_and_in_the_original(orchard, translated):
    words = {"acres": "arpents", "acre": "arpent", "sandy": "sableux", "gritty, loose": "léger"}
    translated(words | {"fairly sure": "assez sûr"})
    kb = abduce.load(orchard, "fr")
    typed = {"area": "1,500 arpents", "planted": "6 avril 2024", "soil": "léger", "blight": "assez sûr"}
    meant = {"area": 1.5, "planted": "2024-04-06", "soil": "light", "blight": "yes 0.6"}
    assert kb.consult(typed).answers.items() >= meant.items()
    assert (
        kb.consult({"area": "2 acres", "soil": "gritty"}).answers.items()
        >= {"area": 2, "soil": "light"}.items()
    )
    assert kb.consult(typed).saved_case["$case"]["units"] == {"area": "acres"}


def test_a_case_file_is_read_as_the_original_reads_it(cli, orchard, translated, tmp_path):
    translated({"wide": "sandy", "sandy": "sableux"})
    (case := tmp_path / "case.json").write_text(
        json.dumps(CASE | {"AREA": "1,500", "area": "1,500", "soil": "sandy"})
    )
    for command in "run", "consult":
        english, french, american = (
            json.loads(cli(command, orchard, "--case", case, "--json", "--language", tag).out)
            for tag in ("en", "fr", "en-US")
        )
        assert figures(english) == figures(french) == figures(american)
        assert (figures(french)["grant"][0], figures(french)["sick"][1]) == (3750, 0.95)
    typed = cli("run", orchard, "--case", case, "area=1,500", "--json", "--language", "fr")
    assert figures(json.loads(typed.out))["grant"][0] == 2.25


def test_the_prompt_has_no_word_of_the_original(cli, tmp_path):
    replies = ["Холм", "?", "why", "-1", "0", "2,5", "01.05.2024", "1", "yes"]
    done = cli("consult", in_disguise(ORCHARD, tmp_path), "--language", "ru", stdin="\n".join(replies))
    assert disguised("An orchard needs some land.") in done.out
    assert set(re.findall("[A-Za-z]{2,}", done.out)) <= {"why", "yes", "letter"}


@pytest.mark.parametrize("name", ["digits", "weather", "words", "car-network", "fever", "medical-test"])
def test_the_working_of_a_network_or_a_markov_model_has_no_name_of_the_original(name, tmp_path):
    kb = abduce.load(in_disguise(bundled()[name], tmp_path), "ru")
    workings = [str(kb.run(write_case(kb.model, test.answers)).how()) for test in kb.model.tests]
    assert set(re.findall("[a-z]{3,}", " ".join(workings))) <= {"max"}


def test_an_instance_is_called_by_the_translations_word(orchard, translated):
    translated({"tree": "arbre", "worker": "ouvrier", "Is {worker} trained?": "{Worker} est-il formé ?"})
    consultation, texts = abduce.load(orchard, "fr").consult(CASE | {"tree": 2, "worker": 1}), []
    while question := consultation.question:
        texts.append(question.text)
        consultation.answer(None)
    assert {"Arbre 1\xa0: How tall is it?", "ouvrier 1 est-il formé ?"} <= set(texts)


def test_a_pickle_keeps_its_translation_and_a_reload_reads_it_again(orchard, translated):
    translated({"What is the farm called?": "Son nom ?"})
    consultation = abduce.load(orchard, "fr").consult({"area": 2})
    pickled = pickle.dumps(consultation)
    po = translated({"What is the farm called?": "Quelle ferme ?"})
    assert consultation.reload() == []
    assert (consultation.question.text, consultation.answers["area"]) == ("Quelle ferme ?", 2)
    assert pickle.loads(pickle.dumps(consultation)).question.text == "Quelle ferme ?"
    po.unlink()
    assert pickle.loads(pickled).question.text == "Son nom ?"


def test_a_cached_model_has_the_translation_as_it_is_now(orchard, translated):
    orchard.write_text(orchard.read_text("utf-8") + "#" * 20_000, "utf-8")
    for title in "Verger", "Prime":
        translated({"Orchard grant": title})
        assert [abduce.load(orchard, tag).title for tag in ("fr", None, "fr-CA")] == [
            title,
            "Orchard grant",
            title,
        ]


def test_rules_in_a_language_without_a_catalogue_take_the_shells_words_from_their_file(cli, tmp_path):
    (rules := tmp_path / "regen.kb").write_text('language de\nask nass: yes/no "Nass?"\ngoal nass\n')
    assert cli("translate", rules, "de").status == 0
    text = (po := tmp_path / "regen.de.po").read_text("utf-8")
    assert "Nass?" not in text
    po.write_text(re.sub(r'(msgid "yes, y, true.*\nmsgstr )""', r'\1"ja, j"', text), "utf-8")
    assert abduce.load(rules).run({"nass": "ja"})["nass"].value is True
