import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

import click

from abduce.api.files import replacing
from abduce.api.knowledge_base import load
from abduce.errors import AbduceError, printable
from abduce.model.instances import declared_name
from abduce.ui.cli.arguments import language_option, table_options
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import counted, listing, nearest

if TYPE_CHECKING:
    import polars as pl

    from abduce.tables.batch import Batch

_BAD_CELLS_SHOWN = 10


@click.command("batch")
@click.argument("kb_name", metavar="KB")
@click.argument("cases")
@click.option("-o", "--output", metavar="OUT", help="Write a .csv, .tsv, .jsonl or .parquet file.")
@click.option("--force", is_flag=True, help="Write over OUT even if it is not a table of results.")
@click.option(
    "--goal",
    "goals",
    metavar="NAME",
    multiple=True,
    help="Find this in place of the file's goals. May be repeated.",
)
@click.option("--beliefs", is_flag=True, help="Add a column for each value of each goal.")
@table_options
@language_option
def command(
    kb_name: str,
    cases: str,
    output: str | None,
    force: bool,
    goals: tuple[str, ...],
    beliefs: bool,
    encoding: str,
    decimal: str | None,
    language: str | None,
) -> None:
    """Find the results for each row of a table.

    CASES is a CSV, TSV, JSON Lines, Parquet or xlsx file with a column for each question. If a column
    is named after a goal, the results are compared with it. Without -o they are printed as CSV.
    """
    from abduce.authoring.agreement import Agreement
    from abduce.tables.files import TableFile, holds_results
    from abduce.tables.results import ASSUMED, NOTICES
    from abduce.tables.writers import TYPED, delimited_text, output_suffix, write_table

    kb, screen = load(kb_name, language), Screen(sys.stderr)
    table = TableFile(kb.programs, cases, kb.chosen_goals(goals or None), beliefs, encoding, decimal)
    agreements = [Agreement(table.batch, path) for path in table.batch.layout.labels]
    suffix = output_suffix(output or "")
    complaints: list[str] = []
    rows = bad_rows = bad_cells = noticed = assuming = blank = first_blank = 0
    totals: list[int] = []

    def frames(advance: Callable[[float, int], None]) -> "Iterator[pl.DataFrame]":
        nonlocal rows, bad_rows, bad_cells, noticed, assuming, blank, first_blank
        finished = table.run(as_written=suffix not in TYPED, keeps_types=suffix == ".parquet")
        for rows_before, chunk, labels, frame, progress in finished:
            complaints.extend(islice(chunk.complaints(rows_before), _BAD_CELLS_SHOWN - len(complaints)))
            rows, bad_rows = rows + chunk.size, bad_rows + len(chunk.refusals)
            bad_cells += sum(map(len, chunk.refusals.values()))
            noticed += (
                int(chunk.results[NOTICES].astype(bool).sum()) - len(chunk.refusals) - len(chunk.totals)
            )
            totals.extend(rows_before + row + 1 for row in chunk.totals)
            if kb.model.can_assume:
                assuming += int(chunk.results[ASSUMED].astype(bool).sum())
            if unanswered := chunk.unanswered():
                blank, first_blank = blank + len(unanswered), first_blank or rows_before + unanswered[0] + 1
            for agreement in agreements:
                agreement.add(chunk, *labels[agreement.path], rows_before)
            yield frame
            advance(progress, rows)

    with _progress(screen, is_shown=bool(output) or not sys.stdout.isatty()) as advance:
        if output:
            with _unwinding_on_sigterm(), replacing(output, inputs=[cases, *kb.files]) as draft:
                if os.path.exists(output) and not (force or holds_results(output)):
                    raise AbduceError(
                        f"{output} exists, and is not a table of results. Add --force to write over it."
                    )
                write_table(draft, suffix, table.output_header, frames(advance))
        else:
            for text in delimited_text(table.output_header, frames(advance)):
                click.echo(printable(text.decode()) if sys.stdout.isatty() else text, nl=False)
    ran = counted(rows - len(totals), "row")
    screen.line(f"Wrote {counted(rows, 'row')} to {output}." if output else f"Ran {ran}.")
    if totals:
        where = listing([f"row {row}" for row in totals], "and", most=6)
        screen.line((f"Passed over {counted(len(totals), 'row')} of totals: {where}.", "yellow"), hang="  ")
    for choice in table.choices:
        screen.line(choice, hang="  ")
    if assuming:
        screen.line(
            (f"Something is assumed in {counted(assuming, 'row')}: see the column `{ASSUMED}`.", "yellow")
        )
    if noticed:
        screen.line(
            (f"There are notices in {counted(noticed, 'row')}: see the column `{NOTICES}`.", "yellow")
        )
    if blank:
        where = f"first row {first_blank}" if blank > 1 else f"row {first_blank}"
        screen.line((f"No question is answered in {counted(blank, 'row')} ({where}).", "yellow"))
    _show_columns(screen, table.batch)
    for agreement in agreements:
        from abduce.ui.cli.agreement import show_agreement

        show_agreement(screen, agreement)
    if wrong := [row for agreement in agreements for row in agreement.first_wrong]:
        options = [word for goal in goals for word in ("--goal", goal)]
        options += ["--encoding", encoding] if encoding != "utf-8" else []
        options += ["--decimal", decimal] if decimal else []
        options += ["--language", language] if language else []
        call = ["abduce", "run", kb_name, "--case", cases, *options, "--row", str(wrong[0]), "--how"]
        screen.line("To see why:")
        screen.line((shlex.join(call), "cyan"), lead="  ", wrap=False)
    if bad_rows:
        screen.line()
        for complaint in complaints:
            screen.line((f"{cases}, {complaint}", "red"), hang="  ")
        if bad_cells > len(complaints):
            screen.line((f"… and {bad_cells - len(complaints):,} more.", "red"))
        screen.line(
            (f"{counted(bad_rows, 'row')} got no results. The column `notices` says why.", "bold red")
        )
        click.get_current_context().exit(2)


def _show_columns(screen: Screen, batch: "Batch") -> None:
    given = set(map(declared_name, batch.layout.answers))
    unused = list(filter(str.strip, batch.layout.unused))
    absent = [name for name in batch.questions() if name not in given]
    if unused:
        guesses = [nearest(name, absent) for name in unused[:12]]
        names = [
            f"{name} (is it {guess}?)" if guess else name
            for name, guess in zip(unused, guesses, strict=False)
        ]
        screen.line(f"Columns not used: {listing(names + unused[12:], 'and')}.", hang="  ")
    if absent:
        screen.line((f"Questions with no column: {listing(absent, 'and')}.", "yellow"), hang="  ")


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Python's default is to die at once, which would leave the draft and its cases on the disk."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    fatal = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


@contextmanager
def _progress(screen: Screen, is_shown: bool) -> Iterator[Callable[[float, int], None]]:
    if not (is_shown and screen.is_terminal):
        yield lambda share, rows: None
        return
    from rich.progress import Progress

    with Progress(console=screen.console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=1)
        yield lambda share, rows: progress.update(task, completed=share, description=counted(rows, "row"))
