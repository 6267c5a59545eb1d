"""Cases that a release saved give the results that it gave.

Each folder is named for a release's commit. It has that release's bundled knowledge bases, cases written by its
`save`, and its outcomes for them. Those files are never edited: the changelog's upgrade steps are applied here.
"""

import json
import re
from functools import cache
from pathlib import Path

import pytest

import abduce

CASES = sorted(Path(__file__).parent.glob("*/*/case-*.json"))
# Questions that the release left open, though they could change nothing: the date of this flight is unknown.
NEEDLESS = {"88f77c7/flight-fr/case-6.json": {"told", "distance", "to-europe"}}


def upgraded(text, release):
    """From 0.1.0, `unless C` becomes `assuming not (C)`. Each such clause has a line to itself."""
    if release != "1df46cb":
        return text
    return re.sub(r"^( +)unless (.*)$", r"\1assuming not (\2)", text, flags=re.MULTILINE)


@cache
def knowledge_base(folder):
    return abduce.loads(upgraded((folder / f"{folder.name}.kb").read_text("utf-8"), folder.parent.name))


def nearly(data):
    if isinstance(data, dict):
        return {key: nearly(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(nearly, data))
    return pytest.approx(data, rel=1e-9, abs=1e-12) if isinstance(data, float) else data


@pytest.mark.parametrize("case", CASES, ids=lambda case: "/".join(case.parts[-3:]))
def test_a_saved_case_gives_the_same_results(case):
    then = json.loads((case.parent / "outcomes.json").read_text("utf-8"))[case.name]
    now = knowledge_base(case.parent).run(json.loads(case.read_text("utf-8"))).to_dict()
    assert now["results"] == nearly(then["results"])
    needless = NEEDLESS.get("/".join(case.parts[-3:]), ())
    assert now["missing"] == [name for name in then["missing"] if name not in needless]


@pytest.mark.parametrize("case", CASES, ids=lambda case: "/".join(case.parts[-3:]))
def test_a_saved_case_opens_whole_in_a_consultation(case):
    then = json.loads((case.parent / "outcomes.json").read_text("utf-8"))[case.name]
    consultation = knowledge_base(case.parent).consult()
    assert consultation.resume(json.loads(case.read_text("utf-8"))) == []
    assert consultation.done().to_dict()["results"] == nearly(then["results"])
