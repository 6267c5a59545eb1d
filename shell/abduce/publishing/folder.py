"""Writes a site into a folder. Of what is there, it replaces or deletes only what it wrote before."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from abduce.errors import AbduceError

# Lists the files of the site.
RECORD = ".abduce-site.json"


def check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise AbduceError(f"{folder} is not a folder")
    if folder.exists() and any(folder.iterdir()) and not _recorded(folder):
        raise AbduceError(
            f"{folder} has other files, and `publish` did not write it. Choose a new or empty folder."
        )


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    check_folder(folder)
    is_new = not folder.exists()
    # A link is never followed, and never ours.
    found = {
        each.relative_to(folder).as_posix(): each
        for each in folder.rglob("*")
        if each.is_symlink() or not each.is_dir()
    }
    earlier = {name for name in _recorded(folder) & found.keys() if not found[name].is_symlink()}
    for name in files:
        path = PurePosixPath(name)
        for each in map(str, (path, *path.parents)):
            if (each in found and each not in earlier) or (each == name and (folder / name).is_dir()):
                raise AbduceError(f"{folder / each} is in the way, and `publish` did not write it")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".abduce-") as drafts:
            _replace(folder, Path(drafts), files, earlier)
    except OSError as error:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise AbduceError(f"cannot write {folder}: {error.strerror or error}") from None


def _replace(folder: Path, drafts: Path, files: Mapping[str, bytes], earlier: set[str]) -> None:
    """All is written before anything is moved, so that a full disk leaves the earlier site whole."""
    # Until the end the record has both sites, so that the next run can mend one that was cut short.
    steps = [
        (RECORD, _record({*earlier, *files})),
        *sorted(files.items(), key=lambda each: each[0].endswith(".html")),
    ]
    for number, (_, content) in enumerate(steps):
        (drafts / str(number)).write_bytes(content)
    (drafts / RECORD).write_bytes(_record(files))
    for number, (name, _) in enumerate(steps):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (drafts / str(number)).replace(folder / name)
    for name in earlier - files.keys():
        (folder / name).unlink()
        with suppress(OSError):
            for parent in PurePosixPath(name).parents[:-1]:
                (folder / parent).rmdir()
    (drafts / RECORD).replace(folder / RECORD)


def _record(names: Collection[str]) -> bytes:
    return json.dumps(sorted(names), indent=0).encode()


def _recorded(folder: Path) -> set[str]:
    try:
        return set(map(str, json.loads((folder / RECORD).read_bytes())))
    except (OSError, ValueError, TypeError):
        return set()
