"""Braces that are shown as they stand, where a figure was probably meant."""

import re
from collections.abc import Iterable, Iterator

from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, finding
from abduce.authoring.lint.survey import Survey
from abduce.model.formulas import Read
from abduce.model.model import lineage
from abduce.model.source import Place
from abduce.wording.names import fold

_BRACES = re.compile(r"\{\s*([\w-]*)[^{}]*\}")


def check_braces(survey: Survey, _: Examples) -> Iterator[Finding]:
    model = survey.model
    for name, variable in model.variables.items():
        if not survey.matters(name, variable.place):
            continue
        context, place = variable.context, variable.place
        yield from _unfilled(survey, variable.question_parts or [variable.question], context, place)
        for advice in variable.advice:
            yield from _unfilled(survey, advice.parts, advice.each or context, place)
        for noun, text in (
            ("`because`", variable.because),
            ("a document's title", model.documents.get(name, "")),
        ):
            for braces in _braces_in(survey, [text], context):
                reason = f"`{braces[0][:60]}` is shown as it stands, since {noun} shows no variable"
                yield finding("braces", _place_of(braces, place), reason, "Put it in a `say`.")
    for page in model.pages:
        yield from _unfilled(survey, (*page.title, *page.introduction), page.context, model.place)


def _braces_in(survey: Survey, parts: Iterable[str | Read], context: str) -> Iterator[re.Match[str]]:
    """But for those that stand for an instance."""
    found = (braces for part in parts if isinstance(part, str) for braces in _BRACES.finditer(part))
    return (braces for braces in found if braces[0][1:-1] not in lineage(survey.model.contexts, context))


def _place_of(braces: re.Match[str], after: Place) -> Place:
    start = after.source.text.find(braces[0], after.start)
    return Place(after.source, start, start + len(braces[0])) if start >= 0 else after


def _unfilled(survey: Survey, parts: Iterable[str | Read], context: str, after: Place) -> Iterator[Finding]:
    for braces in _braces_in(survey, parts, context):
        named = survey.model.by_folded_name.get(fold(braces[1]))
        fix = "Only a variable's name is filled in. Give a calculation a name with `let`."
        if named and named.type.is_quantity:
            fix = f"Write `{{{named.name}}}`. Its `decimals` and `unit` say how it is shown."
        reason = f"`{braces[0][:60]}` names no variable, so it is shown as it stands"
        yield finding("braces", _place_of(braces, after), reason, fix)
