"""One side's time in one game."""

from engine.search import Limits
from engine.timing import Clock

CLOCK_MARGIN = 0.1
MOVETIME_MARGIN = 0.5  # A fixed move time has no reserve to absorb a pause of the machine.


class GameClock:
    """A clock may run below zero by the margin, but that debt stays: the margin is not granted anew each move."""

    def __init__(self, limits: Limits, margin: float | None) -> None:
        self._control, self._movetime = limits.tc, limits.movetime
        self._margin = (CLOCK_MARGIN if limits.tc else MOVETIME_MARGIN) if margin is None else margin
        self._remaining = limits.tc.base if limits.tc else 0.0
        self._moves = 0

    @property
    def reading(self) -> Clock | None:
        """What the engines are told."""
        if self._control is None:
            return None
        period = self._control.moves
        return Clock(max(self._remaining, 0.0), self._control.increment, period and period - self._moves % period)

    @property
    def allowance(self) -> float | None:
        """The longest that the next move may take, or None if it is not timed."""
        seconds = self._remaining if self._control else self._movetime
        return None if seconds is None else seconds + self._margin

    def charge(self, seconds: float) -> None:
        if self._control:
            self._moves += 1
            self._remaining += self._control.increment - seconds
            if self._control.moves and self._moves % self._control.moves == 0:
                self._remaining += self._control.base
