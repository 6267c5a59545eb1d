"""The declared names while a file is checked, and the problems found on the way."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar

from lark import Token

from abduce.errors import Problem
from abduce.language.functions import Function
from abduce.language.syntax import Syntax, is_number, name_in, place_of, spelling_of
from abduce.language.tokens import MAX_PROBLEMS
from abduce.language.writing import write_value
from abduce.model.combinations import Combination
from abduce.model.distributions import Markov, ProbabilityTable
from abduce.model.formulas import YES, Formula, Is
from abduce.model.model import lineage
from abduce.model.source import Place, Source
from abduce.model.types.base import ValueType
from abduce.model.types.date import DATE
from abduce.model.types.yes_no import YES_NO
from abduce.model.variables import Variable
from abduce.wording.figures import parse_number
from abduce.wording.language import ENGLISH
from abduce.wording.names import fold, listing, matches, sentences, suggestion

P = ParamSpec("P")
T = TypeVar("T")


class Mistake(Exception):
    """Abandons the piece being checked. Its problem has been recorded."""


@dataclass(slots=True)
class Undeclared:
    """What the uses of an undeclared name say of the declaration that it needs."""

    name: str
    place: Place
    type: ValueType
    role: str = "ask"
    values: dict[str, None] = field(default_factory=dict)


class Scope:
    def __init__(self, source: Source) -> None:
        # The file of the statement being checked.
        self.source = source
        self.problems: list[Problem] = []
        # Variables and Markov models go by their folded names here.
        self.variables: dict[str, Variable] = {}
        self.markovs: dict[str, Markov] = {}
        self.tables: list[ProbabilityTable] = []
        # What the calculi offer.
        self.combinations: list[Combination] = []
        self.functions: dict[str, Function] = {}
        self.contexts: dict[str, str] = {}
        self.anonymous: dict[tuple[Formula, str], Variable] = {}
        self.concluded: set[str] = set()
        self.tabled: set[str] = set()
        self.old_names: set[str] = set()
        # Names whose declarations had mistakes, so that their uses do not add more.
        self.excused: set[str] = set()
        # Set if an included file is missing, which would explain any undeclared name.
        self.incomplete = False
        self.undeclared: dict[str, Undeclared] = {}
        self.language = ENGLISH
        # The `let`s whose formula has not been read yet. Only a loop reads one of them.
        self.untyped: set[str] = set()
        # Large files repeat the same few conditions, and can share them.
        self.plain_conditions: dict[str, Is] = {}
        self._numbers: dict[str, float] = {}
        self._unmistakable_values: dict[str, tuple[tuple[str, ...], set[str]]] = {}
        # The variables in %, and the positions of the percentages beside them: there `92%` is 92.
        self.in_percent: set[str] = set()
        self.points: set[tuple[str, int]] = set()
        # Those that are given a percentage as a fraction, and where any variable meets one in %.
        self.fractions: set[str] = set()
        self.beside_percent: list[tuple[str, Place]] = []

    def place(self, syntax: Syntax) -> Place:
        return syntax if isinstance(syntax, Place) else place_of(syntax, self.source)

    def position(self, token: Token) -> tuple[str, int]:
        return self.source.name, token.start_pos or 0

    def report(self, syntax: Syntax, message: str, hint: str = "") -> Mistake:
        """Records a problem. Raise the result if checking cannot go on."""
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(self.place(syntax).problem(message, hint))
        return Mistake()

    def suggest(self, spelling: str, names: Iterable[str]) -> str:
        return suggestion(spelling, names) if len(self.problems) < MAX_PROBLEMS else ""

    def attempt(self, check: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T | None:
        try:
            return check(*arguments, **options)
        except Mistake:
            return None

    def number(self, syntax: Syntax) -> float:
        # What a percentage means depends on where it stands.
        if not isinstance(syntax, Token) or syntax[-1] == "%":
            return self._number(syntax)
        if syntax not in self._numbers:
            self._numbers[syntax] = self._number(syntax)
        return self._numbers[syntax]

    def _number(self, syntax: Syntax) -> float:
        if not is_number(syntax):
            raise self.report(syntax, f"expected a number, not `{spelling_of(syntax)}`")
        if not isinstance(syntax, Token) and syntax.data == "fraction":
            numerator, _, denominator = syntax.children
            if not self.number(denominator):
                raise self.report(syntax, "this fraction divides by zero")
            return self.number(numerator) / self.number(denominator)
        digits = self.digits(syntax)
        number = parse_number(digits)
        if not number and digits.lower().partition("e")[0].strip("-.0%"):
            raise self.report(syntax, "this number is too small", "Numbers go down to about 1e-308.")
        if not math.isfinite(number):
            raise self.report(syntax, "this number is too large", "Numbers go up to about 1e308.")
        return number

    def digits(self, number: Syntax) -> str:
        """A number's spelling, with a percent sign only if that divides it by 100."""
        token = number if isinstance(number, Token) else number.children[-1]
        spelling = spelling_of(number)
        return spelling.removesuffix("%") if self.points and self.position(token) in self.points else spelling

    def cf(self, syntax: Syntax | None) -> float:
        cf = 1.0 if syntax is None else self.number(syntax)
        if abs(cf) > 1:
            percent = f"Write `cf {cf / 100:g}` or `cf {cf:g}%`." if abs(cf) <= 100 else ""
            raise self.report(syntax, f"a cf goes from -1 to 1, and this one is {cf:g}", percent)
        return cf

    def variable(
        self, reference: Syntax, type_: ValueType = YES_NO, value: str = "", role: str = ""
    ) -> Variable:
        """The variable meant. If there is none, the other arguments say what should be declared."""
        token = name_in(reference)
        if variable := self.variables.get(folded := fold(token)):
            if token is not reference and reference.data == "qualified":
                self._check_owners(variable, reference.children[1:])
            return variable
        if folded == "today" and (today := self.today(self.place(token))):
            return today
        if folded not in self.excused and not self.incomplete:
            use = self.undeclared.setdefault(folded, Undeclared(str(token), self.place(token), type_))
            use.role = role or use.role
            use.values |= {value: None} if value else {}
        raise Mistake

    def today(self, place: Place) -> Variable | None:
        """It is declared by its first use, unless the file has a `today` of its own."""
        if "today" not in self.variables and "today" not in self.excused:
            self.variables["today"] = Variable(
                "today",
                DATE,
                "today",
                place,
                label=self.language.say("today's date"),
                low=DATE.first,
                high=DATE.last,
                whole=True,
                language=self.language,
            )
        return self.variables.get("today")

    def _check_owners(self, variable: Variable, owners: list[Token]) -> None:
        """`of the patient` is only a manner of speaking, unless it names a context."""
        allowed = [fold(context) for context in lineage(self.contexts, variable.context)]
        for owner in owners:
            named = self.variables.get(fold(owner))
            if fold(owner) not in allowed and (allowed or (named and named.role == "context")):
                home = f"each {variable.context}" if allowed else "the case"
                raise self.report(owner, f"`{variable.name}` belongs to {home}, not to `{owner}`")

    def context(self, token: Token) -> str:
        variable = self.variables.get(fold(token))
        if variable and variable.role == "context":
            return variable.name
        if fold(token) in self.excused:
            raise Mistake
        declared = listing([f"`{each}`" for each in self.contexts])
        if fold(token) in ("other", "earlier") and declared:
            hint = f"Say of what, as in `{token} {next(iter(self.contexts))} (…)`."
        elif variable:
            hint = (
                f"It is a variable. Write {declared}."
                if declared
                else "It is a variable. Declare a `context`."
            )
        else:
            lead = f"Write {declared}, or declare" if declared else "Declare"
            hint = self.suggest(token, list(self.contexts)) or f"{lead} it:\n  context {token}"
        raise self.report(token, f"there is no context called `{token}`", hint)

    def value(self, syntax: Syntax, values: tuple[str, ...], owner: str, noun: str = "value") -> str:
        spelling = spelling_of(syntax)
        if spelling in self._unmistakable(values, owner):
            return spelling
        found = matches(spelling, values)
        if len(found) == 1:
            return found[0]
        if found:
            raise self.report(syntax, f"`{spelling}` could be {listing(found)}", "Spell it exactly.")
        offer = f"Its {noun}s are {listing([write_value(value) for value in values], 'and')}."
        hint = sentences(self.suggest(spelling, values), offer)
        raise self.report(syntax, f"`{spelling}` is not a {noun} of `{owner}`", hint)

    def _unmistakable(self, values: tuple[str, ...], owner: str) -> set[str]:
        """Those with no lookalike. `matches` would go through all the values at each use of one."""
        listed, found = self._unmistakable_values.get(owner, ((), set()))
        if listed is not values and listed != values:
            uses = Counter(map(fold, values))
            found = {value for value in values if uses[fold(value)] == 1}
            self._unmistakable_values[owner] = values, found
        return found

    def signed_value(self, syntax: Syntax, variable: Variable) -> tuple[str, float]:
        """A value, with -1 if it is really the denial of one: `no` is `not yes`."""
        if not variable.type.is_condition:
            return self.value(syntax, variable.values, variable.name), 1.0
        word = {"true": "yes", "false": "no"}.get(fold(spelling_of(syntax)))
        return YES, 1.0 if (word or self.value(syntax, ("yes", "no"), variable.name)) == YES else -1.0

    def term(self, syntax: Syntax, variable: Variable) -> str:
        if variable.terms:
            return self.value(syntax, tuple(variable.terms), variable.name, "term")
        word = spelling_of(syntax)
        hint = f"Compare it, as in `{variable.name} > 10`, or declare the term:\n  term {word} = rise(5, 10)"
        if fold(word) in self.variables:
            hint = f"To compare two numbers, write `{variable.name} = {word}`."
        raise self.report(syntax, f"`{variable.name}` is a number, and has no term `{word}`", hint)

    def declared_names(self, keys: Iterable[str]) -> set[str]:
        return {self.variables[key].name for key in keys if key in self.variables}

    def report_undeclared(self) -> None:
        for use in list(self.undeclared.values())[:MAX_PROBLEMS]:
            self.report(use.place, f"`{use.name}` is not declared", self._declaration_hint(use))

    def _declaration_hint(self, use: Undeclared) -> str:
        name, declared = use.name, [v for v in self.variables.values() if not v.anonymous]
        before = use.place.source.text[max(0, use.place.start - 400) : use.place.start]
        owners = [v for v in declared if not v.type.is_condition and matches(name, (*v.values, *v.terms))]
        if owners and not use.values:
            owner = max(owners, key=lambda variable: before.rfind(variable.name))
            hint = f"`{name}` is a value of `{owner.name}`: write `{owner.name} is {name}`."
            if owner.values and before.lower().split()[-1:] == ["or"]:
                other = next((v for v in owner.values if v in before.split()[-2:]), owner.values[0])
                hint += f"\nFor a choice of values, write `{owner.name} is one of {other}, {name}`."
            return hint
        if fold(name) == "unknown":
            return 'Write `NAME is unknown`. For a goal that has no value, write `say unknown "…"`.'
        if fold(name) == "this" and self.contexts:
            return "Say what of this one is meant, as in `this age`."
        pieces = name.split("-")
        for cut in range(1, min(len(pieces), 20)):
            left, right = "-".join(pieces[:cut]), "-".join(pieces[cut:])
            if fold(left) in self.variables and (right.isdigit() or fold(right) in self.variables):
                return f"A hyphen is part of a name. To subtract, put spaces round it: `{left} - {right}`."
        declared_as = use.type.declaration(map(write_value, use.values or ("a", "b")))
        nearest = self.suggest(name, [variable.name for variable in declared])
        return sentences(
            nearest, f"{'If not, declare' if nearest else 'Declare'} it:\n  {use.role} {name}: {declared_as}"
        )
