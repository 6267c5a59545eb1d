"""A rule about odds reads how far each variable has moved from its prior, so no evidence moves nothing."""

from collections.abc import Container, Iterator
from dataclasses import replace

from abduce.engine.lets import NamedCondition
from abduce.model.formulas import Aggregate, Among, Atom, Condition, Is, Stage, with_atoms
from abduce.model.keys import key_for
from abduce.model.model import Model
from abduce.model.named import named_conditions
from abduce.model.rules import Rule


class NamedConfirmation(NamedCondition):
    """A `let` condition as it would be read if it were written out in such a rule."""

    def __init__(self, model: Model, name: str, confirmed: Condition) -> None:
        super().__init__(model, model.variables[name], key_for(name, Stage.CONFIRMED))
        self._confirmed = confirmed

    @property
    def formula(self) -> Condition:
        return self._confirmed

    def formulas(self) -> tuple[Condition]:
        return (self._confirmed,)


def _confirmed(condition: Condition, with_priors: Container[str]) -> Condition:
    def confirmed(atom: Atom) -> Condition:
        if isinstance(atom, Aggregate):
            return replace(atom, part=with_atoms(atom.part, confirmed))  # type: ignore[arg-type]
        if isinstance(atom, Is | Among) and not atom.stage and atom.variable in with_priors:
            return replace(atom, stage=Stage.CONFIRMED)
        return atom

    return with_atoms(condition, confirmed)


class Priors:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._with_priors = {
            name
            for name, variable in model.variables.items()
            if name in model.tabled or variable.prior is not None
        }
        self._named: dict[str, Condition] = {}
        premises = (rule.condition for rule in model.rules if any(then.ratios for then in rule.conclusions))
        for name, formula in named_conditions(model, premises).items():
            if (confirmed := _confirmed(formula, self._with_priors)) != formula:
                self._with_priors.add(name)
                self._named[name] = confirmed

    def methods(self) -> list[NamedConfirmation]:
        return [NamedConfirmation(self._model, *each) for each in self._named.items()]

    def rules(self) -> Iterator[Rule]:
        """A rule's other conclusions read the premise as usual, so they become a rule of their own."""
        for rule in self._model.rules:
            weighed = tuple(then for then in rule.conclusions if then.ratios)
            if not weighed or (condition := _confirmed(rule.condition, self._with_priors)) == rule.condition:
                yield rule
                continue
            yield replace(rule, condition=condition, conclusions=weighed)
            if others := tuple(then for then in rule.conclusions if not then.ratios):
                yield replace(rule, conclusions=others)
