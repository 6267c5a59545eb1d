"""What an answer about each variable would tell of a target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from abduce.maths.elimination import TooDense
from abduce.maths.events import Event, Given
from abduce.maths.logarithms import Array
from abduce.maths.networks import Network
from abduce.maths.tables import Evidence

# What a ranking may cost, in cells multiplied. It is about a second's work.
MOST_EFFORT = 2**26
# A pass that finds every posterior costs about as much as this many single queries.
QUERIES_PER_PASS = 8


@dataclass(frozen=True, slots=True)
class Question:
    variable: str
    # The mutual information, in bits.
    information: float
    # The probability of each answer.
    chances: Array
    # The target's posterior after each answer, which is NaN for an answer that cannot be given.
    posteriors: Array


def questions(
    network: Network, target: str | Event | Given, candidates: Sequence[str], evidence: Evidence
) -> list[Question]:
    """The candidates for one case, most informative first. There are none if the case is impossible.

    The posteriors of an event are for it and for its denial. Where weighing them all would take too long,
    only the nearest are there.
    """
    weighed = list(starmap(_question, joints_with(network, target, candidates, evidence).items()))
    return [weighed[at] for at in best_first(np.array([each.information for each in weighed]))]


def best_first(informations: Array) -> list[int]:
    """The places of those that are not NaN. Rounding errors must not reorder equally good questions."""
    order = np.argsort(-informations.round(12), kind="stable")
    places: list[int] = order[: np.count_nonzero(informations == informations)].tolist()
    return places


def joints_with(
    network: Network, target: str | Event | Given, candidates: Sequence[str], evidence: Evidence
) -> dict[str, Array]:
    """The posterior of each candidate together with the target, as far as `questions` weighs them."""
    if isinstance(target, str):
        name, sides = target, None
    else:
        network, output, evidence = network.wired(target, evidence)
        name, sides = output.variable, np.stack([output.holds, ~output.holds], -1)
    is_sweeping = _is_worth_sweeping(network, name, candidates, evidence)
    joints = dict((_swept if is_sweeping else _one_by_one)(network, name, candidates, evidence))
    if any(np.isnan(joint).any() for joint in joints.values()):
        return {}
    return {
        each: joints[each] if sides is None else joints[each] @ sides for each in candidates if each in joints
    }


def _is_worth_sweeping(network: Network, target: str, candidates: Sequence[str], evidence: Evidence) -> bool:
    passes = network.sizes[target]
    if len(candidates) <= QUERIES_PER_PASS * passes:
        return False
    findings = network.factors.read({**evidence, target: 0}, set(candidates))
    try:
        plan = network.factors.product([], findings, whole=candidates)[0]
    except TooDense:
        return False
    return QUERIES_PER_PASS * passes * plan.work <= MOST_EFFORT


def _swept(
    network: Network, target: str, candidates: Sequence[str], evidence: Evidence
) -> Iterator[tuple[str, Array]]:
    """The posterior of each candidate together with the target, from a pass for each of its values."""
    shares = network.posterior(target, evidence)
    joints = {name: np.zeros((network.sizes[name], len(shares))) for name in candidates}
    for value in np.flatnonzero(shares).tolist():
        for name, posterior in network.posteriors(candidates, {**evidence, target: value}).items():
            joints[name][:, value] = shares[value] * posterior
    yield from joints.items()


def _one_by_one(
    network: Network, target: str, candidates: Sequence[str], evidence: Evidence
) -> Iterator[tuple[str, Array]]:
    """The same from a query for each, nearest first, until the effort is spent."""
    factors, effort = network.factors, 0
    findings = factors.read(evidence, [target])
    folded = factors.folded(findings)
    for turn, other in enumerate(network.graph.nearest_first([target], candidates)):
        targets = [target] if other == target else [other, target]
        known = factors.read(evidence, targets) if other in findings.certain else folded
        try:
            effort += factors.product(targets, known)[0].effort
        except TooDense:
            return
        if turn and effort > MOST_EFFORT:
            return
        joint = network.joint_given(targets, known)
        yield other, np.diag(joint) if other == target else joint


def information(joints: Array) -> Array:
    """In bits, between the variables of the last two axes."""
    # Short axes go first, so that NumPy's inner loop runs along the long one.
    joints = np.ascontiguousarray(joints.T)
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = joints * (np.log2(joints / joints.sum(0)) - np.log2(joints.sum(1, keepdims=True)))
    return np.asarray(np.maximum(0.0, np.where(joints > 0, terms, 0.0).sum((0, 1))))


def _question(candidate: str, joint: Array) -> Question:
    chances = joint.sum(1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Question(candidate, float(information(joint)), chances, joint / chances[:, None])
