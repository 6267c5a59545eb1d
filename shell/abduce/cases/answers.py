"""Cases: answers by name, as programs and case files give them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import filterfalse
from os import PathLike
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from abduce.cases.records import ABOUT, FORMAT, CaseRecord, record_in
from abduce.errors import AbduceError, AnswerError, refuse
from abduce.model.answers import read_answer
from abduce.model.currencies import currency_of
from abduce.model.domains import Answer, Answers, Outdated
from abduce.model.instances import declared_name
from abduce.model.lists import unpacked
from abduce.model.model import MAX_INSTANCES, Model, first_instance, lineage
from abduce.model.source import Source
from abduce.model.types.date import day_of
from abduce.model.variables import Variable
from abduce.wording.names import fold, matches, nearest, sentences

# Each costs a search of all the names.
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 4096, 80
_MOST_SUGGESTIONS = 5
# What is in brackets is matched only to be passed over.
_NAME_IN_PATH = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]|[^.\[]+')


def find_variable(
    model: Model, spelling: object, any_instance: bool = False, suggests: bool = True
) -> tuple[str, Variable]:
    """The path and the declaration that a name means. With `any_instance`, the path may be left out."""
    say = model.language.say
    if not isinstance(spelling, str):
        raise AbduceError(f"the name of a variable is text, not {type(spelling).__name__}")
    *steps, name = re.split(r"\[\s*(-?[0-9]+)\s*\]\s*\.", spelling[:1000])
    variable = variable_called(model, name)
    if variable is None:
        near = nearest(name, [each.name for each in model.by_folded_name.values()]) if suggests else None
        hint = say("Did you mean `{word}`?", word=near) if near else ""
        raise AbduceError(sentences(say("there is no variable called `{name}`.", name=name[:60]), hint))
    contexts = lineage(model.contexts, variable.context)
    if any_instance and not steps:
        return variable.name, variable
    if [getattr(variable_called(model, step), "name", "") for step in steps[::2]] != contexts:
        example = first_instance(model.contexts, variable.context) + variable.name
        fault = (
            say("`{typed}` is not a path to {name}.", typed=spelling[:100], name=variable.name)
            if steps
            else say("each {thing} has its own {name}.", thing=variable.context, name=variable.name)
        )
        raise AbduceError(sentences(fault, say("Write, for example, `{example}`.", example=example)))
    if not all(1 <= int(index) <= MAX_INSTANCES for index in steps[1::2]):
        last = model.language.number(MAX_INSTANCES)
        raise AbduceError(
            say("`{typed}`: instances are numbered from 1 to {last}", typed=spelling[:100], last=last)
        )
    numbered = zip(contexts, steps[1::2], strict=True)
    return "".join(f"{context}[{int(index)}]." for context, index in numbered) + variable.name, variable


def variable_called(model: Model, name: str) -> Variable | None:
    return model.by_folded_name.get(fold(name)) or model.by_old_name.get(fold(name))


def find_document(model: Model, spelling: str) -> str:
    path, variable = find_variable(model, spelling, any_instance=True, suggests=False)
    if variable.name not in model.documents:
        raise AbduceError(model.language.say("`{name}` is not a document.", name=variable.name))
    return path


def renamed(model: Model, record: CaseRecord) -> CaseRecord:
    """With today's name for each question that `was` called something else."""

    def current(path: str) -> str:
        return _NAME_IN_PATH.sub(
            lambda name: getattr(model.by_old_name.get(fold(name[0])), "name", name[0]), path
        )

    def by_path(entries: Mapping[str, Any]) -> dict[str, Any]:
        return {current(path): each for path, each in entries.items()}

    if not model.by_old_name:
        return record
    return record._replace(
        offered=by_path(record.offered),
        units=by_path(record.units),
        set_aside=by_path(record.set_aside),
        lists=by_path(record.lists),
        replies=list(map(current, record.replies)),
        reopened=list(map(current, record.reopened)),
    )


def find_question(model: Model, spelling: object, suggests: bool = True) -> tuple[str, Variable]:
    path, variable = find_variable(model, spelling, suggests=suggests)
    if not variable.takes_answer:
        message = model.language.say(
            "`{name}` is worked out, never asked, so it takes no answer", name=variable.name
        )
        raise AnswerError(message, path)
    return path, variable


def read_case(
    model: Model, case: Mapping[str, object], today: date | None = None
) -> dict[str, Answer | None]:
    """Raises one error for all that is wrong."""
    answers, refusals = sift_case(model, case, today)
    refuse(refusals)
    return answers


def sift_case(
    model: Model, case: Mapping[str, object], today: date | None = None
) -> tuple[dict[str, Answer | None], list[AnswerError]]:
    """The answers that fit the model, and an error for each one that does not.

    `today` is the day of the case that they are to join, unless they give another.
    """
    answers: dict[str, Answer | None] = {}
    refusals: list[AnswerError] = []
    record, signed, (questions, words) = record_in(case), model.signed, _memory_of(model)
    record = renamed(model, record) if ABOUT in case else record
    offered = record.offered and {fold(path): values for path, values in record.offered.items()}
    units = record.units and {fold(path): unit for path, unit in record.units.items()}
    said = flattened(model, case, "") if model.contexts else case.items()
    for path, raw in _today_first(record, said) if has_today(model) else said:
        if path == ABOUT:
            continue
        try:
            if path not in questions:
                questions[path] = find_question(model, path, len(refusals) < _MOST_SUGGESTIONS)
            path, variable = questions[path]
        except AbduceError as error:
            refusals.append(AnswerError(str(error), path if isinstance(path, str) else None))
            continue
        try:
            if units and fold(path) in units:
                _check_unit(variable, raw, units[fold(path)])
            if offered and variable.type.values_stand_alone and fold(path) in offered:
                answer = _read_as_offered(variable, raw, offered[fold(path)])
                if answer and not answer.cfs:
                    continue
            elif ABOUT in case and record.format < 3 and (mark := _mark_of_doubtful_number(variable, raw)):
                answer = read_answer(variable, raw, decimal_mark=mark)
            elif raw is None or (type(raw) is str and _reads_the_same_again(variable, raw)):
                if (variable.name, raw) not in words:
                    words[variable.name, raw] = read_answer(variable, raw, signed)
                answer = words[variable.name, raw]
            else:
                answer = read_answer(variable, raw, signed, today=None if variable.is_today else today)
            if answers.setdefault(path, answer) != answer:
                raise AnswerError(model.language.say("it is answered twice, in different ways"))
            if variable.is_today:
                today = today_in(model, answers)
        except AnswerError as error:
            refusals.append(AnswerError(f"{path}: {error}", path))
    return answers, refusals


class _Memory(NamedTuple):
    """What names and words have meant so far. Case after case has the same ones."""

    questions: dict[str, tuple[str, Variable]]
    words: dict[tuple[str, str | None], Answer | None]


_memories: WeakKeyDictionary[Model, _Memory] = WeakKeyDictionary()


def _memory_of(model: Model) -> _Memory:
    memory = _memories.get(model)
    if memory is None or len(memory.questions) + len(memory.words) > _MOST_REMEMBERED + 8 * len(
        model.variables
    ):
        asked = (each for each in model.variables.values() if each.role == "ask" and not each.context)
        memory = _memories[model] = _Memory({each.name: (each.name, each) for each in asked}, {})
    return memory


def _reads_the_same_again(variable: Variable, raw: str) -> bool:
    """`yesterday` does not. Free text is a person's own, and is not kept."""
    return len(raw) <= _LONGEST_REMEMBERED and not (
        variable.type.is_date or variable.type.is_text or variable.named_by
    )


def has_today(model: Model) -> bool:
    """Whether the file reads the date of the case."""
    return "today" in model.variables and model.variables["today"].is_today


def today_in(model: Model, answers: Answers) -> date | None:
    answer = answers.get("today") if has_today(model) else None
    return day_of(answer.number) if answer and answer.number else None


def _today_first(record: CaseRecord, said: Iterable[tuple[Any, object]]) -> list[tuple[Any, object]]:
    """An answer such as `yesterday` goes by it. One that is given outright beats the one that was saved."""

    def is_today(pair: tuple[Any, object]) -> bool:
        return isinstance(pair[0], str) and fold(pair[0]) == "today"

    pairs = list(said)
    saved = [] if record.today is None else [("today", record.today)]
    return [*(list(filter(is_today, pairs)) or saved), *filterfalse(is_today, pairs)]


def _mark_of_doubtful_number(variable: Variable, raw: object) -> str | None:
    """Format 2 saved one as text, in the language of the day, and never marked its thousands."""
    saved = (
        isinstance(raw, str) and variable.type.is_quantity and re.fullmatch(r"-?\d+([.,])\d+\D* cf \S+", raw)
    )
    return saved[1] if saved else None


def _check_unit(variable: Variable, raw: object, then: str) -> None:
    """A bare number is in the unit that its question had then."""
    currency, now = currency_of(variable.unit), variable.unit
    same_money = currency.spellings if currency else ()
    names_unit = now and isinstance(raw, str) and raw.strip().endswith(f" {now}")
    if raw is None or names_unit or then in (now, *variable.unit_synonyms, *same_money):
        return
    say = variable.language.say
    if then and now:
        raise AnswerError(
            say("it was given in {then}, and is now asked for in {now}", then=then[:40], now=now)
        )
    raise AnswerError(say("its unit has changed since it was given"))


def _read_as_offered(variable: Variable, raw: object, offered: Sequence[str]) -> Answer | None:
    seen = {value for spelling in offered for value in matches(spelling, variable.values)}
    if len(seen) < len(variable.values):
        as_it_was = replace(variable, values=tuple(value for value in variable.values if value in seen))
        # An answer that names a new value was given in the knowledge of it.
        with suppress(AnswerError):
            answer = read_answer(as_it_was, raw)
            return Outdated(answer.cfs) if answer else None
    return read_answer(variable, raw)


def flattened(model: Model, case: Mapping[Any, object], path: str) -> Iterator[tuple[Any, object]]:
    """Turns lists of instances into paths."""
    for name, raw in case.items():
        if not isinstance(name, str):
            yield name, raw
            continue
        if not isinstance(raw, list | tuple):
            yield f"{path}{name}", raw
            continue
        variable = variable_called(model, declared_name(name))
        nests = all(isinstance(each, Mapping) for each in raw)
        if not (nests and variable and variable.role == "context" and path.count("]") < len(model.contexts)):
            yield f"{path}{name}", raw
        else:
            yield f"{path}{name}", len(raw)
            for index, instance in enumerate(raw if len(raw) <= MAX_INSTANCES else (), 1):
                yield from flattened(model, instance, f"{path}{name}[{index}].")


def _is_same(first: object, second: object) -> bool:
    """To Python, true equals 1."""
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def read_case_file(path: str | PathLike[str]) -> dict[str, Any]:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        case: dict[str, Any] = {}
        for name, raw in pairs:
            if case.setdefault(name, raw) is not raw and not _is_same(case[name], raw):
                raise AbduceError(f"{path}: `{name}` is answered twice, in different ways")
        return case

    source = Source.read(path)
    try:
        case = json.loads(source.text, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        raise AbduceError(
            f"{path}:{error.lineno}:{error.colno}: this is not JSON: {error.msg.lower()}"
        ) from None
    except (RecursionError, ValueError):
        raise AbduceError(f"{path}: this JSON nests too deeply, or has too long a number") from None
    if not isinstance(case, dict):
        raise AbduceError(f'{path}: a case file is one JSON object of answers, such as {{"fever": true}}')
    return case


def write_case(model: Model, answers: Answers) -> dict[str, object]:
    """The answers as a case file holds them, with `$case` if they would not read back the same without it."""
    case = written_answers(model, answers)
    is_outdated = any(isinstance(answer, Outdated) for answer in answers.values())
    return with_record(case, record_of(model, answers)) if is_outdated else case


def written_answers(model: Model, answers: Answers) -> dict[str, object]:
    case: dict[str, object] = {}
    for path, answer in unpacked(model, answers).items():
        variable = _as_answered(model, path, answer)
        case[path] = variable.type.to_json(variable, answer) if answer else None
    return case


def _as_answered(model: Model, path: str, answer: Answer | None) -> Variable:
    variable = model.variables[declared_name(path)]
    if isinstance(answer, Outdated):
        return replace(variable, values=tuple(value for value, _ in answer.cfs))
    return variable


def record_of(model: Model, answers: Answers) -> CaseRecord:
    """What it takes for these answers to mean the same under later rules, and on a later day."""
    offered, units = {}, {}
    for path, answer in answers.items():
        variable = _as_answered(model, path, answer)
        if answer and variable.type.values_stand_alone:
            offered[path] = list(variable.values)
        elif (
            answer
            and answer.number is not None
            and variable.type.reads_numbers
            and variable.role != "context"
        ):
            units[path] = variable.unit
    today = written_answers(model, {"today": answers["today"]})["today"] if today_in(model, answers) else None
    return CaseRecord(FORMAT, model.name, model.place.source.revision, today, offered, units)


def with_record(case: dict[str, object], record: CaseRecord) -> dict[str, object]:
    """The date of the case is in the record, and no answer beside it."""
    answers = {path: raw for path, raw in case.items() if not (path == "today" and record.today)}
    return answers | {ABOUT: record.to_dict()}
