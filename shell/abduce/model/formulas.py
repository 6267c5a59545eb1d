"""Conditions and expressions as the model holds them. They name their variables, and have no places."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import field, replace
from enum import IntEnum
from itertools import chain
from typing import ClassVar, Self, TypeAlias, TypeVar, assert_never

from abduce.model.functions import DEFINITIONS, Function
from abduce.model.records import record
from abduce.model.types.base import ValueType
from abduce.model.types.number import NUMBER

YES = "yes"
# Those that need no calculus of their own.
MEASURES = ("certainty", "plausibility")
AMOUNT_AGGREGATES = ("sum", "min", "max")

T = TypeVar("T")


class Stage(IntEnum):
    """How much of a variable a condition sees."""

    FINAL = 0
    # One value of an `any of`, from its rules alone.
    CONCLUDED = 1
    # What the rules that do not read the variable concluded.
    UNREFINED = 2
    # The own belief of a variable with a table, and never its posterior.
    OWN = 3
    # How far the evidence has moved a variable from its prior, as a cf.
    CONFIRMED = 4


class _Node:
    """A part of a condition. There is no `not` node: De Morgan's laws carry a `not` down to the atoms."""

    __slots__ = ("_negation", "_settled")
    _negation: Self
    _settled: "Condition"
    negated: bool

    @property
    def negation(self) -> Self:
        """Its degree is this one's degree against. It is made once, so both can be known by identity."""
        try:
            return self._negation
        except AttributeError:
            other = self._negated()
            object.__setattr__(other, "_negation", self)
            object.__setattr__(self, "_negation", other)
            return other

    def _negated(self) -> Self:
        return replace(self, negated=not self.negated)  # type: ignore[type-var]

    def negated_if(self, is_denied: bool) -> Self:
        return self.negation if is_denied else self

    @property
    def affirmed(self) -> Self:
        """As it stands after its `not`, if it has one."""
        return self.negated_if(self.negated)


@record
class Is(_Node):
    variable: str
    value: str
    stage: Stage = Stage.FINAL
    negated: bool = False


@record
class Among(_Node):
    """`x is one of a, b` where that is no mere `or`: for probabilities and beliefs in sets."""

    variable: str
    values: tuple[str, ...]
    stage: Stage = Stage.FINAL
    negated: bool = False


@record
class Known(_Node):
    variable: str
    stage: Stage = Stage.FINAL
    negated: bool = False


@record
class Fuzzy(_Node):
    variable: str
    term: str
    hedges: tuple[str, ...] = ()
    negated: bool = False


@record
class SequenceIs(_Node):
    variable: str
    items: tuple[str, ...]
    negated: bool = False


@record
class TextMatch(_Node):
    # One of the `TEXT_TESTS`.
    relation: str
    subject: "Read"
    pattern: "Read | str"
    negated: bool = False


@record
class Compare(_Node):
    relation: str
    left: "Expression"
    right: "Expression"
    negated: bool = False


@record
class Holds(_Node):
    """1 if its part holds, and otherwise -1."""

    part: "Condition"
    negated: bool = False


@record
class Settled(_Node):
    """1 if its part is established, -1 if it is ruled out, and 0 until it is settled."""

    part: "Condition"
    negated: bool = False


@record
class AtLeast(_Node):
    """At least `rank` of the parts: its degree is the rank-th highest. `and` needs all, and `or` one."""

    # As it was written. A fuzzy `not (a and b)` takes the dual of the operator for `and`.
    word: str
    parts: tuple["Condition", ...]
    rank: int
    negated: bool = False

    def _negated(self) -> Self:
        parts = tuple(part.negation for part in self.parts)
        return type(self)(self.word, parts, len(parts) - self.rank + 1, not self.negated)

    @property
    def connective(self) -> str:
        """The word between its parts."""
        return {"and": "or", "or": "and"}.get(self.word, self.word) if self.negated else self.word


def all_of(*parts: "Condition") -> AtLeast:
    return AtLeast("and", parts, len(parts))


def any_of(*parts: "Condition") -> AtLeast:
    return AtLeast("or", parts, 1)


def fold_condition(
    condition: "Condition", atom: Callable[["Atom"], T], join: Callable[[AtLeast, list[T]], T]
) -> T:
    """Works out something for each atom, and joins the results upwards."""
    if isinstance(condition, AtLeast):
        return join(condition, [fold_condition(part, atom, join) for part in condition.parts])
    return atom(condition)


def atoms_in(condition: "Condition") -> list["Atom"]:
    return fold_condition(condition, lambda atom: [atom], lambda _, parts: list(chain(*parts)))


def with_atoms(condition: "Condition", change: Callable[["Atom"], "Condition"]) -> "Condition":
    return fold_condition(
        condition, change, lambda join, parts: AtLeast(join.word, tuple(parts), join.rank, join.negated)
    )


def settled(condition: "Condition") -> "Condition":
    """Holds if the condition is established, and fails if it is ruled out, by three-valued logic."""

    def standing(atom: Atom) -> Settled:
        # If lack of support for x stopped `unless not x then x`, it could never fire.
        reads_itself = isinstance(atom, Is | Among | Known) and atom.stage is Stage.UNREFINED
        return Settled(atom) if reads_itself else Settled(atom.affirmed, atom.negated)

    # It is made once, since compiled conditions are kept by identity.
    if not hasattr(condition, "_settled"):
        object.__setattr__(condition, "_settled", with_atoms(condition, standing))
    return condition._settled


def ruled_out(exception: "Condition", is_graded: bool) -> "Condition":
    """Holds if the exception is ruled out, and fails if it is established."""
    if not (is_graded and isinstance(exception, AtLeast)):
        return settled(exception).negation
    if exception.rank == len(exception.parts):
        return any_of(*(ruled_out(part, is_graded) for part in exception.parts))
    # Alternatives that are true by degrees can hold together, though none holds alone.
    return all_of(settled(exception).negation, Settled(exception, negated=True))


def guard_of(
    unless: "Condition | None", assuming: "Condition | None", is_graded: bool = False
) -> "Condition | None":
    """1 if a rule may go ahead, -1 if it is stopped, and 0 if it is undecided."""
    parts: list[Condition] = []
    if unless:
        parts += [Holds(unless, negated=True), ruled_out(unless, is_graded)]
    if assuming:
        parts.append(Holds(assuming.negation, negated=True))
    return all_of(*parts) if parts else None


# Each expression has a `type`, and a `unit` that is empty if it has none or has lost it.


@record
class Number:
    """A constant. A date is its day number."""

    value: float
    type: ValueType = NUMBER
    unit: ClassVar[str] = ""


@record
class Read:
    variable: str
    type: ValueType = field(compare=False)
    unit: str = field(default="", compare=False)


def _unit_of(parts: Iterable["Expression"]) -> str:
    """Of parts that share theirs. Among several, % counts, since it changes what `92%` means."""
    units = [part.unit for part in parts if part.unit]
    return "%" if "%" in units else "".join(units[:1])


@record
class Call:
    """One of the functions or operators in functions.py."""

    function: str
    operands: tuple["Expression", ...]
    type: ValueType = field(init=False, compare=False, repr=False)
    unit: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        definition, operands = DEFINITIONS[self.function], self.operands
        object.__setattr__(self, "type", definition.gives or (operands[0].type if operands else NUMBER))
        object.__setattr__(self, "unit", _unit_of(operands[definition.same_unit]))

    @property
    def definition(self) -> Function:
        return DEFINITIONS[self.function]

    @property
    def is_of_amounts(self) -> bool:
        """Otherwise its operands are texts, which have no value to fill in and no range."""
        return not self.operands or self.operands[0].type.is_quantity


@record
class Aggregate(_Node):
    """`some`, `every`, `count`, `sum`, `min` or `max` over instances. Instantiating a model expands it."""

    function: str
    context: str
    part: "Condition | Expression"
    negated: bool = False
    # `other` or `earlier`, if it is only over those instances that have the same parent as this one.
    among: str = ""

    @property
    def amount(self) -> "Expression":
        """What `sum`, `min` or `max` looks at. `count` adds up ones."""
        return self.part if self.function in AMOUNT_AGGREGATES else Number(1.0)  # type: ignore[return-value]

    @property
    def type(self) -> ValueType:
        return self.amount.type

    @property
    def unit(self) -> str:
        return self.amount.unit


# The next four stand only as the whole formula of a `let`. Wherever else one is written, the checker
# makes a variable for it, so that each has a method and an explanation of its own.


@record
class Conditional:
    condition: "Condition"
    then: "Expression"
    otherwise: "Expression"

    @property
    def type(self) -> ValueType:
        return self.then.type

    @property
    def unit(self) -> str:
        return _unit_of((self.then, self.otherwise))


@record
class Count:
    parts: tuple["Condition", ...]
    # The counts of instances that are unknown, each of which may add any number.
    uncounted: tuple[Read, ...] = ()
    # The context whose instances it counts, if it does.
    context: str = ""


@record
class Measure:
    """`certainty`, `plausibility`, `probability` or `confirmation` of a condition."""

    function: str
    part: "Condition"
    # What a probability supposes, besides the evidence.
    given: "Condition | None" = None


@record
class Reading:
    """`likelihood`, `log-likelihood`, `path`, `state` or `best` of Markov models."""

    function: str
    models: tuple[str, ...]
    sequences: tuple[Read, ...]
    steps: "Expression"


Leaf: TypeAlias = Is | Among | Known | Fuzzy | SequenceIs | Read
Atom: TypeAlias = Is | Among | Known | Fuzzy | SequenceIs | TextMatch | Compare | Aggregate | Holds | Settled
Condition: TypeAlias = Atom | AtLeast
Expression: TypeAlias = Number | Read | Call | Aggregate
Formula: TypeAlias = Condition | Expression | Conditional | Count | Measure | Reading


def parts_of(formula: Formula) -> tuple[Formula, ...]:
    match formula:
        case AtLeast():
            return formula.parts
        case Is() | Among() | Known() | Fuzzy() | SequenceIs() | Read() | Number():
            return ()
        case Measure():
            return (formula.part,) if formula.given is None else (formula.part, formula.given)
        case Aggregate() | Holds() | Settled():
            return (formula.part,)
        case Compare():
            return formula.left, formula.right
        case TextMatch(_, subject, pattern):
            return (subject,) if isinstance(pattern, str) else (subject, pattern)
        case Conditional():
            return formula.condition, formula.then, formula.otherwise
        case Call():
            return formula.operands
        case Count():
            return *formula.parts, *formula.uncounted
        case Reading():
            return *formula.sequences, formula.steps
    assert_never(formula)


def leaves(*formulas: Formula | None) -> Iterator[Leaf]:
    """Each place where the formulas read a variable, from left to right."""
    pending = list(reversed(formulas))
    while pending:
        formula = pending.pop()
        if isinstance(formula, Leaf):
            yield formula
        elif formula is not None:
            pending += reversed(parts_of(formula))


def has_call(formula: Formula) -> bool:
    return isinstance(formula, Call) or any(map(has_call, parts_of(formula)))


def is_count(formula: Formula) -> bool:
    return isinstance(formula, Count) or (isinstance(formula, Aggregate) and formula.function == "count")


def written_text(parts: Iterable[str | Read]) -> str:
    """With its `{name}`s, as the author wrote it."""
    return "".join(part if isinstance(part, str) else f"{{{part.variable}}}" for part in parts)
