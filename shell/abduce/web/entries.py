"""What the controls of one question hold: as it comes from a form, as an answer, and back again."""

from datetime import date
from typing import NamedTuple

from abduce.errors import AnswerError
from abduce.model.answers import read_answer
from abduce.model.domains import Answer
from abduce.model.types.number import write_figure
from abduce.model.variables import Variable
from abduce.web.date_boxes import PARTS, date_in
from abduce.web.exchange import Form, field_of
from abduce.web.words import sureness, with_capital
from abduce.wording.language import Language


class Entry(NamedTuple):
    # The chosen values, the one text that was typed, a date's day, month and year, or some names.
    values: tuple[str, ...] = ()
    is_none: bool = False
    certainty: float = 1.0
    is_unknown: bool = False
    # Each value that is less than certain, where each has a certainty of its own.
    doubts: tuple[tuple[str, float], ...] = ()
    # What each of the names was when its box was first shown.
    origins: tuple[str, ...] = ()


def certainties_of(variable: Variable) -> dict[float, str]:
    """The choices of "How sure are you?"."""
    return {cf: words for words, cf in variable.scale if cf > 0} or sureness(variable.language)


def has_scale_for_each(variable: Variable) -> bool:
    return variable.offers_scale and variable.type.values_stand_alone


def _is_answered_by_scale(variable: Variable) -> bool:
    return variable.offers_scale and variable.type.is_condition


def entry_in(form: Form, variable: Variable, suffix: str) -> Entry:
    """The names of a question's fields end with its suffix."""
    control, levels = (
        variable.type.field(variable).control,
        {str(each): each for each in certainties_of(variable)},
    )
    sent = [*filter(None, form.get(f"term{suffix}", []))] or form.get(f"answer{suffix}", [])
    boxes = tuple(field_of(form, part + suffix) for part in PARTS)
    values = boxes if "".join(boxes).strip() else tuple(filter(str.strip, sent))
    is_unknown = f"unknown{suffix}" in form or (control == "radio" and sent == [""])
    entry = Entry(
        values, f"none{suffix}" in form, levels.get(field_of(form, f"sure{suffix}"), 1.0), is_unknown
    )
    if control == "names":
        origins = [*form.get(f"origin{suffix}", []), *[""] * len(sent)]
        return entry._replace(values=tuple(sent), origins=tuple(origins[: len(sent)]))
    chosen = ((value, levels.get(field_of(form, f"sure{suffix}-of-{value}"), 1.0)) for value in values)
    return entry._replace(doubts=tuple((value, cf) for value, cf in chosen if cf != 1))


def read_entry(variable: Variable, entry: Entry, signed: bool, today: date | None) -> Answer | None:
    control, say = variable.type.field(variable).control, variable.language.say
    values = tuple(filter(str.strip, entry.values)) if control == "names" else entry.values
    if entry.is_unknown and (values or entry.is_none):
        raise AnswerError(say("Give an answer or choose “I don’t know”, but not both."))
    if entry.is_unknown:
        return None
    if values and entry.is_none:
        if control == "names":
            raise AnswerError(say("Give the names or select “There are none”, but not both."))
        raise AnswerError(say("Select either what applies or “None of these”, not both."))
    if not values and not entry.is_none:
        raise AnswerError(_reminder(variable, is_chosen=control in ("radio", "checkbox")))
    raw: object = list(values) if control in ("checkbox", "names") or entry.is_none else values[0]
    if control == "date" and len(values) == len(PARTS):
        raw = date_in(values, variable.language)
    answer = read_answer(variable, raw, signed, today=today)
    if answer and (doubts := dict(entry.doubts)):
        return answer._replace(cfs=tuple((value, doubts.get(value, cf)) for value, cf in answer.cfs))
    if answer is None or entry.certainty == 1:
        return answer
    return read_answer(variable, variable.type.with_certainty(answer, entry.certainty), signed)


def takes_unknown(variable: Variable) -> bool:
    """Whether it needs "I don't know". A scale may have its own words for that."""
    return not variable.is_required and not (_is_answered_by_scale(variable) and variable.step_at(0))


def _reminder(variable: Variable, is_chosen: bool) -> str:
    say = variable.language.say
    if not takes_unknown(variable):
        return say("Select an answer.") if is_chosen else say("Enter an answer.")
    if is_chosen:
        return say("Select an answer, or choose “I don’t know”.")
    return say("Enter an answer, or choose “I don’t know”.")


def entry_of(variable: Variable, answer: Answer | None) -> Entry:
    """The controls as they were when this answer was given. It is empty if they cannot hold it."""
    if _is_answered_by_scale(variable):
        cf = answer.cfs[0][1] if answer else 0
        if step := variable.step_at(cf) or ("no" if cf == -1 else ""):
            return Entry((step,))
    if answer is None:
        return Entry(is_unknown=True)
    if _is_answered_by_scale(variable):
        return Entry()
    if variable.named_by:
        return Entry(answer.items, answer.number == 0, origins=answer.items)
    if has_scale_for_each(variable):
        held = [(value, cf) for value, cf in answer.cfs if cf > 0]
        doubts = tuple((value, cf) for value, cf in held if cf != 1 and variable.step_at(cf))
        return Entry(tuple(value for value, _ in held), not held, doubts=doubts)
    answer, certainty = _apart(variable, answer)
    field, result = variable.type.field(variable), variable.type.as_result(variable, answer)
    values: list[str]
    if field.control == "radio":
        outcomes = zip(field.choices, variable.type.outcomes(variable), strict=True)
        values = [value for value, outcome in outcomes if outcome == result]
    elif field.control == "checkbox" and isinstance(result, list):
        return Entry(tuple(result), not result, certainty)
    elif isinstance(result, date):
        values = [str(result.day), str(result.month), f"{result.year:04}"]
    elif field.control == "number" and answer.number is not None:
        values = [write_figure(variable, answer.number)]
    else:
        saved = variable.type.to_json(variable, answer)
        values = [saved if isinstance(saved, str) else variable.type.write(variable, answer)]
    return Entry(tuple(values), certainty=certainty)


def answer_in_words(variable: Variable, answer: Answer | None, language: Language) -> str:
    if answer is None:
        return language.word("answer", "Don’t know")
    answer, certainty = _apart(variable, answer)
    shown = variable.type.show_answer(variable, answer)
    shown = shown if variable.type.is_text or variable.named_by else with_capital(shown)
    if certainty == 1:
        return shown
    return language.word(
        "answer", "{answer} ({sure})", answer=shown, sure=certainties_of(variable)[certainty]
    )


def _apart(variable: Variable, answer: Answer) -> tuple[Answer, float]:
    """The answer made certain, and its certainty, if that is one that the form offers."""
    certainty, *others = {abs(cf) for _, cf in variable.type.said(variable, answer)} or {1.0}
    if (
        certainty == 1
        or others
        or certainty not in certainties_of(variable)
        or _is_answered_by_scale(variable)
    ):
        return answer, 1.0
    cfs = tuple((value, cf / certainty if abs(cf) == certainty else cf) for value, cf in answer.cfs)
    return answer._replace(cfs=cfs, cf=1.0), certainty
