"""What an account leaves in doubt: what is assumed, and the answers that could still change the result."""

from collections.abc import Sequence
from functools import cached_property

from abduce.engine.asking.belief_bounds import BeliefBounds
from abduce.engine.asking.chainer import Link, open_questions
from abduce.engine.inquiry import Inquiry
from abduce.explain.plain import PlainPhrases
from abduce.explain.tree import Step

_MOST_NAMED = 3


class Doubts:
    def __init__(self, inquiry: Inquiry, names: tuple[str, ...]) -> None:
        self.inquiry, self.case, self.names = inquiry, inquiry.case, names
        self.say = self.case.model.language.say

    @cached_property
    def _bounds(self) -> BeliefBounds:
        """As if those who answered "unknown" could still find out."""
        known = {name: answer for name, answer in self.inquiry.answers.items() if answer is not None}
        return BeliefBounds(
            self.inquiry.program,
            known,
            (*self.names, *filter(None, map(self.case.model.gate_of, self.names))),
        )

    def _phrases(self, name: str) -> PlainPhrases:
        return PlainPhrases(self.case.model, self.case.model.variables[name].instance)

    def _questions(self, name: str) -> dict[str, list[Link]]:
        chains = open_questions(self._bounds, [name], any_order=True)
        return {chain[-1].method.variable.name: list(chain) for chain in chains}

    def without_result(self, name: str) -> list[Step]:
        if not (names := list(self._questions(name))):
            return []
        text = self.say("It would help to know {topics}.", topics=self._topics(name, names))
        return [Step("unknown", text, facts={"variables": names})]

    def beside_result(self, name: str) -> list[Step]:
        """What is named as assumed is not named again as unknown."""
        steps, claims, phrases = [], self._assumptions(name), self._phrases(name)
        if claims:
            listed = phrases.some_of(list(dict.fromkeys(claims.values())), _MOST_NAMED)
            text = self.say("Until more is known, it is assumed that {claims}.", claims=listed)
            steps.append(Step("default", text, facts={"variables": list(claims)}))
        questions = {each: chain for each, chain in self._questions(name).items() if each not in claims}
        if questions:
            topics = self._topics(name, list(questions))
            if term := self._common_term(name, list(questions.values())):
                text = self.say(
                    "Still unknown, and could change {topic}: {topics}.",
                    topic=phrases.topic(term),
                    topics=topics,
                )
            else:
                text = self.say("Still unknown, and could make a difference: {topics}.", topics=topics)
            steps.append(Step("unknown", text, facts={"variables": list(questions)}))
        return steps

    def _topics(self, name: str, questions: list[str]) -> str:
        phrases = self._phrases(name)
        return phrases.some_of(list(map(phrases.topic, questions)), _MOST_NAMED)

    def _common_term(self, name: str, chains: Sequence[list[Link]]) -> str:
        """The one figure through which all these questions bear on a number, if there is one."""
        terms = set()
        for chain in chains:
            between = (link.method.variable for link in chain[:-1])
            terms.add(next((each.name for each in between if each.label and each.name != name), ""))
        variables, term = self.case.model.variables, terms.pop()
        is_figure = (
            term and not terms and variables[term].type.is_quantity and variables[name].type.is_quantity
        )
        return term if is_figure else ""

    def _assumptions(self, name: str) -> dict[str, str]:
        case, model, phrases, claims = self.case, self.case.model, self._phrases(name), dict[str, str]()
        for each, condition, _ in case.reliance([name]).assumptions if model.can_assume else ():
            variable = model.variables[each]
            if condition:
                claims.setdefault(each, phrases.condition(condition))
            elif variable.default and each != name:
                claims[each] = phrases.answer(variable, variable.default)
        return claims
