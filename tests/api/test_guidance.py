import datetime
import pickle

import pytest

import abduce
from abduce.api.conversation import Conversation
from abduce.views.messages import ErrorView, MessageView

CLINIC = abduce.loads("""
ask fits: yes/no "Is the child convulsing?"
ask child: yes/no "Is it a child?" label "it is a child" "it is an adult"
ask low: number "The low reading?"
ask high: number "The high reading?"
infer urgent: yes/no
    alert "Get help now."
let spread = high - low
goal urgent
goal spread if child
rule: if fits then urgent
require low <= high "The high reading cannot be below the low one."
""")
DATED = abduce.loads("ask born: date\nlet age = years(born, today)\ngoal age")


def test_an_alert_comes_once_before_the_next_question_and_again_with_the_results():
    conversation = Conversation(CLINIC.consult())
    assert (conversation.news().bulletins, conversation.consultation.alerts) == ((), [])
    conversation.take("yes")
    assert conversation.news().bulletins == (MessageView("Get help now.", "alert", is_markdown=True),)
    conversation.take("yes")
    assert conversation.news().bulletins == ()
    conversation.take("done")
    assert (
        conversation.news().alerts
        == conversation.consultation.outcome.to_dict()["alerts"]
        == ["Get help now."]
    )


def test_an_alert_that_a_change_undoes_is_withdrawn():
    conversation = Conversation(CLINIC.consult({"fits": True}))
    conversation.news()
    conversation.take("change fits = no")
    assert conversation.news().bulletins[0].text == "This no longer follows from the answers: Get help now."


def test_a_goal_that_does_not_apply_is_left_off_the_screen_and_the_report():
    conversation = Conversation(CLINIC.consult({"fits": True, "child": False, "low": 1, "high": 4}))
    outcome = conversation.consultation.outcome
    assert [goal.goal for goal in conversation.news().goals] == ["urgent"]
    assert outcome["spread"].applies is False
    assert "spread" not in outcome.to_html().lower()
    assert conversation.take("what if child = yes")[0].goals[1][2:4] == ("does not apply", "3")


def test_a_goal_that_may_not_apply_shows_no_value():
    conversation = Conversation(CLINIC.consult({"fits": False, "child": None, "low": 1, "high": 4}))
    (line,) = conversation.news().goals[1].lines
    assert (line.value, line.is_result) == ("it is not yet known whether this applies", False)
    assert "It would help to know whether it is a child." in str(line.account)


def test_require_refuses_an_answer_and_leaves_the_question_open():
    conversation = Conversation(CLINIC.consult({"fits": False, "child": True, "high": 4}))
    refusal = conversation.take("9")[0]
    assert isinstance(refusal, ErrorView)
    assert "The high reading cannot be below the low one." in refusal.text
    assert (conversation.question.name, "low" in conversation.consultation.answers) == ("low", False)


def test_changes_made_together_are_judged_and_undone_together():
    conversation = Conversation(CLINIC.consult({"low": 1, "high": 4}))
    assert conversation.take("change low = 10 and high = 20") == []
    assert conversation.consultation.answers == {"low": 10, "high": 20}
    conversation.take("back")
    assert conversation.consultation.answers == {"low": 1, "high": 4}


def test_a_saved_answer_that_a_require_refuses_is_dropped():
    consultation = CLINIC.consult()
    (message,) = consultation.resume({"low": 9, "high": 4})
    assert "cannot be below" in message
    assert consultation.answers == {"low": 9}


@pytest.fixture
def clock(monkeypatch):
    class Clock(datetime.date):
        now = datetime.date(2030, 5, 31)

        @classmethod
        def today(cls):
            return cls.now

    monkeypatch.setattr("abduce.engine.inquiry.datetime", type("Module", (), {"date": Clock}))
    return Clock


def test_a_case_does_not_change_at_midnight(clock):
    consultation = DATED.consult()
    clock.now = datetime.date(2030, 6, 1)
    consultation.answer("2001-01-01")
    consultation.back()
    consultation.answer("2000-06-01")
    consultation.reload(DATED)
    resumed = DATED.consult()
    resumed.resume(consultation.saved_case)
    for each in (consultation, resumed, pickle.loads(pickle.dumps(consultation))):
        assert (each.outcome["age"].value, each.saved_case["$case"]["today"]) == (29, "2030-05-31")
    assert f"31 May 2030 (2030-05-31), under revision {DATED.revision}" in consultation.outcome.to_html()
    consultation.restart()
    consultation.answer("2000-06-01")
    assert consultation.outcome["age"].value == 30


def test_the_date_of_the_case_is_not_an_answer_to_undo():
    with pytest.raises(abduce.AbduceError, match="nothing to undo"):
        DATED.consult({"today": "2030-01-01"}).back()


def test_why_says_what_stopped_the_goals_when_none_applies():
    consultation = CLINIC.consult({"child": False}, goals=["spread"])
    assert "It is an adult" in str(Conversation(consultation).take("why")[0])


@pytest.mark.parametrize(
    ("by", "rival"),
    [("by max", "if s unless d then v = 7"), ("", "if s then v = w"), ("by sum", "if s then v = 0 * w")],
)
def test_an_alert_waits_while_its_number_could_still_become_unknown(by, rival):
    kb = abduce.loads(f"""
        ask d: yes/no
        ask s: yes/no default no
        ask n: number
        ask w: number
        infer v: number {by} alert "V is {{v}}"
        goal v
        rule: {rival}
        rule: if n > 0 then v = n
    """)
    consultation = kb.consult({"d": None, "w": None, "n": 5})
    assert (consultation.outcome["v"].value, consultation.alerts) == (5, [])
    consultation.answer(False)
    assert consultation.alerts == ["V is 5"]


@pytest.mark.parametrize("by", ["", "by first", "by max", "by sum"])
def test_an_alert_does_not_wait_for_the_cf_of_its_number(by):
    kb = abduce.loads(f"""
        ask a: yes/no
        ask b: yes/no
        infer v: number {by} alert "V is {{v}}"
        goal v
        rule: if a or b then v = 5
    """)
    consultation = kb.consult({"a": 0.6})
    assert (consultation.question.name, consultation.alerts) == ("b", ["V is 5"])


LIMITED = abduce.loads("""
ask a: number
ask adds: yes/no
ask b: number default 0
require a < b "a must be below b"
let total = (if adds then a + b else a)
let double = 2 * a
goal total
""")


def test_a_requirement_waits_for_a_question_whose_default_would_break_it():
    consultation = LIMITED.consult({"adds": True})
    consultation.answer(1)
    assert consultation.outcome.find("a + 1").value == 2
    assert pickle.loads(pickle.dumps(consultation.outcome))["total"].value == 1
    for refused in (None, 1):
        with pytest.raises(abduce.AnswerError, match="a must be below b"):
            consultation.answer(refused)
    consultation.answer(9)
    assert consultation.outcome["total"].value == 10
    assert LIMITED.run({"adds": True, "a": 1}, sources={"b": lambda _: 9})["total"].value == 10


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: LIMITED.run({"a": 1}),
        lambda: LIMITED.run({"a": 1, "adds": True}, sources={"b": lambda _: None}),
        lambda: LIMITED.consult({"a": 1}, goals=["double"]).answer(None),
    ],
)
def test_a_requirement_judges_a_default_whose_question_will_not_be_asked(attempt):
    with pytest.raises(abduce.AnswerError, match="a must be below b"):
        attempt()


def test_a_requirement_asks_a_question_whose_default_alone_would_break_it():
    consultation = LIMITED.consult({"adds": False})
    consultation.answer(1)
    assert (consultation.question.name, consultation.outcome.missing) == ("b", ["b"])
    consultation.change("a", -1)
    assert consultation.question is None
    alone = abduce.loads('ask a: number\nask agrees: yes/no default no\nrequire agrees "Agree."\ngoal a')
    assert alone.consult({"a": 1}).question.name == "agrees"


def test_a_reply_whose_requirement_is_never_mended_does_not_count():
    conversation = Conversation(LIMITED.consult({"adds": False}))
    conversation.take("1")
    assert "a must be below b" in conversation.take("done")[0].text
    consultation = conversation.consultation
    assert (consultation.outcome["total"].value, consultation.set_aside) == (None, {"a": 1})
    assert LIMITED.run(consultation.saved_case)["total"].value is None


CHILDREN = """
context child
context toy in child
ask age of child: number
let children = count child
let total = sum child (age)
goal total
"""


@pytest.mark.parametrize(
    ("condition", "refused", "accepted"),
    [
        ("count child >= 1", {"child": 0}, {"child": 1}),
        ("children >= 1", {"child": []}, {}),
        ("count child <= 2", {"child[3].age": 4}, {"child": 2}),
        ("some child (age < 5)", {"child": 0}, {"child": 1}),
        ("age < 1 or count toy >= 1", {"child": [{"age": 3, "toy": 0}]}, {"child": [{"age": 3, "toy": 1}]}),
    ],
)
def test_a_requirement_on_the_number_of_instances(condition, refused, accepted):
    kb = abduce.loads(f'{CHILDREN}require {condition} "Wrong number."')
    with pytest.raises(abduce.AnswerError, match="Wrong number"):
        kb.run(refused)
    assert list(kb.run(accepted)) == ["total"]


@pytest.mark.parametrize("kind", ["one of", "any of"])
def test_a_value_that_a_requirement_would_refuse_is_not_offered(kind):
    kb = abduce.loads(f"""
        ask region: one of north, south
        ask town: {kind} cove, ayr, bay
        require not (region is north and town is cove) "Not in the north."
        goal region, town
    """)
    assert kb.consult({"region": "south"}).question.values == ("cove", "ayr", "bay")
    conversation = Conversation(kb.consult({"region": "north"}))
    assert conversation.news().menu == conversation.question.values == ("ayr", "bay")
    assert conversation.take("cove")[0].text == "Not in the north."
    conversation.take("1")
    assert conversation.consultation.answers["town"] in ("ayr", ["ayr"])
    assert conversation.take("change town")[0].menu == ("ayr", "bay")


def test_yesterday_goes_by_the_day_of_the_case_wherever_it_is_said(cli, tmp_path):
    (path := tmp_path / "late.kb").write_text("ask d: date\nlet late = days(d, today)\ngoal late")
    (file := tmp_path / "case.json").write_text('{"$case": {"today": "2020-03-01"}}')
    kb, day, said = abduce.load(path), {"today": "2020-03-01"}, {"d": "yesterday"}
    changed, resumed = kb.consult(day), kb.consult(day)
    changed.change_all(said)
    resumed.resume(said)
    fetched = kb.run(day, sources={"d": lambda _: "yesterday"})
    for outcome in (changed.outcome, resumed.outcome, fetched, kb.run(day).what_if(said)):
        assert outcome.answers["d"] == "2020-02-29"
    for command in ("run", "consult"):
        assert '"value": 1.0' in cli(command, path, "--case", file, "d=yesterday", "--json").out


def test_a_range_to_today_holds_even_if_the_day_of_the_case_is_unknown():
    kb = abduce.loads("ask born: date 1900-01-01 to today\nlet age = years(born, today)\ngoal age")
    for _ in range(1500):
        assert kb.run({"born": "2000-01-01", "today": None})["age"].value is None
    with pytest.raises(abduce.AnswerError, match="cannot be after today"):
        kb.run({"born": "2999-01-01", "today": None})


def test_today_can_have_no_source():
    with pytest.raises(abduce.AbduceError, match="never asked"):
        DATED.run({"born": "2000-01-01"}, sources={"today": lambda _: "2010-01-01"})


def test_an_unanswered_date_stays_unanswered_after_many_runs():
    kb = abduce.loads("ask b: yes/no\nask d: date\nlet v = b and d is known\ngoal v")
    for case in [{"b": True, "d": "2024-01-01"}, {"b": False}] * 300:
        kb.run(case)
    outcome = kb.run({"b": True})
    assert (outcome.answers, outcome.missing) == ({"b": True}, ["d"])


def test_a_refusal_leaves_a_gap_for_what_is_unknown():
    kb = abduce.loads('ask a: number\nask t: text\nrequire a > 0 "Too few for {t}"\ngoal a, t')
    with pytest.raises(abduce.AnswerError, match=r"^Too few for …$"):
        kb.run({"a": 0})
