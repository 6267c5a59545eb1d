"""Serving

One `abduce serve car` is loaded by wrk over loopback, with 8 connections that go round every step of
the consultations in the tests of `car`. The last step, which explains the results, is timed apart. The
time is the server's CPU time for a request, so other work on the machine hardly moves it.
It needs Linux, and `wrk` on PATH.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlencode

import abduce
from abduce.cases.answers import write_case
from harness import Row, agree

QUESTIONS, ENDINGS = 100_000, 2_000
# wrk has no way to stop after so many requests, so it is run in turns.
_TURN_SECONDS = 5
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


def measured(work: str, path: str, bodies: list[str], requests: int) -> Row:
    command = [sys.executable, "-m", "abduce", "serve", "car", "--port", "0"]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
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
    note = f"{1 / seconds:,.0f} a CPU-second; {warm:.1f} MB when warm, {last:.1f} MB after {count:,} more"
    return Row(work, seconds, note=note)


def rows() -> Iterator[Row]:
    asking, ending = ([step for step in steps() if step.is_last == is_last] for is_last in (False, True))
    yield measured("`car`: a page with a question", "car/", [step.form for step in asking], QUESTIONS)
    yield measured("`car`: an API step", "car/api/next", [step.call for step in asking], QUESTIONS)
    yield measured("`car`: the results page", "car/", [step.form for step in ending], ENDINGS)
    yield measured("`car`: the last API step", "car/api/next", [step.call for step in ending], ENDINGS)
