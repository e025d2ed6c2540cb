"""What a search reports."""

import math
from typing import NamedTuple

from engine._alphabeta.worker import DECISIVE, PROVEN, WIN, WIN_WITH_DISTANCE
from engine._board import Move


class _Points(NamedTuple):
    value: int


class Score(_Points):
    """For the side to move. A man is about 100. Scores compare by `value` alone."""

    man_logit = 1.25  # the log-odds that score 100; an Engine gives its scores those of its own weights

    def on_scale(self, man_logit: float) -> "Score":
        score = Score(self.value)
        score.man_logit = man_logit
        return score

    @classmethod
    def from_win_in(cls, plies: int) -> "Score":
        """A win in so many plies, or a loss if they are negative or zero."""
        distance = min(abs(plies), WIN - WIN_WITH_DISTANCE)
        return cls(WIN - distance if plies > 0 else distance - WIN)

    @property
    def win_in(self) -> int | None:
        """Plies to the end of a game that is won, negative if it is lost, 0 if it is lost already, or None."""
        if abs(self.value) < WIN_WITH_DISTANCE:
            return None
        return WIN - self.value if self.value > 0 else -WIN - self.value

    @property
    def is_proven(self) -> bool:
        """Whether a win or a loss is certain under the game's draw rules, be its length known or not."""
        return abs(self.value) >= PROVEN

    @property
    def is_decisive(self) -> bool:
        """Proven, or else likely: a win or a loss by the tables that a draw count has not been shown to allow."""
        return abs(self.value) >= DECISIVE

    @property
    def expected(self) -> float:
        """The expected result, from 0 for a loss to 1 for a win. It undoes the evaluation's map from log-odds."""
        if self.is_decisive:
            return float(self.value > 0)
        half_logit = math.asinh(self.value / 100 * math.sinh(self.man_logit / 2))
        return 0.5 + 0.5 * math.tanh(half_logit)

    def __neg__(self) -> "Score":
        return Score(-self.value).on_scale(self.man_logit)

    def __str__(self) -> str:
        if not self.is_decisive:
            return f"{self.value / 100:+.2f}"
        verdict = ("" if self.is_proven else "likely ") + ("win" if self.value > 0 else "loss")
        return verdict if self.win_in is None else f"{verdict} in {abs(self.win_in)}"


class Line(NamedTuple):
    """A move, the play expected to follow it, and its score."""

    pv: tuple[Move, ...]
    score: Score

    @property
    def move(self) -> Move:
        return self.pv[0]


class SearchResult(NamedTuple):
    """The state of a search after an iteration, or at its end. `pv` is empty only if no move is legal."""

    pv: tuple[Move, ...]
    score: Score
    lines: tuple[Line, ...] = ()  # best first, as many as `multipv` asked for
    depth: int = 0
    seldepth: int = 0
    nodes: int = 0
    seconds: float = 0.0
    hashfull: int = 0  # permille
    endgame_hits: int = 0

    def on_scale(self, man_logit: float) -> "SearchResult":
        lines = tuple(Line(line.pv, line.score.on_scale(man_logit)) for line in self.lines)
        return self._replace(score=self.score.on_scale(man_logit), lines=lines)

    @property
    def move(self) -> Move | None:
        return self.pv[0] if self.pv else None

    @property
    def ponder(self) -> Move | None:
        """The expected reply."""
        return self.pv[1] if len(self.pv) > 1 else None

    @property
    def nps(self) -> int:
        return round(self.nodes / self.seconds) if self.seconds > 0 else 0
