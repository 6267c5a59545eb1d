"""What the views need to know of an outcome."""

from typing import Protocol

from abduce.engine.evaluation import Notice
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import applies


class Findings(Protocol):
    inquiry: Inquiry
    partial: bool

    @property
    def missing(self) -> list[str]: ...

    @property
    def assumptions(self) -> dict[str, str]: ...

    @property
    def notices(self) -> list[Notice]: ...


def shown_goals(inquiry: Inquiry) -> list[str]:
    """A goal that does not apply is left off the screen."""
    return [goal for goal in inquiry.goals if applies(inquiry.case, goal) is not False]


def goals_with_results(inquiry: Inquiry) -> list[str]:
    """A document that holds is shown as its text instead."""
    return [goal for goal in shown_goals(inquiry) if goal not in inquiry.documents]
