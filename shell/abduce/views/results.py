"""The results as a person reads them: ranked, each with its certainty in words and its main reason."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from abduce.engine.case import Case
from abduce.engine.evaluation import Notice
from abduce.engine.gc_pause import collection_paused
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import filled, result_of, show_value, whole_advice
from abduce.explain.account import Account, Accounts, may_apply
from abduce.explain.plain import PlainPhrases
from abduce.explain.scales import scale_of
from abduce.maths.certainty import CERTAIN
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import Degrees, Quantity, ranked
from abduce.model.instances import declared_name
from abduce.model.variables import Advice, Variable
from abduce.views.certainty import Certainty, certainty_on, is_full, shown_degree
from abduce.views.findings import Findings, goals_with_results, shown_goals
from abduce.views.labels import heading_for, topics
from abduce.views.messages import Caution, caution
from abduce.wording.language import Language
from abduce.wording.markdown import paragraphs
from abduce.wording.names import capitalised

MOST_LINES = 6
# More assumptions than this would bury the result, so the rest are folded away.
MOST_ASSUMPTIONS = 4


class ResultLine(NamedTuple):
    value: str
    # None if nothing is known, or if there is no doubt to measure.
    certainty: Certainty | None
    # Of a result, or of the lack of one. It has one root, for which the line itself stands.
    account: Account | None
    advice: list[str]
    is_result: bool
    # Says that it rests on an assumption, if it does.
    proviso: str = ""


class GoalView(NamedTuple):
    goal: str
    # Empty for a yes/no whose lines are clauses, the first of which is the heading.
    heading: str
    lines: list[ResultLine]
    # Says how many weaker values there are besides, if any.
    more: str


class DocumentView(NamedTuple):
    name: str
    title: str
    # Markdown.
    text: str


class ResultsView(NamedTuple):
    alerts: list[str]
    goals: list[GoalView]
    cautions: list[Caution]
    # Each is a clause with no capital.
    assumptions: list[str]
    # Those among the goals that hold.
    documents: list[DocumentView]
    # The titles of all that hold, by their paths.
    offered: dict[str, str]

    @property
    def is_documents_alone(self) -> bool:
        return bool(self.documents) and not self.goals

    def without_reasons(self, keeps: Callable[[str], bool] = lambda _: False) -> "ResultsView":
        """`keeps` says which goals have theirs all the same."""
        goals = [
            goal
            if keeps(goal.goal)
            else goal._replace(lines=[line._replace(account=None) for line in goal.lines])
            for goal in self.goals
        ]
        return self._replace(goals=goals)


@collection_paused()
def results_view(
    findings: Findings, language: Language, depth: int = 0, names_rules: bool = True
) -> ResultsView:
    """The accounts are opened so many steps down. To the public, a rule's name or line would mean nothing."""
    inquiry, goals, titles = (
        findings.inquiry,
        goals_with_results(findings.inquiry),
        findings.inquiry.documents,
    )
    accounts = Accounts(inquiry.case, goals)
    return ResultsView(
        inquiry.alerts(),
        [_goal_view(inquiry, goal, accounts, depth) for goal in goals],
        _cautions(findings, language, names_rules),
        list(dict.fromkeys(map(language.text_of, findings.assumptions.values()))),
        [
            DocumentView(
                goal, titles[goal], "\n\n".join(_advice(inquiry.case, whole_advice(inquiry.case, goal)))
            )
            for goal in inquiry.goals
            if goal in titles
        ],
        titles,
    )


def _advice(case: Case, advice: Iterable[Advice]) -> list[str]:
    return paragraphs(filled(case, each) for each in advice)


def assumed(assumptions: list[str], language: Language) -> list[Caution]:
    """All under one title."""
    text = "".join(f"\n{each}" for each in assumptions) if assumptions[1:] else "".join(assumptions)
    return [caution(language.word("notice", "Assumed"), text, language)] if text else []


def _goal_view(inquiry: Inquiry, goal: str, accounts: Accounts, depth: int) -> GoalView:
    case, language, heading = inquiry.case, accounts.language, heading_for(inquiry.case.model, goal)
    variable, belief, result = case.model.variables[goal], case.belief(goal), result_of(case, goal)
    told = [Account(accounts, root, depth=depth) for root in accounts.of_result(goal)]
    if not result.applies:
        line = ResultLine(may_apply(language), None, told[0], [], False)
        return GoalView(goal, heading, [line], "")
    advice = whole_advice(case, goal)
    candidates, lines = _candidates(variable, belief), []
    if isinstance(result.value, bool):
        lines = _sides(case, goal, result.value, told[0], _advice(case, advice))
        heading = "" if variable.label or variable.anonymous else heading
    elif not candidates or result.value is None or result.value == []:
        is_known, shown = result.value is not None, show_value(case, goal)
        has_degree = is_known and variable.type.takes_certainty
        lines.append(
            ResultLine(
                language.say("unknown ({range})", range=shown) if result.range else shown,
                _certainty(case, goal, result.cf, language) if has_degree else None,
                # What the author says of an unknown result takes the place of its account.
                told[0] if is_known or not advice else None,
                _advice(case, advice),
                is_known,
            )
        )
    held = result.value if isinstance(result.value, list) else [result.value]
    shown_count = max(MOST_LINES, len(held))
    for index, (value, degree) in enumerate(candidates[:shown_count]):
        about = (value, None) if index == 0 else (value,)
        own = _advice(case, (each for each in advice if each.value in about and not each.is_for_unknown))
        certainty = _certainty(case, goal, degree, language)
        if _has_intervals(belief):
            certainty = _as_interval(certainty, 1 - belief.con[variable.values.index(value)], language)
        account = told[held.index(value)] if value in held else None
        lines.append(
            ResultLine(variable.type.show_state(variable, value), certainty, account, own, value in held)
        )
    if all(line.certainty is None or is_full(line.certainty.degree) for line in lines):
        lines = [line._replace(certainty=None) for line in lines]
    if goal in inquiry.reliance.doubts:
        lines = [_on_assumptions(line, language) for line in lines]
    weaker = len(candidates[shown_count:])
    more = language.plural("and {count} weaker value", "and {count} weaker values", weaker) if weaker else ""
    return GoalView(goal, heading, lines, more)


def _sides(case: Case, goal: str, found: bool, account: Account, advice: list[str]) -> list[ResultLine]:
    """A yes/no's result, and the other side too if that has a degree of its own."""
    variable, belief, language = case.model.variables[goal], case.belief(goal), case.model.language

    def line(side: bool) -> ResultLine:
        shown = variable.type.show(variable, side)
        if variable.label or variable.anonymous:
            shown = capitalised(PlainPhrases(case.model).claim(goal, (), not side))
        certainty = _certainty(case, goal, (belief.pro if side else belief.con)[0], language)
        return ResultLine(
            shown, certainty, *((account, advice, True) if side == found else (None, [], False))
        )

    return [line(found), *([line(not found)] if min(belief.pro[0], belief.con[0]) > DEGREE_TOLERANCE else [])]


def _on_assumptions(line: ResultLine, language: Language) -> ResultLine:
    if line.certainty and is_full(line.certainty.degree):
        line = line._replace(certainty=line.certainty._replace(word=""))
    return line._replace(proviso=language.say("if the assumptions hold")) if line.is_result else line


def _has_intervals(belief: Degrees) -> bool:
    return belief.sets is not None


def _candidates(variable: Variable, belief: Degrees) -> list[tuple[str, float]]:
    if not variable.type.ranks_values:
        return []
    believed = [(value, degree) for value, degree in ranked(variable, belief) if degree > DEGREE_TOLERANCE]
    if not _has_intervals(belief) or not any(belief.con):
        return believed
    # Once there is some evidence, what is merely plausible is part of the result.
    spans = sorted(zip(variable.values, belief.pro, belief.con, strict=True), key=lambda span: span[2])
    return believed + [(value, 0.0) for value, pro, con in spans if pro <= DEGREE_TOLERANCE and con < CERTAIN]


def _certainty(case: Case, goal: str, degree: float, language: Language) -> Certainty:
    certainty = certainty_on(scale_of(case, goal), degree, language)
    if not isinstance(case.belief(goal), Quantity):
        return certainty
    # Beside an amount, a bare number would look like part of it.
    return certainty._replace(number=language.say("certainty {degree}", degree=certainty.number))


def _as_interval(belief: Certainty, plausibility: float, language: Language) -> Certainty:
    high = shown_degree(plausibility, language)
    number = language.word("interval", "{low} to {high}", low=belief.number, high=high)
    word = belief.word if belief.degree else language.word("certainty", "plausible")
    return Certainty(belief.degree, number, word)


def notice_caution(notice: Notice, language: Language) -> Caution:
    titles = {
        "contradiction": language.word("notice", "Contradiction"),
        "tie": language.word("notice", "Tie"),
        "impossible": language.word("notice", "Impossible"),
        "arithmetic": language.word("notice", "Arithmetic"),
        "incomplete": language.word("notice", "Incomplete"),
    }
    title = titles.get(notice.kind) or language.word("notice", "Notice")
    return caution(title, language.text_of(notice.message), language)


def _without_titles(case: Case, notice: Notice) -> Notice:
    phrases, message = PlainPhrases(case.model), case.model.language.text_of(notice.message)
    titles = {phrases.title(rule) for rule, _ in case.model.clauses.get(notice.variable, ())}
    for title in sorted(titles, key=len, reverse=True):
        message = message.replace(title, case.model.language.say("a rule"))
    return notice._replace(message=message)


def _cautions(findings: Findings, language: Language, names_rules: bool) -> list[Caution]:
    notices = (
        each if names_rules else _without_titles(findings.inquiry.case, each) for each in findings.notices
    )
    found = [notice_caution(notice, language) for notice in dict.fromkeys(notices)]
    present = set(map(declared_name, findings.inquiry.goals))
    if absent := [goal for goal in findings.inquiry.declared_goals if declared_name(goal) not in present]:
        labels = topics(findings.inquiry.programs.model, absent)
        text = language.say("there is nothing for which to find out {goals}", goals=language.all_of(labels))
        found.append(caution(language.word("notice", "No instances"), text, language))
    if findings.inquiry.goals and not shown_goals(findings.inquiry):
        text = language.say("nothing here applies to these answers")
        found.append(caution(language.word("notice", "No result"), text, language))
    if findings.partial:
        text = language.say("this was a quick consultation, so more answers could change the certainties")
        found.append(caution(language.word("notice", "Partial"), text, language))
    return found
