"""The reasons for a belief, as data: the nearest things under it that a reader can be told of."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from abduce.engine.case import Case
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.explain.basis import Aim, Basis, Ground, aim_at, atoms_of, failures
from abduce.explain.explainers import explainer_of
from abduce.model.beliefs import ASSUMED
from abduce.model.formulas import (
    AtLeast,
    Atom,
    Call,
    Compare,
    Count,
    Formula,
    Fuzzy,
    Is,
    Known,
    Measure,
    parts_of,
)
from abduce.model.keys import key_of, keys_in
from abduce.model.rules import Rule
from abduce.model.variables import Variable

# A step that has no label is left out, and its reasons stand for it, unless it has more than these.
_MOST_PASSED_UP = 24


class Points(NamedTuple):
    """What one rule added to a score."""

    score: str
    # Tells apart two rules that add the same.
    turn: int
    amount: float
    # It took other reasons too.
    is_shared: bool = False


class Reason(NamedTuple):
    aim: Aim
    # From -1, for the weightiest against, to 1.
    weight: float
    # What the rules asked of it.
    atoms: tuple[Atom, ...] = ()
    points: tuple[Points, ...] = ()
    # As a ground's.
    sign: int = 0


class Support(NamedTuple):
    # The weightiest first.
    reasons: Sequence[Reason] = ()
    # The rules and variables that have a `because` or a `source`, each with whether it speaks for the aim.
    quoted: Sequence[tuple[Rule | Variable, bool]] = ()
    remarks: Sequence[str] = ()
    prior: float | None = None


class _Lead(NamedTuple):
    reason: Reason
    # Which of the grounds it comes from.
    turn: int
    # The ground has nothing else to calculate with.
    is_sole_input: bool = False


def is_worked_out(case: Case, key: str) -> bool:
    method = case.method(key)
    return not case.is_answered(method) and not isinstance(method, Asked)


def empty_counts(case: Case, variable: Variable) -> list[str]:
    """Of the contexts that its formula or its rules gather, the counts that were answered with 0."""
    counts = case.model.counts_gathered(variable)
    return [name for name in counts if (answer := case.answers.get(name)) and not answer.number]


def basis_of(case: Case, aim: Aim) -> Basis:
    """With weights that are above 0 for the aim, and its own prior."""
    method = case.method(aim.key)
    basis = explainer_of(method).basis(case, method, aim.value)
    if basis.is_calculated:
        return basis
    if aim.negated:
        grounds = [each._replace(weight=-each.weight) for each in basis.grounds]
        basis = basis._replace(grounds=grounds, prior=None if basis.prior is None else 1 - basis.prior)
    if basis.prior is not None or any(each.weight > 0 or not aim.value for each in basis.grounds):
        return basis
    return basis._replace(grounds=[*basis.grounds, *_indirect(case, method, aim)])


def _indirect(case: Case, method: Method, aim: Aim) -> list[Ground]:
    """What no rule speaks for can rest on a rival, or on the failure of the rules against it."""
    variable = method.variable
    if aim.negated and variable.type.values_are_rivals and aim_at(case, aim.key).value not in ("", aim.value):
        return [Ground(1.0, keys=[aim.key])]
    if not isinstance(method, RuleMethod):
        return []
    if aim.negated and case.belief(aim.key).origin != ASSUMED:
        return failures(case, (each for each in case.trials(method, aim.value) if each.conclusion.cf > 0))
    is_by_default = case.belief(aim.key).origin == ASSUMED
    return failures(case, case.trials(method)) if is_by_default or not aim.value else []


def _set_apart(leads: Sequence[_Lead]) -> list[_Lead]:
    """A condition that rules on both sides share is told as for. What is against is the rest of the rule."""
    pros = {(each.reason.aim, each.reason.atoms) for each in leads if each.reason.weight > 0}

    def is_shared(reason: Reason) -> bool:
        return reason.weight < 0 and not reason.points and (reason.aim, reason.atoms) in pros

    with_more = {each.turn for each in leads if not is_shared(each.reason)}
    return [each for each in leads if not (is_shared(each.reason) and each.turn in with_more)]


def _with_shares(reasons: list[Reason]) -> list[Reason]:
    """Points that several reasons earned together are not credited to any one of them."""
    earners = Counter(points for reason in reasons for points in reason.points)
    if not earners:
        return reasons
    marked = {each: each._replace(is_shared=each.is_shared or count > 1) for each, count in earners.items()}
    return [reason._replace(points=tuple(map(marked.__getitem__, reason.points))) for reason in reasons]


def _gathers_nothing(method: Method, basis: Basis) -> bool:
    conditions = (
        each for ground in basis.grounds if ground.rule and not ground.rule.row for each in ground.conditions
    )
    pending: list[Formula] = [*filter(None, [method.variable.formula]), *conditions]
    while pending:
        parts = parts_of(formula := pending.pop())
        if isinstance(formula, AtLeast | Call | Count) and not parts:
            return True
        pending += parts
    return False


class Reasons:
    """Works each belief's reasons out once, however many results rest on it."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._found: dict[Aim, Support] = {}

    def of(self, aim: Aim) -> Support:
        """From the bottom up, with no recursion, so that a chain can be of any length."""
        pending, begun = [aim], dict[Aim, tuple[Basis, list[_Lead]]]()
        while pending:
            if (top := pending[-1]) in self._found:
                pending.pop()
            elif top in begun:
                self._found[top] = self._gathered(top, *begun[top])
            else:
                basis = self._basis(top)
                begun[top] = basis, (leads := list(self._leads(top, basis.grounds)))
                unseen = (each.reason.aim for each in leads if self._is_unseen(top, each))
                pending += [each for each in unseen if each not in begun]
        return self._found[aim]

    def _basis(self, aim: Aim) -> Basis:
        """No formula reads a count of instances, so where there are none it is added here."""
        if not is_worked_out(self.case, aim.key):
            return Basis()
        basis, method = basis_of(self.case, aim), self.case.method(aim.key)
        empty = empty_counts(self.case, method.variable)
        if not (empty and _gathers_nothing(method, basis)):
            return basis
        return basis._replace(grounds=[*basis.grounds, Ground(1.0, keys=empty)])

    def behind(self, aim: Aim, grounds: Sequence[Ground]) -> Support:
        """For other grounds than the aim's own, such as what stopped its rules."""
        leads = list(self._leads(aim, grounds))
        for lead in leads:
            if self._is_unseen(aim, lead):
                self.of(lead.reason.aim)
        return self._gathered(aim, Basis(grounds), leads)

    def _leads(self, above: Aim, grounds: Sequence[Ground]) -> Iterator[_Lead]:
        case, heaviest = self.case, max((abs(each.weight) for each in grounds), default=0.0)
        subject = case.method(above.key).variable.name
        for turn, ground in enumerate(each for each in grounds if each.weight):
            share = 1.0 if abs(ground.weight) == heaviest else abs(ground.weight) / heaviest
            weight = share if ground.weight > 0 else -share
            points = (Points(subject, turn, ground.points),) if ground.points else ()
            for atom in atoms_of(case, ground):
                if isinstance(atom, Is):
                    aims = [aim_at(case, key_of(case.model, atom), atom.value, atom.negated)]
                else:
                    aims = [aim_at(case, key) for key in keys_in(case.model, atom)]
                yield from (_Lead(Reason(each, weight, (atom,), points), turn) for each in aims)
            for key in ground.keys:
                yield _Lead(
                    Reason(aim_at(case, key), weight, (), points, ground.sign), turn, not ground.keys[1:]
                )

    def _is_unseen(self, above: Aim, lead: _Lead) -> bool:
        """Whether a reader would learn nothing from a step, and is better told what it rests on."""
        case, (aim, _, atoms, *_) = self.case, lead.reason
        variable, subject = case.method(aim.key).variable, case.method(above.key).variable
        if not is_worked_out(case, aim.key) or any(
            isinstance(each, Known) and each.negated for each in atoms
        ):
            return False
        if variable.name == subject.name:
            return aim.key != above.key and aim[1:] == above[1:]
        if not variable.type.is_quantity:
            return not variable.label and case.belief(aim.key).origin != ASSUMED
        if self._is_passed_on(above, lead) and case.belief(aim.key).origin != ASSUMED:
            return True
        # What raises a score or a chance may speak either way above it.
        if variable.label or variable.combination.adds or isinstance(variable.formula, Measure):
            return False
        is_held_to_a_limit = any(isinstance(each, Compare | Fuzzy) for each in atoms)
        return variable.anonymous or bool(subject.label) or not is_held_to_a_limit

    def _is_passed_on(self, above: Aim, lead: _Lead) -> bool:
        """Whether an amount is the very one that is being accounted for."""
        keys = lead.reason.aim.key, above.key
        own, other = (self.case.method(key).variable.type for key in keys)
        if not (lead.is_sole_input and own is other and own.is_quantity):
            return False
        return bool(self.case.belief(keys[0]).value == self.case.belief(keys[1]).value)

    def _gathered(self, aim: Aim, basis: Basis, leads: Sequence[_Lead]) -> Support:
        grounds = sorted(basis.grounds, key=lambda each: -abs(each.weight))
        rules: list[tuple[Rule | Variable, bool]] = [(self.case.method(aim.key).variable, True)]
        rules += [(each.rule, each.weight > 0) for each in grounds if each.rule and each.weight]
        quoted = [(rule, is_for) for rule, is_for in rules if rule.because or rule.source]
        reasons: list[Reason] = []
        for lead in _set_apart(leads):
            reason = lead.reason
            below = self._found.get(reason.aim) if self._is_unseen(aim, lead) else None
            if below is None or self._is_too_much(reason, below):
                reasons.append(reason)
                continue
            is_whole = self._is_passed_on(aim, lead) and reason.sign >= 0
            reasons += [
                each._replace(
                    weight=each.weight * reason.weight,
                    points=reason.points or (each.points if is_whole else ()),
                    sign=each.sign * (reason.sign or is_whole),
                )
                for each in below.reasons
            ]
            quoted += [(rule, is_for == (reason.weight > 0)) for rule, is_for in below.quoted]
        distinct = {(rule.because, rule.source, is_for): (rule, is_for) for rule, is_for in quoted}
        reasons = _with_shares(self._merged(reasons))
        return Support(reasons, list(distinct.values()), basis.remarks, basis.prior)

    def _is_too_much(self, reason: Reason, below: Support) -> bool:
        is_named = not self.case.method(reason.aim.key).variable.anonymous
        return is_named and len(below.reasons) + len(below.quoted) > _MOST_PASSED_UP

    def _merged(self, reasons: list[Reason]) -> list[Reason]:
        """One for each variable on each side. What an `any of` includes is one, and what it lacks another."""
        merged: dict[Hashable, Reason] = {}
        for reason in sorted(reasons, key=lambda each: -abs(each.weight)):
            method = self.case.method(reason.aim.key)
            is_apart = method.variable.type.values_stand_alone
            value = reason.aim.value if is_apart and is_worked_out(self.case, method.key) else ""
            identity = method.variable.name, reason.weight > 0, is_apart and reason.aim.negated, value
            if first := merged.get(identity):
                reason = first._replace(
                    atoms=tuple(dict.fromkeys(first.atoms + reason.atoms)),
                    points=tuple(dict.fromkeys(first.points + reason.points)),
                    sign=first.sign if first.sign == reason.sign else 0,
                )
            merged[identity] = reason
        return list(merged.values())
