"""The conditions, numbers and rules of one case, as they stand, and what became of each rule."""

from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from abduce.model.rules import Conclusion, Rule

if TYPE_CHECKING:
    pass


import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from abduce.engine.compiler import Compiler
from abduce.maths.certainty import holds
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import ANSWERED, Quantity, State
from abduce.model.domains import Answers
from abduce.model.formulas import (
    AtLeast,
    Atom,
    Call,
    Condition,
    Expression,
    Formula,
    Number,
    parts_of,
)
from abduce.model.keys import keys_in
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases


class Status(Enum):
    FIRED = "fired"
    # The premise has some support, but too little to fire the rule.
    WEAK = "weak"
    FAILED = "failed"
    UNDECIDED = "undecided"
    # Its premise would fire it, but its `unless` is not ruled out.
    HELD_BACK = "held back"
    BLOCKED = "blocked"
    # Under `by first`, an earlier rule has held or is undecided.
    SKIPPED = "skipped"

    @property
    def is_open(self) -> bool:
        return self in (Status.WEAK, Status.UNDECIDED, Status.HELD_BACK)

    @property
    def word(self) -> str:
        return "undecided" if self is Status.HELD_BACK else self.value


class RuleTrial(NamedTuple):
    """What became of one conclusion of one rule."""

    rule: Rule
    conclusion: Conclusion
    premise: float
    status: Status

    @property
    def contribution(self) -> float:
        return self.premise * self.conclusion.cf if self.status is Status.FIRED else 0.0


class Notice(NamedTuple):
    """What a reader of the results must be told besides."""

    # contradiction, tie, impossible, arithmetic or incomplete
    kind: str
    variable: str
    message: str


class Triable(Protocol):
    key: str

    def trials(self, case: "Evaluation") -> list[RuleTrial]: ...


class Evaluation(ABC):
    """All that a method may ask of a case. It knows beliefs, and not the methods that find them."""

    def __init__(self, compiler: Compiler, answers: Answers, state: State) -> None:
        self.compiler, self.model = compiler, compiler.model
        self.answers, self.state = answers, state
        self._trials: dict[str, dict[str, list[RuleTrial]]] = {}

    @abstractmethod
    def incomplete(self, variable: Variable, rule: Rule) -> Notice:
        """Says that a rule is held back, and what would settle it."""

    def belief(self, key: str) -> Any:
        return self.state[key]

    def degree(self, condition: Condition) -> float:
        return self.compiler.kept(condition)(self.state)  # type: ignore[no-any-return]

    def holds(self, condition: Condition) -> bool:
        return bool(holds(self.degree(condition), self.degree(condition.negation), self.model.threshold))

    def fails(self, condition: Condition) -> bool:
        return self.holds(condition.negation)

    def amount(self, expression: Expression) -> Quantity:
        return self.compiler.kept_amount(expression)(self.state)

    def trials(self, method: Triable, value: str = "") -> list[RuleTrial]:
        """What became of each of a method's rules, or of those about one value."""
        if method.key not in self._trials:
            by_value = defaultdict(list, {"": method.trials(self)})
            for trial in by_value[""]:
                for each in trial.conclusion.values:
                    by_value[each].append(trial)
            self._trials[method.key] = by_value
        return self._trials[method.key][value]

    def deciders(self, condition: Condition) -> Iterator[Atom]:
        """The atoms that give a condition its degree. Of equal ones, answers come first."""
        if not isinstance(condition, AtLeast):
            yield condition
            return
        parts = condition.parts
        ranked = sorted(
            range(len(parts)), key=lambda at: (-self.degree(parts[at]), self._is_derived(parts[at]))
        )
        for at in sorted(ranked[: condition.rank]):
            yield from self.deciders(parts[at])

    def _is_derived(self, condition: Condition) -> bool:
        return any(self.belief(key).origin != ANSWERED for key in keys_in(self.model, condition))

    def atoms(self, condition: Condition) -> Iterator[Atom]:
        """The atoms of a condition, but for those beside a part that settles it alone."""
        if not isinstance(condition, AtLeast):
            yield condition
        elif self.fails(condition):
            yield from self.deciders(condition.negation)
        elif self.degree(condition) >= 1 - DEGREE_TOLERANCE:
            yield from self.deciders(condition)
        else:
            for part in condition.parts:
                yield from self.atoms(part)

    def blocker(self, rule: Rule) -> Condition:
        """What stops a rule that is blocked: its `unless`, or the denial of its `assuming`."""
        if rule.assuming and self.fails(rule.assuming):
            return rule.assuming.negation
        assert rule.unless is not None
        return rule.unless

    def faults(self, variable: Variable, formulas: Iterable[Formula]) -> Iterator[Notice]:
        """Calculations that had all their numbers, and still gave none."""
        for formula in formulas:
            is_call = isinstance(formula, Call) and formula.is_of_amounts
            # A fault inside it would have left it unknown.
            if is_call and not math.isnan(self.amount(formula).value):  # type: ignore[arg-type]
                continue
            yield from self.faults(variable, parts_of(formula))
            if is_call and isinstance(formula, Call) and formula.function != "uncounted":
                numbers = [self.amount(operand).value for operand in formula.operands]
                if numbers and not any(map(math.isnan, numbers)):
                    phrases = Phrases(self.model, variable.instance)
                    yield Notice("arithmetic", variable.name, _fault(phrases, formula, numbers))


def _fault(phrases: Phrases, call: Call, numbers: list[float]) -> str:
    say, function = phrases.language.say, call.function
    constants = (Number(number, operand.type) for operand, number in zip(call.operands, numbers, strict=True))
    formula, worked = phrases.formula(call), phrases.formula(Call(function, tuple(constants)))
    if function == "/" and numbers[1] == 0:
        return say("{formula} divides by zero: it is {worked}", formula=formula, worked=worked)
    if function in ("+", "*", "/", "exp") or (function == "^" and numbers[0] > 0):
        return say("{formula} is too large: it is {worked}", formula=formula, worked=worked)
    return say("{formula} has no value: it is {worked}", formula=formula, worked=worked)
