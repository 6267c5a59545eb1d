"""The defaults and the `assuming` clauses that results depend on, for one case or for columns.

A pass up from the answers finds the beliefs that would be in doubt without them. A pass down from the goals
keeps those through which that doubt could reach a result.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from abduce.engine.compiler import Compiler
from abduce.engine.horizon import loosened
from abduce.engine.intervals import Intervals, Span
from abduce.engine.method import Method, RuleMethod
from abduce.engine.program import Program
from abduce.maths.operations import Mask
from abduce.model.beliefs import ANSWERED, ASSUMED, Quantity, State
from abduce.model.formulas import AtLeast, Atom, Condition, Settled, leaves, ruled_out, settled
from abduce.model.keys import key_of, keys_in
from abduce.model.rules import Rule


class Assumption(NamedTuple):
    variable: str
    # The part of an `assuming` that is not established, or None for the variable's default.
    condition: Condition | None
    cases: Mask
    # Of the belief that makes it.
    key: str = ""


class Reliance(NamedTuple):
    assumptions: list[Assumption]
    # For each belief that does so in some case, the cases in which it rests on an assumption.
    doubts: Mapping[str, Mask]


class _Doubts(Intervals):
    def __init__(self, compiler: Compiler, state: State) -> None:
        super().__init__(compiler, state)
        self.doubts: dict[str, Mask] = {}

    def is_loose(self, key: str) -> Mask:
        return self.doubts.get(key, False)

    def atom_span(self, atom: Atom) -> Span:
        degree = self.compiler.kept(atom)(self.state)
        return loosened(self, atom, (degree, degree))


class AssumptionFinder:
    def __init__(self, program: Program, keys: tuple[str, ...]) -> None:
        self._compiler = compiler = program.compiler
        # Those that can rest on an assumption, each after what it reads.
        self._methods: dict[str, Method] = {}
        self._assuming: dict[int, Condition] = {}
        self._clearances = {}
        for method in map(program.methods.__getitem__, program.order(keys)):
            if isinstance(method, RuleMethod) and any(rule.assuming for rule, _ in method.clauses):
                self._clearances[method.key] = method.clearances(compiler)
                self._assuming |= {
                    id(rule): ruled_out(rule.assuming.negation, True)
                    if rule.is_graded
                    else settled(rule.assuming)
                    for rule, _ in method.clauses
                    if rule.assuming
                }
            is_source = method.key in self._clearances or _has_default(method)
            if is_source or not self._methods.keys().isdisjoint(method.reads):
                self._methods[method.key] = method
        read = [key for method in self._methods.values() for key in (method.key, *method.reads)]
        # The beliefs that `find` must be given. Nothing can be assumed if there are none.
        self.reads = tuple(program.order([*read, *keys_in(program.model, *self._assuming.values())]))

    def may_assume(self, state: State) -> Mask:
        """Outside these cases, `find` finds nothing."""
        defaults = (state[key].origin == ASSUMED for key, each in self._methods.items() if _has_default(each))
        return bool(self._clearances) or sum(defaults) > 0

    def find(self, state: State, results: Mapping[str, Mask]) -> Reliance:
        """`results` has the beliefs that count as results, each with the cases in which it does."""
        ops, view = self._compiler.ops, _Doubts(self._compiler, state)
        sources: dict[str, list[Assumption]] = {}
        links: dict[str, list[tuple[str, Mask]]] = {}
        for key, method in self._methods.items():
            is_worked_out = state[key].origin != ANSWERED
            if not ops.any(is_worked_out):
                continue
            view.spans.clear()
            is_touched = not view.doubts.keys().isdisjoint(method.reads)
            influences = method.influences(view) if is_touched else ()
            links[key] = [(influence.key, influence.cases & is_worked_out) for influence in influences]
            sources[key] = [
                each._replace(cases=each.cases & is_worked_out, key=key) for each in self._own(method, state)
            ]
            doubt = sum([cases for _, cases in links[key]] + [each.cases for each in sources[key]]) > 0
            if ops.any(doubt):
                view.doubts[key] = doubt
        bears: dict[str, Mask] = defaultdict(bool, results)
        found = []
        for key in reversed(view.doubts):
            if ops.any(bears[key]):
                for read, cases in links[key]:
                    bears[read] = bears[read] | (bears[key] & cases)
                found += [each._replace(cases=each.cases & bears[key]) for each in reversed(sources[key])]
        return Reliance([each for each in reversed(found) if ops.any(each.cases)], view.doubts)

    def _own(self, method: Method, state: State) -> Iterator[Assumption]:
        if _has_default(method):
            yield Assumption(method.variable.name, None, state[method.key].origin == ASSUMED)
        rule: Rule
        for rule, fires, guard in self._clearances.get(method.key, _no_rules)(state):
            if rule.assuming:
                yield from self._unestablished(self._assuming[id(rule)], state, fires & (guard > 0))

    def _unestablished(self, standing: Condition, state: State, cases: Mask) -> Iterator[Assumption]:
        ops, model = self._compiler.ops, self._compiler.model
        if not ops.any(cases := cases & (self._compiler.kept(standing)(state) <= 0)):
            return
        if isinstance(standing, AtLeast):
            for part in standing.parts:
                yield from self._unestablished(part, state, cases)
            return
        assert isinstance(standing, Settled)
        literal = standing.part.negated_if(standing.negated)
        if isinstance(literal, AtLeast):
            # The whole is named only where none of its parts is.
            cases = cases & (self._compiler.kept(settled(literal))(state) > 0)
        # Of the numbers in a comparison, only the unknown ones are to blame.
        beliefs = {leaf.variable: state[key_of(model, leaf)] for leaf in leaves(literal)}
        unknown = {
            name: isinstance(each, Quantity) and ops.isnan(each.value) for name, each in beliefs.items()
        }
        all_known = sum(unknown.values()) == 0
        yield from (Assumption(name, literal, cases & (unknown[name] | all_known)) for name in beliefs)


def assumption_finder(program: Program, keys: tuple[str, ...]) -> AssumptionFinder:
    finder: AssumptionFinder = program.derived(AssumptionFinder, keys)
    return finder


def _has_default(method: Method) -> bool:
    return bool(method.final and method.answerable and method.variable.default)


def _no_rules(_: State) -> list[tuple[Rule, Mask, float]]:
    return []
