"""Playing levels: a shallow search, then a choice among the moves that it finds nearly as good as the best."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from engine.results import Line


class Level(NamedTuple):
    name: str
    depth: int | None  # None at full strength
    carelessness: float  # a move that scores this much below the best is e times less likely

    def choose(self, lines: Sequence[Line], rng: random.Random) -> Line:
        best = lines[0].score
        if not self.carelessness or best.is_proven:
            return lines[0]
        return rng.choices(lines, [math.exp((line.score.value - best.value) / self.carelessness) for line in lines])[0]


FULL_STRENGTH = Level("max", None, 0)
LEVELS = {
    level.name: level
    for level in (
        Level("beginner", 1, 120),
        Level("easy", 2, 40),
        Level("medium", 4, 15),
        Level("hard", 7, 5),
        FULL_STRENGTH,
    )
}
