import shlex
import sys
from pathlib import Path

import click

from abduce.api.files import bundled, locate
from abduce.ui.cli.arguments import language_option
from abduce.ui.cli.sites import require_web_extra, theme_option
from abduce.ui.terminal.screen import Screen

# A playground opens on a file that a beginner can read through.
_FIRST_EXAMPLE = "rain"


@click.command("publish")
@click.argument("kb_names", metavar="[KB]...", nargs=-1)
@click.option("-o", "--output", metavar="DIR", required=True, help="Write the site into this folder.")
@click.option("--playground", is_flag=True, help="Write an editor for these files, or for the bundled ones.")
@theme_option
@language_option
@click.option("--runtime", metavar="DIR", help="Take Pyodide and NumPy from here, and do not fetch them.")
def command(
    kb_names: tuple[str, ...],
    output: str,
    playground: bool,
    theme: str | None,
    language: str | None,
    runtime: str | None,
) -> None:
    """Write a site that needs no server, for any static host.

    It runs in the visitor's browser, so answers never leave their device.
    """
    if not (kb_names or playground):
        raise click.UsageError("Name a knowledge base to publish, or add --playground.")
    if playground and language:
        raise click.UsageError("A playground runs each file in its own language, so it takes no --language.")
    require_web_extra("publishing", "jinja2")
    from abduce.publishing.folder import check_folder, write_site
    from abduce.publishing.site import advisors_site, playground_site

    examples = sorted(bundled().values(), key=lambda path: path.stem != _FIRST_EXAMPLE)
    paths = list(dict.fromkeys(map(locate, kb_names))) or examples
    check_folder(Path(output))
    files = (
        playground_site(paths, theme, runtime)
        if playground
        else advisors_site(paths, theme, runtime, language)
    )
    write_site(Path(output), files)
    screen = Screen(sys.stderr)
    screen.line(f"Wrote {sum(map(len, files.values())) / 1e6:.1f} MB to {output}.")
    screen.line(
        "Every visitor can read these files, with their comments and tests."
        if playground
        else "Every visitor can read the rules and decision tables. Comments and tests are left out."
    )
    screen.line(f"To try it: python3 -m http.server -d {shlex.quote(output)}")
