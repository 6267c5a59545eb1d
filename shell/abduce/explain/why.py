"""`why` at a question: the chain from it up to its goal, one link at a time."""

from collections.abc import Iterator
from itertools import pairwise

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link
from abduce.engine.intervals import Influence
from abduce.engine.method import RuleMethod
from abduce.engine.reach import Reaching
from abduce.explain.plain import PlainPhrases
from abduce.explain.proof import authors_words, rule_facts
from abduce.explain.tree import Explanation, Step
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.formulas import AtLeast, Condition, Formula, Is, Known, leaves
from abduce.model.keys import REACH, key_of
from abduce.model.rules import Clause
from abduce.model.variables import Variable
from abduce.phrasing.phrases import is_one_phrase

_CLAIMS_SHOWN = 5


def why(bounds: BeliefBounds, chain: list[Link], level: int) -> Explanation:
    """Level 0 says what needs the answer, and each level above is one step nearer the goal."""
    phrases, asked, top = PlainPhrases(bounds.model), chain[-1].method.variable, chain[0].method.variable
    links = _links(chain)
    steps, say = [], phrases.language.say
    if level == 0 and not asked.asked_first:
        text = say("No rule could settle {topic}, so it is asked.", topic=phrases.topic(asked.name))
        steps.append(Step("note", text))
    if 0 <= level < len(links):
        steps.append(_link(bounds, *links[-1 - level]))
    if level >= len(links) - 1:
        steps.append(Step("note", _purpose(bounds, phrases, top)))
    return Explanation(*steps, is_prose=True)


def _links(chain: list[Link]) -> list[tuple[Link, Variable]]:
    """Those that are steps to the reader, each with the variable that it needs."""
    links: list[tuple[Link, Variable]] = []
    for link, below in pairwise(chain):
        variable, needed = link.method.variable, below.method.variable
        if links and variable.anonymous and not link.need.reason:
            # A part of a formula has no name to call it by.
            links[-1] = links[-1][0], needed
        elif link.need.clause or link.need.reason or variable is not needed:
            links.append((link, needed))
    return links


def _purpose(bounds: BeliefBounds, phrases: PlainPhrases, top: Variable) -> str:
    say, topic = phrases.language.say, phrases.topic(top.name)
    if top.name in bounds.goals:
        return say("Finding out {topic} is a goal of this consultation.", topic=topic)
    if top.anonymous:
        return say("That comes first, since it decides what else is asked.")
    if top.role == "context":
        return say("Finding out {topic} comes first, since each of them bears on the results.", topic=topic)
    return say("Finding out {topic} is needed for the advice.", topic=topic)


def _link(bounds: BeliefBounds, link: Link, needed: Variable) -> Step:
    method, need = link
    clause, reason = need.clause, need.reason
    method = method.subject if isinstance(method, Reaching) else method
    variable, phrases = method.variable, PlainPhrases(bounds.model, method.variable.instance)
    lead = phrases.language.say(
        "Knowing {topic} helps to find out {goal}.",
        topic=phrases.topic(needed.name, "" if needed.askable else need.value),
        goal=PlainPhrases(bounds.model).topic(variable.name, method.value),
    )
    step = Step("belief", lead, facts={"variable": variable.name, "needs": needed.name})
    if reason:
        step.children = [Step("note", line) for line in reason().splitlines()]
    elif clause and isinstance(method, RuleMethod):
        step.children = list(_rule(bounds, phrases, clause, need, method.threshold))
        step.facts |= rule_facts(clause[0])
    elif isinstance(variable.formula, Condition) and not variable.anonymous:
        outcome = phrases.claim(variable.name, ())
        step.children = list(_premise(bounds, phrases, variable.formula, need, 0.0, outcome, True))
    return step


def _rule(
    bounds: BeliefBounds, phrases: PlainPhrases, clause: Clause, need: Influence, threshold: float
) -> Iterator[Step]:
    (rule, conclusion), say = clause, phrases.language.say
    is_sure = abs(conclusion.cf) == 1 and not conclusion.ratios
    yield from _premise(
        bounds, phrases, rule.condition, need, threshold, phrases.outcome(conclusion), is_sure
    )
    if rule.unless:
        text = say("That is so unless {claim}.", claim=phrases.condition(rule.unless))
        yield Step("asking" if _reads(bounds, rule.unless, need) else "open", text)
    if rule.assuming:
        text = say("That assumes that {claim}.", claim=phrases.condition(rule.assuming))
        yield Step("asking" if _reads(bounds, rule.assuming, need) else "open", text)
    yield from authors_words(rule, phrases.language)


def _reads(bounds: BeliefBounds, formula: Formula | None, need: Influence) -> bool:
    return any(
        key_of(bounds.model, leaf) == need.key.removesuffix(REACH)
        and need.value in ("", leaf.value if isinstance(leaf, Is) else "")
        for leaf in leaves(formula)
    )


def _premise(
    bounds: BeliefBounds,
    phrases: PlainPhrases,
    condition: Condition,
    need: Influence,
    threshold: float,
    outcome: str,
    is_sure: bool,
) -> Iterator[Step]:
    """What is met already, and what would follow from the rest."""
    language, met, unmet = phrases.language, list[str](), list[str]()
    for part in _requirements(bounds, condition, need, threshold):
        is_asked = _reads(bounds, part, need)
        if bounds.span(part)[0] > threshold + DEGREE_TOLERANCE and not is_asked:
            if isinstance(part, Known) and part.negated:
                yield Step("met", phrases.sentence(phrases.condition(part)))
            else:
                met.append(phrases.part(part))
        else:
            unmet.insert(
                0 if is_asked and len(unmet) >= _CLAIMS_SHOWN - 1 else len(unmet), phrases.part(part)
            )
    if met:
        yield Step(
            "met",
            language.say("So far it seems that {claims}.", claims=phrases.some_of(met, _CLAIMS_SHOWN - 1)),
        )
    claims = language.all_of(unmet, _CLAIMS_SHOWN)
    if unmet and is_sure:
        yield Step("asking", language.say("If {claims}, then {outcome}.", claims=claims, outcome=outcome))
    elif unmet:
        yield Step(
            "asking",
            language.say("If {claims}, that suggests that {outcome}.", claims=claims, outcome=outcome),
        )
    else:
        yield Step("for", language.say("That suggests that {outcome}.", outcome=outcome))


def _requirements(
    bounds: BeliefBounds, condition: Condition, need: Influence, threshold: float
) -> list[Condition]:
    """What must all hold. Of alternatives, it takes the one that the question is for, or one that is met."""
    if not isinstance(condition, AtLeast) or is_one_phrase(condition):
        return [condition]
    parts = condition.parts
    if condition.rank == 1 < len(parts):
        met = (part for part in parts if bounds.span(part)[0] > threshold + DEGREE_TOLERANCE)
        chosen = next((part for part in parts if _reads(bounds, part, need)), None) or next(met, None)
        return _requirements(bounds, chosen, need, threshold) if chosen else [condition]
    if condition.rank < len(parts):
        return [condition]
    return [each for part in parts for each in _requirements(bounds, part, need, threshold)]
