"""What the headers of a decision table name, and which row of a file they are in."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from abduce.language.figures import unquoted
from abduce.model.variables import Variable
from abduce.model.vocabulary import loosely
from abduce.wording.names import fold, matches

EXTRA_COLUMNS = ("cf", "because", "source")
# The headers of columns that are only for people.
is_aside = re.compile(r"(?s)#.*|no\.?|id|notes?|comments?|description").fullmatch

# The variables that each heading could mean.
Headings: TypeAlias = Mapping[str, Sequence[Variable]]


def headings_of(variables: Mapping[str, Variable]) -> dict[str, list[Variable]]:
    """A name comes before a label, and both before `cf`."""
    named = {key: [each] for key, each in variables.items() if not each.anonymous}
    labelled: dict[str, list[Variable]] = {}
    for (variable,) in named.values():
        if variable.label:
            labelled.setdefault(fold(variable.label), []).append(variable)
    extras: dict[str, list[Variable]] = {extra: [] for extra in EXTRA_COLUMNS}
    return labelled | extras | named


def key_of(cell: str) -> str:
    return fold(unquoted(cell.strip()))


def value_named(variable: Variable, cell: str) -> str | None:
    """By its name, label or synonym. Unlike an answer it is never cut short, so a slip is not guessed at."""
    text, values = unquoted(cell.strip()), variable.states
    found = matches(text, values) or variable.vocabulary.loose_index(values).get(loosely(text), [])
    return found[0] if len(found) == 1 else None


def has_column(cells: Iterable[str], headings: Headings, decided: Collection[str]) -> bool:
    """`decided` has the folded names of what is concluded."""
    return any(fold(each.name) in decided for cell in cells for each in headings.get(key_of(cell), ()))


def weighed_variable(headings: Headings, decided: Collection[str]) -> Variable | None:
    """The one whose values could head a matrix of weights."""
    variables = [each for key in decided for each in headings.get(key, ())]
    return variables[0] if len(decided) == len(variables) == 1 and variables[0].states else None


class Header(NamedTuple):
    position: int
    # The most names that a row has. For a matrix, the most values.
    names: int
    # Whether it has a column for what is decided.
    decides: bool = False
    is_matrix: bool = False


def _fullest(counts: Sequence[int]) -> tuple[int, int]:
    most = max(counts, default=0)
    # A row may have names too, so the first that has two is taken before a later one.
    return next((at for at, count in enumerate(counts) if count >= min(most, 2)), 0), most


def named_header(rows: Sequence[Sequence[str]], headings: Headings, decided: Collection[str]) -> Header:
    """The row that names variables."""
    at, names = _fullest([sum(key_of(cell) in headings for cell in cells) for cells in rows])
    return Header(at, names, has_column(rows[at] if rows else (), headings, decided))


def matrix_header(rows: Sequence[Sequence[str]], weighed: Variable | None, named: Header) -> Header | None:
    """The row that has the values, unless it is just a row under the `named` header."""
    if weighed is None:
        return None
    at, values = _fullest([len({value_named(weighed, cell) for cell in row[1:]} - {None}) for row in rows])
    if not values:
        return None
    if at <= named.position:
        is_matrix = not named.decides
    else:
        # A title may name variables, but it does not head every column under it.
        above = rows[named.position]
        is_under_a_title = (named.names < 2 and not named.decides) or any(
            value_named(weighed, cell) and not "".join(above[column : column + 1]).strip()
            for column, cell in enumerate(rows[at])
        )
        is_matrix = values > 1 and is_under_a_title
    return Header(at, values, is_matrix=True) if is_matrix else None
