"""Steps of the scale that do nothing, and questions that a page never puts."""

from collections.abc import Iterator

from abduce.authoring.lint.examples import Examples
from abduce.authoring.lint.finding import Finding, finding
from abduce.authoring.lint.survey import Survey
from abduce.language.parser import parse
from abduce.language.syntax import place_of
from abduce.maths.operations import DEGREE_TOLERANCE
from abduce.model.formulas import written_text
from abduce.model.source import Place
from abduce.wording.degrees import show_degree


def check_scale(survey: Survey, _: Examples) -> Iterator[Finding]:
    model = survey.model
    for words, cf in () if model.signed else model.scale:
        if 0 < cf <= model.threshold + DEGREE_TOLERANCE:
            reason = f"“{words}” is {show_degree(cf)}, and the threshold is {show_degree(model.threshold)}"
            reason += ", so an answer that is only so sure does not hold"
            fix = "Raise the step, or lower the `threshold`."
            yield finding("too-weak", _place_of_step(survey, words), reason, fix)


def _place_of_step(survey: Survey, words: str) -> Place:
    source = survey.model.place.source
    scale = next(each for each in parse(source).statements if each.data == "scale")
    return place_of(next((each for each in scale.children[1::2] if words in str(each)), scale), source)


def check_pages(survey: Survey, _: Examples) -> Iterator[Finding]:
    for name, page in survey.model.page_of.items():
        variable = survey.model.variables[name]
        if name not in survey.needed and survey.is_own(variable.place):
            reason = f"`{name}` is on the page “{written_text(page.title)}”, but nothing can need it"
            fix = "A page asks only what a goal, its advice or a document needs. Read it there, or remove it."
            yield finding("unused", variable.place, f"{reason}, so it is never asked", fix)
