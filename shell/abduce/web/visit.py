"""One person's case. It is rebuilt from each form that they send, and goes back with the next."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from abduce.api.saved_cases import save_case
from abduce.cases.records import record_in
from abduce.engine.case import Case
from abduce.engine.texts import question_in
from abduce.model.domains import Answer, Answers
from abduce.model.instances import counts_behind, declared_name, placed_at
from abduce.model.lists import folded, packed
from abduce.model.variables import Variable
from abduce.views.questions import under_heading
from abduce.web.entries import answer_in_words
from abduce.web.secrecy import Disclosure
from abduce.web.service import Service


class Row(NamedTuple):
    name: str
    # Under its group's heading, and by itself.
    brief: str
    question: str
    answer: str
    counts: bool


class Visit:
    def __init__(self, service: Service, case: Mapping[str, object], documents: Iterable[str] = ()) -> None:
        """Keeps the answers that fit."""
        self.service = service
        self.consultation, self.dropped = service.consult(case, documents)
        self.has_new_rules = record_in(case).revision not in ("", service.kb.revision)

    @property
    def answers(self) -> Answers:
        """All that the person has said, whether or not it counts."""
        return self.consultation.transcript.said

    def answer_to(self, name: str) -> Answer | None:
        """A list has its names."""
        return packed(self.service.kb.model, answers, name) if name in (answers := self.answers) else None

    def variable(self, name: str) -> Variable | None:
        """The question of that name, if this case has one."""
        model = self.service.kb.model
        if model.contexts:
            model = self.consultation.counted.inquiry.program.model
        variable = model.variables.get(name)
        return variable if variable and variable.askable else None

    @property
    def _case(self) -> Case:
        return self.consultation.counted.inquiry.idle_case

    def _placed(self, path: str) -> Variable:
        """The instance that it is about may be one that the case does not have."""
        return self.variable(path) or placed_at(self.service.kb.model.variables[declared_name(path)], path)

    def wording(self, path: str) -> str:
        return question_in(self._case, self._placed(path))

    def disclosure(self, document: str = "") -> Disclosure:
        outcome = self.consultation.outcome
        fetched = self.consultation.counted.fetched
        return self.service.secrecy.disclose(outcome.document(document) if document else outcome, fetched)

    def saved(self, for_keeping: bool = False) -> str:
        consultation = self.consultation
        counted = consultation.ended if for_keeping else consultation.counted
        case = save_case(consultation.interview, counted, with_sourced=False, with_results=for_keeping)
        return json.dumps(case, indent=2 if for_keeping else None, ensure_ascii=False)

    def groups(self, asking: Collection[str]) -> dict[str, list[Row]]:
        """The answers by page and instance. Those that count come first, in the order of asking."""
        consultation, model, case = self.consultation, self.service.kb.model, self._case
        answers, idle = folded(model, self.answers), consultation.idle_replies
        # What `back` has passed is not in the list, since it only waits to be kept.
        waiting = {*asking, *consultation.transcript.reopened}
        fetched = set(consultation.counted.fetched)
        counting = (
            name for name in consultation.counted.inquiry.stated if name not in idle and name not in fetched
        )
        aside = (name for name in idle if waiting.isdisjoint([name, *counts_behind([name])]))
        groups: dict[str, list[Row]] = {}
        for name in (*counting, *aside):
            if name in answers and (variable := self._placed(name)).askable:
                heading, brief = under_heading(case, variable)
                answer = answer_in_words(variable, answers[name], model.language)
                row = Row(name, brief, question_in(case, variable), answer, name not in idle)
                groups.setdefault(heading, []).append(row)
        return groups
