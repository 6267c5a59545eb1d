"""The one reader of answers: for the prompt, the command line, case files, table cells and Python."""

from collections.abc import Collection
from datetime import date

from abduce.errors import AnswerError
from abduce.model.domains import Answer, Domain
from abduce.model.lists import read_names
from abduce.model.reading import AnswerReader, Order
from abduce.model.variables import Variable
from abduce.model.written_numbers import read_number


def read_answer(
    variable: Variable,
    raw: object,
    signed: bool = False,
    at_prompt: bool = False,
    commands: Collection[str] = (),
    today: date | None = None,
    decimal_mark: str | None = None,
    date_order: Order | None = None,
) -> Answer | None:
    """None is unknown, and an `Answer` has been read already. `signed` says that the threshold is off.

    At the prompt the start of a word will do, unless it is one of the prompt's `commands`.
    `today` is the day of the case, for an answer such as `yesterday`.

    `decimal_mark` ("." or ",") settles a number such as `1,500`, and `date_order` a date such as
    `06/04/2024`, whatever the language. Where nothing does, the error is an `UnclearMark` or an
    `UnclearOrder`. What can be read only one way, as `7,5` and `25/04/2024` can, is always read so.
    """
    type_ = variable.type
    if answer := type_.read_plain(variable, raw):
        return answer
    is_pair = type(raw) is tuple and len(raw) == 2 and type(raw[1]) is float and 0 < raw[1] <= 1
    if is_pair and (answer := type_.read_pair(variable, *raw)):  # type: ignore[misc]
        return answer
    if isinstance(raw, Answer):
        return raw
    reader = AnswerReader(
        variable,
        type_.words(variable),
        type_.takes_none,
        signed,
        at_prompt,
        commands,
        today,
        decimal_mark,
        date_order,
    )
    names = read_names(variable, raw, reader) if variable.named_by else None
    return names or type_.read(variable, raw, reader)


OTHER_MARK = {".": ",", ",": "."}


def implied_mark(domain: Domain, mark: str, stated: str | None = None) -> str | None:
    """The decimal mark by which such an answer is read, if it has this mark. None if it is refused."""
    try:
        return mark if read_number(domain, f"1{mark}500", stated) == 1.5 else OTHER_MARK[mark]
    except AnswerError:
        return None
