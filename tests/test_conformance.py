"""Every calculus and every value type works with every tool.

Each has an example in conformance/, named after its folder or its file. An example has one goal, its tests
exercise all its rules, and its first test is the case that is used here. Three comments say what to expect:

    # result: the goal's value, as JSON
    # proof: words or a figure that its proof must show
    # instead: a claim that does not hold, but would with other answers
"""

import csv
import json
import pickle
import re
from pathlib import Path

import pytest

import abduce
from abduce.api import runner
from abduce.calculi.registry import CALCULI
from abduce.cases.answers import write_case
from abduce.language.writing import write_answer
from abduce.model.answers import read_answer
from abduce.model.domains import as_json
from abduce.model.types.registry import TYPES

FOLDER = Path(__file__).parent / "conformance"
REGISTERED = {f"calculi/{each.explainer().how.__module__.split('.')[-1]}": each for each in CALCULI} | {
    f"types/{type(each).__module__.split('.')[-1]}": each for each in TYPES.values()
}


class Example:
    def __init__(self, name):
        self.subject, self.path = REGISTERED[name], FOLDER / f"{name}.kb"
        self.text = self.path.read_text(encoding="utf-8")
        notes = dict(re.findall(r"^# (\w+): (.*)", self.text, re.MULTILINE))
        self.result = json.loads(notes["result"])
        if isinstance(self.result, float):
            self.result = pytest.approx(self.result, abs=1e-4)
        self.proof, self.instead = notes["proof"], notes["instead"]
        self.kb = abduce.load(self.path)
        (self.goal,) = self.kb.goals
        self.variables, self.given = self.kb.model.variables, self.kb.model.tests[0].answers
        self.case = write_case(self.kb.model, self.given)
        self.typed = {name: write_answer(self.variables[name], each) for name, each in self.given.items()}
        self.outcome = self.kb.run(self.case)

    def names_an_answer(self, text):
        return any(name in str(text).lower().replace(" ", "-") for name in self.given)


@pytest.fixture(params=REGISTERED)
def example(request):
    return Example(request.param)


def test_each_that_is_registered_has_an_example_and_no_other_does():
    assert {f"{path.parent.name}/{path.stem}" for path in FOLDER.glob("*/*.kb")} == set(REGISTERED)


def test_the_example_uses_what_it_is_named_after(example):
    subject, variables = example.subject, example.variables
    if subject in CALCULI:
        assert subject.rule_method(variables[example.goal]) or list(subject.methods(example.kb.model))
    else:
        assert subject in [variables[name].type for name in example.given]


def test_run(example, cli):
    assert as_json(example.outcome[example.goal].value) == example.result
    done = cli("run", example.path, *map("=".join, example.typed.items()), "--json")
    assert json.loads(done.out) == example.outcome.to_dict()


def test_answers_read_back_from_text_json_and_a_saved_test(example):
    for name, answer in example.given.items():
        variable = example.variables[name]
        assert read_answer(variable, example.typed[name]) == answer
        assert read_answer(variable, json.loads(json.dumps(example.case[name]))) == answer
    saved = abduce.loads(f"{example.text}\n{example.kb.consult(example.case).as_test()}").model.tests[-1]
    assert saved.answers == example.given


def test_what_a_field_offers_is_accepted(example):
    for name in example.given:
        variable = example.variables[name]
        field = variable.type.field(variable)
        for offer in [*field.choices, *(end for end in (field.low, field.high) if end is not None)]:
            assert read_answer(variable, offer)
        assert json.loads(json.dumps(variable.type.schema(variable), allow_nan=False))["type"]
        with pytest.raises(abduce.AnswerError, match=re.escape(variable.type.accepts(variable))):
            read_answer(variable, object())


def test_pickle(example):
    for variable in example.variables.values():
        assert pickle.loads(pickle.dumps(variable.type)) is variable.type
    assert as_json(pickle.loads(pickle.dumps(example.outcome))[example.goal].value) == example.result


def test_consult_and_why(example):
    consultation = example.kb.consult()
    while question := consultation.question:
        assert example.goal in str(consultation.why())
        consultation.answer(example.typed[question.name])
    assert as_json(consultation.outcome[example.goal].value) == example.result


def test_batch(example, cli, tmp_path):
    with (tmp_path / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([example.typed, example.typed.values(), ["unknown"] * len(example.typed)])
    assert cli("batch", example.path, tmp_path / "cases.csv", "-o", tmp_path / "out.jsonl").status == 0
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())
    for row, outcome in zip(rows, [example.outcome, example.kb.run()], strict=True):
        value, cf, *_ = outcome[example.goal]
        assert row[example.goal] == pytest.approx(
            ", ".join(value) if isinstance(value, list) else as_json(value)
        )
        assert row[f"{example.goal}.cf"] == pytest.approx(cf)


def test_a_traced_run_agrees(example, monkeypatch):
    monkeypatch.setattr(runner, "RUNS_BEFORE_TRACING", 2)
    monkeypatch.setattr(runner, "SECONDS_TO_TRACE", (0, 0, 0, 0))
    for _ in range(8):
        assert example.kb.run(example.case).to_dict() == example.outcome.to_dict()


def test_how(example):
    proof = str(example.outcome.how())
    assert example.proof in proof
    assert example.names_an_answer(proof)


def test_why_not(example):
    assert example.names_an_answer(example.outcome.why_not(example.instead))


def test_what_would_make(example, cli, tmp_path):
    def status_with(case):
        consultation = example.kb.consult(case)
        givens = [line for line in consultation.as_test().splitlines() if "expect " not in line]
        path = tmp_path / "changed.kb"
        path.write_text("\n".join([example.text, *givens, f"expect {example.instead}"]), encoding="utf-8")
        return cli("test", path).status

    best, *_ = example.outcome.what_would_make(example.instead).changes
    assert (status_with(example.case), status_with(example.case | best)) == (1, 0)


def test_check(example, cli, tmp_path):
    assert cli("check", "--strict", example.path).status == 0
    path = tmp_path / "spare.kb"
    path.write_text(f"{example.text}\nask spare: yes/no\n", encoding="utf-8")
    done = cli("check", "--strict", path)
    assert done.status == 1
    assert "spare`" in done.out + done.err


def test_fmt(example, cli, tmp_path):
    path = tmp_path / "untidy.kb"
    path.write_text(re.sub(r"(?m)^ +", "", example.text), encoding="utf-8")
    cli("fmt", path)
    assert path.read_text(encoding="utf-8") == example.text


def test_graph(example, cli):
    top, below = cli("graph", example.path).out.split("\n", 1)
    assert example.goal in top
    assert all(name in below for name in example.given)


def test_coverage(example, cli, tmp_path):
    done = cli("test", "--coverage", example.path)
    assert done.status == 0
    path = tmp_path / "idle.kb"
    idle = "ask spare: yes/no\ninfer idle: yes/no\nrule unused: if spare then idle\n"
    path.write_text(example.text + idle, encoding="utf-8")
    count = len(example.kb.model.rules)
    assert f"{count} of {count + 1} rule" in cli("test", "--coverage", path).out


def test_report(example):
    words = re.sub(r"(?s)<style.*?</style>|<[^>]*>", "", example.outcome.to_html())
    assert example.proof in words
    assert all(name in words.lower() for name in example.given)
