"""The numbers that `how` prints multiply out to the result."""

import random
import re

import pytest
from pytest import approx

import abduce

NUMBER = r"\d[\d.]*(?:e[-+]\d+)?"
SUM = re.compile(rf"(?:^|: )((?:{NUMBER}|max|[ ,()×+−/])+) = ({NUMBER})$")


def sums_in(explanation):
    """The result of each line of arithmetic, once it has been checked."""
    results = []
    for line in explanation.lines():
        if line.step.kind == "arithmetic" and "MYCIN" not in line.text and (found := SUM.search(line.text)):
            value = eval(found[1].replace("×", "*").replace("−", "-"))
            assert value == approx(float(found[2]), rel=2e-4, abs=0 if len(found[2]) > 6 else 1e-4), line.text
            results.append(value)
        elif looked_up := re.fullmatch(rf"\w=\w+: ({NUMBER})", line.text):
            results.append(float(looked_up[1]))
    return results


def random_network(chance):
    text = "".join(f"ask {name}: yes/no\n" for name in "abcde")
    for at, name in enumerate("abcde"):
        parents = chance.sample("abcde"[:at], min(at, chance.choice([1, 1, 2])))
        shares = [chance.randint(1, 99) / 100 for _ in range(4)]
        if not parents:
            text += f"table {name}: yes {shares[0]}\n"
        elif chance.random() < 0.3:
            causes = ", ".join(map("{} {}".format, parents, shares))
            text += f"table {name} caused by {causes} leak {shares[3]}\n"
        else:
            keys = ["yes", "no"] if len(parents) == 1 else ["yes, yes", "yes, no", "no, yes", "no, no"]
            text += f"table {name} given {', '.join(parents)} {' '.join(map('when {}: yes {}'.format, keys, shares))}\n"
    return text


@pytest.mark.parametrize("seed", range(100))
def test_a_network(seed):
    chance = random.Random(seed)
    x, y, *others = chance.sample("abcde", 5)
    events = [f"{x} and not {y}", f"{x} or {y}", f"{x} given not {y}"]
    goal = x if seed % 4 == 3 else "p"
    kb = abduce.loads(f"{random_network(chance)} let p = probability({events[seed % 4 % 3]}) goal {goal}")
    answers = {name: chance.choice([True, False, 0.5]) for name in others[: chance.randint(goal == x, 2)]}
    outcome = kb.run(answers)
    expected = outcome[x].beliefs["yes"] if goal == x else outcome["p"].value
    # With nothing to divide by, the last line of a posterior is for no.
    assert approx(expected, rel=1e-4) in sums_in(outcome.how())[-2:]


@pytest.mark.parametrize("seed", range(20))
def test_a_hidden_markov_model(seed):
    chance = random.Random(seed)
    shares = [chance.randint(1, 99) / 100 for _ in range(5)]
    kb = abduce.loads(
        """ask seen: sequence of u, v
        markov m over seen hidden x, y  start: x {} from x: x {} from y: x {} in x: u {} in y: u {}
        let whole = likelihood(m)  let best = path(m)  let then = state(m, {})  goal whole
        """.format(*shares, seed % 5 - 2)
    )
    outcome = kb.run({"seen": chance.choices("uv", k=chance.randint(3, 6))})
    assert sums_in(outcome.how())[-1] == approx(outcome["whole"].value, rel=1e-4)
    assert sums_in(outcome.how("then"))[-1] == approx(outcome["then"].beliefs["y"], rel=1e-4)
    (step,) = (each for each in outcome.how("best").to_list() if "path_log_probability" in each)
    assert max(sums_in(outcome.how("best"))[-2:]) == approx(
        2.718281828 ** step["path_log_probability"], rel=1e-4
    )


def test_rival_hypotheses_are_each_multiplied_and_then_divided_by_their_sum():
    kb = abduce.loads("""
        infer h: one of cold, allergy, light  ask sneezes: yes/no  ask coughs: yes/no  goal h
        table h: cold 0.6, allergy 0.3
        table sneezes given h when allergy: yes 0.8 otherwise: yes 0.3
        table coughs given h when cold: yes 0.6 when allergy: yes 0.9 when light: yes 0""")
    outcome = kb.run({"sneezes": True, "coughs": True})
    assert "h=allergy: 0.3 × 0.8 × 0.9 = 0.216" in str(outcome.how())
    assert "0.216 / (0.108 + 0.216 + 0)" in str(outcome.how())
    assert "when allergy: yes 0.8, no 0.2" in str(outcome.show("sneezes"))


def test_fifty_causes_are_explained_by_what_each_finding_did():
    causes = [f"c{n}" for n in range(50)]
    text = "".join(f"ask {name}: yes/no table {name}: yes 0.1\n" for name in causes)
    kb = abduce.loads(
        f"{text} ask e: yes/no goal c0 table e caused by {', '.join(f'{c} 0.3' for c in causes)}"
    )
    outcome = kb.run({"e": True})
    assert outcome["c0"].beliefs["yes"] == approx(0.1 * (1 - 0.7 * 0.97**49) / (1 - 0.97**50))
    assert "Bayes' rule" in str(outcome.how())
    assert "Sum out" not in str(outcome.how())
    assert kb.consult().question.name == "e"


@pytest.mark.parametrize(
    "knowledge",
    [
        "table ill: yes 0.001 table positive given ill when yes: yes 0.9 when no: yes 0.05",
        "rule: if positive then ill ls 18",
    ],
)
def test_the_plain_account_sets_a_finding_against_the_base_rate(knowledge):
    by = "by odds prior 0.001" if "ls" in knowledge else ""
    kb = abduce.loads(f"""ask positive: yes/no label "the test is positive"
        infer ill: yes/no {by} label "you are ill" "you are well" goal ill {knowledge}""")
    account = str(kb.run({"positive": True}).why())
    assert account.splitlines() == [
        "You are well (98%)",
        "  Before any evidence it was 99.9%.",
        "  What lowers it",
        "  • The test is positive",
    ]


def test_the_plain_account_of_an_earlier_state():
    kb = abduce.loads("""ask seen: sequence of u, v  let then = state(m, -1)  goal then
        markov m over seen hidden x, y start: x 0.5 from x: x 0.7 from y: x 0.3 in x: u 0.9 in y: u 0.2""")
    assert "It looks back 1 step from the last item" in str(kb.run({"seen": "u, u"}).why())
    assert "too few to go back 1" in str(kb.run({"seen": "u"}).why())
