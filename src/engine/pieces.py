"""Colours, pieces and outcomes."""

from enum import IntEnum
from typing import NamedTuple, NoReturn


class Color(IntEnum):
    """The true colour of the pieces, whoever moves first."""

    WHITE = 0
    BLACK = 1

    @property
    def opponent(self) -> "Color":
        return Color(1 - self)

    def __str__(self) -> str:
        return self.name.capitalize()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __bool__(self) -> NoReturn:
        # `if board.turn:` would want False for Black, and `if outcome.winner:` True.
        raise TypeError("a Color is neither true nor false: use `is Color.WHITE`, `is not None` or `.opponent`")


class Piece(NamedTuple):
    color: Color
    king: bool

    @property
    def symbol(self) -> str:
        """`w` or `b` for a man, `W` or `B` for a king."""
        letter = "wb"[self.color]
        return letter.upper() if self.king else letter


class Outcome(NamedTuple):
    winner: Color | None
    reason: str
