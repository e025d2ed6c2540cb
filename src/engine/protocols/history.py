"""A game's text, kept up to date move by move at both ends of a protocol rather than worked out for each search."""

from collections.abc import Callable

from engine._board import Move
from engine.board import Board


class HistoryWriter:
    def __init__(self, write_position: Callable[[Board], str], write_move: Callable[[Move], str]) -> None:
        self._write_position, self._write_move = write_position, write_move
        self._root: Board | None = None
        self._moves: list[Move] = []
        self._position = ""
        self._texts: list[str] = []

    def write(self, board: Board) -> tuple[str, str]:
        """The set-up position, and the moves since then with spaces between them."""
        root, moves = board.root(), board.move_stack
        if self._root is None or root != self._root or moves[: len(self._moves)] != self._moves:
            self._root, self._position, self._texts = root, self._write_position(root), []
        self._texts += map(self._write_move, moves[len(self._texts) :])
        self._moves = moves
        return self._position, " ".join(self._texts)
