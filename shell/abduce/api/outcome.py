"""What a run or a consultation has found."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from abduce.api.display import displayable
from abduce.cases.answers import find_document, find_variable, read_case, today_in, write_case
from abduce.cases.claims import Claim, read_claims
from abduce.engine.asking.replies import Interview
from abduce.engine.asking.transcript import Transcript
from abduce.engine.case import Case
from abduce.engine.evaluation import Notice
from abduce.engine.inquiry import Inquiry, without_outdated
from abduce.engine.results import Result, result_of
from abduce.errors import AbduceError, refuse
from abduce.model.domains import Answers
from abduce.model.instances import amended
from abduce.model.model import Model
from abduce.views.findings import shown_goals
from abduce.wording.language import Language
from abduce.wording.names import listing

if TYPE_CHECKING:
    from abduce.calculi.networks.independence import Independence
    from abduce.explain.counterfactual.suggestions import Suggestions
    from abduce.explain.reasons import Reasons
    from abduce.explain.tree import Explanation


class NotFound(AbduceError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class Outcome(Mapping[str, Result]):
    """Maps each goal to its result. Any other variable can be looked up as well.

    The beliefs are found at once. All else is worked out when it is first asked for.
    """

    # Of a consultation that has replies.
    _transcript: Transcript | None = None

    def __init__(
        self,
        inquiry: Inquiry,
        asked: Sequence[str] = (),
        partial: bool = False,
        transcript: Transcript | None = None,
    ) -> None:
        self.inquiry, self._transcript = inquiry, transcript
        _ = inquiry.case
        self.asked = list(asked)
        # After a quick consultation: the leading values are settled, but not their certainties.
        self.partial = partial

    @property
    def case(self) -> Case:
        return self.inquiry.case

    @property
    def _model(self) -> Model:
        return self.inquiry.programs.model

    def __getitem__(self, name: str) -> Result:
        return result_of(self.inquiry.case, self._path(name))

    def _path(self, name: str) -> str:
        if isinstance(name, str) and name in self.inquiry.program.model.variables:
            return name
        try:
            path, variable = find_variable(self._model, name)
        except AbduceError as error:
            raise NotFound(self.language.text_of(error)) from None
        if path not in self.case.model.variables:
            raise NotFound(
                self.language.say(
                    "there is no {name} in this case: it has too few instances of {context}",
                    name=path,
                    context=variable.context,
                )
            )
        return path

    def __iter__(self) -> Iterator[str]:
        return iter(self.inquiry.goals)

    def __len__(self) -> int:
        return len(self.inquiry.goals)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and super().__contains__(name) and self._path(name) in self.inquiry.goals

    def __repr__(self) -> str:
        results = [
            f"{name}={result.value!r}" + (f" (cf {result.cf:.4g})" if 0 < result.cf < 1 else "")
            for name, result in self.items()
            if result.applies is not False
        ]
        assumed = f"; assumes {listing(self.assumed, 'and')}" if self.assumed else ""
        return f"<Outcome {', '.join(results)}{assumed}>"

    def _repr_html_(self) -> str:
        from abduce.explain.tree import MAX_DEPTH
        from abduce.views.html.notebook import results_cell
        from abduce.views.results import results_view

        return results_cell(results_view(self, self.language, MAX_DEPTH), self.language)

    def __reduce__(self) -> tuple[Any, ...]:
        return Outcome, (self.inquiry, self.asked, self.partial, self._transcript)

    @property
    def language(self) -> Language:
        return self._model.language

    @property
    def answers(self) -> dict[str, object]:
        """As a case file holds them."""
        return write_case(self._model, self.inquiry.stated)

    @cached_property
    def missing(self) -> list[str]:
        """The unanswered questions that could still change a result."""
        return without_outdated(self.inquiry).missing()

    @cached_property
    def assumptions(self) -> dict[str, str]:
        """For each variable in `assumed`, what was assumed of it."""
        return self.inquiry.assumptions()

    @property
    def assumed(self) -> list[str]:
        """The variables whose defaults, or whose part in an `assuming`, the results rest on."""
        return list(self.assumptions)

    @cached_property
    def notices(self) -> list[Notice]:
        return self.inquiry.notices()

    @cached_property
    def alerts(self) -> list[str]:
        return self.inquiry.alerts() if self._model.has_alerts else []

    @property
    def documents(self) -> dict[str, str]:
        """The title of each document that holds, by its name."""
        return dict(self.inquiry.documents)

    def document(self, name: str) -> "Outcome":
        """The outcome of the same answers, with a document as the only goal."""
        inquiry = self.inquiry
        goal = find_document(inquiry.programs.model, name)
        return Outcome(Inquiry(inquiry.programs, inquiry.stated, (goal,), provisional=inquiry.is_provisional))

    def to_dict(self, how: bool = False, why: bool = False) -> dict[str, Any]:
        outcome: dict[str, Any] = {
            "results": {name: result.to_dict() for name, result in self.items()},
            "asked": list(self.asked),
            "missing": list(self.missing),
            "assumed": self.assumed,
            "notices": [notice._asdict() for notice in self.notices],
        }
        for name, result in outcome["results"].items() if why else ():
            result["grounds"] = self.grounds(name)
        return (
            outcome
            | ({"alerts": list(self.alerts)} if self._model.has_alerts else {})
            | ({"documents": self.documents} if self._model.documents else {})
            | ({"partial": True} if self.partial else {})
            | ({"why": self.why().to_list()} if why else {})
            | ({"how": self.how().to_list()} if how else {})
        )

    def _claims(self, subject: str | Claim) -> list[Claim]:
        if isinstance(subject, Claim):
            return [subject]
        return read_claims(self._model, self.case.model, subject)

    def reason(self, name: str) -> str:
        """The main reason for a variable's result, as a phrase that can follow "because"."""
        from abduce.explain.account import Accounts

        return Accounts(self.case, [path := self._path(name)]).reason(path)

    def grounds(self, name: str) -> dict[str, object]:
        """Answers that are enough for a variable's result, as a case file holds them."""
        from abduce.explain.grounds import grounds_of

        answers = grounds_of(self.inquiry, self._path(name), self._reasons)
        return write_case(self._model, answers)

    @cached_property
    def _reasons(self) -> "Reasons":
        """Results share most of what they rest on."""
        from abduce.explain.reasons import Reasons

        return Reasons(self.case)

    def why(self, subject: str | None = None, level: int = 0) -> "Explanation":
        """What decided `x`, `x is v` or all the goals, in plain words. Each level goes a step deeper."""
        from abduce.explain.why_result import why_result

        claims = None if subject is None else self._claims(subject)
        return displayable(why_result(self.inquiry, claims, level), self.language)

    def how(self, subject: str | None = None) -> "Explanation":
        """The proof of `x`, of `x is v`, or of all the goals."""
        from abduce.explain.how import how

        return displayable(how(self.case, self._subjects(subject)), self.language)

    def _subjects(self, subject: str | None) -> list[tuple[str, str]]:
        if subject is None:
            return [(goal, "") for goal in shown_goals(self.inquiry)]
        variables = self.case.model.variables
        return [
            (name, value if variables[name].values else "") for name, value, _, _ in self._claims(subject)
        ]

    def why_not(self, subject: str | Claim) -> "Explanation":
        """What stopped `x`, or `x is v`, from being the result."""
        from abduce.explain.account import Accounts
        from abduce.explain.tree import Explanation
        from abduce.explain.why_not import why_not

        claims = self._claims(subject)
        accounts = Accounts(self.case, [claim.variable for claim in claims])
        first, *others = (why_not(accounts, claim) for claim in claims)
        whole = Explanation(*(root for each in (first, *others) for root in each.roots)) if others else first
        return displayable(whole, self.language)

    def show(self, name: str) -> "Explanation":
        """A variable: how it is found, what is believed of it, and its fuzzy terms."""
        from abduce.explain.describe import describe_variable
        from abduce.explain.tree import Explanation

        roots = [describe_variable(self._model, self.case, claim.variable) for claim in self._claims(name)]
        return displayable(Explanation(*roots), self.language)

    def what_if(self, changes: Mapping[str, object]) -> "Outcome":
        """The outcome as it would be with these answers changed."""
        model = self._model
        return self._with(read_case(model, changes, today_in(model, self.inquiry.stated)))

    def _with(self, answers: Answers) -> "Outcome":
        inquiry = self.inquiry
        if self._transcript is None and inquiry.programs.model.namers:
            given = Transcript(inquiry.programs, inquiry.declared_goals, False, inquiry.stated, {})
            return Outcome(inquiry.with_answers(given.changed(answers, inquiry.answers).volunteered))
        if self._transcript is None:
            return Outcome(inquiry.with_answers(amended(inquiry.stated, answers.items())))
        ended = Interview(self._transcript.changed(answers, inquiry.answers)).ending()
        ended.refuse(answers)
        refuse([] if inquiry.is_provisional else ended.inquiry.refusals)
        return Outcome(ended.inquiry, (), self.partial, ended.transcript)

    def what_would_make(self, subject: str | Claim, budget: int | None = None) -> "Suggestions":
        """The fewest changed answers that make `x`, or `x is v`, the result, in `budget` runs at most."""
        from abduce.explain.counterfactual.suggestions import what_would_make

        claim, *others = self._claims(subject)
        if others:
            raise AbduceError(
                self.language.say("say which instance you mean, as in `{name}`", name=claim.variable)
            )
        ways = what_would_make(self.inquiry, claim, budget, lambda answers: self._with(answers).inquiry)
        return displayable(ways, self.language)

    def about(self, text: str) -> "Outcome":
        """The outcome of the same answers, with an expression or a condition as the only goal."""
        from abduce.explain.finding import inquiry_into

        return Outcome(inquiry_into(self.inquiry, text))

    def find(self, text: str) -> Result:
        """The value of any expression or condition."""
        from abduce.explain.finding import find

        return find(self.inquiry, text)

    def most_probable(self, names: Iterable[str] | None = None) -> tuple[dict[str, bool | str], float]:
        """The likeliest joint values of these variables, or of all unobserved ones, and their probability."""
        from abduce.calculi.networks.most_probable import most_probable

        chosen = [names] if isinstance(names, str) else names or ()
        return most_probable(self.inquiry, list(map(self._path, chosen)) or None)

    def independent(self, first: str, second: str, given: Sequence[str] = ()) -> "Independence":
        """Whether the tables make two variables independent, once the given ones are known."""
        from abduce.calculi.networks.independence import independence

        known = [given] if isinstance(given, str) else given
        verdict = independence(self.case, self._path(first), self._path(second), list(map(self._path, known)))
        return displayable(verdict, self.language)

    def to_html(self) -> str:
        """A report, as one page that needs nothing else."""
        from abduce.views.html.report import report_html
        from abduce.views.report import report_view

        return report_html(report_view(self, self.language, self.case.model.offers), self.language)
