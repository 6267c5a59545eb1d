"""Generated knowledge bases of three-condition rules in layers, for abduce and for CLIPS."""

import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LAYERS = 5
RULES_EACH = 4
# With this share of the answers yes, rules fire in every layer.
MOSTLY = 0.85

_CLIPS_FUNCTIONS = """
(deffunction combine (?a ?b)
  (if (and (>= ?a 0) (>= ?b 0)) then (return (- (+ ?a ?b) (* ?a ?b))))
  (if (and (< ?a 0) (< ?b 0)) then (return (+ ?a ?b (* ?a ?b))))
  (/ (+ ?a ?b) (- 1 (min (abs ?a) (abs ?b)))))
(deffunction run-case ($?answers)
  (reset)
  (foreach ?cf ?answers (if (> ?cf 0.200000001) then (assert (belief ?cf-index ?cf))))
  (run)
  (create$ {goals}))
"""


@dataclass
class Layered:
    """Variables are numbered from 1, layer by layer. The first layer is asked, and the last has the goals."""

    width: int
    # The three conditions, the conclusion and the cf.
    rules: list[tuple[int, int, int, int, float]]

    @property
    def questions(self) -> list[str]:
        return [f"v{number}" for number in range(1, self.width + 1)]

    @property
    def goals(self) -> list[str]:
        return [f"v{LAYERS * self.width + number}" for number in range(1, self.width + 1)]

    @property
    def text(self) -> str:
        lines = [f"ask {name}: yes/no" for name in self.questions]
        lines += [
            f"infer v{number}: yes/no" for number in range(self.width + 1, (LAYERS + 1) * self.width + 1)
        ]
        lines += [f"goal {', '.join(self.goals)}"]
        lines += [
            f"rule r{index}: if v{a} and v{b} and v{c} then v{then} cf {cf}"
            for index, (a, b, c, then, cf) in enumerate(self.rules)
        ]
        return "\n".join(lines) + "\n"

    @property
    def clips_text(self) -> str:
        """The fastest way found: cfs add up in globals, and become facts only if they pass the threshold."""
        inferred = range(self.width + 1, (LAYERS + 1) * self.width + 1)
        lines = [f"(defglobal ?*v{number}* = 0.0)" for number in inferred]
        lines.append(_CLIPS_FUNCTIONS.format(goals=" ".join(f"?*{goal}*" for goal in self.goals)))
        for index, (a, b, c, then, cf) in enumerate(self.rules):
            lines.append(
                f"(defrule r{index} (belief {a} ?a) (belief {b} ?b) (belief {c} ?c) => "
                f"(bind ?*v{then}* (combine ?*v{then}* (* {cf} (min ?a ?b ?c)))))"
            )
        for layer in range(1, LAYERS):
            numbers = range(layer * self.width + 1, (layer + 1) * self.width + 1)
            closings = " ".join(
                f"(if (> ?*v{n}* 0.200000001) then (assert (belief {n} ?*v{n}*)))" for n in numbers
            )
            lines.append(f"(defrule close{layer} (declare (salience {-layer})) => {closings})")
        return "\n".join(lines) + "\n"

    def case(self, rng: random.Random, share_of_yes: float = MOSTLY) -> dict[str, float]:
        return {
            name: rng.uniform(0.3, 1) if rng.random() < share_of_yes else rng.uniform(-1, -0.1)
            for name in self.questions
        }


def layered(rules: int, seed: int = 1) -> Layered:
    rng, width = random.Random(seed), rules // (LAYERS * RULES_EACH)
    made = []
    for then in range(width + 1, (LAYERS + 1) * width + 1):
        below = range((then - 1) // width * width - width + 1, (then - 1) // width * width + 1)
        for _ in range(RULES_EACH):
            cf = rng.uniform(0.5, 0.95) if rng.random() < 0.9 else rng.uniform(-0.5, -0.1)
            made.append((*rng.sample(below, 3), then, round(cf, 2)))
    return Layered(width, made)


def load_clips(text: str) -> Callable[..., tuple[float, ...]]:
    """A function from the answers, in order, to the goals' cfs. Each call is one call into CLIPS."""
    import clips

    environment = clips.Environment()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.clp")
        path.write_text(text)
        environment.load(str(path))
    return lambda *answers: environment.call("run-case", *answers)
