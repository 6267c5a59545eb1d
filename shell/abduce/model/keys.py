"""The keys under which beliefs are kept. They are text, which keeps its hash as a tuple does not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from abduce.model.formulas import (
    Formula,
    Is,
    Leaf,
    Settled,
    Stage,
    parts_of,
)
from abduce.model.model import Model
from abduce.model.rules import Clause

REACH = "°reach"
# For each key, the places of the parts that read it.
Readers: TypeAlias = Mapping[str, Sequence[int]]


def key_for(name: str, stage: Stage, value: str = "") -> str:
    """Where a belief is kept. No name has a colon or a degree sign, so these keys are free."""
    if stage in (Stage.OWN, Stage.CONFIRMED):
        return f"{name}°own" if stage is Stage.OWN else f"{name}°confirmed"
    return name + (f":{value}:" if value else "") + ("°" if stage is Stage.UNREFINED else "")


def key_of(model: Model, leaf: Leaf) -> str:
    stage = getattr(leaf, "stage", None)
    if not stage:
        return leaf.variable
    by_value = isinstance(leaf, Is) and model.variables[leaf.variable].type.values_stand_alone
    return key_for(leaf.variable, stage, leaf.value if by_value else "")  # type: ignore[union-attr]


def reach_key(key: str) -> str:
    """Where it is kept how far more answers could move a belief."""
    return key if key.endswith(REACH) else key + REACH


def keys_in(model: Model, *formulas: Formula | None) -> list[str]:
    """The beliefs that the formulas read, from left to right."""
    keys, pending = [], list(reversed(formulas))
    while pending:
        formula = pending.pop()
        if isinstance(formula, Leaf):
            keys.append(key_of(model, formula))
        elif isinstance(formula, Settled):
            keys += map(reach_key, keys_in(model, formula.part))
        elif formula is not None:
            pending += reversed(parts_of(formula))
    return keys


def readers_in(model: Model, parts: Sequence[str | Clause | Formula]) -> Readers:
    readers = defaultdict(list)
    for place, part in enumerate(parts):
        if isinstance(part, tuple):
            keys = keys_in(model, part[0].condition, part[0].guard, part[1].expression)
        else:
            keys = [part] if isinstance(part, str) else keys_in(model, part)
        # What an exception can come to depends on the beliefs too, and not only on their reaches.
        for key in {*keys, *(key.removesuffix(REACH) for key in keys)}:
            readers[key].append(place)
    return readers


def slot_of(model: Model, leaf: Is) -> tuple[str, int]:
    """The key of the belief that a leaf reads, and the position of its value there."""
    name, positions = leaf.variable, model.positions.get(leaf.variable)
    if not leaf.stage:
        return name, positions[leaf.value] if positions else 0
    key = key_of(model, leaf)
    return key, positions[leaf.value] if positions and not model.variables[
        name
    ].type.values_stand_alone else 0


def own_key(name: str) -> str:
    """Where a variable with a table keeps its own belief, which is evidence for the posteriors."""
    return key_for(name, Stage.OWN)
