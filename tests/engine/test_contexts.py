import json

import pytest

import abduce

NESTED = {
    "culture": [{"site": "blood", "organism": [{"stain": "pos"}, {"stain": "neg", "morphology": "rod"}]}]
}


@pytest.fixture
def kb(cases):
    return abduce.load(cases / "contexts" / "bacteremia.kb")


def test_lists_of_objects_are_paths(kb):
    assert kb.run(NESTED).answers == {
        "culture": 1,
        "culture[1].site": "blood",
        "culture[1].organism": 2,
        "culture[1].organism[1].stain": "pos",
        "culture[1].organism[2].stain": "neg",
        "culture[1].organism[2].morphology": "rod",
    }
    assert list(kb.run(NESTED)) == [
        "culture[1].organism[1].identity",
        "culture[1].organism[2].identity",
        "cover-anaerobes",
    ]


def test_questions_name_their_instance_and_counts_come_first(kb):
    consultation, texts = kb.consult(), []
    for answer in (2, 1, "urine", "acid-fast", 0):
        texts.append(consultation.question.text)
        consultation.answer(answer)
    assert consultation.outcome.asked == [
        "culture",
        "culture[1].organism",
        "culture[1].site",
        "culture[1].organism[1].stain",
        "culture[2].organism",
    ]
    assert texts[3].startswith("Culture 1, organism 1: ")
    assert consultation.question is None


def test_fewer_instances_drop_their_answers_and_back_restores_them(kb):
    consultation = kb.consult(NESTED)
    consultation.change("Culture[1].Organism", 1)
    assert not any("organism[2]" in path for path in consultation.answers)
    consultation.back()
    assert consultation.answers == kb.run(NESTED).answers


def test_an_unknown_number_of_instances_has_no_upper_bound(kb):
    outcome = kb.run({"culture": 2, "culture[1].organism[1].morphology": "rod"}, goals=["rods"])
    assert json.loads(json.dumps(outcome.to_dict(), allow_nan=False))["results"]["rods"]["range"] == [1, None]
    assert outcome.missing == ["culture[2].organism"]


def test_a_goal_may_be_one_instance(kb):
    path = "culture[1].organism[2].identity"
    assert list(kb.run(NESTED, goals=[path])) == [path]


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"culture": 10**9}, "out of range"),
        ({"culture[999999999].site": "blood"}, "numbered from 1 to 10,000"),
        ({"culture[0].site": "blood"}, "numbered from 1"),
        ({f"culture[{index}].organism": 10_000 for index in range(1, 1000)}, "the limit is"),
        ({"culture": 1, "culture[2].site": "blood"}, r"answers for culture\[2\]"),
        ({"site": "blood"}, r"culture\[1\].site"),
    ],
)
def test_impossible_instances_are_refused(kb, case, words):
    with pytest.raises(abduce.AnswerError, match=words):
        kb.run(case)


def test_a_rule_cannot_read_below_without_saying_which():
    with pytest.raises(abduce.LoadError, match="some pet"):
        abduce.loads("context pet ask ill of pet: yes/no infer x: yes/no goal x rule: if ill then x")


def test_a_thousand_instances(cases):
    outcome = abduce.load(cases / "contexts" / "household.kb").run(
        {"member": [{"wages": 500, "age": 20}] * 1000}
    )
    assert (outcome["income"].value, outcome["eligible"].value) == (500_000, True)
    assert "member 1000" in str(outcome.how())


def test_the_number_of_instances_is_asked_when_their_tables_are_the_evidence():
    consultation = abduce.loads("""
        context sample  ask positive of sample: yes/no  infer ill: yes/no  goal ill
        table ill: yes 0.001  table positive given ill when yes: yes 0.99 when no: yes 0.05
    """).consult()
    assert consultation.outcome.missing == ["sample"]
    for answer in (2, True, True):
        consultation.answer(answer)
    # 0.001 × 0.99² / (0.001 × 0.99² + 0.999 × 0.05²)
    assert consultation.outcome["ill"].beliefs["yes"] == pytest.approx(0.281832, abs=1e-6)
    assert consultation.question is None
