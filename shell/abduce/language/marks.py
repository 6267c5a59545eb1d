"""What a table needs to know about `1,500` and `1.500`, which it learns by asking the reader of answers."""

from abduce.errors import AnswerError
from abduce.model.domains import Domain
from abduce.model.written_numbers import read_number

OTHER_MARK = {".": ",", ",": "."}


def implied_mark(domain: Domain, mark: str, stated: str | None = None) -> str | None:
    """The decimal mark by which such an answer is read, if it has this mark. None if it is refused."""
    try:
        return mark if read_number(domain, f"1{mark}500", stated) == 1.5 else OTHER_MARK[mark]
    except AnswerError:
        return None
