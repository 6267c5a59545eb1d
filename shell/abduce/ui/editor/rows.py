"""What each cell of a decision table is for, judged by its header."""

from collections.abc import Iterator

from lark import Token

from abduce.language.grids import cells_at, split_row, words_in
from abduce.ui.editor.slots import Slot
from abduce.wording.names import fold

_REMARKS = ("because", "source")


def slot_under(statement: list[Token], header: Token | None, column: int) -> Slot:
    """Without a header, the cell is in the header."""
    if header is None:
        return Slot(_weighed_in(statement) if column else "", takes_variable=True)
    heading = fold("".join(split_row(header)[column : column + 1]))
    return Slot() if heading in _REMARKS else Slot(heading, takes_variable=True)


def _weighed_in(statement: list[Token]) -> str:
    """The variable whose values may be headers: the only one decided, if it has no column."""
    names = [fold(token) for token in statement[1:] if token.type == "NAME" and token.lower() != "the"]
    header = next((split_row(token) for token in statement if token.type == "ROW"), [])
    return names[0] if names and "," not in statement and names[0] not in map(fold, header) else ""


def words_in_rows(statement: list[Token]) -> Iterator[tuple[Token, Slot]]:
    header = None
    for row in (token for token in statement if token.type == "ROW"):
        slots = [slot_under(statement, header, column) for column in range(len(split_row(row)))]
        for (cell, start), slot in zip(cells_at(row), slots, strict=True):
            words = words_in(cell, start)
            # A header of several words is a label.
            yield from ((word, slot) for word in words if header or len(words) == 1)
        header = header or row
