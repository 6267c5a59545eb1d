"""Turns each form that is sent into the next page. It does no input or output."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from abduce.api.saved_cases import ForeignCase
from abduce.errors import AnswerError
from abduce.model.instances import declared_name, placed_at
from abduce.model.model import OFFERS
from abduce.model.variables import Variable
from abduce.views.questions import judged_on
from abduce.web.alternatives import alternatives, ways_to
from abduce.web.entries import Entry
from abduce.web.exchange import Form, Malformed, Reply, field_of, json_object
from abduce.web.limits import TooLarge, check_answers
from abduce.web.rendering import Frame, page
from abduce.web.screens import controls_of, edits_a_list, entries_in, take_entries
from abduce.web.service import Service
from abduce.web.visit import Visit

# The field that asks for a search, which is the one slow thing that a page does.
SEARCH = "what-would"


class Banner(NamedTuple):
    text: str
    items: tuple[str, ...] = ()


def start_page(frame: Frame, error: str = "", status: int = 200) -> Reply:
    return page("start", frame, status, error=error)


def respond(service: Service, frame: Frame, form: Form) -> Reply:
    language, is_upload = service.language, "upload" in form
    try:
        case = json_object(field_of(form, "upload") if is_upload else field_of(form, "case") or "{}")
        visit = Visit(service, case)
        if visit.dropped and isinstance(visit.dropped[0], ForeignCase):
            raise visit.dropped[0]
        return _Turn(visit, frame, form, case).reply()
    except Malformed:
        return start_page(frame, language.say("Choose a file of answers that was saved from here."), 400)
    except AnswerError as error:
        return start_page(frame, language.text_of(error), 413 if isinstance(error, TooLarge) else 422)


class _Turn:
    def __init__(self, visit: Visit, frame: Frame, form: Form, case: Mapping[str, object]) -> None:
        self.visit, self.frame, self.form, self.case = visit, frame, form, case
        self.service, self.language = visit.service, visit.service.language
        self.banners = list(self._losses())
        self.offers = OFFERS if frame.review else self.service.kb.model.offers
        # The one that is being made, which each form then carries until the results are wanted again.
        document = field_of(form, "document") if field_of(form, "do") != "results" else ""
        consultation = visit.consultation
        if (
            document
            and document not in consultation.transcript.goals
            and document in consultation.outcome.documents
        ):
            consultation.open_document(document)
        self._document = document

    @property
    def document(self) -> str:
        """A change to a list closes the document of one of its instances."""
        goals = self.visit.consultation.transcript.goals
        return self._document if self._document in goals else ""

    def _losses(self) -> Iterator[Banner]:
        visit, language = self.visit, self.language
        if visit.has_new_rules and not self.frame.review:
            yield Banner(language.say("The rules have been updated since you began."))
        if visit.dropped:
            text = language.plural(
                "One answer does not fit the rules, and was left out.",
                "{count} answers do not fit the rules, and were left out.",
                len(visit.dropped),
            )
            yield Banner(text, tuple(map(language.text_of, visit.dropped)))

    def reply(self) -> Reply:
        visit, form, action = self.visit, self.form, field_of(self.form, "do")
        consultation, name = visit.consultation, self.service.name
        if action == "report":
            consultation.done()
            document = self.document if self.document in consultation.outcome.documents else ""
            html = visit.disclosure(document).to_html(self.offers)
            return Reply(html, file_name=f"{name}-{declared_name(document) or 'report'}.html")
        if action == "save":
            return Reply(
                visit.saved(for_keeping=True) + "\n", 200, "application/json", f"{name}-answers.json"
            )
        if action == "results" or "why-not" in form or SEARCH in form:
            return self._results()
        if (
            action == "back"
            and consultation.can_go_back
            and (last := self._variable(consultation.back_a_screen() or ""))
        ):
            return self._question(last)
        if variable := self._variable(field_of(form, "change")):
            return self._question(variable)
        asked = list(map(self._variable, dict.fromkeys(form.get("question", []))))
        if asked and all(asked):
            return self._take_answers([each for each in asked if each])
        if "question" in form:
            self.banners.append(Banner(self.language.say("That question is no longer asked.")))
        elif "apply" in form:
            self._apply(field_of(form, "apply"))
        elif action == "today" and consultation.today:
            self._apply(json.dumps({"today": "today"}))
        return self._onward()

    def _variable(self, name: str) -> Variable | None:
        """A reply that is set aside may be about an instance that the case does not have at present."""
        if (variable := self.visit.variable(name)) or name not in self.visit.consultation.transcript.replies:
            return variable
        return placed_at(self.service.kb.model.variables[declared_name(name)], name)

    def _take_answers(self, variables: Sequence[Variable]) -> Reply:
        entries = entries_in(self.form, variables)
        if edits_a_list(self.form):
            return self._screen(variables, entries)
        goals = self.visit.consultation.transcript.goals
        try:
            take_entries(self.visit, variables, entries)
        except AnswerError as error:
            self.visit = Visit(self.service, self.case, goals)
            return self._screen(variables, entries, error)
        return self._onward()

    def _apply(self, changes: str) -> None:
        try:
            check_answers(case := json_object(changes))
            self.visit.consultation.change_all(case)
        except (AnswerError, Malformed) as error:
            self.banners.append(Banner(self.language.text_of(error)))
        else:
            self.banners.append(Banner(self.language.say("Your answers have been changed.")))

    def _onward(self) -> Reply:
        consultation = self.visit.consultation
        self._leave_documents()
        if consultation.chain:
            return self._question(consultation.chain[-1].method.variable)
        if self.document not in consultation.outcome.documents:
            return self._results()
        results = self.visit.disclosure(self.document).results(self.offers)
        return self._page("document", results=results, alerts=consultation.alerts)

    def _leave_documents(self) -> None:
        """One that still has questions is pursued only while it is being made."""
        consultation = self.visit.consultation
        if (
            not self.document
            and consultation.transcript.goals != self.service.kb.goals
            and consultation.chain
        ):
            consultation.close_documents()

    def _question(self, variable: Variable) -> Reply:
        """The next question comes with the rest of its page."""
        consultation = self.visit.consultation
        leads = consultation.page_leads if variable.name == consultation.open_name else []
        return self._screen([lead.chain[-1].method.variable for lead in leads] or [variable], {})

    def _screen(
        self, variables: Sequence[Variable], typed: Mapping[str, Entry], error: AnswerError | None = None
    ) -> Reply:
        consultation, name = self.visit.consultation, variables[0].name
        is_next = name == consultation.open_name
        return self._page(
            "question",
            [each.name for each in variables] if is_next else [],
            controls=list(controls_of(self.visit, variables, typed, error)),
            page=consultation.page if is_next else None,
            is_list_edited=edits_a_list(self.form),
            alerts=consultation.alerts,
            is_change=not is_next
            and name in self.visit.answers
            and name not in consultation.transcript.reopened,
            can_go_back=consultation.can_go_back,
        )

    def _results(self) -> Reply:
        consultation, offers, self._document = self.visit.consultation, self.offers, ""
        self._leave_documents()
        is_finished = not consultation.chain
        consultation.done()
        disclosure = self.visit.disclosure()
        results, explained = disclosure.results(offers), disclosure.explained
        has_others = "why-not" in offers or "changes" in offers
        goals = [goal.goal for goal in results.goals if has_others and disclosure.explains(goal.goal)]
        others = alternatives(explained, goals)
        offered = {each.subject: each for _, group in others for each in group}
        missed, wished = (offered.get(field_of(self.form, name)) for name in ("why-not", SEARCH))
        # With only one other result there is nothing to choose.
        missed = next(iter(offered.values())) if len(offered) == 1 else missed
        return self._page(
            "results",
            opened=[name for name in ("why-not", SEARCH) if name in self.form],
            results=results,
            alerts=results.alerts,
            is_finished=is_finished,
            offers=offers,
            # The others have pages of their own.
            documents=[
                each for each in results.documents if declared_name(each.name) in self.service.kb.goals
            ],
            working=explained.how() if "working" in offers else None,
            alternatives=others,
            missed=missed,
            objections=missed and "why-not" in offers and explained.why_not(missed.claim),
            wished=wished,
            ways=wished and "changes" in offers and ways_to(self.visit, explained, wished.claim),
        )

    def _page(self, template: str, asking: Collection[str] = (), **values: object) -> Reply:
        visit = self.visit
        return page(
            template,
            self.frame,
            200,
            case=visit.saved(),
            document=self.document,
            groups=visit.groups(asking),
            banners=self.banners,
            other_day=judged_on(visit.consultation.today, self.language),
            **values,
        )
