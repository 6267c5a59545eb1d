"""Smoothing, and chains of higher order."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

from abduce.maths.markov import HiddenMarkovModel, HigherOrderChain, MarkovChain


def random_rows(random, *shape):
    return random.dirichlet(np.ones(shape[-1]), shape[:-1])


def random_hidden(random):
    states, symbols = random.integers(2, 5, 2)
    return HiddenMarkovModel(
        random_rows(random, states), random_rows(random, states, states), random_rows(random, states, symbols)
    )


def test_the_umbrella_world_of_russell_and_norvig():
    model = HiddenMarkovModel([0.5, 0.5], [[0.7, 0.3], [0.3, 0.7]], [[0.9, 0.1], [0.2, 0.8]])
    assert np.exp(model.backward([0])) == approx([0.69, 0.41])
    assert model.state([0, 0], -1)[0] == approx(0.883, abs=5e-4)


def test_a_chain_looks_back_at_its_own_symbols():
    chain = MarkovChain([1, 0], [[0.5, 0.5], [1, 0]])
    assert chain.state([0, 1, 0], -1).tolist() == [0, 1]
    assert np.isnan(chain.state([0, 1, 1], -2)).all()


@pytest.mark.parametrize("seed", range(15))
def test_smoothing_matches_enumeration(seed):
    random = np.random.default_rng(seed)
    model = random_hidden(random)
    symbols = random.integers(model.emissions.shape[1], size=5)
    shares = np.zeros((5, len(model.start)))
    for path in map(np.array, itertools.product(range(len(model.start)), repeat=5)):
        chance = model.start[path[0]] * model.transitions[path[:-1], path[1:]].prod()
        shares[range(5), path] += chance * model.emissions[path, symbols].prod()
    for back in range(5):
        assert model.state(symbols, -back) == approx(shares[4 - back] / shares[0].sum())
    assert np.exp(list(model.forward_sums(symbols))[-1]) == approx(shares[4])


@pytest.mark.parametrize("seed", range(15))
def test_smoothing_matches_hmmlearn(seed):
    hmm = pytest.importorskip("hmmlearn.hmm")
    random = np.random.default_rng(seed)
    model = random_hidden(random)
    peer = hmm.CategoricalHMM(len(model.start))
    peer.startprob_, peer.transmat_, peer.emissionprob_ = model.start, model.transitions, model.emissions
    symbols = random.integers(model.emissions.shape[1], size=3000)
    expected = peer.predict_proba(symbols[:, None])
    for back in 1, 2, 47, 48, 101, 2999:
        assert model.state(symbols, -back) == approx(expected[-1 - back])


@pytest.mark.parametrize("seed", range(40))
def test_a_chain_of_higher_order_uses_the_longest_history(seed):
    random = np.random.default_rng(seed)
    start, transitions = random_rows(random, 2), random_rows(random, 2, 2)
    longer = {
        tuple(random.integers(2, size=random.integers(2, 6)).tolist()): random_rows(random, 2)
        for _ in range(5)
    }
    chain, rows = (
        HigherOrderChain(start, transitions, longer),
        {(): start, (0,): transitions[0], (1,): transitions[1]} | longer,
    )

    def chance(states):
        used = [
            next(states[cut:at] for cut in range(at + 1) if states[cut:at] in rows)
            for at in range(len(states))
        ]
        return math.prod(rows[history][state] for history, state in zip(used, states, strict=True))

    seen = tuple(random.integers(2, size=seed % 10).tolist())
    assert math.exp(chain.log_likelihood(seen)) == approx(chance(seen))
    futures = [(*seen, *between, 0) for between in itertools.product(range(2), repeat=4)]
    assert chain.state(seen, 5)[0] == approx(sum(map(chance, futures)) / chance(seen))


def test_a_far_forecast_keeps_the_beat():
    # Two of one state, then two of the other.
    rows = {(0, 0): [0, 1], (1, 1): [1, 0]}
    chain = HigherOrderChain([1, 0], np.eye(2), rows)
    assert [chain.state([0, 0], 10**12 + more)[1] for more in range(4)] == [0, 1, 1, 0]
