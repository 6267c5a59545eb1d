"""What a value type does. Types keep no state: each method is handed the variable's `Domain`."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from abduce.maths.arithmetic import rounded
from abduce.maths.operations import DEGREE_TOLERANCE, INF, Mask, Num, Operations
from abduce.model.beliefs import (
    ASSUMED,
    VACANT,
    Belief,
    Degrees,
    choose,
)
from abduce.model.domains import Answer, Domain, Value
from abduce.model.reading import (
    AnswerReader,
    Unreadable,
    plain,
)
from abduce.model.vocabulary import everyday_words
from abduce.wording.figures import show_number, write_number
from abduce.wording.language import Language
from abduce.wording.names import matches, sentences

MAX_ANSWER_LENGTH = 10_000

# Writes a value as a knowledge base must spell it.
Speller: TypeAlias = Callable[[str], str]
# A condition as a knowledge base spells it, and its cf.
Statement: TypeAlias = tuple[str, float]


class Field(NamedTuple):
    """How a form asks for an answer."""

    control: Literal["radio", "checkbox", "number", "date", "text", "names"]
    # Each is an answer, or a part of one. For a number they are its terms.
    choices: tuple[str, ...] = ()
    low: float | date | None = None
    high: float | date | None = None
    whole: bool = False
    unit: str = ""


def to_three_places(number: float) -> str:
    """As closely as a test compares."""
    return write_number(rounded(number, 3))


def with_cf(domain: Domain, words: str, cf: float) -> str:
    language, degree = domain.language, domain.language.figure(write_number(abs(cf)))
    if abs(cf) != 1 and (step := domain.step_at(abs(cf))):
        return language.word("answer", "{answer} ({sure})", answer=words, sure=step)
    return (
        words if abs(cf) == 1 else language.say("{answer} (certainty {degree})", answer=words, degree=degree)
    )


def _is_numpy_time(raw: object) -> bool:
    return str(getattr(raw, "dtype", "")).startswith("datetime") and not getattr(raw, "ndim", 0)


def list_in_a_cell(domain: Domain, values: Sequence[str]) -> str:
    """As an answer would give them."""
    if not values:
        return "" if matches("none", domain.values) else "none"
    return ", ".join(f'"{value}"' if "," in value or ";" in value else value for value in values)


class ValueType(ABC):
    # As a declaration spells it.
    word: ClassVar[str]
    # One of its values, as a knowledge base writes it, if it declares none.
    example: ClassVar[str] = ""

    # It is a condition by itself, as in `if fever`.
    is_condition: ClassVar[bool] = False
    # What speaks for one value speaks against the others.
    values_are_rivals: ClassVar[bool] = False
    # Each value holds or fails whatever the others do.
    values_stand_alone: ClassVar[bool] = False
    # Its declaration lists values, and each has a degree of its own.
    ranks_values: ClassVar[bool] = False
    # Just one of its `states` is true, so one leads, and they can share a probability.
    has_one_state: ClassVar[bool] = False
    # It lies on a scale and can be compared. Its belief is a `Quantity`.
    is_quantity: ClassVar[bool] = False
    # It is a `MomentType`: a quantity that has literals of its own, and no arithmetic or unit.
    is_moment: ClassVar[bool] = False
    # It is a day of the calendar, so an answer may go by the day of the case.
    is_date: ClassVar[bool] = False
    # Its belief is `Symbols`, with the text as its one item.
    is_text: ClassVar[bool] = False
    # It is a series of observations, in which order and repetition count. Its belief is `Symbols`.
    is_series: ClassVar[bool] = False
    # Its certain answers can all be tried.
    has_few_answers: ClassVar[bool] = False
    takes_certainty: ClassVar[bool] = True
    can_be_concluded: ClassVar[bool] = True
    runs_on_columns: ClassVar[bool] = True
    # A bare number is an answer, so a table's column of them is read all at once.
    reads_numbers: ClassVar[bool] = False

    takes_none: ClassVar[bool] = False
    max_answer_length: ClassVar[float] = MAX_ANSWER_LENGTH
    # What comes before each word that the prompt can complete.
    separators: ClassVar[str] = r",|\bnot "

    @property
    def noun(self) -> str:
        """What a message calls a variable of this type."""
        return self.word

    def __repr__(self) -> str:
        return f"<{self.word}>"

    def __reduce__(self) -> str:
        """There is one of each type, so it is pickled by the name that its module gives it."""
        return next(name for name, each in vars(sys.modules[self.__module__]).items() if each is self)

    # Reading

    def read(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer | None:
        """Any answer that `read_plain` has passed over. None is unknown."""
        say, raw = domain.language.say, plain(raw)
        try:
            if isinstance(raw, str) and len(raw) > self.max_answer_length:
                limit = domain.language.number(self.max_answer_length)
                raise Unreadable(say("this answer is longer than {limit} characters.", limit=limit))
            # NaN, and NaT for a missing date, are the only things that differ from themselves.
            if raw is None or ((isinstance(raw, float | date) or _is_numpy_time(raw)) and raw != raw):
                return None
            return self.understand(domain, raw, reader)
        except Unreadable as refusal:
            if not refusal.is_complete:
                refusal.args = (sentences(refusal.reason, self.what_to_answer(domain)),)
            raise refusal from None

    def understand(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer | None:
        """As it was typed if that will do, and otherwise without the words and marks that say nothing."""
        if not isinstance(raw, str):
            return self.parse(domain, raw, reader)
        typed = raw.strip()
        try:
            return None if reader.means_unknown(typed) else self.parse(domain, typed, reader)
        except Unreadable:
            bare = reader.everyday.without_fillers(typed)
            if bare in (typed, ""):
                raise
        return None if reader.means_unknown(bare) else self.parse(domain, bare, reader)

    def read_pair(self, domain: Domain, value: object, cf: float) -> Answer | None:
        """As `read_plain`, for a value with a cf above 0 and up to 1."""
        return None

    def read_plain(self, domain: Domain, raw: object) -> Answer | None:
        """The commonest answers from programs, quickly. None leaves it to `read`."""
        return None

    @abstractmethod
    def parse(self, domain: Domain, raw: object, reader: AnswerReader) -> Answer:
        """An answer that is not unknown. Raises `Unreadable`."""

    def words(self, domain: Domain) -> tuple[str, ...]:
        """The declared words that an answer may use."""
        return domain.values

    def answer_of(self, domain: Domain, said: Iterable[tuple[str, float]]) -> Answer:
        """The answer that gives these values these cfs."""
        return Answer(tuple(said))

    @abstractmethod
    def admits(self, domain: Domain, answer: Answer) -> bool:
        """Whether an answer that was made for another declaration has the form and the values of this one."""

    def with_certainty(self, answer: Answer, cf: object) -> object:
        """What to read for a certain answer whose certainty came apart from it, in a column or a control."""
        raise Unreadable(f"a {self.noun} takes no certainty.")

    # Writing

    @abstractmethod
    def write(self, domain: Domain, answer: Answer) -> str:
        """Text that reads back as the same answer."""

    def write_amount(self, number: float) -> str:
        """A number that a belief holds, as a knowledge base spells it."""
        return write_number(number)

    def to_json(self, domain: Domain, answer: Answer) -> object:
        """As a case file holds it. It reads back as the same answer in every language."""
        return self.write(domain, answer)

    @abstractmethod
    def givens(self, domain: Domain, name: str, answer: Answer, spell: Speller) -> list[Statement]:
        """As a test's `given` states it."""

    @abstractmethod
    def expectations(self, domain: Domain, name: str, belief: Any, spell: Speller) -> list[Statement]:
        """What a test would expect of a belief that is known."""

    def statement(self, name: str, value: str, negated: bool = False) -> str:
        """As a knowledge base says that the variable has a value, which is already spelt."""
        return f"{name} is not {value}" if negated else f"{name} is {value}"

    def declaration(self, values: Iterable[str]) -> str:
        """What follows the colon, given the values as they are spelt."""
        return f"{self.word} {', '.join(values)}"

    # Asking

    @abstractmethod
    def accepts(self, domain: Domain) -> str:
        """What would be a good answer, to follow the word "Answer"."""

    def what_to_answer(self, domain: Domain) -> str:
        if domain.is_required:
            return domain.language.say("Answer {accepted}.", accepted=self.accepts(domain))
        return domain.language.say("Answer {accepted}, or unknown.", accepted=self.accepts(domain))

    def range_of(self, domain: Domain) -> str:
        """What its values must be, to follow the word "is"."""
        return self.accepts(domain)

    def hint(self, domain: Domain) -> str:
        """The few words that follow a question at the prompt."""
        return self.accepts(domain)

    def menu(self, domain: Domain) -> tuple[str, ...]:
        """The values that can be chosen by number at the prompt."""
        return ()

    def completions(self, domain: Domain) -> list[str]:
        everyday = everyday_words(domain.language)
        unknown = () if domain.is_required else everyday.usual_unknown[:1]
        return [*self.labels(domain), *everyday.usual_none[: self.takes_none], *unknown]

    def labels(self, domain: Domain) -> list[str]:
        """Its `words`, as people see them."""
        return list(map(domain.label_of, domain.offered(self.words(domain))))

    def choices(self, domain: Domain) -> list[tuple[str, str]]:
        """The answers that a question offers, each with its label."""
        values = domain.offered(self.states(domain)) or tuple(domain.terms)
        return [(value, self.show_state(domain, value)) for value in values]

    def doubtful_answers(self, domain: Domain) -> str:
        """Examples of how to say that one is not sure, if one can."""
        return ""

    @abstractmethod
    def field(self, domain: Domain) -> Field: ...

    @abstractmethod
    def schema(self, domain: Domain) -> dict[str, Any]:
        """JSON Schema for a certain answer. Text, as typed at the prompt, and null are answers too."""

    def answer_schemas(self, domain: Domain) -> list[dict[str, Any]]:
        """For each form but text that `to_json` gives."""
        return [self.schema(domain)]

    @abstractmethod
    def answers_to_try(
        self, domain: Domain, now: Answer | None, landmarks: Sequence[Any]
    ) -> Iterator[Answer]:
        """Certain answers, the least disturbance first. `landmarks` are what the rules compare it with."""

    def spread(self, domain: Domain, now: float | None) -> Iterable[float]:
        """Further landmarks for a quantity, where its rules and its range suggest too few."""
        return [domain.low + (domain.high - domain.low) * quarter / 4 for quarter in (1, 2, 3)]

    def typical(self, domain: Domain) -> Sequence[float]:
        """What a quantity may be in a case of which nothing is known, the plainest first."""
        return list(self.spread(domain, None))

    def stated_ends(self, domain: Domain) -> list[float]:
        """Those of a quantity's range that its declaration gives."""
        return [end for end in (domain.low, domain.high) if abs(end) < INF]

    # Believing

    @abstractmethod
    def belief(self, domain: Domain, answer: Answer) -> Belief: ...

    def as_answer(self, domain: Domain, belief: Any) -> Answer:
        """The answer that says what is believed of its values."""
        return Answer(tuple((value, cf) for value, cf in zip(domain.values, belief.pro, strict=True) if cf))

    @abstractmethod
    def unknown(self, size: int, origin: int) -> Belief:
        """`size` is the number of values that it is a belief about."""

    @abstractmethod
    def widest(self, domain: Domain, size: int) -> tuple[Any, Any]:
        """The least and the most that could come to be believed."""

    def from_cfs(self, ops: Operations, cfs: Sequence[Num], weights: Sequence[Num], origin: Num) -> Degrees:
        """The belief that each value's own evidence comes to."""
        return Degrees(cfs, [0.0 - cf for cf in cfs], origin, weights)

    def with_default(self, ops: Operations, domain: Domain, default: Answer, belief: Any) -> Any:
        applies = belief.origin == VACANT
        if not ops.any(applies):
            return belief
        return choose(ops, applies, replace(self.belief(domain, default), origin=ASSUMED), belief)

    @abstractmethod
    def is_known(self, ops: Operations, belief: Any, threshold: float) -> Mask: ...

    @abstractmethod
    def leading(self, domain: Domain, belief: Any, threshold: float) -> tuple[Value, float]:
        """The result and its degree, or None and 0."""

    def states(self, domain: Domain) -> tuple[str, ...]:
        """The outcomes that a table gives probabilities to."""
        return domain.values

    def outcomes(self, domain: Domain) -> Sequence[Value]:
        """The result that each of its `states` is."""
        return self.states(domain)

    def degrees_of_states(self, belief: Degrees) -> Sequence[Num]:
        return belief.pro

    def in_the_lead(self, ops: Operations, belief: Any) -> list[Mask]:
        """For each state, whether none is stronger. Empty unless it `has_one_state`."""
        return []

    def leader(self, ops: Operations, belief: Degrees, threshold: float) -> tuple[Num, Num]:
        """The position of the leading state and its degree, or -1 and 0."""
        position: Num = -1
        degree: Num = 0.0
        for index, leads in reversed(list(enumerate(self.in_the_lead(ops, belief)))):
            position, degree = ops.where(leads, index, position), ops.where(leads, belief.pro[index], degree)
        known = belief.probable | (degree > threshold + DEGREE_TOLERANCE)
        return ops.where(known, position, -1), ops.where(known, degree, 0.0)

    # Showing

    def show(self, domain: Domain, value: Any, with_unit: bool = True) -> str:
        """A result that is known."""
        return domain.label_of(value)

    def show_state(self, domain: Domain, state: str) -> str:
        """One of its `states`, values or terms."""
        return domain.label_of(state)

    def show_amount(self, domain: Domain, number: float, with_unit: bool = True, stated: bool = False) -> str:
        """A number that a belief holds. One that somebody `stated`, such as a limit, loses no digit."""
        return self.show_constant(domain.language, number)

    def show_constant(self, language: Language, number: float) -> str:
        """A number of this type that belongs to no variable."""
        return language.figure(show_number(number))

    def bound(self, language: Language, relation: str, limit: str) -> str:
        """What can follow "is": "at least 5"."""
        match relation:
            case "<":
                return language.word("comparison", "below {limit}", limit=limit)
            case "<=":
                return language.word("comparison", "at most {limit}", limit=limit)
            case ">":
                return language.word("comparison", "above {limit}", limit=limit)
            case ">=":
                return language.word("comparison", "at least {limit}", limit=limit)
            case "!=":
                return language.word("negation", "not {words}", words=limit)
        return limit

    def show_unknown(self, domain: Domain, belief: Any, with_unit: bool = True) -> str:
        return domain.language.word("answer", "unknown")

    def said(self, domain: Domain, answer: Answer) -> Sequence[tuple[str, float]]:
        """What an answer speaks of, with its signed cfs: values by name, and anything else as it is shown."""
        return [(value, cf) for value, cf in answer.cfs if cf > 0] or answer.cfs

    def show_answer(self, domain: Domain, answer: Answer) -> str:
        """What an answer was understood to be, for the person who gave it."""
        language, parts = domain.language, []
        for value, cf in self.said(domain, answer):
            label = domain.label_of(value) if answer.cfs else value
            words = language.word("answer", "not {value}", value=label) if cf < 0 else label
            parts.append(with_cf(domain, words, cf))
        return ", ".join(parts)

    def advised(self, value: Any) -> list[str | None]:
        """The values whose advice goes with a result, in order. None is advice for any result."""
        return [value, None]

    # Tables

    def cell_type(self, domain: Domain, default: Answer | None) -> type:
        """What its column of results holds."""
        return str

    def cell(self, domain: Domain, value: Any) -> str:
        """A result in a column of text."""
        return str(value)

    @abstractmethod
    def as_result(self, domain: Domain, answer: Answer) -> Value:
        """The result that a table's label says there should be."""

    def fits(self, ops: Operations, domain: Domain, numbers: Num) -> Mask:
        """Where a bare number is a good answer as it stands."""
        return False

    def from_number(self, number: float, cf: float) -> Answer:
        """The answer in such a row, for a type that `reads_numbers`. A condition's is all in the cf."""
        raise NotImplementedError

    def from_numbers(self, numbers: Num, cfs: Num) -> Belief:
        """The belief that a column of them is."""
        raise NotImplementedError
