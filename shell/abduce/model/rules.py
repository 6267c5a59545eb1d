"""Rules and their conclusions."""

from dataclasses import field
from typing import NamedTuple, TypeAlias

from abduce.model.formulas import AtLeast, Condition, Expression, Stage, any_of, guard_of
from abduce.model.records import record
from abduce.model.source import Place
from abduce.wording.language import Message


@record
class Conclusion:
    variable: str
    # Signed. A fuzzy conclusion is denied by `negated` instead.
    cf: float
    # One value or term; several where rules conclude sets; none for an expression.
    values: tuple[str, ...] = ()
    expression: Expression | None = None
    hedges: tuple[str, ...] = ()
    negated: bool = False
    # UNREFINED if the rule reads what it concludes here; CONCLUDED if it reads other values of the `any of`.
    rereads: Stage = Stage.FINAL
    # The likelihood ratios for a premise that holds, and for one that fails.
    ratios: tuple[float, float] | None = None


class Row(NamedTuple):
    """Where a rule stands in a decision table."""

    # The name of its file, or else the variables that it decides.
    table: str
    # From 1. The header, empty rows and rows of dashes do not count.
    number: int
    is_in_file: bool = False
    # In a matrix of weights, where each cell is a rule: the header of the cell's column.
    column: str = ""

    @property
    def within_table(self) -> str:
        return f"row {self.number}, column {self.column}" if self.column else f"row {self.number}"

    @property
    def name(self) -> str:
        return f"{self.table} {self.within_table}"

    @property
    def title(self) -> Message:
        if self.is_in_file:
            row = Message("row {number} of {file}", number=self.number, file=self.table)
        else:
            row = Message("row {number} of the table for {table}", number=self.number, table=self.table)
        return Message("column {column} in {row}", row=row, column=self.column) if self.column else row


@record
class Rule:
    # A rule without a name is called by its place: "line 12".
    name: str
    place: Place
    condition: Condition
    unless: Condition | None
    assuming: Condition | None
    conclusions: tuple[Conclusion, ...]
    because: str = ""
    source: str = ""
    context: str = ""
    instance: str = ""
    # None for a rule that is written out.
    row: Row | None = None
    # Whether `unless` or `assuming` reads something that can be partly true and partly false.
    is_graded: bool = False
    # What `unless` and `assuming` come to.
    guard: Condition | None = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "guard", guard_of(self.unless, self.assuming, self.is_graded))

    @property
    def exception_standing(self) -> Condition:
        """Holds if the `unless` is established, and fails if it is ruled out."""
        assert self.unless and isinstance(self.guard, AtLeast)
        return self.guard.parts[1].negation

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """As they were written."""
        return tuple(filter(None, (self.condition, self.unless, self.assuming)))

    @property
    def exception(self) -> Condition | None:
        """The condition that stops the rule by holding."""
        parts = [*filter(None, (self.unless, self.assuming and self.assuming.negation))]
        return any_of(*parts) if parts[1:] else parts[0] if parts else None

    @property
    def names(self) -> tuple[str, ...]:
        """What it can be looked up by. A cell of a matrix also goes by its row."""
        row = self.row._replace(column="").name if self.row and self.row.column else ""
        return tuple(filter(None, (self.name, row)))

    @property
    def title(self) -> str:
        if self.row:
            return str(self.row.title)
        if self.name:
            return f"rule {self.name}"
        return f"the rule at line {self.place.line}"


Clause: TypeAlias = tuple[Rule, Conclusion]
