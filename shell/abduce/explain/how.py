"""`how`: the proof of a belief, with its arithmetic, down to the answers."""

import math
from collections import deque
from collections.abc import Iterable

from abduce.calculi.operations import DEGREE_TOLERANCE
from abduce.engine.beliefs import ASSUMED, Degrees
from abduce.engine.case import Case
from abduce.engine.compiler import hedge_power, key_of, keys_in
from abduce.engine.methods.base import Method, RuleMethod, Status, Trial
from abduce.engine.results import leading
from abduce.explain.methods import explainer_of
from abduce.explain.reasons import source_of, statement_of
from abduce.explain.tree import Explanation, Step
from abduce.language.english import (
    English,
    capitalised,
    joining_word,
    show_degree,
    show_number,
    show_range,
)
from abduce.language.formulas import (
    YES,
    Call,
    Compare,
    Condition,
    Expression,
    Formula,
    Fuzzy,
    Is,
    Junction,
    Not,
    Number,
    Read,
)
from abduce.language.model import Kind
from abduce.language.names import listing

_TERMS_SHOWN = 12


def how(case: Case, subjects: Iterable[tuple[str, str]]) -> Explanation:
    """Each subject is a variable, with one of its values or with ""."""
    proof = Proof(case)
    return proof.finish([proof.belief(name, value) for name, value in subjects])


def joined(terms: list[str], separator: str) -> str:
    """A long formula is cut short. Each of its terms stands on a line of its own anyway."""
    return separator.join(
        terms if len(terms) <= _TERMS_SHOWN else [*terms[: _TERMS_SHOWN - 2], "…", terms[-1]]
    )


class Proof:
    """Makes steps. Those under a belief are made later, from a queue, so a long chain needs no recursion."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.model = case.model
        self.english = English(case.model)
        self._beliefs: dict[tuple[str, str], Step] = {}
        self._unexplained: deque[tuple[Step, Method, str]] = deque()

    def finish(self, roots: list[Step]) -> Explanation:
        while self._unexplained:
            step, method, value = self._unexplained.popleft()
            self.english = English(self.model, method.variable.instance)
            step.children += explainer_of(method).how(self, method, value)
        return Explanation(*roots)

    def belief(self, key: str, value: str = "") -> Step:
        case, method = self.case, self.case.method(key)
        variable, belief = method.variable, case.belief(key)
        value = YES if variable.kind is Kind.YES_NO else method.value or value
        # A value of an `any of` is the same belief whether it is read alone or with the others.
        is_own = key.endswith(":") and case.belief(variable.name).origin != ASSUMED
        identity = (variable.name if is_own else key, value)
        if identity in self._beliefs:
            return self._beliefs[identity]
        step = self._beliefs[identity] = Step(
            "belief", self._headline(method, value), facts={"variable": variable.name}
        )
        if value:
            step.facts |= {"value": value, "cf": belief.pro[method.values.index(value)]}
        elif key == variable.name:
            step.facts |= dict(zip(("value", "cf"), leading(case, key), strict=True))
        if source := source_of(case, method):
            step.kind, words = source
            is_echo = variable.kind is Kind.NUMBER or step.text.endswith(
                f" is {words.removeprefix('answered ')}: 1"
            )
            step.text += " (answered)" if is_echo and step.kind == "answer" else f" ({words})"
        else:
            if variable.default and method.answerable and belief.origin == ASSUMED:
                step.children.append(
                    Step("default", f"Assumed by default: {self.english.answer(variable, variable.default)}")
                )
            self._unexplained.append((step, method, value))
        return step

    def _headline(self, method: Method, value: str) -> str:
        case, variable, english = self.case, method.variable, English(self.model)
        belief, name = case.belief(method.key), variable.name
        so_far = " before the rules that read it" * method.key.endswith("°")
        if value:
            return f"{english.claim(name, (value,))}{so_far}: {show_degree(belief.pro[method.values.index(value)])}"
        if method.key != name and method is not case.method(name):
            return f"{english.label(name)}{so_far}"
        found, cf = leading(case, name)
        text = statement_of(case, name)
        if found is None:
            return text
        if isinstance(belief, Degrees):
            return f"{text}: {show_degree(cf)}" if variable.kind is Kind.ONE_OF else text
        return text if cf == 1 else f"{text}, with cf {show_degree(cf)}"

    def reads(self, *formulas: Formula | None) -> list[Step]:
        return [self.belief(key) for key in dict.fromkeys(keys_in(self.model, *formulas))]

    def condition(self, condition: Condition, negated: bool = False) -> Step:
        case = self.case
        if isinstance(condition, Not):
            return self.condition(condition.part, not negated)
        if isinstance(condition, Is) and not negated:
            return self.belief(key_of(self.model, condition), condition.value)
        degree = case.degree(condition, negated)
        step = Step(
            "condition",
            f"{self.english.condition(condition, negated)}: {show_degree(degree)}",
            facts={"cf": degree},
        )
        match condition:
            case Junction():
                lead = {"and": "all of these", "or": "any of these"}.get(joining_word(condition, negated))
                worked, step.children = self.premise(condition, negated)
                step.text = f"{lead or f'at least {condition.rank(negated)} of these'}: {show_degree(degree)} = {worked}"
            case Is():
                key = key_of(self.model, condition)
                if source := source_of(case, case.method(key)):
                    step.kind, step.facts["variable"] = source[0], condition.variable
                    step.text += f" ({source[1]})"
                else:
                    step.children = [self.belief(key, condition.value)]
            case Fuzzy():
                step.children = [*self.reads(condition), *self._membership(condition, negated)]
            case Compare(relation, left, right):
                if not isinstance(left, Read | Number) or not isinstance(right, Read | Number):
                    sides = [self.worked(side) for side in (left, right) if isinstance(side, Call)]
                    step.children = [Step("arithmetic", side) for side in sides]
                if degree == 0:
                    step.text += f" (cannot tell whether {self._value(left)} {relation} {self._value(right)})"
                step.children += self.reads(condition)
            case _:
                step.children = self.reads(condition)
        return step

    def premise(self, condition: Condition, negated: bool = False) -> tuple[str, list[Step]]:
        """How a condition's degree is worked out, and the steps for its parts."""
        if isinstance(condition, Not):
            return self.premise(condition.part, not negated)
        if not isinstance(condition, Junction):
            return show_degree(self.case.degree(condition, negated)), [self.condition(condition, negated)]
        if not condition.parts:
            return "the degree when there are no instances", []
        steps = [self.condition(part, negated) for part in condition.parts]
        degrees, rank = (
            joined([show_degree(step.facts["cf"]) for step in steps], ", "),
            condition.rank(negated),
        )
        function = "max" if rank == 1 else "min" if rank == len(steps) else f"{_ordinal(rank)} highest of "
        return (degrees if len(steps) == 1 else f"{function}({degrees})"), steps

    def _membership(self, condition: Fuzzy, negated: bool) -> list[Step]:
        case, compiler = self.case, self.case.program.compiler
        variable, number = self.model.variables[condition.variable], case.belief(condition.variable)
        plain = case.evaluate(compiler.membership(Fuzzy(condition.variable, condition.term)), condition)
        if math.isnan(plain) or (number.term >= 0 and number.cf == 1):
            return []
        shape = variable.terms[condition.term]
        of = "" if number.term >= 0 else f" of {show_number(number.value)}"
        text, hedged = f"membership{of} in {condition.term}, {shape}, is {show_degree(plain)}", plain
        if condition.hedges:
            hedged = case.evaluate(compiler.membership(condition), condition)
            text += f"; {' '.join(condition.hedges)}: {show_degree(plain)} ^ {hedge_power(condition.hedges):g} = {show_degree(hedged)}"
        if negated:
            text += f"; not: 1 − {show_degree(hedged)} = {show_degree(1 - hedged)}"
        if number.cf != 1:
            text += f"; × cf {show_degree(number.cf)} = {show_degree(case.degree(condition, negated))}"
        return [Step("arithmetic", text, facts={"membership": plain})]

    def _value(self, expression: Expression) -> str:
        amount = self.case.amount(expression)
        if not math.isnan(amount.value):
            return show_number(amount.value)
        return "unknown" if math.isnan(amount.low) else f"({show_range(amount.low, amount.high)})"

    def worked(self, expression: Expression) -> str:
        """An expression, then with its numbers filled in, then its value."""

        def filled(part: Expression) -> Expression:
            if isinstance(part, Call):
                return (
                    Call(part.function, tuple(map(filled, part.operands)))
                    if part.function != "uncounted"
                    else Read("…")
                )
            value = self.case.amount(part).value
            return Read(self._value(part)) if math.isnan(value) else Number(value)

        forms = [
            self.english.formula(expression),
            self.english.formula(filled(expression)),
            self._value(expression),
        ]
        return " = ".join(dict.fromkeys(form for form in forms if len(form) < 400))

    def rule(self, kind: str, trial: Trial, text: str, parts: list[Step]) -> Step:
        """A step for a rule, with its author's words, its premise and its exception."""
        rule = trial.rule
        notes = [Step("note", rule.because)] * bool(rule.because) + [
            Step("note", f"Source: {rule.source}")
        ] * bool(rule.source)
        if rule.unless:
            if self.case.holds(rule.unless):
                verdict = "holds"
            else:
                verdict = "does not hold" if self.case.holds(Not(rule.unless)) else "is not known to hold"
            parts = [
                *parts,
                Step("condition", f"unless this, which {verdict}", [self.condition(rule.unless)]),
            ]
        facts = {
            "rule": rule.name or None,
            "line": rule.place.line,
            "premise": trial.premise,
            "status": trial.status.value,
        }
        return Step(
            kind,
            text,
            [*notes, *parts],
            facts | {"cf": trial.conclusion.cf, "contribution": trial.contribution},
        )

    def unfired(self, method: RuleMethod, trials: list[Trial]) -> list[Step]:
        """Rules that nearly fired are shown in full. So are the others, if nothing else explains the belief."""
        steps, passed_over = [], []
        is_all = len(trials) <= _TERMS_SHOWN and not any(trial.status is Status.FIRED for trial in trials)
        for trial in trials:
            if trial.status in (Status.FIRED, Status.SKIPPED):
                continue
            if (
                is_all
                or trial.status is Status.WEAK
                or (trial.status is Status.BLOCKED and trial.premise > DEGREE_TOLERANCE)
            ):
                steps.append(self.stopped(method, trial))
            else:
                passed_over.append(trial.rule.name or f"line {trial.rule.place.line}")
        return steps + [Step("ignored", f"Did not apply: {listing(passed_over, 'and', 6)}")] * bool(
            passed_over
        )

    def stopped(self, method: RuleMethod, trial: Trial) -> Step:
        worked, parts = self.premise(trial.rule.condition)
        premise = show_degree(trial.premise) + f" = {worked}" * (len(parts) > 1)
        if trial.status is Status.BLOCKED:
            text = f"Blocked: {trial.rule.title}, by its exception"
        elif trial.status is Status.WEAK and trial.premise <= method.threshold + DEGREE_TOLERANCE:
            text = f"Ignored: {trial.rule.title}, since its premise {premise} does not pass the threshold {method.threshold:g}"
        else:
            verdict = "fails" if trial.status is Status.FAILED else "is undecided"
            text = f"{capitalised(trial.rule.title)} {verdict}: its premise is {premise}"
        return self.rule("ignored", trial, text, parts)


def _ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
