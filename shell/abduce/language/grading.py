"""Marks the rules whose `unless` or `assuming` reads something that can be partly true and partly false."""

from collections import defaultdict
from dataclasses import replace

from abduce.model.formulas import Among, Formula, Fuzzy, Is, Reading, leaves
from abduce.model.model import Model


def mark_graded(model: Model) -> Model:
    if not any(rule.guard for rule in model.rules):
        return model
    graded = _graded_variables(model)
    rules = (
        replace(rule, is_graded=True)
        if rule.guard and not graded.isdisjoint(_degrees_in(rule.unless, rule.assuming))
        else rule
        for rule in model.rules
    )
    return replace(model, rules=tuple(rules))


def _degrees_in(*formulas: Formula | None) -> list[str]:
    return [leaf.variable for leaf in leaves(*formulas) if isinstance(leaf, Is | Among | Fuzzy)]


def _graded_variables(model: Model) -> set[str]:
    """Those with terms, probabilities or masses, and the named conditions that read them."""
    pending = [name for table in model.tables for name in table.variables]
    readers = defaultdict(list)
    for name, variable in model.variables.items():
        if variable.terms or variable.combination.is_graded or isinstance(variable.formula, Reading):
            pending.append(name)
        for read in _degrees_in(variable.formula) if variable.type.is_condition else ():
            readers[read].append(name)
    graded = set[str]()
    while pending:
        graded.add(name := pending.pop())
        pending += readers.pop(name, ())
    return graded
