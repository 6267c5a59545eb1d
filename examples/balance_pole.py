"""Balances a simulated pole with the bundled fuzzy controller.

python examples/balance_pole.py
"""

import math

import abduce

GRAVITY, CART_MASS, POLE_MASS, HALF_LENGTH = 9.81, 1.0, 0.1, 0.5
TICK = 0.01


def angular_acceleration(angle: float, spin: float, push: float) -> float:
    """Of a uniform pole on a cart without friction, in radians and seconds."""
    mass, sin, cos = CART_MASS + POLE_MASS, math.sin(angle), math.cos(angle)
    drive = (push + POLE_MASS * HALF_LENGTH * spin**2 * sin) / mass
    return (GRAVITY * sin - cos * drive) / (HALF_LENGTH * (4 / 3 - POLE_MASS * cos**2 / mass))


def main() -> None:
    controller = abduce.load("pendulum")
    angle, spin = math.radians(25), 0.0
    for tick in range(201):
        degrees = math.degrees(angle)
        push = controller.run({"angle": degrees, "spin": math.degrees(spin)})["push"].value
        if tick % 10 == 0:
            print(f"{tick * TICK:3.1f} s {degrees:7.2f}° {push:7.2f} N {'●':>{round(degrees) + 10}}")
        spin += angular_acceleration(angle, spin, push) * TICK
        angle += spin * TICK


if __name__ == "__main__":
    main()
