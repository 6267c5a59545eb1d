"""Checks the declarations of variables and contexts, with their options."""

import math
import unicodedata
from collections import Counter
from dataclasses import replace
from typing import Any

from lark import Token

from abduce.language import labels, literals
from abduce.language.scope import Scope
from abduce.language.syntax import (
    ADVICE,
    Syntax,
    form_of,
    is_number,
    name_in,
    spelling_of,
    text_of,
)
from abduce.language.writing import RESERVED_NAMES, RESERVED_VALUES
from abduce.maths.arithmetic import within
from abduce.maths.norms import AGGREGATIONS, S_NORMS, T_NORMS
from abduce.maths.operations import FLOATS
from abduce.maths.shapes import SHAPES, Shape, make_shape
from abduce.model.combinations import Combination
from abduce.model.domains import Answer
from abduce.model.formulas import YES
from abduce.model.model import MAX_INSTANCES, lineage
from abduce.model.types.number import MAX_DECIMALS, NUMBER
from abduce.model.types.quantities import MomentType
from abduce.model.types.registry import TYPES
from abduce.model.types.yes_no import YES_NO
from abduce.model.variables import Variable
from abduce.wording.names import fold, listing, matches, sentences

MAX_CONTEXT_DEPTH = 20
_OPERATORS = {"and": T_NORMS, "or": S_NORMS, "implication": T_NORMS, "aggregation": AGGREGATIONS}


def declare(scope: Scope, token: Token, variable: Variable) -> Variable:
    if token.lower() in RESERVED_NAMES:
        raise scope.report(token, f"`{token}` cannot be a name", "Conditions need this word. Choose another.")
    if earlier := scope.variables.get(fold(token)):
        alike = "Names ignore letter case, and `-` and `_` are the same." if earlier.name != token else ""
        hint = sentences(f"It was first declared at {earlier.place}.", alike, "Rename or remove one of them.")
        raise scope.report(token, f"`{token}` is declared twice", hint)
    if scope.language != variable.language:
        variable = replace(variable, language=scope.language)
    scope.variables[fold(token)] = variable
    return variable


def declare_context(scope: Scope, statement: Syntax) -> Variable:
    """A context is also a variable: the number of its instances."""
    _, name, instances, question, *_ = statement.children
    _, low, high, _ = instances.children
    count = Variable(
        str(name),
        NUMBER,
        "context",
        scope.place(name),
        low=0,
        high=MAX_INSTANCES,
        states_range=False,
        whole=True,
    )
    if low is not None and (ends := scope.attempt(_number_of_instances, scope, low, high)):
        count = replace(count, low=ends[0], high=ends[1], states_range=True)
    count = declare(scope, name, replace(count, question=text_of(question)))
    scope.contexts[count.name] = ""
    return count


def _number_of_instances(scope: Scope, low: Token, high: Token) -> tuple[float, float]:
    for end in low, high:
        if not end.isdigit() or float(end) > MAX_INSTANCES:
            raise scope.report(
                end,
                f"a number of instances is a whole number up to {MAX_INSTANCES:,}",
                "Write, for example, `1 to 12`.",
            )
    if float(low) > float(high) or not float(high):
        hint = "Put the lower number first." if float(low) else "The second number is the most there can be."
        raise scope.report(high, "this range leaves no room for an instance", hint)
    return float(low), float(high)


def name_context(scope: Scope, statement: Syntax) -> None:
    _, name, instances, *_ = statement.children
    if (reference := instances.children[-1]) is None:
        return
    hint = f"Declare it:\n  ask {reference} of {name}: text"
    if fold(reference) in scope.excused:
        return
    if (text := scope.variables.get(fold(reference))) is None:
        raise scope.report(reference, f"`{reference}` is not declared", hint)
    if not (text.type.is_text and text.role == "ask" and text.context == name):
        hint = f"Name it by one such as this:\n  ask {name}-name of {name}: text"
        raise scope.report(reference, f"each {name} must be named by a text that is asked of it", hint)
    scope.variables[fold(name)] = replace(scope.variables[fold(name)], named_by=text.name)


def nest_context(scope: Scope, statement: Syntax) -> None:
    _, name, instances, *_ = statement.children
    parent_name = instances.children[0]
    if parent_name is None:
        return
    parent = scope.context(parent_name)
    above = lineage(scope.contexts, parent)
    if name in above:
        raise scope.report(parent_name, f"`{name}` would be inside itself")
    if len(above) >= MAX_CONTEXT_DEPTH:
        raise scope.report(parent_name, f"contexts can nest {MAX_CONTEXT_DEPTH} deep, and no more")
    scope.contexts[str(name)] = parent
    scope.variables[fold(name)] = replace(scope.variables[fold(name)], context=parent)


def declare_variable(scope: Scope, statement: Syntax) -> Variable:
    """A `let` is declared as yes/no for now. Its formula settles its type once all names are known."""
    _, reference, type_, *rest = statement.children
    name = name_in(reference)
    fields: dict[str, Any] = {"type": YES_NO, "values": (YES,)}
    role = "let" if statement.data == "document" else str(statement.data)
    if role != "let":
        fields |= _type(scope, type_) | {"question": text_of(rest[0])}
    if name is not reference:
        if reference.data == "path":
            raise scope.report(reference, "a declaration is for all instances", f"Write `{name} of CONTEXT`.")
        fields["context"] = scope.context(reference.children[1])
    return declare(scope, name, Variable(str(name), role=role, place=scope.place(name), **fields))


def _type(scope: Scope, type_: Syntax) -> dict[str, Any]:
    declared = TYPES[type_.data]
    if declared.is_condition:
        return {}
    if isinstance(declared, MomentType):
        return {"type": declared, "values": (), **_span(scope, type_, declared)}
    if declared.is_text:
        return {"type": declared, "values": ()}
    if not declared.is_quantity:
        return {"type": declared, "values": declared_values(scope, type_.children[0])}
    whole, low, high = type_.children
    fields = {"type": declared, "values": (), "whole": whole is not None}
    if low is None:
        return fields
    if scope.number(low) > scope.number(high):
        raise scope.report(type_, "this range runs backwards", "Put the lower number first.")
    return fields | {"low": scope.number(low), "high": scope.number(high)}


def _span(scope: Scope, syntax: Syntax, type_: MomentType) -> dict[str, Any]:
    low, high = (
        limit if end is None or end.type == "TODAY" else literals.moment(scope, end, type_).value
        for end, limit in zip(syntax.children, (type_.first, type_.last), strict=True)
    )
    if low > high:
        raise scope.report(syntax, "this range runs backwards", f"Put the earlier {type_.noun} first.")
    from_today, to_today = (end is not None and end.type == "TODAY" for end in syntax.children)
    return {"low": low, "high": high, "whole": True, "from_today": from_today, "to_today": to_today}


def declared_values(scope: Scope, values: Syntax) -> tuple[str, ...]:
    declared: dict[str, str] = {}
    for value in values.children:
        spelling = spelling_of(value)
        normal = unicodedata.normalize("NFC", spelling.strip())
        if is_number(value) and not spelling.lstrip("-").isdigit():
            scope.report(value, "a value is a name, a whole number or quoted text", f'Write "{spelling}".')
        elif getattr(value, "type", "") == "NAME" and spelling.lower() in RESERVED_VALUES:
            scope.report(
                value, f"as a value, `{spelling}` needs quotes", f'Write "{spelling}" wherever it is one.'
            )
        elif not spelling.strip():
            scope.report(value, "a value cannot be empty")
        elif normal in declared:
            scope.report(value, f"the value `{spelling}` is listed twice")
            continue
        declared[normal] = spelling
    return tuple(declared.values())


def with_options(scope: Scope, variable: Variable, options: list[Syntax]) -> Variable:
    """All but its advice."""
    seen: Counter[str] = Counter()
    wordings = [option for option in options if option.data == "wording"]
    others = [option for option in options if option.data not in ("wording", *ADVICE)]
    # `default` may name a term that is declared after it.
    for option in sorted(others, key=lambda option: option.data != "term"):
        seen[option.data] += 1
        if seen[option.data] > 1 and option.data not in ("term", "operator", "was"):
            scope.report(option, f"`{variable.name}` has more than one `{option.data}`", "Keep one of them.")
        elif changes := scope.attempt(_option, scope, variable, option):
            variable = replace(variable, **changes)
    if wordings:
        return replace(variable, vocabulary=labels.vocabulary_of(scope, variable, wordings))
    return variable


def _option(scope: Scope, variable: Variable, option: Syntax) -> dict[str, Any]:
    first, *rest = option.children
    if variable.role in ("let", "context") and option.data in ("default", "by", "operator"):
        is_naming = (variable.role, option.data) == ("context", "by")
        hint = f"To call each by a text, write `named by {first}` before the question." * is_naming
        raise scope.report(
            option, f"`{option.data}` is for variables declared with `ask` or `infer`", hint or "Remove it."
        )
    is_a_number = variable.type is NUMBER
    if option.data in ("term", "unit", "decimals", "operator") and not is_a_number:
        raise scope.report(option, f"only a number takes `{option.data}`, and `{variable.name}` is not one")
    if option.data in ("required", "was") and not variable.askable:
        hint = "It is worked out, and never asked."
        raise scope.report(
            option, f"`{option.data}` is for a question, and `{variable.name}` is not one", hint
        )
    match option.data:
        case "label":
            label, denial = (labels.marked(scope, variable.context, each) for each in option.children)
            return {"label": label, "denial": denial}
        case "help" | "because":
            return {str(option.data): labels.marked(scope, variable.context, first)}
        case "required":
            return {"is_required": True}
        case "was":
            return {"old_names": (*variable.old_names, _old_name(scope, first))}
        case "unit":
            synonyms = [labels.word_in(scope, each) for each in getattr(rest[0], "children", ())]
            return {"unit": text_of(first), "unit_synonyms": tuple(synonyms)}
        case "decimals":
            if not first.isdigit() or float(first) > MAX_DECIMALS:
                raise scope.report(first, f"`decimals` takes a whole number from 0 to {MAX_DECIMALS}")
            return {"decimals": int(float(first))}
        case "default":
            return {"default": _default(scope, variable, first.children, rest[0])}
        case "term":
            if fold(first) in map(fold, variable.terms) or first.lower() in RESERVED_VALUES:
                raise scope.report(first, f"`{first}` is already taken", "Give this term another name.")
            return {"terms": {**variable.terms, str(first): _shape(scope, rest[0], rest[1:])}}
        case "by":
            combination = _combination(scope, variable, first)
            return {"combination": combination, "prior": _prior(scope, combination, first, rest[0])}
        case "operator":
            use = _choice(scope, first, tuple(_OPERATORS), "an operator is chosen for")
            norm = _choice(scope, rest[0], tuple(_OPERATORS[use]), f"the operator for `{use}` can be")
            return {"operators": {**variable.operators, use: norm}}
    return {str(option.data): text_of(first)}


def _old_name(scope: Scope, name: Token) -> str:
    if taken := scope.variables.get(fold(name)):
        hint = "A saved answer under this name could be for either."
        raise scope.report(name, f"`{name}` is still declared, at {taken.place}", hint)
    if fold(name) in scope.old_names:
        raise scope.report(name, f"another question was `{name}` too", "Only one can have its saved answers.")
    scope.old_names.add(fold(name))
    return str(name)


def _choice(scope: Scope, token: Token, choices: tuple[str, ...], lead: str) -> str:
    if fold(token) not in choices:
        message = f"{lead} {listing(choices, most=20)}, not `{token}`"
        raise scope.report(token, message, scope.suggest(token, choices))
    return fold(token)


def _combination(scope: Scope, variable: Variable, token: Token) -> Combination:
    kind = "moment" if variable.type.is_moment else variable.type.word
    offered = {each.word: each for each in scope.combinations if kind in each.types}
    if not offered:
        raise scope.report(token, f"a variable of the type `{variable.type.word}` takes no `by`")
    return offered[_choice(scope, token, tuple(offered), f"`{variable.name}` can be found by")]


def _prior(scope: Scope, combination: Combination, word: Token, degree: Syntax | None) -> float | None:
    """Reports a mistake and carries on, so that the variable's rules are not blamed for it too."""
    prior = None if degree is None else scope.attempt(scope.number, degree)
    if combination.has_prior and degree is None:
        scope.report(word, f"`by {word}` starts from a prior probability", f"Write `by {word} prior 0.5`.")
    elif degree is not None and not combination.has_prior:
        scope.report(degree, f"`by {word}` takes no prior")
    elif prior is not None and not 0 < prior < 1:
        hint = f"Write `{prior:g}%`." if 1 < prior < 100 else "No evidence could move a certainty."
        scope.report(degree, f"a prior must be above 0 and below 1, and this one is {prior:g}", hint)
    return prior


def _shape(scope: Scope, name: Token, parameters: list[Syntax]) -> Shape:
    try:
        return make_shape(_choice(scope, name, tuple(SHAPES), "a shape is"), map(scope.number, parameters))
    except ValueError as error:
        raise scope.report(name, str(error)) from None


def _default(scope: Scope, variable: Variable, values: list[Syntax], degree: Syntax | None) -> Answer:
    cf, first = scope.cf(degree), values[0]
    if variable.type.is_series:
        return Answer(items=tuple(scope.signed_value(value, variable)[0] for value in values))
    if len(values) > 1 and not variable.type.values_stand_alone:
        raise scope.report(values[1], f"`{variable.name}` can have only one default")
    if variable.type.is_text:
        return text_answer(scope, first, degree)
    if isinstance(variable.type, MomentType):
        return number_answer(scope, variable, first, literals.moment(scope, first, variable.type).value, cf)
    if variable.type.is_quantity:
        return number_answer(
            scope,
            variable,
            first,
            scope.number(first) if is_number(first) else scope.term(first, variable),
            cf,
        )
    if (
        variable.type.values_stand_alone
        and fold(spelling_of(first)) == "none"
        and not matches("none", variable.values)
    ):
        return Answer(tuple((value, -cf) for value in variable.values))
    signed = [scope.signed_value(value, variable) for value in values]
    return Answer(tuple((value, sign * cf) for value, sign in signed))


def text_answer(scope: Scope, syntax: Syntax, degree: Syntax | None) -> Answer:
    if form_of(syntax) != "STRING" or not text_of(syntax).strip():
        raise scope.report(syntax, "expected text here", 'Text goes in double quotes: "like this".')
    if degree is not None:
        raise scope.report(degree, "a text takes no certainty")
    return Answer(items=(text_of(syntax),))


def number_answer(scope: Scope, variable: Variable, syntax: Syntax, number: float | str, cf: float) -> Answer:
    """A default or a `given` for a number, which may be one of its terms."""
    if cf <= 0:
        raise scope.report(syntax, "the cf of a number must be positive")
    if isinstance(number, str):
        return Answer(term=number, cf=cf)
    if not within(FLOATS, number, variable.low, variable.high, variable.whole):
        allowed = variable.type.range_of(variable)
        is_a_moment = variable.type.is_moment and math.isfinite(number)
        spelt = variable.type.write_amount(number) if is_a_moment else f"{number:.15g}"
        raise scope.report(syntax, f"`{variable.name}` is {allowed}, so it cannot be {spelt}")
    return Answer(number=number, cf=cf)
