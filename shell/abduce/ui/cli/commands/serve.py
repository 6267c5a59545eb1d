import sys
from contextlib import suppress

import click

from abduce.errors import AbduceError
from abduce.ui.cli.arguments import language_option
from abduce.ui.cli.options import LimitedOption
from abduce.ui.cli.sites import require_web_extra, theme_option
from abduce.ui.terminal.screen import Screen


@click.command("serve")
@click.argument("kb_names", metavar="[KB]...", nargs=-1)
@click.option("--host", default="127.0.0.1", show_default=True, metavar="H", help="Listen on this address.")
@click.option(
    "--port",
    cls=LimitedOption,
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="Listen on this port. 0 picks a free one.",
)
@click.option("--author", is_flag=True, help="Follow the files, and show errors, tests and a rule book.")
@theme_option
@language_option
@click.option(
    "--allow-origin",
    "origins",
    metavar="ORIGIN",
    multiple=True,
    help="Let this site frame the pages and call the API. May be repeated.",
)
def command(
    kb_names: tuple[str, ...],
    host: str,
    port: int,
    author: bool,
    theme: str | None,
    language: str | None,
    origins: tuple[str, ...],
) -> None:
    """Serve consultations to browsers, and as JSON to programs.

    With no KB, it serves the bundled knowledge bases.
    """
    require_web_extra("serving", "jinja2", "python_multipart", "starlette", "uvicorn")
    from abduce.web.application import app, authors_app
    from abduce.web.server import address_of, is_loopback, listen, serve

    if author and not is_loopback(host):
        raise AbduceError("--author shows the text of the files, so it is for this computer only")
    application = (authors_app if author else app)(
        *kb_names, theme=theme, allow_origin=origins, language=language
    )
    with listen(host, port) as listener:
        if not is_loopback(host):
            warning = "there are no accounts and no encryption. Anyone who can reach this address can use it."
            Screen(sys.stderr).line(("Warning: ", "yellow"), warning)
        click.echo(f"Serving at {address_of(listener)} (Ctrl-C stops it)")
        with suppress(KeyboardInterrupt):
            serve(application, listener)
