"""A published site, in Chromium, on a plain static host. `visitor` checks that no request carries an answer."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

import abduce
from abduce.api.files import bundled
from abduce.cases.answers import write_case
from web.test_browser import give_all


@pytest.fixture(scope="module")
def everything(publish):
    return publish(*bundled())


@pytest.fixture(scope="module")
def served(everything, serving):
    with serving() as server:
        yield server.address


@contextmanager
def next_page(page):
    """A server's or a published site's."""
    page.evaluate("document.body.dataset.left = ''")
    yield
    page.wait_for_selector("body:not([data-left])")


def press(page, selector=".primary"):
    with next_page(page):
        page.locator(selector).first.click()


def answer(page, value):
    if (choice := page.locator(f".card [type=radio][value='{value}']")).count():
        choice.check()
    else:
        page.fill(".card [type=text]", value)
    press(page)


def download(page, action):
    with page.expect_download() as started:
        page.locator(f"[name=do][value={action}]").click()
    return started.value.suggested_filename, Path(started.value.path()).read_text("utf-8")


def reopen(page, text):
    page.click("summary")
    page.set_input_files("#upload", {"name": "a.json", "mimeType": "text/plain", "buffer": text.encode()})
    press(page, "details button")


def given(page):
    return page.locator(".answers .given").all_inner_texts()


def pages_of(page, address, kb):
    """The longest of its tests as an interview, and then all that the results offer."""

    def shown():
        page.evaluate("document.querySelector('noscript')?.remove()")
        return " ".join(page.text_content(".columns").split())

    def report():
        name, html = download(page, "report")
        return name, re.sub(r"\d\d:\d\d", "", html)

    def saved():
        # WebAssembly's logarithms may differ from the processor's in the last bit.
        name, text = download(page, "save")
        return name, json.loads(text, parse_float=lambda figure: f"{float(figure):.12g}")

    def screens():
        while question := consultation.question:
            yield shown()
            questions = consultation.page.questions if consultation.page else [question]
            consultation.answer_page(give_all(page, questions, story))
        yield shown()
        yield report()

    answers = max((test.answers for test in kb.model.tests), key=len)
    story, consultation = write_case(kb.model, kb.run(answers).inquiry.answers), kb.consult()
    # To Playwright, noting how the controls were left is a navigation too.
    page.expect_navigation = lambda: next_page(page)
    page.goto(address)
    yield shown()
    press(page)
    yield from screens()
    yield saved()
    if page.locator("#what-would").count():
        page.click("#what-would > summary")
        press(page, "#what-would button")
        yield shown()
    for button in page.locator("button[name=document]").all()[:1]:
        consultation.open_document(button.get_attribute("value"))
        story = {name: "Jo" for name, each in kb.questions.items() if each.kind == "text"} | story
        press(page, "button[name=document]")
        yield from screens()


@pytest.mark.parametrize("name", bundled())
def test_every_bundled_advisor_gives_what_a_server_does(browser, visitor, everything, served, name):
    kb = abduce.load(name)
    with visitor(everything, service_workers="block") as page, browser.new_page() as other:
        ours, theirs = pages_of(page, f"{page.site}{name}/", kb), pages_of(other, f"{served}{name}/", kb)
        for published, expected in zip(ours, theirs, strict=True):
            assert published == expected


def test_empty_fields_and_the_button_that_was_pressed_are_carried(visitor, publish, tmp_path):
    (rules := tmp_path / "guests.kb").write_text(
        "context guest 1 to 6 named by name\nask name of guest: text\nask eats of guest: yes/no\n"
        "let meals = count guest (eats)\ngoal meals\n"
    )
    with visitor(publish(rules)) as page:
        page.goto(f"{page.site}guests/")
        press(page)
        boxes = page.locator(".entry.name [type=text]")
        for _ in range(2):
            press(page, "button.add")
        boxes.nth(0).fill("Ann")
        boxes.nth(2).fill("Cy")
        press(page, ".entry.name button")
        assert [box.input_value() for box in boxes.all()] == ["", "Cy"]


def test_back_reload_saving_and_reopening(visitor, everything):
    with visitor(everything, viewport={"width": 320, "height": 640}) as page:
        page.goto(page.site)
        press(page, "a[href='rain/']")
        press(page)
        answer(page, "dark")
        answer(page, "gale")
        assert "gale" in page.inner_text(".error")
        answer(page, "48")
        page.reload()
        assert given(page) == ["Dark", "48 km/h"]
        for typed in ("48", "gale"):
            with next_page(page):
                page.go_back()
            assert page.input_value(".card [type=text]") == typed
        answer(page, "50")
        name, saved = download(page, "save")
        assert (name, json.loads(saved)["wind"]) == ("rain-answers.json", 50)
        assert not (results := Axe().run(page)).violations_count, results.generate_report()
        press(page, ".masthead .name")
        reopen(page, "not answers")
        assert "Choose a file of answers" in page.inner_text(".error")
        press(page, ".masthead .name")
        reopen(page, f"\ufeff{saved}")
        assert given(page) == ["Dark", "50 km/h"]
        press(page, ".to-list")
        assert page.locator(".library li").count() == len(bundled())


def test_the_first_question_needs_no_python_and_its_answer_waits_for_it(visitor, everything):
    with visitor(everything) as page:
        # The request is held until the route is taken away.
        page.context.route("**/*.bin", lambda _: None)
        page.goto(f"{page.site}rain/")
        press(page)
        page.check("[value=dark]")
        with next_page(page):
            page.click(".primary")
            assert "your answer is kept" in page.inner_text("#notice")
            page.context.unroute("**/*.bin")
        assert given(page) == ["Dark"]


def test_it_picks_up_a_new_publication_and_goes_on_offline(visitor, publish, tmp_path):
    (rules := tmp_path / "rain.kb").write_text(text := bundled()["rain"].read_text("utf-8"))
    with visitor(root := publish(rules)) as page:
        page.goto(page.site)
        page.wait_for_url(f"{page.site}rain/")
        press(page)
        for value in ("dark", "48", "yes"):
            answer(page, value)
        assert "Take an umbrella." in page.inner_text(".result")
        page.wait_for_function("() => navigator.serviceWorker.controller")
        [older] = page.evaluate("caches.keys()")

        rules.write_text(text.replace("an umbrella.", "a coat."))
        publish(rules, root=root)
        page.reload()
        page.wait_for_selector("text=Take a coat.")
        assert given(page) == ["Dark", "48 km/h", "Yes"]
        page.evaluate(
            "(name) => setInterval(async () => (window.isKept = await caches.has(name)), 50)", older
        )
        page.wait_for_function("() => window.isKept === false")

        page.host.shutdown()
        page.host.server_close()
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
        page.goto("about:blank")
        page.goto(f"{page.site}rain/")
        press(page)
        for value in ("dark", "60", "no"):
            answer(page, value)
        assert "Take a coat." in page.inner_text(".result")


@pytest.mark.parametrize(
    ("part", "reply"),
    [
        ("worker-*", {"content_type": "text/plain", "body": ""}),
        ("pyodide-module-*", {"content_type": "text/plain", "body": ""}),
        ("pyodide-wasm-*", {"body": "cut short"}),
        ("python-*", {"body": "cut short"}),
        ("abduce-*", {"status": 404}),
        ("rules-*", {"body": "<h1>Please sign in</h1>"}),
    ],
)
def test_a_part_that_does_not_arrive_is_reported(visitor, everything, part, reply):
    with visitor(everything) as page:
        page.context.route(f"**/assets/{part}", lambda route: route.fulfill(**reply))
        page.goto(f"{page.site}flight.fr/")
        assert "n’a pas pu démarrer" in page.inner_text("#notice")


def test_it_says_that_it_cannot_run_from_a_file(browser, everything):
    with browser.new_page() as page:
        page.goto((everything / "our/site/rain/index.html").as_uri())
        assert "cannot run from a file" in page.inner_text("#notice")


def test_without_scripts_it_says_so_and_posts_nothing(visitor, everything):
    with visitor(everything, java_script_enabled=False) as page:
        page.goto(f"{page.site}rain/")
        assert "needs JavaScript" in page.inner_text("main")
        with page.expect_console_message(lambda message: "form-action" in message.text):
            page.click(".primary", no_wait_after=True)


def test_a_themed_site_works_in_the_manuals_frame_on_another_site(browser, hosting, publish, theme, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "publishing.md").read_text("utf-8")
    snippet = re.search(r"```html\n(.*?)```", manual, re.DOTALL)[1]
    with (
        hosting(publish("rain", "--theme", theme)) as ours,
        hosting(tmp_path) as theirs,
        browser.new_page() as page,
    ):
        (tmp_path / "index.html").write_text(
            re.sub('https://[^"]*', f"{ours.address}/our/site/rain/", snippet)
        )
        page.set_default_timeout(120_000)
        page.goto(theirs.address.replace("127.0.0.1", "localhost"))
        frame = page.frames[1]
        press(frame)
        for value in ("dark", "48", "yes"):
            answer(frame, value)
        assert "Plumtree Council" in frame.inner_text("body")
        frame.wait_for_function("() => document.images[0].naturalWidth === 32")
        frame.wait_for_function("() => Math.abs(document.body.offsetHeight - innerHeight) <= 1")
        assert "Take an umbrella." in frame.inner_text(".result")
