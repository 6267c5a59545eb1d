"""What goes in and out of a request, apart from any server."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn, TypeAlias

from abduce.errors import AbduceError, AnswerError
from abduce.model.domains import as_json
from abduce.web.limits import check_depth, too_deep
from abduce.wording.language import Message

# Each field's values, in the order in which the browser sent them.
Form: TypeAlias = Mapping[str, list[str]]


class Reply(NamedTuple):
    body: str
    status: int = 200
    media_type: str = "text/html"
    # If it is to be downloaded.
    file_name: str = ""


class Malformed(AbduceError):
    """A body that is not a JSON object."""


def field_of(form: Form, name: str) -> str:
    return form[name][0] if name in form else ""


def json_reply(data: object, status: int = 200) -> Reply:
    return Reply(json.dumps(data, allow_nan=False, default=as_json), status, "application/json")


def json_object(text: str | bytes) -> dict[str, Any]:
    try:
        data = json.loads(text, object_pairs_hook=_once_each, parse_constant=_no_constant)
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        raise Malformed(f"this is not JSON: {error}") from None
    if not isinstance(data, dict):
        raise Malformed('this must be a JSON object, such as {"answers": {}}')
    check_depth(data)
    return data


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for name, value in pairs:
        # By their text, since to Python true equals 1.
        if data.setdefault(name, value) is not value and repr(data[name]) != repr(value):
            raise AnswerError(Message("{name} is answered twice, in different ways", name=name), name)
    return data


def _no_constant(word: str) -> NoReturn:
    raise ValueError(f"it has no {word}")
