"""The likeliest values of several variables together."""

from collections.abc import Mapping

from abduce.model.model import Model
from abduce.phrasing.phrases import Phrases
from abduce.views.certainty import certainty_on
from abduce.views.results import GoalView, ResultLine, ResultsView


def joint_view(model: Model, values: Mapping[str, bool | str], probability: float) -> ResultsView:
    phrases, language = Phrases(model), model.language
    claims = [phrases.claim(name, [str(value)], negated=value is False) for name, value in values.items()]
    words = language.all_of(claims, most=len(claims)) or language.say("nothing is left in doubt")
    line = ResultLine(words, certainty_on("probability", probability, language), None, [], is_result=True)
    return ResultsView([], [GoalView("", language.say("Most probable"), [line], "")], [], [], [], {})
