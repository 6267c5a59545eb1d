"""`most probable`: the likeliest values of several variables together."""

import math
from collections.abc import Sequence
from typing import Any

from abduce.calculi.networks.evidence import NetworkEvidence
from abduce.calculi.networks.method import Posterior
from abduce.engine.inquiry import Inquiry
from abduce.errors import AbduceError
from abduce.maths.elimination import TooDense
from abduce.maths.most_probable import most_probable as likeliest


def most_probable(
    inquiry: Inquiry, names: Sequence[str] | None = None
) -> tuple[dict[str, bool | str], float]:
    """The values and their probability given the evidence. By default, of all that are still uncertain."""
    case, say = inquiry.case, inquiry.case.model.language.say
    gatherers = {
        key: method.gatherer
        for key, method in case.program.methods.items()
        if isinstance(method, Posterior) and not method.is_sequence
    }
    for name in names or ():
        if name not in gatherers:
            raise AbduceError(say("`{name}` is not a yes/no or `one of` variable with a table", name=name))
    if not gatherers:
        raise AbduceError(say("this knowledge base has no tables, so nothing has a probability"))
    groups: dict[NetworkEvidence, list[str]] = {}
    for name in dict.fromkeys(names or gatherers):
        groups.setdefault(gatherers[name], []).append(name)
    positions, logarithm = dict[str, int](), 0.0
    for gatherer, targets in groups.items():
        evidence = gatherer.findings(case).evidence
        certain = set() if names else set(gatherer.network.certain_and_soft(evidence)[0])
        try:
            found = likeliest(gatherer.network, [name for name in targets if name not in certain], evidence)
        except TooDense:
            raise AbduceError(
                say("these variables have too many combinations to search: name fewer")
            ) from None
        if found is None:
            raise AbduceError(next(gatherer.notices(case)).message)
        positions |= found[0]
        logarithm += found[1]
    values: dict[str, Any] = {}
    for name in filter(positions.__contains__, names or case.model.variables):
        variable = case.model.variables[name]
        values[name] = variable.type.outcomes(variable)[positions[name]]
    return values, math.exp(logarithm)
