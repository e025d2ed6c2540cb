"""Database: one variant's endgame tables, to build, ask and check."""

import os
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine._board import Move
from engine._support.checks import ENDGAME_CACHE_MB, check_range
from engine._support.paths import endgame_folder
from engine._support.threads import all_threads
from engine.board import Board
from engine.endgame._gauge import Gauge
from engine.endgame._lookahead import TOO_LATE, UNSURE, Lookahead
from engine.endgame._probe import DRAW, EXACT_PIECES, MAX_PIECES, Prober
from engine.endgame.advice import best_line
from engine.endgame.files import DatabaseError, Tally
from engine.endgame.material import Material, materials, materials_for
from engine.endgame.shelf import shared_shelf
from engine.pieces import Outcome
from engine.variants import Variant, get_variant

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from engine.endgame.building.builder import Builder, Progress
    from engine.endgame.building.costs import Estimate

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

    def __init__(
        self,
        variant: str | Variant = "american",
        folder: str | os.PathLike[str] | None = None,
        *,
        cache_mb: int = ENDGAME_CACHE_MB,
    ) -> None:
        self.variant = get_variant(variant)
        self.folder = endgame_folder(self.variant.name) if folder is None else Path(folder)
        self._cache_mb = cache_mb
        self._reopen()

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
        code = Gauge(self.prober).distance(board)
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
        """Best play to the end of the game, with no draw rule. Of a draw, only as far as a quiet position."""
        return best_line(Gauge(self.prober), board.copy(), _MAX_LINE)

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

    def plan(
        self,
        pieces: int | Board,
        threads: int | None = None,
        *,
        per_side: int | None = None,
        memory_mb: int | None = None,
        cluster: str | None = None,
    ) -> "Builder":
        """A build that has not begun: it has an `estimate()`, and `build(progress)` runs it."""
        from engine.endgame.building.builder import Builder

        if isinstance(pieces, Board):
            if per_side is not None:
                raise ValueError("a build for one position cannot also be limited to so many pieces a side")
            wanted = self._tables_for(pieces)
        else:
            per_side = per_side if per_side is None else check_range("pieces a side", per_side, 1, MAX_PIECES)
            wanted = list(materials(check_range("pieces", pieces, 2, MAX_PIECES), self.variant, per_side))
        return Builder(self.variant, self.folder, wanted, threads, memory_mb, cluster, self._reopen)

    def build(
        self,
        pieces: int | Board,
        threads: int | None = None,
        progress: "Progress | None" = None,
        *,
        per_side: int | None = None,
        memory_mb: int | None = None,
        cluster: str | None = None,
    ) -> None:
        """Builds the tables of up to `pieces`, or those that a board needs, as far as they are missing or damaged."""
        self.plan(pieces, threads, per_side=per_side, memory_mb=memory_mb, cluster=cluster).build(progress)

    def cost_to_settle(self, board: Board) -> "Estimate":
        """Of building what the board lacks, on all cores. Raises ValueError if it can have no table."""
        from engine.endgame.building.costs import estimate

        missing = [each for each in self._tables_for(board) if each not in self._shelf.files]
        return estimate(self.variant, missing, all_threads())

    def verify(
        self,
        pieces: int = MAX_PIECES,
        threads: int | None = None,
        progress: "Progress | None" = None,
        *,
        memory_mb: int | None = None,
    ) -> int:
        """Confirms every value and distance, as `endgame verify` does. Returns how many, or raises DatabaseError."""
        from engine.endgame.building.builder import Verifier

        check_range("pieces", pieces, 2, MAX_PIECES)
        return Verifier(self.variant, self.folder, threads, memory_mb).verify(pieces, progress)

    def _reopen(self) -> None:
        self._shelf = shared_shelf(self.variant, self.folder, self._cache_mb)

    def _tables_for(self, board: Board) -> list[Material]:
        material = Material(*board.material)
        if board.variant is not self.variant:
            raise ValueError("the board is of another variant")
        if material.pieces > MAX_PIECES:
            raise ValueError(f"the position has {material.pieces} pieces, and a table has at most {MAX_PIECES}")
        if self.variant.limits_king_steps and material.can_run_out_of_king_steps:
            raise ValueError(f"{self.variant.title} has tables only where each side has kings alone or a single man")
        return materials_for(material, self.variant)
