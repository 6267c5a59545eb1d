import json
import re
import shlex

import pytest

import abduce
from abduce.api.files import bundled
from abduce.authoring.lint.finding import SEVERITIES
from abduce.authoring.lint.findings import findings_in
from abduce.cases.answers import read_case
from abduce.engine.case import Case
from abduce.engine.evaluation import Status
from abduce.engine.method import RuleMethod
from abduce.model.source import Source
from random_kbs import random_kb

# A test declares only the variables that it names, so that none is unused.
DECLARATIONS = {
    "a": "ask a: yes/no",
    "b": "ask b: yes/no",
    "c": "ask c: yes/no",
    "t": "ask t: number",
    "u": "ask u: number",
    "age": "ask age: whole number 0 to 120",
    "hue": "ask hue: one of red, green, blue",
    "tags": "ask tags: any of red, green, blue",
    "heat": "ask heat: number 0 to 10 term cold = fall(2, 4) term hot = rise(6, 8) term warm = triangle(3, 5, 7)",
    "damp": "ask damp: number 0 to 10 term dry = fall(0, 10) term wet = rise(0, 10)",
    "old": "ask old of pet: yes/no",
    "kg": "ask kg of pet: number",
    "p": "infer p: yes/no table p: yes 0.3",
    "q": "infer q: yes/no table q: yes 0.6",
    "m": "infer m: yes/no",
    "n": "infer n: yes/no",
    "stage": "infer stage: one of early, late",
}
GOALS = {
    "x": "yes/no",
    "level": "one of low, mid, high",
    "kinds": "any of low, mid, high",
    "pick": "one of low, mid, high by first",
    "mass": "one of low, mid, high by dempster-shafer",
    "fee": "number",
    "score": "number by sum",
    "mean": "number by average",
    "fan": "number 0 to 10 term slow = fall(0, 10) term fast = rise(0, 10)",
}
PETS = "context pet; "


def written(short):
    """Statements are separated by `;`, and rules lack their `rule:`."""
    words = set(short.replace("(", " ").replace(")", " ").replace(";", " ").replace(",", " ").split())
    lines = [f"rule: {line}" if line.startswith("if ") else line for line in short.split("; ")]
    lines += [line for name, line in DECLARATIONS.items() if name in words]
    lines += [f"infer {name}: {kind} goal {name}" for name, kind in GOALS.items() if name in words]
    return "\n".join(lines) + "\n"


def found_in(text):
    return findings_in(Source.of(text, "it.kb"))


# The code, a file with the fault, and the change that mends it.
FAULTS = [
    ("load", "if a then x cf 2", "2", "1"),
    ("no-goal", "if a then m", "then m", "then x"),
    ("duplicate", "if a and b then x cf 0.5; if b and a then x cf 0.6", "b and a", "b and c"),
    ("duplicate", "if not (a or b) then x; if not b and not a then x", "not (a or b)", "not (a or not b)"),
    ("duplicate", "if 5 < t then x; if not t <= 5 then x", "5 < t", "5 >= t"),
    ("duplicate", "if t < u then x; if u > t then x", "u > t", "t > u"),
    ("duplicate", "if age > 17 then score = 1; if age >= 18 then score = 1", "18", "19"),
    ("duplicate", "if a then x and x", "x and x", "x"),
    ("duplicate", "if at least 2 of (a, b, c) then x; if at least 2 of (c, a, b) then x", "(c", "(not c"),
    ("duplicate", "if a then mass is one of low, mid cf 0.5; if a then mass is one of mid, low", "d, l", "d, high #"),
    ("duplicate", PETS + "if some pet (old) then x; if some pet (old) then x cf 0.5", "old) then x cf", "kg > 1) then x cf"),
    ("conflict", "if a and b then x cf 0.5; if b and a then not x cf 0.3", "b and a", "b and a and c"),
    ("conflict", "if a then x; if a and b then not x", "if a then", "if a unless b then"),
    ("conflict", "if a then level is low; if a and b then level is high", "is low", "is low cf 0.9"),
    ("conflict", "if a then level is low; if a then level is high", "level", "kinds"),
    ("conflict", "if t > 1 then fee = 1; if t > 2 then fee = 2", "fee", "score"),
    ("conflict", "if damp is dry then fan is slow; if damp is dry or damp is dry then fan is fast; if damp is wet then fan is fast", "fan is fast; if", "fan is fast cf 0.5; if"),
    ("subsumed", "if a then x cf 0.5; if a and b then x cf 0.5", "a and b", "not a and b"),
    ("subsumed", "if a or b then x cf 0.5; if b and t > 1 then x cf 0.5", "a or b", "a or c"),
    ("hidden", "if t > 3 then pick is mid; if t > 5 then pick is high", "3", "7"),
    ("hidden", "if a then pick is mid; if b and a then pick is high", "if a", "if a unless c"),
    ("hidden", "if a then pick is low; if b then pick is mid; if a or b then pick is high", "a or b", "a or c"),
    ("hidden", "if t < 5 then pick is low; if t >= 5 then pick is mid; if t > 3 then pick is high", ">=", ">"),
    ("never-true", "if t > 5 and t < 3 then x", "and", "or"),
    ("never-true", "if t > 5 and t <= 5 then x", "t > 5", "t >= 5"),
    ("never-true", "if age > 5 and age < 6 then x", "age", "t"),
    ("never-true", "if age > 120 then x", ">", ">="),
    ("never-true", "if t > u and u > t then x", ">", ">="),
    ("never-true", "if a and b and not a then x", "a and b and not a", "heat is hot and heat is not hot"),
    ("never-true", "if a and b unless a then x", "unless a", "unless c"),
    ("never-true", "if a unless t > 5 and t < 3 then x", "t < 3", "t < 6"),
    ("never-true", "if heat is cold and heat is hot then x", "cold", "warm"),
    ("never-true", "if count(a, b) > 2 then x", ">", ">="),
    ("never-true", "if probability(p) > 50 then x", "50", "50%"),
    ("never-true", "if a then score = 0.7; if b then score = 0.1; if score > 0.8 then x", ">", ">="),
    ("never-true", "let odd = t > 5 and t < 3; if odd then x", "t < 3", "t < 6"),
    ("never-true", PETS + "if some pet (kg > 5 and kg < 3) then x", "5 and", "5) and some pet ("),
    ("never-true", 'let big = t > 9 say "Odd." if t > 5 and t < 3; goal big', "and", "or"),
    ("never-true", 'if a then x; document note "Note" if age > 120 say "Hello."', ">", ">="),
    ("too-weak", 'scale "sure" 1, "a little" 0.2, "no" -1; if a then x', "0.2", "0.21"),
    ("too-weak", 'scale "sure" 1, "a little" 0.1; if a then x; threshold 0.3', "threshold 0.3", "threshold off"),
    ("unused", 'page "Both" a, b; if a then x', "if a", "if a and b"),
    ("unused", PETS + 'page "Pets" pet; if a then x', "if a", "if count pet > 1"),
    ("unused", 'let big = t > 9 say "Hello." if a; if big then x', "if big then x", "goal big"),
    ("braces", 'page "Step {1}" a; if a then x', "{1}", "1"),
    ("braces", 'let big = t > 9 because "It is {t}."; goal big', "because", "say"),
    ("braces", 'if a then x; document note "On {1}" say "Hello."', "On {1}", "On it"),
    ("two-values", "if hue is red and hue is blue then x", "hue", "tags"),
    ("too-weak", "if a then m cf 0.2; if m then x", "0.2", "0.21"),
    ("too-weak", "if a then m cf 0.1; if b then m cf 0.1; if m and c then x", "b then m cf 0.1", "b then m cf 0.12"),
    ("too-weak", "if a then m cf 0.4; if m then n cf 0.4; if n then x", "if n", "if n or b"),
    ("too-weak", "if a then fee = 3 cf 0.1; if fee > 1 then x", "0.1", "0.3"),
    ("too-weak", "if a then m cf 0.1; if m then x; threshold 0.2", "threshold 0.2", "threshold off"),
    ("too-weak", "if a then m cf 0.1; if m then fee = 1", "fee", "mean"),
    ("no-source", "if m or a then x", "if m or", "if b then m; if m or"),
    ("no-source", "if a then stage is early; if stage is late then x", "stage is late", "stage is early"),
    ("no-source", "if a then m; if not m and b then x", "not m and b", "b unless m"),
    ("no-source", "infer z: yes/no goal z", "no goal", 'no "Well?" goal'),
    ("unused", "if a then x; if b then m", "if a", "if a and m"),
    ("unused", "ask z: yes/no; if a then x", "if a", "if z"),
    ("unused", "let z = t * 2; if t > 1 then x", "then x", 'then x; test "z" expect z is unknown'),
    ("unused", "infer z: any of i, j; if a then z is i; if b then z is j; if z is i then x", "if z is i", "if z is known"),
    ("gap", "if t <= 35.0 then score = 3; if 35.1 <= t <= 36 then score = 1", "35.1 <=", "35 <"),
    ("gap", "if t <= 35 then score = 3; if t >= 36 then score = 1", "t ", "age "),
    ("gap", "if t <= 35 then score = 3; if t >= 35.1 then score = 1", "35.1", "38.1"),
    ("gap", "if age < 18 then not x; if age > 18 then x", ">", ">="),
    ("gap", "if t < 10 then level is low; if t > 20 then level is high", "low;", "low cf 0.8;"),
    ("gap", "if t < 10 then level is low; if t > 10 then level is high", "low;", "low; if t = 10 then level is mid;"),
    ("gap", "let r = t / u; if r <= 24.9 then pick is low; if r >= 25 then pick is high; if r = 1000 and a then x", "t / u", "round(t / u, 1)"),
    ("gap", "if hue is red and t <= 1 then x; if hue is red and t >= 1.1 then not x; if hue is blue and t > 0 then x", "hue is blue and t > 0", "t > 1 and t < 1.1"),
    ("gap", PETS + "infer big of pet: yes/no goal big; if old and kg < 5 then not big; if old and kg > 5 then big", "< 5", "<= 5"),
    ("overlap", "if t <= 10 then level is low; if t >= 10 then level is high", "<=", "<"),
    ("overlap", "if t between 1 and 5 then score = 1; if t between 4 and 9 then score = 2", "between 4 and 9", "> 0"),
    ("overlap", "if t < 12 then fee = 1; if t > 10 then fee = 2", "fee = 2", "fee = 1"),
    ("overlap", "if t <= 10 then level is low cf 0.8; if t >= 10 then level is high cf 0.8", "level", "pick"),
    ("fuzzy-gap", "if heat is cold then fan is slow; if heat is hot then fan is fast", "fast", "fast; if heat is warm then fan is slow"),
    ("fuzzy-gap", "if heat is not hot then mean = 1; if heat is hot and damp is wet then mean = 2", "hot and", "hot or"),
    ("joined-posteriors", "if p and q then x", "p and q", "probability(p and q) > 0.5"),
    ("joined-posteriors", "let z = p or not q; if z then x", "not q", "a"),
    ("braces", 'let z = t say "{z:.2f}" goal z', ":.2f", ""),
    ("units", 'let y = t unit "kg" let z = u unit "m"; if y > z then x', '"m"', '"kg"'),
    ("lost-percent", 'let z = t unit "%"; if z / 2 < 40% then x', "40%", "40"),
    ("out-of-range", "infer z: number 0 to 5 goal z; if t > 1 then z = 6", "= 6", "= 5"),
    ("unchecked", 'require t > 0 "No."; if u > 1 then x', "u >", "t >"),
    ("bad-ignore", "if a then x # check: ignore duplicates", "duplicates", "duplicate"),
]  # fmt: skip
EACH_FAULT = pytest.mark.parametrize(
    ("code", "short", "old", "new"), FAULTS, ids=[f"{row[0]}-{index}" for index, row in enumerate(FAULTS)]
)


@EACH_FAULT
def test_fault(code, short, old, new):
    assert [found.code for found in found_in(written(short))] == [code]


@EACH_FAULT
def test_near_miss(code, short, old, new):
    assert [str(found.problem) for found in found_in(written(short.replace(old, new)))] == []


def test_every_code_has_a_fault_and_is_documented(cases):
    # These two need a second file, and tests/translation has their faults.
    assert {row[0] for row in FAULTS} | {"translation", "untranslated"} == set(SEVERITIES)
    page = (cases.parents[1] / "docs" / "checking.md").read_text("utf-8")
    documented = {
        code: {"An error": "error", "A note": "note"}.get(opening, "warning")
        for codes, opening in re.findall(
            r"(?m)^\| (`.*?`) \| (An error|A note)?", page.partition("### Codes")[2]
        )
        for code in re.findall("`(.*?)`", codes)
    }
    assert documented.items() >= SEVERITIES.items()


@pytest.mark.parametrize(
    ("short", "answers", "goal", "expected"),
    [
        # 0.5 twice is 0.75.
        ("if a and not b then x cf 0.5; if not b and a then x cf 0.5", {"a": "yes", "b": "no"}, "x", 0.75),
        ("if hue is not red then m; if m then x cf 0.5; if m then x cf 0.5", {"hue": "green"}, "x", 0.75),
        ("if heat is hot then x cf 0.5; if heat is hot then x cf 0.5", {"heat": "8"}, "x", 0.75),
        (PETS + "if some pet (old and kg = 2) then x cf 0.5 and x cf 0.5", {"pet[1].old": "yes", "pet[1].kg": "2"}, "x", 0.75),
        ("if tags is red then x; if tags is red and a then not x", {"a": "yes", "tags": "red"}, "x", None),
        ("if t <= 35.0 then level is low; if t >= 35.1 then level is high", {"t": "35.05"}, "level", None),
        ("if t <= 10 then fee = 1; if t >= 10 then fee = 2", {"t": "10"}, "fee", None),
        ("if t > 3 then pick is mid cf 0.4; if t > 5 then pick is high", {"t": "6"}, "pick", 0.4),
        ("if heat is cold then fan is slow; if heat is hot then fan is fast", {"heat": "4.5"}, "fan", None),
    ],
)  # fmt: skip
def test_example_shows_the_fault_when_run(short, answers, goal, expected, cli, tmp_path):
    path = tmp_path / "two words.kb"
    path.write_text(written(short))
    (found,) = json.loads(cli("check", path, "--json").out)
    assert found["example"]["answers"] == answers
    result = json.loads(cli(*shlex.split(found["example"]["command"])[1:], "--json").out)["results"][goal]
    assert result["value"] is None if expected is None else result["cf"] == pytest.approx(expected)


def test_an_example_that_does_not_work_is_left_out():
    (found,) = found_in(written("if a then m; if a then not n; if m unless n then stage is early; let z = t * 2; if z > 4 and stage is early then x and x"))  # fmt: skip
    assert (found.code, found.example) == ("duplicate", None)


def test_a_weak_link_is_reported_once():
    (found,) = found_in(written("if a then m cf 0.15; if m then n; if n then x"))
    assert found.problem.line == 2
    assert "`m` is at most 0.15, and the threshold is 0.2" in found.problem.message


@pytest.mark.parametrize("seed", range(60))
def test_a_rule_that_is_called_dead_never_fires(seed):
    made = random_kb(seed, asks_last=True)
    claims = ("this premise can never be true", "this rule can never fire", "this rule never decides")
    dead = {found.problem.line for found in found_in(made.text) if found.problem.message.startswith(claims)}
    kb = abduce.loads(made.text)
    program = kb.programs.instantiate(frozenset())[1]
    for _ in range(25 if dead else 0):
        case = Case(program, read_case(kb.model, made.case()), tuple(program.methods))
        for method in program.methods.values():
            for trial in case.trials(method) if isinstance(method, RuleMethod) else ():
                fired = trial.status is Status.FIRED and trial.premise > 0
                assert not (fired and trial.rule.place.line in dead), trial.rule.place.line


@pytest.mark.parametrize(
    ("short", "codes"),
    [
        ("if a then x; # check: ignore duplicate; # Two sources.; if a then x", []),
        ("if a then x; if a; then x  # check: ignore gap, duplicate (two sources)", []),
        ("if a then x; if a; # check: ignore duplicate; then x", []),
        ("if a then x; if a then x; # check: ignore-file duplicate", []),
        ("if a then x  # check: ignore duplicate; if a then x", ["duplicate"]),
        ("if a then x; # check: ignore gap; if a then x", ["duplicate"]),
        ('if a then x; if a then x because "# check: ignore duplicate"', ["duplicate"]),
        ("if a then x; if a then x # check: ignore", ["duplicate", "bad-ignore"]),
        ("if a then x cf 2 # check: ignore load", ["load"]),
    ],
)
def test_silencing(short, codes):
    assert [found.code for found in found_in(written(short))] == codes


@pytest.mark.parametrize(
    "rule", ["# check: ignore duplicate; if a then x", "if a then x # check: ignore duplicate; if b then x"]
)
def test_silencing_survives_the_formatter(rule, cli, tmp_path):
    path = tmp_path / "it.kb"
    path.write_text(written(f"if a then x; {rule}"))
    assert cli("fmt", path).status == 0
    assert findings_in(Source.read(path)) == []


def test_a_library_may_lack_and_offer_things(tmp_path):
    library = "ask a: yes/no\nask spare: yes/no\ninfer hook: yes/no\ninfer x: yes/no\nrule: if hook then x\n"
    (tmp_path / "library.kb").write_text(library)
    assert [found.severity for found in findings_in(Source.read(tmp_path / "library.kb"))] == ["note"]

    def check(rules):
        return findings_in(Source.of(f'include "library.kb" goal x {rules}', str(tmp_path / "main.kb")))

    assert check("rule: if a then hook") == []
    assert [(each.code, each.problem.file) for each in check("")] == [
        ("no-source", str(tmp_path / "library.kb"))
    ]
    (repeat,) = check("rule: if a then hook rule: if hook then x")
    assert "library.kb:5" in repeat.problem.message


def test_large_inputs():
    chain = "".join(f"infer v{i + 1}: yes/no rule: if v{i} then v{i + 1}\n" for i in range(1500))
    assert found_in(f"ask v0: yes/no goal v1500\n{chain}") == []
    table = "; ".join(f"if t = {i % 1500} then fee = {i % 1500}" for i in range(1501))
    assert [found.problem.line for found in found_in(written(table))] == [1501]
    wide = " and ".join(f"(t = {i} or u = {i})" for i in range(2)) + " and (a or b)" * 40
    assert [found.code for found in found_in(written(f"if {wide} then x; if {wide} then x"))] == ["duplicate"]


def test_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, short in {
        "warned": "if a then x and x",
        "noted": "if a then m",
        "broken": "if z then x",
    }.items():
        (tmp_path / f"{name}.kb").write_text(written(short))
    done = cli("check", "warned.kb", "noted.kb")
    assert done.status == 0
    assert done.out.startswith("warned.kb:1:1: warning: this rule concludes `x` twice [duplicate]\n")
    assert done.out.endswith("1 warning and 1 note in 2 files.\n")
    assert cli("check", "warned.kb", "--strict").status == 1
    assert cli("check", "noted.kb", "--strict").status == 0
    done = cli("check", "broken.kb", "--json")
    (error,) = json.loads(done.out)
    assert (done.status, error["severity"], error["line"], error["column"]) == (1, "error", 1, 10)
    done = cli("check", "absent.kb", "warned.kb")
    assert done.status == 2
    assert "absent.kb" in done.err
    assert "[duplicate]" in done.out


@pytest.mark.parametrize("name", bundled())
def test_bundled_pass_strict(name, cli):
    done = cli("check", name, "--strict")
    assert done.status == 0, done.out + done.err
