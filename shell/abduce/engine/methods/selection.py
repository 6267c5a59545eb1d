"""Which method finds each belief. The calculi that need NumPy are imported only if a model uses them."""

from collections import defaultdict
from collections.abc import Iterator

from abduce.engine.compiler import key_for
from abduce.engine.methods.base import Asked, Clause, Method, RuleMethod
from abduce.engine.methods.certainty import CertaintyRules
from abduce.engine.methods.first import First
from abduce.engine.methods.formulas import Calculation, Counting, Measuring, NamedCondition
from abduce.engine.methods.numbers import Agreement, Sum
from abduce.language.formulas import Count, Measure, Reading, Stage
from abduce.language.model import DEFUZZIFIERS, Kind, Model, Variable


def own_key(name: str) -> str:
    """Where a variable with a table keeps its own belief, which is evidence for the posteriors."""
    return key_for(name, Stage.OWN)


def methods_for(model: Model) -> Iterator[Method]:
    clauses: dict[str, list[Clause]] = defaultdict(list)
    for rule in model.rules:
        for conclusion in rule.conclusions:
            clauses[conclusion.variable].append((rule, conclusion))
    for name, variable in model.variables.items():
        key = own_key(name) if name in model.tabled else name
        if variable.formula is not None:
            yield from _for_formula(model, variable)
        elif name in clauses:
            yield from _for_rules(model, variable, clauses[name], key)
        else:
            yield Asked(model, variable, key)
    if model.tables:
        from abduce.engine.methods.network import network_methods

        yield from network_methods(model)


def _for_formula(model: Model, variable: Variable) -> Iterator[Method]:
    match variable.formula:
        case Measure("probability" | "confirmation"):
            pass  # These come with the network.
        case Measure():
            yield Measuring(model, variable)
        case Count():
            yield Counting(model, variable)
        case Reading():
            from abduce.engine.methods.markov import MarkovReading

            yield MarkovReading(model, variable)
        case _:
            yield (NamedCondition if variable.kind is Kind.YES_NO else Calculation)(model, variable)


def _for_rules(model: Model, variable: Variable, clauses: list[Clause], key: str) -> Iterator[Method]:
    method, name = _rule_method(variable), variable.name
    yield method(model, variable, clauses, key)
    if any(conclusion.rereads for _, conclusion in clauses):
        plain = [clause for clause in clauses if not clause[1].rereads]
        yield method(model, variable, plain, key_for(name, Stage.UNREFINED), final=False)
    if variable.kind is not Kind.ANY_OF:
        return
    # Each value is a variable of its own, so that one can be concluded from another.
    by_value: dict[str, list[Clause]] = {value: [] for value in variable.values}
    for clause in clauses:
        by_value[clause[1].values[0]].append(clause)
    for value, own in by_value.items():
        yield method(model, variable, own, key_for(name, Stage.CONCLUDED, value), value, final=False)
        if len(plain := [clause for clause in own if clause[1].rereads is not Stage.UNREFINED]) < len(own):
            yield method(model, variable, plain, key_for(name, Stage.UNREFINED, value), value, final=False)


def _rule_method(variable: Variable) -> type[RuleMethod]:
    if variable.by == "average" or variable.by in DEFUZZIFIERS:
        from abduce.engine.methods.fuzzy import Mamdani, Sugeno

        return Sugeno if variable.by == "average" else Mamdani
    if variable.by == "dempster-shafer":
        from abduce.engine.methods.dempster import Dempster

        return Dempster
    plain = Agreement if variable.kind is Kind.NUMBER else CertaintyRules
    return {"first": First, "sum": Sum}.get(variable.by, plain)
