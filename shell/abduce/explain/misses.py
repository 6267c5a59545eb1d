"""What a rule that did not fire was short of."""

from collections.abc import Iterable

from abduce.engine.case import Case
from abduce.engine.evaluation import RuleTrial, Status
from abduce.model.formulas import AtLeast
from abduce.model.rules import Rule
from abduce.phrasing.phrases import Phrases


def too_weak(case: Case, degree: float) -> str:
    phrases = Phrases(case.model)
    return phrases.language.say(
        "the evidence comes to only {degree}, and it takes more than {threshold}",
        degree=phrases.degree(degree),
        threshold=phrases.degree(case.model.threshold),
    )


def nearest_first(case: Case, trials: Iterable[RuleTrial]) -> list[RuleTrial]:
    """Rules that did not fire, from the one that lacks least."""

    def distance(trial: RuleTrial) -> tuple[bool, int, int, float]:
        condition = trial.rule.condition
        is_list = isinstance(condition, AtLeast) and condition.word == "and" and not condition.negated
        parts = condition.parts if is_list and isinstance(condition, AtLeast) else (condition,)
        return trial.status is Status.FAILED, -sum(map(case.holds, parts)), len(parts), -trial.premise

    return sorted(trials, key=distance)


def are_rows(trials: Iterable[RuleTrial]) -> bool:
    """Whether they all come from decision tables."""
    return all(trial.rule.row for trial in trials)


def count_rows(rules: Iterable[Rule]) -> int:
    """Those of decision tables. The cells in one row of a matrix are one row."""
    return len({(rule.row.table, rule.row.number) for rule in rules if rule.row})
