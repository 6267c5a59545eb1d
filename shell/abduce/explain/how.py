"""`how`: the proof of a belief, with its arithmetic, down to the answers."""

from collections.abc import Iterable

from abduce.engine.case import Case
from abduce.engine.gc_pause import collection_paused
from abduce.engine.results import applies
from abduce.explain.account import Accounts
from abduce.explain.explainers import explainer_of
from abduce.explain.proof import Proof
from abduce.explain.tree import Explanation, Step
from abduce.model.formulas import Condition


@collection_paused()
def how(case: Case, subjects: Iterable[tuple[str, str]]) -> Explanation:
    """Each subject is a variable, with one of its values or with ""."""
    proof = Proof(case)
    return _finished(proof, [_root(proof, name, value) for name, value in subjects])


def _root(proof: Proof, name: str, value: str) -> Step:
    """A goal that does not apply has the proof of that instead."""
    gate = proof.model.gate_of(name)
    if gate is None or applies(proof.case, name):
        return proof.belief(name, value)
    step = Accounts(proof.case, [name]).inapplicable(name)
    condition = proof.model.variables[gate].formula
    assert isinstance(condition, Condition)
    step.children = [proof.condition(condition)]
    return step


def how_condition(case: Case, condition: Condition) -> Explanation:
    proof = Proof(case)
    return _finished(proof, [proof.condition(condition)])


def _finished(proof: Proof, roots: list[Step]) -> Explanation:
    for step, method, value in proof.unexplained():
        step.children += explainer_of(method).how(proof, method, value)
    roots = list(map(_without_echo, roots))
    (roots[0].children if len(roots) == 1 else roots).extend(proof.passed_over())
    explanation = Explanation(*roots)
    explanation.language = proof.language
    return explanation


def _without_echo(root: Step) -> Step:
    """A variable with one value to explain is explained by that value's step."""
    only = root.children[0] if len(root.children) == 1 else root
    is_echo = only.kind == "belief" and only.facts.get("variable") == root.facts.get("variable")
    is_same = root.facts.get("value") in (only.facts.get("value"), [only.facts.get("value")])
    return only if is_echo and is_same else root
