"""What is the same on every page of a site, and its words."""

from functools import cache
from typing import NamedTuple

from abduce.web.theme import Theme
from abduce.wording.language import Language

# The part of the content security policy that is the same with a server and without.
POLICY = (
    "default-src 'none'; img-src 'self' data:; font-src 'self' data:; connect-src 'self'; base-uri 'none'"
)


class Surroundings(NamedTuple):
    theme: Theme = Theme()
    # Whether there are several advisors.
    has_list: bool = False


@cache
def surrounding_words(language: Language) -> dict[str, str]:
    return {"list": language.word("link", "All consultations")}
