"""The pages and the API stand as a fresh consultation would, whatever was changed on the way."""

import datetime
import json
import random

import pytest
from starlette.testclient import TestClient

import abduce
from abduce.model.instances import declared_name
from abduce.web import app
from random_interviews import advisor, advisors, fresh_answers, random_answer, results_of


def fields_for(answer):
    if answer is None:
        return {"do": "unknown"}
    if isinstance(answer, datetime.date):
        return {"day": answer.day, "month": answer.month, "year": answer.year}
    return {"none": "on"} if answer == [] else {"answer": answer}


def without_day(answers):
    return answers and {name: each for name, each in answers.items() if name != "today"}


@pytest.mark.parametrize("name", advisors(12))
def test_through_the_forms(visit, name):
    kb, rng = advisor(name), random.Random(name)
    client, replies = TestClient(app(kb)), {}
    page = visit(kb.model.name, client=client)
    for _ in range(25):
        move = rng.choices(["answer", "change", "back", "reopen"], [6, 3, 2, 1])[0]
        if move == "reopen":
            saved = page.press("do", "save").reply.content
            page = visit(kb.model.name, client=client, files={"upload": ("case.json", saved)})
        elif move == "change" and replies:
            page = page.press("change", rng.choice(list(replies)))
        for _ in range(rng.randint(1, 3) * (move == "back")):
            page = page.press("do", "back")
        if (asked := page.question) is None:
            continue
        answer = random_answer(rng, kb.questions[declared_name(asked)])
        answer = replies[asked] if asked in replies and rng.random() < 0.3 else answer
        before, page = page.hidden["case"], page.send(**fields_for(answer))
        assert page.reply.status_code == 200
        if page.question == asked and "<title>Error" in page.html:
            assert page.hidden["case"] == before
            page = page.press("do", "")
        else:
            replies[asked] = answer
        record = json.loads(page.hidden["case"])["$case"]
        assert {*page.answers, *record.get("set_aside", ())} == replies.keys()
        waiting = {key: each for key, each in replies.items() if key not in record.get("reopened", ())}
        assert without_day(fresh_answers(kb, {}, waiting)) in (None, page.answers)
    saved = page.press("do", "save").reply.json()
    shown = {
        goal: {"value": each["value"], "cf": each["cf"]} for goal, each in results_of(kb.run(saved)).items()
    }
    assert shown == saved["$case"].get("results", {})


@pytest.mark.parametrize("name", advisors(8))
def test_through_the_api(name):
    kb, rng = advisor(name), random.Random(name)
    client, replies, record = TestClient(app(kb)), {}, {}

    def post(route, answers):
        body = json.dumps({"answers": answers | {"$case": record}}, default=str)
        return client.post(f"/{kb.model.name}/api/{route}", content=body).json()

    step = post("next", {})
    for _ in range(30):
        record = step["$case"]
        is_change = replies and (not step["question"] or rng.random() < 0.2)
        if not (is_change or step["question"]):
            break
        asked = rng.choice(list(replies)) if is_change else step["question"]["name"]
        tried = replies | {asked: random_answer(rng, kb.questions[declared_name(asked)])}
        if "errors" in (reply := post("next", tried)):
            assert kb.model.requirements
            continue
        step, replies, record = reply, tried, reply["$case"]
        if step["outcome"]:
            fresh = results_of(kb.run(fresh_answers(kb, {}, replies)))
            assert step["outcome"]["results"] == post("run", replies)["results"] == fresh


def test_the_api_refuses_a_new_answer_and_puts_an_old_one_again():
    kb = abduce.loads('ask low: number\nask high: number\nrequire low < high "Too low."\ngoal low, high')
    client, record = TestClient(app(kb)), {}

    def step(**answers):
        reply = client.post("/text/api/next", json={"answers": answers | {"$case": record}}).json()
        record.update(reply.get("$case", {}))
        return reply

    step(), step(low=1)
    assert step(low=1, high=0)["errors"] == [{"name": "high", "message": "Too low."}]
    assert step(low=1, high=5)["question"] is None
    question = step(low=7, high=5)["question"]
    assert (question["name"], question["reply"], question["refusal"]) == ("high", 5, "Too low.")
    assert step(low=7, high=8)["outcome"]["results"]["high"]["value"] == 8
