"""A traced run, and a run through an index, give exactly what the plain engine gives."""

import pickle
import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import abduce
from abduce.api import runner
from abduce.api.runner import TracedOutcome
from abduce.engine import method
from abduce.engine.asking import chainer
from abduce.engine.fast import column_lookup, rule_index, trace_source, tracer
from random_kbs import random_kb
from random_tables import crisp_case, random_table

ROOT = Path(__file__).parents[2]
FILES = sorted([*ROOT.glob("knowledgebases/*.kb"), *ROOT.glob("tests/conformance/*/*.kb")])


@pytest.fixture(autouse=True)
def early_switch(monkeypatch):
    monkeypatch.setattr(runner, "RUNS_BEFORE_TRACING", 6)
    monkeypatch.setattr(runner, "SECONDS_TO_TRACE", (0, 0, 0, 0))


def all_of(outcome):
    """As text, which tells 0.0 from -0.0, and 1 from 1.0 and True."""
    return repr((dict(outcome), outcome.notices, outcome.assumptions))


def plainly(load, cases, report=all_of):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "RUNS_BEFORE_TRACING", 10**9)
        patch.setattr(method, "FEWEST_RULES", 10**9)
        kb = load()
        return [report(kb.run(case)) for case in cases]


def traced_share(load, cases):
    kb = load()
    outcomes = [kb.run(case) for case in cases]
    for case, outcome, expected in zip(cases, outcomes, plainly(load, cases), strict=True):
        assert all_of(outcome) == expected, case
    return sum(isinstance(outcome, TracedOutcome) for outcome in outcomes) / len(cases)


def numeric_case(made):
    """With a float wherever one will do."""
    draw = {"yes/no": lambda: made.rng.uniform(-1, 1), "number": lambda: round(made.rng.uniform(0, 10), 1)}
    return {name: draw.get(made.kinds[name], lambda raw=raw: raw)() for name, raw in made.case().items()}


@pytest.mark.parametrize("seed", range(40))
def test_mixed_rules_with_missing_and_doubtful_answers(seed):
    made = random_kb(seed, asks_last=seed % 2)
    cases = [numeric_case(made) for _ in range(15)] + [made.case(0.8) for _ in range(35)]
    assert traced_share(lambda: abduce.loads(made.text), cases) > 0.3


@pytest.mark.parametrize("seed", range(16))
def test_tables(seed):
    made = random_table(seed)
    cases = [made.case(0.9) if turn % 3 == seed % 3 else crisp_case(made) for turn in range(40)]
    assert traced_share(lambda: abduce.loads(made.text), cases) > 0.3


def questions_asked(kb, case):
    consultation = kb.consult()
    while question := consultation.question:
        consultation.answer(case.get(question.name))
    return consultation.outcome.asked


@pytest.mark.parametrize("seed", range(12))
def test_an_index_changes_no_question(seed, monkeypatch):
    made = random_table(seed)
    cases = [crisp_case(made), crisp_case(made), made.case(), made.case()]
    kb = abduce.loads(made.text)
    asked = [questions_asked(kb, case) for case in cases]
    monkeypatch.setattr(method, "FEWEST_RULES", 10**9)
    kb = abduce.loads(made.text)
    assert asked == [questions_asked(kb, case) for case in cases]


def any_answer(variable, rng):
    if variable.type.is_quantity and variable.type.reads_numbers:
        number = rng.uniform(max(variable.low, -50), min(variable.high, max(variable.low, 0) + 200))
        return rng.choice(
            [round(number), round(number, 1), number, *variable.terms][: 1 if variable.whole else 9]
        )
    if variable.type.is_condition:
        return rng.choice([True, False, "probably", "no 0.6", 0.4])
    if variable.type.is_series:
        return rng.choices(variable.values, k=4)
    return rng.choice(variable.values) + rng.choice(["", "", " 0.7"]) if variable.values else None


def is_valid(kb, case):
    try:
        kb.run(case)
    except abduce.AbduceError:
        return False
    return True


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_type_and_calculus(path):
    rng, kb = random.Random(1), abduce.load(path)
    if kb.model.contexts:
        return
    asked = [each for each in kb.model.variables.values() if each.askable]
    cases = [{each.name: any_answer(each, rng) for each in asked if rng.random() < 0.9} for _ in range(40)]
    assert traced_share(lambda: abduce.load(path), [case for case in cases if is_valid(kb, case)]) > 0.3


@pytest.mark.parametrize("made", [random_kb(3), random_kb(8), random_table(1)], ids=["a", "b", "table"])
def test_threads_share_a_knowledge_base_across_the_switch(made):
    kb, cases = abduce.loads(made.text), [made.case(0.9) for _ in range(200)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            found = list(pool.map(lambda case: all_of(kb.run(case)), cases))
    finally:
        sys.setswitchinterval(interval)
    assert found == plainly(lambda: abduce.loads(made.text), cases)
    assert any(isinstance(kb.run(case), TracedOutcome) for case in cases)


SIGNS = """
ask signs: any of fever, "__import__('os')"
ask age: number 0 to 120
ask smokes: yes/no
infer ill: yes/no say "See a doctor."
goal ill
rule: if signs is fever and age > 60 then ill cf 0.8
rule: if signs is "__import__('os')" then ill cf 0.5
"""


@pytest.fixture
def signs():
    kb = abduce.loads(SIGNS)
    for _ in range(7):
        outcome = kb.run({"signs": ["fever"], "age": 70.0, "smokes": True})
    assert isinstance(outcome, TracedOutcome)
    return kb


@pytest.mark.parametrize(
    "change",
    [{"age": 121.0}, {"age": True}, {"age": 10**400}, {"smokes": "often"}, {"signs": [["x"]]}, {"x": 1}],
)
def test_bad_answers_are_still_refused(signs, change):
    case = {"signs": ["fever"], "age": 70.0, "smokes": True} | change
    with pytest.raises(abduce.AnswerError, match=next(iter(change))):
        signs.run(case)


def test_an_outcome_is_not_changed_by_changing_its_answers(signs):
    case = {"signs": ["fever"], "age": 70.0, "smokes": True}
    outcome = signs.run(case)
    case["age"] = 20.0
    case["signs"].clear()
    assert outcome.answers == {"signs": ["fever"], "age": 70, "smokes": True}
    assert outcome["age"].value == 70
    assert pickle.loads(pickle.dumps(outcome))["ill"] == (True, 0.8, {"yes": 0.8}, *outcome["ill"][3:])


@pytest.mark.parametrize("bug", [KeyError("x"), TypeError("x"), AttributeError("x")], ids=repr)
def test_a_bug_in_the_tracer_is_not_taken_for_a_formula_that_cannot_be_traced(bug, monkeypatch):
    def broken(*_):
        raise bug

    monkeypatch.setattr(tracer.Tracer, "when", broken)
    kb = abduce.loads(SIGNS)
    with pytest.raises(type(bug)):
        for _ in range(7):
            kb.run({"signs": "fever", "age": 70.0})


def test_no_words_of_an_author_reach_the_generated_text(monkeypatch):
    texts, source_of = [], trace_source.source_of
    monkeypatch.setattr(
        trace_source, "source_of", lambda *steps: texts.append(source_of(*steps)) or texts[-1]
    )
    kb = abduce.loads(SIGNS)
    for _ in range(7):
        kb.run({"signs": "fever", "age": 70.0})
    ((text, _),) = texts
    keywords = {"def", "run", "argument", "if", "else", "not", "and", "or", "is", "in", "return", "get"}
    words = set(re.findall(r"\b(?![kv]\d+\b)[A-Za-z_]\w*", text))
    assert words <= keywords | {"True", "False", "None", "pro", "con", "origin"}
    assert not re.search("['\"]", text)


@pytest.mark.parametrize("seed", range(60))
def test_a_resumed_walk_asks_what_a_new_one_would(seed, monkeypatch):
    made = random_kb(seed, questions=8, inferred=9, asks_last=seed % 2)
    kb, cases = abduce.loads(made.text), [made.case(), made.case()]
    asked = [questions_asked(kb, case) for case in cases]
    monkeypatch.setattr(chainer, "SHORTEST_RESUMED", 1)
    assert asked == [questions_asked(kb, case) for case in cases]


@pytest.mark.parametrize("premise", ["v{below} and q{level}", "q{level} and v{below}"])
def test_a_step_of_a_deep_consultation_does_not_walk_from_the_goal(premise, monkeypatch):
    lines = [f"ask q{level}: yes/no\ninfer v{level}: yes/no" for level in range(300)]
    lines += [f"rule: if {premise.format(level=n, below=n - 1)} then v{n}" for n in range(1, 300)]
    kb = abduce.loads("\n".join([*lines, "rule: if q0 then v0", "goal v299"]))
    entered, enter = [], chainer.Walk._enter
    monkeypatch.setattr(chainer.Walk, "_enter", lambda walk, want: entered.append(want) or enter(walk, want))
    assert len(questions_asked(kb, {f"q{level}": True for level in range(300)})) == 300
    assert len(entered) < 6 * 300


@pytest.mark.parametrize("seed", range(16))
def test_a_table_of_cases_through_an_index(seed, monkeypatch):
    block = 4096 if seed % 2 else 24
    monkeypatch.setattr(rule_index, "BLOCK", block)
    monkeypatch.setattr(column_lookup, "BLOCK", block)
    made = random_table(seed, rows=70)
    cases = [made.case() if turn % 8 == 0 else crisp_case(made) for turn in range(24)]
    table = abduce.loads(made.text).batch({name: [case[name] for case in cases] for name in made.questions})

    def row_of(outcome):
        return outcome["found"][:2], bool(outcome.notices), ", ".join(outcome.assumed) or None

    for row, (result, has_notice, assumed) in enumerate(
        plainly(lambda: abduce.loads(made.text), cases, row_of)
    ):
        assert (table["found"][row], table["found.cf"][row]) == pytest.approx(result), cases[row]
        assert bool(table["notices"][row]) == has_notice
        assert "assumed" not in table or table["assumed"][row] == assumed


LOAN = """
ask start: date
ask end: date
require end >= start "The end comes first."
let age = days(start, today)
goal age
"""


def test_a_traced_run_checks_requirements_and_goes_by_the_day_of_the_case():
    kb, case = abduce.loads(LOAN), {"start": "yesterday", "end": "2100-01-01", "today": "2024-03-01"}
    for _ in range(7):
        kb.run(case)
    outcome = kb.run(case | {"today": "2024-04-01"})
    assert isinstance(outcome, TracedOutcome)
    assert (outcome["age"].value, str(outcome["start"].value)) == (1, "2024-03-31")
    with pytest.raises(abduce.AnswerError, match="The end comes first"):
        kb.run(case | {"end": "2020-01-01"})


def test_a_table_is_looked_up_by_text():
    rows = [f'rule: if code = "Item {number}" then price = {number}' for number in range(20)]
    kb = abduce.loads("\n".join(["ask code: text", "infer price: number by first", "goal price", *rows]))
    codes = ["item 7", " ITEM 19", "item", None] * 4
    assert [kb.run({"code": code})["price"].value for code in codes] == [7, 19, None, None] * 4
    assert kb.programs.instantiate(frozenset())[1].methods["price"].index


ODD_ANSWERS = [
    0,
    1,
    -1,
    3,
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.1 * 30,
    3 + 4e-16 * 3,
    10 + 2e-15,
    2**53 + 1,
    10**400,
    1e300,
]
ODD_ANSWERS += [float("nan"), float("inf"), True, False, None, "3", "unknown", (1, 0.5), [1], b"1"]


@pytest.mark.parametrize("type_", ["yes/no", "number", "number 0 to 10", "whole number", 'number unit "%"'])
@pytest.mark.parametrize("usual", [[1.0], [1], [1, 1.0, None]])
def test_odd_answers_are_read_as_they_always_are(type_, usual):
    text = f"ask x: {type_}\ngoal x"

    def read(kb, raw):
        try:
            return repr(kb.run({"x": raw})["x"])
        except abduce.AnswerError as error:
            return str(error)

    for raw in ODD_ANSWERS:
        kb = abduce.loads(text)
        expected = read(kb, raw)
        for each in usual * 7:
            outcome = kb.run({"x": each})
        assert isinstance(outcome, TracedOutcome)
        assert read(kb, raw) == expected


def test_no_other_answer_is_passed_over_in_the_place_of_today():
    kb = abduce.loads("""ask born: date ask member: yes/no default no
        let fee = (if member then 0 else 10) + (if born < today then 1 else 0) goal fee""")
    usual = {"born": "2000-01-01", "today": "2020-06-01"}
    assert isinstance([kb.run(usual) for _ in range(20)][-1], TracedOutcome)
    assert kb.run({"born": "2000-01-01", "member": True})["fee"].value == 1
    assert kb.run({"born": "2000-01-01", "Today": "1999-01-01"})["fee"].value == 10
    with pytest.raises(abduce.AnswerError, match="typo"):
        kb.run({"born": "2000-01-01", "typo": 1})
