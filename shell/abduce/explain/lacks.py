"""Why there is no result: what went wrong on the way, or the answers that could still give one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import open_questions
from abduce.engine.case import Case
from abduce.engine.evaluation import Status
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.explain.basis import Ground, aim_at, failures, fired, ground_of
from abduce.explain.explainers import explainer_of
from abduce.explain.misses import are_rows, nearest_first, too_weak
from abduce.explain.plain import PlainPhrases
from abduce.model.domains import Outdated
from abduce.model.keys import REACH

_RULES_BLAMED = 3


class OpenQuestions:
    """Those that could still change a belief, as if whoever answered "unknown" could yet find out."""

    def __init__(self, case: Case, names: Sequence[str]) -> None:
        self._case, self._names = case, names

    @cached_property
    def _bounds(self) -> BeliefBounds | None:
        case = self._case
        known = {
            name: answer
            for name, answer in case.answers.items()
            if answer is not None and not isinstance(answer, Outdated)
        }
        if all(name in known for name, each in case.model.variables.items() if each.askable):
            return None
        gates = filter(None, map(case.model.gate_of, self._names))
        return BeliefBounds(case.program, known, (*self._names, *gates), lazy=True)

    def behind(self, name: str) -> Iterator[str]:
        chains = open_questions(self._bounds, [name], any_order=True) if self._bounds else ()
        return (chain[-1].method.variable.name for chain in chains)


class Obstacle(NamedTuple):
    # To follow "because".
    words: str
    # What brought it about.
    grounds: Sequence[Ground] = ()


class Obstacles:
    def __init__(self, case: Case) -> None:
        self._case = case
        # The beliefs under which nothing is wrong, but for answers that are missing.
        self._clear: set[str] = set()

    def to(self, key: str) -> Obstacle | None:
        """The first that stands in the way of a belief that is worked out."""
        case, own = self._case, self._case.method(key)
        phrases = PlainPhrases(case.model, own.variable.instance)
        if found := _obstacle(case, own, phrases, is_subject=True):
            return found
        # Among weighed evidence, it is usual that some subgoals have no rule that fits.
        blames_values = not own.values or not isinstance(own, RuleMethod) or own.is_ordered

        def is_open(method: Method) -> bool:
            if method.key == key:
                return True
            # A reach is no belief of its variable's type, and only leads on to those that are.
            is_unknown = method.key.endswith(REACH) or not case.is_known(method.key)
            return is_unknown and (blames_values or method.key not in self._clear)

        walked = []
        for method in case.grounds(False, [key], is_open):
            walked.append(method.key)
            is_below = method is not own and method.key == method.acting(case)
            could_be_to_blame = is_below and (blames_values or method.variable.type.is_quantity)
            if could_be_to_blame and (found := _obstacle(case, method, phrases, is_subject=False)):
                return found
        self._clear.update(walked[1:])
        return None


def _obstacle(case: Case, method: Method, phrases: PlainPhrases, is_subject: bool) -> Obstacle | None:
    """What stands in the way of this belief itself, as opposed to those that it reads."""
    if method.key.endswith(REACH) or isinstance(method, Asked):
        return None
    found = _own_obstacle(case, method, phrases)
    if found is None or is_subject:
        return found
    topic = phrases.topic(method.variable.name)
    return found._replace(
        words=phrases.language.say("{topic} is unknown: {lack}", topic=topic, lack=found.words)
    )


def _own_obstacle(case: Case, method: Method, phrases: PlainPhrases) -> Obstacle | None:
    say, trials = phrases.language.say, case.trials(method) if isinstance(method, RuleMethod) else []
    acting = [ground_of(case, each, abs(each.contribution))._replace(rule=None) for each in fired(trials)]
    if lack := explainer_of(method).basis(case, method, aim_at(case, method.key).value).lack:
        return Obstacle(lack, acting)
    if not isinstance(method, RuleMethod) or not trials:
        return None
    for trial in method.awaited(case):
        assert trial.rule.unless is not None
        claim = phrases.condition(case.not_ruled_out(trial.rule.unless))
        return Obstacle(say("it is not ruled out that {claim}", claim=claim))
    weak = [each for each in trials if each.status is Status.WEAK and each.premise <= method.threshold]
    if weak and not acting:
        best = max(weak, key=lambda each: each.premise)
        return Obstacle(too_weak(case, best.premise), [Ground(1.0, [best.rule.condition])])
    if any(trial.status not in (Status.FAILED, Status.BLOCKED) for trial in trials):
        return None
    nearest = nearest_first(case, trials)[:_RULES_BLAMED]
    if nearest[0].status is Status.BLOCKED:
        return Obstacle(say("an exception applies"), failures(case, nearest[:1]))
    words = say("no row covers these answers") if are_rows(trials) else say("no rule fits these answers")
    return Obstacle(words, failures(case, nearest))
