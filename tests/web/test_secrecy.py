"""A client neither sets nor reads what a source gives."""

import json
import re
from html import unescape

import pytest
from starlette.testclient import TestClient

import abduce
from abduce.web import app

PENSION = abduce.loads("""
ask code: number
ask stored: number
ask salary: number
ask notes: text
ask age: number
context loan
ask owed of loan: number
let ok = code = stored
let rich = salary > 1000 and notes contains "x" and sum loan (owed) < 99999
let broken = salary / (age - age)
infer grade: one of low, high "Which grade?"
rule: if salary > 1000 then grade is low
let old = age > 60
let late of loan = owed > 10
goal ok, old
goal rich, broken, grade, late if ok
""")
SOURCES = {
    "stored": lambda _: 731,
    "salary": lambda _: 864,
    "notes": lambda _: "xyzzy",
    "loan": lambda _: [{"owed": 597}],
}


def everything_said(visit, client, code):
    """Every response that a client can get, without what only looks like a number."""
    page = visit("text", client=client)
    pages = [page := page.send(answer=code), page.press("do", "results"), page.press("do", "report")]
    while page.question:
        pages.append(page := page.send(answer={"grade": "high"}.get(page.question, 70)))
    subjects = map(unescape, re.findall(r'name="what-would" value="([^"]*)"', page.html))
    for subject in [*subjects, "ok is yes", "ok is no", "rich is yes"]:
        pages += [page.press("why-not", subject), page.press("what-would", subject)]
    pages += [page.press("do", each) for each in ("report", "save", "back")]
    pages += [page.press("change", each) for each in ("stored", "salary", "notes", "loan", "loan[1].owed")]
    replies, case = [each.reply for each in pages], {"code": code, "age": 70, "grade": "high"}
    replies.append(client.post("/text/api/next", json={"answers": case}))
    for goals in ([], ["salary"], ["notes"], ["owed"], ["rich", "old"]):
        body = {"answers": case, "goals": goals, "explain": ["why", "how"]}
        replies.append(client.post("/text/api/run", json=body))
    assert {each.status_code for each in replies} == {200, 422}
    text = "".join(each.text for each in replies)
    return re.sub(r"\b[0-9a-f]{8,12}\b|sha256-\S+|<style>.*?</style>", "", text, flags=re.DOTALL)


def test_no_response_has_a_value_from_a_source(visit):
    client = TestClient(app(PENSION, sources=SOURCES))
    assert "731" not in everything_said(visit, client, 1)
    said = everything_said(visit, client, 731)
    assert re.findall("864|xyzzy|597", said) == []
    assert "Age: 70" in said


def test_what_is_revealed_is_explained_and_the_rest_is_not(visit):
    said = everything_said(visit, TestClient(app(PENSION, sources=SOURCES, reveal=["stored", "salary"])), 731)
    assert set(re.findall("864|xyzzy|597", said)) == {"864"}
    with pytest.raises(abduce.AbduceError, match="no source of that name"):
        app(PENSION, sources=SOURCES, reveal=["age"])


def test_the_authors_text_and_a_goal_may_show_one(visit):
    kb = abduce.loads('ask a: number\nask b: number\nlet big = b > 1 say "It is {b}."\ngoal a, big')
    page = visit("text", client=TestClient(app(kb, sources={"a": lambda _: 123, "b": lambda _: 456})))
    assert re.search("123.*It is 456", page.text)
    assert (page.answers, "How was this worked out" in page.text) == ({}, False)


LOANS = abduce.loads("""
context loan
ask owed of loan: number
infer approve: yes/no "Approve it?"
rule: if sum loan (owed) < 1000 then approve
rule: if sum loan (owed) >= 1000 then not approve
goal approve
""")


@pytest.mark.parametrize("sources", [{"loan": lambda _: [{"owed": 9000}]}, {"LOAN[1].owed": lambda _: 9000}])
@pytest.mark.parametrize(
    "case",
    [
        {"loan[1].owed": 0},
        {"loan": [{"owed": 0}]},
        {"loan": 1, "approve": True},
        {"loan": 1, "Loan[1].Owed": 0, "$case": {"replies": ["loan", "loan[1].owed"]}},
        {"loan": 1, "$case": {"set_aside": {"loan[1].owed": 0, "approve": True}, "goals": ["loan"]}},
    ],
    ids=str,
)
def test_a_client_sets_nothing_that_a_source_gave(visit, sources, case):
    client = TestClient(app(LOANS, sources=sources))
    for route in ("run", "next"):
        reply = client.post(f"/text/api/{route}", json={"answers": case}).json()
        assert reply.get("outcome", reply)["results"]["approve"]["value"] is False
    page = visit("text", case, client)
    changes = json.dumps({"loan[1].owed": 0, "approve": True})
    for each in (page, page.press("apply", changes), page.send(question="loan[1].owed", answer="0")):
        assert "Approve No" in each.text


@pytest.mark.parametrize(
    ("given", "approved"), [(None, True), (1, True), ([{"owed": None}], None), ([], True)]
)
def test_a_client_answers_only_what_the_source_left_open(given, approved):
    client = TestClient(app(LOANS, sources={"loan": lambda _: given}))
    reply = client.post("/text/api/run", json={"answers": {"loan": [{"owed": 5}]}}).json()
    assert reply["results"]["approve"]["value"] is approved


def test_a_reply_that_a_source_contradicts_is_refused_beside_its_field(visit):
    kb = abduce.loads('ask code: number\nask stored: number\nrequire code = stored "Wrong code."\nlet ok = code = stored\ngoal ok')  # fmt: skip
    page = visit("text", client=TestClient(app(kb, sources={"stored": lambda _: 731}))).send(answer="1")
    assert (page.question, "Error: Wrong code." in page.text) == ("code", True)
