"""The questions that come before those which the chainer would choose: names of instances, and pages."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from abduce.engine.asking.alerts import is_settled
from abduce.engine.asking.belief_bounds import ASK, BeliefBounds
from abduce.engine.asking.chainer import Link, Walk
from abduce.engine.inquiry import Inquiry
from abduce.engine.results import advice_on_result, applies
from abduce.model.instances import counts_behind
from abduce.model.model import Page
from abduce.model.variables import Advice


class Lead(NamedTuple):
    """The chain from a goal to a question, and the bounds that it was found in."""

    chain: list[Link]
    bounds: BeliefBounds

    @property
    def question(self) -> str:
        return self.chain[-1].method.variable.name


def next_name(bounds: BeliefBounds) -> Lead | None:
    """The questions about an instance call it by its name, so that is asked first."""
    unnamed = (each for each in bounds.model.namers_of_instances if each not in bounds.answers)
    # A goal's path can suppose an instance before their list has been given.
    name = next(
        (each for each in unnamed if all(count in bounds.answers for count in counts_behind([each]))), None
    )
    return Lead([Link(bounds.program.methods[name], ASK)], bounds) if name else None


def _possible_advice(bounds: BeliefBounds, goal: str) -> Sequence[Advice]:
    advice = bounds.model.variables[goal].advice
    is_decided = advice and is_settled(bounds, goal) and applies(bounds.case, goal)
    return advice_on_result(bounds.case, goal) if is_decided else advice


class _Search:
    """All the questions that could matter. It goes only as far as the one that is looked for."""

    def __init__(self, inquiry: Inquiry, bounds: BeliefBounds) -> None:
        self._bounds, self._found = bounds, dict[str, list[Link]]()
        self._chains = Walk(bounds, any_order=True).questions(inquiry.wanted(bounds, _possible_advice))

    def lead_to(self, name: str) -> Lead | None:
        while name not in self._found and (chain := next(self._chains, None)):
            self._found[chain[-1].method.variable.name] = list(chain)
        return Lead(self._found[name], self._bounds) if name in self._found else None


class Agenda:
    """Of one set of answers."""

    def __init__(self, inquiry: Inquiry, bounds: BeliefBounds) -> None:
        self._inquiry, self._bounds = inquiry, bounds
        self._search = _Search(inquiry, bounds)

    def next_lead(self) -> Lead | None:
        """To the first question of the pages that is open, or to one that it waits for."""
        for page in self._bounds.model.pages:
            waiting = None
            for name, lead in self._leads(page):
                if lead is None:
                    # Only here, so that a look at a page cannot change what is asked later.
                    self._bounds.needless.add(name)
                elif lead.question == name:
                    return lead
                waiting = waiting or lead
            if waiting:
                return waiting
        return None

    def ready(self, page: Page) -> list[Lead]:
        return [lead for name, lead in self._leads(page) if lead and lead.question == name]

    def _leads(self, page: Page) -> Iterator[tuple[str, Lead | None]]:
        """None for a question that cannot matter."""
        for name in filterfalse(self._bounds.answers.__contains__, page.questions):
            if not (lead := self.lead_to(name)):
                yield name, None
                continue
            *above, asked = lead.chain
            first = next(Walk(lead.bounds).questions([asked.method.key]), None)
            # An instance that was only supposed has no questions yet.
            if first and first[-1].method.variable.name in self._bounds.model.variables:
                yield name, Lead([*above, *first], lead.bounds)

    def lead_to(self, name: str) -> Lead | None:
        """None if the answers so far show that the question cannot matter."""
        if name in self._bounds.needless:
            return None
        return self._search.lead_to(name) or (self._supposing.lead_to(name) if self._supposing else None)

    @cached_property
    def _supposing(self) -> _Search | None:
        """With some instances for each count that is still open, since what they would read could matter."""
        inquiry, answers, programs = self._inquiry, self._bounds.answers, self._inquiry.programs
        contexts = programs.model.contexts
        pending = [
            (each.name, each.declared_name) for each in self._bounds.model.counts if each.name not in answers
        ]
        supposed = []
        while pending:
            count, context = pending.pop()
            supposed.append(path := f"{count}[{programs.sample_size(context)}].")
            pending += [(path + inner, inner) for inner, parent in contexts.items() if parent == context]
        if not supposed:
            return None
        probe = Inquiry(programs, inquiry.stated, inquiry.declared_goals, supposed, provisional=True)
        passed = answers.keys() - inquiry.answers.keys()
        return _Search(probe, probe.bounds(lazy=True, skipped=passed))
