import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)
from starlette.testclient import TestClient

import abduce
from abduce.cases.answers import write_case
from abduce.web import app

STORM = {"sky": "dark", "wind": 48, "forecast-rain": True}


def test_the_description(client):
    about = client.get("/rain/api").json()
    assert (about["title"], about["goals"]) == ("Will it rain?", ["rain"])
    assert about["revision"] == abduce.load("rain").revision
    assert [each["name"] for each in about["questions"]] == list(STORM)
    assert client.get("/health").status_code == 200


def test_a_program_is_asked_each_question_and_then_gets_the_outcome(client):
    answers, questions = {}, []
    while question := (step := client.post("/rain/api/next", json={"answers": answers}).json())["question"]:
        assert step["outcome"] is None
        questions.append(question)
        answers |= {question["name"]: STORM[question["name"]], "$case": step["$case"]}
    wind = questions[1]
    assert (wind["kind"], wind["low"], wind["high"], wind["unit"]) == ("number", 0, 200, "km/h")
    assert wind["why"] == "Your answer helps to find out whether it will rain."
    assert step["outcome"]["results"]["rain"]["cf"] == pytest.approx(0.868)


def test_the_day_of_the_case_alerts_and_requirements(client):
    def step(**answers):
        return client.post(
            "/parcel/api/next", json={"answers": {"$case": {"today": "2024-04-06"}, **answers}}
        ).json()

    alerted = step(sender="Jo", contents="fireworks")
    assert (alerted["alerts"], alerted["question"]["name"]) == (["Do not post it, Jo."], "sticker")
    assert alerted["$case"]["today"] == "2024-04-06"
    assert "today" in client.post("/parcel/api/next", json={"answers": {}}).json()["$case"]
    assert step(sender="Jo")["question"]["choices"][0] == ["books", "books or papers"]
    assert step(posted="2024-04-07")["errors"][0]["name"] == "posted"
    assert step(worth=5, cover=6)["errors"][0]["name"] == "cover"


def test_run_gives_what_the_command_prints(client, cli):
    reply = client.post("/rain/api/run", json={"answers": {"sky": "dark"}, "goals": ["rain", "sky"]}).json()
    del reply["$case"]
    printed = json.loads(cli("run", "rain", "sky=dark", "--goal", "rain", "--goal", "sky", "--json").out)
    assert reply == printed | {"revision": abduce.load("rain").revision}


def test_explanations_name_no_folder(client, picnic):
    case = {"answers": {"outdoors": True, "sky": "clear"}, "explain": ["why", "how"]}
    reply = client.post("/picnic/api/run", json=case)
    assert reply.json()["how"]
    assert "The sky: clear" in str(reply.json()["why"])
    assert str(picnic.parent) not in reply.text


def test_all_the_refused_answers_are_named_at_once(client):
    reply = client.post("/rain/api/next", json={"answers": {"sky": "green", "wind": 999, "fog": True}})
    assert reply.status_code == 422
    assert [each["name"] for each in reply.json()["errors"]] == ["sky", "wind", "fog"]


@pytest.mark.parametrize(
    ("name", "body", "status"),
    [
        ("rain", "", 400),
        ("rain", "[]", 400),
        ("rain", b"\xff", 400),
        ("rain", '{"answers": {"wind": NaN}}', 400),
        ("rain", "{}", 422),
        ("rain", '{"answers": [], "goals": 3}', 422),
        ("rain", '{"answers": {}, "sky": "dark"}', 422),
        ("rain", '{"answers": {}, "goals": ["snow"]}', 422),
        ("rain", '{"answers": {}, "explain": ["when"]}', 422),
        ("rain", '{"answers": {"sky": "\\ud800"}}', 422),
        ("rain", '{"answers": {"sky": "dark", "sky": "clear"}}', 422),
        ("rain", '{"answers": {"$case": 1}}', 422),
        ("rain", " " * 256_001, 413),
        ("rain", '{"answers": ' + "[" * 49 + "]" * 49 + "}", 413),
        ("rain", '{"answers": ' + "[" * 100_000, 413),
        ("rain", json.dumps({"answers": {f"x{n}": 1 for n in range(1001)}}), 413),
        ("infection", json.dumps({"answers": {"culture": [{"organism": 100}] * 100}}), 413),
        ("infection", '{"answers": {"culture[9999].organism": 1}}', 413),
        ("infection", '{"answers": {}, "goals": ["culture[9999].organism"]}', 413),
        ("weather", json.dumps({"answers": {"days": "sunny " * 2001}}), 413),
        ("snow", '{"answers": {}}', 404),
    ],
    ids=lambda each: repr(each)[:40],
)
def test_a_bad_request_gets_its_status_and_a_message(client, name, body, status):
    reply = client.post(f"/{name}/api/run", content=body)
    assert reply.status_code == status
    assert all(each.keys() == {"name", "message"} and each["message"] for each in reply.json()["errors"])


def test_a_long_body_is_refused_though_it_declares_no_length(client):
    assert client.post("/rain/api/run", content=iter([b" " * 100_000] * 3)).status_code == 413


@pytest.mark.parametrize("route", ["run", "next"])
@pytest.mark.parametrize(("measured", "cf"), [(60, 0.94), (None, 0.868)])
def test_a_source_beats_the_client_unless_it_has_no_value(route, measured, cf):
    """At 60 km/h the storm gives 0.8, and 0.8 + 0.7 × 0.2 is 0.94."""
    calls = []
    client = TestClient(app("rain", sources={"wind": lambda _: calls.append(1) or measured}))
    reply = client.post(f"/rain/api/{route}", json={"answers": STORM}).json()
    assert reply.get("outcome", reply)["results"]["rain"]["cf"] == pytest.approx(cf)
    assert len(calls) == 1


def test_a_source_answers_for_the_person_and_only_where_it_has_a_variable(visit):
    client = TestClient(app("rain", "weather", sources={"wind": lambda _: 60}))
    page = visit("rain", client=client).send(answer="dark")
    assert (page.question, page.answers) == ("forecast-rain", {"sky": "dark"})
    assert visit("weather", client=client).question == "days"
    with pytest.raises(abduce.AbduceError, match="wnd"):
        app("rain", sources={"wnd": lambda _: 60})


def test_a_failing_source_tells_neither_the_client_nor_the_log_what_it_said(visit, caplog):
    def failing(answers):
        raise OSError(f"no record of {answers['sky']}")

    client = TestClient(app("rain", sources={"wind": failing}))
    replies = [client.post("/rain/api/run", json={"answers": STORM}), visit("rain", STORM, client).reply]
    assert [reply.status_code for reply in replies] == [502, 502]
    assert "OSError" in caplog.text
    assert not any("of dark" in text for text in (caplog.text, *(reply.text for reply in replies)))


def test_a_slow_request_holds_up_no_other():
    entered, released = threading.Event(), threading.Event()

    def slow(_):
        entered.set()
        assert released.wait(30)

    with TestClient(app("rain", sources={"wind": slow})) as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, "/rain/api/run", json={"answers": STORM})
        assert entered.wait(30)
        assert client.post("/rain/api/next", json={"answers": {}}).json()["question"]["name"] == "sky"
        released.set()
        assert waiting.result().status_code == 200


@pytest.mark.parametrize("name", ["car", "showcase", "flight"])
def test_requests_at_once_get_what_they_would_get_alone(name):
    kb = abduce.load(name)
    cases = [write_case(kb.model, test.answers) for test in kb.model.tests[:8]]
    calls = [(f"/{name}/api/{route}", {"answers": case}) for route in ("next", "run") for case in cases]

    def replies(threads):
        with TestClient(app(name)) as client, ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda call: client.post(call[0], json=call[1]).json(), calls * 2))

    interval = sys.getswitchinterval()
    # Threads then take turns in the middle of whatever is built on first use.
    sys.setswitchinterval(1e-5)
    try:
        together = replies(8)
    finally:
        sys.setswitchinterval(interval)
    assert together == replies(1)
    assert not any("errors" in reply for reply in together)


@pytest.mark.parametrize("name", ["picnic", "parcel", "infection", "weather"])
def test_no_generated_request_gets_a_500_or_a_reply_outside_the_schema(application, name):
    schema = schemathesis.openapi.from_asgi(f"/{name}/openapi.json", application)
    schema.validate()
    checks = [
        not_a_server_error,
        status_code_conformance,
        content_type_conformance,
        response_schema_conformance,
    ]
    statuses = set()
    for mode in schemathesis.GenerationMode:

        @settings(max_examples=25, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(
            schema["/api/next"]["POST"].as_strategy(generation_mode=mode)
            | schema["/api/run"]["POST"].as_strategy(generation_mode=mode)
            | schema["/api"]["GET"].as_strategy()
        )
        def send(case):
            reply = case.call_and_validate(base_url=f"http://localhost/{name}", checks=checks)
            statuses.add((case.method, reply.status_code))

        send()
    assert {("POST", 200), ("POST", 422)} <= statuses


def served(text):
    site = app(abduce.loads(text))
    return lambda answers: TestClient(site).post("/text/api/run", json={"answers": answers})


def test_the_limit_on_answers_counts_nothing_else():
    run = served("".join(f"ask q{index}: yes/no\n" for index in range(1001)) + "goal q0")
    answers = {f"q{index}": True for index in range(1000)}
    assert run(answers | {"$case": run({}).json()["$case"]}).status_code == 200
    assert run(answers | {"q1000": True}).status_code == 413


def test_a_broken_requirement_is_listed_with_the_answers_that_cannot_be_read():
    run = served('ask a: number\nask b: number\nask c: number\nrequire a < b "Too low."\ngoal a, b, c')
    errors = run({"a": 2, "b": 1, "c": "lots"}).json()["errors"]
    assert [each["name"] for each in errors] == ["c", "b"]
    assert errors[1]["message"] == "Too low."


def test_an_answer_given_twice_is_named(client):
    reply = client.post("/rain/api/run", content='{"answers": {"wind": 1, "wind": 2}}')
    assert [each["name"] for each in reply.json()["errors"]] == ["wind"]


def test_a_range_is_that_of_the_day_of_the_case():
    client = TestClient(
        app(abduce.loads("ask a: date 2000-01-01 to today\nask b: date today to 2999-01-01\ngoal a, b"))
    )
    case = {"$case": {"today": "2024-04-10"}}
    first, second = (
        client.post("/text/api/next", json={"answers": each}).json()["question"]
        for each in (case, case | {"a": None})
    )
    assert (first["low"], first["high"]) == ("2000-01-01", "2024-04-10")
    assert (second["low"], second["high"]) == ("2024-04-10", "2999-01-01")
    assert "to 10 April 2024" in client.post("/text/", data={"case": json.dumps(case)}).text


def test_no_more_instances_are_offered_than_would_be_taken(client):
    assert client.get("/infection/api").json()["questions"][0]["high"] == 100


def test_other_refusals_are_not_lost_to_a_wrong_count(client):
    reply = client.post(
        "/infection/api/run", json={"answers": {"culture": 1, "culture[2].organism": 1, "zz": 1}}
    )
    assert [each["name"] for each in reply.json()["errors"]] == ["zz", None]


def test_an_answer_that_a_source_overrules_breaks_no_requirement():
    kb = abduce.loads('ask a: number\nrequire a < 5 "Too high."\ngoal a')
    client = TestClient(app(kb, sources={"a": lambda _: 1}))
    reply = client.post("/text/api/run", json={"answers": {"a": 9, "zz": 1}})
    assert [each["name"] for each in reply.json()["errors"]] == ["zz"]
