"""How long to think."""

from typing import NamedTuple

from engine._support.checks import check_range, check_seconds
from engine.search.limits import Limits
from engine.timing import Clock

_EXPECTED_MOVES = 22  # still to play when the clock does not say; many of them are forced and cost nothing
_MOVES_OF_A_LONG_GAME = 150  # The overhead is kept back for so many more, since even a forced move pays it.
_LEAST_USABLE_MOVES = 4  # The overhead of so many is thinking time, even if the whole clock is needed for overhead.
_MAX_STRETCH = 4.0
_LEAST_FOR_BUILDING = 0.03  # seconds for a move; a build can hold up a search for a good part of that


class Budget(NamedTuple):
    """Seconds. A search starts no iteration after about `target`, and stops wherever it is at `limit`."""

    target: float
    limit: float

    @property
    def is_flexible(self) -> bool:
        """False for a fixed move time, which is used in full."""
        return self.target < self.limit

    @property
    def for_measuring(self) -> float:
        """The part that may go into finding a move and its line in tables, the proof included."""
        return self.target * 3 / 4

    @property
    def for_proving(self) -> float:
        return self.target / 2

    @property
    def for_building(self) -> float:
        """The part that may go into building the tables of a small ending."""
        return self.for_proving if self.limit >= _LEAST_FOR_BUILDING else 0.0

    def is_spent(self, elapsed: float, steady_iterations: int, score_drop: int) -> bool:
        """Thinks longer while the best move keeps changing or its score is falling."""
        doubt = max(0.6, 1.5 - 0.15 * steady_iterations) * min(1.6, max(0.9, 1 + score_drop / 40))
        return self.is_flexible and elapsed >= self.target * doubt


def allocate(limits: Limits, overhead: float) -> Budget | None:
    """`overhead` is the time that each move loses outside the search."""
    clock = limits.running_clock
    fixed = None if limits.movetime is None else max(0.0, check_seconds("movetime", limits.movetime))
    if clock is None:
        return None if fixed is None else Budget(fixed, fixed)
    if not isinstance(clock, Clock):
        raise TypeError(f"clock must be an engine.Clock, not {type(clock).__name__}")
    after_this_move = max(0.0, check_seconds("the clock's time", clock.remaining) - overhead)
    gain = max(0.0, check_seconds("the increment", clock.increment)) - overhead  # by each move that takes no thought
    moves_to_go = check_range("moves to go", clock.moves_to_go or _MOVES_OF_A_LONG_GAME, 1, 10**9)
    reserve = max(0.0, -gain) * (moves_to_go - 1)
    remaining = max(after_this_move - reserve, min(after_this_move, _LEAST_USABLE_MOVES * overhead))
    moves = min(moves_to_go, _EXPECTED_MOVES)
    share = remaining / moves + 0.8 * max(0.0, gain)
    limit = min(_MAX_STRETCH * share, remaining * (0.85 if moves == 1 else 0.5 if moves < 5 else 0.3))
    if fixed is not None:
        limit = min(limit, fixed)
    return Budget(min(0.7 * share, 0.6 * limit), limit)
