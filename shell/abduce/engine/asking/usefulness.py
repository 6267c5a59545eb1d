"""How useful each open question is likely to be.

Each live rule is a guess at the case: "this is the one that will fire". All values start as equally likely,
and a value's rules share its chance. A met condition raises a guess by how unlikely that was to happen by
luck, as Bayes' rule has it. The weights then flow down through the rules to the answers that they wait for.

A question's score is the chance that the right guess needs it. Such a question is seldom wasted, and any
answer to it rules out the guesses that expect another. Adding its entropy saves no further questions.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from abduce.engine.asking.belief_bounds import ASK, BeliefBounds
from abduce.engine.intervals import Subgoal
from abduce.engine.lets import Calculation, Counting, Measuring, NamedCondition
from abduce.engine.method import Method, RuleMethod
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.formulas import AtLeast, Atom, Condition, Formula, Is, fold_condition
from abduce.model.keys import keys_in

# Keeps a long product of weights finite.
_HEAVIEST = 1e100

# What is waited for: a value, or "" for any, and whether it is to be denied.
_Wish: TypeAlias = tuple[str, bool]


class _Atom(NamedTuple):
    condition: Condition
    keys: list[str]


class _Group(NamedTuple):
    """At least `needed` of the parts."""

    needed: int
    parts: list[int]


class _Guess(NamedTuple):
    value: str
    cf: float
    premise: int
    # What its exception and its expression read.
    keys: list[str]


class _Outline:
    """A method's conditions in one list, each after its parts. Equal atoms are there once."""

    def __init__(self, method: Method) -> None:
        self.model = method.model
        self.nodes: list[_Atom | _Group] = []
        self._atoms: dict[Condition, int] = {}
        self.guesses = []
        if isinstance(method, NamedCondition):
            self.guesses = [
                _Guess("", 1, self._add(method.formula), []),
                _Guess("", -1, self._add(method.formula.negation), []),
            ]
        for rule, then in method.clauses if isinstance(method, RuleMethod) else ():
            value = then.values[0] if len(then.values) == 1 and method.values else ""
            others = self._keys(rule.guard, then.expression)
            self.guesses.append(_Guess(value, then.cf, self._add(rule.condition), others))
        sizes = Counter(guess.value for guess in self.guesses)
        self.priors = [abs(guess.cf) / sizes[guess.value] for guess in self.guesses]

    def _keys(self, *formulas: Formula | None) -> list[str]:
        return list(dict.fromkeys(keys_in(self.model, *formulas))) if any(formulas) else []

    def _add(self, condition: Condition) -> int:
        return fold_condition(condition, self._add_atom, self._add_group)

    def _add_group(self, join: AtLeast, parts: list[int]) -> int:
        self.nodes.append(_Group(join.rank, parts))
        return len(self.nodes) - 1

    def _add_atom(self, atom: Atom) -> int:
        at = self._atoms.setdefault(atom, len(self.nodes))
        if at == len(self.nodes):
            self.nodes.append(_Atom(atom, self._keys(atom)))
        return at


_outlines: WeakKeyDictionary[Method, _Outline] = WeakKeyDictionary()


def usefulness(bounds: BeliefBounds, goal: str, values: set[str] | None) -> dict[str, float]:
    """A score for each question that seems to bear on these values of a goal, or with None on any."""
    flow = _Flow(bounds)
    keys = [key for key in bounds.program.order([goal]) if key in bounds.open]
    for key in keys:
        flow.weigh(bounds.program.methods[key])
    flow.wishes[goal]["", False] = 1.0
    scores: dict[str, float] = {}
    for key in reversed(keys):
        method = bounds.program.methods[key]
        if wishes := flow.wishes.get(key):
            if flow.is_question(method):
                name = method.variable.name
                scores[name] = scores.get(name, 0.0) + sum(wishes.values())
            else:
                flow.pass_down(method, values if key == goal else None)
    return scores


class _Flow:
    def __init__(self, bounds: BeliefBounds) -> None:
        self.bounds = bounds
        # For each key, the share of the guesses that waits for each wish.
        self.wishes: dict[str, dict[_Wish, float]] = defaultdict(lambda: defaultdict(float))
        # For each key, the weight of each node of its outline, and the mean weight of each value's guesses.
        self._weights: dict[str, list[float]] = {}
        self._support: dict[tuple[str, str], float] = {}

    def is_question(self, method: Method) -> bool:
        variable = method.variable
        if not (variable.askable and method.answerable) or variable.name in self.bounds.answers:
            return False
        return variable.asked_first or next(self.bounds.find_out(Subgoal(method.key))) is ASK

    def weigh(self, method: Method) -> None:
        if not isinstance(method, RuleMethod | NamedCondition) or self.is_question(method):
            return
        if method not in _outlines:
            _outlines[method] = _Outline(method)
        outline, weights = _outlines[method], self._weights.setdefault(method.key, [])
        for node in outline.nodes:
            if isinstance(node, _Atom):
                weights.append(self._atom_weight(node))
                continue
            parts = [weights[part] for part in node.parts]
            if len(parts) - parts.count(0.0) < node.needed:
                weights.append(0.0)
            elif node.needed in (0, len(parts)):
                weights.append(min(math.prod(parts), _HEAVIEST))
            else:
                weights.append(sum(parts) / len(parts))
        by_value = defaultdict(list)
        for guess in outline.guesses:
            if guess.cf > 0:
                by_value[guess.value or "yes"].append(weights[guess.premise])
        for value, own in by_value.items():
            self._support[method.key, value] = sum(own) / len(own)

    def _atom_weight(self, atom: _Atom) -> float:
        bounds, (condition, keys) = self.bounds, atom
        negated = condition.negated
        least, most = bounds.span(condition)
        if most <= DEGREE_TOLERANCE:
            # Under `threshold off`, a premise that cannot be met still counts.
            return 1.0 * bounds.model.signed
        if not isinstance(condition, Is):
            return 2.0 if least > DEGREE_TOLERANCE else 1.0
        if least > DEGREE_TOLERANCE:
            variable = bounds.model.variables[condition.variable]
            count = max(2, len(variable.values)) if variable.type.values_are_rivals else 2
            return count / (count - 1) if negated else count
        return 1.0 if negated else self._support.get((keys[0], condition.value)) or 1.0

    def pass_down(self, method: Method, values: set[str] | None) -> None:
        total = sum(self.wishes[method.key].values())
        if isinstance(method, Calculation | Counting | Measuring):
            self._wish_for(method.reads, total)
        elif method.key in self._weights:
            self._pass_through(method, self._shares(method, values))
        elif (need := next(self.bounds.find_out(Subgoal(method.key)))) is not ASK:
            # A network knows best what to ask, and names that first.
            self._wish_for([need.key], total)

    def _shares(self, method: Method, values: set[str] | None) -> list[float]:
        """How much of what is wished of a method falls to each of its guesses."""
        outline, weights = _outlines[method], self._weights[method.key]
        guesses = outline.guesses
        own = [
            weights[guess.premise] * prior * (values is None or guess.value in values)
            for guess, prior in zip(guesses, outline.priors, strict=True)
        ]
        by_value = defaultdict(list)
        for index, guess in enumerate(guesses):
            if own[index]:
                by_value[guess.value].append(index)
        live = [index for indexes in by_value.values() for index in indexes]
        shares = [0.0] * len(guesses)
        for (value, negated), share in self.wishes[method.key].items():
            chosen = by_value.get(value) or live
            if value:
                chosen = [index for index in chosen if (guesses[index].cf < 0) == negated] or chosen
            whole = sum(own[index] for index in chosen)
            for index in chosen:
                shares[index] += share * own[index] / whole
        return shares

    def _pass_through(self, method: Method, shares: list[float]) -> None:
        outline, weights = _outlines[method], self._weights[method.key]
        flows = [0.0] * len(weights)
        for guess, share in zip(outline.guesses, shares, strict=True):
            flows[guess.premise] += share
            if share and guess.keys:
                self._wish_for(guess.keys, share)
        for at in reversed(range(len(flows))):
            node, share = outline.nodes[at], flows[at]
            if not share:
                continue
            if isinstance(node, _Atom):
                self._wish_for(
                    node.keys, share, (getattr(node.condition, "value", ""), node.condition.negated)
                )
            elif node.needed == len(node.parts):
                for part in node.parts:
                    flows[part] += share
            else:
                whole = sum(weights[part] for part in node.parts)
                for part in node.parts:
                    flows[part] += share * min(1.0, node.needed * weights[part] / whole)

    def _wish_for(self, keys: Iterable[str], share: float, wish: _Wish = ("", False)) -> None:
        for key in keys:
            if key in self.bounds.open:
                # Where paths part and meet again, one guess would be counted on each.
                self.wishes[key][wish] = min(1.0, self.wishes[key][wish] + share)
