"""Gathers the own beliefs of a network's variables as its evidence."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from abduce.calculi.networks.evidence import (
    finder_of_finding,
    network_of,
)
from abduce.engine.compiler import Compiler
from abduce.engine.evaluation import Evaluation
from abduce.engine.method import Finder, Method
from abduce.engine.notices import Notice
from abduce.errors import AbduceError, Problem
from abduce.maths.elimination import TooDense
from abduce.maths.logarithms import Array
from abduce.maths.networks import Network
from abduce.maths.tables import Evidence
from abduce.model.beliefs import Degrees, State
from abduce.model.distributions import ProbabilityTable
from abduce.model.keys import own_key
from abduce.model.model import Model
from abduce.phrasing.phrases import Phrases


class Findings:
    """The evidence in one network, and whatever has been worked out from it."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.memo: dict[object, Any] = {}


class NetworkEvidence(Method):
    """Its belief has no degrees, only `Findings` as its detail."""

    answerable = False

    def __init__(self, model: Model, tables: list[ProbabilityTable], owner: str = "") -> None:
        self.tables = tables
        self.names = [name for table in tables for name in table.variables]
        self.reads = [own_key(name) for name in self.names]
        super().__init__(model, model.variables[self.names[0]], f"{owner or self.names[0]}°evidence")

    @cached_property
    def network(self) -> Network:
        return network_of(self.model, self.tables)

    def too_dense(self, error: TooDense) -> Problem:
        hint = "Give its variables fewer parents or fewer values, or remove some links."
        return self.tables[0].place.problem(str(error), hint)

    def problems(self) -> Iterator[Problem]:
        """Only tables too large to hold. A dense network may still answer the queries that are put to it."""
        try:
            _ = self.network
        except TooDense as error:
            yield self.too_dense(error)

    def ask(self, query: str, *arguments: Any) -> Any:
        """Every query of the network goes through here, since its targets can make it too dense."""
        try:
            return getattr(self.network, query)(*arguments)
        except TooDense as error:
            raise AbduceError(self.too_dense(error).headline) from None

    def compile(self, compiler: Compiler) -> Finder:
        variables = self.model.variables
        parts = [
            (name, own_key(name), finder_of_finding(compiler.ops, variables[name])) for name in self.names
        ]

        def find(state: State) -> Degrees:
            evidence = {name: found for name, key, read in parts if (found := read(state[key])) is not None}
            return Degrees((), (), detail=Findings(evidence))

        return find

    def findings(self, case: Evaluation) -> Findings:
        findings: Findings = case.belief(self.key).detail
        return findings

    @cached_property
    def _in_instances(self) -> list[str]:
        return [name for name in self.names if self.model.variables[name].instance]

    def posterior(self, name: str, findings: Findings) -> Array:
        """Instances are found together. Each alone would go through the evidence on all the others."""
        if not self.model.variables[name].instance:
            return self.ask("posterior", name, findings.evidence)  # type: ignore[no-any-return]
        if "instances" not in findings.memo:
            findings.memo["instances"] = self.ask("posteriors", self._in_instances, findings.evidence)
        return findings.memo["instances"][name]  # type: ignore[no-any-return]

    def clash(self, case: Evaluation) -> tuple[str, ...]:
        findings = self.findings(case)
        if "clash" not in findings.memo:
            findings.memo["clash"] = self.ask("clash", findings.evidence)
        clash: tuple[str, ...] = findings.memo["clash"]
        return clash

    def said(self, case: Evaluation, name: str, phrases: Phrases) -> str:
        """A variable's own belief in words."""
        variable, belief = self.model.variables[name], case.belief(own_key(name))
        return phrases.answer(variable, variable.type.as_answer(variable, belief))

    def notice_mask(self, compiler: Compiler) -> None:
        return None

    def notices(self, case: Evaluation) -> Iterator[Notice]:
        if clash := self.clash(case):
            language = self.model.language
            claims = language.all_of([self.said(case, name, Phrases(self.model)) for name in clash])
            if len(clash) == 1:
                message = language.say("by the tables, {claim} has probability 0", claim=claims)
            elif len(clash) == 2:
                message = language.say("by the tables, {claims} cannot both be so", claims=claims)
            else:
                message = language.say("by the tables, {claims} cannot all be so", claims=claims)
            yield Notice("impossible", clash[0], message)
