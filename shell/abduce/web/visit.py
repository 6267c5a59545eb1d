"""One person's case. It is rebuilt from each form that they send, and goes back with the next."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from abduce.api.saved_cases import save_case
from abduce.cases.records import record_in
from abduce.engine.results import as_asked
from abduce.model.domains import Answers
from abduce.model.instances import declared_name, placed_at
from abduce.model.variables import Variable
from abduce.phrasing.naming import question_for
from abduce.web.controls import answer_in_words
from abduce.web.secrecy import Disclosure
from abduce.web.service import Service


class Row(NamedTuple):
    name: str
    question: str
    answer: str
    counts: bool


class Visit:
    def __init__(self, service: Service, case: Mapping[str, object]) -> None:
        """Keeps the answers that fit."""
        self.service = service
        self.consultation, self.dropped = service.consult(case)
        self.has_new_rules = record_in(case).revision not in ("", service.kb.revision)

    @property
    def answers(self) -> Answers:
        """All that the person has said, whether or not it counts."""
        transcript = self.consultation.transcript
        return {**transcript.volunteered, **transcript.replies}

    def variable(self, name: str) -> Variable | None:
        """The question of that name, if this case has one."""
        model = self.service.kb.model
        if model.contexts:
            model = self.consultation.counted.inquiry.program.model
        variable = model.variables.get(name)
        return variable if variable and variable.askable else None

    def wording(self, path: str) -> str:
        """The instance that it is about may be one that the case does not have."""
        variable = self.variable(path)
        if variable is None:
            variable = placed_at(self.service.kb.model.variables[declared_name(path)], path)
        elif variable.question_parts:
            variable = as_asked(self.consultation.outcome.case, variable)
        return question_for(variable, self.service.language)

    def disclosure(self) -> Disclosure:
        return self.service.secrecy.disclose(self.consultation.outcome, self.consultation.counted.fetched)

    def saved(self, for_keeping: bool = False) -> str:
        consultation = self.consultation
        counted = consultation.ended if for_keeping else consultation.counted
        case = save_case(consultation.interview, counted, with_sourced=False, with_results=for_keeping)
        return json.dumps(case, indent=2 if for_keeping else None, ensure_ascii=False)

    def rows(self) -> list[Row]:
        """Those that count come first, in the order in which they are asked."""
        consultation, answers, model = self.consultation, self.answers, self.service.kb.model
        counted, idle = consultation.counted, consultation.idle_replies
        counting = (name for name in counted.inquiry.stated if name in answers and name not in idle)
        return [
            Row(
                name,
                self.wording(name),
                answer_in_words(variable, answers[name], model.language),
                name not in idle,
            )
            for name in (*counting, *idle)
            if (variable := model.variables[declared_name(name)]).askable
        ]
