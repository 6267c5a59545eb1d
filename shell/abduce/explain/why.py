"""`why` at a question: the chain from it up to its goal, one link at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link, subgoal_for
from abduce.engine.intervals import Influence, Subgoal
from abduce.engine.method import Method, RuleMethod
from abduce.engine.reach import Reaching
from abduce.engine.results import shown_in
from abduce.explain.plain import PlainPhrases
from abduce.explain.proof import authors_words, rule_facts
from abduce.explain.tree import Explanation, Step
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.formulas import AtLeast, Condition, Formula, Is, Known, leaves
from abduce.model.keys import REACH, key_of
from abduce.model.rules import Clause
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases, is_one_phrase
from abduce.wording.names import capitalised

_MOST_PLAIN_STEPS, _MOST_CONDITIONS = 3, 12


class _Need(NamedTuple):
    """A link that is a step to the reader."""

    method: Method
    subgoal: Subgoal
    need: Influence
    needed: Variable

    @property
    def is_only_quoted(self) -> bool:
        """A question waits for a value that it shows, which need not bear on its answer."""
        return bool(self.need.reason) and self.need.key in self.method.variable.shown_in_question


def _needs(bounds: BeliefBounds, chain: list[Link]) -> list[_Need]:
    needs: list[_Need] = []
    subgoal = Subgoal(chain[0].method.key)
    for (method, need), below in pairwise(chain):
        variable, needed = method.variable, below.method.variable
        if needs and variable.anonymous and not need.reason:
            # A part of a formula has no name to call it by.
            needs[-1] = needs[-1]._replace(needed=needed)
        elif need.clause or need.reason or variable is not needed:
            needs.append(_Need(method, subgoal, need, needed))
        subgoal = subgoal_for(need, bounds.model.threshold)
    return needs


def purpose_of(bounds: BeliefBounds, chain: list[Link]) -> list[str]:
    """For the person consulted: what the answer leads to, the nearest first and the goal last."""
    phrases, say, asked = PlainPhrases(bounds.model), bounds.model.language.say, chain[-1].method.variable
    if _is_only_a_name(bounds, chain):
        return [_use_of_name(asked)]
    own = [step.text for step in authors_words(asked, bounds.model)]
    needs = [each for each in reversed(_needs(bounds, chain)) if each.method.variable is not asked]
    quoted = next((at for at, each in enumerate(needs) if each.is_only_quoted), len(needs))
    led_to = [each.method.variable for each in needs[:quoted] if not each.method.variable.anonymous]
    # A step without a label has only an identifier, which would mean nothing to the reader.
    steps = [each.name for each in led_to[:-1] if each.label and each is not led_to[-1]]
    topics = map(
        phrases.topic, [*list(dict.fromkeys(steps))[:_MOST_PLAIN_STEPS], *(e.name for e in led_to[-1:])]
    )
    sentences = [
        say("That in turn helps to find out {topic}.", topic=topic)
        if at
        else say("Your answer helps to find out {topic}.", topic=topic)
        for at, topic in enumerate(topics)
    ]
    if needs[quoted:]:
        return [*own, *sentences, say("A later question mentions it.")]
    return [*own, *(sentences or [say("The results depend directly on your answer.")])]


def _is_only_a_name(bounds: BeliefBounds, chain: list[Link]) -> bool:
    name = chain[0].method.variable.name
    return name in bounds.model.namers_of_instances and name not in bounds.goals


def _use_of_name(name: Variable) -> str:
    return name.language.say("The questions and the results will use this name.")


def why(bounds: BeliefBounds, chain: list[Link], level: int) -> Explanation:
    """Level 0 says what needs the answer, and each level above is one step nearer the goal."""
    phrases, asked, top = PlainPhrases(bounds.model), chain[-1].method.variable, chain[0].method.variable
    needs = _needs(bounds, chain)
    if _is_only_a_name(bounds, chain):
        return Explanation(Step("note", _use_of_name(asked)))
    steps, say = authors_words(asked, bounds.model) if level == 0 else [], phrases.language.say
    if level == 0 and not asked.asked_first:
        text = say("No rule could settle {topic}, so it is asked.", topic=phrases.topic(asked.name))
        steps.append(Step("note", text))
    if 0 <= level < len(needs):
        steps.append(_link(bounds, needs[-1 - level]))
    if level >= len(needs) - 1:
        steps.append(Step("note", _goal(bounds, phrases, top)))
    return Explanation(*steps)


def _goal(bounds: BeliefBounds, phrases: PlainPhrases, top: Variable) -> str:
    say, topic = phrases.language.say, phrases.topic(top.name)
    if top.name in bounds.goals:
        return say("Finding out {topic} is a goal of this consultation.", topic=topic)
    if top.anonymous and top.name not in shown_in(
        each for goal in bounds.goals for each in bounds.model.variables[goal].advice
    ):
        return say("That comes first, since it decides what else is asked.")
    if top.role == "context":
        return say("Finding out {topic} comes first, since each of them bears on the results.", topic=topic)
    if top.anonymous:
        return say("That decides what advice you are given.")
    return say("Finding out {topic} is needed for the advice.", topic=topic)


def _link(bounds: BeliefBounds, link: _Need) -> Step:
    method = link.method.subject if isinstance(link.method, Reaching) else link.method
    variable, needed, need = method.variable, link.needed, _weightiest(bounds, link)
    plain, say = PlainPhrases(bounds.model, variable.instance), bounds.model.language.say
    topics = {
        "topic": plain.topic(needed.name, "" if needed.askable else need.value),
        "goal": PlainPhrases(bounds.model).topic(variable.name, method.value),
    }
    step = Step("belief", "", facts={"variable": variable.name, "needs": needed.name})
    if link.is_only_quoted:
        step.text = say("The question about {goal} mentions {topic}, so that is found first.", **topics)
        return step
    step.text = say("Knowing {topic} helps to find out {goal}.", **topics)
    phrases = Phrases(bounds.model, variable.instance)
    if need.reason:
        step.children = [Step("note", line) for line in need.reason().splitlines()]
    elif need.clause and isinstance(method, RuleMethod):
        step.children = [_rule(bounds, phrases, need.clause, need, method.threshold)]
        step.facts |= rule_facts(need.clause[0])
    elif isinstance(variable.formula, Condition) and not variable.anonymous:
        conditions = _conditions(bounds, phrases, variable.formula, need, 0.0)
        step.children = [*conditions, Step("for", phrases.clause("then", phrases.claim(variable.name, ())))]
    step.children += authors_words(variable, bounds.model) if variable is not needed else []
    return step


def _weightiest(bounds: BeliefBounds, link: _Need) -> Influence:
    """Of the live rules that read the same belief, the strongest that an answer could make fire."""

    def weight(need: Influence) -> tuple[bool, float]:
        assert need.clause is not None
        rule, then = need.clause
        own = (leaf for leaf in leaves(rule.condition) if _reads(bounds, leaf, need))
        return any(not (isinstance(leaf, Known) and leaf.negated) for leaf in own), abs(then.cf)

    # Where rules are taken in order, the first is the one that matters.
    if not link.need.clause or link.method.variable.combination.is_ordered:
        return link.need
    rivals = (each for each in bounds.find_out(link.subgoal) if each.clause and each.key == link.need.key)
    return max([link.need, *rivals], key=weight)


def _rule(bounds: BeliefBounds, phrases: Phrases, clause: Clause, need: Influence, threshold: float) -> Step:
    """As MYCIN showed it."""
    rule, conclusion = clause
    steps = list(_conditions(bounds, phrases, rule.condition, need, threshold))
    for word, guard in ("unless", rule.unless), ("assuming", rule.assuming):
        if guard:
            claim = phrases.clause(word, phrases.condition(guard))
            is_asked = _reads(bounds, guard, need)
            text = phrases.language.say("being asked: {claim}", claim=claim) if is_asked else claim
            steps.append(Step("asking" if is_asked else "open", text))
    steps.append(Step("for", phrases.clause("then", phrases.conclusion(conclusion))))
    title = capitalised(phrases.title(rule))
    return Step("condition", title, steps + authors_words(rule, phrases.model), rule_facts(rule))


def _reads(bounds: BeliefBounds, formula: Formula | None, need: Influence) -> bool:
    return any(
        key_of(bounds.model, leaf) == need.key.removesuffix(REACH)
        and need.value in ("", leaf.value if isinstance(leaf, Is) else "")
        for leaf in leaves(formula)
    )


def _conditions(
    bounds: BeliefBounds, phrases: Phrases, condition: Condition, need: Influence, threshold: float
) -> Iterator[Step]:
    say, parts = phrases.language.say, _requirements(bounds, condition, need, threshold)
    shown = [each for at, each in enumerate(parts) if at < _MOST_CONDITIONS or _reads(bounds, each, need)]
    for part in shown[: _MOST_CONDITIONS + 1]:
        claim, (least, most) = phrases.condition(part), bounds.span(part)
        if _reads(bounds, part, need):
            yield Step("asking", say("being asked: {claim}", claim=claim))
        elif least > threshold + DEGREE_TOLERANCE or most - least <= DEGREE_TOLERANCE:
            degree = phrases.degree(bounds.case.degree(part))
            yield Step("met", say("known: {claim} ({degree})", claim=claim, degree=degree))
        else:
            yield Step("open", say("still to find: {claim}", claim=claim))
    if rest := len(parts) - len(shown[: _MOST_CONDITIONS + 1]):
        yield Step("ignored", phrases.language.plural("… and {count} more", "… and {count} more", rest))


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
