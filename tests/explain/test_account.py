"""The plain `why` of a result."""

import json
import re
from statistics import median

import pytest

import abduce
from abduce.api.files import bundled
from abduce.api.outcome import Outcome

ROAD = abduce.loads("""
    ask frost: yes/no label "there is frost" "there is no frost"
    ask heat: number unit "°C" label "the temperature"
    ask gritted: yes/no label "the road is gritted" "the road is not gritted"
    ask shade: yes/no label "the road is in shade"
    ask town: yes/no label "the road is in town" "the road is in the country"
    infer freezing: yes/no label "it is freezing"
    infer icy: yes/no label "the road is icy" "the road is clear"
    goal icy
    rule cold-air: if heat <= 0 then freezing because "Water freezes at 0 °C."
    rule ice-forms: if freezing and frost assuming not town then icy cf 0.9
        because "Frost settles on roads too." source "A handbook"
    rule salt: if gritted then not icy cf 0.3
    rule shaded: if shade then icy cf 0.5
""")
WINTER = {"frost": True, "heat": -3, "gritted": True}


def sentences(explanation):
    return [line.strip() for line in str(explanation).splitlines()]


def why(text, subject=None, **answers):
    return sentences(abduce.loads(text).run(answers).why(subject))


def test_it_names_the_answers_for_and_against_and_what_is_in_doubt():
    # (0.9 - 0.3) / (1 - 0.3) is 0.857.
    assert sentences(ROAD.run(WINTER).why()) == [
        "It is almost certain that the road is icy.",
        "This is because there is frost and the temperature is -3 °C (at most 0 °C).",
        "“Frost settles on roads too.”",
        "Source: A handbook",
        "“Water freezes at 0 °C.”",
        "This is so even though the road is gritted.",
        "Until more is known, it is assumed that the road is in the country.",
        "Still unknown, and could make a difference: whether the road is in shade.",
    ]


def test_each_level_goes_one_step_deeper():
    outcome = ROAD.run(WINTER)
    assert "It counts for this that it is freezing and there is frost." in sentences(outcome.why(level=1))
    assert sentences(outcome.why(level=2)) == [
        "It is freezing.",
        "It counts for this that the temperature is at most 0 °C.",
        "“Water freezes at 0 °C.”",
    ]
    assert str(outcome.why(level=3)).startswith("There is nothing deeper.")


def test_without_a_result_it_says_what_would_help_even_after_unknown():
    assert sentences(ROAD.run({"frost": True, "heat": None, "gritted": 0, "shade": 0, "town": 0}).why()) == [
        "Whether the road is icy is unknown.",
        "The answers so far are not enough.",
        "It would help to know the temperature.",
    ]


def test_a_gap_in_the_rules_is_blamed_and_not_the_rule_that_fired():
    outcome = abduce.loads("""
        ask year: whole number label "the year" ask weekly: number
        infer cap: number label "the cap" by first infer pay: number goal pay
        rule: if year = 2025 then cap = 719
        rule: if weekly > 0 then pay = min(cap, weekly)
    """).run({"year": 2027, "weekly": 500})
    for said in outcome.why(), outcome.why_not("pay"), outcome.reason("pay"):
        assert "no rule gives the cap when the year is 2027" in str(said)
        assert "weekly" not in str(said)


def test_a_score_names_its_greatest_points_first_and_not_those_of_0():
    text = """
        ask a: number ask b: number ask c: number infer score: number by sum goal score
        rule: if a > 1 then score = 1
        rule: if b > 1 then score = 0
        rule: if c between 2 and 9 then score = -3
    """
    assert (
        why(text, a=5, b=5, c=5)[1]
        == "This is because c is 5 (2 to 9, takes off 3) and a is 5 (above 1, adds 1)."
    )


def test_an_exception_that_is_not_ruled_out_is_the_lack():
    text = """
        ask ill: yes/no ask allergic: yes/no label "you are allergic" infer give: yes/no goal give
        rule: if ill unless allergic then give
    """
    assert why(text, ill=True)[1:] == [
        "This is because it is not ruled out that you are allergic.",
        "It would help to know whether you are allergic.",
    ]
    assert why(text, ill=True, allergic=True)[1] == "This is because an exception applies: you are allergic."


def test_two_rules_in_conflict_are_both_shown():
    outcome = abduce.loads("""
        ask quaker: yes/no ask republican: yes/no infer pacifist: yes/no goal pacifist
        rule q: if quaker unless not pacifist then pacifist
        rule r: if republican unless pacifist then not pacifist
    """).run({"quaker": True, "republican": True})
    assert re.search(r"contradicts itself.*quaker.*other hand.*republican", str(outcome.why()), re.DOTALL)
    assert re.search(r"For: rule q.*Against: rule r.*contradiction", str(outcome.how()), re.DOTALL)
    assert "No rule concludes" not in str(outcome.how())


def test_a_value_of_both_an_answer_and_a_goal_means_the_goal():
    text = """
        ask allergies: any of aspirin, codeine infer therapy: one of aspirin, codeine goal therapy
        rule: if allergies is not aspirin then therapy is aspirin
    """
    assert why(text, "aspirin", allergies="codeine") == [
        "Therapy is aspirin.",
        "This is because allergies does not include aspirin.",
    ]


def test_a_denial_is_not_doubled():
    kb = abduce.loads("""
        ask jump: one of untried, successful, unsuccessful infer weak: yes/no goal weak
        rule: if jump is not unsuccessful then weak
    """)
    assert "If jump is either untried or successful," in str(kb.consult().why())


def test_a_goal_that_does_not_apply():
    text = """
        ask employed: yes/no label "you are employed" "you are not employed" ask pay: number label "the pay"
        goal pay if employed
    """
    assert why(text, "pay", employed=False) == [
        "There is no need to find out the pay, because you are not employed."
    ]
    assert why(text, "pay")[1] == "It would help to know whether you are employed."
    assert str(abduce.loads(text).run({"employed": False}).how("pay")).endswith("not employed (answered)")


def test_a_value_from_a_source_says_so():
    outcome = ROAD.run({"frost": True}, sources={"heat": lambda _: -3})
    assert "the temperature is -3 °C (at most 0 °C, came from a source)" in str(outcome.why())
    assert "came from a source" in str(outcome.how())


@pytest.mark.parametrize("name", bundled())
def test_bundled_accounts_are_short_and_have_no_working(name):
    start, lengths = abduce.load(name).run({}).inquiry, []
    for test in start.programs.model.tests:
        account = Outcome(start.with_answers(test.answers)).why()
        lengths += [len(str(account).split())]
        ours = [node["text"] for node in json.loads(json.dumps(account.to_list())) if node["kind"] != "note"]
        assert not re.search(r"\bcf\b|\b[Rr]ule [\w-]+:|\(rule | = |×|\b(min|max)\(|°own", " ".join(ours))
    assert median(lengths) < 120
    assert max(lengths) < 200


def test_without_a_label_an_answer_goes_by_its_question():
    text = """
        ask q1: yes/no "Does it swim?" ask q2: number "How heavy is it?" infer sea_bird: yes/no goal sea_bird
        rule: if q1 and q2 < 9 then sea_bird
    """
    assert why(text, q1=True, q2=4) == [
        "“sea bird” is true.",
        "This is because the answer to “Does it swim?” is yes and the answer to “How heavy is it?” is 4 "
        "(below 9).",
    ]
    assert why(text, q2=4)[-1] == "It would help to know the answer to “Does it swim?”."


def test_beside_a_figure_the_finding_that_decided_comes_first():
    text = """
        ask a: number let total = a + 1 let extreme = a > 2 label "one reading is extreme"
        infer risk: one of high, raised by first goal risk
        rule: if total >= 7 then risk is high
        rule: if extreme then risk is raised
    """
    assert why(text, a=3)[1:] == [
        "This is because one reading is extreme and total is 4 (below 7).",
        "That in turn is because a is 3 (above 2).",
    ]


def test_a_risk_is_told_as_a_chance_and_keeps_that_form():
    # 0.001 × 0.99² / (0.001 × 0.99² + 0.999 × 0.05²) is 0.2818.
    said = sentences(abduce.load("medical-test").run({"screening": "positive", "repeat": "positive"}).why())
    assert said[0] == "There is a chance of 28% that the patient has the condition."
    assert "This is because the risk is 28% (at least 1% and below 90%)." in said
    assert sum(line.startswith("Still unknown") for line in said) == 1


def test_a_chance_is_not_rounded_onto_a_limit():
    text = """
        infer ill: yes/no table ill: yes 0.897 let risk = probability(ill) infer wait: yes/no goal wait
        rule: if risk < 0.9 then wait
    """
    assert why(text)[1] == "This is because risk is 89.7% (below 90%)."


def test_answers_are_listed_once_for_several_goals():
    text = "ask a: number let twice = 2 * a let big = twice > 5 let huge = twice > 7 goal big, huge"
    assert sum("a is 4" in line for line in why(text, a=4)) == 1


def test_a_question_that_bears_through_a_figure_names_it():
    answers = {"bed": [{"leaves": "healthy", "soil": 5}]}
    assert "could change the time to lay fleece" in str(abduce.load("showcase").run(answers).why("work"))


def test_one_of_a_unit_is_singular():
    text = 'ask wait: number unit "hours" also "hour" let short = wait <= 1 goal short'
    assert why(text, wait=1)[1] == "This is because wait is 1 hour (at most 1 hour)."


def test_an_exception_that_no_answer_lies_behind_is_named():
    text = """
        ask checked: yes/no ask ill: yes/no infer cleared: yes/no label "you are cleared" "you are not cleared"
        infer fly: yes/no goal fly
        rule: if checked then cleared
        rule: if ill unless not cleared then fly
    """
    assert why(text, ill=True, checked=False)[1].endswith("an exception applies: you are not cleared.")


def test_only_the_open_parts_of_an_exception_are_named():
    text = """
        ask ill: yes/no ask old: yes/no label "you are old" ask frail: yes/no label "you are frail"
        infer give: yes/no goal give
        rule: if ill unless old or frail then give
    """
    assert why(text, ill=True, old=False)[1] == "This is because it is not ruled out that you are frail."


def test_values_that_are_all_included_are_joined_by_and():
    text = """
        ask signs: any of cough, fever infer ill: yes/no goal ill
        rule: if signs is cough and signs is fever then ill
    """
    assert why(text, signs="cough, fever")[1] == "This is because signs includes cough and fever."


def test_a_default_that_closes_a_goal_is_called_assumed():
    text = "ask owed: yes/no default no ask pay: number goal pay if owed"
    assert why(text, "pay")[0].endswith("“owed” is false (assumed).")


def test_dates_are_dates_in_the_working_and_its_json():
    kb = abduce.loads("ask start: date ask end: date let span = days(start, end) goal span")
    how = kb.run({"start": "2024-01-01", "end": "2024-01-05"}).how()
    assert "the days from 1 January 2024 to 5 January 2024 = 4" in str(how)
    assert '"value": "2024-01-05"' in json.dumps(how.to_list())


def test_rounding_does_not_hide_a_comparison():
    text = 'ask cost: number unit "£" let dear = cost > 100 goal dear'
    assert why(text, cost=100.004)[1] == "This is because cost is £100.0040 (above £100.00)."


def test_the_reason_of_a_goal_that_does_not_apply_is_its_condition():
    kb = abduce.loads("ask age: number ask pay: number let low = pay <= 5 goal low if age >= 18")
    assert kb.run({"age": 9, "pay": 1}).reason("low") == "age is 9 (below 18)"


def test_an_age_names_the_day_that_it_was_reckoned_on():
    text = "ask born: date let age = years(born, today) let adult = age >= 18 goal adult"
    assert "today's date is 1 June 2020" in why(text, born="2000-01-01", today="2020-06-01")[2]


def test_evidence_that_cancels_out_says_so():
    text = """
        ask a: yes/no ask b: yes/no infer ill: yes/no by odds prior 0.2 goal ill
        rule: if a then ill ls 4
        rule: if b then ill ls 0.25
    """
    assert why(text, a=True, b=True) == [
        "There is a chance of 20% that “ill” is true.",
        "The evidence cancels out, and leaves it as it was.",
        "What raises it: “a” is true.",
        "What lowers it: “b” is true.",
    ]


def test_reasons_and_quotations_are_not_repeated():
    answers = {"covering": "feathers", "talons": False, "swims": True, "upright": True}
    said = sentences(abduce.load("animals").run(answers).why())
    assert "This is for the same reasons as above." in said
    assert len(set(said)) == len(said)
