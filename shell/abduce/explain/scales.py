"""What a degree measures: a certainty, a probability or a membership. Each has its own words."""

from typing import Literal, TypeAlias

from abduce.engine.case import Case
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.beliefs import Degrees
from abduce.model.formulas import Condition, Fuzzy, Is, leaves
from abduce.wording.degrees import certainty_word, probability_word
from abduce.wording.language import Language

Scale: TypeAlias = Literal["certainty", "probability", "membership"]


def scale_of(case: Case, key: str) -> Scale:
    belief, name = case.belief(key), case.method(key).variable.name
    if not isinstance(belief, Degrees):
        return "certainty"
    if belief.probable:
        return "probability"
    is_membership = case.model.variables[name].combination.is_fuzzy or _names_a_fuzzy_condition(case, name)
    return "membership" if is_membership else "certainty"


def _names_a_fuzzy_condition(case: Case, name: str) -> bool:
    pending, seen = [name], {name}
    while pending:
        formula = case.model.variables[pending.pop()].formula
        for leaf in leaves(formula) if isinstance(formula, Condition) else ():
            if isinstance(leaf, Fuzzy):
                return True
            if isinstance(leaf, Is) and leaf.variable not in seen:
                seen.add(leaf.variable)
                pending.append(leaf.variable)
    return False


def word_on(scale: Scale, degree: float, language: Language) -> str:
    in_words = {"certainty": certainty_word, "probability": probability_word, "membership": _membership_word}
    return in_words[scale](degree, language)


def _membership_word(degree: float, language: Language) -> str:
    """It says how far something is so, and nothing of how likely that is."""
    if degree >= 1 - DEGREE_TOLERANCE:
        return language.word("membership", "fully")
    if degree >= 0.7 - DEGREE_TOLERANCE:
        return language.word("membership", "mostly")
    if degree >= 0.3 - DEGREE_TOLERANCE:
        return language.word("membership", "partly")
    return language.word("membership", "slightly")
