"""A degree as a person reads it: in the words of a certainty, a probability or a membership."""

from typing import NamedTuple

from abduce.explain.scales import Scale, word_on
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.wording.degrees import show_degree
from abduce.wording.language import Language


class Certainty(NamedTuple):
    # From -1 to 1.
    degree: float
    number: str
    word: str


def shown_degree(degree: float, language: Language, digits: int = 3) -> str:
    return language.figure(show_degree(degree, digits))


def is_full(degree: float) -> bool:
    return degree >= 1 - DEGREE_TOLERANCE


def certainty_on(scale: Scale, degree: float, language: Language) -> Certainty:
    return Certainty(degree, shown_degree(degree, language), word_on(scale, degree, language))
