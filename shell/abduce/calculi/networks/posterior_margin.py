"""Whether the most probable value will stay so, whatever the open questions bring.

An uncertain or unknown answer is a mixture of certain ones, so only those need trying. Findings that are
independent once the value is known can each do their worst apart, which makes a naive Bayes model cheap.
"""

import math
from itertools import product

import numpy as np

from abduce.calculi.networks.findings import NetworkEvidence
from abduce.engine.asking.condition_bounds import ConditionBounds

_MOST_COMBINATIONS = 128
# In logarithms. A narrower lead could count as a tie.
_LEAST_LEAD = 1e-6


def keeps_its_lead(gatherer: NetworkEvidence, name: str, bounds: ConditionBounds) -> bool:
    """False is also the answer where it would take too long to tell."""
    variables = bounds.model.variables
    if not getattr(bounds.case.belief(name), "probable", False):
        return False
    unsettled = {each for each, key in zip(gatherer.names, gatherer.reads, strict=True) if key in bounds.open}
    evidence = gatherer.findings(bounds.case).evidence
    settled = {each: finding for each, finding in evidence.items() if each not in unsettled}
    now = gatherer.ask("log_joint", name, settled)
    leader = int(now.argmax())
    rivals = np.isfinite(now) & (np.arange(len(now)) != leader)
    leads = now[leader] - now[rivals]
    worst = leads.copy()
    certain, soft = gatherer.network.certain_and_soft(settled)
    # Each open finding counts as seen, since one answer can make another relevant.
    graph, seen = gatherer.network.graph, [*soft, *unsettled]
    pending = sorted(graph.connected([name], certain, seen) & unsettled)
    while pending and np.all(worst > _LEAST_LEAD):
        linked = graph.connected(pending[:1], [*certain, name], seen)
        group = [each for each in pending if each in linked]
        pending = [each for each in pending if each not in linked]
        sizes = [len(variables[each].states) for each in group]
        if math.prod(sizes) > _MOST_COMBINATIONS or any(variables[each].type.is_series for each in group):
            return False
        least = leads
        for states in product(*map(range, sizes)):
            then = gatherer.ask("log_joint", name, settled | dict(zip(group, states, strict=True)))
            if not np.isfinite(then[leader]):
                return False
            least = np.minimum(least, then[leader] - then[rivals])
        worst += least - leads
    return bool(np.all(worst > _LEAST_LEAD))
