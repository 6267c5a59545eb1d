"""Goes through a model's decisions, each after those that it needs, and writes the knowledge base."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from xml.etree.ElementTree import Element

from abduce.authoring.importers import NOTE
from abduce.authoring.importers.dmn.allowed import Allowed
from abduce.authoring.importers.dmn.document import Document, Refused, name_of, text_of
from abduce.authoring.importers.dmn.draft import Draft, plain, words
from abduce.authoring.importers.dmn.expressions import WORDS, Knowledge, Meaning, Scope, as_term
from abduce.authoring.importers.dmn.feel import Feel
from abduce.authoring.importers.dmn.inputs import Inputs, ItemType, Types
from abduce.authoring.importers.dmn.nulls import is_true
from abduce.authoring.importers.dmn.tables import Table, Tools
from abduce.authoring.importers.dmn.terms import NULL, Term, typed
from abduce.errors import LoadError, Problem
from abduce.model.source import Source

_UNSUPPORTED_LOGIC = ("list", "relation", "functionDefinition", "for", "filter", "some", "every")
_LOGIC = ("literalExpression", "decisionTable", "invocation", "context", "conditional", *_UNSUPPORTED_LOGIC)
_NAMED = (
    "variable",
    "inputData",
    "decision",
    "businessKnowledgeModel",
    "itemComponent",
    "formalParameter",
    "output",
)
_MOST_CALLS, _MOST_PROBLEMS = 10_000, 20
# What tools call a model that its author has not named.
_UNTITLED = ("", "DRD", "definitions")


def to_kb(source: Source) -> str:
    document = Document(source)
    types = Types(document.root)
    feel = Feel(name_of(each) for each in document.root.iter() if each.tag in _NAMED)
    inputs = Inputs(types)
    # A rehearsal finds the inputs and their types, so that they have the first choice of names. It is
    # repeated if it stopped short somewhere, for want of a type that it has found since.
    known = 0
    while Translation(document, feel, types, inputs).run() and len(inputs.used) > known:
        known = len(inputs.used)
    translation = Translation(document, feel, types, inputs)
    inputs.name_all(translation.draft)
    if problems := translation.run():
        raise LoadError(problems[:_MOST_PROBLEMS])
    return translation.text()


class Translation:
    def __init__(self, document: Document, feel: Feel, types: Types, inputs: Inputs) -> None:
        self.document, self.types, self.inputs, self.draft = document, types, inputs, Draft()
        root, self.feel = document.root, feel
        self.tools = Tools(document, self.feel, types, self._code)
        self.by_id = {each.get("id"): each for each in root}
        self.results: dict[Element, Meaning] = {}
        self.declared_inputs: dict[str, Meaning] = {}
        # The names of several words that may be questions, though they are not declared.
        boxes = [
            *map(name_of, root.findall("inputData")),
            *(name_of(each, "inputVariable") for each in root.iter("input")),
        ]
        self.headings = {*boxes, *(" ".join(text_of(each).split()) for each in root.iter("inputExpression"))}
        self.bare_cells = {
            word.strip() for each in root.iter("inputEntry") for word in text_of(each).split(",")
        }
        self.calls, self.calling = 0, list[Element]()

    def run(self) -> list[Problem]:
        problems: list[Problem] = []
        for element in [*self.document.root.findall("inputData"), *self._in_order()]:
            try:
                with self.document.reading(element, f"`{_title(element)}`"):
                    try:
                        self._declare(element) if element.tag == "inputData" else self._decide(element)
                    except RecursionError:
                        raise Refused("it is nested too deeply") from None
            except LoadError as error:
                problems += error.problems
        return problems

    def text(self) -> str:
        root = self.document.root
        needed = {each for decision in self.results for each in self._required(decision)}
        # The decisions that nothing else needs are what the model is for, so they come first.
        decisions = sorted(root.findall("decision"), key=needed.__contains__)
        decisions = [each for each in decisions if not isinstance(self.results[each], Refused)]
        goals = [term.text for each in decisions for term in _terms_in(self.results[each])]
        title = _title(decisions[0]) if name_of(root) in _UNTITLED else name_of(root)
        introduction = text_of(root, "description")
        head = f"title {words(title)} {words(introduction) if introduction else ''}"
        questions = "\n".join(self.inputs.questions())
        notes = dict.fromkeys([*self.draft.notes, *self.inputs.notes()])
        statements = [
            "\n".join(f"{NOTE}{plain(each)}" for each in notes),
            head,
            questions,
            *(f"require {condition} {words(why)}" for condition, why in self.draft.requirements.items()),
            f"goal {', '.join(goals)}",
            *(each if isinstance(each, str) else each() for each in self.draft.statements),
        ]
        return "\n\n".join(filter(None, statements)) + "\n"

    def _required(self, element: Element, kind: str = "requiredDecision") -> list[Element]:
        references = (each.get("href", "") for each in element.findall(f"*/{kind}"))
        own = self.document.root.get("namespace", "")
        found = []
        for reference in references:
            namespace, _, identity = reference.rpartition("#")
            if namespace not in ("", own) or identity not in self.by_id:
                with self.document.reading(element, f"`{_title(element)}`"):
                    raise Refused(f"it needs `{reference[:100]}`, which is not in this file")
            found.append(self.by_id[identity])
        return found

    def _in_order(self) -> list[Element]:
        needs = {each: self._required(each) for each in self.document.root.findall("decision")}
        try:
            return [each for each in TopologicalSorter(needs).static_order() if each in needs]
        except CycleError as error:
            with self.document.reading(first := error.args[1][0], f"`{_title(first)}`"):
                raise Refused("it needs its own result, in a loop") from None

    def _scope(self, subject: str, names: dict[str, Meaning]) -> Scope:
        return Scope(self.draft, subject, self._input, self.inputs.part, names)

    def _input(self, name: str) -> Meaning:
        if meaning := self.declared_inputs.get(name) or WORDS.get(name.lower()):
            return meaning
        if name == "?":
            raise Refused("`?` has a meaning only in a cell that tests an input")
        if " " in name and name not in self.headings and name not in self.feel.quoted:
            raise Refused(
                f"nothing is called `{name[:60]}`: declare it as an input, or quote it if it is a string"
            )
        if name in self.bare_cells and name not in self.headings:
            self.draft.notes.append(
                f"`{name}` is asked as a question. If it is a string, quote it in the model."
            )
        return self.inputs.variable(name).term

    def _declare(self, element: Element) -> None:
        """In Camunda, input data with no variable is only a box in the diagram."""
        if (variable := element.find("variable")) is None:
            return
        name = name_of(variable) or name_of(element)
        meaning = self.inputs.declared((name,), self.types.of(variable), text_of(element, "description"))
        self.declared_inputs[name] = meaning
        for term in _terms_in(meaning):
            if term.variable in self.inputs.allowed and term.variable:
                scope = self._scope(term.text, {})
                self._restricted(scope, term, ItemType(allowed=self.inputs.allowed[term.variable]))

    def _restricted(self, scope: Scope, meaning: Meaning, item: ItemType) -> Meaning:
        """The same meaning. A case in which its type does not allow it is refused."""
        if isinstance(meaning, dict):
            for name, each in meaning.items():
                inner = replace(scope, subject=f"{scope.subject} {name}")
                self._restricted(inner, each, self.types.component(item, name))
        elif isinstance(meaning, Term) and meaning.kind != "list":
            allowed = Allowed(scope, self.feel, item.allowed)
            allowed.offer(meaning)
            allowed.require(meaning, scope.subject)
        return meaning

    def _decide(self, decision: Element) -> None:
        if any(each not in self.results for each in self._required(decision)):
            if all(each.tag == "decision" for each in self._required(decision)):
                return
            raise Refused("it requires, as a decision, something that is not one")
        self._required(decision, "requiredInput")
        if _is_empty(decision) and not all(map(_is_empty, self.document.root.findall("decision"))):
            self.results[decision] = Refused(f"it needs `{_title(decision)}`, which has no logic")
            self.draft.notes.append(f"`{_title(decision)}` has no logic, and is left out.")
            return
        names = self._decisions_seen_by(decision) | self._knowledge_of(decision)
        description = text_of(decision, "question") or text_of(decision, "description")
        scope = self._scope(_title(decision), names)
        item = self.types.of(decision.find("variable"))
        meaning = self._logic(scope, decision, item, description)
        self.results[decision] = self._restricted(
            scope, self._defined(scope.subject, meaning, item, description), item
        )

    def _decisions_seen_by(self, decision: Element) -> dict[str, Meaning]:
        """DMN calls a decision by its name, Camunda 8 by its id, and Camunda 7 by its outputs' names."""
        names: dict[str, Meaning] = {}
        direct = self._required(decision)
        behind = dict.fromkeys(direct)
        pending = list(behind)
        while pending:
            further = [each for each in self._required(pending.pop()) if each not in behind]
            behind.update(dict.fromkeys(further))
            pending += further
        for each in reversed(behind):
            result, outputs = self.results[each], each.findall("decisionTable/output")
            if (variable := each.find("variable")) is not None:
                names[name_of(variable)] = result
            else:
                names |= result if isinstance(result, dict) else {name_of(one): result for one in outputs}
        for each in direct:
            names = {each.get("id", ""): self.results[each], name_of(each): self.results[each]} | names
        return {name: meaning for name, meaning in names.items() if name not in self.declared_inputs}

    def _knowledge_of(self, element: Element) -> dict[str, Meaning]:
        found: dict[str, Meaning] = {}
        for model in self._required(element, "requiredKnowledge"):
            logic = model.find("encapsulatedLogic")
            if logic is None or logic.get("kind", "FEEL") != "FEEL":
                # A box that nothing calls only documents the model.
                found[name_of(model)] = Refused(
                    f"`{name_of(model)}` is not a formula or a table, so it cannot be imported"
                )
                continue
            parameters = list(map(name_of, logic.findall("formalParameter")))
            found[name_of(model)] = Knowledge(parameters, partial(self._call, model, logic))
        return found

    def _call(self, model: Element, logic: Element, subject: str, arguments: dict[str, Meaning]) -> Meaning:
        self.calls += 1
        if self.calls > _MOST_CALLS:
            raise Refused(f"the model makes more than {_MOST_CALLS:,} calls")
        if model in self.calling:
            raise Refused(f"`{name_of(model)}` calls itself, and recursion cannot be imported")
        parameters = dict.fromkeys(map(name_of, logic.findall("formalParameter")), NULL)
        for name in arguments.keys() - parameters.keys():
            raise Refused(f"`{name_of(model)}` has no parameter called `{name}`")
        self.calling.append(model)
        try:
            with self.document.reading(model, f"`{name_of(model)}`"):
                scope = self._scope(subject, {**self._knowledge_of(model), **parameters, **arguments})
                for parameter in logic.findall("formalParameter"):
                    inner = replace(scope, subject=name_of(parameter))
                    self._restricted(inner, scope.local[inner.subject], self.types.of(parameter))
                item = self.types.of(model.find("variable"))
                return self._restricted(scope, self._logic(scope, logic, item), item)
        finally:
            self.calling.pop()

    def _defined(self, title: str, meaning: Meaning, item: ItemType, description: str = "") -> Meaning:
        """The same meaning, in variables that are called after the title."""
        if isinstance(meaning, dict):
            return {
                name: self._defined(f"{title} {name}", each, self.types.component(item, name), description)
                for name, each in meaning.items()
            }
        if (
            isinstance(meaning, Term)
            and (own := meaning.variable)
            and not own.is_input
            and own.label == title
        ):
            return meaning
        term = as_term(meaning)
        term = typed(term, item.kind) if term.kind == "untyped" != item.kind else term
        return self.draft.define(title, term, description)

    def _logic(
        self, scope: Scope, holder: Element | None, result: ItemType, description: str = ""
    ) -> Meaning:
        logic = next((each for each in (() if holder is None else holder) if each.tag in _LOGIC), None)
        if logic is None or (logic.tag == "literalExpression" and not self._code(logic)):
            raise Refused("it has no logic, so there is nothing to import")
        if logic.tag in _UNSUPPORTED_LOGIC:
            raise Refused(f"a boxed `{logic.tag}` cannot be imported")
        if logic.tag == "decisionTable":
            return Table(self.tools, scope, logic, result, description).write()
        if logic.tag == "literalExpression":
            return scope.meaning(self.feel.expression(self._code(logic)))
        if logic.tag == "context":
            return self._context(scope, logic, result)
        if logic.tag == "invocation":
            return self._invocation(scope, logic)
        condition, first, second = (
            as_term(
                self._logic(replace(scope, subject=f"{scope.subject} {tag}"), logic.find(tag), ItemType())
            )
            for tag in ("if", "then", "else")
        )
        return scope.choice(is_true(typed(condition, "boolean")), first, second)

    def _context(self, scope: Scope, context: Element, result: ItemType) -> Meaning:
        entries: dict[str, Meaning] = {}
        for entry in context.findall("contextEntry"):
            inner = scope.with_names(entries)
            if (variable := entry.find("variable")) is None:
                return self._logic(inner, entry, result)
            inner = replace(inner, subject=f"{scope.subject} {name_of(variable)}")
            item = self.types.of(variable)
            meaning = self._logic(inner, entry, item)
            is_formula = isinstance(meaning, Term) and not meaning.variable
            meaning = self._defined(inner.subject, meaning, item) if is_formula else meaning
            entries[name_of(variable)] = self._restricted(inner, meaning, item)
        return entries

    def _invocation(self, scope: Scope, invocation: Element) -> Meaning:
        name = " ".join(text_of(invocation.find("literalExpression")).split())
        if isinstance(knowledge := scope.local.get(name), Refused):
            raise knowledge
        if not isinstance(knowledge, Knowledge):
            raise Refused(f"it invokes `{name[:60]}`, which is not a knowledge model that it requires")
        arguments = {}
        for binding in invocation.findall("binding"):
            for parameter in map(name_of, binding.findall("parameter")):
                inner = replace(scope, subject=f"{scope.subject} {parameter}")
                arguments[parameter] = self._logic(inner, binding, ItemType()) if len(binding) > 1 else NULL
        return knowledge.call(scope.subject, arguments)

    def _code(self, element: Element | None) -> str:
        """A name or a plain constant means the same in any language, though not as a test."""
        if element is None:
            return ""
        if element.find("importedValues") is not None:
            raise Refused("its values are in another file, which cannot be imported")
        text = text_of(element)
        language = element.get("expressionLanguage") or self.document.root.get("expressionLanguage") or "feel"
        neutral = "-?" if element.tag == "inputEntry" else r'-?[\w.]*|"[^"\\$#]*"(\s*,\s*"[^"\\$#]*")*'
        # B-FEEL has other rules for null.
        if not re.search("(?<!b-)feel", language.lower()) and not re.fullmatch(neutral, text):
            raise Refused(f"this is written in {language[:60]}, and only FEEL can be imported")
        return text


def _is_empty(decision: Element) -> bool:
    # Signavio keeps some logic among the extensions.
    tags = {
        each.tag for each in decision.iter() if each.tag in (*_LOGIC, "importedValues") or "Logic" in each.tag
    }
    return tags <= {"literalExpression"} and not text_of(decision.find("literalExpression"))


def _title(element: Element) -> str:
    return name_of(element) or element.get("id", "decision")


def _terms_in(meaning: Meaning) -> Iterator[Term]:
    if isinstance(meaning, dict):
        yield from (term for each in meaning.values() for term in _terms_in(each))
    elif isinstance(meaning, Term):
        yield meaning
