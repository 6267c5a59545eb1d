"""What a person or a stored case can notice of a new version, though no rule decides otherwise."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from abduce.authoring.book.wording import BookPhrases
from abduce.authoring.diff.edits import Edit, Verb
from abduce.maths.shapes import landmarks
from abduce.model.formulas import written_text
from abduce.model.instances import declared_name
from abduce.model.model import Model
from abduce.model.source import Place
from abduce.model.variables import Variable
from abduce.model.vocabulary import Vocabulary, loosely
from abduce.wording.figures import write_number
from abduce.wording.language import ENGLISH
from abduce.wording.names import fold
from abduce.wording.quoting import quote


class Difference(NamedTuple):
    edit: Edit
    old: str
    new: str
    # If so, every answer means what it did, and the same is concluded and advised.
    is_wording: bool


def differences(old: Model, new: Model, goals: Sequence[str], renamed: Mapping[str, str]) -> list[Difference]:
    """`goals` are those that were chosen in place of the files' own. `old` has the new names already."""
    advised = set(map(declared_name, goals or (*old.goals_and_documents, *new.goals_and_documents)))
    found = []
    for was, now in renamed.items():
        edit = Edit(title := f"the question {was}", title, "renamed", new.variables[now].place)
        # A program that reads the results knows a goal by its name.
        found.append(Difference(edit, was, now, now not in new.goals))
    pairs: list[tuple[Model | Variable, Model | Variable]] = [(old, new)]
    pairs += _pairs(old.variables.values(), new.variables.values())
    for before, after in pairs:
        aspects = [_aspects(model, each, advised, not goals) for model, each in ((old, before), (new, after))]
        for (title, is_wording), was in aspects[0].items():
            if was != (now := aspects[1].get((title, is_wording), was)):
                found.append(_difference(title, after.place, was, now, is_wording))
    found += _of_pages(old, new)
    for name, variable in old.variables.items():
        if variable.takes_answer and not variable.is_today and name not in new.variables:
            title = f"the question {name}"
            found.append(
                Difference(Edit(title, title, "removed", variable.place), variable.question, "", False)
            )
    return found


def _difference(title: str, place: Place, was: str, now: str, is_wording: bool) -> Difference:
    """Of a text with several lines, only those from the first to the last that differ."""
    old, new = was.split("\n"), now.split("\n")
    for end in 0, -1:
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    was, now = " ".join(old), " ".join(new)
    verb: Verb = "added" if not was else "changed" if now else "removed"
    return Difference(Edit(title, title, verb, place), was, now, is_wording)


def _of_pages(old: Model, new: Model) -> Iterator[Difference]:
    before, after = map(_pages, (old, new))
    for title in before | after:
        if (was := before.get(title, "")) != (now := after.get(title, "")):
            yield _difference(f"the page {title}", new.place, was, now, True)
    was, now = (
        ", ".join(each for each in own if each in other) for own, other in ((before, after), (after, before))
    )
    if was != now:
        yield _difference("the order of the pages", new.place, was, now, True)


def _pages(model: Model) -> dict[str, str]:
    """By their titles, which several may share."""
    pages: dict[str, list[str]] = {}
    for page in model.pages:
        words = f"{_quoted(written_text(page.introduction))} {', '.join(page.questions)}".strip()
        pages.setdefault(quote(written_text(page.title)), []).append(words)
    return {title: "; ".join(each) for title, each in pages.items()}


def _pairs(old: Iterable[Variable], new: Iterable[Variable]) -> Iterator[tuple[Variable, Variable]]:
    """What has no name, as a `require` has none, is known by its formula."""
    before, after = (
        {each.formula if each.anonymous else each.name: each for each in side} for side in (old, new)
    )
    return ((before[key], variable) for key, variable in after.items() if key in before)


def _aspects(
    model: Model, subject: Model | Variable, advised: set[str], with_goals: bool
) -> dict[tuple[str, bool], str]:
    """Each by its title, and whether it is only wording."""
    if isinstance(subject, Model):
        return {
            ("the language", False): subject.language.tag,
            ("the list of goals", False): _listed(subject.goals) if with_goals else "",
            ("the list of documents", False): _listed(subject.documents) if with_goals else "",
            ("what the results offer", False): ", ".join(subject.offers) or "none",
            ("the scale", False): ", ".join(
                f"{quote(words)} {write_number(cf)}" for words, cf in subject.scale
            ),
            ("the title", True): _quoted(subject.title, subject.introduction),
        }
    if subject.anonymous:
        return {("the message of a `require`", True): _advice(model, subject)}
    name, vocabulary = subject.name, subject.vocabulary
    title = model.documents.get(name, "")
    advice = "text of the document" if title else "advice on"
    aspects = {
        (f"the unit of {name}", False): _quoted(subject.unit),
        (f"the words accepted for the unit of {name}", False): _listed(subject.unit_synonyms),
        (f"the number of decimals of {name}", False): ""
        if subject.decimals is None
        else str(subject.decimals),
        (f"the {advice} {name}", False): _advice(model, subject) if name in advised else "",
        (f"the title of the document {name}", False): _quoted(title),
        (f"`required` on {name}", False): "required" * subject.is_required,
        (f"the old names of {name}", False): _listed(map(fold, subject.old_names)),
        (f"what names each {name}", False): subject.named_by,
        (f"the number of instances of {name}", False): _range(subject) if name in model.contexts else "",
        (f"the question for {name}", True): _quoted(subject.question),
        # A document that has none is given one from its title.
        (f"the label of {name}", True): ""
        if title and title in subject.label
        else _quoted(subject.label, subject.denial),
        (f"the reason for {name}", True): _quoted(subject.because),
        (f"the source of {name}", True): _quoted(subject.source),
        (f"the help for {name}", True): _quoted(subject.help),
    }
    for value in (*(subject.states or subject.values), *subject.terms):
        if subject.takes_answer:
            words = {loosely(each) for each in vocabulary.spellings(value)}
            aspects[f"the words accepted for {name} = {value}", False] = _listed(words)
        aspects[f"the label of {name} = {value}", True] = _quoted(subject.label_of(value))
    return aspects


def _range(count: Variable) -> str:
    return f"{count.low:g} to {count.high:g}" if count.states_range else "any"


def _advice(model: Model, variable: Variable) -> str:
    said = []
    for each in variable.advice:
        word = "" if variable.anonymous else "alert" if each.is_alert else "say"
        # A term's shape says when its advice is given.
        shape = variable.terms.get(each.value or "")
        when = f"({', '.join(map(write_number, landmarks(shape)))})" if shape else ""
        value = "unknown" if each.is_for_unknown else each.value
        repeat = each.each and f"for each {each.each}"
        condition = each.gate and f"if {_by_names(model).condition(each.gate.condition)}"
        said.append(
            " ".join(filter(None, (word, value, when, quote(written_text(each.parts)), repeat, condition)))
        )
    return "\n".join(said)


@lru_cache(2)
def _by_names(model: Model) -> BookPhrases:
    """Without labels, so that a new label is not taken for a new condition."""
    variables = {
        name: replace(each, label="", denial="", vocabulary=Vocabulary(), language=ENGLISH)
        for name, each in model.variables.items()
    }
    return BookPhrases(replace(model, variables=variables, language=ENGLISH))


def _quoted(*texts: str) -> str:
    return " ".join(quote(each) for each in texts if each)


def _listed(words: Iterable[str]) -> str:
    return ", ".join(sorted(words))
