"""`abduce mcp`, as the protocol's own client meets it."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

pytest.importorskip("mcp")

from mcp import ClientSession, StdioServerParameters, stdio_client

import abduce
from abduce.ui.assistant.server import result_of
from abduce.ui.assistant.tools import Toolbox
from abduce.web.service import Service

LOAN = """
title "Prêt"
ask income: number 0 to 1000
ask owner: yes/no
infer lend: yes/no default no
goal lend
rule: if income >= 100 and owner then lend
"""
COMMAND = [sys.executable, "-m", "abduce", "mcp"]


@pytest.fixture
def loan(tmp_path):
    (tmp_path / "loan.kb").write_text(LOAN, "utf-8")
    return tmp_path / "loan.kb"


@pytest.fixture
def toolbox(loan):
    return Toolbox([Service(abduce.load(loan), {})])


def talk(dialogue, log, *kbs):
    async def connected():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], *map(str, kbs)], env=dict(os.environ)
        )
        with log.open("w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await session.initialize()
                return await dialogue(session)

    return asyncio.run(asyncio.wait_for(connected(), 120))


def test_an_interview_about_a_car(tmp_path):
    story = {
        "sound": "rapid-clicks",
        "headlights": "dim",
        "jump-start": "not-tried",
        "recent-use": ["lights-left-on"],
        "battery-age": 2,
        "bad-clamps": False,
        "charge-warning": False,
        "last-stop": "normal",
    }

    async def interview(session):
        answers = {}
        for _ in range(40):
            step = (await session.call_tool("next_question", {"answers": answers})).structured_content
            answers["$case"] = step["$case"]
            if not step["question"]:
                return step["outcome"], await session.call_tool("run", {"answers": answers})
            answers[step["question"]["name"]] = story.get(step["question"]["name"])
        raise AssertionError("the interview does not end")

    outcome, run = talk(interview, tmp_path / "log", "car")
    fault = json.loads(run.content[0].text)["results"]["fault"]
    assert outcome["results"]["fault"]["value"] == fault["value"] == "flat-battery"
    assert fault["grounds"]["recent-use"] == ["lights-left-on"]
    assert all(story.get(name) == answer for name, answer in fault["grounds"].items())


def test_several_knowledge_bases_and_a_silent_log(loan, tmp_path):
    async def dialogue(session):
        calls = [
            {"answers": {}},
            {"kb": "loan", "answers": {"income": "a secret"}},
            {"kb": "loan", "answers": {}, "owner": True},
        ]
        return (await session.list_tools()).tools, [await session.call_tool("run", each) for each in calls]

    tools, (unnamed, refused, stray) = talk(dialogue, tmp_path / "log", "car", loan)
    assert [tool.name for tool in tools] == ["describe", "next_question", "run", "why_not", "what_would_make"]
    assert tools[0].input_schema["properties"]["kb"]["enum"] == ["car", "loan"]
    assert unnamed.is_error and "this argument is missing" in unnamed.content[0].text
    assert refused.is_error and "a secret" in refused.content[0].text
    assert stray.is_error and "no such argument" in stray.content[0].text
    assert (tmp_path / "log").read_text() == ""


def test_only_the_protocol_is_written(loan):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "tests", "version": "1"},
    }
    requests = [
        {"id": 1, "method": "initialize", "params": hello},
        {"id": 2, "method": "tools/call", "params": {"name": "run", "arguments": "a secret"}},
        {"id": 3, "method": "tools/call", "params": "a secret"},
        {"id": 4, "method": "tools/call", "params": {"name": "describe"}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, loan], encoding="utf-8", **pipes) as server:
        replies = []
        for request in requests:
            print(json.dumps({"jsonrpc": "2.0"} | request), file=server.stdin, flush=True)
            replies.append(json.loads(server.stdout.readline()))
        assert server.communicate(timeout=60) == ("", "") and server.returncode == 0
    assert [("error" in each) for each in replies] == [False, True, True, False]
    assert "loan: Prêt" in replies[0]["result"]["instructions"]
    assert '"title": "Prêt"' in replies[3]["result"]["content"][0]["text"]


def test_why_not_and_what_would_make(toolbox):
    arguments = {"answers": {"income": 50, "owner": True}, "result": "lend"}
    assert "100" in result_of(toolbox, "why_not", arguments).structured_content["text"]
    assert result_of(toolbox, "what_would_make", arguments).structured_content["changes"] == [{"income": 100}]


@pytest.mark.parametrize(
    ("tool", "arguments", "name", "cause"),
    [
        ("ask", {}, None, "there is no tool called `ask`"),
        ("describe", {"answers": {}}, "answers", "no such argument"),
        ("describe", {"kb": "car"}, "kb", "this must be loan"),
        ("run", {"answers": {}, "goal": ["lend"]}, "goal", "Did you mean `goals`?"),
        ("run", {"answers": "income=5"}, "answers", "must be a JSON object"),
        ("run", {"answers": {"incme": 5}}, "incme", "`income`"),
        ("next_question", {}, "answers", "missing"),
        ("next_question", {"answers": {"income": "9" * 300_000}}, None, "limit of 256 kB"),
        ("why_not", {"answers": {"income": 5000}, "result": "lend"}, "income", "from 0 to 1000"),
        ("what_would_make", {"answers": {}, "result": "lned"}, None, "`lend`"),
    ],
)
def test_a_refusal_has_its_cause(toolbox, tool, arguments, name, cause):
    result = result_of(toolbox, tool, arguments)
    [error] = result.structured_content["errors"]
    assert result.is_error and (error["name"] or None) == name and cause in error["message"]


def test_a_failure_is_logged_without_its_message(toolbox, monkeypatch, capsys):
    monkeypatch.setattr(Service, "run", lambda _, case, goals: {}[str(case.volunteered["income"].number)])
    result = result_of(toolbox, "run", {"answers": {"income": 987}})
    assert result.is_error and "KeyError" in result.content[0].text
    log = capsys.readouterr().err
    assert "KeyError in run" in log and "987" not in log


def test_it_does_not_start_with_a_mistake(cli, loan):
    for kbs, cause in [
        ((loan, loan), "two knowledge bases are called loan"),
        (("nothing.kb",), "nothing.kb"),
    ]:
        done = cli("mcp", *kbs)
        assert (done.status, done.out) == (2, "") and cause in done.err


def test_without_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert '".[mcp]"' in cli("mcp", "car").err
