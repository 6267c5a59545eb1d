"""Finding knowledge bases, and writing files so that none is ever left half written."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from abduce.errors import AbduceError
from abduce.wording.language import Message
from abduce.wording.names import fold, sentences, suggestion

FilePath: TypeAlias = str | PathLike[str]

ADVISORS = ("car", "flight", "flight-fr", "heating", "animals", "news2", "infection", "showcase")


def bundled() -> dict[str, Path]:
    """The advisors first, and then the textbook examples."""
    folder = Path(str(files("abduce.knowledgebases")))
    paths = {path.stem: path for path in sorted(folder.glob("*.kb"))}
    return {name: paths[name] for name in ADVISORS} | paths


def locate(name: FilePath) -> Path:
    """A file comes before a bundled knowledge base of the same name."""
    if not isinstance(name, str | PathLike):
        raise AbduceError(f"a knowledge base is named by a path, not by {type(name).__name__}")
    if os.path.exists(name) and not os.path.isdir(name):
        return Path(name)
    if path := bundled().get(fold(str(name))):
        return path
    if os.path.isdir(name):
        raise AbduceError(f"{name} is a folder, not a knowledge base")
    if "\n" in str(name):
        raise AbduceError("this is the text of a knowledge base, not a path: use `abduce.loads`")
    nearby = (
        [str(path) for path in Path(name).parent.glob("*.kb")] if os.path.isdir(Path(name).parent) else []
    )
    hint = suggestion(str(name), [*nearby, *bundled()]) or "`abduce` lists the bundled ones."
    raise AbduceError(sentences(f"there is no file or bundled knowledge base called {name}.", hint))


def refuse_input(path: FilePath, inputs: Iterable[FilePath | None]) -> None:
    """Raises an error if `path` is one of the inputs, under whatever name or link."""
    if os.path.exists(path) and any(
        each and os.path.exists(each) and os.path.samefile(path, each) for each in inputs
    ):
        raise AbduceError(
            Message(
                "{path} is an input here, so it will not be written over. Choose another name.", path=path
            )
        )


@contextmanager
def replacing(
    path: FilePath, overwrite: bool = True, private: bool = False, inputs: Iterable[FilePath | None] = ()
) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` only once it is whole.

    A `private` file is readable by its owner only. None of the `inputs` is ever replaced.
    """
    try:
        target = Path(os.path.realpath(path))
        refuse_input(path, inputs)
        if target.exists() and not target.is_file():
            raise AbduceError(Message("{path} is not a plain file", path=path))
        if os.path.lexists(path) and not overwrite:
            raise AbduceError(Message("{path} exists already", path=path))
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".abduce-") as folder:
            draft = Path(folder, target.name)
            draft.touch(0o600 if private else 0o666)
            yield draft
            if target.exists() and not private:
                draft.chmod(target.stat().st_mode)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise AbduceError(
            Message("cannot write {path}: {reason}", path=path, reason=error.strerror or error)
        ) from None


def write_text(
    path: FilePath,
    text: str,
    overwrite: bool = True,
    private: bool = False,
    inputs: Iterable[FilePath | None] = (),
) -> None:
    with replacing(path, overwrite, private, inputs) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
