"""Words for the person consulted, who has not seen the rules: no name of a variable, and no cf."""

import re
from collections.abc import Sequence

from abduce.model.formulas import Condition, Count
from abduce.model.variables import Variable
from abduce.phrasing.phrases import WordedPhrases
from abduce.wording.names import capitalised

_WORD = re.compile(r"[^\W\d_]{3}")


def _has_only_a_question(variable: Variable) -> bool:
    is_worded = bool(variable.question) and not variable.question_parts
    return is_worded and not variable.label and variable.role in ("ask", "context")


def _goes_by_its_question(variable: Variable) -> bool:
    """A name that is a word will do as the subject of a sentence, but not as a whole claim."""
    needs_words = variable.type.is_condition or not _WORD.match(variable.declared_name)
    return needs_words and _has_only_a_question(variable)


class PlainPhrases(WordedPhrases):
    def name(self, variable: Variable) -> str:
        formula = variable.formula
        # A count over instances has a part for each of them, and is clearer as it was written.
        if variable.anonymous and formula and not (isinstance(formula, Count) and self.model.contexts):
            return self.formula(formula)
        if _goes_by_its_question(variable):
            return self._answer_to(variable)
        return " ".join(re.split("[-_]", variable.declared_name))

    def _answer_to(self, variable: Variable) -> str:
        return self.language.say("the answer to “{question}”", question=variable.question)

    def topic(self, name: str, value: str = "") -> str:
        variable = self.variables[name]
        gated = [goal for goal, gate in self.model.gates.items() if gate.variable == variable.declared_name]
        if gated:
            goals = self.language.all_of(
                [
                    self.topic(variable.instance + goal)
                    for goal in gated
                    if variable.instance + goal in self.variables
                ],
                3,
            )
            return self.language.say("whether there is any need to find out {topic}", topic=goals)
        if _has_only_a_question(variable) and not (value and variable.type.values_stand_alone):
            return self.placed(self._answer_to(variable), variable)
        if variable.type.is_condition:
            return self.language.say("whether {claim}", claim=self.claim(name, ()))
        return super().topic(name, value)

    def fact(self, variable: Variable, negated: bool) -> str:
        if variable.label:
            return super().fact(variable, negated)
        if variable.anonymous and isinstance(variable.formula, Condition):
            return self.condition(variable.formula.negated_if(negated))
        if _goes_by_its_question(variable):
            return self.has(variable.name, variable.type.show(variable, not negated))
        # A name may be any part of speech, so it is only quoted.
        if negated:
            return self.placed(self.language.say("“{name}” is false", name=self.name(variable)), variable)
        return self.placed(self.language.say("“{name}” is true", name=self.name(variable)), variable)

    def claim(self, name: str, values: Sequence[str], negated: bool = False) -> str:
        """Where a denial leaves one value, it names that."""
        if negated and len(others := self.left_by_denial(self.variables[name], values)) == 1:
            return self.has(name, others[0])
        return super().claim(name, values, negated)

    def some_of(self, items: Sequence[str], most: int) -> str:
        """The first few of a list. A count of the rest would only puzzle."""
        listed = self.language.all_of(items[:most])
        return self.language.say("{items}, among other things", items=listed) if items[most:] else listed

    def sentence(self, claim: str) -> str:
        return capitalised(self.language.word("sentence", "{claim}.", claim=claim))
