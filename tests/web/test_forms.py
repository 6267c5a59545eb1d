"""Pages of questions, lists and documents, in a browser without scripts and over HTTP."""

import re
from pathlib import Path

import pytest
from starlette.testclient import TestClient

import abduce
from abduce.web import app

ADVISORS = Path(__file__).parents[1] / "advisors"
FAMILY = {
    "pays-for-heating": True,
    "fuel": "gas",
    "person": ["Ann", "Bob"],
    **{f"person[{at}].{name}": 0 for at in (1, 2) for name in ("needs-care", "wages", "other-income")},
    "person[1].age": 40,
    "person[2].age": 80,
}


@pytest.fixture(scope="module")
def client():
    return TestClient(app("heating", ADVISORS / "snap.kb"))


def served(text):
    return TestClient(app(abduce.loads(text, "own.kb")))


def asked(page):
    return re.findall(r'name="question" value="([^"]*)"', page.html)


def heading(page):
    return re.search("<h1[^>]*>(.*?)</h1>", page.html)[1]


def fill(page, *answers, **others):
    fields = {f"answer-{at}" if at > 1 else "answer": each for at, each in enumerate(answers, 1)}
    return page.send(question=asked(page), **fields, **others)


@pytest.fixture
def family(visit):
    page = fill(fill(visit("heating"), "yes", "gas"), ["Ann", "Bob"])
    for age in ("40", "80"):
        page = fill(fill(page, age, "no"), "100", "0")
    return page


@pytest.mark.parametrize("name", ["snap", "redundancy"])
def test_the_ported_advisors_pass_their_tests_and_every_check(cli, name):
    assert cli("test", ADVISORS / f"{name}.kb").status == 0
    assert cli("check", "--strict", ADVISORS / f"{name}.kb").status == 0


def test_a_household_of_three_takes_nine_screens(visit):
    page, headings = visit("snap"), []
    for answers in [
        ("il", "2021", "no"), (["Ann", "Bob", "Cy"],), ("34", "no"), ("1500", "0"), ("36", "no"), ("0", "0"),
        ("4", "no"), ("0",), ("800", "heat", "0", "0"),
    ]:  # fmt: skip
        headings.append(heading(page))
        assert len(asked(page)) == len(answers)
        page = fill(page, *answers)
    assert headings[2:8] == [
        title for who in ("Ann", "Bob", "Cy") for title in (f"About {who}", f"{who}’s money")
    ]
    assert "Your monthly benefit $394" in page.text


def test_all_errors_come_at_once_and_the_typing_is_kept(visit):
    page = fill(visit("snap"), "va", "1999")
    assert re.findall('<li><a href="#(.*?)"', page.html) == ["answer-2", "answer-3"]
    assert re.search(r'value="va" checked.*value="1999"', page.html, re.DOTALL)
    assert "from 2020 to 2021" in page.text
    assert "2020" not in visit("snap").text


def test_a_field_may_be_unknown_unless_it_is_required(visit):
    page = fill(visit("snap"), "", **{"unknown-2": "on", "answer-3": "no"})
    assert page.answers == {"state": None, "year": None, "emergency": False}
    page = visit("heating", {"pays-for-heating": True, "fuel": "gas", "person": ["Ann"]})
    assert 'name="unknown"' not in page.html
    assert "needs an answer" in fill(page, unknown="on", **{"answer-2": "no"}).text


def test_back_reopens_a_whole_screen_with_its_answers(family):
    page = family.press("do", "back").press("do", "back")
    assert (heading(page), asked(page)) == ("About Bob", ["person[2].age", "person[2].needs-care"])
    assert 'value="80"' in page.html
    assert fill(page, "30", "no").answers == family.answers | {"person[2].age": 30}


def test_answers_are_grouped_by_page(family):
    groups = re.findall("<h3>(.*?)</h3>", family.html.partition('class="answers"')[2])
    assert groups == ["Your home", "Your household", "About Ann", "Ann’s income", "About Bob", "Bob’s income"]


def test_removing_a_person_moves_the_rest_and_editing_a_name_keeps_its_answers(family):
    listed = family.press("change", "person")
    rows = {"answer": ["Ann", "Bob"], "origin": ["Ann", "Bob"]}
    assert re.findall('name="answer" value="(.*?)"', listed.send(**rows, remove="0").html) == ["Bob"]
    assert re.findall('name="answer" value="(.*?)"', listed.send(**rows, add="1").html) == ["Ann", "Bob", ""]
    alone = listed.send(answer=["Robert", ""], origin=["Bob", ""])
    assert (alone.answers["person"], alone.answers["person[1].age"]) == (1, 80)
    assert "£60 for Robert" in alone.text
    assert "Ann" not in alone.text
    assert heading(listed.send(answer=["Bob", "Cy"], origin=["Bob", ""])) == "About Cy"
    assert "in the list twice" in listed.send(answer=["Bob", "bob"], origin=["Ann", "Bob"]).text


def test_a_letter_that_is_given_up_leaves_the_results_finished(family):
    begun = family.press("document", "letter")
    assert heading(begun) == "For your letter"
    assert "More answers could" not in begun.press("do", "results").text
    letter = fill(begun, "Ann Lee", "<i>1 High St")
    assert "Ann Lee <i>1 High St" in letter.text
    assert "Not counted" not in letter.press("do", "results").text


@pytest.mark.parametrize(
    ("offer", "shown"),
    [("", "Why working why-not what-would"), ("offer none", ""), ("offer working, changes", "working what-would")],
)  # fmt: skip
def test_the_results_have_what_is_offered(visit, offer, shown):
    page = visit("own", {"a": True}, served(f"ask a: yes/no let b = not a goal b\n{offer}"))
    parts = {
        "Why": 'class="account',
        **{each: f'id="{each}"' for each in ("working", "why-not", "what-would")},
    }
    assert [name for name, mark in parts.items() if mark in page.html] == shown.split()
    assert ('<div class="account' in page.press("do", "report").html) == ("Why" in shown)
    assert ('id="not-' in page.press("why-not", "b is yes").html) == ("why-not" in shown)


def test_a_scale_gives_the_choices_and_each_symptom_its_own_certainty(visit):
    client = served("""scale "sure" 1, "fairly" 0.6
        ask signs: any of spots, wilt, rot  ask wet: yes/no  infer ill: yes/no  goal ill
        rule: if signs is spots then ill cf 0.5
        rule: if wet then ill cf 0.5""")
    page = visit("own", client=client).send(
        answer=["spots", "rot"], **{"sure-of-spots": "0.6", "sure-of-wilt": "0.6"}
    )
    assert re.findall('name="answer" value="(.*?)"', page.html) == ["sure", "fairly", "no"]
    assert "How sure" not in page.text
    page = page.send(answer="fairly")
    assert "0.51" in page.text
    assert re.search('of-spots">.*?"0.6" selected', page.press("change", "signs").html)
    assert re.search('value="fairly" checked', page.press("change", "wet").html)


def step(client, answers, **more):
    return client.post("/heating/api/next", json={"answers": answers, **more})


def test_the_api_gives_the_page_and_pursues_a_document(client):
    first = step(client, {}).json()
    assert first["page"]["title"] == "Your home"
    assert [each["name"] for each in first["page"]["questions"]] == ["pays-for-heating", "fuel"]
    assert first["question"] == first["page"]["questions"][0]
    needless = {"pays-for-heating": False, "fuel": "gas", "$case": first["$case"]}
    assert step(client, needless).json()["outcome"]["asked"] == ["pays-for-heating"]
    assert list(step(client, FAMILY).json()["outcome"]["documents"]) == ["letter"]
    letter = step(client, FAMILY, document="letter").json()
    assert (letter["question"]["name"], letter["question"]["required"]) == ("claimant", True)
    signed = FAMILY | {"claimant": "Ann", "address": "Here", "$case": letter["$case"]}
    assert "Yours faithfully,\nAnn" in step(client, signed).json()["outcome"]["results"]["letter"]["advice"]
    assert step(client, FAMILY, document="grant").status_code == 422


def test_a_client_that_changes_a_list_gets_its_answers_under_their_new_paths(client):
    answers = {}
    while (reply := step(client, answers).json())["question"]:
        answers |= {each["name"]: FAMILY[each["name"]] for each in reply["page"]["questions"]}
        answers["$case"] = reply["$case"]
    changed = answers | {"person": ["Bob"], "$case": reply["$case"]}
    reply = step(client, changed).json()
    assert reply["outcome"]["results"]["grant"]["value"] == 150 + 60
    assert (reply["answers"]["person[1].age"], "person[2].age" in reply["answers"]) == (80, False)
    assert step(client, changed | {"$case": reply["$case"]}).status_code == 422
    assert (
        client.post("/heating/api/run", json={"answers": changed}).json()["results"]["grant"]["value"] == 210
    )
    restored = step(client, reply["answers"] | {"person": ["Bob", "Ann"]}).json()
    assert (restored["question"], restored["answers"]["person[2].age"]) == (None, 40)


OWN_LIST = """context kid 0 to 6 named by name "Who?"
    ask name of kid: text  ask age of kid: number  let total = sum kid (age)  goal total"""


def test_a_list_after_a_count_and_its_names_moves_the_answers_too():
    client, answers = served(OWN_LIST), {}
    for answer in (2, "Ann", "Bob", 40, 8, None):
        reply = client.post("/own/api/next", json={"answers": answers}).json()
        answers |= {"$case": reply["$case"]} | ({reply["question"]["name"]: answer} if answer else {})
    unnamed = {name: each for name, each in answers.items() if not name.endswith(".name")}
    for case in (answers, unnamed):
        reply = client.post("/own/api/next", json={"answers": case | {"kid": ["Bob"]}}).json()
        assert reply["outcome"]["results"]["total"]["value"] == 8


def test_names_from_a_source_must_be_revealed_and_replies_follow_them(visit):
    kb, names = abduce.loads(OWN_LIST, "own.kb"), ["Ann", "Bob"]
    with pytest.raises(abduce.AbduceError, match="List that source in `reveal`"):
        app(kb, sources={"kid": lambda _: names})
    client = TestClient(app(kb, sources={"kid": lambda _: names}, reveal=["kid"]))
    page = visit("own", client=client).send(answer="40").send(answer="8")
    assert "Total 48" in page.text
    names.remove("Ann")
    page = page.press("do", "results")
    assert "Total 8" in page.text
    assert "Not counted" not in page.text
