"""What a consultation keeps from one answer to the next changes no question, and spares the work."""

import random

import pytest

import abduce
from abduce.engine.asking import belief_bounds, condition_bounds, ledgers
from abduce.maths import siblings
from random_calculi import random_calculus
from random_interviews import random_answer, random_rules
from random_kbs import random_kb


def dialogue(text, seed, afresh=False, quick=False):
    """Each question, with all that could still matter. `afresh` keeps only the answers between questions."""
    kb, rng, steps = abduce.loads(text), random.Random(seed), []
    consultation = kb.consult(quick=quick)
    while question := consultation.question:
        steps.append((question.name, question.text, consultation.outcome.missing))
        answer = random_answer(rng, question)
        is_doubtful = answer and question.kind == "yes/no" and rng.random() < 0.4
        consultation.answer(f"{answer} 0.{rng.randint(1, 9)}" if is_doubtful else answer)
        consultation = kb.consult(consultation.answers, quick=quick) if afresh else consultation
    return steps, repr(dict(consultation.outcome))


def keep_from(fewest, patch):
    patch.setattr(belief_bounds, "FEWEST_PARTS", fewest)
    patch.setattr(condition_bounds, "FEWEST_PARTS", fewest)
    patch.setattr(siblings, "FEWEST_SIBLINGS", fewest)
    patch.setattr(ledgers, "FAN", 2)


def wide_rules(seed):
    """Many rules for one variable, and formulas of many parts."""
    made = random_kb(seed, questions=8, inferred=3)
    rng, values = made.rng, ["x", "y", "z"]

    def many(make, joint):
        return joint.join(f"({make()})" for _ in range(rng.randint(3, 7)))

    lines = [
        "infer cause: one of x, y, z  infer score: number by sum",
        f"let any-one = {many(made.condition, ' or ')}",
        f"let every-one = {many(lambda: f'{made.condition(0)} or {made.condition(0)}', ' and ')}",
        f"let how-many = count({many(made.condition, ', ')})",
        f"let added = score + how-many + {many(made.expression, ' + ')}",
        f"let top = added > {rng.randint(5, 40)} or cause is x or (any-one and every-one)",
    ]
    for _ in range(9):
        cf = rng.choice([1, -1, 0.3, 0.6, 0.8, -0.4])
        lines.append(f"{made.premise()} then cause is {rng.choice(values)} cf {cf}")
        lines.append(f"{made.premise()} then score = {rng.choice([made.expression(), '2', '-1.5'])}")
    made.declarations += lines
    made.goals = rng.sample(["top", "cause", "score", "any-one", "every-one", "how-many", "added"], 2)
    return made.text


def wide_network(seed):
    """Two causes, with signs of either or of both. Some signs have defaults, and some rule a cause out."""
    rng = random.Random(seed)
    lines = ["infer a: yes/no  ask b: yes/no  table a: yes 0.3  table b: yes 0.6"]
    rows = {"a": ["yes", "no"], "b": ["yes", "no"], "a, b": ["yes, yes", "yes, no", "no, yes", "no, no"]}
    for number in range(9):
        parents = rng.choice(list(rows))
        lines.append(f"ask s{number}: yes/no {'default yes' * (rng.random() < 0.15)}")
        lines.append(f"table s{number} given {parents}")
        lines += [f"when {row}: yes {max(0, rng.randint(-3, 97)) / 100}" for row in rows[parents]]
    lines.append(f"let chance = probability({rng.choice(['a and b', 'a or s0', 's1'])})")
    return "\n".join([*lines, f"goal {rng.choice(['a', 'a', 's2', 'chance'])}"])


MAKERS = {
    "rules": lambda seed: random_rules(seed, requires=False),
    "calculi": random_calculus,
    "wide": wide_rules,
    "network": wide_network,
}


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("kind", MAKERS)
def test_what_is_kept_changes_no_question(kind, seed, monkeypatch):
    text, quick = MAKERS[kind](seed), seed % 5 == 4
    keep_from(10**9, monkeypatch)
    expected = dialogue(text, seed, afresh=True, quick=quick)
    keep_from(1 + seed % 2, monkeypatch)
    assert dialogue(text, seed, quick=quick) == expected


@pytest.mark.parametrize("rule", ["score = 1.5", "ill cf 0.01"])
def test_a_step_does_not_go_through_all_the_rules(rule, monkeypatch):
    lines = [f"ask q{number}: yes/no  rule: if q{number} then {rule}" for number in range(300)]
    kb = abduce.loads("\n".join([*lines, "infer score: number by sum  infer ill: yes/no  goal score, ill"]))
    looks = []
    for name in "premise", "prospect":
        look = getattr(condition_bounds.ConditionBounds, name)
        monkeypatch.setattr(
            condition_bounds.ConditionBounds, name, lambda *given, look=look: looks.append(1) or look(*given)
        )
    consultation = kb.consult()
    while consultation.question:
        consultation.answer(True)
    assert len(consultation.outcome.asked) == 300
    assert len(looks) < 30 * 300
