"""How goals depend on rules and questions: as a tree, or as text for Graphviz or Mermaid."""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from abduce.calculi.networks.loops import connected
from abduce.errors import printable
from abduce.explain.tree import Explanation, Step
from abduce.model.distributions import ProbabilityTable
from abduce.model.formulas import Aggregate, Condition, Formula, Leaf, Read, all_of, parts_of
from abduce.model.model import Model
from abduce.model.rules import Rule
from abduce.model.variables import Variable
from abduce.phrasing.phrases import Phrases
from abduce.wording.names import counted

_LABEL_WIDTH = 30
_DOT_STYLES = {
    "goal": "shape=ellipse, peripheries=2",
    "question": "shape=ellipse, style=filled, fillcolor=lightblue",
    "variable": "shape=ellipse",
    "rule": "shape=box",
}
_MERMAID_BRACKETS = {
    "goal": ("(((", ")))"),
    "question": ("[/", "/]"),
    "variable": ("([", "])"),
    "rule": ("[", "]"),
}


@dataclass(slots=True, eq=False)
class Node:
    # goal, question, variable or rule
    kind: str
    name: str
    detail: str
    # What it is found from, by rules or by a formula.
    sources: list["Node"] = field(default_factory=list, repr=False)
    # What its probability table is conditioned on.
    parents: list["Node"] = field(default_factory=list, repr=False)
    # All the variables whose tables are joined to its own. Evidence on any of them can move it.
    network: list["Node"] = field(default_factory=list, repr=False)

    @property
    def line(self) -> str:
        return f"{self.name}: {self.detail}" if self.kind == "rule" else self.name + self.detail


class Graph:
    """The goals, and all that bears on them."""

    def __init__(self, model: Model, goals: Collection[str]) -> None:
        english = Phrases(model)
        self._variables = {name: _variable_node(english, each) for name, each in model.variables.items()}
        self._own = {name: each.stands_for for name, each in model.variables.items() if each.stands_for}
        # Each value of an `any of` that is only inferred stands alone, so that a taxonomy shows as one.
        self._values: dict[tuple[str, ...], Node] = {
            (name, value): Node("variable", f"{name} is {value}", "")
            for name, each in model.variables.items()
            if each.type.values_stand_alone and not each.askable
            for value in each.values
        }
        for name, variable in model.variables.items():
            self._variables[name].sources = self._read_by(variable.formula)
        for node, rules in _rule_nodes(english, model.rules):
            conclusions = [then for rule in rules for then in rule.conclusions]
            conditions = (condition for rule in rules for condition in rule.conditions)
            node.sources = self._read_by(*conditions, *(then.expression for then in conclusions))
            concluded = [self._variables[then.variable] for then in conclusions]
            values = [self._values.get((then.variable, *then.values)) for then in conclusions]
            for each in dict.fromkeys([*concluded, *filter(None, values)]):
                each.sources.append(node)
        for tables in connected(model.tables):
            self._add_network(tables)
        for goal in goals:
            node = self._variables[goal]
            # A goal that has a table is not asked.
            node.kind, node.detail = "goal", "" if node.network else node.detail
            if gate := model.gates.get(goal):
                condition = Node("rule", "applies if", english.condition(gate.condition))
                condition.sources = self._read_by(gate.condition)
                node.sources.insert(0, condition)
            node.sources += self._advice(english, model.variables[goal], goal in model.documents)
        self.goals = [self._variables[goal] for goal in goals]
        self.nodes = _reached_from(self.goals)

    def _advice(self, english: Phrases, goal: Variable, is_document: bool) -> Iterator[Node]:
        """The conditions of its advice, and what a document fills in."""
        for each in goal.advice:
            if each.gate:
                condition = english.condition(each.gate.condition)
                lead = ("alerts" if each.is_alert else "says") + f" for each {each.each}" * bool(each.each)
                read = [
                    node
                    for node in self._read_by(each.gate.condition)
                    if node is not self._variables[goal.name]
                ]
                yield Node("rule", f"{lead} if", condition, read)
        shown = [part for each in goal.advice for part in each.parts if isinstance(part, Read)]
        if is_document and shown:
            names = ", ".join(dict.fromkeys(each.variable for each in shown))
            yield Node("rule", "shows", names, self._read_by(*shown))

    def _read_by(self, *formulas: Formula | None) -> list[Node]:
        """The variables that the formulas read, and the contexts that they range over."""
        nodes: list[Node] = []
        for formula in filter(None, formulas):
            if isinstance(formula, Leaf):
                name = self._own.get(formula.variable, formula.variable)
                nodes.append(self._values.get((name, getattr(formula, "value", ""))) or self._variables[name])
            elif isinstance(formula, Aggregate):
                nodes.append(self._variables[formula.context])
            nodes += self._read_by(*parts_of(formula))
        return list(dict.fromkeys(nodes))

    def _add_network(self, tables: list[ProbabilityTable]) -> None:
        network: list[Node] = []
        for table in tables:
            for index, name in enumerate(table.variables):
                node = self._variables[name]
                node.parents = [self._variables[each] for each in table.parents or table.variables[:index]]
                node.network = network
                network.append(node)

    def tree(self) -> Explanation:
        kinds = {"rule": "condition", "question": "answer"}
        steps = {node: Step(kinds.get(node.kind, "belief"), node.line) for node in self.nodes}
        # A network is no tree, so it is listed.
        lists: dict[Node, Step] = {}
        for node, step in steps.items():
            step.children = [steps[source] for source in node.sources]
            if node.network:
                if node.network[0] not in lists:
                    members = [_member_step(each, steps) for each in node.network]
                    lists[node.network[0]] = Step("note", "a network of tables", members)
                step.children.append(lists[node.network[0]])
        return Explanation(*(steps[goal] for goal in self.goals))

    def _edges(self) -> Iterator[tuple[int, int, bool]]:
        """From, to, and whether it is an arrow of a network."""
        numbers = {node: number for number, node in enumerate(self.nodes)}
        for node, number in numbers.items():
            yield from ((numbers[source], number, False) for source in node.sources)
            yield from ((numbers[parent], number, True) for parent in node.parents)

    def dot(self) -> str:
        lines = ["digraph {", "rankdir=LR"]
        for number, node in enumerate(self.nodes):
            label = "\\n".join(
                re.sub(r'["\\]', r"\\\g<0>", row.replace("&", "&amp;")) for row in _label(node)
            )
            lines.append(f'n{number} [label="{label}", {_DOT_STYLES[node.kind]}]')
        for start, end, dashed in self._edges():
            lines.append(f"n{start} -> n{end} [style=dashed]" if dashed else f"n{start} -> n{end}")
        return "\n    ".join(lines) + "\n}"

    def mermaid(self) -> str:
        lines = ["flowchart LR"]
        for number, node in enumerate(self.nodes):
            rows = (re.sub(r"[^\w .,?()'/-]", lambda mark: f"#{ord(mark[0])};", row) for row in _label(node))
            opening, closing = _MERMAID_BRACKETS[node.kind]
            lines.append(f'n{number}{opening}"{"<br>".join(rows)}"{closing}')
        lines += [f"n{start} {'-.->' if dashed else '-->'} n{end}" for start, end, dashed in self._edges()]
        return "\n    ".join(lines)


def _label(node: Node) -> list[str]:
    detail = node.detail if node.kind == "rule" else ""
    return [
        row for text in (node.name, detail) for row in textwrap.wrap(printable(text).strip(), _LABEL_WIDTH)
    ]


def _variable_node(english: Phrases, variable: Variable) -> Node:
    name = f"{variable.name} of each {variable.context}" if variable.context else variable.name
    if variable.role == "context":
        name = f"how many of {variable.name}"
        name = f"{name} in each {variable.context}" if variable.context else name
    detail = f", by {variable.by}" if variable.by else ""
    if variable.name in english.model.documents and isinstance(variable.formula, Condition):
        detail = (
            " (a document)"
            if variable.formula == all_of()
            else f" (a document) if {english.condition(variable.formula)}"
        )
    elif variable.formula and not variable.anonymous:
        detail = f" = {english.formula(variable.formula)}"
    if variable.askable:
        detail += " (asked)" if variable.asked_first else " (asked if its rules give nothing)"
    return Node("question" if variable.askable else "variable", name, detail)


def _rule_nodes(english: Phrases, rules: Iterable[Rule]) -> Iterator[tuple[Node, list[Rule]]]:
    """A whole decision table is one node."""
    for _, group in groupby(rules, lambda rule: rule.row.table if rule.row else id(rule)):
        rule, *others = group
        if rule.row:
            yield (
                Node(
                    "rule",
                    f"table {rule.row.table}",
                    counted(1 + len(others), "weight" if rule.row.column else "row"),
                ),
                [rule, *others],
            )
        else:
            name = rule.title if rule.name else f"line {rule.place.line}"
            yield Node("rule", name, " and ".join(map(english.conclusion, rule.conclusions))), [rule]


def _member_step(node: Node, steps: dict[Node, Step]) -> Step:
    given = f" given {', '.join(parent.name for parent in node.parents)}" if node.parents else ""
    return Step(steps[node].kind, node.name + given + node.detail, [steps[each] for each in node.sources])


def _reached_from(goals: list[Node]) -> list[Node]:
    nodes, seen, networks = list(goals), set(goals), set[int]()
    for node in nodes:
        others = [*node.sources, *(() if id(node.network) in networks else node.network)]
        networks.add(id(node.network))
        nodes += [other for other in dict.fromkeys(others) if other not in seen]
        seen.update(others)
    return nodes
