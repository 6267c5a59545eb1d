"""Generated tables as people keep them: with texts, dates, prices, words for certainty, and unknowns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

EXPENSES = """
language en-GB
ask reference: text
ask description: text
ask spent: date
ask claimed: date
ask amount: number 0 to 100000 unit "£"
ask kind: one of travel, meal, hotel, equipment
ask receipt: yes/no
ask nights: whole number 1 to 60 default 1
infer limit: number unit "£" by first
infer decision: one of pay, query, refuse by first
    say pay "We will pay £{payable} for {reference}."
let payable = round(min(amount, limit) * (if receipt then 1 else 0.8), 2) unit "£"
rule: if kind is meal then limit = 45
rule: if kind is hotel then limit = 140 * nights
rule: if kind is one of travel, equipment then limit = 2500
rule: if days(spent, claimed) > 90 then decision is refuse
rule: if description contains "wine" or description contains "minibar" then decision is query
rule: if not (reference starts with "EX-") or (amount > 250 and not receipt) then decision is query
rule: if amount > 0 then decision is pay
goal decision
goal payable if decision is pay
"""
_YES, _NO = ("yes", "Yes", "y", "true", "probably", "yes 0.9"), ("no", "No", "n", "false", "no 80%")
_UNKNOWNS = (None, None, None, "unknown", "?", "N/A")
_NAMES = (
    "Ann",
    "Bob",
    "Cy",
    "Dara",
    "Élodie",
    "Femi",
    "Gus",
    "Hana",
    "Ivo",
    "José",
    "Kit",
    "Li",
    "Mo",
    "Nia",
)
_SYLLABLES = ("", "na", "ra", "el", "to", "mi", "sha", "van")


class _Cells:
    """Makes columns of text."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.rng = size, np.random.default_rng(seed)

    def among(self, cells: Sequence[str | None]) -> pl.Series:
        return pl.Series(cells, dtype=pl.String).gather(self.rng.integers(len(cells), size=self.size))

    def either(self, share: float, some: pl.Series, others: pl.Series) -> pl.Series:
        return some.zip_with(pl.Series(self.rng.random(self.size) < share), others)

    def yes_no(self, share: float) -> pl.Series:
        return self.either(share, self.among(_YES), self.among(_NO))

    def numbers(self, low: int, high: int) -> pl.Series:
        return pl.Series(self.rng.integers(low, high + 1, self.size)).cast(pl.String)

    def dates(self, days: Any) -> pl.Series:
        """A third are written day first."""
        dates = pl.Series(np.datetime64("2024-01-01") + days)
        return self.either(0.33, dates.dt.strftime("%d/%m/%Y"), dates.cast(pl.String))

    def prices(self, typical: float) -> pl.Series:
        """Half have the sign of their currency, and commas between thousands."""
        amounts = self.rng.lognormal(np.log(typical), 0.9, self.size).clip(0, 99_999)
        return pl.Series([f"£{each:,.2f}" if at % 2 else f"{each:.2f}" for at, each in enumerate(amounts)])

    def names(self) -> pl.Series:
        return self.among([first + last for first in _NAMES for last in _SYLLABLES])

    def with_unknowns(self, columns: dict[str, pl.Series], share: float = 0.05) -> dict[str, pl.Series]:
        return {name: self.either(share, self.among(_UNKNOWNS), each) for name, each in columns.items()}


def expenses(size: int, seed: int = 1) -> pl.DataFrame:
    cells = _Cells(size, seed)
    spent = cells.rng.integers(0, 700, size)
    things = (
        "Train to Leeds",
        "Dinner, with wine",
        "Hotel and minibar",
        "Taxi",
        "Lunch at the café",
        "Cables",
    )
    texts = {
        "reference": cells.among(["EX-"] * 19 + ["OLD-"]) + cells.numbers(10**6, 10**7),
        "description": cells.either(0.05, cells.among([None]), cells.among(things) + " for " + cells.names()),
    }
    answers = {
        "spent": cells.dates(spent),
        "claimed": cells.dates(spent + cells.rng.integers(0, 110, size)),
        "amount": cells.prices(120),
        "kind": cells.among(["travel", "Meal", "hotel", "equipment"]),
        "receipt": cells.yes_no(0.85),
        "nights": cells.numbers(1, 5),
    }
    return pl.DataFrame(texts | cells.with_unknowns(answers))


def flights(size: int, seed: int = 1) -> pl.DataFrame:
    cells = _Cells(size, seed)
    departure = cells.rng.integers(0, 700, size)
    shares = {"from-europe": 0.8, "to-europe": 0.7, "european-airline": 0.7, "compensated-abroad": 0.1}
    shares |= {"public-ticket": 0.97, "checked-in": 0.95, "told-later": 0.5, "replaced": 0.6}
    answers = {name: cells.yes_no(share) for name, share in shares.items()} | {
        "departure": cells.dates(departure),
        "told": cells.dates(departure - cells.rng.integers(0, 25, size)),
        "problem": cells.among(["delayed", "late", "cancelled", "Canceled"]),
        "cause": cells.among(["technical", "a technical fault", "crew", "weather", "fog", "bird", "other"]),
        "distance": cells.among(["short", "medium", "long"]),
        "passengers": cells.numbers(1, 5),
    }
    for name in ("delay", "new-arrival", "new-departure"):
        answers[name] = cells.numbers(0, 7) + cells.among(["", ".25", ".5", ".75", " hours", ".5 h"])
    return pl.DataFrame({"booking": "B" + cells.numbers(10**6, 10**7)} | cells.with_unknowns(answers))


def homes_to_heat(size: int, seed: int = 1) -> pl.DataFrame:
    """For `heating`. Each has a list of names, such as `Ann, Bob and Cy`."""
    cells = _Cells(size, seed)
    people = pl.Series(1 + cells.rng.binomial(5, 0.3, size))
    names, columns = cells.names(), {}
    for place in range(1, 7):
        if place > 1:
            joint = cells.among([" and "]).zip_with(people == place, cells.among([", "]))
            names = (names + joint + cells.names()).zip_with(people >= place, names)
        own = {"age": cells.numbers(0, 90), "needs-care": cells.yes_no(0.1)}
        own |= {"wages": cells.prices(500), "other-income": cells.prices(60)}
        for name, column in own.items():
            columns[f"person[{place}].{name}"] = column.zip_with(people >= place, cells.among([None]))
    home = {"pays-for-heating": cells.yes_no(0.9), "fuel": cells.among(["gas", "electricity", "oil", "wood"])}
    return pl.DataFrame({"person": names} | cells.with_unknowns(home) | columns)
