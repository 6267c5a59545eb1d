"""What a line that is no answer may yet have meant. A guess is only ever offered back."""

from collections.abc import Iterable

from abduce.model.variables import Variable
from abduce.model.vocabulary import everyday_words, loosely
from abduce.wording.names import bare_words


def answer_within(
    line: str, variables: Iterable[Variable], with_names: bool = False
) -> tuple[Variable, str] | None:
    """The one value whose words the line holds, with nothing that denies them. A yes/no goes by its name."""
    words = bare_words(line)
    found: list[tuple[Variable, str, set[int]]] = []
    for variable in variables:
        spellings = [
            (value, each)
            for value in variable.type.words(variable)
            for each in variable.vocabulary.spellings(value)
        ]
        spellings += [("yes", variable.declared_name)] if with_names and variable.type.is_condition else []
        for value, spelling in spellings:
            size = len(own := bare_words(spelling))
            starts = (at for at in range(len(words)) if size and words[at : at + size] == own)
            found += [(variable, value, set(range(at, at + size))) for at in starts]
    # `rapid clicking` is not also `clicking`.
    found = [each for each in found if not any(each[2] < other[2] for other in found)]
    if len({(variable.name, value) for variable, value, _ in found}) != 1:
        return None
    (variable, value, _), held = found[0], set().union(*(places for _, _, places in found))
    negations = everyday_words(variable.language).negations
    is_denied = any(loosely(word) in negations for at, word in enumerate(words) if at not in held)
    return None if is_denied else (variable, value)
