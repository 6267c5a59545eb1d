"""How much one request may ask of the server."""

from collections.abc import Iterator, Mapping

from abduce.cases.records import ABOUT, record_in
from abduce.engine.asking.transcript import Transcript
from abduce.errors import AnswerError
from abduce.model.domains import Answers
from abduce.model.instances import census, declared_name
from abduce.model.model import Model
from abduce.wording.language import Message

MAX_BODY_BYTES = 256_000
MAX_NESTING = 48
MAX_ANSWERS = 1_000
MAX_INSTANCES = 100
# In all the sequences of a case.
MAX_ITEMS = 2_000
# The search for what would change a result makes fewer runs as the case grows.
MAX_SEARCH_RUNS = 1_000
_SEARCH_WORK = 100_000


class TooLarge(AnswerError):
    """A body or a case past a limit."""


def too_long() -> TooLarge:
    return TooLarge(Message("This is larger than the limit of {limit} kB.", limit=MAX_BODY_BYTES // 1000))


def too_deep() -> TooLarge:
    return TooLarge(Message("This nests deeper than the limit of {limit} levels.", limit=MAX_NESTING))


def _levels(data: object) -> Iterator[list[object]]:
    """The objects and lists at each depth of some JSON."""
    level = [data]
    while level:
        yield level
        level = [
            part
            for each in level
            if isinstance(each, dict | list)
            for part in (each.values() if isinstance(each, dict) else each)
            if isinstance(part, dict | list)
        ]


def check_depth(data: object) -> None:
    if sum(1 for _ in _levels(data)) > MAX_NESTING:
        raise too_deep()


def check_answers(case: Mapping[str, object]) -> None:
    """Before any of them is read."""
    answers = {name: each for name, each in {**record_in(case).set_aside, **case}.items() if name != ABOUT}
    if sum(len(each) for level in _levels(answers) for each in level if isinstance(each, dict)) > MAX_ANSWERS:
        raise TooLarge(Message("This has more than the limit of {limit} answers.", limit=MAX_ANSWERS))


def check_transcript(transcript: Transcript) -> None:
    """Before any instance is made. Any of its replies could come to count."""
    model, replies = transcript.programs.model, transcript.replies
    if model.contexts:
        sizes = {each.name: each.size for each in census(model, transcript.volunteered, transcript.goals)}
        for path, answer in replies.items():
            if answer and answer.number and declared_name(path) in model.contexts:
                sizes[path] = max(round(answer.number), sizes.get(path, 0))
        if sum(sizes.values()) > MAX_INSTANCES:
            raise TooLarge(Message("That is too many. The limit is {limit} in all.", limit=MAX_INSTANCES))
    if _items_in(transcript.volunteered) + _items_in(replies) > MAX_ITEMS:
        raise TooLarge(Message("That is too long. The limit is {limit} items in all.", limit=MAX_ITEMS))


def search_budget(instantiated: Model, answers: Answers) -> int:
    size = len(instantiated.variables) + len(instantiated.rules) + _items_in(answers)
    return max(3, min(MAX_SEARCH_RUNS, _SEARCH_WORK // size))


def _items_in(answers: Answers) -> int:
    return sum(len(answer.items) for answer in answers.values() if answer)
