"""Runs the `test` blocks of a knowledge base."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from abduce.cases.answers import has_today
from abduce.engine.case import Case
from abduce.engine.inquiry import Inquiry, ProgramCache
from abduce.errors import AbduceError
from abduce.explain.how import how_condition
from abduce.explain.statements import statement_of
from abduce.explain.tree import Explanation
from abduce.maths.arithmetic import equal, rounded
from abduce.maths.operations import FLOATS
from abduce.model.formulas import Compare, Condition, Number, leaves
from abduce.model.instances import declared_name
from abduce.model.keys import keys_in
from abduce.model.model import Model
from abduce.model.source import Place
from abduce.model.tests import Expectation, Target, Test
from abduce.wording.degrees import show_degree
from abduce.wording.names import listing


class Failure(NamedTuple):
    place: Place
    found: str
    proof: Explanation


class Verdict(NamedTuple):
    test: Test
    failures: list[Failure]
    # None if the test names instances that it does not have.
    case: Case | None


def run_tests(programs: ProgramCache) -> Iterator[Verdict]:
    # No test may depend on the day on which it is run.
    undated = {"today": None} if has_today(programs.model) else {}
    for test in programs.model.tests:
        try:
            inquiry = Inquiry(programs, {**undated, **test.answers}, (), _paths_in(programs.model, test))
        except AbduceError as error:
            yield Verdict(test, [Failure(test.place, str(error), Explanation())], None)
            continue
        lacks_today = undated.keys() - test.answers.keys()
        failures = [
            (_reads_today(inquiry, expectation) if lacks_today else None) or _check(inquiry, expectation)
            for expectation in test.expectations
        ]
        yield Verdict(test, list(filter(None, failures)), inquiry.case)


def _paths_in(model: Model, test: Test) -> list[str]:
    names = [leaf.variable for expectation in test.expectations for leaf in leaves(expectation.condition)]
    for name in names:
        if name in model.variables and model.variables[name].anonymous:
            names += [leaf.variable for leaf in leaves(model.variables[name].formula)]
    return [name for name in names if name not in model.variables and declared_name(name) != name]


def _reads_today(inquiry: Inquiry, expectation: Expectation) -> Failure | None:
    case = inquiry.case
    case.complete(keys := keys_in(case.model, inquiry.instances.formula(expectation.condition)))
    if not any(method.variable.is_today for method in case.grounds(False, keys)):
        return None
    found = (
        "it depends on `today`, which the test does not give. Add a line such as `given today = 2027-01-31`."
    )
    return Failure(expectation.place, found, Explanation())


def _rounds_to(found: float, target: Target) -> bool:
    decimals, scale = min(target.digits, 300), 1.0
    if target.significant:
        if not found or not target.value or math.isnan(found):
            return found == target.value
        decimals, scale = decimals - 1, 10.0 ** math.floor(math.log10(abs(found)))
    ours, theirs = (rounded(FLOATS.divide(each, scale), decimals) for each in (found, target.value))
    return bool(equal(FLOATS, ours, theirs))


def _check(inquiry: Inquiry, expectation: Expectation) -> Failure | None:
    case = inquiry.case
    condition: Condition = inquiry.instances.formula(expectation.condition)
    found = ""
    if expectation.number and isinstance(condition, Compare):
        value = case.amount(condition.left).value
        if _rounds_to(value, expectation.number):
            condition = Compare("=", condition.left, Number(value))
        elif not math.isnan(value):
            found = f"found {value:.15g}"
    degree = case.degree(condition)
    if _rounds_to(degree, expectation.cf) if expectation.cf else case.holds(condition):
        return None
    if not found and expectation.cf:
        found = f"found cf {show_degree(degree, 6)}"
    elif not found:
        names = list(dict.fromkeys(leaf.variable for leaf in leaves(condition)))
        facts = listing([statement_of(case, name) for name in names[:20]], "and", 4)
        verdict = "fails" if case.fails(condition) else "is undecided"
        found = f"it {verdict}, with cf {show_degree(degree)}"
        found = f"{found}: {facts}" if facts else found
    return Failure(expectation.place, found, how_condition(case, condition))
