"""Generated households, under the rules that OpenFisca's country template has for January 2017."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

GOALS = ("disposable-income", "total-taxes", "total-benefits")
RULES = f"""
context person 1 to 12
ask birth of person: date
ask adult of person: yes/no
ask salary of person: number 0 to 1000000 unit "€"
ask capital-returns of person: number 0 to 1000000 unit "€"
ask accommodation-size: number 0 to 1000
ask occupancy: one of owner, tenant, free-lodger, homeless

let age of person = years(birth, 2017-01-01)
let basic-income of person = (if age >= 18 then 600 else 0)
let pension of person = (if age >= 62 then 1 else 0)
let income-tax of person = 0.15 * (salary + capital-returns + pension)
let contribution of person = 0.02 * min(salary, 6000)
    + 0.06 * max(0, min(salary, 12400) - 6000) + 0.12 * max(0, salary - 12400)
let income = sum person (salary)
let has-young = some person (age < 6) or (count person (adult) = 1 and some person (age < 8))
let parenting-allowance = (if income <= 500 and has-young then 600 else 0)
let housing-tax = (if occupancy is one of owner, tenant then max(10 * accommodation-size, 200) else 0)
let total-benefits = sum person (basic-income)
let total-taxes = sum person (income-tax) + sum person (contribution) + housing-tax / 12
let disposable-income = income + sum person (capital-returns) + sum person (pension)
    + total-benefits + parenting-allowance - total-taxes
goal {", ".join(GOALS)}
"""
_OCCUPANCIES = ("owner", "tenant", "free-lodger", "homeless")
# Of households with one person, with two, and so on.
_SHARES = (0.3, 0.33, 0.15, 0.13, 0.06, 0.03)


@dataclass
class Households:
    homes: pl.DataFrame
    # With the number of each person's home, and their place in it.
    people: pl.DataFrame

    def by_path(self) -> pl.DataFrame:
        """A column for each answer of each person, such as `person[2].salary`."""
        table = self.homes.with_row_index("home")
        for (place,), people in self.people.group_by("place", maintain_order=True):
            own = people.select("home", pl.exclude("home", "place").name.prefix(f"person[{place}]."))
            table = table.join(own, on="home", how="left", maintain_order="left")
        return table.drop("home").rechunk()

    def as_lists(self) -> pl.DataFrame:
        """A list of objects for each home."""
        person = pl.struct(pl.exclude("home", "place")).alias("person")
        lists = self.people.select("home", person).group_by("home", maintain_order=True).agg("person")
        return self.homes.hstack(lists.drop("home")).rechunk()

    def with_openfisca(self) -> Callable[[], list[Any]]:
        """Its fastest way: the arrays are ready, and are handed straight to a new simulation."""
        from openfisca_core.simulations import Simulation
        from openfisca_country_template import CountryTaxBenefitSystem
        from openfisca_country_template.entities import Household

        system, month = CountryTaxBenefitSystem(), "2017-01"
        columns = [*self.people["birth", "salary", "capital-returns"], self.homes["accommodation-size"]]
        inputs = {each.name.replace("-", "_"): each.to_numpy() for each in columns}
        statuses = system.variables["housing_occupancy_status"].possible_values
        occupancies = self.homes["occupancy"].str.replace("-", "_").to_numpy().astype(str)
        inputs["housing_occupancy_status"] = statuses.encode(occupancies)
        homes = self.people["home"].to_numpy().astype(int)
        roles = np.where(self.people["adult"].to_numpy(), Household.ADULT, Household.CHILD)

        def simulate() -> list[Any]:
            simulation = Simulation(system, system.instantiate_entities())
            simulation.persons.count, household = len(homes), simulation.household
            household.count, household.members_entity_id = self.homes.height, homes
            household.members_role = roles
            for name, values in inputs.items():
                simulation.set_input(name, month, values)
            return [simulation.calculate(goal.replace("-", "_"), month) for goal in GOALS]

        return simulate


def households(size: int, seed: int = 1) -> Households:
    rng = np.random.default_rng(seed)
    sizes = 1 + rng.choice(len(_SHARES), size, p=_SHARES)
    home = np.repeat(np.arange(size, dtype=np.uint32), sizes)
    place = np.arange(len(home)) - (np.cumsum(sizes) - sizes)[home] + 1
    adult = (place == 1) | ((place == 2) & (rng.random(len(home)) < 0.8))
    days = np.where(adult, rng.integers(6600, 32000, len(home)), rng.integers(1, 6500, len(home)))

    def money(share: float, typical: float) -> Any:
        return rng.lognormal(np.log(typical), 0.7, len(home)).round(2) * (
            adult & (rng.random(len(home)) < share)
        )

    people = {"home": home, "place": place, "birth": np.datetime64("2017-01-01") - days, "adult": adult}
    people |= {"salary": money(0.7, 2800), "capital-returns": money(0.2, 150)}
    homes = {
        "accommodation-size": rng.integers(12, 220, size),
        "occupancy": rng.choice(_OCCUPANCIES, size, p=(0.5, 0.44, 0.05, 0.01)),
    }
    return Households(pl.DataFrame(homes), pl.DataFrame(people))
