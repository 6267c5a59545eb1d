"""Writes a trace out as one Python function, in which each step is taken only in the branch that needs it.

The text holds templates, numbered names and numbers. Every other constant is passed in under a numbered name.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from abduce.engine.fast.tracer import (
    ARGUMENT,
    AT_MOST,
    EQUAL,
    LESS,
    MAXIMUM,
    MINIMUM,
    NOT,
    REQUIRE,
    WHERE,
    Symbol,
)

# Python's parser has limits of its own.
_DEEPEST_BRANCH, _DEEPEST_EXPRESSION = 24, 24
# Python tests a comparison faster than it stores one.
_REPEATABLE = (LESS, AT_MOST, EQUAL, NOT)
_STEP_NAME = re.compile(r"\bs(\d+)")

# The masks that lead to a branch, from the outermost: each one's serial, or ~serial where it is false.
_Branch: TypeAlias = tuple[int, ...]


class _Line(NamedTuple):
    branch: _Branch
    text: str
    # The step that the text is assigned to, and one whose name it had best take over.
    target: int | None = None
    successor_of: int | None = None


def _shared(first: _Branch, second: _Branch) -> _Branch:
    while first != second[: len(first)]:
        first = first[:-1]
    return first


def _exclude_each_other(first: _Branch, second: _Branch) -> bool:
    return any(~turn in second for turn in first)


def _sides(branch: _Branch, mask: Symbol) -> tuple[_Branch, _Branch]:
    return (*branch, mask.serial), (*branch, ~mask.serial)


class _Writer:
    def __init__(self, steps: Sequence[Symbol], wanted: Sequence[Symbol]) -> None:
        self.constants: dict[str, Any] = {}
        self._constant_names: dict[int, str] = {}
        self._branches: dict[int, _Branch] = {each.serial: () for each in wanted}
        self._uses = Counter({each.serial: 2 for each in wanted})
        self._texts: dict[int, tuple[str, int]] = {}
        self._blocks: dict[_Branch, list[_Line]] = defaultdict(list)
        needed = [step for step in reversed(steps) if step.serial in self._branches and self._place(step)]
        for step in reversed(needed):
            self._write(step)
        self.lines = self._blocks[()]

    def _place(self, step: Symbol) -> bool:
        """Puts its operands in the innermost branch that has all their uses. False if a sibling did."""
        branches, serial = self._branches, step.serial
        if step.template is not WHERE:
            is_repeated = step.template in _REPEATABLE and self._uses[serial] > 1
            is_doubled = is_repeated or step.template in (MINIMUM, MAXIMUM)
            for operand in step.operands:
                self._use(operand, branches[serial], 1 + is_doubled)
            return True
        together = self._with_siblings(step)
        if step is not together[-1]:
            return False
        for each in together:
            branches[serial] = _shared(branches[serial], branches[each.serial])
        branch, mask = branches[serial], step.operands[0]
        self._use(mask, branch)
        sides = _sides(branch, mask) if len(branch) < _DEEPEST_BRANCH else (branch, branch)
        for each in together:
            self._use(each.operands[1], sides[0])
            self._use(each.operands[2], sides[1])
        return True

    def _with_siblings(self, step: Symbol) -> list[Symbol]:
        return [each for each in step.siblings or [step] if each.serial in self._branches]

    def _use(self, operand: Any, branch: _Branch, times: int = 1) -> None:
        if type(operand) is Symbol:
            self._uses[operand.serial] += times
            self._branches[operand.serial] = _shared(self._branches.get(operand.serial, branch), branch)

    def text(self, value: Any) -> str:
        if type(value) is Symbol:
            return self._texts[value.serial][0]
        if value is None or (type(value) in (bool, int, float) and math.isfinite(value)):
            return f"({value!r})"
        name = self._constant_names.setdefault(id(value), f"k{len(self._constant_names)}")
        self.constants[name] = value
        return name

    def _write(self, step: Symbol) -> None:
        serial, template, branch = step.serial, step.template, self._branches[step.serial]
        if template is WHERE:
            if step.siblings or any(map(self._blocks.get, _sides(branch, step.operands[0]))):
                self._write_if(self._with_siblings(step), branch)
                return
            if step.operands[2] is False:
                template = "({0} and {1})"
            elif step.operands[1] is True:
                template = "({0} or {2})"
        text = template.format(*map(self.text, step.operands))
        depths = [self._texts[each.serial][1] for each in step.operands if type(each) is Symbol]
        depth = 1 + max(depths, default=0)
        is_inline = self._uses[serial] == 1 or template in _REPEATABLE
        if template is REQUIRE:
            self._blocks[branch].append(_Line(branch, text))
        elif template is ARGUMENT or (is_inline and depth < _DEEPEST_EXPRESSION):
            self._texts[serial] = text, depth
        else:
            self._blocks[branch].append(_Line(branch, text, serial))
            self._texts[serial] = f"s{serial}", 0

    def _write_if(self, steps: list[Symbol], branch: _Branch) -> None:
        mask, block = steps[0].operands[0], self._blocks[branch]
        for side, inner in enumerate(_sides(branch, mask), 1):
            block.append(_Line(branch, f"if {self.text(mask)}:" if side == 1 else "else:"))
            block += self._blocks.pop(inner, ())
            for step in steps:
                earlier = step.operands[2].serial if type(step.operands[2]) is Symbol else None
                block.append(_Line(inner, self.text(step.operands[side]), step.serial, earlier))
        self._texts |= {step.serial: (f"s{step.serial}", 0) for step in steps}


def _with_few_names(lines: list[_Line]) -> Iterator[tuple[int, str]]:
    """Each line's depth and text. A name is used again once it is free, so a tally is updated in place."""
    pieces = [_STEP_NAME.split(line.text) for line in lines]
    uses: dict[int, list[int]] = defaultdict(list)
    for position, parts in enumerate(pieces):
        for serial in parts[1::2]:
            uses[int(serial)].append(position)
    names: dict[int, str] = {}
    # For each name that is taken, the lines that will still read it.
    readers: dict[str, set[int]] = {}
    free: list[str] = []
    for position, ((branch, _, target, earlier), parts) in enumerate(zip(lines, pieces, strict=True)):
        parts[1::2] = read = [names[int(serial)] for serial in parts[1::2]]
        for name in read:
            readers[name].discard(position)
        text = "".join(parts)
        if target is not None and target not in names:
            name = names.get(-1 if earlier is None else earlier, "")
            if name not in readers or not all(
                _exclude_each_other(branch, lines[later].branch) for later in readers[name]
            ):
                name = free.pop() if free else f"v{len(readers)}"
            names[target] = name
            readers.setdefault(name, set()).update(uses[target])
        for name in read:
            if name in readers and not readers[name]:
                del readers[name]
                free.append(name)
        if target is None or names[target] != text:
            yield len(branch), text if target is None else f"{names[target]} = {text}"


def source_of(
    steps: Sequence[Symbol], checks: Sequence[Symbol], result: Symbol
) -> tuple[str, dict[str, Any]]:
    """The text of a function `run`, and the constants that it names. The checks are made in any case."""
    writer = _Writer(steps, [*checks, result])
    lines = [*_with_few_names([*writer.lines, _Line((), f"return {writer.text(result)}")]), (0, "")]
    text = [f"def run({ARGUMENT}):"]
    for (depth, line), (next_depth, _) in pairwise(lines):
        is_empty = line.endswith(":") and next_depth <= depth
        if not (is_empty and line == "else:"):
            text.append(" " * (depth + 1) + (f"{line} pass" if is_empty else line))
    return "\n".join(text), writer.constants


def function_of(steps: Sequence[Symbol], checks: Sequence[Symbol], result: Symbol) -> Callable[[Any], Any]:
    text, constants = source_of(steps, checks, result)
    names = {"__builtins__": {}, **constants}
    exec(compile(text, "<traced>", "exec"), names)
    run: Callable[[Any], Any] = names["run"]
    return run
