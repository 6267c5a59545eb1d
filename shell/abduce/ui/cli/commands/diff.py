import sys
from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

import click

from abduce.api.knowledge_base import load
from abduce.ui.cli.arguments import print_json, table_options
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import listing

if TYPE_CHECKING:
    from abduce.authoring.diff.comparison import Comparison
    from abduce.authoring.diff.past_cases import Compared


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.argument("files", metavar="[CASES]...", nargs=-1)
@click.option(
    "--goal",
    "goals",
    metavar="NAME",
    multiple=True,
    help="Compare this in place of the files' goals. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every change as JSON.")
@table_options
def command(
    old: str,
    new: str,
    files: tuple[str, ...],
    goals: tuple[str, ...],
    as_json: bool,
    encoding: str,
    decimal: str | None,
) -> None:
    """Show which cases a change of rules affects, and why.

    OLD and NEW are two versions of a knowledge base. CASES are tables, as for `batch`, or JSON case
    files. Without them, it searches for cases that differ. The exit status is 1 if any does,
    and 3 if a rule has changed but no such case was found.
    """
    from abduce.authoring.diff.comparison import Comparison
    from abduce.authoring.diff.search import Search
    from abduce.ui.cli import differences

    comparison, screen, errors = Comparison(load(old), load(new), goals), Screen(), Screen(sys.stderr)
    context = click.get_current_context()
    others = comparison.differences
    is_noticed = not all(each.is_wording for each in others)
    if not files:
        findings = Search(comparison).findings()
        if as_json:
            print_json(differences.findings_as_json(findings, others))
        else:
            differences.show_findings(screen, findings, others)
        context.exit(1 if findings.examples or is_noticed else 0 if findings.proof else 3)
    tally = differences.Tally(_compared(comparison, files, encoding, decimal, errors))
    if as_json:
        print_json(tally.as_json() | differences.differences_as_json(others))
    else:
        tally.show(screen)
        differences.show_differences(screen, others)
    tally.show_faults(errors)
    context.exit(2 if tally.faulty else 1 if tally.changed or is_noticed else 0)


def _compared(
    comparison: "Comparison", files: tuple[str, ...], encoding: str, decimal: str | None, errors: Screen
) -> "Iterator[Compared]":
    from abduce.authoring.diff.past_cases import ComparedTable, compare_case_file

    for path in files:
        if PurePath(path).suffix.lower() == ".json":
            yield compare_case_file(comparison, path)
            continue
        table = ComparedTable(comparison, path, encoding, decimal)
        if unanswered := table.unanswered:
            errors.line((f"{path} has no column for {listing(unanswered, 'and')}.", "yellow"), hang="  ")
        for choice in table.choices:
            errors.line(choice, hang="  ")
        yield from table
