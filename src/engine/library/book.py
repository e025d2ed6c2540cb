"""An opening book of the moves that were played in a collection."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from engine.board import Board, after
from engine.library.collection import Collection
from engine.library.findings import MoveTally, search
from engine.search.book import MAX_POSITIONS, UNPLAYABLE, Book, Record, book_key, ordered_moves
from engine.variants import Variant

_COST_OF_HALF_AS_OFTEN = 2  # in the book's scores, so that BookVariety decides how rare a move may be


class Filters(NamedTuple):
    min_games: int
    min_score: float  # the mover's share of the points, from 0 to 1, in the games that have a result
    max_plies: int

    def passes(self, tally: MoveTally) -> bool:
        wins, draws, losses = tally.results_of(tally.move.color)
        return tally.games >= self.min_games and wins + draws / 2 >= self.min_score * (wins + draws + losses)


def book_from(collections: Sequence[Collection], variant: Variant, filters: Filters) -> Book:
    """A position at the end of a line is in the book too, with no playable move, since a book move must lead to one."""
    records: dict[int, Record] = {}
    layer = [Board(variant)]
    for ply in range(filters.max_plies + 1):
        following = []
        for board in (board for board in layer if book_key(board) not in records):
            played = search(collections, board, limit=0).moves if ply < filters.max_plies else []
            games = {tally.move: tally.games for tally in played if filters.passes(tally)}
            scores = {
                move: -round(_COST_OF_HALF_AS_OFTEN * math.log2(max(games.values()) / times))
                for move, times in games.items()
            }
            records[book_key(board)] = Record(ply, tuple(scores.get(move, UNPLAYABLE) for move in ordered_moves(board)))
            following += [after(board, move) for move in games]
            if len(records) > MAX_POSITIONS:
                raise ValueError(f"a book has at most {MAX_POSITIONS:,} positions: ask for more games or fewer plies")
        layer = following
    if len(records) == 1:
        raise ValueError(
            f"no first move of {variant.title} in these games was played often and well enough:"
            " lower --min-games or --min-score"
        )
    return Book(variant, records)
