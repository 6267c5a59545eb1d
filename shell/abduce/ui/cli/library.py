"""`abduce` by itself: the bundled knowledge bases, and an offer to start one."""

import re
import sys
from pathlib import Path

from abduce.api.files import ADVISORS, bundled
from abduce.api.knowledge_base import load
from abduce.ui.terminal.dialogue import Dialogue
from abduce.ui.terminal.screen import Screen
from abduce.wording.names import fold


def _title(path: Path) -> str:
    """Loading them all, only to list them, would make the first screen slow."""
    title = re.search(r'^title\s+"([^"]*)"', path.read_text(encoding="utf-8"), re.MULTILINE)
    return title[1] if title else ""


def offer_bundled() -> None:
    screen, paths = Screen(), bundled()
    names = list(paths)
    width = max(map(len, names)) + 2
    headings = {1: "Bundled advisors", len(ADVISORS) + 1: "Textbook examples"}
    for number, name in enumerate(names, 1):
        if number in headings:
            screen.line((headings[number], "bold"))
        screen.line(
            (name.ljust(width), "cyan"), _title(paths[name]), lead=f"{number:>3} ", hang=" " * (width + 4)
        )
    screen.line()
    screen.line("Start one with `abduce consult NAME`. `abduce --help` lists the commands.")
    if not (screen.is_terminal and sys.stdin.isatty()):
        return
    from prompt_toolkit import prompt
    from prompt_toolkit.completion import WordCompleter

    screen.line(("Which would you like to try?", "bold"), (f" (Enter for {names[0]}, or quit)", "dim"))
    while True:
        try:
            typed = (
                fold(prompt("> ", completer=WordCompleter(names), complete_while_typing=False)) or names[0]
            )
        except EOFError:
            return
        if typed in ("q", "quit", "exit"):
            return
        exact = [name for number, name in enumerate(names, 1) if typed in (name, str(number))]
        if len(chosen := exact or [name for name in names if name.startswith(typed)]) == 1:
            break
        screen.line(("Type one of the names or numbers above, or quit.", "red"))
    screen.line()
    Dialogue(load(paths[chosen[0]]).consult(), screen).run()
