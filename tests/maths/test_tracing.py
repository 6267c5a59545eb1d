"""A traced formula gives the very float that the formula gives."""

import math
import random

import pytest

from abduce.engine.fast.trace_source import function_of, source_of
from abduce.engine.fast.tracer import THING, Extent, Tracer, Untraceable
from abduce.maths.arithmetic import compare
from abduce.maths.operations import FLOATS
from abduce.model.functions import calculate

DEGREES = (-1.0, -0.5, 0.0, 0.2, 0.7, 1.0)
NUMBERS = (*DEGREES, 0.1, 1 / 3, 3.0, -2.5, 1e15, math.nan)


def traced(formula, extents):
    tracer = Tracer()
    inputs = [tracer.step("{0}[{1}]", (tracer.argument, at), each) for at, each in enumerate(extents)]
    return function_of(tracer.steps, tracer.checks, tracer.built(list(formula(tracer.ops, *inputs))))


def tangle(seed):
    """A formula of nested branches that share their steps and update one tally."""

    def formula(ops, *inputs):
        rng, pool, tally = random.Random(seed), [*inputs, 0.0, 0.5, 1.0], [0.0, inputs[0], 1.0]

        def number():
            return rng.choice([*pool, *tally])

        def mask():
            first, second = number() > number(), number() <= number()
            return rng.choice([first, ops.negate(first), first & second, first | second, first ^ second])

        def step():
            a, b, chosen = number(), number(), mask()
            return rng.choice(
                [
                    ops.where(chosen, a, b),
                    ops.minimum(a, b),
                    ops.maximum(a, b),
                    a + b,
                    a - b,
                    a * chosen,
                    abs(a),
                ]
            )

        def block(depth):
            nonlocal rng, pool
            for _ in range(4):
                pool.append(step())
                place, inner_seed = rng.randrange(3), rng.random()
                tally[place] = rng.choice([tally[place], step()])
                outer = rng, pool.copy()
                for _ in ops.when(mask(), tally) if depth else ():
                    rng = random.Random(inner_seed)
                    block(depth - 1)
                rng, pool = outer

        block(2)
        return [*tally, pool[-1]]

    return formula


@pytest.mark.parametrize("seed", range(150))
def test_branches_and_tallies(seed):
    formula, rng = tangle(seed), random.Random(seed)
    run = traced(formula, [Extent(float, -1.0, 1.0, False)] * 4)
    for _ in range(12):
        inputs = rng.choices(DEGREES, k=4)
        assert repr(run(inputs)) == repr(formula(FLOATS, *inputs)), inputs


@pytest.mark.parametrize("function", ["+", "*", "/", "min", "max"])
def test_arithmetic_and_comparisons(function):
    def formula(ops, a, b):
        found = calculate(ops, function, a, b)
        rounded, root = (
            calculate(ops, "round", found, 2.0),
            calculate(ops, "^", calculate(ops, "sqrt", a), 2.0),
        )
        return [
            found,
            rounded,
            *compare(ops, "<", root, root, a, a),
            *compare(ops, "=", found, found, 0.3, 0.3),
        ]

    run = traced(formula, [Extent()] * 2)
    for a in NUMBERS:
        for b in NUMBERS:
            assert repr(run((a, b))) == repr(formula(FLOATS, a, b)), (a, b)


@pytest.mark.parametrize("use", [bool, float, str, hash, math.isnan, lambda x: "ab"[x], lambda x: f"{x:.2f}"])
def test_whatever_needs_the_number_itself_is_refused(use):
    with pytest.raises(Untraceable):
        traced(lambda _, x: [use(x)], [Extent()])


def test_a_long_chain_of_choices_compiles():
    def formula(ops, x):
        found = 0.0
        for limit in range(2000):
            found = ops.where(x > limit, x * limit, found)
        return [found]

    assert traced(formula, [Extent()])([7.5]) == [52.5]


def test_a_step_is_taken_only_in_the_branch_that_needs_it():
    tracer, calls = Tracer(), []
    costly = tracer.call(calls.append, "secret", extent=THING)
    result = tracer.where(tracer.argument, tracer.built([costly, costly]), 0.0)
    run = function_of(tracer.steps, [], result)
    assert (run(False), calls) == (0.0, [])
    assert (run(True), calls) == ([None, None], ["secret"])
    assert "secret" not in source_of(tracer.steps, [], result)[0]
