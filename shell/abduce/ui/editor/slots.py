"""What each place in a statement is for, judged only by the tokens before it, so that a draft will do."""

from collections.abc import Iterator
from typing import NamedTuple

from lark import Token

from abduce.language.tokens import DECLARATIONS
from abduce.wording.names import fold

_DECLARING = (*map(str.upper, DECLARATIONS), "MARKOV")
# A name after one of these is neither a variable nor a value.
_BEFORE_OTHER_NAMES = ("RULE", "BY", "OPERATOR", "LANGUAGE", "WAS")
_BEFORE_VALUE = ("NOT", "VERY", "SOMEWHAT", "EXTREMELY", "ONE", "OF", "LSQB", "MINUS", "PLUS")


class Slot(NamedTuple):
    # The folded name of the variable, or Markov model, whose value or term may stand here.
    owner: str = ""
    takes_variable: bool = False
    declares: bool = False


_VARIABLE, _NEITHER = Slot(takes_variable=True), Slot()


def slots_in(statement: list[Token]) -> list[Slot]:
    """One for each token, and one for whatever is typed next."""
    if statement[0].type in ("OFFER", "SCALE"):
        return [_NEITHER] * (len(statement) + 1)
    is_table = statement[0].type in ("TABLE", "JOINT", "MARKOV")
    return [_NEITHER, *(_in_table if is_table else _in_prose)(statement)]


def _in_prose(statement: list[Token]) -> Iterator[Slot]:
    kinds = [token.type for token in statement]
    # Before it, `one of` declares values. After it, it tests them.
    conditions_start = next((at for at, kind in enumerate(kinds) if kind in ("LET", "IF")), len(kinds))
    # The variable being declared, the one last spoken of, and what a comma would lead to.
    declared, subject, listed, slot = "", "", _VARIABLE, _NEITHER
    for index, (token, kind) in enumerate(zip(statement, kinds, strict=True)):
        before = kinds[max(0, index - 2) : index]
        is_owner = before[-1:] == ["OF"] or before == ["OF", "THE"]
        if kind == "NAME" and slot.declares and not slot.owner:
            declared = fold(token)
        elif kind == "NAME" and slot.takes_variable and not is_owner:
            subject = fold(token)
        elif kind == "RPAR":
            subject = ""
        if kind in _DECLARING or (kind == "THE" and slot.declares):
            slot = Slot(declares=True)
        elif kind == "OF" and declared and index < conditions_start and kinds[index - 1] != "NAME":
            slot = listed = Slot(declared, declares=True)
        elif kind in ("SAY", "ALERT", "VALUE", "DEFAULT", "TERM"):
            slot = listed = Slot(declared, declares=kind == "TERM")
        elif kind == "ALSO":
            slot = listed = _NEITHER
        elif before[-1:] == ["NAMED"]:
            slot = _VARIABLE
        elif kind in _BEFORE_OTHER_NAMES or before[:1] in (["TERM"], ["OPERATOR"]):
            slot = _NEITHER
        elif kind == "IS" or (token in ("=", "==", "!=", "≠") and before[-1:] == ["NAME"]):
            slot = Slot(subject, takes_variable=kind != "IS")
        elif slot.owner and kind in _BEFORE_VALUE:
            if kind in ("OF", "LSQB"):
                slot = listed = Slot(slot.owner)
        elif kind == "COMMA":
            slot = listed
        else:
            slot = _VARIABLE
            listed = listed if kind in ("NAME", "NUMBER", "STRING") else _VARIABLE
        yield slot


def _in_table(statement: list[Token]) -> Iterator[Slot]:
    form = statement[0].type
    # The names before the first row: a table's variable and its parents, or a model and its sequence.
    names: list[str] = []
    slot, row, column = Slot(declares=True) if form == "MARKOV" else _VARIABLE, "", 0
    for token in statement:
        if token.type == "NAME" and not row and not slot.owner:
            names.append(fold(token))
        elif token.type == "OVER":
            slot = _VARIABLE
        elif token.type == "HIDDEN":
            slot = Slot("".join(names[:1]), declares=True)
        elif token.type == "COLON":
            row, slot = ":", Slot("".join(names[1:2] if row == "IN" else names[:1]))
        elif token.type in ("FROM", "IN"):
            row, slot = token.type, Slot("".join(names[:1]))
        elif token.type == "WHEN" or (token.type == "COMMA" and row == "WHEN"):
            row, column = "WHEN", int(form == "TABLE") if token.type == "WHEN" else column + 1
            slot = Slot("".join(names[column : column + 1]))
        yield slot
