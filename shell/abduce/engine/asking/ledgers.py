"""Keeps what was worked out from each of many parts, such as the rules of a score or the terms of a sum.

An answer changes few of them, so a step of a consultation need not take longer for there being many.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from abduce.model.keys import Readers

# With fewer parts, it is as quick to go through them all.
FEWEST_PARTS = 17
# How many parts, or results, are joined at a time.
FAN = 6


class Ledger:
    def __init__(self, parts: Sequence[Any], readers_in: Callable[[Any], Readers], log: list[str]) -> None:
        """`log` gains the key of each belief that is revised."""
        self._parts, self._readers_in = parts, readers_in
        self._log, self._seen = log, len(log)
        # For each topic: its results level by level, or else whether each part may matter.
        self._trees: dict[object, list[dict[int, Any]]] = {}
        self._sieves: dict[object, bytearray] = {}

    def catch_up(self) -> None:
        """Forgets all that came from a part that reads a revised belief."""
        if self._seen == len(self._log):
            return
        revised, self._seen = self._log[self._seen :], len(self._log)
        readers = self._readers_in(self._parts)
        for place in {place for key in revised for place in readers.get(key, ())}:
            for sieve in self._sieves.values():
                sieve[place] = True
            for tree in self._trees.values():
                for height, level in enumerate(tree, 1):
                    level.pop(place // FAN**height, None)

    def joined(self, topic: object, of_parts: Callable[[Any], Any], merge: Callable[[list[Any]], Any]) -> Any:
        parts, tree = self._parts, self._trees.setdefault(topic, [{}])
        while FAN ** len(tree) < len(parts):
            tree.append({})

        def node(height: int, number: int) -> Any:
            if number not in (level := tree[height]):
                first = number * FAN
                if height:
                    below = range(first, min(first + FAN, -(-len(parts) // FAN**height)))
                    level[number] = merge([node(height - 1, each) for each in below])
                else:
                    level[number] = of_parts(parts[first : first + FAN])
            return level[number]

        return node(len(tree) - 1, 0)

    def sifted(self, topic: object, matters: Callable[[Any], object]) -> Iterator[Any]:
        if topic not in self._sieves:
            self._sieves[topic] = bytearray([True]) * len(self._parts)
        sieve, place = self._sieves[topic], -1
        while True:
            # A walk may go on with this after an answer.
            self.catch_up()
            if (place := sieve.find(True, place + 1)) < 0:
                return
            if matters(self._parts[place]):
                yield self._parts[place]
            else:
                sieve[place] = False
