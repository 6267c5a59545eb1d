"""One advisor in several languages: its pages, its switch and its API."""

import json
import re
import shutil
from html import unescape
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from starlette.testclient import TestClient

import abduce
from abduce.api.files import bundled
from abduce.cases.answers import write_case
from abduce.web.application import app, authors_app
from mock_translations import disguised, in_disguise, write_translation

ORCHARD = Path(__file__).parents[1] / "translation" / "orchard.kb"
DELAYED = {"departure": "2026-07-20", "problem": "delayed", "from-europe": True, "to-europe": False}
DELAYED |= {"public-ticket": True, "checked-in": True}
LETTER = dict.fromkeys(["passenger", "airline", "flight-number", "booking"], "7")


@pytest.fixture
def orchard(tmp_path):
    return Path(shutil.copy(ORCHARD, tmp_path))


def words_on(html):
    """Those that are read or spoken."""
    html = re.sub(r"(?s)<style>.*?</style>", "", html)
    spoken = re.findall(r'\b(?:aria-label|label|data-text|title)="([^"]*)"', html)
    return set(re.findall(r"[^\W\d_]{2,}", unescape(" ".join([re.sub(r"<[^>]*>", " ", html), *spoken]))))


def pages_for(client, address, case, documents):
    """The start, each question with and without its error, the results with all that they offer, and reports."""

    def post(**fields):
        return client.post(address, data={"case": json.dumps(case)} | fields).text

    yield from (
        client.get(address).text,
        client.get(f"{address}nothing").text,
        post(case="{}"),
        post(do="report"),
    )
    for name in case:
        yield from (post(change=name), post(question=name))
    yield (results := post(do="results"))
    for field, value in re.findall(r'name="(why-not|what-would)" value="([^"]*)"', results):
        yield post(**{field: unescape(value)})
    for name in documents:
        yield from (post(document=name), post(document=name, do="report"))


def words_of_flight(path, tag):
    client, model, words = TestClient(app(path)), abduce.load(path).model, set()
    for test in model.tests[::7]:
        case = write_case(model, test.answers) | LETTER
        words = words.union(*map(words_on, pages_for(client, f"/flight.{tag}/", case, ["letter"])))
    return words


@pytest.mark.exhaustive
def test_no_french_page_working_or_report_has_a_word_of_english(tmp_path):
    """Whatever is in neither the French catalogues nor Babel's dates has come from the English."""
    kb = abduce.load("flight", "fr")
    catalogues = [kb.files[-1], Path(abduce.__file__).parent / "wording" / "locales" / "fr.po"]
    french = " ".join(
        re.findall(r'(?ms)^msgstr.*?"$(?!\n")', "".join(each.read_text("utf-8") for each in catalogues))
    )
    known = set(re.findall(r"[^\W\d_]+", french.replace("\\n", " ").lower()))
    strange = {each.lower() for each in words_of_flight(bundled()["flight"], "fr")} - known
    months = {"janvier", "février", "mars", "avril", "mai", "juin", "juillet", "août", "septembre", "octobre"}
    assert {each for each in strange - months if not set(each) <= set("abcdef")} <= {
        *("english", "français", "flight", "kb", "er", "novembre", "décembre")
    }


def test_a_language_with_no_catalogue_works_from_its_one_file(tmp_path):
    path = in_disguise(ORCHARD, tmp_path)
    case = {"farm": "Холм", "area": 2.5, "planted": "2024-05-01", "soil": "wide", "blight": "yes 0.6"}
    case |= {"pests": ["moth"], "tree": 1, "tree[1].height": 3, "worker": 1, "worker[1].trained": True}
    pages = list(pages_for(TestClient(app(path)), "/orchard.ru/", case, ["letter"]))
    latin = {word for html in pages for word in words_on(html) if re.search("[g-zG-Z]", word)}
    assert latin <= {"English", "orchard", "kb"}
    assert disguised("Orchard Order, part two") in "".join(pages)
    assert not any("<span lang" in html for html in pages)


def test_what_is_not_translated_is_marked_with_its_own_language(orchard, visit):
    words = {"What is the farm called?": "מה שם החווה?", "Continue": "המשך", "the area": "השטח"}
    write_translation(orchard, "he", lambda _, text: words.get(text))
    client, english = TestClient(app(orchard)), '<span lang="en-GB">'
    first = visit("orchard.he", client=client)
    assert '<html lang="he" dir="rtl">' in first.html
    assert ">מה שם החווה?<" in first.html
    assert ">המשך<" in first.html
    assert '<span dir="ltr"><span lang="en">Back</span></span>' in first.html
    second = first.send(answer="<b>x</b>")
    assert f'<span dir="ltr">{english}How large is</span> &lt;b&gt;x&lt;/b&gt;?</span>' in second.html
    assert f"<strong>{english}yard</span></strong>" in second.html
    assert "<title>The land – Orchard grant</title>" in second.html
    report = second.press("do", "report").html
    assert '<html lang="he" dir="rtl">' in report
    assert f"{english}We cannot tell.</span>" in report


def test_the_switch_carries_what_was_typed_as_the_other_language_writes_it(orchard, visit):
    write_translation(orchard, "fr", lambda _, text: {"fairly sure": "assez sûr"}.get(text))
    client = TestClient(app(orchard))
    page = visit("orchard", {"farm": "Hill"}, client)
    form = {
        "case": page.hidden["case"],
        "question": ["area", "planted", "soil", "blight"],
        "from-language": "en-GB",
    }
    form |= {
        "answer": "1,500.5",
        "day-2": "31",
        "month-2": "2",
        "answer-3": "wide",
        "answer-4": "fairly sure",
    }
    html = client.post("/orchard.fr/", data=form).text
    assert {"1500,5", "31", "2"} <= set(re.findall(r'<input type="text"[^>]* value="([^"]*)"', html))
    assert re.findall(r'name="answer-\d" value="([^"]*)"[^>]* checked', html) == ["wide", "assez sûr"]
    assert 'class="error"' not in html
    assert unescape(re.search(r'name="case" value="([^"]*)"', html)[1]) == page.hidden["case"]


def test_a_file_of_answers_is_read_as_the_original_reads_it(visit):
    upload = {"upload": ("a.json", json.dumps(DELAYED | {"delay": "1,500"}))}
    assert visit("flight.fr", client=TestClient(app("flight")), files=upload).answers["delay"] == 1500


def test_the_api_speaks_the_language_of_its_address():
    client = TestClient(app("flight"))
    about = client.get("/flight.fr/api").json()
    assert (about["language"], about["languages"]) == ("fr", {"en-GB": "flight", "fr": "flight.fr"})
    step = client.post("/flight.fr/api/next", json={"answers": DELAYED | {"problem": "retardé"}}).json()
    assert (step["question"]["name"], step["question"]["unit"]) == ("delay", "heures")
    case = {"answers": DELAYED | {"delay": 5, "cause": "staff", "distance": "long", "passengers": 1}}
    english, french = (client.post(f"/{each}/api/run", json=case).json() for each in ("flight", "flight.fr"))
    assert english["$case"] == french["$case"]
    assert [each["value"] for each in french["results"].values()] == ["owed", 600, "waiting"]
    assert [client.get(each).status_code for each in ("/flight.de/", "/flight.de/api")] == [404, 404]


def test_an_advisor_can_open_in_a_translation():
    client = TestClient(app(language="fr"))
    assert '<html lang="fr">' in (start := client.get("/").text)
    assert 'href="../flight.en-GB/"' in start
    assert '<html lang="en-GB">' in client.get("/flight.en-GB/").text


def test_a_server_does_not_start_with_a_broken_translation(orchard):
    orchard.with_suffix(".fr.po").write_text("Bonjour")
    with pytest.raises(abduce.LoadError, match=r"orchard\.fr\.po:1"):
        app(orchard)


def test_an_author_sees_a_translation_come_change_and_break(orchard):
    client = TestClient(authors_app(orchard))
    assert client.get("/orchard.fr/").status_code == 404
    for title in "Prime", "Aide au verger":
        po = write_translation(orchard, "fr", lambda _, text, title=title: {"Orchard grant": title}.get(text))
        assert f"<h1>{title}</h1>" in client.get("/orchard.fr/").text
    po.write_text("\nBonjour")
    html = client.get("/orchard.fr/").text
    assert ".fr.po, line 2" in html
    assert "<h1>Aide au verger</h1>" in html


def press(page, name):
    page.evaluate("document.body.dataset.left = ''")
    page.get_by_role("button", name=name, exact=True).first.click()
    page.wait_for_selector("body:not([data-left])")


def switch_on_every_page(page, address):
    page.goto(f"{address}flight/")
    page.get_by_role("link", name="Français").click()
    page.click("summary")
    page.set_input_files(
        "#upload", {"name": "a", "mimeType": "text/plain", "buffer": json.dumps(DELAYED).encode()}
    )
    page.click("details button")
    page.wait_for_selector(".unit")
    page.fill("#answer", "3,5")
    press(page, "English")
    assert (page.url, page.input_value("#answer"), page.inner_text(".unit")) == (
        f"{address}flight/",
        "3.5",
        "hours",
    )
    # Enter continues, though the switch comes first in the page.
    page.press("#answer", "Enter")
    page.check("[value=staff]")
    press(page, "Français")
    assert page.is_checked("[value=staff]")
    assert "3,5 heures" in page.inner_text(".answers")
    page.check("[value=long]")
    page.fill(".card [type=text]", "2")
    press(page, "Continuer")
    assert "600 €" in page.inner_text("main")
    press(page, "English")
    assert "That is €600 in all." in page.inner_text("main")
    page.go_back()
    page.wait_for_selector("html[lang=fr]")


def test_a_served_consultation_is_switched_in_mid_page(browser, serving):
    with serving("flight") as server, browser.new_page() as page:
        switch_on_every_page(page, server.address)
        assert not Axe().run(page).violations_count


def test_a_published_consultation_is_switched_in_mid_page(publish, visitor):
    with visitor(publish("flight")) as page:
        switch_on_every_page(page, page.site)


def test_a_page_that_runs_from_right_to_left_is_a_mirror_image(browser, serving, tmp_path):
    with serving(in_disguise(ORCHARD, tmp_path, "he")) as server, browser.new_page() as page:
        page.goto(f"{server.address}orchard.he/")
        page.click(".primary")
        page.fill("#answer", "א")
        page.click(".primary")
        page.click(".card.page .primary")
        page.wait_for_selector(".summary")
        assert page.locator(".answers").bounding_box()["x"] < page.locator("main").bounding_box()["x"]
        style = "each => ['Left', 'Right'].map(side => getComputedStyle(each)[`border${side}Width`])"
        assert page.locator(".field.refused").first.evaluate(style) == ["0px", "5px"]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
