"""The grounds of a result: answers that are enough for it. A run with only those confirms them."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence

from abduce.engine.case import Case
from abduce.engine.inquiry import Inquiry
from abduce.engine.method import RuleMethod
from abduce.engine.results import applies, leading
from abduce.errors import AnswerError
from abduce.explain.basis import aim_at, fired, result_aims
from abduce.explain.reasons import Reasons
from abduce.model.domains import Answers
from abduce.model.instances import counts_behind, declared_name


def grounds_of(inquiry: Inquiry, name: str, reasons: Reasons) -> Answers:
    """The answers that its reasons lead to, and whatever else it takes to secure the same result."""
    answers = inquiry.answers
    named = _answers_behind(reasons, name)
    counts = {*counts_behind([name, *named]), *_counts_read(inquiry, name)}
    kept = [each for each in answers if each in named or each in counts or each == "today"]
    is_enough = _Trial(inquiry, name)
    if len(kept) < len(answers) and not is_enough(kept):
        others = [each for each in answers if each not in kept]
        likely = is_enough.suspects(others)
        kept += _needed(
            lambda more: is_enough([*kept, *more]), likely + [e for e in others if e not in likely]
        )
    grounds = {*kept, *counts_behind(kept)} - {"today"}
    return {each: answer for each, answer in answers.items() if each in grounds}


def _answers_behind(reasons: Reasons, name: str) -> set[str]:
    case = reasons.case
    pending = result_aims(case, name) if applies(case, name) else []
    pending += [aim_at(case, gate)] if (gate := case.model.gate_of(name)) else []
    seen = set(pending)
    while pending:
        pending += (new := {each.aim for each in reasons.of(pending.pop()).reasons} - seen)
        seen |= new
    methods = (case.method(aim.key) for aim in seen)
    return {method.variable.name for method in methods if case.is_answered(method)}


def _counts_read(inquiry: Inquiry, name: str) -> Iterator[str]:
    """Of the instances that a result gathers."""
    contexts = inquiry.programs.model.contexts
    behind = inquiry.programs.behind(declared_name(name)) if contexts else frozenset()
    return (
        each for each in inquiry.answers if declared_name(each) in contexts and declared_name(each) in behind
    )


def _needed(is_enough: Callable[[Sequence[str]], bool], names: Sequence[str]) -> list[str]:
    """As few of the names as are enough, given that all are. Earlier ones are preferred.

    Each that is needed is the last of the shortest start of the list that is enough, which halving finds.
    """
    needed: list[str] = []
    while names:
        low, high = 1, len(names)
        # Most of the suspects are needed, so the end is tried first.
        middle = high - 1 if needed else (low + high) // 2
        while low < high:
            low, high = (low, middle) if is_enough([*needed, *names[:middle]]) else (middle + 1, high)
            middle = (low + high) // 2
        needed.append(names[high - 1])
        names = names[: high - 1]
        if is_enough(needed):
            break
    return needed


class _Trial:
    """Whether some of the answers give the result that all do, by no other rule and on no further trust."""

    def __init__(self, inquiry: Inquiry, name: str) -> None:
        self._inquiry, self._name = inquiry, name
        self._result = _result_in(inquiry.case, name)
        self._assumed = _assumed_in(inquiry.case, name)
        self._last: Case | None = None

    def __call__(self, names: Collection[str]) -> bool:
        whole, name = self._inquiry, self._name
        kept = {*names, *counts_behind(names)}
        answers = {each: answer for each, answer in whole.answers.items() if each in kept}
        try:
            case = self._last = Inquiry(whole.programs, answers, (name,), (), whole.is_provisional).case
        except AnswerError:
            return False
        if name not in case.model.variables:
            return False
        *found, cf = _result_in(case, name)
        *wanted, wanted_cf = self._result
        if found != wanted or not math.isclose(cf, wanted_cf, rel_tol=1e-12, abs_tol=1e-12):
            return False
        return _assumed_in(case, name) <= self._assumed and not self._fires_another(case)

    def _fires_another(self, case: Case) -> bool:
        whole = self._inquiry.case
        methods = (each for each in case.grounds(True, [self._name]) if isinstance(each, RuleMethod))
        return any(not _fired_in(case, each.key) <= _fired_in(whole, each.key) for each in methods)

    def suspects(self, names: Sequence[str]) -> list[str]:
        """Those of which the last trial had to assume something, and then those that the rules read."""
        if self._last is None or self._name not in self._last.model.variables:
            return []
        whole, assumed = self._inquiry.case, _assumed_in(self._last, self._name) - self._assumed
        methods = whole.grounds(True, [self._name])
        read = {whole.method(key).variable.name for method in methods for key in method.grounds(whole, True)}
        return sorted(
            (each for each in names if each in assumed or each in read), key=lambda each: each not in assumed
        )


def _result_in(case: Case, name: str) -> tuple[bool | None, object, float]:
    is_pursued = applies(case, name)
    return (is_pursued, *leading(case, name)) if is_pursued else (is_pursued, None, 0.0)


def _assumed_in(case: Case, name: str) -> set[str]:
    if not case.model.can_assume:
        return set()
    gate = case.model.gate_of(name)
    keys = [*([gate] if gate else []), *([name] if applies(case, name) else [])]
    return {each.variable for each in case.reliance(keys).assumptions}


def _fired_in(case: Case, key: str) -> set[Hashable]:
    method = case.program.methods.get(key)
    trials = fired(case.trials(method)) if isinstance(method, RuleMethod) else []
    return {(trial.rule.place, trial.rule.row, trial.conclusion.values) for trial in trials}
