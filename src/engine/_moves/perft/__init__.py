"""Counts the leaves of the move tree, on any number of threads and interruptibly."""

from collections.abc import Iterator

from engine._board import BoardCore, Move
from engine._moves.perft.leaf_counter import MAX_DEPTH, LeafCounter
from engine._support.checks import MAX_THREADS, check_hash_size, check_range
from engine._support.threads import map_in_threads

_INSTANT_DEPTH = 2


class Perft:
    """One count. `routes` counts each route of a capture apart; `hash_mb` remembers subtrees."""

    def __init__(self, *, routes: bool = False, threads: int = 1, hash_mb: int = 0) -> None:
        self._threads = check_range("threads", threads, 1, MAX_THREADS)
        self._counter = LeafCounter(routes, check_hash_size(hash_mb) if hash_mb else 0)
        self.routes, self.stopped = routes, False

    def stop(self) -> None:
        """Ends the count from another thread. Its result is then meaningless."""
        self.stopped = True
        self._counter.stop()

    def total(self, board: BoardCore, depth: int) -> int:
        if check_range("perft depth", depth, 0, MAX_DEPTH) <= _INSTANT_DEPTH:
            return self._counter.count(board, depth)
        return sum(self.divide(board, depth).values())

    def divide(self, board: BoardCore, depth: int) -> dict[Move, int]:
        """The leaves below each legal move."""
        check_range("perft depth", depth, 1, MAX_DEPTH)
        # Jobs of two plies keep several threads busy to the end.
        split = 2 if self._threads > 1 and depth > _INSTANT_DEPTH else 1
        subtrees = list(self._subtrees(board, split))
        counts = map_in_threads(
            lambda subtree: self._counter.count(subtree[2], depth - split), subtrees, self._threads, self.stop
        )
        leaves = dict.fromkeys(board.legal_moves, 0)
        for (line, weight, _), count in zip(subtrees, counts, strict=True):
            leaves[line[0]] += weight * count
        return leaves

    def _subtrees(self, board: BoardCore, plies: int) -> Iterator[tuple[tuple[Move, ...], int, BoardCore]]:
        if plies == 0:
            yield (), 1, board
            return
        for move, weight in zip(board.legal_moves, self._counter.weights(board), strict=True):
            after = board.without_history()
            after.push(move)
            for line, below, leaf in self._subtrees(after, plies - 1):
                yield (move, *line), weight * below, leaf
