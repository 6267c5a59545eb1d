"""Decision tables and their hit policies."""

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import NamedTuple
from xml.etree.ElementTree import Element

from abduce.authoring.importers.dmn.allowed import Allowed
from abduce.authoring.importers.dmn.columns import Conditions
from abduce.authoring.importers.dmn.document import Document, Refused, name_of, text_of
from abduce.authoring.importers.dmn.draft import cases_of, cell, member, plain, table, values_of, wording_of
from abduce.authoring.importers.dmn.expressions import Meaning, Scope, as_term
from abduce.authoring.importers.dmn.feel import Feel
from abduce.authoring.importers.dmn.inputs import ItemType, Types
from abduce.authoring.importers.dmn.nulls import given
from abduce.authoring.importers.dmn.terms import (
    NULL,
    TRUE,
    Declared,
    Level,
    Term,
    alike,
    conjunction,
    disjunction,
    kind_of,
    number,
    typed,
)

_LISTS = ("COLLECT", "RULE ORDER", "OUTPUT ORDER")
_AGGREGATES = ("COLLECT SUM", "COLLECT MIN", "COLLECT MAX", "COLLECT COUNT")
_POLICIES = ("UNIQUE", "ANY", "FIRST", "PRIORITY", *_LISTS, *_AGGREGATES)


class Tools(NamedTuple):
    document: Document
    feel: Feel
    types: Types
    # The FEEL in an element, which is refused if it is in another language.
    code: Callable[[Element | None], str]


class Output(NamedTuple):
    name: str
    title: str
    # For each rule.
    entries: list[Term]
    default: Term
    # The listed values, the most important first.
    ranking: list[object]
    allowed: Allowed

    @property
    def outcomes(self) -> list[Term]:
        return [*self.entries, self.default]


class Table:
    def __init__(
        self, tools: Tools, scope: Scope, element: Element, result: ItemType, description: str
    ) -> None:
        self.tools, self.scope, self.draft, self.description = tools, scope, scope.draft, description
        self.policy = _policy(element)
        self.is_ordered = self.policy in ("FIRST", "PRIORITY")
        self.rules, inputs, outputs = (element.findall(tag) for tag in ("rule", "input", "output"))
        if not outputs or (len(outputs) > 1 and self.policy in _AGGREGATES):
            raise Refused(f"a table with the hit policy {self.policy} cannot have {len(outputs)} outputs")
        for position, rule in enumerate(self.rules):
            with tools.document.reading(rule, self._subject(position)):
                for tag, columns in (("inputEntry", inputs), ("outputEntry", outputs)):
                    if (size := len(rule.findall(tag))) != len(columns):
                        raise Refused(
                            f"it has {size} of `{tag}`, and the table has {len(columns)} such columns"
                        )
        self.conditions = Conditions(scope, tools.feel)
        for position, column in enumerate(inputs):
            self._read_input(column, [rule.findall("inputEntry")[position] for rule in self.rules])
        self.outputs = [self._output(each, at, len(outputs) > 1, result) for at, each in enumerate(outputs)]
        if len({each.name for each in self.outputs}) < len(outputs):
            raise Refused("two of its outputs have the same name")
        self.order = [at for at in range(len(self.rules)) if at not in self.conditions.impossible]
        # The cells of each concluded column, for each rule.
        self.concluded: dict[str, list[str]] = {}
        self.marks: dict[str, Declared] = {}

    def _subject(self, position: int) -> str:
        return f"`{self.scope.subject}`, rule {position + 1}"

    def _term(self, element: Element | None) -> Term:
        text = self.tools.code(element)
        return NULL if text in ("", "-") else self.scope.term(self.tools.feel.expression(text))

    def _allowed(self, listed: Element | None, *types: ItemType) -> Allowed:
        lists = [self.tools.code(listed), *(text for each in types for text in each.allowed)]
        return Allowed(self.scope, self.tools.feel, lists)

    def _tested(self, column: Element) -> Term | None:
        if self.tools.code(expression := column.find("inputExpression")):
            return self._term(expression)
        # With no expression, Camunda tests the variable of this name.
        if name := name_of(column, "inputVariable"):
            first, *others = name.split(".")
            return as_term(reduce(self.scope.member, others, self.scope.named(first)))
        return None

    def _read_input(self, column: Element, entries: list[Element]) -> None:
        item = self.tools.types.of(column.find("inputExpression"))
        reading = partial(self.tools.document.reading, column, f"`{self.scope.subject}`")
        with reading():
            allowed = self._allowed(column.find("inputValues"), item)
            if tested := self._tested(column):
                allowed.offer(self._described(tested, column, item))
                tested = tested.variable.term if tested.variable else tested
        for position, entry in enumerate(entries):
            with self.tools.document.reading(entry, self._subject(position)):
                self.conditions.add(column, tested, position, self.tools.code(entry))
        if tested:
            with reading():
                allowed.require(tested, name_of(column, "label") or tested.text or "this input")
            if tested.variable and tested.variable.kind == "untyped":
                tested.variable.kind = item.kind

    def _described(self, tested: Term, column: Element, item: ItemType) -> Term:
        """What a column says of an input is all that some models say of it."""
        if not (variable := tested.variable) or not variable.is_input:
            return tested
        if variable.kind == "untyped" and item.fault:
            raise Refused(f"`{variable.name}`: {item.fault}")
        # Camunda's modeller calls every new column a string, so there the cells are believed first.
        if variable.kind == "untyped" and item.kind != "string":
            variable.kind, variable.whole = item.kind, item.whole
        elif item.kind == "number" and not item.whole:
            variable.whole = False
        variable.label = variable.label or name_of(column, "label")
        return variable.term

    def _output(self, column: Element, position: int, is_one_of_several: bool, result: ItemType) -> Output:
        name, types, reading = (
            name_of(column) or name_of(column, "label"),
            self.tools.types,
            self.tools.document.reading,
        )
        if is_one_of_several and not name:
            raise Refused("each of its several outputs needs a name")
        item = types.of(column)
        declared = types.component(result, name) if result.components else result
        entries = []
        for at, rule in enumerate(self.rules):
            with reading(entry := rule.findall("outputEntry")[position], self._subject(at)):
                entries.append(self._term(entry))
        kind = next((each.kind for each in (item, declared) if each.kind != "untyped"), None)
        *entries, default = alike([*entries, self._term(column.find("defaultOutputEntry"))], kind)
        # The decision's own type speaks of the sum or the list, and not of each entry.
        is_single = self.policy not in (*_LISTS, *_AGGREGATES)
        allowed = self._allowed(column.find("outputValues"), item, *[declared] * is_single)
        ranking = allowed.ranking(kind_of(entries)) if self.policy == "PRIORITY" else []
        title = f"{self.scope.subject} {name}" if is_one_of_several else self.scope.subject
        return Output(name, title, entries, default, ranking, allowed)

    def write(self) -> Meaning:
        if self.policy in _AGGREGATES:
            return self._collected(self.outputs[0], self.policy.removeprefix("COLLECT ").lower())
        results = self._lists() if self.policy in _LISTS else self._single_results()
        for output in self.outputs:
            if output.name in results:
                output.allowed.require(results[output.name].term, output.title, output.outcomes)
        terms: dict[str, Meaning] = {name: variable.term for name, variable in results.items()}
        return terms if self.outputs[1:] else terms[self.outputs[0].name]

    def _lists(self) -> dict[str, Declared]:
        results, concluded = {}, {}
        for output in self.outputs:
            for at, entry in enumerate(output.outcomes):
                if entry is not NULL and entry.constant is None:
                    culprit = f"rule {at + 1}" if at < len(self.rules) else "the default"
                    raise Refused(
                        f"the hit policy {self.policy} can be imported only if each result is a literal, "
                        f"and {culprit} calculates one"
                    )
            if kind_of(output.outcomes) == "null":
                continue
            *entries, default = members = list(map(member, output.outcomes))
            results[output.name] = variable = self.draft.variable(output.title, members, self.description)
            variable.kind, concluded[variable.name] = "list", entries
            self.draft.infer(variable, "" if default is NULL else f"default {default.text}")
        if not results:
            raise Refused("none of its rules gives a result")
        plain_lists = [
            results[each.name] for each in self.outputs if each.name in results and each.default is NULL
        ]
        if plain_lists and not self._unconditional():
            # With `default none`, a list would be empty for want of an answer too.
            hits = self.draft.variable(f"{self.scope.subject} hits", [number(0)])
            self.draft.infer(hits, "by sum")
            concluded[hits.name] = [number(1)] * len(self.rules)
            self.draft.statements += (
                f"rule: if {hits.name} = 0 then {each.name} is not one of {values_of(each)}"
                for each in plain_lists
            )
        self._decide(concluded)
        paired = " Each output has its own, so nor is it kept which go together." if len(results) > 1 else ""
        self.draft.notes.append(
            f"`{self.scope.subject}` gives a list, which becomes an `any of`: "
            f"the order of its results, and repeats, are not kept.{paired}"
        )
        return results

    def _single_results(self) -> dict[str, Declared]:
        if self.policy == "PRIORITY":
            if not any(output.ranking for output in self.outputs):
                raise Refused("the hit policy PRIORITY needs a list of output values to rank the rules by")
            self.order.sort(key=self._rank)
        by = "by first" if self.is_ordered else ""
        variables = [self._variable(output) for output in self.outputs]
        if all(self._fits_cells(output) for output in self.outputs):
            for variable, output in zip(variables, self.outputs, strict=True):
                self.draft.infer(variable, by, _default(output))
            self._decide(
                {each.name: output.entries for each, output in zip(variables, self.outputs, strict=True)}
            )
        else:
            self._by_rule_number(variables)
        return {output.name: each for output, each in zip(self.outputs, variables, strict=True)}

    def _given(self, output: Output, is_tested: bool) -> Term:
        """The condition that the result is not null. It may take a column that says so of each row."""
        *rows, otherwise = (given(each, is_tested) for each in output.outcomes)
        is_covered = otherwise == TRUE or bool(self._unconditional())
        if is_covered and all(rows[at] == TRUE for at in self.order):
            return TRUE
        if output.name not in self.marks:
            self.marks[output.name] = mark = self.draft.variable(f"{output.title} found", [number(0)])
            mark.help = "1 if the row that applies has a result, 0 if it has none, and -1 if no row applies."
            self.draft.infer(mark, "by first" if self.is_ordered else "by max")
            self.concluded[mark.name] = [self.scope.choice(each, number(1), number(0)).text for each in rows]
        found, missed = (
            self.scope.compare(self.marks[output.name].term, "=", number(each)) for each in (1, -1)
        )
        return disjunction([found, conjunction([missed, otherwise])])

    def _unconditional(self) -> list[int]:
        return [at for at in self.order if not any(at in cells for cells in self.conditions.cells.values())]

    def _variable(self, output: Output) -> Declared:
        variable = self.draft.variable(output.title, output.outcomes, self.description)
        variable.given = cache(partial(self._given, output))
        if variable.kind == "null":
            variable.kind = "number"
        return variable

    def _rank(self, position: int) -> list[int]:
        ranks = []
        for output in filter(lambda each: each.ranking, self.outputs):
            if (value := output.entries[position].constant) not in output.ranking:
                raise Refused(f"rule {position + 1} gives a result that the output values do not rank")
            ranks.append(output.ranking.index(value))
        return ranks

    def _fits_cells(self, output: Output) -> bool:
        """An empty cell says nothing, and so would let a later row or the default speak in its place."""
        entries = [output.entries[at] for at in self.order]
        if any(each.kind in ("string", "boolean") and each.constant is None for each in entries):
            return False
        if output.default is not NULL:
            return output.default.constant is not None and NULL not in entries
        return not (self.is_ordered and NULL in entries and kind_of(entries[entries.index(NULL) :]) != "null")

    def _by_rule_number(self, variables: list[Declared]) -> None:
        """The table finds which rules apply, and plain rules give the results of each."""
        numbers = [number(at + 1) for at in range(len(self.rules))]
        applied = self.draft.variable(f"{self.scope.subject} rule", [number(0)])
        if self.is_ordered:
            self.draft.infer(applied, "by first default 0")
        else:
            # Every rule that matches has its say, so that those that disagree are found out.
            listed = ", ".join(map(str, range(len(numbers) + 1)))
            default = "default 0" if any(each.default is not NULL for each in self.outputs) else ""
            self.draft.statements.append(
                f"infer {applied.name}: any of {listed} {default}{wording_of(applied)}"
            )
        claim = f"{applied.name} {'=' if self.is_ordered else 'is'}"
        self._decide({applied.name: numbers})
        for variable, output in zip(variables, self.outputs, strict=True):
            outcomes = [
                *((numbers[at], output.entries[at]) for at in self.order),
                (number(0), output.default),
            ]
            self.draft.infer(variable)
            cases = [
                cases_of(term, Term("boolean", f"{claim} {rule.text}", Level.COMPARISON))
                for rule, term in outcomes
            ]
            self.draft.conclude(variable, [case for each in cases for case in each])

    def _collected(self, output: Output, aggregation: str) -> Term:
        hits = [NULL if each is NULL else number(1) for each in output.entries]
        amounts = hits if aggregation == "count" else [typed(each, "number") for each in output.entries]
        default, result = (
            typed(output.default, "number"),
            self.draft.variable(output.title, [number(0)], self.description),
        )
        if default is not NULL and default.constant is None:
            raise Refused("a default that is calculated cannot be imported under the hit policy COLLECT")
        if not output.allowed.covers(output.outcomes):
            raise Refused(
                "a result may lie outside the output values, and that cannot be checked under COLLECT"
            )
        if aggregation != "count":
            result.given = cache(partial(self._given, output))
        always = self._unconditional()
        if aggregation in ("min", "max"):
            self.draft.infer(result, f"by {aggregation}", _default(output))
            self._decide({result.name: amounts})
        elif any(hits[at] is not NULL for at in always) or (aggregation == "count" and default is NULL):
            self.draft.infer(result, "by sum")
            self._decide({result.name: amounts})
        else:
            # A sum of no rows is 0 here, and the default or null in DMN.
            total, matched = (
                self.draft.variable(f"{output.title} {each}", [number(0)]) for each in ("total", "hits")
            )
            self.draft.infer(total, "by sum")
            self.draft.infer(matched, "by sum")
            self._decide({total.name: amounts, matched.name: hits})
            self.draft.infer(result, "by first", _default(output))
            self.draft.conclude(result, [(self.scope.compare(matched.term, ">", number(0)), total.term)])
        return result.term

    def _decide(self, concluded: dict[str, list[Term]]) -> None:
        for name, terms in concluded.items():
            self.concluded |= {} if kind_of(terms) == "null" else {name: list(map(cell, terms))}
        self.draft.statements.append(self._text)

    def _text(self) -> str:
        order = [at for at in self.order if any(cells[at] != "-" for cells in self.concluded.values())]
        columns = {
            name: [cells.get(at, "-") for at in order] for name, cells in self.conditions.cells.items()
        }
        columns |= {name: [cells[at] for at in order] for name, cells in self.concluded.items()}
        reasons = [_annotation(self.rules[at]) for at in order]
        if any(reasons) and not self.draft.is_taken("because"):
            columns["because"] = list(map(plain, reasons))
        if order != list(range(len(order))) and not self.draft.is_taken("source"):
            columns["source"] = [f"rule {at + 1} of the DMN table" for at in order]
        if marks := {each.name for each in self.marks.values()}:
            for name, cells in columns.items():
                cells.append(
                    "-1"
                    if name in marks
                    else "-"
                    if name in {*self.conditions.cells, *self.concluded}
                    else ""
                )
        return table(list(self.concluded), columns)


def _policy(element: Element) -> str:
    policy = name_of(element, "hitPolicy").replace("_", " ").upper() or "UNIQUE"
    if policy == "COLLECT":
        policy = f"{policy} {name_of(element, 'aggregation').upper()}".strip()
    if policy not in _POLICIES:
        raise Refused(f"DMN has no hit policy called {policy[:40]}")
    return policy


def _default(output: Output) -> str:
    return "" if output.default is NULL else f"default {cell(output.default)}"


def _annotation(rule: Element) -> str:
    notes = [text_of(rule, "description"), *map(text_of, rule.findall("annotationEntry"))]
    return " ".join(dict.fromkeys(filter(None, notes)))
