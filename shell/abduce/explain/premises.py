"""The steps of a proof for a condition or an expression, down to the beliefs that it reads."""

import math
from abc import ABC, abstractmethod

from abduce.engine.case import Case
from abduce.engine.compiler import hedge_power
from abduce.engine.method import Method
from abduce.explain.statements import source_of
from abduce.explain.tree import Step
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.domains import Domain
from abduce.model.formulas import (
    AtLeast,
    Call,
    Compare,
    Condition,
    Expression,
    Formula,
    Fuzzy,
    Holds,
    Is,
    Number,
    Read,
    Settled,
    atoms_in,
    has_call,
)
from abduce.model.keys import key_of, keys_in
from abduce.model.types.number import NUMBER
from abduce.phrasing.phrases import Phrases, is_one_phrase
from abduce.wording.degrees import show_degree
from abduce.wording.figures import show_number

TERMS_SHOWN = 12
_LONGEST_FORMULA = 400


def is_certain(degree: float) -> bool:
    return abs(degree) >= 1 - DEGREE_TOLERANCE


def joined(terms: list[str], separator: str) -> str:
    """A long formula is cut short. Each of its terms stands on a line of its own anyway."""
    return separator.join(terms if len(terms) <= TERMS_SHOWN else [*terms[: TERMS_SHOWN - 2], "…", terms[-1]])


def worked(case: Case, phrases: Phrases, expression: Expression, name: str = "") -> str:
    """An expression, then with its numbers filled in, then its value, as an amount of the variable named."""
    if isinstance(expression, Number):
        return phrases.amount(expression, name)

    def filled(part: Expression) -> Expression:
        if isinstance(part, Call) and part.is_of_amounts:
            is_unseen = part.function == "uncounted"
            return (
                Read("…", part.type) if is_unseen else Call(part.function, tuple(map(filled, part.operands)))
            )
        value = case.amount(part).value
        if math.isnan(value):
            return Read(_value(case, part), part.type)
        return Number(value, part.type)

    forms = [
        phrases.formula(expression),
        Phrases(case.model).formula(filled(expression)),
        _value(case, expression),
    ]
    return " = ".join(dict.fromkeys(form for form in forms if len(form) < _LONGEST_FORMULA))


def _value(case: Case, expression: Expression) -> str:
    amount = case.amount(expression)
    if not math.isnan(amount.value):
        return expression.type.show_constant(case.model.language, amount.value)
    if math.isnan(amount.low) or expression.type.is_moment:
        return case.model.language.word("answer", "unknown")
    return f"({NUMBER.show_range(Domain(language=case.model.language), amount.low, amount.high)})"


class Premises(ABC):
    def __init__(self, case: Case) -> None:
        self.case = case
        self.model, self.language = case.model, case.model.language
        self.phrases = Phrases(case.model)

    @abstractmethod
    def belief(self, key: str, value: str = "") -> Step: ...

    def reads(self, *formulas: Formula | None) -> list[Step]:
        return [self.belief(key) for key in dict.fromkeys(keys_in(self.model, *formulas))]

    def worked(self, expression: Expression, name: str = "") -> str:
        return worked(self.case, self.phrases, expression, name)

    def stated(self, condition: Condition, degree: float, is_graded: bool = False) -> str:
        """A condition with its degree, in words that are true as they read. `is_graded` makes 0 a figure."""
        phrases, say = self.phrases, self.language.say
        if is_certain(degree):
            return phrases.condition(condition if degree > 0 else condition.negation)
        claim = phrases.condition(condition)
        if degree > 0:
            return f"{claim}: {phrases.degree(degree)}"
        if degree or is_graded:
            return say("whether {claim}: {degree}", claim=claim, degree=phrases.degree(degree))
        return say("it is open whether {claim}", claim=claim)

    def says_the_answer(self, method: Method, degree: float) -> bool:
        """Whether a statement with this degree leaves nothing of the answer to add."""
        type_ = method.variable.type
        return type_.is_condition or (is_certain(degree) and (type_.values_stand_alone or degree > 0))

    def condition(self, condition: Condition) -> Step:
        if isinstance(condition, Is) and not condition.negated:
            return self.belief(key_of(self.model, condition), condition.value)
        if isinstance(condition, Holds | Settled):
            return self.condition(condition.part.negated_if(condition.negated))
        degree = self.case.degree(condition)
        text, facts = self.stated(condition, degree, isinstance(condition, Fuzzy)), {"cf": degree}
        if key := self._sole_source(condition):
            method = self.case.method(key)
            is_echo = isinstance(condition, Is) and self.says_the_answer(method, -degree)
            is_echo = is_echo or (
                isinstance(condition, Compare) and self.phrases.sides(condition)[0] == "=" and degree == 1
            )
            kind, words = source_of(self.case, method, is_echo) or ("", "")
            return Step(kind, f"{text} ({words})", facts={**facts, "variable": method.variable.name})
        step = Step("condition", text, facts=facts)
        match condition:
            case AtLeast():
                arithmetic, parts = self.premise(condition)
                # That a part holds, and that it is established, are one step.
                is_guard = any(isinstance(atom, Holds | Settled) for atom in atoms_in(condition))
                step.children = list({part.text: part for part in parts}.values()) if is_guard else parts
                if (is_certain(degree) or is_guard) and len(step.children) == 1:
                    return step.children[0]
                step.text = self.junction(condition, degree, arithmetic)
            case Is():
                step.children = [self.belief(key_of(self.model, condition), condition.value)]
                if step.children[0].text == text:
                    return step.children[0]
            case Fuzzy():
                step.children = [*self.reads(condition), *self._membership(condition)]
            case Compare(_, left, right):
                sums = [
                    Step("arithmetic", self.worked(side)) for side in (left, right) if isinstance(side, Call)
                ]
                step.children = sums + self.reads(condition)
            case _:
                step.children = self.reads(condition)
        return step

    def junction(self, junction: AtLeast, degree: float, arithmetic: str) -> str:
        say = self.language.say
        if not junction.parts:
            return say("there are no instances")
        if arithmetic == show_degree(degree) and is_certain(degree):
            return say("all of these")
        lead = {"and": say("all of these"), "or": say("any of these")}.get(junction.connective)
        lead = lead or say("at least {count} of these", count=junction.rank)
        if arithmetic == show_degree(degree) == "0":
            return say("{parts}, which is open", parts=lead)
        return f"{lead}: {show_degree(degree)} = {arithmetic}"

    def _sole_source(self, condition: Condition) -> str | None:
        """The key of the one answer that a condition can be checked against at a glance, if there is one."""
        if isinstance(condition, Fuzzy) or (isinstance(condition, AtLeast) and not is_one_phrase(condition)):
            return None
        key, *others = dict.fromkeys(keys_in(self.model, condition)) or [""]
        return (
            key
            if key and not others and not has_call(condition) and source_of(self.case, self.case.method(key))
            else None
        )

    def premise(self, condition: Condition) -> tuple[str, list[Step]]:
        """How a condition's degree is worked out, and the steps for its parts."""
        if not isinstance(condition, AtLeast) or self._sole_source(condition):
            return show_degree(self.case.degree(condition)), [self.condition(condition)]
        degree, degrees = self.case.degree(condition), list(map(self.case.degree, condition.parts))
        if is_certain(degree):
            # The parts that are as certain as the whole are all that it rests on.
            pairs = zip(condition.parts, degrees, strict=True)
            return show_degree(degree), [
                self.condition(part) for part, own in pairs if is_certain(own) and own * degree > 0
            ]
        steps, rank = [self.condition(part) for part in condition.parts], condition.rank
        if len(steps) == 1 or all(own == 0 or is_certain(own) for own in degrees):
            return show_degree(degree), steps
        listed = joined(list(map(show_degree, degrees)), ", ")
        if 1 < rank < len(steps):
            return self.ranked(rank, listed), steps
        return f"{'max' if rank == 1 else 'min'}({listed})", steps

    def ranked(self, rank: int, degrees: str) -> str:
        return self.language.say(
            "the lowest of the highest {count} of ({degrees})", count=rank, degrees=degrees
        )

    def _membership(self, condition: Fuzzy) -> list[Step]:
        case, compiler = self.case, self.case.compiler
        name, term, hedges = condition.variable, condition.term, condition.hedges
        number = case.belief(name)
        plain = compiler.membership(Fuzzy(name, term))(case.state)
        if math.isnan(plain) or (number.term >= 0 and number.cf == 1):
            return []
        value = (
            self.phrases.value(name, list(self.model.variables[name].terms)[number.term])
            if number.term >= 0
            else show_number(number.value)
        )
        text = self.language.say(
            "membership of {value} in {term}, {shape}, is {degree}",
            value=value,
            term=self.phrases.value(name, term),
            shape=self.model.variables[name].terms[term],
            degree=show_degree(plain),
        )
        hedged = compiler.membership(condition)(case.state)
        if hedges:
            power = f"{show_degree(plain)} ^ {hedge_power(hedges):g}"
            text += f"; {self.phrases.term(name, term, hedges)}: {power} = {show_degree(hedged)}"
        if condition.negated:
            denied = self.language.word(
                "negation", "not {words}", words=self.phrases.term(name, term, hedges)
            )
            text += f"; {denied}: 1 − {show_degree(hedged)} = {show_degree(1 - hedged)}"
        if number.cf != 1:
            text += f"; × cf {show_degree(number.cf)} = {show_degree(case.degree(condition))}"
        return [Step("arithmetic", text, facts={"membership": plain})]
