"""The user's cache: work that is slow to do again, and that can be lost at any time.

Entries are pickles, and reading one can run code. So only what nobody else can have written is read.
"""

import os
import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import platformdirs

MAX_BYTES = 200_000_000
MAX_ENTRIES = 100
_SUFFIX = ".cache"
_CHECKSUM_BYTES = 4


def digest(*texts: str) -> str:
    parts = (sha256(text.encode(errors="surrogatepass")).digest() for text in texts)
    return sha256(b"".join(parts)).hexdigest()


def fetch(key: str) -> bytes | None:
    """None unless the entry is there, private and whole."""
    with suppress(OSError):
        path = _folder() / (key + _SUFFIX)
        with path.open("rb") as file:
            _require_private(os.fstat(file.fileno()))
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
        if checksum == _checksum(key, content):
            with suppress(OSError):
                os.utime(path)
            return content
    return None


def keep(key: str, content: bytes) -> None:
    """Makes room by dropping the entries that were used longest ago."""
    if _CHECKSUM_BYTES + len(content) > MAX_BYTES:
        return
    with suppress(OSError):
        folder = _folder()
        # A draft that a crash leaves behind counts as an entry, and so is dropped in its turn.
        draft = folder / f"draft-{os.urandom(8).hex()}{_SUFFIX}"
        try:
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.writelines([_checksum(key, content), content])
            draft.replace(folder / (key + _SUFFIX))
        finally:
            draft.unlink(missing_ok=True)
        _trim(folder)


def is_usable() -> bool:
    try:
        return os.access(_folder(), os.W_OK)
    except OSError:
        return False


def _folder() -> Path:
    try:
        folder = platformdirs.user_cache_path("abduce")
    except RuntimeError as error:
        raise FileNotFoundError(error) from None
    # With no home folder, an older platformdirs gives a path that starts with a literal `~`.
    if not folder.is_absolute():
        raise FileNotFoundError("there is no home folder")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_private(folder.stat())
    return folder


def _require_private(status: os.stat_result) -> None:
    if os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        raise PermissionError("others can write here")


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


def _trim(folder: Path) -> None:
    entries = {path: path.lstat() for path in folder.glob(f"*{_SUFFIX}")}
    total = 0
    for rank, path in enumerate(sorted(entries, key=lambda path: -entries[path].st_mtime_ns)):
        total += entries[path].st_size
        if total > MAX_BYTES or rank >= MAX_ENTRIES:
            path.unlink(missing_ok=True)
