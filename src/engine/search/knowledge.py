"""What an Engine knows without searching: its opening book and its endgame databases."""

import os
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from engine._alphabeta.oracle import OracleSource
from engine._board import Move
from engine._support.paths import endgame_folder
from engine.board import Board
from engine.results import SearchResult
from engine.search.deepening import Continuation, LookUp, Patience
from engine.search.levels import LEVELS
from engine.search.options import Value
from engine.search.small_endings import MAX_PIECES, SmallEndings
from engine.variants import get_variant

if TYPE_CHECKING:
    from engine.endgame.advice import Adviser
    from engine.search.book import Book


def proof_probes(board: Board) -> int:
    """What a search with no time limit may spend on a proof from tables. The longest small endings need 2 million."""
    return 10_000_000 if sum(board.material) <= MAX_PIECES else 200_000


class Knowledge:
    """The code for either is loaded only if there is something to read, so that an engine starts at once."""

    OPTIONS = frozenset(
        {
            "variant",
            "level",
            "selective",
            "book",
            "book_ply",
            "book_variety",
            "book_file",
            "endgame_pieces",
            "endgame_cache_mb",
        }
    )

    def __init__(self, options: Mapping[str, Value]) -> None:
        studied = LEVELS[str(options["level"])].studied
        self._options, self._variant = options, get_variant(str(options["variant"]))
        self._pieces = int(options["endgame_pieces"]) if studied else 0
        self._cache_mb = int(options["endgame_cache_mb"])
        self._told: set[str] = set()
        self._book: Book | None = None
        self._adviser: Adviser | None = None
        self._small_pieces = min(self._pieces, MAX_PIECES) if options["selective"] else 0  # or it would not be minimax
        self._small_endings = SmallEndings(self._variant, self._cache_mb)
        self._wants_book = studied and bool(options["book"])
        if self._wants_book:
            from engine.search.book import find_book

            self._book = find_book(self._variant, str(options["book_file"]))
        self.new_game()

    def new_game(self) -> None:
        """Forgets its proofs, and takes up newly built databases."""
        self._small_endings.forget()
        if self._pieces and os.path.isdir(folder := endgame_folder(self._variant.name)):
            from engine.endgame.advice import Adviser

            self._adviser = Adviser(self._variant, folder, self._pieces, self._cache_mb)

    def close(self) -> None:
        self._book, self._adviser, self._wants_book = None, None, False
        self._small_endings = SmallEndings(self._variant, self._cache_mb)

    def oracle(self, board: Board) -> OracleSource | None:
        return self._adviser.oracle(board) if self._adviser else None

    def from_book(self, board: Board, rng: random.Random) -> SearchResult | None:
        if self._book is None:
            return None
        line = self._book.choose(board, int(self._options["book_variety"]), int(self._options["book_ply"]), rng)
        return SearchResult(line.pv, line.score, (line,)) if line else None

    def has_table_for(self, board: Board, threads: int) -> bool:
        return any(adviser.holds(board) for adviser in self._advisers(board, threads, lambda probes: True))

    def from_tables(
        self, board: Board, moves: Sequence[Move], line_count: int, threads: int, *, in_game: bool
    ) -> LookUp | None:
        if sum(board.material) > max(self._small_pieces, self._adviser.pieces if self._adviser else 0):
            return None
        board = board.copy()  # The caller may go on with its own during a search.

        def look_up(patience: Patience) -> SearchResult | None:
            answers = (
                each.advise(board, moves, line_count, patience, in_game=in_game)
                for each in self._advisers(board, threads, patience)
            )
            return next(filter(None, answers), None)

        return look_up

    def continuation(self, board: Board) -> Continuation | None:
        return partial(self._adviser.continued, board.copy()) if self._adviser else None

    def _advisers(self, board: Board, threads: int, patience: Patience) -> Iterator["Adviser"]:
        """The user's databases first, since the tables of a small ending may have to be built."""
        if self._adviser:
            yield self._adviser
        if sum(board.material) <= self._small_pieces:
            yield from filter(None, [self._small_endings.adviser_for(board, threads, lambda: patience(0))])

    def take_notices(self) -> list[str]:
        notices = [str(fault) for fault in self._adviser.shelf.faults()] if self._adviser else []
        if self._small_endings.failure:
            notices.append(self._small_endings.failure)
        if self._wants_book and self._book is None:
            notices.append(f"there is no book for this variant; `crownhead book --variant {self._variant}` builds one")
        notices = [notice for notice in notices if notice not in self._told]
        self._told.update(notices)
        return notices
