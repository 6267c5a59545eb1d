"""The protocol's side of the tools, on stdio."""

import asyncio
import json
import logging
import sys
import traceback
from importlib.metadata import version

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from abduce.ui.assistant.tools import TOOLS, Toolbox
from abduce.web.api import error_reply
from abduce.web.service import Refusal

_ONLY_READS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)


def result_of(toolbox: Toolbox, name: str, arguments: dict[str, object]) -> types.CallToolResult:
    """An error is a result too, since only a result reaches the model."""
    try:
        reply = toolbox.call(name, arguments)
    except Exception as error:
        # Its message could quote an answer, so the log has only where it came from.
        print(f"{type(error).__name__} in {name}:", file=sys.stderr)
        traceback.print_tb(error.__traceback__)
        reply = error_reply(500, Refusal(None, f"abduce has failed, with {error!r}"))
    data = json.loads(reply.body)
    # A model reads letters better than their escapes.
    text = types.TextContent(text=json.dumps(data, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=data, is_error=reply.status != 200)


def serve(toolbox: Toolbox) -> None:
    """Until the client closes the input."""

    async def list_tools(_context: object, _request: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=each.description,
                input_schema=toolbox.schema(each),
                annotations=_ONLY_READS,
            )
            for name, each in TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        # In a thread, so that a search holds up no other call.
        return await asyncio.to_thread(result_of, toolbox, request.name, request.arguments or {})

    # The SDK's higher-level server would drop unknown arguments in silence.
    server = Server(
        "abduce",
        version=version("abduce"),
        instructions=toolbox.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def listen() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    # What the SDK logs of a request can quote its answers.
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
    asyncio.run(listen())
