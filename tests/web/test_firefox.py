"""Browsers differ in what they restore, so Back is tried in Firefox too."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def firefox(profile, has_scripts):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("this needs `firefox-esr` or `firefox` on PATH")
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    preferences = {
        "marionette.port": port,
        "javascript.enabled": str(has_scripts).lower(),
        # Without the pages that it keeps alive, it has to restore the controls itself.
        "browser.sessionhistory.max_total_viewers": 0,
        # It then reaches nothing but this machine.
        "network.dns.disabled": "true",
        "network.proxy.type": 0,
    }
    (profile / "user.js").write_text(
        "".join(f'user_pref("{key}", {each});\n' for key, each in preferences.items())
    )
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            driver = Marionette("127.0.0.1", port)
            driver.start_session(timeout=120)
            driver.timeout.implicit = 30
            yield driver
            driver.delete_session()
        finally:
            process.terminate()


@pytest.mark.parametrize("has_scripts", [True, False])
def test_back_shows_each_control_as_it_was_left(serving, tmp_path, has_scripts):
    with serving("rain") as server, firefox(tmp_path, has_scripts) as driver:

        def find(selector):
            return driver.find_element("css selector", selector)

        driver.navigate(f"{server.address}rain/")
        find(".primary").click()
        find("[value=dark]").click()
        find(".primary").click()
        find("#answer").send_keys("48")
        find(".primary").click()
        find("[name=question][value=forecast-rain]")
        driver.go_back()
        assert find("#answer").get_property("value") == "48"
        driver.go_back()
        assert find("[value=dark]").is_selected()
        find(".primary").click()
        find("[name=question][value=wind]")
        assert find(".given").text == "Dark"
