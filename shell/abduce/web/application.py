"""The ASGI application: its routes, and all the input and output that a request needs."""

import asyncio
import logging
import traceback
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import TypeAlias
from urllib.parse import parse_qs, quote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from abduce.api.files import FilePath, bundled, locate
from abduce.api.knowledge_base import KnowledgeBase, load
from abduce.api.sources import SourceError, SourceFunctions
from abduce.authoring.book.page import book_html
from abduce.errors import AbduceError
from abduce.model.source import Source
from abduce.views.html.report import STYLE_SOURCE
from abduce.web import api, journey, openapi
from abduce.web.exchange import Form, Reply, json_reply
from abduce.web.limits import MAX_BODY_BYTES, TooLarge, too_long
from abduce.web.origins import origin_of
from abduce.web.rendering import ASSETS, Frame, page, problem_page
from abduce.web.review import Draft, Review
from abduce.web.service import Refusal, Service, check_editions
from abduce.web.surroundings import POLICY, Surroundings, by_name
from abduce.web.theme import MEDIA_TYPES, read_theme
from abduce.wording.language import ENGLISH, Message

_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # With `no-store`, the browser's Back would fail on a page that a form led to.
    "cache-control": "private, no-cache",
}
_OWN_SOURCES = f"style-src 'self' {STYLE_SOURCE}; script-src 'self'; form-action 'self'"
_LASTING = {"cache-control": "public, max-age=31536000"}
_THREADS, _SEARCH_THREADS = 32, 2
_log = logging.getLogger("abduce.web")

_Work: TypeAlias = Callable[[Service, Frame], Reply]
_Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]


def app(
    *knowledge_bases: KnowledgeBase | str | PathLike[str],
    sources: SourceFunctions | None = None,
    reveal: Collection[str] = (),
    theme: FilePath | None = None,
    allow_origin: Collection[str] = (),
    language: str | None = None,
) -> Starlette:
    """Serves these knowledge bases, or else the bundled ones.

    A source's value beats a client's, and no explanation shows it unless `reveal` has its name.
    `theme` is a folder. The sites in `allow_origin` may frame the pages and call the API.
    Every translation is offered. Those that are named by a path open in `language`.
    """
    sources, reveal = sources or {}, [reveal] if isinstance(reveal, str) else reveal
    loaded = (
        each if isinstance(each, KnowledgeBase) else load(each, language)
        for each in knowledge_bases or _bundled_in(language)
    )
    services = [Service(kb, sources, reveal) for kb in loaded]
    check_editions(services)
    for name in sources:
        if not any(service.path_of(name) for service in services):
            raise AbduceError(f"there is a source for `{name}`, but no question of that name")
    for name in reveal:
        if not any(service.path_of(name) in service.sources for service in services):
            raise AbduceError(f"`{name}` is to be revealed, but there is no source of that name")
    return Site(services, theme, allow_origin).application()


def authors_app(
    *names: FilePath,
    theme: FilePath | None = None,
    allow_origin: Collection[str] = (),
    language: str | None = None,
) -> Starlette:
    """Follows the files, which need not load yet."""
    paths = [locate(name) for name in names] or _bundled_in(language)
    for path in paths:
        # A file that cannot be read at all is more likely a misspelt name than one that is on its way.
        Source.read(path)
    return Site([Draft(path, language) for path in paths], theme, allow_origin).application()


def _bundled_in(language: str | None) -> list[Path]:
    """If none has the language, the first is left to say so."""
    paths = list(bundled().values())
    return [each for each in paths if language and language in load(each).languages] or paths


class Site:
    def __init__(
        self, advisors: Sequence[Service | Draft], theme: FilePath | None, allow_origin: Collection[str]
    ) -> None:
        self._advisors = by_name(advisors)
        look, self._theme_files = read_theme(theme)
        self._surroundings = Surroundings(look, has_list=len(advisors) > 1)
        self._origins = list(
            map(origin_of, [allow_origin] if isinstance(allow_origin, str) else allow_origin)
        )
        framers = " ".join(["'self'", *self._origins])
        policy = f"{POLICY}; {_OWN_SOURCES}; frame-ancestors {framers}"
        self._headers = _HEADERS | {"content-security-policy": policy}
        # Work is done in threads, so that a slow request holds up no other. Searches queue for their own.
        self._threads = ThreadPoolExecutor(_THREADS)
        self._search_threads = ThreadPoolExecutor(_SEARCH_THREADS)

    def application(self) -> Starlette:
        routes = [
            Route("/{kb}/", self._consultation, methods=["GET", "POST"]),
            Route("/{kb}/api/next", self._posted(api.next_step), methods=["POST"]),
            Route("/{kb}/api/run", self._posted(api.run), methods=["POST"]),
            Route("/{kb}/api", self._fetched(lambda service, _: api.describe(service))),
            Route("/{kb}/openapi.json", self._fetched(lambda service, _: openapi.document(service))),
            Route("/", self._library),
            Route("/health", self._constant(json_reply({"status": "ok"}))),
            *(Route(f"/{name}", self._constant(asset, _LASTING)) for name, asset in ASSETS.items()),
            Route("/{kb}", self._add_slash),
        ]
        if self._theme_files:
            routes.insert(0, Route(f"/{self._surroundings.theme.folder}{{name:path}}", self._theme_file))
        if any(isinstance(each, Draft) for each in self._advisors.values()):
            routes += [
                Route("/{kb}/stamp", self._stamp),
                Route("/{kb}/rules/", self._fetched(lambda service, _: Reply(book_html(service.kb.model)))),
            ]
        handlers = dict.fromkeys((HTTPException, TooLarge, ClientDisconnect), self._refuse)
        sharing = Middleware(CORSMiddleware, allow_origins=self._origins, allow_methods=["GET", "POST"])
        application = Starlette(
            routes=routes, middleware=[sharing] if self._origins else [], exception_handlers=handlers
        )
        # Its redirects name a host, which is wrong behind a proxy.
        application.router.redirect_slashes = False
        return application

    async def _library(self, _: Request) -> Response:
        if len(self._advisors) == 1:
            return self._redirect(*self._advisors)
        return await self._in_a_thread(
            "the list",
            lambda: page(
                "library",
                Frame(root="", site=self._surroundings),
                services={name: _current(each)[0] for name, each in self._advisors.items()},
            ),
        )

    async def _theme_file(self, request: Request) -> Response:
        name = _route(request).removeprefix("/")
        if name not in self._theme_files:
            raise HTTPException(404)
        media_type = MEDIA_TYPES[PurePosixPath(name).suffix.lower()]
        return Response(self._theme_files[name], 200, self._headers | _LASTING, media_type)

    async def _stamp(self, request: Request) -> Response:
        draft = self._advisor(request)
        assert isinstance(draft, Draft)
        return await self._in_a_thread(draft.name, lambda: json_reply(draft.current()[1].stamp))

    async def _add_slash(self, request: Request) -> Response:
        self._advisor(request)
        return self._redirect(request.path_params["kb"])

    async def _consultation(self, request: Request) -> Response:
        if request.method != "POST":
            return await self._work(request, lambda _, frame: journey.start_page(frame))
        form = await _form(request)
        return await self._work(
            request, lambda service, frame: journey.respond(service, frame, form), journey.SEARCH in form
        )

    def _fetched(self, work: _Work) -> _Endpoint:
        async def endpoint(request: Request) -> Response:
            return await self._work(request, work)

        return endpoint

    def _posted(self, work: Callable[[Service, bytes], Reply]) -> _Endpoint:
        async def endpoint(request: Request) -> Response:
            # CORS alone would hide the reply from another site, but still let it set the sources working.
            is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
            if is_foreign and request.headers.get("origin") not in self._origins:
                raise HTTPException(403)
            body = await _body(request)
            return await self._work(request, lambda service, _: work(service, body))

        return endpoint

    def _advisor(self, request: Request) -> Service | Draft:
        if advisor := self._advisor_at(request.path_params["kb"]):
            return advisor
        raise HTTPException(404)

    def _advisor_at(self, address: str) -> Service | Draft | None:
        return self._advisors.get(address) or self._advisors.get(address.rpartition(".")[0])

    async def _work(self, request: Request, work: _Work, is_search: bool = False) -> Response:
        advisor, root = self._advisor(request), _root_from(request)

        def framed() -> Reply:
            first, review = _current(advisor)
            frame = Frame(first and first.at(request.path_params["kb"]), review, root, self._surroundings)
            if frame.service:
                return work(frame.service, frame)
            if first:
                raise HTTPException(404)
            if _is_for_a_program(request):
                return api.error_reply(503, Refusal(None, _NOT_LOADED))
            return problem_page(frame, 200, _NOT_LOADED)

        return await self._in_a_thread(advisor.name, framed, is_search)

    async def _in_a_thread(self, name: str, work: Callable[[], Reply], is_search: bool = False) -> Response:
        threads = self._search_threads if is_search else self._threads
        try:
            return self._response(await asyncio.get_running_loop().run_in_executor(threads, work))
        except HTTPException:
            raise
        except SourceError as error:
            _log_failure(error.__cause__ or error, f"the source for {error.name}")
            raise HTTPException(502) from None
        except Exception as error:
            _log_failure(error, f"a request to {name}")
            raise HTTPException(500) from None

    async def _refuse(self, request: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 413
        advisor = self._advisor_at(address := _route(request).split("/")[1])
        service = advisor.service if isinstance(advisor, Draft) else advisor
        service = service and (service.at(address) or service)
        message = (service.language if service else ENGLISH).text_of(_PROBLEMS.get(status, error))
        if _is_for_a_program(request):
            reply = api.error_reply(status, Refusal(None, message))
        else:
            frame = Frame(service, root=_root_from(request), site=self._surroundings)
            reply = problem_page(frame, status, message)
        return self._response(reply, dict(getattr(error, "headers", None) or {}))

    def _response(self, reply: Reply, headers: dict[str, str] | None = None) -> Response:
        headers = self._headers | (headers or {})
        if reply.file_name:
            headers["content-disposition"] = f"attachment; filename*=UTF-8''{quote(reply.file_name)}"
        return Response(reply.body.encode(errors="replace"), reply.status, headers, reply.media_type)

    def _redirect(self, name: str) -> Response:
        return self._response(Reply("", 307), {"location": f"{quote(name)}/"})

    def _constant(self, reply: Reply, headers: dict[str, str] | None = None) -> _Endpoint:
        async def endpoint(_: Request) -> Response:
            return self._response(reply, headers)

        return endpoint


_PROBLEMS = {
    400: Message("This request could not be read."),
    403: Message("This site is not one of those that may call this address."),
    404: Message("There is nothing at this address."),
    405: Message("This address does not take that kind of request."),
    500: Message("Something went wrong on the server. Go back and try again: your answers are not lost."),
    502: Message("Some information could not be looked up. Go back and try again in a while."),
}
_NOT_LOADED = "The file does not load yet. It will start once it is mended."


def _current(advisor: Service | Draft) -> tuple[Service | None, Review | None]:
    return advisor.current() if isinstance(advisor, Draft) else (advisor, None)


def _is_for_a_program(request: Request) -> bool:
    return f"{_route(request)}//".split("/")[2] in ("api", "openapi.json")


def _log_failure(error: BaseException, what: str) -> None:
    """Without the error's message, which could quote an answer."""
    _log.error("%s in %s:\n%s", type(error).__name__, what, "".join(traceback.format_tb(error.__traceback__)))


def _route(request: Request) -> str:
    """The path within this application."""
    return str(request.scope["path"]).removeprefix(request.scope.get("root_path", ""))


def _root_from(request: Request) -> str:
    return "../" * (_route(request).count("/") - 1)


async def _chunks(request: Request) -> AsyncGenerator[bytes, None]:
    declared, size = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and float(declared) > MAX_BODY_BYTES:
        raise too_long()
    async for chunk in request.stream():
        if (size := size + len(chunk)) > MAX_BODY_BYTES:
            raise too_long()
        yield chunk


async def _body(request: Request) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request)])


async def _form(request: Request) -> Form:
    if not request.headers.get("content-type", "").startswith("multipart/"):
        return parse_qs((await _body(request)).decode(errors="replace"), keep_blank_values=True)
    try:
        # The limit on a body is below the size from which this would use a temporary file.
        form = await MultiPartParser(request.headers, _chunks(request), max_files=1, max_fields=1).parse()
    except (MultiPartException, ValueError):
        raise HTTPException(400) from None
    upload = form.get("upload", "")
    text = upload if isinstance(upload, str) else (await upload.read()).decode("utf-8-sig", "replace")
    await form.close()
    return {"upload": [text]}
