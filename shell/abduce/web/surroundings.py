"""What is the same on every page of a site, and its words."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple, Protocol, TypeVar

from abduce.errors import AbduceError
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
    # Whether Python runs in the browser.
    is_published: bool = False
    is_playground: bool = False
    # What a published page starts from. Only those that are written to files have it.
    launch: Mapping[str, object] | None = None


class _Named(Protocol):
    name: str


_Advisor = TypeVar("_Advisor", bound=_Named)


def by_name(advisors: Iterable[_Advisor]) -> dict[str, _Advisor]:
    named: dict[str, _Advisor] = {}
    for each in advisors:
        if named.setdefault(each.name, each) is not each:
            raise AbduceError(f"two knowledge bases are called {each.name}, and each needs an address")
    return named


@cache
def surrounding_words(language: Language) -> dict[str, str]:
    say = language.say
    return {
        "list": language.word("link", "All consultations"),
        "language": language.word("link", "Language"),
        "privacy": say("Your answers stay on this device."),
        "no_script": say("This consultation runs in your browser, and needs JavaScript."),
        "waiting": say("Getting ready. This takes a few seconds, and your answer is kept."),
        "not_started": say("The consultation could not start. Check your connection, and reload the page."),
        "from_file": say("This page cannot run from a file. Put its folder on a web server."),
        "failed": say("Something went wrong. Your answers are not lost."),
    }
