"""`rule` and `show`: a rule or a variable, in English."""

from collections.abc import Iterator

from abduce.engine.case import Case
from abduce.engine.method import Asked, RuleMethod
from abduce.engine.texts import question_in
from abduce.errors import AbduceError
from abduce.explain.account import Accounts
from abduce.explain.explainers import explainer_of
from abduce.explain.proof import authors_words, rule_facts
from abduce.explain.statements import statement_of
from abduce.explain.tree import Explanation, Step
from abduce.model.beliefs import Degrees, ranked
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.phrasing.phrases import Phrases
from abduce.wording.names import capitalised, fold, nearest


def find_rules(model: Model, name: str) -> list[Rule]:
    """By name, or by line for those that have none."""
    wanted = fold(str(name)).removeprefix("rule-")
    named = [rule for rule in model.rules if wanted in map(fold, rule.names)]
    line = wanted.removeprefix("at-").removeprefix("line-")
    if rules := named or [rule for rule in model.rules if str(rule.place.line) == line]:
        return rules
    say = model.language.say
    if near := nearest(wanted, [rule.name for rule in model.rules]):
        raise AbduceError(
            say("there is no rule called `{name}`. Did you mean `{other}`?", name=name, other=near)
        )
    raise AbduceError(
        say("there is no rule called `{name}`. A rule without a name goes by its line number.", name=name)
    )


def describe_rules(model: Model, rules: list[Rule]) -> Explanation:
    phrases, steps = Phrases(model), []
    for rule in rules:
        clauses = [Step("condition", clause) for clause in phrases.rule(rule)]
        heading, facts = phrases.title(rule), rule_facts(rule)
        if rule.context:
            heading = model.language.say("{rule}, for each {thing}", rule=heading, thing=rule.context)
        text = f"{capitalised(heading)} ({facts['file']}:{facts['line']})"
        steps.append(Step("belief", text, clauses + authors_words(rule, model), facts))
    return Explanation(*steps)


def describe_variable(template: Model, case: Case, name: str) -> Step:
    """`template` has the formulas as they were written, before they were spelt out for the instances."""
    variable, belief, phrases = case.model.variables[name], case.belief(name), Phrases(case.model)
    steps = [Step("note", line) for line in _how_it_is_found(template, case, name, phrases) if line]
    text = phrases.language.say(
        "So far {claim}, because {reason}",
        claim=statement_of(case, name),
        reason=Accounts(case, [name]).reason(name),
    )
    steps.append(Step("belief", text))
    if isinstance(belief, Degrees):
        degrees = [(phrases.value(name, value), cf) for value, cf in ranked(variable, belief)]
        if variable.type.is_condition:
            sides = (
                [(True, belief.pro[0]), (False, belief.con[0])]
                if belief.probable
                else [(True, belief.pro[0])]
            )
            degrees = [(variable.type.show(variable, side), cf) for side, cf in sides]
        steps[-1].children = [
            Step("condition", f"{value}: {phrases.degree(cf)}", bar=cf) for value, cf in degrees
        ]
    if variable.terms:
        from abduce.explain.plots import terms_step

        steps.append(terms_step(case, name))
    heading = f"{name} ({variable.type.word})"
    return Step(
        "belief",
        f"{heading}: {case.model.worded(variable.label, variable.instance)}" if variable.label else heading,
        steps,
    )


def _how_it_is_found(template: Model, case: Case, name: str, phrases: Phrases) -> Iterator[str]:
    variable, method, language = case.model.variables[name], case.program.methods[name], phrases.language
    yield case.model.worded(variable.help, variable.instance)
    yield from (step.text for step in authors_words(variable, case.model))
    if variable.askable:
        question, answers = question_in(case, variable), variable.type.accepts(variable)
        yield language.say("Asked as: {question} Answer {answers}.", question=question, answers=answers)
    if (formula := template.variables[variable.declared_name].formula) is not None:
        yield language.say("Defined as: {formula}", formula=Phrases(template).formula(formula))
    if isinstance(method, RuleMethod) and method.clauses:
        rules = language.all_of(list(dict.fromkeys(phrases.title(rule) for rule, _ in method.clauses)), 8)
        if variable.by:
            yield language.say("Found by {method}, from {rules}", method=variable.by, rules=rules)
        else:
            yield language.say("Found by {rules}", rules=rules)
    if variable.default:
        yield language.say("By default: {claim}", claim=phrases.answer(variable, variable.default))
    if not isinstance(method, Asked):
        yield from explainer_of(method).describe(case, method)
