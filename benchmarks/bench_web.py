"""Serving

One `abduce serve car` is loaded by wrk over loopback, with 8 connections that go round every step of
the consultations in the tests of `car`. The last step, which explains the results, is timed apart. The
time is the server's CPU time for a request, so other work on the machine hardly moves it.
It needs Linux, and `wrk` on PATH.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlencode

import abduce
import joined_tables
from abduce.cases.answers import write_case
from harness import Row, agree, has_program

REQUESTS = 3_000
# wrk has no way to stop after so many requests, so it is run in turns.
_TURN_SECONDS = 3
_SCRIPT = """
local bodies, at = {}, 0
for line in io.lines(%s) do bodies[#bodies + 1] = line end
function request()
    at = at %% #bodies + 1
    return wrk.format("POST", nil, nil, bodies[at])
end
"""


class Step(NamedTuple):
    """An answer, as a page's form sends it and as a program does."""

    form: str
    call: str
    is_last: bool


def steps() -> Iterator[Step]:
    kb = abduce.load("car")
    for test in kb.model.tests:
        story, consultation = write_case(kb.model, test.answers), kb.consult()
        while question := consultation.question:
            form = {"case": json.dumps(consultation.saved_case), "question": question.name}
            answer = story.get(question.name)
            consultation.answer(answer)
            entry = (
                {"do": "unknown"}
                if answer is None
                else {"answer": answer}
                if answer != []
                else {"none": "on"}
            )
            call = json.dumps({"answers": consultation.saved_case})
            yield Step(urlencode(form | entry, doseq=True), call, consultation.question is None)


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def one_turn(url: str, script: Path) -> int:
    report = subprocess.check_output(
        ["wrk", "-t1", "-c8", f"-d{_TURN_SECONDS}s", "-s", script, url], text=True
    )
    agree("Non-2xx" not in report, report)
    return int(re.findall(r"(\d+) requests in", report)[0])


def measured(work: str, command: list[object], path: str, bodies: list[str], requests: int) -> Row:
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout
            url, script, lines = (
                server.stdout.readline().split()[2] + path,
                Path(folder, "a.lua"),
                Path(folder, "a"),
            )
            lines.write_text("\n".join(bodies))
            script.write_text(_SCRIPT % json.dumps(str(lines)))
            one_turn(url, script)
            start, warm, count = cpu_seconds(server.pid), megabytes(server.pid), 0
            while count < requests:
                count += one_turn(url, script)
            seconds, last = (cpu_seconds(server.pid) - start) / count, megabytes(server.pid)
        finally:
            server.terminate()
    return Row(work, seconds, note=f"{warm:.0f} MB when warm, {last:.0f} MB after {count:,} more")


def serving(kb: object) -> list[object]:
    return ["-m", "abduce", "serve", kb, "--port", 0]


def beside_zen() -> Row:
    rng, work = random.Random(0), "four tables and a formula: `api/run`"
    bodies = [json.dumps({"answers": joined_tables.case(rng)}) for _ in range(500)]
    with TemporaryDirectory() as folder:
        (rules := Path(folder, "quote.kb")).write_text(joined_tables.text(), "utf-8")
        ours, theirs = (
            measured(work, command, "quote/api/run", bodies, REQUESTS)
            for command in (serving(rules), [Path(__file__).with_name("zen_server.py")])
        )
    return ours._replace(peer="zen-engine", peer_seconds=theirs.seconds)


def rows() -> Iterator[Row]:
    if not has_program("wrk"):
        return
    asking, ending = ([step for step in steps() if step.is_last == is_last] for is_last in (False, True))
    for work, path, bodies in (
        ("a page with a question", "", [step.form for step in asking]),
        ("an API step", "api/next", [step.call for step in asking]),
        ("the results page", "", [step.form for step in ending]),
        ("the last API step", "api/next", [step.call for step in ending]),
    ):
        yield measured(f"`car`: {work}", serving("car"), f"car/{path}", bodies, REQUESTS)
    yield beside_zen()
