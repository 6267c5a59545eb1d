"""The tools that an assistant is offered. Like the HTTP API, they keep nothing between calls."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from abduce.api.outcome import Outcome
from abduce.cases.records import ABOUT
from abduce.errors import AbduceError, AnswerError, refuse
from abduce.web import api
from abduce.web.api import Json
from abduce.web.exchange import Reply, json_object, json_reply
from abduce.web.limits import MAX_BODY_BYTES, search_budget, too_long
from abduce.web.service import Refusal, Service
from abduce.web.visit import Visit
from abduce.wording.names import listing, sentences, suggestion

_GUIDANCE = (
    "You hold the conversation, and these rules decide. Call next_question with all the answers so far, put "
    "its question to the person, add their answer, and repeat until the question is null. Then call run, and "
    "give the results with their grounds and advice. Pass on any alert at once. Never guess an answer or a "
    "result: send null for what the person does not know."
)
_ARGUMENTS: dict[str, Json] = {
    "answers": {
        "type": "object",
        "description": "All the answers so far, by the names of their questions; {} at the start. An answer "
        "is true or false, a number, a choice's value, a list of values or names, a date as 2024-04-25, "
        f"or null for unknown. Include the `{ABOUT}` of the last reply, unchanged. If that reply had "
        f"`answers`, go on from those, with the `{ABOUT}` that is among them.",
    },
    "goals": {
        "type": "array",
        "items": {"type": "string"},
        "description": "Variables to find, in place of the goals.",
    },
    "document": {
        "type": "string",
        "description": "One of the outcome's `documents`, if the person wants it.",
    },
    "result": {"type": "string", "description": "Such as `NAME is VALUE`, `not NAME` or `NAME > 100`."},
}
_PYTHON_TYPES = {"object": dict, "array": list, "string": str}


def _body(request: Json) -> bytes:
    return json.dumps(request).encode()


def _ended(service: Service, answers: Json) -> tuple[Visit, Outcome]:
    """What is not answered is unknown."""
    visit = Visit(service, answers)
    refuse(visit.dropped)
    visit.consultation.done()
    return visit, visit.disclosure().explained


def _why_not(service: Service, request: Json) -> Reply:
    _, outcome = _ended(service, request["answers"])
    return json_reply({"text": str(outcome.why_not(request["result"])), "revision": service.kb.revision})


def _what_would_make(service: Service, request: Json) -> Reply:
    visit, outcome = _ended(service, request["answers"])
    found = outcome.what_would_make(request["result"], search_budget(outcome.case.model, visit.answers))
    return json_reply({"text": str(found), "changes": found.changes, "revision": service.kb.revision})


class Tool(NamedTuple):
    description: str
    work: Callable[[Service, Json], Reply]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


TOOLS = {
    "describe": Tool(
        "The goals of a knowledge base, and every question that it can ask.",
        lambda service, _: api.describe(service),
    ),
    "next_question": Tool(
        "The next question that matters, and why it is asked. At the end, the outcome.",
        lambda service, request: api.next_step(service, _body(request)),
        ("answers",),
        ("document",),
    ),
    "run": Tool(
        "The results of these answers, each with its `grounds`: the answers that are enough for it. What is "
        "not answered is unknown, and `missing` has the questions that could still change a result.",
        lambda service, request: api.run(service, _body(request | {"explain": ["why"]})),
        ("answers",),
        ("goals",),
    ),
    "why_not": Tool("What stopped these answers from giving a result.", _why_not, ("answers", "result")),
    "what_would_make": Tool(
        "The fewest changes to these answers that would give a result.",
        _what_would_make,
        ("answers", "result"),
    ),
}


class Toolbox:
    def __init__(self, services: Iterable[Service]) -> None:
        self._services: dict[str, Service] = {}
        for each in services:
            if self._services.setdefault(each.name, each) is not each:
                raise AbduceError(f"two knowledge bases are called {each.name}. Rename one of the files.")

    @property
    def instructions(self) -> str:
        about = (
            sentences(f"- {name}: {each.title}.", each.kb.introduction)
            for name, each in self._services.items()
        )
        return "\n".join([_GUIDANCE, "The knowledge bases:", *about])

    def schema(self, tool: Tool) -> Json:
        titles = "; ".join(f"{name}: {each.title}" for name, each in self._services.items())
        kb = {"type": "string", "enum": list(self._services), "description": f"The knowledge base. {titles}"}
        return {
            "type": "object",
            "properties": {"kb": kb} | {name: _ARGUMENTS[name] for name in (*tool.required, *tool.optional)},
            "required": [*(["kb"] if len(self._services) > 1 else []), *tool.required],
            "additionalProperties": False,
        }

    def call(self, name: str, arguments: Json) -> Reply:
        """A refusal is the HTTP API's list of errors."""
        if name not in TOOLS:
            message = f"there is no tool called `{name}`. The tools are {listing(list(TOOLS), 'and')}."
            return api.error_reply(404, Refusal(None, message))
        if faults := list(_faults(self.schema(TOOLS[name]), arguments)):
            return api.error_reply(422, *faults)
        service = self._services[arguments.get("kb", next(iter(self._services)))]
        try:
            if (
                len(body := _body({key: each for key, each in arguments.items() if key != "kb"}))
                > MAX_BODY_BYTES
            ):
                raise too_long()
            return TOOLS[name].work(service, json_object(body))
        except AbduceError as error:
            refusals = error.refusals if isinstance(error, AnswerError) else [error]
            return api.error_reply(422, *map(service.refusal, refusals))


def _faults(schema: Json, arguments: Json) -> Iterator[Refusal]:
    """The protocol does not enforce a schema, and to drop an argument would give results for another case."""
    known = schema["properties"]
    for key, argument in arguments.items():
        if key not in known:
            offer = f"The arguments are: {', '.join(known)}"
            yield Refusal(key, sentences("there is no such argument.", suggestion(key, known), offer))
        elif not isinstance(argument, _PYTHON_TYPES[known[key]["type"]]):
            yield Refusal(key, f"this must be a JSON {known[key]['type']}. {known[key]['description']}")
        elif "enum" in known[key] and argument not in known[key]["enum"]:
            yield Refusal(key, f"this must be {listing(known[key]['enum'])}")
    for key in schema["required"]:
        if key not in arguments:
            yield Refusal(key, f"this argument is missing. {known[key]['description']}")
