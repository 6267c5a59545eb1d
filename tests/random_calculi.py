"""Small random knowledge bases for the calculi that `random_kb` leaves out."""

import itertools
import random

SIGNS = "abcd"
ASKS = "".join(f"ask {each}: yes/no\n" for each in SIGNS)


def _premise(rng):
    first, second = rng.sample(SIGNS, 2)
    return rng.choice([first, first, f"not {first}", f"{first} and {second}", f"{first} or {second}"])


def _shares(rng, values):
    weights = [rng.randint(1, 9) for _ in values]
    return ", ".join(
        f"{value} {weight}/{sum(weights)}" for value, weight in zip(values, weights, strict=True)
    )


def odds(rng):
    rules = (
        f"rule: if {_premise(rng)} then h ls {rng.choice([0.2, 3, 20])} ln {rng.choice([1, 0.1, 2])}"
        for _ in SIGNS
    )
    return f"{ASKS}infer h: yes/no by odds prior {rng.choice([0.05, 0.4, 0.9])} goal h\n" + "\n".join(rules)


def dempster(rng):
    sets = ["x", "y", "z", "one of x, y", "one of y, z", "not x"]
    rules = (
        f"rule: if {_premise(rng)} then h is {rng.choice(sets)} cf {rng.choice([0.3, 0.6, 0.9])}"
        for _ in SIGNS
    )
    return f"{ASKS}infer h: one of x, y, z by dempster-shafer goal h\n" + "\n".join(rules)


def network(rng):
    lines, done = [ASKS, "infer h: one of x, y, z goal h, d", f"table h: {_shares(rng, 'xyz')}"], ["h"]
    for name in SIGNS:
        parents = rng.sample(done, rng.randint(1, min(2, len(done))))
        lines.append(f"table {name} given {', '.join(parents)}")
        for key in itertools.product(*("xyz" if each == "h" else ("yes", "no") for each in parents)):
            lines.append(f"    when {', '.join(key)}: yes {rng.choice([0.02, 0.3, 0.5, 0.8, 0.95])}")
        done.append(name)
    return "\n".join(lines)


def fuzzy(rng):
    terms = "term low = fall(2, 6) term mid = triangle(2, 5, 8) term high = rise(4, 8)"
    names = ["low", "mid", "high"]
    rules = (
        f"rule: if u is {rng.choice(names)} {rng.choice(['and', 'or'])} v is {rng.choice(names)} then h is {each}"
        for each in names
    )
    heads = f"ask u: number 0 to 10 {terms}\nask v: number 0 to 10 {terms}\n"
    return f"{heads}infer h: number 0 to 10 by centroid {terms}\ngoal h\n" + "\n".join(rules)


def markov(rng):
    rows = [f"start: {_shares(rng, 'xy')}"]
    rows += [f"from {each}: {_shares(rng, 'xy')}" for each in "xy"]
    rows += [f"in {each}: {_shares(rng, 'pq')}" for each in "xy"]
    return f"ask o: sequence of p, q\nmarkov m over o hidden x, y\n{' '.join(rows)}\nlet h = state(m) goal h"


MAKERS = (odds, dempster, network, fuzzy, markov)


def random_calculus(seed):
    return MAKERS[seed % len(MAKERS)](random.Random(seed))
