"""The value of a position, and every move that reaches it."""

from typing import NamedTuple

from engine._alphabeta.worker import MAX_LINES
from engine.board import Board
from engine.coach.judge import best_lines
from engine.results import Line, Score
from engine.search import Engine, Limits
from engine.search.small_endings import MAX_PIECES

_DECIDED, _LEVEL = 0.9, 0.55  # expected results
_FEW_PIECES = 10  # With more, a level score says only that nothing was found.
_UNHURRIED = Limits(depth=1)  # for a small ending, whose proofs take a few seconds at worst


class Solution(NamedTuple):
    value: str  # "win", "draw", "loss" or "unknown", for the side to move
    proven: bool
    keys: list[Line]  # best first; none if the value is unknown, and only proven ones if it is proven
    lines: list[Line]  # of every move


def _value(score: Score, is_exact: bool, is_ending: bool) -> str:
    if is_exact and not score.is_decisive:
        return "draw"
    if max(score.expected, 1 - score.expected) >= _DECIDED:
        return "win" if score.value > 0 else "loss"
    return "draw" if is_ending and max(score.expected, 1 - score.expected) <= _LEVEL else "unknown"


def solve(
    engine: Engine,
    board: Board,
    limits: Limits | None = None,
    *,
    movetime: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
) -> Solution:
    """A value is a judgement, unless the databases or a search to the end of the game prove it."""
    if outcome := board.outcome():
        return Solution(
            "draw" if outcome.winner is None else "win" if outcome.winner is board.turn else "loss", True, [], []
        )
    is_exact = engine.has_table_for(board)
    is_small = is_exact and sum(board.material) <= MAX_PIECES
    limits = _UNHURRIED if is_small else Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes)
    result = best_lines(engine, board, limits, MAX_LINES)
    value = _value(result.score, is_exact, sum(board.material) <= _FEW_PIECES) if result.depth else "unknown"

    def is_proven(score: Score) -> bool:
        return score.is_proven or (is_exact and not score.is_decisive)

    def is_key(line: Line) -> bool:
        return _value(line.score, is_exact, True) == value and is_proven(line.score) >= is_proven(result.score)

    keys = [] if value == "unknown" else list(filter(is_key, result.lines))
    return Solution(value, is_proven(result.score), keys, list(result.lines))
