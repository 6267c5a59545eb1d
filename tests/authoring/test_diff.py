import json
import random
from datetime import date
from itertools import product

import pytest
from click.testing import CliRunner

import abduce
from abduce.authoring.diff.comparison import Comparison
from abduce.authoring.diff.search import Search
from abduce.ui.cli.entry import cli

PAY = """
ask year: whole number
ask weekly: number
infer cap: number by first
infer pay: number
goal pay
rule cap-2025: if year = 2025 then cap = 719
rule payment: if weekly > 0 then pay = min(cap, weekly)
"""
NEW_PAY = PAY.replace("719", "720\nrule cap-2026: if year = 2026 then cap = 751")


@pytest.fixture
def diff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(old, new, *arguments, **files):
        for name, text in {"old_kb": old, "new_kb": new, **files}.items():
            (tmp_path / name.replace("_", ".")).write_text(text, encoding="utf-8")
        return CliRunner().invoke(cli, ["diff", "old.kb", "new.kb", *arguments], catch_exceptions=False)

    return run


def changes(old, new, **answers):
    comparison = Comparison(abduce.loads(old), abduce.loads(new))
    return comparison.changes(*comparison.runs(answers))


def blame(old, new, **answers):
    (change,) = changes(old, new, **answers)
    return [(edit.verb, edit.name) for edit in change.edits]


def search(old, new):
    return Search(Comparison(abduce.loads(old), abduce.loads(new))).findings()


def test_a_table_gives_the_changed_rows_and_their_rules(diff):
    done = diff(PAY, NEW_PAY, "cases.csv", "--json", cases_csv="year,weekly\n2025,900\n2026,900\n2025,100\n")
    report = json.loads(done.stdout)
    found = [[each[key] for key in ("case", "goal", "old", "new", "rules")] for each in report["changed"]]
    assert (done.exit_code, report["cases"]) == (1, 3)
    assert found == [[1, "pay", 719, 720, ["cap-2025"]], [2, "pay", None, 751, ["cap-2026"]]]


def test_changes_are_grouped(diff):
    done = diff(PAY, NEW_PAY, "cases.csv", cases_csv="year,weekly\n" + "2025,900\n" * 9 + "2024,5\n")
    assert done.stdout.splitlines() == [
        "9 of 10 cases changed.",
        "",
        "pay, in 9 cases",
        "  changed: rule cap-2025 (new.kb:7)",
        "    719 → 720  cases.csv, rows 1, 2, 3 and 6 more",
    ]


def test_no_change_is_exit_0(diff):
    done = diff(PAY, NEW_PAY, "a.json", a_json='{"year": 2025, "weekly": 100}')
    assert (done.exit_code, done.stdout) == (0, "No result changed in 1 case.\n")


def test_a_case_that_neither_version_runs_is_named(diff):
    done = diff(
        PAY, NEW_PAY, "c.csv", "a.json", c_csv="year,weekly\n2025,9\n2025,lots\n", a_json='{"yaer": 1}'
    )
    assert done.exit_code == 2
    assert "c.csv, row 2: column `weekly`" in done.stderr
    assert "a.json: there is no variable called `yaer`" in done.stderr


def test_a_missing_column_is_mentioned(diff):
    assert "c.csv has no column for weekly" in diff(PAY, NEW_PAY, "c.csv", c_csv="year\n2025\n").stderr


def test_an_answer_that_one_version_refuses_is_a_change():
    (change,) = changes(PAY, PAY.replace("weekly: number", "weekly: number 0 to 500"), year=2025, weekly=900)
    assert change.shown == "719 → refused"
    assert "weekly" in change.new.refusal


def test_a_question_of_one_version_is_kept_from_the_other():
    new = PAY.replace("if weekly > 0", "if weekly > 0 and employed") + "ask employed: yes/no"
    assert blame(PAY, new, year=2025, weekly=9, employed=False) == [("changed", "payment")]
    assert not changes(PAY, new, year=2025, weekly=9, employed=True)


SIGNS = """
ask a: yes/no  ask b: yes/no  ask n: number default 1
let double = 2 * n
infer middle: yes/no
infer out: one of x, y, z by first default z
goal out
rule feed: if a then middle
rule starve: if not a then not middle
rule first: if middle and double > 4 then out is x
rule second: if b then out is y
"""


@pytest.mark.parametrize(
    ("before", "after", "answers", "expected"),
    [
        ("if a then middle", "if a then middle cf 0.5", {"n": 3}, [("changed", "feed")]),
        ("2 * n", "3 * n", {"n": 2}, [("changed", "double")]),
        ("default 1", "default 3", {}, [("changed", "the default of n")]),
        ("default z", "default y", {"b": False}, [("changed", "the default of out")]),
        ("rule second: if b then out is y", "", {}, [("removed", "second")]),
        ("goal out", "goal out threshold 0.6", {"b": 0.5}, [("changed", "threshold")]),
    ],
)
def test_the_edit_is_blamed_and_nothing_above_it(before, after, answers, expected):
    assert blame(SIGNS, SIGNS.replace(before, after), **{"a": True, "b": True} | answers) == expected


def test_an_edit_that_did_nothing_in_this_case_is_not_blamed():
    new = SIGNS.replace("if a then", "if a or b then").replace("> 4", "> 9").replace("default z", "default x")
    assert blame(SIGNS, new, a=True, b=True, n=3) == [("changed", "first")]


def test_order_counts_only_where_rules_are_ordered():
    *head, feed, starve, first, second = SIGNS.splitlines()
    assert search(SIGNS, "\n".join([*head, starve, feed, first, second])).proof == "unedited"
    [(verb, _)] = blame(SIGNS, "\n".join([*head, feed, starve, second, first]), a=True, b=True, n=3)
    assert verb == "moved"


def test_a_probability_table_is_blamed():
    old = """ask wet: yes/no  infer rain: yes/no  goal rain
    table rain: yes 0.3, no 0.7
    table wet given rain when yes: yes 0.9, no 0.1 when no: yes 0.1, no 0.9"""
    new = old.replace("yes 0.9, no 0.1", "yes 0.8, no 0.2")
    assert blame(old, new, wet=True) == [("changed", "the table of wet")]


def test_reasons_and_names_of_rules_are_no_difference(diff):
    done = diff(PAY, PAY.replace("payment", "paying") + 'because "It is capped."', "--json")
    assert (done.exit_code, json.loads(done.stdout)) == (0, {"cases": 0, "changed": [], "proved": True})


def limit(condition, declarations="ask n: number"):
    return f"{declarations}\ninfer ok: yes/no\ngoal ok\nrule limit: if {condition} then ok"


@pytest.mark.parametrize(
    ("old", "new", "answers"),
    [
        ("n > 18", "n >= 18", {"n": "18"}),
        ("n > 0.001", "n >= 0.002", {"n": "0.0015"}),
        ("3 * n + 7 > 1000", "3 * n + 7 >= 1000", {"n": "331"}),
    ],
)
def test_the_search_finds_a_single_point(old, new, answers):
    assert [example.answers for example in search(limit(old), limit(new)).examples] == [answers]


def test_the_search_finds_one_case_among_very_many():
    questions = "\n".join(f"ask q{index}: one of a, b, c" for index in range(25)) + "\nask n: number"
    narrow = " and ".join(f"q{index} is {'abc'[index % 3]}" for index in range(25))
    (example,) = search(*(limit(f"{narrow} and n {each} 7", questions) for each in (">", ">="))).examples
    assert example.answers == {f"q{index}": "abc"[index % 3] for index in range(25)} | {"n": "7"}


def test_the_search_tells_some_from_every():
    rooms = "context room\nask lit of room: yes/no"
    assert search(limit("some room (lit)", rooms), limit("every room (lit)", rooms)).examples


def test_only_what_was_exhausted_is_called_proved(diff):
    assert (
        "proved"
        in diff(limit("n > 17", "ask n: whole number"), limit("n >= 18", "ask n: whole number")).stdout
    )
    unproved = diff(limit("2 * n > 9"), limit("n + n > 9"))
    assert unproved.exit_code == 3
    assert "changed: rule limit (new.kb:4)" in unproved.stdout
    assert "no proof" in unproved.stdout


@pytest.mark.parametrize("seed", range(40))
def test_the_search_agrees_with_trying_everything(seed):
    chance = random.Random(seed)

    def rule(name, conclusion, *more):
        atoms = ["a", "not a", "c is x", "c is not y", f"n > {chance.randrange(5)}", "n = 3", *more]
        return f"rule {name}: if {chance.choice([' and ', ' or ']).join(chance.sample(atoms, 2))} then {conclusion}\n"

    head = "ask a: yes/no ask c: one of x, y, z ask n: whole number 0 to 6\n"
    head += "infer mid: yes/no default no infer out: one of p, q by first goal out\n"
    shapes = [("r0", "mid"), ("r1", "mid"), *((f"r{i}", f"out is {'pq'[i % 2]}", "mid") for i in (2, 3, 4))]
    rules, at = [rule(*shape) for shape in shapes], chance.randrange(5)
    old, new = head + "".join(rules), head + "".join([*rules[:at], rule(*shapes[at]), *rules[at + 1 :]])
    versions = abduce.loads(old), abduce.loads(new)

    def differ(answers):
        return len({kb.run(answers)["out"].value for kb in versions}) == 2

    everything = product([True, False, None], [*"xyz", None], [*range(7), None])
    findings = search(old, new)
    assert bool(findings.proof) != any(differ(dict(zip("acn", each, strict=True))) for each in everything)
    for answers, change in findings.examples:
        assert differ(answers)
        assert [edit.name for edit in change.edits] == [f"r{at}"]


def test_a_row_put_in_is_blamed_and_not_those_that_it_moved_down():
    head = "ask n: number\ninfer fee: number by first\ngoal fee\ndecide fee\n| n | fee |\n"
    old, new = head + "| < 5 | 1 |\n| < 9 | 2 |\n", head + "| < 2 | 0 |\n| < 5 | 1 |\n| < 9 | 3 |\n"
    assert blame(old, new, n=1) == [("added", "fee row 1")]
    assert blame(old, new, n=7) == [("changed", "fee row 3")]
    assert not changes(old, new, n=3)


def test_the_search_finds_the_day(diff):
    old, new = (limit(f"days(a, b) {each} 14", "ask a: date ask b: date") for each in (">", ">="))
    (example,) = search(old, new).examples
    assert (date.fromisoformat(example.answers["b"]) - date.fromisoformat(example.answers["a"])).days == 14
    old, new = (f"ask a: date\nlet due = min(a, 2024-02-{each})\ngoal due" for each in (28, 29))
    done = diff(old, new, "c.csv", "--json", c_csv="a\n2024-01-01\n2024-03-01\n")
    assert [(each["case"], each["new"]) for each in json.loads(done.stdout)["changed"]] == [(2, "2024-02-29")]


def test_an_example_that_reads_today_gives_it():
    old, new = (limit(f"years(born, today) >= {age}", "ask born: date") for age in (17, 18))
    (example,) = search(old, new).examples
    born, today = (date.fromisoformat(example.answers[each]) for each in ("born", "today"))
    assert today.year - born.year - ((today.month, today.day) < (born.month, born.day)) == 17


def test_the_search_tries_texts():
    def versions(*conditions):
        return (limit(each, "ask t: text") for each in conditions)

    (example,) = search(*versions('t contains "gas"', 't starts with "gas"')).examples
    assert example.answers["t"].index("gas") > 0
    assert search(*versions('t = "a" or t = "b"', 't = "B" or t = "A"')).proof


@pytest.mark.parametrize(("before", "verb"), [("", "added"), ("if weekly > 1", "changed")])
def test_whether_a_goal_applies_is_part_of_its_result(before, verb):
    old, new = (PAY.replace("goal pay", f"goal pay {each}") for each in (before, "if weekly > 9"))
    assert blame(old, new, year=2025, weekly=5) == [(verb, "the condition of the goal pay")]
    assert any(each.change.shown.endswith("→ does not apply") for each in search(old, new).examples)


def test_the_search_finds_what_a_new_requirement_refuses():
    (example,) = search(PAY, PAY + 'require year != 1999 "Not that year."').examples
    assert (example.answers, example.change.new.refusal) == ({"year": "1999"}, "Not that year.")


def test_a_translation_has_the_same_rules():
    assert (
        Search(Comparison(abduce.load("flight"), abduce.load("flight", "fr"))).findings().proof == "unedited"
    )


@pytest.mark.parametrize("span", ["", "0 to 5"])
def test_a_fraction_that_only_one_version_takes_is_a_difference(span):
    old, new = (limit("n > 3", f"ask n: {kind} {span}") for kind in ("whole number", "number"))
    (example,) = search(old, new).examples
    assert float(example.answers["n"]) % 1 == 0.5
    assert example.change.old.refusal and not example.change.new.refusal


def test_a_question_that_no_goal_needs_can_still_refuse_a_case():
    old, new = (f"ask n: whole number 0 to {high}\nask b: yes/no\ngoal b" for high in (5, 6))
    assert [each.answers for each in search(old, new).examples] == [{"n": "6"}]


def test_splitting_a_body_of_evidence_is_a_difference():
    head = "ask a: yes/no\ninfer g: one of x, y, z by dempster-shafer\ngoal g\nrule: if a then g is x cf 0.5"
    old, new = f"{head} and g is y cf 0.3", f"{head}\nrule: if a then g is y cf 0.3"
    assert search(old, new).examples
    (change,) = changes(old, new, a=True)
    assert (change.old.result.cf, change.new.result.cf) == pytest.approx((0.5, 0.35 / 0.85))


def test_the_search_rules_values_out():
    old, new = (limit(each, "ask c: one of x, y, z") for each in ("c is y or c is z", "c is not x"))
    assert {"c": "not x"} in [each.answers for each in search(old, new).examples]


def test_the_cf_of_each_value_of_an_any_of_counts(diff):
    head = (
        "ask a: yes/no\ninfer g: any of x, y\ngoal g\nrule: if a then g is x cf 0.9\nrule r: if a then g is y"
    )
    done = diff(f"{head} cf 0.5", f"{head} cf 0.7", "c.csv", c_csv="a\nyes\nno\n")
    assert "1 of 2 cases" in done.stdout
    assert "x and y (cf 0.9, 0.5) → x and y (cf 0.9, 0.7)" in done.stdout


def test_a_refusal_is_blamed_on_the_range_or_the_requirement_that_made_it(diff):
    old = 'ask a: number 0 to 9\nask b: number\nlet g = a goal g\nrequire b > 0 "Too low."\nrequire b < 9 "Too high."'
    new = old.replace("0 to 9", "0 to 5").replace("> 0", "> 1").replace("< 9", "< 10")
    assert blame(old, new, a=7, b=5) == [("changed", "the declaration of a")]
    for b, verb, line in ((1, "added", 4), (9, "removed", 5)):
        ((edit,),) = (change.edits for change in changes(old, new, a=1, b=b))
        assert (edit.verb, edit.place.line) == (verb, line)
    report = json.loads(diff(old, new, "c.csv", "--json", c_csv="a,b\n7,5\n1,1\n").stdout)
    assert [each["rules"] for each in report["changed"]] == [["the declaration of a"], ["a `require`"]]


SHOP = """language en-GB
title "Shop"
ask weight: number "How heavy?" unit "kg" also "kilos"
ask speed: one of slow, fast value fast "express" also "quick"
ask remark: text
let fee = 5 * 1 decimals 1
let heavy = weight > 10 and speed is fast label "it is heavy" say "Pay {fee} within 7 days."
let light = weight < 1
require weight > 0 "Weigh it."
goal heavy
"""


@pytest.mark.parametrize(
    ("before", "after", "what", "is_wording"),
    [
        ('"kg"', '"lb"', "the unit of weight", False),
        (' also "kilos"', "", "the words accepted for the unit of weight", False),
        ("en-GB", "en-US", "the language", False),
        ('"quick"', '"rapid"', "the words accepted for speed = fast", False),
        ("decimals 1", "decimals 2", "the number of decimals of fee", False),
        ("7 days", "9 days", "the advice on heavy", False),
        ("ask remark: text", "", "the question remark", False),
        ("goal heavy", "goal heavy, light", "the list of goals", False),
        ("How heavy?", "How light?", "the question for weight", True),
        ("it is heavy", "it is big", "the label of heavy", True),
        ("Weigh it.", "No.", "the message of a `require`", True),
        ('"Shop"', '"Store"', "the title", True),
    ],
)
def test_what_can_be_noticed_is_reported_and_not_called_proved(diff, before, after, what, is_wording):
    new = SHOP.replace(before, after)
    for cases in ([], ["a.json"]):
        done = diff(SHOP, new, *cases, a_json='{"weight": 2}')
        assert (done.exit_code, what in done.stdout, "proved" in done.stdout) == (not is_wording, True, False)
    report = json.loads(diff(SHOP, new, "--json").stdout)
    assert [(each["what"], each["wording"]) for each in report["other"]] == [(what, is_wording)]
    assert not report["proved"]


@pytest.mark.parametrize("cases", [[], ["c.csv"], ["a.json"]])
def test_a_figure_in_advice_is_compared_where_it_is_shown(diff, cases):
    files = {"c_csv": "weight,speed\n20,fast\n2,fast\n", "a_json": '{"weight": 20, "speed": "fast"}'}
    done = diff(SHOP, SHOP.replace("5 * 1", "50 * 1"), *cases, "--json", **files)
    (change,) = json.loads(done.stdout)["changed"]
    found = [change[key] for key in ("goal", "advice_on", "old", "new", "rules")]
    assert (done.exit_code, found) == (1, ["fee", "heavy", 5, 50, ["fee"]])


def test_a_figure_in_a_question_leaves_nothing_proved(diff):
    old = 'let limit = 5 * 1\nask over: yes/no "Is it over {limit}?"\ngoal over'
    assert diff(old, old.replace("5", "6")).exit_code == 3


def test_a_belief_behind_the_leader_and_a_range_are_part_of_a_result():
    head = "ask a: yes/no\ninfer g: one of x, y\ngoal g\nrule: if a then g is x cf 0.9 and g is y cf"
    assert [each.shown for each in changes(f"{head} 0.3", f"{head} 0.5", a=True)] == ["x (y 0.3) → x (y 0.5)"]
    head = "ask a: yes/no\ninfer n: number by sum\ngoal n\nrule: if a then n ="
    assert [each.shown for each in changes(f"{head} 2", f"{head} 3")] == ["0 to 2 → 0 to 3"]


def test_the_search_finds_a_doubt_between_two_thresholds():
    old, new = (limit("a", f"ask a: yes/no threshold {each}") for each in (0.2, 0.21))
    assert [each.answers for each in search(old, new).examples] == [{"a": "yes 0.21"}]


def test_the_search_finds_a_range_that_ends_today():
    old, new = (f"ask d: date 2000-01-01 to {end}\nask b: yes/no\ngoal b" for end in ("today", "9999-12-31"))
    assert search(old, new).examples


GRANT = """context child
ask fees of child: number 0 to 90000
ask wealth: number 0 to 9000000
ask rent: number 0 to 90000 default 0
require child >= 3 "It takes three."
let size = count child
let spare = wealth + sum child (fees) - min(rent, 415)
infer ceiling: number by first
let grant = (if spare < ceiling then max(0, 300 - round(spare / 10)) else 0)
goal grant
rule: if size = 7 then ceiling = 1234
rule: if size > 0 then ceiling = 900
"""


@pytest.mark.parametrize(
    ("before", "after"), [("415", "416"), ("1234", "1235"), ("= 7", "= 8"), ("default 0", "default 1")]
)
def test_the_search_reaches_a_figure_deep_in_a_calculation(monkeypatch, before, after):
    monkeypatch.setattr("abduce.authoring.diff.search._MOST_EXAMPLES", 1)
    versions = GRANT, GRANT.replace(before, after)
    answers, _ = search(*versions).examples[0]
    assert len({abduce.loads(each).run(answers)["grant"].value for each in versions}) == 2


def test_the_search_moves_today_to_where_a_requirement_lets_an_edit_show(monkeypatch):
    monkeypatch.setattr("abduce.authoring.diff.search._MOST_EXAMPLES", 1)
    head = 'ask d: date require years(d, today) < 2 "Too old."'
    ((answers, _),) = search(*(limit(f"d < 2001-01-0{day}", head) for day in (5, 6))).examples
    assert answers["d"] == "2001-01-05" and answers["today"] < "2003-01-05"
