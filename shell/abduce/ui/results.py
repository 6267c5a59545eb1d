"""Results on the screen."""

from abduce.api.outcome import Outcome
from abduce.engine.results import show_value
from abduce.explain.summary import Finding, summary_of
from abduce.language.english import English, capitalised, show_degree
from abduce.language.names import listing
from abduce.ui.screen import BAR_WIDTH, Screen, Span, bar, counted

_VALUE_WIDTH = 24


def show_results(screen: Screen, outcome: Outcome) -> None:
    if not outcome:
        screen.line("There is nothing to report: the goals have no instances.")
    for index, goal in enumerate(outcome):
        _, heading, findings, more = summary_of(outcome.case, goal)
        if index:
            screen.line()
        screen.line((heading, "bold"))
        width = max(
            len(finding.value)
            for finding in findings
            if len(finding.value) <= _VALUE_WIDTH or finding is findings[0]
        )
        for finding in findings:
            _show_finding(
                screen, finding, min(width, _VALUE_WIDTH), max(len(each.number) for each in findings)
            )
        if more:
            screen.line((f"and {counted(more, 'weaker value')}", "dim"), lead="  ")
    _show_caveats(screen, outcome)


def _show_finding(screen: Screen, finding: Finding, width: int, digits: int) -> None:
    spans: list[Span] = [(finding.value.ljust(width), "bold" if finding.is_result else "")]
    if finding.degree is not None:
        measure: list[Span] = [bar(finding.degree), f" {finding.number.ljust(digits)} {finding.word}"]
        if len(spans[0][0]) + BAR_WIDTH + digits + len(finding.word) + 6 > screen.width:
            screen.line(*spans, lead="  ")
            spans = []
        spans += ["  ", *measure]
    screen.line(*spans, lead="  ")
    screen.line((f"because {finding.reason}", "dim"), lead="    ")
    for advice in finding.advice:
        screen.line((advice, "cyan"), lead="    → ")


def _show_caveats(screen: Screen, outcome: Outcome) -> None:
    caveats = [(capitalised(notice.kind), notice.message) for notice in outcome.notices]
    caveats += [("Assumed", sentence) for sentence in dict.fromkeys(outcome.assumptions.values())]
    if outcome.partial:
        caveats.append(
            ("Partial", "this was a quick consultation, so more answers could change the certainties")
        )
    if outcome.missing:
        caveats.append(("Left open", listing(outcome.missing, "and", 30)))
    if caveats:
        screen.line()
    for title, text in caveats:
        screen.line((f"{title}: ", "yellow"), text, hang="  ")


def in_brief(outcome: Outcome, goal: str) -> str:
    result = outcome[goal]
    shown = show_value(outcome.case, goal)
    return shown if result.value is None or result.cf == 1 else f"{shown} ({show_degree(result.cf, 3)})"


def show_beside(screen: Screen, now: Outcome, then: Outcome) -> None:
    """The results as they would be, beside the present ones."""
    for goal in dict.fromkeys([*now, *then]):
        before, after = (
            in_brief(outcome, goal) if goal in outcome else "not there" for outcome in (now, then)
        )
        label = capitalised(English((now if goal in now else then).case.model).label(goal))
        change: list[Span] = [before, " → ", (after, "bold")] if before != after else [f"{before}, as now"]
        screen.line((f"{label}: ", "bold"), *change, hang="  ")
        if goal in now and goal in then and len(then.case.model.variables[goal].values) > 1:
            old, new = now[goal].beliefs, then[goal].beliefs
            moved = [value for value in {**new, **old} if max(old.get(value, 0), new.get(value, 0)) > 0]
            for value in [value for value in moved if abs(old.get(value, 0) - new.get(value, 0)) > 1e-9][:8]:
                screen.line(
                    f"{value}: {show_degree(old.get(value, 0), 3)} → {show_degree(new.get(value, 0), 3)}",
                    lead="  ",
                )
    if opened := [name for name in then.missing if name not in now.missing]:
        screen.line(("It would also ask: ", "yellow"), listing(opened, "and"), hang="  ")
    for notice in then.notices:
        if notice not in now.notices:
            screen.line((f"{capitalised(notice.kind)}: ", "yellow"), notice.message, hang="  ")
