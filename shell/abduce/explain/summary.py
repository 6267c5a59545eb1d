"""The results as a person reads them: ranked, each with its certainty in words and its main reason."""

from typing import NamedTuple

from abduce.calculi.operations import DEGREE_TOLERANCE
from abduce.engine.beliefs import Degrees
from abduce.engine.case import Case
from abduce.engine.results import advice_for, filled, leading, ranked, show_value
from abduce.explain.reasons import main_reason
from abduce.language.english import English, capitalised, certainty_word, probability_word, show_degree
from abduce.language.model import Kind

MOST_FINDINGS = 6


class Finding(NamedTuple):
    value: str
    # None if nothing is known.
    degree: float | None
    # The degree as a number and in words.
    number: str
    word: str
    reason: str
    advice: list[str]
    is_result: bool


class Summary(NamedTuple):
    goal: str
    heading: str
    findings: list[Finding]
    # How many weaker values there are besides.
    more: int


def summary_of(case: Case, goal: str) -> Summary:
    variable, belief, (found, cf) = case.model.variables[goal], case.belief(goal), leading(case, goal)
    heading = capitalised(English(case.model).topic(goal))
    advice = [(each.value, filled(case, each)) for each in advice_for(case, goal)]
    in_words = probability_word if getattr(belief, "probable", False) else certainty_word

    def finding(value: str, degree: float, reason: str, advice: list[str], is_result: bool) -> Finding:
        return Finding(value, degree, show_degree(degree, 3), in_words(degree), reason, advice, is_result)

    findings, candidates = [], []
    if isinstance(belief, Degrees) and variable.kind is not Kind.YES_NO:
        candidates = [
            (value, degree) for value, degree in ranked(variable, belief) if degree > DEGREE_TOLERANCE
        ]
    # Once Dempster's rule has some evidence, what is merely plausible is part of the result.
    if hasattr(getattr(belief, "detail", None), "conflict") and max(belief.con) > 0:
        spans = sorted(
            zip(variable.values, belief.pro, belief.con, strict=True), key=lambda each: (-each[1], each[2])
        )
        candidates += [
            (value, 0.0)
            for value, pro, con in spans
            if pro <= DEGREE_TOLERANCE and con < 1 - DEGREE_TOLERANCE
        ]
    if found is None:
        shown = show_value(case, goal)
        shown = shown if shown == "unknown" else f"unknown: {shown}"
        findings.append(Finding(shown, None, "", "", main_reason(case, goal), [], False))
    elif variable.kind is Kind.SEQUENCE:
        shown, texts = show_value(case, goal), [text for _, text in advice]
        findings.append(Finding(shown, None, "", "", main_reason(case, goal), texts, True))
    elif not candidates or found == []:
        findings.append(
            finding(show_value(case, goal), cf, main_reason(case, goal), [text for _, text in advice], True)
        )
    results = found if isinstance(found, list) else [found]
    shown_count = max(MOST_FINDINGS, len(results))
    for index, (value, degree) in enumerate(candidates[:shown_count]):
        own = [text for about, text in advice if about == value or (about is None and index == 0)]
        row = finding(value, degree, main_reason(case, goal, value), own, value in results)
        if hasattr(belief.detail, "conflict"):
            plausibility = 1 - belief.con[variable.values.index(value)]
            row = row._replace(number=f"{row.number} to {show_degree(plausibility, 3)}")
            row = row if degree else row._replace(word="plausible", reason="")
        # A reason that several values share is given once.
        findings.append(
            row._replace(reason="")
            if any(row.reason == each.reason for each in findings) and belief.probable
            else row
        )
    return Summary(goal, heading, findings, max(0, len(candidates) - shown_count))
