"""`independent a, b given c`: d-separation or, where a joint table hides the shape, its figures."""

import math
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from abduce.calculi.networks.method import Posterior
from abduce.engine.case import Case
from abduce.errors import AbduceError
from abduce.explain.tree import Explanation, Step
from abduce.maths.logarithms import distribution
from abduce.maths.separation import Graph
from abduce.wording.language import Language
from abduce.wording.sums import show_term

_NO_GAP, _MOST_COMBINATIONS = 1e-9, 4096


class Independence(Explanation):
    """True if the two variables are independent. If not, `path` is an open path from one to the other."""

    def __init__(self, root: Step, path: tuple[str, ...] | None) -> None:
        super().__init__(root)
        self.path = path

    def __bool__(self) -> bool:
        return self.path is None


def independence(case: Case, first: str, second: str, given: Sequence[str]) -> Independence:
    """Only `given` counts as known, whatever has been answered."""
    table_of = {name: table for table in case.model.tables for name in table.variables}
    for name in first, second, *given:
        if name not in table_of:
            raise AbduceError(f"`{name}` has no table, and only tables say what is independent")
    if first == second:
        raise AbduceError("name two different variables")
    if twice := {first, second}.intersection(given):
        raise AbduceError(f"`{min(twice)}` cannot be both asked about and given")
    graph = Graph.of(case.model.tables)

    def drawn(path: tuple[str, ...]) -> str:
        links = (
            f" {'—' if table_of[a] is table_of[b] else '→' if a in graph.parents[b] else '←'} {b}"
            for a, b in pairwise(path)
        )
        return path[0] + "".join(links)

    language, say = case.model.language, case.model.language.say
    path = graph.open_path(first, second, given)
    is_by_figures = path is not None and any(table_of[a] is table_of[b] for a, b in pairwise(path))
    gap = _greatest_gap(case, first, second, given) if is_by_figures else None
    if gap is not None:
        path = path if gap > _NO_GAP else None
        steps = [
            Step(
                "note",
                say(
                    "By the figures: to know {second} moves {first} by up to {gap}.",
                    first=first,
                    second=second,
                    gap=show_term(gap),
                ),
            )
            if path
            else Step(
                "note",
                say("By the figures: to know {second} does not move {first}.", first=first, second=second),
            )
        ]
    elif path:
        steps = [Step("for", say("By d-separation, this path is open: {path}", path=drawn(path)))]
        steps += [Step("note", _opener(language, graph, name, given)) for name in _colliders(graph, path)]
        if is_by_figures:
            steps.append(
                Step("note", say("It goes through a joint table, whose figures were too many to compare."))
            )
    # With soft evidence everywhere and nothing known, every path is open.
    elif blocked := graph.open_path(first, second, (), graph.parents):
        text = say("By d-separation, every path is blocked, such as {path}", path=drawn(blocked))
        steps = [Step("ignored", text), Step("note", _blocker(language, graph, blocked, given))]
    else:
        steps = [Step("note", say("By d-separation: no chain of tables links them."))]
    pair = {"first": first, "second": second}
    text = (
        say("{first} and {second} are dependent", **pair)
        if path
        else say("{first} and {second} are independent", **pair)
    )
    text = say("{verdict} given {names}", verdict=text, names=language.all_of(list(given))) if given else text
    facts = {
        "independent": path is None,
        "path": path and list(path),
        "by": "d-separation" if gap is None else "figures",
    }
    return Independence(Step("belief", text, steps, facts), path)


def _greatest_gap(case: Case, first: str, second: str, given: Sequence[str]) -> float | None:
    """The most that the second moves a probability of the first. None if there is too much to try."""
    method = case.program.methods[first]
    if not isinstance(method, Posterior) or method.is_sequence:
        return None
    network = method.gatherer.network
    known = [name for name in dict.fromkeys(given) if name in network.sizes]
    names = [second, *known]
    if any(case.model.variables[name].type.is_series for name in names):
        return None
    if math.prod(network.sizes[name] for name in names) > _MOST_COMBINATIONS:
        return None
    gap = 0.0
    for values in product(*(range(network.sizes[name]) for name in known)):
        evidence = dict(zip(known, values, strict=True))
        logs = [network.log_joint(first, {**evidence, second: at}) for at in range(network.sizes[second])]
        if shares := [distribution(each) for each in logs if each.max() > -math.inf]:
            gap = max(gap, float(np.ptp(shares, axis=0).max()))
    return gap


def _colliders(graph: Graph, path: tuple[str, ...]) -> list[str]:
    triples = zip(path, path[1:], path[2:], strict=False)
    return [name for before, name, after in triples if {before, after} <= set(graph.parents[name])]


def _opener(language: Language, graph: Graph, collider: str, given: Sequence[str]) -> str:
    if collider in given:
        return language.say(
            "The arrows meet at {name}, and it is given, which opens the path.", name=collider
        )
    below = next(name for name in given if collider in graph.ancestors([name]))
    return language.say(
        "The arrows meet at {name}, and its descendant {other} is given, which opens the path.",
        name=collider,
        other=below,
    )


def _blocker(language: Language, graph: Graph, path: tuple[str, ...], given: Sequence[str]) -> str:
    colliders = _colliders(graph, path)
    for name in path:
        if name in given and name not in colliders:
            return language.say("It passes through {name}, which is given.", name=name)
    closed = next(name for name in colliders if name not in graph.ancestors(given))
    return language.say("The arrows meet at {name}, and neither it nor a descendant is given.", name=closed)
