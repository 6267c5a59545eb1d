"""Follows a belief down to the answers that decided it, the weightiest first."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

from abduce.engine.case import Case
from abduce.engine.method import Asked, Method, RuleMethod
from abduce.engine.results import leading
from abduce.explain.basis import Basis, Ground, failures
from abduce.explain.chances import as_chance
from abduce.explain.explainers import explainer_of
from abduce.explain.plain import PlainPhrases
from abduce.explain.statements import is_sourced, statement_of, sureness
from abduce.model.beliefs import ASSUMED
from abduce.model.formulas import (
    YES,
    AtLeast,
    Atom,
    Compare,
    Fuzzy,
    Holds,
    Is,
    Known,
    Measure,
    Number,
    Settled,
    TextMatch,
    has_call,
)
from abduce.model.keys import key_of, keys_in
from abduce.model.rules import Rule
from abduce.model.types.number import NUMBER

_FULL_PLACES = 6
# A figure is a number that was worked out, and that the subject reads directly. A finding is such a value.
Kind: TypeAlias = Literal["answer", "default", "unknown", "figure", "finding"]


class Aim(NamedTuple):
    """What is to be accounted for: a value or its denial, or with no value, whatever the belief came to."""

    key: str
    value: str = ""
    negated: bool = False


def aim_at(case: Case, key: str, value: str = "", negated: bool = False) -> Aim:
    """Without a value, it is the result."""
    method = case.method(key)
    variable = method.variable
    if not (variable.type.is_condition or variable.type.ranks_values):
        return Aim(key)
    if value or method.value:
        return Aim(key, value or method.value, negated)
    found = variable.type.leading(variable, case.belief(key), case.model.threshold)[0]
    if variable.type.is_condition:
        return Aim(key, YES, found is False)
    return Aim(key, str(found[0] if isinstance(found, list) else found)) if found else Aim(key)


def basis_of(case: Case, aim: Aim) -> Basis:
    """With weights that are above 0 for the aim."""
    method = case.method(aim.key)
    basis = explainer_of(method).basis(case, method, aim.value)
    if basis.is_calculated:
        return basis
    grounds = [each._replace(weight=-each.weight) for each in basis.grounds] if aim.negated else basis.grounds
    if not any(each.weight > 0 for each in grounds):
        grounds = [*grounds, *_indirect(case, method, aim)]
    return basis._replace(grounds=grounds)


def _indirect(case: Case, method: Method, aim: Aim) -> list[Ground]:
    """What no rule speaks for can rest on a rival, or on the failure of the rules against it."""
    variable = method.variable
    if aim.negated and variable.type.values_are_rivals and aim_at(case, aim.key).value not in ("", aim.value):
        return [Ground(1.0, keys=[aim.key])]
    if not isinstance(method, RuleMethod):
        return []
    if aim.negated:
        return failures(case, case.trials(method, aim.value))
    is_by_default = case.belief(aim.key).origin == ASSUMED
    return failures(case, case.trials(method)) if is_by_default or not aim.value else []


@dataclass(slots=True)
class Fact:
    """Something at the bottom of an account."""

    kind: Kind
    name: str
    # What the rules asked of it.
    atoms: list[Atom] = field(default_factory=list)
    effect: str = ""
    words: str = ""


class _Lead(NamedTuple):
    """Something that is still to be followed."""

    # Negative, so that a heap gives the weightiest first.
    priority: float
    turn: int
    depth: int
    ground: Ground


class Trace:
    """Visits each belief once, so that an answer which speaks for a result is not also held against it."""

    def __init__(self, case: Case, instance: str = "") -> None:
        self.case = case
        self.phrases = PlainPhrases(case.model, instance)
        # Those that fired, in the order in which they were come to.
        self.rules: list[Rule] = []
        # What was worked out on the way, with how many steps down it lies.
        self.depths: dict[Aim, int] = {}
        self._facts: dict[Hashable, Fact] = {}
        self._leads: list[_Lead] = []
        self._contrary: list[_Lead] = []
        self._turns = count()

    def facts(self, grounds: Iterable[Ground]) -> Iterator[Fact]:
        """Those behind the grounds that have a weight above 0."""
        self._add(list(grounds), 1.0, 0)
        return self._follow()

    def contrary_facts(self) -> Iterator[Fact]:
        """Those that weighed against whatever `facts` went through."""
        self._leads, self._contrary = sorted(self._contrary), []
        return (fact for fact in self._follow() if fact.kind in ("answer", "default"))

    def _add(self, grounds: list[Ground], weight: float, depth: int) -> None:
        heaviest = max((abs(each.weight) for each in grounds), default=0.0)
        for ground in grounds:
            if ground.weight:
                share = 1.0 if abs(ground.weight) == heaviest else abs(ground.weight) / heaviest
                lead = _Lead(-weight * share, next(self._turns), depth, ground)
                heappush(self._leads if ground.weight > 0 else self._contrary, lead)

    def _follow(self) -> Iterator[Fact]:
        while self._leads:
            priority, _, depth, ground = heappop(self._leads)
            if ground.rule:
                self.rules.append(ground.rule)
            if ground.words:
                yield Fact("answer", "", effect=ground.effect, words=ground.words)
            found = [
                fact for aim, atom in self._aims(ground) for fact in self._visit(aim, atom, -priority, depth)
            ]
            if found:
                found[-1].effect = ground.effect
            yield from found

    def _aims(self, ground: Ground) -> Iterator[tuple[Aim, Atom | None]]:
        case = self.case
        for atom in atoms_of(case, ground):
            if isinstance(atom, Is):
                yield aim_at(case, key_of(case.model, atom), atom.value, atom.negated), atom
            else:
                yield from ((aim_at(case, key), atom) for key in keys_in(case.model, atom))
        yield from ((aim_at(case, key), None) for key in ground.keys)

    def _visit(self, aim: Aim, atom: Atom | None, weight: float, depth: int) -> Iterator[Fact]:
        case, method = self.case, self.case.method(aim.key)
        variable = method.variable
        if isinstance(atom, Known) and atom.negated:
            yield from self._note("unknown", method, atom)
        elif variable.is_today and depth and atom:
            # It is no answer of the person's, so deeper down it is named only as part of a figure.
            return
        elif case.is_answered(method):
            yield from self._note("answer", method, atom)
        elif isinstance(method, Asked):
            if case.belief(method.key).origin == ASSUMED:
                yield from self._note("default", method, atom)
        else:
            is_named = not variable.anonymous or isinstance(variable.formula, Measure)
            if depth == 0 and is_named and variable.type.is_quantity and (atom or case.is_known(aim.key)):
                yield from self._note("figure", method, atom)
            elif depth == 0 and is_named and isinstance(atom, Is):
                yield Fact("finding", variable.name, words=self.phrases.condition(atom))
            if aim not in self.depths:
                self.depths[aim] = depth
                self._add(list(basis_of(case, aim).grounds), weight, depth + is_named)

    def _note(self, kind: Kind, method: Method, atom: Atom | None) -> Iterator[Fact]:
        variable = method.variable
        # What an `any of` includes is one fact, and what it does not is another.
        identity = variable.name, variable.type.values_stand_alone and isinstance(atom, Is) and atom.negated
        is_new = identity not in self._facts
        fact = self._facts.setdefault(identity, Fact(kind, variable.name))
        fact.atoms += [atom] if atom else []
        if is_new:
            yield fact

    def clause(self, fact: Fact) -> str:
        case, phrases, name = self.case, self.phrases, fact.name
        if fact.words:
            return phrases.noted(fact.words, fact.effect)
        variable, notes = case.model.variables[name], []
        answer = variable.default if fact.kind == "default" else case.answers.get(name)
        claims = [atom for atom in fact.atoms if isinstance(atom, Is)]
        if variable.type.values_stand_alone and claims:
            values = list(dict.fromkeys(phrases.value(name, each.value) for each in claims))
            join = phrases.language.one_of if claims[0].negated else phrases.language.all_of
            words = phrases.has(name, join(values), claims[0].negated)
            notes.append(sureness(case, name, case.degree(claims[0])))
        elif matches := [phrases.condition(atom) for atom in fact.atoms if isinstance(atom, TextMatch)]:
            words = phrases.language.all_of(list(dict.fromkeys(matches)), 3)
        elif answer and answer.cfs and not variable.type.values_stand_alone:
            words = phrases.answer(variable, answer)
        elif chance := self._as_chance(fact):
            words = phrases.has(name, chance)
            notes.append(self._standing(fact))
        else:
            words, (found, cf) = statement_of(case, name, phrases), leading(case, name)
            if variable.type.is_quantity and not isinstance(found, str | None):
                notes += [self._standing(fact), sureness(case, name, cf)]
                words = self._unrounded(fact, found) or words
        if fact.kind == "default":
            notes.append(phrases.language.word("certainty", "assumed"))
        if is_sourced(case, name):
            notes.append(phrases.language.say("came from a source"))
        return phrases.noted(words, *notes, fact.effect)

    def _as_chance(self, fact: Fact) -> str:
        """A figure that is a probability, in everyday terms. It is never rounded onto a limit."""
        case, found = self.case, leading(self.case, fact.name)[0]
        if not (_is_probability(case, fact.name) and isinstance(found, float)):
            return ""
        gaps = [abs(limit - found) for limit in _limits(fact) if limit != found]
        is_near = min(gaps, default=1.0) <= (0.005 if found >= 0.1 else 0.0005)
        return as_chance(case.model.language, found, _FULL_PLACES if is_near else 2)

    def _unrounded(self, fact: Fact, found: object) -> str:
        """For a number that would be shown as the very limit that it passes."""
        phrases, name = self.phrases, fact.name
        if not isinstance(found, float):
            return ""
        shown = phrases.number(found, name)
        if not any(limit != found and phrases.number(limit, name) == shown for limit in _limits(fact)):
            return ""
        return phrases.has(name, phrases.amount(Number(found), name))

    def _standing(self, fact: Fact) -> str:
        """What made a number count: its term, or the limit on each side."""
        phrases, limits = self.phrases, dict[str, tuple[str, str]]()
        graded = [atom for atom in fact.atoms if isinstance(atom, Fuzzy)]
        if terms := list(
            dict.fromkeys(
                phrases.term(fact.name, each.term, each.hedges) for each in graded if not each.negated
            )
        ):
            partly = [phrases.language.word("hedge", "partly {term}", term=term) for term in terms]
            is_mostly_so = not terms[1:] and any(
                self.case.degree(each) >= 0.5 for each in graded if not each.negated
            )
            return terms[0] if is_mostly_so else phrases.language.all_of(partly)
        if graded:
            return NUMBER.bound(
                phrases.language, "!=", phrases.term(fact.name, graded[0].term, graded[0].hedges)
            )
        for atom in fact.atoms:
            if isinstance(atom, Compare):
                relation, subject, limit = phrases.sides(atom)
                is_plain = not has_call(atom) and subject == phrases.variables[fact.name].read()
                if is_plain and relation[0] in "<>":
                    other = atom.right if atom.left == subject else atom.left
                    if isinstance(other, Number) and _is_probability(self.case, fact.name):
                        limit = as_chance(phrases.language, other.value, _FULL_PLACES)
                    limits.setdefault(relation[0], (relation, limit))
        bounds = [limits[side] for side in "><" if side in limits]
        if [relation for relation, _ in bounds] == [">=", "<="]:
            return phrases.language.word("interval", "{low} to {high}", low=bounds[0][1], high=bounds[1][1])
        type_, language = phrases.variables[fact.name].type, phrases.language
        return language.all_of([type_.bound(language, *each) for each in bounds])

    def listed(self, facts: Iterable[Fact]) -> str:
        clauses = list(dict.fromkeys(map(self.clause, facts)))
        return self.phrases.language.all_of(clauses, len(clauses))


def _limits(fact: Fact) -> list[float]:
    """The constants that it was compared with."""
    sides = (side for atom in fact.atoms if isinstance(atom, Compare) for side in (atom.left, atom.right))
    return [side.value for side in sides if isinstance(side, Number)]


def _is_probability(case: Case, name: str) -> bool:
    variable = case.model.variables[name]
    measure = variable.formula
    if not isinstance(measure, Measure) or variable.decimals is not None:
        return False
    if measure.function == "certainty" and isinstance(measure.part, Is):
        return bool(getattr(case.belief(key_of(case.model, measure.part)), "probable", False))
    return measure.function == "probability"


def atoms_of(case: Case, ground: Ground) -> Iterator[Atom]:
    """The simple conditions that made a ground hold."""
    pending = list(reversed(ground.conditions))
    while pending:
        for atom in case.deciders(pending.pop()):
            if isinstance(atom, Settled) and not isinstance(atom.part, AtLeast):
                # What no rule can conclude is ruled out, though nothing speaks against it.
                yield from ([atom.part.negated_if(atom.negated)] if case.degree(atom) > 0 else [])
            elif isinstance(atom, Holds | Settled):
                pending.append(atom.part.negated_if(atom.negated))
            elif case.degree(atom) > 0:
                yield atom
