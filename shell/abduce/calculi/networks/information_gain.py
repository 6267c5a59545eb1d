"""Which questions could still move a probability, and what each answer would do to it."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from abduce.calculi.networks.findings import NetworkEvidence
from abduce.engine.asking.condition_bounds import ConditionBounds
from abduce.engine.evaluation import Evaluation
from abduce.maths.events import Event, Given
from abduce.maths.logarithms import Array
from abduce.maths.questions import Question, questions
from abduce.model.model import Model
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases
from abduce.wording.degrees import show_degree
from abduce.wording.figures import show_items

_ANSWERS_SHOWN = 8
_VALUES_SHOWN = 3
_NO_INFORMATION = 1e-12


class Query(Protocol):
    """A posterior, or the probability of an event."""

    gatherer: NetworkEvidence
    variable: Variable

    @property
    def target(self) -> str | Event | Given: ...

    @property
    def subjects(self) -> Sequence[str]: ...

    def is_found(self, case: Evaluation) -> bool: ...


def questions_for(query: Query, bounds: ConditionBounds, any_order: bool) -> list[str]:
    """The variables with open beliefs that are d-connected to the target, the most informative first."""
    gatherer = query.gatherer
    unsettled = {
        name: None for name, key in zip(gatherer.names, gatherer.reads, strict=True) if key in bounds.open
    }
    if not unsettled:
        return []
    # Evidence from a default, or from some of the rules, may yet change. So it blocks no path.
    evidence = gatherer.findings(bounds.case).evidence
    provisional = [name for name in evidence if name in unsettled]
    settled = {name: finding for name, finding in evidence.items() if name not in unsettled}
    logs = gatherer.ask("log_joint", query.target, settled)
    if not query.is_found(bounds.case):
        return provisional if np.isfinite(logs).any() else []
    # Only logarithms tell what is certain from what has merely rounded to 1.
    if np.isfinite(logs).sum() < 2:
        return []
    certain, soft = gatherer.network.certain_and_soft(settled)
    linked = gatherer.network.graph.connected(query.subjects, certain, soft + provisional)
    candidates = [name for name in unsettled if name in linked and name != query.target]
    if any_order or len(candidates) < 2:
        return candidates
    weighed = [each.variable for each in questions(gatherer.network, query.target, candidates, settled)]
    return list(dict.fromkeys([*weighed, *gatherer.network.graph.nearest_first(query.subjects, candidates)]))


def prospects(query: Query, case: Evaluation, name: str) -> str:
    """A line for the probability now, and one for each answer."""
    gatherer, language = query.gatherer, case.model.language
    others = {other: found for other, found in gatherer.findings(case).evidence.items() if other != name}
    weighed = questions(gatherer.network, query.target, [name], others)
    if weighed:
        return "\n".join(_outlook(query, case.model, weighed[0]))
    if query.is_found(case):
        return language.say("It is linked to this, but too distantly to say what each answer would do.")
    return language.say("The evidence is impossible as it stands, and this may mend it.")


def _outlook(query: Query, model: Model, question: Question) -> Iterator[str]:
    language, variable, chances = model.language, model.variables[question.variable], question.chances
    is_choice = isinstance(query.target, str) and query.variable.type.values_are_rivals

    phrases = Phrases(model)
    values = [phrases.value(query.variable.name, each) for each in query.variable.values] if is_choice else []

    def figure(probability: float) -> str:
        return language.figure(show_degree(probability, 3))

    def shown(posterior: Array) -> str:
        if not is_choice:
            return figure(posterior[0])
        best = np.argsort(-posterior, kind="stable")[:_VALUES_SHOWN]
        return ", ".join(f"{values[at]} {figure(posterior[at])}" for at in best if posterior[at])

    now = shown(chances @ np.nan_to_num(question.posteriors))
    if is_choice:
        yield language.say("Without it, the probabilities are {probabilities}.", probabilities=now)
    else:
        yield language.say("Without it, the probability is {probability}.", probability=now)
    if question.information < _NO_INFORMATION:
        yield language.say("Alone it would change next to nothing, but together with other answers it may.")
        return
    for at in sorted(np.argsort(-chances, kind="stable")[:_ANSWERS_SHOWN]):
        answer, posterior = variable.type.show_state(variable, variable.states[at]), question.posteriors[at]
        if variable.type.is_series:
            answer = show_items([answer])
        if np.isnan(posterior).any():
            yield language.say("If {answer}, the evidence would be impossible", answer=answer)
            continue
        words = {"answer": answer, "chance": figure(chances[at]), "then": shown(posterior)}
        if is_choice:
            yield language.say("If {answer} (chance {chance}), they become {then}", **words)
        else:
            yield language.say("If {answer} (chance {chance}), it becomes {then}", **words)
    if (rest := len(chances) - _ANSWERS_SHOWN) > 0:
        yield language.plural("… and {count} rarer answer", "… and {count} rarer answers", rest)
