from importlib.util import find_spec

import click

from abduce.errors import AbduceError


@click.command("mcp")
@click.argument("kb_names", metavar="KB...", nargs=-1, required=True)
def command(kb_names: tuple[str, ...]) -> None:
    """Serve an assistant, by the Model Context Protocol on stdio.

    A language model holds the conversation, and the rules decide.
    """
    # Versions of the SDK before 2 have no `mcp_types`. The tools are those of the `web` extra.
    if not all(map(find_spec, ("mcp", "mcp_types", "jinja2", "python_multipart", "starlette"))):
        raise AbduceError(
            'serving an assistant needs more packages. In a clone of abduce: pip install ".[mcp]"'
        )
    from abduce.api.knowledge_base import load
    from abduce.ui.assistant.server import serve
    from abduce.ui.assistant.tools import Toolbox
    from abduce.web.service import Service

    serve(Toolbox(Service(load(name), {}) for name in kb_names))
