"""Tables of cases"""

import contextlib
import csv
import io
import math
import random
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product, starmap
from pathlib import Path

import numpy as np
import polars as pl

import abduce
from abduce.ui.cli.commands.batch import command
from abduce.wording.names import fold
from harness import Row, abduce_command, agree, public_data, side_by_side
from households import GOALS, RULES, households
from layered import layered, load_clips
from typed_tables import EXPENSES, expenses, flights, homes_to_heat

# A slow peer takes the same time for each row, so it is timed on some of them.
CLIPS_ROWS = 100
# So many rows of each file are also run singly, and must come out the same.
CHECKED_ROWS = 300
TERMS = ("nb", "nm", "ns", "ze", "ps", "pm", "pb")


def beside_openfisca(size: int) -> Iterator[Row]:
    made, kb = households(size), abduce.loads(RULES)
    simulate, tables = made.with_openfisca(), {"by path": made.by_path(), "in lists": made.as_lists()}
    for form, table in tables.items():
        # OpenFisca works in single precision.
        agree(np.allclose(kb.batch(table)[GOALS].to_numpy().T, simulate(), 1e-5, 0.01), "OpenFisca")
        ours, peer = side_by_side(partial(kb.batch, table), simulate)
        yield Row(f"`kb.batch`, {size:,} households, people {form}", ours, "OpenFisca", peer)


def beside_a_copy(work: str, rules: str, table: pl.DataFrame) -> Row:
    """`rules` is the name of a bundled knowledge base, or the text of one."""
    with tempfile.TemporaryDirectory() as folder:
        cases, results, copy = (f"{folder}/{name}.csv" for name in ("cases", "results", "copy"))
        table.write_csv(cases)
        if "\n" in rules:
            Path(folder, "rules.kb").write_text(rules, "utf-8")
            rules = f"{folder}/rules.kb"

        def ours() -> None:
            with contextlib.redirect_stderr(io.StringIO()):
                agree(not command.main([rules, cases, "-o", results, "--force"], standalone_mode=False), work)

        times = side_by_side(ours, lambda: pl.read_csv(cases).write_csv(copy), rounds=3)
        kb, step = abduce.load(rules), table.height // CHECKED_ROWS
        given, found = (pl.read_csv(each, infer_schema=False).gather_every(step) for each in (cases, results))
        for case, row in zip(given.iter_rows(named=True), found.iter_rows(named=True), strict=True):
            outcome = kb.run({name: cell for name, cell in case.items() if cell is not None})
            agree(_is_same(outcome, row), f"{work} and a single run of {case}")
    return Row(f"`abduce batch`, {table.height:,} {work}", times[0], "a copy", times[1])


def _is_same(outcome: abduce.Outcome, row: dict[str, str | None]) -> bool:
    cells = {goal: result.value for goal, result in outcome.items()}
    cells["notices"] = "; ".join(f"{each.kind}: {each.message}" for each in outcome.notices) or None
    return all(
        math.isclose(float(row[name] or "nan"), cell)
        if type(cell) in (int, float)
        else str(row[name]).lower() == str(cell).lower()
        for name, cell in cells.items()
    )


def certainty_rules(rules: int, size: int) -> Iterator[Row]:
    made, rng = layered(rules), random.Random(2)
    kb, clips = abduce.loads(made.text), load_clips(made.clips_text)
    figures = pl.DataFrame([made.case(rng) for _ in range(size)])
    rounded = figures.select(pl.all().round(1))
    words = pl.when(pl.all() > 0).then(pl.lit("yes ")).otherwise(pl.lit("no ")).name.keep()
    worded = pl.DataFrame(
        [a + b.abs().cast(str) for a, b in zip(rounded.select(words), rounded, strict=True)]
    )
    apart = figures.select(pl.all() > 0, pl.all().abs().name.suffix(".cf"))
    beliefs = [f"{goal}.yes" for goal in made.goals]
    forms = {"0.7": (figures, figures), "yes 0.7": (worded, rounded), "x.cf": (apart, figures)}
    for form, (table, numbers) in forms.items():
        sample = numbers.head(CLIPS_ROWS).rows()
        found = kb.batch(table, beliefs=True)[beliefs].head(CLIPS_ROWS).to_numpy()
        agree(
            np.allclose(found, list(starmap(clips, sample)), rtol=0, atol=1e-9), "certainty rules and CLIPS"
        )
        ours, peer = side_by_side(partial(kb.batch, table), lambda some=sample: list(starmap(clips, some)))
        work = f"`kb.batch`, {rules:,} certainty rules, {size:,} cases, answers as `{form}`"
        yield Row(work, ours, "CLIPS", peer * size / CLIPS_ROWS)


def fuzzy_controller(size: int) -> Row:
    import ferrifuzz

    corners = {term: ((at - 4) / 3, (at - 3) / 3, (at - 2) / 3) for at, term in enumerate(TERMS)}
    terms = " ".join(f"term {term} = triangle{points}" for term, points in corners.items())
    rules = [
        f"if error is {TERMS[a]} and change is {TERMS[b]} then force is {TERMS[min(6, max(0, a + b - 3))]}"
        for a, b in product(range(7), repeat=2)
    ]
    roles = {"error": "ask", "change": "ask", "force": "infer"}
    declarations = [f"{role} {name}: number -1 to 1 {terms}" for name, role in roles.items()]
    kb = abduce.loads("\n".join([*declarations, *(f"rule: {rule}" for rule in rules), "goal force"]))
    system = ferrifuzz.FuzzySystem()
    for name, role in roles.items():
        variable = ferrifuzz.Variable(name, -1, 1)
        for term, points in corners.items():
            variable[term] = ferrifuzz.mf.triangle(*points)
        (system.add_input if role == "ask" else system.add_output)(variable)
    for rule in rules:
        system += rule
    table = dict(zip(("error", "change"), np.random.default_rng(3).uniform(-1, 1, (2, size)), strict=True))
    gap = np.abs(np.subtract(kb.batch(table)["force"], system.compute_batch(table)["force"])).max()
    agree(gap < 0.01, f"the controller and ferrifuzz, by {gap}")
    ours, peer = side_by_side(lambda: kb.batch(table), lambda: system.compute_batch(table), rounds=3)
    return Row(f"`kb.batch`, 49 fuzzy rules, {size:,} cases", ours, "ferrifuzz", peer)


def network(path: Path, size: int = 2_000) -> Row:
    """The posterior of the root with most children, from the leaves. A tenth of the cells are empty."""
    import pyagrum as gum

    name, rng = path.stem, random.Random(4)
    net, kb = gum.loadBN(str(path)), abduce.loads(abduce_command("import", path))
    names = sorted(net.names())
    goal = max((each for each in names if not net.parents(each)), key=lambda each: len(net.children(each)))
    leaves = [each for each in names if not net.children(each)]
    gum.initRandom(5)
    generator = gum.BNDatabaseGenerator(net)
    generator.drawSamples(10 * size)
    with tempfile.TemporaryDirectory() as folder:
        generator.toCSV(f"{folder}/samples.csv")
        samples = list(csv.DictReader(Path(folder, "samples.csv").read_text().splitlines()))
    drawn = dict.fromkeys(
        tuple((leaf, row[leaf]) for leaf in leaves if rng.random() < 0.9) for row in samples
    )
    cases = [dict(case) for case in drawn][:size]
    agree(len(cases) == size, f"{name} has too few distinct rows")
    table = pl.DataFrame({leaf: [case.get(leaf) for case in cases] for leaf in leaves})
    programs = gum.LazyPropagation(net)
    programs.setNumberOfThreads(1)
    programs.addTarget(goal)

    def by_peer() -> list[float]:
        posteriors = []
        for case in cases:
            programs.setEvidence(case)
            posteriors.append(programs.posterior(goal).tolist())
        return posteriors

    found = kb.batch(table, [goal], beliefs=True)
    labels = [fold(label) for label in net.variable(goal).labels()]
    value = fold(found.columns[2].rpartition(".")[2])
    expected = np.array(by_peer())[:, labels.index(value if value in labels else "true")]
    # pyAgrum reads the file in single precision.
    agree(np.allclose(found.to_series(2), expected, rtol=0, atol=1e-5), f"{name} and pyAgrum")
    ours, peer = side_by_side(lambda: kb.batch(table, [goal]), by_peer, rounds=2)
    return Row(f"`kb.batch`, the {name} network, {size:,} cases", ours, "pyAgrum", peer)


def rows() -> Iterator[Row]:
    yield from beside_openfisca(100_000)
    yield beside_a_copy("households", RULES, households(200_000).by_path())
    yield beside_a_copy("cases of `heating`, with lists of names", "heating", homes_to_heat(200_000))
    yield beside_a_copy("expenses with text, dates, money and unknowns", EXPENSES, expenses(200_000))
    yield beside_a_copy("cases of `flight`", "flight", flights(200_000))
    yield from certainty_rules(1_000, 20_000)
    yield fuzzy_controller(100_000)
    if networks := public_data("networks"):
        yield network(networks / "alarm.bif")
