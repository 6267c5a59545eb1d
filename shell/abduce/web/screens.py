"""A form of questions: what it shows, and what comes back from it."""

from collections.abc import Iterator, Mapping, Sequence

from abduce.errors import AnswerError
from abduce.explain.why import purpose_of
from abduce.model.domains import Answer
from abduce.model.lists import name_path, one_line, renamings
from abduce.model.variables import Variable
from abduce.web.controls import Control, control_for, suffix_at
from abduce.web.entries import Entry, answer_in_words, entry_in, entry_of, read_entry
from abduce.web.exchange import Form, field_of
from abduce.web.visit import Visit


def controls_of(
    visit: Visit, variables: Sequence[Variable], typed: Mapping[str, Entry], error: AnswerError | None
) -> Iterator[Control]:
    """Unless something was typed, the controls hold the answers that the questions had."""
    consultation, service, answers = visit.consultation, visit.service, visit.answers
    leads = {lead.question: lead for lead in consultation.page_leads}
    errors = {each.name: each for each in error.refusals} if error else {}
    # A `require` may be about an answer on another page.
    elsewhere = [
        each for name, each in errors.items() if name not in [variable.name for variable in variables]
    ]
    for position, variable in enumerate(variables):
        name, earlier = variable.name, ""
        entry, fault = typed.get(name), errors.get(name) or (elsewhere.pop(0) if elsewhere else None)
        if entry is None:
            entry = entry_of(variable, visit.answer_to(name)) if name in answers else Entry()
            fault = consultation.interview.refusals.get(name)
            # By itself, a question has only a button for unknown.
            if name in answers and (entry == Entry() or (entry.is_unknown and len(variables) == 1)):
                earlier = answer_in_words(variable, answers[name], service.language)
        yield control_for(
            consultation.question_about(service.within_limits(variable)),
            position,
            entry,
            fault,
            variable.declared_name in service.kb.model.weighed,
            earlier,
            purpose_of(leads[name].bounds, leads[name].chain) if name in leads else [],
        )


def entries_in(form: Form, variables: Sequence[Variable]) -> dict[str, Entry]:
    """With the box added to a list, or taken from it, that a button asks for."""
    entries = {}
    for position, variable in enumerate(variables):
        suffix = suffix_at(position)
        entry = entry_in(form, variable, suffix)
        if field_of(form, "do") == "unknown":
            entry = Entry(is_unknown=True)
        elif variable.named_by:
            rows = list(zip(entry.values, entry.origins, strict=True))
            rows = [row for at, row in enumerate(rows) if str(at) != field_of(form, f"remove{suffix}")]
            rows += [("", "")] * (f"add{suffix}" in form)
            entry = entry._replace(
                values=tuple(name for name, _ in rows), origins=tuple(old for _, old in rows)
            )
        entries[variable.name] = entry
    return entries


def edits_a_list(form: Form) -> bool:
    return any(name.partition("-")[0] in ("add", "remove") for name in form)


def take_entries(visit: Visit, variables: Sequence[Variable], entries: Mapping[str, Entry]) -> None:
    """Raises one error for all that are refused."""
    consultation, form = visit.consultation, dict[str, Answer | AnswerError | None]()
    for variable in variables:
        try:
            form[variable.name] = _answer_in(visit, variable, entries[variable.name])
            _rename(visit, variable, entries[variable.name])
        except AnswerError as error:
            form[variable.name] = error
    (name, answer), *others = form.items()
    if others or name == consultation.open_name:
        consultation.submit(form)
    elif isinstance(answer, AnswerError):
        raise answer
    else:
        consultation.revise({name: answer}, put=name)
    # A `require` may refuse it together with what a source then gives.
    _ = consultation.chain


def _answer_in(visit: Visit, variable: Variable, entry: Entry) -> Answer | None:
    given = visit.answer_to(variable.name)
    if variable.name in visit.answers and (
        entry == entry_of(variable, given) or (entry == Entry() and not given)
    ):
        # The controls may not hold all of it, such as a certainty that they do not offer.
        return given
    return read_entry(variable, entry, visit.service.kb.model.signed, visit.consultation.today)


def _rename(visit: Visit, variable: Variable, entry: Entry) -> None:
    """To edit a name in its box keeps that instance's answers. It takes "Remove" to set them aside."""
    model, listed = visit.service.kb.model, visit.answer_to(variable.name)
    if not (variable.named_by and listed):
        return
    for index, name in renamings(listed.items, zip(entry.origins, entry.values, strict=True)):
        path = name_path(model, variable.name, index)
        visit.consultation.revise({path: Answer(items=(one_line(name),))})
