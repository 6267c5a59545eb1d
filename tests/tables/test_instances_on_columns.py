"""Contexts, texts and advice on columns equal single runs, on random knowledge bases."""

import random

import polars as pl
import pytest

import abduce
from abduce.tables import batch
from abduce.tables.batch import Batch
from random_kbs import ANSWERS, TERMS, VALUES, RandomKb
from table_checks import assert_file_equals_runs, assert_rows_equal_runs, columns_of

TEXTS = ["Oak", " oak tree ", "OAKÉ", "Straße", "STRASSE", "unknown", "Una", '"unknown"', "?", "7", None]
NAMES = ["Ann", "Ann, Bob", "Ann and Oak", "Di & Di", "Ann, Bob and Cy", "Zoë, Una", "none", "two"]


@pytest.fixture(autouse=True)
def every_shape_has_a_plan(monkeypatch):
    monkeypatch.setattr(batch, "FEWEST_FOR_A_PLAN", 1)


class Rooms(RandomKb):
    """A house has rooms, and a room has lamps. Each level reads those above it, and gathers those below."""

    def declare(self, add, name, context):
        add(name)
        kind, _, rest = self.declarations[-1].split(" ", 2)
        joint = " " if kind == "let" else ""
        self.declarations[-1] = f"{kind} {name}{f' of {context}' * bool(context)}{joint or ': '}{rest}"
        self.homes[name] = context

    def within(self, *contexts):
        self.kinds = {name: kind for name, kind in self.all_kinds().items() if self.homes[name] in contexts}

    def all_kinds(self):
        self.seen |= self.kinds
        return self.seen

    def gather(self, name, context, over, *visible):
        self.within(*visible)
        rng = self.rng
        function = rng.choice(["some", "every", "count", "sum", "sum", "min", "max"])
        part = self.condition(1) if function in ("some", "every", "count") else self.expression()
        is_condition = function in ("some", "every")
        self.declarations.append(
            f"let {name}{f' of {context}' * bool(context)} = {function} {over} ({part}) {TERMS * (not is_condition)}"
        )
        self.kinds[name], self.homes[name] = "yes/no" if is_condition else "number", context

    def test_text(self, name, context, texts):
        subject, other = self.rng.choice(texts), self.rng.choice([*texts, '"oak"', '"SS"', '"e"'])
        test = self.rng.choice(["=", "!=", "contains", "starts with", "ends with"])
        formula = self.rng.choice([f"{subject} {test} {other}"] * 3 + [f"length({subject}) > 3"])
        self.declarations.append(f"let {name}{f' of {context}' * bool(context)} = {formula}")
        self.kinds[name], self.homes[name] = "yes/no", context

    def advise(self, goal):
        rng, kind, context = self.rng, self.all_kinds()[goal], self.homes[goal]
        at = next(at for at, line in enumerate(self.declarations) if line.split()[1].rstrip(":") == goal)
        values = {"yes/no": ["yes", "no"], "number": ["low", "high"]}.get(kind, VALUES)
        for _ in range(rng.randint(0, 3)):
            each = "room" if not context and rng.random() < 0.25 else ""
            self.within("", context or each)
            shown = rng.sample([name for name in (*self.kinds, "street") if name != goal], rng.randint(0, 2))
            word, value = rng.choice(["say", "say", "alert"]), rng.choice(["", "", "unknown", *values])
            text = " ".join(f"{{{name}}}" for name in shown)
            self.declarations[at] += f' {word} {value} "So {text}"{f" for each {each}" * bool(each)}'
            self.declarations[at] += f" if {self.condition(1)}" * (rng.random() < 0.3)

    def build(self, is_named):
        rng, self.homes, self.seen = self.rng, {}, {}
        head = [f"context room 0 to 3{' named by name' * is_named}", "context lamp in room"]
        head += ["ask name of room: text", "ask street: text" + ' default "Oak"' * (rng.random() < 0.3)]
        for index, context in enumerate(["", "", "room", "room", "lamp"]):
            self.declare(self.add_question, f"q{index}", context)
        self.test_text("t0", "room", ["name", "street"])

        def derive(name, *visible):
            self.within(*visible)
            add = self.add_formula if rng.random() < 0.4 else lambda name: self.add_inferred(name, False)
            self.declare(add, name, visible[-1])

        derive("v0", "", "room", "lamp")
        self.gather("v1", "room", "lamp", "", "room", "lamp")
        self.gather("v2", "room", rng.choice(["other room", "earlier room"]), "", "room")
        derive("v3", "", "room")
        self.gather("v4", "", *rng.choice([("room", "", "room"), ("lamp", "", "room", "lamp")]))
        derive("v5", "")
        goals = rng.sample(["v0", "v1", "v2", "v3", "v4", "v5", "v5"][: rng.randint(5, 6)], 3)
        tail = []
        for goal in goals:
            self.advise(goal) if self.homes[goal] != "lamp" else None
            self.within("")
            self.kinds.pop(goal, None)
            tail.append(f"goal {goal}" + f" if {self.condition(0)}" * (rng.random() < 0.25))
        self.within("")
        tail += [f'require {self.condition(1)} "No."'] * (rng.random() < 0.2)
        tail += [rng.choice(["goal name", "goal street"])] * (rng.random() < 0.2)
        self.asks_name = "goal name" not in tail, "goal street" not in tail
        return "\n".join([*head, *self.declarations, *self.rules, *self.ordered, *tail]), goals

    def cases(self, is_named, goals):
        """A few shapes, and several cases of each."""
        rng, kinds = self.rng, self.all_kinds()
        for _ in range(4):
            lamps = [rng.choice([0, 1, 2]) for _ in range(rng.choice([0, 1, 2, 2, 3]))]
            paths = {"": [""], "room": [f"room[{room + 1}]." for room in range(len(lamps))]}
            paths["lamp"] = [
                f"{room}lamp[{n + 1}]."
                for room, m in zip(paths["room"], lamps, strict=True)
                for n in range(m)
            ]
            counts = {"room": len(lamps)} | {
                f"{room}lamp": n for room, n in zip(paths["room"], lamps, strict=True)
            }
            counts = {
                name: rng.choice([n, n, n, n, None, "?", f"{n} cf 0.7", 1]) for name, n in counts.items()
            }
            for _ in range(7):
                case = {
                    path + name: rng.choice(ANSWERS[kinds[name]])
                    for name in self.questions
                    if name not in goals
                    for path in paths[self.homes[name]]
                }
                case |= {
                    f"{path}name": rng.choice(TEXTS)
                    for path in paths["room"]
                    if self.asks_name[0] and rng.random() < 0.6
                }
                case |= counts | {"street": rng.choice(TEXTS) if self.asks_name[1] else None}
                if is_named and rng.random() < 0.5:
                    case["room"] = rng.choice(NAMES)
                    case |= {f"{path}name": None for path in paths["room"] if rng.random() < 0.9}
                yield {name: str(raw) for name, raw in case.items() if raw is not None}


def check(seed, folder):
    """The notices and the assumptions that the table had, or nothing if the knowledge base does not load."""
    made, is_named = Rooms(random.Random(seed)), seed % 2 == 0
    text, goals = made.build(is_named)
    try:
        kb = abduce.loads(text)
    except abduce.LoadError:
        return []
    cases = list(made.cases(is_named, goals))
    refused = assert_file_equals_runs(kb, folder / "cases.csv", cases)
    if not (cases := [case for row, case in enumerate(cases) if row not in refused]):
        return []
    found = assert_rows_equal_runs(kb, cases)
    return [cell for name in ("notices", "assumed") for cell in found.get(name, ()) if cell]


@pytest.mark.parametrize("first", [0, 12, 24])
def test_random_houses(tmp_path, first):
    cells = [cell for seed in range(first, first + 12) for cell in check(seed, tmp_path)]
    assert any("is left out" in cell for cell in cells) and any("room[2]." in cell for cell in cells)


def test_contexts_texts_and_gaps_in_advice_need_no_single_runs(monkeypatch):
    kb = abduce.loads("""
        context room  ask lit of room: yes/no  ask street: text  ask watts: number default 40
        let is-near = street contains "oak" say unknown "Ask about {watts} W."
        let load = watts * count room (lit) say "Go to {street}."
        goal is-near, load""")
    rng, said = random.Random(0), {"street": TEXTS, "watts": ["5", None], "room[1].lit": ["yes", "no", "?"]}
    said["room[2].lit"] = ["yes", None]
    cases = [{name: rng.choice(raws) for name, raws in said.items()} for _ in range(100)]
    cases = [{name: raw for name, raw in case.items() if raw} for case in cases]
    monkeypatch.delattr(Batch, "inquiry")
    found = assert_rows_equal_runs(kb, cases, table=pl.DataFrame(columns_of(cases)))
    assert any(found["notices"]) and any(found["assumed"])


@pytest.mark.parametrize("size", [1, 3])
def test_each_row_has_its_own_posterior_in_a_context(size):
    kb = abduce.loads("""context pupil
        ask taught: yes/no
        infer passes of pupil: yes/no
        table taught: yes 0.3
        table passes given taught when yes: yes 0.9 when no: yes 0.2
        goal passes""")
    found = kb.batch({"pupil": [size] * 3, "taught": ["yes", "no", None]}, beliefs=True)
    assert found[f"pupil[{size}].passes.yes"] == pytest.approx([0.9, 0.2, 0.3 * 0.9 + 0.7 * 0.2])


@pytest.mark.parametrize("frame", [dict, pl.DataFrame])
def test_an_indexed_table_is_looked_up_by_a_text(frame):
    rows = "".join(f"| C{number} | {10 * number} |\n" for number in range(30))
    kb = abduce.loads(
        f"ask code: text ask other: number infer price: number goal price\ndecide price\n| code | price |\n{rows}"
    )
    codes = ["C3", "c29", "C30", None, "C0", "C3"]
    assert list(kb.batch(frame({"code": codes}))["price"]) == [30, 290, None, None, 0, 30]
    assert list(kb.batch(frame({"other": [1, 2]}))["price"]) == [None, None]


def test_instances_in_lists_and_by_path_are_not_mixed():
    kb = abduce.loads("context child ask age of child: number let total = sum child (age) goal total")
    with pytest.raises(abduce.AbduceError, match=r"`child\[1\].age` is a column, and is also in the lists"):
        kb.batch({"child": [[{"age": 3}], None], "child[1].age": [None, 4]})


def test_json_lines_may_give_values_with_their_certainties(cli, tmp_path):
    (tmp_path / "a.kb").write_text("ask sign: any of rash, cough let ill = sign is rash goal ill")
    (tmp_path / "a.jsonl").write_text('{"sign": []}\n{"sign": {"rash": 0.5}}\n')
    done = cli("batch", tmp_path / "a.kb", tmp_path / "a.jsonl")
    assert [line.split(",")[-3:] for line in done.out.splitlines()[1:]] == [
        ["false", "1", ""],
        ["true", "0.5", ""],
    ]
