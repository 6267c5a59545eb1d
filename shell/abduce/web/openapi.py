"""An OpenAPI 3.1 document for one knowledge base."""

import re
from typing import Any, TypeAlias

from abduce.cases.records import ABOUT
from abduce.model.model import Model, lineage
from abduce.model.variables import Variable
from abduce.phrasing.naming import question_for
from abduce.web.api import EXPLANATIONS
from abduce.web.exchange import Reply, json_reply
from abduce.web.limits import MAX_ANSWERS, MAX_BODY_BYTES, MAX_INSTANCES, MAX_ITEMS, MAX_NESTING
from abduce.web.service import Service

Schema: TypeAlias = dict[str, Any]

_TEXT, _NUMBER, _NULL = {"type": "string"}, {"type": "number"}, {"type": "null"}
_ERRORS = {
    "400": "The body is not a JSON object.",
    "413": f"Past a limit: {MAX_BODY_BYTES:,} bytes, {MAX_NESTING} levels of nesting, {MAX_ANSWERS:,} "
    f"answers, {MAX_INSTANCES} instances, or {MAX_ITEMS:,} items in sequences.",
    "422": "Answers were refused. All of them are listed.",
    "502": "A source of evidence failed.",
}


def document(service: Service) -> Reply:
    kb = service.kb
    answers = {"answers": _ref("Answers")}
    options = {
        "goals": _list(_TEXT) | {"description": "Variables to find, in place of the goals."},
        "explain": _list({"enum": list(EXPLANATIONS)}),
    }
    stamp = {"revision": _TEXT, ABOUT: _ref("Case")}
    step = {name.lower(): _or_null(_ref(name)) for name in ("Question", "Page", "Outcome")}
    renumbered = _ref("Answers") | {
        "description": "If a list has changed: go on from these, in place of yours."
    }
    about = {"title": _TEXT, "revision": _TEXT, "goals": _list(_TEXT), "questions": _list(_ref("Question"))}
    paths = {
        "/api": {"get": _operation("describe", "The goals and the questions", _object(about))},
        "/api/next": {
            "post": _operation(
                "next",
                "The next question, or at the end the outcome",
                _object(step | {"alerts": _ref("Alerts")} | stamp, {"answers": renumbered}),
                _object(answers, {"document": _TEXT | {"description": "One to pursue besides the goals."}}),
            )
        },
        "/api/run": {
            "post": _operation(
                "run",
                "The outcome of these answers. What is not answered is unknown",
                {"allOf": [_ref("Outcome"), _object(stamp)]},
                _object(answers, options),
            )
        },
    }
    return json_reply(
        {
            "openapi": "3.1.0",
            "info": {"title": service.title, "description": kb.introduction, "version": kb.revision},
            # Relative to this document, so that it holds under any prefix and behind any proxy.
            "servers": [{"url": "."}],
            "paths": paths,
            "components": {"schemas": _schemas(kb.model)},
        }
    )


def _operation(name: str, summary: str, reply: Schema, request: Schema | None = None) -> Schema:
    operation = {"operationId": name, "summary": summary}
    responses = {"200": {"description": f"{summary}.", **_json(reply)}}
    if request is None:
        return operation | {"responses": responses}
    errors = {status: {"description": text, **_json(_ref("Errors"))} for status, text in _ERRORS.items()}
    body = {"required": True, **_json(request | {"additionalProperties": False})}
    return operation | {"requestBody": body, "responses": responses | errors}


def _schemas(model: Model) -> dict[str, Schema]:
    end = {"type": ["number", "string", "null"]}
    question = {
        **dict.fromkeys(("name", "text", "kind", "unit", "help"), _TEXT),
        "choices": _list(_list(_TEXT) | {"minItems": 2, "maxItems": 2, "description": "A value, its label."}),
        "low": end,
        "high": end,
        "whole": {"type": "boolean"},
        "required": {"type": "boolean"},
    }
    each_has_one = _TEXT | {"description": "Each instance of this has the question, as in `room[1].area`."}
    put_again = {
        "reply": {"description": "The earlier answer, if the question is put again."},
        "refusal": _or_null(_TEXT) | {"description": "Why that answer is now refused."},
    }
    goals = [model.variables[goal] for goal in model.goals]
    results = {
        "type": "object",
        "properties": {goal.name: _result(goal) for goal in goals if not goal.context},
        "patternProperties": {_path_pattern(model, goal): _result(goal) for goal in goals if goal.context},
        "additionalProperties": _ref("Result"),
    }
    outcome = {
        "results": results,
        **dict.fromkeys(("asked", "missing", "assumed"), _list(_TEXT)),
        "notices": _list(_object({"kind": _TEXT, "message": _TEXT})),
    }
    node = _object({"id": {"type": "integer"}, "text": _TEXT, "children": _list({"type": "integer"})})
    titles = {
        "type": "object",
        "additionalProperties": _TEXT,
        "description": "The titles of those that hold.",
    }
    degrees = {"type": "object", "additionalProperties": _NUMBER}
    return {
        "Answers": _answers(model, ""),
        "Case": _object(
            {}, {"revision": _TEXT, "today": {"type": "string", "format": "date"}, "replies": _list(_TEXT)}
        )
        | {"description": "Send it back among the answers. It has the date, and which questions were put."},
        "Question": _object(question, {"why": _TEXT, "context": each_has_one} | put_again),
        "Page": _object({"title": _TEXT, "introduction": _TEXT, "questions": _list(_ref("Question"))}),
        "Alerts": _list(_TEXT),
        "Outcome": _object(
            outcome,
            {"alerts": _ref("Alerts"), "documents": titles, **dict.fromkeys(EXPLANATIONS, _list(node))},
        ),
        "Result": _object(
            {"value": {"description": "Null if it is unknown."}, "cf": _NUMBER, "beliefs": degrees},
            {
                "advice": _list(_TEXT),
                "applies": {"type": ["boolean", "null"], "description": "Null if it is undecided."},
                "range": _list(end),
                "plausibility": degrees,
                "conflict": _NUMBER,
            },
        ),
        "Errors": _object({"errors": _list(_object({"name": _or_null(_TEXT), "message": _TEXT}))}),
    }


def _answers(model: Model, context: str) -> Schema:
    """The answers for one instance of a context, or for the case, which may also give them by path."""
    askable = [each for each in model.variables.values() if each.askable]
    own = {each.name: _answer(model, each) for each in askable if each.context == context}
    if context:
        return {"type": "object", "properties": own, "additionalProperties": False}
    return {
        "type": "object",
        "properties": own | {ABOUT: _ref("Case")},
        "patternProperties": {
            _path_pattern(model, each): _answer(model, each) for each in askable if each.context
        },
        "additionalProperties": False,
    }


def _answer(model: Model, variable: Variable) -> Schema:
    typed = _TEXT | {"description": "As typed at the prompt, which allows a certainty."}
    instances = [_list(_answers(model, variable.name))] if variable.role == "context" else []
    return {
        "description": question_for(variable, model),
        "anyOf": [*variable.type.answer_schemas(variable), *instances, typed, _NULL],
    }


def _result(goal: Variable) -> Schema:
    terms = [{"enum": list(goal.terms)}] if goal.terms else []
    return {
        "allOf": [_ref("Result")],
        "properties": {"value": {"anyOf": [goal.type.schema(goal), *terms, _NULL]}},
    }


def _path_pattern(model: Model, variable: Variable) -> str:
    # A hyphen needs no escape, and JavaScript's patterns refuse one.
    *contexts, name = (
        re.escape(each).replace(r"\-", "-")
        for each in (*lineage(model.contexts, variable.context), variable.name)
    )
    return "^" + "".join(rf"{context}\[[1-9][0-9]*\]\." for context in contexts) + f"{name}$"


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, _NULL]}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}
