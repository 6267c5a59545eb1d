"""The bundled NEWS2 against chart 1 of the Royal College of Physicians (2017), at the edges of each band."""

import pytest

import abduce

NORMAL = {
    "respiration": 16,
    "spo2": 98,
    "scale-2": False,
    "on-oxygen": False,
    "systolic": 120,
    "pulse": 70,
    "consciousness": "alert",
    "temperature": 37,
}
SCALE_2 = {83: 3, 84: 2, 85: 2, 86: 1, 87: 1, 88: 0, 92: 0}
CHART = [
    ("respiration", {}, {8: 3, 9: 1, 11: 1, 12: 0, 20: 0, 21: 2, 24: 2, 25: 3}),
    ("spo2", {}, {83: 3, 84: 3, 91: 3, 92: 2, 93: 2, 94: 1, 95: 1, 96: 0}),
    ("spo2", {"scale-2": True}, SCALE_2 | {93: 0, 100: 0}),
    ("spo2", {"scale-2": True, "on-oxygen": True}, SCALE_2 | {93: 1, 94: 1, 95: 2, 96: 2, 97: 3}),
    ("systolic", {}, {90: 3, 91: 2, 100: 2, 101: 1, 110: 1, 111: 0, 219: 0, 220: 3}),
    ("pulse", {}, {40: 3, 41: 1, 50: 1, 51: 0, 90: 0, 91: 1, 110: 1, 111: 2, 130: 2, 131: 3}),
    ("consciousness", {}, {"alert": 0, "confused": 3, "voice": 3, "pain": 3, "unresponsive": 3}),
    ("temperature", {}, {35: 3, 35.1: 1, 36: 1, 36.1: 0, 38: 0, 38.1: 1, 39: 1, 39.1: 2}),
]


@pytest.fixture(scope="module")
def news2():
    return abduce.load("news2")


@pytest.mark.parametrize(("parameter", "others", "edges"), CHART)
def test_band_edges(news2, parameter, others, edges):
    for reading, points in edges.items():
        outcome = news2.run(NORMAL | others | {parameter: reading})
        assert outcome["score"].value == points + 2 * ("on-oxygen" in others), reading
        assert outcome["urgent"].value is (points == 3), reading


@pytest.mark.parametrize("parameter", [name for name in NORMAL if name != "scale-2"])
def test_a_missing_reading_adds_what_it_could_score(news2, parameter):
    outcome = news2.run(NORMAL | {parameter: None})
    assert outcome["score"].range == (0, 2 if parameter == "on-oxygen" else 3)
