"""Knowledge bases whose questions depend on each other in every way, and people who answer at random."""

import datetime
import random

import pytest

import abduce
from abduce.api.files import bundled
from random_kbs import random_kb

HOUSE = """
context room
context window in room
ask heated of room: yes/no
ask open of window: yes/no
infer draughty of room: yes/no "Is it draughty?"
rule: if heated and some window (open) then draughty cf 0.9
let rooms = count room (draughty)
"""
NETWORK = """
ask burglary: yes/no
ask alarm: yes/no
ask call: yes/no
table burglary: yes 0.1
table alarm given burglary
    when yes: yes 0.9
    when no: yes 0.05
table call given alarm
    when yes: yes 0.8
    when no: yes 0.1
"""


def random_advisor(seed):
    return abduce.loads(random_rules(seed), f"random-{seed}.kb")


def random_rules(seed, requires=True):
    kb = random_kb(seed, questions=6, asks_last=True)
    rng = kb.rng
    if rng.random() < 0.5:
        kb.declarations += [HOUSE, f"let house = {kb.condition(0)} and rooms > 0"]
        kb.goals.insert(rng.randrange(2), rng.choice(["house", "rooms", "draughty"]))
        kb.declarations += ['require count room >= 1 "No rooms."'] * (rng.random() < 0.3)
    if rng.random() < 0.3:
        kb.declarations += [NETWORK, f"let risk = {kb.condition(0)} or probability(burglary) > 0.3"]
        kb.goals.insert(rng.randrange(2), rng.choice(["burglary", "risk"]))
    for _ in range(rng.randrange(3)):
        kb.declarations.append(f'require {kb.condition(0)} or {kb.condition(0)} "Those do not go together."')
    kb.goals = list(dict.fromkeys(kb.goals))
    kb.declarations = [each for each in kb.declarations if requires or not each.startswith("require")]
    return kb.text


def advisors(random_ones):
    quick = random_ones // 3
    others = (pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(quick, random_ones))
    return [*bundled(), *range(quick), *others]


def advisor(name):
    return random_advisor(name) if isinstance(name, int) else abduce.load(name)


def random_answer(rng: random.Random, question):
    """Always one that a page's controls can give too."""
    if rng.random() < 0.15 and not question.required:
        return None
    if question.kind in ("yes/no", "one of"):
        return rng.choice(question.values)
    if question.kind == "any of":
        return rng.sample(question.values, rng.randint(0, min(2, len(question.values))))
    if question.kind == "sequence of":
        return ", ".join(rng.choices(question.values, k=3))
    if question.kind == "text":
        return rng.choice(["Ann", "Bob"])
    if question.kind == "date":
        return datetime.date.today() - datetime.timedelta(rng.randint(0, 40))
    if question.variable.role == "context":
        return max(rng.randint(0, 2), round(question.low or 0))
    low = 0 if question.low is None else question.low
    return rng.randint(round(low), round(low + 20 if question.high is None else question.high))


def fresh_answers(kb, volunteered, replies, quick=False):
    """A consultation from the start, which skips what has no reply. None if a `require` will not let it."""
    fresh, skipped = kb.consult(volunteered, quick=quick), set()
    while question := fresh.question:
        try:
            fresh.answer(replies.get(question.name))
        except abduce.AnswerError:
            # To a `require`, a question that is skipped is still open, and one answered unknown is not.
            if skipped or question.name not in replies:
                return None
            replies = {name: each for name, each in replies.items() if name != question.name}
        else:
            skipped |= {question.name} - replies.keys()
    return {name: answer for name, answer in fresh.answers.items() if name not in skipped}


def results_of(outcome):
    return outcome.to_dict()["results"]
