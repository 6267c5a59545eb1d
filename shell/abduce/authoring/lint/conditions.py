"""Conditions that cannot mean what they seem to, whatever the other rules say."""

from collections import defaultdict
from collections.abc import Iterator

from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, finding
from abduce.authoring.lint.premises import Conjunction, Premise
from abduce.authoring.lint.survey import Survey
from abduce.language.writing import write_value
from abduce.model.formulas import Among, AtLeast, Condition, Formula, Is, Measure, leaves, parts_of
from abduce.model.source import Place
from abduce.model.variables import Variable
from abduce.wording.names import listing


def check_premises(survey: Survey, _: Examples) -> Iterator[Finding]:
    logic = survey.logic
    exclusive = {
        name
        for name, variable in survey.model.variables.items()
        if variable.type.values_are_rivals
        and name not in logic.graded
        and ((variable.stands_for or name) not in survey.clauses or variable.combination.is_ordered)
    }

    def check(
        lead: str, place: Place, premise: Premise, condition: Condition, unless: Condition | None = None
    ) -> Iterator[Finding]:
        if not premise:
            reason = f"{lead}: {listing(logic.clashes(condition, unless), 'and', 3)}"
            yield finding(
                "never-true", place, reason, "Check the limits, and whether an `and` should be `or`."
            )
        elif exclusive and all(doubled := [_two_values(survey, way, exclusive) for way in premise]):
            name, *values = min(doubled)
            name = survey.model.variables[name].written_name
            choice = ", ".join(map(write_value, values))
            reason = f"this needs `{name}` to be both {listing(values, 'and')}, but it is a `one of`"
            fix = f"No certain value satisfies it. Write `{name} is one of {choice}`, or declare it `any of`."
            yield finding("two-values", place, reason, fix)

    for rule, premise in survey.rules():
        yield from check(
            "this premise can never be true", rule.place, premise, rule.condition, rule.exception
        )
        if premise and rule.unless:
            yield from check(
                "this `unless` can never be true", rule.place, logic.premise(rule.unless), rule.unless
            )
    for variable in survey.formulas():
        if variable.type.is_condition:
            formula: Condition = variable.formula  # type: ignore[assignment]
            yield from check(
                _if_never_true(survey, variable), variable.place, logic.premise(formula), formula
            )


def _if_never_true(survey: Survey, variable: Variable) -> str:
    if variable.name in survey.model.advice_gates:
        return "this advice can never be shown"
    if variable.name in survey.model.documents:
        return f"the document `{variable.name}` can never be offered"
    return (
        "this condition can never be true" if variable.anonymous else f"`{variable.name}` can never be true"
    )


def _two_values(survey: Survey, way: Conjunction, exclusive: set[str]) -> tuple[str, ...]:
    """A variable and two values that the way needs it to have, or nothing."""
    values: dict[str, list[str]] = defaultdict(list)
    for literal in sorted(way):
        atom = survey.logic.atoms.get(literal)
        if isinstance(atom, Is) and atom.variable in exclusive and atom.value not in values[atom.variable]:
            values[atom.variable].append(atom.value)
    return next(((name, *own[:2]) for name, own in values.items() if len(own) > 1), ())


def check_posteriors(survey: Survey, _: Examples) -> Iterator[Finding]:
    model = survey.model
    # What is asked or concluded usually has a belief of its own, and then rules read that.
    posteriors = {
        name
        for name in survey.model.tabled
        if (name in model.goals or not model.variables[name].askable)
        and name not in survey.clauses
        and not model.variables[name].default
    }
    if not posteriors:
        return
    for place, formulas in survey.statements():
        joins = [join for formula in formulas for join in _joins(formula, posteriors)]
        for word, names in joins[:1]:
            subject = listing([f"`{name}`" for name in names], "and", 4)
            taken, meant = ("lower", "both") if word == "and" else ("higher", "either")
            reason = f"`{word}` takes the {taken} posterior of {subject}, not the probability of {meant}"
            fix = f"For the exact figure, compare `probability(… {word} …)` with a limit."
            yield finding("joined-posteriors", place, reason, fix)


def _joins(formula: Formula, posteriors: set[str]) -> Iterator[tuple[str, list[str]]]:
    if isinstance(formula, Measure) and formula.function in ("probability", "confirmation"):
        return
    if isinstance(formula, AtLeast) and formula.word != "at least":
        sides = [
            [
                leaf.variable
                for leaf in leaves(part)
                if isinstance(leaf, Is | Among) and leaf.variable in posteriors
            ]
            for part in formula.parts
        ]
        if sum(map(bool, sides)) > 1:
            yield formula.word, list(dict.fromkeys(name for side in sides for name in side))
    for part in parts_of(formula):
        yield from _joins(part, posteriors)
