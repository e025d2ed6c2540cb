"""A game's time: its control, and what a clock reads."""

import re
from typing import NamedTuple

from engine.errors import quoted

_SECONDS = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
_TIME_CONTROL = re.compile(rf"(?:(\d{{1,6}})/)?(?:(\d{{1,6}}):)?{_SECONDS}(?:\+{_SECONDS})?")


class Clock(NamedTuple):
    """The mover's clock, in seconds. The increment is added after the move."""

    remaining: float
    increment: float = 0.0
    moves_to_go: int | None = None  # until more time is added


class TimeControl(NamedTuple):
    """`base` seconds for `moves` moves, or for the whole game, and `increment` more after each move."""

    base: float
    increment: float = 0.0
    moves: int | None = None

    @classmethod
    def parse(cls, text: str) -> "TimeControl":
        """`[MOVES/][MINUTES:]SECONDS[+INCREMENT]`, as in `10+0.1`, `40/60` or `2:30+1`."""
        match = _TIME_CONTROL.fullmatch("".join(text.split()))
        if not match:
            raise ValueError(f"{quoted(text)} is not a time control: write it like 10+0.1, 60 or 40/60, in seconds")
        moves, minutes, seconds, increment = match.groups()
        control = cls(60 * int(minutes or 0) + float(seconds), float(increment or 0), int(moves) if moves else None)
        if control.base <= 0 or control.moves == 0:
            raise ValueError(f"the time control {quoted(text)} must start with some time and some moves")
        return control

    def __str__(self) -> str:
        base, increment = (f"{seconds:f}".rstrip("0").rstrip(".") for seconds in (self.base, self.increment))
        return (f"{self.moves}/" if self.moves else "") + base + (f"+{increment}" if self.increment else "")
