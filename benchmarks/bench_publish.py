"""A published site

Headless Chromium visits it on a plain static server, over loopback, so the times leave out the network.
They are by the clock, and each is the best of three visits. A cold visit has an empty profile, and a warm
one comes after it. A step runs from the press of a button until the next page is in the document.
It needs Playwright, and `chromium` on PATH. The runtime is taken from ABDUCE_RUNTIME, or else fetched.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

from playwright.sync_api import Browser, Page, sync_playwright

from harness import Row, abduce_command, agree, has_program

VISITS = 3
# Gives the first choice of a list, and "I don't know" to anything else.
_STEP = """() => new Promise((resolve) => {
    const choice = document.querySelector(".card .choices:not(.levels) input");
    choice?.click();
    const button = document.querySelector(choice ? ".primary" : "button[value=unknown]");
    const start = performance.now();
    const done = () => resolve((performance.now() - start) / 1000);
    new MutationObserver(done).observe(document.documentElement, {childList: true});
    button.click();
})"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def published(*arguments: str) -> Iterator[tuple[str, str]]:
    """Its address, and its size in words."""
    runtime = ["--runtime", folder] if (folder := os.environ.get("ABDUCE_RUNTIME")) else []
    with TemporaryDirectory() as site:
        abduce_command("publish", *arguments, "-o", site, *runtime)
        sizes = {each.name: each.stat().st_size / 1e6 for each in Path(site).rglob("*") if each.is_file()}
        words = f"{sum(sizes.values()):.1f} MB"
        if "--playground" in arguments:
            fetched = sum(size for name, size in sizes.items() if not name.startswith("language-"))
            words = f"{fetched:.1f} MB fetched, of {words}"
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=site)) as server:
            Thread(target=server.serve_forever).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/", words
            finally:
                server.shutdown()


def seconds_until(page: Page, selector: str) -> float:
    """Since the navigation began."""
    test = "(selector) => document.querySelector(selector) && performance.now()"
    return float(page.wait_for_function(test, arg=selector, polling=20).json_value()) / 1000


def starts(page: Page, address: str, ready: str) -> tuple[float, float]:
    """Cold, on a page that is loading, and then warm."""
    cold = seconds_until(page, ready)
    page.wait_for_function("() => navigator.serviceWorker.controller")
    page.goto("about:blank")
    page.goto(address)
    return cold, seconds_until(page, ready)


def visit(browser: Browser, address: str) -> list[float]:
    with browser.new_page() as page:
        page.goto(address)
        page.click(".primary")
        times = [seconds_until(page, "[name=case]"), *starts(page, address, "[data-ready]")]
        # As a person would, who reads the page.
        time.sleep(3)
        page.click(".primary")
        page.wait_for_selector("[name=case]", state="attached")
        while not page.locator(".result").count():
            times.append(page.evaluate(_STEP))
            agree(len(times) < 100, f"{address} does not come to its results")
        return times


def advisor_rows(browser: Browser, name: str) -> Iterator[Row]:
    with published(name) as (address, size):
        visits = [visit(browser, f"{address}{name}/") for _ in range(VISITS)]
    first, cold, warm, *steps, results = map(min, zip(*visits, strict=True))
    yield Row(f"`{name}`: the first question, cold", first)
    yield Row(f"`{name}`: Python has started, cold", cold, note=size)
    yield Row(f"`{name}`: Python has started, warm", warm)
    yield Row(f"`{name}`: a step", median(steps), note=f"slowest of {len(steps)}: {max(steps) * 1000:.0f} ms")
    yield Row(f"`{name}`: the results page", results)


def playground_rows(browser: Browser) -> Iterator[Row]:
    visits = []
    with published("--playground") as (address, size):
        for _ in range(VISITS):
            with browser.new_page() as page:
                page.goto(address)
                visits.append(starts(page, address, ".review"))
    cold, warm = map(min, zip(*visits, strict=True))
    yield Row("the playground: a file is checked, cold", cold, note=size)
    yield Row("the playground: a file is checked, warm", warm)


def rows() -> Iterator[Row]:
    if not has_program("chromium"):
        return
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # Only the second needs NumPy.
        for name in ("car", "car-network"):
            yield from advisor_rows(browser, name)
        yield from playground_rows(browser)
