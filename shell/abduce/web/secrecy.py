"""What a source gives belongs to the application. A client neither sets it nor reads it."""

from collections.abc import Collection, Container, Iterable
from functools import cache
from typing import Any

from abduce.api.outcome import Outcome
from abduce.engine.asking.transcript import Transcript
from abduce.engine.evaluation import Notice
from abduce.engine.inquiry import Inquiry, ProgramCache
from abduce.errors import AbduceError
from abduce.explain.tree import MAX_DEPTH, Explanation
from abduce.model.instances import census, counts_behind, declared_name, implied_counts
from abduce.model.model import lineage
from abduce.views.html.report import report_html
from abduce.views.questions import open_questions_view
from abduce.views.report import report_view
from abduce.views.results import ResultsView, results_view


class Secrecy:
    def __init__(self, programs: ProgramCache, sourced: Collection[str], revealed: Collection[str]) -> None:
        """Both have the paths of questions that have sources."""
        self._programs, self._sourced = programs, set(sourced)
        self._given = self._with_instances(sourced)
        self._secret = self._with_instances(self._sourced.difference(revealed))
        for context, namer in programs.model.namers.items():
            if namer in self._secret:
                raise AbduceError(
                    f"the pages call each {context} by its `{namer}`, which comes from a source. "
                    f"List that source in `reveal`, or remove `named by {namer}`."
                )
        self.reads_a_secret = cache(self._reads_a_secret)

    def _with_instances(self, paths: Iterable[str]) -> set[str]:
        """Their declared names. The source of a context can give any answer inside it."""
        model, names = self._programs.model, set(map(declared_name, paths))
        inside = (
            each.name
            for each in (model.variables.values() if names else ())
            if each.askable and not names.isdisjoint(lineage(model.contexts, each.context))
        )
        return names.union(inside)

    def _reads_a_secret(self, name: str) -> bool:
        model = self._programs.model
        if not self._secret:
            return False
        gate = model.gates.get(name)
        read = [
            name,
            *lineage(model.contexts, model.variables[name].context),
            *([gate.variable] if gate else []),
        ]
        return any(not self._secret.isdisjoint(self._programs.behind(each)) for each in read)

    def subordinated(self, transcript: Transcript) -> Transcript:
        """A volunteered answer would beat a source. As a reply it counts only where the source has none."""
        if not self._sourced:
            return transcript
        if not (names := list(filter(self._could_overrule, transcript.volunteered))):
            return transcript
        implied = implied_counts(census(self._programs.model, transcript.volunteered))
        demoted = transcript.as_replies(names, implied)
        return demoted.as_replies(list(filter(self._could_overrule, demoted.volunteered)), {})

    def _could_overrule(self, path: str) -> bool:
        if not self._sourced.isdisjoint((path, *counts_behind([path]))):
            return True
        # The answer to an `infer` takes the place of its rules, and of all that they read.
        variable = self._programs.model.variables[declared_name(path)]
        is_overriding = variable.askable and not variable.asked_first
        return is_overriding and not self._given.isdisjoint(self._programs.behind(variable.name))

    def disclose(self, outcome: Outcome, fetched: Iterable[str] = ()) -> "Disclosure":
        hidden = {path for path in fetched if declared_name(path) in self._secret}
        return Disclosure(outcome, self, hidden)


class Disclosure:
    """An outcome as a client may see it. A result that reads a secret has no reasons."""

    def __init__(self, outcome: Outcome, secrecy: Secrecy, hidden: set[str]) -> None:
        self._outcome, self._secrecy, self.inquiry = outcome, secrecy, outcome.inquiry
        self.partial = outcome.partial
        goals = tuple(goal for goal in self.inquiry.declared_goals if self.explains(goal))
        # Explanations are made from a case that does not have the secrets, and so cannot tell them.
        self.explained = outcome
        if hidden or goals != self.inquiry.declared_goals:
            counts = {path for path in hidden if declared_name(path) in self.inquiry.programs.model.contexts}
            told = {
                path: answer
                for path, answer in self.inquiry.stated.items()
                if path not in hidden and counts.isdisjoint(counts_behind([path]))
            }
            self.explained = Outcome(Inquiry(self.inquiry.programs, told, goals, provisional=True))

    def explains(self, path: str) -> bool:
        return not self._secrecy.reads_a_secret(declared_name(path))

    @property
    def missing(self) -> list[str]:
        return self._outcome.missing

    @property
    def assumptions(self) -> dict[str, str]:
        return self._outcome.assumptions

    @property
    def notices(self) -> list[Notice]:
        """A notice quotes the figures that went wrong."""
        vague = self._outcome.language.say("this concerns information that was looked up, and is not shown")
        notices = self._outcome.notices
        return list(
            dict.fromkeys(
                each if self.explains(each.variable) else each._replace(message=vague) for each in notices
            )
        )

    def why(self) -> Explanation:
        return self.explained.why() if self.explained.inquiry.goals else Explanation()

    def results(self, offers: Container[str]) -> ResultsView:
        view = results_view(self, self._outcome.language, MAX_DEPTH, names_rules=False)
        return view.without_reasons(lambda goal: "reasons" in offers and self.explains(goal))

    def to_dict(self, how: bool = False, why: bool = False) -> dict[str, Any]:
        outcome = self._outcome.to_dict()
        for name, result in outcome["results"].items() if why else ():
            # Even which answers were enough could tell something of a secret.
            result["grounds"] = self.explained.grounds(name) if self.explains(name) else {}
        return (
            outcome
            | {"notices": [notice._asdict() for notice in self.notices]}
            | ({"why": self.why().to_list()} if why else {})
            | ({"how": self.explained.how().to_list()} if how else {})
        )

    def to_html(self, offers: Container[str]) -> str:
        language = self._outcome.language
        report = report_view(self.explained, language, offers)
        if self.explained is not self._outcome:
            open_questions = open_questions_view(self.inquiry, self.missing)
            report = report._replace(results=self.results(offers), open_questions=open_questions)
        return report_html(report, language)
