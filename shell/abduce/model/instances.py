"""The paths of instances, and how many instances a case has."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from abduce.errors import AnswerError
from abduce.model.domains import Answer, Answers
from abduce.model.model import Model
from abduce.model.variables import Variable

_STEP = re.compile(r"\[(\d+)\]\.")


class Population(NamedTuple):
    """The instances of one context under one parent. `name` is the variable that counts them."""

    name: str
    size: int
    # If not, there may be more.
    complete: bool


def implied_counts(populations: Iterable[Population]) -> dict[str, Answer]:
    return {name: Answer(number=float(size)) for name, size, complete in populations if complete}


def steps_in(path: str) -> Iterator[tuple[str, int]]:
    """`a[1].b[2].x` goes through instance 1 of `a`, and instance 2 of `a[1].b`."""
    return ((path[: step.start()], int(step[1])) for step in _STEP.finditer(path))


def counts_behind(paths: Iterable[str]) -> list[str]:
    """The counts of the instances that these paths go through, outermost first."""
    return list(dict.fromkeys(name for path in paths if "[" in path for name, _ in steps_in(path)))


def declared_name(path: str) -> str:
    return path.rpartition("].")[2]


def placed_at(declared: Variable, path: str) -> Variable:
    """Enough of an instance's variable to name it, where the case does not have that instance."""
    return replace(declared, name=path, instance=path.removesuffix(declared.name))


def amended(answers: Answers, changes: Iterable[tuple[str, Answer | None]]) -> dict[str, Answer | None]:
    """The answers after some changes. A lower number of instances drops the answers for those beyond it."""
    result, highest = dict(answers), _highest_indices(answers)
    for changed, answer in changes:
        result[changed] = answer
        for name, index in steps_in(changed):
            highest[name] = max(index, highest.get(name, 0))
        if answer and answer.number is not None and changed in highest and highest[changed] > answer.number:
            kept = [path for path in result if dict(steps_in(path)).get(changed, 0) <= answer.number]
            result = {path: result[path] for path in kept}
            highest = _highest_indices(result)
    return result


def _highest_indices(paths: Iterable[str]) -> dict[str, int]:
    highest: dict[str, int] = {}
    for path in paths:
        for name, index in steps_in(path) if "[" in path else ():
            highest[name] = max(index, highest.get(name, 0))
    return highest


def census(model: Model, answers: Answers, mentioned: Iterable[str] = ()) -> frozenset[Population]:
    """How many instances there are: as answered, or else as many as the highest index given."""
    highest = _highest_indices(answers)
    populations = {}
    for name, size in highest.items():
        count = model.variables[declared_name(name)]
        if size > count.high:
            raise AnswerError(f"there are answers for {name}[{size}], but {name} is at most {count.high:g}")
        populations[name] = Population(name, size, name not in answers and size >= count.low)
    for path, answer in answers.items():
        if answer and answer.number is not None and declared_name(path) in model.contexts:
            if highest.get(path, 0) > answer.number:
                raise AnswerError(
                    f"{path} is {answer.number:g}, but there are answers for {path}[{highest[path]}]"
                )
            populations[path] = Population(path, round(answer.number), True)
    for path in mentioned:
        for name, index in steps_in(path):
            _, size, complete = populations.get(name, Population(name, 0, False))
            if index > size and complete:
                raise AnswerError(f"there is no {name}[{index}], since {name} is {size}")
            populations[name] = Population(name, max(size, index), complete)
    return frozenset(populations.values())
