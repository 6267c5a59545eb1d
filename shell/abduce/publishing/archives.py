"""The Python that the browser unpacks: abduce, the libraries that it needs there, and Babel's languages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata, resources
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import babel
from babel.core import get_global

from abduce.errors import AbduceError

# Every other dependency goes into a site. These are for a terminal, and NumPy has a build of its own.
_LEFT_OUT = frozenset({"click", "numpy", "prompt-toolkit", "pygments", "rich"})
_FROM_THE_WEB_EXTRA = ("jinja2",)
_OWN_PACKAGES = ("abduce", "abduce.grammar")
_OWN_KINDS = (".py", ".css", ".js", ".svg", ".html", ".lark", ".po")
_NOT_RUN = (".pyc", ".pyi", ".c", ".h", ".a", ".pxd")
_COMPILED_FOR_THIS_MACHINE = (".so", ".pyd")
_LOCALES = Path(babel.__file__).with_name("locale-data")


def zipped(files: Mapping[str, bytes]) -> bytes:
    """With no dates, so that the same files give the same archive, and visitors need not fetch it again."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(ZipInfo(name), files[name], ZIP_DEFLATED)
    return content.getvalue()


def shell_archive() -> bytes:
    files = {name: path for package in _OWN_PACKAGES for name, path in _own_files(package)}
    for library in libraries():
        files |= _files_of(library)
    # Plain English writes its dates as Britain does, and every language falls back on the root.
    files |= _locale_files(["en", "root"])
    return zipped({name: path.read_bytes() for name, path in files.items()})


def libraries() -> list[metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    pending = [*_needs(metadata.distribution("abduce")), *_FROM_THE_WEB_EXTRA]
    while pending:
        if (name := pending.pop()) not in found and name not in _LEFT_OUT:
            found[name] = metadata.distribution(name)
            pending += _needs(found[name])
    return list(found.values())


def _needs(distribution: metadata.Distribution) -> Iterator[str]:
    """One with a marker is for an extra, another system or an older Python."""
    for requirement in distribution.requires or ():
        if ";" not in requirement:
            yield re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0].lower())


def _own_files(package: str) -> Iterator[tuple[str, Path]]:
    folder = Path(str(resources.files(package)))
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.suffix in _OWN_KINDS and not path.name.startswith(".") and not name.startswith("ui/"):
            yield f"{package.replace('.', '/')}/{name}", path


def _files_of(library: metadata.Distribution) -> dict[str, Path]:
    """With its licence, but not the records of how it was installed, which can name local folders."""
    if not library.files:
        raise AbduceError(f"{library.name} was installed with no list of its files. Install it with pip.")
    return {
        file.as_posix(): Path(file.locate())
        for file in library.files
        if file.parts[0] != ".."
        and _LOCALES.name not in file.parts
        and file.suffix not in (*_NOT_RUN, *_COMPILED_FOR_THIS_MACHINE)
        and (not file.parts[0].endswith("-info") or "licen" in file.as_posix().lower())
    }


def numpy_archive(wheel: bytes) -> bytes:
    with ZipFile(BytesIO(wheel)) as archive:
        paths = (PurePosixPath(each.filename) for each in archive.infolist() if not each.is_dir())
        kept = (str(path) for path in paths if "tests" not in path.parts and path.suffix not in _NOT_RUN)
        return zipped({name: archive.read(name) for name in kept})


def language_codes() -> set[str]:
    """Those that the shell's archive does not have."""
    return {_code_of(path.stem) for path in _LOCALES.glob("*.dat")} - {"en", "root"}


def language_archive(code: str) -> bytes:
    """With every region and script, and any other language that they inherit from, as `nb` does from `no`."""
    parents = (parent for child, parent in get_global("parent_exceptions").items() if _code_of(child) == code)
    files = _locale_files({code, *map(_code_of, parents)} - {"en", "root"})
    return zipped({name: path.read_bytes() for name, path in files.items()})


def _code_of(locale: str) -> str:
    return locale.partition("_")[0]


def _locale_files(codes: Iterable[str]) -> dict[str, Path]:
    paths = (path for code in codes for path in _LOCALES.glob(f"{code}[._]*"))
    return {f"babel/{_LOCALES.name}/{path.name}": path for path in paths}
