"""Runs abduce from a clone, with nothing installed but Python 3.11 or later.

    python3 start.py [ARGUMENT…]       the `abduce` command
    python3 start.py test [-OPTION…]   the project's own tests

The first run makes a virtual environment in .venv, and installs what is needed there.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed. The messages above say why.")
    stamp.write_text(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python meets first)
        sys.exit("abduce needs Python 3.11 or later.")
    command, *rest = sys.argv[1:] or [""]
    # `test KB` is abduce's own command.
    is_suite = command == "test" and all(word.startswith("-") and word != "--coverage" for word in rest)
    extras = {
        "batch": "tables",
        "diff": "tables",
        "learn": "learn",
        "lsp": "editor",
        "mcp": "mcp",
        "publish": "web",
        "serve": "web",
    }
    install("test" if is_suite else "tables" if "--row" in rest else extras.get(command, ""))
    # Ctrl-C is for the program that is started.
    signal.signal(signal.SIGINT, lambda *_: None)
    if is_suite:
        in_parallel = ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]
        return subprocess.call([PYTHON, "-m", "pytest", *in_parallel, *rest], cwd=ROOT)
    abduce = [str(PYTHON), "-m", "abduce", *sys.argv[1:]]
    if os.name != "nt":
        # It takes the place of this process, so that whatever stops this one stops a server too.
        os.execv(PYTHON, abduce)
    return subprocess.call(abduce)


if __name__ == "__main__":
    sys.exit(main())
