"""A network in which one variable stands in for many childless ones that have the same parents.

Its value is the combination of those parents. So a finding about any of the siblings is a likelihood of the
stand-in, and their distributions follow from its own. Hundreds of symptoms then cost as much as one.
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abduce.maths.logarithms import Array, log
from abduce.maths.networks import Network
from abduce.maths.tables import Evidence, Finding, LogLikelihood, Table, log_likelihood

FEWEST_SIBLINGS = 12
# The table of a stand-in has the square of this many cells.
_MOST_COMBINATIONS = 64


class Condensed:
    def __init__(self, whole: Network, kept: Container[str]) -> None:
        """The variables that are `kept` have no stand-in."""
        self.whole = whole
        self.names = [name for table in whole.tables for name in table.variables]
        self.places = {name: place for place, name in enumerate(self.names)}
        families = defaultdict(list)
        for table in whole.tables:
            name = table.variables[0]
            is_lone = isinstance(table, Table) and table.parents and not whole.graph.children[name]
            if is_lone and name not in kept:
                families[table.parents, whole.sizes[name]].append(name)
        self.stand_ins: dict[str, str] = {}
        # For each stand-in, the places of its siblings and their tables, with the parents on one axis.
        self._families: dict[str, tuple[NDArray[np.intp], Array]] = {}
        added = []
        for (parents, size), names in families.items():
            shape = [whole.sizes[parent] for parent in parents]
            if len(names) >= FEWEST_SIBLINGS and (count := math.prod(shape)) <= _MOST_COMBINATIONS:
                added.append(
                    Table(stand_in := f"\0like {names[0]}", parents, np.eye(count).reshape(*shape, -1))
                )
                self.stand_ins.update(dict.fromkeys(names, stand_in))
                tables = [whole.table_of[name].probabilities.reshape(count, size) for name in names]
                self._families[stand_in] = np.array([self.places[name] for name in names]), np.stack(tables)
        others = [table for table in whole.tables if table.variables[0] not in self.stand_ins]
        self.network = Network([*others, *added], whole.memory_limit) if added else whole

    def name_for(self, name: str) -> str:
        return self.stand_ins.get(name, name)

    def evidence(self, findings: Iterable[tuple[str, Finding]]) -> dict[str, Finding]:
        """For one case. The findings may be about siblings, their stand-ins, or any other variable."""
        evidence: dict[str, Finding] = {}
        logs: dict[str, list[Any]] = defaultdict(list)
        for name, finding in findings:
            if name in self._families and isinstance(finding, LogLikelihood):
                logs[name].append(finding.logs)
            elif name not in self.stand_ins:
                evidence[name] = finding
            elif any(self.whole.certain_and_soft({name: finding})):
                table = self.whole.table_of[name]
                joint = log(table.probabilities) + log_likelihood(table, name, finding)[1]
                logs[self.stand_ins[name]].append(np.logaddexp.reduce(joint, -1).ravel())
        return evidence | {name: LogLikelihood(np.sum(each, 0)) for name, each in logs.items()}

    def certain_and_soft(self, evidence: Evidence) -> tuple[list[str], list[str]]:
        """A sibling that has been seen opens a path, even if its table happens to tell nothing."""
        certain, soft = self.network.certain_and_soft(evidence)
        return certain, [*soft, *(name for name in evidence if name in self._families)]

    def spread(self, joints: Mapping[str, Array]) -> Iterator[tuple[NDArray[np.intp] | int, Array]]:
        """From the joint distribution of each variable with a target, the places and joints of all."""
        for name, joint in joints.items():
            if name in self._families:
                places, tables = self._families[name]
                yield places, np.tensordot(tables, joint, (1, 0))
            else:
                yield self.places[name], joint
