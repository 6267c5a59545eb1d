"""What `serve` and `publish` share."""

from importlib.util import find_spec

import click

from abduce.errors import AbduceError

theme_option = click.option(
    "--theme", metavar="DIR", help="Take theme.css, header.html, footer.html, images and fonts from here."
)


def require_web_extra(work: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise AbduceError(f'{work} needs more packages. In a clone of abduce: pip install ".[web]"')
