"""A cell that says `yesterday` goes by its own row's `today`."""

import numpy as np

from abduce.engine.fast.answer_columns import IN_BULK, AnswerColumn
from abduce.maths.columns import COLUMNS
from abduce.maths.operations import NAN
from abduce.model.vocabulary import everyday_words, loosely
from abduce.tables.cells import Cells, distinct


def move_to_their_days(column: AnswerColumn, cells: Cells, today: AnswerColumn) -> list[int]:
    """They have been read by the local date. Gives the rows that are then out of range."""
    variable, everyday = column.variable, everyday_words(column.variable.language)
    if not column.answers:
        return []
    raws, kinds = distinct(cells)
    words = (loosely(everyday.without_fillers(raw)) if isinstance(raw, str) else "" for raw in raws)
    days = np.array([everyday.days_from_today.get(word, NAN) for word in words])[kinds] + today.belief().value
    moves = (column.codes >= 0) & np.isfinite(days)
    column.cfs = np.where(moves, column.belief().cf, column.cfs)
    column.numbers, column.codes = (
        np.where(moves, days, column.numbers),
        np.where(moves, IN_BULK, column.codes),
    )
    return np.flatnonzero(moves & ~variable.type.fits(COLUMNS, variable, days)).tolist()
