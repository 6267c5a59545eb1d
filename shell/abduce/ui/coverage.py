"""The report of `abduce test --coverage`."""

from collections.abc import Iterable

from abduce.authoring.coverage import coverage_of
from abduce.authoring.testing import Verdict
from abduce.engine.inquiry import Engine
from abduce.language.english import English
from abduce.language.model import Rule
from abduce.language.names import listing
from abduce.ui.screen import Screen, counted


def show_coverage(screen: Screen, engine: Engine, verdicts: Iterable[Verdict]) -> None:
    coverage, english = coverage_of(engine.model, verdicts), English(engine.model)
    if not coverage.rules:
        screen.line("Coverage: there are no rules to cover.")
        return

    def show(rule: Rule, complaint: str, detail: str) -> None:
        place, title = rule.place, rule.title if rule.name else "this rule"
        screen.line(
            (f"{place}:{place.column}: ", "bold"), (complaint.format(title), "yellow"), detail, hang="    "
        )

    for rule in coverage.unfired:
        show(
            rule,
            "no test fires {}",
            f", which concludes: {' and '.join(map(english.conclusion, rule.conclusions))}",
        )
    undecisive = 0
    for rule, conditions, exceptions in coverage.idle:
        words = [
            *map(english.condition, conditions),
            *(f"unless {english.condition(each)}" for each in exceptions),
        ]
        show(rule, "never decides anything in {}: ", listing([f"`{each}`" for each in words], "and"))
        undecisive += len(words)
    summary = (
        f"Coverage: {coverage.rules - len(coverage.unfired):,} of {counted(coverage.rules, 'rule')} fired"
    )
    if coverage.conditions:
        deciding = coverage.conditions - undecisive
        summary += (
            f"; in those, {deciding:,} of {counted(coverage.conditions, 'condition')} decided something"
        )
    screen.line((f"{summary}.", "yellow" if coverage.unfired or coverage.idle else "green"))
