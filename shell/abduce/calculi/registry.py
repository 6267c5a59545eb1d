"""How each calculus joins the language, the engine and the explanations.

To keep start-up short, explanations are imported only when they are wanted, and so are NumPy and the methods
that few knowledge bases use.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from abduce.calculi.certainty import CertaintyRules
from abduce.calculi.extremes import Extreme
from abduce.calculi.fuzzy.checks import AVERAGE, DEFUZZIFIERS, check_outputs
from abduce.calculi.numbers import AgreedNumber, Sum
from abduce.calculi.odds import Confirmation, Odds, OddsChance, Priors, check_odds, odds_in
from abduce.calculi.ordered import First
from abduce.engine.method import Calculus, Method, RuleMethod
from abduce.language.checks import Statements
from abduce.language.functions import Function
from abduce.model.combinations import Combination
from abduce.model.formulas import Reading
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.model.variables import Variable

if TYPE_CHECKING:
    from abduce.explain.explainers import Explainer
    from abduce.language.scope import Scope


class CertaintyFactors(Calculus):
    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        return CertaintyRules if variable.values and not variable.by else None

    def explainer(self) -> Explainer[CertaintyRules]:
        from abduce.calculi.explanations.certainty import EXPLAINER

        return EXPLAINER


class OrderedRules(Calculus):
    combinations = (Combination("first", ("number", "moment", "one of", "yes/no"), is_ordered=True),)

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        return First if variable.combination.is_ordered else None

    def explainer(self) -> Explainer[First]:
        from abduce.calculi.explanations.ordered import EXPLAINER

        return EXPLAINER


class SumsAndAgreement(Calculus):
    combinations = (Combination("sum", ("number",), adds=True),)

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        if variable.combination.adds:
            return Sum
        return None if variable.values or variable.by else AgreedNumber

    def explainer(self) -> Explainer[RuleMethod]:
        from abduce.calculi.explanations.numbers import EXPLAINER

        return EXPLAINER


class Extremes(Calculus):
    combinations = tuple(
        Combination(word, ("number", "moment"), takes_extreme=True) for word in ("min", "max")
    )

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        return Extreme if variable.combination.takes_extreme else None

    def explainer(self) -> Explainer[Extreme]:
        from abduce.calculi.explanations.extremes import EXPLAINER

        return EXPLAINER


class FuzzyControl(Calculus):
    combinations = (AVERAGE, *DEFUZZIFIERS)

    def check(self, scope: Scope, statements: Statements, rules: Sequence[Rule]) -> None:
        check_outputs(scope, rules)

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        if not variable.combination.is_fuzzy:
            return None
        from abduce.calculi.fuzzy.method import Mamdani, Sugeno

        return Mamdani if variable.combination.concludes_terms else Sugeno

    def explainer(self) -> Explainer[Any]:
        from abduce.calculi.explanations.fuzzy import EXPLAINER

        return EXPLAINER


class BeliefNetworks(Calculus):
    def functions(self, scope: Scope) -> Mapping[str, Function]:
        from abduce.calculi.networks.checks import FUNCTIONS, chance

        return dict.fromkeys((*FUNCTIONS, "p"), Function(partial(chance, scope)))

    def declare(self, scope: Scope, statements: Statements) -> None:
        from abduce.calculi.networks.checks import declare_tables

        declare_tables(scope, statements("table"))

    def check(self, scope: Scope, statements: Statements, rules: Sequence[Rule]) -> None:
        from abduce.calculi.networks.checks import check_tables

        check_tables(scope, statements("table"))

    def complete(self, scope: Scope, model: Model) -> Model:
        from abduce.calculi.networks.checks import check_events
        from abduce.calculi.networks.loops import untangled

        check_events(scope, model)
        return untangled(scope, model) if model.tables else model

    def methods(self, model: Model) -> Iterable[Method]:
        if not model.tables:
            return ()
        from abduce.calculi.networks.method import network_methods

        return network_methods(model)

    def explainer(self) -> Explainer[Any]:
        from abduce.calculi.explanations.networks import EXPLAINER

        return EXPLAINER


class MarkovModels(Calculus):
    def functions(self, scope: Scope) -> Mapping[str, Function]:
        from abduce.calculi.markov import checks

        read, typed = partial(checks.reading, scope), partial(checks.typed, scope)
        numbers = dict.fromkeys(("likelihood", "log-likelihood"), Function(read))
        return numbers | dict.fromkeys(("path", "state", "best"), Function(read, typed))

    def declare(self, scope: Scope, statements: Statements) -> None:
        from abduce.calculi.markov import checks

        checks.declare_models(scope, statements("markov"))

    def methods(self, model: Model) -> Iterable[Method]:
        if not model.markovs:
            return ()
        from abduce.calculi.markov.method import MarkovReading

        variables = model.variables.values()
        return [MarkovReading(model, each) for each in variables if isinstance(each.formula, Reading)]

    def explainer(self) -> Explainer[Any]:
        from abduce.calculi.explanations.markov import EXPLAINER

        return EXPLAINER


class DempsterShafer(Calculus):
    combinations = (
        Combination(
            "dempster-shafer", ("one of",), concludes_sets=True, is_graded=True, runs_on_columns=False
        ),
    )

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        if variable.combination not in self.combinations:
            return None
        from abduce.calculi.dempster import Dempster

        return Dempster

    def explainer(self) -> Explainer[Any]:
        from abduce.calculi.explanations.dempster import EXPLAINER

        return EXPLAINER


class ProspectorOdds(Calculus):
    combinations = (Combination("odds", ("yes/no",), is_graded=True, has_prior=True),)

    def check(self, scope: Scope, statements: Statements, rules: Sequence[Rule]) -> None:
        check_odds(scope, rules)

    def complete(self, scope: Scope, model: Model) -> Model:
        if all(variable.prior is None for variable in model.variables.values()):
            return model
        return replace(model, rules=tuple(Priors(model).rules()))

    def rule_method(self, variable: Variable) -> type[RuleMethod] | None:
        return Odds if variable.combination.has_prior else None

    def methods(self, model: Model) -> Iterable[Method]:
        found = [Confirmation(model, each) for each in model.variables.values() if each.combination.has_prior]
        if not found:
            return ()
        claims = ((each, odds_in(model, each.formula)) for each in model.variables.values())
        chances = [OddsChance(model, each, claim) for each, claim in claims if claim]
        return [*found, *chances, *Priors(model).methods()]

    def explainer(self) -> Explainer[Any]:
        from abduce.calculi.explanations.odds import EXPLAINER

        return EXPLAINER


CALCULI: tuple[Calculus, ...] = (
    CertaintyFactors(),
    OrderedRules(),
    SumsAndAgreement(),
    Extremes(),
    FuzzyControl(),
    BeliefNetworks(),
    MarkovModels(),
    DempsterShafer(),
    ProspectorOdds(),
)
