"""A reason in words: a yes/no's clause, or a label with its value and what that was held against."""

import math
from collections.abc import Iterator

from abduce.engine.case import Case
from abduce.engine.results import show_value
from abduce.engine.texts import question_in
from abduce.explain.basis import aim_at, degree_of
from abduce.explain.chances import as_chance
from abduce.explain.plain import PlainPhrases
from abduce.explain.reasons import Reason
from abduce.explain.statements import is_sourced, sureness
from abduce.explain.ways import slackness
from abduce.model.beliefs import ASSUMED, Degrees
from abduce.model.formulas import Among, Compare, Fuzzy, Is, Known, Measure, Number, Read
from abduce.model.keys import key_of
from abduce.model.lists import packed
from abduce.model.variables import Variable
from abduce.phrasing.naming import in_singular
from abduce.phrasing.phrases import oriented
from abduce.wording.language import Language
from abduce.wording.names import capitalised

_FULL_PLACES = 6


def entry(case: Case, phrases: PlainPhrases, variable: Variable, shown: str) -> str:
    """`Label: value`. Without a label, it is the question and its answer."""
    word = phrases.language.word
    if variable.question and (not variable.label or variable.role == "context"):
        question = question_in(case, variable)
        if variable.named_by and case.answers.get(variable.name):
            listed = packed(case.model, case.answers, variable.name)
            shown = variable.type.show_answer(variable, listed) if listed and listed.items else shown
        return word(
            "question and answer", "{question} {answer}", question=question, answer=capitalised(shown)
        )
    return capitalised(word("item", "{label}: {value}", label=phrases.label(variable.name), value=shown))


def denial(language: Language, variable: Variable, values: str) -> str:
    """To follow a label. A list is not the values that it holds, but is with them or without."""
    if variable.type.values_stand_alone:
        return language.word("negation", "without {words}", words=values)
    return language.word("negation", "not {words}", words=values)


class Item:
    def __init__(self, case: Case, reason: Reason, instance: str = "") -> None:
        self._case, self._reason, self._phrases = case, reason, PlainPhrases(case.model, instance)
        self._language, self._belief = case.model.language, case.belief(reason.aim.key)
        self.variable = case.method(reason.aim.key).variable

    @property
    def text(self) -> str:
        """To stand in a list."""
        variable = self.variable
        if self._is_clause and (variable.label or variable.anonymous):
            return capitalised(self.clause)
        shown, notes = self._parts()
        return self._phrases.noted(entry(self._case, self._phrases, variable, shown), *notes)

    @property
    def clause(self) -> str:
        """To follow "because"."""
        phrases, name, (shown, notes) = self._phrases, self.variable.name, self._parts()
        if self._is_clause:
            return phrases.noted(phrases.claim(name, (), self._reason.aim.negated), *notes)
        if self._is_unknown:
            return self._language.say("{topic} is unknown", topic=phrases.topic(name))
        if self._reason.aim.value:
            return phrases.noted(phrases.has(name, *self._values()[:2]), *notes)
        return phrases.noted(phrases.relation("=", phrases.label(name), shown), *notes)

    @property
    def _is_clause(self) -> bool:
        return self.variable.type.is_condition and not self._is_unknown

    @property
    def _is_unknown(self) -> bool:
        aim, atoms = self._reason.aim, self._reason.atoms
        if atoms and all(isinstance(each, Known) and each.negated for each in atoms):
            return True
        if self.variable.type.is_condition:
            return not atoms and degree_of(self._case, aim) <= 0
        return not aim.value and not self._case.is_known(aim.key) and math.isnan(self._low)

    @property
    def _low(self) -> float:
        return getattr(self._belief, "low", math.nan)

    def _parts(self) -> tuple[str, list[str]]:
        """Its value, and what to say of that in brackets."""
        case, variable, aim, word = self._case, self.variable, self._reason.aim, self._language.word
        if self._is_unknown:
            return word("answer", "unknown"), []
        if variable.type.is_condition:
            shown, notes = (
                variable.type.show(variable, not aim.negated),
                [self._sureness(degree_of(case, aim))],
            )
        elif aim.value:
            shown, is_denied, degree = self._values()
            shown = denial(self._language, variable, shown) if is_denied else shown
            notes = [self._sureness(degree)]
        elif variable.type.is_quantity:
            shown, notes = self._amount(), [self._standing(), self._sureness(self._belief.cf)]
        else:
            shown, notes = show_value(case, variable.name), []
        if self._belief.origin == ASSUMED:
            notes.append(word("certainty", "assumed"))
        if is_sourced(case, variable.name):
            notes.append(self._language.say("came from a source"))
        return shown, [*notes, *self._effects()]

    def _effects(self) -> Iterator[str]:
        """What it did to a sum."""
        word, points = self._language.word, self._reason.points
        if self._reason.sign < 0:
            yield word("amount", "taken off")
        for is_shared in (False, True) if points else ():
            if not (amount := sum(each.amount for each in points if each.is_shared == is_shared)):
                continue
            shown = self._phrases.number(abs(amount), points[0].score)
            if amount > 0:
                helps, alone = (
                    word("score", "helps to add {points}", points=shown),
                    word("score", "adds {points}", points=shown),
                )
            else:
                helps, alone = (
                    word("score", "helps to take off {points}", points=shown),
                    word("score", "takes off {points}", points=shown),
                )
            yield helps if is_shared else alone

    def _sureness(self, degree: float) -> str:
        return sureness(self._case, self._reason.aim.key, degree) if degree > 0 else ""

    def _values(self) -> tuple[str, bool, float]:
        """Of a `one of` or an `any of`: in words, whether they are denied, and the degree of that."""
        case, aim, name, language = self._case, self._reason.aim, self.variable.name, self._language
        degrees, atoms = dict[str, float](), self._reason.atoms
        among = next((each for each in atoms if isinstance(each, Among)), None)
        if self.variable.type.values_stand_alone:
            # Each value may be a belief of its own.
            degrees = {each.value: case.degree(each) for each in atoms if isinstance(each, Is)}
        elif among and (aim.value in among.values) == among.negated:
            shown = language.one_of([self._phrases.value(name, each) for each in among.values])
            return shown, among.negated, case.degree(among)
        elif aim.negated and (found := aim_at(case, aim.key)).value not in ("", aim.value):
            # It says more to tell what it is than what it is not.
            aim = found
        join = language.one_of if aim.negated else language.all_of
        degrees = degrees or {aim.value: degree_of(case, aim)}
        labels = [self._phrases.value(name, each) for each in degrees]
        notes = list(map(self._sureness, degrees.values()))
        if len(set(notes)) > 1:
            return join(list(map(self._phrases.noted, labels, notes)), len(labels)), aim.negated, 1.0
        return join(labels, len(labels)), aim.negated, min(degrees.values())

    def _limits(self) -> Iterator[tuple[str, float, bool]]:
        """Each relation in which it stood to a number, with whether the author wrote that number."""
        for atom in (each for each in self._reason.atoms if isinstance(each, Compare)):
            relation, subject, limit = oriented(atom)
            if isinstance(subject, Read) and subject.variable == self.variable.name and relation != "=":
                number = self._case.amount(limit).value
                yield from [] if math.isnan(number) else [(relation, number, isinstance(limit, Number))]

    def _amount(self) -> str:
        """It is never rounded onto a limit that it passes."""
        number, name = self._belief.value, self.variable.name
        if math.isnan(number):
            return show_value(self._case, name)
        shown = self._number(number, in_full=False)
        limits = (limit for _, limit, _ in self._limits() if limit != number)
        return self._number(number, any(self._number(limit, False) == shown for limit in limits))

    def _number(self, number: float, in_full: bool) -> str:
        variable = self.variable
        if is_probability(self._case, variable):
            return as_chance(self._language, number, _FULL_PLACES if in_full else 2)
        is_given = self._belief.value == number and self._case.answers.get(variable.name) is not None
        return in_singular(variable.type.show_amount(variable, number, stated=in_full or is_given), variable)

    def _standing(self) -> str:
        """What made a number count: its terms, or the limit on each side."""
        language, type_, bounds = self._language, self.variable.type, dict[str, tuple[str, str]]()
        if graded := [each for each in self._reason.atoms if isinstance(each, Fuzzy)]:
            return "" if self._belief.term >= 0 else self._terms(graded)
        own = self._number(self._belief.value, False) if not math.isnan(self._belief.value) else ""
        limits = sorted(self._limits(), key=lambda each: slackness(*each[:2]))
        excluded = {limit for relation, limit, _ in limits if relation == "!="}
        for relation, limit, is_written in limits:
            relation = relation[0] if limit in excluded and relation != "!=" else relation
            in_full = is_written or self._number(limit, False) == own
            bounds.setdefault(relation[0], (relation, self._number(limit, in_full)))
        sides = [bounds[side] for side in "><" if side in bounds] or list(bounds.values())
        if [relation for relation, _ in sides] == [">=", "<="]:
            return language.word("interval", "{low} to {high}", low=sides[0][1], high=sides[1][1])
        return language.all_of([type_.bound(language, *each) for each in sides])

    def _terms(self, atoms: list[Fuzzy]) -> str:
        language, words = self._language, []
        for atom in [each for each in atoms if not each.negated] or atoms[:1]:
            term = self._phrases.term(self.variable.name, atom.term, atom.hedges)
            if atom.negated:
                is_wholly = self._case.degree(atom.negation) <= 0
                term = term if is_wholly else language.word("hedge", "wholly {term}", term=term)
                words.append(language.word("negation", "not {words}", words=term))
            elif self._case.degree(atom) > 0.5:
                words.append(term)
            else:
                words.append(language.word("hedge", "partly {term}", term=term))
        return language.all_of(list(dict.fromkeys(words)))


def is_probability(case: Case, variable: Variable) -> bool:
    measure = variable.formula
    if not isinstance(measure, Measure) or variable.decimals is not None:
        return False
    if measure.function == "certainty" and isinstance(measure.part, Is):
        belief = case.belief(key_of(case.model, measure.part))
        return isinstance(belief, Degrees) and bool(belief.probable)
    return measure.function == "probability"
