"""The one walk over all that the person consulted can meet. It lists the texts, and it replaces them.

It starts from a checked model, so no translation can change how a file, a table or a test was read.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from abduce.model import implied_words
from abduce.model.currencies import currency_of
from abduce.model.domains import ScaleStep
from abduce.model.formulas import Aggregate, Compare, Read, all_of, written_text
from abduce.model.model import Model, Page, is_implied
from abduce.model.rules import Rule
from abduce.model.variables import Advice, Variable
from abduce.model.vocabulary import Vocabulary, Wording, loosely
from abduce.wording.language import Language
from abduce.wording.names import fold

MARKER = re.compile(r"\{\s*([^{}\s]+)\s*\}")
_LETTER = re.compile(r"[^\W\d_]")
_LIST = "Other words that may be typed, parted by commas. Give as many as are of use."
_CLAUSE = "A whole clause, which goes into sentences."
_NOUN = "It goes into sentences, so give it its article."

Parts = tuple[str | Read, ...]


class Text(NamedTuple):
    # gettext's context.
    kind: str
    words: str
    # For the translator.
    note: str = ""


class Rewording:
    """`translate` gives a text's translation, or nothing. `refuse` is told of one that cannot be used."""

    def __init__(
        self,
        model: Model,
        language: Language,
        translate: Callable[[Text], str],
        refuse: Callable[[Text, str], None],
    ) -> None:
        self._model, self._language, self._translate, self._refuse = model, language, translate, refuse
        self._names: dict[str, str] = {}
        self._documents: dict[str, str] = {}
        self._scale: tuple[ScaleStep, ...] = ()

    def model(self) -> Model:
        model = self._model
        title = self._text("title", model.title)
        introduction = self._text("introduction", model.introduction)
        pages = tuple(map(self._page, model.pages))
        self._scale = self._steps()
        written = {name: self._variable(each) for name, each in model.variables.items() if _is_written(each)}
        variables = {
            name: written.get(name) or self._implied(each, written) for name, each in model.variables.items()
        }
        for name, label in self._gate_labels(written):
            variables[name] = replace(variables[name], label=label)
        self._names |= {
            name: self._name("name", name, "It stands in the working.") for name in _symbols(model)
        }
        return replace(
            model,
            language=self._language,
            title=title,
            introduction=introduction,
            pages=pages,
            scale=self._scale,
            documents=self._documents,
            variables=variables,
            rules=tuple(map(self._rule, model.rules)),
            shown_names=self._names,
            shown_rule_names={
                rule.name: self._name("name of a rule", rule.name, "The working calls the rule by it.")
                for rule in model.rules
                if rule.name and not rule.row
            },
            original=model,
        )

    def _text(self, kind: str, words: str, note: str = "") -> str:
        if not (words and _LETTER.search(MARKER.sub("", words))):
            return words
        translated = self._translate(text := Text(kind, words, note))
        if not translated:
            return words
        wanted, found = (
            {fold(each[1]): each[0] for each in MARKER.finditer(said)} for said in (words, translated)
        )
        for name in found.keys() - wanted.keys():
            self._refuse(text, f"`{found[name]}` is not in the original")
        for name in wanted.keys() - found.keys():
            self._refuse(text, f"the translation leaves out `{wanted[name]}`")
        return MARKER.sub(lambda marker: wanted.get(fold(marker[1]), marker[0]), translated)

    def _word(self, kind: str, words: str, note: str = "") -> str:
        translated = self._text(kind, words, note)
        return words if translated == words else " ".join(translated.split())

    def _name(self, kind: str, name: str, note: str) -> str:
        """One of a single letter, or with digits only, is a symbol."""
        return self._word(kind, name, note) if len(_LETTER.findall(name)) > 1 else name

    def _synonyms(self, kind: str, synonyms: tuple[str, ...]) -> tuple[str, ...]:
        listed = ", ".join(synonyms)
        translated = self._text(kind, listed, _LIST)
        words = (
            ()
            if translated == listed
            else (" ".join(each.split()) for each in re.split("[,،、，]", translated))
        )
        return tuple(filter(None, words))

    def _parts(self, kind: str, parts: Parts, note: str) -> Parts:
        return _with_reads(self._text(kind, written_text(parts), note), parts)

    def _page(self, page: Page) -> Page:
        note = f"The page with {page.questions[0]}."
        return page._replace(
            title=self._parts("page", page.title, note),
            introduction=self._parts("introduction", page.introduction, note),
        )

    def _steps(self) -> tuple[ScaleStep, ...]:
        steps, scale = list[ScaleStep](), self._model.scale
        for step in scale:
            words = self._word("scale", step.words, f"The certainty {step.cf:g}.")
            steps.append(step._replace(words=words))
        for step, original in zip(steps, scale, strict=True):
            text, others = Text("scale", original.words), [each for each in steps if each is not step]
            if step != original and loosely(step.words) in [loosely(each.words) for each in others]:
                self._refuse(text, f"“{step.words}” is on the scale twice")
            elif step != original and step.cf != {"yes": 1, "no": -1}.get(loosely(step.words), step.cf):
                self._refuse(text, f"a saved case has “{step.words}” for another certainty")
            elif not _LETTER.search(step.words):
                self._refuse(text, "a step needs a word, since a figure that is typed is a certainty")
        return tuple(steps)

    def _variable(self, variable: Variable) -> Variable:
        name, note = variable.name, f"Of {variable.name}."
        question = self._text("question", variable.question, note)
        label, denial = self._labels(variable)
        if variable.role == "context":
            self._names[name] = self._name("name", name, f"One of them, as in “{name} 2”.")
        elif not variable.label:
            self._names[name] = self._name("name", name, "It has no label, so its name is shown.")
        return replace(
            self._with_unit(variable),
            language=self._language,
            question=question,
            question_parts=variable.question_parts and _with_reads(question, variable.question_parts),
            question_reads=_reads(variable.question_parts),
            label=label,
            denial=denial,
            help=self._text("help", variable.help, note),
            vocabulary=self._vocabulary(variable),
            advice=tuple(self._advice("advice", each, note) for each in variable.advice),
            because=self._text("reason", variable.because, note),
            source=self._text("source", variable.source, note),
            scale=variable.scale and self._scale,
            original_scale=variable.scale,
        )

    def _labels(self, variable: Variable) -> tuple[str, str]:
        name, model = variable.name, self._model
        if title := model.documents.get(name):
            self._documents[name] = self._text("title", title, f"Of the document {name}.")
            if (variable.label, variable.denial) == implied_words.document_labels(model.language, title):
                return implied_words.document_labels(self._language, self._documents[name])
        form = (
            "Several of them."
            if variable.role == "context"
            else _CLAUSE
            if variable.type.is_condition
            else _NOUN
        )
        return (
            self._text("label", variable.label, f"Of {name}. {form}"),
            self._text("label", variable.denial, f"Of {name}, when it is false. {form}"),
        )

    def _with_unit(self, variable: Variable) -> Variable:
        """A currency is shown by the language. The declared unit may still be typed, and is the one saved."""
        unit, synonyms = variable.unit, variable.unit_synonyms
        if not unit:
            return variable
        shown = (
            unit if variable.is_money else self._text("unit", unit, "Its name only: nothing is converted.")
        )
        if shown != unit and (currency_of(shown) or shown.strip() == "%"):
            self._refuse(Text("unit", unit), f"`{shown}` would change how amounts in {unit} are read")
        more = self._synonyms(f"other words for the unit {unit.strip()}", synonyms)
        synonyms = (*more, *[unit] * (shown != unit), *synonyms)
        return replace(variable, unit=shown, unit_synonyms=tuple(dict.fromkeys(synonyms)))

    def _vocabulary(self, variable: Variable) -> Vocabulary:
        """The original's words may still be typed, unless the translation has another use for them."""
        names, before = variable.states or tuple(variable.terms), variable.vocabulary
        names = tuple(before.labels) if variable.type.is_condition else names
        kind, wordings = f"value of {variable.name}", list[Wording]()
        for name in names:
            label = before.labels.get(name)
            shown = self._word(kind, label) if label else self._name(kind, name, "")
            also = self._synonyms(f"other words for {variable.name} is {name}", before.synonyms.get(name, ()))
            wordings.append(Wording(name, shown, also))
        if variable.askable:
            self._refuse_shared_words(variable, wordings)
        taken = {loosely(word) for each in wordings for word in (each.label, *each.synonyms)}
        kept = []
        for name, label, synonyms in wordings:
            old = (word for word in before.spellings(name)[1:] if loosely(word) not in taken)
            if label != name or name in before.labels:
                kept.append(Wording(name, label, (*synonyms, *old)))
        return Vocabulary(tuple(kept))

    def _refuse_shared_words(self, variable: Variable, wordings: list[Wording]) -> None:
        """A value's name is among its words, since forms and saved cases have that."""
        before, owners = variable.vocabulary, {fold(name): name for name in variable.states or variable.terms}
        owners |= {
            fold(each.label): each.name for each in wordings if each.label == variable.label_of(each.name)
        }
        for name, label, synonyms in wordings:
            as_label = Text(f"value of {variable.name}", variable.label_of(name))
            as_synonym = Text(
                f"other words for {variable.name} is {name}", ", ".join(before.synonyms.get(name, ()))
            )
            new = [(label, as_label)] * (label != as_label.words) + [(each, as_synonym) for each in synonyms]
            for word, text in new:
                if (owner := owners.setdefault(fold(word), name)) != name:
                    self._refuse(text, f"`{word}` stands for `{owner}` already, so it cannot be `{name}` too")

    def _advice(self, kind: str, advice: Advice, note: str) -> Advice:
        return advice._replace(parts=self._parts(kind, advice.parts, note), reads=_reads(advice.parts))

    def _implied(self, variable: Variable, written: dict[str, Variable]) -> Variable:
        language, formula = self._language, variable.formula
        variable = replace(variable, language=language)
        if variable.is_today:
            return replace(variable, label=implied_words.today_label(language))
        if own := written.get(variable.stands_for):
            return replace(variable, unit=own.unit, vocabulary=own.vocabulary)
        if isinstance(formula, Aggregate) and formula.part == all_of():
            things = written[formula.context].label or self._names[formula.context]
            return replace(variable, label=implied_words.count_label(language, formula.among, things))
        if is_implied(variable.name) and isinstance(formula, Compare):
            message = implied_words.limit_message(language, formula.relation)
            return replace(variable, advice=(Advice(None, (message,)),))
        unit = variable.unit
        return replace(
            variable,
            unit=unit if variable.is_money else self._text("unit", unit),
            advice=tuple(self._advice("refusal", each, "Of a `require`.") for each in variable.advice),
        )

    def _gate_labels(self, written: dict[str, Variable]) -> Iterator[tuple[str, str]]:
        for goal, gate in self._model.gates.items():
            name = self._names.get(goal, goal)
            yield gate.variable, implied_words.goal_gate_label(self._language, written[goal], name)
        for advice in (each for variable in written.values() for each in variable.advice):
            if advice.gate:
                yield advice.gate.variable, implied_words.advice_gate_label(self._language)

    def _rule(self, rule: Rule) -> Rule:
        if not (rule.because or rule.source):
            return rule
        note = f"Of {rule.title}." if rule.name else ""
        return replace(
            rule,
            because=self._text("reason", rule.because, note),
            source=self._text("source", rule.source, note),
        )


def texts_in(model: Model) -> list[Text]:
    """Each once, in the order in which a translator would want them."""
    found: dict[tuple[str, str], Text] = {}

    def note(text: Text) -> str:
        found.setdefault((text.kind, text.words), text)
        return ""

    Rewording(model, model.language, note, lambda *_: None).model()
    return list(found.values())


def _symbols(model: Model) -> Iterator[str]:
    """The names in the working of a network, a Markov model or a matrix, which does not use labels."""
    for markov in model.markovs.values():
        yield from (markov.name, *markov.states, *model.variables[markov.sequence].values)
    for variable in (each for each in model.variables.values() if each.name in model.tabled):
        yield from (variable.name, *(() if variable.type.is_condition else variable.states))
    yield from (rule.row.column for rule in model.rules if rule.row and rule.row.column)


def _is_written(variable: Variable) -> bool:
    return not (variable.anonymous or variable.is_today)


def _reads(parts: Parts) -> tuple[Read, ...]:
    return tuple(each for each in parts if isinstance(each, Read))


def _with_reads(words: str, original: Parts) -> Parts:
    """Parted at each `{name}` that the original fills in."""
    reads, start = {fold(each.variable): each for each in _reads(original)}, 0
    parts: list[str | Read] = []
    for marker in MARKER.finditer(words):
        if read := reads.get(fold(marker[1])):
            parts += [words[start : marker.start()], read]
            start = marker.end()
    return (*parts, words[start:]) if original else ()
