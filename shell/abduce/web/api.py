"""The JSON API."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from abduce.api.consultation import Consultation
from abduce.api.saved_cases import checksum, open_case, record_for
from abduce.api.sources import SourceError
from abduce.cases.answers import find_document, record_of, with_record, written_answers
from abduce.cases.records import ABOUT, CaseRecord, record_in
from abduce.engine.asking.agenda import Lead
from abduce.engine.inquiry import with_today
from abduce.errors import AbduceError, AnswerError, refuse
from abduce.explain.why import purpose_of
from abduce.model.lists import folded, refuse_same_names
from abduce.views.questions import Question
from abduce.web.exchange import Malformed, Reply, json_object, json_reply
from abduce.web.limits import TooLarge, check_answers
from abduce.web.service import Refusal, Service
from abduce.wording.names import fold

Json: TypeAlias = dict[str, Any]

EXPLANATIONS = ("why", "how")


def error_reply(status: int, *refusals: Refusal) -> Reply:
    return json_reply({"errors": [each._asdict() for each in refusals]}, status)


def describe(service: Service) -> Reply:
    kb = service.kb
    questions = [
        _question(Question.about(service.within_limits(each.variable), kb.model))
        for each in kb.questions.values()
    ]
    return json_reply({"title": kb.title, "revision": kb.revision, "goals": kb.goals, "questions": questions})


def next_step(service: Service, body: bytes) -> Reply:
    return _answer(service, body, _next_step, ("answers", "document"))


def run(service: Service, body: bytes) -> Reply:
    return _answer(service, body, _run, ("answers", "goals", "explain"))


def _answer(
    service: Service, body: bytes, work: Callable[[Service, Json], Json], keys: tuple[str, ...]
) -> Reply:
    try:
        request = json_object(body)
        _check_keys(request, keys)
        reply = work(service, request)
    except SourceError:
        raise
    except AnswerError as error:
        return error_reply(413 if isinstance(error, TooLarge) else 422, *map(service.refusal, error.refusals))
    except AbduceError as error:
        return error_reply(400 if isinstance(error, Malformed) else 422, service.refusal(error))
    return json_reply(reply | {"revision": service.kb.revision})


def _check_keys(request: Json, keys: tuple[str, ...]) -> None:
    """A misspelt key is refused, since to ignore it would give results for another case."""
    faults = {
        key: f"there is no such key here. The keys are: {', '.join(keys)}" for key in request.keys() - keys
    }
    goals, explain = request.get("goals", []), request.get("explain", [])
    if not isinstance(request.get("answers"), dict):
        faults["answers"] = 'this must be an object of answers, such as {"fever": true}'
    if not isinstance(goals, list) or not all(isinstance(goal, str) for goal in goals):
        faults.setdefault("goals", "this must be a list of names")
    if not isinstance(explain, list) or not all(each in EXPLANATIONS for each in explain):
        faults.setdefault("explain", 'this must be a list of "why", "how" or both')
    if not isinstance(request.get("document", ""), str):
        faults.setdefault("document", "this must be the name of a document")
    if faults:
        raise AnswerError("", parts=[AnswerError(fault, key) for key, fault in sorted(faults.items())])


def _next_step(service: Service, request: Json) -> Json:
    case, model = request["answers"], service.kb.model
    documents = [find_document(model, request["document"])] if "document" in request else []
    consultation, refusals = service.consult(case, documents)
    refuse(refusals)
    record, chain = record_in(case), consultation.chain
    transcript, checkpoint = consultation.transcript, consultation.interview.checkpoint
    put = [lead.question for lead in consultation.page_leads]
    # With nothing changed before it, this is the answer that was asked for, and not an old one.
    if record.checked == checksum(transcript, checkpoint):
        consultation.interview.refuse(put[:1])
    record = record_for(transcript, {**transcript.removed, **transcript.said}, checkpoint)._replace(
        replies=list(dict.fromkeys([*checkpoint.taken, *put, *record.replies])),
        set_aside=_still_aside(record, case),
    )
    disclosed = (
        None if chain else service.secrecy.disclose(consultation.outcome, consultation.counted.fetched)
    )
    questions = [_open_question(service, consultation, lead) for lead in consultation.page_leads]
    page = consultation.page
    return {
        "question": questions[0] if chain else None,
        "page": page and {"title": page.title, "introduction": page.introduction, "questions": questions},
        "outcome": disclosed and disclosed.to_dict(),
        "alerts": consultation.alerts,
    } | (_with_lists(consultation, case, record) if model.namers else {ABOUT: record.to_dict()})


def _with_lists(consultation: Consultation, case: Mapping[str, object], record: CaseRecord) -> Json:
    """The record notes each list that the client's paths are numbered by. If any moves, they are replaced."""
    model, transcript = consultation.kb.model, consultation.transcript
    opened = open_case(consultation.kb.programs, case)
    refuse_same_names(model, opened.lists, {})
    if not opened.is_renumbered:
        lists = {path: list(answer.items) for path, answer in opened.lists.items()}
        return {ABOUT: record._replace(lists={**record.lists, **lists}).to_dict()}
    said = folded(model, transcript.said)
    others = written_answers(
        model, {path: answer for path, answer in said.items() if path not in record.lists}
    )
    renumbered = record._replace(
        replies=list(
            dict.fromkeys(
                [
                    *consultation.interview.taken,
                    *transcript.replies,
                    *(lead.question for lead in consultation.page_leads),
                ]
            )
        ),
        set_aside=written_answers(model, transcript.removed),
    )
    return {
        "answers": with_record(others | dict(record.lists), renumbered),
        # A client that kept its old paths would give one person's answers to another.
        ABOUT: record_in(case)._replace(renumbered=True).to_dict(),
    }


def _still_aside(record: CaseRecord, case: Mapping[str, object]) -> dict[str, object]:
    """Those that came in a saved case go back as they came, until the client answers them afresh."""
    answered = set(map(fold, case)) if record.set_aside else ()
    return {name: raw for name, raw in record.set_aside.items() if fold(name) not in answered}


def _open_question(service: Service, consultation: Consultation, lead: Lead) -> Json:
    asked = consultation.question_about(service.within_limits(lead.chain[-1].method.variable))
    question = _question(asked) | {"why": " ".join(purpose_of(lead.bounds, lead.chain))}
    if asked.name in consultation.transcript.replies:
        refusal = consultation.interview.refusals.get(asked.name)
        question |= {
            "reply": written_answers(
                service.kb.model, {asked.name: consultation.transcript.replies[asked.name]}
            )[asked.name],
            "refusal": refusal and service.language.text_of(refusal),
        }
    return question


def _run(service: Service, request: Json) -> Json:
    case, explain = request["answers"], request.get("explain", ())
    check_answers(case)
    opened = open_case(service.kb.programs, case)
    if opened.refusals:
        # This lists the answers that do not go together as well.
        refuse(service.consult(case)[1])
    opened = opened._replace(volunteered=with_today(service.kb.model, opened.volunteered))
    outcome = service.run(opened, request.get("goals")).to_dict(how="how" in explain, why="why" in explain)
    record = record_of(service.kb.model, {**opened.volunteered, **opened.replies})._replace(
        replies=opened.record.replies,
        set_aside=_still_aside(opened.record, case),
        reopened=sorted(opened.reopened),
        lists=opened.record.lists,
        goals=opened.record.goals,
    )
    return outcome | {ABOUT: record.to_dict()}


def _question(question: Question) -> Json:
    parts = ("name", "text", "kind", "choices", "low", "high", "whole", "unit", "help", "required")
    context = {"context": question.variable.context} if question.variable.context else {}
    return {part: getattr(question, part) for part in parts} | context
