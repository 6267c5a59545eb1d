"""Evidence from a program: functions that are called when their variables are needed."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from abduce.cases.answers import find_question, has_today, read_case, today_in, write_case
from abduce.engine.inquiry import Inquiry
from abduce.errors import AbduceError, AnswerError, refuse
from abduce.model.domains import Answers
from abduce.model.model import Model
from abduce.model.provenance import Sourced

# It is given the answers so far, as a case file holds them. It returns an answer, or None if it has none.
SourceFunction: TypeAlias = Callable[[Mapping[str, object]], object]
SourceFunctions: TypeAlias = Mapping[str, SourceFunction]


class SourceError(AbduceError):
    """A source raised an exception, which is the `__cause__`, or gave an answer that was refused."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class _Watched(Mapping[str, object]):
    """Answers that note which of them are read."""

    def __init__(self, answers: Mapping[str, object]) -> None:
        self._answers = answers
        self.read: dict[str, object] = {}

    def __getitem__(self, name: str) -> object:
        self.read[name] = answer = self._answers[name]
        return answer

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        return repr(self._answers)


class _Call(NamedTuple):
    read: Mapping[str, object]
    returned: object


class Sources:
    """The sources of one run or consultation, and what each has said."""

    def __init__(self, model: Model, functions: SourceFunctions) -> None:
        if not isinstance(functions, Mapping):
            raise AbduceError(f"sources map names to functions, which a {type(functions).__name__} does not")
        self.functions = functions
        self._functions = {find_question(model, name)[0]: each for name, each in functions.items()}
        for name, function in self._functions.items():
            if name == "today" and has_today(model):
                raise AbduceError("`today` is never asked, so it can have no source. Give it as an answer")
            if not callable(function):
                raise AbduceError(f"the source for {name} is not a function. Give a known value as an answer")
        self._calls: dict[str, _Call] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._functions

    def fetch(self, name: str, inquiry: Inquiry) -> Answers:
        """The answer for a question, or nothing. A list of instances makes several answers."""
        if name not in self._functions:
            return {}
        model = inquiry.programs.model
        returned = self._returned(name, model, write_case(model, inquiry.stated))
        if returned is None:
            return {}
        try:
            answers = read_case(model, {name: returned}, today_in(model, inquiry.stated))
        except AnswerError as error:
            del self._calls[name]
            raise _failure(model, name, model.language.text_of(error)) from error
        return {path: answer and Sourced(*answer) for path, answer in answers.items()}

    def _returned(self, name: str, model: Model, so_far: Mapping[str, object]) -> object:
        call = self._calls.get(name)
        # What was looked up for one customer must not stand for another.
        if call is None or any(key not in so_far or so_far[key] != seen for key, seen in call.read.items()):
            watched = _Watched(so_far)
            try:
                returned = self._functions[name](watched)
            except Exception as error:
                raise _failure(model, name, f"{type(error).__name__}: {error}") from error
            call = self._calls[name] = _Call(watched.read, returned)
        return call.returned

    def complete(self, inquiry: Inquiry) -> Inquiry:
        """The inquiry with all that its goals need of the sources, given that nobody will be asked."""
        untried = set(self._functions)
        while untried and (name := _first_needed(inquiry, untried)):
            untried.remove(name)
            inquiry = inquiry.with_answers({**self.fetch(name, inquiry), **inquiry.stated}, provisional=True)
        refuse(inquiry.refusals)
        return inquiry


def _first_needed(inquiry: Inquiry, names: set[str]) -> str | None:
    """Every other question counts as unknown, which spares a source that matters only with its answer."""
    unknown = dict.fromkeys(
        name
        for name, variable in inquiry.program.model.variables.items()
        if variable.askable and name not in names and name not in inquiry.answers
    )
    narrowed = inquiry.with_answers({**unknown, **inquiry.stated}, provisional=True)
    wanted = (chain[-1].method.variable.name for chain in narrowed.open_questions(narrowed.bounds(lazy=True)))
    return next((name for name in wanted if name in names), None)


def _failure(model: Model, name: str, cause: str) -> SourceError:
    return SourceError(
        model.language.say("the source for {name} failed: {cause}", name=name, cause=cause), name
    )
