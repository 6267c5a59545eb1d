"""What the checks share: each rule's premise in normal form, and what reaches a goal."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from abduce.authoring.lint.premises import Logic, Premise
from abduce.authoring.lint.spans import Domains
from abduce.engine.asking.belief_bounds import shown_in_questions
from abduce.engine.inquiry import ProgramCache
from abduce.engine.method import Method
from abduce.engine.program import Program
from abduce.engine.results import shown_in
from abduce.model.formulas import Formula, Reading, leaves
from abduce.model.rules import Conclusion, Rule
from abduce.model.source import Place
from abduce.model.variables import Variable


class Clause(NamedTuple):
    rule: Rule
    then: Conclusion
    premise: Premise
    # In the order of the file.
    position: int


def is_fuzzy(variable: Variable) -> bool:
    return variable.combination.is_fuzzy


class Survey:
    """Looks at the rules as they are written, so what it finds is true for any number of instances."""

    def __init__(self, programs: ProgramCache) -> None:
        self.programs, self.model = programs, programs.model
        model = self.model
        program = Program(model, programs.calculi) if model.contexts else programs.instantiate(frozenset())[1]
        self.program = program
        # Each comes after all that it reads.
        self.methods = [program.methods[key] for key in program.order(program.methods)]
        # Without a goal a file can only be included, and whoever includes it may add rules.
        self.is_library = not model.goals
        # What a consultation may have to find out. A formula that is tested is used as well.
        self.needed = {method.variable.name for method in self._behind(self._wanted())}
        self.reached = self._behind([*self._wanted(), *self._tested()])
        self.used = {method.variable.name for method in self.reached}
        self.logic = Logic(model, self._domains(), self._graded())
        self.premises = [self.logic.premise(rule.condition, rule.exception) for rule in model.rules]
        self.clauses: dict[str, list[Clause]] = defaultdict(list)
        for position, (rule, premise) in enumerate(zip(model.rules, self.premises, strict=True)):
            for then in rule.conclusions:
                self.clauses[then.variable].append(Clause(rule, then, premise, position))

    def _wanted(self) -> list[str]:
        """The goals and the documents, their conditions, and what their advice needs."""
        model = self.model
        results = model.goals_and_documents
        advice = [each for name in results for each in model.variables[name].advice]
        gates = [gate.variable for gate in model.gates.values()]
        return [*results, *gates, *shown_in(advice), *(each.each for each in advice if each.each)]

    def _tested(self) -> list[str]:
        variables = self.model.variables
        tested = leaves(*(each.condition for test in self.model.tests for each in test.expectations))
        return [leaf.variable for leaf in tested if getattr(variables.get(leaf.variable), "formula", None)]

    def _behind(self, wanted: list[str]) -> list[Method]:
        """With what their questions show, what `this` stands for, and the counts and names of instances."""
        model, program = self.model, self.program
        while True:
            keys = program.order([*wanted, *shown_in_questions(program, tuple(wanted))])
            methods = [program.methods[key] for key in keys]
            implied = {
                name
                for each in (method.variable for method in methods)
                for name in (
                    each.stands_for,
                    each.context,
                    each.named_by,
                    *model.aggregated.get(each.name, ()),
                )
            }
            if not (more := implied.difference(keys, [""])):
                return methods
            wanted = [*wanted, *sorted(more)]

    def _domains(self) -> Domains:
        domains = Domains(self.model)
        for variable in (method.variable for method in self.methods):
            if variable.type.is_quantity:
                domains.add(
                    variable,
                    [then for _, then in self.model.clauses.get(variable.name, ()) if then.expression],
                )
        return domains

    def _graded(self) -> set[str]:
        graded = set(self.model.tabled)
        for variable in (method.variable for method in self.methods):
            reads = (self.model.variables[leaf.variable] for leaf in leaves(variable.formula))
            if (
                variable.combination.is_graded
                or isinstance(variable.formula, Reading)
                or (variable.formula and any(read.terms or read.name in graded for read in reads))
            ):
                graded.add(variable.name)
        return graded | {name for name, each in self.model.variables.items() if each.stands_for in graded}

    def is_own(self, place: Place) -> bool:
        return place.source is self.model.place.source

    def matters(self, name: str, place: Place) -> bool:
        """An included file may offer much that this one does not use."""
        return name in self.used or self.is_own(place)

    def rules(self) -> Iterator[tuple[Rule, Premise]]:
        for rule, premise in zip(self.model.rules, self.premises, strict=True):
            if any(self.matters(then.variable, rule.place) for then in rule.conclusions):
                yield rule, premise

    def formulas(self) -> list[Variable]:
        """Each `let`, with the conditions of goals, advice and requirements as they were written."""
        variables = dict(self.model.variables)
        of_advice = (advice.gate for _, advice in self.model.advice_gates.values() if advice.gate)
        for name, condition in (*self.model.gates.values(), *of_advice):
            variables[name] = replace(variables[name], formula=condition)
        return [each for each in variables.values() if each.formula and self.matters(each.name, each.place)]

    def statements(self) -> Iterator[tuple[Place, list[Formula]]]:
        """The conditions of each rule, and the formula of each `let`."""
        for rule, _ in self.rules():
            yield rule.place, list(rule.conditions)
        yield from ((each.place, [each.formula]) for each in self.formulas() if each.formula)

    def concluded(self) -> Iterator[tuple[Variable, list[Clause]]]:
        """Each variable that has rules, with those of them that can be true."""
        for name, clauses in self.clauses.items():
            if any(self.matters(name, clause.rule.place) for clause in clauses):
                yield self.model.variables[name], [clause for clause in clauses if clause.premise]
