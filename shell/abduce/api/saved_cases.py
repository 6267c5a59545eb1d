"""Case files: a consultation's transcript as one, and back again."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from abduce.cases.answers import (
    find_variable,
    flattened,
    has_today,
    read_case,
    record_of,
    renamed,
    sift_case,
    today_in,
    with_record,
    written_answers,
)
from abduce.cases.records import ABOUT, CaseRecord, record_in
from abduce.engine.asking.replies import START, Checkpoint, Evidence, Interview
from abduce.engine.asking.transcript import Transcript
from abduce.engine.inquiry import Inquiry, ProgramCache, with_today
from abduce.engine.results import result_of
from abduce.errors import AbduceError, AnswerError, refuse
from abduce.model.domains import Answer, Answers, Outdated
from abduce.model.instances import declared_name
from abduce.model.lists import (
    as_if_present,
    is_removed,
    list_of,
    lists_in,
    lists_of_names,
    name_path,
    unpacked,
)
from abduce.model.model import Model
from abduce.views.labels import topics
from abduce.wording.names import fold


class OpenedCase(NamedTuple):
    """The answers of a case that fit the rules."""

    volunteered: Answers
    replies: Answers
    reopened: frozenset[str]
    # Why each of the others does not. The second are those that had been set aside.
    refusals: list[AnswerError]
    idle_refusals: list[AnswerError]
    record: CaseRecord
    # What was said of instances that have left a list.
    removed: Answers = {}  # noqa: RUF012 - it is never changed in place.
    # The lists of names that were given, and whether they have moved any answer to another path.
    lists: Mapping[str, Answer] = {}
    is_renumbered: bool = False

    def transcript(self, programs: ProgramCache, goals: tuple[str, ...], quick: bool) -> Transcript:
        volunteered = with_today(programs.model, self.volunteered)
        return Transcript(programs, goals, quick, volunteered, self.replies, self.reopened, self.removed)

    def ending(self, transcript: Transcript, sources: Evidence | None) -> Interview:
        """With nobody to ask again, a reply that is refused is an error, unless it had been set aside."""
        ended = Interview(transcript, sources, self.checked(transcript)).ending(fetches=True)
        idle = set(map(fold, self.record.set_aside)).difference(map(fold, self.record.replies))
        ended.refuse(name for name, answer in transcript.replies.items() if answer and fold(name) not in idle)
        return ended

    def checked(self, transcript: Transcript) -> Checkpoint:
        """How far the case was played through when it was saved, unless anything has changed since."""
        stamp = re.fullmatch(r"(\d{1,8}) \w+ ?(.*)", self.record.checked)
        checkpoint = Checkpoint(list(self.replies)[: int(stamp[1])], stamp[2]) if stamp else START
        return checkpoint if stamp and checksum(transcript, checkpoint) == stamp[0] else START


def open_case(programs: ProgramCache, case: Mapping[str, object], today: date | None = None) -> OpenedCase:
    model = programs.model
    record, (given, refusals) = renamed(model, record_in(case)), sift_case(model, case, today)
    if record.renumbered:
        message = (
            "a list has changed, and its instances have new numbers. Go on from the last reply's `answers`, "
            f"with the `{ABOUT}` that is among them"
        )
        raise AnswerError(message, ABOUT)
    lists = lists_in(model, given)
    # The paths are numbered by each list as it was recorded.
    recorded = {
        path: Answer(number=len(names), items=tuple(names))
        for path, names in record.lists.items()
        if path in lists and lists[path].items != tuple(names)
    }
    # Where the list is as it was, a name that is given by its path is a new name.
    for path, answer in {**lists, **recorded}.items():
        if path in record.lists:
            names = (given.get(name_path(model, path, at)) for at in range(1, len(answer.items) + 1))
            items = (new.items[0] if new else old for new, old in zip(names, answer.items, strict=True))
            given[path] = answer._replace(items=tuple(items))
    opened = _opened(model, record, given, refusals, today)._replace(lists=lists)
    if not recorded:
        return opened
    before = Transcript(
        programs, (), False, opened.volunteered, opened.replies, opened.reopened, opened.removed
    )
    now = before.changed({path: lists[path] for path in recorded}, {})
    has_moved = any(now.said.get(path, ()) != each for path, each in before.said.items() if path not in lists)
    return opened._replace(
        volunteered=now.volunteered,
        replies=now.replies,
        reopened=now.reopened,
        removed=now.removed,
        is_renumbered=has_moved or now.removed != before.removed,
    )


def _opened(
    model: Model, record: CaseRecord, stated: Answers, refusals: list[AnswerError], today: date | None
) -> OpenedCase:
    given = dict(unpacked(model, stated))
    if not record.has_replies:
        return OpenedCase(given, {}, frozenset(), _unless_foreign(model, record, given, refusals), [], record)
    today = today_in(model, given) or today
    present = {path: raw for path, raw in record.set_aside.items() if not is_removed(path)}
    sifted, idle = sift_case(model, {**present, ABOUT: record.to_dict()}, today)
    aside = dict(unpacked(model, sifted))
    paths = {fold(path): path for path in (*aside, *given) if path != "today" or not has_today(model)}
    listed = [paths[name] for name in map(fold, record.replies) if name in paths]
    # The names that came in a list are replies if the list is.
    listed += [path for path in given if path not in stated and list_of(model, path) in listed]
    # An answer that says nothing of new values still counts, while its question is put again.
    replies = {
        path: given[path] for path in listed if path in given and not isinstance(given[path], Outdated)
    }
    replies |= {
        path: answer
        for path, answer in aside.items()
        if path not in given and fold(path) in paths and not isinstance(answer, Outdated)
    }
    volunteered = {path: answer for path, answer in given.items() if path not in replies}
    reopened = frozenset(paths.get(fold(name), "") for name in record.reopened).intersection(replies)
    reopened = reopened if reopened.isdisjoint(given) else frozenset()
    if (foreign := _unless_foreign(model, record, given | aside, refusals)) is not refusals:
        return OpenedCase(volunteered, {}, frozenset(), foreign, [], record)
    idle = [each for each in idle if each.name not in given and each.name != "today"]
    removed, unfit = _of_removed_instances(model, record, today)
    return OpenedCase(volunteered, replies, reopened, refusals, idle + unfit, record, removed)


def _of_removed_instances(
    model: Model, record: CaseRecord, today: date | None
) -> tuple[Answers, list[AnswerError]]:
    """Each answer is read as it would be if its instance were still there."""
    removed, refusals = dict[str, Answer | None](), list[AnswerError]()
    for path in filter(is_removed, record.set_aside):
        present = as_if_present(path)
        about = CaseRecord(
            record.format,
            offered={present: record.offered[path]} if path in record.offered else {},
            units={present: record.units[path]} if path in record.units else {},
        )
        read, unfit = sift_case(model, {present: record.set_aside[path], ABOUT: about.to_dict()}, today)
        removed |= (
            {path: read[present]} if present in read and not isinstance(read[present], Outdated) else {}
        )
        refusals += (AnswerError(str(each).replace(present, path[:100], 1), path) for each in unfit)
    return removed, refusals


def answers_that_count(
    programs: ProgramCache, case: Mapping[str, object], sources: Evidence | None = None
) -> Answers:
    """For a run: those that the consultation which saved the case would end with."""
    if type(case) is dict and ABOUT not in case:
        return read_case(programs.model, case)
    opened = open_case(programs, case)
    refuse(opened.refusals)
    if not opened.replies:
        return opened.volunteered
    transcript = opened.transcript(programs, goals_in(programs.model, opened.record), opened.record.quick)
    return opened.ending(transcript, sources).inquiry.stated


class ForeignCase(AnswerError):
    """A case that another advisor saved."""


def _unless_foreign(
    model: Model, record: CaseRecord, answers: Answers, refusals: list[AnswerError]
) -> list[AnswerError]:
    """One refusal for them all, if none of the answers fits because they were meant for other rules."""
    if not refusals or answers.keys() - {"today"}:
        return refusals
    say = model.language.say
    if record.name and record.name != model.name:
        message = say("These answers were saved from another advisor, {name}.", name=record.name[:60])
        return [ForeignCase(message)]
    is_stranger = not any(fold(declared_name(each.name or "")) in model.by_folded_name for each in refusals)
    if not record.name and record.revision not in ("", model.place.source.revision) and is_stranger:
        return [ForeignCase(say("These answers seem to have been saved from another advisor."))]
    return refusals


def checksum(transcript: Transcript, checkpoint: Checkpoint) -> str:
    """Changes with anything that could make other questions the first to be asked."""
    from hashlib import sha256

    _, goals, quick, volunteered, replies, *_ = transcript
    taken, revision = (
        [(name, replies[name]) for name in checkpoint.taken],
        transcript.programs.model.place.source.revision,
    )
    basis = revision, goals, quick, sorted(volunteered.items()), taken, checkpoint.next
    return f"{len(taken)} {sha256(ascii(basis).encode()).hexdigest()[:12]} {checkpoint.next}".rstrip()


def record_for(transcript: Transcript, answers: Answers, checked: Checkpoint) -> CaseRecord:
    """What is recorded of any transcript, given the answers that are written with it."""
    model = transcript.programs.model
    return record_of(model, answers)._replace(
        reopened=sorted(transcript.reopened),
        lists={path: list(each.items) for path, each in lists_of_names(model, transcript.said).items()},
        checked=checksum(transcript, checked),
        goals=() if transcript.goals == model.goals else list(transcript.goals),
        quick=transcript.quick,
    )


def save_case(
    front: Interview, counted: Interview, with_sourced: bool = True, with_results: bool = True
) -> dict[str, object]:
    """The answers that count stand outside `$case`, so that they are a case by themselves."""
    transcript, model = front.transcript, front.transcript.programs.model
    left_out = set() if with_sourced else set(counted.fetched)
    answers = {path: each for path, each in counted.inquiry.stated.items() if path not in left_out}
    aside = {path: each for path, each in transcript.replies.items() if path not in answers}
    aside |= transcript.removed
    checked = front.checkpoint if counted.taken[: len(front.taken)] == front.taken else START
    record = record_for(transcript, answers | aside, checked)._replace(
        replies=[path for path in answers if path not in transcript.volunteered],
        set_aside=written_answers(model, aside),
        results=_results_in(counted.inquiry) if with_results else {},
    )
    return with_record(written_answers(model, answers), record)


def _results_in(inquiry: Inquiry) -> dict[str, object]:
    results = {goal: result_of(inquiry.case, goal).to_dict() for goal in inquiry.goals}
    return {goal: {"value": each["value"], "cf": each["cf"]} for goal, each in results.items()}


def without(model: Model, case: Mapping[str, object], paths: Collection[str]) -> dict[str, object]:
    """The case with no trace of these answers, so that others can be volunteered in their place."""
    record, names = record_in(case), set(map(fold, paths))

    def kept(entries: Any) -> dict[str, Any]:
        return {name: each for name, each in entries if fold(name) not in names}

    record = record._replace(
        offered=kept(record.offered.items()),
        units=kept(record.units.items()),
        set_aside=kept(record.set_aside.items()),
        replies=[name for name in record.replies if fold(name) not in names],
    )
    return kept(flattened(model, case, "")) | {ABOUT: record.to_dict()}


def goals_in(model: Model, record: CaseRecord) -> tuple[str, ...]:
    """Those of the consultation that saved it, as far as the rules still have them."""
    goals = []
    for name in record.goals:
        with suppress(AbduceError):
            goals.append(find_variable(model, name, any_instance=True, suggests=False)[0])
    return tuple(goals) or model.goals


def remarks_on(inquiry: Inquiry, case: Mapping[str, object]) -> Iterator[str]:
    """What has changed in the knowledge base since a case was saved."""
    model, record = inquiry.programs.model, record_in(case)
    language, revision = model.language, model.place.source.revision
    if record.revision not in ("", revision):
        yield language.say(
            "it was saved under revision {saved} of the rules, and this is {revision}",
            saved=record.revision[:40],
            revision=revision,
        )
    for path, answer in inquiry.stated.items():
        if isinstance(answer, Outdated):
            said, variable = dict(answer.cfs), model.variables[declared_name(path)]
            new = language.one_of([variable.label_of(each) for each in variable.values if each not in said])
            yield language.say(
                "{name} has gained values since, and nothing is known of {new}", name=path, new=new
            )


def changed_results(inquiry: Inquiry, case: Mapping[str, object]) -> Iterator[str]:
    """A remark, if the results are not those that the case recorded."""
    model, record = inquiry.programs.model, record_in(case)
    if not record.results:
        return
    now: dict[str, Any] = _results_in(inquiry)
    changed = [goal for goal, then in record.results.items() if goal in now and not _is_same(then, now[goal])]
    names = topics(inquiry.case.model, changed)
    if inquiry.declared_goals == goals_in(model, record):
        names += [goal[:60] for goal in record.results if goal not in now]
    if names:
        yield model.language.say(
            "the results are now different from those that were saved, for {goals}",
            goals=model.language.all_of(names, 4),
        )


def _is_same(then: Any, now: Mapping[str, Any]) -> bool:
    return all(
        math.isclose(then[key], each, rel_tol=1e-12, abs_tol=1e-12)
        if isinstance(each, float) and isinstance(then.get(key), float)
        else then.get(key) == each
        for key, each in now.items()
    )
