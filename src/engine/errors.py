"""What bad input raises. Each is a ValueError whose message names the cause."""

import sys


class FenError(ValueError):
    """Text that is not a position of the variant."""


class MoveError(ValueError):
    """A move that cannot be played."""


class MalformedMoveError(MoveError):
    """Text that is not a move in the variant's notation."""


class IllegalMoveError(MoveError):
    """A well-formed move that the position does not allow. `reason` is the message without the position."""

    def __init__(self, reason: str, fen: str = "") -> None:
        super().__init__(reason, fen)
        self.reason = reason
        self.fen = fen

    def __str__(self) -> str:
        return f"{self.reason} (in {self.fen})" if self.fen else self.reason


class AmbiguousMoveError(MoveError):
    """A short form that fits more than one legal move."""


def quoted(text: str, limit: int = 40) -> str:
    """Someone's text, cut short and with control characters escaped, for an error message."""
    return repr(text[:limit]) + ("..." if len(text) > limit else "")


def how_to_install(*packages: str) -> str:
    """For a message about a missing library. No index has Crownhead itself, so its extras cannot be named."""
    if hasattr(sys, "frozen"):
        return "the Windows download lacks it, so install Crownhead into Python"
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install {' '.join(packages)}"
