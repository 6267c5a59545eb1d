"""The playground, in Chromium. `visitor` checks that it asks for nothing but its own files."""

import zlib
from base64 import urlsafe_b64encode
from pathlib import Path
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe

from abduce.api.files import bundled

RAIN = bundled()["rain"].read_text("utf-8")
MISTAKEN = RAIN.replace("then rain cf 0.8", "than rain cf 0.8")
LINE = MISTAKEN.partition("than rain")[0].count("\n") + 1


@pytest.fixture(scope="module")
def playground(publish):
    return publish("--playground")


@pytest.fixture
def page(visitor, playground):
    with visitor(playground) as page:
        page.on("dialog", lambda dialog: dialog.accept())
        yield page


def review(page):
    return page.inner_text("#findings:not([aria-busy]):has(.review)")


def edit(page, text):
    page.fill("#text", text)
    return review(page)


def link_to(page, text, name="mine.kb"):
    code = urlsafe_b64encode(zlib.compress(text.encode())).rstrip(b"=")
    return f"{page.site}#{urlencode({'name': name, 'text': code})}"


def marked_lines(page):
    """By where the marks are drawn, beside the text as it is scrolled."""
    return page.evaluate("""() => {
        const text = document.getElementById("text"), style = getComputedStyle(text);
        const top = text.getBoundingClientRect().top + parseFloat(style.paddingTop) - text.scrollTop;
        return [...document.querySelectorAll("#marks > .is-error")]
            .map((mark) => 1 + Math.round((mark.getBoundingClientRect().top - top) / parseFloat(style.lineHeight)));
    }""")


def test_a_mistake_is_marked_at_its_line_and_an_edit_keeps_the_answers(page):
    page.goto(page.site)
    assert "Tests passed: 3 of 3" in review(page)
    frame = page.frames[1]
    frame.click(".primary")
    frame.check("[value=dark]")
    frame.click(".primary")
    frame.fill(".card [type=text]", "48")

    assert "Did you mean then?" in edit(page, MISTAKEN)
    assert "The last good rules are still running" in frame.inner_text("main")
    page.click("[data-line]")
    assert page.input_value("#text")[: page.evaluate("text.selectionStart")].endswith("than rain cf 0.8")
    page.wait_for_function("() => backdrop.style.translate === `0px ${-text.scrollTop}px`")
    assert marked_lines(page) == [LINE]
    assert not (results := Axe().run(page, options={"iframes": False})).violations_count, (
        results.generate_report()
    )

    assert "“two sources agree” failed" in edit(page, RAIN.replace("cf 0.8\n", "cf 0.5\n"))
    assert marked_lines(page) == []
    assert page.evaluate("document.activeElement.id") == "text"
    assert frame.input_value(".card [type=text]") == "48"
    frame.click(".primary")
    frame.check(".card [value=no]")
    frame.click(".primary")
    assert frame.inner_text(".result .figure") == "0.35"
    edit(page, RAIN)
    assert frame.inner_text(".result .figure") == "0.56"


def test_an_edit_outlives_a_reload_and_a_visit_to_another_file(page):
    page.goto(page.site)
    page.fill("#text", MISTAKEN)
    page.select_option("#menu", "weather.kb")
    page.reload()
    assert page.input_value("#menu") == "weather.kb"
    page.select_option("#menu", "rain.kb")
    assert page.input_value("#text") == MISTAKEN
    with page.expect_download() as started:
        page.click("#download")
    assert started.value.suggested_filename == "rain.kb"
    assert Path(started.value.path()).read_text("utf-8") == MISTAKEN
    (other := page.context.new_page()).goto(page.site)
    page.click("#reset")
    other.wait_for_function("(original) => text.value === original", arg=RAIN)
    page.reload()
    assert page.input_value("#text") == RAIN
    page.set_input_files("#file", {"name": "old.kb", "mimeType": "text/plain", "buffer": b"caf\xe9"})
    assert "old.kb is not UTF-8" in page.inner_text("#message:visible")
    page.set_input_files("#file", started.value.path())
    page.wait_for_function("(saved) => text.value === saved", arg=MISTAKEN)


def test_a_shared_link_opens_the_same_text_with_its_errors(page, browser):
    page.goto(page.site)
    page.fill("#text", text := f"{MISTAKEN}# é ≥ 🌧\n")
    page.click("#share")
    link = page.input_value("#link:visible")
    with browser.new_page() as friend:
        friend.set_default_timeout(120_000)
        friend.goto(page.site)
        friend.fill("#text", own := f"{RAIN}# mine\n")
        assert "It loads" in review(friend)
        friend.goto(link)
        friend.wait_for_selector("#findings .is-error")
        assert (friend.input_value("#text"), marked_lines(friend)) == (text, [LINE])
        assert "Will it rain?" not in friend.frames[1].inner_text("body")
        friend.fill("#text", mended := text.replace("than rain", "then rain"))
        friend.reload()
        assert friend.input_value("#text") == mended
        friend.goto(link[:-9])
        assert "cut short" in friend.inner_text("#message:visible")
        assert friend.input_value("#text") == ""
        friend.goto(page.site)
        assert friend.input_value("#text") == own


def test_every_example_passes_its_tests_and_any_language_loads(page):
    page.goto(page.site)
    for name in bundled():
        page.select_option("#menu", f"{name}.kb")
        assert "It loads. Tests passed" in review(page)
        assert not page.locator(".state.bad").count()
    edit(page, 'language de\nlet x = 1234.5\ngoal x\ntitle "Zahl"')
    page.frames[1].click(".primary")
    assert "234,5" in page.frames[1].inner_text(".result")


def test_markup_and_addresses_in_shared_rules_stay_text(page):
    elsewhere = page.host.address.replace("127.0.0.1", "localhost")
    words = f"<img src='{elsewhere}/a' onerror='top.ran=1'></script> {elsewhere}/b [c]({elsewhere}/c) ![d]({elsewhere}/d)"
    text = f"""title "{words}" "{words}"
        ask x: yes/no "{words}" help "{words}"
        infer y: yes/no say yes "{words}"
        rule r: if x then y because "{words}"
        goal y
        test "{words}" given x expect not y"""

    def check(frame):
        assert "<img src=" in frame.inner_text("body")
        assert not frame.locator("body img, body script, a[href*=localhost]").count()

    page.goto(link_to(page, text, "<b>../mine"))
    assert "Tests passed: 0 of 1" in review(page)
    check(page)
    check(frame := page.frames[1])
    frame.click(".primary")
    frame.check(".card [value=yes]")
    check(frame)
    frame.click(".primary")
    frame.wait_for_selector(".result")
    check(frame)
    with page.expect_download() as started:
        frame.click("[name=do][value=report]")
    assert 'href="http' not in Path(started.value.path()).read_text("utf-8")
    assert "in this site" in edit(page, f'include "{elsewhere}/e.kb"')
    assert page.evaluate("window.ran") is None
    # The policy, which is the second line of defence, holds in the worker too.
    [worker] = page.workers
    call = "(address) => fetch(address, {mode: 'no-cors'}).then(() => 'reached', () => 'refused')"
    assert worker.evaluate(call, f"{elsewhere}/f") == "refused"


def test_an_exercise_need_not_load_and_may_include_an_edited_file(visitor, publish, tmp_path):
    (tmp_path / "main.kb").write_text('include "part.kb"\ngoal x\n')
    (tmp_path / "part.kb").write_text("let x = 1 +\n")
    with visitor(publish("--playground", tmp_path / "main.kb", tmp_path / "part.kb")) as page:
        page.goto(page.site)
        assert "part.kb, line 1" in review(page)
        assert marked_lines(page) == []
        page.select_option("#menu", "part.kb")
        edit(page, "let x = 1 + 1\n")
        page.select_option("#menu", "main.kb")
        assert "It loads" in review(page)
