"""Puts together the files of a published site."""

import gzip
import json
import re
import tarfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

from abduce.api.files import FilePath
from abduce.api.knowledge_base import load
from abduce.errors import AbduceError
from abduce.model.model import Model
from abduce.publishing import archives, runtime
from abduce.publishing.device import SETUP, Device, frame_for
from abduce.publishing.rules import Rules
from abduce.web import journey
from abduce.web.limits import MAX_BODY_BYTES
from abduce.web.rendering import ASSETS, VERSION, Frame, page, problem_page
from abduce.web.service import Service, check_editions
from abduce.web.surroundings import Surroundings, by_name, surrounding_words
from abduce.web.theme import read_theme
from abduce.wording.language import ENGLISH, Language

# Some hosts give `.mjs` a type that browsers refuse, and few compress WebAssembly.
_PYODIDE_FILES = {
    "loader": ("pyodide.mjs", "pyodide.js"),
    "module": ("pyodide.asm.mjs", "pyodide-module.js"),
    "wasm": ("pyodide.asm.wasm", "pyodide-wasm.bin"),
    "library": ("python_stdlib.zip", "python.zip"),
}
_OFFLINE = "offline.js"
# The playground's frame.
_CONSULTATION = "consultation/"


def needs_numpy(model: Model) -> bool:
    return bool(model.tables or model.markovs)


def advisors_site(
    paths: Sequence[Path],
    theme: FilePath | None,
    runtime_folder: FilePath | None,
    language: str | None = None,
) -> dict[str, bytes]:
    # Loaded as they are first, so that an error quotes the author's own file.
    services = by_name([Service(load(path, language), {}) for path in paths])
    check_editions(list(services.values()))
    published = [Rules.read(path).without_comments_or_tests()._replace(language=language) for path in paths]
    builder = _Builder(theme, runtime_folder, Surroundings(has_list=len(paths) > 1, is_published=True))
    for rules in published:
        builder.add_advisor(rules)
    builder.add_list(services)
    return builder.finished()


def playground_site(
    paths: Sequence[Path], theme: FilePath | None, runtime_folder: FilePath | None
) -> dict[str, bytes]:
    examples = [Rules.read(path) for path in paths]
    texts: dict[str, str] = {}
    for name, text in (each for rules in examples for each in rules.texts.items()):
        if texts.setdefault(name, text) != text:
            raise AbduceError(f"two different files are called {name}, and a playground has only one folder")
    aliases = {alias: name for rules in examples for alias, name in rules.aliases.items()}
    builder = _Builder(theme, runtime_folder, Surroundings(is_published=True, is_playground=True))
    builder.add_playground([rules.name for rules in examples], texts, aliases)
    return builder.finished()


class _Builder:
    def __init__(self, theme: FilePath | None, runtime_folder: FilePath | None, site: Surroundings) -> None:
        look, self._files = read_theme(theme)
        self._site, self._runtime_folder = site._replace(theme=look), runtime_folder
        self._files |= {name: asset.body.encode() for name, asset in ASSETS.items()}
        # Files that are kept for use offline only once they have been wanted.
        self._optional: set[str] = set()
        self._python = dict(self._pyodide()) | {"worker": self._static("worker.js")}
        self._shell = self._add("abduce.zip", archives.shell_archive())
        self._carrier = self._static("carrier.js")

    def _add(self, name: str, content: bytes) -> str:
        """Under a name that changes with it, so that no cache can mix two publications."""
        stem, _, suffix = name.rpartition(".")
        address = f"assets/{stem}-{sha256(content).hexdigest()[:12]}.{suffix}"
        self._files[address] = content
        return address

    def _static(self, name: str) -> str:
        return self._add(name, _static(name))

    def _pyodide(self) -> Iterable[tuple[str, object]]:
        with tarfile.open(fileobj=BytesIO(runtime.PYODIDE.content(self._runtime_folder))) as package:
            found = {
                each.name.removeprefix("package/"): file.read()
                for each in package
                if (file := package.extractfile(each))
            }
        for part, (original, name) in _PYODIDE_FILES.items():
            content = gzip.compress(found[original], 6, mtime=0) if part == "wasm" else found[original]
            yield part, self._add(name, content)
        # With no packages, Pyodide has nothing that it could fetch from elsewhere.
        yield "lock", json.loads(found["pyodide-lock.json"]) | {"packages": {}}
        self._files["assets/licences.txt"] = _static("licences.txt")

    @cached_property
    def _numpy(self) -> str:
        return self._add("numpy.zip", archives.numpy_archive(runtime.NUMPY.content(self._runtime_folder)))

    def _language(self, code: str) -> str:
        return self._add(f"language-{code}.zip", archives.language_archive(code))

    def _launch(self, language: Language, needed: list[str], **setup: object) -> dict[str, object]:
        """All that `carrier.js` needs to start Python on a page."""
        packed = archives.zipped({SETUP: json.dumps({"site": self._site, **setup}).encode()})
        needed = [self._shell, self._add("rules.zip", packed), *needed]
        return {
            "python": self._python | {"archives": needed},
            "rules": {"identity": "", "stamp": " ".join(needed[:2])},
            "words": surrounding_words(language),
            "mostBytes": MAX_BODY_BYTES,
        }

    def _launching(self, frame: Frame, launch: dict[str, object]) -> Frame:
        common = {"root": frame.root or "./", "carrier": self._carrier, "offline": _OFFLINE}
        return frame._replace(site=frame.site._replace(launch=common | launch))

    def _add_page(self, folder: str, html: str) -> None:
        self._files[f"{folder}index.html"] = html.encode()

    def add_advisor(self, rules: Rules) -> None:
        frame = frame_for(rules, self._site)
        assert frame.service
        model, device = frame.service.kb.model, Device(frame)
        needed = [self._numpy] if needs_numpy(model) else []
        codes = {each.tag.partition("-")[0] for each in frame.service.editions}
        needed += map(self._language, sorted(codes & archives.language_codes()))
        for service in frame.service.in_every_language():
            # Its case would have the day of publication. An empty one is what the page was drawn from.
            first = re.sub(r'(?<=name="case" value=")[^"]*', "", device.respond("[]", service.address).body)
            drawn = {"start": device.respond("null", service.address).body, "first": first}
            launch = {**self._launch(service.language, needed, rules=rules), **drawn}
            launching = self._launching(frame._replace(service=service), launch)
            self._add_page(f"{service.address}/", journey.start_page(launching).body)

    def add_list(self, services: dict[str, Service]) -> None:
        launch: dict[str, object] = {"redirect": f"{quote(min(services))}/"} if len(services) == 1 else {}
        frame = self._launching(Frame(root="", site=self._site), launch)
        self._add_page("", page("library", frame, services=services).body)

    def add_playground(self, menu: list[str], texts: dict[str, str], aliases: dict[str, str]) -> None:
        languages = {code: self._language(code) for code in sorted(archives.language_codes())}
        self._optional.update(languages.values())
        launch = self._launch(ENGLISH, [self._numpy], files=[aliases, texts])
        inner = self._launching(Frame(site=self._site), launch | {"rules": None, "languages": languages})
        self._add_page(_CONSULTATION, problem_page(inner, 200, "Getting ready…").body)
        editor = page(
            "playground",
            Frame(root="", site=self._site),
            examples=[(name, texts[name]) for name in menu],
            consultation=_CONSULTATION,
            script=self._static("playground.js"),
            style=self._static("playground.css"),
        )
        self._add_page("", editor.body)

    def finished(self) -> dict[str, bytes]:
        kept = [
            f"{name}?{VERSION}" if name in ASSETS else "./" + quote(name.removesuffix("index.html"))
            for name in self._files
            if name not in self._optional
        ]
        version = sha256(b"".join(sha256(each).digest() for each in self._files.values())).hexdigest()[:12]
        about = json.dumps({"version": version, "kept": kept, "optional": sorted(self._optional)})
        offline = _static(_OFFLINE).replace(b"/* publication */ {}", about.encode())
        # GitHub Pages would otherwise leave out any name that starts with an underscore.
        return self._files | {_OFFLINE: offline, ".nojekyll": b""}


def _static(name: str) -> bytes:
    return files("abduce.publishing").joinpath("static", name).read_bytes()
