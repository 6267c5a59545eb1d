"""The other sites that may frame the pages and call the API."""

import re

from abduce.errors import AbduceError

_ORIGIN = re.compile(r"(https?)://([a-z0-9-]+(?:\.[a-z0-9-]+)*)(?::([0-9]{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def origin_of(text: str) -> str:
    """As a browser writes it, since that is what it is compared with."""
    if not (match := _ORIGIN.fullmatch(text.lower())):
        raise AbduceError(
            f"`{text}` is not an origin. Give one site's scheme, host and any port, with no path or `*`, "
            "as in https://www.example.org"
        )
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" if port in (None, _USUAL_PORTS[scheme]) else f"{scheme}://{host}:{port}"
