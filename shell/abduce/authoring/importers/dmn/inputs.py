"""The model's types, and its inputs, which become questions."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from abduce.authoring.importers.dmn.document import Refused, local_name, name_of, text_of
from abduce.authoring.importers.dmn.draft import Draft, type_of, wording_of, words
from abduce.authoring.importers.dmn.expressions import Meaning
from abduce.authoring.importers.dmn.terms import Declared, Kind, Term
from abduce.model.vocabulary import everyday_words, loosely
from abduce.wording.language import ENGLISH
from abduce.wording.names import listing

_WHOLE = ("integer", "long", "int")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("number", "double", "decimal", "float", *_WHOLE), "number"),
    **dict.fromkeys(("", "any", "<undefined>"), "untyped"),
    "string": "string",
    "boolean": "boolean",
    "date": "date",
}
_MOST_INPUTS = 10_000


class ItemType(NamedTuple):
    kind: Kind = "untyped"
    whole: bool = False
    # Lists of FEEL tests. Every value passes one of each, and the type's own come first.
    allowed: tuple[str, ...] = ()
    components: tuple[Element, ...] = ()
    # Why it cannot be imported.
    fault: str = ""


class Types:
    def __init__(self, root: Element) -> None:
        self._definitions = {name_of(each): each for each in root.findall("itemDefinition")}

    def named(self, reference: str, seen: tuple[str, ...] = ()) -> ItemType:
        name = local_name(reference.strip()).rpartition("}")[2]
        if name in self._definitions and name not in seen:
            return self.defined(self._definitions[name], (*seen, name))
        if name.lower() in _KINDS:
            return ItemType(_KINDS[name.lower()], name.lower() in _WHOLE)
        return ItemType(fault=f"the type `{name}` cannot be imported")

    def defined(self, definition: Element, seen: tuple[str, ...] = ()) -> ItemType:
        if definition.get("isCollection", "").strip() in ("true", "1"):
            return ItemType(fault=f"`{name_of(definition)}` is a list, and lists cannot be imported")
        if components := definition.findall("itemComponent"):
            return ItemType(components=tuple(components))
        base = self.named(text_of(definition, "typeRef") or definition.get("typeRef", ""), seen)
        own = (text_of(definition.find(tag)) for tag in ("allowedValues", "typeConstraint"))
        return base._replace(allowed=(*filter(None, own), *base.allowed))

    def of(self, *elements: Element | None) -> ItemType:
        """As the first of these that has a type gives it."""
        types = (self.named(each.get("typeRef", "")) for each in elements if each is not None)
        return next((each for each in types if each != ItemType()), ItemType())

    def component(self, structure: ItemType, name: str) -> ItemType:
        return next(
            (self.defined(each) for each in structure.components if name_of(each) == name), ItemType()
        )


class Inputs:
    """Camunda's models do not declare their inputs, so they are learnt from their use."""

    def __init__(self, types: Types) -> None:
        self._types = types
        self._by_path: dict[tuple[str, ...], Declared] = {}
        self._paths: dict[Declared, tuple[str, ...]] = {}
        self.allowed: dict[Declared, tuple[str, ...]] = {}

    def variable(self, *path: str) -> Declared:
        if path not in self._by_path:
            if len(self._by_path) >= _MOST_INPUTS:
                raise Refused(f"the model has more than {_MOST_INPUTS:,} inputs")
            self._by_path[path] = Declared(".".join(path), "untyped", is_input=True)
            self._paths[self._by_path[path]] = path
        return self._by_path[path]

    def part(self, whole: Term, name: str) -> Meaning:
        assert whole.variable
        whole.variable.parts[name] = part = self.variable(*self._paths[whole.variable], name)
        part.may_be_null |= whole.variable.may_be_null
        return part.term

    def declared(
        self, path: tuple[str, ...], item: ItemType, description: str = "", outer: tuple[ItemType, ...] = ()
    ) -> Meaning:
        if item.fault or item in outer:
            return Refused(f"`{'.'.join(path)}`: {item.fault or 'a structure cannot contain itself'}")
        if item.components:
            return {
                name_of(each): self.declared(
                    (*path, name_of(each)),
                    self._types.defined(each),
                    text_of(each, "description"),
                    (*outer, item),
                )
                for each in item.components
            }
        variable = self.variable(*path)
        if item.kind != "untyped":
            variable.kind, variable.whole = item.kind, item.whole
        if item.allowed:
            self.allowed[variable] = item.allowed
        variable.help = description
        return variable.term

    @property
    def used(self) -> list[Declared]:
        return [each for each in self._by_path.values() if each.kind != "untyped"]

    def name_all(self, draft: Draft) -> None:
        for variable in self._by_path.values():
            # If all that matters is whether it is given, any answer will do.
            if variable.kind == "untyped" and variable.may_be_null and not variable.parts:
                variable.kind = "string"
        for variable in self.used:
            variable.name = draft.name(" ".join(self._paths[variable]))

    def notes(self) -> Iterator[str]:
        for variable in self.used:
            name = f"`{variable.name}`"
            if variable.may_be_null:
                empty = " The empty string is the answer (empty)." if variable.may_be_empty else ""
                yield f"The model tests {name} for null, so it is null if it has no answer.{empty}"
            elif variable.may_be_empty:
                yield f"The model tests {name} for the empty string, so it is that if it has no answer."
            for word in _taken_for_unknown(variable):
                yield f"The bare word {word} gives {name} no answer. To match the rules, type the quotes too."

    def questions(self) -> Iterator[str]:
        for variable in self.used:
            variable.label = variable.label or " ".join(self._paths[variable])
            if variable.kind == "string" and not variable.choices and variable.mentioned:
                known = listing([f'"{each}"' for each in variable.mentioned.values()], "and")
                variable.help = f"{variable.help} The rules mention {known}."
                if unsafe := _taken_for_unknown(variable):
                    variable.help += f" Type {listing(unsafe, 'and')} with the quotes."
            question = words(variable.label.rstrip("?: ") + "?")
            yield f"ask {variable.name}: {type_of(variable)} {question}{wording_of(variable)}"


def _taken_for_unknown(variable: Declared) -> list[str]:
    """A listed value is read as itself, but a text may be a way of saying that there is no answer."""
    texts = () if variable.choices else variable.mentioned.values()
    return [f'"{each}"' for each in texts if loosely(each) in (*everyday_words(ENGLISH).unknown, "#n/a")]
