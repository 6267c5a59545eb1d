"""What a person asks about: `x`, `x is v`, `not x`, `x = 5` or `x > 5`."""

import re
from typing import NamedTuple

from abduce.cases.answers import find_variable
from abduce.errors import AbduceError, AnswerError
from abduce.model.answers import read_answer
from abduce.model.formulas import (
    YES,
    Compare,
    Condition,
    Fuzzy,
    Is,
    Known,
    Number,
    SequenceIs,
    TextMatch,
)
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.reading import Unreadable
from abduce.model.variables import Variable
from abduce.model.vocabulary import everyday_words, loosely
from abduce.wording.names import fold, nearest, sentences


class Claim(NamedTuple):
    variable: str
    # A value or a term, or "" if the claim names neither.
    value: str
    negated: bool
    condition: Condition


def read_claims(template: Model, instantiated: Model, text: str) -> list[Claim]:
    """One claim, or one for each instance if the text names none."""
    if not isinstance(text, str):
        raise AbduceError(f'say what to explain as text, such as "x is v", not as {type(text).__name__}')
    text = " ".join(text[:1000].split())
    labels = {fold(shown): name for name, shown in template.shown_names.items()}
    labels |= {fold(each.label): each.name for each in template.variables.values() if each.label}
    language = template.language
    verbs = {
        **dict.fromkeys(language.spellings("typed between a variable and a value", "is not"), "!="),
        **dict.fromkeys(language.spellings("typed between a variable and a value", "is"), "="),
    }
    words = "|".join(map(re.escape, sorted(verbs, key=len, reverse=True)))
    parts = re.split(rf"((?<= )(?:{words})(?= )|[<>!=]?=|[<>])", text, maxsplit=1, flags=re.IGNORECASE)
    subject, relation, said = (
        part.strip() for part in (parts if len(parts) > 1 and fold(text) not in labels else (text, "", ""))
    )
    relation = verbs.get(relation.lower(), relation)
    negated, (lead, _, rest) = relation == "!=", subject.partition(" ")
    if (
        not relation
        and rest
        and loosely(lead) in everyday_words(language).denial
        and fold(text) not in labels
    ):
        subject, negated = rest, True
    if fold(subject) not in template.by_folded_name:
        subject = labels.get(fold(subject)) or re.sub(r"(?i)^the ", "", subject)
    if not relation and fold(subject) not in template.by_folded_name:
        # A value alone will do, if only one variable has it.
        owners = [
            each
            for each in template.variables.values()
            if not each.type.is_condition and loosely(subject) in each.vocabulary.loose_index(each.values)
        ]
        # What was concluded is more likely meant than what was answered.
        owners = [each for each in owners if each.name in template.goals] or owners
        if len(owners) == 1:
            subject, said = owners[0].name, subject
        elif owners:
            verb = next(word for word, sign in verbs.items() if sign == "=")
            names, example = [each.name for each in owners], f"{owners[0].name} {verb} {subject}"
            raise AbduceError(
                language.say(
                    "`{typed}` is a value of {names}. Say which: `{example}`.",
                    typed=subject,
                    names=language.all_of(names),
                    example=example,
                )
            )
        elif "[" not in subject:
            known = [word for each in template.by_folded_name.values() for word in (each.name, *each.values)]
            near = nearest(subject, known)
            raise AbduceError(
                sentences(
                    language.say("there is no variable or value called `{typed}`.", typed=subject[:60]),
                    language.say("Did you mean `{word}`?", word=near) if near else "",
                )
            )
    path, variable = find_variable(template, subject, any_instance=True)
    paths = (
        [path]
        if path in instantiated.variables
        else [name for name in instantiated.variables if declared_name(name) == path]
    )
    if not paths:
        raise AbduceError(
            language.say(
                "there is no {name} in this case: it has too few instances of {thing}",
                name=path,
                thing=variable.context,
            )
        )
    return [_claim(name, variable, relation, said, negated) for name in paths]


def comparison(name: str, variable: Variable, relation: str, number: float) -> Claim:
    return Claim(name, "", False, Compare(relation, variable.read(name), Number(number, variable.type)))


def having_state(name: str, variable: Variable, state: str) -> Claim:
    value, negated = (YES, state != YES) if variable.type.is_condition else (state, False)
    return Claim(name, value, negated, Is(name, value).negated_if(negated))


def _claim(name: str, variable: Variable, relation: str, said: str, negated: bool) -> Claim:
    value = ""
    condition: Condition
    try:
        answer = read_answer(variable, said) if said else None
    except Unreadable as refusal:
        raise AnswerError(f"{variable.name}: {refusal.reason}") from None
    if variable.type.is_condition and not said:
        value, condition = YES, Is(name, YES)
    elif answer is None:
        condition, negated = Known(name), negated != bool(said)
    elif answer.number is not None:
        condition = comparison(
            name, variable, relation if relation[:1] in "<>" else "=", answer.number
        ).condition
    elif relation[:1] in ("<", ">"):
        raise AnswerError(
            variable.language.say(
                "`{relation}` compares numbers, and `{typed}` is not one", relation=relation, typed=said
            )
        )
    elif answer.term is not None:
        value, condition = answer.term, Fuzzy(name, answer.term)
    elif variable.type.is_text:
        condition = TextMatch("=", variable.read(name), answer.items[0].strip('"'))
    elif variable.type.is_series:
        condition = SequenceIs(name, answer.items)
    else:
        named = [pair for pair in answer.cfs if pair[1] > 0] or answer.cfs
        if len(named) > 1:
            raise AnswerError(
                variable.language.say("ask about one value of {name} at a time", name=variable.name)
            )
        value, condition, negated = named[0][0], Is(name, named[0][0]), negated != (named[0][1] < 0)
    return Claim(name, value, negated, condition.negated_if(negated))
