"""What the flight advisor's own tests cannot say: which answers it refuses, and which questions it puts."""

import json
from pathlib import Path

import pytest

import abduce

COVERED = {"today": "2026-08-01", "departure": "2026-07-20", "from-europe": True, "public-ticket": True}
SAVED = sorted((Path(__file__).parent / "released" / "88f77c7").glob("flight*/case-*.json"))


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ({"departure": "2026-08-02", "problem": "delayed", "delay": 5}, "yet to leave|pas encore parti"),
        ({"problem": "delayed", "delay": -4}, "negative|négatif"),
        ({"departure": "2026-09-01", "problem": "cancelled", "told": "2026-08-02"}, "future|futur"),
        ({"problem": "cancelled", "new-departure": -1}, "no earlier|pas plus tôt"),
    ],
)
def test_what_cannot_have_happened_is_refused(language, answers, words):
    with pytest.raises(abduce.AbduceError, match=words):
        abduce.load("flight", language).run(COVERED | answers)


@pytest.mark.parametrize("day", range(5, 15))
def test_the_time_of_day_is_asked_only_where_it_decides(day):
    answers = {"problem": "cancelled", "told": f"2026-07-{day:02}"}
    missing = abduce.load("flight").run(COVERED | answers).missing
    assert ("told-later" in missing) == (20 - day in (7, 14))


@pytest.mark.parametrize("case", SAVED, ids=lambda case: "/".join(case.parts[-2:]))
def test_a_case_saved_with_an_earlier_version_opens_whole(case):
    then = json.loads((case.parent / "outcomes.json").read_text("utf-8"))[case.name]["results"]
    consultation = abduce.load("flight", "fr" if case.parent.name == "flight-fr" else None).consult()
    assert consultation.resume(json.loads(case.read_text("utf-8")) | {"today": "2027-01-01"}) == []
    now = consultation.done().to_dict()["results"]
    assert [each["value"] for each in now.values()] == [each["value"] for each in then.values()]
