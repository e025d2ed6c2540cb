"""Playing levels: a shallow search, then a choice among the moves that it finds nearly as good as the best."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.results import Line

_MOST_OVERLOOKED = 2  # pieces: people miss a single or double jump, but see a longer chain coming


def _pieces_lost(line: Line) -> int:
    """What the captures that follow the line's move cost its player, less what they win back."""
    taken = [len(move.captured) for move in line.pv]
    return sum(taken[1::2]) - sum(taken[2::2])


class Level(NamedTuple):
    """A way to play weakly. Oversights count pieces, not scores, so a better evaluation does not cure them."""

    name: str
    depth: int | None  # None at full strength
    carelessness: float  # a move that scores this much below the best is e times less likely
    oversight: float = 0.0  # the share of turns on which it fails to see that a move loses a piece or two
    studied: bool = False  # whether it knows the opening book and the endgame databases
    description: str = ""

    def choose(self, lines: Sequence[Line], rng: random.Random) -> Line:
        """One of the lines, which come best first."""
        best = lines[0].score
        if not self.carelessness or best.is_decisive:
            return lines[0]
        unwary = rng.random() < self.oversight

        def weight(line: Line) -> float:
            shortfall = (best.value - line.score.value) / self.carelessness
            overlooked = unwary and 0 < _pieces_lost(line) <= _MOST_OVERLOOKED
            return math.exp(-min(shortfall, 0.5) if overlooked else -shortfall)

        return rng.choices(lines, [weight(line) for line in lines])[0]


DEFAULT_OPPONENT = "easy"  # for people; engines and protocols start at full strength
FULL_STRENGTH = Level("max", None, 0, studied=True, description="Full strength")
LEVELS = {
    level.name: level
    for level in (
        Level("beginner", 1, 45, 0.6, description="Often leaves a piece to be taken"),
        Level("easy", 2, 24, 0.1, description="Falls for simple shots, and sometimes drops a piece"),
        Level("medium", 4, 16, 0.02, description="Sees short shots, and misses longer ones"),
        Level("hard", 7, 8, studied=True, description="Punishes loose play, and slips only a little"),
        FULL_STRENGTH,
    )
}


def check_full_strength(options: Mapping[str, object]) -> None:
    """Of an engine's options. Judging a move takes an engine that plays its best and searches for it."""
    if options["level"] != FULL_STRENGTH.name or options["book"]:
        raise ValueError(f"judging moves needs an engine at level {FULL_STRENGTH.name} with no opening book")
