"""One thing that `check` found, and the codes that it can have."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from abduce.errors import Problem
from abduce.model.rules import Rule
from abduce.model.source import Place

Severity: TypeAlias = Literal["error", "warning", "note"]

SEVERITIES: Mapping[str, Severity] = {
    "load": "error",
    "duplicate": "warning",
    "conflict": "warning",
    "hidden": "warning",
    "never-true": "warning",
    "two-values": "warning",
    "too-weak": "warning",
    "no-source": "warning",
    "unused": "warning",
    "gap": "warning",
    "overlap": "warning",
    "fuzzy-gap": "warning",
    "joined-posteriors": "warning",
    "braces": "warning",
    "units": "warning",
    "lost-percent": "warning",
    "out-of-range": "warning",
    "unchecked": "warning",
    "bad-ignore": "warning",
    "subsumed": "note",
    "no-goal": "note",
}


class Example(NamedTuple):
    """Answers, as they would be typed, that show a fault in what is found for `goal`."""

    goal: str
    answers: Mapping[str, str]
    command: str


class Finding(NamedTuple):
    problem: Problem
    code: str
    example: Example | None = None

    @property
    def severity(self) -> Severity:
        return SEVERITIES[self.code]


def finding(code: str, place: Place, reason: str, fix: str, example: Example | None = None) -> Finding:
    return Finding(place.problem(reason, fix), code, example)


def this(rule: Rule) -> str:
    """The rule that a finding is placed at."""
    return rule.row.within_table if rule.row else "this rule"


def cite(rule: Rule, beside: Place) -> str:
    """A rule's title, with as much of its place as a reader at `beside` needs."""
    if rule.row:
        return rule.title
    if rule.place.source is not beside.source:
        return f"rule {rule.name} ({rule.place})" if rule.name else f"the rule at {rule.place}"
    return f"rule {rule.name} (line {rule.place.line})" if rule.name else rule.title
