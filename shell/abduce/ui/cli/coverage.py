"""The report of `abduce test --coverage`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from abduce.authoring.coverage import coverage_of
from abduce.authoring.testing import Verdict
from abduce.engine.inquiry import ProgramCache
from abduce.model.rules import Rule
from abduce.phrasing.phrases import Phrases
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import counted, listing

_MOST_ROWS = 8


def show_coverage(screen: Screen, programs: ProgramCache, verdicts: Iterable[Verdict]) -> None:
    coverage, english = coverage_of(programs.model, verdicts), Phrases(programs.model)
    if not coverage.rules:
        screen.line("Coverage: there are no rules to cover.")
        return

    def show(rule: Rule, before: str, style: str = "", title: str = "") -> None:
        title = title or (rule.title if rule.name else "this rule")
        screen.line(
            (f"{rule.place}:{rule.place.column}: ", "bold"), (f"{before} {title}", style), hang="    "
        )

    for first, title in _by_table(coverage.unfired):
        show(first, "no test fires", "yellow", title)
    deciding = coverage.conditions - sum(len(each.conditions) for each in coverage.idle)
    idle_rows = Counter[str]()
    for rule, conditions in coverage.idle:
        if rule.row:
            idle_rows[rule.row.table] += 1
            if idle_rows[rule.row.table] > _MOST_ROWS:
                continue
        words = [
            f"`{english.condition(each)}`" if word == "if" else f"`{word} {english.condition(each)}`"
            for word, each in conditions
        ]
        idle = listing(words, "and")
        show(
            rule,
            f"{idle} never decides anything in" if len(words) == 1 else f"{idle} never decide anything in",
        )
    for table, count in idle_rows.items():
        if count > _MOST_ROWS:
            screen.line(f"The same is true of {counted(count - _MOST_ROWS, 'more row')} of {table}.")
    summary = (
        f"Coverage: {coverage.rules - len(coverage.unfired):,} of {counted(coverage.rules, 'rule')} fired"
    )
    if coverage.conditions:
        summary += (
            f"; in those, {deciding:,} of {counted(coverage.conditions, 'condition')} decided something"
        )
    screen.line((f"{summary}.", "yellow" if coverage.unfired or coverage.idle else "green"))


def _by_table(rules: Iterable[Rule]) -> Iterator[tuple[Rule, str]]:
    """Each rule, but of a table's rows only the first, with a title for them all."""
    for table, group in groupby(rules, lambda rule: rule.row and rule.row.table):
        first, *others = group
        if table and others:
            # A row of a matrix has several rules.
            numbers = list(dict.fromkeys(str(rule.row.number) for rule in (first, *others) if rule.row))
            yield (
                first,
                f"{'rows' if numbers[1:] else 'row'} {listing(numbers, 'and', _MOST_ROWS)} of {table}",
            )
        else:
            yield from ((rule, "") for rule in (first, *others))
