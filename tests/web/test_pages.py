import re
from datetime import date
from html import unescape

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

import abduce
from abduce.web import app
from abduce.web.links import linked

SUNNY = {"outdoors": True, "sky": "clear", "food": ["cake"], "guests": 3}


def unused(page):
    return re.findall(r'class="unused">\s*<dt>(.*?)</dt>', page.html)


def boxes(page):
    return dict(re.findall(r'name="(day|month|year)" value="([^"]*)"', page.html))


def served(text, name="own"):
    return TestClient(app(abduce.loads(text, f"{name}.kb")))


def test_a_consultation_goes_from_page_to_page_and_ends_with_the_results(visit):
    page = visit("rain").send(answer="dark").send(answer="48").send(answer="yes")
    assert page.answers == {"sky": "dark", "wind": 48, "forecast-rain": True}
    # 0.56 + 0.7 × (1 - 0.56)
    assert "0.868" in page.text
    assert re.search("Take an umbrella. .*Why .*The sky: dark.*Look closer", page.text)
    assert "set-cookie" not in page.reply.headers
    assert page.reply.headers["cache-control"] == "private, no-cache"
    assert page.reply.headers["content-security-policy"].startswith("default-src 'none'")


def test_doubt_a_term_and_not_knowing(visit):
    page = visit("rain").send(answer="dark", sure="0.6").send(term="strong", answer="").send(do="unknown")
    assert page.answers == {"sky": "dark 0.6", "wind": "strong", "forecast-rain": None}
    assert "Dark (fairly sure)" in page.text
    again = page.press("change", "sky")
    assert 'value="dark" checked' in again.html
    assert 'value="0.6" checked' in again.html


def test_certainty_is_asked_only_where_it_matters(visit):
    assert "How sure" in visit("picnic").text
    page = visit("picnic", {"outdoors": False, "food": []})
    assert page.question == "guests"
    assert "How sure" not in page.text


@pytest.mark.parametrize(
    ("case", "fields", "error", "kept"),
    [
        ({}, {}, "Select an answer", ""),
        ({"outdoors": False}, {"answer": "cake", "none": "on"}, "not both", 'value="cake" checked'),
        ({"outdoors": False, "food": []}, {"answer": " "}, "Enter an answer", ""),
        ({"outdoors": False, "food": []}, {"answer": "51"}, "out of range", 'value="51"'),
        ({"outdoors": False, "food": []}, {"answer": '"><b>'}, "not a number", 'value="&#34;&gt;&lt;b&gt;"'),
    ],
)
def test_an_error_keeps_the_question_and_what_was_typed(visit, case, fields, error, kept):
    before = visit("picnic", case)
    page = before.send(**fields)
    assert (page.question, page.answers) == (before.question, case)
    assert error in page.text
    assert kept in page.html
    assert "<title>Error: " in page.html
    assert "<b>" not in page.html


def test_text_labels_money_and_dates(visit):
    page = visit("parcel", {"$case": {"today": "2024-04-06"}}).send(answer="jo <x>")
    assert "What is in it, jo &lt;x&gt;?" in page.html
    assert "Books or papers" in page.text
    page = page.send(answer="books").send(answer="£1,500").send(answer="1600")
    assert "Error: The cover cannot be more than it is worth." in page.text
    page = page.send(answer="250")
    assert page.send(day="7", month="4", year="2024").question == "posted"
    page = page.send(day="6", month="4", year="2024").send(answer="no")
    for words in ("£1,500", "£5.50", "6 April 2024", "9 April 2024", "Who is sending it? jo <x>"):
        assert words in page.text
    assert boxes(page.press("change", "posted")) == {"day": "6", "month": "4", "year": "2024"}


@pytest.mark.parametrize(
    ("tag", "order"), [("en", "day month year"), ("en-US", "month day year"), ("ja", "year month day")]
)
def test_a_date_has_three_boxes_in_the_order_of_the_language(visit, tag, order):
    page = visit("own", client=served(f"language {tag}\nask d: date\ngoal d"))
    assert list(boxes(page)) == order.split()
    for month in ("04", " apr ", "April"):
        assert page.send(day="05", month=month, year="2026").answers == {"d": "2026-04-05"}


@pytest.mark.parametrize(
    ("typed", "error", "faulty"),
    [
        (("31", "2", "2024"), "The day must be from 1 to 29", ["day"]),
        (("1", "2", "25"), "The year must have four digits", ["year"]),
        (("1", "13", "2025"), "The month must be", ["month"]),
        (("05042026", "", ""), "must include a month", ["month", "year"]),
        (("1", "1", "1899"), "out of range", ["day", "month", "year"]),
    ],
)
def test_a_bad_date_is_kept_and_its_part_is_named(visit, typed, error, faulty):
    fields = dict(zip(("day", "month", "year"), typed, strict=True))
    page = visit("own", client=served("ask d: date 1900-01-01 to 2100-01-01\ngoal d")).send(**fields)
    assert (boxes(page), error in page.text) == (fields, True)
    assert re.findall(r'name="(\w+)"[^>]*aria-invalid', page.html) == faulty


def test_a_case_from_another_day_says_so_and_can_move_to_today(visit):
    client = served("ask born: date 1900-01-01 to today\nlet age = years(born, today)\ngoal age")
    page = visit("own", {"born": "2000-01-01", "$case": {"today": "2010-06-01"}}, client)
    assert re.search("judged as of 1 June 2010.* Age 10 ", page.text)
    page = page.press("do", "today")
    assert f"Age {date.today().year - 2000} " in page.text
    assert "judged as of" not in page.text


@pytest.mark.parametrize(
    ("text", "case"),
    [
        ('ask a: yes/no infer g: text rule: if a then g = "Not due" rule: if not a then g = "x, y is 1" goal g', {"a": False}),
        ('language fr ask a: number 0 to 100 let g = a * 1 unit "€" goal g', {"a": 12.345}),
        ('ask a: number let g = a * 1 unit "€" goal g', {"a": 12.345}),
        ("ask a: number 0 to 9 infer g: number 0 to 9 rule: if a > 0 then g = a goal g", {"a": 1e-7}),
        ("ask a: one of \"unknown\", \"not\", no-1 goal a", {"a": "no-1"}),
    ],
)  # fmt: skip
def test_every_other_result_can_be_asked_about(visit, text, case):
    page = visit("own", case, served(text))
    subjects = re.findall(r'name="what-would" value="([^"]*)"', page.html)
    assert subjects
    for subject in map(unescape, subjects):
        assert page.press("why-not", subject).reply.status_code == 200
        assert page.press("what-would", subject).reply.status_code == 200


def test_an_alert_shows_at_once_and_what_a_person_typed_is_no_link(visit):
    page = visit("parcel").send(answer="https://example.org").send(answer="fireworks")
    assert page.question == "sticker"
    assert "<p>Do not post it, https://example.org.</p>" in page.html
    results = page.send(answer="no")
    assert "Do not post it" in results.text
    assert 'data-goal="postage"' not in results.html


def test_answers_that_do_not_go_together_are_dropped_one_by_one(visit):
    page = visit("parcel", {"worth": 5, "cover": 6, "sticker": True})
    assert page.answers == {"worth": 5, "sticker": True}
    assert "The cover cannot be more" in page.text


def test_a_number_comes_back_to_its_field_as_the_language_writes_it(visit):
    client = served('language de  goal x  ask x: number "Wie viel?"')
    page = visit("own", client=client).send(answer="1.234,5").press("change", "x")
    assert '<html lang="de">' in page.html
    assert 'value="1234,5"' in page.html
    assert page.send(answer="1,234").answers == {"x": 1.234}


def test_the_pages_are_in_the_knowledge_bases_language(visit):
    client = TestClient(app("flight-fr"))
    pages = [visit("flight-fr", client=client)]
    pages += [pages[0].send(), pages[0].send(answer="2026-07-20"), pages[0].press("do", "results")]
    texts = [page.text for page in pages] + [client.get("/flight-fr/nothing").text]
    assert "Continuer" in texts[0]
    for text in texts:
        assert not re.search(r"\b(?:[Yy]our?|[Tt]he|[Tt]his|There|Back|Error)\b", text)


def test_none_of_these_denies_them_all(visit):
    assert visit("picnic", {"outdoors": False}).send(none="on").answers["food"] == []


def test_back_takes_the_last_answer_back_and_shows_it(visit):
    page = visit("rain", {"sky": "dark", "wind": 48.5}).press("do", "back")
    assert (page.question, page.answers) == ("wind", {"sky": "dark"})
    assert 'value="48.5"' in page.html


def test_going_back_deletes_nothing(visit):
    before = visit("picnic").send(answer="yes").send(do="unknown").send(answer="cake", sure="0.6")
    page = before.press("do", "back").press("do", "back")
    assert (page.question, page.answers) == ("sky", {"outdoors": True})
    assert "You answered: Don’t know" in page.text
    for kept in (page.send(), page.press("do", "back").send(answer="yes")):
        assert (kept.question, kept.answers) == ("guests", before.answers)


def test_continue_keeps_a_certainty_that_the_form_does_not_offer(visit):
    page = visit("rain", {"sky": "clear", "forecast-rain": 0.7}).press("change", "forecast-rain")
    assert page.send(answer="yes").answers["forecast-rain"] == "yes 0.7"


def test_a_change_is_taken_and_the_later_answer_that_it_breaks_is_asked_for_again(visit):
    page = visit("parcel").send(answer="Jo").send(answer="books").send(answer="900").send(answer="800")
    page = page.press("change", "worth").send(answer="700")
    assert (page.question, page.answers["worth"]) == ("cover", 700)
    assert "Error: The cover cannot be more than it is worth." in page.text
    assert 'value="800"' in page.html


def test_another_advisors_file_gets_one_sentence(visit):
    saved = visit("rain", {"sky": "dark", "wind": 3}).press("do", "save").reply.content
    page = visit("parcel", files={"upload": ("case.json", saved)})
    assert "These answers were saved from another advisor, rain." in page.text
    assert "updated" not in page.text


def test_a_change_keeps_the_other_answers_and_marks_those_that_no_longer_count(visit):
    page = visit("picnic").send(answer="yes").send(answer="clear").send(answer="cake").send(answer="3")
    page = page.press("change", "outdoors").send(answer="no")
    assert page.answers == {"outdoors": False, "food": ["cake"], "guests": 3}
    assert unused(page) == ["How is the sky?"]
    assert unused(page.press("change", "outdoors").send(answer="yes")) == []


def test_an_answer_behind_a_newly_opened_question_still_counts(visit):
    page = visit("picnic").send(answer="no").send(none="on").send(answer="3")
    page = page.press("change", "outdoors").send(answer="yes")
    assert page.question == "sky"
    assert unused(page) == []


def test_a_suggestion_can_be_applied(visit):
    page = visit("picnic", SUNNY).press("what-would", "enjoy is no")
    change = unescape(re.search(r'name="apply" value="([^"]*)"', page.html)[1])
    # (0.6 - 0.5) / (1 - 0.5) is only at the threshold, so the cake must go too.
    assert page.press("apply", change).answers == SUNNY | {"sky": "grey", "food": []}


def test_why_not_another_result(visit):
    assert (
        "The sky: grey" in visit("picnic", SUNNY).press("why-not", "enjoy is no").text.partition("Why not")[2]
    )


def test_results_so_far_say_that_they_are_unfinished(visit):
    page = visit("rain", {"forecast-rain": True}).press("do", "results")
    assert "More answers could change" in page.text
    assert "0.7" in page.text


def test_saved_answers_resume_and_the_report_downloads(visit):
    page = visit("rain", {"sky": "dark"})
    saved = page.press("do", "save").reply
    assert saved.headers["content-disposition"] == "attachment; filename*=UTF-8''rain-answers.json"
    resumed = visit("rain", files={"upload": ("case.json", b"\xef\xbb\xbf" + saved.content)})
    assert (resumed.question, resumed.answers) == ("wind", {"sky": "dark"})
    assert page.press("do", "report").html == abduce.load("rain").run({"sky": "dark"}).to_html()


@pytest.mark.parametrize("content", [b"", b"[1]", b"\xff\xfe", b"<html>"])
def test_an_upload_that_is_no_case_is_refused_beside_its_field(visit, content):
    page = visit("rain", files={"upload": ("case.json", content)})
    assert page.reply.status_code == 400
    assert "Choose a file of answers" in page.text


def test_when_the_rules_change_what_fits_is_kept_and_the_rest_is_named(visit, picnic):
    page = visit("picnic", SUNNY | {"guests": 40})
    page.client = served(picnic.read_text("utf-8").replace("1 to 50", "1 to 20"), "picnic")
    page = page.press("do", "")
    assert page.question == "guests"
    assert page.answers == {"outdoors": True, "sky": "clear", "food": ["cake"]}
    assert "rules have been updated" in page.text
    assert re.search("One answer does not fit.*40", page.text)


def test_an_answer_to_a_question_that_has_gone_is_not_lost_in_silence(visit):
    page = visit("rain").send(question="humidity", answer="80")
    assert page.question == "sky"
    assert "no longer asked" in page.text


def test_too_many_instances_are_refused_beside_the_field(visit):
    page = visit("infection").send(answer="101")
    assert page.question == "culture"
    assert "The limit is 100" in page.text


def test_the_authors_text_stays_text_and_its_addresses_are_links(client, visit):
    start, results = client.get("/picnic/").text, visit("picnic", SUNNY).html
    assert "A &lt;b&gt;picnic&lt;/b&gt;" in start
    assert '<a href="https://example.org/picnics?a=1&amp;b=2" rel="noreferrer">' in start
    assert 'href="javascript' not in start
    assert 'Go &lt;i&gt;now&lt;/i&gt; (<a href="https://example.org/go" ' in results
    assert 'href="mailto:forecast@example.org"' in visit("picnic", {"outdoors": True}).html


@pytest.mark.parametrize(
    ("html", "address"),
    [
        ("&quot;https://a.example/x&quot;", "https://a.example/x"),
        ("https://a.example/wiki/Pie_(food).", "https://a.example/wiki/Pie_(food)"),
        ("https://a.example.", "https://a.example"),
        ("https://a.example.other.example/", None),
        ("https://a.example@other.example/", None),
        ('<svg aria-label="https://a.example">', None),
    ],
)
def test_where_a_link_ends(html, address):
    assert re.findall('href="([^"]*)"', linked(html, {"https://a.example"})) == ([address] if address else [])


def test_it_can_be_mounted_under_a_prefix():
    client = TestClient(Starlette(routes=[Mount("/help/desk", app("rain"))]))
    start = client.get("/help/desk/")
    assert start.url.path == client.get("/help/desk/rain").url.path == "/help/desk/rain/"
    for page in (start, client.get("/help/desk/rain/no/such/page")):
        for link in re.findall(r'(?:href|src|action)="([^"#]+)"', page.text):
            assert client.get(page.url.join(link)).status_code == 200, link


@pytest.mark.parametrize("path", ["/rain.kb", "/rain/rain.kb", "/rain/rules/", "/rain/stamp", "/%2e%2e/"])
def test_nothing_else_is_served(client, path):
    reply = client.get(path)
    assert reply.status_code == 404
    assert "There is nothing at this address." in reply.text


def test_two_knowledge_bases_cannot_share_an_address():
    with pytest.raises(abduce.AbduceError, match="two knowledge bases are called rain"):
        app("rain", abduce.load("rain"))


@pytest.mark.parametrize("case", [{"name": "Ann"}, {"name": "Ann", "age": 30}])
def test_an_answer_that_a_question_quotes_still_counts(visit, case):
    kb = abduce.loads('ask name: text\nask age: number "How old are you, {name}?"\nask pet: text\ngoal age')
    client = TestClient(app(kb))
    page = visit("text", case | {"pet": "cat", "$case": {"replies": [*case, "pet"]}}, client)
    assert unused(page) == ["What is pet?"]
