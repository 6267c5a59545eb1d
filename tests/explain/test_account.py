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
        "The road is icy (almost certain)",
        "“Frost settles on roads too.”",
        "Source: A handbook",
        "Why",
        "• It is freezing ▸",
        "• There is frost",
        "Against",
        "• The road is gritted",
        "Still unknown, and could make a difference: whether the road is in town and whether the road is in "
        "shade.",
        "Assumed: the road is in the country, as far as is known",
    ]


def test_each_level_goes_one_step_deeper():
    outcome = ROAD.run(WINTER)
    opened = "  • It is freezing\n    “Water freezes at 0 °C.”\n    • The temperature: -3 °C (at most 0 °C)\n"
    assert opened in str(outcome.why(level=1))
    assert str(outcome.why(level=2)).startswith("There is nothing deeper.")
    assert ["heat"] in [node.get("variables") for node in outcome.why().to_list()]


def test_five_reasons_show_with_one_of_each_side_and_the_rest_open():
    asks = "".join(f'ask s{n}: yes/no "Sign {n}?" rule: if s{n} then ill cf 0.{n}\n' for n in range(2, 9))
    kb = abduce.loads(f"infer ill: yes/no goal ill ask fit: yes/no rule: if fit then not ill cf 0.1\n{asks}")
    outcome = kb.run({"fit": True} | {f"s{n}": True for n in range(2, 9)})
    signs = [f"• Sign {n}? Yes" for n in (8, 7, 6, 5)]
    assert sentences(outcome.why())[1:] == ["Why", *signs, "Against", "• Fit: yes", "• 3 more reasons ▸"]
    assert sentences(outcome.why(level=1))[-3:] == [f"• Sign {n}? Yes" for n in (4, 3, 2)]


def test_a_limit_that_is_worked_out_is_shown_as_a_figure_and_an_amount_as_a_payslip():
    text = """
        ask savings: number unit "$" label "your savings" ask old: yes/no label "you are over 60"
        ask pay: number unit "$" label "your pay" ask rent: number unit "$" label "your rent"
        let passes = savings <= (if old then 3500 else 2250) label "you pass the savings test"
        let left = pay - rent unit "$" label "what is left"
        goal passes, left
    """
    assert why(text, savings=100, old=True, pay=900, rent=400) == [
        "You pass the savings test",
        "Why",
        "• Your savings: $100.00 (at most $3,500.00)",
        "• You are over 60",
        "What is left: $500.00",
        "Why",
        "• Your pay: $900.00",
        "• Your rent: $400.00 (taken off)",
    ]


def test_an_amount_that_is_only_passed_on_shows_the_words_of_its_own_rule():
    case = {"departure": "2024-05-01", "from-europe": True, "public-ticket": True, "problem": "delayed"}
    case |= {"checked-in": True, "delay": 5, "cause": "technical", "distance": "medium"}
    said = sentences(abduce.load("flight").run(case).why("compensation"))
    assert said[0].endswith("€400") and "• The distance: between 1500 and 3500 km" in said
    assert "Source: Regulation 261/2004, Article 7(1)(b)" in said


def test_a_count_rests_on_its_answer_even_if_there_are_none():
    text = """
        context child "How many children?" ask age of child: number
        let size = count child let young = some child (age < 5) goal size, young
    """
    assert why(text, "size", child=2)[2] == "• How many children? 2"
    assert why(text, "young", child=0)[2] == "• How many children? 0"


def test_without_a_result_it_says_what_would_help_even_after_unknown():
    assert sentences(ROAD.run({"frost": True, "heat": None, "gritted": 0, "shade": 0, "town": 0}).why()) == [
        "Whether the road is icy is unknown",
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
        assert re.search(
            r"(?is)the cap is unknown: no rule fits these answers.*the year(:| is) 2027", str(said)
        )
        assert "weekly" not in str(said)


def test_a_score_names_its_greatest_points_first_and_not_those_of_0():
    text = """
        ask a: number ask b: number ask c: number infer score: number by sum goal score
        rule: if a > 1 then score = 1
        rule: if b > 1 then score = 0
        rule: if c between 2 and 9 then score = -3
    """
    said = why(text, a=5, b=5, c=5)
    assert said[1:] == ["Why", "• A: 5 (above 1, adds 1)", "Against", "• C: 5 (2 to 9, takes off 3)"]


def test_an_exception_that_is_not_ruled_out_is_the_lack():
    text = """
        ask ill: yes/no ask allergic: yes/no label "you are allergic" infer give: yes/no goal give
        rule: if ill unless allergic then give
    """
    assert why(text, ill=True)[1:] == [
        "This is because it is not ruled out that you are allergic.",
        "It would help to know whether you are allergic.",
    ]
    assert why(text, ill=True, allergic=True)[1:] == [
        "This is because an exception applies.",
        "• You are allergic",
    ]


def test_two_rules_in_conflict_are_both_shown():
    outcome = abduce.loads("""
        ask quaker: yes/no ask republican: yes/no infer pacifist: yes/no goal pacifist
        rule q: if quaker unless not pacifist then pacifist
        rule r: if republican unless pacifist then not pacifist
    """).run({"quaker": True, "republican": True})
    assert re.search(r"contradicts itself.*Quaker: yes.*Republican: yes", str(outcome.why()), re.DOTALL)
    assert re.search(r"For: rule q.*Against: rule r.*contradiction", str(outcome.how()), re.DOTALL)
    assert "No rule concludes" not in str(outcome.how())


def test_a_value_of_both_an_answer_and_a_goal_means_the_goal():
    text = """
        ask allergies: any of aspirin, codeine infer therapy: one of aspirin, codeine goal therapy
        rule: if allergies is not aspirin then therapy is aspirin
    """
    assert why(text, "aspirin", allergies="codeine") == [
        "Therapy: aspirin",
        "Why",
        "• Allergies: without aspirin",
    ]


def test_a_denial_is_not_doubled():
    kb = abduce.loads("""
        ask jump: one of untried, successful, unsuccessful infer weak: yes/no goal weak
        rule: if jump is not unsuccessful then weak
    """)
    assert "being asked: jump is either untried or successful" in str(kb.consult().why())


def test_a_goal_that_does_not_apply():
    text = """
        ask employed: yes/no label "you are employed" "you are not employed" ask pay: number label "the pay"
        goal pay if employed
    """
    assert why(text, "pay", employed=False) == [
        "There is no need to find out the pay.",
        "• You are not employed",
    ]
    assert why(text, "pay")[1] == "It would help to know whether you are employed."
    assert str(abduce.loads(text).run({"employed": False}).how("pay")).endswith("not employed (answered)")


def test_a_value_from_a_source_says_so():
    outcome = ROAD.run({"frost": True}, sources={"heat": lambda _: -3})
    assert "The temperature: -3 °C (at most 0 °C, came from a source)" in str(outcome.why(level=1))
    assert "came from a source" in str(outcome.how())


@pytest.mark.parametrize("name", bundled())
def test_bundled_accounts_are_short_and_have_no_working(name):
    start, lengths = abduce.load(name).run({}).inquiry, []
    for test in start.programs.model.tests:
        account = Outcome(start.with_answers(test.answers)).why()
        lengths += [len(str(account).split())]
        ours = [node["text"] for node in json.loads(json.dumps(account.to_list())) if node["kind"] != "note"]
        assert not re.search(r"\bcf\b|\b[Rr]ule [\w-]+:|\(rule | = |×|\b(min|max)\(|°own", " ".join(ours))
    assert median(lengths) < 200


def test_without_a_label_an_answer_goes_by_its_question():
    text = """
        ask q1: yes/no "Does it swim?" ask q2: number "How heavy is it?" infer sea_bird: yes/no goal sea_bird
        rule: if q1 and q2 < 9 then sea_bird
    """
    assert why(text, q1=True, q2=4) == [
        "Sea bird: yes",
        "Why",
        "• Does it swim? Yes",
        "• How heavy is it? 4 (below 9)",
    ]
    assert why(text, q2=4)[-1] == "It would help to know the answer to “Does it swim?”."


def test_beside_a_figure_the_finding_that_decided_comes_first():
    text = """
        ask a: number let total = a + 1 let extreme = a > 2 label "one reading is extreme"
        infer risk: one of high, raised by first goal risk
        rule: if total >= 7 then risk is high
        rule: if extreme then risk is raised
    """
    assert why(text, a=3)[2:] == ["• One reading is extreme ▸", "• Total: 4 (below 7) ▸"]


def test_the_prior_and_each_finding_are_those_of_the_headline():
    # 0.001 × 0.99² / (0.001 × 0.99² + 0.999 × 0.05²) is 0.2818.
    said = sentences(abduce.load("medical-test").run({"screening": "positive", "repeat": "positive"}).why())
    assert said[:4] == [
        "The patient does not have the condition (72%)",
        "Before any evidence it was 99.9%.",
        "What lowers it",
        "• The screening test: positive",
    ]
    assert "• The risk: 28% (at least 1% and below 90%) ▸" in said
    assert sum(line.startswith("Still unknown") for line in said) == 1


def test_a_sequence_is_one_finding():
    text = """
        ask o: sequence of six, other let now = state(die) goal now
        markov die over o hidden fair, loaded
            start: fair 0.5 from fair: fair 0.95 from loaded: fair 0.1 in fair: six 1/6 in loaded: six 0.5
    """
    assert why(text, o="six six six other")[2:4] == ["What raises it", "• O: [six, six, six, other]"]


def test_a_chance_is_not_rounded_onto_a_limit():
    text = """
        infer ill: yes/no table ill: yes 0.897 let risk = probability(ill) infer wait: yes/no goal wait
        rule: if risk < 0.9 then wait
    """
    assert why(text)[2] == "• Risk: 89.7% (below 90%)"


def test_one_of_a_unit_is_singular():
    text = 'ask wait: number unit "hours" also "hour" let short = wait <= 1 goal short'
    assert why(text, wait=1)[2] == "• Wait: 1 hour (at most 1 hour)"


def test_an_exception_that_no_answer_lies_behind_is_named():
    text = """
        ask checked: yes/no ask ill: yes/no infer cleared: yes/no label "you are cleared" "you are not cleared"
        infer fly: yes/no goal fly
        rule: if checked then cleared
        rule: if ill unless not cleared then fly
    """
    assert why(text, ill=True, checked=False)[1:] == [
        "This is because an exception applies.",
        "• You are not cleared ▸",
    ]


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
    assert why(text, signs="cough, fever")[2] == "• Signs: cough and fever"


def test_a_default_that_closes_a_goal_is_called_assumed():
    text = "ask owed: yes/no default no ask pay: number goal pay if owed"
    assert why(text, "pay")[1] == "• Owed: no (assumed)"


def test_dates_are_dates_in_the_working_and_its_json():
    kb = abduce.loads("ask start: date ask end: date let span = days(start, end) goal span")
    how = kb.run({"start": "2024-01-01", "end": "2024-01-05"}).how()
    assert "the days from 1 January 2024 to 5 January 2024 = 4" in str(how)
    assert '"value": "2024-01-05"' in json.dumps(how.to_list())


def test_rounding_does_not_hide_a_comparison():
    text = 'ask cost: number unit "£" let dear = cost > 100 goal dear'
    assert why(text, cost=100.004)[2] == "• Cost: £100.0040 (above £100.00)"


def test_the_reason_of_a_goal_that_does_not_apply_is_its_condition():
    kb = abduce.loads("ask age: number ask pay: number let low = pay <= 5 goal low if age >= 18")
    assert kb.run({"age": 9, "pay": 1}).reason("low") == "age is 9 (below 18)"


def test_an_age_names_the_day_that_it_was_reckoned_on():
    text = "ask born: date let age = years(born, today) let adult = age >= 18 goal adult"
    outcome = abduce.loads(text).run({"born": "2000-01-01", "today": "2020-06-01"})
    assert "• Today's date: 1 June 2020" in sentences(outcome.why(level=1))


def test_evidence_that_cancels_out_says_so():
    text = """
        ask a: yes/no ask b: yes/no infer ill: yes/no by odds prior 0.2 goal ill
        rule: if a then ill ls 4
        rule: if b then ill ls 0.25
    """
    assert why(text, a=True, b=True) == [
        "Ill: no (80%)",
        "The evidence cancels out, and leaves it as it was.",
        "What raises it",
        "• B: yes",
        "What lowers it",
        "• A: yes",
    ]


def test_results_that_wait_on_another_do_not_repeat_its_questions():
    kb = abduce.loads("""
        ask age: number label "your age"
        let adult = age >= 18 label "you are an adult" "you are a child"
        let fee = 5 label "the fee"
        goal adult
        goal fee if adult
    """)
    told = str(kb.run().why())
    assert told.count("It would help to know your age.") == 1
    assert "The fee: it is not yet known whether this applies" in told
    assert "It would help to know your age." in str(kb.run().why("fee"))


def test_an_assumed_amount_needs_no_verb_to_agree_with_its_label():
    kb = abduce.loads('ask rent: number label "your costs" default 0 let due = rent + 1 goal due')
    assert kb.run().assumptions == {"rent": "0 for your costs, by default"}


def test_each_side_of_a_chance_has_its_heading_when_it_is_opened():
    outcome = abduce.load("medical-test").run({"screening": "positive", "confirming": "negative"})
    below = str(outcome.why(outcome.inquiry.goals[-1], level=1))
    assert below.index("What raises it") < below.index("positive") < below.index("What lowers it")
