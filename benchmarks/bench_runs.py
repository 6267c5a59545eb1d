"""Single runs"""

import asyncio
import json
import random
from collections.abc import Callable, Iterator
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

import abduce
import joined_tables
from abduce.web import app
from harness import Row, agree, processor_time, side_by_side, warmed
from layered import layered, load_clips

FIRST_RUNS = 240
_WORDS = {
    1.0: "yes",
    0.8: "almost certainly",
    0.6: "probably",
    0.4: "maybe",
    -0.6: "probably not",
    -1.0: "no",
}
# From a cf to an answer that gives it, or the nearest that can be said in that form, and that cf.
FORMS: dict[str, Callable[[float], tuple[object, float]]] = {
    "tuples": lambda cf: ((cf > 0, abs(cf)), cf),
    "words": lambda cf: (_WORDS[near := min(_WORDS, key=lambda each: abs(each - cf))], near),
    "words with a cf": lambda cf: (f"{'yes' if cf > 0 else 'no'} {abs(cf):.2f}", round(cf, 2)),
}


def rows() -> Iterator[Row]:
    for size in 100, 1_000:
        yield from (_in_form(size, form) for form in FORMS)
    yield from (_first_runs(1_000, whole) for whole in (False, True))
    yield from _joined()


def _cases(size: int, form: str, count: int) -> tuple[Any, list[dict[str, object]], list[list[float]]]:
    made, rng = layered(size, seed=size), random.Random(0)
    said = [{name: FORMS[form](cf) for name, cf in made.case(rng).items()} for _ in range(count)]
    cases = [{name: answer for name, (answer, _) in each.items()} for each in said]
    return made, cases, [[cf for _, cf in each.values()] for each in said]


def _cfs(outcome: abduce.Outcome) -> list[float]:
    return [result.beliefs["yes"] for result in outcome.values()]


def _in_form(size: int, form: str) -> Row:
    made, cases, numbers = _cases(size, form, 200)
    kb, clips = abduce.loads(made.text), load_clips(made.clips_text)
    warmed(kb.run, cases)
    for case, cfs in zip(cases[:20], numbers, strict=False):
        agree(all(abs(a - b) < 1e-9 for a, b in zip(_cfs(kb.run(case)), clips(*cfs), strict=True)), form)
    ours, theirs = side_by_side(
        lambda: [_cfs(kb.run(case)) for case in cases], lambda: [clips(*each) for each in numbers], rounds=3
    )
    return Row(
        f"`kb.run`, {size:,} rules, answers as {form}", ours / len(cases), "CLIPS", theirs / len(cases)
    )


def _first_runs(size: int, is_whole: bool) -> Row:
    """Each turn has a knowledge base that has just been loaded."""
    made, cases, numbers = _cases(size, "tuples", FIRST_RUNS)
    read, clips, turns = abduce.Outcome.to_dict if is_whole else _cfs, load_clips(made.clips_text), []
    for _ in range(5):
        kb, start = abduce.loads(made.text), processor_time()
        for case in cases:
            read(kb.run(case))
        turns.append(
            [processor_time() - start, *side_by_side(lambda: [clips(*each) for each in numbers], rounds=1)]
        )
    ours, theirs = map(min, zip(*turns, strict=True))
    work = f"the first {FIRST_RUNS} runs, {size:,} rules, tuples{', with `to_dict()`' * is_whole}"
    return Row(work, ours, "CLIPS", theirs)


def _joined() -> Iterator[Row]:
    rng, kb, zen = random.Random(0), abduce.loads(joined_tables.text(), "quote.kb"), joined_tables.with_zen()
    cases = [joined_tables.case(rng) for _ in range(500)]

    async def quote(request: Request) -> JSONResponse:
        return JSONResponse(zen((await request.json())["answers"]))

    def beside_zen(work: str, ours: Callable[[], list[Any]], theirs: Callable[[], list[Any]]) -> Row:
        agree(ours() == theirs(), work)
        seconds, peer_seconds = side_by_side(ours, theirs)
        return Row(
            f"four tables and a formula: {work}",
            seconds / len(cases),
            "zen-engine",
            peer_seconds / len(cases),
        )

    def by_zen() -> list[float]:
        return [zen(case)["result"]["premium"] for case in cases]

    warmed(kb.run, cases)
    yield beside_zen("the value", lambda: [kb.run(case)["premium"].value for case in cases], by_zen)
    yield beside_zen(
        "`to_dict()`",
        lambda: [kb.run(case).to_dict()["results"]["premium"]["value"] for case in cases],
        by_zen,
    )
    bodies = [json.dumps({"answers": case}).encode() for case in cases]
    served, peer = app(kb), Starlette(routes=[Route("/quote/api/run", quote, methods=["POST"])])
    yield beside_zen(
        "the HTTP API",
        lambda: [each["results"]["premium"]["value"] for each in asyncio.run(posted(served, bodies))],
        lambda: [each["result"]["premium"] for each in asyncio.run(posted(peer, bodies))],
    )


async def posted(application: Any, bodies: list[bytes]) -> list[Any]:
    """The replies of an ASGI application, with no server and no socket, which would cost both sides alike."""
    replies, headers = [], [(b"host", b"localhost"), (b"content-type", b"application/json")]
    scope = {
        "type": "http",
        "method": "POST",
        "path": "/quote/api/run",
        "query_string": b"",
        "headers": headers,
    }

    async def send(message: dict[str, Any]) -> None:
        replies.extend([json.loads(message["body"])] if message.get("body") else [])

    for body in bodies:

        async def receive(body: bytes = body) -> dict[str, object]:
            return {"type": "http.request", "body": body}

        await application(dict(scope), receive, send)
    return replies
