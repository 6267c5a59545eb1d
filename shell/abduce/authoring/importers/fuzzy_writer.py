"""Writes a fuzzy system as .kb text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import PurePath

from abduce.authoring.importers import NOTE
from abduce.authoring.importers.fuzzy_system import (
    FuzzyRule,
    Linear,
    Premise,
    Says,
    Signal,
    System,
    Term,
)
from abduce.authoring.importers.naming import legal_names
from abduce.authoring.importers.scanner import refusal
from abduce.calculi.fuzzy.method import USUAL_OPERATORS
from abduce.errors import printable
from abduce.language.writing import RESERVED_NAMES, RESERVED_VALUES, is_name
from abduce.maths.defuzzify import FuzzyOutput, FuzzySet
from abduce.maths.shapes import Shape, corners
from abduce.wording.figures import write_number
from abduce.wording.quoting import quote


def _is_rule_name(text: str) -> bool:
    return is_name(text) or (text.isascii() and text.isdigit())


def _is_linear(signal: Signal) -> bool:
    return any(isinstance(term.meaning, Linear) for term in signal.terms)


def _comment(text: str) -> str:
    return f"# {' '.join(printable(text).split())}"


def _note(text: str) -> str:
    return NOTE + _comment(text).removeprefix("# ")


def _own_range(output: Signal) -> tuple[float, float]:
    """The file's, widened to hold the constants."""
    shapes = [term.meaning for term in output.terms if isinstance(term.meaning, Shape)]
    outlines = [corners(shape) or [] for shape in shapes]
    if output.range is None and not (outlines and all(outlines)):
        raise refusal(output.place, f"`{output.name}` needs a range, since its terms do not give it one")
    ends = list(output.range or (x for outline in outlines for x, _ in outline))
    ends += [shape.parameters[0] for shape in shapes if shape.kind == "singleton"]
    return min(ends), max(ends)


def _lies_outside(says: Says) -> bool:
    if _is_linear(says.signal) or not isinstance(shape := says.term.meaning, Shape):
        return False
    return FuzzySet(shape, negated=says.negated).misses(*_own_range(says.signal))


def _output_range(output: Signal, concluded: list[Says]) -> tuple[float, float]:
    """It may be wider than the file's, but only where that adds no area."""
    (low, high), default = _own_range(output), output.default
    if default is None or low <= default <= high:
        return low, high
    for says in concluded:
        outline = corners(says.term.meaning) if isinstance(says.term.meaning, Shape) else None
        x, y = outline[0 if default < low else -1] if outline else (0.0, 1.0)
        if says.negated or y > 0 or not low <= x <= high:
            message = (
                f"the default of `{output.name}`, {default:g}, is outside its range, {low:g} to {high:g}"
            )
            raise refusal(output.place, message, "Give it a default within the range, or none.")
    return min(low, default), max(high, default)


class _Writer:
    def __init__(self, system: System) -> None:
        self.system = system
        self.names: dict[Signal | Term, str] = {}
        signals = system.inputs + system.outputs
        # A linear term becomes a formula, which is a variable too.
        formulas = [term for output in system.outputs if _is_linear(output) for term in output.terms]
        self.name([*signals, *formulas], RESERVED_NAMES, "variable")
        for signal in signals:
            self.name([] if _is_linear(signal) else signal.terms, RESERVED_VALUES, "term")
        self.concluded: dict[Signal, list[Says]] = {output: [] for output in system.outputs}
        # A rule that concludes one of these counts for nothing in other tools, and would not load here.
        self.outside = set[Says]()
        for says in dict.fromkeys(says for rule in system.rules for says, _ in rule.conclusions):
            if _lies_outside(says):
                self.outside.add(says)
            else:
                self.concluded[says.signal].append(says)

    def name(self, things: Sequence[Signal | Term], reserved: Iterable[str], kind: str) -> None:
        self.names.update(
            zip(things, legal_names([each.name for each in things], reserved, kind), strict=True)
        )

    def paragraphs(self) -> Iterator[str]:
        system = self.system
        if not system.outputs or not system.rules:
            raise refusal(system.place, f"this system has no {'rules' if system.outputs else 'outputs'}")
        origin = f"Imported from {PurePath(system.place.source.name).name}."
        yield "\n".join([_comment(origin), *map(_note, system.notes)])
        if system.name:
            yield f"title {quote(system.name)}"
        for signal in system.inputs:
            yield "\n    ".join(self.declaration("ask", signal, signal.range))
        for output in system.outputs:
            yield from self.output(output)
        yield "goal " + ", ".join(self.names[output] for output in system.outputs)
        names = legal_names([rule.name for rule in system.rules], (), "rule", _is_rule_name)
        yield "\n".join(chain.from_iterable(map(self.rule, names, system.rules)))

    def declaration(self, role: str, signal: Signal, ends: tuple[float, float] | None) -> Iterator[str]:
        extent = f" {write_number(ends[0])} to {write_number(ends[1])}" if ends else ""
        yield f"{role} {self.names[signal]}: number{extent}"
        if signal.name and self.names[signal] != signal.name:
            yield f"label {quote(signal.name)}"
        for term in () if _is_linear(signal) else signal.terms:
            assert isinstance(term.meaning, Shape)
            shape = f"{term.meaning.kind}({', '.join(map(write_number, term.meaning.parameters))})"
            renamed = f"  {_comment(term.name)}" if self.names[term] != term.name else ""
            yield f"term {self.names[term]} = {shape}{renamed}"

    def output(self, output: Signal) -> Iterator[str]:
        is_linear, operators = _is_linear(output), dict(output.operators)
        # The range of a linear output limits nothing in other tools, and is often wrong.
        ends = None if is_linear else _output_range(output, self.concluded[output])
        if ends:
            self.check(output, ends)
        if is_linear or all(getattr(term.meaning, "kind", "") == "singleton" for term in output.terms):
            operators.pop("implication", None)
        if is_linear:
            operators.pop("aggregation", None)
        lines = [*self.declaration("infer", output, ends), f"by {'average' if is_linear else output.by}"]
        lines += [
            f"operator {use} = {operators[use]}"
            for use, usual in USUAL_OPERATORS.items()
            if operators.get(use, usual) != usual
        ]
        if output.default is not None:
            lines.append(f"default {write_number(output.default)}")
        yield "\n    ".join(lines)
        if is_linear:
            yield "\n".join(f"let {self.names[term]} = {self.formula(term)}" for term in output.terms)

    def check(self, output: Signal, ends: tuple[float, float]) -> None:
        shapes = [says.term.meaning for says in self.concluded[output]]
        try:
            FuzzyOutput(*ends, tuple(FuzzySet(shape) for shape in shapes if isinstance(shape, Shape)))
        except ValueError as error:
            raise refusal(output.place, str(error)) from None

    def formula(self, term: Term) -> str:
        if isinstance(term.meaning, Shape):
            if term.meaning.kind != "singleton":
                raise refusal(
                    term.place, f"`{term.name}` has a shape, so it cannot be averaged with linear terms"
                )
            return write_number(term.meaning.parameters[0])
        *slopes, constant = term.meaning.coefficients
        if len(slopes) != len(self.system.inputs):
            raise refusal(term.place, f"`{term.name}` is linear, so every input must be declared above it")
        parts = [
            f"{write_number(slope)} * {self.names[signal]}"
            for slope, signal in zip(slopes, self.system.inputs, strict=True)
            if slope
        ]
        if constant or not parts:
            parts.append(write_number(constant))
        return " + ".join(parts).replace("+ -", "- ")

    def premise(self, premise: Premise, outer: str = "") -> str:
        if isinstance(premise, Says):
            verb = "is not" if premise.negated else "is"
            return " ".join([self.names[premise.signal], verb, *premise.hedges, self.names[premise.term]])
        if premise.word == "not":
            return f"not ({self.premise(premise.parts[0])})"
        text = f" {premise.word} ".join(self.premise(part, premise.word) for part in premise.parts)
        return f"({text})" if outer else text

    def conclusion(self, rule: FuzzyRule, says: Says, weight: float) -> str:
        is_linear = _is_linear(says.signal)
        if says.negated and (is_linear or getattr(says.term.meaning, "kind", "") == "singleton"):
            raise refusal(rule.place, f"`not` before `{says.term.name}`, a single number, cannot be imported")
        if says.hedges and is_linear:
            raise refusal(rule.place, f"a hedge on the linear output `{says.signal.name}` cannot be imported")
        text = f"{self.names[says.signal]} = {self.names[says.term]}" if is_linear else self.premise(says)
        return text if weight == 1 else f"{text} cf {write_number(weight)}"

    def rule(self, name: str, rule: FuzzyRule) -> Iterator[str]:
        weighted = [(says, weight) for says, weight in rule.conclusions if weight]
        kept = [self.conclusion(rule, says, weight) for says, weight in weighted if says not in self.outside]
        if not weighted:
            yield _note(f"Rule {name} is left out: it concludes nothing, or has a weight of 0.")
        for says in (says for says, _ in weighted if says in self.outside):
            what = f"A conclusion of rule {name}" if kept else f"Rule {name}"
            low, high = map(write_number, _own_range(says.signal))
            yield _note(
                f"{what} is left out: `{self.premise(says)}` lies outside the range, {low} to {high}."
            )
        if kept:
            yield f"rule {name}: if {self.premise(rule.premise)} then {' and '.join(kept)}"


def write_system(system: System) -> str:
    return "\n\n".join(_Writer(system).paragraphs()) + "\n"
