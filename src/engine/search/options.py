"""An Engine's settings, listed once for the Python API, the protocols and match SPECs."""

from collections.abc import Sequence
from typing import NamedTuple

from engine._alphabeta.tuning import PARAMETERS
from engine._alphabeta.worker import MAX_LINES
from engine._support.checks import (
    ENDGAME_CACHE_MB,
    MAX_ENDGAME_CACHE_MB,
    MAX_HASH_MB,
    MAX_NO_PROGRESS_MOVES,
    MAX_THREADS,
    check_range,
    parse_whole,
)
from engine.errors import quoted
from engine.search.levels import FULL_STRENGTH, LEVELS
from engine.variants import VARIANTS, get_variant

MAX_ENDGAME_PIECES = 8  # as in endgame/_index.pxd, which an engine without databases need not load
Value = bool | int | str
_TRUTH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


class Option(NamedTuple):
    """The default's type is the option's: a switch, a number in a range, one of `choices`, or free text."""

    name: str  # in the protocols
    keyword: str  # in Python
    default: Value
    help: str
    low: int = 0
    high: int = 0
    choices: tuple[str, ...] = ()

    def parse(self, value: object) -> Value:
        """A checked value from a Python value or its text."""
        text = "" if value is None else str(value).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _TRUTH:
                raise ValueError(f"{self.name} must be true or false, not {quoted(text)}")
            return _TRUTH[text.lower()]
        if isinstance(self.default, int):
            return check_range(self.name, parse_whole(self.name, text), self.low, self.high)
        if self.keyword == "variant":
            return get_variant(text).name
        if self.choices and text.lower() not in self.choices:
            raise ValueError(f"{self.name} must be one of {', '.join(self.choices)}, not {quoted(text)}")
        return text.lower() if self.choices else text


OPTIONS = (
    Option("Variant", "variant", "american", "The rules to play by", choices=tuple(VARIANTS)),
    Option("Hash", "hash_mb", 64, "Size of the transposition table in MB", 1, MAX_HASH_MB),
    Option("Threads", "threads", 1, "Search threads", 1, MAX_THREADS),
    Option("MultiPV", "multipv", 1, "How many of the best moves to report", 1, MAX_LINES),
    Option("Level", "level", FULL_STRENGTH.name, "Playing strength", choices=tuple(LEVELS)),
    Option("Seed", "seed", 0, "Makes random choices repeat; 0 leaves them random", 0, 2**31 - 1),
    Option("MoveOverhead", "move_overhead_ms", 10, "Milliseconds that each move may lose to delays", 0, 10_000),
    Option("Weights", "weights", "", "A file from `crownhead train`; empty for the shipped weights"),
    Option("Selective", "selective", True, "Reductions, pruning and extensions; without them, plain minimax"),
    Option("Book", "book", False, "Play from the opening book"),
    Option("BookPly", "book_ply", 100, "Leave the book after so many plies of a game", 0, 1000),
    Option("BookVariety", "book_variety", 4, "How far below the best a book move may score; a man is 100", 0, 100),
    Option("BookFile", "book_file", "", "A book to use instead of the shipped one"),
    Option(
        "EndgamePieces", "endgame_pieces", MAX_ENDGAME_PIECES, "Most pieces to probe; 0 is off", 0, MAX_ENDGAME_PIECES
    ),
    Option("EndgameCache", "endgame_cache_mb", ENDGAME_CACHE_MB, "Most MB for endgame tables", 1, MAX_ENDGAME_CACHE_MB),
)
# The protocols keep this one, since it belongs to the board and not to the Engine.
NO_PROGRESS = Option("NoProgressMoves", "no_progress_moves", 0, "Idle moves to a draw", 0, MAX_NO_PROGRESS_MOVES)
# For tuners. They are listed only on request, and one that is not set has its variant's value.
TUNING_OPTIONS = tuple(
    Option(each.name.title().replace("_", ""), each.name, each.default, each.help, each.low, each.high)
    for each in PARAMETERS
)
_BY_NAME = {name.lower(): option for option in OPTIONS + TUNING_OPTIONS for name in (option.name, option.keyword)}


def find_option(name: str, beside: Sequence[str] = ()) -> Option:
    """By its protocol name or Python keyword, in any case and with or without spaces.

    An error also offers the names `beside` them, which a front end keeps itself.
    """
    option = _BY_NAME.get(name.replace(" ", "").lower())
    if option is None:
        names, tuned = (", ".join(each.name for each in group) for group in (OPTIONS, TUNING_OPTIONS))
        choices = ", ".join([names, *beside])
        raise ValueError(f"unknown option {quoted(name)}: choose from {choices}, or from the tunable {tuned}")
    return option
