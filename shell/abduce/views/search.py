"""The answers that fit what has been typed so far."""

from collections.abc import Iterable

from abduce.model.variables import Variable
from abduce.wording.names import bare_words

_NO_FIT = 3


def answers_fitting(typed: str, variable: Variable) -> list[str]:
    """Their labels, the best fit first. A name or a synonym finds one too."""
    spellings: dict[str, Iterable[str]] = {label: [label] for label in variable.type.completions(variable)}
    for value in variable.offered(variable.type.words(variable)):
        spellings[variable.label_of(value)] = variable.vocabulary.spellings(value)
    wanted = " ".join(bare_words(typed))
    fits = {label: min(_misfit(wanted, each) for each in spelt) for label, spelt in spellings.items()}
    return sorted((label for label, fit in fits.items() if fit < _NO_FIT), key=fits.__getitem__)


def _misfit(wanted: str, spelling: str) -> int:
    """The start is best, and then the start of a later word. A letter or two would be inside too many."""
    words = " ".join(bare_words(spelling))
    fits = [words.startswith(wanted), f" {wanted}" in words, len(wanted) > 2 and wanted in words]
    return fits.index(True) if any(fits) else _NO_FIT
