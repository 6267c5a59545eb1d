"""A quick consultation: it asks the most useful question, and stops once the leading values are settled.

Each live rule is a guess at the case: "this is the one that will fire". All values start as equally likely,
and a value's rules share its chance. A met condition raises a guess by how unlikely that was to happen by
luck, as Bayes' rule has it. The weights then flow down through the rules to the answers that they wait for.

A question's score is the chance that the right guess needs it. Such a question is seldom wasted, and any
answer to it rules out the guesses that expect another. Adding its entropy saves no further questions.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from abduce.engine.asking.belief_bounds import ASK, BeliefBounds
from abduce.engine.asking.chainer import Link, open_questions
from abduce.engine.inquiry import Inquiry
from abduce.engine.intervals import Subgoal
from abduce.engine.lets import Calculation, Counting, Measuring, NamedCondition
from abduce.engine.method import Method, RuleMethod
from abduce.maths.operations import DEGREE_TOLERANCE, INF
from abduce.model.beliefs import Degrees
from abduce.model.formulas import AtLeast, Atom, Condition, Formula, Is, fold_condition
from abduce.model.keys import keys_in


def best_question(inquiry: Inquiry, bounds: BeliefBounds) -> list[Link]:
    """The chain from the first unsettled goal to its most useful question. It is empty if there is none."""
    for goal in inquiry.wanted(bounds):
        if goal in bounds.open:
            values = values_in_doubt(bounds, goal)
            if values != set() and (chain := _chain_to_best(bounds, goal, values)):
                return chain
    return []


def _chain_to_best(bounds: BeliefBounds, goal: str, values: set[str] | None) -> list[Link]:
    """Usefulness is only an estimate, so the chainer has the last word on what may be asked."""
    scores = usefulness(bounds, goal, values)
    top, best_score = max(scores.values(), default=0.0), -1.0
    best: list[Link] = []
    for chain in open_questions(bounds, [goal]):
        score = scores.get(chain[-1].method.variable.name, 0.0)
        if score > best_score and (not best or _is_due(bounds, chain[-1])):
            best, best_score = list(chain), score
            if score == top:
                break
    return best


def _is_due(bounds: BeliefBounds, link: Link) -> bool:
    """The question of an `infer` variable waits for its rules, and any question for what it shows."""
    method = link.method
    if any(name in bounds.open for name in method.variable.shown_in_question):
        return False
    return method.variable.asked_first or next(open_questions(bounds, [method.key]))[-1].method is method


def values_in_doubt(bounds: BeliefBounds, goal: str) -> set[str] | None:
    """The values whose rules could still change an open goal's leading value, or None if any could."""
    variable, now = bounds.model.variables[goal], bounds.case.belief(goal)
    if not isinstance(now, Degrees):
        return None
    if bounds.program.methods[goal].keeps_its_lead(bounds):
        return set()
    low, high = bounds.low[goal], bounds.high[goal]
    gate = bounds.model.threshold + DEGREE_TOLERANCE
    if variable.type.is_condition:
        is_yes = low.pro[0] > max(gate, high.con[0])
        is_no = low.con[0] > max(gate, high.pro[0] + DEGREE_TOLERANCE)
        is_unknown = max(high.pro[0], high.con[0]) <= gate and not now.probable
        return set() if is_yes or is_no or is_unknown else None
    if variable.type.values_stand_alone:
        doubted = _doubted_members(low, high, gate)
    else:
        doubted = _contenders(low, high, -INF if now.probable else gate)
    if doubted and low.weights is None:
        return None
    return {variable.values[index] for index in doubted}


def _ranks(low: Degrees, high: Degrees) -> tuple[Sequence[float], Sequence[float]]:
    """The span of what each value is ranked by. A contradiction weighs NaN, and could turn into anything."""
    if low.weights is None or high.weights is None:
        return low.pro, high.pro
    return (
        [-INF if math.isnan(weight) else weight for weight in low.weights],
        [INF if math.isnan(weight) else weight for weight in high.weights],
    )


def _stays_ahead(first: int, second: int, least: Sequence[float], most: Sequence[float]) -> bool:
    """A tie goes to the value declared first."""
    return least[first] >= most[second] if first < second else least[first] > most[second] + DEGREE_TOLERANCE


def _contenders(low: Degrees, high: Degrees, gate: float) -> list[int]:
    """The values of a `one of` that could lead, unless one of them is sure to."""
    least, most = _ranks(low, high)
    front = max(range(len(least)), key=least.__getitem__)
    # A rival that could become certain too would leave the variable unknown.
    possible = [index for index, degree in enumerate(high.pro) if degree > gate or most[index] == INF]
    if low.pro[front] <= gate:
        return possible
    rivals = [index for index in possible if index != front and not _stays_ahead(front, index, least, most)]
    return [front, *rivals] if rivals else []


def _doubted_members(low: Degrees, high: Degrees, gate: float) -> list[int]:
    """The values of an `any of` that could still enter its list, leave it, or move in it."""
    least, most = _ranks(low, high)
    everything = range(len(least))
    members = sorted((index for index in everything if low.pro[index] > gate), key=lambda at: -least[at])
    if doubted := [index for index in everything if low.pro[index] <= gate < high.pro[index]]:
        return doubted
    if not members:
        # The list is empty, rather than unknown, if all the values fail.
        return [] if min(high.con) <= gate else [index for index in everything if low.con[index] <= gate]
    return [index for pair in pairwise(members) if not _stays_ahead(*pair, least, most) for index in pair]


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
