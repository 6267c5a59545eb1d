import json
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import abduce
from abduce.api.files import bundled
from abduce.cases.answers import write_case
from abduce.views.results import results_view

PHONE = {"width": 320, "height": 640}


@pytest.fixture(scope="module")
def address(browser, serving, picnic):
    with serving(picnic, picnic.with_name("parcel.kb"), *bundled()) as server:
        yield server.address


@pytest.fixture(scope="module", params=[True, False], ids=["scripts", "no-scripts"])
def either_page(browser, request):
    with browser.new_page(java_script_enabled=request.param) as page:
        yield page


@pytest.fixture
def page(browser):
    """The browser reports a breach of the content security policy on its console."""
    with browser.new_page(viewport=PHONE) as page:
        complaints, hosts = [], set()
        page.on("console", lambda message: "404" in message.text or complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
        yield page
        assert not complaints
        assert len(hosts) == 1


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.press("Enter")


def start(page, address, name):
    page.goto(f"{address}{name}/")
    with page.expect_navigation():
        page.locator(".primary").press("Enter")


def give(page, question, answer, suffix):
    """Fills in the answer, or the first choice if it is not one, and says what was given."""
    answer = {True: "yes", False: "no"}[answer] if isinstance(answer, bool) else answer
    values = answer if isinstance(answer, list) else [answer]
    if question.kind in ("yes/no", "one of", "any of"):
        if not set(values) <= set(question.values):
            values = [answer := question.values[0]]
        for selector in [f'[name=answer{suffix}][value="{each}"]' for each in values] or [
            f"[name=none{suffix}]"
        ]:
            page.locator(selector).press("Space")
    elif question.kind == "names":
        for at, name in enumerate(answer := [f"Name{at}" for at in range(answer)]):
            if at:
                press(page, "Add another")
            page.locator(f"[name=answer{suffix}]").last.fill(name)
    elif answer is None:
        for box in page.locator(f"[name=unknown{suffix}]").all():
            box.press("Space")
    elif question.kind == "date":
        for part, typed in zip(("year", "month", "day"), answer.split("-"), strict=True):
            page.fill(f"[name={part}{suffix}]", typed)
    else:
        page.fill(f"#answer{suffix}", ", ".join(map(str, values)))
    return answer


def give_all(page, questions, story):
    """The answers to one screen."""
    shown = [field.input_value() for field in page.locator("[name=question]").all()]
    assert shown == [each.name for each in questions]
    given = {
        each.name: give(page, each, story.get(each.name), f"-{at + 1}" if at else "")
        for at, each in enumerate(questions)
    }
    with page.expect_navigation():
        page.locator("[value=unknown][name=do]" if [*given.values()] == [None] else ".primary").press("Enter")
    return given


def download(page, action):
    with page.expect_download() as started:
        page.locator(f"[name=do][value={action}]").press("Enter")
    return Path(started.value.path())


# Between them, these have each kind of control.
VARIED = {"flight", "heating", "rain", "weather"}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in VARIED else pytest.mark.exhaustive) for name in bundled()]
)
def test_every_bundled_knowledge_base_gives_what_run_gives(either_page, address, name):
    page, kb = either_page, abduce.load(name)
    # With the numbers of instances, which a test may leave implied.
    story = write_case(
        kb.model, kb.run(max((test.answers for test in kb.model.tests), key=len)).inquiry.answers
    )
    start(page, address, name)
    consultation = kb.consult()
    while question := consultation.question:
        consultation.answer_page(
            give_all(page, consultation.page.questions if consultation.page else [question], story)
        )
    given = consultation.answers
    assert any(answer is not None for answer in given.values())
    outcome = kb.run(given)
    for goal in results_view(outcome, kb.language).goals:
        shown, line = page.locator(f'[data-goal="{goal.goal}"]').text_content().lower(), goal.lines[0]
        advice = (each.removeprefix("- ") for block in line.advice for each in block.splitlines())
        for words in [line.value, *advice, *([line.certainty.number] if line.certainty else [])]:
            assert words.lower() in shown
    assert kb.run(json.loads(download(page, "save").read_bytes())).to_dict() == outcome.to_dict()


def test_the_keyboard_alone_and_the_browsers_back_and_reload(either_page, address):
    page = either_page
    start(page, address, "rain")
    # Past the skip link, the title, the list and Back; down to the third value.
    for key in ["Tab"] * 5 + ["ArrowDown"] * 2:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.locator("#answer").press_sequentially("48")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.reload()
    assert page.locator(".given").all_inner_texts() == ["Dark", "48 km/h"]
    page.go_back()
    assert page.inner_text("h1") == "How fast is the wind?"
    assert page.url == f"{address}rain/"
    assert not page.context.cookies()


def test_the_browsers_back_shows_each_control_as_it_was_left(either_page, address):
    page = either_page
    start(page, address, "parcel")
    page.fill("#answer", "Jo")
    press(page, "Continue")
    page.get_by_label("Books or papers").check()
    for typed in ("£1,500", "250"):
        press(page, "Continue")
        page.fill("#answer", typed)
    press(page, "Continue")
    for label, typed in {"Day": "6", "Month": "4", "Year": "2024"}.items():
        page.get_by_label(label).fill(typed)
    press(page, "Continue")
    page.go_back()
    expect(page.get_by_label("Year")).to_have_value("2024")
    for typed in ("250", "£1,500"):
        page.go_back()
        expect(page.locator("#answer")).to_have_value(typed)
    page.go_back()
    expect(page.get_by_label("Books or papers")).to_be_checked()
    press(page, "Continue")
    assert page.locator(".given").all_inner_texts() == ["Jo", "Books or papers"]


def test_the_pages_own_back_shows_the_reply_and_continue_keeps_the_rest(either_page, address):
    page = either_page
    start(page, address, "rain")
    page.get_by_label("Dark").check()
    press(page, "Continue")
    page.fill("#answer", "48")
    press(page, "Continue")
    press(page, "Back")
    assert page.input_value("#answer") == "48"
    press(page, "Back")
    assert page.get_by_label("Dark").is_checked()
    press(page, "Continue")
    assert page.locator(".given").all_inner_texts() == ["Dark", "48 km/h"]


def assert_accessible(page):
    for each in page.locator("details.aside:not([open]), .folds > details:not([open])").element_handles():
        each.evaluate("details => details.open = true")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()


def test_axe_finds_nothing_on_any_kind_of_page(page, address):
    for path in ("", "nowhere/", "picnic/"):
        page.goto(address + path)
        assert_accessible(page)
    press(page, "Start now")
    press(page, "Continue")
    assert_accessible(page)
    for choice in ("Yes", "Clear", "Cake"):
        page.get_by_label(choice).check()
        if choice == "Cake":
            assert_accessible(page)
        press(page, "Continue")
    page.fill("#answer", "99")
    press(page, "Continue")
    assert_accessible(page)
    page.fill("#answer", "3")
    press(page, "Continue")
    page.get_by_text("What would change the result?").click()
    with page.expect_navigation():
        page.locator("#what-would").get_by_role("button", name="No", exact=True).click()
    assert_accessible(page)
    press(page, "Use these answers")
    assert page.locator(".value").first.inner_text() == "You will not enjoy it"


def test_text_money_a_date_and_an_alert_are_accessible(page, address):
    start(page, address, "parcel")
    page.get_by_label("Who is sending it?").fill("Jo")
    press(page, "Continue")
    page.get_by_label("Books or papers").check()
    for typed in ("£1,500", "250"):
        press(page, "Continue")
        page.fill("#answer", typed)
    press(page, "Continue")
    for label, typed in {"Day": "31", "Month": "4", "Year": "2024"}.items():
        page.get_by_label(label).fill(typed)
    press(page, "Continue")
    expect(page.get_by_label("Day")).to_be_focused()
    assert_accessible(page)
    page.get_by_label("Day").fill("6")
    press(page, "Continue")
    press(page, "Change What is it worth?")
    assert page.input_value("#answer") == "1500"
    page.fill("#answer", "2500")
    press(page, "Continue")
    assert "Do not post it, Jo." in page.get_by_role("alert").inner_text()
    assert page.locator(".unused dt").all_inner_texts() == [
        "How much cover do you want?",
        "When was it posted?",
    ]
    assert_accessible(page)


def test_a_long_list_is_searched_and_keeps_what_is_ticked(page, address, tmp_path):
    (tmp_path / "case.json").write_text('{"outdoors": false}')
    page.goto(f"{address}picnic/")
    page.get_by_text("Continue from saved answers").click()
    page.set_input_files("#upload", tmp_path / "case.json")
    press(page, "Open the file")
    page.get_by_label("Figs").check()
    page.get_by_label("Search this list").fill("AM")
    assert [text.strip() for text in page.locator(".many .choice:visible").all_inner_texts()] == [
        "Figs",
        "Ham",
        "Jam",
        "Pie",
    ]
    page.get_by_label("None of these").check()
    assert not page.get_by_label("Figs").is_checked()


def test_a_sequence_is_built_by_buttons_and_paper_shows_the_working(page, address):
    start(page, address, "weather")
    for day in ("sunny", "rainy"):
        page.get_by_role("button", name=day).click()
    assert page.input_value("#answer") == "sunny, rainy"
    assert_accessible(page)
    press(page, "Continue")
    working = page.locator("#working .proof")
    assert not working.evaluate("proof => proof.checkVisibility()")
    page.emulate_media(media="print")
    assert working.evaluate("proof => proof.checkVisibility()")
    assert page.locator("button:visible").count() == 0


def test_saving_a_file_refreshes_the_authors_page_and_keeps_the_answers(page, serving, picnic, tmp_path):
    draft = Path(shutil.copy(picnic, tmp_path))
    with serving(draft, "--author") as server:
        start(page, server.address, "picnic")
        page.get_by_label("Yes").check()
        press(page, "Continue")
        draft.write_text(picnic.read_text("utf-8").replace("How is the sky?", "Look up."), "utf-8")
        expect(page.locator("h1")).to_have_text("Look up.", timeout=30_000)
        assert page.locator(".given").all_inner_texts() == ["Yes"]
        draft.write_text("rule broken: if")
        expect(page.locator("main")).to_contain_text("last good rules", timeout=30_000)
        assert_accessible(page)
        page.goto(f"{server.address}picnic/rules/")
        assert_accessible(page)
        page.close()


def test_a_save_loses_nothing_that_the_author_has_typed_or_opened(browser, serving, tmp_path):
    draft, text = tmp_path / "a.kb", 'ask a: number "First?"\nask b: number "Second {}?"\ngoal {}'
    draft.write_text("ask a: numbr")
    with browser.new_page() as page:
        with serving(draft, "--author") as server:
            page.goto(server.address)
            expect(page.locator(".review")).to_contain_text("a.kb, line 1")
            draft.write_text(text.format(1, "a, b"))
            page.get_by_role("button", name="Start now").click()
            page.fill("#answer", "5")
            draft.write_text(text.format(22, "a, b"))
            press(page, "Continue")
            page.get_by_text("Why is this asked?").click()
            page.locator("#answer").press_sequentially("12")
            draft.write_text(text.format(333, "a, b"))
            expect(page.locator("h1")).to_have_text("Second 333?", timeout=30_000)
            page.keyboard.type("3")
            assert (page.input_value("#answer"), page.locator("details[open]").count()) == ("123", 1)
            assert page.locator(".given").all_inner_texts() == ["5"]
            page.go_back()
            stamp = page.request.get(f"{server.address}a/stamp").json()
            expect(page.locator(".review")).to_have_attribute("data-stamp", stamp, timeout=30_000)
            assert (page.inner_text("h1"), page.input_value("#answer")) == ("First?", "5")
        expect(page.get_by_text("The server does not answer")).to_be_visible(timeout=30_000)
        expect(page.get_by_text("It loads.")).to_be_hidden()


def test_a_household_fills_in_pages_and_gets_a_letter_on_a_phone(page, address):
    def fill(label, typed):
        page.get_by_role("textbox", name=label).fill(typed)

    def assert_fit_for_a_finger():
        assert_accessible(page)
        targets = page.locator("main :is(button:not(.unseen), a, summary, .choice):visible, .answers button")
        assert min(each.bounding_box()["height"] for each in targets.all()) >= 44

    start(page, address, "heating")
    press(page, "Continue")
    assert_fit_for_a_finger()
    page.locator(".summary").get_by_role("link", name="heated with").click()
    expect(page.get_by_label("Mains gas")).to_be_focused()
    page.get_by_label("Mains gas").check()
    page.get_by_label("Yes").check()
    press(page, "Continue")
    for name in ("Bob", "Ann"):
        page.get_by_role("textbox").last.fill(name)
        press(page, "Add another")
    press(page, "Remove Bob")
    assert_fit_for_a_finger()
    with page.expect_navigation():
        page.get_by_role("textbox").first.press("Enter")
    fill("How old is Ann?", "80")
    page.get_by_label("No", exact=True).check()
    press(page, "Continue")
    page.get_by_label("I don’t know").first.check()
    fill("earn", "0")
    fill("other money", "900")
    press(page, "Continue")
    assert page.locator(".value").last.inner_text() == "£210"
    assert_fit_for_a_finger()
    press(page, "A letter to claim")
    fill("full name", "Ann *Lee*")
    fill("address", "1. High Street")
    press(page, "Continue")
    assert_fit_for_a_finger()
    assert page.locator(".sheet p").first.inner_text() == "Ann *Lee*\n1. High Street"
    assert "<li>Ann, aged 80</li>" in download(page, "report").read_text(encoding="utf-8")
