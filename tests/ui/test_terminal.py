"""Drives the prompt in a real pseudo-terminal, and reads the screen through a terminal emulator."""

import json
import os
import re
import sys
import time

import pexpect
import pyte
import pytest


class Terminal:
    def __init__(self, *arguments, columns=80, shell_suffix="", **environment):
        self.screen = pyte.Screen(columns, 200)
        self.stream, self.raw = pyte.Stream(self.screen), ""
        command = [
            "-c",
            f'exec "$@" {shell_suffix}',
            "sh",
            sys.executable,
            "-m",
            "abduce",
            *map(str, arguments),
        ]
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
        environment = inherited | {"TERM": "xterm-256color"} | environment
        self.child = pexpect.spawn(
            "sh", command, env=environment, dimensions=(200, columns), encoding="utf-8"
        )
        self.child.delaybeforesend = 0
        self.screen.write_process_input = self.child.send

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait_for(self, words):
        """Waits until the words are on the screen and a prompt is ready for keys."""
        deadline = time.monotonic() + 30
        while words not in self.text or not self.screen.display[self.screen.cursor.y].startswith(">"):
            assert time.monotonic() < deadline, self.text.replace("\n\n", "")
            self.read()

    def read(self):
        try:
            self.raw += (chunk := self.child.read_nonblocking(65536, timeout=0.1))
        except pexpect.TIMEOUT:
            return
        self.stream.feed(chunk)

    def type(self, keys, then):
        self.child.send(keys)
        self.wait_for(then)

    def end(self, keys):
        self.child.send(keys)
        deadline = time.monotonic() + 30
        with pytest.raises(pexpect.EOF):
            while time.monotonic() < deadline:
                self.read()
        self.child.close()
        return self.child.exitstatus


def test_a_whole_consultation(tmp_path):
    terminal = Terminal("consult", "rain", XDG_STATE_HOME=str(tmp_path))
    terminal.wait_for("Finding out:")
    assert "3 dark" in terminal.text
    terminal.type("why\r", "being asked: the sky is clear")
    terminal.type("purple\r", "`purple` is not one of the values")
    terminal.type("da\t", "> dark")
    terminal.type("\r", "How fast is the wind?")
    terminal.type("999", "> 999")
    terminal.type("\x03", "> 999\n>")
    terminal.type("48\r", "So far: yes 0.56")
    terminal.type("y\r", "Take an umbrella.")
    terminal.type("how ra\t", "> how rain")
    terminal.type("\r", "0.7 + 0.56 × (1 − 0.7) = 0.868")
    terminal.type("\x1b[A", "\n> how rain\n\n")
    assert terminal.end("\x15quit\r") == 0
    assert "out of range" not in terminal.text
    assert not list(tmp_path.iterdir())


def test_ctrl_d_gives_the_results_so_far():
    terminal = Terminal("consult", "rain", "sky=dark")
    terminal.wait_for("How fast")
    assert terminal.end("\x04") == 0
    assert "It would help to know the wind and whether the forecast" in terminal.text


def test_sixty_columns_without_colour():
    terminal = Terminal(
        "consult", "trial", "fingerprints=0.9", "motive=0.5", "alibi=0.95", columns=60, NO_COLOR="1"
    )
    terminal.wait_for("Try why")
    terminal.type("how\r", "0.7725 − 0.76")
    assert terminal.end("\x04") == 0
    proof = terminal.text.partition("> how\n")[2].rpartition("\n>")[0].splitlines()
    assert all(line.startswith(("├", "│", "└", " ")) for line in proof[1:])
    assert not re.search(r"\x1b\[[\d;]*\b[349]\d[\d;]*m", terminal.raw)


def test_json_goes_to_stdout_while_the_dialogue_stays_on_the_terminal(tmp_path):
    terminal = Terminal("consult", "rain", "--json", shell_suffix=f"> '{tmp_path}/out.json'")
    terminal.wait_for("Finding out:")
    terminal.type("1\r", "forecast")
    terminal.type("yes\r", "Try why")
    assert terminal.end("quit\r") == 0
    assert json.loads((tmp_path / "out.json").read_text())["results"]["rain"]["cf"] == 0.7


def test_abduce_by_itself_offers_to_start_one():
    terminal = Terminal()
    terminal.wait_for("Which would you like")
    terminal.type("\r", "Why won't my car start?\n")
    terminal.wait_for("Finding out: the fault")
    assert terminal.end("quit\r") == 0


def test_a_long_list_is_searched_as_one_types(tmp_path):
    places = ", ".join(
        f"place-{first}{second}" for first in "abcdefghijklmno" for second in "abcdefghijklmno"
    )
    (kb := tmp_path / "a.kb").write_text(
        f'ask country: one of {places}, ci\n    value ci "Côte d’Ivoire" also "Ivory Coast"\ngoal country',
        "utf-8",
    )
    terminal = Terminal("consult", kb, columns=60)
    terminal.wait_for("226 choices")
    terminal.type("cote", "Côte d’Ivoire")
    terminal.type("\x15?\r", "place-oo")
    assert terminal.text.count("place-") >= 225
    terminal.type("ivory", "> ivory\n        Côte d’Ivoire")
    terminal.type("\t", "> Côte d’Ivoire")
    terminal.type("\r", "Country: Côte d’Ivoire")
    assert terminal.end("\x04") == 0
