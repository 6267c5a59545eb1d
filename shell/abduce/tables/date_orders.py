"""A column of dates has one order. `04/25/2024` shows that the `06/04/2024` above it is not 6 April."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from abduce.errors import AnswerError
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.reading import shown
from abduce.model.written_dates import order_in, order_proved_by
from abduce.tables.cells import Cells, distinct, is_polars
from abduce.tables.layout import HeaderLayout

# Cells that surely prove no other order: ISO dates, and those that have a month where the order puts it.
_ISO, _MONTH = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "(?:0?[0-9]|1[0-2])"
_IN_ORDER = {
    "day": f"^(?:{_ISO}|[0-9]{{1,2}}[/.-]{_MONTH}[/.-][0-9]{{4}})$",
    "month": f"^(?:{_ISO}|{_MONTH}[/.-][0-9]{{1,2}}[/.-][0-9]{{4}})$",
}


def ordered_columns(model: Model, layout: HeaderLayout) -> list[int]:
    """The positions of the dates that would be read in the order of the file's language."""
    columns = layout.answers | layout.labels
    dates = [at for path, at in columns.items() if model.variables[declared_name(path)].type.is_date]
    return dates if dates and order_in(model.language) else []


def refuse_other_order(
    model: Model, layout: HeaderLayout, columns: Mapping[int, Cells], place_of: Callable[[int], str]
) -> None:
    for position in ordered_columns(model, layout):
        order, cells = order_in(model.language), columns.get(position, [])
        rows: Any = range(len(cells))
        if is_polars(cells):
            if not str(cells.dtype).startswith(("String", "Categorical", "Enum")):
                continue
            cells = cells.cast(str)
            rows = (~cells.str.contains(_IN_ORDER[order or ""])).arg_true()
            cells = cells.gather(rows)
        raws, kinds = distinct(cells)
        proofs = [isinstance(raw, str) and order_proved_by(raw) not in (None, order) for raw in raws]
        if any(proofs):
            row = int(np.array(proofs)[kinds].argmax())
            other = "month" if order == "day" else "day"
            raise AnswerError(
                f"{place_of(rows[row])}, column `{layout.header[position].strip()}`: "
                f"{shown(raws[kinds[row]])} has its {other} first, but in {model.language.tag} the {order} "
                "comes first, so the other dates of this column could be misread. Write them as 2024-04-25."
            )
