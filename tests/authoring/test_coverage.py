import pytest

import abduce
from abduce.authoring.coverage import coverage_of
from abduce.authoring.testing import run_tests
from abduce.phrasing.phrases import Phrases

HEAD = "ask a: yes/no ask b: yes/no ask c: yes/no infer x: yes/no goal x "


def gaps(text):
    """The names of the rules that did not fire, and the conditions that decided nothing."""
    kb = abduce.loads(text)
    coverage = coverage_of(kb.model, list(run_tests(kb.programs)))
    idle = [Phrases(kb.model).condition(part) for each in coverage.idle for _, part in each.conditions]
    return [rule.name for rule in coverage.unfired], idle


@pytest.mark.parametrize(
    ("premise", "givens", "idle"),
    [
        ("a", ["a"], []),
        ("a and b", ["a and b"], ["a", "b"]),
        ("a and b", ["a and b", "a and not b"], ["a"]),
        ("a and b", ["a and b", "not a and not b"], ["a", "b"]),
        ("a and b", ["a cf 0.5 and b", "a"], []),
        ("a or b", ["a"], ["b"]),
        ("a or b", ["a and b"], ["a", "b"]),
        ("not (a or b)", ["not a and not b", "a and not b"], ["not b"]),
        ("(a and b) or c", ["a and c", "c and b"], ["a", "b"]),
        ("(a and b) or c", ["a and b", "a"], ["a", "c"]),
        ("at least 2 of (a, b, c)", ["a and b"], ["c"]),
        ("a unless b", ["a and not b", "b"], ["b"]),
        ("a unless b", ["a and not b", "not a and not b", "a and b"], []),
        ("a unless b", ["a and not b", "a"], []),
        ("a unless b or c", ["a and not b and not c", "a and not b and c"], ["b"]),
        ("a unless b or c", ["a and not b and not c", "a and not c"], ["c"]),
        ("a assuming not b", ["a", "b"], ["not b"]),
        ("a assuming b and c", ["a", "a and not c"], ["b"]),
        ("a unless b assuming c", ["a and not b", "a and b and not c"], ["b", "c"]),
    ],
)
def test_a_condition_decides_if_deleting_it_would_show(premise, givens, idle):
    tests = "".join(f' test "{given}" given {given} expect x is known' for given in givens)
    assert gaps(f"{HEAD} rule r: if {premise} then x {tests}") == ([], idle)


def test_only_what_is_expected_counts():
    rules = "infer y: yes/no infer m: yes/no rule i: if a then m rule j: if m then x rule k: if a then y"
    assert gaps(f'{HEAD} {rules} test "t" given a expect x')[0] == ["k"]
    assert gaps(f'{HEAD} {rules} test "t" given a and m expect x')[0] == ["i", "k"]


def test_each_calculus():
    assert gaps("""
        ask t: number 0 to 10 term cold = fall(0, 5) term hot = rise(0, 10)
        infer pick: one of i, j by first
        infer fan: number 0 to 10 term slow = fall(0, 10) term fast = rise(0, 10)
        infer score: number by sum
        infer mass: one of i, j by dempster-shafer
        infer seen: yes/no table seen: yes 0.5
        goal fan
        rule first: if t < 9 then pick is i and score = 1 and mass is i cf 0.5
        rule second: if t < 8 then pick is j
        rule faint: if t is hot then fan is fast
        rule evidence: if t < 5 then seen
        rule silent: if t > 5 then fan is slow and score = 2 and mass is j
        test "t" given t = 1 expect pick is i and fan > 0 and score = 1 and mass is i and seen
    """) == (["second", "silent"], [])


def test_any_instance_covers_a_rule():
    assert gaps("""
        context pet ask old of pet: yes/no ask ill of pet: yes/no ask a: yes/no
        infer frail of pet: yes/no infer x: yes/no goal x
        rule each: if old and ill then frail
        rule any: if a and some pet (frail) then x
        test "t" given a and pet[1].old and pet[2].old and pet[2].ill expect x
        test "none" given a and pet = 0 expect x is unknown
    """) == ([], ["old", "a"])


def test_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it.kb").write_text(
        f'{HEAD}\nrule: if a or b then x\nrule r: if c then x\ntest "t" given a expect x'
    )
    done = cli("test", "it.kb", "--coverage")
    assert done.status == 0
    assert "it.kb:3:6: no test fires rule r" in done.out
    assert "it.kb:2:1: `b` never decides anything" in done.out
    assert "1 of 2 rules fired; in those, 1 of 2 conditions decided something" in done.out


def test_the_rules_of_included_files_count(cli, tmp_path):
    (tmp_path / "part.kb").write_text(f"{HEAD}\nrule one: if a then x\nrule two: if b then x")
    (tmp_path / "main.kb").write_text('include "part.kb" rule three: if c then x test "t" given a expect x')
    out = cli("test", tmp_path / "main.kb", "--coverage").out
    assert "part.kb:3:6: no test fires rule two" in out
    assert "1 of 3 rules fired" in out
