"""How it joins the language and the engine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from abduce.calculi.odds.method import Confirmation, Odds
from abduce.calculi.odds.priors import Priors
from abduce.engine.calculus import Calculus
from abduce.engine.method import Method, RuleMethod
from abduce.language.checks import Statements
from abduce.model.combinations import Combination
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.model.variables import Variable

if TYPE_CHECKING:
    from abduce.language.scope import Scope

BY_ODDS = Combination("odds", ("yes/no",), is_graded=True, has_prior=True)


class ProspectorOdds(Calculus):
    combinations = (BY_ODDS,)

    def check(self, scope: Scope, statements: Statements, rules: Sequence[Rule]) -> None:
        for variable in scope.variables.values():
            if variable.combination == BY_ODDS and variable.default:
                scope.report(
                    variable.place, f"`{variable.name}` starts from its prior, so it takes no default"
                )
        for rule in rules:
            for then in rule.conclusions:
                if then.ratios and then.rereads:
                    scope.report(rule.place, f"`{then.variable}` cannot be evidence for its own odds")

    def complete(self, scope: Scope, model: Model) -> Model:
        if all(variable.prior is None for variable in model.variables.values()):
            return model
        return replace(model, rules=tuple(Priors(model).rules()))

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        return Odds if variable.combination == BY_ODDS else None

    def methods(self, model: Model) -> Iterable[Method]:
        found = [
            Confirmation(model, each) for each in model.variables.values() if each.combination == BY_ODDS
        ]
        return [*found, *Priors(model).methods()] if found else ()
