"""Checks the words that a declaration shows to people: labels of values, and texts with `{name}` in them."""

import re
from collections.abc import Callable

from lark import Token

from abduce.language.scope import Scope
from abduce.language.syntax import Syntax, text_of
from abduce.language.writing import is_name
from abduce.model.formulas import Read
from abduce.model.model import lineage
from abduce.model.types.number import NUMBER
from abduce.model.variables import Variable
from abduce.model.vocabulary import Vocabulary, Wording
from abduce.wording.names import fold

_BRACES = re.compile(r"\{([^{}]*)\}")


def vocabulary_of(scope: Scope, variable: Variable, options: list[Syntax]) -> Vocabulary:
    """From its `value` options. No word may stand for two values."""
    names = variable.states or tuple(variable.terms)
    owners = {fold(name): name for name in names}
    wordings: dict[str, Wording] = {}

    def add(value: Syntax, label: Token, synonyms: Syntax | None) -> None:
        if not names:
            raise scope.report(value, f"`{variable.name}` has no values or terms to give words to")
        name = scope.value(value, names, variable.name, "term" if variable.terms else "value")
        if name in wordings:
            raise scope.report(value, f"`{name}` has its words already", "List further ones after `also`.")
        strings = [label, *(synonyms.children if synonyms else ())]
        words = [word_in(scope, string) for string in strings]
        for string, word in zip(strings, words, strict=True):
            if fold(word) != fold(name) and (owner := owners.setdefault(fold(word), name)) != name:
                raise scope.report(string, f"`{word}` stands for `{owner}` already")
        wordings[name] = Wording(name, words[0], tuple(words[1:]))

    for option in options:
        scope.attempt(add, *option.children)
    return Vocabulary(tuple(wordings.values()))


def word_in(scope: Scope, string: Token) -> str:
    if word := " ".join(text_of(string).split()):
        return word
    raise scope.report(string, "this word is empty")


def marked(scope: Scope, context: str, string: Token | None) -> str:
    """Its text, in which `{person}` is spelt as the context was declared, if it stands for the instance."""
    text = text_of(string)
    own = {fold(each): f"{{{each}}}" for each in lineage(scope.contexts, context)} if "{" in text else {}
    return _BRACES.sub(lambda braces: own.get(fold(braces[1]), braces[0]), text) if own else text


def shown_parts(scope: Scope, context: str, string: Token | None, noun: str) -> tuple[str | Read, ...]:
    return _parts(scope, context, string, noun, lambda _: True) if string else ()


def question_parts(scope: Scope, variable: Variable, string: Token) -> tuple[str | Read, ...]:
    """Empty if it shows no variable. Braces round any other word are just text."""

    def is_shown(key: str) -> bool:
        return key != fold(variable.name) and (key in scope.variables or key == "today")

    parts = _parts(scope, variable.context, string, "question", is_shown)
    return parts if any(isinstance(part, Read) for part in parts) else ()


def _parts(
    scope: Scope, context: str, string: Token, noun: str, is_shown: Callable[[str], bool]
) -> tuple[str | Read, ...]:
    parts: list[str | Read] = []
    own = lineage(scope.contexts, context)
    for index, piece in enumerate(_BRACES.split(marked(scope, context, string))):
        if index % 2 == 0 or piece in own or not is_name(piece.strip()) or not is_shown(fold(piece)):
            parts.append(f"{{{piece}}}" if index % 2 else piece)
            continue
        offset = (string.start_pos or 0) + string.find(piece)
        shown = scope.variable(Token("NAME", piece.strip(), offset), NUMBER)
        if shown.context not in ("", *own):
            hint = {
                "advice": f"To repeat it, add `for each {shown.context}` after the text.",
                "page": f"Only a page of the questions of a {shown.context} can.",
            }.get(noun, "")
            message = f"this {noun} cannot show `{shown.name}`: each {shown.context} has one"
            raise scope.report(string, message, hint)
        parts.append(shown.read())
    return tuple(parts)
