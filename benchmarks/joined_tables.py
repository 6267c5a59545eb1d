"""An insurance quote from four first-hit tables joined by arithmetic, for abduce and for zen-engine."""

import random
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

REGIONS = [f"region-{letter}" for letter in "abcdefghijkl"]
COVERS = ["basic", "standard", "full"]
_FORMULA = "base * loading * (1 - discount) + fee"


class Table(NamedTuple):
    """Each row has a value of one question, a band of another, and a number."""

    result: str
    choice: str
    banded: str
    rows: list[tuple[str, int, int, float]]


def _table(
    names: tuple[str, str, str], values: list[str], edges: list[int], number: Callable[[], float]
) -> Table:
    return Table(*names, [(value, *band, number()) for value in values for band in pairwise(edges)])


def _tables(rng: random.Random) -> list[Table]:
    def hundredths(low: int, high: int) -> Callable[[], float]:
        return lambda: rng.randint(low, high) / 100

    return [
        _table(
            ("base", "region", "worth"),
            REGIONS,
            [0, 5000, 10000, 20000, 40000, 90000],
            hundredths(20000, 90000),
        ),
        _table(
            ("loading", "cover", "age"), COVERS, [17, 21, 25, 30, 40, 50, 60, 70, 100], hundredths(80, 250)
        ),
        _table(("discount", "cover", "clean"), COVERS, [0, 1, 2, 3, 5, 9, 30], hundredths(0, 60)),
        _table(("fee", "region", "age"), REGIONS, [17, 25, 100], hundredths(500, 4000)),
    ]


TABLES = _tables(random.Random(1))


def text() -> str:
    lines = [f"ask region: one of {', '.join(REGIONS)}", f"ask cover: one of {', '.join(COVERS)}"]
    lines += ["ask worth: number", "ask age: whole number", "ask clean: whole number"]
    for result, choice, banded, rows in TABLES:
        lines.append(f"infer {result}: number by first")
        lines += [
            f"rule: if {choice} is {value} and {low} <= {banded} < {high} then {result} = {number}"
            for value, low, high, number in rows
        ]
    return "\n".join([*lines, f"let premium = round({_FORMULA}, 2)", "goal premium"])


def case(rng: random.Random) -> dict[str, object]:
    return {
        "region": rng.choice(REGIONS),
        "cover": rng.choice(COVERS),
        "worth": round(rng.uniform(500, 80000), 2),
        "age": rng.randint(17, 90),
        "clean": rng.randint(0, 20),
    }


def with_zen() -> Callable[[dict[str, object]], Any]:
    """The tables side by side, and then the formula. It gives zen-engine's whole reply."""
    import zen

    formula = {"expressions": [{"id": "premium", "key": "premium", "value": f"round({_FORMULA}, 2)"}]}
    nodes: list[dict[str, object]] = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "formula", "name": "formula", "type": "expressionNode", "content": formula},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    links = [("formula", "out")]
    for result, choice, banded, rows in TABLES:
        columns = [{"id": name, "name": name, "field": name} for name in (choice, banded, result)]
        rules = [
            {"_id": str(at), choice: f'"{value}"', banded: f"[{low}..{high})", result: str(number)}
            for at, (value, low, high, number) in enumerate(rows)
        ]
        table = {"hitPolicy": "first", "inputs": columns[:2], "outputs": columns[2:], "rules": rules}
        nodes.append({"id": result, "name": result, "type": "decisionTableNode", "content": table})
        links += ("in", result), (result, "formula")
    edges = [{"id": f"{a} {b}", "sourceId": a, "targetId": b} for a, b in links]
    engine = zen.ZenEngine({"loader": {"type": "static", "content": {"t": {"nodes": nodes, "edges": edges}}}})
    return lambda answers: engine.evaluate("t", answers)
