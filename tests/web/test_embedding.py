"""An advisor in someone's own site: themes, frames and other origins."""

import re
import shutil
from pathlib import Path
from urllib.parse import urljoin

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from starlette.testclient import TestClient

from abduce import AbduceError
from abduce.web import app

MANUAL = (Path(__file__).parents[2] / "docs" / "publishing.md").read_text("utf-8")
FRIEND = "https://www.example.org"


@pytest.fixture
def own_theme(theme, tmp_path):
    return Path(shutil.copytree(theme, tmp_path / "theme"))


@pytest.mark.parametrize("path", ["/", "/rain/", "/rain/no/such/page"])
def test_a_theme_is_on_every_page_and_its_files_are_reached_from_any_depth(theme, path):
    client = TestClient(app("rain", "car", theme=theme))
    html = client.get(path).text
    assert "Plumtree Council, {{ not a template }}" in html
    assert "masthead" not in html
    ours, theirs, crest = re.findall(r'(?:stylesheet" href|img src)="([^"]*)"', html)
    assert "abduce.css" in ours
    assert "Georgia" in client.get(urljoin(path, theirs)).text
    assert client.get(urljoin(path, crest)).headers["content-type"] == "image/svg+xml"
    assert 'href="https://www.example.org/"' in html


def test_only_styles_images_and_fonts_are_given_out(own_theme):
    others = ["notes.txt", "run.js", ".hidden.css", "header.html"]
    for name in [*others, "font.WOFF2"]:
        (own_theme / name).write_text("")
    client = TestClient(app("rain", theme=own_theme))
    folder = re.search(r"/theme-\w+/", client.get("/rain/").text)[0]
    assert [client.get(folder + name).status_code for name in others] == [404] * 4
    assert client.get(f"{folder}font.WOFF2").headers["content-type"] == "font/woff2"
    # The empty header.html has removed ours.
    assert "<header" not in client.get("/rain/").text


def test_a_theme_that_cannot_be_right_is_refused(own_theme, tmp_path):
    with pytest.raises(AbduceError, match="a theme is a folder"):
        app("rain", theme=own_theme / "theme.css")
    with pytest.raises(AbduceError, match=r"has no theme\.css"):
        app("rain", theme=own_theme / "images")
    (tmp_path / "private").write_text("secret")
    (own_theme / "logo.png").symlink_to(tmp_path / "private")
    with pytest.raises(AbduceError, match=r"logo\.png is a link that leads out"):
        app("rain", theme=own_theme)


def test_the_manual_lists_every_variable(client):
    variables = re.findall(r"(--[\w-]+):", client.get("/abduce.css").text.partition("}")[0])
    assert "--font" in variables
    assert [name for name in variables if f"`{name}`" not in MANUAL] == []


def test_only_one_of_several_advisors_links_to_the_list():
    assert "to-list" not in TestClient(app("rain")).get("/rain/").text
    client = TestClient(app("rain", "flight"))
    assert "to-list" not in client.get("/").text
    assert 'href=".././">Toutes les consultations<' in client.post("/flight.fr/").text


@pytest.mark.parametrize("origin", ["*", "null", "example.org", f"{FRIEND}/page", f"{FRIEND}; img-src *"])
def test_what_is_not_an_origin_is_refused(cli, origin):
    done = cli("serve", "rain", "--allow-origin", origin)
    assert done.status == 2
    assert "is not an origin" in done.err


@pytest.mark.parametrize(("allowed", "status"), [((), 403), ("HTTPS://www.Example.org:443/", 200)])
def test_another_site_reaches_no_source_unless_it_is_allowed(allowed, status):
    calls = []
    client = TestClient(app("rain", sources={"wind": calls.append}, allow_origin=allowed))
    headers = {"origin": FRIEND, "sec-fetch-site": "cross-site"}
    reply = client.post("/rain/api/run", json={"answers": {"sky": "dark"}}, headers=headers)
    assert (reply.status_code, bool(calls)) == (status, bool(allowed))
    assert reply.headers.get("access-control-allow-origin") == (FRIEND if allowed else None)
    framers = reply.headers["content-security-policy"].partition("frame-ancestors ")[2]
    assert framers == (f"'self' {FRIEND}" if allowed else "'self'")


def test_the_manuals_frame_works_in_the_allowed_site_and_not_in_a_third(
    browser, serving, hosting, theme, tmp_path
):
    call = """(url) => fetch(url, {method: "POST", headers: {"content-type": "application/json"}, body: '{"answers": {}}'})
        .then((reply) => reply.json()).then((step) => step.question.name, () => "refused")"""
    with (
        hosting(tmp_path) as friend,
        hosting(tmp_path) as third,
        serving("rain", "car", "--theme", theme, "--allow-origin", friend.address) as server,
        browser.new_page() as page,
    ):
        snippet = re.search(r"```html\n(.*?)```", MANUAL, re.DOTALL)[1]
        (tmp_path / "index.html").write_text(re.sub('https://[^"]*', f"{server.address}rain/", snippet))
        page.goto(friend.address)
        frame, heights = page.frames[1], []
        for choice in ("Start now", "Back"):
            with frame.expect_navigation():
                frame.get_by_text(choice).click()
            heights.append(frame.evaluate("Math.ceil(document.body.getBoundingClientRect().height)"))
            expect(page.locator("iframe")).to_have_css("height", f"{heights[-1]}px")
        assert heights[-1] < heights[0]
        page.evaluate("document.body.style.paddingBottom = '200vh'; scrollTo(0, 100)")
        frame.get_by_text("Start now").click()
        page.wait_for_function("scrollY < 10")
        expect(frame.locator(".primary")).to_have_css("background-color", "rgb(107, 42, 122)")
        assert frame.evaluate("document.images[0].naturalWidth") == 32
        assert page.evaluate(call, f"{server.address}rain/api/next") == "sky"
        page.goto(third.address)
        assert not page.frames[1].get_by_text("Start now").count()
        assert page.evaluate(call, f"{server.address}rain/api/next") == "refused"
        page.goto(f"{server.address}rain/")
        assert not (results := Axe().run(page)).violations_count, results.generate_report()
