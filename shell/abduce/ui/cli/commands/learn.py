import math
import os
import sys
from importlib import import_module

import click

from abduce.api.files import write_text
from abduce.api.knowledge_base import loads
from abduce.errors import AbduceError, importing
from abduce.ui.cli.arguments import table_options
from abduce.ui.cli.options import LimitedOption
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import counted


@click.command("learn")
@click.argument("cases_file", metavar="CASES")
@click.option("--goal", metavar="COLUMN", required=True, help="The column to be concluded.")
@click.option(
    "--as",
    "method",
    type=click.Choice(["rules", "bayes"], case_sensitive=False),
    default="rules",
    help="Certainty rules (the default), or naive Bayes tables.",
)
@click.option("-o", "--output", metavar="KB", help="Write this file, in place of printing.")
@click.option("--force", is_flag=True, help="Write over KB if it exists.")
@click.option(
    "--ignore",
    "ignored",
    metavar="COLUMN",
    multiple=True,
    help="Do not learn from this column. May be repeated.",
)
@click.option(
    "--max-rules", cls=LimitedOption, type=click.IntRange(min=1), metavar="N", help="Keep at most N rules."
)
@click.option(
    "--smoothing",
    cls=LimitedOption,
    type=click.FloatRange(0, 1e9),
    metavar="N",
    help="With --as bayes, what is added to each count: 1 by default, and 0 for plain frequencies.",
)
@table_options
def command(
    cases_file: str,
    goal: str,
    method: str,
    output: str | None,
    force: bool,
    ignored: tuple[str, ...],
    max_rules: int | None,
    smoothing: float | None,
    encoding: str,
    decimal: str | None,
) -> None:
    """Learn a knowledge base from labelled cases.

    CASES is a table with a case in each row. The accuracy reported is cross-validated.
    """
    with importing("scipy", "learn"):
        import_module("scipy")
    with importing("polars", "learn"):
        import_module("polars")
    if max_rules and method != "rules":
        raise AbduceError("--max-rules is for `--as rules`")
    if smoothing is not None and method != "bayes":
        raise AbduceError("--smoothing is for `--as bayes`")
    if smoothing is not None and math.isnan(smoothing):
        raise AbduceError("--smoothing takes a number, 0 or more")
    if output and os.path.isfile(output) and not force:
        raise AbduceError(f"{output} exists already. Add --force to write over it.")
    from abduce.authoring.learning.cases import labelled_cases
    from abduce.authoring.learning.learner import FOLDS, learn
    from abduce.tables.files import read_table

    table = read_table(cases_file, [goal], encoding)
    try:
        cases, notes = labelled_cases(
            table.cells, goal, ignored, table.header, decimal, table.likely_mark, table.stored
        )
        learnt = learn(cases, cases_file, method, max_rules, 1.0 if smoothing is None else smoothing)
    except AbduceError as error:
        raise AbduceError(f"{cases_file}: {error}") from None
    model, score = loads(learnt.text).model, learnt.score
    if output:
        write_text(output, learnt.text, overwrite=force, inputs=[cases_file])
    elif sys.stdout.isatty():
        Screen().source(learnt.text)
    else:
        click.echo(learnt.text.encode(errors="replace"), nl=False)
    screen = Screen(sys.stderr)
    if table.totals:
        notes.append(f"Left out {counted(table.totals, 'row')} of totals.")
    for note in [*table.choices, *notes]:
        screen.line((note, "yellow"))
    made = counted(len(model.rules), "rule") if method == "rules" else counted(len(model.tables), "table")
    questions = counted(sum(variable.askable for variable in model.variables.values()), "question")
    screen.line(f"Learnt {made} and {questions} from {counted(score.cases, 'case')}.")
    screen.line(f"Accuracy, by {FOLDS}-fold cross-validation: ", (str(score), "bold"), ".")
    if score.undecided:
        screen.line(f"Nothing was concluded for {counted(score.undecided, 'case')}, counted as wrong.")
    screen.line(f"Always saying {learnt.commonest} would get {learnt.baseline}.")
    if score.right <= learnt.baseline.right:
        screen.line(("So what was learnt is no better than that guess.", "yellow"))
    if output:
        screen.line(f"Wrote {output}.")
