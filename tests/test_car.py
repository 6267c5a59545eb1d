"""The bundled car, read as a mechanic would: its stories as consultations, and random drivers."""

import random
import re
from pathlib import Path

import pytest

import abduce

SOURCE = (Path(__file__).parents[1] / "knowledgebases" / "car.kb").read_text(encoding="utf-8")
STORIES = re.findall(r'^test "([^"]+)"\s+given ([^"#]+?)\s+expect fault is (\S+)$', SOURCE, re.M)
NUMBERS = {
    "voltage": [9, 11.5, 12, 12.1, 12.2, 12.3, 12.4, 12.7],
    "battery-age": [1, 2, 3, 4, 6, 9],
    "gauge": [0, 4, 10, 12, 25, 50, 75, 100],
    "temperature": [-20, -6, 2, 8, 15, 25],
}
DRAINS = [[], [], ["lights-left-on"], ["weeks-parked"], ["only-short-trips"]]
BATTERY = {"flat-battery", "worn-battery", "alternator", "bad-connection"}
STARTER = {"starter-motor", "safety-switch", "ignition-switch", "steering-lock", "seized-engine"}
CRANK_AGAIN = {"empty-tank", "glow-plugs", "flooded-engine"}
FUEL_OR_SPARK = CRANK_AGAIN | {"wrong-fuel", "fuel-pump", "waxed-diesel", "ignition", "crank-sensor"}


@pytest.fixture(scope="module")
def car():
    return abduce.load("car")


def replies_in(given):
    replies = {}
    for claim in re.split(r"\s+and\s+", given):
        match claim.split():
            case [name]:
                replies[name] = "yes"
            case ["not", name]:
                replies[name] = "no"
            case [name, "is", "not", _]:
                replies[name] = "none"
            case [name, _, value]:
                replies[name] = value
    return replies


def consult(car, reply):
    consultation, said = car.consult(), {}
    while question := consultation.question:
        said[question.name] = reply(question)
        consultation.answer(said[question.name])
    return said, consultation.outcome["fault"].value


def random_driver(seed, ignorance=0.25):
    chance = random.Random(seed)

    def reply(question):
        if chance.random() < ignorance:
            return None
        if question.name == "fuel-drips":
            return chance.random() < 0.05
        if question.kind == "yes/no":
            return chance.random() < (0.75 if question.name in ("ready", "pump-hums") else 0.25)
        if question.name == "recent-use":
            return chance.choice(DRAINS)
        return chance.choice(NUMBERS.get(question.name, question.values))

    return reply


def ruled_out(said):
    """The faults that would be absurd or unsafe to name, whatever else was said."""
    sound, volts = said["sound"], said.get("voltage")
    jumped = said.get("jump-start") == "successful"
    objections = [
        (jumped, STARTER | FUEL_OR_SPARK | {"timing-belt", "immobiliser"}),
        (volts is not None and volts <= 12, STARTER),
        (volts is not None and volts >= 12.6, {"flat-battery", "alternator"}),
        (sound in ("silence", "one-click", "rapid-clicks", "slow-cranking"), FUEL_OR_SPARK | {"timing-belt"}),
        (
            sound in ("normal-cranking", "fast-cranking", "starts-then-stalls") and not jumped,
            BATTERY | STARTER,
        ),
        (said.get("fuel") == "diesel", {"ignition", "flooded-engine"}),
        (said.get("fuel") == "petrol", {"glow-plugs", "waxed-diesel", "no-adblue"}),
        ((said.get("gauge") or 0) >= 25, {"empty-tank"}),
        (said.get("last-stop") == "noisy" or said.get("just-refuelled"), CRANK_AGAIN),
        (sound == "fast-cranking" and said.get("last-stop") in (None, "sudden"), CRANK_AGAIN),
        (said.get("fuel-drips"), BATTERY | STARTER | FUEL_OR_SPARK),
    ]
    return {fault for applies, faults in objections if applies for fault in faults}


@pytest.mark.parametrize(("title", "given", "fault"), STORIES, ids=[story[0] for story in STORIES])
def test_a_story_told_in_a_consultation(car, title, given, fault):
    replies = replies_in(given)
    said, found = consult(car, lambda question: replies.get(question.name))
    assert (found, car.run(replies)["fault"].value) == (fault, fault)
    assert len(said) <= (20 if said["sound"] in (None, "unknown") else 15)


def test_every_fault_has_a_story(car):
    assert {fault for _, _, fault in STORIES} == set(re.findall(r"^    say (\S+)", SOURCE, re.M))


def test_random_drivers_get_a_sensible_diagnosis(car):
    consultations = [consult(car, random_driver(seed)) for seed in range(300)]
    assert [(said, fault) for said, fault in consultations if fault in ruled_out(said)] == []
    assert sum(fault is None for _, fault in consultations) <= 9


def test_a_leak_is_asked_about_before_any_jump_start_is_advised(car):
    consultations = [consult(car, random_driver(seed)) for seed in range(100)]
    advised = [said for said, fault in consultations if fault in BATTERY]
    assert len(advised) > 10
    assert all("fuel-drips" in said and not said["fuel-drips"] for said in advised)


def test_no_means_that_no_jump_start_was_tried(car):
    assert car.run({"jump-start": "no"}).answers == {"jump-start": "not-tried"}
