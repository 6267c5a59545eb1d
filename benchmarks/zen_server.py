"""zen-engine behind the same Starlette and uvicorn as `abduce serve`."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

import joined_tables
from abduce.web.server import address_of, listen, serve

if __name__ == "__main__":
    zen, listener = joined_tables.with_zen(), listen("127.0.0.1", 0)

    async def quote(request: Request) -> JSONResponse:
        return JSONResponse(zen((await request.json())["answers"]))

    print("Serving at", address_of(listener), flush=True)
    serve(Starlette(routes=[Route("/quote/api/run", quote, methods=["POST"])]), listener)
