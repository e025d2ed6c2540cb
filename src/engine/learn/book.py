"""Grows an opening book best first, by drop-out expansion.

Every move of a position in the book has a score: that of a search or, if it leads to another position of the book, the
best there. The next positions are those that a game reaches most cheaply, where each ply costs a little and each
inferior move costs what it gives away. It costs more for the side that plays from the book, which will not choose it.
The moves of a ballot are free, since nobody chooses them.
"""

import heapq
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from queue import SimpleQueue

from engine._support.checks import MAX_THREADS, check_range
from engine.board import Board, after
from engine.pieces import Color
from engine.search import Engine
from engine.search.book import MAX_POSITIONS, Book, Record, book_key, check_replaceable, ordered_moves
from engine.variants import Variant

_PLY_COST = 4
_OWN_ERROR_COST = 5  # for each point given away; the opponent's cost 1
_DECIDED = 300  # a score that needs no book
_MAX_PLY = 100
_GLANCE = 8  # every move gets this fraction of the nodes, and those that look near the best get them all
_NEAR = 35
_GROWTH = 16  # a round adds this fraction of the book
_HASH_MB = 8
_SAVE_SECONDS = 20


@dataclass
class _Node:
    """A position of the book. The lists follow `ordered_moves`."""

    board: Board
    children: list[int]
    scores: list[int]


def _children(board: Board) -> list[Board]:
    """Without their history, since a book position can be reached in many ways."""
    return [after(board, move).without_history() for move in ordered_moves(board)]


def _keys_of_moves(ballot: Board) -> list[tuple[int, int]]:
    """The positions before and after each move."""
    board = ballot.root()
    if book_key(board) != book_key(Board(board.variant)):
        raise ValueError(
            f"a book grows from the start, so its openings must be moves, and not a position like {board.fen()}"
        )
    keys = [book_key(board)]
    for move in ballot.move_stack:
        board.push(move)
        keys.append(book_key(board))
    return list(pairwise(keys))


def _score_moves(player: Engine, board: Board, nodes: int) -> list[int]:
    children = _children(board)
    player.new_game()
    glances = [-player.search(child, nodes=max(nodes // _GLANCE, 1)).score.value for child in children]
    return [
        -player.search(child, nodes=nodes).score.value if glance >= max(glances) - _NEAR else glance
        for child, glance in zip(children, glances, strict=True)
    ]


class BookBuilder:
    """Adds to the book at `path`, which is its own checkpoint. The result does not depend on the threads."""

    def __init__(self, variant: Variant, path: Path, *, fresh: bool = False, ballots: Iterable[Board] = ()) -> None:
        self.variant, self.path = variant, path
        self._start = Board(variant)
        self._ballot_moves = {move for ballot in ballots for move in _keys_of_moves(ballot)}
        self._nodes: dict[int, _Node] = {}
        if fresh:
            check_replaceable(path)
        book = Book(variant, {}) if fresh or not path.exists() else Book.read(path, variant)
        waiting = [self._start]
        while waiting:
            board = waiting.pop()
            if book_key(board) not in self._nodes and book.scores(board):
                waiting += self._add(board, list(book.records[book_key(board)].scores))

    def __len__(self) -> int:
        return len(self._nodes)

    def grow(
        self, positions: int, nodes: int, threads: int = 1, progress: Callable[[int], object] | None = None
    ) -> Book:
        """Until the book has `positions`, with searches of `nodes`. It is saved on the way and when interrupted."""
        check_range("positions", positions, 1, MAX_POSITIONS)
        check_range("nodes", nodes, 1, 10**12)
        players = [
            Engine(self.variant, hash_mb=_HASH_MB, endgame_pieces=0)
            for _ in range(check_range("threads", threads, 1, MAX_THREADS))
        ]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        saved = self._save()  # A path that cannot be written should fail before the work.
        idle: SimpleQueue[Engine] = SimpleQueue()
        for player in players:
            idle.put(player)

        def score(board: Board) -> list[int]:
            player = idle.get()
            try:
                return _score_moves(player, board, nodes)
            finally:
                idle.put(player)

        pool = ThreadPoolExecutor(threads)
        try:
            while boards := self._cheapest(min(positions - len(self), 2 + len(self) // _GROWTH)):
                for board, scores in zip(boards, pool.map(score, boards), strict=True):
                    self._add(board, scores)
                    if progress:
                        progress(len(self))
                    if time.monotonic() > saved + _SAVE_SECONDS:
                        saved = self._save()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for player in players:
                player.close()
            self._save()
        return self.book()

    def book(self) -> Book:
        self._back_up()
        records, layer, ply = {}, {book_key(self._start)} & self._nodes.keys(), 0
        while layer:
            records.update({key: Record(ply, tuple(self._nodes[key].scores)) for key in layer})
            layer = {child for key in layer for child in self._nodes[key].children if child in self._nodes}
            layer, ply = layer - records.keys(), ply + 1
        return Book(self.variant, records)

    def _save(self) -> float:
        self.book().write(self.path)
        return time.monotonic()

    def _add(self, board: Board, scores: list[int]) -> list[Board]:
        children = _children(board)
        self._nodes[book_key(board)] = _Node(board, list(map(book_key, children)), scores)
        return children

    def _back_up(self) -> None:
        """Negamax over the book, without recursion. A move back into the line that led here is a draw."""
        values: dict[int, int] = {}
        stack = [(book_key(self._start), False)] if self._nodes else []
        while stack:
            key, ready = stack.pop()
            node = self._nodes[key]
            if ready:
                pairs = zip(node.children, node.scores, strict=True)
                node.scores = [-values[child] if child in values else score for child, score in pairs]
                values[key] = max(node.scores)
            elif key not in values:
                values[key] = 0
                stack += [(key, True), *((child, False) for child in node.children if child in self._nodes)]

    def _cheapest(self, total: int) -> list[Board]:
        """The positions just outside the book that cost least to reach, for a book that plays either colour."""
        if not self._nodes:
            return [self._start]
        self._back_up()
        found: dict[int, Board] = {}
        seen: set[tuple[int, Color]] = set()
        heap = [(0, 0, book_key(self._start), side, 0, 0) for side in Color]
        while heap and len(found) < total:
            cost, ply, key, side, parent, nth = heapq.heappop(heap)
            if key not in self._nodes:
                board = _children(self._nodes[parent].board)[nth]
                if not board.is_game_over():
                    found[key] = board
            elif (key, side) not in seen and ply < _MAX_PLY:
                seen.add((key, side))
                node = self._nodes[key]
                best, weight = max(node.scores), _OWN_ERROR_COST if node.board.turn is side else 1
                step = _PLY_COST if len(node.children) > 1 else 0
                for nth, (child, score) in enumerate(zip(node.children, node.scores, strict=True)):
                    if (key, child) in self._ballot_moves:
                        heapq.heappush(heap, (cost, ply + 1, child, side, key, nth))
                    elif abs(score) < _DECIDED:
                        heapq.heappush(heap, (cost + step + weight * (best - score), ply + 1, child, side, key, nth))
        return list(found.values())
