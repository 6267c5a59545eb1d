"""The premises of fuzzy rules: joined by their output's operators, with a certainty beside each degree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import itemgetter
from typing import TypeAlias

from abduce.engine.compiler import Compiler, Degree
from abduce.maths.norms import DUALS, S_NORMS, T_NORMS
from abduce.maths.operations import Num, Operations
from abduce.model.beliefs import ANSWERED, State
from abduce.model.formulas import AtLeast, Atom, Condition, Fuzzy, Is
from abduce.model.model import Model

# From a number for each simple condition to the number for a whole premise.
Join: TypeAlias = Callable[[Sequence[Num]], Num]

USUAL_OPERATORS = {"and": "minimum", "or": "maximum", "implication": "minimum", "aggregation": "maximum"}


def norm_of(operators: Mapping[str, str], junction: AtLeast) -> str | None:
    """Under a `not` it is the dual, which makes the result 1 less the plain one. `at least` has none."""
    name = operators.get(junction.word) or USUAL_OPERATORS.get(junction.word)
    return DUALS[name] if name and junction.negated else name


class _Certainty(Compiler):
    """Degrees as they would be if every μ above 0 were 1."""

    def __init__(self, model: Model, ops: Operations, named: Mapping[str, Condition]) -> None:
        super().__init__(model, ops)
        self.named = named
        self._steps = [
            (name, negated, self.degree(formula.negated_if(negated)))
            for name, formula in named.items()
            for negated in (False, True)
        ]

    def atom(self, atom: Atom) -> Degree:
        if isinstance(atom, Is) and atom.variable in self.named:
            return itemgetter(f"{atom.variable}°{atom.negated}")
        return super().atom(atom)

    def fuzzy(self, condition: Fuzzy) -> Degree:
        degree, name = super().fuzzy(condition), condition.variable
        return lambda state: (degree(state) > 0.0) * state[name].cf

    def with_named(self, state: State, reads: Iterable[str]) -> State:
        """A state in which the named conditions can be read."""
        own = {key: state[key] for key in reads}
        for name, negated, degree in self._steps:
            given = (state[name].con if negated else state[name].pro)[0]
            own[f"{name}°{negated}"] = self.ops.where(state[name].origin == ANSWERED, given, degree(own))
        return own


class Premises:
    """A grid of rules repeats a few simple conditions, so each of those is worked out only once."""

    def __init__(self, compiler: Compiler, operators: Mapping[str, str], conditions: Sequence[Condition]):
        self._compiler = compiler
        self._operators = operators
        self._slots: dict[Condition, int] = {}
        self.joins = [self._join(condition) for condition in conditions]
        # The premises that are 0 whenever a simple condition is, by its slot. The rest are under None.
        self._gated: dict[int | None, list[tuple[int, Join]]] = defaultdict(list)
        for index, condition in enumerate(conditions):
            while (
                isinstance(condition, AtLeast)
                and condition.word == "and"
                and not condition.negated
                and condition.parts
            ):
                condition = condition.parts[0]
            self._gated[self._slots.get(condition)].append((index, self.joins[index]))

    def above_zero(self, degrees: list[Num], tally: list[Num]) -> Iterator[tuple[int, Num]]:
        """The premises that are above 0 in some case, each with its index. In a grid, few are.

        The loop over them may change only its `tally`: see `Operations.when`.
        """
        when = self._compiler.ops.when
        for slot, joins in self._gated.items():
            for _ in when(slot is None or degrees[slot] > 0.0, tally):
                for index, join in joins:
                    for _ in when((degree := join(degrees)) > 0.0, tally):
                        yield index, degree

    def _join(self, condition: Condition) -> Join:
        if not isinstance(condition, AtLeast) or not condition.parts:
            return itemgetter(self._slots.setdefault(condition, len(self._slots)))
        parts, name = list(map(self._join, condition.parts)), norm_of(self._operators, condition)
        if name in (None, "minimum", "maximum"):
            return self._compiler.junction(parts, condition.rank)  # type: ignore[arg-type,return-value]
        norm = {**T_NORMS, **S_NORMS}[name](self._compiler.ops)
        return lambda degrees: reduce(norm, [part(degrees) for part in parts])

    def degrees(self) -> Callable[[State], list[Num]]:
        """Of the simple conditions. The operators are for 0 to 1, so what is disbelieved counts as 0."""
        finders = [self._from_zero(self._compiler, slot) for slot in self._slots]
        return lambda state: [find(state) for find in finders]

    def certainties(
        self, named: Mapping[str, Condition], reads: Sequence[str]
    ) -> Callable[[State, list[Num]], list[Num]]:
        """From the degrees of the simple conditions to what they would be if every μ above 0 were 1."""
        certainty = _Certainty(self._compiler.model, self._compiler.ops, named)
        fuzzy, indirect = [], []
        for condition, slot in self._slots.items():
            if isinstance(condition, Fuzzy):
                fuzzy.append((slot, condition.variable))
            elif isinstance(condition, Is) and condition.variable in named:
                indirect.append((slot, self._from_zero(certainty, condition)))

        def find(state: State, degrees: list[Num]) -> list[Num]:
            found = degrees.copy()
            for slot, name in fuzzy:
                found[slot] = (degrees[slot] > 0.0) * state[name].cf
            if indirect:
                own = certainty.with_named(state, reads)
                for slot, degree in indirect:
                    found[slot] = degree(own)
            return found

        return find

    @staticmethod
    def _from_zero(compiler: Compiler, condition: Condition) -> Degree:
        degree, maximum = compiler.degree(condition), compiler.ops.maximum
        return degree if isinstance(condition, Fuzzy) else lambda state: maximum(0.0, degree(state))
