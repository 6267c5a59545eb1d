import sys

import click

from abduce.api.files import locate, refuse_input, write_text
from abduce.api.rule_base import programs_for
from abduce.errors import AbduceError
from abduce.model.source import Source
from abduce.ui.cli.arguments import language_option, may_hold_a_page
from abduce.ui.terminal.screen import Screen


@click.command("book")
@click.argument("kb_name", metavar="KB")
@click.option("-o", "--output", metavar="FILE", help="Write the page here, and not to standard output.")
@click.option("--force", is_flag=True, help="Replace a file that is not a page of abduce's.")
@language_option
def command(kb_name: str, output: str | None, force: bool, language: str | None) -> None:
    """Write the rules in words, as one page to mail or print."""
    from abduce.authoring.book.page import book_html

    source = Source.read(path := locate(kb_name))
    page = book_html(programs_for(source, needs_goal=False, language=language).model)
    if output is None:
        sys.stdout.buffer.write(page.encode())
        return
    refuse_input(output, [path, *source.links])
    if not (force or may_hold_a_page(output)):
        raise AbduceError(f"{output} exists, and is not a page of abduce's. Add --force to replace it.")
    write_text(output, page)
    Screen(sys.stderr).line(f"Wrote the rule book to {output}.")
