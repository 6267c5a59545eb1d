from datetime import date
from types import SimpleNamespace

import pytest

import abduce
from abduce.engine import inquiry
from abduce.engine.asking.alerts import settled_alerts

CLAIM = """
ask abroad: yes/no
ask resident: yes/no
ask pay: number default 100
infer barred: yes/no
let award = pay / 2 say "You get {award}."
goal award if not barred
rule: if abroad and not resident then barred
"""


def consulted(kb, answers):
    consultation = kb.consult()
    while question := consultation.question:
        consultation.answer(answers[question.name])
    return consultation.outcome


def test_a_goal_applies_once_its_condition_is_established():
    outcome = consulted(abduce.loads(CLAIM), {"abroad": False, "pay": 30})
    assert outcome.asked == ["abroad", "pay"]
    assert (outcome["award"].value, outcome["award"].applies) == (15, True)


def test_a_goal_that_does_not_apply_asks_and_assumes_nothing():
    outcome = consulted(abduce.loads(CLAIM), {"abroad": True, "resident": False})
    assert outcome["award"].to_dict() == {"value": None, "cf": 0.0, "beliefs": {}, "applies": False}
    assert (outcome.missing, outcome.assumed) == ([], [])


def test_a_goal_whose_condition_is_undecided_is_unknown():
    outcome = consulted(abduce.loads(CLAIM), {"abroad": None, "resident": False})
    assert (outcome["award"].value, outcome["award"].applies) == (None, None)
    assert abduce.loads(CLAIM).run({}).missing == ["abroad", "resident", "pay"]


def test_a_goal_does_not_apply_once_its_condition_is_ruled_out():
    kb = abduce.loads(CLAIM.replace("if not barred", "if barred"))
    assert kb.run({"abroad": False})["award"].applies is False


def test_rules_still_read_a_goal_that_does_not_apply():
    kb = abduce.loads(CLAIM + "let twice = 2 * award\ngoal twice")
    assert kb.run({"abroad": True, "resident": False, "pay": 8})["twice"].value == 8


def test_a_goal_applies_if_any_of_its_statements_says_so():
    kb = abduce.loads(CLAIM + "goal award if pay < 10")
    applies = [kb.run({"abroad": True, "resident": False, "pay": pay})["award"].applies for pay in (5, 50)]
    assert applies == [True, False]


def test_each_instance_has_its_own_condition():
    kb = abduce.loads(
        "context box\nask size of box: number\nlet area of box = size ^ 2\ngoal area if size > 1"
    )
    assert [each.value for each in kb.run({"box": [{"size": 1}, {"size": 3}]}).values()] == [None, 9]
    results = kb.batch({"box[1].size": [1], "box[2].size": [3]})
    assert [list(results[f"box[{n}].area.applies"]) for n in (1, 2)] == [[False], [True]]


def test_a_table_says_where_a_goal_applies():
    cases = {"abroad": [False, True, None, False], "resident": [False] * 4, "pay": [30, None, 30, None]}
    results = abduce.loads(CLAIM).batch(cases)
    cells = {name: [each if each == each else None for each in column] for name, column in results.items()}
    assert cells["award.applies"] == [True, False, None, True]
    assert cells["award"] == [15, None, None, 50]
    assert cells["assumed"] == [None, None, None, "pay"]


TRIAGE = """
ask fitting: yes/no
ask limp: yes/no
ask weight: number
ask cough: yes/no
infer urgent: yes/no alert "Give diazepam now." say "Go to hospital."
infer care: any of oxygen, fluids alert oxygen "Give {weight} ml."
goal urgent, care
rule: if fitting then urgent cf 0.8
rule: if limp then urgent cf 0.5
rule: if fitting then care is oxygen
rule: if cough then care is fluids
"""


def alerts_after(text, answers):
    consultation = abduce.loads(text).consult(answers)
    return settled_alerts(consultation.outcome.inquiry, consultation.bounds)


def test_an_alert_does_not_wait_for_the_cf():
    assert alerts_after(TRIAGE, {}) == []
    assert alerts_after(TRIAGE, {"fitting": True}) == ["Give diazepam now."]


def test_an_alert_waits_while_its_goal_could_change():
    text = TRIAGE + "rule: if cough then not urgent"
    assert alerts_after(text, {"fitting": True}) == []
    assert alerts_after(text, {"fitting": True, "cough": False}) == ["Give diazepam now."]


def test_an_alert_waits_for_its_figures_but_not_for_other_values():
    assert alerts_after(TRIAGE, {"fitting": True, "weight": 9}) == ["Give diazepam now.", "Give 9 ml."]


def test_an_alert_waits_for_its_goal_to_apply():
    text = TRIAGE.replace("goal urgent, care", "goal urgent if cough")
    assert [alerts_after(text, {"fitting": True} | more) for more in ({}, {"cough": False})] == [[], []]
    assert alerts_after(text, {"fitting": True, "cough": True}) == ["Give diazepam now."]


def test_alerts_lead_the_advice():
    outcome = abduce.loads(TRIAGE).run({"fitting": True})
    assert outcome["urgent"].advice == ("Give diazepam now.", "Go to hospital.")
    assert outcome.inquiry.alerts() == ["Give diazepam now."]


COVER = """
ask weight: number
ask insured: number
ask unused: number
let fee = weight + insured / 100
goal fee
require insured <= 100 * weight "Cover is limited to 100 a kilo, and you have {weight}."
require unused > 0 "Never asked."
"""
MESSAGE = "Cover is limited to 100 a kilo, and you have 2."


def test_a_run_that_breaks_a_requirement_is_refused():
    with pytest.raises(abduce.AnswerError) as refusal:
        abduce.loads(COVER).run({"weight": 2, "insured": 201, "unused": 0})
    assert [(each.name, str(each)) for each in refusal.value.refusals] == [
        ("insured", MESSAGE),
        ("unused", "Never asked."),
    ]
    assert abduce.loads(COVER).run({"insured": 201})["fee"].value is None


def test_a_refused_answer_leaves_the_question_open():
    consultation = abduce.loads(COVER).consult({"weight": 2})
    with pytest.raises(abduce.AnswerError, match=MESSAGE):
        consultation.answer(201)
    assert consultation.question.name == "insured"
    consultation.answer(200)
    assert consultation.question is None
    assert consultation.outcome["fee"].value == 4


def test_a_requirement_holds_for_each_instance():
    kb = abduce.loads('context box\nask size of box: number\ngoal size\nrequire size < 5 "Too big."')
    with pytest.raises(abduce.AnswerError) as refusal:
        kb.run({"box": [{"size": 1}, {"size": 7}]})
    assert refusal.value.name == "box[2].size"


def test_commands_refuse_what_breaks_a_requirement(cli, tmp_path):
    (kb := tmp_path / "cover.kb").write_text(
        COVER + 'test "t" given weight = 2 and insured = 201 expect fee > 0'
    )
    (cases := tmp_path / "cases.csv").write_text("weight,insured\n2,200\n2,201\n")
    run, tests, batch = cli("run", kb, "weight=2", "insured=201"), cli("test", kb), cli("batch", kb, cases)
    assert (run.status, tests.status) == (2, 1)
    assert MESSAGE in run.err
    assert MESSAGE in tests.out
    assert f"row 2, column `insured`: {MESSAGE}" in " ".join(batch.err.split())


AGE = "ask born: date 1900-01-01 to today\nlet age = years(born, today)\ngoal age\n"


@pytest.fixture
def clock(monkeypatch):
    """Its `day` is the local date."""
    clock = SimpleNamespace(day=date(2030, 5, 31))
    monkeypatch.setattr(inquiry, "datetime", SimpleNamespace(date=SimpleNamespace(today=lambda: clock.day)))
    return clock


def test_today_stays_the_day_on_which_the_case_began(clock):
    outcome = abduce.loads(AGE).run({"born": "2000-06-01"})
    clock.day = date(2030, 6, 1)
    assert outcome["age"].value == 29
    assert outcome.what_if({"born": "2010-06-01"})["age"].value == 19


@pytest.mark.parametrize("by", ["", "by first", "by max"])
def test_a_concluded_date_past_today_is_unknown_with_a_notice(by):
    kb = abduce.loads(
        f"ask start: date infer due: date 1900-01-01 to today {by} goal due\n"
        "rule: if start is known then due = start + 1 year"
    )
    late, due = (kb.run({"start": start, "today": "2020-01-01"}) for start in ("2019-01-02", "2019-01-01"))
    assert (late["due"].value, due["due"].value) == (None, date(2020, 1, 1))
    assert [notice.kind for notice in late.notices] == ["arithmetic"] and not due.notices
    table = kb.batch({"start": ["2019-01-02", "2019-01-01"], "today": ["2020-01-01"] * 2})
    assert list(table["due"]) == [None, date(2020, 1, 1)]


def test_a_table_has_today_where_a_row_gives_none(clock):
    assert list(abduce.loads(AGE).batch({"born": ["2000-06-01"]})["age"]) == [29]
    with pytest.raises(abduce.AnswerError, match="row 2, column `born`: The date cannot be after today"):
        abduce.loads(AGE).batch({"born": ["2000-06-01", "2031-01-01"]})


def test_a_test_that_reads_today_must_give_it(cli, tmp_path):
    (kb := tmp_path / "age.kb").write_text(AGE + 'test "t" given born = 2000-01-01 expect age is unknown')
    done = cli("test", kb)
    assert done.status == 1
    assert "depends on `today`" in done.out
