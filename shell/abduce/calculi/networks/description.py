"""What `show` says of a variable's table."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice

from abduce.calculi.networks.method import Posterior
from abduce.model.distributions import ProbabilityTable
from abduce.phrasing.phrases import Phrases
from abduce.wording.sums import show_term

_ROWS_SHOWN, _VALUES_SHOWN = 32, 12


def description_of(method: Posterior) -> Iterator[str]:
    name, language, phrases = (
        method.key,
        method.model.language,
        Phrases(method.model, method.variable.instance),
    )
    table = next(table for table in method.gatherer.tables if name in table.variables)

    def topics(names: Sequence[str], most: int = 12) -> str:
        return language.all_of([phrases.topic(each) for each in names], most)

    place = os.path.basename(str(table.place))
    if table.strengths:
        yield language.say("Each of its causes can bring it about alone ({place}):", place=place)
    elif table.joint:
        yield language.say(
            "Has a joint table ({place}), over {names}:", place=place, names=topics(table.variables)
        )
    elif table.parents:
        yield language.say(
            "Has a table ({place}), given {parents}:", place=place, parents=topics(table.parents)
        )
    else:
        yield language.say("Has a table ({place}):", place=place)
    rows = _rows(method, table)
    yield from (f"  {row}" for row in islice(rows, _ROWS_SHOWN))
    if rest := sum(1 for _ in rows):
        yield language.plural("… and {count} more row", "… and {count} more rows", rest)
    children = method.gatherer.network.graph.children[name]
    if others := [each for each in children if each not in table.variables]:
        yield language.say("Bears directly on {names}", names=topics(others, 8))


def _rows(method: Posterior, table: ProbabilityTable) -> Iterator[str]:
    """As they are written in a file, with what was left out filled in."""

    def shares(row: Sequence[float]) -> str:
        if table.joint:
            return show_term(row[0])
        pairs = [
            f"{state} {show_term(each)}" for state, each in zip(method.variable.states, row, strict=True)
        ]
        return ", ".join(pairs if len(pairs) <= _VALUES_SHOWN else [*pairs[:_VALUES_SHOWN], "…"])

    for cause, strength in zip(table.parents, table.strengths, strict=False):
        yield f"{cause} {show_term(strength)}"
    if table.leak:
        yield f"leak {show_term(table.leak)}"
    for key, row in table.rows.items():
        yield f"when {', '.join(key)}: {shares(row)}" if key else shares(row)
    if table.otherwise:
        yield f"otherwise: {shares(table.otherwise)}"
