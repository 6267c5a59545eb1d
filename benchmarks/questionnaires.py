"""Generated knowledge bases that ask all of their questions, each with the answers to give."""

import random
from collections.abc import Callable
from typing import NamedTuple

# Every form that the manual shows for a yes/no question.
YES_NO: list[object] = [True, False, "yes", "no", "probably", "yes 0.8", (True, 0.9), (False, 0.6), 0.7, None]
_CAUSES = ("a", "b", "c", "d", "e")


class Questionnaire(NamedTuple):
    lines: list[str]
    answers: dict[str, object]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def _yes_no(size: int, rng: random.Random) -> Questionnaire:
    names = [f"q{number}" for number in range(size)]
    return Questionnaire(
        [f"ask {name}: yes/no" for name in names], {name: rng.choice(YES_NO) for name in names}
    )


def certainty(size: int, rng: random.Random) -> Questionnaire:
    """Each sign is evidence for or against one of five causes."""
    made = _yes_no(size, rng)
    made.lines.append(f"infer cause: one of {', '.join(_CAUSES)}\ngoal cause")
    for name in made.answers:
        cf = rng.choice([-1, 1, 1]) * rng.randint(1, 20) / 100
        made.lines.append(
            f"rule: if {rng.choice(['', 'not '])}{name} then cause is {rng.choice(_CAUSES)} cf {cf}"
        )
    return made


def score(size: int, rng: random.Random) -> Questionnaire:
    made = _yes_no(size, rng)
    made.lines.append("infer score: number by sum\ngoal score")
    made.lines.extend(f"rule: if {name} then score = {rng.randint(1, 40) / 10}" for name in made.answers)
    return made


def instances(size: int, rng: random.Random) -> Questionnaire:
    """Three questions about each item, a sum over the items, and a count."""
    items = size // 3
    text = f"""
        context item 1 to {items}
        ask price of item: number 0 to 1000
        ask quantity of item: whole number 1 to 50
        ask fragile of item: yes/no
        let total = sum item (price * quantity)
        let breakables = count item (fragile)
        goal total, breakables
    """
    answers: dict[str, object] = {"item": items}
    for at in range(1, items + 1):
        answers[f"item[{at}].price"] = rng.choice([float, str])(rng.randint(1, 9999) / 100)
        answers[f"item[{at}].quantity"] = rng.randint(1, 50)
        answers[f"item[{at}].fragile"] = rng.choice(YES_NO)
    return Questionnaire([text], answers)


def network(size: int, rng: random.Random) -> Questionnaire:
    """Naive Bayes. Each next question is the most informative of all that are left."""
    made = _yes_no(size, rng)
    made.lines.append("infer ill: yes/no\ngoal ill\ntable ill: yes 0.3")
    for name in made.answers:
        well, ill = (rng.randint(400, 600) / 1000 for _ in range(2))
        made.lines.append(f"table {name} given ill when yes: yes {ill} when no: yes {well}")
    return made


KINDS: dict[str, Callable[[int, random.Random], Questionnaire]] = {
    "certainty rules": certainty,
    "a sum": score,
    "instances": instances,
    "a network": network,
}
