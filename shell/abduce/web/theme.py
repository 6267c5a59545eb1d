"""An organisation's own styles, images, fonts, header and footer, read once from a folder."""

import re
from hashlib import sha256
from html import unescape
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from abduce.errors import AbduceError
from abduce.model.source import Source

# Nothing else in the folder is given out. The system's own table differs from one machine to the next.
MEDIA_TYPES = {
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    ".ico": "image/x-icon",
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif")},
    **{f".{kind}": f"font/{kind}" for kind in ("woff", "woff2", "ttf", "otf")},
}
_STYLE, _HEADER, _FOOTER = "theme.css", "header.html", "footer.html"
_ADDRESS = re.compile(r"""(\s(?:src|href)\s*=\s*["'])([^"'#?]*)""", re.IGNORECASE)


class Theme(NamedTuple):
    """What a page needs to know of it."""

    # From the root of the site. It changes with the files, so that they can be cached for ever.
    folder: str = ""
    names: tuple[str, ...] = ()
    # None leaves ours in place.
    header: str | None = None
    footer: str | None = None

    @property
    def style(self) -> str:
        return self.folder + _STYLE if _STYLE in self.names else ""

    def linked(self, html: str, root: str) -> str:
        """Pages are at several depths, so an address that names one of the files is made to reach it."""

        def address(match: re.Match[str]) -> str:
            is_ours = unquote(unescape(match[2])).removeprefix("./") in self.names
            return match[1] + root + self.folder + match[2] if is_ours else match[0]

        return _ADDRESS.sub(address, html)


def read_theme(path: str | PathLike[str] | None) -> tuple[Theme, dict[str, bytes]]:
    """With its files, by their addresses from the root of the site."""
    if path is None:
        return Theme(), {}
    folder = Path(path)
    if not folder.is_dir():
        raise AbduceError(f"a theme is a folder, and {path} is not one")
    files = {
        name.as_posix(): _content(folder, name)
        for name in sorted(each.relative_to(folder) for each in folder.rglob("*") if not each.is_dir())
        if name.suffix.lower() in MEDIA_TYPES and not any(part.startswith(".") for part in name.parts)
    }
    header, footer = (
        Source.read(_inside(folder, Path(name))).text if (folder / name).exists() else None
        for name in (_HEADER, _FOOTER)
    )
    if _STYLE not in files and header is None and footer is None:
        raise AbduceError(f"the theme {path} has no {_STYLE}, {_HEADER} or {_FOOTER}")
    digest = sha256(b"".join(name.encode() + sha256(each).digest() for name, each in files.items()))
    theme = Theme(f"theme-{digest.hexdigest()[:8]}/", tuple(files), header, footer)
    return theme, {theme.folder + name: content for name, content in files.items()}


def _inside(folder: Path, name: Path) -> Path:
    if not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise AbduceError(f"{folder / name} is a link that leads out of the theme. Copy the file there.")
    return folder / name


def _content(folder: Path, name: Path) -> bytes:
    try:
        return _inside(folder, name).read_bytes()
    except OSError as error:
        raise AbduceError(f"cannot read {folder / name}: {error.strerror}") from None
