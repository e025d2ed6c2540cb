"""Database: one variant's endgame tables, to build, ask and check."""

import os
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine._board import Move
from engine._support.paths import endgame_folder
from engine.board import Board
from engine.endgame._lookahead import TOO_LATE, UNSURE, Lookahead
from engine.endgame._probe import DRAW, EXACT_PIECES, MAX_PIECES, Prober
from engine.endgame.advice import best_line
from engine.endgame.files import DatabaseError, Tally
from engine.endgame.material import Material, materials
from engine.endgame.shelf import shared_shelf
from engine.pieces import Outcome
from engine.variants import Variant, get_variant

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from engine.endgame.builder import Builder, Progress

_ADJUDICATION_PROBES = 1_000_000
_MAX_LINE = 2000


class Value(str, Enum):
    """For the side to move, with no move-count draw rule."""

    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"

    def __str__(self) -> str:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec)


class Entry(NamedTuple):
    """A position's value, and the plies that best play takes to the end of the game if `to_end`.

    Otherwise they are the plies to the next capture or advance of a man. A draw has none.
    """

    value: Value
    plies: int | None
    to_end: bool


class Database:
    """The tables in the user's data folder, or in `folder`. Opening them reads only their headers."""

    def __init__(self, variant: str | Variant = "american", folder: str | os.PathLike[str] | None = None) -> None:
        self.variant = get_variant(variant)
        self.folder = endgame_folder(self.variant.name) if folder is None else Path(folder)
        self._shelf = shared_shelf(self.variant, self.folder)

    @property
    def pieces(self) -> int:
        """Every position of up to so many pieces has a table. 0 if none has."""
        wanted = materials(MAX_PIECES, self.variant)
        missing = next((each.pieces for each in wanted if each not in self._shelf.files), MAX_PIECES + 1)
        return 0 if missing == 2 else missing - 1

    @property
    def prober(self) -> Prober:
        """For compiled code."""
        return self._shelf.prober

    @property
    def faults(self) -> list[DatabaseError]:
        """The files that were refused, and those found damaged since. Nothing that is in doubt is ever used."""
        return self._shelf.faults()

    def tallies(self) -> dict[Material, Tally]:
        """The positions of each material that is built, with White to move."""
        files = self._shelf.files.items()
        return {
            key: tally for each, file in files for key, tally in zip((each, each.swapped()), file.tallies, strict=False)
        }

    def disk_bytes(self, pieces: int) -> int:
        """The size of the tables of exactly so many pieces."""
        return sum(file.size for material, file in self._shelf.files.items() if material.pieces == pieces)

    def probe(self, board: Board) -> Entry | None:
        """None if a table that it needs is missing or damaged."""
        code = self._shelf.prober.distance(board)
        if code is None:
            return None
        to_end = code == 0 or sum(board.material) <= EXACT_PIECES
        if code == DRAW:
            return Entry(Value.DRAW, None, to_end)
        return Entry(Value.WIN if code % 2 else Value.LOSS, code, to_end)

    def probe_many(self, positions: "ArrayLike") -> "NDArray[np.int8]":
        """1, 0 or -1 for each row of `(board.turn, *board.bitboards)`, or -128 where no table holds it."""
        import numpy as np

        rows = np.ascontiguousarray(positions, dtype=np.uint64)
        found = np.empty(len(rows), np.int8)
        if len(rows):
            self._shelf.prober.values(rows, found)
        return found

    def best_line(self, board: Board) -> list[Move]:
        """Best play to the end of the game, with no draw rule. Of a draw, one move that holds it."""
        return best_line(self._shelf.prober, board.copy(), _MAX_LINE)

    def is_in_time(self, board: Board) -> bool | None:
        """Whether a win or a loss comes about before the draw rules end this game. None if that is unsure."""
        lookahead = Lookahead(self._shelf.horizons(board.rule_set))
        lookahead.probes_left = _ADJUDICATION_PROBES
        timing = lookahead.timing(board)
        return None if timing == UNSURE else timing != TOO_LATE

    def adjudicate(self, board: Board) -> Outcome | None:
        """How the game ends with perfect play under its draw rules, or None if the tables cannot tell."""
        entry = self.probe(board)
        in_time = entry and self.is_in_time(board)
        if entry is None or in_time is None:
            return None
        winner = board.turn if entry.value is Value.WIN else board.turn.opponent
        return Outcome(winner if in_time else None, "endgame database")

    def plan(self, pieces: int, threads: int | None = None) -> "Builder":
        """A build that has not begun: it has an `estimate()`, and `build(progress)` runs it."""
        from engine.endgame.builder import Builder

        builder = Builder(self.variant, self.folder, pieces, threads)
        self._shelf = builder.shelf
        return builder

    def build(self, pieces: int, threads: int | None = None, progress: "Progress | None" = None) -> None:
        """Builds the tables of up to `pieces` that are missing or damaged."""
        self.plan(pieces, threads).build(progress)

    def verify(self, pieces: int = MAX_PIECES, threads: int | None = None, progress: "Progress | None" = None) -> int:
        """Confirms every value and distance by the position's moves. Returns how many, or raises DatabaseError."""
        from engine.endgame.builder import Verifier

        return Verifier(self.variant, self.folder, pieces, threads).verify(progress)
