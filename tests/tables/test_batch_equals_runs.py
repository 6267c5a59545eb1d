"""A table's rows equal single runs, on random knowledge bases of every calculus."""

import ast
import itertools
import random
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import abduce
from abduce.calculi.fuzzy.checks import DEFUZZIFIERS
from abduce.cases.answers import write_case
from abduce.engine.evaluation import Notice
from abduce.engine.fast import columns
from random_kbs import TERMS, VALUES, random_kb
from table_checks import assert_rows_equal_runs


def add_fuzzy(made, name):
    rng = made.rng
    by = rng.choice([*(each.word for each in DEFUZZIFIERS), "centroid", "average", "average"])
    made.declarations.append(f"infer {name}: number 0 to 10 {TERMS} by {by}{made.default('number', 0.2)}")
    for _ in range(rng.randint(1, 4)):
        said = (
            f"= {made.expression()}" if by == "average" else f"is {rng.choice(['low', 'high', 'very high'])}"
        )
        made.rules.append(f"{made.premise()} then {name} {said} cf {rng.choice([1, 0.6])}")
    made.kinds[name] = "number"


def add_network(made, name):
    rng, states = made.rng, {"yes/no": ("yes", "no"), "one": VALUES}
    made.declarations.append(f"infer {name}: one of {', '.join(VALUES)}")
    made.declarations.append(f"table {name}: red {rng.choice([0, 0.2, 0.4])}, green 0.4")
    children = [each for each in made.questions if each.startswith("q") and made.kinds[each] in states]
    for child in children:
        first, second, *_ = states[made.kinds[child]]
        rows = (
            f"when {value}: {first} {rng.choice([0, 0, 0.3, 1] if second == 'no' else [0, 0.3])}"
            + f", {second} 0.5" * (second != "no")
            for value in VALUES
        )
        made.declarations.append(f"table {child} given {name} {' '.join(rows)}")
    measure = rng.choice(["probability", "confirmation"])
    made.declarations.append(f"let chance = {measure}({name} is not green) {TERMS}")
    made.kinds |= {name: "one", "chance": "number"}


def add_dempster(made, name):
    made.declarations.append(f"infer {name}: one of {', '.join(VALUES)} by dempster-shafer")
    for _ in range(3):
        said = made.rng.choice([*VALUES, "one of red, blue"])
        made.rules.append(f"{made.premise()} then {name} is {said} cf {made.rng.choice([1, 0.6, -0.5])}")
    made.kinds[name] = "one"


def check_random(seed, add=None):
    made = random_kb(seed, asks_last=True)
    if add:
        add(made, "special")
        made.add_inferred("after", asks_last=False)
        made.goals = made.rng.choice([["special", "after"], ["after"], [*made.kinds][-2:]])
    cases = [made.case(made.rng.choice([1, 1, 0.7])) for _ in range(24)]
    return assert_rows_equal_runs(abduce.loads(made.text), cases)


def test_certainty_rules_scores_and_formulas():
    seeds_with_ties = 319, 405
    notices = [
        notice
        for seed in (*range(70), *seeds_with_ties)
        for notice in check_random(seed)["notices"]
        if notice
    ]
    assert {notice.partition(":")[0] for notice in notices} == {
        "contradiction",
        "tie",
        "arithmetic",
        "incomplete",
    }


def test_assumptions():
    cells = [cell for seed in range(70, 100) for cell in check_random(seed).get("assumed", ())]
    assert None in cells and any(cell and "," in cell for cell in cells)


def test_instances():
    kb = abduce.loads("""
        context room  context lamp in room
        ask cold: yes/no default no  ask fire of room: yes/no  ask watts of lamp: number default 40
        infer heat of room: yes/no  let bright of lamp = watts > 50
        let safe = every room (not fire)  let load = sum room (sum lamp (watts))
        goal safe, load, heat, bright
        rule: if cold and not fire then heat""")
    unknown = ["unknown", "N/A", "?"]
    said = {"cold": ["yes", "no", *unknown], "room": [3, "4", *unknown]}
    for room in (1, 2, 3):
        said[f"room[{room}].fire"] = ["yes", "no", "no", *unknown]
        said[f"room[{room}].lamp"] = [2, 3, *unknown]
        said[f"room[{room}].lamp[{room % 2 + 1}].watts"] = [25, 60, *unknown]
    for seed in range(6):
        rng = random.Random(seed)
        cases = [
            {name: rng.choice(raws) for name, raws in said.items() if rng.random() < 0.4} for _ in range(12)
        ]
        assert_rows_equal_runs(kb, cases)


def test_fuzzy_rules():
    for seed in range(30):
        check_random(seed, add_fuzzy)


def test_networks():
    notices = [
        notice for seed in range(30) for notice in check_random(seed, add_network)["notices"] if notice
    ]
    assert any("impossible" in notice for notice in notices)


# Each has a notice, and nothing else that would have the row run singly.
NOTICED = [
    "infer x: yes/no rule: if a then x rule: if a then not x",
    "infer x: one of p, q rule: if a then x is p rule: if a then x is q",
    "infer x: one of p, q rule: if a then x is p cf 0.5 and x is q cf 0.5",
    "infer x: number rule: if a then x = 1 rule: if a then x = 2",
    "infer x: number 0 to 1 rule: if a then x = 2",
    "infer x: number 0 to 1 by sum rule: if a then x = 2",
    "infer x: number 0 to 1 by first rule: if a then x = 2",
    "infer x: number 0 to 1 by average rule: if a then x = 2",
    "ask b: yes/no infer x: yes/no rule: if a unless b then x",
    'ask n: number infer x: yes/no say "Take {n}." rule: if a then x',
    "let x = 1 / (certainty(a) - 1)",
    "infer x: number 0 to 1 term t = rise(0, 2) operator implication = bounded-difference"
    " rule: if a then x is t cf 0.4",
    "infer x: yes/no table x: yes 0.5 table a given x otherwise: yes 0",
    "infer y: yes/no table y: yes 0.5 table a given y otherwise: yes 0 let x = probability(y)",
    "table a: yes 0.5 let x = probability(a given not a)",
]


def test_no_notice_is_lost_in_a_table(monkeypatch):
    """A new notice needs an entry in NOTICED, which passes only if engine/fast/columns.py can see it coming."""
    reached, make = set(), Notice.__new__

    def watched(*arguments):
        caller = sys._getframe(1)
        reached.add((Path(caller.f_code.co_filename).name, caller.f_lineno))
        return make(*arguments)

    monkeypatch.setattr(Notice, "__new__", watched)
    for text in NOTICED:
        kb = abduce.loads(f"ask a: yes/no goal x {text}")
        assert columns.column_plan(kb.programs, kb.goals), text
        assert assert_rows_equal_runs(kb, [{"a": True}, {"a": None}])["notices"][0], text
    places = {
        (path.name, node.lineno)
        for path in Path(abduce.__file__).parent.rglob("*.py")
        # These calculi never run on columns.
        if {path.stem, path.parent.name}.isdisjoint(("dempster", "markov"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Notice"
    }
    assert reached == places


def test_dempster_shafer():
    for seed in range(8):
        check_random(seed, add_dempster)


def test_the_worked_examples_with_their_contexts_and_sequences(cases):
    checked = 0
    for path in sorted(cases.glob("*/*.kb")):
        kb = abduce.load(path)
        given = [write_case(kb.model, test.answers) for test in kb.model.tests]
        asked = [
            {
                name: "unknown" if raw is None else raw
                for name, raw in case.items()
                if kb.model.variables[name.rpartition(".")[2]].askable and name not in kb.goals
            }
            for case in given
        ]
        for case in filter(None, asked):
            assert_rows_equal_runs(kb, [case, case])
            checked += 1
    assert checked > 50


def test_chunks_do_not_show(monkeypatch):
    monkeypatch.setattr(columns, "MAX_CHUNK_ROWS", 16)
    for seed in range(5):
        check_random(seed)


ECHO = """
ask n: number -5 to 1000 unit "kg" term big = rise(0, 9)
ask w: whole number
ask y: yes/no
let n2 = n  let w2 = w  let y2 = not not y
goal n2, w2, y2
"""
CELLS = [
    *[
        "0",
        "-0",
        "1",
        "1.0",
        "+1",
        "-1",
        "0.5",
        ".5",
        "5.",
        "1e-3",
        "1E2",
        "1e999",
        "1e-999",
        "007",
        "1000",
        "1000.0000000001",
        "1000.1",
        "-5",
        "-5.1",
        "0,5",
        "1,000",
    ],
    *[
        " 2 ",
        "2 kg",
        "1_0",
        "inf",
        "nan",
        "NA",
        "",
        "?",
        "٣",
        "１",
        "big",
        "yes",
        "no",
        "0.7 cf 0.5",
        "70%",
        "1/2",
        "0x1",
        "1\n",
        "−1",
        "2.0000000000001",
        "9007199254740993",
    ],
    *(0, 1, -1, 7, 10**400, 0.0, -0.0, 0.25, 2.5, float("inf"), float("nan"), True, False, None),
]


@pytest.mark.parametrize("threshold", ["", "threshold off"])
@pytest.mark.parametrize("name", ["n", "w", "y"])
def test_numbers_in_bulk_are_read_as_the_answers_reader_reads_them(name, threshold):
    kb, goal = abduce.loads(ECHO + threshold), f"{name}2"
    for cell in CELLS:
        kinds = (
            [[cell]] if cell == 10**400 else [[cell], np.array([cell]), pl.Series([cell]), pd.Series([cell])]
        )
        try:
            expected = kb.run({name: cell})[goal]
        except abduce.AbduceError:
            expected = None
        for column in kinds:
            if expected is None:
                with pytest.raises(abduce.AbduceError, match=f"row 1, column `{name}`"):
                    kb.batch({name: column}, [goal])
            else:
                found = kb.batch({name: column}, [goal])
                assert (found[goal], found[f"{goal}.cf"]) == ([expected.value], [expected.cf]), cell


def test_a_cf_column_equals_a_cf_in_the_cell():
    kb = abduce.loads(
        f"{ECHO} ask c: one of a, b ask s: any of a, b let c2 = c is a let s2 = s is b goal c2, s2"
    )
    rng = random.Random(1)
    said = {
        "n": [3, "4,5", "big", None],
        "y": ["yes", "no", 1, None],
        "c": ["a", "b", "not a"],
        "s": ["b", "a"],
    }
    table, cases = {}, [{} for _ in range(60)]
    for (name, raws), case in itertools.product(said.items(), cases):
        raw, cf = rng.choice(raws), rng.choice([rng.random(), rng.random(), "70%", " .5", None])
        table.setdefault(name, []).append(raw)
        table.setdefault(f"{name}.cf", []).append(cf)
        case[name] = raw if None in (raw, cf) else f"{raw} cf {cf}"
    assert_rows_equal_runs(kb, cases, table=table)
