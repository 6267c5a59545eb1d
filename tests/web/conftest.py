import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from starlette.testclient import TestClient

import abduce.web
from abduce.web.rendering import VERSION


@pytest.fixture(scope="session")
def picnic():
    """It has choices and numbers. `parcel.kb`, beside it, has dates, text, money and guidance."""
    return Path(__file__).parent / "picnic.kb"


@pytest.fixture(scope="session")
def application(picnic):
    return abduce.web.app(picnic, picnic.with_name("parcel.kb"), "rain", "infection", "weather")


@pytest.fixture
def client(application):
    return TestClient(application)


class Page:
    """A page as a browser without scripts has it."""

    def __init__(self, client, path, reply):
        self.client, self.path, self.reply, self.html = client, path, reply, reply.text
        self.hidden = {
            name: unescape(value)
            for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.html)
        }
        self.text = " ".join(unescape(re.sub(r"<[^>]*>", " ", self.html)).split())
        self.question = self.hidden.get("question")

    @property
    def answers(self):
        return {name: each for name, each in json.loads(self.hidden["case"]).items() if name != "$case"}

    def send(self, **fields):
        """The question's form."""
        return Page(self.client, self.path, self.client.post(self.path, data=self.hidden | fields))

    def press(self, name, value):
        """A button outside it."""
        carried = {"case": self.hidden["case"]}
        return Page(self.client, self.path, self.client.post(self.path, data=carried | {name: value}))


@pytest.fixture
def visit(client):
    def start(name, case=None, client=client, **request):
        request = request or {"data": {"case": json.dumps(case or {})}}
        return Page(client, f"/{name}/", client.post(f"/{name}/", **request))

    return start


@pytest.fixture(scope="session")
def serving():
    """Runs `abduce serve`, and gives the process, with the `address` that it prints."""

    @contextmanager
    def serve(*arguments):
        command = [sys.executable, "-m", "abduce", "serve", "--port", "0", *map(str, arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
            try:
                first_line = server.stdout.readline()
                assert first_line.startswith("Serving at http://127.0.0.1:"), first_line
                server.address = first_line.split()[2]
                yield server
            finally:
                server.terminate()

    return serve


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def hosting():
    """Serves a folder as a plain static host does, and gives the server, with its `address` and `requests`."""

    @contextmanager
    def host(folder):
        class Handler(SimpleHTTPRequestHandler):
            def log_request(self, *_):
                server.requests.append(self.requestline)

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
            server.address, server.requests = f"http://127.0.0.1:{server.server_port}", []
            Thread(target=server.serve_forever, args=[0.02]).start()
            try:
                yield server
            finally:
                server.shutdown()

    return host


@pytest.fixture(scope="session")
def theme():
    return Path(__file__).parent / "theme"


@pytest.fixture(scope="session")
def publish(tmp_path_factory):
    """Runs `abduce publish`, into a folder below the one that it gives, since a site is seldom at a host's root."""
    if not (runtime := os.environ.get("ABDUCE_RUNTIME")):
        pytest.skip("ABDUCE_RUNTIME does not name a folder from `python -m abduce.publishing.runtime DIR`")

    def run(*arguments, root=None):
        root = root or tmp_path_factory.mktemp("host")
        command = ["publish", *arguments, "-o", root / "our" / "site", "--runtime", runtime]
        done = subprocess.run([sys.executable, "-m", "abduce", *command], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return root

    return run


@pytest.fixture
def visitor(browser, hosting):
    """Hosts what `publish` gave, and gives a page with the `site`'s address and its `host`.

    The page must ask for nothing but the site's own files, so that no request can carry an answer.
    """

    @contextmanager
    def visit(root, **options):
        def files():
            return {each.relative_to(root).as_posix() for each in root.rglob("*")}

        earlier, requests, errors = files(), [], []
        with hosting(root) as host, browser.new_context(**options) as context:
            # Python takes seconds to start, and more on a busy machine.
            context.set_default_timeout(120_000)
            context.on("request", lambda request: requests.append(f"{request.method} {request.url}"))
            context.on("weberror", lambda error: errors.append(error.error))
            page = context.new_page()
            page.host, page.site = host, f"{host.address}/our/site/"
            yield page
        asked = [each.replace(host.address, "") for each in requests if not each.startswith("GET blob:")]
        asked += [each.rpartition(" ")[0] for each in host.requests]
        paths = {each.removeprefix("GET /").removesuffix(f"?{VERSION}").rstrip("/") for each in asked}
        assert paths - earlier - files() <= {"favicon.ico"}
        assert not errors

    return visit
