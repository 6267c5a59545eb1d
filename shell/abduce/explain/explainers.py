"""What a calculus says of its beliefs. Each names its `Explainer` in calculi/registry.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from abduce.engine.case import Case
from abduce.engine.lets import Let
from abduce.engine.method import Method
from abduce.explain import lets
from abduce.explain.basis import Basis, Ground
from abduce.explain.proof import Proof
from abduce.explain.tree import Step

M = TypeVar("M", bound=Method)


def _from_its_inputs(case: Case, method: Method, value: str) -> Basis:
    return Basis([Ground(1.0, keys=list(method.grounds(case, decisive=True)))], is_calculated=True)


@dataclass(frozen=True, kw_only=True)
class Explainer(Generic[M]):
    """The text that each takes after the method is one of its values, or "" for the belief as a whole."""

    # The steps of the full working, under the belief.
    how: Callable[[Proof, M, str], list[Step]]
    # What the plain accounts are made of. For a yes/no variable the value is always `yes`.
    basis: Callable[[Case, M, str], Basis] = _from_its_inputs
    # Further steps of `why not`. The flag says that the value's denial was wanted.
    why_not: Callable[[Case, M, str, bool], list[Step]] = lambda *_: []
    # Further lines of `show`.
    describe: Callable[[Case, M], list[str]] = lambda *_: []


_OF_LETS = Explainer(how=lets.how, basis=lets.basis)


def explainer_of(method: Method) -> Explainer[Any]:
    if isinstance(method, Let):
        return _OF_LETS
    explainer = method.calculus and method.calculus.explainer()
    assert isinstance(explainer, Explainer)
    return explainer
