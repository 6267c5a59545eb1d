"""Follows conditions into the `let` conditions that they name."""

from collections.abc import Iterable, Iterator

from abduce.model.formulas import Condition, Is, leaves
from abduce.model.model import Model


def named_conditions(model: Model, conditions: Iterable[Condition]) -> dict[str, Condition]:
    """The `let` conditions that these read, however indirectly, each after those that it reads."""

    def read_by(*formulas: Condition) -> Iterator[tuple[str, Condition]]:
        for leaf in leaves(*formulas):
            formula = getattr(model.variables.get(leaf.variable), "formula", None)
            if isinstance(leaf, Is) and isinstance(formula, Condition):
                yield leaf.variable, formula

    done: dict[str, Condition] = {}
    path = [(name, formula, False) for name, formula in read_by(*conditions)]
    seen = set()
    while path:
        name, formula, is_finished = path.pop()
        if is_finished:
            done[name] = formula
        elif name not in seen:
            seen.add(name)
            path += [(name, formula, True), *((*inner, False) for inner in read_by(formula))]
    return done
