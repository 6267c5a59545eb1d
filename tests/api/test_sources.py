import pickle

import pytest

import abduce
from abduce.api.sources import SourceError

LOANS = abduce.loads("""
ask member: yes/no "Are you a member?"
ask number: whole number 1 to 99 "What is your number?"
ask balance: number "What is your balance?"
ask guarantor: yes/no "Have you a guarantor?"
infer loan: yes/no
goal loan
rule: if member and number > 0 and balance > 100 and guarantor then loan
""")
MEMBER = {"member": True, "number": 7, "guarantor": True}


class Source:
    def __init__(self, function):
        self.function, self.calls = function, 0

    def __call__(self, answers):
        self.calls += 1
        return self.function(answers)


def test_a_source_is_called_once_with_the_answers_so_far():
    balance = Source(lambda answers: answers["number"] * 20)
    outcome = LOANS.run(MEMBER, sources={"balance": balance})
    assert (outcome["loan"].value, outcome.answers["balance"], balance.calls) == (True, 140, 1)


@pytest.mark.parametrize("answers", [{"member": False}, MEMBER | {"balance": 5}, {"member": True}])
def test_a_source_that_cannot_matter_is_not_called(answers):
    balance = Source(lambda _: 500)
    assert LOANS.run(answers, sources={"balance": balance})["loan"].value is None
    assert balance.calls == 0


def test_none_leaves_it_unknown_in_a_run_and_to_the_person_in_a_consultation():
    balance = Source(lambda _: None)
    assert LOANS.run(MEMBER, sources={"balance": balance}).missing == ["balance"]
    consultation = LOANS.consult(MEMBER, sources={"balance": balance})
    assert consultation.question.name == "balance"
    consultation.answer(500)
    assert consultation.back() == "balance"
    assert (consultation.question.name, balance.calls) == ("balance", 2)


def test_a_consultation_passes_over_what_a_source_gives_going_forward_and_back():
    balance = Source(lambda _: 500)
    consultation = LOANS.consult(sources={"balance": balance})
    for answer in (True, 7):
        assert balance.calls == 0
        consultation.answer(answer)
    assert consultation.question.name == "guarantor"
    assert consultation.back() == "number"
    consultation.answer(8)
    consultation.answer(True)
    assert (consultation.outcome.asked, balance.calls) == (["member", "number", "guarantor"], 1)
    assert consultation.outcome["loan"].value is True


def test_a_source_is_asked_again_only_if_an_answer_that_it_read_has_changed():
    balance = Source(lambda answers: {7: 500, 8: 20}[answers["number"]])
    consultation = LOANS.consult(MEMBER, sources={"balance": balance})
    assert consultation.outcome["loan"].value is True
    consultation.change("guarantor", "yes 0.9")
    assert (consultation.outcome["balance"].value, balance.calls) == (500, 1)
    consultation.change("number", 8)
    assert (consultation.outcome["balance"].value, balance.calls) == (20, 2)


def test_a_failure_loses_nothing_and_can_be_retried_or_worked_round():
    balances = {}
    first, second, third = (LOANS.consult(MEMBER, sources={"balance": lambda _: balances[7]}) for _ in "123")
    for consultation in (first, second, third):
        with pytest.raises(SourceError, match="source for balance failed: KeyError") as failure:
            _ = consultation.question
        assert (failure.value.name, type(failure.value.__cause__)) == ("balance", KeyError)
        assert consultation.outcome.answers == MEMBER
    first.change("balance", 500)
    assert first.outcome["loan"].value is True
    assert second.done().missing == ["balance"]
    balances[7] = 500
    assert (third.question, third.outcome["loan"].value) == (None, True)


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({"balance": lambda _: "lots"}, "source for balance failed.*`lots`"),
        ({"balanse": lambda _: 1}, "Did you mean `balance`"),
        ({"loan": lambda _: True}, "never asked"),
        ({"balance": 500}, "not a function"),
        ([len], "map names to functions"),
    ],
)
def test_a_bad_source_is_named(sources, message):
    with pytest.raises(abduce.AbduceError, match=message):
        LOANS.run(MEMBER, sources=sources)


def test_a_source_can_give_the_instances_of_a_context():
    kb = abduce.loads("context room\nask area of room: number\nlet total = sum room (area)\ngoal total")
    sources = {"room": lambda _: [{"area": 10}, {"area": 12}]}
    assert kb.run(sources=sources)["total"].value == kb.consult(sources=sources).outcome["total"].value == 22


def rich(_):
    return 500


def test_a_consultation_keeps_its_sources_through_pickling_and_reloading():
    consultation = pickle.loads(pickle.dumps(LOANS.consult(MEMBER, sources={"balance": rich})))
    assert consultation.outcome["loan"].value is True
    assert consultation.reload(LOANS) == []
    assert (consultation.question, consultation.back()) == (None, "guarantor")
