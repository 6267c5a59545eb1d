import sys
from contextlib import suppress
from importlib.util import find_spec

import click

from abduce.errors import AbduceError
from abduce.ui.cli.options import LimitedOption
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
def command(kb_names: tuple[str, ...], host: str, port: int, author: bool) -> None:
    """Serve consultations to browsers, and as JSON to programs.

    With no KB, it serves the bundled knowledge bases.
    """
    if not all(map(find_spec, ("jinja2", "python_multipart", "starlette", "uvicorn"))):
        raise AbduceError('serving needs more packages. In a clone of abduce: pip install ".[web]"')
    from abduce.web.application import app, authors_app
    from abduce.web.server import address_of, is_loopback, listen, serve

    if author and not is_loopback(host):
        raise AbduceError("--author shows the text of the files, so it is for this computer only")
    application = authors_app(*kb_names) if author else app(*kb_names)
    with listen(host, port) as listener:
        if not is_loopback(host):
            warning = "there are no accounts and no encryption. Anyone who can reach this address can use it."
            Screen(sys.stderr).line(("Warning: ", "yellow"), warning)
        click.echo(f"Serving at {address_of(listener)} (Ctrl-C stops it)")
        with suppress(KeyboardInterrupt):
            serve(application, listener)
