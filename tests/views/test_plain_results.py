import pytest

import abduce
from abduce.views.comparison import comparison_view
from abduce.views.results import results_view

PAY = """
ask weeks: number label "the number of weeks"
ask resident: yes/no default yes label "you live here" "you live abroad"
infer pay: number label "your pay"
let long = weeks > 10
goal pay, long
rule: if resident and weeks > 0 then pay = weeks * 100
"""


def lines(text, **answers):
    outcome = abduce.loads(text).run(answers)
    return {goal.goal: goal.lines[0] for goal in results_view(outcome, outcome.language).goals}


def test_what_is_certain_has_no_measure():
    found = lines(PAY, weeks=3, resident=True)
    assert [(each.value, each.certainty, each.proviso) for each in found.values()] == [
        ("300", None, ""),
        ("no", None, ""),
    ]


def test_a_doubtful_amount_keeps_its_measure():
    assert lines(PAY, weeks=3, resident=0.7)["pay"].certainty[1:] == ("certainty 0.7", "probable")


def test_only_what_rests_on_an_assumption_says_so():
    assert [each.proviso for each in lines(PAY, weeks=3).values()] == ["if the assumptions hold", ""]


def test_an_assumed_value_beside_a_doubtful_one_is_not_called_certain():
    line = lines(
        "ask a: yes/no default yes\ninfer b: any of x, y\ngoal b\nrule: if a then b is x and b is y cf 0.5"
    )["b"]
    assert (line.value, line.certainty.word, line.proviso) == ("x", "", "if the assumptions hold")


@pytest.mark.parametrize(("heat", "word"), [(26, "partly"), (29, "mostly")])
def test_a_membership_is_not_a_likelihood(heat, word):
    text = "ask heat: number 0 to 50\n    term hot = rise(20, 30)\nlet a = heat is hot\nlet b = a\ngoal b"
    line = lines(text, heat=heat)["b"]
    assert line.certainty.word == word


def test_evidence_below_the_threshold_keeps_its_figure_in_what_if():
    now = abduce.load("trial").run({"fingerprints": 0.9, "motive": 0.5})
    (goal,) = comparison_view(now, now.what_if({"alibi": 0.95}), now.language).goals
    # (0.7725 - 0.76) / (1 - 0.76)
    assert goal.after == "unknown (0.052 for yes, too weak to count)"


def test_many_assumptions_do_not_bury_the_result(cli, tmp_path):
    asks = "".join(f'ask a{n}: yes/no default yes label "part {n} works"\n' for n in range(30))
    (kb := tmp_path / "a.kb").write_text(
        f"{asks}let ok = {' and '.join(f'a{n}' for n in range(30))}\ngoal ok"
    )
    shown = cli("run", kb).out
    assert len(shown.splitlines()) < 20
    assert "and 26 more" in shown
    listed = cli("consult", kb, stdin="done\nassumptions\n").out.partition("> assumptions")[2]
    assert all(f"part {n} works" in listed for n in range(30))
