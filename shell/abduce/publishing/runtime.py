"""Python and NumPy for the browser. `python -m abduce.publishing.runtime DIR` saves them for `--runtime`.

They come through the user's own npm and pip, and so from whichever registries those are set to use.
"""

import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from abduce import cache
from abduce.api.files import FilePath, replacing
from abduce.errors import AbduceError

_PATIENCE_SECONDS = 600


class Download(NamedTuple):
    file_name: str
    sha256: str
    # It writes the file into the current folder.
    command: str

    def content(self, folder: FilePath | None = None) -> bytes:
        """From the folder, if there is one, and else from the cache or a registry."""
        if folder is not None:
            return self._checked(Path(folder, self.file_name), str(Path(folder, self.file_name)))
        if not (content := cache.fetch(self.sha256)):
            cache.keep(self.sha256, content := self._fetched())
        return content

    def _fetched(self) -> bytes:
        client, *arguments = self.command.split()
        program = [sys.executable, "-m", "pip"] if client == "pip" else [shutil.which(client) or client]
        with TemporaryDirectory() as folder:
            try:
                subprocess.run(
                    [*program, *arguments],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    check=True,
                    timeout=_PATIENCE_SECONDS,
                )
            except OSError as error:
                raise self._failure(
                    f"{client} is needed to fetch it, and cannot be run: {error.strerror}"
                ) from None
            except subprocess.TimeoutExpired:
                raise self._failure(f"{client} had not fetched it after {_PATIENCE_SECONDS} s") from None
            except subprocess.CalledProcessError as error:
                said = error.stderr.decode(errors="replace").strip()[-1000:]
                raise self._failure(f"{client} could not fetch it:\n{said}") from None
            return self._checked(Path(folder, self.file_name), f"what {client} fetched")

    def _checked(self, path: Path, called: str) -> bytes:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise self._failure(f"{called} cannot be read: {error.strerror}") from None
        if sha256(content).hexdigest() != self.sha256:
            raise self._failure(f"{called} is corrupt, or another file: its SHA-256 is not {self.sha256}")
        return content

    def _failure(self, reason: str) -> AbduceError:
        return AbduceError(
            f"a published site needs {self.file_name}, but {reason}\n"
            f"Run `{self.command}` on any machine, and give the file's folder as --runtime."
        )


PYODIDE = Download(
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "npm pack pyodide@314.0.8",
)
# The platform and the Python are those of that Pyodide.
NUMPY = Download(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "pip download numpy==2.6.0 --no-deps --platform pyemscripten_2026_0_wasm32 --python-version 3.14",
)


def _save(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for download in PYODIDE, NUMPY:
        with replacing(folder / download.file_name) as draft:
            draft.write_bytes(download.content())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        _save(Path(sys.argv[1]))
    except (AbduceError, OSError) as error:
        sys.exit(str(error))
