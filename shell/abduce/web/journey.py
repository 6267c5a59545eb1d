"""Turns each form that is sent into the next page. It does no input or output."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from abduce.api.saved_cases import ForeignCase
from abduce.errors import AnswerError
from abduce.explain.why import purpose_of
from abduce.model.instances import declared_name, placed_at
from abduce.model.variables import Variable
from abduce.views.questions import judged_on
from abduce.web.alternatives import alternatives, ways_to
from abduce.web.controls import Entry, answer_in_words, control_for, entry_in, entry_of, read_entry
from abduce.web.exchange import Form, Malformed, Reply, field_of, json_object
from abduce.web.limits import TooLarge, check_answers
from abduce.web.rendering import Frame, page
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
            return Reply(visit.disclosure().to_html(), file_name=f"{name}-report.html")
        if action == "save":
            return Reply(
                visit.saved(for_keeping=True) + "\n", 200, "application/json", f"{name}-answers.json"
            )
        if action == "results" or "why-not" in form or SEARCH in form:
            return self._results()
        if (
            action == "back"
            and consultation.can_go_back
            and (last := self._variable(consultation.back() or ""))
        ):
            return self._question(last)
        if variable := self._variable(field_of(form, "change")):
            return self._question(variable)
        if variable := self._variable(field_of(form, "question")):
            return self._take_answer(variable)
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

    def _take_answer(self, variable: Variable) -> Reply:
        consultation, name, answers = self.visit.consultation, variable.name, self.visit.answers
        entry = entry_in(self.form, self.language)
        try:
            if field_of(self.form, "do") == "unknown":
                answer = None
            elif name in answers and entry == entry_of(variable, answers[name], self.language):
                # The controls may not hold all of it, such as a certainty that they do not offer.
                answer = answers[name]
            else:
                answer = read_entry(variable, entry, self.service.kb.model.signed, consultation.today)
            if name == consultation.open_name:
                consultation.answer(answer)
            else:
                consultation.revise({name: answer}, put=name)
            # A `require` may refuse it together with what a source then gives.
            _ = consultation.chain
        except AnswerError as error:
            self.visit = Visit(self.service, self.case)
            return self._question(variable, entry, error)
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
        chain = self.visit.consultation.chain
        return self._question(chain[-1].method.variable) if chain else self._results()

    def _question(
        self, variable: Variable, entry: Entry | None = None, error: AnswerError | None = None
    ) -> Reply:
        """Unless something was typed, the controls hold the answer that it had."""
        consultation, name, answers = self.visit.consultation, variable.name, self.visit.answers
        is_next, earlier = name == consultation.open_name, ""
        question = consultation.question_about(self.service.within_limits(variable))
        if entry is None:
            entry = entry_of(variable, answers.get(name), self.language)
            error = consultation.interview.refusals.get(name)
            if name in answers and entry == Entry():
                earlier = answer_in_words(variable, answers[name], self.language)
        is_weighed = variable.declared_name in self.service.weighed
        return self._page(
            "question",
            name if is_next else "",
            control=control_for(question, entry, error, is_weighed, self.language),
            earlier=earlier and self.language.say("You answered: {answer}", answer=earlier),
            purpose=purpose_of(consultation.bounds, consultation.chain) if is_next else [],
            alerts=consultation.alerts,
            is_change=not is_next and name in answers and name not in consultation.transcript.reopened,
            can_go_back=consultation.can_go_back,
        )

    def _results(self) -> Reply:
        consultation = self.visit.consultation
        is_finished = not consultation.chain
        consultation.done()
        disclosure = self.visit.disclosure()
        results, explained = disclosure.results(), disclosure.explained
        others = alternatives(
            explained, [goal.goal for goal in results.goals if disclosure.explains(goal.goal)]
        )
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
            working=explained.how(),
            alternatives=others,
            missed=missed,
            objections=missed and explained.why_not(missed.claim),
            wished=wished,
            ways=wished and ways_to(self.visit, explained, wished.claim),
        )

    def _page(self, template: str, asking: str = "", **values: object) -> Reply:
        visit = self.visit
        # What `back` has passed is not in the list, since it only waits to be kept.
        unlisted = {asking, *visit.consultation.transcript.reopened}
        return page(
            template,
            self.frame,
            200,
            case=visit.saved(),
            rows=[row for row in visit.rows() if row.counts or row.name not in unlisted],
            banners=self.banners,
            other_day=judged_on(visit.consultation.today, self.language),
            **values,
        )
