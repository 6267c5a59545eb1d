import sys
from collections.abc import Mapping

import click

from abduce.api.files import refuse_input, write_text
from abduce.api.knowledge_base import KnowledgeBase, load
from abduce.api.outcome import Outcome
from abduce.api.saved_cases import changed_results, open_case, remarks_on, without
from abduce.cases.answers import read_case_file
from abduce.errors import AbduceError, AnswerError, refuse
from abduce.ui.cli.arguments import assigned, case_arguments, may_hold_a_page, print_json, table_options
from abduce.ui.cli.options import LimitedOption
from abduce.ui.terminal.screen import Screen


@click.command("run")
@case_arguments
@click.option(
    "--row",
    cls=LimitedOption,
    type=click.IntRange(min=1),
    metavar="N",
    help="The case file is a table: take its Nth case.",
)
@table_options
@click.option("--why", is_flag=True, help="Add what decided each result, in plain words.")
@click.option("--how", is_flag=True, help="Add the full working.")
@click.option(
    "--why-not",
    "why_nots",
    metavar="X",
    multiple=True,
    help='Say what stopped X, or "X is V". May be repeated.',
)
@click.option(
    "--find",
    "finds",
    metavar="EXPRESSION",
    multiple=True,
    help="Work out an expression or a condition. May be repeated.",
)
@click.option("--report", metavar="FILE", help="Write the results and their reasons as a web page.")
@click.option("--force", is_flag=True, help="Let the report replace a file that is not a report.")
def command(
    kb_name: str,
    assignments: tuple[str, ...],
    case_file: str | None,
    goals: tuple[str, ...],
    as_json: bool,
    row: int | None,
    encoding: str,
    decimal: str | None,
    why: bool,
    how: bool,
    why_nots: tuple[str, ...],
    finds: tuple[str, ...],
    report: str | None,
    force: bool,
) -> None:
    """Find the results without asking: what is not given is unknown.

    KB is a .kb file, or the name of a bundled knowledge base.
    """
    kb = load(kb_name)
    if row and not case_file:
        raise AbduceError("--row needs a table to take the row from: add --case FILE")
    given = assigned(kb.model, assignments)
    if case_file:
        outcome = _run_case(
            kb, case_file, _case_in(kb, case_file, row, goals, encoding, decimal), given, goals
        )
    else:
        outcome = kb.run(given, goals or None)
    objections = {subject: outcome.why_not(subject) for subject in why_nots}
    found = {text: outcome.about(text) for text in finds}
    if report:
        refuse_input(report, [*kb.files, case_file])
        if not (force or may_hold_a_page(report)):
            raise AbduceError(
                kb.language.say("{path} exists, and is not a report. Add --force to replace it.", path=report)
            )
        write_text(report, outcome.to_html(), private=True)
        Screen(sys.stderr).line(kb.language.say("Wrote the report to {path}.", path=report))
    if as_json:
        extras: dict[str, dict[str, object]] = {
            "why_not": {subject: each.to_list() for subject, each in objections.items()},
            "find": {text: outcome.find(text).to_dict() for text in finds},
        }
        print_json(outcome.to_dict(how, why) | {key: extra for key, extra in extras.items() if extra})
        return
    from abduce.explain.tree import MAX_DEPTH
    from abduce.ui.terminal.drawing import draw
    from abduce.views.results import results_view
    from abduce.views.view import View

    screen = Screen()
    # Whoever asks for an expression wants that, and the working of that.
    shown = list(found.values()) or [outcome]
    views: list[View] = [results_view(each, kb.language, MAX_DEPTH if why else 0) for each in shown]
    views += [each.how() for each in shown if how]
    for index, view in enumerate([*views, *objections.values()]):
        if index:
            screen.line()
        draw(screen, view, kb.language)


def _case_in(
    kb: KnowledgeBase,
    case_file: str,
    row: int | None,
    goals: tuple[str, ...],
    encoding: str,
    decimal: str | None,
) -> Mapping[str, object]:
    if row:
        from abduce.tables.files import TableFile

        chosen = kb.chosen_goals(goals or None)
        table = TableFile(kb.programs, case_file, chosen, encoding=encoding, decimal=decimal)
        case = table.case_in_row(row)
        for choice in table.choices:
            Screen(sys.stderr).line(choice, hang="  ")
        return case
    return read_case_file(case_file)


def _run_case(
    kb: KnowledgeBase,
    case_file: str,
    case: Mapping[str, object],
    given: dict[str, object],
    goals: tuple[str, ...],
) -> Outcome:
    try:
        kept = without(kb.model, case, given)
        refuse(open_case(kb.programs, kept).refusals)
    except AnswerError as error:
        raise AnswerError("\n".join(f"{case_file}: {line}" for line in str(error).splitlines())) from None
    outcome = kb.run(kept | given, goals or None)
    for remark in (
        *remarks_on(outcome.inquiry, case),
        *(() if given else changed_results(outcome.inquiry, case)),
    ):
        Screen(sys.stderr).line((f"{case_file}: ", "yellow"), f"{remark}.", hang="  ")
    return outcome
