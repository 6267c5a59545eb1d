"""Numbers of about 31 digits, each the sum of two floats, with a bound on their error.

The error-free sum and product are Knuth's and Dekker's. Overflow gives NaN.
"""

from typing import TypeAlias

from abduce.maths.operations import Num, Operations

# The nearest float, what that leaves over, and how far the two together may be from the truth.
Wide: TypeAlias = tuple[Num, Num, Num]

# The most that one step can lose, as a share of its operands.
STEP_ERROR = 2.0**-102
_SPLITTER = 2.0**27 + 1


def exact_product(a: Num, b: Num) -> tuple[Num, Num]:
    """The rounded product, and what the rounding lost."""
    product, big_a, big_b = a * b, a * _SPLITTER, b * _SPLITTER
    head_a, head_b = big_a - (big_a - a), big_b - (big_b - b)
    tail_a, tail_b = a - head_a, b - head_b
    return product, head_a * head_b - product + head_a * tail_b + tail_a * head_b + tail_a * tail_b


def _exact_sum(a: Num, b: Num) -> tuple[Num, Num]:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def plus(a: Wide, b: Wide) -> Wide:
    total, lost = _exact_sum(a[0], b[0])
    total, rest = _exact_sum(total, lost + a[1] + b[1])
    return total, rest, a[2] + b[2] + (abs(a[0]) + abs(b[0])) * STEP_ERROR


def times(a: Wide, b: Wide) -> Wide:
    rough, lost = exact_product(a[0], b[0])
    lost = lost + (a[0] * b[1] + a[1] * b[0])
    product = rough + lost
    return product, lost - (product - rough), abs(a[0]) * b[2] + abs(b[0]) * a[2] + abs(rough) * STEP_ERROR


def over(a: Wide, b: Wide) -> Wide:
    """b must not be 0."""
    rough = a[0] / b[0]
    back, lost = exact_product(rough, b[0])
    short = (a[0] - back - lost + a[1] - rough * b[1]) / b[0]
    quotient, size = rough + short, abs(rough)
    return quotient, short - (quotient - rough), (a[2] + size * b[2]) / abs(b[0]) + size * STEP_ERROR


def raised(ops: Operations, base: Wide, exponent: Num) -> Wide:
    """To a whole power that is not negative, by repeated squaring."""
    product: Wide = 1.0, 0.0, 0.0
    while ops.any(exponent > 0):
        if ops.any(is_odd := exponent % 2 == 1):
            value, rest, error = (
                ops.where(is_odd, new, old) for new, old in zip(times(product, base), product, strict=True)
            )
            product = value, rest, error
        base, exponent = times(base, base), ops.floor(exponent / 2)
    return product
