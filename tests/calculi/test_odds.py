"""PROSPECTOR's odds."""

import itertools
import random

import pytest
from pytest import approx

import abduce

# The figures are those of FORECAST in Negnevitsky's Artificial Intelligence.
FORECAST = """
ask now: one of rain, dry  ask low: yes/no  ask cold: yes/no
infer wet: yes/no by odds prior 0.5
infer dry: yes/no by odds prior 0.5
rule: if now is rain then wet ls 2.5 ln 0.6
rule: if now is dry then dry ls 1.6 ln 0.4
rule: if now is rain and low then dry ls 10
rule: if now is rain and low and cold then dry ls 1.5
goal wet, dry
"""
NETWORK = """
ask sky: one of clear, grey, black  ask damp: yes/no
table sky: clear 0.5, grey 0.3
table damp given sky when clear: yes 0.1 otherwise: yes 0.5
infer flood: yes/no by odds prior 0.1  infer worry: yes/no
rule: if sky is one of grey, black then flood ls 9 ln 0.5 and worry
goal flood, worry
"""


def chance_of(outcome, name):
    return outcome[name].beliefs["yes"]


def test_the_forecast():
    outcome = abduce.loads(FORECAST).run({"now": "rain", "low": True, "cold": True})
    assert (chance_of(outcome, "wet"), chance_of(outcome, "dry")) == approx((2.5 / 3.5, 6 / 7))
    assert "Odds: 1 × 0.4 × 10 × 1.5 = 6" in str(outcome.how("dry"))


def test_only_what_could_move_the_odds_is_asked():
    kb = abduce.loads(FORECAST)
    assert kb.run({"now": "dry"}).missing == []
    # Without an ln, a premise that can no longer hold does not matter.
    assert kb.run({"now": "rain", "low": None}).missing == []
    assert kb.run({"now": "rain"}).missing == ["low", "cold"]


def test_a_variable_with_a_table_counts_as_its_confirmation():
    kb = abduce.loads(NETWORK)
    assert (chance_of(kb.run(), "flood"), kb.run()["worry"].cf) == approx((0.1, 0.5))
    # Damp takes a dark sky from 1/2 to 5/6, which is 2/3 of the way to 1.
    outcome = kb.run({"damp": True})
    assert chance_of(outcome, "flood") == approx(0.1 + 2 / 3 * 0.4)
    assert "damp" in str(outcome.how("flood"))
    assert "Flood: no (91%)" in str(kb.run({"damp": False}).why_not("flood"))
    assert kb.run(goals=["flood"]).missing == ["sky", "damp"]
    assert kb.batch({"sky": ["clear", None, "black"]})["flood.cf"] == approx([18 / 19, 0.9, 0.5])


def test_instances_count_as_their_confirmation_too():
    kb = abduce.loads("""
        context site  ask quartz of site: yes/no  infer ore of site: yes/no by odds prior 0.2
        infer buy: yes/no by odds prior 0.1  goal buy
        rule: if quartz then ore ls 6  rule: if some site (ore) then buy ls 9""")
    assert chance_of(kb.run({"site": 2}), "buy") == approx(0.1)
    assert chance_of(kb.run({"site": 2, "site[2].quartz": True}), "buy") == approx(0.3)


def test_a_named_condition_counts_as_if_it_were_written_out(cli, tmp_path):
    text = NETWORK.replace("if sky is one of grey, black", "if not fine")
    text += "let dark = sky is one of grey, black let fine = not dark"
    kb = abduce.loads(text)
    assert (chance_of(kb.run(), "flood"), kb.run()["worry"].cf) == approx((0.1, 0.5))
    outcome = kb.run({"damp": True})
    assert chance_of(outcome, "flood") == approx(0.1 + 2 / 3 * 0.4)
    assert "damp" in str(outcome.how("flood"))
    assert kb.run(goals=["flood"]).missing == ["sky", "damp"]
    assert kb.batch({"damp": [True, None]})["flood.cf"] == approx([outcome["flood"].cf, kb.run()["flood"].cf])
    (path := tmp_path / "named.kb").write_text(f'{text} test "given" given dark expect flood cf 0.5')
    assert cli("test", path).status == 0


def test_a_named_condition_of_each_instance():
    kb = abduce.loads("""
        context site  ask quartz of site: yes/no  infer ore of site: yes/no by odds prior 0.2
        let rich of site = ore  let worth-it = some site (rich)  infer buy: yes/no by odds prior 0.1  goal buy
        rule: if quartz then ore ls 6  rule: if worth-it then buy ls 9 ln 0.5""")
    assert chance_of(kb.run({"site": 2}), "buy") == approx(0.1)
    assert chance_of(kb.run({"site": 2, "site[2].quartz": True}), "buy") == approx(0.3)


def test_with_no_rule_the_prior_stands_and_the_question_is_asked():
    kb = abduce.loads('infer h: yes/no "Is it so?" by odds prior 0.3 goal h')
    assert chance_of(kb.run(), "h") == approx(0.3)
    assert kb.consult().question.name == "h"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("infer h: yes/no by odds", "starts from a prior"),
        ("infer h: yes/no by odds prior 1", "below 1"),
        ("infer h: number by sum prior 0.5", "takes no prior"),
        ("infer h: yes/no by odds prior 0.5 default yes", "no default"),
        ("infer h: yes/no by odds prior 0.5 rule: if a then h cf 0.5", "must say `h ls NUMBER`"),
        ("infer h: yes/no by odds prior 0.5 rule: if a then not h ls 2", "must say `h ls NUMBER`"),
        ("infer h: yes/no by odds prior 0.5 rule: if a then h ls 2 ln -1", "cannot be negative"),
        ("infer h: yes/no by odds prior 0.5 rule: if h then h ls 2", "its own odds"),
        ("infer h: yes/no by odds prior 0.5 table h: yes 0.5", "cannot be in a table"),
        ("infer h: yes/no rule: if a then h ls 2", "`by odds`"),
    ],
)
def test_mistakes(text, words):
    with pytest.raises(abduce.LoadError, match=words):
        abduce.loads(f"ask a: yes/no goal h {text}")


def random_rules(chance):
    """For each of three variables in turn: its prior, and rules on the questions and the variables before it."""
    plan = {}
    for name in "xyz":
        rules = []
        for _ in range(chance.randint(1, 3)):
            parts = [
                (each, chance.choice([1, -1]))
                for each in chance.sample([*"abcd", *plan], chance.randint(1, 2))
            ]
            rules.append(
                (
                    chance.choice(["and", "or"]),
                    parts,
                    chance.choice([0, 0.5, 1, 3, 20]),
                    chance.choice([1, 1, 0.2, 4]),
                )
            )
        plan[name] = chance.choice([0.1, 0.5, 0.8]), rules
    return plan


def text_of(plan, chance=None):
    text = "".join(f"ask {name}: yes/no\n" for name in "abcd")
    for name, (prior, rules) in plan.items():
        text += f"infer {name}: yes/no by odds prior {prior}\n"
        for word, parts, ls, ln in rules:
            premise = f" {word} ".join(each if sign > 0 else f"not {each}" for each, sign in parts)
            guard = (
                chance.choice(["", "", "unless a", "assuming b", "unless x" if name != "x" else ""])
                if chance
                else ""
            )
            text += f"rule: if {premise} {guard} then {name} ls {ls} ln {ln}\n"
    return f"{text}goal z"


def random_answers(chance):
    return {name: chance.choice([True, False, None, 0.1, -0.6]) for name in "abcd"}


@pytest.mark.parametrize("seed", range(60))
def test_random_rules_follow_the_definition(seed):
    chance = random.Random(seed)
    plan, answers = random_rules(chance), random_answers(chance)
    certainties = {name: -1 if answer is False else answer or 0 for name, answer in answers.items()}
    outcome = abduce.loads(text_of(plan)).run(answers)
    for name, (prior, rules) in plan.items():
        odds = start = prior / (1 - prior)
        for word, parts, ls, ln in rules:
            c = (min if word == "and" else max)(certainties[each] * sign for each, sign in parts)
            full = start * (ls if c > 0 else ln)
            alone = prior + abs(c) * (full / (1 + full) - prior)
            odds *= alone / (1 - alone) / start
        found = odds / (1 + odds)
        assert chance_of(outcome, name) == approx(found, abs=1e-9)
        certainties[name] = (found - prior) / (1 - prior if found > prior else prior)


@pytest.mark.parametrize("seed", range(80))
def test_asking_and_columns_give_what_a_run_does(seed):
    chance = random.Random(seed)
    kb = abduce.loads(text_of(random_rules(chance), chance))
    cases = [random_answers(chance) for _ in range(6)]
    outcomes = list(map(kb.run, cases))
    table = kb.batch(
        {name: [None if case[name] is None else str(case[name]) for case in cases] for name in "abcd"}
    )
    assert table["z.cf"] == approx([outcome["z"].cf for outcome in outcomes])
    for case, outcome in zip(cases, outcomes, strict=True):
        for quick in False, True:
            consultation = kb.consult(quick=quick)
            while question := consultation.question:
                assert "helps to find out" in str(consultation.why())
                consultation.answer(case[question.name])
            assert consultation.outcome["z"].value == outcome["z"].value
            assert quick or consultation.outcome["z"].cf == approx(outcome["z"].cf)
        assert "Prior odds" in str(outcome.how())
        assert "The chance of" in str(outcome.why_not("not z" if outcome["z"].value else "z"))


@pytest.mark.parametrize("seed", range(60))
def test_what_would_make_misses_no_way_to_the_other_result(seed):
    chance = random.Random(seed)
    kb = abduce.loads(text_of(random_rules(chance), chance))
    cases = [dict(zip("abcd", values, strict=True)) for values in itertools.product([True, False], repeat=4)]
    outcome = kb.run(chance.choice(cases))
    is_so = outcome["z"].value
    is_possible = any(kb.run(case)["z"].value != is_so for case in cases)
    assert bool(outcome.what_would_make("not z" if is_so else "z").changes) == is_possible


def test_a_probability_is_prospectors_doubtful_evidence():
    kb = abduce.loads("""
        ask e1: yes/no by odds prior 0.6 ask e2: yes/no by odds prior 0.6
        infer h1: yes/no by odds prior 0.091 infer h2: yes/no by odds prior 0.01 goal h2
        rule: if e1 then h1 ls 2 ln 0.001
        rule: if e2 then h1 ls 100 ln 0.001
        rule: if h1 then h2 ls 200 ln 0.01
    """)
    outcome = kb.run({"e1": "probability 0.76", "e2": "probability 0.68"})
    assert outcome.find("probability(h2)").value == pytest.approx(0.176, abs=5e-4)
    assert outcome.find("P(e1)").value == pytest.approx(0.76)
    assert outcome.find("P(not e2)").value == pytest.approx(0.32)
