"""Checks the conditions and expressions of one statement. This is where each expression gets its type."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from lark import Token

from abduce.language import literals, siblings
from abduce.language.scope import Mistake, Scope
from abduce.language.syntax import (
    Syntax,
    as_value,
    form_of,
    hedges_and_values,
    is_condition,
    is_number,
    is_reference,
    name_in,
    spelling_of,
    ungrouped,
)
from abduce.language.tokens import tokenize
from abduce.language.writing import write_value
from abduce.model.formulas import (
    MEASURES,
    YES,
    Aggregate,
    Among,
    AtLeast,
    Call,
    Compare,
    Condition,
    Conditional,
    Count,
    Expression,
    Formula,
    Fuzzy,
    Is,
    Known,
    Measure,
    Number,
    Read,
    SequenceIs,
    Stage,
    TextMatch,
    all_of,
    any_of,
    is_count,
    leaves,
)
from abduce.model.functions import FUNCTIONS, Function, text_matches
from abduce.model.model import MAX_INSTANCES, first_instance, lineage
from abduce.model.types.base import ValueType
from abduce.model.types.date import DATE
from abduce.model.types.number import NUMBER
from abduce.model.types.one_of import ONE_OF
from abduce.model.types.quantities import MomentType
from abduce.model.types.sequence import SEQUENCE
from abduce.model.types.text import TEXT
from abduce.model.types.yes_no import YES_NO
from abduce.model.variables import Variable
from abduce.wording.instances import among_words
from abduce.wording.names import fold, listing, matches

MAX_NESTING = 50
_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}

T = TypeVar("T")


class ConditionReader:
    def __init__(self, scope: Scope, context: str = "", paths: bool = False, guessing: bool = False) -> None:
        self.scope, self.depth = scope, 0
        self.context = context
        # The values that the rule concludes, by variable, and how it has been seen to read them.
        self.concluded: dict[str, set[str]] = {}
        self.rereads: set[tuple[str, str]] = set()
        # Only a test can name an instance.
        self.paths = paths
        # After a mistake in a conclusion, nobody knows which context the rule is for.
        self.guessing = guessing
        # Inside the brackets of `other` or `earlier`: the context of the instance that `this` is.
        self._own_context = ""

    def resolve(self, reference: Syntax, type_: ValueType = YES_NO, value: str = "") -> tuple[Variable, str]:
        """A variable, and the name that the model calls it by here."""
        scope = self.scope
        if form_of(reference := ungrouped(reference)) in ("call", "conditional"):
            variable = self.anonymous(reference, self.formula(reference))
            return variable, variable.name
        if not is_reference(reference):
            raise scope.report(reference, "expected the name of a variable here")
        variable = scope.variable(reference, type_, value)
        if variable.role == "let" and fold(variable.name) in scope.excused:
            raise Mistake
        if form_of(reference) == "path":
            return variable, self._path(reference, variable)
        if form_of(reference) == "own":
            return variable, siblings.own(scope, reference, variable, self._own_context, self.guessing)
        if (
            variable.context
            and not self.guessing
            and variable.context not in lineage(scope.contexts, self.context)
        ):
            path = first_instance(scope.contexts, variable.context)
            hint = (
                f"Say which: `some {variable.context} (…)`, `every {variable.context} (…)`, `count`, `sum`."
            )
            hint = f"Name one: `{path}{variable.name}`." if self.paths else hint
            raise scope.report(reference, f"each {variable.context} has its own `{variable.name}`", hint)
        return variable, variable.name

    def _path(self, path: Syntax, variable: Variable) -> str:
        scope, steps = self.scope, path.children[:-1]
        if not self.paths:
            raise scope.report(path, "only a test can name one instance", "Rules use `some` and `every`.")
        contexts = lineage(scope.contexts, variable.context)
        if [scope.context(step) for step in steps[::2]] != contexts:
            right = first_instance(scope.contexts, variable.context) + variable.name
            raise scope.report(path, f"this is not a path to `{variable.name}`", f"One is `{right}`.")
        for index in steps[1::2]:
            if not index.isdigit() or not 1 <= float(index) <= MAX_INSTANCES:
                raise scope.report(index, f"instances are numbered from 1 to {MAX_INSTANCES:,}")
        numbered = zip(contexts, steps[1::2], strict=True)
        return "".join(f"{context}[{float(index):.0f}]." for context, index in numbered) + variable.name

    def _stage(self, variable: Variable, value: str = "") -> Stage:
        own = self.concluded.get(variable.name)
        if own is not None:
            by_value = variable.type.values_stand_alone and bool(value)
            self.rereads.add((variable.name, value if by_value else ""))
            return Stage.CONCLUDED if by_value and value not in own else Stage.UNREFINED
        if variable.type.values_stand_alone and value and variable.name in self.scope.concluded:
            has_fallback = variable.default or (variable.question and not variable.asked_first)
            return Stage.FINAL if has_fallback else Stage.CONCLUDED
        return Stage.FINAL

    def _deeper(self, check: Callable[[Syntax], T], syntax: Syntax, levels: int = 1) -> T:
        if self.depth + levels > MAX_NESTING:
            hint = "Name some of its parts with `let`."
            raise self.scope.report(syntax, f"this nests more than {MAX_NESTING} levels deep", hint)
        self.depth += levels
        try:
            return check(syntax)
        finally:
            self.depth -= levels

    def _each(self, check: Callable[[Syntax], T], syntaxes: list[Syntax]) -> tuple[T, ...]:
        """Goes on past a mistake, so that all of a statement's mistakes are found at once."""
        checked = []
        for syntax in syntaxes:
            try:  # noqa: SIM105 (this is the hottest loop of a load)
                checked.append(check(syntax))
            except Mistake:
                pass
        if len(checked) < len(syntaxes):
            raise Mistake
        return tuple(checked)

    # Conditions

    def condition(self, syntax: Syntax) -> Condition:
        if isinstance(syntax, Token):
            plain = self.scope.plain_conditions.get(syntax)
            if plain and plain.variable not in self.concluded:
                return plain
        return self._deeper(self._condition, ungrouped(syntax))

    def _condition(self, syntax: Syntax) -> Condition:
        scope = self.scope
        match form_of(syntax), getattr(syntax, "children", []):
            case "supposition", _:
                raise scope.report(syntax, "only `probability` and `confirmation` take `given`")
            case "conjunction", parts:
                return all_of(*self._each(self.condition, parts))
            case "condition", parts:
                return any_of(*self._each(self.condition, parts))
            case "NAME" | "qualified" | "path" | "own", _:
                return self._yes(syntax)
            case "negation", [_, part]:
                return self.condition(part).negation
            case "is", [subject, negation, claim]:
                condition = self._claim(subject, claim)
                return condition.negated_if(negation)
            case "comparison", row:
                return self._comparison(row[::2], [relation.children for relation in row[1::2]])
            case "between", operands:
                middle, low, high = self.alike(operands)
                return all_of(Compare("<=", low, middle), Compare("<=", middle, high))
            case "text_match", [subject, test, pattern]:
                return self._text_match(" ".join(test.children).lower(), subject, pattern)
            case "at_least", [needed, *parts]:
                if not needed.isdigit() or not 1 <= float(needed) <= len(parts):
                    hint = "Inside a list, `x is one of a, b` needs its own parentheses."
                    raise scope.report(needed, f"this must be a whole number from 1 to {len(parts)}", hint)
                return AtLeast("at least", self._each(self.condition, parts), int(float(needed)))
            case "aggregate", _ if is_condition(syntax):
                return self._aggregate(syntax)
        raise scope.report(syntax, "this is not a condition", "Compare it with something, as in `x > 0`.")

    def _yes(self, reference: Syntax) -> Condition:
        variable, name = self.resolve(reference)
        if not variable.type.is_condition:
            test = "contains" if variable.type.is_text else ">"
            example = (
                f"is {write_value(variable.values[0])}"
                if variable.values
                else f"{test} {variable.type.example}"
            )
            message = f"`{variable.name}` is not a yes/no variable, so it is no condition by itself"
            raise self.scope.report(reference, message, f"Write something like `{variable.name} {example}`.")
        condition = Is(name, YES, self._stage(variable))
        if isinstance(reference, Token) and not variable.context and not condition.stage:
            self.scope.plain_conditions[reference] = condition
        return condition

    def _claim(self, subject: Syntax, claim: Syntax) -> Condition:
        if claim.data == "knowledge":
            variable, name = self.resolve(subject)
            known = Known(name, Stage.FINAL if variable.type.is_quantity else self._stage(variable))
            return known if claim.children[0].type == "KNOWN" else known.negation
        hedges, values = hedges_and_values(claim)
        if not is_reference(ungrouped(subject)) and claim.data == "hedged":
            if is_number(values[0]):
                return Compare("=", self.expression(subject), Number(self.scope.number(values[0])))
            if form_of(values[0]) == "LITERAL":
                moment = self.amount(values[0])
                return Compare("=", self.expression(subject, moment.type), moment)
        for value in values[1:]:
            self.scope.attempt(self.resolve, subject, ONE_OF, spelling_of(value))
        return self._has(subject, values, hedges)

    def _has(self, subject: Syntax, values: list[Syntax], hedges: tuple[str, ...] = ()) -> Condition:
        variable, name = self.resolve(subject, *apparent_type(values[0], hedges))
        parts = self._each(lambda value: self._has_value(variable, name, value, hedges), values)
        if len(parts) == 1:
            return parts[0]
        if variable.type.values_are_rivals and self._has_distribution(variable):
            chosen = tuple(dict.fromkeys(part.value for part in parts if isinstance(part, Is)))
            return Among(name, chosen, self._stage(variable))
        return any_of(*parts)

    def _has_distribution(self, variable: Variable) -> bool:
        return (
            variable.role == "let"
            or variable.combination.concludes_sets
            or variable.name in self.scope.tabled
        )

    def _has_value(self, variable: Variable, name: str, value: Syntax, hedges: tuple[str, ...]) -> Condition:
        scope = self.scope
        if variable.type.is_moment and not hedges:
            return Compare("=", variable.read(name), self.expression(value, variable.type))
        if variable.type.is_text and not hedges:
            return TextMatch("=", variable.read(name), self._pattern(value))
        if variable.type.is_quantity and not is_number(value):
            return Fuzzy(name, scope.term(value, variable), hedges)
        if hedges:
            raise scope.report(value, f"`{hedges[-1]}` goes only before a fuzzy term of a number")
        if variable.type.is_quantity:
            return Compare("=", variable.read(name), Number(scope.number(value)))
        if variable.type.is_series:
            raise scope.report(
                value, f"`{variable.name}` is a sequence", f"Write `{variable.name} = [a, b]`."
            )
        declared, sign = scope.signed_value(value, variable)
        condition = Is(name, declared, self._stage(variable, declared))
        return condition if sign > 0 else condition.negation

    def _comparison(self, operands: list[Syntax], written: list[list[Token]]) -> Condition:
        relations = [_RELATIONS.get(relation, str(relation)) for (relation,) in written]
        if relations in (["="], ["!="]) and (condition := self._equality(*map(ungrouped, operands))):
            return condition if relations == ["="] else condition.negation
        pairs = zip(relations, pairwise(self.alike(operands)), strict=True)
        parts = [Compare(relation, left, right) for relation, (left, right) in pairs]
        return parts[0] if len(parts) == 1 else all_of(*parts)

    def _equality(self, left: Syntax, right: Syntax) -> Condition | None:
        """`x = v` where it means `x is v`."""
        scope = self.scope
        if form_of(right) == "sequence":
            variable, name = self.resolve(left, SEQUENCE)
            return SequenceIs(name, sequence_items(scope, variable, right))
        if same := self._same_value(left, right):
            return same
        if form_of(left) == "STRING" and is_reference(right):
            left, right = right, left
        value = as_value(right)
        if value is None or not (is_reference(left) or _typing_of(scope, left)):
            return None
        is_numeric = is_number(value) or fold(spelling_of(value)) in scope.variables
        variable, _ = self.resolve(left, *((NUMBER, "") if is_numeric else apparent_type(value)))
        names_term = not is_numeric and matches(spelling_of(value), tuple(variable.terms))
        return self._has(left, [value]) if not variable.type.is_quantity or names_term else None

    def _text_match(self, relation: str, subject: Syntax, pattern: Syntax) -> Condition:
        variable, name = self.resolve(subject, TEXT)
        if variable.type.values_are_rivals and form_of(pattern) == "STRING":
            # A text that rules conclude is one of the texts that they spell out.
            found = [each for each in variable.values if text_matches(relation, each, spelling_of(pattern))]
            if not found:
                raise self.scope.report(pattern, f"no value of `{variable.name}` {relation} this")
            return any_of(*(Is(name, each, self._stage(variable, each)) for each in found))
        if not variable.type.is_text:
            hint = (
                f"Write `{name} is {write_value(variable.values[0])}`." if variable.type.ranks_values else ""
            )
            raise self.scope.report(subject, f"`{relation}` is for text, and `{variable.name}` is not", hint)
        return TextMatch(relation, variable.read(name), self._pattern(ungrouped(pattern)))

    def _pattern(self, syntax: Syntax) -> Read | str:
        if form_of(syntax) == "STRING":
            return spelling_of(syntax)
        other = self.scope.variables.get(fold(name_in(syntax))) if is_reference(syntax) else None
        if other is None or not other.type.is_text:
            raise self.scope.report(syntax, "expected text here", 'Text goes in double quotes: "like this".')
        return other.read(self.resolve(syntax)[1])

    def _same_value(self, left: Syntax, right: Syntax) -> Condition | None:
        """`x = y` between two variables, unless `y` is also the name of one of x's values."""
        if not (is_reference(left) and is_reference(right)):
            return None
        first, second = (self.scope.variables.get(fold(name_in(each))) for each in (left, right))
        if not (first and second) or first.type is not second.type:
            return None
        if first.type.is_text:
            return self._text_match("=", left, right)
        if not first.type.has_one_state or (isinstance(right, Token) and matches(right, first.states)):
            return None
        if first.type.is_condition:
            a, b = self.condition(left), self.condition(right)
            return any_of(all_of(a, b), all_of(a.negation, b.negation))
        x, y = self.resolve(left)[1], self.resolve(right)[1]
        pairs = [
            all_of(Is(x, value, self._stage(first, value)), Is(y, twins[0], self._stage(second, twins[0])))
            for value in first.values
            if len(twins := matches(value, second.values)) == 1
        ]
        if not pairs:
            raise self.scope.report(right, f"`{first.name}` and `{second.name}` have no value in common")
        return any_of(*pairs)

    # Expressions

    def amount(self, syntax: Syntax) -> Expression:
        """A quantity of any type."""
        return self._deeper(self._amount, ungrouped(syntax))

    def expression(self, syntax: Syntax, type_: ValueType = NUMBER) -> Expression:
        if type_.is_text:
            return self._typed_text(syntax)
        if type_.is_moment and form_of(syntax) == "STRING":
            hint = f"Write, for example, {type_.example}."
            raise self.scope.report(syntax, f"a {type_.noun} takes no quotes", hint)
        if is_reference(syntax):
            self.scope.variable(syntax, type_)
        return self._as(type_, self.amount(syntax), syntax)

    def _typed_text(self, syntax: Syntax) -> Read:
        variable, name = self.resolve(syntax, TEXT)
        if not variable.type.is_text:
            hint = "It must be declared as `ask NAME: text`."
            raise self.scope.report(syntax, f"`{variable.name}` is not a text that is typed in", hint)
        return variable.read(name)

    def alike(self, syntaxes: list[Syntax]) -> tuple[Expression, ...]:
        """Quantities of one type."""
        amounts = self._each(self.amount, syntaxes)
        if type_ := next((each.type for each in amounts if each.type.is_moment), None):
            return tuple(self._as(type_, *pair) for pair in zip(amounts, syntaxes, strict=True))
        return amounts

    def _as(self, wanted: ValueType, amount: Expression, syntax: Syntax) -> Expression:
        scope, found = self.scope, amount.type
        if found is wanted or any(fold(leaf.variable) in scope.untyped for leaf in leaves(amount)):
            return amount
        hint = found.how_to_count if isinstance(found, MomentType) else ""
        hint = wanted.how_to_write if isinstance(wanted, MomentType) else hint
        spelt = _spelt(scope, syntax, 60)
        raise scope.report(syntax, f"`{spelt}` is a {found.noun}, where a {wanted.noun} is needed", hint)

    def _call(self, name: Token, operands: list[Syntax]) -> Expression:
        literals.refuse_thousands(self.scope, operands)
        function = FUNCTIONS[fold(name)]
        if not function.accepts(len(operands)):
            raise self.scope.report(name, f"`{name}` takes {_operands_of(function)}, not {len(operands)}")
        if function.gives is None:
            return Call(fold(name), self.alike(operands))
        wanted = list(zip(operands, function.takes, strict=False))
        return Call(fold(name), self._each(lambda pair: self.expression(*pair), wanted))

    def _amount(self, syntax: Syntax) -> Expression:
        scope = self.scope
        match form_of(syntax), getattr(syntax, "children", []):
            case "NUMBER", _:
                literals.refuse_date(scope, syntax)
                return Number(scope.number(syntax))
            case "LITERAL", _:
                return literals.moment(scope, syntax, literals.type_of_literal(syntax))
            case "negative", _:
                return self._arithmetic([syntax])
            case "arithmetic", row:
                return self._arithmetic(row)
            case "call", [name, *operands] if fold(name) in FUNCTIONS:
                return self._call(name, operands)
            case "aggregate", [function, *_] if not is_condition(syntax):
                aggregate = self._aggregate(syntax)
                return self.anonymous(syntax, aggregate).read() if fold(function) == "count" else aggregate
            case "NAME" | "qualified" | "path" | "own" | "call" | "conditional", _:
                variable, name = self.resolve(syntax, NUMBER)
                if variable.type.is_quantity:
                    return variable.read(name)
                example = write_value(variable.values[0]) if variable.values else '"a"'
                hint = f"Test its value with `is`, as in `{name} is {example}`."
                if variable.type.is_condition:
                    hint = f"`count({name})` is 1 if it holds, and `certainty({name})` is its degree."
                raise scope.report(syntax, f"`{variable.name}` is not a number", hint)
        hint = "`count(…)` and `certainty(…)` turn a condition into a number." if is_condition(syntax) else ""
        if form_of(syntax) == "STRING":
            hint = 'A formula cannot give text. Declare `infer NAME: text`, and conclude `NAME = "…"`.'
        raise scope.report(syntax, "expected a number here", hint)

    def _shifted(self, row: list[Syntax]) -> Expression:
        """`d + 1 year - 1 day`, from left to right."""
        for operator, period in zip(row[1::2], row[2::2], strict=True):
            if operator.type not in ("PLUS", "MINUS") or form_of(period) != "period":
                hint = "Write `d + 3 days`, or with a calculation in brackets: `d + (2 * n) weeks`."
                raise self.scope.report(operator, "a date can only have periods added or subtracted", hint)
        shifted = self._deeper(lambda start: self.expression(start, DATE), row[0], len(row) // 2)
        for operator, period in zip(row[1::2], row[2::2], strict=True):
            count, unit = self.expression(period.children[0]), period.children[1].lower().removesuffix("s")
            if isinstance(count, Number) and not count.value.is_integer():
                raise self.scope.report(period, f"a date moves by a whole number of {unit}s")
            shifted = Call(f"{'-' if operator.type == 'MINUS' else '+'} {unit}s", (shifted, count))
        return shifted

    def _arithmetic(self, row: list[Syntax]) -> Expression:
        if any(form_of(operand) == "period" for operand in row[2::2]):
            return self._shifted(row)
        terms: list[tuple[bool, list[tuple[str, list[Syntax]]]]] = [(False, [("*", [row[0]])])]
        for operator, operand in zip(row[1::2], row[2::2], strict=True):
            if operator.type in ("PLUS", "MINUS"):
                terms.append((operator.type == "MINUS", [("*", [operand])]))
            elif operator == "^":
                terms[-1][1][-1][1].append(operand)
            else:
                terms[-1][1].append((str(operator), [operand]))
        products = self._each(self._product, [factors for _, factors in terms])
        signed = [
            _negative(part) if minus else part for (minus, _), part in zip(terms, products, strict=True)
        ]
        return signed[0] if len(signed) == 1 else Call("+", tuple(signed))

    def _product(self, factors: list[tuple[str, list[Syntax]]]) -> Expression:
        towers, divisions = [tower for _, tower in factors], sum(sign == "/" for sign, _ in factors)
        first, *others = self._deeper(lambda _: self._each(self._power, towers), towers[0][0], divisions)
        run = [first]
        for (operator, _), factor in zip(factors[1:], others, strict=True):
            if operator == "*":
                run.append(factor)
            else:
                run = [Call("/", (_multiplied(run), factor))]
        return _multiplied(run)

    def _power(self, tower: list[Syntax]) -> Expression:
        base, *exponents = tower
        if form_of(base) == "negative":
            return _negative(self._deeper(lambda inner: self._power([inner, *exponents]), base.children[1]))
        if not exponents:
            return self.expression(base)
        return Call("^", (self.expression(base), self._deeper(lambda _: self._power(exponents), base)))

    def _aggregate(self, syntax: Syntax) -> Aggregate:
        word, among, context_name, part = syntax.children
        scope, function, among = self.scope, fold(word), (among or "").lower()
        context, outer = scope.context(context_name), (self.context, self._own_context, self.concluded)
        if part is None and function != "count":
            raise scope.report(
                syntax, f"`{function} {context}` needs parentheses after it, with what to look at"
            )
        if among:
            siblings.check_place(scope, syntax, context, self.context, self.guessing)
            self._own_context = self.context or context
        if among == "earlier":
            # What a rule concludes of the earlier instances is final by now.
            self.concluded = {}
        self.context = context
        try:
            checks = {"sum": self.expression, "min": self.amount, "max": self.amount}
            check = checks.get(function, self.condition)
            return Aggregate(function, context, all_of() if part is None else check(part), among=among)
        finally:
            self.context, self._own_context, self.concluded = outer

    def formula(self, syntax: Syntax) -> Formula:
        """The whole right side of a `let`, or a function that needs a variable of its own."""
        scope = self.scope
        if form_of(syntax := ungrouped(syntax)) == "aggregate":
            return self._aggregate(syntax)
        if form_of(syntax) == "conditional":
            condition, *branches = syntax.children
            return Conditional(self.condition(condition), *self.alike(branches))
        if form_of(syntax) != "call" or fold(syntax.children[0]) in FUNCTIONS:
            return self.condition(syntax) if self._is_condition(syntax) else self.amount(syntax)
        name, *arguments = syntax.children
        if fold(name) == "count":
            return Count(self._each(self.condition, arguments))
        if fold(name) in scope.functions:
            return scope.functions[fold(name)].read(self, syntax)
        if fold(name) not in MEASURES:
            known = [*FUNCTIONS, "count", *MEASURES, *scope.functions]
            hint = scope.suggest(name, known) or f"The functions are {listing(known, 'and', 30)}."
            hint = "To add numbers, use `+`." if fold(name) == "sum" else hint
            raise scope.report(name, f"there is no function called `{name}`", hint)
        return Measure(fold(name), self.condition(sole_argument(scope, syntax)))

    def _is_condition(self, syntax: Syntax) -> bool:
        """A name that is not declared is taken for a yes/no."""
        if not is_reference(syntax):
            return is_condition(syntax)
        return self.scope.variable(syntax).type.is_condition

    def anonymous(self, syntax: Syntax, formula: Formula) -> Variable:
        scope = self.scope
        if (formula, self.context) not in scope.anonymous:
            name = _spelt(scope, syntax)
            if isinstance(formula, Conditional):
                # Its brackets and its `if` are not in the tree.
                name = f"(if {'(' * (name.count(')') - name.count('('))}{name})"
            scope.anonymous[formula, self.context] = self.unnamed_let(name, syntax, formula)
        return scope.anonymous[formula, self.context]

    def unnamed_let(self, name: str, syntax: Syntax, formula: Formula) -> Variable:
        """Declares a variable for a formula, and calls it by its text."""
        scope = self.scope
        while fold(name) in scope.variables:
            name += "′"
        variable = Variable(
            name,
            NUMBER,
            "let",
            scope.place(syntax),
            anonymous=True,
            is_of_pairs=bool(self._own_context) and siblings.reads_this(scope, formula),
            context=self.context,
            language=scope.language,
        )
        if isinstance(formula, Aggregate) and formula.part == all_of():
            counted = scope.variables[fold(formula.context)]
            things = among_words(scope.language, formula.among, counted.label or counted.name)
            variable = replace(variable, label=scope.language.say("the number of {things}", things=things))
        scope.variables[fold(name)] = variable = with_formula(scope, variable, syntax, formula)
        return variable


def _spelt(scope: Scope, syntax: Syntax, most: int | None = None) -> str:
    """On one line, without comments."""
    place = scope.place(syntax)
    text = place.source.text[place.start : place.end][:most]
    for token in tokenize(text) if "#" in text else ():
        if token.type == "COMMENT":
            text = text.replace(f"{token}\n", " ", 1)
    return " ".join(text.split()) + ")" * (text.count("(") - text.count(")"))


def _operands_of(function: Function) -> str:
    size, noun = len(function.takes), (function.takes[0] or NUMBER).noun
    counts = ("one", "two", "three")[size - 1 - function.last_is_optional : size]
    return f"{listing(counts)} {noun}{'s' * (size > 1)}"


def _negative(expression: Expression) -> Expression:
    return Number(-expression.value) if isinstance(expression, Number) else Call("negative", (expression,))


def _multiplied(factors: list[Expression]) -> Expression:
    return factors[0] if len(factors) == 1 else Call("*", tuple(factors))


def sole_argument(scope: Scope, call: Syntax) -> Syntax:
    name, argument, *others = call.children
    if others:
        raise scope.report(name, f"`{name}` takes one condition", "Join several with `and` or `or`.")
    return argument


def _typing_of(scope: Scope, syntax: Syntax) -> Callable[[Variable, Syntax], Variable] | None:
    """For a call of a function whose result is no number."""
    function = scope.functions.get(fold(syntax.children[0])) if form_of(syntax) == "call" else None
    return function.typed if function else None


def with_formula(scope: Scope, variable: Variable, syntax: Syntax, formula: Formula) -> Variable:
    """A `let`, with the type that its formula gives it."""
    if typed := _typing_of(scope, syntax):
        return replace(typed(variable, syntax), formula=formula)
    if isinstance(formula, Aggregate) and formula.function not in ("some", "every"):
        type_ = formula.type
    elif isinstance(formula, Condition):
        return replace(variable, type=YES_NO, values=(YES,), formula=formula)
    else:
        type_ = getattr(formula, "type", NUMBER)
    variable = replace(variable, type=type_, values=(), formula=formula, whole=is_count(formula))
    return (
        replace(variable, low=type_.first, high=type_.last, whole=True)
        if isinstance(type_, MomentType)
        else variable
    )


def apparent_type(value: Syntax, hedges: tuple[str, ...] = ()) -> tuple[ValueType, str]:
    """What a variable seems to be, from a value that it is said to have."""
    spelling = spelling_of(value)
    if form_of(value) == "LITERAL":
        return literals.type_of_literal(value), ""
    if hedges or is_number(value):
        return NUMBER, spelling
    return YES_NO if fold(spelling) in ("yes", "no", "true", "false") else ONE_OF, spelling


def sequence_items(scope: Scope, variable: Variable, sequence: Syntax) -> tuple[str, ...]:
    (values,) = sequence.children
    if not variable.type.is_series:
        raise scope.report(values or variable.place, f"`{variable.name}` is not a sequence")
    return tuple(
        scope.value(value, variable.values, variable.name) for value in getattr(values, "children", [])
    )
