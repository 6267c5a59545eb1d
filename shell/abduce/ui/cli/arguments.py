"""The arguments that several commands share."""

import json
import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from abduce.cases.answers import find_question
from abduce.errors import AbduceError, AnswerError
from abduce.model.model import Model

F = TypeVar("F", bound=Callable[..., Any])

language_option = click.option(
    "--language", metavar="TAG", help="Use the translation into this language, such as fr."
)


def case_arguments(command: F) -> F:
    decorators = [
        click.argument("kb_name", metavar="KB"),
        click.argument("assignments", metavar="[NAME=ANSWER]...", nargs=-1),
        click.option("--case", "case_file", metavar="FILE", help="Take answers from a JSON case file."),
        click.option(
            "--goal",
            "goals",
            metavar="NAME",
            multiple=True,
            help="Find this in place of the file's goals. May be repeated.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON."),
        language_option,
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def table_options(command: F) -> F:
    encoding = click.option(
        "--encoding", metavar="NAME", default="utf-8", help="The table's encoding, if it is not UTF-8."
    )
    decimal = click.option(
        "--decimal", type=click.Choice(["comma", "point"]), help="The table's decimal mark, to settle 1,234."
    )
    return encoding(decimal(command))


def assigned(model: Model, assignments: tuple[str, ...]) -> dict[str, object]:
    """The `name=answer` arguments, by path."""
    answers: dict[str, object] = {}
    for assignment in assignments:
        name, equals, answer = assignment.partition("=")
        if not equals or not name:
            raise AbduceError(
                f'`{assignment}` is not NAME=ANSWER. Put quotes round an answer with spaces: "fever=yes 0.7"'
            )
        path = find_question(model, name)[0]
        if answers.setdefault(path, answer) != answer:
            reason = model.language.say("it is answered twice, in different ways")
            raise AnswerError(f"{path}: {reason}", path)
    return answers


def print_json(data: object) -> None:
    """In ASCII, so that neither a control character nor the terminal's encoding can spoil it."""
    click.echo(json.dumps(data, indent=2, allow_nan=False))


def may_hold_a_page(path: str) -> bool:
    """Whether nothing would be lost there but a page that abduce can write again.

    A link is no such page, since the file that would be lost is not the one that was named.
    """
    from abduce.views.html.report import is_report

    if not os.path.lexists(path):
        return True
    if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - 1000))
        return is_report(file.read())
