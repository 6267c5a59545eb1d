"""What a person or a stored case can notice of a new version, though no rule decides otherwise."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from abduce.authoring.diff.edits import Edit, Verb
from abduce.maths.shapes import landmarks
from abduce.model.formulas import Read
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.variables import Variable
from abduce.model.vocabulary import loosely
from abduce.wording.figures import write_number
from abduce.wording.quoting import quote


class Difference(NamedTuple):
    edit: Edit
    old: str
    new: str
    # If so, every answer means what it did, and the same is concluded and advised.
    is_wording: bool


def differences(old: Model, new: Model, goals: Sequence[str]) -> list[Difference]:
    """`goals` are those that were chosen in place of the files' own."""
    advised = set(map(declared_name, goals or (*old.goals, *new.goals)))
    found = []
    pairs: list[tuple[Model | Variable, Model | Variable]] = [(old, new)]
    pairs += _pairs(old.variables.values(), new.variables.values())
    for before, after in pairs:
        aspects = [_aspects(each, advised, not goals) for each in (before, after)]
        for (title, is_wording), was in aspects[0].items():
            if was != (now := aspects[1].get((title, is_wording), was)):
                verb: Verb = "added" if not was else "changed" if now else "removed"
                found.append(Difference(Edit(title, title, verb, after.place), was, now, is_wording))
    for name, variable in old.variables.items():
        if variable.takes_answer and not variable.is_today and name not in new.variables:
            title = f"the question {name}"
            found.append(
                Difference(Edit(title, title, "removed", variable.place), variable.question, "", False)
            )
    return found


def _pairs(old: Iterable[Variable], new: Iterable[Variable]) -> Iterator[tuple[Variable, Variable]]:
    """What has no name, as a `require` has none, is known by its formula."""
    before, after = (
        {each.formula if each.anonymous else each.name: each for each in side} for side in (old, new)
    )
    return ((before[key], variable) for key, variable in after.items() if key in before)


def _aspects(subject: Model | Variable, advised: set[str], with_goals: bool) -> dict[tuple[str, bool], str]:
    """Each by its title, and whether it is only wording."""
    if isinstance(subject, Model):
        return {
            ("the language", False): subject.language.tag,
            ("the list of goals", False): _listed(subject.goals) if with_goals else "",
            ("the title", True): _quoted(subject.title, subject.introduction),
        }
    if subject.anonymous:
        return {("the message of a `require`", True): _advice(subject)}
    name, vocabulary = subject.name, subject.vocabulary
    aspects = {
        (f"the unit of {name}", False): _quoted(subject.unit),
        (f"the words accepted for the unit of {name}", False): _listed(subject.unit_synonyms),
        (f"the number of decimals of {name}", False): ""
        if subject.decimals is None
        else str(subject.decimals),
        (f"the advice on {name}", False): _advice(subject) if name in advised else "",
        (f"the question for {name}", True): _quoted(subject.question),
        (f"the label of {name}", True): _quoted(subject.label, subject.denial),
        (f"the help for {name}", True): _quoted(subject.help),
    }
    for value in (*(subject.states or subject.values), *subject.terms):
        if subject.takes_answer:
            words = {loosely(each) for each in vocabulary.spellings(value)}
            aspects[f"the words accepted for {name} = {value}", False] = _listed(words)
        aspects[f"the label of {name} = {value}", True] = _quoted(subject.label_of(value))
    return aspects


def _advice(variable: Variable) -> str:
    said = []
    for each in variable.advice:
        text = "".join(f"{{{part.variable}}}" if isinstance(part, Read) else part for part in each.parts)
        word = "" if variable.anonymous else "alert" if each.is_alert else "say"
        # A term's shape says when its advice is given.
        shape = variable.terms.get(each.value or "")
        when = f"({', '.join(map(write_number, landmarks(shape)))})" if shape else ""
        said.append(" ".join(filter(None, (word, each.value, when, quote(text)))))
    return " ".join(said)


def _quoted(*texts: str) -> str:
    return " ".join(quote(each) for each in texts if each)


def _listed(words: Iterable[str]) -> str:
    return ", ".join(sorted(words))
