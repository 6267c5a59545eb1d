"""Rules for one variable that repeat, contradict, contain or hide each other."""

from collections.abc import Iterator
from typing import Any

from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, cite, finding, this
from abduce.authoring.lint.premises import Conjunction, Logic, Premise
from abduce.authoring.lint.survey import Clause, Survey, is_fuzzy
from abduce.maths.arithmetic import equal
from abduce.maths.operations import FLOATS
from abduce.model.formulas import Fuzzy, Is, Number
from abduce.model.ranges import holes
from abduce.model.rules import Conclusion
from abduce.model.variables import Variable
from abduce.wording.names import listing

# How many comparisons a variable's rules may take, so that the time grows no faster than they do.
_FREE_STEPS, _STEPS_EACH = 20_000, 20


def check_pairs(survey: Survey, examples: Examples) -> Iterator[Finding]:
    for variable, clauses in survey.concluded():
        if len(clauses) > 1:
            yield from _Rivals(survey.logic, examples, variable, clauses).findings()


def contradict(variable: Variable, first: Conclusion, second: Conclusion) -> bool:
    """Whether the variable is left without a value if both rules fire."""
    if variable.type.is_quantity:
        return not variable.by and _differ(first, second)
    if variable.combination.is_ordered or abs(first.cf * second.cf) < 1:
        return False
    if first.cf != second.cf:
        return first.values == second.values
    return variable.type.values_are_rivals and first.cf > 0 and set(first.values).isdisjoint(second.values)


def _differ(first: Conclusion, second: Conclusion) -> bool:
    a, b = first.expression, second.expression
    return isinstance(a, Number) and isinstance(b, Number) and not equal(FLOATS, a.value, b.value)


def spell_conclusion(logic: Logic, then: Conclusion) -> str:
    if isinstance(then.expression, Number):
        return f"`{then.variable} = {logic.write(then.expression, then.expression.value)}`"
    if then.expression or len(then.values) > 1:
        return f"`{logic.english.conclusion(then)}`"
    if logic.model.variables[then.variable].type.is_quantity:
        return logic.spell(Fuzzy(then.variable, then.values[0], then.hedges, then.negated))
    return logic.spell(Is(then.variable, then.values[0], negated=then.cf < 0))


def _claim(then: Conclusion) -> tuple[object, ...]:
    """What a conclusion says, whatever its strength."""
    return frozenset(then.values), then.expression, then.hedges, then.negated, then.cf < 0


class _Rivals:
    def __init__(self, logic: Logic, examples: Examples, variable: Variable, clauses: list[Clause]) -> None:
        self.logic, self.examples, self.variable, self.clauses = logic, examples, variable, clauses
        # The overlaps of a large table are found by a faster check.
        self.steps_left = _FREE_STEPS + _STEPS_EACH * sum(not clause.rule.row for clause in clauses)
        # A trie of the ways, by their sorted features. The ways that end at a node are under None.
        self.trie: dict[int | None, Any] = {}

    def findings(self) -> Iterator[Finding]:
        distinct: list[Clause] = []
        said: dict[tuple[Premise, tuple[object, ...]], Clause] = {}
        for clause in self.clauses:
            first = said.setdefault((clause.premise, _claim(clause.then)), clause)
            if first is clause:
                distinct.append(clause)
            else:
                yield self._duplicate(clause, first)
        if self.variable.combination.is_ordered:
            for clause in distinct:
                yield from self._hidden(clause)
                self._index(clause)
        elif not (self.variable.combination.adds or self.variable.combination.has_prior):
            for clause in distinct:
                self._index(clause)
            for clause in distinct:
                yield from self._nested(clause)

    def _features(self, way: Conjunction) -> list[int]:
        """Bands on one subject count as the same feature. It is odd, where a literal's is even."""
        bands, topics = self.logic.bands, self.logic.topics
        return sorted([2 * topics[literal] + 1 if literal in bands else 2 * literal for literal in way])

    def _index(self, clause: Clause) -> None:
        for way in clause.premise:
            node = self.trie
            for feature in self._features(way):
                node = node.setdefault(feature, {})
            node.setdefault(None, []).append((way, clause))

    def _candidates(self, way: Conjunction) -> list[tuple[Conjunction, Clause]]:
        """The indexed ways that speak of nothing that this one does not."""
        nodes = [self.trie]
        for feature in self._features(way) if self.steps_left > 0 else ():
            nodes += [node[feature] for node in nodes if feature in node]
        found = [entry for node in nodes for entry in node.get(None, ())]
        self.steps_left -= len(nodes) + len(found)
        return found

    def _duplicate(self, clause: Clause, first: Clause) -> Finding:
        rule, variable, claim = clause.rule, self.variable, spell_conclusion(self.logic, clause.then)
        reason = f"{this(rule)} repeats {cite(first.rule, rule.place)}: "
        reason += f"both conclude {claim} from the same premise"
        if rule is first.rule:
            reason = f"{this(rule)} concludes {claim} twice"
        fix = "Remove one of them."
        if variable.combination.adds:
            fix = f"The points are added twice. {fix}"
        elif not variable.type.is_quantity and not variable.combination.is_ordered:
            fix = f"The same evidence counts twice, which inflates the certainty. {fix}"
        example = self.examples.showing(variable, clause.premise, [rule, first.rule])
        return finding("duplicate", rule.place, reason, fix, example)

    def _hidden(self, clause: Clause) -> Iterator[Finding]:
        hiders: dict[int, Clause] = {}
        for way in clause.premise:
            if not (covering := self._covering(way)):
                return
            hiders |= {each.position: each for each in covering}
        rule, name = clause.rule, self.variable.name
        earlier = [cite(hiders[position].rule, rule.place) for position in sorted(hiders)]
        reason = f"{this(rule)} never decides `{name}`: "
        reason += f"whenever it is true, {listing(earlier, 'or', 4)} comes first"
        fix = f"`{name}` is found `by first`, so put the narrower rule before the wider one."
        example = self.examples.showing(self.variable, clause.premise, [rule])
        yield finding("hidden", rule.place, reason, fix, example)

    def _covering(self, way: Conjunction) -> list[Clause]:
        """One indexed clause that is true whenever the way is, or several whose bands add up to the way's."""
        logic, candidates = self.logic, self._candidates(way)
        if alone := [clause for wide, clause in candidates if logic.implies(way, wide)]:
            return [min(alone, key=lambda clause: clause.position)]
        for band, _ in logic.split(way):
            pieces = {
                piece: clause
                for wide, clause in candidates
                for other, rest in logic.split(wide)
                if other.subject == band.subject
                and not (piece := other.span & band.span).is_empty
                and logic.implies(way, rest)
            }
            ends = pieces and (min(piece.low for piece in pieces), max(piece.high for piece in pieces))
            if ends == band.span and not any(holes(pieces, logic.domains.of(band.subject).whole)):
                return list(pieces.values())
        return []

    def _nested(self, clause: Clause) -> Iterator[Finding]:
        """Compares a clause with those that fire whenever it does."""
        implied = [
            {id(other): other for wide, other in self._candidates(way) if self.logic.implies(way, wide)}
            for way in clause.premise
        ]
        wider = [
            other
            for key, other in implied[0].items()
            if other is not clause and all(key in others for others in implied)
        ]
        wider.sort(key=lambda other: other.position)
        if rival := next((other for other in wider if self._conflicts(clause, other)), None):
            yield self._conflict(clause, rival)
        elif not is_fuzzy(self.variable):
            agreeing = [other for other in wider if _claim(other.then) == _claim(clause.then)]
            yield from (self._subsumed(clause, other) for other in agreeing[:1])

    def _conflicts(self, clause: Clause, wider: Clause) -> bool:
        """A doubtful rule may well have an exception. Only with the same premise is that a conflict."""
        first, second = wider.then, clause.then
        if clause.premise != wider.premise:
            return contradict(self.variable, first, second)
        if wider.position > clause.position:
            return False
        if is_fuzzy(self.variable):
            apart = _differ(first, second) or (first.values != second.values) != (
                first.negated or second.negated
            )
            return apart and first.cf == second.cf == 1 and clause.rule is not wider.rule
        is_denied = first.values == second.values and first.cf * second.cf < 0
        return is_denied or contradict(self.variable, first, second)

    def _conflict(self, clause: Clause, wider: Clause) -> Finding:
        rule, other = clause.rule, cite(wider.rule, clause.rule.place)
        ours, theirs = (spell_conclusion(self.logic, each.then) for each in (clause, wider))
        reason = f"{this(rule)} concludes {ours}, but {other} concludes {theirs}"
        if clause.premise == wider.premise:
            reason, fix = (
                f"{reason} from the same premise",
                "Correct one of the premises, or keep only one rule.",
            )
        else:
            reason += " whenever this one fires"
            fix = f"If this is an exception, say so with `unless` in {wider.rule.title}."
            if wider.rule.row:
                fix = f"If this is an exception, put it first, and find `{self.variable.name}` `by first`."
        example = self.examples.showing(self.variable, clause.premise, [rule, wider.rule])
        return finding("conflict", rule.place, reason, fix, example)

    def _subsumed(self, clause: Clause, wider: Clause) -> Finding:
        rule, claim = clause.rule, spell_conclusion(self.logic, clause.then)
        reason = f"whenever {this(rule)} fires, {cite(wider.rule, rule.place)} concludes {claim} too"
        fix = "Their certainties combine, so this rule's cf should be only what its further conditions add."
        if abs(wider.then.cf) == 1 or self.variable.type.is_quantity:
            fix = "The wider rule may be enough."
        example = self.examples.showing(self.variable, clause.premise, [rule, wider.rule])
        return finding("subsumed", rule.place, reason, fix, example)
