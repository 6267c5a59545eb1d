"""Conditions, formulas and rules in words, from their labels and in the language of the knowledge base."""

import os
from typing import assert_never

from abduce.model.formulas import (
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
    Holds,
    Is,
    Known,
    Measure,
    Number,
    Read,
    Reading,
    SequenceIs,
    Settled,
    TextMatch,
    all_of,
)
from abduce.model.functions import PRODUCT, TEXT_TESTS, WHOLE
from abduce.model.rules import Conclusion, Rule
from abduce.phrasing.naming import Naming, in_singular
from abduce.wording.degrees import certainty_word
from abduce.wording.figures import show_items
from abduce.wording.instances import among_words
from abduce.wording.language import Language

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Phrases(Naming):
    def label(self, name: str) -> str:
        variable = self.variables.get(name)
        if variable and variable.anonymous and isinstance(variable.formula, Measure | Conditional):
            return self.formula(variable.formula)
        return super().label(name)

    def title(self, rule: Rule) -> str:
        place, say = rule.place, self.language.say
        if rule.row and not rule.row.is_in_file:
            table = self.variables.get(rule.instance + rule.row.table)
            label = (table and table.label) or rule.row.table
            return self.language.text_of(rule.row._replace(table=label).title)
        if rule.row:
            return self.language.text_of(rule.row.title)
        if rule.name:
            return say("rule {name}", name=rule.name)
        if place.source.name == self.model.place.source.name:
            return say("the rule at line {line}", line=place.line)
        file = os.path.basename(place.source.name)
        return say("the rule at line {line} of {file}", line=place.line, file=file)

    def condition(self, condition: Condition) -> str:
        negated, say = condition.negated, self.language.say
        match condition:
            case Is(name, value):
                return self.claim(name, (value,), negated)
            case Among(name, values):
                return self.claim(name, values, negated)
            case Fuzzy(name, term, hedges):
                return self.has(name, self.term(name, term, hedges), negated)
            case SequenceIs(name, items):
                return self.has(name, show_items([self.value(name, item) for item in items]), negated)
            case TextMatch():
                return self._text_match(condition)
            case Known(name):
                topic = self.topic(name) if name in self.variables else name
                return (
                    say("{topic} is unknown", topic=topic)
                    if negated
                    else say("{topic} is known", topic=topic)
                )
            case Compare():
                relation, subject, limit = self.sides(condition)
                return self.relation(relation, self.formula(subject), limit, subject.type)
            case AtLeast():
                return self._junction(condition)
            case Holds(part) | Settled(part):
                return self.condition(part.negated_if(negated))
            case Aggregate(function, context, part):
                assert isinstance(part, Condition)
                claim = self.part(part.negated_if(negated))
                context = among_words(self.language, condition.among, context)
                if (function == "every") != negated:
                    return say("for every {thing}, {claim}", thing=context, claim=claim)
                return say("for some {thing}, {claim}", thing=context, claim=claim)
        assert_never(condition)

    def _text_match(self, match: TextMatch) -> str:
        test, pattern = TEXT_TESTS[match.relation], match.pattern
        text = self.quoted(pattern) if isinstance(pattern, str) else self.formula(pattern)
        phrase = test.denial if match.negated else test.phrase
        return phrase(self.language, self.formula(match.subject), text)

    def quoted(self, text: str) -> str:
        return self.language.word("quotation", "“{words}”", words=text)

    def sides(self, compare: Compare) -> tuple[str, Expression, str]:
        """Its relation, its subject, and in words what that is compared with."""
        relation, subject, limit = oriented(compare)
        return relation, subject, self.amount(limit, subject.variable if isinstance(subject, Read) else "")

    def _junction(self, junction: AtLeast) -> str:
        parts, language = junction.parts, self.language
        if not parts:
            return (
                language.word("condition", "never") if junction.rank else language.word("condition", "always")
            )
        if is_one_phrase(junction) and isinstance(first := parts[0], Is):
            values = [part.value for part in parts if isinstance(part, Is)]
            return self.claim(first.variable, values, junction.negated)
        join = language.all_of if junction.connective == "and" else language.one_of
        if is_one_phrase(junction):
            sides = [self.sides(part) for part in parts if isinstance(part, Compare)]
            bounds = join(
                [subject.type.bound(language, relation, limit) for relation, subject, limit in sides]
            )
            return self.relation("=", self.formula(sides[0][1]), bounds)
        words = [self.part(part) for part in parts]
        if junction.connective == "at least":
            return language.say(
                "at least {count} of ({claims})", count=junction.rank, claims="; ".join(words)
            )
        return join(words, len(words))

    def part(self, part: Condition) -> str:
        is_list = isinstance(part, AtLeast) and part.word != "at least" and not is_one_phrase(part)
        return f"({self.condition(part)})" if is_list else self.condition(part)

    def amount(self, expression: Expression, name: str) -> str:
        """A constant is shown as an amount of the variable that it is compared with, or given to."""
        variable = self.variables.get(name)
        if isinstance(expression, Number) and variable:
            return in_singular(variable.type.show_amount(variable, expression.value, stated=True), variable)
        return self.formula(expression)

    def formula(self, formula: Formula, binding: int = 0) -> str:
        match formula:
            case Number(value, type_):
                shown = type_.show_constant(self.language, value)
                return f"({shown})" if value < 0 and PRODUCT < binding < WHOLE else shown
            case Read(name):
                return self.label(name)
            case Call(_, operands):
                function = formula.definition
                words = (
                    self.formula(each, function.operand_bindings[at > 0]) for at, each in enumerate(operands)
                )
                text = function.phrase(self.language, *words)
                return f"({text})" if function.binding < binding else text
            case Conditional(condition, then, otherwise):
                return self.language.say(
                    "({first} if {claim}, and otherwise {second})",
                    first=self.formula(then),
                    claim=self.condition(condition),
                    second=self.formula(otherwise),
                )
            case Count(parts):
                return self.language.say(
                    "how many hold of ({claims})", claims="; ".join(map(self.condition, parts))
                )
            case Measure(function, part, given) if given:
                return self.language.say(
                    "{measure}, given that {claim}",
                    measure=_measured(function, self.part(part), self.language),
                    claim=self.part(given),
                )
            case Measure(function, part):
                return _measured(function, self.part(part), self.language)
            case Reading(function, models, _, steps):
                ahead = [] if steps == Number(0) else [self.formula(steps)]
                return f"{function}({', '.join([*models, *ahead])})"
            case Aggregate(function, context, part) if function not in ("some", "every"):
                thing = among_words(self.language, formula.among, context)
                say, over = self.language.say, {"thing": thing, "formula": self.formula(part)}
                if part == all_of():
                    return (
                        say("the number of {things}", things=thing) if formula.among else self.label(context)
                    )
                return {
                    "count": say("the count over each {thing} of ({formula})", **over),
                    "sum": say("the sum over each {thing} of ({formula})", **over),
                    "min": say("the least over each {thing} of ({formula})", **over),
                    "max": say("the greatest over each {thing} of ({formula})", **over),
                }[function]
        return self.condition(formula)

    def concluded(self, conclusion: Conclusion) -> str:
        """Without the size of its cf. The sign is in the words."""
        name, values, expression = conclusion.variable, conclusion.values, conclusion.expression
        if expression is None and conclusion.hedges:
            return self.has(name, self.term(name, values[0], conclusion.hedges), conclusion.negated)
        if expression is None:
            return self.claim(
                name, values, conclusion.negated or (conclusion.cf < 0 and not conclusion.ratios)
            )
        if self.variables[name].combination.adds:
            points = self.amount(expression, name)
            return self.language.say("{score} gains {points}", points=points, score=self.label(name))
        return self.has(name, self.amount(expression, name))

    def conclusion(self, conclusion: Conclusion) -> str:
        words = self.concluded(conclusion)
        if conclusion.ratios:
            ls, ln = map(self.number, conclusion.ratios)
            return self.language.say("{claim} (odds × {ls} if so, × {ln} if not)", claim=words, ls=ls, ln=ln)
        return self.doubted(words, abs(conclusion.cf))

    def rule(self, rule: Rule) -> list[str]:
        """One line for each clause."""
        condition = rule.condition
        claims = [self.condition(condition)]
        is_list = isinstance(condition, AtLeast) and not condition.negated and not is_one_phrase(condition)
        if is_list and isinstance(condition, AtLeast) and condition.word == "and" and condition.parts:
            claims = list(map(self.part, condition.parts))
        clauses = [("and" if index else "if", claim) for index, claim in enumerate(claims)]
        exceptions = {"unless": rule.unless, "assuming": rule.assuming}
        clauses += [(word, self.condition(each)) for word, each in exceptions.items() if each]
        clauses += [
            ("and" if at else "then", self.conclusion(each)) for at, each in enumerate(rule.conclusions)
        ]
        return [self.clause(word, claim) for word, claim in clauses]

    def clause(self, keyword: str, claim: str) -> str:
        word = self.language.word
        return {
            "if": word("rule", "if {claim}", claim=claim),
            "and": word("rule", "and {claim}", claim=claim),
            "unless": word("rule", "unless {claim}", claim=claim),
            "assuming": word("rule", "assuming {claim}", claim=claim),
            "then": word("rule", "then {claim}", claim=claim),
        }[keyword]


class WordedPhrases(Phrases):
    """A doubt is a word, and not a cf."""

    def doubted(self, claim: str, cf: float) -> str:
        return claim if cf == 1 else self.noted(claim, certainty_word(cf, self.language))

    def noted(self, claim: str, *notes: str) -> str:
        """With remarks in brackets, if there are any."""
        note = ", ".join(filter(None, notes))
        return self.language.say("{claim} ({note})", claim=claim, note=note) if note else claim


def oriented(compare: Compare) -> tuple[str, Expression, Expression]:
    """The relation that it claims, its subject, and what that is compared with."""
    relation, left, right = compare.relation, compare.left, compare.right
    if isinstance(left, Number) and not isinstance(right, Number):
        relation, left, right = _MIRRORED[relation], right, left
    return _OPPOSITE[relation] if compare.negated else relation, left, right


def _measured(function: str, claim: str, language: Language) -> str:
    return {
        "certainty": language.say("the certainty that {claim}", claim=claim),
        "plausibility": language.say("the plausibility that {claim}", claim=claim),
        "probability": language.say("the probability that {claim}", claim=claim),
        "confirmation": language.say("the confirmation that {claim}", claim=claim),
    }[function]


def is_one_phrase(junction: AtLeast) -> bool:
    """Whether it was written as `x is one of a, b`, or as a band such as `1 <= x < 5`."""
    if any(part.negated != junction.negated for part in junction.parts):
        return False
    match junction.word, junction.parts:
        case "and", [Compare("<" | "<=", Number(), middle), Compare("<" | "<=", same, Number())]:
            return middle == same
        case "or", [Is(name, value), _, *_] if value != YES:
            return all(isinstance(part, Is) and part.variable == name for part in junction.parts)
    return False
