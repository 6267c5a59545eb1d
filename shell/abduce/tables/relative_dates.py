"""A cell that says `yesterday` goes by its own row's `today`."""

import numpy as np

from abduce.errors import AnswerError
from abduce.maths.groups import Column, groups
from abduce.model.answers import read_answer
from abduce.model.types.date import day_of
from abduce.model.variables import Variable
from abduce.model.vocabulary import everyday_words, loosely
from abduce.tables.cells import Cells, distinct, listed


def read_on_their_days(variable: Variable, cells: Cells, days: Column) -> tuple[Cells, dict[int, str]] | None:
    """The cells with an answer in the place of each such one, and why any is refused. None if none is."""
    words, (raws, kinds) = everyday_words(variable.language).days_from_today, distinct(cells)
    texts = (loosely(text) if any(map(str.isalpha, text)) else "" for text in map(str, raws))
    is_relative = np.array([any(word in text for word in words) for text in texts], bool)
    if not len(rows := np.flatnonzero(is_relative[kinds] & np.isfinite(days))):
        return None
    cells, reasons = list(listed(cells)), dict[int, str]()
    for alike in map(np.ndarray.tolist, groups(rows, [kinds[rows], days[rows]])):
        try:
            answer = read_answer(variable, raws[kinds[alike[0]]], today=day_of(days[alike[0]]))
        except AnswerError as error:
            answer = None
            reasons |= dict.fromkeys(alike, str(error))
        for row in alike:
            cells[row] = answer
    return cells, reasons
