"""The command as a process, with its output redirected."""

import os
import subprocess
import sys

import pytest


def abduce(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": b""} | options
    return subprocess.run([sys.executable, "-m", "abduce", *map(str, arguments)], check=False, **options)


def test_redirected_text_is_utf8_whatever_the_code_page(tmp_path):
    path, windows = tmp_path / "a.kb", os.environ | {"PYTHONIOENCODING": "cp1252"}
    path.write_text("ask ısı: one of düşük, yüksek goal ısı", encoding="utf-8")
    assert "düşük" in abduce("run", path, "ısı=düşük", env=windows).stdout.decode()
    assert "düşük" in abduce("run", path, "ısı=orta", env=windows).stderr.decode()
    assert "Isı: düşük\n".encode() in abduce("consult", path, input="düşük\n".encode(), env=windows).stdout


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("arguments", [["run", "rain"], ["graph", "infection"], ["--help"]])
def test_a_full_disk_gets_a_message(arguments):
    with open("/dev/full", "wb") as full:
        done = abduce(*arguments, stdout=full)
    assert (done.returncode, done.stderr) == (2, b"cannot write the output: No space left on device\n")
