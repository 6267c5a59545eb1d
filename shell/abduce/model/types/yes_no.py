"""`yes/no`: one value, `yes`, whose denial is no."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from abduce.maths.certainty import confirmation
from abduce.maths.operations import DEGREE_TOLERANCE, FLOATS, Mask, Num, Operations
from abduce.model.beliefs import (
    ANSWERED,
    Belief,
    Degrees,
)
from abduce.model.domains import Answer, Domain, Value
from abduce.model.formulas import YES
from abduce.model.reading import (
    DEGREE,
    AnswerReader,
    Unreadable,
    shown,
)
from abduce.model.types.base import Field, Speller, Statement, with_cf
from abduce.model.types.degrees import DegreesType
from abduce.model.vocabulary import everyday_words, loosely
from abduce.wording.figures import write_number

_CERTAIN_ANSWERS = {True: Answer(((YES, 1.0),)), False: Answer(((YES, -1.0),))}
_YES, _NO = Degrees((1.0,), (-1.0,), ANSWERED), Degrees((-1.0,), (1.0,), ANSWERED)


class YesNo(DegreesType):
    word = "yes/no"
    is_condition = True
    has_one_state = True
    reads_numbers = True

    def read_plain(self, domain: Domain, raw: object) -> Answer | None:
        if raw is True or raw is False:
            return _CERTAIN_ANSWERS[raw]
        return Answer(((YES, raw),)) if type(raw) is float and raw and -1 <= raw <= 1 else None

    def read_pair(self, domain: Domain, value: object, cf: float) -> Answer | None:
        return Answer(((YES, cf if value else -cf),)) if type(value) is bool else None

    def understand(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer | None:
        if (
            domain.scale
            and isinstance(raw, str)
            and (cf := _step_meant(reader, raw.strip().rstrip(".!"))) is not None
        ):
            return Answer(((YES, cf),)) if cf else None
        return super().understand(domain, raw, reader)

    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        return Answer(((YES, _degree(reader, raw)),))

    def words(self, domain: Domain) -> tuple[str, ...]:
        return ()

    def with_certainty(self, answer: Answer, cf: object) -> object:
        return answer.cfs[0][1] > 0, cf

    def write(self, domain: Domain, answer: Answer) -> str:
        cf = answer.cfs[0][1]
        word = "no" if cf < 0 else "yes"
        is_taken = any(loosely(step.words) == word and step.cf != cf for step in domain.scale)
        return word if abs(cf) == 1 and not is_taken else f"{word} {write_number(abs(cf))}"

    def to_json(self, domain: Domain, answer: Answer) -> object:
        cf = answer.cfs[0][1]
        return cf > 0 if abs(cf) == 1 else self.write(domain, answer)

    def expectations(self, domain: Domain, name: str, belief: Any, spell: Speller) -> list[Statement]:
        position, cf = self.leader(FLOATS, belief, 0.0)
        return [(self.statement(name, YES, position == 1), cf)]

    def statement(self, name: str, value: str, negated: bool = False) -> str:
        return f"not {name}" if negated != (value == "no") else name

    def declaration(self, values: Iterable[str]) -> str:
        return self.word

    def choices(self, domain: Domain) -> list[tuple[str, str]]:
        """The steps of a scale, and No if it has no way to say that."""
        if not domain.offers_scale:
            return super().choices(domain)
        steps = [(step.words, step.words) for step in domain.scale if step.cf or not domain.is_required]
        no = self.show(domain, False)
        has_no = any(step.cf < 0 or loosely(step.words) in ("no", loosely(no)) for step in domain.scale)
        return steps if has_no else [*steps, ("no", no)]

    def _offered(self, domain: Domain) -> list[str]:
        return [label for _, label in self.choices(domain)]

    def accepts(self, domain: Domain) -> str:
        if domain.offers_scale:
            return domain.language.one_of(self._offered(domain), len(domain.scale) + 1)
        return domain.language.say("yes or no, with a certainty if you are not sure (yes 0.7)")

    def hint(self, domain: Domain) -> str:
        if domain.offers_scale:
            return " / ".join(self._offered(domain))
        return "/".join(self.show(domain, each) for each in (True, False))

    def completions(self, domain: Domain) -> list[str]:
        words = self._offered(domain) if domain.offers_scale else everyday_words(domain.language).usual
        return [*words, *super().completions(domain)]

    def doubtful_answers(self, domain: Domain) -> str:
        return (
            ""
            if domain.offers_scale
            else domain.language.say("yes 0.7, no 70%, probably, maybe, probably not")
        )

    def field(self, domain: Domain) -> Field:
        return Field("radio", self.states(domain))

    def schema(self, domain: Domain) -> dict[str, Any]:
        return {"type": "boolean"}

    def belief(self, domain: Domain, answer: Answer) -> Belief:
        cf = answer.cfs[0][1]
        return _YES if cf == 1 else _NO if cf == -1 else Degrees((cf,), (0.0 - cf,), ANSWERED)

    def states(self, domain: Domain) -> tuple[str, ...]:
        return "yes", "no"

    def outcomes(self, domain: Domain) -> Sequence[Value]:
        return True, False

    def degrees_of_states(self, belief: Degrees) -> Sequence[Num]:
        return belief.pro[0], belief.con[0]

    def in_the_lead(self, ops: Operations, belief: Degrees) -> list[Mask]:
        pro, con = belief.pro[0], belief.con[0]
        return [pro >= con - DEGREE_TOLERANCE, con >= pro - DEGREE_TOLERANCE]

    def leader(self, ops: Operations, belief: Degrees, threshold: float) -> tuple[Num, Num]:
        pro, con = belief.pro[0], belief.con[0]
        is_no = con > pro + DEGREE_TOLERANCE
        degree = ops.where(is_no, con, pro)
        known = belief.probable | (degree > threshold + DEGREE_TOLERANCE)
        return ops.where(known, 1 * is_no, -1), ops.where(known, degree, 0.0)

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        language = domain.language
        word = language.word("answer", "yes") if value else language.word("answer", "no")
        return domain.vocabulary.labels.get("yes" if value else "no", word)

    def show_state(self, domain: Domain, state: str) -> str:
        return self.show(domain, state == YES)

    def show_answer(self, domain: Domain, answer: Answer) -> str:
        cf = answer.cfs[0][1]
        step = domain.step_at(cf) if cf and (domain.offers_scale or abs(cf) != 1) else ""
        return step or with_cf(domain, self.show(domain, cf >= 0), cf)

    def advised(self, value: Any) -> list[str | None]:
        """Advice with no value is for what the variable says, not for its denial."""
        return ["yes", None] if value else ["no"]

    def cell_type(self, domain: Domain, default: Answer | None) -> type:
        return bool

    def as_result(self, domain: Domain, answer: Answer) -> Value:
        cf = answer.cfs[0][1]
        return cf > 0 if cf else None

    def fits(self, ops: Operations, domain: Domain, numbers: Num) -> Mask:
        return (abs(numbers) <= 1) & (numbers != 0)

    def from_number(self, number: float, cf: float) -> Answer:
        return Answer(((YES, cf),))

    def from_numbers(self, numbers: Num, cfs: Num) -> Belief:
        return Degrees((cfs,), (0.0 - cfs,), ANSWERED)


def _step_meant(reader: AnswerReader, typed: str) -> float | None:
    """The author's words beat the built-in ones. Their start will do only where it is no answer itself."""
    if (cf := reader.step(typed)) is not None:
        return cf
    everyday, steps = reader.everyday, dict(reader.domain.scale)
    if loosely(typed) in {*everyday.answers, *everyday.yes_no} or reader.domain.vocabulary.name_for(typed):
        return None
    begun = reader.completions(typed, steps)
    if len(begun) > 1:
        choices = reader.language.one_of(begun)
        reason = reader.language.say("{typed} could be {choices}.", typed=shown(typed), choices=choices)
        raise Unreadable(reason, is_complete=True)
    return steps[begun[0]] if begun and not typed[:1].isdigit() else None


def _degree(reader: AnswerReader, raw: object) -> float:
    lead, _, rest = raw.partition(" ") if isinstance(raw, str) else ("", "", "")
    if rest and loosely(lead) in reader.everyday.probability:
        return _degree_of_probability(reader, rest.strip())
    raw, cf = reader.with_cf(raw)
    if isinstance(raw, bool):
        return reader.scaled(1.0 if raw else -1.0, cf)
    if isinstance(raw, str) and not re.fullmatch(DEGREE, raw):
        return reader.scaled(_degree_of_word(reader, raw), cf)
    degree = reader.cf(raw)
    if degree == 0 and (reader.signed or str(raw).endswith("%")):
        raise Unreadable(
            reader.language.say(
                "here 0 could mean no, or no evidence either way. For no evidence, say `yes 0`."
            )
        )
    return reader.scaled(degree or -1.0, cf)


def _degree_of_probability(reader: AnswerReader, typed: str) -> float:
    """PROSPECTOR's P(E|S), as how far it is from the prior."""
    prior, say = reader.domain.prior, reader.language.say
    if prior is None:
        raise Unreadable(say("only a question that has a prior takes a probability."))
    if (probability := reader.cf(typed)) < 0:
        raise Unreadable(say("a probability goes from 0 to 1."), is_complete=True)
    return float(confirmation(prior, probability, FLOATS))


def _degree_of_word(reader: AnswerReader, typed: str) -> float:
    everyday = reader.everyday
    word = loosely(reader.domain.vocabulary.name_for(typed) or typed)
    if degree := everyday.yes_no.get(word) or everyday.degrees.get(word):
        return degree
    words = everyday.usual | {"true": 1.0, "false": -1.0}
    begun = {words[each] for each in reader.completions(typed, words)}
    if len(begun) != 1:
        reason = reader.language.say("{typed} is neither yes nor no.", typed=shown(typed))
        raise Unreadable(reason, reader.suggestion(typed, [*dict(reader.domain.scale), *words]))
    return begun.pop()


YES_NO = YesNo()
