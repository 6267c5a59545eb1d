"""Conditional events, the likeliest values, noisy-OR, the ranking of questions and the working."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

from abduce.calculi.explanations.elimination import worked
from abduce.maths import questions as ranking
from abduce.maths.elimination import TooDense
from abduce.maths.events import Among, And, Given, holds
from abduce.maths.most_probable import most_probable
from abduce.maths.networks import Network
from abduce.maths.tables import NO, YES, NoisyOr, Table
from random_networks import NAMES, enumerated, random_event, random_likelihood, random_network


def random_case(random, network, most=4):
    observed = random.permutation(NAMES).tolist()[: random.integers(most)]
    return {name: random_likelihood(random, network.sizes[name]) for name in observed}


def prior(name, chance):
    return Table(name, [], [chance, 1 - chance])


@pytest.mark.parametrize("seed", range(60))
def test_conditional_events_match_enumeration(seed):
    random = np.random.default_rng(seed)
    network = random_network(random)
    case, event, condition = (
        random_case(random, network),
        random_event(random, 2),
        random_event(random, seed % 3),
    )
    both = given = 0.0
    for values, chance in np.ndenumerate(enumerated(network, NAMES, case)):
        world = dict(zip(NAMES, values, strict=True))
        given += chance * holds(condition, world)
        both += chance * holds(And((event, condition)), world)
    expected = both / given if given else math.nan
    assert network.probability(Given(event, condition), case) == approx(expected, nan_ok=True)


def test_a_condition_may_be_rarer_than_the_smallest_float():
    network = Network([prior(f"x{n}", 1e-20) for n in range(20)] + [prior("coin", 0.3)])
    rare = And(tuple(Among(f"x{n}", frozenset([YES])) for n in range(20)))
    assert network.probability(Given(Among("coin", frozenset([YES])), rare), {}) == approx(0.3)


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.parametrize("by_search", [False, True])
def test_the_likeliest_values_match_enumeration(seed, by_search, monkeypatch):
    def too_dense(*_):
        raise TooDense(1, 0)

    if by_search:
        monkeypatch.setattr("abduce.maths.most_probable._by_elimination", too_dense)
    random = np.random.default_rng(seed)
    network = random_network(random)
    case, targets = random_case(random, network), random.permutation(NAMES).tolist()[: random.integers(1, 8)]
    joint, found = enumerated(network, targets, case), most_probable(network, targets, case)
    if np.isnan(joint).any():
        assert found is None
    else:
        values, logarithm = found
        assert list(values) == targets
        assert math.exp(logarithm) == approx(joint.max()) == joint[tuple(values.values())]


@pytest.mark.parametrize("seed", range(40))
def test_noisy_or_matches_its_whole_table(seed):
    random = np.random.default_rng(seed)
    short = [prior(name, random.random()) for name in NAMES[:3]]
    whole = list(short)
    for at, effect in enumerate(NAMES[3:], 3):
        causes = random.permutation(NAMES[:at]).tolist()[: random.integers(1, at + 1)]
        strengths = [random.choice([0, 1, random.random()], p=[0.1, 0.1, 0.8]) for _ in causes]
        leak = random.choice([0, random.random()])
        absent = np.empty([2] * len(causes))
        for values in np.ndindex(absent.shape):
            absent[values] = (1 - leak) * math.prod(
                1 - s for s, v in zip(strengths, values, strict=True) if v == YES
            )
        short.append(NoisyOr(effect, dict(zip(causes, strengths, strict=True)), leak))
        whole.append(Table(effect, causes, np.stack([1 - absent, absent], -1)))
    network = Network(short)
    case, targets = random_case(random, network), random.permutation(NAMES).tolist()[:2]
    expected = enumerated(Network(whole), targets, case)
    assert network.joint(targets, case) == approx(expected, nan_ok=True)
    if not np.isnan(expected).any():
        assert math.exp(most_probable(network, targets, case)[1]) == approx(expected.max())


def test_fifty_causes_of_many_effects():
    causes = [f"c{n}" for n in range(50)]
    effects = [NoisyOr(f"e{n}", dict.fromkeys(causes[:: 1 if n % 2 else -1], 0.3), 0.01) for n in range(40)]
    network = Network([*(prior(name, 0.1) for name in causes), *effects])
    absent = 0.99 * 0.97**50
    assert network.posterior("e0", {})[NO] == approx(absent)
    assert network.posterior("c7", {"e0": YES})[YES] == approx(0.1 * (1 - absent / 0.97 * 0.7) / (1 - absent))
    values, logarithm = most_probable(Network(network.tables[:51]), causes, {"e0": YES})
    assert list(values.values()).count(YES) == 1
    assert math.exp(logarithm) == approx(0.1 * 0.9**49 * (1 - 0.99 * 0.7) / (1 - absent))
    quiet = network.posterior("c7", {f"e{n}": NO for n in range(40)})
    assert quiet[YES] / quiet[NO] == approx(0.7**40 / 9)


@pytest.mark.parametrize("seed", range(40))
def test_one_sweep_weighs_questions_as_enumeration_does(seed, monkeypatch):
    monkeypatch.setattr(ranking, "QUERIES_PER_PASS", 0)
    random = np.random.default_rng(seed)
    network = random_network(random)
    case, (target, *others) = random_case(random, network), random.permutation(NAMES).tolist()
    weighed = ranking.questions(network, target, others, case)
    assert len(weighed) == (0 if np.isnan(enumerated(network, [], case)) else len(others))
    for question in weighed:
        joint = question.chances[:, None] * np.nan_to_num(question.posteriors)
        assert joint == approx(enumerated(network, [question.variable, target], case))


def test_questions_too_far_off_to_weigh_are_left_out():
    tables = []
    for x, y in itertools.product(range(14), repeat=2):
        parents = [f"{x - 1},{y}"] * (x > 0) + [f"{x},{y - 1}"] * (y > 0)
        yes = np.linspace(0.2, 0.7, 2 ** len(parents)).reshape([2] * len(parents))
        tables.append(Table(f"{x},{y}", parents, np.stack([yes, 1 - yes], -1)))
    network = Network(tables, memory_limit=2**16)
    weighed = [each.variable for each in ranking.questions(network, "0,1", ["13,13", "2,2", "0,0"], {})]
    assert weighed == ["0,0", "2,2"]


@pytest.mark.parametrize("seed", range(120))
def test_the_working_comes_to_the_posterior(seed):
    random = np.random.default_rng(seed)
    network = random_network(random, zeros=0)
    case, target = random_case(random, network, 7), NAMES[random.integers(len(NAMES))]
    if working := worked(network, [target], case):
        totals = np.array([line.total for line in working.stages[-1].lines])
        assert totals / totals.sum() == approx(enumerated(network, [target], case))
    else:
        assert math.prod(network.sizes.values()) > 30


def test_the_working_has_the_tables_own_numbers():
    meter = Table("meter", ["gas"], [[0.9, 0.1], [0.3, 0.7]])
    start = Table("start", ["gas"], [[0.7, 0.3], [0.01, 0.99]])
    network = Network([prior("gas", 0.8), meter, start, prior("aside", 0.5)])
    summing, last = worked(network, ["start"], {"meter": YES, "aside": YES}).stages
    assert summing.summed == "gas"
    assert np.array(summing.lines[0].products) == approx(np.array([[0.7, 0.9, 0.8], [0.01, 0.3, 0.2]]))
    assert [line.total for line in last.lines] == approx([0.5046, 0.2754])
