"""The cells that a spreadsheet has besides text and numbers."""

# Stands in a workbook's cell for a formula whose value was never saved.
UNCALCULATED = "#UNCALCULATED!"
# #N/A is not among them: it is a spreadsheet's way to say unknown.
SPREADSHEET_ERROR = r"^\s*(?:#[A-Z][A-Z/0_]+[!?]|#GETTING_DATA|#{3,}|Err:\d{3})\s*$"
# Those of them that nobody would type as a text.
SURE_ERRORS = frozenset(
    {UNCALCULATED, "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
)


class Percentage(str):
    """A number as its format shows it. Unlike typed text, it surely has a decimal point."""


class Day(str):
    """A date in ISO form, however its format shows it."""


def spreadsheet_fault(cell: str) -> str:
    if cell == UNCALCULATED:
        return (
            "this formula has no saved value. Open the workbook in a spreadsheet, recalculate it and save it."
        )
    return f"`{cell}` is a spreadsheet's error. Mend the cell, or empty it if the answer is unknown."
