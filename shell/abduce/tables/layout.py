"""What the columns of a table mean to a knowledge base."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from abduce.cases.answers import find_variable, variable_called
from abduce.errors import AbduceError
from abduce.model.instances import declared_name, steps_in
from abduce.model.model import Model, lineage
from abduce.wording.names import fold, listing


class HeaderLayout(NamedTuple):
    header: Sequence[str]
    # These three give the position of a column, by its variable's path.
    answers: dict[str, int]
    certainties: dict[str, int]
    labels: dict[str, int]
    unused: list[str]
    # The goals that have result columns. One in a context is there for each instance that any row has.
    results: list[str]


def _names_by_label(model: Model) -> dict[str, str]:
    """A header such as `Weight (kg)` cannot be a name, but it can be one variable's label."""
    named: dict[str, list[str]] = {}
    for name, variable in model.variables.items():
        if variable.label and not variable.context:
            named.setdefault(fold(variable.label.strip(' "')), []).append(name)
    own = {
        label: name
        for label, (name, *more) in named.items()
        if not more and not variable_called(model, label)
    }
    # No translation changes what a header means.
    return own | _names_by_label(model.original) if model.original else own


def layout_of(
    model: Model, header: Sequence[str], goals: tuple[str, ...], counts: Mapping[int, int]
) -> HeaderLayout:
    """`counts` has the highest number of instances in each context's column, by its position."""
    layout = HeaderLayout(header, {}, {}, {}, [], [])
    by_label = _names_by_label(model)
    for position, name in enumerate(header):
        spelling = by_label.get(fold(name.strip(' "')), name.strip(' "'))
        stem, _, suffix = spelling.rpartition(".")
        is_cf = fold(suffix) == "cf" and bool(stem)
        spelling = by_label.get(fold(stem), stem) if is_cf else spelling
        known = variable_called(model, declared_name(spelling))
        if known is None or not (known.takes_answer or known.name in map(declared_name, goals)):
            layout.unused.append(name)
            continue
        try:
            path, variable = find_variable(model, spelling)
        except AbduceError as error:
            raise AbduceError(f"column `{name}`: {error}") from None
        is_goal = path in goals or variable.name in goals
        if (is_goal and is_cf) or not (is_goal or variable.takes_answer):
            layout.unused.append(name)
            continue
        columns = layout.labels if is_goal else layout.certainties if is_cf else layout.answers
        if (first := columns.setdefault(path, position)) != position:
            raise AbduceError(
                f"the columns `{header[first]}` and `{name}` mean the same. Remove or rename one."
            )
    for path in layout.certainties.keys() - layout.answers.keys():
        raise AbduceError(
            f"the column `{header[layout.certainties[path]]}` needs a column `{path}` beside it"
        )
    if not layout.answers and not layout.labels:
        questions = [name for name, variable in model.variables.items() if variable.askable]
        raise AbduceError(f"no column is named after a question, such as {listing(questions, most=6)}")
    sizes = {path: counts[position] for path, position in layout.answers.items() if position in counts}
    for path in [*layout.answers, *layout.labels]:
        for count, index in steps_in(path):
            sizes[count] = max(index, sizes.get(count, 1))
    for goal in goals:
        paths = [""]
        for context in (
            lineage(model.contexts, model.variables[goal].context) if goal in model.variables else ()
        ):
            stems = [path + context for path in paths]
            paths = [f"{stem}[{index + 1}]." for stem in stems for index in range(sizes.get(stem, 1))]
        layout.results.extend(path + goal for path in paths if path + goal not in layout.results)
    return layout
